//! A subagent is a further thread on the same pipe. It shows as a background tool call that holds its items.

use reins_protocol::{ItemKind, ItemStatus, ToolAction, ToolCall};

use super::failure::failure;
use super::{Codex, wire};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

pub struct Subagent {
    pub key: Key,
    parent: Option<Key>,
    task: String,
    status: ItemStatus,
    pub turn: Option<String>,
    pub cancelled: bool,
}

impl Subagent {
    fn report(&self, out: &mut Outbox) {
        let call = ToolCall {
            action: ToolAction::Subagent,
            name: "spawn_agent".to_owned(),
            target: self.task.clone(),
            background: true,
            ..ToolCall::default()
        };
        let (key, parent) = (self.key.clone(), self.parent.clone());
        out.report(Report::Item { key, parent, kind: ItemKind::Tool { call }, status: self.status });
    }
}

impl Codex {
    /// The item that holds this thread's items, unless it is the session's own thread.
    pub(super) fn parent_of(&self, thread: &str) -> Option<Key> {
        self.other_thread(thread).map(|subagent| subagent.key.clone())
    }

    /// The session's own thread is among the subagents too, if it spoke before its id was known.
    pub(super) fn other_thread(&self, thread: &str) -> Option<&Subagent> {
        self.subagents.get(thread).filter(|_| thread != self.thread.thread.id)
    }

    /// A subagent can speak before the item that names it arrives, so either may come first.
    fn subagent(&mut self, thread: &str) -> &mut Subagent {
        let (key, cancelled) = (self.new_key("subagent"), self.turn.cancelled);
        self.subagents.entry(thread.to_owned()).or_insert_with(|| Subagent {
            key,
            parent: None,
            task: String::new(),
            status: ItemStatus::Running,
            turn: None,
            cancelled,
        })
    }

    pub(super) fn subagent_named(&mut self, thread: &str, spawner: &str, task: String, out: &mut Outbox) {
        if thread != self.thread.thread.id {
            let parent = self.parent_of(spawner);
            let subagent = self.subagent(thread);
            (subagent.parent, subagent.task) = (parent, task);
            subagent.report(out);
        }
    }

    pub(super) fn subagent_started(&mut self, thread: &str, turn: String, out: &mut Outbox) {
        let (next_key, cancelled) = (self.new_key("subagent"), self.turn.cancelled);
        let subagent = self.subagent(thread);
        // It was given more work, and an item that has ended does not run again.
        if subagent.status != ItemStatus::Running {
            (subagent.key, subagent.status, subagent.cancelled) = (next_key, ItemStatus::Running, cancelled);
        }
        subagent.turn = Some(turn.clone());
        subagent.report(out);
        if subagent.cancelled {
            self.interrupt(thread, &turn, out);
        }
    }

    pub(super) fn subagent_ended(&mut self, thread: &str, turn: &wire::Turn, out: &mut Outbox) {
        let Some(subagent) = self.subagents.get_mut(thread) else { return };
        subagent.turn = None;
        subagent.status = match turn.status.as_str() {
            "interrupted" => ItemStatus::Stopped,
            "failed" => ItemStatus::Failed,
            _ => ItemStatus::Completed,
        };
        if subagent.status == ItemStatus::Failed {
            out.report(Report::SetText { key: subagent.key.clone(), text: failure(&turn.error).message });
        }
        subagent.report(out);
    }

    pub(super) fn cancel_subagents(&mut self, out: &mut Outbox) {
        let mut turns = Vec::new();
        for (thread, subagent) in &mut self.subagents {
            subagent.cancelled = true;
            turns.push((thread.clone(), subagent.turn.clone()));
        }
        for (thread, turn) in turns {
            match turn {
                Some(turn) => self.interrupt(&thread, &turn, out),
                None => self.stop_commands(&thread, out),
            }
        }
    }
}
