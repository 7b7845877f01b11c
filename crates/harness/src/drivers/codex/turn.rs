//! Starts, steers, cancels and ends turns.
//!
//! One turn of Reins can take several of Codex's: words that missed the running turn, the answer to a plan and the
//! answer to a passing question each start another.

use std::mem::take;

use serde_json::{Value, json};

use super::failure::failure;
use super::options::COMPACT;
use super::requests::Policy;
use super::{Call, Codex, wire};
use crate::drivers::jsonrpc::RpcError;
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Input, Report, TurnEnd};

#[derive(Default)]
pub struct Turn {
    phase: Phase,
    pub cancelled: bool,
    /// Input that Codex has yet to take.
    pub unsent: Vec<Value>,
    /// The name after the slash that the prompt began with.
    command: Option<String>,
    /// The plan that the model proposed.
    pub plan: Option<String>,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    /// Our turn is open, and none of Codex's is.
    Between,
    Starting,
    Running(String),
}

impl Turn {
    pub fn is_open(&self) -> bool {
        self.phase != Phase::Idle
    }

    pub fn is_running(&self) -> bool {
        matches!(self.phase, Phase::Running(_))
    }
}

pub fn content(input: Input) -> Vec<Value> {
    let text = (!input.text.is_empty() || input.images.is_empty()).then(|| wire::text_input(&input.text));
    let images = input.images.into_iter().map(|image| format!("data:{};base64,{}", image.media_type, image.base64));
    text.into_iter().chain(images.map(|url| json!({"type": "image", "url": url}))).collect()
}

impl Codex {
    pub(super) fn prompt(&mut self, mut input: Input, out: &mut Outbox) {
        if let Some(packet) = input.packet.take() {
            // In a prompt, Codex would load every skill that the packet mentions as `$name`.
            let message =
                json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": packet}]});
            let params = json!({"threadId": self.thread.thread.id, "items": [message]});
            self.rpc.call(Call::Packet(packet), "thread/inject_items", params, out);
        }
        if self.turn.is_open() {
            // Codex began a turn of its own while the prompt was on its way.
            return self.steer(content(input), out);
        }
        let command = input.text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next()).map(str::to_owned);
        let is_compact = input.text.trim().strip_prefix('/') == Some(COMPACT);
        if command.is_some() {
            self.list_options(out);
        }
        // Words after `/compact` follow the compaction as a prompt.
        if command.as_deref() == Some(COMPACT) {
            input.text = input.text.split_once(COMPACT).map_or("", |(_, rest)| rest.trim()).to_owned();
        }
        let unsent = if is_compact && input.images.is_empty() { Vec::new() } else { content(input) };
        self.turn = Turn { phase: Phase::Between, unsent, command, ..Turn::default() };
    }

    pub(super) fn steer(&mut self, input: Vec<Value>, out: &mut Outbox) {
        let thread = self.thread.thread.id.clone();
        match self.turn.phase {
            Phase::Idle => {
                self.turn.phase = Phase::Between;
                out.report(Report::TurnStarted);
            }
            Phase::Between => self.withdraw_own_requests(out),
            Phase::Starting | Phase::Running(_) => {}
        }
        self.tell(&thread, input, None, out);
    }

    /// Gives `input` to the model in this thread, and sends `then` once Codex has taken it.
    pub(super) fn tell(&mut self, thread: &str, input: Vec<Value>, then: Option<Value>, out: &mut Outbox) {
        let running = match (self.other_thread(thread), &self.turn.phase) {
            (Some(subagent), _) => subagent.turn.as_ref(),
            (None, Phase::Running(turn)) => Some(turn),
            (None, _) => None,
        };
        if let Some(turn) = running {
            let params = json!({"threadId": thread, "expectedTurnId": turn, "input": input});
            self.rpc.call(Call::Steer { thread: thread.to_owned(), input, then }, "turn/steer", params, out);
        } else {
            out.sent.extend(then);
            self.steer_missed(thread, input, out);
        }
    }

    pub(super) fn steer_missed(&mut self, thread: &str, input: Vec<Value>, out: &mut Outbox) {
        if self.other_thread(thread).is_some() {
            // The newer models' subagents take no direct input, so their parent hears it.
            let own = self.thread.thread.id.clone();
            self.tell(&own, input, None, out);
        } else if self.turn.is_open() && !self.turn.cancelled {
            self.turn.unsent.extend(input);
        }
    }

    /// With no turn of Codex's running, starts the next or ends ours, unless something must be heard first.
    pub(super) fn advance(&mut self, out: &mut Outbox) {
        if self.turn.phase != Phase::Between
            || self.rpc.awaits(|call| matches!(call, Call::Packet(_) | Call::Steer { .. } | Call::StopCommands))
        {
            return;
        }
        if self.turn.cancelled {
            return self.end(TurnEnd::Cancelled, out);
        }
        match self.turn.command.take() {
            Some(name) if name == COMPACT => {
                self.turn.phase = Phase::Starting;
                let params = json!({"threadId": self.thread.thread.id});
                self.rpc.call(Call::StartTurn, "thread/compact/start", params, out);
            }
            Some(name) if !self.offer.knows_skills() => self.turn.command = Some(name),
            Some(name) => {
                self.turn.unsent.extend(self.offer.skill_input(&name));
                self.start_turn(out);
            }
            None if !self.turn.unsent.is_empty() => self.start_turn(out),
            None => {
                self.propose_plan(out);
                if !self.has_own_requests() {
                    self.end(TurnEnd::Completed, out);
                }
            }
        }
    }

    fn start_turn(&mut self, out: &mut Outbox) {
        // Settings stick, so each turn states them all.
        let model = self.config.model.as_ref().or(self.thread.model.as_ref());
        self.turn_model = model.cloned();
        let effort = self.config.effort.as_ref().or(self.thread.reasoning_effort.as_ref());
        let policy = Policy::of(&self.config);
        let mut params = json!({
            "threadId": self.thread.thread.id,
            "approvalPolicy": policy.approval,
            "sandboxPolicy": {"type": policy.sandbox_type},
            "model": model,
            "effort": effort,
            "collaborationMode": model.map(|model| json!({
                "mode": if self.config.plan { "plan" } else { "default" },
                "settings": {"model": model, "reasoning_effort": effort, "developer_instructions": null},
            })),
        });
        params["input"] = take(&mut self.turn.unsent).into();
        (self.turn.phase, self.turn.plan) = (Phase::Starting, None);
        self.rpc.call(Call::StartTurn, "turn/start", params, out);
    }

    pub(super) fn turn_refused(&mut self, error: &RpcError, out: &mut Outbox) {
        if self.turn.is_open() {
            self.end(TurnEnd::Failed(classify(None, None, &error.message)), out);
        }
    }

    pub(super) fn turn_started(&mut self, wire::TurnEvent { thread_id, turn }: wire::TurnEvent, out: &mut Outbox) {
        if thread_id != self.thread.thread.id {
            return self.subagent_started(&thread_id, turn.id, out);
        }
        if !self.turn.is_open() {
            out.report(Report::TurnStarted);
        }
        if self.turn.cancelled {
            self.interrupt(&thread_id, &turn.id, out);
        }
        self.turn.phase = Phase::Running(turn.id);
        if !self.turn.unsent.is_empty() {
            let input = take(&mut self.turn.unsent);
            self.tell(&thread_id, input, None, out);
        }
    }

    pub(super) fn turn_completed(&mut self, wire::TurnEvent { thread_id, turn }: wire::TurnEvent, out: &mut Outbox) {
        let cancelled = self.subagents.get(&thread_id).map_or(self.turn.cancelled, |subagent| subagent.cancelled);
        if cancelled {
            self.stop_commands(&thread_id, out);
        }
        self.settle_items(&thread_id, out);
        if thread_id != self.thread.thread.id {
            return self.subagent_ended(&thread_id, &turn, out);
        }
        match turn.status.as_str() {
            _ if !self.turn.is_open() => {}
            "failed" if !cancelled => self.end(TurnEnd::Failed(failure(&turn.error)), out),
            "interrupted" if !cancelled => self.end(TurnEnd::Cancelled, out),
            _ => {
                self.turn.phase = Phase::Between;
                out.report(Report::Point(turn.id));
            }
        }
    }

    fn end(&mut self, end: TurnEnd, out: &mut Outbox) {
        self.withdraw_own_requests(out);
        self.turn = Turn::default();
        out.report(Report::TurnEnded(end));
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        // An interrupt withdraws Codex's requests, so they need no reply.
        self.requests.clear();
        self.items.mark_stopped();
        self.cancel_subagents(out);
        self.turn.cancelled = self.turn.is_open();
        self.turn.unsent.clear();
        let thread = self.thread.thread.id.clone();
        match &self.turn.phase {
            Phase::Running(turn) => self.interrupt(&thread, &turn.clone(), out),
            Phase::Idle | Phase::Between => self.stop_commands(&thread, out),
            // It is interrupted as soon as it has an id.
            Phase::Starting => {}
        }
    }

    pub(super) fn interrupt(&mut self, thread: &str, turn: &str, out: &mut Outbox) {
        self.rpc.call(Call::Unheeded, "turn/interrupt", json!({"threadId": thread, "turnId": turn}), out);
    }

    /// An interrupt leaves the turn's command running.
    pub(super) fn stop_commands(&mut self, thread: &str, out: &mut Outbox) {
        self.rpc.call(Call::StopCommands, "thread/backgroundTerminals/clean", json!({"threadId": thread}), out);
    }
}
