//! Reports what happens within a turn: messages, tool calls, plans and tokens.

use std::collections::HashMap;
use std::mem::replace;

use reins_protocol::{ContextUse, ItemKind, ItemStatus, Notice, PlanStep, StepStatus, ToolCall, Usage};

use super::Acp;
use super::settings::Setting;
use super::tool::Tool;
use super::wire::{self, Update, Voice};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

/// What is known of the latest turn. It is kept until the next begins, since updates can trail a prompt's result.
#[derive(Default)]
pub struct Timeline {
    /// Chunks have no ids: a run of them in one voice is an item.
    text: Option<(Voice, Key)>,
    tools: HashMap<String, Shown>,
    checklist: Option<Key>,
    token_totals: wire::Tokens,
    /// With none, the thread was resumed and what it had cost until then is not yet known.
    cost_total: Option<f64>,
}

pub struct Shown {
    /// Not the agent's id, which may come again in a later turn.
    pub key: Key,
    pub tool: Tool,
    pub call: ToolCall,
    status: Option<ItemStatus>,
    /// The length and hash of the output so far.
    output: (usize, blake3::Hash),
}

impl Timeline {
    pub fn new(resumed: bool) -> Self {
        Self { cost_total: (!resumed).then_some(0.0), ..Self::default() }
    }

    pub fn begin_turn(&mut self) {
        (self.text, self.checklist) = (None, None);
        self.tools.clear();
    }

    pub fn end_text(&self, status: ItemStatus, out: &mut Outbox) {
        if let Some((voice, key)) = &self.text {
            out.report(text_item(*voice, key, status));
        }
    }

    pub fn break_text(&mut self, out: &mut Outbox) {
        self.end_text(ItemStatus::Completed, out);
        self.text = None;
    }

    pub fn tool(&self, id: &str) -> Option<&Shown> {
        self.tools.get(id)
    }

    pub fn refuse_tool(&mut self, id: &str, out: &mut Outbox) {
        if let Some(shown) = self.tools.get_mut(id) {
            shown.tool.end = Some(ItemStatus::Refused);
            shown.report(ItemStatus::Refused, out);
        }
    }

    /// Agents give a running total, which can start again from zero.
    pub fn tokens(&mut self, total: wire::Tokens, out: &mut Outbox) {
        let before = replace(&mut self.token_totals, total);
        let restarted = total.input_tokens < before.input_tokens || total.output_tokens < before.output_tokens;
        let before = if restarted { wire::Tokens::default() } else { before };
        out.report(Report::Used(Usage {
            input_tokens: total.input_tokens - before.input_tokens,
            cached_tokens: total.cached_read_tokens.saturating_sub(before.cached_read_tokens),
            output_tokens: total.output_tokens - before.output_tokens,
            ..Usage::default()
        }));
    }

    fn cost(&mut self, total: f64, out: &mut Outbox) {
        if let Some(before) = self.cost_total.replace(total).filter(|before| total > *before) {
            out.report(Report::Used(Usage { cost_usd: Some(total - before), ..Usage::default() }));
        }
    }
}

impl Shown {
    fn new(key: Key) -> Self {
        Self { key, tool: Tool::default(), call: ToolCall::default(), status: None, output: (0, blake3::hash(b"")) }
    }

    fn report(&mut self, status: ItemStatus, out: &mut Outbox) {
        let kind = ItemKind::Tool { call: self.call.clone() };
        self.status = Some(status);
        out.report(Report::Item { key: self.key.clone(), parent: None, kind, status });
    }

    /// Live output comes whole each time, and only what is new should be stored.
    fn set_output(&mut self, text: String, out: &mut Outbox) {
        let (length, hash) = replace(&mut self.output, (text.len(), blake3::hash(text.as_bytes())));
        match text.split_at_checked(length).filter(|(known, _)| blake3::hash(known.as_bytes()) == hash) {
            Some((_, "")) => {}
            Some((_, new)) => out.append(&self.key, new),
            None => out.report(Report::SetText { key: self.key.clone(), text }),
        }
    }
}

fn text_item(voice: Voice, key: &str, status: ItemStatus) -> Report {
    let kind = if voice == Voice::Message { ItemKind::Message } else { ItemKind::Reasoning };
    Report::Item { key: key.to_owned(), parent: None, kind, status }
}

impl Acp {
    /// Until a resumed thread is open, the agent is replaying its history, which the log already has.
    fn is_replaying(&self) -> bool {
        self.thread.is_none()
    }

    pub(super) fn chunk(&mut self, chunk: &wire::Chunk, out: &mut Outbox) {
        let (voice, text) = (chunk.session_update, chunk.content.text.as_ref());
        match &self.timeline.text {
            _ if text.is_empty() || self.is_replaying() => {}
            Some((current, key)) if *current == voice => out.append(key, text),
            _ if text.trim().is_empty() => {}
            _ => {
                self.timeline.break_text(out);
                let key = self.new_key("text");
                let status = if self.turn.is_some() { ItemStatus::Running } else { ItemStatus::Completed };
                out.report(text_item(voice, &key, status));
                out.append(&key, text.trim_start_matches('\n'));
                self.timeline.text = Some((voice, key));
            }
        }
    }

    pub(super) fn update(&mut self, update: Update, out: &mut Outbox) {
        let changes_options = matches!(update, Update::Commands { .. } | Update::Options { .. });
        match update {
            Update::Commands { available_commands } => self.settings.take_commands(available_commands),
            Update::Options { config_options } => self.settings.take_options(config_options),
            Update::Mode { current_mode_id } => self.settings.set(Setting::Mode, current_mode_id),
            _ if self.is_replaying() => {}
            Update::Tool(update) => self.tool_update(update, out),
            Update::Plan { entries } => self.checklist(entries, out),
            Update::Usage { used, size, cost } => {
                out.report(Report::Context(ContextUse { used, window: size }));
                if let Some(cost) = cost.filter(|cost| cost.currency == "USD") {
                    self.timeline.cost(cost.amount, out);
                }
            }
            Update::Unknown => {}
        }
        if changes_options && self.thread.is_some() {
            self.settings.report(out);
        }
    }

    pub(super) fn tool_update(&mut self, update: wire::ToolUpdate, out: &mut Outbox) {
        let id = update.tool_call_id.clone();
        let mut shown = self.timeline.tools.remove(&id).unwrap_or_else(|| {
            self.timeline.break_text(out);
            Shown::new(self.new_key("tool"))
        });
        let outcome = update.raw_output.as_ref().and_then(|raw| self.profile.outcome(raw));
        let text = shown.tool.merge(update, outcome);
        if shown.tool.end == Some(ItemStatus::Failed) && self.turn.as_ref().is_some_and(|turn| turn.interrupted) {
            shown.tool.end = Some(ItemStatus::Stopped);
        }
        let call = self.profile.describe(&shown.tool).unwrap_or_else(|| shown.tool.standard_call());
        let call = ToolCall { exit_code: shown.tool.exit_code, ..call };
        let has_changed = replace(&mut shown.call, call) != shown.call;
        // The item must exist before its output, and have its output before it ends.
        if shown.status.is_none() || has_changed {
            shown.report(shown.status.unwrap_or(ItemStatus::Running), out);
        }
        // A refused call has no output, only the agent's advice to its model.
        if let Some(text) = text.filter(|_| shown.tool.end != Some(ItemStatus::Refused)) {
            shown.set_output(text, out);
        }
        if let Some(end) = shown.tool.end.filter(|end| shown.status != Some(*end)) {
            shown.report(end, out);
            self.timeline.break_text(out);
        }
        self.timeline.tools.insert(id, shown);
    }

    fn checklist(&mut self, entries: Vec<wire::PlanEntry>, out: &mut Outbox) {
        if entries.is_empty() && self.timeline.checklist.is_none() {
            return;
        }
        let steps = entries.into_iter().map(|entry| PlanStep {
            text: entry.content,
            status: match entry.status.as_deref() {
                Some("completed") => StepStatus::Done,
                Some("in_progress") => StepStatus::Active,
                _ => StepStatus::Pending,
            },
        });
        let key = self.timeline.checklist.take().unwrap_or_else(|| self.new_key("checklist"));
        self.timeline.checklist = Some(key.clone());
        let kind = ItemKind::Plan { steps: steps.collect() };
        out.report(Report::Item { key, parent: None, kind, status: ItemStatus::Completed });
    }

    pub(super) fn warn(&mut self, text: String, out: &mut Outbox) {
        let (key, kind) = (self.new_key("notice"), ItemKind::Notice { notice: Notice::Warning });
        out.report(Report::Item { key: key.clone(), parent: None, kind, status: ItemStatus::Completed });
        out.report(Report::SetText { key, text });
    }
}
