//! For agents whose tools have the names and arguments of Claude Code's.

use std::path::Path;

use reins_protocol::{Access, SessionConfig, ToolAction, ToolCall};

use crate::drivers::access::Verdict;
use crate::drivers::acp::tool::Tool;
use crate::drivers::claude::tools;
use crate::drivers::read_only::only_reads;

pub fn describe(name: &str, tool: &Tool) -> ToolCall {
    let (known, standard) = (tools::describe(name, &tool.input), tool.standard_call());
    let has_diff = standard.changes.iter().any(|change| !change.diff.is_empty());
    match known.action {
        // Other arguments, such as a folder, are part of what is asked.
        ToolAction::Command if !known.target.is_empty() => ToolCall { input: standard.input, ..known },
        action if action != ToolAction::Other && !known.target.is_empty() && !has_diff => known,
        _ => ToolCall { name: name.to_owned(), ..standard },
    }
}

/// The shell may have been left in another folder, so a plain read passes only where it would otherwise be refused.
pub fn verdict(name: &str, tool: &Tool, config: &SessionConfig, project: &Path) -> Option<Verdict> {
    let call = describe(name, tool);
    let is_plain = name == "Bash" && call.action == ToolAction::Command && call.input.is_none();
    let is_banned = config.plan || config.access == Access::ReadOnly;
    (is_banned && is_plain && only_reads(project, project, &call.target)).then_some(Verdict::Allow)
}
