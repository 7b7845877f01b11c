//! ZCode, through version 1 of its own protocol. It was written from the vendor's source, and has not met the program.
//!
//! This file opens the thread and routes messages. [`turn`] starts, steers and ends turns, [`items`] reports what
//! happens in them, and [`requests`] handles approvals and questions.

mod items;
mod launch;
mod models;
mod requests;
#[cfg(test)]
mod tests;
mod turn;
mod wire;

use std::path::PathBuf;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, Failure, FailureClass, InstructionRoute, Proof, SessionConfig,
};
use serde_json::{Value, json};

use super::jsonrpc::{self, Incoming, Payload, Peer, RpcError};
use super::stdio::{Outbox, StdioDriver, Translator};
use crate::bridge::Bridge;
use crate::catalog::{Harness, Vendor};
use crate::failure::classify;
use crate::{Command, Report, ThreadError, ThreadSpec};

/// The mode in which ZCode brings every change to Reins, which then applies the access level. It is never left, as
/// ZCode saves each change of mode as the project's default.
const ASKING_MODE: &str = "build";
/// The built-in `Explore` subagent never asks, and ZCode's plan mode lets MCP tools through.
const DENIED_TOOLS: [&str; 4] = ["Agent", "Task", "EnterPlanMode", "ExitPlanMode"];
const NEEDS_KEY: &str = "Reins can use only providers with an API key, as it never reads ZCode's sign-in. \
    Add one in the ZCode app's model settings.";

pub fn harness() -> Harness {
    Harness {
        id: "zcode".into(),
        name: "ZCode".to_owned(),
        // Plain `zcode` is the desktop app.
        program: "zcode.cjs".to_owned(),
        args: vec!["app-server".to_owned(), "--stdio".to_owned()],
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Shell,
            instructions: InstructionRoute::FirstPrompt,
            tool_wait: None,
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: false,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            cost: false,
        },
        vendor: Some(Vendor {
            install: None,
            update: None,
            login: "zcode",
            homepage: "https://zcode.z.ai",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: Arc::new(StdioDriver(ZCode::new)),
    }
}

struct ZCode {
    rpc: Peer<Call>,
    project: PathBuf,
    bridge: Option<Bridge>,
    config: SessionConfig,
    capabilities: Capabilities,
    thread: Option<String>,
    models: models::Models,
    turn: Option<turn::Turn>,
    /// ZCode runs a turn that Reins did not send.
    foreign_turn: bool,
    items: items::Items,
    requests: requests::Requests,
}

/// A request of ours that waits for its reply.
enum Call {
    Open,
    Mode,
    Subscribe,
    Model(wire::ModelRef),
    Submit,
    Steer(crate::Input),
    Unheeded,
}

impl ZCode {
    fn new(spec: &ThreadSpec) -> Self {
        Self {
            rpc: Peer::default(),
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            config: spec.config.clone(),
            capabilities: spec.capabilities.clone(),
            thread: spec.resume.clone(),
            models: models::Models::default(),
            turn: None,
            foreign_turn: false,
            items: items::Items::default(),
            requests: requests::Requests::default(),
        }
    }

    /// Calls a method of the session, whose id is added to `params`.
    fn call(&mut self, call: Call, method: &str, mut params: Value, out: &mut Outbox) {
        params["sessionId"] = json!(self.thread);
        self.rpc.call(call, method, params, out);
    }

    fn open(&mut self, out: &mut Outbox) {
        let path = self.project.to_string_lossy();
        let mut params =
            json!({"workspace": {"workspacePath": path, "workspaceKey": path}, "toolDenylist": DENIED_TOOLS});
        if self.thread.is_some() {
            return self.call(Call::Open, "session/resume", params, out);
        }
        params["mode"] = json!(ASKING_MODE);
        // A thread that never gets a prompt stays out of ZCode's history.
        params["persistence"] = json!("deferred");
        params["titleGenerationEnabled"] = json!(false);
        self.rpc.call(Call::Open, "session/create", params, out);
    }

    fn opened(&mut self, snapshot: wire::Snapshot, out: &mut Outbox) {
        let wire::Settings { model, mode } = snapshot.settings;
        if model.available.is_empty() {
            out.error = Some(ThreadError::Failed(Failure::new(FailureClass::Login, NEEDS_KEY)));
            return;
        }
        self.thread = Some(snapshot.session.session_id);
        self.models = models::Models::new(model);
        out.report(Report::Options(self.models.options(self.capabilities.clone(), snapshot.slash_commands)));
        if mode.current == ASKING_MODE {
            self.subscribe(out);
        } else {
            // The thread was continued in the app, in another mode.
            self.call(Call::Mode, "session/setMode", json!({"mode": ASKING_MODE}), out);
        }
    }

    fn subscribe(&mut self, out: &mut Outbox) {
        self.call(Call::Subscribe, "session/subscribe", json!({"deliveryKind": "desktop-continuous"}), out);
    }

    fn replied(&mut self, call: Call, result: Result<Payload, RpcError>, out: &mut Outbox) {
        let fail = |message: &str| Some(ThreadError::Failed(classify(None, None, message)));
        match (call, result) {
            (Call::Open, Ok(result)) => match result.parse() {
                Some(snapshot) => self.opened(snapshot, out),
                None => out.error = fail("This version of ZCode answers in a form that Reins does not know"),
            },
            (Call::Open, Err(error)) if self.thread.is_some() && error.code == Some(wire::UNLOADED) => {
                out.error = Some(ThreadError::CannotResume(error.message));
            }
            (Call::Open | Call::Mode | Call::Subscribe, Err(error)) => out.error = fail(&error.message),
            (Call::Mode, Ok(_)) => self.subscribe(out),
            (Call::Subscribe, Ok(_)) => {
                out.report(Report::Opened { thread: self.thread.clone().unwrap_or_default() });
                self.submit(out);
            }
            (Call::Model(model), Ok(_)) => {
                self.models.current = Some(model);
                self.submit(out);
            }
            (Call::Model(_) | Call::Submit, Err(error)) => self.refused(&error, out),
            (Call::Steer(input), result) => {
                let answer = result.ok().and_then(Payload::parse::<Value>).unwrap_or_default();
                if answer["status"] != "accepted" {
                    self.follow_with(input, out);
                }
            }
            (Call::Submit | Call::Unheeded, _) => {}
        }
    }

    fn event(&mut self, event: wire::Event, out: &mut Outbox) {
        let wire::Event { session_id, kind, payload } = event;
        if Some(&session_id) != self.thread.as_ref() {
            return;
        }
        match kind.as_str() {
            "turn.started" => self.turn_started(&payload, out),
            "turn.completed" | "turn.failed" => self.turn_ended(&payload, out),
            // The summary is for the model alone.
            "model.streaming" if self.is_compacting() => {}
            "model.streaming" => self.items.streamed(payload, out),
            "tool.updated" => self.items.tool_updated(&self.project, payload, out),
            "session.updated" if payload["taskId"].is_string() => self.items.task_updated(&payload, out),
            "session.updated" => out.reports.extend(self.models.context(&payload).map(Report::Context)),
            "permission.resolved" => self.resolved(&payload, out),
            _ => {}
        }
    }
}

impl Translator for ZCode {
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) {
        launch::prepare(launch);
        self.open(out);
        drop_envelopes(out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        let line = String::from_utf8_lossy(line);
        match self.rpc.receive(&line) {
            Some(Incoming::Reply(call, result)) => self.replied(call, result, out),
            Some(Incoming::Notification { method, params }) => match method.as_str() {
                "session/event" => _ = params.parse().map(|event| self.event(event, out)),
                "state.updated" => _ = params.parse().map(|state| self.state_updated(&state, out)),
                _ => {}
            },
            Some(Incoming::Request { id, method, params }) => {
                self.requested(&id, &method, params, out)
                    .unwrap_or_else(|| out.send(jsonrpc::unsupported(&id, &method)));
            }
            None => {}
        }
        drop_envelopes(out);
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(input, out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.config = config,
        }
        drop_envelopes(out);
    }

    fn wake(&mut self, out: &mut Outbox) {
        self.submit(out);
        drop_envelopes(out);
    }
}

/// The protocol is JSON-RPC but for this member, and refuses a member that it does not know.
fn drop_envelopes(out: &mut Outbox) {
    for message in out.sent.iter_mut().filter_map(Value::as_object_mut) {
        message.remove("jsonrpc");
    }
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl Translator + use<> {
    ZCode::new(spec)
}
