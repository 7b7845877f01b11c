//! `replays` plays recordings of the real program; `conversation` and `levels` play what no recording holds.

mod conversation;
mod levels;
mod replays;

use reins_protocol::SessionConfig;
use serde_json::{Value, json};

use super::{Claude, harness};
use crate::drivers::rig::{self, RECORDED_PROJECT, input};
use crate::{Command, ThreadSpec};

type Rig = rig::Rig<Claude>;

fn spec() -> ThreadSpec {
    rig::spec(&harness(), RECORDED_PROJECT)
}

fn start(spec: ThreadSpec) -> Rig {
    let mut claude = Claude::new(&spec);
    if !claude.resuming {
        claude.thread = "new".to_owned();
    }
    Rig::start(claude, spec)
}

/// A thread in the middle of a turn, with nothing yet to tell.
fn in_turn(config: SessionConfig) -> (Rig, Value) {
    let mode = super::launch::permission_mode(&config);
    let mut rig = start(ThreadSpec { config, ..spec() });
    let uuid = rig.say(Command::Prompt(input("go")));
    rig.hear(json!({"type": "system", "subtype": "init", "session_id": "new", "permissionMode": mode}));
    rig.out = Default::default();
    (rig, uuid)
}

impl Rig {
    /// Returns the uuid of the message that was sent.
    fn say(&mut self, command: Command) -> Value {
        self.command(command);
        self.out.sent.last().unwrap()["uuid"].clone()
    }

    /// Takes the control requests that were sent.
    fn asked(&mut self) -> Vec<Value> {
        let requests = self.out.sent.extract_if(.., |message| message["type"] == "control_request");
        requests.map(|message| message["request"].clone()).collect()
    }

    /// Answers the oldest control request of this kind, if there is one.
    fn reply(&mut self, subtype: &str, mut response: Value) {
        if let Some(place) = self.out.sent.iter().position(|message| message["request"]["subtype"] == subtype) {
            response["request_id"] = self.out.sent.remove(place)["request_id"].clone();
            self.hear(json!({"type": "control_response", "response": response}));
        }
    }

    /// Takes the latest answer to one of the harness's requests.
    fn answered(&mut self) -> Value {
        let answer = self.out.sent.pop_if(|message| message["type"] == "control_response");
        answer.map(|message| message["response"]["response"].clone()).unwrap_or_default()
    }

    fn call(&mut self, id: &str, name: &str, input: Value) {
        self.hear(json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}}));
    }

    fn ask_to_use(&mut self, name: &str, input: Value) {
        let request = json!({"subtype": "can_use_tool", "tool_name": name, "input": input, "tool_use_id": "call"});
        self.hear(json!({"type": "control_request", "request_id": "ask", "request": request}));
    }

    fn finish(&mut self, uuids: &[&Value]) {
        self.hear(json!({"type": "result", "terminal_reason": "completed", "user_message_uuids": uuids}));
    }
}
