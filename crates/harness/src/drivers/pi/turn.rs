//! Starts, steers, stops and ends turns.
//!
//! A run that fails ends like any other, so the outcome is that of its last reply.

use std::time::Duration;

use reins_protocol::{ContextUse, FailureClass, ItemKind, ItemStatus, Notice};
use serde_json::{Value, json};

use super::options::{COMPACT, CONTEXT};
use super::rpc::Asked;
use super::wire::{Compaction, Message, Response};
use super::{Dialect, Pi, item, reply};
use crate::drivers::guard::{restriction, slash_command};
use crate::drivers::stdio::Outbox;
use crate::failure::classify;
use crate::{Input, Report, ThreadError, TurnEnd};

/// How long a run that is due may take to begin.
const RUN_DELAY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Turn {
    has_run: bool,
    is_cancelled: bool,
    /// The user asked for it, so its failure is the turn's.
    is_compaction: bool,
    end: Option<TurnEnd>,
}

impl Pi {
    pub(super) fn prompt(&mut self, mut input: Input, out: &mut Outbox) {
        let compact = slash_command(&self.thread.options, &input.text).filter(|(name, _)| *name == COMPACT);
        let instructions = compact.map(|(_, instructions)| instructions.to_owned());
        self.turn.get_or_insert_default().is_compaction = instructions.is_some();
        self.choose_model(out);
        if let Some(packet) = input.packet.take() {
            self.give_context(&packet, out);
        }
        // As a prompt, Pi would pass `/compact` on to the model.
        if let Some(instructions) = instructions {
            self.begin_compaction(out);
            let mut command = json!({"type": "compact"});
            if !instructions.is_empty() {
                command["customInstructions"] = instructions.into();
            }
            return self.rpc.step(Asked::Compact, command, out);
        }
        if let Some(note) = restriction(&self.config) {
            self.give_context(&format!("For the next request only: {note}"), out);
        }
        self.rpc.step(Asked::Prompt, prompt_command(input), out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        let asked = if self.turn.is_some() { Asked::Steer } else { Asked::Prompt };
        self.current_turn(out);
        self.rpc.step(asked, prompt_command(input), out);
    }

    /// In a prompt, such words would hide the user's slash command, and Oh My Pi would expand each `@file` in them.
    fn give_context(&mut self, words: &str, out: &mut Outbox) {
        let message = format!("/{CONTEXT} {}", json!(words));
        self.rpc.step(Asked::Context, json!({"type": "prompt", "message": message}), out);
    }

    fn current_turn(&mut self, out: &mut Outbox) -> &mut Turn {
        self.turn.get_or_insert_with(|| {
            out.report(Report::TurnStarted);
            Turn::default()
        })
    }

    pub(super) fn run_started(&mut self, out: &mut Outbox) {
        self.current_turn(out).has_run = true;
    }

    pub(super) fn replied(&mut self, message: &Message, out: &mut Outbox) {
        let used = message.usage.map(reply::usage).map(|usage| usage.input_tokens.saturating_add(usage.output_tokens));
        if let (Some(used @ 1..), Some(window)) = (used, self.thread.context_window) {
            out.report(Report::Context(ContextUse { used, window }));
        }
        let Some(turn) = &mut self.turn else { return };
        turn.end = match message.stop_reason.as_deref() {
            Some("error") => {
                let reason = message.error_message.as_deref().unwrap_or("The model's service failed");
                Some(TurnEnd::Failed(classify(None, message.error_status, reason)))
            }
            Some("aborted") => Some(TurnEnd::Cancelled),
            _ => None,
        };
    }

    pub(super) fn run_ended(&mut self, out: &mut Outbox) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.has_run && !turn.is_cancelled) {
            let end = turn.end.take().unwrap_or(TurnEnd::Completed);
            self.end_turn(end, out);
        }
    }

    /// A slash command has done its work, which may have been to choose another conversation or model.
    pub(super) fn handled(&mut self, asked: Asked, out: &mut Outbox) {
        self.rpc.call(Asked::State, json!({"type": "get_state"}), out);
        if asked == Asked::Prompt && self.runs_a_command() {
            self.end_turn(TurnEnd::Completed, out);
        }
    }

    pub(super) fn refused(&mut self, asked: Asked, reason: &str, out: &mut Outbox) {
        match asked {
            _ if self.thread.id.is_none() => out.error = Some(ThreadError::Failed(classify(None, None, reason))),
            Asked::State => {}
            Asked::Steer => self.notice(Notice::Warning, &format!("The model did not get your words: {reason}"), out),
            _ => {
                self.drop_steps();
                let mut failure = classify(None, None, reason);
                if asked == Asked::SetModel && reason.starts_with("Model not found") {
                    // A new session would not help, which is the advice for that wording's class.
                    failure.class = FailureClass::Unknown;
                    failure.message += ". Choose one of the models that the harness lists";
                }
                self.end_turn(TurnEnd::Failed(failure), out);
            }
        }
    }

    fn drop_steps(&mut self) {
        self.rpc.drop_steps();
        self.thread.forget_choice();
    }

    /// The turn has not reached the model, so what an extension says is all that it has to show.
    pub(super) fn runs_a_command(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| !turn.has_run)
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.is_cancelled)
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.is_cancelled = true;
            if self.rpc.awaits_step() {
                self.drop_steps();
            }
            self.abort(out);
        }
        // After the abort, or the model would hear a refusal and go on.
        self.dismiss_dialogs(out);
    }

    fn abort(&mut self, out: &mut Outbox) {
        if self.dialect == Dialect::Pi {
            self.rpc.call(Asked::Aside, json!({"type": "clear_queue"}), out);
        }
        self.rpc.call(Asked::Abort, json!({"type": "abort"}), out);
    }

    /// Oh My Pi cannot clear its queue, and starts a new run for a steer that it had not read. So a stopped turn ends
    /// only when the harness says that it is idle.
    pub(super) fn ask_if_stopped(&mut self, out: &mut Outbox) {
        if self.is_cancelled() && !self.rpc.awaits_step() && !self.rpc.awaits(Asked::Abort) {
            self.rpc.call(Asked::IsStopped, json!({"type": "get_state"}), out);
        }
    }

    pub(super) fn end_if_stopped(&mut self, state: &Value, out: &mut Outbox) {
        if !self.is_cancelled() {
            return;
        }
        if state["isStreaming"] == true {
            self.abort(out);
        } else if state["queuedMessageCount"].as_u64() > Some(0) {
            // An abort before that run has begun would leave the steer in the queue.
            out.wake_after = Some(RUN_DELAY);
        } else {
            self.end_turn(TurnEnd::Cancelled, out);
        }
    }

    fn end_turn(&mut self, end: TurnEnd, out: &mut Outbox) {
        let Some(turn) = self.turn.take() else { return };
        self.dismiss_dialogs(out);
        self.rpc.forget_prompts();
        self.reply = reply::Reply::default();
        self.subagents.clear();
        self.calls.clear();
        self.compaction = None;
        out.report(Report::TurnEnded(if turn.is_cancelled { TurnEnd::Cancelled } else { end }));
    }

    pub(super) fn begin_compaction(&mut self, out: &mut Outbox) {
        if self.compaction.is_none() && self.turn.is_some() {
            let key = self.compaction.insert(self.keys.new_key("compaction"));
            out.report(item(key, &None, ItemKind::Notice { notice: Notice::Compaction }, ItemStatus::Running));
        }
    }

    pub(super) fn compaction_ended(&mut self, compaction: &Compaction, out: &mut Outbox) {
        if let Some(result) = &compaction.result {
            reply::count(result, out);
        }
        let status = match &compaction.error_message {
            _ if compaction.aborted => ItemStatus::Stopped,
            Some(_) => ItemStatus::Failed,
            None => ItemStatus::Completed,
        };
        self.end_compaction(status, out);
        if let Some(reason) = &compaction.error_message
            && self.turn.as_ref().is_some_and(|turn| !turn.is_compaction)
        {
            self.notice(Notice::Warning, reason, out);
        }
    }

    /// For a compaction that was asked for, Oh My Pi gives only this response.
    pub(super) fn compacted(&mut self, response: &Response, out: &mut Outbox) {
        if response.success {
            self.end_compaction(ItemStatus::Completed, out);
            self.end_turn(TurnEnd::Completed, out);
        } else {
            self.end_compaction(ItemStatus::Failed, out);
            self.end_turn(TurnEnd::Failed(classify(None, None, &response.error)), out);
        }
    }

    fn end_compaction(&mut self, status: ItemStatus, out: &mut Outbox) {
        if let Some(key) = self.compaction.take() {
            out.report(item(&key, &None, ItemKind::Notice { notice: Notice::Compaction }, status));
        }
    }
}

/// This form joins a run or starts one. A plain `prompt` is refused in a run, and a `steer` outside one just waits.
fn prompt_command(input: Input) -> Value {
    let mut command = json!({"type": "prompt", "message": input.text, "streamingBehavior": "steer"});
    if !input.images.is_empty() {
        let images = input.images.into_iter();
        command["images"] =
            images.map(|image| json!({"type": "image", "data": image.base64, "mimeType": image.media_type})).collect();
    }
    command
}
