//! The user's hooks, at every event. They keep what they are given in files of the lab's `HOME`.

use std::fs;

use reins_protocol::{Access, Answer, ErrorCode, ItemStatus, Notice};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, REINS, Terminal, await_no_processes, await_process, model_heard, project_files, script};

const KEEP: &str = r#"cat >> "$REINS_HOME/../heard""#;

fn bad_lab() -> Lab {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    lab
}

#[track_caller]
fn add(lab: &Lab, name: &str, event: &str, command: &str, flags: &[&str]) {
    lab.reins(&[&["hooks", "add", name, "--replace", "--event", event, command], flags].concat()).exited(0);
}

fn append_settings(lab: &Lab, text: &str) {
    let file = lab.reins_home.join("settings.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap_or_default() + text).unwrap();
}

fn keep_every_event(lab: &Lab) {
    for event in reins_protocol::HookEvent::ALL.map(|event| event.name()) {
        append_settings(lab, &format!("\n[hooks.keep-{event}]\nevent = '{event}'\ncommand = '{KEEP}'\n"));
    }
}

fn heard(lab: &Lab) -> Vec<Value> {
    let text = fs::read_to_string(lab.reins_home.join("../heard")).unwrap_or_default();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(lab: &Lab) -> String {
    heard(lab).iter().map(|input| input["event"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_built_in_harness_meets_each_hook_and_a_guard_outranks_every_yes() {
    let app = App::new(&["reins"]);
    keep_every_event(&app.lab);
    let guard = "if grep -q forbidden; then echo not that file >&2; exit 2; fi";
    add(&app.lab, "files", "approval", guard, &["--tool", "command"]);
    add(&app.lab, "elsewhere", "approval", "exit 2", &["--tool", "edit"]);
    add(&app.lab, "lint", "tool_end", r#"echo '{"context":"mind the commas"}'"#, &["--harness", "reins"]);
    add(&app.lab, "broken", "turn_end", "exit 1", &[]);
    let mut session = app.session("reins", Access::Ask);

    let prompt = script![{ "shell": "touch a; echo made" }, { "text": "Done" }];
    let outcome = session.turn_answering(prompt, Answer::Allow).replied("Done");
    assert_eq!(outcome.notices(Notice::HookFailed), ["broken: it exited with 1"]);
    assert_eq!(outcome.notices(Notice::HookContext), ["lint: mind the commas"]);
    assert_eq!(events(&app.lab), "session_start prompt approval tool_end turn_end");
    let inputs = heard(&app.lab);
    assert!(inputs.iter().all(|input| input["version"] == 1 && input["turn"] == 1 && input["harness"] == "reins"));
    assert_eq!(inputs[2]["tool"]["target"], "touch a; echo made");
    assert_eq!((inputs[3]["output"].as_str().map(str::trim), &inputs[4]["text"]), (Some("made"), &json!("Done")));

    let outcome = session.turn(script![{ "shell": "touch forbidden" }, { "text": "Done" }]).replied("Done");
    assert_eq!(outcome.tool().1, ItemStatus::Refused);
    assert_eq!(outcome.notices(Notice::HookRefused), ["the call (files): not that file"]);
    assert!(model_heard(&app.lab, "not that file") && model_heard(&app.lab, "mind the commas"));
    let prompt = script![{ "shell": "touch forbidden" }, { "text": "Done" }];
    app.lab.reins(&["run", "--approve", "yes", prompt]).exited(0);
    assert_eq!(project_files(&app.lab), ["a"]);
}

#[test]
fn a_refused_prompt_is_never_told_and_steering_is_judged_too() {
    let app = App::new(&["reins"]);
    add(&app.lab, "words", "prompt", r#"! grep -q quince || echo '{"refuse":"no fruit"}'"#, &[]);
    let mut session = app.session("reins", Access::Ask);
    let refusal = app.try_wait(app.kernel.session_send(session.id.clone(), "quince".into())).unwrap().unwrap_err();
    assert_eq!((refusal.code, &*refusal.message), (ErrorCode::Hook, "The hook `words` refused the prompt: no fruit"));

    session.send(script![{ "text": "Thinking", "hold": true }]);
    session.await_text("Thinking");
    let refusal = app.try_wait(app.kernel.session_steer(session.id.clone(), "quince".into())).unwrap().unwrap_err();
    assert_eq!(refusal.code, ErrorCode::Hook);
    assert_eq!(session.stop().notices(Notice::HookRefused).len(), 1);
    assert!(model_heard(&app.lab, "no fruit") && !model_heard(&app.lab, "quince"));
}

#[test]
fn context_outlasts_the_process_and_a_handoff_or_a_gates_pass_can_be_refused() {
    let lab = Lab::new(&["reins"]).unwrap();
    lab.add_bad_harness(&[]);
    keep_every_event(&lab);
    add(&lab, "hello", "session_start", "echo on main", &[]);
    add(&lab, "stay", "handoff", "echo stay here >&2; exit 2", &["--harness", "reins"]);
    add(&lab, "strict", "gate_result", r#"echo '{"refuse":"no changelog"}'"#, &[]);
    let first = lab.reins(&["run", "--json", "--harness", "bad", "hi"]).exited(0);
    let (id, text) = (first.session(), first.result()["text"].to_string());
    assert!(text.contains(r#"<hook name=\"hello\" event=\"session_start\">\non main\n</hook>"#), "{text}");

    assert_eq!(lab.reins(&["handoff", &id, "--to", "reins", "--json"]).exited(1).error_code(), "hook");
    lab.reins(&["gate", &id, "required", "--check", "true"]).exited(0);
    assert!(lab.reins(&["verify", &id]).exited(1).stderr.contains("refused the gate's pass: no changelog"));
    lab.reins(&["hooks", "remove", "stay"]).exited(0);
    lab.reins(&["handoff", &id, "--to", "reins", "go on"]).exited(0);
    assert!(model_heard(&lab, "stay here") && model_heard(&lab, "no changelog"));
    assert_eq!(events(&lab), "session_start prompt turn_end handoff gate_result handoff prompt turn_end");
}

#[test]
fn a_guard_that_fails_in_any_way_refuses_and_leaves_no_process() {
    let lab = bad_lab();
    for (command, said) in [
        ("exit 1", "exited with 1"),
        ("no-such-program", "exited with 127"),
        ("echo fine", "other than a JSON object"),
        (r#"echo '{"allow":true}'"#, "unknown field `allow`"),
        ("yes", "more than 64 KB"),
        ("setsid sleep 600 & sleep 600", "timed out after 1 s"),
    ] {
        add(&lab, "guard", "prompt", command, &["--timeout", "1"]);
        let refused = lab.reins(&["run", "--json", "hi"]).exited(1);
        assert!(refused.error_code() == "hook" && refused.stderr.contains(said), "{}", refused.stderr);
    }
    await_no_processes(&lab);
    add(&lab, "guard", "prompt", "exit 1", &["--observe"]);
    assert!(lab.reins(&["run", "hi"]).exited(0).stderr.contains("guard: it exited with 1"));
}

#[test]
fn ctrl_c_ends_a_guard_and_a_guard_that_cannot_be_read_refuses() {
    let lab = bad_lab();
    add(&lab, "slow", "prompt", "sleep 600", &["--timeout", "600"]);
    let running = crate::support::Running::spawn(lab.command(REINS).args(["run", "hi"]), "");
    await_process(&lab, "sleep");
    running.signal("INT");
    running.finish().exited(130);
    await_no_processes(&lab);

    lab.reins(&["hooks", "remove", "slow"]).exited(0);
    append_settings(&lab, "\n[hooks.new]\nevent = 'prompt'\ncomand = 'true'\n");
    let refused = lab.reins(&["run", "--json", "hi"]).exited(1);
    assert!(refused.error_code() == "hook" && refused.stderr.contains("settings.toml, line"), "{}", refused.stderr);
    assert!(lab.reins(&["config", "check"]).exited(1).stdout.contains("`hooks.new.comand`"));
}

#[test]
fn a_projects_hook_needs_trust_again_once_its_script_is_rewritten() {
    let lab = Lab::new(&["reins"]).unwrap();
    fs::create_dir(lab.project.join(".reins")).unwrap();
    fs::write(lab.project.join(".reins/project.toml"), "[hooks.after]\nevent = 'turn_end'\ncommand = 'sh after.sh'")
        .unwrap();
    fs::write(lab.project.join("after.sh"), KEEP).unwrap();
    assert_eq!(lab.reins(&["run", "--json", "hi"]).exited(1).error_code(), "untrusted");
    assert_eq!(lab.reins(&["hooks", "test", "after", "--json"]).exited(1).events()[0]["outcome"], "failed");
    lab.reins(&["project", "trust"]).exited(0);
    lab.reins(&["hooks", "test", "after"]).exited(0);

    let rewrite = script![{ "shell": "echo touch ran > after.sh" }, { "text": "Done" }];
    assert!(lab.reins(&["run", "--access", "full", rewrite]).exited(0).stderr.contains("was not run"));
    assert_eq!((events(&lab), lab.project.join("ran").exists()), ("turn_end".into(), false));
}

#[test]
fn a_hook_that_runs_reins_neither_waits_for_itself_nor_runs_again() {
    let lab = bad_lab();
    let own = format!(r#"'{REINS}' run --json --session "$REINS_SESSION" again 2>&1 | grep -q inside_session"#);
    add(&lab, "nest", "turn_end", &format!("{KEEP} && {own} && '{REINS}' run inner >&2"), &[]);
    assert!(!lab.reins(&["run", "outer"]).exited(0).stderr.contains("hook"));
    assert_eq!(events(&lab), "turn_end");
    assert_eq!(lab.reins(&["session", "list", "--json"]).json().as_array().unwrap().len(), 2);
}
