//! Opening, prompting and stopping.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reins_protocol::{Access, Failure, FailureClass};

use super::super::launch::{arguments, explain_exit, lost_thread, no_models};
use super::*;
use crate::drivers::stdio::Translator;
use crate::{Input, Report, ThreadError};

#[test]
fn a_harness_without_the_extension_is_never_opened() {
    let mut rig = Rig::unopened(Dialect::Omp, spec(Dialect::Omp, RECORDED_PROJECT));
    // A project's prompt file can have the name.
    rig.succeed("get_available_commands", json!({"commands": [{"name": "reins-context", "source": "file"}]}));
    assert!(matches!(&rig.out.error, Some(ThreadError::Failed(failure)) if failure.message.contains("extension")));
    assert_eq!(rig.sent_types(), ["negotiate_protocol", "set_subagent_subscription"]);
    assert_eq!(rig.out.reports, []);
}

#[test]
fn an_error_without_an_id_is_matched_by_its_command() {
    let mut rig = Rig::unopened(Dialect::Omp, spec(Dialect::Omp, RECORDED_PROJECT));
    rig.fail(&json!({"type": "negotiate_protocol"}), "Unknown command");
    assert_eq!(rig.out.error, None);
    rig.fail(&json!({"type": "get_available_commands"}), "Unknown command");
    assert_eq!(rig.out.error, Some(ThreadError::Failed(Failure::new(FailureClass::Unknown, "Unknown command"))));
}

#[test]
fn models_are_offered_with_the_efforts_that_they_have() {
    let mut mapped = model("other", "one");
    mapped["thinkingLevelMap"] = json!({"minimal": null, "max": "max"});
    let mut rig = Rig::unopened(Dialect::Pi, spec(Dialect::Pi, RECORDED_PROJECT));
    rig.shake_hands(&[model("lab", "one"), mapped, json!({"provider": "lab", "id": "plain"})]);
    assert_eq!(
        rig.transcript(),
        "options models=[lab/one(off minimal low medium high), other/one(off low medium high max), lab/plain()] \
        commands=[compact, hello] default=lab/one\nopened T\n"
    );
}

#[test]
fn no_models_means_signed_out() {
    let mut rig = Rig::unopened(Dialect::Pi, spec(Dialect::Pi, RECORDED_PROJECT));
    rig.shake_hands(&[]);
    assert_eq!(rig.out.error, Some(no_models()));
    assert_eq!(explain_exit(exit("No models available.\n\nOr create models.yml"), None), no_models());
}

#[test]
fn a_lost_conversation_is_not_taken_for_a_resumed_one() {
    let resumed = ThreadSpec { resume: Some("T".into()), ..spec(Dialect::Pi, RECORDED_PROJECT) };
    let mut rig = Rig::unopened(Dialect::Pi, resumed);
    rig.shake_hands(&[model("lab", "one")]);
    assert_eq!((rig.out.error, rig.out.reports), (Some(lost_thread()), vec![]));

    assert_eq!(explain_exit(exit("Session \"T\" not found.\nRun omp --resume"), Some("T")), lost_thread());
    assert_eq!(explain_exit(exit("Model \"x\" not found"), Some("T")), exit("Model \"x\" not found"));
}

fn exit(stderr: &str) -> ThreadError {
    ThreadError::Failed(Failure { stderr: Some(stderr.into()), ..Failure::new(FailureClass::Unknown, "It ended") })
}

#[test]
fn language_servers_need_full_access() {
    let has_them = |access| {
        let mut spec = spec(Dialect::Omp, RECORDED_PROJECT);
        spec.config.access = access;
        !arguments(Dialect::Omp, &spec, Path::new("files")).contains(&"--no-lsp".into())
    };
    assert_eq!(Access::ALL.map(has_them), [false, false, false, true]);
}

#[test]
fn a_prompt_waits_for_its_model_effort_and_packet() {
    let mut rig = Rig::open(Dialect::Omp);
    rig.configure(|config| config.model = Some("two".into()));
    rig.command(Command::Prompt(Input { packet: Some("@a.txt\nearlier".into()), ..input("/hello") }));
    assert_eq!(rig.sent_types(), ["set_model"]);
    assert_eq!(rig.succeed("set_model", model("other", "two"))["provider"], "other");
    assert_eq!(rig.succeed("set_thinking_level", Value::Null)["level"], "medium");

    let packet = rig.succeed("prompt", Value::Null);
    assert_eq!(packet["message"], r#"/reins-context "@a.txt\nearlier""#);
    assert_eq!(rig.sent_types(), [""; 0]);
    rig.hear(json!({"type": "prompt_result", "id": packet["id"], "agentInvoked": false}));
    let prompt = rig.take("prompt").unwrap();
    assert_eq!((&prompt["message"], &prompt["streamingBehavior"]), (&json!("/hello"), &json!("steer")));
    assert_eq!(rig.transcript(), "");
}

#[test]
fn a_prompt_is_not_sent_to_another_model_than_the_chosen_one() {
    let mut rig = Rig::open(Dialect::Pi);
    rig.configure(|config| config.model = Some("lab/nope".into()));
    for _ in 0..2 {
        rig.command(Command::Prompt(input("Go")));
        let sent = rig.take("set_model").unwrap();
        rig.fail(&sent, "Model not found: lab/nope");
        assert_eq!(rig.sent_types(), [""; 0]);
        assert!(rig.transcript().starts_with("turn failed Unknown \"Model not found: lab/nope. Choose"));
    }
}

#[test]
fn a_command_that_starts_no_run_ends_its_turn() {
    let mut rig = Rig::open(Dialect::Pi);
    rig.command(Command::Prompt(input("/hello")));
    rig.hear(json!({"type": "extension_ui_request", "id": "N", "method": "notify", "message": "hello you"}));
    rig.succeed("prompt", json!({"disposition": "handled"}));
    rig.succeed("get_state", json!({"sessionId": "U"}));
    assert_eq!(
        rig.transcript(),
        "item note1 Running message\n  text note1 \"    hello you\"\nitem note1 Completed message\n\
        turn completed\nopened U\n"
    );
    assert_eq!(rig.sent_types(), [""; 0]);
}

#[test]
fn a_prompt_that_was_accepted_can_still_fail() {
    let mut rig = Rig::open(Dialect::Omp);
    rig.command(Command::Prompt(input("Go")));
    let sent = rig.succeed("prompt", Value::Null);
    rig.fail(&sent, "No API key found for lab");
    assert_eq!(rig.transcript(), "turn failed Login \"No API key found for lab\"\n");
}

#[test]
fn compact_is_a_command_and_its_tokens_count_once() {
    let mut rig = Rig::open(Dialect::Pi);
    rig.command(Command::Prompt(input("/compact the tests")));
    let result = json!({"usage": {"input": 10, "cacheRead": 5, "cacheWrite": 1, "output": 2}});
    rig.hear(json!({"type": "compaction_start"}));
    rig.hear(json!({"type": "compaction_end", "result": result}));
    assert_eq!(rig.succeed("compact", result)["customInstructions"], "the tests");
    assert_eq!(
        rig.transcript(),
        "item compaction1 Running notice Compaction\nused in=16 cached=5 out=2\n\
        item compaction1 Completed notice Compaction\nturn completed\n"
    );
}

#[test]
fn a_stop_clears_the_queue_and_dismisses_dialogs() {
    let mut rig = Rig::open(Dialect::Pi).in_a_run();
    rig.calls("bash", json!({"command": "make"}));
    rig.command(Command::Cancel);
    assert_eq!(rig.sent_types(), ["clear_queue", "abort", "extension_ui_response"]);
    assert_eq!(rig.answered(), Some(json!({"cancelled": true})));
    rig.calls("bash", json!({"command": "ls"}));
    assert_eq!(rig.answered(), Some(json!({"cancelled": true})));
}

#[test]
fn a_run_for_an_unread_steer_is_stopped_too() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    rig.command(Command::Steer(input("Also")));
    rig.command(Command::Cancel);
    rig.succeed("prompt", Value::Null);
    rig.hear(json!({"type": "agent_end", "isTerminal": true}));
    rig.succeed("abort", Value::Null);
    rig.succeed("get_state", json!({"isStreaming": false, "queuedMessageCount": 1}));
    assert_eq!((rig.sent_types(), rig.out.wake_after.is_some()), (vec![], true));

    rig.translator.wake(&mut rig.out);
    rig.succeed("get_state", json!({"isStreaming": true}));
    rig.succeed("abort", Value::Null);
    assert_eq!(rig.transcript(), "");
    rig.succeed("get_state", state());
    assert_eq!(rig.transcript(), "turn cancelled\n");
}

#[test]
fn a_stop_that_overtakes_its_prompt_is_sent_again() {
    let mut rig = Rig::open(Dialect::Pi);
    rig.command(Command::Prompt(input("Go")));
    rig.command(Command::Cancel);
    rig.succeed("abort", Value::Null);
    rig.succeed("prompt", json!({"disposition": "started"}));
    rig.succeed("get_state", json!({"isStreaming": true}));
    rig.succeed("abort", Value::Null);
    rig.succeed("get_state", state());
    assert_eq!(rig.transcript(), "turn cancelled\n");
}

#[test]
fn a_late_steer_begins_a_turn() {
    let mut rig = Rig::open(Dialect::Pi);
    rig.command(Command::Steer(input("Also")));
    assert_eq!((rig.sent_types(), &rig.out.reports[..]), (vec!["prompt"], &[Report::TurnStarted][..]));
}

#[test]
fn a_long_line_is_joined_from_its_chunks() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    let line = json!({"type": "notice", "level": "warning", "message": "世界"}).to_string();
    let pieces: Vec<_> = line.as_bytes().chunks(4).map(|piece| BASE64_STANDARD.encode(piece)).collect();
    for (index, data) in pieces.iter().enumerate() {
        rig.hear(json!({"type": "rpc_chunk", "index": index, "count": pieces.len(), "data": data}));
    }
    assert!(rig.transcript().contains("text note1 \"世界\""));
}

#[test]
fn rubbish_is_passed_over_and_half_a_character_does_not_hide_the_end() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    let end = br#"{"type":"agent_end","isTerminal":true,"messages":["\ud83d"]}"#;
    for line in [&b"\xff"[..], b"[]", br#"{"type":"message_end"}"#, br#"{"type":"response","id":"99"}"#, end] {
        rig.translator.line(line, &mut rig.out);
    }
    assert_eq!(rig.transcript(), "turn completed\n");
}

#[test]
fn events_of_subagents_nested_without_end_are_passed_over() {
    let nested =
        r#"{"type":"subagent_event","payload":{"id":"a","event":"#.repeat(20_000) + "{}" + &"}}".repeat(20_000);
    assert!(crate::drivers::pi::wire::parse(nested.as_bytes()).is_none());
}
