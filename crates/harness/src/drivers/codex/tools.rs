//! Describes Codex's tool calls.

use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, ToolAction, ToolCall};
use serde_json::{Value, json};

use super::wire::{Body, Change};
use crate::drivers::diff;

/// The call and its whole output, if this item is a tool call.
pub fn describe(body: Body, project: &Path) -> Option<(ToolCall, Option<String>)> {
    Some(match body {
        Body::CommandExecution { command: line, cwd, aggregated_output, exit_code } => {
            (ToolCall { exit_code, ..command(&line, cwd.as_deref(), project) }, aggregated_output)
        }
        Body::FileChange { changes } => (patch(changes), None),
        Body::McpToolCall { server, tool, arguments, result, error } => {
            let parts = result["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
            let output = error.map_or_else(|| parts.collect::<Vec<_>>().join("\n"), |error| error.message);
            (mcp(&server, &tool, &arguments), Some(output))
        }
        Body::WebSearch { query } => (call(ToolAction::Fetch, "web_search", query.unwrap_or_default()), None),
        Body::ImageView { path } => (call(ToolAction::Read, "view_image", path), None),
        Body::ImageGeneration { saved_path } => {
            (call(ToolAction::Other, "image_generation", saved_path.unwrap_or_default()), None)
        }
        _ => return None,
    })
}

fn call(action: ToolAction, name: &str, target: String) -> ToolCall {
    ToolCall { action, name: name.to_owned(), target, ..ToolCall::default() }
}

pub fn command(line: &str, cwd: Option<&str>, project: &Path) -> ToolCall {
    let elsewhere = cwd.filter(|cwd| Path::new(cwd) != project);
    ToolCall {
        input: elsewhere.map(|cwd| json!({"cwd": cwd}).to_string()),
        ..call(ToolAction::Command, "shell", script(line).unwrap_or_else(|| line.to_owned()))
    }
}

/// Takes off Codex's `/bin/bash -lc`. The model can name any program as the shell, and that must stay in sight.
fn script(line: &str) -> Option<String> {
    const FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
    let [shell, flag, script] = <[String; 3]>::try_from(shlex::split(line)?).ok()?;
    let (folder, name) = shell.rsplit_once('/')?;
    let is_system_shell = FOLDERS.contains(&folder) && matches!(name, "bash" | "zsh" | "sh");
    (is_system_shell && matches!(flag.as_str(), "-lc" | "-c")).then_some(script)
}

pub fn patch(changes: Vec<Change>) -> ToolCall {
    let changes: Vec<FileChange> = changes.into_iter().flat_map(file_changes).collect();
    let paths: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
    let target = paths.join(", ");
    ToolCall { changes, ..call(ToolAction::Edit, "apply_patch", target) }
}

fn file_changes(Change { path, kind, diff: text }: Change) -> Vec<FileChange> {
    match (kind.name.as_str(), kind.move_path) {
        // For these two, `diff` is the bare content.
        ("add", _) => vec![diff::added(&path, &text)],
        ("delete", _) => vec![diff::deleted(&path, &text)],
        // Both ends of a move are listed, so that the access level sees both.
        (_, Some(destination)) => {
            let hunks = text.strip_suffix(&format!("\n\nMoved to: {destination}")).unwrap_or(&text);
            vec![diff::deleted(&path, ""), diff::from_hunks(&destination, ChangeKind::Add, hunks)]
        }
        (_, None) => vec![diff::from_hunks(&path, ChangeKind::Update, &text)],
    }
}

pub fn mcp(server: &str, tool: &str, arguments: &Value) -> ToolCall {
    ToolCall {
        input: (!arguments.is_null()).then(|| arguments.to_string()),
        ..call(ToolAction::Other, &format!("{server}.{tool}"), String::new())
    }
}
