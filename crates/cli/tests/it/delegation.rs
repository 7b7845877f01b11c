//! The bridge's tools for delegation and teams, as a lead and its children use them.

use reins_protocol::*;
use serde_json::{Value, json};

use crate::support::{
    App, Conversation, Outcome, Terminal, await_gone, await_process, eventually, project_files, script,
};

const UNTIL_GO: &str = "until [ -e ../go ]; do /bin/sleep 0.05; done";

fn call(tool: &str, args: Value) -> Value {
    let mut step = json!({ "tool": tool });
    step["args"] = args;
    step
}

fn delegate(prompt: &str, mut args: Value) -> Value {
    (args["harness"], args["prompt"]) = (json!("reins"), json!(prompt));
    call("delegate", args)
}

/// Sends a prompt that names the built-in harness, and whose model makes these calls.
fn lead(app: &App, session: &Conversation, mut calls: Vec<Value>) {
    calls.push(json!({ "text": "Led" }));
    let mut prompt = Prompt::from(reins_testkit::script(calls.into()).as_str());
    prompt.name_harness(&"reins".into());
    app.call(app.kernel.session_send(session.id.clone(), prompt));
}

fn answers(outcome: &Outcome) -> Vec<&str> {
    let calls = outcome.items.iter().filter(|view| matches!(view.item.kind, ItemKind::Tool { .. }));
    calls.map(|view| view.text.as_str()).collect()
}

#[track_caller]
fn says(outcome: &Outcome, words: &[&str]) {
    let answers = answers(outcome);
    let agree = answers.len() == words.len() && answers.iter().zip(words).all(|(text, word)| text.contains(word));
    assert!(agree, "{answers:#?} should say {words:#?}");
}

fn team(app: &App, session: &Conversation) -> Team {
    app.call(app.kernel.team_get(session.id.clone(), None))
}

fn switch_off(app: &App, name: &str) {
    app.call(app.kernel.settings_set(vec!["collaboration".into(), name.into()], Some(SettingValue::Switch(false))));
}

#[test]
fn only_a_named_harness_is_used_and_an_undo_takes_the_name_back() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let plain = format!("#reins {}", script![delegate("Hello", json!({})), { "text": "Led" }]);
    says(&session.turn(&plain), &["has not named the harness `reins`"]);

    let others = vec![
        call("delegate", json!({ "harness": "codex", "prompt": "Hello" })),
        delegate("Hello", json!({ "reviewer": "codex" })),
        call(
            "team_add",
            json!({ "members": [{ "name": "a", "harness": "reins" }, { "name": "b", "harness": "codex" }] }),
        ),
    ];
    lead(&app, &session, others);
    says(&session.finish(), &["You may use only: reins."; 3]);
    assert!(app.lab.model.requests().last().unwrap().mentions("by these ids: reins."));
    assert_eq!(team(&app, &session).members, []);
    says(&session.turn(&plain), &["ok"]);

    app.lab.reins(&["undo", session.id.as_str(), "--turns", "2"]).exited(0);
    says(&session.turn(&plain), &["has not named"]);
}

#[test]
fn a_delegate_answers_is_followed_up_and_cannot_delegate() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let first = format!("The password is marmalade. {}", script![delegate("Deeper", json!({}))]);
    let again = json!({ "task": 1, "prompt": script![{ "text": "Again.", "repeat": 2 }] });
    lead(&app, &session, vec![delegate(&first, json!({})), call("follow_up", again)]);
    says(&session.finish().replied("Led"), &["NO SUCH TOOL", "Again.Again."]);

    let requests = app.lab.model.requests();
    let of_child = &requests[requests.len() - 2];
    assert!(of_child.mentions("marmalade") && !of_child.body["tools"].to_string().contains("team_"));
    let team = team(&app, &session);
    assert_eq!((team.members.len(), team.tasks.len()), (1, 2));
    assert!(team.messages.iter().all(|message| message.delivered), "what was read must not wake the lead");
    assert_eq!(team.last_delivery, 2);
}

#[test]
fn a_delegate_has_no_more_access_than_its_lead() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::ReadOnly);
    let task = script![{ "shell": "echo hi > child.txt" }, { "text": "Tried" }];
    lead(&app, &session, vec![delegate(task, json!({ "access": "full" }))]);
    says(&session.finish(), &["Tried"]);
    let child = app.watch(team(&app, &session).members[0].session.clone()).page().session;
    assert_eq!((child.config.access, project_files(&app.lab)), (Access::ReadOnly, vec![]));
}

#[test]
fn a_childs_requests_reach_an_idle_lead_and_a_grant_is_the_childs_alone() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Ask);
    let touch = json!({ "shell": "touch a" });
    let task = script![{ "shell": "touch first" }, touch, touch, { "text": "Touched" }];
    lead(&app, &session, vec![delegate(task, json!({ "wait": false }))]);
    let open = |id| {
        let page = || session.page();
        eventually("it asks", || {
            let SessionPage { session, requests, .. } = page();
            session.last_status == Some(TurnStatus::Completed) && requests.iter().map(|open| open.id).eq([id])
        });
        page().requests.remove(0)
    };
    let (first, child) = (open(1), team(&app, &session).members.remove(0));
    assert!(first.subagent.unwrap().contains(&child.spec.name));
    let attention = app.call(app.kernel.session_list_with_children(Shelf::Attention));
    assert_eq!(attention.iter().map(|session| &session.id).collect::<Vec<_>>(), [&session.id]);

    let origin = first.origin.unwrap();
    app.call(app.kernel.session_answer(origin.session, origin.request, Answer::Allow));
    session.answer(&open(2), Answer::AllowSession);
    eventually("the lead is woken", || {
        let lead = session.page().session;
        (lead.turns, lead.state, lead.team_is_active()) == (2, SessionState::Idle, false)
    });
    assert_eq!(project_files(&app.lab), ["a", "first"]);
    assert_eq!(team(&app, &session).tasks[0].progress.state, TaskState::Done);

    session.send(script![touch, { "text": "Mine" }]);
    eventually("the lead has to ask", || session.page().requests.iter().any(|open| open.origin.is_none()));
    session.stop();
}

#[test]
fn a_delegate_is_cancelled_by_a_tool_and_with_its_lead() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let task = script![{ "shell": "/bin/sleep 600" }];
    lead(&app, &session, vec![delegate(task, json!({ "wait": false }))]);
    says(&session.finish(), &["Task 1 is still running"]);
    await_process(&app.lab, "sleep");
    lead(
        &app,
        &session,
        vec![call("cancel_task", json!({ "task": "1" })), call("wait_tasks", json!({ "tasks": [1] }))],
    );
    says(&session.finish(), &["cancelled", "cancelled"]);
    await_gone(&app.lab, "sleep");

    lead(&app, &session, vec![delegate(task, json!({}))]);
    await_process(&app.lab, "sleep");
    session.stop().stopped_without_force();
    await_gone(&app.lab, "sleep");
    eventually("it is cancelled", || team(&app, &session).tasks[1].progress.state == TaskState::Cancelled);
}

#[test]
fn work_that_outlasts_a_wait_wakes_the_lead() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let task = script![{ "shell": UNTIL_GO }, { "text": "Late.", "repeat": 2 }];
    lead(&app, &session, vec![delegate(task, json!({ "wait": false })), call("wait_tasks", json!({ "seconds": 1 }))]);
    says(&session.finish(), &["still running"; 2]);

    std::fs::write(app.lab.root.join("go"), "").unwrap();
    let woken = session.finish();
    assert!(woken.items[0].text.contains("Late.Late."), "{woken:#?}");
}

#[test]
fn the_switches_hold_in_mid_turn_and_take_the_tools_away() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Full);
    let offers = |tool: &str| app.lab.model.requests().last().unwrap().body["tools"].to_string().contains(tool);
    for (name, tool, step, refusal) in [
        ("teams", "team_add", call("team_status", json!({})), "Teams are switched off"),
        ("enabled", "wait_tasks", delegate("Hello", json!({})), "Collaboration is switched off"),
    ] {
        lead(&app, &session, vec![json!({ "shell": format!("{UNTIL_GO}; rm ../go") }), step]);
        await_process(&app.lab, "sleep");
        assert!(offers(tool));
        switch_off(&app, name);
        std::fs::write(app.lab.root.join("go"), "").unwrap();
        says(&session.finish(), &["", refusal]);
        session.turn(script![{ "text": "Alone" }]).replied("Alone");
        assert!(!offers(tool));
    }
    let mut prompt = Prompt::from("Go");
    prompt.name_harness(&"reins".into());
    let refused = app.try_wait(app.kernel.session_send(session.id.clone(), prompt)).unwrap();
    assert_eq!(refused.unwrap_err().code, ErrorCode::Unsupported);
}

#[test]
fn a_models_check_waits_for_the_user() {
    let app = App::new(&["reins"]);
    let mut session = app.session("reins", Access::Edits);
    let task = json!({ "name": "one", "prompt": "Hello", "owner": "ada", "checks": ["touch ../checked"] });
    let add = call("team_add", json!({ "members": [{ "name": "ada", "harness": "reins" }], "tasks": [task] }));
    lead(&app, &session, vec![add.clone()]);
    says(
        &session.finish_answering(|_| Answer::Refuse { reason: None }),
        &["did not approve the check `touch ../checked`"],
    );
    assert_eq!(team(&app, &session), Team::default());

    lead(&app, &session, vec![add, call("wait_tasks", json!({ "tasks": ["one"] }))]);
    let outcome = session.finish_answering(|_| Answer::Allow);
    says(&outcome, &["Added member ada, task 1 (one).", "done"]);
    assert_eq!((outcome.requests.len(), app.lab.root.join("checked").exists()), (1, true));
}

#[test]
fn a_member_acts_only_as_itself_and_on_its_own_team() {
    let app = App::new(&["reins"]);
    let member = |name: &str| json!({ "name": name, "harness": "reins" });
    let mut other = app.session("reins", Access::Full);
    lead(&app, &other, vec![call("team_add", json!({ "members": [member("eve")] }))]);
    other.finish();

    let mut session = app.session("reins", Access::Full);
    let work = script![
        call("team_message", json!({ "to": "eve", "text": "Hi", "session": other.id })),
        call("team_message", json!({ "to": "user", "text": "Hi", "from": "bob", "member": 2 })),
        call("team_claim", json!({ "task": "his" })),
        call("team_status", json!({})),
        call("team_add", json!({ "members": [member("mine")] })),
    ];
    let tasks = json!([
        { "name": "hers", "prompt": work, "owner": "ada" },
        { "name": "his", "prompt": script![{ "text": "Mine" }], "owner": "bob", "needs": ["hers"] },
    ]);
    let add = call("team_add", json!({ "members": [member("ada"), member("bob")], "tasks": tasks }));
    lead(&app, &session, vec![add, call("wait_tasks", json!({ "tasks": [1, 2] }))]);
    says(&session.finish(), &["Added", "NO SUCH TOOL"]);

    let own = team(&app, &session);
    says(&app.watch(own.members[0].session.clone()).finish(), &["no member `eve`", "Sent", "bob", "ada (you)"]);
    let to_user: Vec<_> =
        own.messages.iter().filter(|message| message.to == Party::User).map(|sent| sent.from).collect();
    assert_eq!((to_user, own.tasks[1].progress.owner), (vec![Party::Member { member: 1 }], Some(2)));
    assert_eq!((own.members.len(), team(&app, &other).messages), (2, vec![]));
}

#[test]
fn codex_leads_and_its_delegates_approval_is_labelled() {
    let app = App::new(&["codex", "reins"]);
    let mut session = app.session("codex", Access::Ask);
    let task = script![{ "shell": "touch child.txt" }, { "text": "Child.", "repeat": 2 }];
    lead(&app, &session, vec![delegate(task, json!({}))]);
    let outcome = session.finish_answering(|_| Answer::Allow).replied("Led");
    says(&outcome, &["Child.Child."]);
    assert!(matches!(&outcome.requests[..], [Request { subagent: Some(_), origin: Some(_), .. }]));
    assert_eq!(project_files(&app.lab), ["child.txt"]);
}
