//! What is particular to one ACP harness. A profile keeps no state: it reads one message and says what it means.

use std::path::Path;

use reins_process::Launch;
use reins_protocol::{Failure, SessionConfig, ToolCall};
use serde_json::Value;

use super::ask::{Ask, Gate};
use super::event::Event;
use super::tool::{Outcome, Tool};
use super::wire::ToolUpdate;
use crate::drivers::access::Verdict;
use crate::drivers::jsonrpc::RpcError;
use crate::failure::classify;

/// Wherever a method gives none, the protocol's own meaning holds.
pub trait Profile: Sync {
    /// Adds arguments and variables. When a new `config` gives other ones, the agent is restarted and its thread
    /// resumed before the next prompt.
    fn prepare(&self, _launch: &mut Launch, _config: &SessionConfig) {}

    /// `clientCapabilities._meta`, which switches a vendor's extensions on.
    fn client_meta(&self) -> Option<Value> {
        None
    }

    /// The `_meta` with which a thread is opened or resumed, and given anything for its system prompt.
    fn session_meta(&self, _instructions: Option<&str>) -> Option<Value> {
        None
    }

    /// Which of the `offered` methods to `authenticate` with, once, if the thread will not open for want of a login.
    /// It must be one that only picks up an existing login: others open a browser.
    fn auth_method(&self, _offered: &[&str], _launch: &Launch) -> Option<&'static str> {
        None
    }

    /// The mode that the agent must be in for a prompt. Most call the one in which they ask `default`, and not all
    /// start in it.
    fn mode(&self, _config: &SessionConfig, offered: &[&str]) -> Option<&'static str> {
        offered.contains(&"default").then_some("default")
    }

    /// Other config options that must hold for a prompt, as id and value. One that is not offered is left out.
    fn options(&self, _config: &SessionConfig) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// The size of a model's context, from the `_meta` that it is listed with.
    fn context_window(&self, _model_meta: &Value) -> Option<u64> {
        None
    }

    fn habits(&self) -> Habits {
        Habits::default()
    }

    /// The method and parameters that run a slash command, where sending it as a prompt does not.
    fn command(&self, _name: &str, _argument: &str) -> Option<(&'static str, Value)> {
        None
    }

    /// The method and parameters that add content to the running prompt.
    fn steer(&self, _content: &[Value]) -> Option<(&'static str, Value)> {
        None
    }

    /// For a request with which the agent collects words that came while it worked: how to reply with them.
    fn collects_words(&self, _method: &str) -> Option<fn(Vec<Value>) -> Value> {
        None
    }

    /// Reads a request that is a chance to stop a call which the agent would not ask about.
    fn gate(&self, _method: &str, _params: &Value) -> Option<Gate> {
        None
    }

    /// Reads a request that waits for the user: an extension, or a `session/request_permission` that is a question.
    fn ask(&self, _method: &str, _params: &Value) -> Option<Ask> {
        None
    }

    /// Whether a permission request only confirms what was allowed before. It is then granted, and not shown.
    fn is_formality(&self, _permission: &Value) -> bool {
        false
    }

    /// Reads any other request, which is then answered with `{}`, and any notification. It is shown each
    /// `session/update` but for chunks with text, before that has its usual effect.
    fn extension(&self, _method: &str, _params: &Value) -> Option<Vec<Event>> {
        None
    }

    /// Whose a chunk or tool call is, by its `_meta`.
    fn origin<'a>(&self, _meta: &'a Value) -> Origin<'a> {
        Origin::Agent
    }

    /// Reads a chunk of the reply that is the agent's own remark, and not the model's words.
    fn remark(&self, _chunk: &str) -> Option<Vec<Event>> {
        None
    }

    /// Such a chunk is held back, since it may quote a key. It becomes [`Ending::held`] if nothing follows it, and
    /// is shown after all if something does.
    fn looks_like_failure(&self, _chunk: &str) -> bool {
        false
    }

    /// Reads a prompt's result, or a command's, for what it used.
    fn result(&self, result: &Value) -> Vec<Event> {
        Event::token_totals(&result["usage"]).into_iter().collect()
    }

    /// Finds the failure in a prompt that the agent ended as if all were well.
    fn failure(&self, ending: &Ending) -> Option<Failure> {
        ending.held.map(|text| classify(None, None, text))
    }

    /// Reads an error that the usual rules would put in the wrong class.
    fn error(&self, _error: &RpcError) -> Option<Failure> {
        None
    }

    /// Whether the thread would not open only because another process has it.
    fn is_held_elsewhere(&self, _error: &RpcError) -> bool {
        false
    }

    /// Corrects a message about a tool call before it is read.
    fn mend(&self, _update: &mut ToolUpdate) {}

    /// Whether a permission request with an id of its own is about this running call.
    fn is_same_call(&self, _asked: &ToolUpdate, _running: &Tool) -> bool {
        false
    }

    /// Whether a call has done its work, for an agent that never says. It is asked whenever the agent moves on.
    fn has_succeeded(&self, _tool: &Tool, _project: &Path) -> bool {
        false
    }

    /// Reads a call that the standard fields describe badly.
    fn describe(&self, _tool: &Tool) -> Option<ToolCall> {
        None
    }

    /// The name and arguments of an MCP tool, in a call of the tool through which the agent reaches those.
    fn wrapped<'a>(&self, _tool: &'a Tool) -> Option<(&'a str, &'a Value)> {
        None
    }

    /// Whether a command's arguments say nothing but its `target` and the project's folder, in a form of the agent's own.
    fn is_bare_command(&self, _tool: &Tool, _project: &Path) -> bool {
        false
    }

    /// Reads a call's `rawOutput`.
    fn outcome(&self, _raw_output: &Value) -> Option<Outcome> {
        None
    }

    /// Overrules the access level's usual verdict, for a call that is known to be safer or less safe than it looks.
    fn verdict(&self, _tool: &Tool, _config: &SessionConfig, _project: &Path) -> Option<Verdict> {
        None
    }
}

/// Where agents differ although the protocol is clear, or silent.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub cancel: AfterCancel,
    /// A refused call ends the prompt, so the model needs another to go on.
    pub stops_when_refused: bool,
    /// It may ask again about a call that the user has allowed, and means nothing more by it.
    pub asks_twice: bool,
    /// A second prompt joins the running one. The turn ends when both are answered.
    pub steers_by_prompt: bool,
    /// It takes images, and says that it does not.
    pub hides_images: bool,
    /// Each command starts in the project, in a new POSIX shell, so one that plainly only reads may pass unasked.
    pub starts_commands_afresh: bool,
    /// Its model is chosen by [`Profile::prepare`], and never over the protocol.
    pub takes_model_at_start: bool,
    /// The model and [`Profile::options`] are config options, to be set even before it has listed them.
    pub lists_options_late: bool,
    /// Its `plan` updates are not to be believed, and the profile gives the checklist.
    pub misreports_checklist: bool,
    /// Opening a thread that is gone succeeds. Only `session/load` tells, by naming no model.
    pub resumes_by_loading: bool,
    /// Its running total of tokens starts again when the model is switched.
    pub counts_tokens_by_model: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum AfterCancel {
    /// The agent is restarted if the cancelled prompt fails.
    #[default]
    Unknown,
    /// The conversation is whole even in the middle of a tool call, so a cancel may be used to get a word in.
    Sound,
    /// The agent is always restarted.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    Agent,
    /// With the id of the tool call that started it, or else an id of its own.
    Subagent(&'a str),
    /// History, which the log already has.
    Replay,
}

/// How a prompt that was not cancelled ended.
pub struct Ending<'a> {
    pub result: &'a Value,
    /// See [`Profile::looks_like_failure`].
    pub held: Option<&'a str>,
    /// The prompt was a slash command, which need not reach the model.
    pub is_command: bool,
}

/// An agent that is known only to speak the protocol.
pub struct Standard;

impl Profile for Standard {}
