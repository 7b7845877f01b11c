//! Reads the stream-json lines that answer one prompt.

use std::collections::HashSet;

use reins_protocol::{Failure, FailureClass, ItemKind, ItemStatus, Notice, Usage};
use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::drivers::jsonrpc::lenient;
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Report, TurnEnd};

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Line {
    Init { conversation_id: String },
    StepUpdate { step_update: Step },
    Result { result: Ending },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    step_index: u64,
    state: String,
    step_type: String,
    #[serde(deserialize_with = "lenient")]
    text_delta: String,
    tool_name: Option<String>,
    tool_info: Value,
    #[serde(deserialize_with = "lenient")]
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    /// Without what was read from a cache.
    input_tokens: u64,
    output_tokens: u64,
    cache_read_tokens: u64,
}

/// Its `usage` is left out: it covers the whole conversation.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Ending {
    status: String,
    error: Value,
    finished_reason: Value,
    #[serde(deserialize_with = "lenient")]
    denied_actions: Vec<Value>,
}

/// What a line means for the turn, besides its reports.
#[derive(Debug, PartialEq)]
pub enum Milestone {
    Began { conversation: String },
    Ended(TurnEnd),
}

pub struct Steps {
    /// Part of each key, since a step that was cut off gives its index to another.
    prompt: u64,
    messages: HashSet<u64>,
    counted: HashSet<u64>,
    warnings: u64,
}

impl Steps {
    pub fn new(prompt: u64) -> Self {
        Self { prompt, messages: HashSet::new(), counted: HashSet::new(), warnings: 0 }
    }

    pub fn line(&mut self, line: &[u8], out: &mut Outbox) -> Option<Milestone> {
        match serde_json::from_slice(line).ok()? {
            Line::Init { conversation_id } => Some(Milestone::Began { conversation: conversation_id }),
            Line::StepUpdate { step_update } => {
                self.step(step_update, out);
                None
            }
            Line::Result { result } => Some(Milestone::Ended(self.end(result, out))),
        }
    }

    pub fn warn(&mut self, text: String, out: &mut Outbox) {
        self.warnings += 1;
        let key = format!("warning-{}-{}", self.prompt, self.warnings);
        out.report(item(&key, ItemKind::Notice { notice: Notice::Warning }, ItemStatus::Completed));
        out.report(Report::SetText { key, text });
    }

    fn step(&mut self, step: Step, out: &mut Outbox) {
        let key = format!("{}-{}-{}", step.step_type, self.prompt, step.step_index);
        let status = match step.state.as_str() {
            "DONE" => ItemStatus::Completed,
            "ERROR" => ItemStatus::Failed,
            _ => ItemStatus::Running,
        };
        if step.step_type == "agent_response" {
            if !step.text_delta.trim().is_empty() && self.messages.insert(step.step_index) {
                out.report(item(&key, ItemKind::Message, ItemStatus::Running));
            }
            if self.messages.contains(&step.step_index) {
                out.append(&key, &step.text_delta);
                out.reports.extend((status != ItemStatus::Running).then(|| item(&key, ItemKind::Message, status)));
            }
        } else if let Some(name) = step.tool_name.as_deref().or(step.tool_info["name"].as_str()) {
            tool(key, name, &step.tool_info, status, out);
        }
        if let Some(tokens) = step.usage.filter(|_| status != ItemStatus::Running)
            && self.counted.insert(step.step_index)
        {
            out.report(Report::Used(Usage {
                input_tokens: tokens.input_tokens.saturating_add(tokens.cache_read_tokens),
                cached_tokens: tokens.cache_read_tokens,
                output_tokens: tokens.output_tokens,
                ..Usage::default()
            }));
        }
    }

    /// A refused tool and a timeout can both come as `SUCCESS`.
    fn end(&mut self, ending: Ending, out: &mut Outbox) -> TurnEnd {
        let denied: Vec<_> = ending.denied_actions.iter().filter_map(|each| each["display_name"].as_str()).collect();
        if !denied.is_empty() {
            self.warn(format!("Antigravity's own rules refused {}", denied.join(", ")), out);
        }
        if ending.finished_reason == "print_timeout" {
            return TurnEnd::Failed(Failure::new(FailureClass::Unknown, "Antigravity stopped at its time limit"));
        }
        match ending.error {
            _ if ending.status == "SUCCESS" => TurnEnd::Completed,
            Value::Null => TurnEnd::Failed(failure(&format!("Antigravity ended the turn as {}", ending.status))),
            Value::String(message) => TurnEnd::Failed(failure(&message)),
            other => TurnEnd::Failed(failure(&other.to_string())),
        }
    }
}

/// Google's errors read `RESOURCE_EXHAUSTED (code 429): …` or `… Error 402 …`.
pub fn failure(message: &str) -> Failure {
    let status = ["(code ", "Error "].iter().find_map(|lead| message.split_once(lead)?.1.get(..3)?.parse().ok());
    classify(None, status, message)
}

fn tool(key: String, name: &str, info: &Value, status: ItemStatus, out: &mut Outbox) {
    let kind = ItemKind::Tool { call: tools::describe(name, &info["parameters"]) };
    let error = info["error"]["message"].as_str();
    let is_refused = error.is_some_and(|error| error.starts_with("permission check failed"));
    out.report(item(&key, kind.clone(), ItemStatus::Running));
    if let Some(text) = error.or(info["output"].as_str()).filter(|text| !text.is_empty()) {
        out.report(Report::SetText { key: key.clone(), text: text.to_owned() });
    }
    if status != ItemStatus::Running {
        out.report(item(&key, kind, if is_refused { ItemStatus::Refused } else { status }));
    }
}

fn item(key: &str, kind: ItemKind, status: ItemStatus) -> Report {
    Report::Item { key: key.to_owned(), parent: None, kind, status }
}
