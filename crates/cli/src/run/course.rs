//! Decides when a run is over.
//!
//! Leaving ends the harness. So a run waits for subagents that work on after its turn, for its delegates and its
//! team, and for prompts that were queued from the app, though not for background commands, which may be servers.
//! Where another process runs the session, its team and later prompts are that one's business.

use std::collections::HashSet;
use std::time::Duration;

use reins_protocol::*;
use tokio::time::Instant;

/// A harness whose background subagent has finished begins a turn of its own, to report on it.
const FOLLOW_UP_WAIT: Duration = Duration::from_secs(2);
const RETRY_LEAVING: Duration = Duration::from_millis(25);

pub struct Course {
    /// The turn whose end is the result: the run's own, the harness's follow-up to it, or the latest that the team
    /// woke it for. It is 0 for a command that sent no prompt.
    turn: TurnNumber,
    pub ended: Option<(TurnNumber, TurnStatus, Option<Failure>)>,
    runs_here: bool,
    /// Someone else's turn has begun in another process, and the run must not answer for it.
    pub overtaken: bool,
    /// A turn has ended since the session was last marked as read.
    pub unread: bool,
    running: bool,
    queue_drains: bool,
    /// The next turn takes the gate's failure to the harness, and so is the run's own.
    round_due: bool,
    /// The prompt with which the team is about to wake the session, whose turn is the run's own too.
    waking: Option<DeliveryId>,
    pub has_team: bool,
    pub team_works: bool,
    /// The delegation that the command waits for, wherever it runs, and its child.
    pub task: Option<(TaskId, SessionId)>,
    /// A second Ctrl-C came.
    pub abandoned: bool,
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
            unread: false,
            running: true,
            queue_drains: false,
            round_due: false,
            waking: None,
            has_team: false,
            team_works: false,
            task: None,
            abandoned: false,
            subagents: HashSet::new(),
            not_before: Instant::now(),
        }
    }

    /// For a command that has steered the session's team, or delegated.
    pub fn with_no_turn(runs_here: bool, task: Option<(TaskId, SessionId)>) -> Self {
        Self { running: false, task, ..Self::new(0, runs_here) }
    }

    /// Where the app runs the session, a delegation answers only for its own child.
    pub fn may_answer(&self, event: &Event) -> bool {
        match (event, &self.task) {
            (Event::RequestOpened { request }, Some((_, child))) if !self.runs_here => {
                request.origin.as_ref().is_some_and(|origin| origin.session == *child)
            }
            _ => true,
        }
    }

    /// When to leave, if nothing more happens.
    pub fn done_at(&self) -> Option<Instant> {
        if self.overtaken {
            return Some(Instant::now());
        }
        if self.running || self.queue_drains || self.team_works || self.task.is_some() {
            return None;
        }
        match &self.ended {
            Some((_, TurnStatus::Completed, _)) if !self.subagents.is_empty() => None,
            None if self.turn > 0 => None,
            _ => Some(self.not_before),
        }
    }

    pub fn expect_round(&mut self) {
        (self.round_due, self.not_before) = (true, Instant::now() + crate::gate::START_PATIENCE);
    }

    /// The session would not be left: a prompt has just come in, or a hook is at work, whose end sends no event.
    pub fn hold_back(&mut self) {
        self.not_before = Instant::now() + RETRY_LEAVING;
    }

    pub fn follow(&mut self, event: Event) {
        match event {
            Event::Team { change, summary } => self.follow_team(&change, summary),
            Event::TurnStarted { .. } if self.task.is_some() && !self.runs_here => {}
            Event::TurnStarted { turn, .. } if self.round_due || self.waking.is_some() => {
                (self.round_due, self.running, self.not_before) = (false, true, Instant::now());
                (self.turn, self.waking) = (turn, None);
            }
            Event::Queue { queue } if self.round_due && queue.paused.is_some() => {
                (self.round_due, self.queue_drains, self.not_before) = (false, false, Instant::now());
            }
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
                (self.running, self.unread) = (false, true);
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

    fn follow_team(&mut self, change: &TeamChange, summary: TeamSummary) {
        (self.has_team, self.team_works) = (true, self.runs_here && summary.active);
        if self.task.take_if(|(task, _)| crate::team::news::ends(change, *task)).is_some() {
            self.overtaken = !self.runs_here;
        }
        match change {
            TeamChange::Sending { delivery } if delivery.to == Party::Lead && self.runs_here => {
                self.waking = Some(delivery.id);
            }
            TeamChange::Settled { delivery, .. } if self.waking == Some(*delivery) => self.waking = None,
            _ => {}
        }
    }
}
