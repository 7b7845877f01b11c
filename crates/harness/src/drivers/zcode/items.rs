//! Reports text, tool calls and background commands. ZCode's tools have the names and arguments of Claude Code's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use reins_protocol::{ItemKind, ItemStatus, PlanStep, StepStatus, ToolAction, ToolCall};
use serde_json::Value;

use crate::drivers::claude::tools::{describe, is_hidden, preview, text};
use crate::drivers::prose::Prose;
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

#[derive(Default)]
pub struct Items {
    pub prose: Prose,
    /// Arguments from the model's stream, which a large call's `scheduled` event leaves out.
    streamed_inputs: HashMap<Key, Value>,
    /// Those that have not ended.
    calls: HashMap<Key, ToolCall>,
    /// The tool call of each running background task.
    tasks: BTreeMap<String, Key>,
    turns: u64,
    compactions: u64,
}

/// The call as it would act on the files that are there now.
pub fn tool_call(project: &Path, name: &str, input: &Value) -> ToolCall {
    let mut call = describe(name, input);
    if let Some(change) = preview(project, &call, input) {
        call.changes = vec![change];
    }
    call
}

impl Items {
    pub fn streamed(&mut self, mut payload: Value, out: &mut Outbox) {
        match text(&payload["kind"]) {
            "text_delta" => self.prose.add(ItemKind::Message, text(&payload["delta"]), out),
            "reasoning_delta" => self.prose.add(ItemKind::Reasoning, text(&payload["delta"]), out),
            "tool_call" => {
                let key = text(&payload["toolCallId"]).to_owned();
                self.streamed_inputs.insert(key, payload["input"].take());
            }
            _ => {}
        }
    }

    pub fn tool_updated(&mut self, project: &Path, payload: Value, out: &mut Outbox) {
        let key = text(&payload["toolCallId"]);
        match text(&payload["kind"]) {
            "scheduled" => {
                let streamed = self.streamed_inputs.remove(key);
                let input = streamed.as_ref().filter(|_| payload["inputOmitted"] == true).unwrap_or(&payload["input"]);
                self.scheduled(project, key, text(&payload["toolName"]), input, out);
            }
            "progress" if self.calls.contains_key(key) => {
                let output = [&payload["stdoutTail"], &payload["stderrTail"]].map(text).concat();
                out.report(Report::SetText { key: key.to_owned(), text: output });
            }
            "result" => self.result(key, &payload["result"], out),
            "error" => self.finish(key, ItemStatus::Failed, text(&payload["error"]["message"]), out),
            _ => {}
        }
    }

    fn scheduled(&mut self, project: &Path, key: &str, name: &str, input: &Value, out: &mut Outbox) {
        self.prose.close(out);
        if name == "TodoWrite" {
            let kind = ItemKind::Plan { steps: input["todos"].as_array().into_iter().flatten().map(step).collect() };
            let key = format!("checklist-{}", self.turns);
            out.report(Report::Item { key, parent: None, kind, status: ItemStatus::Completed });
        } else if !is_hidden(name) && name != "TodoRead" {
            let call = ToolCall { background: input["run_in_background"] == true, ..tool_call(project, name, input) };
            out.report(item(key, call.clone(), ItemStatus::Running));
            self.calls.insert(key.to_owned(), call);
        }
    }

    fn result(&mut self, key: &str, result: &Value, out: &mut Outbox) {
        let Some(call) = self.calls.get_mut(key) else { return };
        let mut output = result.as_str().unwrap_or_else(|| text(&result["content"]));
        if call.action == ToolAction::Command
            && let Some(rest) = output.strip_prefix("Exit code ")
        {
            let (code, rest) = rest.split_once('\n').unwrap_or((rest, ""));
            if let Ok(code) = code.parse() {
                (call.exit_code, output) = (Some(code), rest);
            }
        }
        if result["success"] == false || call.exit_code.is_some_and(|code| code != 0) {
            self.finish(key, ItemStatus::Failed, output, out);
        } else if !call.background {
            self.finish(key, ItemStatus::Completed, output, out);
        }
    }

    pub fn task_updated(&mut self, task: &Value, out: &mut Outbox) {
        let (id, output) = (text(&task["taskId"]), text(&task["outputTail"]));
        let status = match text(&task["status"]) {
            "running" => {
                let key = text(&task["toolCallId"]);
                self.tasks.insert(id.to_owned(), key.to_owned());
                if let Some(call) = self.calls.get_mut(key).filter(|call| !call.background) {
                    call.background = true;
                    out.report(item(key, call.clone(), ItemStatus::Running));
                }
                return;
            }
            "completed" => ItemStatus::Completed,
            "cancelled" | "lost" => ItemStatus::Stopped,
            _ => ItemStatus::Failed,
        };
        let key = self.tasks.remove(id).unwrap_or_else(|| text(&task["toolCallId"]).to_owned());
        self.finish(&key, status, output, out);
    }

    pub fn finish(&mut self, key: &str, status: ItemStatus, output: &str, out: &mut Outbox) {
        let Some(call) = self.calls.remove(key) else { return };
        if !output.is_empty() {
            out.report(Report::SetText { key: key.to_owned(), text: output.to_owned() });
        }
        out.report(item(key, call, status));
    }

    pub fn running_tasks(&self) -> Vec<String> {
        self.tasks.keys().cloned().collect()
    }

    pub fn compaction_key(&mut self) -> Key {
        self.compactions += 1;
        format!("compaction-{}", self.compactions)
    }

    pub fn turn_ended(&mut self) {
        self.prose.abandon();
        self.streamed_inputs.clear();
        self.calls.retain(|_, call| call.background);
        self.turns += 1;
    }
}

fn item(key: &str, call: ToolCall, status: ItemStatus) -> Report {
    Report::Item { key: key.to_owned(), parent: None, kind: ItemKind::Tool { call }, status }
}

fn step(todo: &Value) -> PlanStep {
    let status = match text(&todo["status"]) {
        "completed" => StepStatus::Done,
        "in_progress" => StepStatus::Active,
        _ => StepStatus::Pending,
    };
    PlanStep { text: text(&todo["content"]).to_owned(), status }
}
