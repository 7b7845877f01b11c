//! Long tasks. The second harness is the fake of Kiro, which is quick and can be read-only.

use std::fs;

use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{Finished, REINS, Running, Terminal, model_heard, script};

#[track_caller]
fn task(lab: &Lab, arguments: &[&str]) -> Finished {
    lab.reins(&[&["--json", "task"], arguments].concat())
}

#[track_caller]
fn run(lab: &Lab, arguments: &[&str]) -> Finished {
    lab.reins(&[&["--json", "run"], arguments].concat()).exited(0)
}

fn call(arguments: Value) -> Value {
    json!({ "tool": "ledger", "args": arguments })
}

#[track_caller]
fn verdicts(lab: &Lab, arguments: &[&str]) -> Value {
    let shown = task(lab, &[&["show"], arguments].concat()).json();
    shown["criteria"].as_array().unwrap().iter().map(|criterion| criterion["verdict"].clone()).collect()
}

#[track_caller]
fn sh(lab: &Lab, script: &str) {
    Running::spawn(lab.command("sh").args(["-ec", script]), "").finish().exited(0);
}

fn any_request_holds(lab: &Lab, words: &str) -> bool {
    lab.model.requests().iter().any(|request| request.mentions(words))
}

#[test]
fn a_task_outlasts_its_session_passes_to_another_harness_and_completes_only_through_its_gate() {
    let lab = Lab::new(&["reins", "kiro"]).unwrap();
    sh(&lab, "git init -qb main; git -c user.name=Lab -c user.email=lab@example.invalid commit -qm a --allow-empty");
    let criteria = ["--check", "grep -q done work", "--reviewer", "kiro", "--attest", "It reads well"];
    task(&lab, &[&["add", "Port the walrus\nKeep its tusks"], &criteria[..]].concat()).exited(0);
    task(&lab, &["add", "Feed the seal\nWith herring", "--check", "grep -q done work", "--needs", "1"]).exited(0);

    let update = call(json!({ "action": "update", "checkpoint": "Half is ported", "next": "Port the flippers" }));
    let work =
        script![{ "shell": "echo half > work" }, update, call(json!({ "action": "complete" })), { "text": "Done" }];
    let first = run(&lab, &["--harness", "reins", "--access", "full", "--task", "1", work]).session();
    for words in ["Keep its tusks", "#2 Feed the seal", "Task 1 has not passed its gate"] {
        assert!(model_heard(&lab, words), "{words}");
    }
    assert!(!model_heard(&lab, "With herring"));
    lab.reins(&["session", "delete", &first, "--now"]).exited(0);

    // The harness that wrote it may not review it, even though its session is gone.
    fs::write(lab.project.join("work"), "done\n").unwrap();
    let verdict = json!({ "verdict": { "verdict": "pass", "summary": "Sound", "findings": [] } });
    lab.model.cue("</verdict-", vec![verdict]);
    task(&lab, &["criteria", "1", "--reviewer", "reins"]).exited(0);
    assert!(task(&lab, &["verify", "1"]).exited(1).stdout.contains("that harness wrote the work"));
    assert!(any_request_holds(&lab, "+done"));
    task(&lab, &["criteria", "1", "--remove", "4"]).exited(0);
    assert_eq!(task(&lab, &["complete", "1"]).exited(1).error_code(), "gate");
    assert_eq!(task(&lab, &["attest", "1", "1"]).exited(1).error_code(), "invalid");
    task(&lab, &["attest", "1", "3"]).exited(0);
    assert_eq!(verdicts(&lab, &["1"]), json!(["passed", "passed", "passed"]));
    assert_eq!(verdicts(&lab, &["2"]), json!(["unverified"]));

    // A worktree has the same tasks, and its own files.
    sh(&lab, "git worktree add -q ../other");
    assert_eq!(verdicts(&lab, &["1", "--cwd", "../other"]), json!(["stale", "stale", "stale"]));
    assert_eq!(task(&lab, &["list", "--cwd", lab.home.to_str().unwrap()]).json(), json!([]));
    assert_eq!(lab.reins(&["--json", "run", "--harness", "kiro", "--task", "2"]).exited(1).error_code(), "gate");

    // Attached in the middle of its conversation.
    let second = run(&lab, &["--harness", "kiro", "Hello"]).session();
    assert!(model_heard(&lab, "(next: Port the flippers)") && !model_heard(&lab, "Half is ported"));
    run(
        &lab,
        &["--session", &second, "--task", "1", script![call(json!({ "action": "complete" })), { "text": "Done" }]],
    );
    assert!(model_heard(&lab, "(reins) Half is ported") && model_heard(&lab, "Task #1 is done"));

    let backup = lab.reins(&["--json", "storage", "backup"]).json();
    task(&lab, &["remove", "1"]).exited(0);
    assert_eq!(task(&lab, &["show", "1"]).exited(1).error_code(), "not_found");
    lab.reins(&["storage", "restore", backup["path"].as_str().unwrap()]).exited(0);
    assert_eq!(task(&lab, &["show", "1"]).json()["state"], "done");
}

#[test]
fn a_models_command_needs_approval_to_be_added_and_to_be_run() {
    let lab = Lab::new(&["reins"]).unwrap();
    let ran = lab.home.join("ran");
    let open = call(json!({ "action": "open", "goal": "Tidy up", "commands": ["touch ~/ran"], "attest": ["Tidy"] }));
    let with = |flags: &[&str], step: &Value| {
        let prompt: &str = script![step, { "text": "Done" }];
        run(&lab, &[&["--harness", "reins"], flags, &[prompt]].concat())
    };

    with(&["--access", "read-only", "--approve", "yes"], &open);
    assert!(model_heard(&lab, "with read-only access"));
    with(&["--access", "edits", "--approve", "no"], &open);
    assert!(model_heard(&lab, "did not approve"));
    assert_eq!(task(&lab, &["list"]).json(), json!([]));

    let session = with(&["--access", "edits", "--approve", "yes"], &open).session();
    let verify = call(json!({ "action": "verify" }));
    with(&["--session", &session, "--approve", "no"], &verify);
    assert!(model_heard(&lab, "Nothing was run") && !ran.exists());
    with(&["--session", &session, "--approve", "yes"], &verify);
    assert!(model_heard(&lab, "not attested") && ran.exists());

    // Neither from its shell, nor from a check.
    let attest = format!("{} task attest 1 2", shlex::try_quote(REINS).unwrap());
    with(&["--access", "full"], &json!({ "shell": attest }));
    assert!(model_heard(&lab, "may not attest"));
    task(&lab, &["criteria", "1", "--check", &attest]).exited(0);
    task(&lab, &["verify", "1"]).exited(1);
    assert_eq!(verdicts(&lab, &["1"]), json!(["passed", "unverified", "failed"]));
}
