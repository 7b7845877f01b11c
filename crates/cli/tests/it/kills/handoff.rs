//! `reins handoff`, from building the packet to the end of the receiver's turn.

use reins_protocol::Event;
use reins_testkit::{Lab, script};
use serde_json::{Value, json};

use super::checks::reopen;
use super::{Work, is_locked, owned, reins, steps_in};
use crate::support::await_no_processes;

const GOAL: &str = "Mend the gutter";

pub struct Handoff {
    lab: Lab,
    from: &'static str,
    to: &'static str,
    session: String,
    prompt: String,
}

impl Work for Handoff {
    const VARIANTS: &[&str] = &["kiro", "reins", "codex", "kiro", "claude", "reins", "pi"];

    fn prepare(to: &'static str) -> Self {
        let from = if to == "reins" { "kiro" } else { "reins" };
        let lab = Lab::new(&[from, to]).unwrap();
        let session = reins(&lab, &["run", "--harness", from, "--access", "full", GOAL]).exited(0).session();
        let steps = json!([
            { "text": "I will take it from here", "delay_ms": 5, "shell": "(sleep 60 >/dev/null 2>&1 &); echo done >a.txt" },
            { "text": "Mended ", "repeat": 20, "delay_ms": 2 },
        ]);
        Self { lab, from, to, session, prompt: format!("Go on {}", script(steps)) }
    }

    fn lab(&self) -> &Lab {
        &self.lab
    }

    fn arguments(&self) -> Vec<String> {
        owned(&["handoff", &self.session, "--to", self.to, &self.prompt])
    }

    fn progress(&mut self, printed: &[Value]) -> usize {
        usize::from(is_locked(&self.lab, &self.session)) + steps_in(printed)
    }

    fn verify(&mut self, printed: &[Value], _: &Self) -> String {
        let (lab, id) = (&self.lab, self.session.as_str());
        await_no_processes(lab);
        let log = &reopen(lab)[id];
        log.assert_keeps(printed);
        let began = log.events().any(|event| matches!(event, Event::HandedOff { .. }));
        assert!(began || printed.is_empty(), "an accepted handoff is lost");
        assert_eq!(log.prompts(), [GOAL, &self.prompt][..1 + usize::from(began)]);
        let verdict = |event: &Event| if let Event::HandoffSettled { taken, .. } = event { Some(*taken) } else { None };
        let verdicts: Vec<_> = log.events().filter_map(verdict).collect();
        assert_eq!(verdicts.len(), usize::from(began), "it should be settled exactly once");
        let taken = verdicts == [true];
        assert_eq!(reins(lab, &["session", "show", id]).json()["harness"], if taken { self.to } else { self.from });

        let (earlier, prompt) = (lab.model.requests().len(), format!("Now {}", script(json!([{ "text": "Back" }]))));
        let go_on: &[&str] = if taken { &["run", "--session", id] } else { &["handoff", id, "--to", self.to] };
        assert_eq!(reins(lab, &[go_on, &[&prompt]].concat()).exited(0).result()["text"], "Back");
        assert!(lab.model.requests()[earlier..].iter().any(|request| request.mentions(GOAL)), "the task is forgotten");
        match (began, taken) {
            (false, _) => "not begun",
            (true, false) => "put back",
            (true, true) => "taken",
        }
        .to_owned()
    }
}
