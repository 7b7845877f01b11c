//! What each of OpenClaw's tools does, in Reins's words.

use std::fs;
use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, ToolAction, ToolCall};
use serde_json::Value;

use super::options::list;
use crate::drivers::acp::patch;
use crate::drivers::claude::tools::text;
use crate::drivers::diff;

pub const CHECKLIST: &str = "progress_card";
/// Calls a tool that was found by searching. That call is reported too, and held by the plugin too.
pub const WRAPPER: &str = "tool_call";
/// A larger file is not read to preview an edit.
const MAX_PREVIEW_BYTES: u64 = 1 << 20;
/// A command's other arguments, such as its folder and variables, change what it does.
const PLAIN_COMMAND: [&str; 3] = ["command", "title", "timeoutSeconds"];

pub fn describe(project: &Path, name: &str, args: &Value) -> ToolCall {
    use ToolAction::*;
    let (action, target) = match name {
        "exec" => (Command, text(&args["command"])),
        "read" => (Read, text(&args["path"])),
        "view_image" if args["paths"].is_null() => (Read, text(&args["path"])),
        "ls" => (Read, args["path"].as_str().unwrap_or(".")),
        "write" | "edit" => (Edit, text(&args["path"])),
        "apply_patch" => (Edit, ""),
        "web_fetch" => (Fetch, text(&args["url"])),
        "web_search" => (Fetch, text(&args["query"])),
        "ask_user" => (Question, text(&args["questions"][0]["question"])),
        _ => (Other, ""),
    };
    let changes = match name {
        "write" => vec![written(project, target, text(&args["content"]))],
        "edit" => {
            let hunks = |edit: &Value| diff::replaced(target, text(&edit["oldText"]), text(&edit["newText"])).diff;
            vec![diff::from_hunks(target, ChangeKind::Update, &list(&args["edits"]).map(hunks).collect::<String>())]
        }
        "apply_patch" => patch::changes(text(&args["input"])),
        _ => Vec::new(),
    };
    let mut names = args.as_object().into_iter().flat_map(|args| args.keys());
    let is_shown = match action {
        Command => names.all(|name| PLAIN_COMMAND.contains(&name.as_str())),
        Edit => !changes.is_empty(),
        Other => names.next().is_none(),
        _ => !target.is_empty(),
    };
    ToolCall {
        action,
        name: name.to_owned(),
        target: changes.first().map_or(target, |change| &change.path).to_owned(),
        input: (!is_shown).then(|| args.to_string()),
        changes,
        ..ToolCall::default()
    }
}

/// OpenClaw rewrites such a path before it uses it, so it may lead somewhere else than it seems to.
pub fn has_disguised_path(call: &ToolCall) -> bool {
    let read = (call.action == ToolAction::Read).then_some(&call.target);
    let mut paths = call.changes.iter().map(|change| &change.path).chain(read);
    paths.any(|path| {
        path.starts_with('@') || path.trim() != path || path.contains("://") || path.contains("</arg_value>")
    })
}

fn written(project: &Path, path: &str, content: &str) -> FileChange {
    let file = project.join(path);
    let Ok(found) = file.metadata() else { return diff::added(path, content) };
    match (found.is_file() && found.len() <= MAX_PREVIEW_BYTES).then(|| fs::read_to_string(file).ok()).flatten() {
        Some(old) => diff::rewritten(path, &old, content),
        None => diff::replaced(path, "", content),
    }
}
