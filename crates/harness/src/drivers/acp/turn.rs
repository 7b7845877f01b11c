//! Sends prompts and ends turns.
//!
//! The protocol has no way to add words to a running prompt, and a second one means something else to each agent.
//! So words wait here, and follow as another prompt within the same turn of Reins.

use std::mem::{replace, take};

use reins_protocol::{Access, Failure, FailureClass, ItemStatus};
use serde_json::{Value, json};

use super::event::Event;
use super::profile::{AfterCancel, Ending};
use super::settings::Setting;
use super::{Acp, Call, wire};
use crate::drivers::jsonrpc::{Payload, RpcError, notification};
use crate::drivers::stdio::Outbox;
use crate::{Input, Report, TurnEnd};

const PLAN_MODE: &str = "This session is in plan mode. Look around and propose a plan. Edits, and commands other \
    than simple ones that read, will be refused.";
const READ_ONLY: &str =
    "This session is read-only. Edits, and commands other than simple ones that read, will be refused.";
const MAY_WRITE: &str = "This session may now edit files and run commands.";

/// How often in a turn a model is prompted to go on after the level has refused a call. It may never give up.
const MOST_EXPLANATIONS: u32 = 3;

#[derive(Default)]
pub struct Turn {
    pub cancelled: bool,
    /// The running prompt was cancelled, by the user or to make way for the next.
    pub interrupted: bool,
    /// The user asked for the conversation to be shortened.
    pub compacts: bool,
    is_command: bool,
    /// Sent in place of the prompt.
    command_call: Option<(&'static str, Value)>,
    /// Content for the next prompt.
    pub unsent: Vec<Value>,
    /// The running prompt is about to end, since a call was refused.
    pub is_stopping: bool,
    /// No prompt of ours runs, and the agent works on by itself.
    awaits_rest: bool,
    /// What has been set for the next prompt.
    settled: Vec<Setting>,
    /// How often the model has been told why the level refuses calls.
    explanations: u32,
}

impl Turn {
    pub fn follow_with(&mut self, words: &str) {
        self.unsent.push(json!({"type": "text", "text": words}));
    }

    /// Whether words would still reach the model within the running prompt.
    pub fn takes_words(&self) -> bool {
        !self.interrupted && !self.is_stopping
    }

    /// An agent that goes on by itself needs telling only once.
    pub fn explain_level(&mut self, why: &str, agent_stops: bool) {
        self.is_stopping |= agent_stops;
        if self.explanations < if agent_stops { MOST_EXPLANATIONS } else { 1 } {
            self.explanations += 1;
            self.follow_with(why);
        }
    }
}

impl Acp {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        let command = (input.text.strip_prefix('/'))
            .map(|rest| rest.split_once(char::is_whitespace).unwrap_or((rest, "")))
            .filter(|(name, _)| self.is_command(name));
        // After a command, the note would become its argument.
        let note = if command.is_some() { None } else { self.level_note() };
        let is_new = self.turn.is_none();
        let turn = self.turn.get_or_insert_default();
        // Agents look for a command only at the very start, so none is found in a packet.
        if let Some((name, argument)) = command.filter(|_| is_new && input.packet.is_none()) {
            turn.is_command = true;
            turn.compacts = name == "compact" && self.settings.options.capabilities.compaction;
            turn.command_call = self.profile.command(name, argument.trim());
        }
        for text in [input.packet.as_deref(), Some(&input.text), note].into_iter().flatten() {
            if !text.is_empty() {
                turn.follow_with(text);
            }
        }
        let images = input.images.into_iter();
        turn.unsent
            .extend(images.map(|image| json!({"type": "image", "mimeType": image.media_type, "data": image.base64})));
        turn.explanations = turn.explanations.max(self.told_not_to_write.into());
        if is_new {
            self.timeline.begin_turn();
            self.restart_if_stale();
            self.send_next(out);
        } else if turn.takes_words() && (turn.awaits_rest || self.is_prompting()) {
            self.steer(out);
        }
    }

    /// Words that the agent cannot take now stay for it to collect, or for the next prompt.
    fn steer(&mut self, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        if let Some((method, params)) = self.profile.steer(&turn.unsent) {
            let content = take(&mut turn.unsent);
            self.call(Call::Steer(content), method, params, out);
        } else if self.profile.habits().steers_by_prompt {
            self.send_prompt(out);
        }
    }

    pub(super) fn working(&mut self, is_working: bool, out: &mut Outbox) {
        let was_working = replace(&mut self.process.is_working, is_working);
        match &mut self.turn {
            None if is_working && !was_working => {
                self.turn = Some(Turn { awaits_rest: true, ..Turn::default() });
                self.timeline.begin_turn();
                out.report(Report::TurnStarted);
            }
            Some(turn) if !is_working && turn.awaits_rest => {
                turn.awaits_rest = false;
                if turn.unsent.is_empty() && !turn.cancelled {
                    self.end(TurnEnd::Completed, out);
                } else {
                    self.send_next(out);
                }
            }
            _ => {}
        }
    }

    /// The list of commands may not have come yet, when the thread has only just opened.
    fn is_command(&self, name: &str) -> bool {
        let options = &self.settings.options;
        options.commands.iter().any(|command| command.name == name)
            || (options.commands.is_empty() && !name.contains('/'))
            || (name == "compact" && options.capabilities.compaction)
    }

    fn is_prompting(&self) -> bool {
        self.rpc.awaits(|call| matches!(call, Call::Prompt))
    }

    fn level_note(&mut self) -> Option<&'static str> {
        let ban =
            (self.config.plan.then_some(PLAN_MODE)).or((self.config.access == Access::ReadOnly).then_some(READ_ONLY));
        let was_banned = replace(&mut self.told_not_to_write, ban.is_some());
        ban.or(was_banned.then_some(MAY_WRITE))
    }

    /// Sends a setting that has to change or, when none is left, the prompt.
    pub(super) fn send_next(&mut self, out: &mut Outbox) {
        let (Some(turn), Some(_)) = (&mut self.turn, &self.thread) else { return };
        if turn.cancelled {
            return self.end(TurnEnd::Cancelled, out);
        }
        (turn.interrupted, turn.is_stopping) = (false, false);
        match self.settings.next_change(&self.config, self.profile, &turn.settled) {
            Some((setting, value, method, params)) => {
                turn.settled.push(setting.clone());
                self.call(Call::Set(setting, value), method, params, out);
            }
            None => self.send_prompt(out),
        }
    }

    fn send_prompt(&mut self, out: &mut Outbox) {
        let Some(turn) = &mut self.turn else { return };
        turn.settled.clear();
        let prompt = take(&mut turn.unsent);
        let (method, params) =
            turn.command_call.take().unwrap_or_else(|| ("session/prompt", json!({"prompt": prompt})));
        if turn.compacts {
            self.event(Event::Compaction(ItemStatus::Running), out);
        }
        // Not before now, since some agents cannot load a thread that has had no prompt.
        self.resume.clone_from(&self.thread);
        self.call(Call::Prompt, method, params, out);
    }

    pub(super) fn setting_answered(
        &mut self,
        setting: &Setting,
        value: String,
        result: Result<Payload, RpcError>,
        out: &mut Outbox,
    ) {
        match result {
            Ok(result) => {
                // Another model can bring other efforts.
                self.settings.take_options(result.parse::<wire::Opened>().unwrap_or_default().config_options);
                self.settings.set(setting, value);
                if *setting == Setting::Model && self.profile.habits().counts_tokens_by_model {
                    self.meter.restart_tokens();
                }
                self.send_next(out);
            }
            Err(error) => {
                let cause = self.failure(&error);
                let message = format!("The agent could not switch to {value}: {}", cause.message);
                self.end(TurnEnd::Failed(Failure { message, ..cause }), out);
            }
        }
    }

    pub(super) fn prompt_answered(&mut self, result: Result<Payload, RpcError>, out: &mut Outbox) {
        let result = result.map(|result| result.parse::<Value>().unwrap_or_default());
        if let Ok(result) = &result {
            self.events(self.profile.result(result), out);
        }
        let Some(turn) = self.turn.as_ref().filter(|_| !self.is_prompting()) else { return };
        let (cancelled, interrupted, has_more) = (turn.cancelled, turn.interrupted, !turn.unsent.is_empty());
        // Hermes 0.19.0 fails when cancelled during a tool, and runs no prompt again until it is restarted.
        self.process.is_broken |=
            interrupted && (result.is_err() || self.profile.habits().cancel == AfterCancel::Broken);
        let result = match result {
            _ if cancelled => return self.end(TurnEnd::Cancelled, out),
            Ok(result) => result,
            Err(error) => return self.end(TurnEnd::Failed(self.failure(&error)), out),
        };
        let ending = Ending { result: &result, held: self.timeline.held.as_deref(), is_command: turn.is_command };
        if let Some(failure) = self.profile.failure(&ending).filter(|_| !interrupted) {
            return self.end(TurnEnd::Failed(failure), out);
        }
        self.release_held(out);
        self.close_silent_calls(out);
        match result["stopReason"].as_str().unwrap_or_default() {
            _ if has_more => {
                self.timeline.break_text(&None, out);
                self.send_next(out);
            }
            "refusal" => {
                self.end(TurnEnd::Failed(Failure::new(FailureClass::Rejected, "The agent refused to continue")), out);
            }
            reason @ ("max_tokens" | "max_turn_requests") => {
                self.event(Event::Warning(format!("The agent stopped at its limit ({reason})")), out);
                self.end(TurnEnd::Completed, out);
            }
            _ if self.process.is_working => self.turn.iter_mut().for_each(|turn| turn.awaits_rest = true),
            // Even `cancelled`, with which Grok 1.0.41 ends a prompt after a refusal.
            _ => self.end(TurnEnd::Completed, out),
        }
    }

    fn end(&mut self, end: TurnEnd, out: &mut Outbox) {
        let status = if end == TurnEnd::Completed { ItemStatus::Completed } else { ItemStatus::Stopped };
        self.timeline.held = None;
        if end == TurnEnd::Cancelled {
            self.timeline.stop_background();
        }
        self.timeline.end_text(status, out);
        self.drop_requests(false, out);
        self.turn = None;
        out.report(Report::TurnEnded(end));
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.cancelled = true;
        }
        // While the agent restarts, it has not been sent the prompt.
        if self.thread.is_some() { self.interrupt(out) } else { self.end(TurnEnd::Cancelled, out) }
    }

    pub(super) fn interrupt(&mut self, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.interrupted = true;
        }
        out.send(notification("session/cancel", json!({"sessionId": self.thread})));
        self.drop_requests(true, out);
    }
}
