//! Starts, steers, cancels and ends turns. Words that miss ZCode's running turn start another within ours.

use std::collections::VecDeque;
use std::mem::take;
use std::time::Duration;

use reins_protocol::{Failure, FailureClass, ItemKind, ItemStatus, Notice, Usage};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Call, NEEDS_KEY, ZCode, models, wire};
use crate::drivers::access::PLAN_NOTE;
use crate::drivers::jsonrpc::RpcError;
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Input, InputImage, Report, TurnEnd};

pub const COMPACT: &str = "compact";
/// ZCode stays busy for a moment after it has announced the end of a turn.
const BUSY_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Turn {
    /// What ZCode has yet to finish. Only the first has been sent, if any has.
    inputs: VecDeque<Input>,
    phase: Phase,
    cancelled: bool,
    reopened: bool,
}

#[derive(Default, PartialEq)]
enum Phase {
    #[default]
    Unsent,
    Sent,
    Running,
    /// With the key of its notice, and the failure that ZCode has told of.
    Compacting(String, Option<Failure>),
}

impl ZCode {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        self.turn.get_or_insert_default().inputs.push_back(input);
        self.submit(out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        let is_running = self.foreign_turn || self.turn.as_ref().is_some_and(|turn| turn.phase == Phase::Running);
        if is_running && input.images.is_empty() {
            let payload = json!({"text": input.text, "requestedDelivery": "guide"});
            self.v4_command(Call::Steer(input), "sendText", payload, out);
        } else {
            self.follow_with(input, out);
        }
    }

    pub(super) fn follow_with(&mut self, input: Input, out: &mut Outbox) {
        match &self.turn {
            Some(turn) if turn.cancelled => return,
            Some(_) => {}
            None => out.report(Report::TurnStarted),
        }
        self.prompt(input, out);
    }

    /// Takes the next step toward sending the first input, if one is due.
    pub(super) fn submit(&mut self, out: &mut Outbox) {
        let is_preparing = |call: &Call| matches!(call, Call::Open | Call::Mode | Call::Subscribe | Call::Model(_));
        if self.foreign_turn || self.rpc.awaits(is_preparing) {
            return;
        }
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.phase == Phase::Unsent) else { return };
        let Some(input) = turn.inputs.front() else { return };
        if let Some(model) = self.models.change_for(&self.config) {
            let params = json!({"model": model, "persistAsWorkspaceLastUsed": false});
            return self.call(Call::Model(model), "session/setModel", params, out);
        }
        if let Some(instructions) = compaction(input) {
            let (params, key) = (json!({"instructions": instructions}), self.items.compaction_key());
            out.report(notice(&key, ItemStatus::Running));
            turn.phase = Phase::Compacting(key, None);
            return self.call(Call::Submit, "session/compact", params, out);
        }
        // ZCode looks for a command only at the very start, so none is found in a packet.
        let parts = [input.packet.as_deref(), Some(&input.text), self.config.plan.then_some(PLAN_NOTE)];
        let mut params = json!({"content": parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")});
        params["attachments"] = input.images.iter().map(attachment).collect();
        turn.phase = Phase::Sent;
        self.call(Call::Submit, "session/send", params, out);
    }

    pub(super) fn refused(&mut self, error: &RpcError, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        if let Phase::Compacting(key, _) = take(&mut turn.phase) {
            out.report(Report::Retract { key });
        }
        match error.code {
            _ if turn.cancelled => self.end(TurnEnd::Cancelled, out),
            Some(wire::BUSY) => out.wake_after = Some(BUSY_PAUSE),
            Some(wire::UNLOADED) if !turn.reopened => {
                turn.reopened = true;
                self.open(out);
            }
            Some(wire::NO_PROVIDER) => self.end(TurnEnd::Failed(needs_key(&error.message)), out),
            _ => self.end(TurnEnd::Failed(classify(None, None, &error.message)), out),
        }
    }

    pub(super) fn turn_started(&mut self, payload: &Value, out: &mut Outbox) {
        match &mut self.turn {
            Some(Turn { phase: Phase::Compacting(..), .. }) => {}
            // Only a turn that ZCode begins by itself names a source.
            Some(turn) if turn.phase == Phase::Sent && payload["inputSource"].is_null() => turn.phase = Phase::Running,
            Some(_) => self.foreign_turn = true,
            None => {
                (self.turn, self.foreign_turn) = (Some(Turn::default()), true);
                out.report(Report::TurnStarted);
            }
        }
        if self.turn.as_ref().is_some_and(|turn| turn.cancelled) {
            self.stop(out);
        }
    }

    pub(super) fn turn_ended(&mut self, payload: &Value, out: &mut Outbox) {
        if let Some(usage) = usage(&payload["usage"]) {
            out.report(match &self.models.current {
                Some(model) => Report::UsedBy { model: models::id(model), usage },
                None => Report::Used(usage),
            });
        }
        let was_foreign = take(&mut self.foreign_turn);
        let Some(turn) = &mut self.turn else { return };
        match (outcome(payload), &mut turn.phase) {
            (TurnEnd::Failed(failure), Phase::Compacting(_, known)) if !was_foreign => *known = Some(failure),
            (_, Phase::Compacting(..)) => {}
            _ if was_foreign && !turn.inputs.is_empty() => {
                self.items.prose.close(out);
                self.submit(out);
            }
            (end, _) => self.input_ended(end, out),
        }
    }

    /// Only this says for certain that a compaction is over.
    pub(super) fn state_updated(&mut self, state: &Value, out: &mut Outbox) {
        let Some(Turn { phase: Phase::Compacting(key, failure), .. }) = &mut self.turn else { return };
        let (status, end) = match (state["reason"].as_str(), failure.clone()) {
            (Some("session_compact_cancelled"), _) => (ItemStatus::Stopped, TurnEnd::Cancelled),
            (Some("session_compacted"), None) => (ItemStatus::Completed, TurnEnd::Completed),
            (Some("session_compacted" | "session_compact_failed"), failure) => {
                let failure = failure.unwrap_or_else(|| classify(None, None, "ZCode could not shorten the thread"));
                (ItemStatus::Failed, TurnEnd::Failed(failure))
            }
            _ => return,
        };
        out.report(notice(key, status));
        self.input_ended(end, out);
    }

    pub(super) fn is_compacting(&self) -> bool {
        matches!(self.turn, Some(Turn { phase: Phase::Compacting(..), .. }))
    }

    fn input_ended(&mut self, end: TurnEnd, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        if turn.cancelled {
            return self.end(TurnEnd::Cancelled, out);
        }
        turn.inputs.pop_front();
        turn.phase = Phase::Unsent;
        if end == TurnEnd::Completed {
            self.items.prose.close(out);
            if !turn.inputs.is_empty() {
                return self.submit(out);
            }
        }
        self.end(end, out);
    }

    fn end(&mut self, end: TurnEnd, out: &mut Outbox) {
        self.turn = None;
        self.items.turn_ended();
        self.requests.clear();
        out.report(Report::TurnEnded(end));
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        for task in self.items.running_tasks() {
            self.call(Call::Unheeded, "session/cancelBackgroundTask", json!({"taskId": task}), out);
        }
        let Some(turn) = &mut self.turn else { return };
        turn.cancelled = true;
        if turn.phase == Phase::Unsent {
            turn.inputs.clear();
            if !self.foreign_turn {
                return self.end(TurnEnd::Cancelled, out);
            }
        }
        self.stop(out);
        self.refuse_open_requests(out);
    }

    fn stop(&mut self, out: &mut Outbox) {
        self.call(Call::Unheeded, "session/stop", json!({}), out);
        // 0.16.5 is reported to ignore the first.
        self.v4_command(Call::Unheeded, "stop", json!({}), out);
    }

    fn v4_command(&mut self, call: Call, kind: &str, payload: Value, out: &mut Outbox) {
        let params = json!({
            "commandId": Uuid::new_v4().to_string(),
            "clientId": "reins",
            "type": kind,
            "payload": payload,
            "issuedAt": reins_protocol::now(),
        });
        self.call(call, "v4/command", params, out);
    }
}

/// The words after `/compact`. A thread that needs a packet has nothing to shorten, and must not lose the packet.
fn compaction(input: &Input) -> Option<&str> {
    let rest = input.text.strip_prefix('/')?.strip_prefix(COMPACT)?;
    (input.packet.is_none() && rest.chars().next().is_none_or(char::is_whitespace)).then(|| rest.trim())
}

fn notice(key: &str, status: ItemStatus) -> Report {
    Report::Item { key: key.to_owned(), parent: None, kind: ItemKind::Notice { notice: Notice::Compaction }, status }
}

fn attachment(InputImage { media_type, base64 }: &InputImage) -> Value {
    json!({
        "kind": "image",
        "filename": media_type.replace('/', "."),
        "mimeType": media_type,
        "sizeBytes": base64.trim_end_matches('=').len() * 3 / 4,
        "dataBase64": base64,
    })
}

/// It covers one turn, and its input includes what was cached.
fn usage(usage: &Value) -> Option<Usage> {
    Some(Usage {
        input_tokens: usage["inputTokens"].as_u64()?,
        cached_tokens: usage["cacheReadTokens"].as_u64().unwrap_or(0),
        output_tokens: usage["outputTokens"].as_u64().unwrap_or(0),
        ..Usage::default()
    })
}

fn outcome(payload: &Value) -> TurnEnd {
    let error = &payload["error"];
    match payload["resultType"].as_str() {
        Some("success") => TurnEnd::Completed,
        Some("cancelled") => TurnEnd::Cancelled,
        Some(other) => {
            let response = payload["response"].as_str().unwrap_or_default();
            TurnEnd::Failed(classify(None, None, &format!("ZCode ended the turn with {other}. {response}")))
        }
        None => {
            let message = error["message"].as_str().unwrap_or("ZCode gave no reason for the failure");
            if [&error["type"], &error["code"]].iter().any(|name| *name == "provider_not_configured") {
                return TurnEnd::Failed(needs_key(message));
            }
            let (source, status) = (&error["attribution"]["source"], error["attribution"]["statusCode"].as_u64());
            let class = (source == "network" && status.is_none()).then_some(FailureClass::Connection);
            TurnEnd::Failed(classify(class, status, message))
        }
    }
}

fn needs_key(message: &str) -> Failure {
    classify(Some(FailureClass::Login), None, &format!("{message}\n{NEEDS_KEY}"))
}
