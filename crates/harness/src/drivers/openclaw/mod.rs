//! OpenClaw, through a gateway that serves one thread. Remarks on its behaviour are about version 2026.9.6.
//!
//! This file opens the thread and routes messages. [`state`] keeps the gateway apart from the user's own, [`turn`]
//! starts, steers and ends turns, [`items`] reports what happens in them, and [`requests`] rules on tool calls.

mod device;
mod failure;
mod items;
mod options;
mod requests;
mod state;
#[cfg(test)]
mod tests;
mod tools;
mod turn;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reins_process::Launch;
use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof, SessionConfig};
use serde_json::{Value, json};

use super::claude::tools::text;
use super::server::{self, Action, ServerDriver, Translator};
use crate::bridge::Bridge;
use crate::catalog::{Harness, Vendor};
use crate::failure::classify;
use crate::{Command, Key, Report, ThreadError, ThreadSpec};

type Outbox = server::Outbox<()>;

/// The gateway's one session.
const SESSION: &str = "agent:main:reins";
const STARTING_PAUSE: Duration = Duration::from_millis(250);
/// How often to try stopping a recovery before going on regardless.
const MAX_STOPS: u32 = 40;

pub fn harness() -> Harness {
    Harness {
        id: "openclaw".into(),
        name: "OpenClaw".to_owned(),
        program: "openclaw".to_owned(),
        args: vec!["gateway".to_owned()],
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Shell,
            instructions: InstructionRoute::FirstPrompt,
            // It moves a command to the background after 10 s.
            tool_wait: Some(8),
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
            cost: true,
        },
        vendor: Some(Vendor {
            install: Some("npm install -g openclaw"),
            update: Some("openclaw update"),
            login: "openclaw onboard",
            homepage: "https://openclaw.ai",
            proof: Proof::Real { version: "2026.9.6".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: Arc::new(ServerDriver(OpenClaw::new)),
    }
}

struct OpenClaw {
    project: PathBuf,
    bridge: Option<Bridge>,
    config: SessionConfig,
    resume: Option<String>,
    state: Option<state::StateFolder>,
    port: Option<server::Port>,
    token: String,
    stage: Stage,
    last_id: u64,
    pending: HashMap<String, Call>,
    offer: options::Offer,
    turn: Option<turn::Turn>,
    /// Runs that have ended or are unwanted. They go on sending for a while.
    closed_runs: HashSet<String>,
    /// The gateway means to continue a turn that its predecessor left unfinished.
    recovering: bool,
    items: items::Items,
    requests: BTreeMap<Key, requests::Pending>,
}

#[derive(PartialEq)]
enum Stage {
    /// The gateway has not let us in yet.
    Starting,
    /// With the number of tries at stopping a recovery.
    Opening(u32),
    Open,
}

/// A request of ours that waits for its reply. Those that open the thread come first, in their order.
enum Call {
    Connect,
    Attach,
    Find,
    StopRecovery,
    Create,
    Subscribe,
    Models,
    Commands,
    Choose(options::Choice),
    Send { run: String },
    Compact { notice: Key },
    Abort,
    Unheeded,
}

impl OpenClaw {
    fn new(spec: &ThreadSpec) -> Self {
        Self {
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            config: spec.config.clone(),
            resume: spec.resume.clone(),
            state: None,
            port: None,
            token: server::secret(),
            stage: Stage::Starting,
            last_id: 0,
            pending: HashMap::new(),
            offer: options::Offer::new(spec),
            turn: None,
            closed_runs: HashSet::new(),
            recovering: false,
            items: items::Items::default(),
            requests: BTreeMap::new(),
        }
    }

    fn call(&mut self, call: Call, method: &str, params: Value, out: &mut Outbox) {
        self.last_id += 1;
        let mut message = json!({"type": "req", "id": self.last_id.to_string(), "method": method});
        message["params"] = params;
        self.pending.insert(self.last_id.to_string(), call);
        out.send(Action::Send(message));
    }

    fn find(&mut self, out: &mut Outbox) {
        self.call(Call::Find, "sessions.describe", json!({"key": SESSION}), out);
    }

    fn subscribe(&mut self, out: &mut Outbox) {
        self.call(Call::Subscribe, "sessions.messages.subscribe", json!({"key": SESSION}), out);
    }

    fn succeeded(&mut self, call: Call, result: &Value, out: &mut Outbox) {
        match call {
            Call::Connect => {
                self.stage = Stage::Opening(0);
                self.call(Call::Attach, "reins.attach", json!({}), out);
            }
            Call::Attach if self.resume.is_some() => self.find(out),
            Call::Attach => {
                // With a label, the model is not asked for a title.
                let params = json!({"key": SESSION, "cwd": self.project.to_string_lossy(), "label": "Reins"});
                self.call(Call::Create, "sessions.create", params, out);
            }
            Call::Find if result["session"].is_null() => out.error = Some(lost()),
            Call::Find => match self.stage {
                // A prompt would only be queued behind the recovery, which may take seconds to begin.
                Stage::Opening(stops) if result["session"]["status"] == "running" && stops < MAX_STOPS => {
                    (self.stage, self.recovering) = (Stage::Opening(stops + 1), true);
                    self.call(Call::StopRecovery, "chat.abort", json!({"sessionKey": SESSION}), out);
                }
                _ => self.subscribe(out),
            },
            Call::StopRecovery => out.wake_after = Some(STARTING_PAUSE),
            Call::Create => self.subscribe(out),
            Call::Subscribe => self.call(Call::Models, "models.list", json!({}), out),
            Call::Models if self.offer.take_models(result) => {
                self.call(Call::Commands, "commands.list", json!({"sessionKey": SESSION, "scope": "text"}), out);
            }
            Call::Models => out.error = Some(ThreadError::Failed(failure::no_key("OpenClaw has no usable model."))),
            Call::Commands => {
                self.offer.take_commands(result);
                self.stage = Stage::Open;
                out.reports.extend(self.state.as_ref().map(|state| Report::Opened { thread: state.thread() }));
                out.report(Report::Options(self.offer.options.clone()));
            }
            Call::Choose(choice) => {
                self.offer.chosen = Some(choice);
                self.advance(out);
            }
            Call::Send { .. } => self.sent(out),
            Call::Compact { notice } => self.compacted(notice, result, out),
            Call::Abort => self.aborted(out),
            Call::Unheeded => {}
        }
    }

    fn failed(&mut self, call: Call, error: &Value, out: &mut Outbox) {
        let message = text(&error["message"]);
        let fatal = |message: &str| Some(ThreadError::Failed(classify(None, None, message)));
        match call {
            // It is still starting, and now closes the socket.
            Call::Connect if error["retryable"] == true => {}
            Call::Attach => {
                out.error = fatal(&format!("OpenClaw did not load the plugin through which Reins asks: {message}"));
            }
            Call::Connect | Call::Find | Call::Create | Call::Subscribe | Call::Models => out.error = fatal(message),
            Call::StopRecovery | Call::Commands => self.succeeded(call, &Value::Null, out),
            Call::Choose(_) => self.refused(None, message, out),
            Call::Send { run } => self.refused(Some(&run), message, out),
            Call::Compact { notice } => self.compacted(notice, &json!({"ok": false, "reason": message}), out),
            Call::Abort | Call::Unheeded => {}
        }
    }

    fn event(&mut self, name: &str, payload: &Value, out: &mut Outbox) {
        match name {
            "connect.challenge" => self.call(Call::Connect, "connect", device::connect(&self.token, payload), out),
            "plugin.reins.call" => self.rule_on(payload, out),
            "exec.approval.requested" => self.confirm_command(payload, out),
            "plugin.approval.requested" => {
                self.call(
                    Call::Unheeded,
                    "plugin.approval.resolve",
                    json!({"id": payload["id"], "decision": "deny"}),
                    out,
                );
            }
            "question.requested" => self.ask(payload, out),
            "question.resolved" => self.withdraw(text(&payload["id"]), out),
            _ if payload["sessionKey"] != SESSION => {}
            "chat" => self.chat(payload, out),
            "agent" => self.agent(payload, out),
            "session.message" => self.saved(payload, out),
            _ => {}
        }
    }
}

impl Translator for OpenClaw {
    type Call = ();

    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) -> io::Result<()> {
        let port = self.port.insert(server::Port::claim()?).number;
        let state = state::StateFolder::prepare(launch, self.resume.as_deref(), port, &self.token)?;
        if self.resume.is_some() && state.is_new() {
            out.error = Some(lost());
        }
        self.state = Some(state);
        out.send(Action::Locate { port, authorization: None });
        out.send(Action::Socket("/".to_owned()));
        Ok(())
    }

    fn message(&mut self, message: &str, out: &mut Outbox) {
        let Ok(message) = serde_json::from_str::<Value>(message) else { return };
        if let Some(name) = message["event"].as_str() {
            return self.event(name, &message["payload"], out);
        }
        match self.pending.remove(text(&message["id"])) {
            Some(call) if message["ok"] == true => self.succeeded(call, &message["payload"], out),
            Some(call) => self.failed(call, &message["error"], out),
            None => {}
        }
    }

    fn reconnects(&mut self, out: &mut Outbox) -> bool {
        out.wake_after = Some(STARTING_PAUSE);
        self.stage == Stage::Starting
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(input, out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.config = config,
        }
    }

    fn wake(&mut self, out: &mut Outbox) {
        match self.stage {
            Stage::Starting => out.send(Action::Socket("/".to_owned())),
            Stage::Opening(_) => self.find(out),
            Stage::Open => self.give_up_on_usage(out),
        }
    }
}

fn lost() -> ThreadError {
    ThreadError::CannotResume("OpenClaw no longer has this conversation".to_owned())
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl Translator + use<> {
    OpenClaw::new(spec)
}
