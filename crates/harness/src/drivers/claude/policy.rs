//! Makes the access levels hold.
//!
//! Claude Code asks about a call only when none of its own rules allows it, which is right for every level that
//! may write. Where nothing may be written, an allow rule must not count, so a hook sees every call before the rules.

use std::path::Path;

use reins_protocol::{Access, SessionConfig, ToolAction, ToolCall};
use serde_json::Value;

use super::tools;
use super::wire::HookInput;
use crate::drivers::access::{self, Verdict};
use crate::drivers::read_only;

pub fn forbids_writing(config: &SessionConfig) -> bool {
    config.plan || config.access == Access::ReadOnly
}

/// The hook's verdict, which outranks Claude Code's rules. `Allow` leaves the call to them.
pub fn screen(config: &SessionConfig, project: &Path, hook: &HookInput) -> Verdict {
    if !forbids_writing(config) {
        // Claude Code makes a branch and a folder for this unasked.
        return if hook.tool_name == "EnterWorktree" { Verdict::Ask } else { Verdict::Allow };
    }
    let mut call = tools::describe(&hook.tool_name, &hook.tool_input);
    if hook.permission_mode == "plan" && may_be_the_plan(&call) {
        return Verdict::Allow;
    }
    // A subagent's own worktree is written before it makes any call.
    if call.action == ToolAction::Subagent && !hook.tool_input["isolation"].is_null() {
        call.action = ToolAction::Other;
    }
    match judge(config, project, &call) {
        refusal @ Verdict::Refuse(_) => refusal,
        Verdict::Allow | Verdict::Ask => Verdict::Allow,
    }
}

pub fn judge(config: &SessionConfig, project: &Path, call: &ToolCall) -> Verdict {
    if forbids_writing(config) && writes_nothing(call) {
        // Claude Code may still have a reason to ask, such as a path outside the project.
        return access::judge(config, project, &ToolCall { action: ToolAction::Search, ..ToolCall::default() });
    }
    access::judge(config, project, call)
}

/// What "allow for this session" covers. An MCP tool has no target, so it is the tool with any arguments.
pub fn scope(call: &ToolCall, input: &Value) -> Option<String> {
    // Allowing a command inside the sandbox says nothing about running it outside.
    (input["dangerouslyDisableSandbox"] != true).then(|| access::scope(call))
}

fn writes_nothing(call: &ToolCall) -> bool {
    match call.name.as_str() {
        "Bash" => read_only::writes_nothing(&call.target),
        tools::QUESTION | tools::EXIT_PLAN => true,
        "Skill" | "LSP" | "ListAgents" | "TaskOutput" | "TaskStop" | "ListMcpResourcesTool" | "ReadMcpResourceTool" => {
            true
        }
        name => tools::is_hidden(name),
    }
}

/// In plan mode Claude Code writes its plan to `plans/NAME.md` unasked. It asks about any other file, even one
/// that a rule allows, and is then refused.
fn may_be_the_plan(call: &ToolCall) -> bool {
    let path = Path::new(&call.target);
    call.action == ToolAction::Edit
        && path.extension().is_some_and(|extension| extension == "md")
        && path.parent().is_some_and(|folder| folder.ends_with("plans"))
}
