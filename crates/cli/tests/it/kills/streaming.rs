//! `reins run`: a turn that thinks, talks and runs tools, and two prompts that another process queues meanwhile.

use std::fs;

use reins_testkit::{Lab, script};
use serde_json::{Value, json};

use super::checks::reopen;
use super::{Work, binary, owned, reins, steps_in};
use crate::support::{Running, await_no_processes};

pub struct Streaming {
    lab: Lab,
    harness: &'static str,
    prompt: String,
    queued: [String; 2],
    queuing: Option<Running>,
}

impl Work for Streaming {
    const VARIANTS: &[&str] = &["reins", "kiro", "codex", "reins", "claude", "reins", "pi"];

    fn prepare(harness: &'static str) -> Self {
        let lab = Lab::new(&[harness]).unwrap();
        let is_queued = format!("until [ -e {}/queued ]; do sleep 0.02; done", lab.home.display());
        let talk = |text: &str| json!({ "text": text, "repeat": 20, "delay_ms": 2 });
        let prompt = script(json!([
            { "think": "Let me see", "text": "I will look", "shell": format!("(sleep 60 >/dev/null 2>&1 &); seq 200; {is_queued}") },
            { "write": { "path": "a.txt", "content": "a\n" } },
            talk("完成了 "),
        ]));
        let queued = ["second ", "third "].map(|word| format!("The {word}{}", script(json!([talk(word)]))));
        Self { lab, harness, prompt: format!("The first {prompt}"), queued, queuing: None }
    }

    fn lab(&self) -> &Lab {
        &self.lab
    }

    fn arguments(&self) -> Vec<String> {
        owned(&["run", "--harness", self.harness, "--access", "full", &self.prompt])
    }

    fn progress(&mut self, printed: &[Value]) -> usize {
        const QUEUE: &str = r#"id=$1; shift
            for prompt; do if "$0" queue add "$id" "$prompt"; then printf '%s\n' "$prompt" >>~/accepted; fi; done
            touch ~/queued"#;
        if let (Some(first), None) = (printed.first(), &self.queuing) {
            let mut command = self.lab.command("sh");
            command.args(["-c", QUEUE]).arg(binary()).arg(first["session"].as_str().unwrap()).args(&self.queued);
            self.queuing = Some(Running::spawn(&mut command, ""));
        }
        steps_in(printed)
    }

    fn verify(&mut self, printed: &[Value], _: &Self) -> String {
        let (lab, id) = (&self.lab, printed[0]["session"].as_str().unwrap());
        self.queuing.take().unwrap().finish().exited(0);
        await_no_processes(lab);
        let log = &reopen(lab)[id];
        log.assert_keeps(printed);

        let queue = reins(lab, &["queue", "list", id]).json();
        let waiting = queue["prompts"].as_array().unwrap();
        assert_eq!(queue["paused"], !waiting.is_empty(), "nothing should run until the user says so");
        let mut known = log.prompts();
        known.extend(waiting.iter().map(|queued| queued["text"].as_str().unwrap().to_owned()));
        let accepted = fs::read_to_string(lab.home.join("accepted")).unwrap_or_default();
        // One that was queued as the process died may be there, though that was never confirmed.
        let is_due = |prompt: &&String| accepted.contains(*prompt) || known.contains(prompt);
        let expected: Vec<_> = [&self.prompt].into_iter().chain(self.queued.iter().filter(is_due)).collect();
        assert_eq!(known.iter().collect::<Vec<_>>(), expected, "a prompt is lost or doubled");

        let next = reins(lab, &["run", "--session", id, &script(json!([{ "text": "Back" }]))]).exited(0);
        assert_eq!(next.result()["text"], "Back");
        format!("{:?}, {} in the queue", log.endings(), waiting.len())
    }
}
