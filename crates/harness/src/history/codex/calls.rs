//! Describes the calls in a rollout, which spells them differently from the wire.

use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, ToolAction, ToolCall, title_of};
use serde_json::Value;

use crate::drivers::codex::tools::{command, mcp};
use crate::drivers::diff;
use crate::history::fields::Fields;

/// The call and its output, if this item is a call.
pub fn of_item(item: &Fields) -> Option<(ToolCall, String)> {
    let plain = |action, name: &str, target| (call(action, name, target), String::new());
    Some(match item.word("type") {
        "CommandExecution" => {
            let call = ToolCall { exit_code: item.get("exit_code"), ..shell(&item.value("command")) };
            (call, item.text("aggregated_output"))
        }
        "FileChange" => {
            let changes = item.value("changes");
            (edit(changes.as_object()?.iter().map(|(path, change)| changed(path, change)).collect()), String::new())
        }
        "McpToolCall" => {
            let call = mcp(&item.text("server"), &item.text("tool"), &item.value("arguments"));
            (call, item.object("error").get("message").unwrap_or_else(|| item.object("result").joined("content")))
        }
        "WebSearch" => plain(ToolAction::Fetch, "web_search", item.text("query")),
        "ImageView" => plain(ToolAction::Read, "view_image", item.text("path")),
        "CollabAgentToolCall" if item.word("tool") == "spawn_agent" => {
            plain(ToolAction::Subagent, "spawn_agent", title_of(&item.text("prompt")))
        }
        "SubAgentActivity" if item.word("kind") == "started" => {
            plain(ToolAction::Subagent, "spawn_agent", item.text("agent_path"))
        }
        _ => return None,
    })
}

pub fn of_function(name: &str, arguments: &Value) -> ToolCall {
    let text = |name: &str| arguments[name].as_str().unwrap_or_default().to_owned();
    match name {
        "exec_command" => shell(&arguments["cmd"]),
        "shell" | "shell_command" => shell(&arguments["command"]),
        "apply_patch" => of_free_form(name, text("input")),
        "view_image" => call(ToolAction::Read, name, text("path")),
        "spawn_agent" => call(ToolAction::Subagent, name, title_of(&text("message"))),
        _ => ToolCall { input: Some(arguments.to_string()), ..call(ToolAction::Other, name, String::new()) },
    }
}

pub fn of_free_form(name: &str, input: String) -> ToolCall {
    if name != "apply_patch" {
        return ToolCall {
            input: Some(Value::from(input).to_string()),
            ..call(ToolAction::Other, name, String::new())
        };
    }
    let file = |section: &str| {
        let (head, body) = section.split_once('\n').unwrap_or((section, ""));
        let (kind, path) = match head.split_once(" File: ")? {
            ("Add", path) => (ChangeKind::Add, path),
            ("Delete", path) => (ChangeKind::Delete, path),
            (_, path) => (ChangeKind::Update, path),
        };
        let opening = if body.starts_with("@@") { "" } else { "@@\n" };
        Some(diff::from_hunks(path, kind, &format!("{opening}{body}\n")))
    };
    edit(input.split("\n*** ").filter_map(file).collect())
}

/// A call's output without what is added for the model, and its exit code.
pub fn outcome(output: String) -> (String, Option<i32>) {
    if let Some(wrapped) = Fields::parse(&output).filter(|wrapped| wrapped.has("metadata")) {
        return (wrapped.text("output"), wrapped.object("metadata").get("exit_code"));
    }
    let has_head = ["Chunk ID: ", "Exit code: ", "Wall time: "].iter().any(|start| output.starts_with(start));
    let Some((head, rest)) = output.split_once("\nOutput:\n").filter(|_| has_head) else { return (output, None) };
    let code = |line: &str| {
        line.strip_prefix("Exit code: ").or_else(|| line.strip_prefix("Process exited with code "))?.parse().ok()
    };
    (rest.to_owned(), head.lines().find_map(code))
}

/// A command's id and exit code, if this record's payload tells of its end.
pub fn exit_of(payload: &Fields) -> Option<(String, i32)> {
    match payload.word("type") {
        "item_completed" => {
            let item = payload.object("item");
            Some((item.text("id"), item.get("exit_code")?))
        }
        "function_call_output" => Some((payload.text("call_id"), outcome(payload.joined("output")).1?)),
        _ => None,
    }
}

fn call(action: ToolAction, name: &str, target: String) -> ToolCall {
    ToolCall { action, name: name.to_owned(), target, ..ToolCall::default() }
}

/// From a line, or a list of words.
fn shell(line: &Value) -> ToolCall {
    let words: Vec<_> = line.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let line = match words[..] {
        [] => line.as_str().unwrap_or_default().to_owned(),
        ["bash" | "zsh" | "sh", "-lc" | "-c", script] => script.to_owned(),
        _ => shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" ")),
    };
    command(&line, None, Path::new(""))
}

fn edit(changes: Vec<FileChange>) -> ToolCall {
    let target = changes.iter().map(|change| change.path.as_str()).collect::<Vec<_>>().join(", ");
    ToolCall { changes, ..call(ToolAction::Edit, "apply_patch", target) }
}

fn changed(path: &str, change: &Value) -> FileChange {
    let text = |name: &str| change[name].as_str().unwrap_or_default();
    match text("type") {
        "add" => diff::added(path, text("content")),
        "delete" => diff::deleted(path, text("content")),
        _ => diff::from_hunks(change["move_path"].as_str().unwrap_or(path), ChangeKind::Update, text("unified_diff")),
    }
}
