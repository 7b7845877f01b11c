//! Drives a server's translator in tests: plays the session, the plugin and the server.

use std::path::Path;

use reins_process::Launch;
use serde_json::Value;

use crate::drivers::server::{Action, Outbox, Reply, Translator};
use crate::drivers::transcript::transcript;
use crate::{Command, ThreadSpec};

pub fn recording(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(format!("{name}.jsonl"));
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub struct Rig<T: Translator> {
    pub translator: T,
    pub launch: Launch,
    pub out: Outbox<T::Call>,
}

impl<T: Translator> Rig<T> {
    pub fn start(mut translator: T, spec: ThreadSpec) -> Self {
        let (mut launch, mut out) = (spec.launch, Outbox::default());
        translator.start(&mut launch, &mut out).unwrap();
        Self { translator, launch, out }
    }

    pub fn print(&mut self, line: &str) {
        self.translator.printed(line, &mut self.out);
    }

    pub fn hear(&mut self, message: &Value) {
        self.translator.message(&message.to_string(), &mut self.out);
    }

    pub fn command(&mut self, command: Command) {
        self.translator.command(command, &mut self.out);
    }

    pub fn wake(&mut self) {
        assert!(self.out.wake_after.take().is_some(), "no time was set");
        self.translator.wake(&mut self.out);
    }

    pub fn is_called(&self, ending: &str) -> bool {
        self.position(ending).is_some()
    }

    /// Replies to the oldest call whose path has this ending, and returns its body.
    pub fn reply(&mut self, ending: &str, status: u16, body: &Value) -> Value {
        let position = self.position(ending).unwrap_or_else(|| panic!("{ending} was not called"));
        let Action::Http { call, body: sent, .. } = self.out.sent.remove(position) else { unreachable!() };
        self.translator.replied(call, Reply { status, body: body.to_string() }, &mut self.out);
        sent.unwrap_or_default()
    }

    /// Takes the reports so far.
    pub fn transcript(&mut self) -> String {
        transcript(&std::mem::take(&mut self.out.reports))
    }

    fn position(&self, ending: &str) -> Option<usize> {
        self.out.sent.iter().position(|action| matches!(action, Action::Http { path, .. } if path.ends_with(ending)))
    }
}

/// Takes what the plugin was told: `allowed`, or the reason why not.
pub fn verdicts<C>(out: &mut Outbox<C>) -> Vec<String> {
    let verdict = |action| match action {
        Action::Input(line) if line["result"]["allowed"] == true => "allowed".to_owned(),
        Action::Input(line) => line["result"]["reason"].as_str().unwrap().to_owned(),
        _ => unreachable!(),
    };
    out.sent.extract_if(.., |action| matches!(action, Action::Input(_))).map(verdict).collect()
}
