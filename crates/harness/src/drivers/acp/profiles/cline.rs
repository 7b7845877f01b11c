//! Cline's row and profile. Remarks on its behaviour are about version 3.0.76.

use std::path::Path;

use reins_process::Launch;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, FileChange, InstructionRoute, Proof, SessionConfig, ToolAction, ToolCall,
};
use serde_json::Value;

use crate::catalog::{Harness, Vendor};
use crate::drivers::access::{Verdict, within};
use crate::drivers::acp::profile::{AfterCancel, Habits, Profile};
use crate::drivers::acp::tool::{Outcome, Tool, paths_of};
use crate::drivers::acp::{driver, patch};
use crate::drivers::diff;
use crate::drivers::read_only::only_reads;

const NO_SUBAGENTS: &str = "Subagents need full access, since they never ask for approval. Do that work yourself.";

pub fn harness() -> Harness {
    Harness {
        id: "cline".into(),
        name: "Cline".to_owned(),
        program: "cline".to_owned(),
        args: vec!["--acp".to_owned()],
        // It asks before every call, so Reins enforces the levels and plan mode. Its own plan mode holds only if
        // set before the first prompt. It advertises images, and drops them.
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            // It ignores `mcpServers`, and a file of servers would take the place of the user's own.
            bridge: BridgeRoute::Shell,
            instructions: InstructionRoute::FirstPrompt,
            plan_mode: true,
            resume: true,
            rewind: false,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g cline"),
            update: Some("npm install -g cline@latest"),
            login: "cline auth",
            homepage: "https://cline.bot",
            proof: Proof::Real { version: "3.0.76".to_owned() },
            home_variable: None,
            interactive: Some(crate::interactive::CLINE),
        }),
        driver: driver(&Cline),
    }
}

/// Otherwise a daemon runs the turns, which outlives us, hides the model's errors and ignores a new model.
pub fn without_daemon(launch: &mut Launch) {
    launch.env = launch.env.clone().with("CLINE_SESSION_BACKEND_MODE", "local");
}

pub struct Cline;

impl Profile for Cline {
    fn prepare(&self, launch: &mut Launch, _config: &SessionConfig) {
        without_daemon(launch);
    }

    fn habits(&self) -> Habits {
        Habits { cancel: AfterCancel::Sound, ..Habits::default() }
    }

    /// No call has `content` or `locations`: all is in `rawInput`.
    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        let (name, input) = (name_of(tool), &tool.input);
        let call = |action, target| ToolCall { action, name: name.to_owned(), target, ..ToolCall::default() };
        let edit = |changes: Vec<FileChange>| {
            let target = paths_of(&changes);
            (!changes.is_empty()).then(|| ToolCall { changes, ..call(ToolAction::Edit, target) })
        };
        let known = match name {
            "run_commands" => list(input, "commands", "").map(|all| call(ToolAction::Command, all.join("\n"))),
            "read_files" => list(input, "files", "path").map(|all| call(ToolAction::Read, all.join(", "))),
            "search_codebase" => list(input, "queries", "").map(|all| call(ToolAction::Search, all.join(", "))),
            "fetch_web_content" => list(input, "requests", "url").map(|all| call(ToolAction::Fetch, all.join(", "))),
            "apply_patch" => input["input"].as_str().or(input.as_str()).map(patch::changes).and_then(edit),
            "editor" => editor_change(input).and_then(|change| edit(vec![change])),
            _ if starts_subagent(tool) => {
                input["task"].as_str().map(|task| call(ToolAction::Subagent, task.to_owned()))
            }
            _ => None,
        };
        Some(known.unwrap_or_else(|| match name {
            // An MCP tool, which "for this session" covers whatever its arguments.
            _ if name.contains("__") => {
                ToolCall { input: Some(input.to_string()), ..call(ToolAction::Other, String::new()) }
            }
            "run_commands" => call(ToolAction::Command, input.to_string()),
            _ => call(ToolAction::Other, input.to_string()),
        }))
    }

    /// The output is a list, an object, or JSON in a string. A command that failed is still `completed`.
    fn outcome(&self, raw_output: &Value) -> Option<Outcome> {
        let unwrapped = raw_output.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let raw = unwrapped.as_ref().unwrap_or(raw_output);
        let results = raw.as_array().map_or(std::slice::from_ref(raw), Vec::as_slice);
        let texts: Vec<&str> = results.iter().filter_map(text_of).collect();
        let exit_code =
            |result: &Value| result["error"].as_str()?.strip_prefix("Command exited with code ")?.parse().ok();
        Some(Outcome {
            text: Some(texts.join("\n")).filter(|text| !text.is_empty()),
            failed: results.iter().any(|result| result["success"] == false),
            exit_code: results.iter().find_map(exit_code),
        })
    }

    fn verdict(&self, tool: &Tool, config: &SessionConfig, project: &Path) -> Option<Verdict> {
        if starts_subagent(tool) {
            let is_unrestricted = config.access == Access::Full && !config.plan;
            return Some(if is_unrestricted { Verdict::Allow } else { Verdict::Refuse(NO_SUBAGENTS) });
        }
        let only_looks = match name_of(tool) {
            "run_commands" => list(&tool.input, "commands", "")?.iter().all(|line| only_reads(project, project, line)),
            "read_files" => {
                let is_inside = list(&tool.input, "files", "path")?.iter().all(|path| within(project, path).is_some());
                return Some(if is_inside || config.access == Access::Full { Verdict::Allow } else { Verdict::Ask });
            }
            "search_codebase" => true,
            _ => false,
        };
        only_looks.then_some(Verdict::Allow)
    }
}

/// Titles read `name: arguments`.
fn name_of(tool: &Tool) -> &str {
    tool.title.split_once(':').map_or(&tool.title, |(name, _)| name)
}

/// Once started, a subagent runs its own tools without asking.
fn starts_subagent(tool: &Tool) -> bool {
    let name = name_of(tool);
    matches!(name, "spawn_agent" | "ux_verifier") || name.starts_with("subagent_") || name.starts_with("team_")
}

/// The strings in the input's only field, each bare or under `inner`. Cline takes other shapes too, which are
/// shown as they are and never pass unasked.
fn list<'a>(input: &'a Value, field: &str, inner: &str) -> Option<Vec<&'a str>> {
    let entries = input.as_object().filter(|fields| fields.len() == 1)?.get(field)?.as_array()?;
    entries.iter().map(|entry| entry.as_str().or_else(|| entry[inner].as_str().filter(|_| !inner.is_empty()))).collect()
}

fn editor_change(input: &Value) -> Option<FileChange> {
    let (path, new) = (input["path"].as_str()?, input["new_text"].as_str()?);
    Some(match input["old_text"].as_str().unwrap_or_default() {
        "" if input["insert_line"].is_null() => diff::added(path, new),
        old => diff::replaced(path, old, new),
    })
}

fn text_of(result: &Value) -> Option<&str> {
    let places = [result, &result["result"], &result["error"], &result["text"], &result["content"][0]["text"]];
    places.into_iter().filter_map(Value::as_str).find(|text| !text.is_empty())
}
