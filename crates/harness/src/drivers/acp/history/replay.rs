//! Cuts what `session/load` replays into turns. Within a turn, the translator reads it as it would a live one.

use reins_protocol::{ItemStatus, Timestamp, TurnStatus};
use serde_json::Value;

use crate::ThreadSpec;
use crate::drivers::acp::Acp;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Origin, Profile};
use crate::drivers::stdio::{Outbox, Translator};
use crate::history::reported::Reported;
use crate::history::typed::without_instructions;
use crate::history::{Halt, PastItem, PastTurn, Sink};

pub struct Replay {
    acp: Acp,
    thread: String,
    turn: Reported,
    /// How many turns the sink has had.
    given: u32,
    /// The id of the turn's prompt, where the agent gives one.
    message: Value,
    /// The agent marks what it replays, as Kiro does, which goes on after it has answered.
    is_marked: bool,
}

impl Replay {
    pub fn new(profile: &'static dyn Profile, spec: &ThreadSpec, thread: &str) -> Self {
        let acp = Acp { thread: Some(thread.to_owned()), wants_history: true, ..Acp::new(profile, spec) };
        Self { acp, thread: thread.to_owned(), turn: blank(), given: 0, message: Value::Null, is_marked: false }
    }

    pub fn may_go_on(&self) -> bool {
        self.is_marked || (self.given == 0 && self.turn.turn.items.is_empty())
    }

    pub fn hear(&mut self, line: &str, params: &Value, sink: &mut dyn Sink) -> Result<(), Halt> {
        let update = &params["update"];
        let origin = self.acp.profile.origin(&update["_meta"]);
        self.is_marked |= origin == Origin::Replay;
        let is_own = params["sessionId"] == self.thread.as_str() && !matches!(origin, Origin::Subagent(_));
        let at = update["_meta"]["timestamp"].as_i64().unwrap_or_default();
        let mut out = Outbox::default();
        match update["sessionUpdate"].as_str() {
            Some("user_message_chunk") if is_own => self.prompt(update, at, sink),
            // Grok's. The protocol itself does not say how a past turn ended, or what it used.
            Some("turn_completed") if is_own => {
                self.acp.events(Event::tokens(&update["usage"]), &mut out);
                self.turn.take(out.reports, at);
                self.turn.turn.status = match update["stop_reason"].as_str() {
                    Some("interrupted") => TurnStatus::Interrupted,
                    Some("cancelled") => TurnStatus::Cancelled,
                    _ => TurnStatus::Completed,
                };
                self.end_turn(sink)
            }
            _ => {
                self.acp.line(line.as_bytes(), &mut out);
                self.turn.take(out.reports, at);
                Ok(())
            }
        }
    }

    /// Chunks that follow each other are the blocks of one prompt, unless their ids differ.
    fn prompt(&mut self, update: &Value, at: Timestamp, sink: &mut dyn Sink) -> Result<(), Halt> {
        let text = without_instructions(update["content"]["text"].as_str().unwrap_or_default());
        let has_prompt = self.turn.turn.prompt().is_some();
        match self.turn.turn.items.as_mut_slice() {
            [prompt] if has_prompt && update["messageId"] == self.message => {
                let gap = if prompt.text.is_empty() || text.is_empty() { "" } else { "\n" };
                prompt.text.extend([gap, text]);
            }
            _ => {
                self.end_turn(sink)?;
                self.message = update["messageId"].clone();
                self.turn.turn.started_at = at;
                self.turn.turn.items.push(PastItem::prompt(text.to_owned(), false, at));
            }
        }
        Ok(())
    }

    pub fn end_turn(&mut self, sink: &mut dyn Sink) -> Result<(), Halt> {
        let mut out = Outbox::default();
        self.acp.release_held(&mut out);
        self.acp.close_silent_calls(&mut out);
        self.acp.timeline.end_text(ItemStatus::Completed, &mut out);
        self.acp.timeline.begin_turn();
        self.turn.take(out.reports, 0);
        let mut turn = std::mem::replace(&mut self.turn, blank()).finish();
        if turn.items.is_empty() {
            return Ok(());
        }
        self.given += 1;
        turn.key = format!("{}#{}", self.thread, self.given);
        turn.ended_at = turn.ended_at.max(turn.started_at);
        sink.turn(turn)
    }
}

fn blank() -> Reported {
    Reported::new(PastTurn::new(String::new(), 0))
}
