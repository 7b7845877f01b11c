//! Any agent that speaks the Agent Client Protocol, version 1. Where one strays from it, its [`Profile`] says how.
//!
//! This file routes messages. [`opening`] opens the thread, [`turn`] sends prompts and ends turns, [`updates`]
//! reports what happens in them, [`requests`] handles approvals and questions, and [`settings`] keeps models, efforts
//! and commands. The harnesses themselves are in [`profiles`].

mod ask;
mod bridging;
mod event;
#[cfg(test)]
mod extension_tests;
mod form;
mod history;
mod meter;
mod opening;
pub mod patch;
mod profile;
pub mod profiles;
mod requests;
mod settings;
#[cfg(test)]
mod tests;
mod timeline;
mod tool;
mod turn;
mod updates;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, Failure, FailureClass, HarnessId, InstructionRoute, SessionConfig,
};
use serde::Deserialize;
use serde_json::{Value, json};

use profile::Profile;

use super::jsonrpc::{Incoming, Payload, Peer, RpcError};
use super::stdio::{Outbox, Translator};
use crate::bridge::Bridge;
use crate::catalog::Harness;
use crate::failure::classify;
use crate::{Command, Driver, Key, Report, ThreadError, ThreadSpec};

const AUTHENTICATION_REQUIRED: i64 = -32000;

/// The row of an agent that needs no profile. The user's own are made this way too.
pub fn plain(id: &HarnessId, program: &str, args: &[impl AsRef<str>]) -> Harness {
    Harness {
        id: id.clone(),
        name: id.to_string(),
        program: program.to_owned(),
        args: args.iter().map(|arg| arg.as_ref().to_owned()).collect(),
        capabilities: Capabilities {
            // Not `read-only` or plan mode: some agents run commands unasked, so nobody can promise no writes.
            access: vec![Access::Ask, Access::Edits, Access::Full],
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            resume: true,
            rewind: false,
            ..Capabilities::default()
        },
        vendor: None,
        driver: driver(&profile::Standard),
    }
}

fn driver(profile: &'static dyn Profile) -> Arc<dyn Driver> {
    Arc::new(history::AcpDriver(profile))
}

struct Acp {
    profile: &'static dyn Profile,
    rpc: Peer<Call>,
    /// As it was before the profile added to it.
    launch: Launch,
    process: opening::Process,
    project: PathBuf,
    bridge: Option<Bridge>,
    instructions: Option<String>,
    config: SessionConfig,
    /// The thread that a new process is to open.
    resume: Option<String>,
    /// The agent's id for the thread, while it is open.
    thread: Option<String>,
    /// It reads a replay for an import.
    wants_history: bool,
    settings: settings::Settings,
    turn: Option<turn::Turn>,
    /// The model was last told that it may not write.
    told_not_to_write: bool,
    timeline: timeline::Timeline,
    meter: meter::Meter,
    requests: BTreeMap<Key, requests::Pending>,
    last_key: u64,
}

/// A request of ours that waits for its reply.
enum Call {
    Initialize,
    Authenticate,
    Open,
    Set(settings::Setting, String),
    Prompt,
    /// With the message to send once it is answered.
    Before(Value),
    /// With the content, which follows as a prompt if the agent will not take it.
    Steer(Vec<Value>),
}

impl Acp {
    fn new(profile: &'static dyn Profile, spec: &ThreadSpec) -> Self {
        Self {
            profile,
            rpc: Peer::default(),
            launch: spec.launch.clone(),
            process: opening::Process::new(&spec.config),
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            instructions: spec.instructions.clone(),
            config: spec.config.clone(),
            resume: spec.resume.clone(),
            thread: None,
            wants_history: false,
            settings: settings::Settings::new(spec.capabilities.clone()),
            turn: None,
            told_not_to_write: false,
            timeline: timeline::Timeline::default(),
            meter: meter::Meter::default(),
            requests: BTreeMap::new(),
            last_key: 0,
        }
    }

    fn new_key(&mut self, prefix: &str) -> Key {
        self.last_key += 1;
        format!("{prefix}-{}", self.last_key)
    }

    /// Sends a request about the thread.
    fn call(&mut self, call: Call, method: &str, mut params: Value, out: &mut Outbox) {
        params["sessionId"] = json!(self.thread);
        self.rpc.call(call, method, params, out);
    }

    fn failure(&self, error: &RpcError) -> Failure {
        self.profile.error(error).unwrap_or_else(|| failure(error))
    }

    fn replied(&mut self, call: Call, result: Result<Payload, RpcError>, out: &mut Outbox) -> Result<(), ThreadError> {
        match (call, result) {
            (Call::Initialize, Ok(result)) => self.initialized(&result.parse().unwrap_or_default(), out)?,
            (Call::Initialize, Err(error)) => return Err(ThreadError::Failed(self.failure(&error))),
            (Call::Authenticate, Ok(_)) => self.open(out),
            (Call::Authenticate, Err(error)) => return Err(self.not_authenticated(&error)),
            (Call::Open, Ok(result)) => self.opened(result.parse().unwrap_or_default(), out)?,
            (Call::Open, Err(error)) => self.not_opened(&error, out)?,
            (Call::Set(setting, value), result) => self.setting_answered(&setting, value, result, out),
            (Call::Prompt, result) => self.prompt_answered(result, out),
            (Call::Before(message), _) => out.send(message),
            (Call::Steer(_), Ok(_)) => {}
            (Call::Steer(content), Err(_)) => self.turn.iter_mut().for_each(|turn| turn.unsent.extend(content.clone())),
        }
        Ok(())
    }

    fn notified(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let is_subagents = params["sessionId"].as_str().is_some_and(|id| self.timeline.sessions.contains_key(id));
        let events = self.profile.extension(method, params).into_iter().flatten();
        self.events(events.filter(|event| !is_subagents || event.concerns_parent()), out);
        if method == "session/update"
            && let Ok(update) = wire::Notification::deserialize(params)
        {
            self.update(update, out);
        }
    }
}

impl Translator for Acp {
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) {
        self.initialize(launch, out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
        // A prompt that was printed with no line end, as by Hermes 0.19.0, has a message after it.
        let line = line.find('{').map_or("", |start| &line[start..]);
        if let Ok(wire::ChunkLine { params, .. }) = serde_json::from_str(line)
            && !params.update.content.text.is_empty()
        {
            return self.chunk(&params, out);
        }
        match self.rpc.receive(line) {
            Some(Incoming::Reply(call, result)) => {
                if let Err(error) = self.replied(call, result, out) {
                    out.error = Some(error);
                }
            }
            Some(Incoming::Notification { method, params }) => {
                self.notified(&method, &params.parse().unwrap_or_default(), out);
            }
            Some(Incoming::Request { id, method, params }) => {
                self.request(id, &method, &params.parse().unwrap_or_default(), out);
            }
            None => {}
        }
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => {
                out.reports.extend(self.turn.is_none().then_some(Report::TurnStarted));
                self.prompt(input, out);
            }
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.config = config,
        }
    }

    fn wake(&mut self, out: &mut Outbox) {
        self.close_gates(out);
    }

    fn must_restart(&self) -> bool {
        self.process.must_restart
    }
}

/// The cause is in `message` or in `data`, which is a string or one of several objects.
fn failure(error: &RpcError) -> Failure {
    let details = [&error.data, &error.data["message"], &error.data["details"]].into_iter().find_map(|v| v.as_str());
    let summary = error.message.trim_start_matches("Internal error: ");
    let message = match details {
        Some(details) if summary == "Internal error" => details.to_owned(),
        Some(details) if !summary.contains(details) => format!("{summary}: {details}"),
        _ => summary.to_owned(),
    };
    // Qwen Code 0.24.4 gives the HTTP status as the code.
    let code = error.code.and_then(|code| u64::try_from(code).ok());
    let status = ["http_status", "status", "statusCode"].iter().find_map(|name| error.data[name].as_u64()).or(code);
    classify((error.code == Some(AUTHENTICATION_REQUIRED)).then_some(FailureClass::Login), status, &message)
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(name: &str, spec: &ThreadSpec) -> Option<impl Translator + use<>> {
    let (_, profile) = FUZZED.iter().find(|(known, _)| *known == name)?;
    Some(Acp::new(*profile, spec))
}

#[cfg(any(test, feature = "fuzz"))]
pub use profiles::FUZZED;
