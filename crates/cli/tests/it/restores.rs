//! The kernel's side of undo: what the log tells the engine, and what the engine leaves in the log.

use std::fs;

use reins_protocol::*;

use crate::support::{App, Conversation, Terminal, eventually, project_files, script};

fn request(target: UndoTarget, scope: UndoScope) -> UndoRequest {
    UndoRequest { target, scope, picks: Vec::new(), seen: None }
}

fn last(count: u32, scope: UndoScope) -> UndoRequest {
    request(UndoTarget::Last { count }, scope)
}

fn apply(app: &App, session: &Conversation, request: UndoRequest) -> Result<UndoPlan, ErrorCode> {
    app.try_wait(app.kernel.undo_apply(session.id.clone(), request)).unwrap().map_err(|error| error.code)
}

fn verdicts(plan: &UndoPlan) -> Vec<(&str, FileVerdict, Option<KeptReason>)> {
    plan.files.iter().map(|file| (file.path.as_str(), file.verdict, file.reason.clone())).collect()
}

#[test]
fn files_and_conversation_go_back_apart_or_together_and_are_redone_until_the_next_turn() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let (both, redo) = (|| last(1, UndoScope::Both), || request(UndoTarget::Redo, UndoScope::Both));
    assert_eq!([apply(&app, &session, both()), apply(&app, &session, redo())], [const { Err(ErrorCode::NotFound) }; 2]);
    session.turn(script![{ "shell": "echo 1 > one" }, { "text": "Done" }]).replied("Done");
    session.turn(script![{ "subagent": script![{ "shell": "echo 2 > two" }, { "text": "Ok" }] }, { "text": "Done" }]);

    let preview = app.call(app.kernel.undo_preview(session.id.clone(), last(9, UndoScope::Both)));
    assert_eq!(verdicts(&preview), [("one", FileVerdict::Safe, None), ("two", FileVerdict::Safe, None)]);
    assert_eq!(apply(&app, &session, UndoRequest { seen: Some(1), ..both() }), Err(ErrorCode::TooLate));
    assert_eq!(apply(&app, &session, last(0, UndoScope::Both)), Err(ErrorCode::Invalid));
    assert_eq!(project_files(&app.lab).len(), 2);

    let step = |request| {
        let plan = apply(&app, &session, request).unwrap();
        (plan.scope, plan.turns, project_files(&app.lab).len())
    };
    assert_eq!(step(last(1, UndoScope::Files)), (UndoScope::Files, vec![2], 1));
    assert_eq!(step(both()), (UndoScope::Conversation, vec![2], 1));
    assert_eq!(step(both()), (UndoScope::Both, vec![1], 0));
    assert_eq!(step(redo()), (UndoScope::Both, vec![1], 1));
    assert_eq!(step(redo()), (UndoScope::Conversation, vec![2], 1));

    session.turn(script![{ "text": "Done" }]);
    assert_eq!(apply(&app, &session, redo()), Err(ErrorCode::NotFound));
    let cwd = session.page().session.cwd;
    let oldest = app.call(app.kernel.restore_list(cwd.clone())).pop().unwrap();
    assert_eq!(app.call(app.kernel.restore_copy(cwd, oldest.id, "recovered".into())), 1);
    assert_eq!(fs::read_to_string(app.lab.project.join("recovered/two")).unwrap(), "2\n");
    assert_eq!(fs::read_to_string(app.lab.project.join("recovered/.gitignore")).unwrap(), "*\n");
}

#[test]
fn the_work_of_another_session_and_of_the_user_stays_and_a_running_turn_is_refused() {
    let app = App::new(&["reins"]);
    let [mut ours, mut talker, mut theirs] = [(); 3].map(|()| app.session("reins", Access::Full));
    talker.send(script![{ "text": "Thinking", "hold": true }]);
    talker.await_text("Thinking");
    ours.send(script![{ "shell": "echo ours > ours" }, { "text": "Waiting", "hold": true }]);
    ours.await_text("Waiting");
    assert_eq!(apply(&app, &ours, last(1, UndoScope::Both)), Err(ErrorCode::Busy));
    theirs.turn(script![{ "shell": "echo theirs > theirs" }, { "text": "Done" }]);
    ours.stop();

    let done = apply(&app, &ours, last(1, UndoScope::Both)).unwrap();
    let other = KeptReason::OtherSession { session: theirs.id.clone(), title: theirs.page().session.title };
    assert_eq!(verdicts(&done), [("ours", FileVerdict::Safe, None), ("theirs", FileVerdict::Kept, Some(other))]);

    fs::write(app.lab.project.join("users"), "mine").unwrap();
    talker.stop();
    let done = apply(&app, &talker, last(1, UndoScope::Both)).unwrap();
    assert_eq!((done.kept, &done.files[1].reason), (2, &Some(KeptReason::NoToolCall)));
    assert_eq!(project_files(&app.lab).len(), 2);
}

#[test]
fn a_process_that_is_killed_in_a_restore_leaves_the_files_and_the_log_in_agreement() {
    const FILES: usize = 300;
    let lab = reins_testkit::Lab::new(&["reins"]).unwrap();
    let write_all = |text: &str| format!("for n in $(seq {FILES}); do echo {text} > $n; done");
    (1..=FILES).for_each(|n| fs::write(lab.project.join(n.to_string()), "old\n").unwrap());
    let prompt = script![{ "shell": write_all("new") }, { "text": "Done" }];
    let session = lab.reins(&["run", "--json", "--access", "full", prompt]).exited(0).session();
    let holding =
        |text| (1..=FILES).filter(|n| fs::read_to_string(lab.project.join(n.to_string())).unwrap() == text).count();

    let undoing = lab.start(&["undo", &session]);
    eventually("the first file is back", || fs::read_to_string(lab.project.join("1")).unwrap() == "old\n");
    undoing.signal("KILL");
    undoing.finish();

    // On a fast disk it may have got to its end.
    let stands = lab.reins(&["undo", &session, "--dry-run"]).code != Some(0);
    assert_eq!((holding(if stands { "old\n" } else { "new\n" }), project_files(&lab).len()), (FILES, FILES));
}

#[test]
fn an_edit_that_the_user_saved_between_calls_is_kept_though_a_call_then_wrote_the_same_file() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    // The model thinks aloud for longer than a look's pause and a call's slack together.
    let slowly = "one two three four five six seven eight nine ten";
    session.send(
        script![{ "text": slowly, "delay_ms": 600, "shell": "echo its | tee -a shared > own" }, { "text": "Ok" }],
    );
    session.await_text("one");
    fs::write(app.lab.project.join("shared"), "mine\n").unwrap();
    session.finish().replied("Ok");
    let undone = apply(&app, &session, last(1, UndoScope::Both)).unwrap();
    let kept = ("shared", FileVerdict::Kept, Some(KeptReason::NoToolCall));
    assert_eq!(verdicts(&undone).into_iter().find(|file| file.0 == "shared"), Some(kept));
    assert_eq!(project_files(&app.lab), ["shared"]);
}
