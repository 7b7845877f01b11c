//! What the fake in the scenario suite does not do. The messages follow the vendor's schemas; none is recorded.

use std::fs;

use insta::assert_snapshot;
use reins_protocol::{Answer, FailureClass};
use serde_json::{Value, json};

use super::{ZCode, harness};
use crate::drivers::rig::{RECORDED_PROJECT, Rig, input, spec};
use crate::drivers::stdio::Translator;
use crate::{Command, ThreadError, ThreadSpec};

fn start(change: impl FnOnce(&mut ThreadSpec)) -> Rig<ZCode> {
    let mut spec = spec(&harness(), RECORDED_PROJECT);
    change(&mut spec);
    Rig::start(ZCode::new(&spec), spec)
}

fn snapshot(mode: &str) -> Value {
    let model = |id: &str| json!({"providerId": "own", "modelId": id});
    let levels = json!({"levels": [{"value": "low"}, {"value": "high"}], "defaultLevel": "high"});
    let available = json!([
        {"ref": model("plain"), "label": "Plain"},
        {"ref": model("deep"), "label": "Deep", "reasoning": levels},
    ]);
    json!({
        "session": {"sessionId": "s"},
        "settings": {"model": {"current": model("plain"), "available": available}, "mode": {"current": mode}},
    })
}

fn opened() -> Rig<ZCode> {
    let mut rig = start(|_| {});
    rig.grant("session/create", snapshot("build"));
    rig.grant("session/subscribe", json!({}));
    rig.transcript();
    rig
}

fn running() -> Rig<ZCode> {
    let mut rig = opened();
    rig.command(Command::Prompt(input("Go")));
    rig.grant("session/send", json!({"accepted": true}));
    event(&mut rig, "turn.started", json!({}));
    rig
}

fn event(rig: &mut Rig<ZCode>, kind: &str, payload: Value) {
    rig.hear(json!({"method": "session/event", "params": {"sessionId": "s", "type": kind, "payload": payload}}));
}

fn say(rig: &mut Rig<ZCode>, text: &str) {
    event(rig, "model.streaming", json!({"kind": "text_delta", "delta": text}));
    event(rig, "turn.completed", json!({"resultType": "success"}));
}

#[test]
fn the_app_lends_its_runtime_and_its_list_of_providers() {
    let app = tempfile::tempdir().unwrap();
    let app = dunce::canonicalize(app.path()).unwrap();
    let script = app.join("resources").join("glm").join("zcode.cjs");
    fs::create_dir_all(script.parent().unwrap()).unwrap();
    fs::write(&script, "").unwrap();
    fs::write(app.join("zcode"), "").unwrap();

    let launch = start(|spec| spec.launch.program = script.clone()).launch;
    assert_eq!((launch.program, launch.args), (app.join("zcode"), vec![script.into()]));
    let variable = |name| std::path::Path::new(launch.env.get(name).unwrap());
    assert_eq!(variable("ELECTRON_RUN_AS_NODE").as_os_str(), "1");
    assert_eq!(
        variable("ZCODE_BUILTIN_PROVIDER_CONFIG_FILE"),
        app.join("resources/config/provider/zcode-builtin.json")
    );
}

#[test]
fn an_account_is_never_used_and_the_failure_says_so() {
    let mut rig = start(|_| {});
    let mut signed_in_only = snapshot("build");
    signed_in_only["settings"]["model"]["available"] = json!([]);
    rig.grant("session/create", signed_in_only);
    let Some(ThreadError::Failed(failure)) = rig.out.error else { panic!("it opened") };
    assert!(failure.class == FailureClass::Login && failure.message.contains("API key"), "{failure:?}");

    let mut rig = running();
    rig.hear(json!({"id": "a", "method": "interaction/requestProviderRuntimeHeaders", "params": {}}));
    assert_eq!(rig.replies()[0]["headersApplied"], false);
    event(&mut rig, "turn.failed", json!({"error": {"type": "provider_not_configured", "message": "No provider"}}));
    assert!(rig.transcript().starts_with("turn failed Login"));
}

#[test]
fn an_unknown_request_gets_an_error_with_no_envelope() {
    let mut rig = opened();
    rig.hear(json!({"id": "a", "method": "automation/list", "params": {}}));
    let error = json!({"code": -32601, "message": "Reins cannot handle automation/list"});
    assert_eq!(rig.out.sent, [json!({"id": "a", "error": error})]);
}

#[test]
fn a_resumed_thread_asks_again_and_has_no_subagents() {
    let mut rig = start(|spec| spec.resume = Some("s".into()));
    let params = rig.grant("session/resume", snapshot("yolo"));
    assert!(params["toolDenylist"].as_array().unwrap().contains(&json!("Agent")));
    assert_eq!(rig.sent("session/subscribe"), None);
    assert_eq!(rig.grant("session/setMode", json!({}))["mode"], "build");
    rig.grant("session/subscribe", json!({}));
    assert!(rig.transcript().ends_with("opened s\n"));
}

#[test]
fn a_model_with_levels_gets_one_and_is_not_remembered() {
    let mut rig = opened();
    rig.translator.config.model = Some("own/deep".into());
    rig.command(Command::Prompt(input("Go")));
    let model = json!({"providerId": "own", "modelId": "deep", "options": {"reasoningLevel": "high"}});
    let params = rig.grant("session/setModel", json!({}));
    assert_eq!(params, json!({"sessionId": "s", "model": model, "persistAsWorkspaceLastUsed": false}));
    assert!(rig.sent("session/send").is_some());
}

#[test]
fn a_prompt_outlasts_an_unloaded_or_busy_session() {
    let mut rig = opened();
    rig.command(Command::Prompt(input("Go")));
    rig.deny("session/send", json!({"code": -32004, "message": "Session is not active"}));
    rig.grant("session/resume", snapshot("build"));
    rig.grant("session/subscribe", json!({}));
    rig.deny("session/send", json!({"code": -32010, "message": "A prompt is already running for this session"}));
    assert!(rig.out.wake_after.is_some());
    rig.translator.wake(&mut rig.out);
    assert_eq!(rig.grant("session/send", json!({}))["content"], "Go");
    assert!(!rig.transcript().contains("turn"));
}

#[test]
fn a_request_that_is_announced_again_is_shown_once() {
    let mut rig = running();
    let announce = |rig: &mut Rig<ZCode>, id| {
        let params = json!({"requestId": "r", "toolCallId": "c", "toolName": "Bash", "input": {"command": "make"}});
        rig.hear(json!({"id": id, "method": "interaction/requestPermission", "params": params}));
    };
    announce(&mut rig, "first");
    announce(&mut rig, "second");
    rig.answer(Answer::Allow);
    announce(&mut rig, "late");

    assert_eq!(rig.transcript().lines().count(), 1);
    assert_eq!(rig.out.sent, ["second", "late"].map(|id| json!({"id": id, "result": {"decision": "allow"}})));
}

#[test]
fn a_background_command_outlives_its_turn_and_begins_another() {
    let mut rig = running();
    let arguments = json!({"command": "make", "run_in_background": true});
    event(&mut rig, "model.streaming", json!({"kind": "tool_call", "toolCallId": "c", "input": arguments}));
    event(
        &mut rig,
        "tool.updated",
        json!({"kind": "scheduled", "toolCallId": "c", "toolName": "Bash", "inputOmitted": true}),
    );
    event(&mut rig, "tool.updated", json!({"kind": "result", "toolCallId": "c", "result": {"success": true}}));
    event(&mut rig, "session.updated", json!({"taskId": "t", "toolCallId": "c", "status": "running"}));
    event(&mut rig, "turn.completed", json!({"resultType": "success"}));
    event(&mut rig, "session.updated", json!({"taskId": "t", "status": "completed", "outputTail": "built"}));
    event(&mut rig, "turn.started", json!({"inputSource": "background_task"}));
    say(&mut rig, "It built");
    assert_snapshot!(rig.transcript(), @r#"
    item c Running Command Bash "make" background
    turn completed
      text c "built"
    item c Completed Command Bash "make" background
    turn started
    item text-1 Running message
      append text-1 "It built"
    item text-1 Completed message
    turn completed
    "#);
}

#[test]
fn a_turn_that_nobody_sent_does_not_end_ours() {
    let mut rig = opened();
    rig.command(Command::Prompt(input("Go")));
    event(&mut rig, "turn.started", json!({"inputSource": "background_task"}));
    rig.deny("session/send", json!({"code": -32010, "message": "A prompt is already running for this session"}));
    say(&mut rig, "Theirs");
    assert!(!rig.transcript().contains("turn"));

    rig.grant("session/send", json!({}));
    event(&mut rig, "turn.started", json!({}));
    say(&mut rig, "Ours");
    assert!(rig.transcript().ends_with("turn completed\n"));
}

#[test]
fn words_that_cannot_steer_follow_in_the_same_turn() {
    let mut rig = running();
    rig.command(Command::Steer(input("And this")));
    rig.deny("v4/command", json!({"code": -32601, "message": "Method not found"}));
    say(&mut rig, "First");
    assert!(!rig.transcript().contains("turn"));
    assert_eq!(rig.grant("session/send", json!({}))["content"], "And this");
}

#[test]
fn a_limit_of_its_own_is_a_failure() {
    let mut rig = running();
    event(&mut rig, "turn.completed", json!({"resultType": "error_max_turns", "response": ""}));
    assert_eq!(rig.transcript(), "turn failed Unknown \"ZCode ended the turn with error_max_turns.\"\n");
}
