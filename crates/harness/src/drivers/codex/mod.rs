//! Codex, through `codex app-server`. Remarks on its behaviour are about version 0.177.4.
//!
//! This file opens the thread and routes messages. [`turn`] starts, steers and ends turns, [`items`] reports what
//! happens in them, [`requests`] handles approvals and questions, and [`options`] lists models and commands.

mod failure;
mod instructions;
mod items;
mod limits;
mod options;
mod requests;
mod subagents;
#[cfg(test)]
mod tests;
pub(crate) mod tools;
mod turn;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof, SessionConfig};
use serde_json::{Value, json};

use super::jsonrpc::{self, Incoming, Payload, Peer, RpcError};
use super::stdio::{Outbox, StdioDriver, Translator};
use crate::bridge::{Bridge, CALL_TIMEOUT};
use crate::catalog::{Harness, Vendor};
use crate::failure::classify;
use crate::{Command, Key, Report, ThreadError, ThreadSpec};

pub fn harness() -> Harness {
    Harness {
        id: "codex".into(),
        name: "Codex".to_owned(),
        program: "codex".to_owned(),
        args: vec!["app-server".to_owned()],
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::SystemPrompt,
            tool_wait: Some(600),
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: true,
            tokens: true,
            cost: false,
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @openai/codex"),
            update: Some("npm install -g @openai/codex@latest"),
            login: "codex login",
            homepage: "https://github.com/openai/codex",
            proof: Proof::Real { version: "0.177.4".to_owned() },
            home_variable: Some("CODEX_HOME"),
            interactive: Some(crate::interactive::CODEX),
        }),
        driver: Arc::new(StdioDriver(Codex::new)),
    }
}

struct Codex {
    rpc: Peer<Call>,
    project: PathBuf,
    bridge: Option<Bridge>,
    instructions: Option<String>,
    config: SessionConfig,
    resume: Option<String>,
    /// The last of its turns that a fork of that thread keeps.
    fork_at: Option<String>,
    /// The session's own thread. Subagents are further threads on the same pipe.
    thread: wire::Opened,
    turn: turn::Turn,
    /// The model of the latest turn, which subagents that outlast it go on with.
    turn_model: Option<String>,
    items: items::Items,
    subagents: BTreeMap<String, subagents::Subagent>,
    requests: BTreeMap<Key, requests::Pending>,
    offer: options::Offer,
    last_key: u64,
}

/// A request of ours that waits for its reply.
enum Call {
    Initialize,
    Settings,
    Open,
    Models,
    Skills,
    Packet(String),
    StartTurn,
    /// `then` is a message that must not reach Codex before these words have.
    Steer {
        thread: String,
        input: Vec<Value>,
        then: Option<Value>,
    },
    StopCommands,
    Unheeded,
}

impl Codex {
    fn new(spec: &ThreadSpec) -> Self {
        Self {
            rpc: Peer::default(),
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            instructions: spec.instructions.clone(),
            config: spec.config.clone(),
            resume: spec.resume.clone(),
            fork_at: spec.fork_at.clone(),
            thread: wire::Opened::default(),
            turn: turn::Turn::default(),
            turn_model: None,
            items: items::Items::default(),
            subagents: BTreeMap::new(),
            requests: BTreeMap::new(),
            offer: options::Offer::new(spec.capabilities.clone()),
            last_key: 0,
        }
    }

    fn new_key(&mut self, prefix: &str) -> Key {
        self.last_key += 1;
        format!("{prefix}-{}", self.last_key)
    }

    fn initialized(&mut self, out: &mut Outbox) {
        out.send(json!({"method": "initialized"}));
        if self.instructions.is_none() {
            return self.open(&Value::Null, out);
        }
        let params = json!({"cwd": self.project.to_string_lossy(), "includeLayers": true});
        self.rpc.call(Call::Settings, "config/read", params, out);
    }

    fn open(&mut self, settings: &Value, out: &mut Outbox) {
        let (cwd, policy) = (self.project.to_string_lossy(), requests::Policy::of(&self.config));
        let mut params = json!({
            "cwd": cwd,
            "model": self.config.model,
            "approvalPolicy": policy.approval,
            "approvalsReviewer": "user",
            "sandbox": policy.sandbox_mode,
            // A resumed thread has forgotten these.
            "config": {
                // Otherwise Codex writes this into the user's config.toml. The kernel has already asked for trust.
                "projects": {cwd.as_ref(): {"trust_level": "trusted"}},
                "features.default_mode_request_user_input": true,
                // What the model types into a terminal that was approved once runs unasked.
                "features.unified_exec_tty": false,
                "suppress_unstable_features_warning": true,
                "tools.update_plan.enabled": true,
            },
        });
        // A thread that is resumed takes them up again when it is next compacted.
        if let Some(ours) = &self.instructions {
            params["developerInstructions"] = json!(instructions::after_the_users(settings, ours));
        }
        if let Some(bridge) = &self.bridge
            && let Some(endpoint) = bridge.endpoint()
        {
            let asked = bridge.relayed().map(|tool| (tool.offered_as.clone(), json!({"approval_mode": "prompt"})));
            // A dotted key adds one server, and leaves the user's own as they are.
            params["config"][format!("mcp_servers.{}", bridge.server())] = json!({
                "url": endpoint.url,
                "http_headers": {"Authorization": endpoint.authorization()},
                "default_tools_approval_mode": "approve",
                "tools": asked.collect::<serde_json::Map<_, _>>(),
                "tool_timeout_sec": CALL_TIMEOUT.as_secs(),
                // Otherwise the model has to search for the tools.
                "omit_tools_from": ["deferred"],
            });
        }
        if let Some(thread) = &self.resume {
            params["threadId"] = json!(thread);
            params["excludeTurns"] = json!(true);
        }
        let method = match (&self.resume, &self.fork_at) {
            (None, _) => "thread/start",
            (Some(_), None) => "thread/resume",
            (Some(_), Some(turn)) => {
                params["lastTurnId"] = json!(turn);
                "thread/fork"
            }
        };
        self.rpc.call(Call::Open, method, params, out);
    }

    fn opened(&mut self, result: Payload, out: &mut Outbox) {
        let Some(opened) = result.parse::<wire::Opened>() else {
            out.error = Some(ThreadError::Failed(classify(None, None, "Codex opened a thread without naming it")));
            return;
        };
        out.report(Report::Opened { thread: opened.thread.id.clone() });
        self.thread = opened;
        self.list_options_soon(out);
    }

    fn replied(&mut self, call: Call, result: Result<Payload, RpcError>, out: &mut Outbox) {
        match (call, result) {
            (Call::Initialize, Ok(_)) => self.initialized(out),
            // Settings that cannot be read keep the thread from opening too, and that error says why.
            (Call::Settings, result) => self.open(&result.ok().and_then(Payload::parse).unwrap_or_default(), out),
            (Call::Open, Ok(result)) => self.opened(result, out),
            // A thread that another Codex has open is not lost, so it must not be replaced.
            (Call::Open, Err(error)) if self.resume.is_some() && !error.message.contains("active writer") => {
                out.error = Some(ThreadError::CannotResume(error.message));
            }
            (Call::Initialize | Call::Open, Err(error)) => {
                out.error = Some(ThreadError::Failed(classify(None, None, &error.message)));
            }
            (Call::Models, result) => self.models_listed(result.ok().and_then(Payload::parse), out),
            (Call::Skills, result) => self.skills_listed(result.ok().and_then(Payload::parse), out),
            (Call::Packet(packet), Err(_)) => self.turn.unsent.insert(0, wire::text_input(&packet)),
            (Call::StartTurn, Err(error)) => self.turn_refused(&error, out),
            (Call::Steer { thread, input, then }, result) => {
                out.sent.extend(then);
                if result.is_err() {
                    self.steer_missed(&thread, input, out);
                }
            }
            (Call::Packet(_) | Call::StartTurn | Call::StopCommands | Call::Unheeded, _) => {}
        }
    }

    fn notified(&mut self, method: &str, params: Payload, out: &mut Outbox) -> Option<()> {
        match method {
            "turn/started" => self.turn_started(params.parse()?, out),
            "turn/completed" => self.turn_completed(params.parse()?, out),
            "item/started" => self.item(params.parse()?, false, out),
            "item/completed" => self.item(params.parse()?, true, out),
            "item/reasoning/summaryPartAdded" => self.items.summary_part(&params.parse()?, out),
            "turn/plan/updated" => self.checklist(params.parse()?, out),
            "thread/tokenUsage/updated" => self.tokens(&params.parse()?, out),
            "account/rateLimits/updated" => limits::report(params.parse()?, out),
            "serverRequest/resolved" => self.resolved(&params.parse()?, out),
            "error" => self.retry(params.parse()?, out),
            "warning" => self.warning(params.parse()?, out),
            _ => {}
        }
        Some(())
    }
}

impl Translator for Codex {
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) {
        self.bridge.iter().for_each(|bridge| bridge.avoid_proxy(launch));
        let client = json!({"name": "reins", "title": "Reins", "version": env!("CARGO_PKG_VERSION")});
        // Plan mode and stopping commands are experimental calls.
        let params = json!({"clientInfo": client, "capabilities": {"experimentalApi": true}});
        self.rpc.call(Call::Initialize, "initialize", params, out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        // `from_utf8` is several times faster than the lossy form on valid text.
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
        if let Ok(wire::DeltaLine { params, .. }) = serde_json::from_str(&line) {
            return self.items.delta(params.item_id, &params.delta, out);
        }
        match self.rpc.receive(&line) {
            Some(Incoming::Reply(call, result)) => self.replied(call, result, out),
            Some(Incoming::Notification { method, params }) => _ = self.notified(&method, params, out),
            Some(Incoming::Request { id, method, params }) => {
                self.requested(&id, &method, params, out)
                    .unwrap_or_else(|| out.send(jsonrpc::unsupported(&id, &method)));
            }
            None => {}
        }
        self.advance(out);
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(turn::content(input), out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.config = config,
        }
        self.advance(out);
    }

    fn wake(&mut self, out: &mut Outbox) {
        self.list_options(out);
    }
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl Translator + use<> {
    Codex::new(spec)
}
