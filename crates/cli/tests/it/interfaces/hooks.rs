//! What a hook reads on stdin, at each event.

use std::fs;

use reins_protocol::HookEvent;
use reins_testkit::Lab;
use serde_json::Value;

use super::steady;
use crate::support::{Terminal, script};

#[test]
fn the_input_of_hooks() {
    let lab = Lab::new(&["reins"]).unwrap();
    lab.add_bad_harness(&[]);
    let (settings, events) = (lab.reins_home.join("settings.toml"), HookEvent::ALL.map(HookEvent::name));
    let hooks = events.map(|event| format!("\n[hooks.{event}]\nevent = '{event}'\ncommand = 'cat >> ../{event}'\n"));
    fs::write(&settings, fs::read_to_string(&settings).unwrap() + &hooks.concat()).unwrap();

    let prompt = script![{ "write": { "path": "a.txt", "content": "a\n" } }, { "text": "Done" }];
    let id = lab.reins(&["run", "--json", "--harness", "reins", "--approve", "yes", prompt]).exited(0).session();
    lab.reins(&["handoff", &id, "--to", "bad", "--access", "full", "Go on"]).exited(0);
    lab.reins(&["gate", &id, "required", "--check", "echo fine"]).exited(0);
    lab.reins(&["verify", &id]).exited(0);

    let first_input = |event| {
        let heard = fs::read_to_string(lab.root.join(event)).unwrap();
        let mut input: Value = serde_json::from_str(heard.lines().next().unwrap()).unwrap();
        input.sort_all_objects();
        format!("{input:#}\n")
    };
    insta::assert_snapshot!("hooks", steady(&lab, &events.map(first_input).concat()));
}
