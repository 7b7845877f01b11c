//! What a profile can make of a vendor's extension, and what then happens.

use reins_protocol::{ContextUse, ItemKind, ItemStatus, Notice, PlanStep, SlashCommand, StepStatus, Usage};
use serde::Deserialize;
use serde_json::Value;

use super::Acp;
use super::settings::Setting;
use super::wire::Tokens;
use crate::Report;
use crate::drivers::stdio::Outbox;

pub enum Event {
    /// Tokens, cost or credits that have not been counted before.
    Used(Usage),
    /// A running total, which can start again from zero.
    TokenTotals(Tokens),
    /// Tokens in the context. With no window, it is the current model's.
    Context {
        used: u64,
        window: Option<u64>,
    },
    /// With `merge`, entries replace those of the same id and the rest stay.
    Checklist {
        entries: Vec<Todo>,
        merge: bool,
    },
    Commands(Vec<SlashCommand>),
    /// The agent is now in this mode.
    Mode(String),
    /// The agent now uses this model.
    Model(String),
    /// The agent asks the model again, for this reason. The unfinished text is taken back.
    Retry(String),
    Compaction(ItemStatus),
    Warning(String),
    /// Updates for `session` are a subagent's. They go under the call that started it; with none, under the first
    /// running call of a subagent that has no session yet.
    Subagent {
        session: String,
        tool_id: Option<String>,
    },
    /// Ends the call of a subagent that ran in the background.
    SubagentEnded {
        session: String,
        status: ItemStatus,
    },
    /// Whether the agent is at work. One that begins by itself gets a turn, which lasts until it rests.
    Working(bool),
}

/// An entry of a checklist.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub id: Option<String>,
    pub content: String,
    pub status: Option<String>,
}

impl Event {
    /// Whether it matters to the thread when a subagent's session says it.
    pub fn concerns_parent(&self) -> bool {
        matches!(self, Self::Used(_) | Self::Subagent { .. } | Self::SubagentEnded { .. })
    }

    /// From the protocol's `usage` object.
    pub fn token_totals(usage: &Value) -> Option<Self> {
        Tokens::deserialize(usage).ok().map(Self::TokenTotals)
    }

    /// From an object of the same shape whose counts are new.
    pub fn tokens(usage: &Value) -> Option<Self> {
        Tokens::deserialize(usage).ok().map(|tokens| Self::Used(tokens.since(Tokens::default())))
    }
}

impl Acp {
    pub(super) fn events(&mut self, events: impl IntoIterator<Item = Event>, out: &mut Outbox) {
        events.into_iter().for_each(|event| self.event(event, out));
    }

    pub(super) fn event(&mut self, event: Event, out: &mut Outbox) {
        match event {
            Event::Commands(commands) => {
                self.settings.options.commands = commands;
                self.report_options(out);
            }
            Event::Mode(mode) => self.settings.set(&Setting::Mode, mode),
            Event::Model(model) => self.settings.set(&Setting::Model, model),
            _ if self.is_replaying() => {}
            Event::Used(usage) => used(usage, out),
            Event::TokenTotals(totals) => used(self.meter.tokens(totals), out),
            Event::Context { used, window } => {
                let window = window.or_else(|| self.settings.context_window());
                out.reports.extend(window.map(|window| Report::Context(ContextUse { used, window })));
            }
            Event::Checklist { entries, merge } => self.checklist(entries, merge, out),
            Event::Retry(why) => {
                self.timeline.retract_text(out);
                self.notice(Notice::Retry, &why, out);
            }
            Event::Compaction(status) => self.compaction(status, out),
            Event::Warning(text) => self.notice(Notice::Warning, &text, out),
            Event::Subagent { session, tool_id } => drop(self.timeline.adopt(&session, tool_id.as_deref())),
            Event::SubagentEnded { session, status } => self.timeline.end_subagent(&session, status, out),
            Event::Working(is_working) => self.working(is_working, out),
        }
    }

    fn checklist(&mut self, entries: Vec<Todo>, merge: bool, out: &mut Outbox) {
        let todos = &mut self.timeline.todos;
        if !merge {
            todos.clear();
        }
        for entry in entries {
            match todos.iter_mut().find(|known| known.id.is_some() && known.id == entry.id) {
                Some(known) if entry.content.is_empty() => known.status = entry.status,
                Some(known) => *known = entry,
                None => todos.push(entry),
            }
        }
        if todos.is_empty() && self.timeline.checklist.is_none() {
            return;
        }
        let steps = todos.iter().filter(|todo| todo.status.as_deref() != Some("cancelled")).map(|todo| PlanStep {
            text: todo.content.clone(),
            status: match todo.status.as_deref() {
                Some("completed") => StepStatus::Done,
                Some("in_progress") => StepStatus::Active,
                _ => StepStatus::Pending,
            },
        });
        let kind = ItemKind::Plan { steps: steps.collect() };
        let key = self.timeline.checklist.take().unwrap_or_else(|| self.new_key("checklist"));
        self.timeline.checklist = Some(key.clone());
        out.report(Report::Item { key, parent: None, kind, status: ItemStatus::Completed });
    }

    fn compaction(&mut self, status: ItemStatus, out: &mut Outbox) {
        let key = self.timeline.compaction.take().unwrap_or_else(|| self.new_key("notice"));
        // One that the user asked for is announced by Reins too, and is still one item.
        let is_asked_for = self.turn.as_ref().is_some_and(|turn| turn.compacts);
        self.timeline.compaction = (status == ItemStatus::Running || is_asked_for).then(|| key.clone());
        out.report(Report::Item { key, parent: None, kind: ItemKind::Notice { notice: Notice::Compaction }, status });
    }

    fn notice(&mut self, notice: Notice, text: &str, out: &mut Outbox) {
        let (key, kind) = (self.new_key("notice"), ItemKind::Notice { notice });
        out.report(Report::Item { key: key.clone(), parent: None, kind, status: ItemStatus::Completed });
        // It may quote a provider's error, and so a key.
        out.report(Report::SetText { key, text: reins_redact::redact(text).into_owned() });
    }
}

fn used(usage: Usage, out: &mut Outbox) {
    out.reports.extend((usage != Usage::default()).then_some(Report::Used(usage)));
}
