//! Drives a JSON-RPC translator in tests: plays the session on one side, and the harness or a recording on the other.

use std::collections::HashMap;
use std::path::Path;

use reins_process::{Environment, Launch};
use reins_protocol::{Answer, SessionConfig};
use serde_json::{Value, json};

use super::stdio::{Outbox, Translator};
use super::transcript::transcript;
use crate::catalog::Harness;
use crate::{Command, Input, Report, ThreadSpec};

/// The project folder in every recording.
pub const RECORDED_PROJECT: &str = "/home/user/project";

pub fn spec(row: &Harness, project: impl AsRef<Path>) -> ThreadSpec {
    ThreadSpec {
        launch: Launch {
            program: row.program.clone().into(),
            args: Vec::new(),
            cwd: project.as_ref().to_owned(),
            env: Environment::from_vars([("HOME", "/home/user")]),
            supervisor: "reins".into(),
        },
        config: SessionConfig::new(row.id.clone()),
        capabilities: row.capabilities.clone(),
        resume: None,
        fork_at: None,
        bridge: None,
        instructions: None,
    }
}

pub fn input(text: &str) -> Input {
    Input { text: text.to_owned(), ..Input::default() }
}

/// One of the harness's connections in a recording: the messages from the `nth` that opens one, up to the next.
pub fn recording(name: &str, opener: &str, nth: usize) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(format!("{name}.jsonl"));
    let text = std::fs::read_to_string(path).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.chunk_by(|_, next| next["msg"]["method"] != opener).nth(nth).unwrap().to_vec()
}

pub struct Rig<T> {
    pub translator: T,
    pub launch: Launch,
    pub out: Outbox,
}

impl<T: Translator> Rig<T> {
    pub fn start(mut translator: T, spec: ThreadSpec) -> Self {
        let (mut launch, mut out) = (spec.launch, Outbox::default());
        translator.start(&mut launch, &mut out);
        Self { translator, launch, out }
    }

    pub fn hear(&mut self, message: Value) {
        self.translator.line(message.to_string().as_bytes(), &mut self.out);
    }

    pub fn command(&mut self, command: Command) {
        self.translator.command(command, &mut self.out);
    }

    /// Answers the latest request that was reported.
    pub fn answer(&mut self, answer: Answer) {
        let key = self.out.reports.iter().rev().find_map(|report| match report {
            Report::Request { key, .. } => Some(key.clone()),
            _ => None,
        });
        self.command(Command::Answer { key: key.unwrap_or_default(), answer });
    }

    /// Takes the oldest message that was sent with this method.
    pub fn sent(&mut self, method: &str) -> Option<Value> {
        let position = self.out.sent.iter().position(|message| message["method"] == method)?;
        Some(self.out.sent.remove(position))
    }

    /// Gives that message its result, and returns its parameters.
    pub fn grant(&mut self, method: &str, result: Value) -> Value {
        self.respond(method, "result", result)
    }

    pub fn deny(&mut self, method: &str, error: Value) -> Value {
        self.respond(method, "error", error)
    }

    fn respond(&mut self, method: &str, field: &str, value: Value) -> Value {
        let request = self.sent(method).unwrap_or_else(|| panic!("{method} is not in {:?}", self.out.sent));
        self.hear(json!({"id": request["id"], field: value}));
        request["params"].clone()
    }

    /// Takes the results that were sent in reply to the harness's requests.
    pub fn replies(&mut self) -> Vec<Value> {
        self.out
            .sent
            .extract_if(.., |message| message["result"].is_object())
            .map(|reply| reply["result"].clone())
            .collect()
    }

    /// Takes the reports so far.
    pub fn transcript(&mut self) -> String {
        transcript(&std::mem::take(&mut self.out.reports))
    }

    /// `act` does what the recorded client did, as the session would. A recorded reply is given to the request of
    /// the same method that the translator sent, and is dropped if it sent none.
    pub fn replay(&mut self, lines: &[Value], mut act: impl FnMut(&mut Self, &Value)) {
        let mut methods = HashMap::new();
        for line in lines {
            let mut message = line["msg"].clone();
            if line["dir"] == "in" {
                if let (Some(id), Some(method)) = (message["id"].as_u64(), message["method"].as_str()) {
                    methods.insert(id, method.to_owned());
                }
                act(self, &message);
            } else if message["method"].is_string() {
                self.hear(message);
            } else if let Some(ours) = message["id"].as_u64().and_then(|id| self.sent(methods.get(&id)?)) {
                message["id"] = ours["id"].clone();
                self.hear(message);
            }
        }
    }
}
