//! Messages and their parts, as items.

use std::collections::{BTreeMap, HashMap, HashSet};

use reins_protocol::{ContextUse, ItemKind, ItemStatus, Notice, ToolAction, Usage};
use reins_redact::redact;

use super::{OpenCode, Outbox, wire};
use crate::drivers::diff;
use crate::drivers::guard::CallId;
use crate::{Key, Report};

/// What OpenCode tells the model of a command that printed nothing.
const NO_OUTPUT: &str = "(no output)";

#[derive(Default)]
pub struct Items {
    /// The model's replies in this turn, by message. Parts of any other message are echoes or history.
    replies: BTreeMap<String, Reply>,
    /// A message is sent again after it has completed, even in the next turn, and must be counted once.
    completed: HashSet<String>,
    /// An abort closes the parts that a retry took back.
    taken_back: HashSet<Key>,
    /// The tool call of each subagent's thread.
    subagents: HashMap<String, Key>,
    notices: u64,
}

struct Reply {
    thread: String,
    is_summary: bool,
    /// Its text and reasoning parts.
    prose: Vec<Key>,
}

impl Items {
    pub fn delta(&self, delta: &wire::Delta, out: &mut Outbox) {
        if self.replies.values().any(|reply| reply.prose.iter().any(|part| part == delta.part)) {
            out.append(delta.part, &delta.delta);
        }
    }

    pub fn is_replying(&self, thread: &str) -> bool {
        self.replies.iter().any(|(id, reply)| reply.thread == thread && !self.completed.contains(id))
    }

    /// Gives the subagents' threads.
    pub fn forget_turn(&mut self) -> Vec<String> {
        self.replies.clear();
        self.taken_back.clear();
        self.subagents.drain().map(|(thread, _)| thread).collect()
    }

    /// The next attempt streams its text again, as new parts.
    pub fn retry(&mut self, thread: &str, why: &str, out: &mut Outbox) {
        let open = self.replies.iter_mut().filter(|(id, _)| !self.completed.contains(*id));
        for (_, reply) in open.filter(|(_, reply)| reply.thread == thread) {
            self.taken_back.extend(reply.prose.iter().cloned());
            out.reports.extend(reply.prose.drain(..).map(|key| Report::Retract { key }));
        }
        self.notice(Notice::Retry, self.parent_of(thread), redact(why).into_owned(), out);
    }

    pub fn notice(&mut self, notice: Notice, parent: Option<Key>, text: String, out: &mut Outbox) {
        self.notices += 1;
        let (key, kind) = (format!("notice-{}", self.notices), ItemKind::Notice { notice });
        out.report(Report::Item { key: key.clone(), parent, kind, status: ItemStatus::Completed });
        out.report(Report::SetText { key, text });
    }

    pub fn parent_of(&self, thread: &str) -> Option<Key> {
        self.subagents.get(thread).cloned()
    }
}

impl OpenCode {
    pub(super) fn message_updated(&mut self, message: wire::Message, out: &mut Outbox) {
        if message.role != "assistant" || self.turn.is_none() || self.items.completed.contains(&message.id) {
            return;
        }
        let (is_own, is_summary) = (message.session == self.thread, message.summary == true);
        // An event shows its message as it is when the event is written, so a quick one is complete from the first.
        let is_new = !self.items.replies.contains_key(&message.id);
        if is_new {
            let reply = Reply { thread: message.session.clone(), is_summary, prose: Vec::new() };
            self.items.replies.insert(message.id.clone(), reply);
            if is_own {
                self.reply_began();
            }
        }
        let status = match (&message.error, message.time.completed) {
            (_, None) if is_new => ItemStatus::Running,
            (_, None) => return,
            (error, Some(_)) => {
                self.items.completed.insert(message.id.clone());
                self.count(&message, is_own && !is_summary, out);
                if let Some(error) = error.as_ref().filter(|_| is_own) {
                    self.failed(error);
                }
                if error.is_some() { ItemStatus::Failed } else { ItemStatus::Completed }
            }
        };
        if is_summary {
            let (parent, kind) =
                (self.items.parent_of(&message.session), ItemKind::Notice { notice: Notice::Compaction });
            out.report(Report::Item { key: message.id, parent, kind, status });
        }
    }

    fn count(&mut self, message: &wire::Message, fills_context: bool, out: &mut Outbox) {
        let (tokens, model) = (&message.tokens, message.model.id());
        let usage = Usage {
            input_tokens: tokens.input.saturating_add(tokens.cache.read).saturating_add(tokens.cache.write),
            cached_tokens: tokens.cache.read,
            output_tokens: tokens.output.saturating_add(tokens.reasoning),
            // A model whose price OpenCode does not know also costs 0.
            cost_usd: (message.cost > 0.0).then_some(message.cost),
            credits: None,
        };
        let used = usage.input_tokens.saturating_add(usage.output_tokens);
        if used == 0 {
            return;
        }
        if fills_context {
            self.offer.last_used = Some(message.model.clone());
            out.reports
                .extend(self.offer.windows.get(&model).map(|&window| Report::Context(ContextUse { used, window })));
        }
        out.report(Report::UsedBy { model, usage });
    }

    pub(super) fn part_updated(&mut self, part: wire::Part, out: &mut Outbox) {
        let parent = self.items.parent_of(&part.session);
        let kind = match part.kind.as_str() {
            "text" => ItemKind::Message,
            "reasoning" => ItemKind::Reasoning,
            "tool" => return self.tool_updated(part, parent, out),
            _ => return,
        };
        // A summary streams like an answer, and is not one.
        let Some(reply) = self.items.replies.get_mut(&part.message).filter(|reply| !reply.is_summary) else { return };
        let key = part.id;
        if !reply.prose.contains(&key) {
            if self.items.taken_back.contains(&key) {
                return;
            }
            reply.prose.push(key.clone());
            let (parent, kind) = (parent.clone(), kind.clone());
            out.report(Report::Item { key: key.clone(), parent, kind, status: ItemStatus::Running });
        }
        match part.time.end {
            None => {}
            Some(_) if part.text.trim().is_empty() => out.report(Report::Retract { key }),
            Some(_) => {
                let status = if self.guard.is_stopped { ItemStatus::Stopped } else { ItemStatus::Completed };
                out.report(Report::SetText { key: key.clone(), text: part.text });
                out.report(Report::Item { key, parent, kind, status });
            }
        }
    }

    fn tool_updated(&mut self, part: wire::Part, parent: Option<Key>, out: &mut Outbox) {
        let wire::Part { id: key, session: thread, call, state, .. } = part;
        // A pending call has no arguments yet.
        if state.status == "pending" {
            return;
        }
        if state.status == "running" && self.items.replies.contains_key(&part.message) {
            self.guard.started(&key, CallId { thread, call }, parent, (&part.tool, &state.input), out);
        }
        let Some(open) = self.guard.open.get_mut(&key) else { return };
        let (call, metadata) = (&mut open.call, &state.metadata);
        if let Some(child) = metadata["sessionId"].as_str().filter(|_| call.action == ToolAction::Subagent) {
            self.items.subagents.insert(child.to_owned(), key.clone());
        }
        if state.status == "running" {
            let output = metadata["output"].as_str().filter(|output| !output.is_empty());
            return out.reports.extend(output.map(|output| Report::SetText { key, text: output.to_owned() }));
        }

        // Its matching is fuzzy, so this may differ from what was asked for.
        if let (Some(hunks), [change]) = (metadata["diff"].as_str(), call.changes.as_mut_slice()) {
            *change = diff::from_hunks(&change.path, change.kind, hunks);
        }
        call.exit_code = metadata["exit"].as_i64().and_then(|code| code.try_into().ok());
        // A command that fails is `completed` too, and one that was killed has no exit code.
        let failed = state.status != "completed" || (call.action == ToolAction::Command && call.exit_code != Some(0));
        let output = state.error.or(state.output).filter(|output| output != NO_OUTPUT);
        self.guard.ended(&key, if failed { ItemStatus::Failed } else { ItemStatus::Completed }, output.as_deref(), out);
    }
}
