//! The web protocol. Remarks on its behaviour are about version 0.1.0-rc.8.
//!
//! This file opens the thread and routes frames. Only `events.mux` is heard: `events.host` is not ordered against
//! it, and says nothing more that Reins needs.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use reins_process::Launch;
use reins_protocol::{HarnessOptions, Model, SlashCommand};
use serde_json::{Value, json};

use super::wire::{self, list, text};
use super::{TOOLS, events, requests, turn};
use crate::drivers::guard::{Guard, LAG, Plugin};
use crate::drivers::server::{self, Action, Method, Reply, Translator};
use crate::drivers::stdio::unknown;
use crate::{Command, Key, Report, ThreadError, ThreadSpec};

pub type Outbox = server::Outbox<Call>;

/// Reins's own access levels and plan mode stand for the first two. The others need the vendor's page.
const HIDDEN_COMMANDS: [&str; 4] = ["permission", "plan", "export", "feedback"];

pub struct Web {
    password: String,
    plugin: Option<Plugin>,
    port: Option<server::Port>,
    project: PathBuf,
    /// The session's own thread. Subagents are further threads on the same socket.
    pub thread: String,
    opening: Opening,
    last_id: u64,
    pub guard: Guard,
    pub options: HarnessOptions,
    /// Those of the listed commands that are not skills.
    pub commands: Vec<String>,
    pub turn: turn::Turn,
    pub events: events::Events,
    pub requests: BTreeMap<Key, requests::Pending>,
}

#[derive(PartialEq)]
enum Opening {
    AwaitsUrl,
    AwaitsReplies,
    AwaitsPlugin,
    Done,
}

/// A call of ours that waits for its reply. Those that open the thread follow one another, in this order.
pub enum Call {
    Describe,
    Create,
    Models,
    Commands,
    Skills,
    /// With the prompt that waits for it.
    SelectModel {
        choice: Value,
        then: crate::Input,
    },
    Prompt,
    Steer,
    Unheeded,
}

impl Web {
    pub fn new(spec: &ThreadSpec) -> Self {
        Self {
            password: server::secret(),
            plugin: None,
            port: None,
            project: spec.launch.cwd.clone(),
            thread: spec.resume.clone().unwrap_or_default(),
            opening: Opening::AwaitsUrl,
            last_id: 0,
            guard: Guard::new(&TOOLS, spec),
            options: HarnessOptions { capabilities: spec.capabilities.clone(), ..HarnessOptions::default() },
            commands: Vec::new(),
            turn: turn::Turn::default(),
            events: events::Events::default(),
            requests: BTreeMap::new(),
        }
    }

    pub fn call(&mut self, call: Call, method: &str, payload: Value, out: &mut Outbox) {
        self.last_id += 1;
        let body =
            json!({"type": "client-request", "rpcId": self.last_id.to_string(), "method": method, "payload": payload});
        out.send(Action::Http { call, method: Method::POST, path: format!("/api/{method}"), body: Some(body) });
    }

    fn go_on_opening(&mut self, call: &Call, value: &Value, out: &mut Outbox) {
        match call {
            Call::Describe => {
                self.options.default_model = Some(format!("{}/{}", text(&value["provider"]), text(&value["model"])));
                if self.thread.is_empty() {
                    return self.call(
                        Call::Create,
                        "session.create",
                        json!({"cwd": self.project.to_string_lossy()}),
                        out,
                    );
                }
                // This also loads the thread. `session.create` would make an empty one in place of one that is lost.
                self.call(Call::Models, "session.models", json!({"sessionId": self.thread}), out);
            }
            Call::Create => {
                text(&value["sessionId"]).clone_into(&mut self.thread);
                self.call(Call::Models, "session.models", json!({"sessionId": self.thread}), out);
            }
            Call::Models => {
                self.options.models = list(&value["groups"]).iter().flat_map(models).collect();
                self.turn.selected =
                    json!({"provider": value["current"]["provider"], "model": value["current"]["model"]});
                self.call(Call::Commands, "commands/list", json!({"args": {"agentId": self.thread}}), out);
            }
            Call::Commands => {
                let shown =
                    list(value).iter().map(command).filter(|command| !HIDDEN_COMMANDS.contains(&&*command.name));
                self.options.commands = shown.collect();
                self.commands = self.options.commands.iter().map(|command| command.name.clone()).collect();
                self.call(Call::Skills, "skill.list", json!({"sessionId": self.thread}), out);
            }
            _ => {
                self.options.commands.extend(list(&value["skills"]).iter().map(command));
                self.opening = Opening::AwaitsPlugin;
                out.wake_after = (!self.guard.is_ready).then_some(LAG);
                self.open_if_guarded(out);
            }
        }
    }

    fn open_if_guarded(&mut self, out: &mut Outbox) {
        if self.opening == Opening::AwaitsPlugin && self.guard.is_ready {
            self.opening = Opening::Done;
            out.report(Report::Opened { thread: self.thread.clone() });
            out.report(Report::Options(self.options.clone()));
        }
    }
}

impl Translator for Web {
    type Call = Call;

    fn start(&mut self, launch: &mut Launch, _out: &mut Outbox) -> io::Result<()> {
        let port = self.port.insert(server::Port::claim()?).number;
        let address = json!({"host": "127.0.0.1", "port": port});
        let page = json!({"openBrowser": false, "printUrl": true, "surfaceContext": false, "trustedHosts": []});
        let mut changes = vec![
            json!({"id": "webserver", "inject": ["webStartup", "reinsGuard"], "config": address}),
            // `surfaceContext` tells the model that the user is looking at the vendor's page.
            json!({"id": "web-runtime", "config": page}),
            // It would pay a model for a title that nobody sees.
            json!({"id": "session-title-llm", "disabled": true}),
        ];
        if let Some(bridge) = &self.guard.bridge
            && let Some(endpoint) = bridge.endpoint()
        {
            bridge.avoid_proxy(launch);
            let server = json!({
                "serverName": bridge.server(),
                "transport": "streamable-http",
                "toolCallTimeoutMs": crate::bridge::CALL_TIMEOUT.as_secs() * 1000,
                "url": endpoint.url,
                "headers": {"Authorization": endpoint.authorization()},
            });
            changes.push(
                json!({"insert": [{"id": "reins-bridge", "name": "@deepseek-ai/dsh-mcp-client", "config": server}]}),
            );
        }
        let plugin = super::prepare(launch, "web", json!({"port": port}), &changes)?;
        self.plugin = Some(plugin.instruct(self.guard.instructions.as_deref())?);
        launch.env = launch.env.clone().with("REINS_GUARD_PASSWORD", &self.password);
        Ok(())
    }

    fn printed(&mut self, line: &str, out: &mut Outbox) {
        if self.opening == Opening::AwaitsUrl
            && let Some(port) = server::port_after("dsh web:", line)
        {
            self.opening = Opening::AwaitsReplies;
            out.send(Action::Locate { port, authorization: Some(format!("Bearer {}", self.password)) });
            out.send(Action::Socket("/api/events.mux".to_owned()));
        }
        self.guard.printed(line, out);
        self.open_if_guarded(out);
    }

    fn connected(&mut self, _path: &str, out: &mut Outbox) {
        self.call(Call::Describe, "host.describe", json!({}), out);
    }

    fn message(&mut self, frame: &str, out: &mut Outbox) {
        let Ok(wire::Frame { id, payload }) = serde_json::from_str(frame) else { return };
        match payload.kind.as_str() {
            "session/projection" if payload.key == "contextPressure" && payload.session_id == self.thread => {
                self.events.window = payload.value["contextWindow"].as_u64().or(self.events.window);
            }
            // Loading a thread closes the turn that a crash left open.
            _ if self.opening != Opening::Done => {}
            "session/event" => self.event(payload, out),
            "session/jobs" => self.events.jobs(&payload.session_id, &payload.jobs, out),
            "approval/requested" => self.approval(id, payload, out),
            "question/requested" => self.questions(id, payload, out),
            "approval/resolved" => self.resolved(payload.approval_id, out),
            "question/resolved" => self.resolved(payload.question_rpc_id, out),
            _ => {}
        }
    }

    fn replied(&mut self, call: Call, reply: Reply, out: &mut Outbox) {
        match (call, wire::result(&reply)) {
            (Call::Unheeded, _) => {}
            (call @ (Call::SelectModel { .. } | Call::Prompt | Call::Steer), result) => {
                self.turn_replied(call, result.err(), out);
            }
            (call, Ok(value)) => self.go_on_opening(&call, &value, out),
            (call @ (Call::Commands | Call::Skills), Err(_)) => self.go_on_opening(&call, &Value::Null, out),
            (_, Err(error)) if error.code == "session-not-found" => {
                out.error = Some(ThreadError::CannotResume(error.message));
            }
            (_, Err(error)) => out.error = Some(ThreadError::Failed(error.failure())),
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
            out.error = Some(unknown("DeepSeek Harness did not load Reins's plugin. Update it, and try again"));
        }
        self.guard.wake(out);
    }
}

fn models(group: &Value) -> impl Iterator<Item = Model> {
    list(&group["models"]).iter().map(|model| Model {
        id: format!("{}/{}", text(&group["id"]), text(&model["id"])),
        name: text(&model["name"]).to_owned(),
        description: group["name"].as_str().map(str::to_owned),
        efforts: list(&model["reasoning"]["efforts"]).iter().map(|effort| text(&effort["id"]).to_owned()).collect(),
    })
}

fn command(listed: &Value) -> SlashCommand {
    SlashCommand {
        name: text(&listed["name"]).to_owned(),
        description: text(&listed["description"]).to_owned(),
        argument_hint: listed["input"]["hint"].as_str().map(str::to_owned),
    }
}
