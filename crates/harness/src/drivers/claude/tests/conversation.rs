use reins_process::Environment;
use reins_protocol::Answer;

use super::*;
use crate::{Input, InputImage, ThreadError};

fn running() -> (Rig, Value) {
    in_turn(spec().config)
}

fn task(rig: &mut Rig, call: &str, kind: &str, background: bool) {
    rig.hear(json!({
        "type": "system", "subtype": "task_started", "task_id": format!("{call}-task"), "tool_use_id": call,
        "task_type": kind, "is_backgrounded": background,
    }));
}

#[test]
fn a_resumed_thread_is_told_its_mode_again_and_has_no_parent() {
    let mut spec = ThreadSpec { resume: Some("old".to_owned()), ..spec() };
    (spec.config.plan, spec.config.model) = (true, Some("--odd".to_owned()));
    spec.launch.env =
        Environment::from_vars([("CLAUDECODE", "1"), ("CLAUDE_CODE_SIMPLE", "1"), ("HOME", "/home/user")]);
    let mut rig = start(spec);
    assert!(rig.launch.args.ends_with(&["--permission-mode=plan", "--resume=old", "--model=--odd"].map(Into::into)));
    assert_eq!(
        rig.launch.env.vars().map(|(name, _)| name).collect::<Vec<_>>(),
        ["CLAUDE_CODE_ENABLE_TODO_TOOLS", "HOME"]
    );

    assert_eq!(rig.transcript(), "");
    rig.reply("initialize", json!({"subtype": "success", "response": {"commands": [{"name": "compact"}]}}));
    assert_eq!(rig.transcript(), "opened old\noptions models=[] commands=[compact]\n");
}

#[test]
fn a_thread_that_is_gone_cannot_be_resumed() {
    let mut rig = start(ThreadSpec { resume: Some("old".to_owned()), ..spec() });
    rig.hear(json!({"type": "result", "is_error": true, "errors": ["No conversation"], "startup_failure_reason": "resume_target_not_found"}));
    assert_eq!(rig.out.error, Some(ThreadError::CannotResume("No conversation".to_owned())));
    assert_eq!(rig.transcript(), "");
}

#[test]
fn only_the_packet_is_kept_from_expanding_and_its_result_ends_nothing() {
    let mut rig = start(spec());
    rig.out = Default::default();
    let images = vec![InputImage { media_type: "image/png".to_owned(), base64: "AAAA".to_owned() }];
    rig.command(Command::Prompt(Input {
        text: "see @a".to_owned(),
        images,
        packet: Some("/clear @b".to_owned()),
        ..Input::default()
    }));
    let [packet, prompt] = <[Value; 2]>::try_from(rig.out.sent.clone()).unwrap();
    let fields = |sent: &Value| json!([sent["client_composed"], sent["shouldQuery"], sent["message"]["content"]]);
    assert_eq!(fields(&packet), json!([true, false, "/clear @b"]));
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}});
    assert_eq!(fields(&prompt), json!([null, null, [image, {"type": "text", "text": "see @a"}]]));

    rig.finish(&[&packet["uuid"]]);
    assert_eq!(rig.transcript(), "");
    rig.finish(&[&prompt["uuid"]]);
    assert_eq!(rig.transcript(), "turn completed\n");
}

#[test]
fn a_steered_turn_ends_once_however_many_results_it_has() {
    let (mut rig, prompt) = running();
    let [joined, apart] = ["a", "b"].map(|text| rig.say(Command::Steer(input(text))));
    rig.hear(json!({"type": "command_lifecycle", "command_uuid": joined, "state": "completed"}));
    rig.finish(&[&prompt, &joined]);
    rig.hear(json!({"type": "result", "origin": {"kind": "task-notification"}}));
    assert_eq!(rig.transcript(), "");
    rig.finish(&[&apart]);
    let late = rig.say(Command::Steer(input("c")));
    rig.finish(&[&late]);
    assert_eq!(rig.transcript(), "turn completed\nturn started\nturn completed\n");
}

#[test]
fn a_prompt_cancelled_before_it_starts_still_ends() {
    let mut rig = start(spec());
    let prompt = rig.say(Command::Prompt(input("go")));
    rig.command(Command::Cancel);
    rig.hear(json!({"type": "command_lifecycle", "command_uuid": prompt, "state": "cancelled"}));
    assert_eq!(rig.transcript(), "opened new\nturn cancelled\n");
}

#[test]
fn cancel_stops_background_commands_and_leaves_no_request_waiting() {
    let (mut rig, _) = running();
    for (call, tool, kind) in [("server", "Bash", "local_bash"), ("helper", "Agent", "local_agent")] {
        rig.call(call, tool, json!({}));
        task(&mut rig, call, kind, true);
    }
    rig.ask_to_use("Bash", json!({"command": "make"}));
    rig.asked();
    rig.command(Command::Cancel);
    assert_eq!(
        rig.asked(),
        [
            json!({"subtype": "stop_task", "task_id": "server-task"}),
            json!({"subtype": "interrupt", "cancel_queued": true})
        ]
    );
    assert_eq!(rig.answered()["behavior"], "deny");
}

#[test]
fn output_is_polled_until_a_background_command_ends() {
    let (mut rig, prompt) = running();
    rig.call("job", "Bash", json!({"command": "make"}));
    task(&mut rig, "job", "local_bash", true);
    rig.finish(&[&prompt]);
    rig.transcript();
    for (output, total) in [("一\n", 4), ("一\n", 4), ("一\n二\n", 8), ("tail\n", 9000)] {
        rig.reply("get_task_output", json!({"response": {"output": output, "total_bytes": total}}));
        assert!(rig.out.wake_after.take().is_some());
        rig.translator.poll_tasks(&mut rig.out);
    }
    rig.hear(json!({
        "type": "system", "subtype": "task_notification", "task_id": "job-task", "status": "failed",
        "summary": "Background command \"make\" failed with exit code 2",
    }));
    for (output, total) in [("tail\n", 9000), ("tail\nend", 9003)] {
        rig.reply("get_task_output", json!({"response": {"output": output, "total_bytes": total}}));
    }
    insta::assert_snapshot!(rig.transcript(), @r#"
      append job "一\n二\n\n[…]\ntail\nend"
    item job Failed Command Bash "make" exit=2 background
    "#);
    rig.out = Default::default();
    rig.translator.poll_tasks(&mut rig.out);
    assert_eq!((rig.out.wake_after, rig.asked()), (None, vec![]));
}

#[test]
fn model_effort_and_plan_change_before_the_next_prompt() {
    let (mut rig, prompt) = running();
    let config = SessionConfig { model: Some("haiku".into()), effort: Some("low".into()), plan: true, ..spec().config };
    rig.command(Command::Configure(config));
    rig.finish(&[&prompt]);
    assert!(rig.out.sent.is_empty());
    assert!(rig.say(Command::Prompt(input("go"))).is_string());
    rig.reply("set_model", json!({"subtype": "error", "error": "unknown"}));
    assert!(rig.transcript().contains("The model was not changed: unknown"));
    assert_eq!(
        rig.asked()[1..],
        [
            json!({"subtype": "apply_flag_settings", "settings": {"effortLevel": "low"}}),
            json!({"subtype": "set_permission_mode", "mode": "plan"}),
        ]
    );
}

#[test]
fn answers_are_keyed_by_their_question() {
    let (mut rig, _) = running();
    rig.ask_to_use(
        "AskUserQuestion",
        json!({"questions": [{"question": "Which?", "multiSelect": true}, {"question": "Why?"}]}),
    );
    rig.answer(Answer::Reply { answers: vec![vec!["A".into(), "B".into()], vec!["因为".into()]] });
    assert_eq!(rig.answered()["updatedInput"]["answers"], json!({"Which?": "A, B", "Why?": "因为"}));
}

#[test]
fn a_superseded_message_is_taken_back() {
    let (mut rig, _) = running();
    rig.hear(json!({"type": "assistant", "uuid": "a", "message": {"content": [{"type": "text", "text": "No."}]}}));
    rig.transcript();
    rig.hear(json!({"type": "assistant", "supersedes": ["a"]}));
    assert_eq!(rig.transcript(), "retract text1\n");
}

#[test]
fn a_failed_connection_is_not_the_services_fault() {
    let (mut rig, _) = running();
    rig.hear(json!({"type": "assistant", "error": "server_error"}));
    rig.hear(
        json!({"type": "result", "terminal_reason": "api_error", "api_error": "connection_failed", "result": "No"}),
    );
    assert_eq!(rig.transcript(), "turn failed Connection \"No\"\n");
}

#[test]
fn rubbish_is_passed_over_and_no_request_goes_unanswered() {
    use crate::drivers::stdio::Translator;
    let (mut rig, _) = running();
    for line in [
        &b"Update available \xff"[..],
        b"",
        b"[1]",
        br#"{"type":"new","event":{"type":"content_block_delta","delta":{"text":"no"}}}"#,
        br#"{"type":"system","subtype":"new"}"#,
        br#"{"type":"assistant","message":7}"#,
        br#"{"type":"control_request","request_id":7,"request":{"subtype":"elicitation"}}"#,
        br#"{"type":"result","is_error":true,"usage":[],"errors":{},"result":"\ud83d\ude00 \\ud83d \ud83d"}"#,
    ] {
        rig.translator.line(line, &mut rig.out);
    }
    assert_eq!(rig.transcript(), "turn failed Unknown \"😀 \\\\ud83d \u{fffd}\"\n");
    let response = json!({"subtype": "error", "request_id": 7, "error": "Reins does not support \"elicitation\""});
    assert_eq!(rig.out.sent, [json!({"type": "control_response", "response": response})]);
}

#[test]
fn a_rate_limit_whose_use_is_not_given_is_unknown_and_one_that_refuses_is_spent() {
    let (mut rig, _) = running();
    for limit in [
        json!({"status": "allowed"}),
        json!({"status": "allowed", "rateLimitType": "five_hour", "resetsAt": 9}),
        json!({"status": "allowed_warning", "rateLimitType": "seven_day_opus", "utilization": 0.82}),
        json!({"status": "rejected", "rateLimitType": "overage"}),
    ] {
        rig.hear(json!({"type": "rate_limit_event", "rate_limit_info": limit}));
    }
    insta::assert_snapshot!(rig.transcript(), @r"
    limits five_hour minutes=300 resets=9000
    limits seven_day_opus label=Opus minutes=10080 used=82
    limits overage label=Overage used=100
    ");
}
