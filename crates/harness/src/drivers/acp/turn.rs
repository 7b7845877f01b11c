//! Sends prompts and ends turns.
//!
//! The protocol has no way to add words to a running prompt, and a second one means something else to each agent.
//! So words wait here, and follow as another prompt within the same turn of Reins.

use std::mem::{replace, take};

use reins_protocol::{Access, Failure, FailureClass, ItemStatus};
use serde_json::{Value, json};

use super::settings::Setting;
use super::{Acp, Call, failure, wire};
use crate::drivers::jsonrpc::{Payload, RpcError, notification};
use crate::drivers::stdio::Outbox;
use crate::{Input, Report, ThreadError, TurnEnd};

const PLAN_MODE: &str = "This session is in plan mode. Look around and propose a plan. Edits, and commands other \
    than simple ones that read, will be refused.";
const READ_ONLY: &str =
    "This session is read-only. Edits, and commands other than simple ones that read, will be refused.";
const MAY_WRITE: &str = "This session may now edit files and run commands.";

#[derive(Default)]
pub struct Turn {
    pub cancelled: bool,
    /// The running prompt was cancelled, by the user or to make way for the next.
    pub interrupted: bool,
    /// Content for the next prompt.
    unsent: Vec<Value>,
    /// The model knows why the level refuses calls. Telling it each time could go on for ever.
    pub level_explained: bool,
}

impl Turn {
    pub fn follow_with(&mut self, words: &str) {
        self.unsent.push(json!({"type": "text", "text": words}));
    }
}

impl Acp {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        let is_command = (input.text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next()))
            .is_some_and(|name| self.settings.options.commands.iter().any(|command| command.name == name));
        // After a command, the note would become its argument.
        let note = if is_command { None } else { self.level_note() };
        let is_new = self.turn.is_none();
        let turn = self.turn.get_or_insert_default();
        // Agents look for a command only at the very start, so none is found in a packet.
        for text in [input.packet.as_deref(), Some(&input.text), note].into_iter().flatten() {
            if !text.is_empty() {
                turn.follow_with(text);
            }
        }
        let images = input.images.into_iter();
        turn.unsent
            .extend(images.map(|image| json!({"type": "image", "mimeType": image.media_type, "data": image.base64})));
        turn.level_explained |= self.told_not_to_write;
        if is_new {
            self.timeline.begin_turn();
            self.send_next(out);
        }
    }

    fn level_note(&mut self) -> Option<&'static str> {
        let ban =
            (self.config.plan.then_some(PLAN_MODE)).or((self.config.access == Access::ReadOnly).then_some(READ_ONLY));
        let was_banned = replace(&mut self.told_not_to_write, ban.is_some());
        ban.or(was_banned.then_some(MAY_WRITE))
    }

    /// Sends a setting that has to change or, when none is left, the prompt.
    fn send_next(&mut self, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        if turn.cancelled {
            return self.end(TurnEnd::Cancelled, out);
        }
        turn.interrupted = false;
        let (call, method, mut params) = match self.settings.next_change(&self.config) {
            Some((setting, value, method, params)) => (Call::Set(setting, value), method, params),
            None => (Call::Prompt, "session/prompt", json!({"prompt": take(&mut turn.unsent)})),
        };
        params["sessionId"] = json!(self.thread);
        self.rpc.call(call, method, params, out);
    }

    pub(super) fn setting_answered(
        &mut self,
        setting: Setting,
        value: String,
        result: Result<Payload, RpcError>,
        out: &mut Outbox,
    ) {
        match result {
            Ok(result) => {
                // Another model can bring other efforts.
                self.settings.take_options(result.parse::<wire::Opened>().unwrap_or_default().config_options);
                self.settings.set(setting, value);
                self.send_next(out);
            }
            Err(error) => {
                let cause = failure(&error);
                let message = format!("The agent could not switch to {value}: {}", cause.message);
                self.end(TurnEnd::Failed(Failure { message, ..cause }), out);
            }
        }
    }

    pub(super) fn prompt_answered(
        &mut self,
        result: Result<Payload, RpcError>,
        out: &mut Outbox,
    ) -> Result<(), ThreadError> {
        let Some(turn) = &self.turn else { return Ok(()) };
        let (cancelled, has_more) = (turn.cancelled, !turn.unsent.is_empty());
        let result: wire::PromptResult = match result {
            Ok(result) => result.parse().unwrap_or_default(),
            // Hermes 0.19.0 fails when cancelled during a tool, and runs no prompt again until it is restarted.
            Err(error) if cancelled => {
                self.end(TurnEnd::Cancelled, out);
                return Err(ThreadError::Failed(failure(&error)));
            }
            Err(error) => {
                self.end(TurnEnd::Failed(failure(&error)), out);
                return Ok(());
            }
        };
        if let Some(total) = result.usage {
            self.timeline.tokens(total, out);
        }
        match result.stop_reason.as_str() {
            _ if cancelled => self.end(TurnEnd::Cancelled, out),
            _ if has_more => {
                self.timeline.break_text(out);
                self.send_next(out);
            }
            "refusal" => {
                self.end(TurnEnd::Failed(Failure::new(FailureClass::Rejected, "The agent refused to continue")), out);
            }
            reason @ ("max_tokens" | "max_turn_requests") => {
                self.warn(format!("The agent stopped at its limit ({reason})"), out);
                self.end(TurnEnd::Completed, out);
            }
            // Even `cancelled`, with which Grok 1.0.41 ends a prompt after a refusal.
            _ => self.end(TurnEnd::Completed, out),
        }
        Ok(())
    }

    fn end(&mut self, end: TurnEnd, out: &mut Outbox) {
        let status = if end == TurnEnd::Completed { ItemStatus::Completed } else { ItemStatus::Stopped };
        self.timeline.end_text(status, out);
        self.drop_requests(out);
        self.turn = None;
        out.report(Report::TurnEnded(end));
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.cancelled = true;
        }
        self.interrupt(out);
    }

    pub(super) fn interrupt(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.interrupted = true;
        }
        out.send(notification("session/cancel", json!({"sessionId": self.thread})));
        self.drop_requests(out);
    }
}
