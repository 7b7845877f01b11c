//! Starts, steers, cancels and ends turns.
//!
//! Each message is a run. Steering words get a run that ends empty once they are taken in, or that has a reply of its
//! own if they came too late, so a turn ends when all its runs have.

use std::collections::VecDeque;
use std::time::Duration;

use reins_protocol::{ItemKind, ItemStatus, Notice};
use reins_redact::redact;
use serde_json::{Value, json};
use uuid::Uuid;

use super::failure::failure;
use super::{Call, OpenClaw, Outbox, SESSION, items};
use crate::drivers::access::PLAN_NOTE;
use crate::drivers::claude::tools::text;
use crate::failure::classify;
use crate::{Input, InputImage, Key, Report, TurnEnd};

/// How long the end of a turn waits for the tokens of its last reply.
const USAGE_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Turn {
    unsent: VecDeque<Input>,
    runs: Vec<String>,
    /// The run whose last reply is yet to be saved, and so counted.
    uncounted: Option<String>,
    /// The provider's words about its latest failure.
    detail: Option<String>,
    cancelled: bool,
}

impl OpenClaw {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        if let Some(state) = &mut self.state {
            state.keep();
        }
        self.turn.get_or_insert_default().unsent.push_back(input);
        self.advance(out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        if self.turn.is_none() {
            out.report(Report::TurnStarted);
        }
        self.prompt(input, out);
    }

    /// Sends what can be sent, and ends a turn that has nothing left.
    pub(super) fn advance(&mut self, out: &mut Outbox) {
        while !self.pending.values().any(|call| matches!(call, Call::Choose(_) | Call::Compact { .. })) {
            let Some(turn) = &mut self.turn else { return };
            let is_idle = turn.runs.is_empty();
            if is_idle
                && !turn.unsent.is_empty()
                && let Some(choice) = self.offer.change_for(&self.config)
            {
                let params = json!({"key": SESSION, "model": choice.model, "thinkingLevel": choice.effort});
                return self.call(Call::Choose(choice), "sessions.patch", params, out);
            }
            match turn.unsent.pop_front() {
                Some(input) if is_idle && input.text.trim() == "/compact" && input.packet.is_none() => {
                    let notice = self.items.notice(Notice::Compaction, ItemStatus::Running, out);
                    self.call(Call::Compact { notice }, "sessions.compact", json!({"key": SESSION}), out);
                }
                Some(input) => self.send(input, out),
                None if !is_idle => return,
                None if turn.uncounted.is_some() => {
                    out.wake_after = Some(USAGE_PATIENCE);
                    return;
                }
                None => return self.end(TurnEnd::Completed, out),
            }
        }
    }

    fn send(&mut self, Input { text, images, packet, .. }: Input, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        let run = Uuid::new_v4().to_string();
        let command = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        // Otherwise it obeys words such as `/think high` anywhere in a message.
        let is_command = packet.is_none() && command.is_some_and(|name| self.offer.has_command(name));
        let parts = [packet.as_deref(), Some(&text), (self.config.plan && !is_command).then_some(PLAN_NOTE)];
        let mut params = json!({
            "sessionKey": SESSION,
            "idempotencyKey": run,
            "message": parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
            "suppressCommandInterpretation": !is_command,
        });
        if !turn.runs.is_empty() {
            params["queueMode"] = json!("steer");
        } else if self.recovering {
            params["queueMode"] = json!("interrupt");
        }
        if !images.is_empty() {
            let attach =
                |image: InputImage| json!({"type": "image", "mimeType": image.media_type, "content": image.base64});
            params["attachments"] = images.into_iter().map(attach).collect();
        }
        turn.runs.push(run.clone());
        self.call(Call::Send { run }, "chat.send", params, out);
    }

    /// A stop that came before this did not reach the run.
    pub(super) fn sent(&mut self, out: &mut Outbox) {
        if self.is_cancelled() {
            self.abort(out);
        }
    }

    /// The gateway did not take the choice of model, or the message that would have been `run`.
    pub(super) fn refused(&mut self, run: Option<&str>, reason: &str, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        if run.is_some_and(|run| !turn.runs.iter().any(|open| open == run)) {
            return;
        }
        turn.runs.retain(|open| Some(open.as_str()) != run);
        if turn.runs.is_empty() {
            return self.end(TurnEnd::Failed(classify(None, None, reason)), out);
        }
        let key = self.items.notice(Notice::Warning, ItemStatus::Completed, out);
        out.report(Report::SetText { key, text: redact(reason).into_owned() });
    }

    pub(super) fn compacted(&mut self, notice: Key, result: &Value, out: &mut Outbox) {
        let reason = text(&result["reason"]);
        if result["ok"] == false {
            out.report(items::compaction(&notice, ItemStatus::Failed));
            return self.end(TurnEnd::Failed(classify(None, None, reason)), out);
        }
        if !reason.is_empty() {
            out.report(Report::SetText { key: notice.clone(), text: redact(reason).into_owned() });
        }
        out.report(items::compaction(&notice, ItemStatus::Completed));
        self.advance(out);
    }

    /// Whether nothing that this run says or does counts. It stops the run in which a gateway continues its
    /// predecessor's turn: the user was told that the turn had ended, and may have moved on.
    pub(super) fn shuns(&mut self, run: &str, out: &mut Outbox) -> bool {
        if self.recovering && !self.has_run(run) && self.closed_runs.insert(run.to_owned()) {
            self.abort_run(run, out);
        }
        self.closed_runs.contains(run)
    }

    fn has_run(&self, run: &str) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.runs.iter().any(|open| open == run))
    }

    pub(super) fn agent(&mut self, event: &Value, out: &mut Outbox) {
        let (run, stream, data) = (text(&event["runId"]), text(&event["stream"]), &event["data"]);
        if self.shuns(run, out) || !self.has_run(run) {
            return;
        }
        let Some(turn) = &mut self.turn else { return };
        match (stream, text(&data["phase"])) {
            ("lifecycle", "start") => turn.uncounted = Some(run.to_owned()),
            ("lifecycle", "fallback_step") => {
                turn.detail = data["fallbackStepFromFailureDetail"].as_str().map(Into::into)
            }
            _ => self.items.update(&self.project, run, stream, data, out),
        }
    }

    pub(super) fn chat(&mut self, event: &Value, out: &mut Outbox) {
        let (run, state) = (text(&event["runId"]), text(&event["state"]));
        let has_ended = matches!(state, "final" | "aborted" | "error");
        if self.shuns(run, out) {
            return;
        }
        if !self.has_run(run) && !has_ended {
            if self.turn.is_none() {
                out.report(Report::TurnStarted);
            }
            self.turn.get_or_insert_default().runs.push(run.to_owned());
        }
        if !has_ended || !self.has_run(run) {
            return;
        }
        let Some(turn) = &mut self.turn else { return };
        match state {
            "final" if !turn.cancelled => {
                turn.runs.retain(|open| open != run);
                self.closed_runs.insert(run.to_owned());
                self.recovering = false;
                // A command's answer is not streamed.
                let reply = items::content(&event["message"]);
                if !reply.is_empty() && !std::mem::take(&mut self.items.has_text) {
                    self.items.prose.set(ItemKind::Message, reply, out);
                }
                if turn.runs.is_empty() {
                    self.items.close_text(out);
                }
                self.advance(out);
            }
            "error" => {
                let failure = failure(event, turn.detail.as_deref());
                for other in turn.runs.clone().iter().filter(|open| *open != run) {
                    self.abort_run(other, out);
                }
                self.end(TurnEnd::Failed(failure), out);
            }
            _ => self.end(TurnEnd::Cancelled, out),
        }
    }

    /// The gateway has saved a message. The last of a run may be announced after the run's end.
    pub(super) fn saved(&mut self, event: &Value, out: &mut Outbox) {
        let message = &event["message"];
        if message["role"] != "assistant" {
            return;
        }
        self.items.count(event, out);
        if let Some(turn) = &mut self.turn
            && message["stopReason"] != "toolUse"
            && turn.uncounted.take_if(|run| message["__openclaw"]["runId"] == *run).is_some()
        {
            self.advance(out);
        }
    }

    pub(super) fn give_up_on_usage(&mut self, out: &mut Outbox) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.runs.is_empty()) {
            turn.uncounted = None;
            self.advance(out);
        }
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.cancelled = true;
            turn.unsent.clear();
            self.abort(out);
        }
        self.refuse_open_requests(out);
    }

    fn abort(&mut self, out: &mut Outbox) {
        self.call(Call::Abort, "chat.abort", json!({"sessionKey": SESSION}), out);
    }

    fn abort_run(&mut self, run: &str, out: &mut Outbox) {
        self.call(Call::Unheeded, "chat.abort", json!({"sessionKey": SESSION, "runId": run}), out);
    }

    /// Ends a turn that had no run to stop.
    pub(super) fn aborted(&mut self, out: &mut Outbox) {
        if self.is_cancelled() && !self.pending.values().any(|call| matches!(call, Call::Send { .. } | Call::Abort)) {
            self.end(TurnEnd::Cancelled, out);
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.cancelled)
    }

    fn end(&mut self, end: TurnEnd, out: &mut Outbox) {
        let Some(turn) = self.turn.take() else { return };
        self.closed_runs.extend(turn.runs);
        self.pending.retain(|_, call| !matches!(call, Call::Compact { .. }));
        self.items.turn_ended();
        self.refuse_open_requests(out);
        out.report(Report::TurnEnded(if turn.cancelled { TurnEnd::Cancelled } else { end }));
    }
}
