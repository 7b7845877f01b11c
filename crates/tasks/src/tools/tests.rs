use reins_protocol::*;
use serde_json::{Value, json};

use super::*;
use crate::graph::{self, Context};

fn context() -> Context {
    let lead = SessionConfig::new("lead".into());
    Context { now: 1, turn: 1, lead, lead_busy: true, teams_on: true, new_session: "child".into() }
}

fn added(team: Team, members: &[&str], arguments: &Value) -> Result<Team> {
    let spec = |name: &&str| MemberSpec {
        name: (*name).to_owned(),
        role: "tester".into(),
        instructions: String::new(),
        config: SessionConfig::new("pi".into()),
    };
    let members = members.iter().map(spec).collect();
    Additions::new(members, Arguments(arguments), &team, &["pi".into()])?.rehearse(team, &context())
}

#[test]
fn tasks_come_in_any_order_and_know_each_other_by_name() {
    let tasks = json!([
        {"name": "join", "prompt": "p", "needs": ["Left", "右"], "owner": "ADA", "checks": "make", "rounds": "1"},
        {"name": "left", "prompt": "p", "needs": "", "reviewer": null},
        {"name": "右", "prompt": "p", "needs": ["left"]},
    ]);
    let team = added(Team::default(), &["ada"], &json!({"tasks": tasks})).unwrap();
    let team = added(team, &[], &json!({"tasks": {"name": "last", "prompt": "p", "needs": [1, "join"]}})).unwrap();
    let shape: Vec<_> = team.tasks.iter().map(|task| (task.spec.title.as_str(), &task.spec.needs[..])).collect();
    assert_eq!(shape, [("left", &[][..]), ("右", &[1]), ("join", &[1, 2]), ("last", &[1, 3])]);
    let join = &team.tasks[2];
    assert_eq!((join.progress.owner, join.spec.rounds, join.spec.checks.len()), (Some(1), 1, 1));
}

#[test]
fn a_mistake_anywhere_refuses_the_whole_call() {
    let task = |name: &str, field: &str, value: Value| json!({"name": name, "prompt": "p", field: value});
    for (tasks, why) in [
        (json!([task("a", "needs", json!(["b"])), task("b", "needs", json!(["a"]))]), "cycle"),
        (json!([task("a", "needs", json!(["a"]))]), "cycle"),
        (json!([task("a", "needs", json!([9]))]), "no task `9`"),
        (json!([task("a", "depends_on", json!(["b"]))]), "only these fields"),
        (json!([task("a", "owner", json!("eve"))]), "no member `eve`"),
        (json!([task("a", "reviewer", json!("codex"))]), "not named the harness `codex`"),
        (json!([task("a", "timeout", json!(-1))]), "whole number"),
        (json!([task("a", "checks", json!([{"command": "x"}]))]), "list of strings"),
        (json!([task("a", "rounds", json!(1)), task("A", "rounds", json!(1))]), "Two tasks"),
        (json!(vec![task("a", "rounds", json!(1)); 65]), "at most 64"),
        (json!([{"name": "a"}]), "`prompt` is missing"),
        (json!([]), "nothing to add"),
    ] {
        let error = added(Team::default(), &[], &json!({"tasks": tasks})).unwrap_err();
        assert!(error.message.contains(why), "{error} should say {why}");
    }
    assert!(added(Team::default(), &["a", "b", "c", "d", "e", "f", "g"], &json!({})).is_err());
}

#[test]
fn a_replacement_must_be_named_too() {
    let team = added(Team::default(), &["ada"], &json!({})).unwrap();
    let replace = |harness| {
        Arguments(&json!({"action": "replace", "member": "ada", "harness": harness})).update(&team, &["pi".into()])
    };
    assert_eq!(replace("#Pi"), Ok(TeamAction::ReplaceMember { member: 1, harness: "pi".into(), model: None }));
    assert_eq!(replace("codex").unwrap_err().hint.as_deref(), Some("You may use only: pi."));
}

#[test]
fn a_pause_ends_a_wait_and_is_told() {
    let mut team = added(Team::default(), &["ada"], &json!({"tasks": [{"name": "a", "prompt": "p"}]})).unwrap();
    assert!(!answers::wait_is_over(&team, &[1]) && answers::waited(&team, &[1]).text.contains("still running"));
    graph::apply(&mut team, &TeamChange::Pause { pause: Some(TeamPause::Cost) });
    assert!(answers::wait_is_over(&team, &[1]) && answers::waited(&team, &[1]).text.contains("paused"));
}

#[test]
fn the_tools_stay_terse() {
    for (seat, most) in [(Seat::Lead, 3200), (Seat::Member, 1000)] {
        let specs = TeamTool::offered(seat, true).iter().map(|tool| tool.spec(seat));
        let bytes: usize = specs.map(|spec| spec.description.len() + spec.parameters.to_string().len()).sum();
        assert!(bytes <= most, "{seat:?}: {bytes}");
    }
}
