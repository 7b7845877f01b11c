//! What is particular to the harnesses that run here only as fakes, and so has no scenario.

use std::fs;

use reins_protocol::{
    Access, Answer, FailureClass, Hazard, ItemKind, ItemStatus, LoginState, Notice, RequestKind, StepStatus, TurnStatus,
};
use reins_testkit::{INPUT_TOKENS, OUTPUT_TOKENS};

use super::suite::usual_access;
use crate::support::{App, Terminal, await_gone, await_process, model_heard, project_files, script};

fn signs_in_and_goes_on(app: &App, harness: &str, checked: LoginState) {
    let marker = app.lab.home.join("signed-out");
    fs::write(&marker, "").unwrap();
    assert_eq!(app.call(app.kernel.harness_check(harness.into(), None)).login, checked, "{harness}");
    let mut session = app.session(harness, Access::Full);
    let failure = session.turn("Hello").ended(TurnStatus::Failed).turn.failure.unwrap();
    assert_eq!(failure.class, FailureClass::Login, "{harness}: {failure:#?}");

    fs::remove_file(marker).unwrap();
    session.turn("Hello").replied("ok");
}

#[test]
fn being_signed_out_is_a_login_failure_in_each_one_s_own_way() {
    for harness in ["antigravity", "cursor", "kiro", "qoder", "trae"] {
        signs_in_and_goes_on(&App::new(&[harness]), harness, LoginState::SignedOut);
    }
    signs_in_and_goes_on(&old_antigravity(), "antigravity", LoginState::SignedOut);
    // It opens a thread for anyone.
    signs_in_and_goes_on(&App::new(&["codebuddy"]), "codebuddy", LoginState::Unknown);
}

#[test]
fn credits_are_counted_once_although_a_resume_replays_them() {
    for (harness, credits) in [("codebuddy", 0.25), ("kiro", 0.5)] {
        let app = App::new(&[harness]);
        let first = app.lab.reins(&["run", "--json", "--harness", harness, script![{ "text": "One" }]]).exited(0);
        let mut session = app.watch(first.session().as_str().into());
        assert_eq!(session.finish().turn.usage.credits, Some(credits), "{harness}");

        let outcome = session.turn(script![{ "text": "Two" }]).ended(TurnStatus::Completed);
        assert_eq!((outcome.texts(&ItemKind::Message), outcome.turn.usage.credits), (vec!["Two"], Some(credits)));
    }
}

#[test]
fn a_chosen_option_and_a_dismissal_reach_the_model() {
    for harness in ["antigravity", "codebuddy", "cursor", "kiro"] {
        let app = App::new(&[harness]);
        let mut session = app.session(harness, usual_access(harness));
        let prompt = script![{ "ask": { "question": "Which?", "options": ["Red", "Blue"] } }, { "text": "Good" }];
        let mut tool_result = |answer| {
            session.turn_answering(prompt, answer).replied("Good");
            let request = app.lab.model.requests().pop().unwrap();
            request.body["messages"].as_array().unwrap().last().unwrap()["content"].to_string()
        };
        assert!(tool_result(Answer::Reply { answers: vec![vec!["Blue".into()]] }).contains("Blue"), "{harness}");
        assert!(!tool_result(Answer::Refuse { reason: None }).contains("Blue"), "{harness}");
    }
}

#[test]
fn a_program_is_found_under_another_name_in_its_vendor_s_folder() {
    let app = App::new(&["trae"]);
    let (moved, link) = (app.lab.root.join("bin/moved"), app.lab.home.join(".trae/bin/traex"));
    fs::rename(app.lab.root.join("bin/traecli"), &moved).unwrap();
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(moved, link).unwrap();
    app.session("trae", Access::Full).turn("Hello").replied("ok");
}

#[test]
fn cursor_puts_its_plan_to_the_user_and_keeps_a_checklist() {
    let app = App::new(&["cursor"]);
    let mut session = app.session("cursor", Access::Full);
    let plan = script![{ "tool": "CreatePlan", "args": { "plan": "# Dig" } }, { "text": "Noted" }];
    let refused = session.turn_answering(plan, Answer::Refuse { reason: Some("Too deep".into()) }).replied("Noted");
    assert_eq!(refused.requests[0].kind, RequestKind::Plan { plan: "# Dig".into() });
    assert!(model_heard(&app.lab, "The plan was rejected. Too deep"));
    session.turn_answering(plan, Answer::Allow).replied("Noted");
    assert!(model_heard(&app.lab, "The plan was accepted."));

    let todo = |id, status| serde_json::json!({ "id": id, "content": id, "status": status });
    let both = [todo("dig", "pending"), todo("sow", "pending")];
    let outcome = session.turn(script![
        { "tool": "UpdateTodos", "args": { "todos": both, "merge": false } },
        { "tool": "UpdateTodos", "args": { "todos": [todo("dig", "completed")], "merge": true } },
    ]);
    let steps = outcome.items.iter().find_map(|view| match &view.item.kind {
        ItemKind::Plan { steps } => Some(steps.iter().map(|step| (step.text.as_str(), step.status)).collect()),
        _ => None,
    });
    assert_eq!(steps, Some(vec![("dig", StepStatus::Done), ("sow", StepStatus::Pending)]));
}

#[test]
fn antigravity_may_ask_twice_about_one_command() {
    let app = App::new(&["antigravity"]);
    let prompt = script![{ "shell": "touch a", "args": { "BypassSandbox": true } }, { "text": "Done" }];
    let outcome = app.session("antigravity", Access::Ask).turn_answering(prompt, Answer::Allow).replied("Done");
    let (call, status, _) = outcome.tool();
    assert_eq!((outcome.requests.len(), status), (2, ItemStatus::Completed));
    assert!(call.input.as_ref().unwrap().contains("BypassSandbox"), "the user is not told: {call:#?}");
}

fn old_antigravity() -> App {
    let app = App::new(&["antigravity"]);
    fs::write(app.lab.home.join("agy-version"), "1.5.7").unwrap();
    app
}

#[test]
fn an_old_antigravity_runs_only_with_full_access_and_says_why() {
    let app = old_antigravity();
    let options = app.call(app.kernel.harness_options("antigravity".into(), None));
    assert_eq!(
        (options.capabilities.access, options.capabilities.hazard),
        (vec![Access::Full], Some(Hazard::ActsUnasked))
    );
    assert_eq!(options.models[0].id, "scripted");

    let write =
        script![{ "write": { "path": "a.txt", "content": "x\n" } }, { "shell": "touch b.txt" }, { "text": "Done" }];
    let mut session = app.session("antigravity", Access::Ask);
    for access in [Access::Ask, Access::Edits] {
        session.configure(|config| config.access = access);
        let failure = session.turn(write).ended(TurnStatus::Failed).turn.failure.unwrap();
        assert!(failure.message.starts_with("Antigravity 1.5.7 cannot ask"), "{failure:#?}");
    }
    assert!(app.lab.model.requests().is_empty());

    session.configure(|config| config.access = Access::Full);
    session.turn(write).replied("Done");
    assert_eq!(project_files(&app.lab), ["a.txt", "b.txt"]);

    session.send(script![{ "shell": "sleep 600" }]);
    await_process(&app.lab, "sleep");
    session.configure(|config| config.access = Access::Ask);
    session.finish().ended(TurnStatus::Failed);
    await_gone(&app.lab, "sleep");
}

#[test]
fn an_old_antigravity_keeps_its_conversation_across_a_stop_a_failure_and_another_model() {
    let app = old_antigravity();
    let mut session = app.session("antigravity", Access::Full);
    let first = session.turn(script![{ "shell": "echo marma''lade" }, { "text": "Done" }]).replied("Done");
    assert_eq!(first.tool().2, "marmalade\n");

    session.send(script![{ "shell": "sleep 600" }]);
    await_process(&app.lab, "sleep");
    session.stop().stopped_without_force();
    await_gone(&app.lab, "sleep");

    let failure = session.turn(script![{ "status": 429 }]).ended(TurnStatus::Failed).turn.failure.unwrap();
    assert_eq!(failure.class, FailureClass::Quota);

    session.configure(|config| config.model = Some("second-choice".into()));
    let usage = session.turn(script![{ "text": "Going on" }]).replied("Going on").turn.usage;
    assert_eq!((usage.input_tokens, usage.output_tokens), (INPUT_TOKENS, OUTPUT_TOKENS));
    assert_eq!(app.lab.model.requests().pop().unwrap().body["model"], "second-choice");
    assert!(model_heard(&app.lab, "marmalade"));
}

#[test]
fn an_old_antigravity_takes_added_words_once_it_has_answered() {
    let app = old_antigravity();
    let mut session = app.session("antigravity", Access::Full);
    session.send(script![{ "text": "First", "hold": true }]);
    session.await_text("First");
    session.steer(script![{ "text": "Second" }]);
    app.lab.model.release();
    assert_eq!(session.finish().replied("Second").texts(&ItemKind::Message), ["First", "Second"]);
}

#[test]
fn an_old_antigravity_that_lost_its_conversation_does_not_go_on_without_it() {
    let app = old_antigravity();
    let mut session = app.session("antigravity", Access::Full);
    session.turn("The password is marmalade").replied("ok");
    fs::remove_dir_all(app.lab.home.join(".gemini/antigravity-cli/conversations")).unwrap();

    session.turn("And now?").ended(TurnStatus::Failed);
    assert_eq!(session.turn("And now?").replied("ok").notices(Notice::ThreadReplaced).len(), 1);
    assert!(model_heard(&app.lab, "The password is marmalade"));
}
