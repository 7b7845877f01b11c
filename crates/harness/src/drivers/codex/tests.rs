use insta::assert_snapshot;
use reins_protocol::Answer;

use super::*;
use crate::drivers::rig::{RECORDED_PROJECT, Rig, input, recording, spec};
use crate::{Input, InputImage};

const CLEAN: &str = "thread/backgroundTerminals/clean";

fn started(adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Codex> {
    let mut spec = spec(&harness(), RECORDED_PROJECT);
    adjust(&mut spec);
    let mut rig = Rig::start(Codex::new(&spec), spec);
    rig.grant("initialize", json!({}));
    rig
}

fn opened(adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Codex> {
    let mut rig = started(adjust);
    rig.grant("thread/start", json!({"thread": {"id": "t"}, "model": "gpt"}));
    rig.transcript();
    rig
}

fn running(adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Codex> {
    let mut rig = opened(adjust);
    rig.command(Command::Prompt(input("go")));
    begin(&mut rig);
    rig
}

/// Returns what the turn was started with.
fn begin(rig: &mut Rig<Codex>) -> Value {
    let params = rig.grant("turn/start", json!({}));
    turn_event(rig, "turn/started", "t", "inProgress");
    params
}

fn turn_event(rig: &mut Rig<Codex>, method: &str, thread: &str, status: &str) {
    rig.hear(json!({"method": method, "params": {"threadId": thread, "turn": {"id": "u", "status": status}}}));
}

fn item_event(rig: &mut Rig<Codex>, method: &str, item: Value) {
    rig.hear(json!({"method": method, "params": {"threadId": "t", "item": item}}));
}

fn ask_to_run(rig: &mut Rig<Codex>, command: &str) {
    let params = json!({"threadId": "t", "itemId": "c", "command": command});
    rig.hear(json!({"id": 0, "method": "item/commandExecution/requestApproval", "params": params}));
}

fn ask_to_patch(rig: &mut Rig<Codex>, kind: Value) {
    let changes = json!([{"path": "a.txt", "kind": kind, "diff": "@@ -1 +1 @@\n-1\n+2\n"}]);
    item_event(rig, "item/started", json!({"type": "fileChange", "id": "p", "changes": changes}));
    rig.hear(json!({"id": 0, "method": "item/fileChange/requestApproval", "params": {"threadId": "t", "itemId": "p"}}));
}

fn replay(name: &str, nth_thread: usize) -> String {
    let mut rig = started(|_| {});
    rig.replay(&recording(&format!("codex/{name}"), "thread/start", nth_thread), |rig, message| {
        let (result, params) = (&message["result"], &message["params"]);
        // The recorded client did not always stop the commands after an interrupt.
        while rig.out.sent.iter().any(|sent| sent["method"] == CLEAN) {
            rig.grant(CLEAN, json!({}));
        }
        match (message["method"].as_str(), result["decision"].as_str()) {
            (Some("turn/start"), _) if !rig.translator.turn.is_open() => {
                rig.translator.config.plan = params["collaborationMode"]["mode"] == "plan";
                rig.command(Command::Prompt(input("go")));
            }
            (Some("thread/compact/start"), _) => rig.command(Command::Prompt(input("/compact"))),
            (Some("turn/steer"), _) if rig.translator.turn.is_open() => rig.command(Command::Steer(input("also"))),
            (Some("turn/interrupt"), _) | (None, Some("cancel")) => rig.command(Command::Cancel),
            (None, Some("decline")) => rig.answer(Answer::Refuse { reason: None }),
            (None, _) if result["answers"].is_object() => {
                rig.answer(Answer::Reply { answers: vec![vec!["Blue".to_owned()]] });
                assert_eq!(rig.replies(), std::slice::from_ref(result));
            }
            (None, _) => rig.answer(Answer::Allow),
            _ => {}
        }
    });
    rig.transcript()
}

#[test]
fn recordings_read_as_they_should() {
    for name in ["basic", "tools", "approvals", "compact", "errors", "interrupt", "steer", "mcp"] {
        assert_snapshot!(name, replay(name, 1));
    }
    assert_snapshot!("retries", replay("errors", 2));
    assert_snapshot!("plan_and_question", replay("plan-question", 1));
    assert_snapshot!("subagent", replay("subagent", 1));
    assert_snapshot!("subagent_of_newer_model", replay("subagent", 2));
}

#[test]
fn a_resume_repeats_the_configuration_that_keeps_the_users_file_untouched() {
    let params = started(|spec| spec.resume = Some("old".into())).sent("thread/resume").unwrap()["params"].clone();
    assert_eq!(params["threadId"], "old");
    assert_eq!(params["config"]["projects"], json!({RECORDED_PROJECT: {"trust_level": "trusted"}}));
}

#[test]
fn only_a_thread_that_is_gone_is_replaced() {
    let resume = |message: &str| {
        let mut rig = started(|spec| spec.resume = Some("old".into()));
        rig.deny("thread/resume", json!({"code": -32600, "message": message}));
        rig.out.error.unwrap()
    };
    assert_eq!(resume("no rollout found"), ThreadError::CannotResume("no rollout found".into()));
    assert!(matches!(resume("thread old already has an active writer"), ThreadError::Failed(_)));
}

#[test]
fn options_come_unprompted_but_never_ahead_of_a_prompt() {
    let mut rig = opened(|_| {});
    assert_eq!((rig.sent("model/list"), rig.out.wake_after.is_some()), (None, true));
    rig.translator.wake(&mut rig.out);
    rig.grant("model/list", json!({"data": [{"id": "m", "supportedReasoningEfforts": [{"reasoningEffort": "low"}]}]}));
    rig.deny("skills/list", json!({"message": "unknown method"}));
    assert_eq!(rig.transcript(), "options models=[m(low)] commands=[compact] default=gpt\n");
}

#[test]
fn a_prompt_carries_its_skill_image_and_settings_and_follows_its_packet() {
    let mut rig = opened(|spec| (spec.config.model, spec.config.effort) = (Some("big".into()), Some("high".into())));
    let images = vec![InputImage { media_type: "image/png".into(), base64: "AA==".into() }];
    rig.command(Command::Prompt(Input {
        text: "/greet Ann".into(),
        images,
        packet: Some("earlier".into()),
        ..Input::default()
    }));
    rig.grant("skills/list", json!({"data": [{"skills": [{"name": "greet", "path": "/s/SKILL.md"}]}]}));
    assert_eq!(rig.sent("turn/start"), None);
    assert_eq!(rig.grant("thread/inject_items", json!({}))["items"][0]["content"][0]["text"], "earlier");
    let params = begin(&mut rig);
    assert_eq!(
        params["input"],
        json!([
            {"type": "text", "text": "/greet Ann"},
            {"type": "image", "url": "data:image/png;base64,AA=="},
            {"type": "skill", "name": "greet", "path": "/s/SKILL.md"},
        ])
    );
    assert_eq!([&params["model"], &params["collaborationMode"]["settings"]["reasoning_effort"]], ["big", "high"]);
}

#[test]
fn a_reason_reaches_codex_before_the_refusal_does() {
    let mut rig = running(|_| {});
    ask_to_run(&mut rig, "rm a");
    rig.answer(Answer::Refuse { reason: Some("keep it".into()) });
    assert!(rig.replies().is_empty());
    assert_eq!(rig.grant("turn/steer", json!({}))["input"][0]["text"], "I refused that tool call: keep it");
    assert_eq!(rig.replies(), [json!({"decision": "decline"})]);
}

#[test]
fn a_steer_that_misses_codexs_turn_stays_in_ours() {
    let mut rig = running(|_| {});
    rig.command(Command::Steer(input("late")));
    turn_event(&mut rig, "turn/completed", "t", "completed");
    rig.deny("turn/steer", json!({"message": "no active turn to steer"}));
    assert_eq!(begin(&mut rig)["input"][0]["text"], "late");
    turn_event(&mut rig, "turn/completed", "t", "completed");
    assert_eq!(rig.transcript(), "turn completed\n");
}

#[test]
fn an_early_cancel_waits_for_the_turns_id_and_ends_once_commands_are_dead() {
    let mut rig = opened(|_| {});
    rig.command(Command::Prompt(input("go")));
    rig.command(Command::Cancel);
    begin(&mut rig);
    assert_eq!(rig.grant("turn/interrupt", json!({}))["turnId"], "u");
    ask_to_run(&mut rig, "rm a");
    assert_eq!(rig.replies(), [json!({"decision": "cancel"})]);
    turn_event(&mut rig, "turn/completed", "t", "interrupted");
    assert_eq!(rig.transcript(), "");
    rig.grant(CLEAN, json!({}));
    assert_eq!(rig.transcript(), "turn cancelled\n");
}

#[test]
fn a_cancel_stops_a_subagent_that_outlived_its_turn() {
    let mut rig = running(|_| {});
    turn_event(&mut rig, "turn/started", "child", "inProgress");
    turn_event(&mut rig, "turn/completed", "t", "completed");
    rig.command(Command::Cancel);
    assert_eq!(rig.grant("turn/interrupt", json!({}))["threadId"], "child");
    turn_event(&mut rig, "turn/completed", "child", "interrupted");
    assert_eq!([CLEAN; 2].map(|method| rig.grant(method, json!({}))["threadId"].clone()), ["t", "child"]);
}

#[test]
fn an_approved_plan_is_carried_out_in_the_same_turn_outside_the_sandbox() {
    let mut rig = opened(|spec| spec.config.plan = true);
    rig.command(Command::Prompt(input("go")));
    assert_eq!(begin(&mut rig)["sandboxPolicy"]["type"], "readOnly");
    item_event(&mut rig, "item/completed", json!({"type": "plan", "id": "p", "text": "Paint it"}));
    turn_event(&mut rig, "turn/completed", "t", "completed");
    rig.answer(Answer::Allow);
    let params = begin(&mut rig);
    assert_eq!([&params["approvalPolicy"], &params["collaborationMode"]["mode"]], ["untrusted", "default"]);
    assert!(rig.transcript().ends_with("request request-1 plan \"Paint it\"\nplan mode false\n"));
}

#[test]
fn a_question_asked_in_passing_keeps_the_turn_open() {
    let mut rig = running(|_| {});
    let questions = json!([{"title": "Colour?", "options": ["Red"]}]);
    item_event(&mut rig, "item/completed", json!({"type": "agentMessage", "id": "m", "questions": questions}));
    turn_event(&mut rig, "turn/completed", "t", "completed");
    rig.answer(Answer::Reply { answers: vec![vec!["Red".into()]] });
    assert_eq!(begin(&mut rig)["input"][0]["text"], "Colour?\nRed");
    assert_eq!(rig.transcript(), "request request-1 questions \"Colour?\" one of [Red]\n");
}

#[cfg(unix)]
#[test]
fn a_new_level_holds_within_the_running_turn() {
    let project = tempfile::tempdir().unwrap();
    let outcomes = |ask: &dyn Fn(&mut Rig<Codex>)| {
        Access::ALL.map(|access| {
            let mut rig = running(|spec| spec.launch.cwd = project.path().to_owned());
            rig.command(Command::Configure(SessionConfig { access, ..SessionConfig::new("codex".into()) }));
            ask(&mut rig);
            match (rig.sent("turn/steer"), rig.replies().is_empty()) {
                (Some(_), _) => "refused",
                (None, true) => "asks",
                (None, false) => "passes",
            }
        })
    };
    let asks = ["refused", "asks", "asks", "passes"];
    assert_eq!(outcomes(&|rig| ask_to_run(rig, "/bin/bash -lc ls")), ["passes"; 4]);
    assert_eq!(outcomes(&|rig| ask_to_run(rig, "/bin/bash -lc 'touch a'")), asks);
    assert_eq!(outcomes(&|rig| ask_to_run(rig, "./bash -lc ls")), asks);
    assert_eq!(outcomes(&|rig| ask_to_patch(rig, json!({"type": "update"}))), ["refused", "asks", "passes", "passes"]);
    assert_eq!(outcomes(&|rig| ask_to_patch(rig, json!({"type": "update", "move_path": "../a.txt"}))), asks);
}

#[test]
fn rubbish_is_skipped_and_an_unknown_request_gets_an_error() {
    let mut rig = running(|_| {});
    for line in [&b"\xff\xfe"[..], b"", b"[1]", b"{\"id\":99,\"result\":1}", b"{\"method\":\"item/started\"}"] {
        rig.translator.line(line, &mut rig.out);
    }
    item_event(&mut rig, "item/started", json!({"type": "hologram", "id": "h"}));
    rig.hear(json!({"id": 1, "method": "new/thing", "params": {}}));
    assert_eq!(rig.out.sent.last().map(|reply| [&reply["id"], &reply["error"]["code"]]).unwrap(), [1, -32601]);
    assert_eq!(rig.transcript(), "");
}

#[test]
fn rate_limits_are_reported_only_where_there_are_some() {
    let mut rig = running(|_| {});
    let window = json!({"usedPercent": 43, "windowDurationMins": 300, "resetsAt": 1_900_000_000});
    for limit in [
        json!({"limitId": "codex", "primary": null, "secondary": null}),
        json!({"limitId": "codex", "primary": window, "secondary": {"usedPercent": 7.5}}),
        json!({"limitId": "codex_fast", "limitName": "Fast", "primary": window}),
    ] {
        rig.hear(json!({"method": "account/rateLimits/updated", "params": {"rateLimits": limit}}));
    }
    assert_snapshot!(rig.transcript(), @r"
    limits codex/primary minutes=300 used=43 resets=1900000000000, codex/secondary used=7.5
    limits codex_fast/primary label=Fast minutes=300 used=43 resets=1900000000000
    ");
}

#[test]
fn a_thread_that_spoke_before_it_was_named_is_not_its_own_subagent() {
    let mut rig = started(|_| {});
    turn_event(&mut rig, "turn/started", "t", "inProgress");
    turn_event(&mut rig, "turn/completed", "t", "completed");
    rig.grant("thread/start", json!({"thread": {"id": "t"}, "model": "gpt"}));
    rig.command(Command::Prompt(input("go")));
    begin(&mut rig);
    rig.command(Command::Steer(input("also")));
    assert_eq!(rig.sent("turn/steer").unwrap()["params"]["threadId"], "t");
}
