//! What each of Antigravity's tools does, in Reins's words. Their names and arguments changed in version 1.5.

use reins_protocol::{ToolAction, ToolCall};
use serde_json::Value;

use crate::drivers::diff;

pub fn describe(name: &str, input: &Value) -> ToolCall {
    use ToolAction::*;
    let first = |fields: &[&str]| fields.iter().find_map(|field| input[*field].as_str());
    let (action, target) = match name {
        "run_command" => (Command, first(&["CommandLine"])),
        "view_file" | "read_file" => (Read, first(&["AbsolutePath", "Path"])),
        "write_to_file" | "write_file" | "replace_file_content" => (Edit, first(&["TargetFile", "Path"])),
        "ask_question" => (Question, input["questions"][0]["question"].as_str()),
        _ => (Other, None),
    };
    let change = target.filter(|_| action == Edit).and_then(|path| match first(&["CodeContent"]) {
        Some(content) => Some(diff::added(path, content)),
        None => Some(diff::replaced(path, first(&["TargetContent"])?, first(&["ReplacementContent"])?)),
    });
    // A command's folder, and whether it leaves the sandbox, are part of what is asked.
    let arguments = input.as_object().map_or(0, |arguments| arguments.len());
    let is_shown = change.is_some() || action == Question || arguments <= usize::from(target.is_some());
    ToolCall {
        action,
        name: name.to_owned(),
        target: target.unwrap_or_default().to_owned(),
        input: (!is_shown).then(|| input.to_string()),
        changes: Vec::from_iter(change),
        ..ToolCall::default()
    }
}
