//! The quirks of the agents that cannot run here, where the scenarios on their fakes do not reach them.

use std::fs;

use insta::assert_snapshot;
use reins_protocol::{Access, Answer, Failure, FailureClass, RequestKind};
use serde_json::{Value, json};

use super::{antigravity, codebuddy, cursor, kiro, qoder};
use crate::drivers::acp::Acp;
use crate::drivers::acp::tests::{Agent, PROMPT, act, ask, opened, prompt, running, started, update};
use crate::drivers::rig::{Rig, recording};
use crate::{Report, ThreadError, TurnEnd};

const ANTIGRAVITY: Agent = (crate::drivers::antigravity::harness, &antigravity::Antigravity);
const CODEBUDDY: Agent = (codebuddy::harness, &codebuddy::CodeBuddy);
const CURSOR: Agent = (cursor::harness, &cursor::Cursor);
const KIRO: Agent = (kiro::harness, &kiro::Kiro);
const QODER: Agent = (qoder::harness, &qoder::Qoder);

fn say(rig: &mut Rig<Acp>, text: &str) {
    update(rig, json!({"sessionUpdate": "agent_message_chunk", "content": {"text": text}}));
}

fn request(rig: &mut Rig<Acp>, method: &str, params: Value) {
    rig.hear(json!({"id": 7, "method": method, "params": params}));
}

fn reply(answers: &[&[&str]]) -> Answer {
    Answer::Reply { answers: answers.iter().map(|words| words.iter().map(ToString::to_string).collect()).collect() }
}

fn class_of_end(rig: &Rig<Acp>) -> Option<FailureClass> {
    match rig.out.reports.last() {
        Some(Report::TurnEnded(TurnEnd::Failed(failure))) => Some(failure.class),
        Some(Report::TurnEnded(_)) => None,
        other => panic!("the turn has not ended: {other:?}"),
    }
}

#[test]
fn words_that_only_resemble_a_failure_are_a_reply() {
    for (agent, chunks) in [
        (ANTIGRAVITY, &["Take care.", "\n⚠ This hides an error.\n", "Done."][..]),
        (ANTIGRAVITY, &["\n⚠ This deletes files.\n"]),
        (CURSOR, &["It printed Error: RetriableError: oops"]),
        (CURSOR, &["\n\nError: RetriableError: oops", ", it printed."]),
        (CURSOR, &["Error: means that it failed"]),
    ] {
        let mut rig = running(agent, |_| {});
        chunks.iter().for_each(|chunk| say(&mut rig, chunk));
        rig.grant(PROMPT, json!({"stopReason": "end_turn"}));
        assert_eq!(class_of_end(&rig), None, "{chunks:?}");
        let shown = rig.transcript();
        assert!(chunks.iter().all(|chunk| shown.contains(chunk.trim())), "{shown}");
    }
}

#[test]
fn antigravity_s_cached_tokens_are_part_of_the_input() {
    let mut rig = running(ANTIGRAVITY, |_| {});
    rig.grant(PROMPT, json!({"usage": {"inputTokens": 40, "cachedReadTokens": 80, "outputTokens": 5}}));
    assert_eq!(rig.transcript(), "used in=120 cached=80 out=5\nturn completed\n");
}

#[test]
fn a_conversation_that_another_codebuddy_holds_is_neither_replaced_nor_a_login_fault() {
    let mut rig = started(CODEBUDDY, |spec| spec.resume = Some("old".into()));
    rig.grant("initialize", json!({"agentCapabilities": {"loadSession": true}}));
    rig.deny("session/load", json!({"code": -32000, "message": "Busy", "data": {"reason": "writer_occupied"}}));
    assert!(matches!(rig.out.error, Some(ThreadError::Failed(Failure { class: FailureClass::Unknown, .. }))));
}

#[test]
fn codebuddy_is_given_its_answers_before_its_permission_request_is_dismissed() {
    let mut rig = running(CODEBUDDY, |_| {});
    let questions = json!([{"question": "One?", "id": "first"}, {"question": "Two?", "multiSelect": true}]);
    let meta = json!({"codebuddy.ai/toolName": "AskUserQuestion"});
    ask(&mut rig, &json!({"toolCallId": "c", "rawInput": {"questions": questions}, "_meta": meta}));
    rig.answer(reply(&[&["a"], &["b", "c"]]));
    assert!(rig.replies().is_empty());
    let answers = json!({"first": ["a"], "q_1": ["b", "c"]});
    let expected = json!({"sessionId": "s", "toolCallId": "c", "decision": "allow", "answers": answers});
    assert_eq!(rig.grant("_codebuddy.ai/resolveInterruption", json!({"resolved": true})), expected);
    assert_eq!(rig.replies(), [json!({"outcome": {"outcome": "cancelled"}})]);
}

#[test]
fn an_older_codebuddy_asks_through_a_method_of_its_own() {
    let mut rig = running(CODEBUDDY, |_| {});
    for answer in [reply(&[&["a"]]), Answer::Refuse { reason: None }] {
        request(&mut rig, "_codebuddy.ai/question", json!({"schema": {"questions": [{"question": "One?"}]}}));
        rig.answer(answer);
    }
    let submitted = json!({"outcome": "submitted", "answers": {"q_0": ["a"]}});
    assert_eq!(rig.replies(), [submitted, json!({"outcome": "cancelled"})]);
}

#[test]
fn a_plan_is_put_to_the_user_even_with_full_access() {
    let text = json!([{"type": "content", "content": {"text": "# Dig"}}]);
    for (agent, mut call) in [
        (CODEBUDDY, json!({"rawInput": {"plan": "# Dig"}, "_meta": {"codebuddy.ai/toolName": "ExitPlanMode"}})),
        (QODER, json!({"rawInput": {}, "content": text, "_meta": {"qoder": {"toolName": "ExitPlanMode"}}})),
    ] {
        let mut rig = running(agent, |spec| spec.config.access = Access::Full);
        (call["toolCallId"], call["kind"]) = (json!("c"), json!("other"));
        ask(&mut rig, &call);
        let plan = RequestKind::Plan { plan: "# Dig".to_owned() };
        assert!(matches!(rig.out.reports.last(), Some(Report::Request { kind, .. }) if *kind == plan), "{call}");
    }
}

#[test]
fn a_read_in_another_folder_is_not_plain() {
    let project = tempfile::tempdir().unwrap();
    for (input, option) in [(json!({"command": "ls"}), "yes"), (json!({"command": "ls", "dir_path": "/"}), "no")] {
        let mut rig =
            running(QODER, |spec| (spec.config.access, spec.launch.cwd) = (Access::ReadOnly, project.path().into()));
        let meta = json!({"qoder": {"toolName": "Bash"}});
        ask(&mut rig, &json!({"toolCallId": "c", "kind": "execute", "rawInput": input, "_meta": meta}));
        // Plain reads are recognised only in a POSIX shell.
        assert_eq!(rig.replies()[0]["outcome"]["optionId"], if cfg!(unix) { option } else { "no" });
    }
}

#[test]
fn cursor_gets_its_model_as_a_flag_and_never_as_a_setting() {
    for (chosen, flag) in [("composer", "--model=composer"), ("default[]", "--model=auto")] {
        let offer = json!({"models": {"currentModelId": "composer[fast=true]"}});
        let mut rig = opened(CURSOR, offer, |spec| {
            (spec.config.model, spec.launch.args) = (Some(chosen.into()), vec!["acp".into()]);
        });
        prompt(&mut rig, "go");
        assert_eq!(rig.launch.args, [flag, "acp"]);
        assert!(rig.sent(PROMPT).is_some());
        assert!(!rig.transcript().contains("default="), "the chosen model is not Cursor's default");
    }
}

#[test]
fn cursor_s_windows_shim_gives_way_to_its_newest_whole_version() {
    let folder = tempfile::tempdir().unwrap();
    let version = |name: &str| folder.path().join("versions").join(name);
    for (name, files) in [("2026.09.30-f", 2), ("2026.10.14-a", 2), ("2026.11.01-b", 1)] {
        fs::create_dir_all(version(name)).unwrap();
        ["node.exe", "index.js"][..files].iter().for_each(|file| fs::write(version(name).join(file), "").unwrap());
    }
    let rig = started(CURSOR, |spec| spec.launch.program = folder.path().join("cursor-agent.cmd"));
    assert_eq!(rig.launch.program, version("2026.10.14-a").join("node.exe"));
    assert_eq!(rig.launch.args, [version("2026.10.14-a").join("index.js")]);
}

#[test]
fn cursor_s_notices_are_answered_and_an_unknown_request_is_refused() {
    let mut rig = running(CURSOR, |_| {});
    for method in ["cursor/task", "cursor/generate_image", "cursor/canvas"] {
        request(&mut rig, method, json!({"toolCallId": "c"}));
    }
    assert_eq!(rig.replies(), [json!({}), json!({})]);
    assert_eq!(rig.out.sent.last().unwrap()["error"]["code"], -32601);
}

#[test]
fn kiro_is_not_prompted_until_autopilot_is_off_even_if_it_has_listed_no_options() {
    let mut rig = opened(KIRO, json!({}), |spec| spec.config.model = Some("big".into()));
    prompt(&mut rig, "go");
    assert_eq!(rig.grant("session/set_config_option", json!({}))["configId"], "model");
    let refused = rig.deny("session/set_config_option", json!({"code": -32602, "message": "No such option"}));
    assert_eq!(refused, json!({"sessionId": "s", "configId": "autopilot", "value": "off"}));
    assert_eq!((rig.sent(PROMPT), class_of_end(&rig)), (None, Some(FailureClass::Unknown)));
}

#[test]
fn a_compaction_that_kiro_declines_is_a_failure() {
    let mut rig = opened(KIRO, json!({}), |_| {});
    prompt(&mut rig, "/compact");
    rig.grant("session/set_config_option", json!({}));
    rig.grant("_kiro/session/compact", json!({"success": false}));
    assert_eq!(class_of_end(&rig), Some(FailureClass::Unknown));
}

#[test]
fn qoder_s_recorded_handshake_asks_for_a_login_and_none_is_attempted() {
    let mut rig = started(QODER, |_| {});
    rig.replay(&recording("qoder/no-login", "initialize", 0), act);
    assert!(matches!(rig.out.error, Some(ThreadError::Failed(Failure { class: FailureClass::Login, .. }))));
    assert_eq!(rig.sent("authenticate"), None);
}

#[test]
fn qoder_s_errors_are_classed_past_their_codes() {
    use FailureClass::*;
    for (code, message, class) in [
        (403, r#"{"pricingUrl":"https://qoder.com/pricing"}"#, Quota),
        (403, "Forbidden", Login),
        (500, "fetch failed", Connection),
        (500, "Oops", Service),
    ] {
        let mut rig = running(QODER, |_| {});
        rig.deny(PROMPT, json!({"code": code, "message": message}));
        assert_eq!(class_of_end(&rig), Some(class), "{message}");
    }
}

#[test]
fn qoder_s_zero_counts_are_unknown_and_others_are_each_prompt_s_own() {
    let mut rig = running(QODER, |_| {});
    for count in [0, 7, 7] {
        rig.grant(PROMPT, json!({"usage": {"inputTokens": count, "outputTokens": count}}));
        prompt(&mut rig, "go");
    }
    assert_snapshot!(rig.transcript(), @r"
    turn completed
    used in=7 cached=0 out=7
    turn completed
    used in=7 cached=0 out=7
    turn completed
    ");
}
