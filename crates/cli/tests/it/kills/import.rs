//! `reins import` of Claude Code's history, in several batches.

use std::fs;

use reins_protocol::Event;
use reins_testkit::Lab;
use serde_json::{Value, json};

use super::checks::{Log, read_logs, reopen};
use super::{Work, owned, reins};

/// One batch holds 64 conversations, or 6 MB.
const CONVERSATIONS: usize = 80;
const LONG_TURNS: usize = 800;

pub struct Import {
    lab: Lab,
    turns_before: usize,
    turns: usize,
}

impl Work for Import {
    const VARIANTS: &[&str] = &["many", "grown", "many", "long"];

    fn prepare(variant: &'static str) -> Self {
        let lab = Lab::new(&[]).unwrap();
        let mut turns_before = 0;
        if variant == "grown" {
            turns_before = write_history(&lab, CONVERSATIONS, 1, "");
            reins(&lab, &["import", "--harness", "claude"]).exited(0);
        }
        let turns = match variant {
            "long" => write_history(&lab, 1, LONG_TURNS, &"-".repeat(10_000)),
            _ => write_history(&lab, CONVERSATIONS, 1 + turns_before.min(1), ""),
        };
        Self { lab, turns_before, turns }
    }

    fn lab(&self) -> &Lab {
        &self.lab
    }

    fn arguments(&self) -> Vec<String> {
        owned(&["import", "--harness", "claude"])
    }

    fn progress(&mut self, _: &[Value]) -> usize {
        let size = |name| self.lab.reins_home.join(name).metadata().map_or(0, |found| found.len() as usize);
        let is_begun = self.lab.reins_home.join("run/import.lock").exists();
        if is_begun { 1 + (size("reins.db") + size("reins.db-wal")) / (128 << 10) } else { 0 }
    }

    fn verify(&mut self, _: &[Value], unkilled: &Self) -> String {
        let kept: usize = reopen(&self.lab).values().map(|log| log.endings().len()).sum();
        let again = reins(&self.lab, &["import", "--harness", "claude"]).json();
        assert_eq!((&again["turns"], &again["skipped"]), (&json!(self.turns - kept), &json!([])));
        assert!(contents(&self.lab) == contents(&unkilled.lab), "it differs from an import that was not killed");
        match kept {
            _ if kept == self.turns_before => "no new turn was saved",
            _ if kept == self.turns => "all turns were saved",
            _ => "some turns were saved",
        }
        .to_owned()
    }
}

/// All of each session that does not depend on the lab or on where a batch ended.
fn contents(lab: &Lab) -> Vec<String> {
    let describe = |log: &Log| {
        let is_of_a_turn = |event: &&Event| matches!(event, Event::Used { .. } | Event::TurnEnded { .. });
        let title = log.events().rfind(|event| matches!(event, Event::Titled { .. }));
        let thread = log.events().rfind(|event| matches!(event, Event::ThreadOpened { .. }));
        format!("{:?}", (title, thread, log.items(), log.events().filter(is_of_a_turn).collect::<Vec<_>>()))
    };
    let mut sessions: Vec<_> = read_logs(lab).values().map(describe).collect();
    sessions.sort();
    sessions
}

/// Gives the number of turns.
fn write_history(lab: &Lab, conversations: usize, turns: usize, padding: &str) -> usize {
    let folder = lab.home.join(".claude/projects/any");
    fs::create_dir_all(&folder).unwrap();
    for conversation in 0..conversations {
        let record = |number: usize| {
            let [id, parent] = [number, number - 1].map(|number| format!("{conversation}-{number}"));
            let at = jiff::Timestamp::from_second(1_750_000_000 + number as i64).unwrap().to_string();
            let (kind, message) = match number % 2 {
                1 => ("user", json!({ "content": format!("Question {id}") })),
                _ => {
                    let content = json!([{ "type": "text", "text": format!("Answer {id} {padding}") }]);
                    let usage = json!({ "input_tokens": 10, "output_tokens": number });
                    ("assistant", json!({ "id": id, "content": content, "stop_reason": "end_turn", "usage": usage }))
                }
            };
            let parent = (number > 1).then_some(parent);
            let record = json!({
                "type": kind, "uuid": id, "parentUuid": parent, "cwd": lab.project, "timestamp": at, "message": message,
            });
            format!("{record}\n")
        };
        let records: String = (1..=2 * turns).map(record).collect();
        fs::write(folder.join(format!("thread-{conversation}.jsonl")), records).unwrap();
    }
    conversations * turns
}
