//! Makes one turn of however many results Claude Code gives.
//!
//! A steer may share the prompt's result or get its own, a packet always gets its own, and a finished background
//! task brings one that nobody asked for. So a turn ends when every message sent in it has been answered.

use serde_json::{Value, json};

use super::control::Asked;
use super::{Claude, outcome, wire};
use crate::drivers::stdio::Outbox;
use crate::{Input, Report, ThreadError, TurnEnd};

#[derive(Default)]
pub struct Turn {
    /// The uuids of user messages.
    unanswered: Vec<String>,
    /// Between an `init` and its result.
    working: bool,
    pub cancelled: bool,
    /// The kind of the latest failed request to the model.
    error: Option<String>,
    /// What the latest result said.
    end: Option<TurnEnd>,
    /// The uuid of the model's latest message, unless that awaits a tool's result.
    point: Option<String>,
}

impl Claude {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        self.catch_up(out);
        self.send_input(input, out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        if self.turn.is_none() {
            out.report(Report::TurnStarted);
        }
        self.send_input(input, out);
    }

    fn send_input(&mut self, input: Input, out: &mut Outbox) {
        let turn = self.turn.get_or_insert_default();
        if let Some(packet) = input.packet {
            // A message of its own, since `client_composed` stops `/name` and `@path` for a whole message.
            let mut message = turn.user_message(packet.into());
            message["client_composed"] = true.into();
            message["shouldQuery"] = false.into();
            out.send(message);
        }
        let mut send = |content: Value| {
            let mut message = turn.user_message(content);
            if input.has_stray_mention {
                message["client_composed"] = true.into();
            }
            out.send(message);
        };
        if input.images.is_empty() {
            return send(input.text.into());
        }
        let images = input.images.into_iter().map(|image| {
            json!({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}})
        });
        // The API refuses an empty text block, and Claude Code looks for a command in the last block.
        let text = (!input.text.trim().is_empty()).then(|| json!({"type": "text", "text": input.text}));
        send(images.chain(text).collect());
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.cancelled = true;
        }
        // An interrupt alone spares background commands, and lets a queued steer run.
        self.stop_tasks(out);
        self.control.ask(Asked::Interrupt, json!({"subtype": "interrupt", "cancel_queued": true}), out);
        self.abandon_requests(true, out);
    }

    pub(super) fn working(&mut self, out: &mut Outbox) {
        if self.turn.is_none() {
            out.report(Report::TurnStarted);
        }
        self.turn.get_or_insert_default().working = true;
    }

    pub(super) fn said(&mut self, uuid: &str, content: &[wire::Block]) {
        if let Some(turn) = &mut self.turn {
            let calls_a_tool = content.iter().any(|block| matches!(block, wire::Block::ToolUse { .. }));
            turn.point = (!calls_a_tool && !uuid.is_empty()).then(|| uuid.to_owned());
        }
    }

    pub(super) fn request_failed(&mut self, error: String) {
        if let Some(turn) = &mut self.turn {
            turn.error = Some(error);
        }
    }

    /// A message that is cancelled while it waits gets no result.
    pub(super) fn lifecycle(&mut self, uuid: &str, state: &str, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn
            && !matches!(state, "queued" | "started")
            && let Some(place) = turn.unanswered.iter().position(|sent| sent == uuid)
        {
            turn.unanswered.remove(place);
            self.end_if_answered(out);
        }
    }

    pub(super) fn result(&mut self, result: &wire::Outcome, out: &mut Outbox) {
        if self.resuming || result.startup_failure_reason.is_some() {
            let failure = outcome::failure(result, None);
            out.error = Some(match result.startup_failure_reason.as_deref() {
                Some(reason) if !reason.contains("resume") => ThreadError::Failed(failure),
                _ => ThreadError::CannotResume(failure.message),
            });
            return;
        }
        self.meter.result(result, out);
        let Some(turn) = &mut self.turn else { return };
        turn.working = false;
        turn.unanswered.retain(|sent| !result.user_message_uuids.contains(sent));
        // With neither field, it cannot be matched; waiting for another could take for ever.
        if result.user_message_uuids.is_empty() && result.origin.is_none() && !turn.unanswered.is_empty() {
            turn.unanswered.remove(0);
        }
        let end = outcome::end(result, turn.error.take().as_deref());
        if let Some(TurnEnd::Failed(earlier)) = turn.end.replace(end) {
            self.warn(&earlier.message, out);
        }
        self.end_if_answered(out);
    }

    fn end_if_answered(&mut self, out: &mut Outbox) {
        let Some(turn) = self.turn.take_if(|turn| !turn.working && turn.unanswered.is_empty()) else { return };
        self.abandon_requests(false, out);
        self.calls.end_turn();
        self.text.end_turn();
        self.compaction = None;
        if let Some(point) = turn.point {
            out.report(Report::Point(point));
        }
        out.report(Report::TurnEnded(if turn.cancelled {
            TurnEnd::Cancelled
        } else {
            turn.end.unwrap_or(TurnEnd::Completed)
        }));
    }
}

impl Turn {
    fn user_message(&mut self, content: Value) -> Value {
        let uuid = uuid::Uuid::new_v4().to_string();
        self.unanswered.push(uuid.clone());
        json!({"type": "user", "uuid": uuid, "parent_tool_use_id": null, "message": {"role": "user", "content": content}})
    }
}
