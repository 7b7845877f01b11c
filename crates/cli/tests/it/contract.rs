//! What scripts rely on: names, JSON fields, exit statuses and errors.

use std::fs;

use reins_testkit::{Lab, RECIPES};
use serde_json::{Value, json};

use crate::support::{REINS, Running, Terminal, await_no_processes, await_process, model_heard, project_files, script};

/// For tests that need some harness, and no real one.
fn lab_with_bad_harness() -> Lab {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    lab
}

/// The promised fields of an object, which may have more.
#[track_caller]
fn pick(object: &Value, fields: &[&str]) -> Value {
    let field = |name: &str| object.get(name).unwrap_or_else(|| panic!("no `{name}` in {object}")).clone();
    fields.iter().map(|name| (*name, field(name))).collect()
}

fn pick_each(list: &Value, fields: &[&str]) -> Value {
    list.as_array().unwrap().iter().map(|object| pick(object, fields)).collect()
}

const RESULT: [&str; 5] = ["type", "session", "status", "text", "failure"];

#[test]
fn run_prints_the_session_then_events_then_the_result() {
    let lab = lab_with_bad_harness();
    let finished = lab.reins(&["run", "--json", "--harness", "bad", "hello"]).exited(0);

    let (id, events) = (finished.session(), finished.events());
    let [first, middle @ .., last] = &events[..] else { panic!("{events:?}") };
    assert_eq!(pick(first, &["type", "session"]), json!({ "type": "session", "session": id }));
    let result =
        json!({ "type": "result", "session": id, "status": "completed", "text": "heard: hello", "failure": null });
    assert_eq!(pick(last, &RESULT), result);
    assert!(middle.iter().any(|event| event["type"] == "text" && event["text"] == "heard: hello"), "{middle:?}");
    assert!(middle.iter().all(|event| event["at"].is_i64() && event.get("seq").is_some()), "{middle:?}");
    let numbers: Vec<_> = middle.iter().filter_map(|event| event["seq"].as_u64()).collect();
    assert!(numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b), "{numbers:?}");
}

#[test]
fn without_json_stdout_holds_only_the_reply() {
    let finished = lab_with_bad_harness().reins(&["run", "--harness", "bad", "hello"]).exited(0);
    assert_eq!(finished.stdout, "heard: hello\n");
}

#[test]
fn a_failed_turn_exits_with_1_and_names_its_class() {
    let lab = Lab::new(&["claude"]).unwrap();
    let result = lab.reins(&["run", "--json", "--harness", "claude", script![{ "status": 401 }]]).exited(1).result();
    assert_eq!((&result["status"], &result["failure"]["class"]), (&json!("failed"), &json!("login")));
    assert!(result["failure"]["message"].is_string(), "{result}");
}

#[test]
fn ctrl_c_cancels_the_turn_and_exits_with_130() {
    let lab = lab_with_bad_harness();
    let running = lab.start(&["run", "--json", "--harness", "bad", "daemon"]);
    await_process(&lab, "sleep");

    running.signal("INT");
    let finished = running.finish().exited(130);
    assert_eq!(pick(&finished.result(), &["status", "failure"]), json!({ "status": "cancelled", "failure": null }));
    await_no_processes(&lab);
}

#[test]
fn a_dash_reads_the_prompt_from_stdin() {
    let lab = lab_with_bad_harness();
    let mut command = lab.command(REINS);
    let finished = Running::spawn(command.args(["run", "--json", "--harness", "bad", "-"]), "two\n行").finish();
    assert_eq!(finished.exited(0).result()["text"], "heard: two\n行");
}

#[test]
fn with_no_terminal_the_answer_is_no_unless_approve_says_yes() {
    let lab = Lab::new(&["claude"]).unwrap();
    for (file, flags) in [("unanswered", &[][..]), ("no", &["--approve", "no"]), ("yes", &["--approve", "yes"])] {
        let prompt = script![{ "shell": format!("echo hi > {file}") }, { "text": "Done" }];
        let finished = lab.reins(&[&["run", "--json", "--harness", "claude", prompt], flags].concat());
        assert_eq!(finished.exited(0).result()["text"], "Done");
    }
    assert_eq!(project_files(&lab), ["yes"]);
}

#[test]
fn with_no_terminal_a_question_is_dismissed() {
    let lab = Lab::new(&["claude"]).unwrap();
    let prompt = script![{ "ask": { "question": "Which?", "options": ["A", "B"] } }, { "text": "Done" }];
    let finished = lab.reins(&["run", "--json", "--harness", "claude", "--approve", "yes", prompt]).exited(0);
    let settled = finished.events().into_iter().find(|event| event["type"] == "request_settled").unwrap();
    assert_eq!(settled["answer"]["type"], "refuse");
}

#[test]
fn model_and_image_flags_reach_the_model() {
    let lab = Lab::new(&["claude"]).unwrap();
    let icon = concat!(env!("CARGO_MANIFEST_DIR"), "/../../icons/32x32.png");
    lab.reins(&["run", "--harness", "claude", "--model", "my-model", "--image", icon, "Look"]).exited(0);
    assert_eq!(lab.model.requests().pop().unwrap().body["model"], "my-model");
    assert!(model_heard(&lab, "image/png"));
}

#[test]
fn sessions_are_listed_newest_first_and_shown_with_their_turns() {
    let lab = lab_with_bad_harness();
    let other = lab.root.join("other");
    fs::create_dir(&other).unwrap();
    let older = lab.reins(&["run", "--json", "--harness", "bad", "--cwd", "../other", "one"]).exited(0).session();
    lab.reins(&["run", "--session", &older, "die"]).exited(1);
    let newer = lab.reins(&["run", "--json", "--harness", "bad", "two"]).exited(0).session();

    let list = lab.reins(&["session", "list", "--json"]).json();
    let expected = json!([
        { "id": newer, "title": "two", "harness": "bad", "cwd": lab.project, "parent": null },
        { "id": older, "title": "one", "harness": "bad", "cwd": other, "parent": null },
    ]);
    assert_eq!(pick_each(&list, &["id", "title", "harness", "cwd", "parent"]), expected);

    let shown = lab.reins(&["session", "show", &older, "--json"]).json();
    let head = json!({ "id": older, "title": "one", "harness": "bad", "cwd": other });
    assert_eq!(pick(&shown, &["id", "title", "harness", "cwd"]), head);
    let turns = json!([
        { "harness": "bad", "status": "completed", "prompt": "one", "text": "heard: one" },
        { "harness": "bad", "status": "failed", "prompt": "die", "text": "last words" },
    ]);
    assert_eq!(pick_each(&shown["turns"], &["harness", "status", "prompt", "text"]), turns);
}

#[test]
fn harnesses_are_listed_whether_installed_or_not() {
    let list = lab_with_bad_harness().reins(&["harness", "list", "--json"]).json();
    let row = |id: &str| list.as_array().unwrap().iter().find(|row| row["id"] == id).unwrap();

    for recipe in RECIPES {
        let row = row(recipe.id);
        let expected = json!({ "installed": false, "version": null, "verified": true });
        assert_eq!(pick(row, &["installed", "version", "verified"]), expected);
        assert!(row["name"].is_string() && row["capabilities"].is_object(), "{row}");
    }
    assert_eq!(pick(row("bad"), &["installed", "verified"]), json!({ "installed": true, "verified": false }));
}

#[test]
fn an_error_is_one_line_of_json_with_a_code() {
    let lab = lab_with_bad_harness();
    fs::write(lab.project.join("fake.png"), "not an image").unwrap();
    let cases: [(&[&str], i32, &str); 11] = [
        (&["frobnicate"], 2, "usage"),
        (&["run", "--harness", "bad"], 2, "usage"),
        (&["run", "--harness", "bad", "--access", "most", "hi"], 2, "usage"),
        (&["run", "--harness", "nobody", "hi"], 1, "not_found"),
        (&["run", "--harness", "bad", "--cwd", "nowhere", "hi"], 1, "not_found"),
        (&["run", "--session", "nothing", "hi"], 1, "not_found"),
        (&["session", "show", "nothing"], 1, "not_found"),
        (&["run", "--harness", "bad", " "], 1, "invalid"),
        (&["run", "--harness", "bad", "--image", "fake.png", "hi"], 1, "invalid"),
        (&["harness", "add", "codex", "--", "node"], 1, "invalid"),
        (&["run", "--harness", "bad", "--access", "read-only", "hi"], 1, "access_unsupported"),
    ];
    for (arguments, status, code) in cases {
        let finished = lab.reins(&[&["--json"], arguments].concat());
        assert_eq!((finished.code, finished.error_code().as_str()), (Some(status), code), "{arguments:?}");
    }
    assert_eq!(lab.reins(&["session", "list", "--json"]).json(), json!([]), "a refused run left a session");
}

#[test]
fn a_project_that_names_commands_needs_trust_again_when_they_change() {
    let lab = Lab::new(&["claude"]).unwrap();
    let set_hook = |command: &str| {
        let settings =
            json!({ "hooks": { "SessionStart": [{ "hooks": [{ "type": "command", "command": command }] }] } });
        fs::create_dir_all(lab.project.join(".claude")).unwrap();
        fs::write(lab.project.join(".claude/settings.json"), settings.to_string()).unwrap();
    };
    let run = |flags: &[&str]| lab.reins(&[&["run", "--json", "--approve", "yes", "hi"], flags].concat());

    set_hook("touch first");
    assert_eq!(run(&["--harness", "claude"]).exited(1).error_code(), "untrusted");
    assert_eq!(project_files(&lab), [".claude"]);

    lab.reins(&["project", "trust"]).exited(0);
    let id = run(&["--harness", "claude"]).exited(0).session();
    assert_eq!(project_files(&lab), [".claude", "first"]);

    set_hook("touch second");
    assert_eq!(run(&["--harness", "claude"]).exited(1).error_code(), "untrusted");
    assert_eq!(run(&["--session", &id]).exited(1).error_code(), "untrusted");
    assert_eq!(project_files(&lab), [".claude", "first"]);
}

#[test]
fn inside_a_session_trust_approvals_and_access_are_refused() {
    let lab = lab_with_bad_harness();
    let id = lab.reins(&["run", "--json", "--harness", "bad", "hello"]).exited(0).session();
    let inside = |arguments: &[&str]| {
        Running::spawn(lab.command(REINS).env("REINS_SESSION", &id).arg("--json").args(arguments), "").finish()
    };

    let refused: [&[&str]; 8] = [
        &["project", "trust"],
        &["queue", "add", &id, "hello"],
        &["harness", "add", "other", "--", "node"],
        &["run", "--harness", "bad", "--access", "full", "hello"],
        &["run", "--harness", "bad", "--approve", "yes", "hello"],
        &["account", "add", "codex", "work"],
        &["harness", "login", "codex"],
        &["serve"],
    ];
    for arguments in refused {
        assert_eq!(inside(arguments).exited(1).error_code(), "inside_session", "{arguments:?}");
    }
    assert_eq!(inside(&["session", "list"]).json()[0]["id"], id);

    let full = lab.reins(&["run", "--json", "--harness", "bad", "--access", "full", "hello"]).exited(0).session();
    assert_eq!(inside(&["run", "--session", &full, "hello"]).exited(1).error_code(), "inside_session");
}

#[test]
fn control_characters_reach_no_terminal() {
    let lab = lab_with_bad_harness();
    let run = lab.reins(&["run", "--harness", "bad", "\u{1b}[31m title escapes"]).exited(0);
    let list = lab.reins(&["session", "list", "--json"]).json();
    let id = list[0]["id"].as_str().unwrap();

    for (finished, shown) in [
        (run, "plain"),
        (lab.reins(&["session", "show", id]), "plain"),
        (lab.reins(&["session", "list"]), "title"),
        (lab.reins(&["session", "show", "\u{1b}[2Jnothing"]), "nothing"),
    ] {
        let output = finished.stdout + &finished.stderr;
        assert!(output.contains(shown), "{output:?}");
        assert!(!output.contains(|it: char| it.is_control() && it != '\n' && it != '\t'), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_and_what_was_typed_before_the_question_does_not_answer_it() {
    use std::io::{Read, Write};
    use std::process::Stdio;

    let lab = Lab::new(&["codex"]).unwrap();
    // `script` gives the command a terminal.
    let mut script = lab.command("script");
    script.args(["-qec", r#""$REINS" run --harness codex "$PROMPT""#, "/dev/null"]).env("REINS", REINS);
    script.env("PROMPT", r#"@script [{"shell": "touch early"}, {"shell": "touch asked"}, {"text": "Done"}]"#);
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keyboard, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    keyboard.write_all(b"y\n").unwrap();
    for answer in ["n\n", "y\n"] {
        let mut shown = Vec::new();
        while !shown.ends_with(b"a reason to refuse: ") {
            let mut byte = [0];
            screen.read_exact(&mut byte).unwrap();
            shown.extend(byte);
        }
        keyboard.write_all(answer.as_bytes()).unwrap();
    }
    std::io::copy(&mut screen, &mut std::io::sink()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(crate::support::project_files(&lab), ["asked"]);
}
