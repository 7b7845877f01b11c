//! `reins team`, `reins delegate`, `--with` and their slash commands, on the built-in harness.

use reins_protocol::{Access, MemberState, TaskState, Team, TeamPause};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, Finished, REINS, Running, Terminal, eventually, project_files, script};

fn lab() -> Lab {
    let lab = Lab::new(&["reins"]).unwrap();
    lab.add_bad_harness(&[]);
    lab
}

fn team(lab: &Lab, words: &[&str]) -> Finished {
    lab.reins(&[&["--json", "team"], words].concat())
}

#[track_caller]
fn steer(lab: &Lab, words: &[&str]) -> Team {
    serde_json::from_value(team(lab, words).json()["team"].take()).unwrap()
}

fn states(team: &Team) -> Vec<TaskState> {
    team.tasks.iter().map(|task| task.progress.state).collect()
}

#[track_caller]
fn new_team(lab: &Lab, members: &[&str]) -> String {
    let mut words = vec!["new", "--harness", "reins"];
    words.extend(members.iter().flat_map(|member| ["--member", member]));
    team(lab, &words).json()["session"].as_str().unwrap().to_owned()
}

fn await_heard(lab: &Lab, text: &str) {
    eventually("the model is asked", || lab.model.requests().iter().any(|request| request.mentions(text)));
}

#[test]
fn a_team_is_made_steered_and_shown() {
    use TaskState::*;
    let lab = lab();
    let id = &new_team(&lab, &["小明=implementer", "tester", "Tester:reins"]);
    let made = steer(&lab, &["add", id, "reviewer"]);
    let specs: Vec<_> = made.members.iter().map(|one| (one.spec.name.as_str(), one.spec.config.access)).collect();
    let ask = Access::Ask;
    assert_eq!(specs, [("小明", ask), ("tester", ask), ("tester-2", ask), ("reviewer", Access::ReadOnly)]);

    steer(&lab, &["pause", id]);
    let write = script![{ "write": { "path": "a.txt", "content": "a\n" } }, { "text": "Wrote it" }];
    assert_eq!(team(&lab, &["task", id, write, "--title", "Write \x1b[2Ja", "--owner", "小明"]).json()["task"], 1);
    steer(&lab, &["task", id, "Check", "--needs", "1", "--check", "test -e b.txt", "--rounds", "0"]);
    steer(&lab, &["task", id, "Never", "--needs", "1,2"]);
    steer(&lab, &["assign", id, "2", "TESTER"]);
    steer(&lab, &["remove", id, "3"]);
    assert_eq!(states(&steer(&lab, &["cancel", id, "3"])), [Pending, Pending, Cancelled]);
    assert!(lab.model.requests().is_empty());

    let resumed = steer(&lab, &["resume", id, "--approve", "yes"]);
    assert_eq!((states(&resumed), project_files(&lab)), (vec![Done, Failed, Cancelled], vec!["a.txt".to_owned()]));
    let shown = team_text(&lab, "C.UTF-8", resumed.members[0].session.as_str());
    for words in ["1/3 tasks done", "小明", "✓ #1", "needs #1", "its checks still fail", "Reins → lead"] {
        assert!(shown.contains(words) && !shown.contains('\x1b'), "{words} in:\n{shown}");
    }
    assert!(team_text(&lab, "zh_CN.UTF-8", id).contains("检查仍未通过"));

    std::fs::write(lab.project.join("b.txt"), "").unwrap();
    assert_eq!(states(&steer(&lab, &["retry", id, "2"])), [Done, Done, Cancelled]);
    let replaced = steer(&lab, &["replace", id, "tester", "--to", "bad"]);
    assert_eq!(
        (replaced.members[1].spec.config.harness.as_str(), replaced.members[1].state),
        ("bad", MemberState::Idle)
    );

    steer(&lab, &["budget", id, "--turns", &replaced.spent.turns.to_string(), "--cost", "1.5"]);
    let spent = steer(&lab, &["message", id, "reviewer", "Please look"]);
    assert_eq!((spent.pause, spent.budget.cost_usd, spent.budget.minutes), (Some(TeamPause::Turns), 1.5, 120));
    assert!(team_text(&lab, "C.UTF-8", id).contains(&format!("reins team budget {id} --turns N")));
    steer(&lab, &["budget", id, "--turns", "50"]);
    team(&lab, &["resume", id]);
    await_heard(&lab, "Please look");
    assert_eq!(team(&lab, &["show", id, "--step", "1"]).json()["members"].as_array().unwrap().len(), 1);
    assert_eq!(team(&lab, &[]).json()[0]["members"], 3);
}

fn team_text(lab: &Lab, locale: &str, id: &str) -> String {
    Running::spawn(lab.command(REINS).env("LANG", locale).args(["team", "show", id]), "").finish().exited(0).stdout
}

#[test]
fn refusals_name_their_cause_and_leave_nothing_behind() {
    let lab = lab();
    let seven = ["--member", "tester"].repeat(7);
    for (members, code) in [
        (&["--member", "tester", "--member", "poet"][..], "not_found"),
        (&["--member", "tester:codex"], "not_installed"),
        (&["--member", "a=tester", "--member", "A=tester"], "exists"),
        (&seven, "invalid"),
    ] {
        assert_eq!(team(&lab, &[&["new", "--harness", "reins"], members].concat()).error_code(), code);
    }
    assert_eq!(
        lab.reins(&["--json", "run", "--harness", "reins", "--with", "codex", "Hi"]).error_code(),
        "not_installed"
    );
    lab.reins(&["delegate", "--to", "reins", "--reviewer", "reins", "Hi"]).exited(1);
    assert_eq!(lab.reins(&["--json", "session", "list"]).json(), json!([]));

    let id = &new_team(&lab, &["tester"]);
    assert_eq!(team(&lab, &["message", id, "nobody", "Hi"]).error_code(), "not_found");
    assert_eq!(team(&lab, &["budget", id, "--cost", "NaN"]).error_code(), "usage");
    assert_eq!(team(&lab, &["task", id, "Hi", "--owner", "tester", "--reviewer", "reins"]).error_code(), "gate");
    steer(&lab, &["pause", id]);
    assert_eq!(team(&lab, &["task", id, "Hi", "--reviewer", "reins"]).json()["task"], 1);
    assert_eq!(team(&lab, &["assign", id, "1", "tester"]).error_code(), "gate");
    let inside = |words: &[&str]| {
        Running::spawn(lab.command(REINS).env("REINS_SESSION", id).arg("--json").args(words), "").finish()
    };
    for words in [&["team", "resume", id][..], &["delegate", "--to", "reins", "Hi"], &["run", "--with", "reins", "Hi"]]
    {
        assert_eq!(inside(words).error_code(), "inside_session");
    }
    let member = team(&lab, &["show", id]).json()["members"][0]["session"].as_str().unwrap().to_owned();
    for session in [id.as_str(), member.as_str()] {
        assert_eq!(inside(&["run", "--session", session, "Hi"]).error_code(), "inside_session");
        assert_eq!(inside(&["session", "delete", session]).error_code(), "inside_session");
        assert_eq!(inside(&["queue", "remove", session, "1"]).error_code(), "inside_session");
    }
    assert_eq!(inside(&["team", "show", id]).json()["session"], **id);
}

#[test]
fn a_team_that_runs_elsewhere_is_steered_at_once_and_watched_to_its_rest() {
    let app = App::new(&["reins"]);
    let (lab, id) = (&app.lab, &new_team(&app.lab, &["tester"]));
    let mut lead = app.watch(id.as_str().into());
    lead.turn("Hello");
    let added = steer(lab, &["task", id, script![{ "text": "Holding on", "hold": true }]]);
    assert!(!added.tasks[0].progress.state.has_ended());

    let mut watch = lab.start(&["--json", "team", "watch", id]);
    watch.next_json();
    await_heard(lab, "Holding on");
    lab.model.release();
    assert_eq!(watch.finish().exited(0).result()["tasks"][0]["progress"]["state"], "done");
}

#[test]
fn ctrl_c_stops_the_members_and_pauses_the_team() {
    let lab = lab();
    let id = &new_team(&lab, &["tester"]);
    let task = lab.start(&["--json", "team", "task", id, script![{ "text": "Holding on", "hold": true }]]);
    await_heard(&lab, "Holding on");
    task.signal("INT");
    assert_eq!(task.finish().exited(130).result()["team"]["pause"], "user");
    let listed = team(&lab, &["list"]).json();
    assert_eq!((&listed[0]["active"], &listed[0]["needs_user"]), (&json!(false), &json!(true)));
}

#[test]
fn a_delegation_needs_no_lead_and_ends_with_its_task() {
    let lab = lab();
    let delegate = |words: &[&str]| lab.start(&[&["--json", "delegate", "--to", "reins"], words].concat());
    let write = script![{ "write": { "path": "a.txt", "content": "a\n" } }, { "text": "Wrote it" }];
    let refused = delegate(&["--check", "test -e a.txt", "--rounds", "0", write]).finish().exited(1).result();
    assert_eq!((&refused["status"], &refused["problem"]["type"]), (&json!("failed"), &json!("checks_failed")));

    let parent = refused["session"].as_str().unwrap();
    let done = delegate(&["--session", parent, "--approve", "yes", write]).finish().exited(0).result();
    assert_eq!((&done["text"], &done["task"]), (&json!("Wrote it"), &json!(2)));
    assert_eq!(project_files(&lab), ["a.txt"]);

    let held = delegate(&["--session", parent, script![{ "text": "Holding on", "hold": true }]]);
    await_heard(&lab, "Holding on");
    held.signal("INT");
    assert_eq!(held.finish().exited(130).result()["status"], "cancelled");
    assert_eq!(lab.reins(&["--json", "session", "show", parent]).json()["turns"], json!([]));
    assert_eq!(lab.reins(&["delegate", "--to", "reins", script![{ "text": "Plain" }]]).exited(0).stdout, "Plain\n");
}

#[test]
fn a_reviewers_findings_go_back_until_the_work_passes() {
    let lab = Lab::new(&["reins", "pi"]).unwrap();
    let findings = json!([{ "file": "a.txt", "line": 1, "severity": "major", "message": "Say final instead" }]);
    let verdict =
        |verdict, findings| json!([{ "verdict": { "verdict": verdict, "summary": "Read it", "findings": findings } }]);
    let task = script![
        { "shell": "echo draft > a.txt" }, { "text": "Drafted" },
        { "when": "\n+draft", "then": verdict("fail", findings) },
        { "when": "Say final instead", "then": [{ "shell": "echo final > a.txt" }, { "text": "Finished" }] },
        { "when": "\n+final", "then": verdict("pass", json!([])) }
    ];
    let flags = ["delegate", "--to", "reins", "--access", "full", "--reviewer", "pi", "--rounds", "1", task];
    let done = lab.reins(&flags).exited(0);
    assert_eq!(done.stdout, "Finished\n");
    assert!(done.stderr.contains("Read it") && done.stderr.contains("✓ Review by another harness"), "{}", done.stderr);
}

/// The lead does not wait for its delegate, and is woken with the result.
fn delegating(child: &str) -> String {
    reins_testkit::script(json!([
        { "tool": "delegate", "args": { "harness": "reins", "prompt": child, "wait": false } },
        { "text": "Sent" },
        { "when": "Child's result", "then": [{ "text": "Heard back" }] },
    ]))
}

#[test]
fn a_run_stays_for_its_delegate_and_reports_the_last_turn() {
    let lab = lab();
    let run = |child: &str| {
        lab.start(&["--json", "run", "--harness", "reins", "--with", "reins", "--approve", "yes", &delegating(child)])
    };
    let mut waits = run(script![{ "text": "Child's result", "hold": true }]);
    waits.await_event("turn_ended");
    waits.signal("INT");
    let lead = waits.finish().exited(130).session();
    assert_eq!(team(&lab, &["show", &lead]).json()["tasks"][0]["progress"]["state"], "cancelled");

    let done = run(script![{ "shell": "touch a.txt" }, { "text": "Child's result" }]).finish().exited(0);
    assert_eq!((&done.result()["text"], project_files(&lab)), (&json!("Heard back"), vec!["a.txt".to_owned()]));
}

#[test]
fn a_chat_delegates_and_steers() {
    let lab = lab();
    let lines = [
        format!(
            "/delegate reins --check 'test -e a.txt' {}",
            script![{ "shell": "touch a.txt" }, { "text": "It's made" }]
        ),
        "/team new --member tester".to_owned(),
        "/team task 'Say ok' --owner tester".to_owned(),
        "/with reins".to_owned(),
        delegating(script![{ "text": "Child's result" }]),
    ];
    let mut chat = lab.command(REINS);
    let chat =
        Running::spawn(chat.args(["--json", "chat", "--harness", "reins", "--approve", "yes"]), &lines.join("\n"));
    let events = chat.finish().exited(0).events();
    let results: Vec<&Value> = events.iter().filter(|event| event["type"] == "result").collect();
    assert_eq!((&results[0]["text"], &results[results.len() - 1]["text"]), (&json!("It's made"), &json!("Heard back")));
    let shown = events.iter().rfind(|event| event.get("tasks").is_some()).unwrap();
    assert_eq!(
        (&shown["tasks"][1]["progress"]["state"], &shown["tasks"][1]["spec"]["title"]),
        (&json!("done"), &json!("Say ok"))
    );
}
