use std::collections::HashMap;
use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use regex::Regex;
use reins_process::{Environment, Launch};
use reins_protocol::{Access, Answer, FailureClass};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{OpenClaw, Outbox, SESSION, harness};
use crate::drivers::rig::{RECORDED_PROJECT, input, recording, spec};
use crate::drivers::server::{Action, Translator};
use crate::drivers::transcript::transcript;
use crate::{Command, Report, ThreadError};

/// Plays the session on one side, and the gateway on the other.
struct Rig {
    driver: OpenClaw,
    launch: Launch,
    out: Outbox,
}

impl Rig {
    fn start(home: &Path, resume: Option<&str>) -> Self {
        let mut spec = spec(&harness(), RECORDED_PROJECT);
        spec.launch.env = Environment::from_vars([("HOME", home), ("USERPROFILE", home)]);
        spec.resume = resume.map(str::to_owned);
        let mut rig = Self { driver: OpenClaw::new(&spec), launch: spec.launch, out: Outbox::default() };
        rig.driver.start(&mut rig.launch, &mut rig.out).unwrap();
        rig
    }

    /// Past the handshake. With `crashed`, it resumes a thread whose turn the gateway is slow to continue.
    fn opened(crashed: bool) -> (Self, TempDir) {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir_all(home.path().join(".openclaw/reins/old")).unwrap();
        let mut rig = Self::start(home.path(), crashed.then_some("old"));
        rig.event("connect.challenge", json!({"nonce": "n", "ts": 1}));
        rig.grant("connect", json!({}));
        rig.grant("reins.attach", json!({}));
        if crashed {
            for aborted in [false, true] {
                rig.grant("sessions.describe", json!({"session": {"status": "running"}}));
                rig.grant("chat.abort", json!({"aborted": aborted}));
                assert_eq!(rig.sent("sessions.messages.subscribe"), None, "it opened before the recovery had ended");
                rig.driver.wake(&mut rig.out);
            }
            rig.grant("sessions.describe", json!({"session": {"status": "killed"}}));
        } else {
            rig.grant("sessions.create", json!({}));
        }
        rig.grant("sessions.messages.subscribe", json!({}));
        rig.grant("models.list", json!({"models": [{"provider": "lab", "id": "scripted"}]}));
        rig.grant("commands.list", json!({"commands": [{"name": "status"}, {"name": "restart"}]}));
        rig.transcript();
        (rig, home)
    }

    fn hear(&mut self, message: &Value) {
        self.driver.message(&message.to_string(), &mut self.out);
    }

    fn event(&mut self, name: &str, payload: Value) {
        self.hear(&json!({"type": "event", "event": name, "payload": payload}));
    }

    fn command(&mut self, command: Command) {
        self.driver.command(command, &mut self.out);
    }

    fn sent(&mut self, method: &str) -> Option<Value> {
        self.out
            .sent
            .extract_if(.., |action| matches!(action, Action::Send(sent) if sent["method"] == method))
            .find_map(|action| match action {
                Action::Send(request) => Some(request),
                _ => None,
            })
    }

    /// Returns the request's parameters.
    fn grant(&mut self, method: &str, payload: Value) -> Value {
        let request = self.sent(method).unwrap_or_else(|| panic!("{method} is not in {:?}", self.out.sent));
        self.hear(&json!({"type": "res", "id": request["id"], "ok": true, "payload": payload}));
        request["params"].clone()
    }

    fn deny(&mut self, method: &str, error: Value) {
        let id = self.sent(method).unwrap()["id"].take();
        self.hear(&json!({"type": "res", "id": id, "ok": false, "error": error}));
    }

    /// Returns the message as it was sent.
    fn prompt(&mut self, text: &str) -> Value {
        self.command(Command::Prompt(input(text)));
        self.grant("chat.send", json!({}))
    }

    fn transcript(&mut self) -> String {
        let text = transcript(&std::mem::take(&mut self.out.reports));
        Regex::new("[0-9a-f]{8}-[0-9a-f-]{27}").unwrap().replace_all(&text, "ID").into_owned()
    }

    fn answer(&mut self, answer: Answer) {
        let key = self.out.reports.iter().rev().find_map(|report| match report {
            Report::Request { key, .. } => Some(key.clone()),
            _ => None,
        });
        self.command(Command::Answer { key: key.unwrap_or_default(), answer });
    }
}

/// Does as the recorded client did, with our own names for the session and its runs.
fn replay(name: &str) -> String {
    let (mut rig, _home) = Rig::opened(false);
    let session = Regex::new("agent:main:dashboard:[0-9a-f-]+").unwrap();
    let mut runs: HashMap<String, String> = HashMap::new();
    for line in recording(&format!("openclaw/{name}"), "connect", 0) {
        let text = session.replace_all(&line["msg"].to_string(), SESSION).into_owned();
        let text = runs.iter().fold(text, |text, (theirs, ours)| text.replace(theirs, ours));
        let message: Value = serde_json::from_str(&text).unwrap();
        let params = &message["params"];
        match message["method"].as_str() {
            Some("chat.send") => {
                if params["queueMode"] == "steer" {
                    rig.command(Command::Steer(input("And this")));
                } else {
                    rig.driver.wake(&mut rig.out);
                    rig.command(Command::Prompt(input("Go")));
                }
                let sent = rig.grant("chat.send", json!({}));
                assert_eq!(sent["queueMode"], params["queueMode"]);
                let [theirs, ours] = [params, &sent].map(|sent| sent["idempotencyKey"].as_str().unwrap().to_owned());
                runs.insert(theirs, ours);
            }
            Some("chat.abort") => rig.command(Command::Cancel),
            Some("reins.rule") if params["allow"] == true => rig.answer(Answer::Allow),
            Some("reins.rule") => rig.answer(Answer::Refuse { reason: None }),
            Some("question.resolve") => {
                rig.answer(Answer::Reply { answers: vec![vec!["blue".to_owned()]] });
                assert_eq!(&rig.grant("question.resolve", json!({})), params);
            }
            None if message["type"] == "event" => rig.hear(&message),
            _ => {}
        }
    }
    rig.driver.wake(&mut rig.out);
    rig.transcript()
}

#[test]
fn text_is_shown_once_and_a_failed_command_is_a_failure() {
    assert_snapshot!("turn", replay("turn"));
}

#[test]
fn an_edit_gets_its_line_numbers_from_the_result() {
    assert_snapshot!("edit", replay("edit"));
}

#[test]
fn a_wrapped_call_is_shown_once() {
    assert_snapshot!("question", replay("question"));
}

#[test]
fn a_steer_does_not_end_the_turn_and_a_stopped_run_is_not_heard_again() {
    assert_snapshot!("steer-interrupt", replay("steer-interrupt"));
}

#[test]
fn a_refused_key_fails_once_and_the_pause_that_follows_is_a_login_failure() {
    assert_snapshot!("refused-key", replay("refused-key"));
}

#[test]
fn held_calls_ask_and_each_reply_is_counted() {
    assert_snapshot!("held-calls", replay("held-calls"));
}

#[test]
fn a_retry_takes_text_back_and_a_turn_waits_for_its_tokens() {
    assert_snapshot!("dropped", replay("dropped"));
}

#[test]
fn a_gateway_that_is_starting_is_tried_again_and_one_without_the_plugin_is_not_used() {
    let home = tempfile::tempdir().unwrap();
    let mut rig = Rig::start(home.path(), None);
    rig.event("connect.challenge", json!({"nonce": "n", "ts": 1}));
    rig.deny("connect", json!({"code": "UNAVAILABLE", "retryable": true}));
    assert!(rig.driver.reconnects(&mut rig.out));
    rig.driver.wake(&mut rig.out);
    assert_eq!((rig.out.sent.last(), &rig.out.error), (Some(&Action::Socket("/".to_owned())), &None));

    rig.event("connect.challenge", json!({"nonce": "m", "ts": 2}));
    rig.grant("connect", json!({}));
    rig.deny("reins.attach", json!({"message": "unknown method: reins.attach"}));
    assert!(matches!(rig.out.error, Some(ThreadError::Failed(_))));
    assert!(!rig.driver.reconnects(&mut rig.out));
}

#[test]
fn each_thread_has_its_own_gateway_and_only_a_used_one_leaves_a_folder() {
    let (mut used, home) = Rig::opened(false);
    let unused = Rig::start(home.path(), None);
    let folder = |rig: &Rig| Path::new(rig.launch.env.get("OPENCLAW_STATE_DIR").unwrap()).to_owned();
    let folders = [folder(&used), folder(&unused)];
    assert!(folders[0] != folders[1] && folders.iter().all(|folder| folder.is_dir()));
    for name in ["OPENCLAW_SKIP_CHANNELS", "OPENCLAW_SKIP_CRON", "OPENCLAW_CONFIG_READONLY"] {
        assert_eq!(used.launch.env.get(name).unwrap(), "1");
    }
    assert!(!format!("{:?}", used.launch.args).contains(&used.driver.token));

    used.prompt("Go");
    drop((used, unused));
    assert_eq!(folders.map(|folder| folder.is_dir()), [true, false]);
    for thread in ["gone", ".."] {
        assert!(matches!(Rig::start(home.path(), Some(thread)).out.error, Some(ThreadError::CannotResume(_))));
    }
}

#[test]
fn a_turn_that_the_gateway_continues_after_a_crash_is_stopped() {
    let (mut rig, _home) = Rig::opened(true);
    rig.driver.config.access = Access::Full;
    rig.event("plugin.reins.call", json!({"id": "1", "runId": "old", "name": "exec", "args": {"command": "make"}}));
    rig.event("chat", json!({"sessionKey": SESSION, "runId": "old", "state": "delta"}));
    assert_eq!(rig.grant("chat.abort", json!({}))["runId"], "old");
    assert_eq!(rig.grant("reins.rule", json!({}))["allow"], false);
    assert_eq!(rig.transcript(), "");

    rig.command(Command::Prompt(input("Go")));
    assert_eq!(rig.grant("sessions.patch", json!({}))["model"], Value::Null);
    assert_eq!(rig.grant("chat.send", json!({}))["queueMode"], "interrupt");
}

#[test]
fn any_other_run_is_an_unprompted_turn() {
    let (mut rig, _home) = Rig::opened(false);
    rig.event("chat", json!({"sessionKey": "agent:main:main", "runId": "elsewhere", "state": "delta"}));
    rig.event("chat", json!({"sessionKey": SESSION, "runId": "late", "state": "status"}));
    let message = json!({"content": [{"type": "text", "text": "Hello"}]});
    rig.event("chat", json!({"sessionKey": SESSION, "runId": "late", "state": "final", "message": message}));
    assert_snapshot!(rig.transcript(), @r#"
    turn started
    item text-1 Running message
      text text-1 "Hello"
    item text-1 Completed message
    turn completed
    "#);
}

#[test]
fn only_an_offered_command_at_the_start_is_obeyed() {
    for (text, is_obeyed) in [("/status", true), ("/restart", false), ("Try /status", false)] {
        let (mut rig, _home) = Rig::opened(false);
        assert_eq!(rig.prompt(text)["suppressCommandInterpretation"], !is_obeyed, "{text}");
    }
}

#[test]
fn an_edit_whose_path_openclaw_would_rewrite_asks() {
    let project = tempfile::tempdir().unwrap();
    for (path, asks) in [("a.txt", false), ("@/etc/a", true), ("file:///etc/a", true), (".git</arg_value>>", true)] {
        let (mut rig, _home) = Rig::opened(false);
        (rig.driver.project, rig.driver.config.access) = (project.path().to_owned(), Access::Edits);
        let run = rig.prompt("Go")["idempotencyKey"].take();
        rig.event("plugin.reins.call", json!({"id": "1", "runId": run, "name": "write", "args": {"path": path}}));
        assert_eq!(rig.sent("reins.rule").is_none(), asks, "{path}");
    }
}

#[test]
fn a_missing_key_is_explained() {
    let event = json!({"errorMessage": "⚠️ No API key found for provider \"anthropic\"."});
    let failure = super::failure::failure(&event, None);
    assert!(failure.class == FailureClass::Login && failure.message.contains("~/.openclaw/.env"), "{failure:?}");
}
