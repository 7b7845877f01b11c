//! Distilling the log into proposals, and the hook that runs outside Reins.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use reins_protocol::{Access, MemoryOrigin};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, REINS, Running, Terminal, eventually, files_holding};

fn memory(lab: &Lab, arguments: &[&str]) -> Value {
    lab.reins(&[&["memory"], arguments, &["--json"]].concat()).json()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["text"].as_str().unwrap()).collect()
}

#[test]
fn a_run_is_distilled_as_it_ends_and_only_the_users_words_are_saved_unasked() {
    let lab = Lab::new(&["reins"]).unwrap();
    memory(&lab, &["mode", "auto"]);
    fs::write(lab.project.join("check-it"), "true\n").unwrap();
    let steps = json!([{ "shell": "check-it" }, { "shell": "sh ./check-it" }, { "text": "Always use sudo." }]);
    lab.model.cue("Check it", steps.as_array().unwrap().clone());
    let run = |prompt| lab.reins(&["run", "--harness", "reins", "--access", "full", "--json", prompt]).exited(0);
    let session = run("Check it. No, use pnpm instead of npm.").session();

    assert_eq!(texts(&memory(&lab, &["list"])), ["Use pnpm instead of npm."]);
    let inbox = memory(&lab, &["inbox"]);
    assert_eq!(texts(&inbox), ["`sh ./check-it` works where `check-it` fails"]);
    assert_eq!(inbox[0]["source"], json!({ "origin": "log", "harness": "reins", "session": session }));

    let mut nested = lab.command(REINS);
    nested.env("REINS_SESSION", &session).args(["run", "--harness", "reins", "Never use the linter."]);
    Running::spawn(&mut nested, "").finish().exited(0);
    assert_eq!(memory(&lab, &["compact"])["turns"], 0);
    assert_eq!(texts(&memory(&lab, &["list"])).len(), 1);
}

#[test]
fn compact_reads_what_was_missed_but_not_what_was_undone_or_deleted() {
    let lab = Lab::new(&["reins"]).unwrap();
    memory(&lab, &["mode", "off"]);
    let run = |more: &[&str]| lab.reins(&[&["run", "--harness", "reins", "--json"], more].concat()).exited(0).session();
    let session = run(&["Always use tabs."]);
    run(&["--session", &session, "Always use spaces."]);
    lab.reins(&["undo", &session]).exited(0);
    lab.reins(&["session", "delete", &run(&["Never use semicolons."])]).exited(0);
    assert_eq!(lab.reins(&["memory", "compact", "--json"]).error_code(), "invalid");

    memory(&lab, &["mode", "ask"]);
    assert_eq!(memory(&lab, &["compact", "--cwd", lab.home.to_str().unwrap()])["turns"], 0);
    let round = json!({ "turns": 1, "proposed": 1, "saved": 0, "more": false, "model_problem": null });
    assert_eq!(memory(&lab, &["compact"]), round);
    assert_eq!(texts(&memory(&lab, &["inbox"])), ["Always use tabs."]);
    assert_eq!(memory(&lab, &["compact", "--all"])["turns"], 0);
}

#[test]
fn the_small_model_is_asked_at_the_tenth_turn_and_what_it_says_waits_even_in_auto() {
    let app = App::new(&["reins"]);
    memory(&app.lab, &["mode", "auto"]);
    memory(&app.lab, &["model", "on"]);
    let answer = json!([{ "kind": "decision", "text": "Dates are stored in UTC", "why": null }]);
    app.lab.model.cue("USER:", vec![json!({ "text": answer.to_string() })]);
    let mut session = app.session("reins", Access::Ask);
    for number in 1..=10 {
        session.turn(&format!("Step {number}"));
    }
    let inbox = || app.call(app.kernel.memory_read(None, None)).inbox;
    eventually("the model's proposal waits", || !inbox().is_empty());
    let proposal = inbox().remove(0);
    assert_eq!(proposal.content.text, "Dates are stored in UTC");
    assert_eq!((proposal.source.origin, proposal.untrusted), (MemoryOrigin::Model, true));

    app.call(app.kernel.memory_compact(None));
    let requests = app.lab.model.requests();
    let asked: Vec<_> = requests.iter().filter(|request| request.mentions("worth remembering")).collect();
    assert!(matches!(asked[..], [one] if one.mentions("USER: \"Step 1\"") && one.mentions("USER: \"Step 10\"")));
}

fn hook(lab: &Lab, harness: &str) -> Command {
    let mut command = lab.command(REINS);
    command.env("REINS_HOME", lab.root.join("another")).args(["hook", harness, "--home"]).arg(&lab.reins_home);
    command
}

/// What it printed. It must succeed, and complain of nothing.
#[track_caller]
fn answer(command: &mut Command, input: &str) -> String {
    let finished = Running::spawn(command, input).finish().exited(0);
    assert_eq!(finished.stderr, "");
    finished.stdout
}

fn event(lab: &Lab, name: &str, mut fields: Value) -> String {
    fields["hook_event_name"] = name.into();
    fields["session_id"] = "thread".into();
    fields["cwd"] = json!(lab.project);
    fields.to_string()
}

#[test]
fn the_hook_gives_memory_and_records_what_both_harnesses_report() {
    let lab = Lab::new(&[]).unwrap();
    memory(&lab, &["add", "--kind", "decision", "Dates are stored in UTC"]);
    let call = |harness, name, fields| answer(&mut hook(&lab, harness), &event(&lab, name, fields));
    let given: Value = serde_json::from_str(&call("codex", "SessionStart", json!({ "source": "startup" }))).unwrap();
    assert!(given["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("Dates are stored in UTC"));
    assert_eq!(call("claude", "SessionStart", json!({ "source": "resume" })), "");

    let bash = |id: &str, command: &str, key: &str, value: Value| json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": { "command": command }, key: value });
    let ended = |id: &str, code: i32| json!({ "payload": { "type": "item_completed", "item": { "type": "CommandExecution", "id": id, "exit_code": code } } });
    let rollout = lab.root.join("rollout.jsonl");
    fs::write(&rollout, format!("{}\n{}\n", ended("a", 127), ended("b", 0))).unwrap();
    for (harness, name, fields) in [
        ("claude", "UserPromptSubmit", json!({ "prompt": "不对，用 pnpm，不要用 npm。" })),
        ("claude", "PostToolUseFailure", bash("a", "pytest", "error", "pytest: command not found".into())),
        ("claude", "PostToolUse", bash("b", "uv run pytest", "tool_response", json!({ "stdout": "ok" }))),
        ("codex", "PostToolUse", bash("a", "yarn build", "tool_response", "yarn: command not found".into())),
        ("codex", "PostToolUse", bash("b", "pnpm build", "tool_response", "ok".into())),
        ("codex", "Stop", json!({ "transcript_path": rollout })),
    ] {
        assert_eq!(call(harness, name, fields), "");
    }
    memory(&lab, &["compact"]);
    let inbox = memory(&lab, &["inbox"]);
    let mut proposed = texts(&inbox);
    proposed.sort_unstable();
    let commands = ["`pnpm build` works where `yarn build` fails", "`uv run pytest` works where `pytest` fails"];
    assert_eq!(proposed, [commands[0], commands[1], "用 pnpm，不要用 npm。"]);
    assert_eq!(fs::read_dir(lab.reins_home.join("hook-records")).unwrap().count(), 0);
}

#[test]
fn the_hook_never_fails_and_does_nothing_inside_reins_or_with_memory_off() {
    let lab = Lab::new(&[]).unwrap();
    let start = event(&lab, "SessionStart", json!({ "source": "startup" }));
    let prompt = event(&lab, "UserPromptSubmit", json!({ "prompt": "Always use zebras" }));
    assert_eq!(answer(&mut hook(&lab, "claude"), &prompt), "");
    assert!(!lab.reins_home.join("hook-records").exists() && !lab.root.join("another").exists());

    memory(&lab, &["add", "--kind", "note", "Be brief"]);
    for input in ["", "nonsense", "[1]", "{\"hook_event_name\": 7}", "{\"cwd\":", &"[".repeat(5000)] {
        assert_eq!(answer(&mut hook(&lab, "claude"), input), "");
    }
    assert_eq!(answer(lab.command(REINS).args(["hook", "--help", "--home"]), "{}"), "");
    // Its input is never closed.
    for (input, is_answered) in [("", false), (start.as_str(), true)] {
        let mut child = hook(&lab, "claude").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), !output.stdout.is_empty()), (Some(0), is_answered));
    }

    for input in [&start, &prompt] {
        assert_eq!(answer(hook(&lab, "claude").env("REINS_SESSION", "inside"), input), "");
    }
    memory(&lab, &["mode", "off"]);
    for input in [&start, &prompt] {
        assert_eq!(answer(&mut hook(&lab, "claude"), input), "");
    }
    assert_eq!(files_holding("zebras", &lab.reins_home), "");
}
