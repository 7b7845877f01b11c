//! GitHub Copilot CLI's row and profile. Remarks on its behaviour are about version 1.0.102.

use std::path::Path;

use reins_process::Launch;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, ChangeKind, Failure, InstructionRoute, Proof, SessionConfig, ToolAction,
    ToolCall,
};
use serde_json::Value;

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::driver;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Ending, Habits, Origin, Profile};
use crate::drivers::acp::tool::{Outcome, Tool, paths_of};
use crate::drivers::acp::wire::ToolUpdate;
use crate::drivers::diff;
use crate::failure::classify;

const AGENT_MODE: &str = "https://agentclientprotocol.com/protocol/session-modes#agent";
/// The title of a request that comes before the usual one, and calls any tool a read.
const LEAVES_PROJECT: &str = "Access paths outside trusted directories";

pub fn harness() -> Harness {
    Harness {
        id: "copilot".into(),
        name: "Copilot CLI".to_owned(),
        program: "copilot".to_owned(),
        args: vec!["--acp".to_owned()],
        // Plan mode is Reins's. Its own tells the model to leave with a tool that it does not offer.
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            plan_mode: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @github/copilot"),
            update: Some("copilot update"),
            login: "copilot login",
            homepage: "https://docs.github.com/copilot/how-tos/copilot-cli",
            proof: Proof::Real { version: "1.0.102".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Copilot),
    }
}

pub struct Copilot;

impl Profile for Copilot {
    fn prepare(&self, launch: &mut Launch, _config: &SessionConfig) {
        launch.env = launch.env.clone().without("COPILOT_ALLOW_ALL").without("COPILOT_ASSISTED_APPROVAL");
    }

    fn mode(&self, _config: &SessionConfig, offered: &[&str]) -> Option<&'static str> {
        offered.contains(&AGENT_MODE).then_some(AGENT_MODE)
    }

    fn options(&self, _config: &SessionConfig) -> &'static [(&'static str, &'static str)] {
        &[("allow_all", "off")]
    }

    fn habits(&self) -> Habits {
        Habits { stops_when_refused: true, starts_commands_afresh: true, asks_twice: true, ..Habits::default() }
    }

    fn origin<'a>(&self, meta: &'a Value) -> Origin<'a> {
        meta["github.com/copilot"]["agentId"].as_str().map_or(Origin::Agent, Origin::Subagent)
    }

    /// Status lines come as chunks of the reply, with only a prefix to mark them.
    fn remark(&self, chunk: &str) -> Option<Vec<Event>> {
        let words = chunk.strip_prefix("Info: ")?;
        if words.ends_with("Retrying...") {
            return Some(vec![Event::Retry(words.to_owned())]);
        }
        // The path is that of a file that it has made.
        let adds_nothing = words == "Operation cancelled by user" || Path::new(words).has_root();
        (adds_nothing && !words.contains('\n')).then(Vec::new)
    }

    /// A model's own chunk is seldom more than a word or two.
    fn looks_like_failure(&self, chunk: &str) -> bool {
        chunk.strip_prefix("Error: ").is_some_and(|words| words.trim().contains(' '))
    }

    fn failure(&self, ending: &Ending) -> Option<Failure> {
        let message = ending.held?.strip_prefix("Error: ")?;
        let cause = message.split_once("Last error: ").map_or(message, |(_, cause)| cause);
        Some(classify(Some(classify(None, None, cause).class), None, message))
    }

    fn mend(&self, update: &mut ToolUpdate) {
        if update.title.as_deref() == Some(LEAVES_PROJECT) {
            (update.kind, update.raw_input) = (None, None);
        }
        // A request repeats the command, split up.
        if let Some(Value::Object(input)) = update.raw_input.as_mut().filter(|input| input["command"].is_string()) {
            input.remove("commands");
        }
    }

    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        let (input, mut call) = (&tool.input, tool.standard_call());
        if tool.kind == "other" && input["agent_type"].is_string() && input["prompt"].is_string() {
            return Some(ToolCall { action: ToolAction::Subagent, name: "task".to_owned(), ..call });
        }
        // An edit's request has the full path and line numbers, where the call may have neither.
        let (path, hunks) = (input["fileName"].as_str()?, input["diff"].as_str()?);
        let kind = match hunks.split("\n@@").next().unwrap_or_default() {
            header if header.contains("\ncreate file mode") => ChangeKind::Add,
            header if header.contains("\ndeleted file mode") => ChangeKind::Delete,
            _ => ChangeKind::Update,
        };
        call.changes.retain(|change| !Path::new(path).ends_with(change.path.trim_start_matches("./")));
        call.changes.push(diff::from_hunks(path, kind, hunks));
        Some(ToolCall { target: paths_of(&call.changes), input: None, ..call })
    }

    /// A command that failed is still `completed`.
    fn outcome(&self, raw: &Value) -> Option<Outcome> {
        let exit = raw["contents"].as_array()?.iter().find(|part| part["type"] == "shell_exit")?;
        let text = raw["content"].as_str()?;
        let output = text.rsplit_once("<shellId: ").map_or(text, |(output, _)| output);
        Some(Outcome::of_command(if output == "\n" { "" } else { output }, exit["exitCode"].as_i64()))
    }
}
