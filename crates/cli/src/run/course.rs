//! Decides when a run is over.
//!
//! Leaving ends the harness. So a run waits for subagents that work on after its turn, and for prompts that were
//! queued from the app, though not for background commands, which may be servers. Where another process runs the
//! session, later prompts are that one's business.

use std::collections::HashSet;
use std::time::Duration;

use reins_protocol::{Event, Failure, ItemId, ItemKind, ItemStatus, ToolAction, TurnNumber, TurnStatus};
use tokio::time::Instant;

/// A harness whose background subagent has finished begins a turn of its own, to report on it.
const FOLLOW_UP_WAIT: Duration = Duration::from_secs(2);

pub struct Course {
    /// The turn whose end is the result: the run's own, or the harness's follow-up to it.
    turn: TurnNumber,
    pub ended: Option<(TurnNumber, TurnStatus, Option<Failure>)>,
    runs_here: bool,
    /// Someone else's turn has begun in another process, and the run must not answer for it.
    pub overtaken: bool,
    /// A prompt came in as the run was leaving, and its events are on their way.
    pub held_back: bool,
    running: bool,
    queue_drains: bool,
    subagents: HashSet<ItemId>,
    not_before: Instant,
}

impl Course {
    pub fn new(turn: TurnNumber, runs_here: bool) -> Self {
        Self {
            turn,
            ended: None,
            runs_here,
            overtaken: false,
            held_back: false,
            running: true,
            queue_drains: false,
            subagents: HashSet::new(),
            not_before: Instant::now(),
        }
    }

    /// When to leave, if nothing more happens.
    pub fn done_at(&self) -> Option<Instant> {
        if self.overtaken {
            return Some(Instant::now());
        }
        let (_, status, _) = self.ended.as_ref().filter(|_| !self.running && !self.queue_drains && !self.held_back)?;
        (self.subagents.is_empty() || *status != TurnStatus::Completed).then_some(self.not_before)
    }

    pub fn follow(&mut self, event: Event) {
        self.held_back = false;
        match event {
            Event::TurnStarted { turn, unprompted: false, .. } if turn > self.turn && !self.runs_here => {
                self.overtaken = true;
            }
            Event::TurnStarted { turn, unprompted, .. } => {
                (self.running, self.not_before) = (true, Instant::now());
                if unprompted && turn == self.turn + 1 {
                    self.turn = turn;
                }
            }
            Event::TurnEnded { turn, status, failure } => {
                self.running = false;
                if turn == self.turn {
                    self.ended = Some((turn, status, failure));
                }
            }
            Event::Queue { queue } => self.queue_drains = self.runs_here && queue.is_draining(),
            Event::Retracted { item } => drop(self.subagents.remove(&item)),
            Event::Item { item } => {
                let is_subagent = matches!(&item.kind, ItemKind::Tool { call } if call.action == ToolAction::Subagent);
                if is_subagent && item.status == ItemStatus::Running {
                    self.subagents.insert(item.id);
                } else if self.subagents.remove(&item.id) && !self.running {
                    self.not_before = Instant::now() + FOLLOW_UP_WAIT;
                }
            }
            _ => {}
        }
    }
}
