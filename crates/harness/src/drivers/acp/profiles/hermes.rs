//! Hermes's row and profile. Remarks on its behaviour are about version 0.19.0.

use std::path::Path;

use reins_protocol::{Access, BridgeRoute, Capabilities, Failure, FailureClass, Hazard, InstructionRoute, Proof};
use serde_json::{Value, json};

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::driver;
use crate::drivers::acp::profile::{Ending, Habits, Profile};
use crate::drivers::acp::tool::Tool;
use crate::drivers::acp::wire::{ToolContent, ToolUpdate};
use crate::drivers::jsonrpc::RpcError;
use crate::failure::classify;

const FAILURE_PREFIXES: [&str; 4] = ["HTTP 4", "HTTP 5", "API call failed", "Error: "];
const CUT_OFF: &str = "Hermes stopped before the model's reply was complete, and did not say why";
/// Under this key, an edit's `_meta` keeps what it is to leave on disk.
const WRITES: &str = "reins/writes";

#[cfg(not(windows))]
const INSTALL: &str = "curl -fsSL https://hermes-agent.nousresearch.com/install.sh | bash";
#[cfg(windows)]
const INSTALL: &str = "powershell -Command \"irm https://hermes-agent.nousresearch.com/install.ps1 | iex\"";

pub fn harness() -> Harness {
    Harness {
        id: "hermes".into(),
        name: "Hermes".to_owned(),
        program: "hermes".to_owned(),
        args: vec!["acp".to_owned()],
        // It asks only about edits and commands that it finds dangerous, and runs Python unasked. Only a plugin,
        // enabled in the user's own settings, could make it ask about more.
        capabilities: Capabilities {
            access: vec![Access::Full],
            // Choosing a model drops a thread's MCP tools.
            bridge: BridgeRoute::Shell,
            instructions: InstructionRoute::FirstPrompt,
            // It kills a command after 180 s.
            tool_wait: Some(150),
            hazard: Some(Hazard::ActsUnasked),
            images: true,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some(INSTALL),
            update: Some("hermes update"),
            login: "hermes acp --setup",
            homepage: "https://hermes-agent.nousresearch.com",
            proof: Proof::Real { version: "0.19.0".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Hermes),
    }
}

pub struct Hermes;

impl Profile for Hermes {
    fn habits(&self) -> Habits {
        Habits { resumes_by_loading: true, counts_tokens_by_model: true, ..Habits::default() }
    }

    fn looks_like_failure(&self, chunk: &str) -> bool {
        FAILURE_PREFIXES.iter().any(|prefix| chunk.starts_with(prefix))
    }

    /// A prompt that failed has no `usage`. Once any text has streamed, the error is not even sent.
    fn failure(&self, ending: &Ending) -> Option<Failure> {
        let has_failed = ending.result["stopReason"] == "end_turn" && ending.result["usage"].is_null();
        match ending.held.filter(|_| has_failed) {
            Some(text) => Some(classify(None, None, text)),
            None => (has_failed && !ending.is_command).then(|| Failure::new(FailureClass::Connection, CUT_OFF)),
        }
    }

    fn error(&self, error: &RpcError) -> Option<Failure> {
        let details = error.data["details"].as_str().filter(|text| text.starts_with("No LLM provider configured"))?;
        Some(classify(Some(FailureClass::Login), None, details))
    }

    /// Its own tools have no `rawInput` or `rawOutput`, only text that is meant for reading.
    fn mend(&self, update: &mut ToolUpdate) {
        let text = update.text().unwrap_or_default();
        let is_start = update.title.is_some();
        if is_start {
            update.drop_text();
        }
        if let Some(command) = text.strip_prefix("$ ").filter(|_| is_start && update.kind.as_deref() == Some("execute"))
        {
            update.raw_input = Some(json!({"command": command}));
        } else if let Some(result) = text.strip_prefix("terminal result") {
            (update.content, update.raw_output) = (None, Some(command_result(result)));
        } else if let Some(ToolContent::Diff { path, new_text: Some(new), .. }) = update.content.iter().flatten().next()
        {
            update.meta = json!({WRITES: {"path": path, "text": new}});
        }
    }

    fn is_same_call(&self, asked: &ToolUpdate, running: &Tool) -> bool {
        let input = asked.raw_input.as_ref().unwrap_or(&Value::Null);
        match input["arguments"]["path"].as_str() {
            Some(path) => running.kind == "edit" && running.meta[WRITES].is_null() && running.paths == [path],
            None => input["command"].is_string() && input["command"] == running.input["command"],
        }
    }

    /// It never says how a read or an edit ended.
    fn has_succeeded(&self, tool: &Tool, project: &Path) -> bool {
        let writes = &tool.meta[WRITES];
        match (writes["path"].as_str(), writes["text"].as_str()) {
            (Some(path), Some(text)) => holds(&project.join(path), text),
            _ => tool.kind == "read" && tool.paths.first().is_some_and(|path| project.join(path).is_file()),
        }
    }
}

/// From a Markdown list, whose fields after the output are each on one line.
fn command_result(list: &str) -> Value {
    let (before, after) = list.rsplit_once("\n- **exit_code:** ").unwrap_or((list, ""));
    let output = before.split_once("\n- **output:** ").map_or("", |(_, output)| output);
    json!({"output": output, "exit_code": after.lines().next().and_then(|code| code.parse::<i64>().ok())})
}

fn holds(file: &Path, text: &str) -> bool {
    file.metadata().is_ok_and(|found| found.is_file() && found.len() == text.len() as u64)
        && std::fs::read(file).is_ok_and(|bytes| bytes == text.as_bytes())
}
