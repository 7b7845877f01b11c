//! Gives a thread the user's rules and memory, and holds it to the text that it began with.
//!
//! The text is recorded when the thread's first prompt goes out. A later process of that thread, or a fork of it, gets
//! the recorded text and not today's: a system prompt that changed would cost the model's cache, and Codex and Claude
//! Code would ignore it.

use reins_harness::{Input, Report, TurnEnd};
use reins_protocol::{
    Event, GivenInstructions, HarnessId, InstructionRoute, ItemKind, ItemStatus, Notice, Result, TurnNumber, TurnStatus,
};

use crate::actor::Actor;
use crate::briefing::joined;
use crate::thread::{Resume, ThreadPlan};

/// What the log says of a thread that is resumed or forked.
#[derive(Clone, Debug, PartialEq)]
pub struct Recalled {
    route: InstructionRoute,
    text: String,
    /// A harness may drop the prompt of a turn that does not complete, and a summary does not keep rules as they were.
    may_be_lost: bool,
}

/// One process's instructions.
pub struct Telling {
    harness: HarnessId,
    route: InstructionRoute,
    text: String,
    stage: Stage,
    thread: Option<String>,
    /// The thread's id when the log last heard of this.
    recorded_for: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Due,
    /// With the prompt of the turn that runs.
    Sent,
    Held,
    /// Due again, which a later process must know too.
    Summarised,
}

impl Telling {
    pub fn new(plan: &ThreadPlan, harness: &HarnessId, resume: Option<&Resume>) -> Option<Self> {
        let fresh = plan.instructions.as_ref()?;
        let (route, text, stage) = match resume.map(|resume| &resume.recalled) {
            None => (plan.capabilities.instructions, fresh, Stage::Due),
            // It began outside Reins, and its system prompt may be frozen.
            Some(None) => (InstructionRoute::FirstPrompt, fresh, Stage::Due),
            Some(Some(Recalled { route, text, may_be_lost })) => {
                (*route, text, if *may_be_lost { Stage::Due } else { Stage::Held })
            }
        };
        let recorded_for = resume.filter(|_| stage == Stage::Held).map(|resume| resume.thread.clone());
        Some(Self { harness: harness.clone(), route, text: text.clone(), stage, thread: None, recorded_for })
    }

    pub fn for_system_prompt(&self) -> Option<String> {
        (self.route == InstructionRoute::SystemPrompt && !self.text.is_empty()).then(|| self.text.clone())
    }

    fn is_in_conversation(&self) -> bool {
        self.route == InstructionRoute::FirstPrompt && !self.text.is_empty()
    }

    /// Called with each prompt on its way to the harness.
    pub fn go_with(&mut self, input: &mut Input) {
        if matches!(self.stage, Stage::Sent | Stage::Held) {
            return;
        }
        if !self.is_in_conversation() {
            self.stage = Stage::Held;
        } else if takes_preface(input) {
            input.packet = joined(Some(self.text.clone()), input.packet.take());
            (self.stage, self.recorded_for) = (Stage::Sent, None);
        }
    }

    pub fn hear(&mut self, report: &Report) {
        match report {
            Report::Opened { thread } => self.thread = Some(thread.clone()),
            Report::TurnEnded(end) if self.stage == Stage::Sent => {
                self.stage = if *end == TurnEnd::Completed { Stage::Held } else { Stage::Due };
            }
            Report::Item {
                kind: ItemKind::Notice { notice: Notice::Compaction },
                status: ItemStatus::Completed,
                parent: None,
                ..
            } if self.is_in_conversation() => (self.stage, self.recorded_for) = (Stage::Summarised, None),
            _ => {}
        }
    }

    /// What the log has yet to hear.
    pub fn take_event(&mut self, turn: TurnNumber) -> Option<Event> {
        if self.stage == Stage::Due || self.thread == self.recorded_for {
            return None;
        }
        let thread = self.recorded_for.insert(self.thread.clone()?).clone();
        let (harness, route, text) = (self.harness.clone(), self.route, self.text.clone());
        let given =
            GivenInstructions { harness, thread, turn, route, text, summarised: self.stage == Stage::Summarised };
        Some(Event::Instructed { instructions: Box::new(given) })
    }
}

/// Words before a slash command would make it plain text.
pub fn takes_preface(input: &Input) -> bool {
    input.packet.is_some() || !input.text.starts_with('/')
}

impl Actor {
    /// Adds what the thread was given. It is called before the next turn is in the log.
    pub async fn recall(&self, harness: &HarnessId, resume: Option<Resume>) -> Result<Option<Resume>> {
        let Some(resume) = resume else { return Ok(None) };
        let session = self.journal.session();
        let given = self.services.store.instructions_of(&session.id, harness, &resume.thread).await?;
        let recalled = given.map(|GivenInstructions { turn, route, text, summarised, .. }| {
            let was_cut_short = turn == session.turns && session.last_status != Some(TurnStatus::Completed);
            Recalled {
                route,
                text,
                may_be_lost: route == InstructionRoute::FirstPrompt && (was_cut_short || summarised),
            }
        });
        Ok(Some(Resume { recalled, ..resume }))
    }

    pub fn note_instructions(&mut self) {
        let telling = self.thread.as_mut().and_then(|thread| thread.telling.as_mut());
        if let Some(event) = telling.and_then(|telling| telling.take_event(self.last_turn)) {
            self.journal.push(event);
        }
    }
}
