//! Starting, steering and ending turns.
//!
//! Events alone cannot end a turn. A failed one goes idle twice, and `prompt_async` reports some errors only after
//! that, where they would be taken for the next turn's. So Reins uses the calls that block until their work is done,
//! and a turn is over when all of them have returned and the events have caught up.

use reins_protocol::{Failure, Notice};
use serde_json::{Value, json};

use super::options::COMPACT;
use super::wire::{self, Status};
use super::{Call, OpenCode, Outbox, post, refusal};
use crate::drivers::guard::{LAG, restriction, slash_command};
use crate::drivers::server::Reply;
use crate::{Input, Report, TurnEnd};

#[derive(Default)]
pub struct Turn {
    /// Those of ours that have not returned.
    calls: u32,
    is_idle: bool,
    failure: Option<Failure>,
    /// Why the prompt's own call failed, which is often vaguer than `failure`.
    refusal: Option<Failure>,
}

impl OpenCode {
    pub(super) fn prompt(&mut self, mut input: Input, out: &mut Outbox) {
        self.turn = Some(Turn::default());
        self.guard.is_stopped = false;
        let Some(command) = self.command_call(&input) else {
            return self.call(Call::Prompt, ("message", self.message_body(&input)), out);
        };
        if input.packet.is_none() {
            return self.call(Call::Prompt, command, out);
        }
        (input.text, input.images) = Default::default();
        let mut packet = self.message_body(&input);
        packet["noReply"] = json!(true);
        self.call(Call::Packet { then: command }, ("message", packet), out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        if self.turn.is_some() {
            return self.call(Call::Steer, ("message", self.message_body(&input)), out);
        }
        out.report(Report::TurnStarted);
        self.prompt(input, out);
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        // OpenCode keeps an aborted approval in its list, and never says that it is settled.
        self.requests.clear();
        self.call(Call::Abort, ("abort", json!({})), out);
        self.guard.stop(out);
    }

    /// OpenCode does not expand `/name` in a prompt.
    fn command_call(&self, input: &Input) -> Option<(&'static str, Value)> {
        let (name, arguments) = slash_command(&self.offer.options, &input.text)?;
        let model = self.offer.model(self.guard.config.model.as_deref());
        if name == COMPACT {
            return Some(("summarize", json!(model.or_else(|| self.offer.last_used.clone()).unwrap_or_default())));
        }
        let parts: Vec<_> = images(input).collect();
        let (model, variant) = (model.map(|model| model.id()), &self.guard.config.effort);
        let body = json!({"command": name, "arguments": arguments, "parts": parts, "model": model, "variant": variant});
        Some(("command", without_nulls(body)))
    }

    /// `system` and `variant` last for one prompt.
    fn message_body(&self, input: &Input) -> Value {
        let config = &self.guard.config;
        let packet = input.packet.iter().map(|text| json!({"type": "text", "text": text, "synthetic": true}));
        let text = (!input.text.is_empty()).then(|| json!({"type": "text", "text": input.text}));
        let parts: Vec<_> = packet.chain(text).chain(images(input)).collect();
        let model = self.offer.model(config.model.as_deref());
        without_nulls(json!({"parts": parts, "model": model, "variant": config.effort, "system": restriction(config)}))
    }

    fn call(&mut self, call: Call, (action, body): (&str, Value), out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.calls += 1;
            post(call, format!("/session/{}/{action}", self.thread), body, out);
        }
    }

    pub(super) fn turn_replied(&mut self, call: Call, reply: &Reply, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        turn.calls = turn.calls.saturating_sub(1);
        match call {
            Call::Packet { .. } | Call::Prompt if !reply.is_success() => turn.refusal = Some(refusal(reply)),
            Call::Packet { .. } if self.guard.is_stopped => turn.is_idle = true,
            Call::Packet { then } => self.call(Call::Prompt, then, out),
            Call::Steer if !reply.is_success() => {
                let text = format!("OpenCode did not take the added words: {}", refusal(reply).message);
                self.items.notice(Notice::Warning, None, text, out);
            }
            _ => {}
        }
        self.end_turn_if_over(out);
        if self.turn.as_ref().is_some_and(Turn::is_refused) {
            out.wake_after = Some(LAG);
        }
    }

    pub(super) fn status(&mut self, session: &str, status: Status, out: &mut Outbox) {
        if let Status::Retry { message } = &status {
            self.items.retry(session, message, out);
        }
        if session != self.thread {
            return;
        }
        let is_idle = matches!(status, Status::Idle);
        if self.turn.is_none() && !is_idle {
            self.turn = Some(Turn::default());
            self.guard.is_stopped = false;
            out.report(Report::TurnStarted);
        }
        if let Some(turn) = &mut self.turn {
            turn.is_idle = is_idle;
        }
        // An abort that overtakes its prompt finds nothing to stop.
        if !is_idle && self.guard.is_stopped {
            self.call(Call::Abort, ("abort", json!({})), out);
        }
    }

    pub(super) fn failed(&mut self, error: &wire::Error) {
        if let Some(turn) = &mut self.turn {
            turn.failure.get_or_insert_with(|| error.failure());
        }
    }

    /// An error that OpenCode gets over, such as a full context that it compacts, does not fail the turn.
    pub(super) fn reply_began(&mut self) {
        if let Some(turn) = &mut self.turn {
            (turn.failure, turn.is_idle) = (None, false);
        }
    }

    pub(super) fn end_turn_if_over(&mut self, out: &mut Outbox) {
        let is_quiet = self.turn.as_ref().is_some_and(|turn| turn.calls == 0 && turn.is_idle);
        if is_quiet && !self.items.is_replying(&self.thread) {
            self.end_turn(out);
        }
    }

    /// A prompt that was refused before it ran gives no events to wait for.
    pub(super) fn end_refused_turn(&mut self, out: &mut Outbox) {
        if self.turn.as_ref().is_some_and(Turn::is_refused) {
            self.end_turn(out);
        }
    }

    fn end_turn(&mut self, out: &mut Outbox) {
        let Some(turn) = self.turn.take() else { return };
        for thread in self.items.forget_turn().iter().chain([&self.thread]) {
            self.guard.turn_ended(thread, out);
        }
        self.requests.clear();
        out.report(Report::TurnEnded(match turn.failure.or(turn.refusal) {
            _ if self.guard.is_stopped => TurnEnd::Cancelled,
            Some(failure) => TurnEnd::Failed(failure),
            None => TurnEnd::Completed,
        }));
    }
}

impl Turn {
    fn is_refused(&self) -> bool {
        self.calls == 0 && self.refusal.is_some()
    }
}

fn images(input: &Input) -> impl Iterator<Item = Value> {
    input.images.iter().map(|image| {
        let url = format!("data:{};base64,{}", image.media_type, image.base64);
        json!({"type": "file", "mime": image.media_type, "url": url})
    })
}

/// OpenCode refuses `null` for a field that may be left out.
fn without_nulls(mut body: Value) -> Value {
    if let Value::Object(fields) = &mut body {
        fields.retain(|_, value| !value.is_null());
    }
    body
}
