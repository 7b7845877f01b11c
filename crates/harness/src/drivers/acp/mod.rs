//! Any agent that speaks the Agent Client Protocol, version 1. Where one strays from it, its [`Profile`] says how.
//!
//! This file opens the thread and routes messages. [`turn`] sends prompts and ends turns, [`updates`] reports what
//! happens in them, [`permissions`] handles approvals, and [`settings`] keeps models, efforts and commands.

mod cline;
mod patch;
mod permissions;
mod profile;
mod settings;
#[cfg(test)]
mod tests;
mod tool;
mod turn;
mod updates;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{Access, Capabilities, Failure, FailureClass, HarnessId, SessionConfig};
use serde_json::json;

pub use cline::{cline, prepare_cline};
use profile::Profile;

use super::jsonrpc::{self, Incoming, Payload, Peer, RpcError};
use super::stdio::{Outbox, StdioDriver, Translator};
use crate::catalog::Harness;
use crate::failure::classify;
use crate::{Command, Driver, Key, Report, ThreadError, ThreadSpec};

const PROTOCOL_VERSION: u64 = 1;
const AUTHENTICATION_REQUIRED: i64 = -32000;

/// The row of an agent that the user added.
pub fn added(id: &HarnessId, program: &str, args: &[String]) -> Harness {
    Harness {
        id: id.clone(),
        name: id.to_string(),
        program: program.to_owned(),
        args: args.to_vec(),
        capabilities: Capabilities {
            // Not `read-only` or plan mode: some agents run commands unasked, so nobody can promise no writes.
            access: vec![Access::Ask, Access::Edits, Access::Full],
            images: true,
            resume: true,
            ..Capabilities::default()
        },
        vendor: None,
        driver: driver(&profile::Standard),
    }
}

fn driver(profile: &'static dyn Profile) -> Arc<dyn Driver> {
    Arc::new(StdioDriver(move |spec: &ThreadSpec| Acp::new(profile, spec)))
}

struct Acp {
    profile: &'static dyn Profile,
    rpc: Peer<Call>,
    project: PathBuf,
    config: SessionConfig,
    resume: Option<String>,
    /// The agent's id for the thread, once it is open.
    thread: Option<String>,
    settings: settings::Settings,
    turn: Option<turn::Turn>,
    /// The model was last told that it may not write.
    told_not_to_write: bool,
    timeline: updates::Timeline,
    requests: BTreeMap<Key, permissions::Pending>,
    last_key: u64,
}

/// A request of ours that waits for its reply.
enum Call {
    Initialize,
    Open,
    Set(settings::Setting, String),
    Prompt,
}

impl Acp {
    fn new(profile: &'static dyn Profile, spec: &ThreadSpec) -> Self {
        Self {
            profile,
            rpc: Peer::default(),
            project: spec.launch.cwd.clone(),
            config: spec.config.clone(),
            resume: spec.resume.clone(),
            thread: None,
            settings: settings::Settings::new(spec.capabilities.clone()),
            turn: None,
            told_not_to_write: false,
            timeline: updates::Timeline::new(spec.resume.is_some()),
            requests: BTreeMap::new(),
            last_key: 0,
        }
    }

    fn new_key(&mut self, prefix: &str) -> Key {
        self.last_key += 1;
        format!("{prefix}-{}", self.last_key)
    }

    fn open(&mut self, agent: &wire::Agent, out: &mut Outbox) -> Result<(), ThreadError> {
        if let Some(version) = agent.protocol_version.filter(|version| *version != PROTOCOL_VERSION) {
            return Err(broken(format!("The agent speaks ACP version {version}, and Reins speaks {PROTOCOL_VERSION}")));
        }
        let offered = &agent.agent_capabilities;
        let resumes = offered["sessionCapabilities"]["resume"].is_object();
        let capabilities = &mut self.settings.options.capabilities;
        capabilities.images &= offered["promptCapabilities"]["image"] == true;
        capabilities.resume &= resumes || offered["loadSession"] == true;

        let mut params = json!({"cwd": self.project.to_string_lossy(), "mcpServers": []});
        let method = match &self.resume {
            None => "session/new",
            Some(_) if !capabilities.resume => {
                return Err(ThreadError::CannotResume("The agent cannot resume a conversation".to_owned()));
            }
            Some(thread) => {
                params["sessionId"] = json!(thread);
                if resumes { "session/resume" } else { "session/load" }
            }
        };
        self.rpc.call(Call::Open, method, params, out);
        Ok(())
    }

    fn opened(&mut self, mut opened: wire::Opened, out: &mut Outbox) -> Result<(), ThreadError> {
        let thread = opened.session_id.take().or_else(|| self.resume.clone());
        let thread = thread.ok_or_else(|| broken("The agent opened a conversation without naming it"))?;
        self.thread = Some(thread.clone());
        self.settings.opened(opened);
        out.report(Report::Opened { thread });
        self.settings.report(out);
        Ok(())
    }

    fn replied(&mut self, call: Call, result: Result<Payload, RpcError>, out: &mut Outbox) -> Result<(), ThreadError> {
        match (call, result) {
            (Call::Initialize, Ok(result)) => self.open(&result.parse().unwrap_or_default(), out),
            (Call::Open, Ok(result)) => self.opened(result.parse().unwrap_or_default(), out),
            (Call::Initialize, Err(error)) => Err(ThreadError::Failed(failure(&error))),
            (Call::Open, Err(error)) => Err(match failure(&error) {
                // Signing in brings the thread back, so it must not be replaced.
                failure if self.resume.is_none() || failure.class == FailureClass::Login => {
                    ThreadError::Failed(failure)
                }
                failure => ThreadError::CannotResume(failure.message),
            }),
            (Call::Set(setting, value), result) => {
                self.setting_answered(setting, value, result, out);
                Ok(())
            }
            (Call::Prompt, result) => self.prompt_answered(result, out),
        }
    }
}

impl Translator for Acp {
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) {
        self.profile.prepare(launch);
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            // Offered neither, an agent uses its own tools.
            "clientCapabilities": {"fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false},
            "clientInfo": {"name": "reins", "title": "Reins", "version": env!("CARGO_PKG_VERSION")},
        });
        self.rpc.call(Call::Initialize, "initialize", params, out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
        if let Ok(wire::ChunkLine { params, .. }) = serde_json::from_str(&line) {
            return self.chunk(&params.update, out);
        }
        match self.rpc.receive(&line) {
            Some(Incoming::Reply(call, result)) => {
                if let Err(error) = self.replied(call, result, out) {
                    out.error = Some(error);
                }
            }
            Some(Incoming::Notification { method, params }) if method == "session/update" => {
                if let Some(wire::Notification { update }) = params.parse() {
                    self.update(update, out);
                }
            }
            Some(Incoming::Request { id, method, params }) => {
                match (method == "session/request_permission").then(|| params.parse()).flatten() {
                    Some(request) => self.permission(id, request, out),
                    None => out.send(jsonrpc::unsupported(&id, &method)),
                }
            }
            Some(Incoming::Notification { .. }) | None => {}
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
}

fn broken(message: impl Into<String>) -> ThreadError {
    ThreadError::Failed(Failure::new(FailureClass::Unknown, message))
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
