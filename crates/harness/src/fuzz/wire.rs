//! An input is a script for one translator, a line for each step. The first line chooses it:
//! `{"driver": "codex", "access": "ask"}`. A JSON list is a step by its first word, as [`Session::step`] reads it, and
//! any other line comes from the harness. No process is started, and nothing is sent.

use std::path::Path;
use std::sync::LazyLock;

use reins_process::{Environment, Launch};
use reins_protocol::{Answer, Capabilities, SessionConfig, Settings};
use serde_json::{Value, json};

use super::assert_storable;
use super::players::{Player, Step, player};
pub use super::scripts::seeds;
use crate::catalog::{self, Harness};
use crate::drivers::antigravity;
use crate::{Command, Input, Key, Report, ThreadSpec};

/// Stands for the random id of our latest prompt, which some harnesses say back.
pub(super) const PROMPT_ID: &str = "@prompt";

static ROWS: LazyLock<Vec<Harness>> = LazyLock::new(|| catalog::all(&Settings::default()));

pub fn run(input: &[u8], scratch: &Path) {
    play(input, scratch);
}

/// Gives how many items were reported.
fn play(input: &[u8], scratch: &Path) -> usize {
    let mut lines = input.split(|byte| *byte == b'\n');
    let choice: Value = serde_json::from_slice(lines.next().unwrap_or_default()).unwrap_or_default();
    let driver = choice["driver"].as_str().unwrap_or_default();
    if driver == "antigravity" {
        let reports = antigravity::fuzzed(lines);
        reports.iter().for_each(check);
        return reports.len();
    }
    let spec = spec(driver, &choice, scratch);
    let Some(player) = player(driver, &spec) else { return 0 };
    let mut session = Session { player, config: spec.config, state: State::default() };
    for line in lines {
        session.line(line);
        if session.state.has_failed {
            return session.state.items;
        }
    }
    // Whatever came before, a request that is not understood gets an answer.
    let probe = match driver {
        "claude" => json!({"type": "control_request", "request_id": "@probe", "request": {"subtype": "no_such"}}),
        "pi" | "omp" | "opencode" | "openclaw" | "dsh" => return session.state.items,
        _ => json!({"id": "@probe", "method": "no/such", "params": {}}),
    };
    let sent = session.player.play(Step::Hear(probe.to_string().as_bytes())).sent;
    assert!(sent.iter().any(|message| message.to_string().contains("@probe")), "silence: {sent:?}");
    session.state.items
}

fn spec(driver: &str, choice: &Value, scratch: &Path) -> ThreadSpec {
    let row = ROWS.iter().find(|row| row.id.as_str() == driver.trim_start_matches("acp "));
    let capabilities: Capabilities = row.unwrap_or(&ROWS[0]).capabilities.clone();
    let env = Environment::from_vars([("HOME", scratch), ("USERPROFILE", scratch)]);
    ThreadSpec {
        launch: Launch {
            program: "none".into(),
            args: Vec::new(),
            cwd: scratch.into(),
            env,
            supervisor: "none".into(),
        },
        config: configured(SessionConfig::new("any".into()), choice),
        capabilities,
        resume: choice["resume"].as_str().map(str::to_owned),
        fork_at: None,
        bridge: None,
        instructions: None,
    }
}

fn configured(config: SessionConfig, choice: &Value) -> SessionConfig {
    let text = |name: &str| choice[name].as_str().map(str::to_owned);
    let access = serde_json::from_value(choice["access"].clone()).unwrap_or_default();
    SessionConfig { access, plan: choice["plan"] == true, model: text("model"), effort: text("effort"), ..config }
}

/// Gives a driver only the commands that a session would.
struct Session {
    player: Box<dyn Player>,
    config: SessionConfig,
    state: State,
}

#[derive(Default)]
struct State {
    is_open: bool,
    is_running: bool,
    has_failed: bool,
    requests: Vec<Key>,
    prompt_id: String,
    items: usize,
}

impl Session {
    fn line(&mut self, line: &[u8]) {
        let text = str::from_utf8(line).ok().filter(|text| text.contains(PROMPT_ID));
        let text = text.map(|text| text.replace(PROMPT_ID, &self.state.prompt_id));
        let line = text.as_ref().map_or(line, String::as_bytes);
        match line.starts_with(b"[").then(|| serde_json::from_slice::<Value>(line)) {
            Some(Ok(step)) => self.step(&step),
            _ => self.play(Step::Hear(line)),
        }
    }

    fn step(&mut self, step: &Value) {
        let (word, state) = (step[1].as_str(), &mut self.state);
        let input = || Input { text: word.unwrap_or_default().to_owned(), ..Input::default() };
        let command = match step[0].as_str().unwrap_or_default() {
            "reply" => return self.play(Step::Reply(word.unwrap_or_default(), step[2].clone())),
            "print" => return self.play(Step::Print(&word.map_or_else(|| step[1].to_string(), str::to_owned))),
            "wake" => return self.play(Step::Wake),
            _ if !state.is_open => return,
            "say" if state.is_running => Command::Steer(input()),
            "say" => {
                state.is_running = true;
                Command::Prompt(input())
            }
            "cancel" => {
                state.requests.clear();
                Command::Cancel
            }
            "configure" => Command::Configure(configured(self.config.clone(), &step[1])),
            kind => {
                let Some(key) = state.requests.pop() else { return };
                let answer = match kind {
                    "allow" => Answer::Allow,
                    "answer" => Answer::Reply { answers: serde_json::from_value(step[1].clone()).unwrap_or_default() },
                    _ => Answer::Refuse { reason: word.map(str::to_owned) },
                };
                Command::Answer { key, answer }
            }
        };
        self.play(Step::Command(command));
    }

    fn play(&mut self, step: Step) {
        let (outcome, state) = (self.player.play(step), &mut self.state);
        state.has_failed = outcome.has_failed;
        let ids = outcome.sent.iter().flat_map(|sent| [&sent["uuid"], &sent["params"]["idempotencyKey"]]);
        if let Some(id) = ids.filter_map(Value::as_str).next_back() {
            state.prompt_id = id.to_owned();
        }
        for report in outcome.reports {
            check(&report);
            match report {
                Report::Opened { .. } => state.is_open = true,
                Report::TurnStarted => state.is_running = true,
                Report::TurnEnded(_) => state.is_running = false,
                Report::Request { key, .. } => state.requests.push(key),
                Report::Withdraw { key } => state.requests.retain(|open| *open != key),
                Report::Item { .. } if state.is_open => state.items += 1,
                _ => {}
            }
        }
    }
}

fn check(report: &Report) {
    match report {
        Report::Item { kind, .. } => assert_storable(kind),
        Report::Request { kind, .. } => assert_storable(kind),
        Report::Options(options) => assert_storable(options),
        Report::Used(usage) | Report::UsedBy { usage, .. } => assert_storable(usage),
        Report::Limits(windows) => assert_storable(windows),
        _ => {}
    }
}

#[test]
fn the_seeds_pass_and_take_every_driver_through_its_handshake_to_items() {
    let scratch = tempfile::tempdir().unwrap();
    let mut items = std::collections::BTreeMap::<String, usize>::new();
    for seed in seeds() {
        let choice = String::from_utf8_lossy(&seed).lines().next().unwrap().to_owned();
        *items.entry(choice).or_default() += play(&seed, scratch.path());
    }
    assert!(items.values().all(|count| *count > 0), "{items:#?}");
    for row in ROWS.iter() {
        assert!(items.keys().any(|choice| choice.contains(&format!("{}\"", row.id))), "{} has no seed", row.id);
    }
}
