//! Reports what happens within a turn: messages, tool calls, plans, notices and tokens.

use std::collections::{BTreeMap, HashMap};

use reins_protocol::{ContextUse, ItemKind, ItemStatus, Notice, PlanStep, StepStatus, ToolAction, ToolCall, Usage};
use reins_redact::redact;

use super::failure::failure;
use super::wire::{self, Body};
use super::{Codex, tools};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

#[derive(Default)]
pub struct Items {
    open: BTreeMap<Key, Open>,
    /// The item that streamed last, and how many bytes in a row, so that a long reply is not stored twice.
    streamed: (Key, usize),
    /// Each thread's running total, to tell new usage from a repeat.
    token_totals: HashMap<String, u64>,
}

struct Open {
    thread: String,
    parent: Option<Key>,
    kind: ItemKind,
    /// How it ends unless it succeeds, when the cause is ours. Codex says only `failed` or `declined`.
    fate: Option<ItemStatus>,
}

impl Open {
    fn is_text(&self) -> bool {
        matches!(self.kind, ItemKind::Message | ItemKind::Reasoning | ItemKind::Plan { .. })
    }

    fn report(&self, key: &str, status: ItemStatus, out: &mut Outbox) {
        out.report(Report::Item { key: key.to_owned(), parent: self.parent.clone(), kind: self.kind.clone(), status });
    }
}

impl Items {
    pub fn delta(&mut self, key: &str, delta: &str, out: &mut Outbox) {
        if self.streamed.0 != key {
            self.streamed = (key.to_owned(), 0);
        }
        self.streamed.1 += delta.len();
        out.append(key, delta);
    }

    pub fn summary_part(&mut self, part: &wire::SummaryPart, out: &mut Outbox) {
        if part.summary_index > 0 {
            self.delta(&part.item_id, "\n\n", out);
        }
    }

    /// The tool calls that are open in this thread.
    pub fn calls<'a>(&'a self, thread: &'a str) -> impl Iterator<Item = (&'a Key, &'a ToolCall)> {
        self.open.iter().filter_map(move |(key, open)| match &open.kind {
            ItemKind::Tool { call } if open.thread == thread => Some((key, call)),
            _ => None,
        })
    }

    pub fn mark_refused(&mut self, key: &str) {
        if let Some(open) = self.open.get_mut(key) {
            open.fate = Some(ItemStatus::Refused);
        }
    }

    pub fn mark_stopped(&mut self) {
        for open in self.open.values_mut() {
            open.fate.get_or_insert(ItemStatus::Stopped);
        }
    }

    /// Text that is cut off by a steer, an interrupt or a dropped stream never completes.
    fn take_open_text(&mut self, thread: &str) -> Vec<(Key, Open)> {
        self.open.extract_if(.., |_, open| open.thread == thread && open.is_text()).collect()
    }

    fn stop_open_text(&mut self, thread: &str, out: &mut Outbox) {
        for (key, open) in self.take_open_text(thread) {
            open.report(&key, ItemStatus::Stopped, out);
        }
    }
}

impl Codex {
    pub(super) fn item(&mut self, event: wire::ItemEvent, completed: bool, out: &mut Outbox) {
        let wire::ItemEvent { thread_id: thread, item: wire::Item { id: key, status, body } } = event;
        let Some((kind, text)) = self.read_item(&thread, body, completed, out) else { return };
        let known = self.items.open.remove(&key);
        let (is_new, fate) = (known.is_none(), known.as_ref().and_then(|open| open.fate));
        let parent = known.map_or_else(|| self.parent_of(&thread), |open| open.parent);
        let open = Open { thread, parent, kind, fate };
        if !completed {
            open.report(&key, ItemStatus::Running, out);
            self.items.open.insert(key, open);
            return;
        }

        let streamed = if self.items.streamed.0 == key { self.items.streamed.1 } else { 0 };
        let text = text.filter(|text| !text.is_empty());
        if open.is_text() && text.is_none() && streamed == 0 {
            // Reasoning often comes with nothing to show.
            return out.reports.extend((!is_new).then_some(Report::Retract { key }));
        }
        // Deltas miss a command's first output, and a quick command has none.
        if let Some(text) = text.filter(|text| text.len() != streamed) {
            if is_new {
                open.report(&key, ItemStatus::Running, out);
            }
            out.report(Report::SetText { key: key.clone(), text });
        }
        let status = match status.as_deref() {
            Some("failed") => fate.unwrap_or(ItemStatus::Failed),
            Some("declined") => fate.unwrap_or(ItemStatus::Refused),
            _ => ItemStatus::Completed,
        };
        open.report(&key, status, out);
    }

    /// The kind and whole text of an item that the timeline shows.
    fn read_item(
        &mut self,
        thread: &str,
        body: Body,
        completed: bool,
        out: &mut Outbox,
    ) -> Option<(ItemKind, Option<String>)> {
        let is_own_result = completed && thread == self.thread.thread.id;
        match body {
            Body::AgentMessage { text, questions } => {
                if is_own_result && !questions.is_empty() {
                    self.ask_in_passing(questions, out);
                }
                return Some((ItemKind::Message, Some(text)));
            }
            Body::Reasoning { summary, content } => {
                let parts = if summary.is_empty() { content } else { summary };
                return Some((ItemKind::Reasoning, Some(parts.join("\n\n"))));
            }
            Body::Plan { text } => {
                if is_own_result {
                    self.turn.plan = Some(text.clone());
                }
                return Some((ItemKind::Plan { steps: Vec::new() }, Some(text)));
            }
            Body::ContextCompaction {} => return Some((ItemKind::Notice { notice: Notice::Compaction }, None)),
            Body::UserMessage {} => self.items.stop_open_text(thread, out),
            Body::CollabAgentToolCall { tool, prompt, receiver_thread_ids } if completed && tool == "spawnAgent" => {
                for child in receiver_thread_ids {
                    self.subagent_named(&child, thread, prompt.clone().unwrap_or_default(), out);
                }
            }
            // The newer models do not show a subagent's task, only its name.
            Body::SubAgentActivity { kind, agent_thread_id, agent_path } if !completed && kind == "started" => {
                let name = agent_path.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
                self.subagent_named(&agent_thread_id, thread, name.to_owned(), out);
            }
            body => return tools::describe(body, &self.project).map(|(call, text)| (ItemKind::Tool { call }, text)),
        }
        None
    }

    /// A thread's turn is over. Only its commands can go on.
    pub(super) fn settle_items(&mut self, thread: &str, out: &mut Outbox) {
        self.items.open.retain(|key, open| {
            if open.thread != thread {
                return true;
            }
            match (&mut open.kind, open.fate) {
                (ItemKind::Tool { call }, None) if call.action == ToolAction::Command => {
                    if !std::mem::replace(&mut call.background, true) {
                        open.report(key, ItemStatus::Running, out);
                    }
                    true
                }
                // Its exit is still to come, and must not read as a failure.
                (ItemKind::Tool { call }, Some(fate)) if call.action == ToolAction::Command => {
                    open.report(key, fate, out);
                    true
                }
                (_, fate) => {
                    open.report(key, fate.unwrap_or(ItemStatus::Stopped), out);
                    false
                }
            }
        });
    }

    pub(super) fn checklist(&mut self, list: wire::Checklist, out: &mut Outbox) {
        let steps = list.plan.into_iter().map(|step| PlanStep {
            text: step.step,
            status: match step.status.as_str() {
                "completed" => StepStatus::Done,
                "inProgress" => StepStatus::Active,
                _ => StepStatus::Pending,
            },
        });
        let (key, parent) = (format!("checklist-{}", list.turn_id), self.parent_of(&list.thread_id));
        let kind = ItemKind::Plan { steps: steps.collect() };
        out.report(Report::Item { key: key.clone(), parent, kind, status: ItemStatus::Completed });
        out.reports.extend(list.explanation.map(|text| Report::SetText { key, text }));
    }

    /// An error that is not retried comes again with the end of its turn.
    pub(super) fn retry(&mut self, event: wire::ErrorEvent, out: &mut Outbox) {
        if event.will_retry {
            // The reply starts again under a new id.
            let cut_off = self.items.take_open_text(&event.thread_id);
            out.reports.extend(cut_off.into_iter().map(|(key, _)| Report::Retract { key }));
            self.notice(Notice::Retry, self.parent_of(&event.thread_id), failure(&event.error).message, out);
        }
    }

    pub(super) fn warning(&mut self, warning: wire::Warning, out: &mut Outbox) {
        if self.turn.is_open() {
            self.notice(Notice::Warning, None, redact(&warning.message).into_owned(), out);
        }
    }

    pub(super) fn notice(&mut self, notice: Notice, parent: Option<Key>, text: String, out: &mut Outbox) {
        let (key, kind) = (self.new_key("notice"), ItemKind::Notice { notice });
        out.report(Report::Item { key: key.clone(), parent, kind, status: ItemStatus::Completed });
        out.report(Report::SetText { key, text });
    }

    pub(super) fn tokens(&mut self, event: &wire::TokenEvent, out: &mut Outbox) {
        let wire::TokenUsage { total, last, model_context_window } = &event.token_usage;
        let before = self.items.token_totals.insert(event.thread_id.clone(), total.total_tokens);
        let is_own = event.thread_id == self.thread.thread.id;
        // A resume and a compaction both repeat the last figures.
        if before != Some(total.total_tokens) && (!is_own || self.turn.is_running()) {
            let usage = Usage {
                input_tokens: last.input_tokens,
                cached_tokens: last.cached_input_tokens,
                output_tokens: last.output_tokens,
                ..Usage::default()
            };
            // A subagent may have another model, but these figures do not name it.
            out.report(match self.turn_model.clone() {
                Some(model) => Report::UsedBy { model, usage },
                None => Report::Used(usage),
            });
        }
        if let Some(window) = model_context_window.filter(|_| is_own) {
            out.report(Report::Context(ContextUse { used: last.total_tokens, window }));
        }
    }
}
