//! What each tool does, in Reins's words.

use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, PlanStep, StepStatus, ToolAction, ToolCall};
use serde_json::Value;

use super::wire::{list, text};
use super::{Dialect, hashline};
use crate::drivers::diff;

/// A larger file is not read to preview a write.
const MAX_PREVIEW_BYTES: u64 = 1 << 20;
/// Arguments that change nothing about what a call may do. `i` is Oh My Pi's note of the model's intent.
const INCIDENTAL: [&str; 2] = ["i", "timeout"];

/// A name counts only in the harness that has the tool built in: a `task` in Pi is some extension's.
pub fn describe(dialect: Dialect, name: &str, input: &Value) -> ToolCall {
    use Dialect::{Omp, Pi};
    use ToolAction::*;
    if let Some(device) = device(dialect, name, input) {
        let content = text(&input["content"]);
        let inner = serde_json::from_str(content).unwrap_or_else(|_| Value::from(content));
        return if device.starts_with("mcp__") {
            other(device, &inner)
        } else {
            other(&format!("xd://{device}"), &inner)
        };
    }
    let (action, target, shown): (_, _, &[&str]) = match (dialect, name) {
        (_, "bash") | (Pi, "powershell") => (Command, &input["command"], &["command"]),
        (Omp, "eval") => (Command, &input["code"], &["code"]),
        (Omp, "read") if text(&input["path"]).starts_with("http") && text(&input["path"]).contains("://") => {
            (Fetch, &input["path"], &["path"])
        }
        (_, "read") => (Read, &input["path"], &["path"]),
        (_, "grep") | (Pi, "find") => (Search, &input["pattern"], &["pattern"]),
        (Pi, "ls") | (Omp, "glob") => (Search, &input["path"], &["path"]),
        (Omp, "web_search") => (Fetch, &input["query"], &["query"]),
        (Omp, "task") if list(&input["tasks"]).len() == 1 => (Subagent, &input["tasks"][0]["task"], &["tasks"]),
        (Omp, "task") => (Subagent, input["tasks"][0].get("task").unwrap_or(&input["task"]), &["task"]),
        (_, "reins_ask") => (Question, &input["questions"][0]["question"], &["questions"]),
        (_, "write" | "edit") => return edit(dialect, name, input),
        _ => return other(name, input),
    };
    let (name, target) = (name.to_owned(), text(target).to_owned());
    ToolCall { action, name, target, input: rest(input, shown), ..ToolCall::default() }
}

/// Oh My Pi calls MCP tools and its rarer ones by writing their arguments to `xd://NAME`. That edits no file.
pub fn device<'a>(dialect: Dialect, name: &str, input: &'a Value) -> Option<&'a str> {
    text(&input["path"]).strip_prefix("xd://").filter(|_| dialect == Dialect::Omp && name == "write")
}

fn other(name: &str, input: &Value) -> ToolCall {
    ToolCall { name: name.to_owned(), input: rest(input, &["i"]), ..ToolCall::default() }
}

fn rest(input: &Value, shown: &[&str]) -> Option<String> {
    let mut rest = input.clone();
    if let Value::Object(fields) = &mut rest {
        fields.retain(|name, value| {
            !value.is_null() && !shown.contains(&name.as_str()) && !INCIDENTAL.contains(&name.as_str())
        });
    }
    (!rest.is_null() && rest.as_object().is_none_or(|fields| !fields.is_empty())).then(|| rest.to_string())
}

/// An edit in a form that is not understood has no changes, so it always asks, and shows its arguments. That includes
/// one with the arguments of two forms, as there is no telling which the harness would act on.
fn edit(dialect: Dialect, name: &str, input: &Value) -> ToolCall {
    let path = text(&input["path"]);
    let has_only = |known: &[&str]| rest(input, known).is_none();
    let hunks = |old: &Value, new: &Value| Some(diff::replaced(path, old.as_str()?, new.as_str()?).diff);
    let update = |hunks: String| vec![diff::from_hunks(path, ChangeKind::Update, &hunks)];
    let (changes, shown): (_, &[&str]) = match (dialect, name) {
        (_, "write") if has_only(&["path", "content"]) => {
            (Some(vec![diff::added(path, text(&input["content"]))]), &["path", "content"])
        }
        (Dialect::Pi, "edit") if has_only(&["path", "edits"]) => {
            let pieces = list(&input["edits"]).iter().map(|edit| hunks(&edit["oldText"], &edit["newText"]));
            (pieces.collect::<Option<String>>().map(update), &["path", "edits"])
        }
        // The patch stays in view, since only it says which lines go.
        (Dialect::Omp, "edit") if input["input"].is_string() && has_only(&["input", "path", "paths"]) => {
            (hashline::changes(text(&input["input"])), &["path", "paths"])
        }
        (Dialect::Omp, "edit") if has_only(&["path", "old_string", "new_string", "replace_all"]) => {
            (hunks(&input["old_string"], &input["new_string"]).map(update), &["path", "old_string", "new_string"])
        }
        _ => (None, &[]),
    };
    let input = rest(input, if changes.is_some() { shown } else { &[] });
    let changes = changes.unwrap_or_default();
    let paths: Vec<_> = changes.iter().map(|change| change.path.as_str()).collect();
    let target = if paths.is_empty() { path.to_owned() } else { paths.join(", ") };
    ToolCall { action: ToolAction::Edit, name: name.to_owned(), target, input, changes, ..ToolCall::default() }
}

/// Tools that only keep the harness's own books. They never ask, and get no row.
pub fn is_bookkeeping(dialect: Dialect, name: &str) -> bool {
    matches!((dialect, name), (Dialect::Pi, "tool_search") | (Dialect::Omp, "todo" | "yield" | "think"))
}

/// The result of a write has no diff, so without a look at the file an overwrite would pass for a new file.
pub fn preview_write(project: &Path, call: &mut ToolCall, input: &Value) {
    if call.name != "write" || call.changes.is_empty() {
        return;
    }
    let (file, new) = (project.join(&call.target), text(&input["content"]));
    let Ok(found) = file.metadata() else { return };
    let old = (found.is_file() && found.len() <= MAX_PREVIEW_BYTES).then(|| std::fs::read_to_string(file).ok());
    call.changes = vec![match old.flatten() {
        Some(old) => diff::rewritten(&call.target, &old, new),
        None => diff::replaced(&call.target, "", new),
    }];
}

pub fn output(call: &ToolCall, result: &Value) -> String {
    let parts: Vec<_> = list(&result["content"]).iter().filter_map(|part| part["text"].as_str()).collect();
    let mut output = parts.join("\n");
    if call.action == ToolAction::Command {
        // Lines that are added for the model, last first.
        let exit = exit_code(result).map(|_| "\n\nCommand exited with code ");
        let time = result["details"].get("wallTimeMs").map(|_| "\n\nWall time: ");
        for start in [exit, time].into_iter().flatten() {
            if let Some(place) = output.rfind(start).filter(|place| !output[place + start.len()..].contains('\n')) {
                output.truncate(place);
            }
        }
        if output == "(no output)" {
            output.clear();
        }
    }
    output
}

fn exit_code(result: &Value) -> Option<i32> {
    result["structuredContent"]["exit_code"].as_i64().or(result["details"]["exitCode"].as_i64())?.try_into().ok()
}

/// Adds the exit code, and the change that an edit really made.
pub fn apply_result(call: &mut ToolCall, result: &Value) {
    let details = &result["details"];
    call.exit_code = exit_code(result).filter(|_| call.action == ToolAction::Command);
    if call.name != "edit" {
        return;
    }
    let files = details["perFileResults"].as_array().map_or(std::slice::from_ref(details), Vec::as_slice);
    let applied = match details["patch"].as_str() {
        Some(patch) => Some(vec![diff::from_hunks(&call.target, ChangeKind::Update, patch)]),
        None => files.iter().map(omp_change).collect(),
    };
    if let Some(changes) = applied.filter(|changes| !changes.is_empty()) {
        (call.changes, call.input) = (changes, None);
    }
}

/// Its `diff` is not a unified one.
fn omp_change(file: &Value) -> Option<FileChange> {
    let path = file["path"].as_str()?;
    match (file["oldText"].as_str(), file["newText"].as_str()) {
        (Some(old), _) if file["op"] == "delete" => Some(diff::deleted(path, old)),
        (_, Some(new)) if file["op"] == "create" => Some(diff::added(path, new)),
        (old, new) => Some(diff::rewritten(path, old?, new?)),
    }
}

/// From the result of Oh My Pi's `todo`.
pub fn checklist(result: &Value) -> Vec<PlanStep> {
    let step = |task: &Value| {
        let status = match task["status"].as_str()? {
            "abandoned" => return None,
            "completed" => StepStatus::Done,
            "in_progress" => StepStatus::Active,
            _ => StepStatus::Pending,
        };
        Some(PlanStep { text: task["content"].as_str()?.to_owned(), status })
    };
    list(&result["details"]["phases"]).iter().flat_map(|phase| list(&phase["tasks"])).filter_map(step).collect()
}
