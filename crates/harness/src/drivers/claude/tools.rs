//! What each of Claude Code's tools does, in Reins's words.

use std::fmt::Write;
use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, ToolAction, ToolCall};
use serde_json::Value;

use crate::drivers::diff;

pub const QUESTION: &str = "AskUserQuestion";
pub const EXIT_PLAN: &str = "ExitPlanMode";
/// A larger file is not read to preview an edit.
const MAX_PREVIEW_BYTES: u64 = 1 << 20;

pub fn describe(name: &str, input: &Value) -> ToolCall {
    use ToolAction::*;
    let (action, target) = match name {
        "Bash" | "PowerShell" => (Command, &input["command"]),
        "Monitor" if input["command"].is_string() => (Command, &input["command"]),
        "Read" => (Read, &input["file_path"]),
        "Glob" | "Grep" => (Search, &input["pattern"]),
        "Edit" | "Write" => (Edit, &input["file_path"]),
        "NotebookEdit" => (Edit, &input["notebook_path"]),
        "WebFetch" => (Fetch, &input["url"]),
        "WebSearch" => (Fetch, &input["query"]),
        "Agent" | "Task" => (Subagent, &input["description"]),
        "Skill" => (Other, &input["skill"]),
        QUESTION => (Question, &input["questions"][0]["question"]),
        _ => (Other, &Value::Null),
    };
    let target = text(target).to_owned();
    let changes = match name {
        "Write" => vec![diff::added(&target, text(&input["content"]))],
        "Edit" => vec![diff::replaced(&target, text(&input["old_string"]), text(&input["new_string"]))],
        "NotebookEdit" => vec![diff::replaced(&target, "", text(&input["new_source"]))],
        _ => Vec::new(),
    };
    let arguments = input.as_object().map_or(0, |arguments| arguments.len());
    let shown = matches!(name, "Bash" | "PowerShell" | "Read" | "Edit" | "Write" | QUESTION)
        || arguments <= usize::from(!target.is_empty());
    ToolCall {
        action,
        name: name.to_owned(),
        target,
        input: (!shown).then(|| input.to_string()),
        changes,
        ..ToolCall::default()
    }
}

/// Tools that only keep Claude Code's own books, and get no row.
pub fn is_hidden(name: &str) -> bool {
    matches!(name, "ToolSearch" | "EnterPlanMode" | "TodoWrite" | "TaskCreate" | "TaskUpdate" | "TaskGet" | "TaskList")
}

/// An edit as it would change the file that is there now. A request for approval has no diff, and without the file
/// an overwrite would look like a new file.
pub fn preview(project: &Path, call: &ToolCall, input: &Value) -> Option<FileChange> {
    if !matches!(call.name.as_str(), "Edit" | "Write") {
        return None;
    }
    let path = project.join(&call.target);
    let found = path.metadata().ok()?;
    let readable = found.is_file() && found.len() <= MAX_PREVIEW_BYTES;
    let old = readable.then(|| std::fs::read_to_string(path).ok()).flatten();
    if call.name == "Write" {
        let new = text(&input["content"]);
        return Some(
            old.map_or_else(|| diff::replaced(&call.target, "", new), |old| diff::rewritten(&call.target, &old, new)),
        );
    }
    let (from, to) = (text(&input["old_string"]), text(&input["new_string"]));
    let old = old.filter(|old| !from.is_empty() && old.contains(from))?;
    let new = if input["replace_all"] == true { old.replace(from, to) } else { old.replacen(from, to, 1) };
    Some(diff::rewritten(&call.target, &old, &new))
}

/// The change that an edit really made, from its `tool_use_result`.
pub fn applied(path: &str, result: &Value) -> Option<FileChange> {
    let patch = result["structuredPatch"].as_array().filter(|patch| !patch.is_empty())?;
    let mut hunks = String::new();
    for hunk in patch {
        let [old, old_lines, new, new_lines] =
            ["oldStart", "oldLines", "newStart", "newLines"].map(|field| &hunk[field]);
        let _ = writeln!(hunks, "@@ -{old},{old_lines} +{new},{new_lines} @@");
        for line in hunk["lines"].as_array()? {
            let _ = writeln!(hunks, "{}", text(line));
        }
    }
    Some(diff::from_hunks(path, ChangeKind::Update, &hunks))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
