use insta::assert_snapshot;
use reins_protocol::Answer;
use serde_json::Value;

use super::*;
use crate::drivers::rig::{RECORDED_PROJECT, Rig, input, recording, spec};

pub const PROMPT: &str = "session/prompt";

/// The row and profile of the agent that a test drives.
pub(super) type Agent = (fn() -> Harness, &'static dyn Profile);

const ANY: Agent = (|| plain(&"any".into(), "any", &["--acp"]), &profile::Standard);
const CLINE: Agent = (profiles::cline::harness, &profiles::cline::Cline);

pub(super) fn started((row, profile): Agent, adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Acp> {
    let mut spec = spec(&row(), RECORDED_PROJECT);
    adjust(&mut spec);
    Rig::start(Acp::new(profile, &spec), spec)
}

/// `offer` is the result of `session/new`, less the id.
pub(super) fn opened(agent: Agent, offer: Value, adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Acp> {
    let mut rig = started(agent, adjust);
    rig.grant("initialize", json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}));
    let mut result = offer;
    result["sessionId"] = json!("s");
    rig.grant("session/new", result);
    rig
}

/// Sends a prompt, and agrees to the mode that the profile wants first.
pub(super) fn prompt(rig: &mut Rig<Acp>, text: &str) {
    rig.command(Command::Prompt(input(text)));
    if rig.out.sent.iter().any(|message| message["method"] == "session/set_mode") {
        rig.grant("session/set_mode", json!({}));
    }
}

pub(super) fn running(agent: Agent, adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<Acp> {
    let mut rig = opened(agent, json!({}), adjust);
    prompt(&mut rig, "go");
    rig.transcript();
    rig
}

/// What the agent made of a recording, such as `cline/edit`.
pub(super) fn replayed(agent: Agent, name: &str) -> String {
    let mut rig = opened(agent, json!({}), |_| {});
    rig.transcript();
    rig.replay(&recording(name, "initialize", 0), act);
    rig.transcript()
}

/// Starts the new process that the translator asks for, and returns the parameters of its `opener`.
pub(super) fn restart(rig: &mut Rig<Acp>, opener: &str) -> Value {
    assert!(rig.translator.must_restart() && rig.sent(PROMPT).is_none());
    rig.launch = rig.translator.launch.clone();
    rig.translator.start(&mut rig.launch, &mut rig.out);
    rig.grant("initialize", json!({"agentCapabilities": {"loadSession": true}}));
    rig.grant(opener, json!({"sessionId": "s", "models": {"currentModelId": "m"}}))
}

pub(super) fn ask(rig: &mut Rig<Acp>, call: &Value) {
    let options = [("always", "allow_always"), ("yes", "allow_once"), ("no", "reject_once")];
    let options = options.map(|(id, kind)| json!({"optionId": id, "kind": kind}));
    rig.hear(
        json!({"id": 0, "method": "session/request_permission", "params": {"toolCall": call, "options": options}}),
    );
}

fn cline_call(name: &str, input: Value) -> Value {
    json!({"toolCallId": "c", "title": format!("{name}: …"), "rawInput": input})
}

pub(super) fn update(rig: &mut Rig<Acp>, update: Value) {
    rig.hear(json!({"method": "session/update", "params": {"update": update}}));
}

pub(super) fn act(rig: &mut Rig<Acp>, message: &Value) {
    match (message["method"].as_str(), message["result"]["outcome"]["optionId"].as_str()) {
        (Some(PROMPT), _) => prompt(rig, "go"),
        (Some("session/cancel"), _) => rig.command(Command::Cancel),
        (None, Some(option)) if option.contains("allow") || option.starts_with("proceed") => rig.answer(Answer::Allow),
        (None, Some(_)) => rig.answer(Answer::Refuse { reason: None }),
        _ => {}
    }
}

#[test]
fn recordings_read_as_they_should() {
    for (agent, names) in [
        ("cline", &["shell", "edit", "editor-model-load", "permission", "cancel", "dropped"][..]),
        ("grok", &["shell", "permission"]),
        ("hermes", &["edit", "plan"]),
        ("copilot", &["edit"]),
    ] {
        for name in names {
            let driven_as = if agent == "cline" { CLINE } else { ANY };
            assert_snapshot!(format!("{agent}_{name}"), replayed(driven_as, &format!("{agent}/{name}")));
        }
    }
}

#[test]
fn cline_starts_without_its_daemon_and_offers_its_models() {
    let mut rig = started(CLINE, |_| {});
    assert_eq!(rig.launch.env.get("CLINE_SESSION_BACKEND_MODE").unwrap(), "local");
    rig.replay(&recording("cline/handshake", "initialize", 0), act);
    assert!(rig.transcript().ends_with("options models=[gpt-4o()] commands=[] default=gpt-4o\n"));
    assert!(!rig.translator.settings.options.capabilities.images);
}

#[test]
fn a_missing_login_is_named() {
    let mut rig = started(CLINE, |_| {});
    rig.replay(&recording("cline/no-login", "initialize", 0), act);
    let message = "Authentication required: Call authenticate before starting a session";
    assert_eq!(rig.out.error, Some(ThreadError::Failed(Failure::new(FailureClass::Login, message))));
}

#[test]
fn a_resume_hides_the_replayed_history_and_sets_the_model_again() {
    let mut rig = started(CLINE, |spec| (spec.resume, spec.config.model) = (Some("old".into()), Some("big".into())));
    rig.grant("initialize", json!({"agentCapabilities": {"loadSession": true}}));
    update(&mut rig, json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "long ago"}}));
    update(&mut rig, json!({"sessionUpdate": "tool_call", "toolCallId": "c"}));
    rig.grant("session/load", Value::Null);
    assert_eq!(rig.transcript(), "opened old\noptions models=[] commands=[]\n");
    rig.command(Command::Prompt(input("go")));
    assert_eq!(rig.sent(PROMPT), None);
    assert_eq!(rig.grant("session/set_model", json!({})), json!({"sessionId": "old", "modelId": "big"}));
    assert!(rig.sent(PROMPT).is_some());
}

#[test]
fn a_thread_that_is_gone_or_cannot_be_loaded_is_replaced() {
    let mut rig = started(ANY, |spec| spec.resume = Some("old".into()));
    rig.grant("initialize", json!({}));
    assert!(matches!(rig.out.error, Some(ThreadError::CannotResume(_))));

    let mut rig = started(ANY, |spec| spec.resume = Some("old".into()));
    rig.grant("initialize", json!({"agentCapabilities": {"sessionCapabilities": {"resume": {}}}}));
    rig.deny("session/resume", json!({"code": -32002, "message": "Resource not found"}));
    assert_eq!(rig.out.error, Some(ThreadError::CannotResume("Resource not found".into())));
}

#[test]
fn an_agent_is_put_in_its_asking_mode_and_given_its_effort() {
    let offer = json!({
        "modes": {"currentModeId": "auto", "availableModes": [{"id": "auto"}, {"id": "default"}]},
        "configOptions": [{"id": "think", "category": "thought_level", "options": [{"options": [{"value": "high"}]}]}],
    });
    let mut rig = opened(ANY, offer, |spec| spec.config.effort = Some("high".into()));
    rig.command(Command::Prompt(input("go")));
    assert_eq!(rig.grant("session/set_mode", json!({}))["modeId"], "default");
    let params = rig.grant("session/set_config_option", json!({}));
    assert_eq!(params, json!({"sessionId": "s", "configId": "think", "value": "high"}));
    assert!(rig.sent(PROMPT).is_some());
}

#[test]
fn a_reason_follows_as_a_prompt_within_the_turn() {
    let mut rig = running(ANY, |_| {});
    ask(&mut rig, &json!({"toolCallId": "c", "title": "rm a", "kind": "execute"}));
    rig.answer(Answer::Refuse { reason: Some("keep it".into()) });
    rig.transcript();
    rig.grant(PROMPT, json!({"stopReason": "cancelled"}));
    let params = rig.grant(PROMPT, json!({"stopReason": "end_turn"}));
    assert_eq!(params["prompt"], json!([{"type": "text", "text": "I refused the tool call \"rm a\": keep it"}]));
    assert_eq!(rig.transcript(), "turn completed\n");
}

#[test]
fn cline_is_interrupted_so_that_it_hears_the_reason_at_once() {
    let mut rig = running(CLINE, |_| {});
    ask(&mut rig, &cline_call("run_commands", json!({"commands": ["rm a"]})));
    rig.answer(Answer::Refuse { reason: Some("keep it".into()) });
    rig.transcript();
    assert!(rig.sent("session/cancel").is_some());
    rig.grant(PROMPT, json!({"stopReason": "cancelled"}));
    ask(&mut rig, &json!({"toolCallId": "next"}));
    assert!(rig.sent(PROMPT).is_some() && rig.transcript().contains("approval"));
}

#[test]
fn a_cancel_answers_open_requests_and_restarts_an_agent_that_it_broke() {
    let mut rig = running(ANY, |_| {});
    ask(&mut rig, &json!({"toolCallId": "c"}));
    rig.transcript();
    rig.command(Command::Cancel);
    assert_eq!(rig.replies(), [json!({"outcome": {"outcome": "cancelled"}})]);
    rig.deny(PROMPT, json!({"code": -32603, "message": "Internal error"}));
    assert_eq!((rig.transcript().as_str(), rig.translator.must_restart()), ("turn cancelled\n", false));

    rig.command(Command::Prompt(input("again")));
    assert_eq!(restart(&mut rig, "session/load")["sessionId"], "s");
    assert_eq!(rig.grant(PROMPT, json!({}))["prompt"][0]["text"], "again");
}

#[cfg(unix)]
#[test]
fn each_level_holds() {
    let project = tempfile::tempdir().unwrap();
    let outcomes = |agent: Agent, call: Value| {
        Access::ALL.map(|access| {
            let mut rig =
                running(agent, |spec| (spec.launch.cwd, spec.config.access) = (project.path().into(), access));
            ask(&mut rig, &call);
            rig.replies().first().and_then(|reply| reply["outcome"]["optionId"].as_str()).unwrap_or("asks").to_owned()
        })
    };
    let of_cline = |name, input| outcomes(CLINE, cline_call(name, input));
    let (writes, leaves) = (["no", "asks", "asks", "yes"], ["asks", "asks", "asks", "yes"]);
    assert_eq!(of_cline("run_commands", json!({"commands": ["ls", "pwd"]})), ["yes"; 4]);
    assert_eq!(of_cline("run_commands", json!({"commands": ["ls", "touch a"]})), writes);
    assert_eq!(of_cline("run_commands", json!({"commands": ["ls"], "command": "touch a"})), writes);
    assert_eq!(of_cline("read_files", json!({"files": [{"path": "a"}]})), ["yes"; 4]);
    assert_eq!(of_cline("read_files", json!({"files": [{"path": "a"}, {"path": "/etc/hosts"}]})), leaves);
    assert_eq!(of_cline("editor", json!({"path": "a", "new_text": "x"})), ["no", "asks", "yes", "yes"]);
    assert_eq!(of_cline("apply_patch", json!({"input": "*** Update File: a\n*** Move to: ../a\n@@\n-1\n+2"})), writes);
    assert_eq!(of_cline("spawn_agent", json!({"task": "edit"})), ["no", "no", "no", "yes"]);
    assert_eq!(outcomes(ANY, json!({"kind": "read", "title": "Read a secret"})), leaves);
    assert_eq!(outcomes(ANY, json!({"kind": "edit", "locations": [{"path": "a"}]})), ["no", "asks", "yes", "yes"]);
    assert_eq!(outcomes(ANY, json!({"kind": "edit", "title": "Edit something"})), writes);
}

#[test]
fn the_model_hears_when_plan_mode_begins_and_ends() {
    let mut rig = running(CLINE, |spec| (spec.config.plan, spec.config.access) = (true, Access::Full));
    ask(&mut rig, &cline_call("run_commands", json!({"commands": ["touch a"]})));
    assert!(rig.transcript().ends_with("item tool-1 Refused Command run_commands \"touch a\"\n"));
    let note = rig.grant(PROMPT, json!({}))["prompt"][1]["text"].to_string();
    assert!(note.contains("plan mode"), "{note}");
    rig.command(Command::Configure(SessionConfig::new("cline".into())));
    rig.command(Command::Prompt(input("go")));
    assert_eq!(rig.grant(PROMPT, json!({}))["prompt"][1]["text"], "This session may now edit files and run commands.");
}

#[test]
fn running_totals_become_what_each_turn_used() {
    let mut rig = opened(ANY, json!({}), |_| {});
    rig.transcript();
    for (tokens, cost) in [(100, 0.5), (250, 0.75)] {
        rig.command(Command::Prompt(input("go")));
        let cost = json!({"amount": cost, "currency": "USD"});
        update(&mut rig, json!({"sessionUpdate": "usage_update", "used": tokens, "size": 1000, "cost": cost}));
        rig.grant(PROMPT, json!({"usage": {"inputTokens": tokens, "outputTokens": tokens / 10}}));
    }
    let second = "context 250/1000\nused in=0 cached=0 out=0 $0.250000\nused in=150 cached=0 out=15\nturn completed\n";
    assert!(rig.transcript().ends_with(second));
}

#[test]
fn every_shape_of_error_gets_its_class() {
    use FailureClass::*;
    for (code, message, data, class, shown) in [
        (-32603, "Internal error", json!({"details": "401 bad key"}), Login, "401 bad key"),
        (-32603, "Internal error", json!({"message": "boom", "http_status": 500}), Service, "boom"),
        (429, "Wait", json!("a minute"), Quota, "Wait: a minute"),
        (-32603, "Internal error: Rate limit", json!({"message": "Rate limit"}), Quota, "Rate limit"),
    ] {
        assert_eq!(failure(&RpcError { code: Some(code), message: message.into(), data }), Failure::new(class, shown));
    }
}

#[test]
fn rubbish_is_skipped_and_an_unknown_request_gets_an_error() {
    let mut rig = running(ANY, |_| {});
    rig.translator.line(b"Allow this? [y/N] \xff", &mut rig.out);
    update(&mut rig, json!({"sessionUpdate": "hologram"}));
    update(&mut rig, json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "audio"}}));
    rig.hear(json!({"id": "x", "method": "craft/drainMidTurnQueue"}));
    assert_eq!(rig.out.sent.last().unwrap()["error"]["code"], -32601);
    assert_eq!(rig.transcript(), "");
}
