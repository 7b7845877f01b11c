//! Starting, steering and ending turns over the web protocol.

use reins_protocol::{Failure, FailureClass, Notice};
use serde::Deserialize;
use serde_json::{Value, json};

use super::web::{Call, Outbox, Web};
use super::wire::{self, text};
use crate::drivers::guard::{provider_and_model, restriction, slash_command};
use crate::drivers::stdio::unknown;
use crate::failure::classify;
use crate::{Input, Report, TurnEnd};

const UNRESTRICTED: &str = "You may change files and run commands again.";

#[derive(Default)]
pub struct Turn {
    state: State,
    /// The thread's model and effort, as `session.selectModel` takes them.
    pub selected: Value,
    /// A command has no place for a packet, so that waits for the next prompt.
    packet: Option<String>,
    /// Words that were added while the prompt waited for its model.
    steers: Vec<Input>,
    was_restricted: bool,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Selecting,
    /// A command is no turn to the harness, though it may start one.
    Command,
    Running,
}

impl Web {
    pub(super) fn prompt(&mut self, input: Input, out: &mut Outbox) {
        self.guard.is_stopped = false;
        let config = &self.guard.config;
        let (provider, model) = provider_and_model(&self.options, config.model.as_deref()).unwrap_or_default();
        let mut choice = json!({"provider": provider, "model": model});
        if let Some(effort) = &config.effort {
            choice["reasoningEffort"] = json!(effort);
        }
        if choice == self.turn.selected {
            return self.send_prompt(input, out);
        }
        self.turn.state = State::Selecting;
        let mut payload = choice.clone();
        payload["sessionId"] = json!(self.thread);
        self.call(Call::SelectModel { choice, then: input }, "session.selectModel", payload, out);
    }

    fn send_prompt(&mut self, mut input: Input, out: &mut Outbox) {
        self.turn.packet = input.packet.take().or(self.turn.packet.take());
        // A skill's name is expanded in a prompt, but a command's would go to the model as text.
        let name = slash_command(&self.options, &input.text).map(|(name, _)| name);
        if self.commands.iter().any(|command| Some(command.as_str()) == name) {
            self.turn.state = State::Command;
            let payload = json!({"args": {"agentId": self.thread, "line": input.text, "images": []}});
            return self.call(Call::Prompt, "commands/execute", payload, out);
        }
        self.turn.state = State::Running;
        let restriction = restriction(&self.guard.config);
        let lifted = std::mem::replace(&mut self.turn.was_restricted, restriction.is_some()).then_some(UNRESTRICTED);
        let packet = self.turn.packet.take();
        let mut content: Vec<_> = packet.as_deref().into_iter().chain(restriction.or(lifted)).map(text_part).collect();
        content.extend(parts(&input));
        // In one call, since two might pass each other.
        content.extend(self.turn.steers.drain(..).flat_map(|steer| parts(&steer)));
        let payload = json!({"sessionId": self.thread, "mode": "queue", "content": content});
        self.call(Call::Prompt, "session.prompt", payload, out);
    }

    pub(super) fn steer(&mut self, input: Input, out: &mut Outbox) {
        match self.turn.state {
            State::Idle => {
                out.report(Report::TurnStarted);
                self.prompt(input, out);
            }
            State::Selecting => self.turn.steers.push(input),
            State::Command | State::Running => {
                let payload = json!({"sessionId": self.thread, "mode": "steer", "content": parts(&input)});
                self.call(Call::Steer, "session.prompt", payload, out);
            }
        }
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        self.requests.clear();
        self.guard.stop(out);
        match self.turn.state {
            State::Idle => self.end_turn(TurnEnd::Cancelled, out),
            State::Selecting => {}
            State::Command | State::Running => self.send_cancel(out),
        }
    }

    fn send_cancel(&mut self, out: &mut Outbox) {
        self.call(Call::Unheeded, "session.cancel", json!({"sessionId": self.thread}), out);
    }

    pub(super) fn turn_replied(&mut self, call: Call, error: Option<wire::Error>, out: &mut Outbox) {
        match (call, error) {
            (Call::Steer, Some(error)) => {
                let why = format!("The harness did not take the added words: {}", error.failure().message);
                self.events.notice(Notice::Warning, None, why, out);
            }
            (_, Some(error)) => self.end_turn(TurnEnd::Failed(error.failure()), out),
            (Call::SelectModel { choice, then }, None) => {
                self.turn.selected = choice;
                if self.guard.is_stopped { self.end_turn(TurnEnd::Cancelled, out) } else { self.send_prompt(then, out) }
            }
            (_, None) => {}
        }
    }

    pub(super) fn turn_started(&mut self, out: &mut Outbox) {
        // A subagent or a job that has finished starts a turn.
        if std::mem::replace(&mut self.turn.state, State::Running) == State::Idle {
            self.guard.is_stopped = false;
            out.report(Report::TurnStarted);
        }
        // A cancel that overtakes its prompt finds nothing to stop.
        if self.guard.is_stopped {
            self.send_cancel(out);
        }
    }

    pub(super) fn turn_finished(&mut self, reason: &Value, out: &mut Outbox) {
        let end = match text(&reason["kind"]) {
            "aborted" | "interrupted" => TurnEnd::Cancelled,
            "error" => TurnEnd::Failed(wire::Error::deserialize(&reason["error"]).unwrap_or_default().failure()),
            "blocked" => {
                TurnEnd::Failed(Failure::new(FailureClass::Unknown, "A hook of the harness blocked the prompt"))
            }
            _ => TurnEnd::Completed,
        };
        self.end_turn(end, out);
    }

    pub(super) fn command_done(&mut self, outcome: &Value, out: &mut Outbox) {
        if self.turn.state != State::Command {
            return;
        }
        if outcome["kind"] == "error" {
            return self.end_turn(TurnEnd::Failed(classify(None, None, text(&outcome["text"]))), out);
        }
        self.events.say(text(&outcome["text"]), out);
        self.end_turn(TurnEnd::Completed, out);
    }

    fn end_turn(&mut self, end: TurnEnd, out: &mut Outbox) {
        self.turn.steers.clear();
        let was_running = std::mem::take(&mut self.turn.state) != State::Idle;
        let has_background_call = self.guard.open.values().any(|open| open.call.background);
        if self.guard.is_stopped && (has_background_call || self.events.has_background_work()) {
            // No call stops a job, and a subagent that is stopped wakes its parent. The session takes this for the
            // end of the stopped turn, and resumes the thread at the next prompt.
            out.error = Some(unknown("The harness was ended to stop its background work"));
        } else if was_running {
            out.report(Report::TurnEnded(if self.guard.is_stopped { TurnEnd::Cancelled } else { end }));
        }
    }
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn parts(input: &Input) -> Vec<Value> {
    let images = input.images.iter();
    let images = images.map(|image| json!({"type": "image", "mediaType": image.media_type, "data": image.base64}));
    (!input.text.is_empty()).then(|| text_part(&input.text)).into_iter().chain(images).collect()
}
