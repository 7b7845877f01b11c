//! What the core does for any profile that asks for it.

use reins_protocol::Answer;

use super::event::{Event, Todo};
use super::profile::{AfterCancel, Habits};
use super::tests::{Agent, PROMPT, opened, prompt, restart, running, started};
use super::*;
use crate::drivers::rig::input;

struct Quirky;

const QUIRKY: Agent = (|| plain(&"quirky".into(), "quirky", &["--acp"]), &Quirky);

impl Profile for Quirky {
    fn prepare(&self, launch: &mut Launch, config: &SessionConfig) {
        launch.args.extend((config.access == Access::Full).then(|| "--yolo".into()));
    }

    fn auth_method(&self, offered: &[&str], _launch: &Launch) -> Option<&'static str> {
        offered.contains(&"cached").then_some("cached")
    }

    fn habits(&self) -> Habits {
        Habits { cancel: AfterCancel::Broken, ..Habits::default() }
    }

    fn extension(&self, method: &str, params: &Value) -> Option<Vec<Event>> {
        let entries = Vec::<Todo>::deserialize(params).ok().filter(|_| method == "todos")?;
        Some(vec![Event::Checklist { entries, merge: true }])
    }
}

#[test]
fn a_login_is_picked_up_only_when_it_is_needed_and_only_once() {
    let signed_out = json!({"code": -32000, "message": "Authentication required"});
    let mut rig = started(QUIRKY, |_| {});
    rig.grant("initialize", json!({"authMethods": [{"id": "browser"}, {"id": "cached"}]}));
    assert_eq!(rig.sent("authenticate"), None);
    rig.deny("session/new", signed_out.clone());
    assert_eq!(rig.grant("authenticate", json!({})), json!({"methodId": "cached"}));
    rig.deny("session/new", signed_out);
    assert!(matches!(&rig.out.error, Some(ThreadError::Failed(failure)) if failure.class == FailureClass::Login));
}

#[test]
fn only_a_level_that_changes_the_launch_restarts_the_agent() {
    let mut rig = opened(QUIRKY, json!({}), |_| {});
    rig.translator.config.access = Access::Full;
    prompt(&mut rig, "go");
    // The first thread had no prompt, so there is nothing to load.
    restart(&mut rig, "session/new");
    assert_eq!(rig.launch.args, ["--yolo"]);
    rig.grant(PROMPT, json!({}));

    rig.translator.config.plan = true;
    prompt(&mut rig, "go");
    assert!(rig.sent(PROMPT).is_some());
}

#[test]
fn a_stop_during_a_restart_ends_the_turn_and_sends_nothing() {
    let mut rig = running(QUIRKY, |_| {});
    rig.command(Command::Cancel);
    rig.grant(PROMPT, json!({"stopReason": "cancelled"}));
    rig.command(Command::Prompt(input("again")));
    rig.command(Command::Cancel);
    assert_eq!(rig.transcript(), "turn cancelled\nturn cancelled\n");
    restart(&mut rig, "session/load");
    assert_eq!(rig.sent(PROMPT), None);
}

#[test]
fn a_checklist_can_be_changed_an_entry_at_a_time() {
    let mut rig = running(QUIRKY, |_| {});
    rig.hear(json!({"id": 0, "method": "todos", "params": [{"id": "a", "content": "A"}, {"id": "b", "content": "B"}]}));
    rig.hear(json!({"method": "todos", "params": [{"id": "a", "status": "completed"}]}));
    assert_eq!(rig.replies(), [json!({})]);
    assert!(rig.transcript().ends_with("item checklist-1 Completed plan [Done \"A\", Pending \"B\"]\n"));
}

#[test]
fn a_form_gets_values_of_the_types_that_it_names() {
    let properties = json!({
        "a": {"type": "array", "items": {"anyOf": [{"const": "r", "title": "Red"}]}},
        "a_other": {"type": "string"},
        "b": {"type": "boolean"},
        "c": {"type": "integer"},
    });
    let form =
        json!({"id": 0, "method": "elicitation/create", "params": {"requestedSchema": {"properties": properties}}});
    let mut rig = running(QUIRKY, |_| {});
    rig.hear(form.clone());
    let answers = [&["Red", "Teal"][..], &["No"], &["7"]].map(|words| words.iter().map(ToString::to_string).collect());
    rig.answer(Answer::Reply { answers: answers.into() });
    rig.hear(form);
    rig.command(Command::Cancel);
    let content = json!({"a": ["r"], "a_other": "Teal", "b": false, "c": 7});
    assert_eq!(rig.replies(), [json!({"action": "accept", "content": content}), json!({"action": "cancel"})]);
}
