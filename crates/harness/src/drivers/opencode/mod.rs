//! OpenCode, through `opencode serve`. Remarks on its behaviour are about version 1.19.5.
//!
//! This file opens the thread and routes events. [`turn`] starts, steers and ends turns, [`items`] reports what
//! happens in them, and [`requests`] handles what OpenCode itself asks. The access levels are the [`Guard`]'s.

mod history;
mod items;
mod launch;
mod options;
mod requests;
#[cfg(test)]
mod tests;
mod turn;
mod wire;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_process::Launch;
use reins_protocol::{Access, BridgeRoute, Capabilities, Failure, FailureClass, InstructionRoute, Proof};
use serde_json::{Value, json};

use super::guard::{Guard, Kind, LAG, Plugin, Toolset};
use super::server::{self, Action, Method, Reply, Translator};
use crate::catalog::{Harness, Vendor};
use crate::failure::classify;
use crate::{Command, Key, Report, ThreadError, ThreadSpec};

type Outbox = server::Outbox<Call>;

const NO_PLUGIN: &str = "OpenCode did not load the plugin with which Reins enforces access levels. \
    Remove `--pure` and OPENCODE_PURE from its arguments and environment, or update OpenCode";

pub const TOOLS: Toolset = Toolset {
    kinds: &[
        (Kind::Shell, "bash"),
        (Kind::Read, "read"),
        (Kind::Search, "glob grep"),
        (Kind::Fetch, "webfetch websearch"),
        (Kind::Write, "write"),
        (Kind::Edit, "edit"),
        (Kind::Patch, "apply_patch"),
        (Kind::Subagent, "task"),
        (Kind::Question, "question"),
        (Kind::Checklist, "todowrite"),
        (Kind::Harmless, "skill lsp invalid"),
    ],
    path: "filePath",
    old_text: "oldString",
    new_text: "newString",
    guards_reading: true,
};

pub fn harness() -> Harness {
    Harness {
        id: "opencode".into(),
        name: "OpenCode".to_owned(),
        program: "opencode".to_owned(),
        args: vec!["serve".to_owned()],
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::SystemPrompt,
            // Whatever the timeout, its HTTP client gives up after five minutes.
            tool_wait: Some(240),
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            cost: true,
        },
        vendor: Some(Vendor {
            install: Some("npm install -g opencode-ai"),
            update: Some("opencode upgrade"),
            login: "opencode auth login",
            homepage: "https://opencode.ai",
            proof: Proof::Real { version: "1.19.5".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: Arc::new(history::OpenCodeDriver),
    }
}

struct OpenCode {
    password: String,
    plugin: Option<Plugin>,
    port: Option<server::Port>,
    resume: Option<String>,
    /// The session's own thread. Subagents are further threads on the same stream.
    thread: String,
    opening: Opening,
    guard: Guard,
    offer: options::Offer,
    turn: Option<turn::Turn>,
    items: items::Items,
    requests: BTreeMap<Key, requests::Pending>,
}

#[derive(PartialEq)]
enum Opening {
    AwaitsUrl,
    AwaitsReplies(u8),
    AwaitsPlugin,
    Done,
}

/// A call of ours that waits for its reply.
enum Call {
    Open,
    Config,
    Models,
    Commands,
    /// A command has no place for a packet, so that goes ahead of this call.
    Packet {
        then: (&'static str, Value),
    },
    Prompt,
    Steer,
    Abort,
    Answer,
}

impl OpenCode {
    fn new(spec: &ThreadSpec) -> Self {
        Self {
            password: server::secret(),
            plugin: None,
            port: None,
            resume: spec.resume.clone(),
            thread: String::new(),
            opening: Opening::AwaitsUrl,
            guard: Guard::new(&TOOLS, spec),
            offer: options::Offer::new(spec.capabilities.clone()),
            turn: None,
            items: items::Items::default(),
            requests: BTreeMap::new(),
        }
    }

    fn opened(&mut self, reply: &Reply, out: &mut Outbox) {
        match reply.parse::<wire::Session>() {
            Some(session) => (self.thread, self.offer.last_used) = (session.id, session.model),
            None if self.resume.is_some() && reply.status == 404 => {
                out.error = Some(ThreadError::CannotResume(refusal(reply).message));
            }
            None => out.error = Some(ThreadError::Failed(refusal(reply))),
        }
    }

    /// The first prompt may be a command or name a model, so the thread opens once those are listed.
    fn advance_opening(&mut self, out: &mut Outbox) {
        if self.opening == Opening::AwaitsReplies(0) && !self.thread.is_empty() {
            self.opening = Opening::AwaitsPlugin;
            out.wake_after = (!self.guard.is_ready).then_some(LAG);
        }
        if self.opening == Opening::AwaitsPlugin && self.guard.is_ready {
            self.opening = Opening::Done;
            out.report(Report::Opened { thread: self.thread.clone() });
            out.report(Report::Options(self.offer.options.clone()));
        }
    }
}

impl Translator for OpenCode {
    type Call = Call;

    fn start(&mut self, launch: &mut Launch, _out: &mut Outbox) -> io::Result<()> {
        let port = self.port.insert(server::Port::claim()?).number;
        let plugin = launch::prepare(launch, port, &self.password, self.guard.bridge.as_ref())?;
        self.plugin = Some(plugin.instruct(self.guard.instructions.as_deref())?);
        Ok(())
    }

    fn printed(&mut self, line: &str, out: &mut Outbox) {
        if self.opening == Opening::AwaitsUrl
            && let Some(port) = server::port_after("opencode server listening on", line)
        {
            self.opening = Opening::AwaitsReplies(4);
            let credentials = BASE64_STANDARD.encode(format!("{}:{}", launch::USER, self.password));
            out.send(Action::Locate { port, authorization: Some(format!("Basic {credentials}")) });
            out.send(Action::Events("/event".to_owned()));
        }
        self.guard.printed(line, out);
        self.advance_opening(out);
    }

    fn connected(&mut self, _path: &str, out: &mut Outbox) {
        match &self.resume {
            Some(thread) => get(Call::Open, format!("/session/{thread}"), out),
            // With no title, OpenCode would pay a model to make one up.
            None => post(Call::Open, "/session".to_owned(), json!({"title": "Reins"}), out),
        }
        get(Call::Config, "/config".to_owned(), out);
        get(Call::Models, "/config/providers".to_owned(), out);
        get(Call::Commands, "/command".to_owned(), out);
    }

    fn message(&mut self, text: &str, out: &mut Outbox) {
        if let Ok(wire::DeltaEvent { properties }) = serde_json::from_str(text) {
            return self.items.delta(&properties, out);
        }
        let Ok(event) = serde_json::from_str(text) else { return };
        match event {
            wire::Event::Status { session, status } => self.status(&session, status, out),
            wire::Event::Error { session: Some(session), error } if session == self.thread => self.failed(&error),
            // A subagent's failure is its tool call's result.
            wire::Event::Error { .. } => {}
            wire::Event::Message { info } => self.message_updated(info, out),
            wire::Event::Part { part } => self.part_updated(part, out),
            wire::Event::Permission(request) => self.permission(request, out),
            wire::Event::Question(request) => self.question(request, out),
            wire::Event::Settled { request } => {
                out.reports.extend(self.requests.remove(&request).map(|_| Report::Withdraw { key: request }));
            }
        }
        self.end_turn_if_over(out);
    }

    fn replied(&mut self, call: Call, reply: Reply, out: &mut Outbox) {
        match call {
            Call::Open => self.opened(&reply, out),
            Call::Config => self.offer.set_default(reply.parse().unwrap_or_default()),
            Call::Models => self.offer.add_models(reply.parse().unwrap_or_default()),
            Call::Commands => self.offer.add_commands(reply.parse().unwrap_or_default()),
            Call::Answer => {}
            Call::Packet { .. } | Call::Prompt | Call::Steer | Call::Abort => self.turn_replied(call, &reply, out),
        }
        if let Opening::AwaitsReplies(left) = &mut self.opening {
            *left = left.saturating_sub(1);
            self.advance_opening(out);
        }
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(input, out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.guard.config = config,
        }
    }

    fn wake(&mut self, out: &mut Outbox) {
        if self.opening == Opening::AwaitsPlugin {
            out.error = Some(ThreadError::Failed(Failure::new(FailureClass::Unknown, NO_PLUGIN)));
        }
        self.guard.wake(out);
        self.end_refused_turn(out);
    }
}

fn get(call: Call, path: String, out: &mut Outbox) {
    out.send(Action::Http { call, method: Method::GET, path, body: None });
}

fn post(call: Call, path: String, body: Value, out: &mut Outbox) {
    out.send(Action::Http { call, method: Method::POST, path, body: Some(body) });
}

/// The status is the local server's, and says nothing about the model's service.
fn refusal(reply: &Reply) -> Failure {
    match serde_json::from_str::<wire::Error>(&reply.body) {
        Ok(error) if error.data["message"].is_string() => error.failure(),
        _ => {
            let words: String = reply.body.chars().take(500).collect();
            classify(
                Some(FailureClass::Unknown),
                None,
                &format!("OpenCode's server failed ({}): {words}", reply.status),
            )
        }
    }
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl Translator + use<> {
    OpenCode::new(spec)
}
