//! A thread's log events, as items.

use std::collections::{HashMap, HashSet};

use reins_protocol::{ContextUse, ItemKind, ItemStatus, Notice, ToolAction, ToolCall, Usage};
use reins_redact::redact;
use serde_json::Value;

use super::web::{Outbox, Web};
use super::wire::{self, text, words};
use crate::drivers::guard::CallId;
use crate::{Key, Report};

/// How the result of a subagent's call begins when the subagent goes on in the background.
const STARTED: [&str; 2] = ["started subagent ", "started background subagent "];
const NO_OUTPUT: &str = "(no output)";

#[derive(Default)]
pub struct Events {
    /// The text and reasoning of the reply that each thread is streaming. Only the last is still running.
    replies: HashMap<String, Vec<(Key, ItemKind)>>,
    /// The tool call of each subagent that is at work.
    subagents: HashMap<String, Key>,
    jobs: HashSet<Key>,
    pub window: Option<u64>,
    last_key: u64,
}

impl Events {
    pub fn has_background_work(&self) -> bool {
        !self.subagents.is_empty() || !self.jobs.is_empty()
    }

    pub fn parent_of(&self, thread: &str) -> Option<Key> {
        self.subagents.get(thread).cloned()
    }

    pub fn notice(&mut self, notice: Notice, parent: Option<Key>, text: String, out: &mut Outbox) {
        self.add(ItemKind::Notice { notice }, parent, text, out);
    }

    /// The harness's own answer to a command.
    pub fn say(&mut self, text: &str, out: &mut Outbox) {
        if !text.is_empty() {
            self.add(ItemKind::Message, None, text.to_owned(), out);
        }
    }

    /// A running item keeps the session from closing a harness that only seems idle.
    pub fn jobs(&mut self, thread: &str, jobs: &[wire::Job], out: &mut Outbox) {
        for job in jobs {
            let key = format!("{thread}/job/{}", job.id);
            let status = match job.status.as_str() {
                "running" | "stopping" => ItemStatus::Running,
                "completed" => ItemStatus::Completed,
                "killed" => ItemStatus::Stopped,
                _ => ItemStatus::Failed,
            };
            let is_news =
                if status == ItemStatus::Running { self.jobs.insert(key.clone()) } else { self.jobs.remove(&key) };
            if is_news {
                let (name, target) = (format!("{} job", job.kind), job.label.clone());
                let kind = ItemKind::Tool { call: ToolCall { name, target, background: true, ..ToolCall::default() } };
                out.report(Report::Item { key, parent: self.parent_of(thread), kind, status });
            }
        }
    }

    fn new_key(&mut self) -> Key {
        self.last_key += 1;
        format!("item-{}", self.last_key)
    }

    fn add(&mut self, kind: ItemKind, parent: Option<Key>, text: String, out: &mut Outbox) {
        let key = self.new_key();
        out.report(Report::Item { key: key.clone(), parent, kind, status: ItemStatus::Completed });
        out.report(Report::SetText { key, text });
    }

    fn delta(&mut self, thread: &str, kind: ItemKind, delta: &str, out: &mut Outbox) {
        match self.replies.get(thread).and_then(|reply| reply.last()) {
            _ if delta.is_empty() => {}
            Some((key, open)) if *open == kind => out.append(key, delta),
            _ => {
                self.close_last(thread, ItemStatus::Completed, out);
                let (key, parent) = (self.new_key(), self.parent_of(thread));
                out.report(Report::Item { key: key.clone(), parent, kind: kind.clone(), status: ItemStatus::Running });
                out.append(&key, delta);
                self.replies.entry(thread.to_owned()).or_default().push((key, kind));
            }
        }
    }

    fn close_last(&self, thread: &str, status: ItemStatus, out: &mut Outbox) {
        if let Some((key, kind)) = self.replies.get(thread).and_then(|reply| reply.last()).cloned() {
            out.report(Report::Item { key, parent: self.parent_of(thread), kind, status });
        }
    }
}

impl Web {
    pub(super) fn event(&mut self, payload: wire::Payload, out: &mut Outbox) {
        let wire::Payload { session_id: thread, event: wire::Event { kind, data }, view, .. } = payload;
        let is_own = thread == self.thread;
        match kind.as_str() {
            "assistant/chunk" => {
                let kind = match text(&data["chunk"]["type"]) {
                    "text-delta" => ItemKind::Message,
                    "reasoning-delta" => ItemKind::Reasoning,
                    _ => return,
                };
                self.events.delta(&thread, kind, text(&data["chunk"]["text"]), out);
            }
            "assistant/message" => {
                let status = if data["interrupted"] == true { ItemStatus::Stopped } else { ItemStatus::Completed };
                self.events.close_last(&thread, status, out);
                self.events.replies.remove(&thread);
                let used = count(&data["message"]["source"], &data["usage"], out);
                let context = used.zip(self.events.window).filter(|_| is_own);
                out.reports.extend(context.map(|(used, window)| Report::Context(ContextUse { used, window })));
            }
            "llm/retry" => {
                let streamed = self.events.replies.remove(&thread).into_iter().flatten();
                out.reports.extend(streamed.map(|(key, _)| Report::Retract { key }));
                let why = redact(text(&data["failure"]["message"])).into_owned();
                self.events.notice(Notice::Retry, self.events.parent_of(&thread), why, out);
            }
            "tool/call" => {
                let (key, call) = (call_key(&thread, &data, &data["callId"]), text(&data["callId"]).to_owned());
                let input =
                    serde_json::from_str(text(&data["arguments"])).unwrap_or_else(|_| data["arguments"].clone());
                let parent = self.events.parent_of(&thread);
                self.guard.started(&key, CallId { thread, call }, parent, (text(&data["name"]), &input), out);
            }
            "tool/result" => self.tool_ended(&thread, &data, &view["view"], out),
            "compaction/start" | "compaction/end" => {
                let status = match data["error"].as_str() {
                    _ if kind == "compaction/start" => ItemStatus::Running,
                    Some(_) => ItemStatus::Failed,
                    None => ItemStatus::Completed,
                };
                let (key, parent) = (text(&data["compactionId"]).to_owned(), self.events.parent_of(&thread));
                out.report(Report::Item { key, parent, kind: ItemKind::Notice { notice: Notice::Compaction }, status });
            }
            "compaction/summary" => _ = count(&data, &data["usage"], out),
            "request/context" if is_own => self.events.window = data["contextWindow"].as_u64(),
            "command/done" if is_own => self.command_done(&data, out),
            "turn/start" if is_own => self.turn_started(out),
            "user/message" if !is_own => self.adopt(&thread, &words(&data["content"]), out),
            "turn/end" => {
                self.events.replies.remove(&thread);
                self.guard.turn_ended(&thread, out);
                if is_own {
                    self.turn_finished(&data["reason"], out)
                } else {
                    self.release(&thread, &data["reason"], out)
                }
            }
            _ => {}
        }
    }

    fn tool_ended(&mut self, thread: &str, data: &Value, view: &Value, out: &mut Outbox) {
        let result = &data["message"]["content"][0];
        let key = call_key(thread, data, &result["toolCallId"]);
        let Some(open) = self.guard.open.get_mut(&key) else { return };
        let output = view["output"].as_str().map_or_else(|| words(&result["content"]), str::to_owned);
        if open.call.action == ToolAction::Subagent && STARTED.iter().any(|start| output.starts_with(start)) {
            open.call.background = true;
            return self.guard.changed(&key, out);
        }
        open.call.exit_code = view["exitCode"].as_i64().and_then(|code| code.try_into().ok());
        // A command that fails is not an error.
        let failed = result["isError"] == true || (view["card"] == "terminal" && open.call.exit_code != Some(0));
        let status = if failed { ItemStatus::Failed } else { ItemStatus::Completed };
        self.guard.ended(&key, status, Some(output.as_str()).filter(|output| *output != NO_OUTPUT), out);
    }

    /// A subagent's first message is its task. That finds its call, whose result may name it only when it is done.
    fn adopt(&mut self, thread: &str, task: &str, out: &mut Outbox) {
        if self.events.subagents.contains_key(thread) {
            return;
        }
        let is_free = |key: &Key| !self.events.subagents.values().any(|taken| taken == key);
        let found = self.guard.open.iter().find(|(key, open)| {
            open.call.action == ToolAction::Subagent && open.input["prompt"] == task && is_free(key)
        });
        let key = found.map(|(key, _)| key.clone()).unwrap_or_else(|| {
            // A workflow started it, or it has been sent more to do.
            let key = self.events.new_key();
            let input = serde_json::json!({"description": task.lines().next().unwrap_or_default()});
            self.guard.started(&key, CallId::default(), None, ("subagent", &input), out);
            if let Some(open) = self.guard.open.get_mut(&key) {
                open.call.background = true;
            }
            self.guard.changed(&key, out);
            key
        });
        self.events.subagents.insert(thread.to_owned(), key);
    }

    fn release(&mut self, thread: &str, reason: &Value, out: &mut Outbox) {
        let Some(key) = self.events.subagents.remove(thread) else { return };
        if self.guard.open.get(&key).is_some_and(|open| open.call.background) {
            let status = match text(&reason["kind"]) {
                "error" | "blocked" => ItemStatus::Failed,
                "aborted" => ItemStatus::Stopped,
                _ => ItemStatus::Completed,
            };
            let why = reason["error"]["message"].as_str().map(redact);
            self.guard.ended(&key, status, why.as_deref(), out);
        }
    }
}

fn call_key(thread: &str, data: &Value, call: &Value) -> Key {
    format!("{thread}/{}.{}/{}", data["turn"], data["step"], text(call))
}

/// Reports one call of the model, and gives its tokens in all. `inputTokens` leaves out those that were cached.
fn count(source: &Value, usage: &Value, out: &mut Outbox) -> Option<u64> {
    let tokens = |name: &str| usage[name].as_u64().unwrap_or_default();
    let cached_tokens = tokens("cacheReadTokens");
    let input_tokens = usage["inputTokens"].as_u64()?.saturating_add(cached_tokens);
    let input_tokens = input_tokens.saturating_add(tokens("cacheWriteTokens"));
    let usage = Usage { input_tokens, cached_tokens, output_tokens: tokens("outputTokens"), ..Usage::default() };
    out.report(Report::UsedBy { model: format!("{}/{}", text(&source["provider"]), text(&source["model"])), usage });
    Some(input_tokens.saturating_add(usage.output_tokens))
}
