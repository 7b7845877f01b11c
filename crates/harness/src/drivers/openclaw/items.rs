//! Reports text, tool calls, notices and usage. The gateway says most things twice: this reads the `agent` events.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use reins_protocol::{ChangeKind, ContextUse, ItemKind, ItemStatus, Notice, PlanStep, StepStatus, ToolCall, Usage};
use reins_redact::redact;
use serde_json::Value;

use super::options::list;
use super::{Outbox, tools};
use crate::drivers::claude::tools::text;
use crate::drivers::diff;
use crate::drivers::prose::Prose;
use crate::{Key, Report};

#[derive(Default)]
pub struct Items {
    pub prose: Prose,
    /// The id of the text that is streaming, which is empty for reasoning, and how many bytes of it were reported.
    streaming: Option<(String, usize)>,
    /// The model has spoken in this run.
    pub has_text: bool,
    /// Those that have not ended.
    calls: HashMap<Key, ToolCall>,
    compaction: Option<Key>,
    counted: HashSet<String>,
    last_key: u64,
}

impl Items {
    pub fn update(&mut self, project: &Path, run: &str, stream: &str, data: &Value, out: &mut Outbox) {
        match (stream, text(&data["phase"])) {
            ("assistant", _) => self.stream(ItemKind::Message, data, out),
            ("thinking", _) => self.stream(ItemKind::Reasoning, data, out),
            // Words before a tool call come only this way, unless they were streamed before the call was known.
            ("item", _)
                if data["kind"] == "preamble" && self.streaming.as_ref().is_none_or(|(id, _)| id.is_empty()) =>
            {
                self.streaming = None;
                self.prose.set(ItemKind::Message, text(&data["progressText"]).to_owned(), out);
            }
            ("tool", "start") => {
                self.start(project, text(&data["toolCallId"]), text(&data["name"]), &data["args"], out)
            }
            ("tool", "update") if self.is_running(text(&data["toolCallId"])) => {
                out.report(Report::SetText {
                    key: text(&data["toolCallId"]).into(),
                    text: content(&data["partialResult"]),
                });
            }
            ("tool", "result") => self.result(data, out),
            ("plan", _) => {
                let kind = ItemKind::Plan { steps: list(&data["steps"]).map(step).collect() };
                out.report(item(&format!("checklist-{run}"), kind, ItemStatus::Completed));
            }
            ("run_status", "retrying") => {
                let key = self.notice(Notice::Retry, ItemStatus::Completed, out);
                out.report(Report::SetText { key, text: redact(text(&data["message"])).into_owned() });
            }
            ("compaction", "start") if self.compaction.is_none() => {
                self.compaction = Some(self.notice(Notice::Compaction, ItemStatus::Running, out));
            }
            ("compaction", "end") => {
                let status = if data["completed"] == false { ItemStatus::Failed } else { ItemStatus::Completed };
                out.reports.extend(self.compaction.take().map(|key| compaction(&key, status)));
            }
            _ => {}
        }
    }

    /// Each event has a delta and all the text so far, which serves when the two do not agree.
    fn stream(&mut self, kind: ItemKind, data: &Value, out: &mut Outbox) {
        let (id, whole, delta) = (text(&data["itemId"]), text(&data["text"]), text(&data["delta"]));
        let reported = self.streaming.as_ref().filter(|(open, _)| open == id).map(|(_, bytes)| *bytes);
        if whole.is_empty() {
            if reported.is_some() && data["replace"] == true {
                self.prose.retract(out);
                self.streaming = None;
            }
            return;
        }
        if reported.is_none() {
            self.prose.close(out);
        }
        self.has_text |= kind == ItemKind::Message;
        self.streaming = Some((id.to_owned(), whole.len()));
        if data["replace"] != true && reported.unwrap_or(0) + delta.len() == whole.len() {
            self.prose.add(kind, delta, out);
        } else {
            self.prose.set(kind, whole.to_owned(), out);
        }
    }

    pub fn close_text(&mut self, out: &mut Outbox) {
        self.prose.close(out);
        self.streaming = None;
    }

    fn start(&mut self, project: &Path, key: &str, name: &str, args: &Value, out: &mut Outbox) {
        self.close_text(out);
        if ![tools::CHECKLIST, tools::WRAPPER].contains(&name) && !self.is_running(key) {
            self.show(key, tools::describe(project, name, args), out);
        }
    }

    pub fn show(&mut self, key: &str, call: ToolCall, out: &mut Outbox) {
        if self.calls.get(key) != Some(&call) {
            self.close_text(out);
            out.report(item(key, ItemKind::Tool { call: call.clone() }, ItemStatus::Running));
            self.calls.insert(key.to_owned(), call);
        }
    }

    pub fn is_running(&self, key: &str) -> bool {
        self.calls.contains_key(key)
    }

    fn result(&mut self, data: &Value, out: &mut Outbox) {
        let (key, details) = (text(&data["toolCallId"]), &data["result"]["details"]);
        let Some(mut call) = self.calls.remove(key) else { return };
        call.exit_code = details["exitCode"].as_i64().and_then(|code| code.try_into().ok());
        if let (Some(patch), [change]) = (details["patch"].as_str(), call.changes.as_mut_slice()) {
            let kind = if details["created"] == true { ChangeKind::Add } else { change.kind };
            *change = diff::from_hunks(&change.path, kind, patch);
        }
        let status = match call.exit_code {
            _ if details["status"] == "blocked" => ItemStatus::Refused,
            // A command that fails is not called an error.
            Some(code) if code != 0 => ItemStatus::Failed,
            _ if data["isError"] == true => ItemStatus::Failed,
            _ => ItemStatus::Completed,
        };
        let output = details["aggregated"].as_str().map_or_else(|| content(&data["result"]), str::to_owned);
        out.report(Report::SetText { key: key.to_owned(), text: output });
        out.report(item(key, ItemKind::Tool { call }, status));
    }

    pub fn notice(&mut self, notice: Notice, status: ItemStatus, out: &mut Outbox) -> Key {
        self.last_key += 1;
        let key = format!("notice-{}", self.last_key);
        out.report(item(&key, ItemKind::Notice { notice }, status));
        key
    }

    /// Counts a reply of the model once it is saved. The live `usage` stream has only a running total of output.
    pub fn count(&mut self, saved: &Value, out: &mut Outbox) {
        let message = &saved["message"];
        let [fresh, cached, written, output] =
            ["input", "cacheRead", "cacheWrite", "output"].map(|name| message["usage"][name].as_u64().unwrap_or(0));
        let input = fresh.saturating_add(cached).saturating_add(written);
        if (input, output) == (0, 0) || !self.counted.insert(text(&saved["messageId"]).to_owned()) {
            return;
        }
        // A model whose price OpenClaw does not know costs zero.
        let cost_usd = message["usage"]["cost"]["total"].as_f64().filter(|cost| *cost > 0.0);
        out.report(Report::UsedBy {
            model: format!("{}/{}", text(&message["provider"]), text(&message["model"])),
            usage: Usage { input_tokens: input, cached_tokens: cached, output_tokens: output, cost_usd, credits: None },
        });
        if let Some(window) = saved["session"]["contextTokens"].as_u64() {
            out.report(Report::Context(ContextUse { used: input.saturating_add(output), window }));
        }
    }

    pub fn turn_ended(&mut self) {
        self.prose.abandon();
        self.calls.clear();
        (self.streaming, self.compaction, self.has_text) = (None, None, false);
    }
}

pub fn compaction(key: &str, status: ItemStatus) -> Report {
    item(key, ItemKind::Notice { notice: Notice::Compaction }, status)
}

/// The text of a message or a tool's result.
pub fn content(message: &Value) -> String {
    list(&message["content"]).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}

fn item(key: &str, kind: ItemKind, status: ItemStatus) -> Report {
    Report::Item { key: key.to_owned(), parent: None, kind, status }
}

fn step(step: &Value) -> PlanStep {
    let status = match text(&step["status"]) {
        "completed" => StepStatus::Done,
        "in_progress" => StepStatus::Active,
        _ => StepStatus::Pending,
    };
    PlanStep { text: text(&step["step"]).to_owned(), status }
}
