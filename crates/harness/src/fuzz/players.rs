//! Gives the two kinds of translator one face, and does for them what their pumps would.

use reins_process::Launch;
use serde_json::{Value, json};

use crate::drivers::server::{self, Action, Reply};
use crate::drivers::stdio::{self, Outbox};
use crate::drivers::{acp, claude, codex, dsh, openclaw, opencode, pi, zcode};
use crate::{Command, Report, ThreadSpec};

pub enum Step<'a> {
    Hear(&'a [u8]),
    Print(&'a str),
    /// To the oldest request of this name that has had none.
    Reply(&'a str, Value),
    Command(Command),
    Wake,
}

#[derive(Default)]
pub struct Outcome {
    pub reports: Vec<Report>,
    pub sent: Vec<Value>,
    pub has_failed: bool,
}

pub trait Player {
    fn play(&mut self, step: Step) -> Outcome;
}

pub fn player(name: &str, spec: &ThreadSpec) -> Option<Box<dyn Player>> {
    Some(match name {
        "codex" => Stdio::start(codex::fuzzed(spec), spec),
        "claude" => Stdio::start(claude::fuzzed(spec), spec),
        "pi" | "omp" => Stdio::start(pi::fuzzed(name, spec), spec),
        "zcode" => Stdio::start(zcode::fuzzed(spec), spec),
        "opencode" => Server::start(opencode::fuzzed(spec), spec),
        "openclaw" => Server::start(openclaw::fuzzed(spec), spec),
        "dsh" => Server::start(dsh::fuzzed(spec), spec),
        _ => Stdio::start(acp::fuzzed(name.strip_prefix("acp ")?, spec)?, spec),
    })
}

/// What a protocol calls one of the client's messages.
pub fn name_of(message: &Value) -> &str {
    let names = [&message["method"], &message["request"]["subtype"], &message["type"]];
    names.into_iter().find_map(Value::as_str).unwrap_or_default()
}

/// Gives a reply the id of the request that it is for.
fn address(mut reply: Value, name: &str, unanswered: &mut Vec<Value>) -> Option<String> {
    let request = unanswered.remove(unanswered.iter().position(|request| name_of(request) == name)?);
    match request.get("request_id") {
        Some(id) => reply.get_mut("response")?.as_object_mut()?.insert("request_id".to_owned(), id.clone()),
        None => reply.as_object_mut()?.insert("id".to_owned(), request["id"].clone()),
    };
    Some(reply.to_string())
}

struct Stdio<T> {
    translator: T,
    launch: Launch,
    out: Outbox,
    unanswered: Vec<Value>,
}

impl<T: stdio::Translator> Stdio<T> {
    fn start(mut translator: T, spec: &ThreadSpec) -> Box<dyn Player> {
        let mut out = Outbox::default();
        translator.start(&mut spec.launch.clone(), &mut out);
        let unanswered = std::mem::take(&mut out.sent);
        Box::new(Self { translator, launch: spec.launch.clone(), out, unanswered })
    }
}

impl<T: stdio::Translator> Player for Stdio<T> {
    fn play(&mut self, step: Step) -> Outcome {
        let Self { translator, launch, out, unanswered } = self;
        match step {
            Step::Hear(line) => translator.line(line, out),
            Step::Reply(name, reply) => {
                address(reply, name, unanswered).into_iter().for_each(|line| translator.line(line.as_bytes(), out));
            }
            Step::Command(command) => translator.command(command, out),
            Step::Wake if out.wake_after.take().is_some() => translator.wake(out),
            Step::Wake | Step::Print(_) => {}
        }
        if translator.must_restart() {
            unanswered.clear();
            out.sent.clear();
            translator.start(&mut launch.clone(), out);
        }
        let sent = std::mem::take(&mut out.sent);
        unanswered.extend(sent.iter().cloned());
        Outcome { reports: std::mem::take(&mut out.reports), sent, has_failed: out.error.is_some() }
    }
}

struct Server<T: server::Translator> {
    translator: T,
    out: server::Outbox<T::Call>,
    calls: Vec<(String, T::Call)>,
    unanswered: Vec<Value>,
}

impl<T: server::Translator> Server<T> {
    fn start(mut translator: T, spec: &ThreadSpec) -> Box<dyn Player> {
        let mut out = server::Outbox::default();
        translator.start(&mut spec.launch.clone(), &mut out).expect("its files can be written");
        Box::new(Self { translator, out, calls: Vec::new(), unanswered: Vec::new() })
    }
}

impl<T: server::Translator> Player for Server<T> {
    fn play(&mut self, step: Step) -> Outcome {
        let Self { translator, out, calls, unanswered } = self;
        match step {
            Step::Hear(text) => translator.message(&String::from_utf8_lossy(text), out),
            Step::Print(line) => translator.printed(line, out),
            Step::Reply(name, reply) => match calls.iter().position(|(path, _)| path.ends_with(name)) {
                Some(place) => {
                    let status = reply["status"].as_u64().unwrap_or(200) as u16;
                    let body = reply.get("body").unwrap_or(&reply).to_string();
                    translator.replied(calls.remove(place).1, Reply { status, body }, out);
                }
                None => address(reply, name, unanswered).into_iter().for_each(|text| translator.message(&text, out)),
            },
            Step::Command(command) => translator.command(command, out),
            Step::Wake if out.wake_after.take().is_some() => translator.wake(out),
            Step::Wake => {}
        }
        let mut sent = Vec::new();
        while !out.sent.is_empty() {
            match out.sent.remove(0) {
                Action::Http { call, path, body, .. } => {
                    // It is joined to the server's address, so anything else could name another host.
                    assert!(path.starts_with('/'), "{path}");
                    sent.push(json!(body));
                    calls.push((path, call));
                }
                Action::Events(path) | Action::Socket(path) => translator.connected(&path, out),
                Action::Send(message) | Action::Input(message) => {
                    unanswered.push(message.clone());
                    sent.push(message);
                }
                Action::Locate { .. } => {}
            }
        }
        Outcome { reports: std::mem::take(&mut out.reports), sent, has_failed: out.error.is_some() }
    }
}
