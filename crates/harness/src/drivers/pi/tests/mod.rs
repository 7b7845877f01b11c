mod approvals;
mod conversation;
mod levels;
mod replays;

use std::path::Path;

use reins_protocol::SessionConfig;
use serde_json::{Value, json};

use super::{Dialect, Pi};
use crate::drivers::rig::{self, RECORDED_PROJECT, input};
use crate::{Command, ThreadSpec};

type Rig = rig::Rig<Pi>;

const BOTH: [Dialect; 2] = [Dialect::Pi, Dialect::Omp];

fn spec(dialect: Dialect, project: impl AsRef<Path>) -> ThreadSpec {
    rig::spec(&if dialect == Dialect::Pi { super::pi() } else { super::omp() }, project)
}

fn model(provider: &str, id: &str) -> Value {
    json!({"provider": provider, "id": id, "name": id, "reasoning": true, "contextWindow": 200_000})
}

fn state() -> Value {
    json!({"sessionId": "T", "model": model("lab", "one"), "thinkingLevel": "medium", "messageCount": 0})
}

impl Rig {
    fn unopened(dialect: Dialect, spec: ThreadSpec) -> Self {
        Self::start(Pi::new(dialect, &spec), spec)
    }

    fn shake_hands(&mut self, models: &[Value]) {
        let commands = json!({"commands": [{"name": "reins-context", "source": "extension"}, {"name": "hello"}]});
        let is_pi = self.translator.dialect == Dialect::Pi;
        self.succeed(if is_pi { "get_commands" } else { "get_available_commands" }, commands);
        self.succeed("get_available_models", json!({"models": models}));
        if self.out.error.is_none() {
            self.succeed("get_state", state());
        }
    }

    fn open_in(dialect: Dialect, project: impl AsRef<Path>) -> Self {
        let mut rig = Self::unopened(dialect, spec(dialect, project));
        rig.shake_hands(&[model("lab", "one"), model("other", "two")]);
        rig.out = Default::default();
        rig
    }

    fn open(dialect: Dialect) -> Self {
        Self::open_in(dialect, RECORDED_PROJECT)
    }

    fn in_a_run(mut self) -> Self {
        self.command(Command::Prompt(input("Go")));
        self.succeed("prompt", Value::Null);
        self.hear(json!({"type": "agent_start"}));
        self
    }

    fn configure(&mut self, change: impl FnOnce(&mut SessionConfig)) {
        let mut config = self.translator.config.clone();
        change(&mut config);
        self.command(Command::Configure(config));
    }

    /// Takes the oldest message of this type.
    fn take(&mut self, kind: &str) -> Option<Value> {
        let place = self.out.sent.iter().position(|message| message["type"] == kind)?;
        Some(self.out.sent.remove(place))
    }

    /// Answers that message, and returns it.
    #[track_caller]
    fn succeed(&mut self, kind: &str, data: Value) -> Value {
        let sent = self.take(kind).unwrap_or_else(|| panic!("{kind} is not in {:?}", self.out.sent));
        self.hear(json!({"type": "response", "id": sent["id"], "command": kind, "success": true, "data": data}));
        sent
    }

    fn fail(&mut self, sent: &Value, error: &str) {
        let (id, command) = (&sent["id"], &sent["type"]);
        self.hear(json!({"type": "response", "id": id, "command": command, "success": false, "error": error}));
    }

    fn sent_types(&self) -> Vec<&str> {
        self.out.sent.iter().filter_map(|message| message["type"].as_str()).collect()
    }

    /// Opens one of our extension's dialogs.
    fn extension_asks(&mut self, kind: &str, body: Value) {
        let title = format!("reins:{kind} {body}");
        self.hear(json!({"type": "extension_ui_request", "id": "D", "method": "input", "title": title}));
    }

    fn calls(&mut self, name: &str, input: Value) {
        self.extension_asks("call", json!({"id": "C", "name": name, "input": input}));
    }

    /// Takes the answer to a dialog.
    fn answered(&mut self) -> Option<Value> {
        let mut answer = self.take("extension_ui_response")?;
        answer.as_object_mut()?.retain(|field, _| field != "type" && field != "id");
        Some(answer)
    }
}
