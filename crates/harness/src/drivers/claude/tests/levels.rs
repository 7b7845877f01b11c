use reins_protocol::{Access, Answer};

use super::*;

fn config(access: Access, plan: bool) -> SessionConfig {
    SessionConfig { access, plan, ..spec().config }
}

/// What the hook says before Claude Code looks at its allow rules.
fn screened(config: SessionConfig, tool: &str, input: &Value) -> String {
    let mode = crate::drivers::claude::launch::permission_mode(&config);
    let (mut rig, _) = in_turn(config);
    let input = json!({"tool_name": tool, "tool_input": input, "permission_mode": mode});
    rig.hear(json!({"type": "control_request", "request_id": "hook", "request": {"subtype": "hook_callback", "input": input}}));
    rig.answered()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}

#[test]
fn the_hook_outranks_allow_rules_only_where_nothing_may_be_written() {
    for (tool, input, read_only_plan_ask) in [
        ("Bash", json!({"command": "touch a"}), ["deny", "deny", "pass"]),
        ("Bash", json!({"command": "grep -rn a src | head"}), ["pass", "pass", "pass"]),
        ("Write", json!({"file_path": "README.md"}), ["deny", "deny", "pass"]),
        ("Write", json!({"file_path": "/home/user/.claude/plans/a.md"}), ["deny", "pass", "pass"]),
        ("mcp__db__drop", json!({}), ["deny", "deny", "pass"]),
        ("Agent", json!({}), ["pass", "pass", "pass"]),
        ("Agent", json!({"isolation": "worktree"}), ["deny", "deny", "pass"]),
        ("EnterWorktree", json!({}), ["deny", "deny", "ask"]),
        ("ExitPlanMode", json!({}), ["pass", "pass", "pass"]),
    ] {
        let configs = [config(Access::ReadOnly, false), config(Access::Full, true), config(Access::Ask, false)];
        assert_eq!(configs.map(|config| screened(config, tool, &input)), read_only_plan_ask, "{tool} {input}");
    }
}

#[test]
fn each_level_answers_what_it_can() {
    let project = tempfile::tempdir().unwrap();
    let answers = |tool, input: Value| {
        Access::ALL.map(|access| {
            let (mut rig, _) = in_turn(config(access, false));
            rig.translator.project = project.path().to_owned();
            rig.ask_to_use(tool, input.clone());
            rig.answered()["behavior"].as_str().unwrap_or("ask").to_owned()
        })
    };
    assert_eq!(answers("Bash", json!({"command": "rm a"})), ["deny", "ask", "ask", "allow"]);
    assert_eq!(answers("Bash", json!({"command": "cat ../a"})), ["ask", "ask", "ask", "allow"]);
    assert_eq!(answers("Write", json!({"file_path": "a"})), ["deny", "ask", "allow", "allow"]);
    assert_eq!(answers("Write", json!({"file_path": "../a"})), ["deny", "ask", "ask", "allow"]);
    assert_eq!(answers("AskUserQuestion", json!({})), ["ask"; 4]);
}

#[test]
fn a_new_level_settles_what_waits() {
    let (mut rig, _) = in_turn(config(Access::Ask, false));
    rig.ask_to_use("Bash", json!({"command": "make"}));
    rig.transcript();
    rig.command(Command::Configure(config(Access::ReadOnly, false)));
    assert_eq!(rig.answered()["behavior"], "deny");
    assert_eq!(
        rig.asked()[0]["settings"],
        json!({"disableSkillShellExecution": true, "env": {"CLAUDE_CODE_SIMPLE": "0"}})
    );
    rig.hear(json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "call", "is_error": true}]}}));
    assert_eq!(rig.transcript(), "withdraw ask\nitem call Refused Command Bash \"make\"\n");
}

#[test]
fn an_approval_shows_what_an_overwrite_loses_and_leaves_no_rule() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("a"), "old\n").unwrap();
    let (mut rig, _) = in_turn(config(Access::Ask, false));
    rig.translator.project = project.path().to_owned();
    let input = json!({"file_path": "a", "content": "new\n"});
    rig.ask_to_use("Write", input.clone());
    rig.answer(Answer::Allow);
    assert_eq!(
        rig.transcript().lines().last().unwrap(),
        r#"request ask on=call approval Edit Write "a" | Update a +1 -1 "@@ -1 +1 @@\n-old\n+new\n" scope="edit a""#
    );
    assert_eq!(rig.answered(), json!({"behavior": "allow", "updatedInput": input}));
}

#[test]
fn an_approved_plan_returns_to_the_level_and_no_laxer_mode() {
    let (mut rig, _) = in_turn(config(Access::Ask, true));
    rig.ask_to_use("ExitPlanMode", json!({"plan": "# Plan"}));
    rig.answer(Answer::Allow);
    assert_eq!(
        rig.answered()["updatedPermissions"],
        json!([{"type": "setMode", "mode": "default", "destination": "session"}])
    );
    assert!(rig.transcript().ends_with("plan mode false\n"));
    rig.asked();
    rig.hear(json!({"type": "system", "subtype": "status", "permissionMode": "acceptEdits"}));
    assert_eq!(rig.asked(), [json!({"subtype": "set_permission_mode", "mode": "default"})]);
}
