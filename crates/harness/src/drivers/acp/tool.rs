//! One tool call, pieced together from messages that come in any order.

use std::path::Path;

use reins_protocol::{ChangeKind, FileChange, ItemStatus, ToolAction, ToolCall};
use serde_json::Value;

use super::wire::{ToolContent, ToolUpdate};
use crate::drivers::diff;

#[derive(Default)]
pub struct Tool {
    pub title: String,
    /// Some agents give the tool's name here, and a sentence later.
    pub first_title: String,
    /// Every key that any message's `_meta` had.
    pub meta: Value,
    pub kind: String,
    pub input: Value,
    pub paths: Vec<String>,
    changes: Vec<FileChange>,
    pub exit_code: Option<i32>,
    /// How it ended. The first word counts: Cline 3.0.76 announces a call as pending after it has failed.
    pub end: Option<ItemStatus>,
}

/// What one message says about a call's result.
#[derive(Default)]
pub struct Outcome {
    /// All the output so far.
    pub text: Option<String>,
    pub failed: bool,
    pub exit_code: Option<i32>,
}

impl Outcome {
    pub fn of_command(output: &str, exit_code: Option<i64>) -> Self {
        let exit_code = exit_code.and_then(|code| code.try_into().ok());
        Self { text: Some(output.to_owned()), failed: exit_code.is_some_and(|code| code != 0), exit_code }
    }
}

impl Tool {
    /// `particular` is what the harness's profile made of the raw output.
    pub fn merge(&mut self, update: ToolUpdate, particular: Option<Outcome>, project: &Path) -> Option<String> {
        let outcome = particular.unwrap_or_else(|| standard_outcome(&update));
        let ToolUpdate { title, kind, status, content, locations, raw_input, meta, .. } = update;
        if self.first_title.is_empty() {
            replace(&mut self.first_title, title.clone());
        }
        if let Value::Object(meta) = meta {
            meta.into_iter().for_each(|(key, value)| self.meta[key] = value);
        }
        replace(&mut self.title, title);
        replace(&mut self.kind, kind);
        replace(&mut self.input, raw_input);
        replace(&mut self.paths, locations.map(|all| all.into_iter().map(|location| location.path).collect()));
        // The closing update often holds only a line of text, and the diff is still what was done.
        let changes: Vec<_> = content.iter().flatten().filter_map(file_change).collect();
        replace(&mut self.changes, Some(changes).filter(|changes| !changes.is_empty()));
        // One file may be named both in full and from the project, and is still one change.
        for path in &mut self.paths {
            let same = self.changes.iter().find(|change| project.join(&change.path) == project.join(&*path));
            replace(path, same.map(|change| change.path.clone()));
        }
        self.exit_code = outcome.exit_code.or(self.exit_code);
        self.end = self.end.or(match status.as_deref() {
            Some("completed") if !outcome.failed => Some(ItemStatus::Completed),
            Some("completed" | "failed") => Some(ItemStatus::Failed),
            _ => None,
        });
        outcome.text
    }

    /// The call as the protocol's own fields describe it.
    pub fn standard_call(&self) -> ToolCall {
        let action = match self.kind.as_str() {
            "execute" => ToolAction::Command,
            "read" => ToolAction::Read,
            "search" => ToolAction::Search,
            "edit" | "delete" => ToolAction::Edit,
            "fetch" => ToolAction::Fetch,
            _ => ToolAction::Other,
        };
        let mut changes = self.changes.clone();
        if action == ToolAction::Edit {
            let kind = if self.kind == "delete" { ChangeKind::Delete } else { ChangeKind::Update };
            let without_diff = self.paths.iter().filter(|path| !self.changes.iter().any(|known| known.path == **path));
            changes.extend(without_diff.map(|path| diff::from_hunks(path, kind, "")));
        }
        let target = match action {
            // A title can be the model's description, which is not what will run.
            ToolAction::Command => self.input["command"].as_str().map(str::to_owned),
            ToolAction::Edit if !changes.is_empty() => Some(paths_of(&changes)),
            ToolAction::Read if !self.paths.is_empty() => Some(self.paths.join(", ")),
            _ => None,
        };
        let fields = match &self.input {
            Value::Object(fields) => fields.keys().filter(|name| *name != "description").count(),
            other => usize::from(!other.is_null()),
        };
        let is_shown = fields == 0 || !self.changes.is_empty() || (target.is_some() && fields == 1);
        ToolCall {
            action,
            name: if self.kind.is_empty() { "tool".to_owned() } else { self.kind.clone() },
            target: target.unwrap_or_else(|| self.title.clone()),
            input: (!is_shown).then(|| self.input.to_string()),
            changes,
            ..ToolCall::default()
        }
    }
}

pub fn paths_of(changes: &[FileChange]) -> String {
    changes.iter().map(|change| change.path.as_str()).collect::<Vec<_>>().join(", ")
}

fn replace<T>(known: &mut T, update: Option<T>) {
    if let Some(update) = update {
        *known = update;
    }
}

fn file_change(content: &ToolContent) -> Option<FileChange> {
    let ToolContent::Diff { path, old_text, new_text } = content else { return None };
    let new = new_text.as_deref().unwrap_or_default();
    Some(match old_text.as_deref() {
        None | Some("") => diff::added(path, new),
        // It may be the whole file or a fragment, so line numbers would be a guess.
        Some(old) => diff::replaced(path, old, new),
    })
}

fn standard_outcome(update: &ToolUpdate) -> Outcome {
    let raw = update.raw_output.as_ref().unwrap_or(&Value::Null);
    let raw_text = || raw.as_str().or(raw["output"].as_str()).map(str::to_owned);
    let exit_code = raw["exitCode"].as_i64().or(raw["exit_code"].as_i64()).and_then(|code| code.try_into().ok());
    Outcome {
        text: update.text().or_else(raw_text),
        // Several agents call a command that failed `completed`.
        failed: exit_code.is_some_and(|code| code != 0),
        exit_code,
    }
}
