use reins_protocol::FailureClass;
use serde_json::{Value, json};

use super::steps::{Milestone, Steps};
use super::too_old_to_ask;
use crate::drivers::stdio::Outbox;
use crate::drivers::transcript::transcript;
use crate::{Report, TurnEnd};

fn play(lines: &[Value]) -> String {
    let (mut steps, mut out) = (Steps::new(1), Outbox::default());
    for line in lines {
        if let Some(Milestone::Ended(end)) = steps.line(line.to_string().as_bytes(), &mut out) {
            out.report(Report::TurnEnded(end));
        }
    }
    transcript(&out.reports)
}

fn step(index: u64, kind: &str, state: &str, mut fields: Value) -> Value {
    (fields["step_index"], fields["step_type"], fields["state"]) = (json!(index), json!(kind), json!(state));
    json!({"event": "step_update", "step_update": fields})
}

fn tool(index: u64, state: &str, info: Value) -> Value {
    step(index, "tool", state, json!({"tool_info": info}))
}

fn result(fields: Value) -> Value {
    json!({"event": "result", "result": fields})
}

#[test]
fn only_a_version_known_to_be_old_runs_without_approvals() {
    for old in ["1.5.7", "1.4.20", "0.9.9", "1.5.0-rc.1"] {
        assert_eq!(too_old_to_ask(&format!("agy v{old}\n")), Some(old));
    }
    for printed in ["1.5.8", "1.5.10", "1.10.0", "2.0.0", "", "unknown", "1 update is available"] {
        assert_eq!(too_old_to_ask(printed), None, "{printed}");
    }
}

#[test]
fn text_may_end_on_the_closing_line_and_each_step_is_counted_once() {
    let usage = json!({"input_tokens": 10, "output_tokens": 2, "cache_read_tokens": 30});
    let lines = [
        json!("Starting..."),
        json!({"event": "from_the_future"}),
        step(0, "user_input", "DONE", json!({})),
        step(1, "agent_response", "DONE", json!({"text_delta": "\n", "usage": usage})),
        step(1, "agent_response", "DONE", json!({"usage": usage})),
        step(2, "agent_response", "ACTIVE", json!({"text_delta": "O", "usage": usage})),
        step(2, "agent_response", "DONE", json!({"text_delta": "K", "usage": usage})),
        step(3, "checkpoint", "DONE", json!({})),
        result(json!({"status": "SUCCESS", "usage": {"input_tokens": 99_000}})),
    ];
    insta::assert_snapshot!(play(&lines), @r#"
    used in=40 cached=30 out=2
    item agent_response-1-2 Running message
      append agent_response-1-2 "OK"
    item agent_response-1-2 Completed message
    used in=40 cached=30 out=2
    turn completed
    "#);
}

#[test]
fn both_sets_of_tool_names_are_read() {
    let replacement = json!({"TargetFile": "a", "TargetContent": "x", "ReplacementContent": "y"});
    let lines = [
        tool(1, "ACTIVE", json!({"name": "view_file", "parameters": {"AbsolutePath": "a"}})),
        tool(2, "ACTIVE", json!({"name": "read_file", "parameters": {"Path": "a"}})),
        tool(3, "ACTIVE", json!({"name": "write_to_file", "parameters": {"TargetFile": "a", "CodeContent": "x"}})),
        tool(4, "ACTIVE", json!({"name": "write_file", "parameters": {"TargetFile": "a", "CodeContent": "x"}})),
        tool(5, "ACTIVE", json!({"name": "replace_file_content", "parameters": replacement})),
        tool(6, "ACTIVE", json!({"name": "call_mcp_tool", "parameters": {"ToolName": "t"}})),
    ];
    insta::assert_snapshot!(play(&lines), @r#"
    item tool-1-1 Running Read view_file "a"
    item tool-1-2 Running Read read_file "a"
    item tool-1-3 Running Edit write_to_file "a" | Add a +1 -0 "@@ -0,0 +1 @@\n+x\n"
    item tool-1-4 Running Edit write_file "a" | Add a +1 -0 "@@ -0,0 +1 @@\n+x\n"
    item tool-1-5 Running Edit replace_file_content "a" | Update a +1 -1 "@@\n-x\n+y\n"
    item tool-1-6 Running Other call_mcp_tool "" input={"ToolName":"t"}
    "#);
}

#[test]
fn a_refused_tool_is_shown_although_the_result_is_a_success() {
    let error = json!({"type": "TOOL_ERROR", "message": "permission check failed"});
    let lines = [
        tool(1, "ERROR", json!({"name": "run_command", "parameters": {"CommandLine": "make"}, "error": error})),
        result(json!({"status": "SUCCESS", "response": "", "denied_actions": [{"display_name": "RunCommand"}]})),
    ];
    insta::assert_snapshot!(play(&lines), @r#"
    item tool-1-1 Running Command run_command "make"
      text tool-1-1 "permission check failed"
    item tool-1-1 Refused Command run_command "make"
    item warning-1-1 Completed notice Warning
      text warning-1-1 "Antigravity's own rules refused RunCommand"
    turn completed
    "#);
}

#[test]
fn failures_get_their_class_and_a_timeout_is_one_under_either_status() {
    use FailureClass::*;
    for (fields, class) in [
        (json!({"status": "SUCCESS", "finished_reason": "print_timeout"}), Unknown),
        (json!({"status": "ERROR", "error": "authentication required"}), Login),
        (json!({"status": "ERROR", "error": "RESOURCE_EXHAUSTED (code 429): try later"}), Quota),
        (json!({"status": "ERROR", "error": "agent executor error: Error 402 depleted"}), Quota),
        (json!({"status": "ERROR", "error": {"message": "UNAVAILABLE (code 503)"}}), Service),
        (json!({"status": "CANCELED"}), Unknown),
    ] {
        let end = Steps::new(1).line(result(fields.clone()).to_string().as_bytes(), &mut Outbox::default());
        assert!(matches!(end, Some(Milestone::Ended(TurnEnd::Failed(failure))) if failure.class == class), "{fields}");
    }
}
