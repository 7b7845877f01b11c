//! One schedule: what it is, how far its times have been dealt with, and its runs.

use jiff::tz::Offset;
use reins_protocol::{Schedule, ScheduleDraft, ScheduleHalt, ScheduleRun, Timestamp, TurnStatus};
use serde::{Deserialize, Serialize};

use super::when::MINUTE;
use super::{Now, Outcome, When};

pub const MAX_FAILURES: u32 = 3;
const RUNS_KEPT: usize = 100;
const MESSAGE_CHARS: usize = 600;
/// A clock that is set back by less repeats no time of day. One that is set back by more was wrong before.
const LONGEST_SETBACK: i64 = 3 * 60 * MINUTE;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub draft: ScheduleDraft,
    pub enabled: bool,
    pub(super) created_at: Timestamp,
    /// What an interval counts from.
    anchor: Timestamp,
    /// Every time up to this one has been run, or passed over.
    seen: Timestamp,
    /// The zone's offset then, in seconds.
    seen_offset: i32,
    failures: u32,
    pub(super) halt: Option<ScheduleHalt>,
    /// Newest first.
    pub(super) runs: Vec<ScheduleRun>,
}

impl Record {
    /// Whether a run that has not ended has this session.
    pub fn runs_in(&self, session: &reins_protocol::SessionId) -> bool {
        self.runs.iter().any(|run| run.status == TurnStatus::Running && run.session.as_ref() == Some(session))
    }

    pub(super) fn new(id: String, draft: ScheduleDraft, now: &Now) -> Self {
        let mut record = Self {
            id,
            draft,
            enabled: true,
            // Not `now`, which stands still on a test clock: this orders the list.
            created_at: reins_protocol::now(),
            anchor: 0,
            seen: 0,
            seen_offset: 0,
            failures: 0,
            halt: None,
            runs: Vec::new(),
        };
        record.count_from(now);
        record
    }

    pub(super) fn edit(&mut self, draft: ScheduleDraft, now: &Now) {
        if draft.when != self.draft.when {
            self.count_from(now);
        }
        (self.draft, self.failures) = (draft, if self.enabled { 0 } else { self.failures });
    }

    pub(super) fn switch(&mut self, on: bool, now: &Now) {
        if on && !self.enabled {
            self.count_from(now);
            (self.failures, self.halt) = (0, None);
        }
        self.enabled = on;
    }

    fn count_from(&mut self, now: &Now) {
        self.anchor = now.at;
        self.pass(now);
    }

    /// However many times have gone by, they are now dealt with.
    pub(super) fn pass(&mut self, now: &Now) {
        let offset = jiff::Timestamp::from_millisecond(now.at).map(|at| now.zone.to_offset(at).seconds());
        (self.seen, self.seen_offset) = (now.at, offset.unwrap_or(0));
    }

    fn when(&self) -> Option<When> {
        When::parse(&self.draft.when).ok().filter(|_| self.enabled)
    }

    /// Whether the clock was set back so far that waiting for it to catch up would be wrong.
    pub(super) fn is_ahead_of(&self, now: &Now) -> bool {
        let allowed = |when| if matches!(when, When::At(_)) { LONGEST_SETBACK } else { MINUTE };
        self.when().is_some_and(|when| self.seen.saturating_sub(now.at) > allowed(when))
    }

    /// The first time that has not been dealt with, which may have passed.
    pub fn due(&self, now: &Now) -> Option<Timestamp> {
        let when = self.when()?;
        let after = match when {
            _ if self.is_ahead_of(now) => now.at,
            When::At(_) => self.seen.max(self.seen_on_the_wall(now).unwrap_or(self.seen)),
            _ => self.seen,
        };
        when.next(after, self.anchor, &now.zone)
    }

    /// When the wall clock, in the zone that holds now, shows what it showed at `seen`. After a move to the west that
    /// is still to come, and 09:00 must not run twice on one date.
    fn seen_on_the_wall(&self, now: &Now) -> Option<Timestamp> {
        let seen = jiff::Timestamp::from_millisecond(self.seen).ok()?;
        let wall = Offset::from_seconds(self.seen_offset).ok()?.to_datetime(seen);
        Some(now.zone.to_ambiguous_timestamp(wall).earlier().ok()?.as_millisecond())
    }

    /// When the book must next be asked about it: at once, if its count has to be set back with the clock.
    pub fn wakes_at(&self, now: &Now) -> Option<Timestamp> {
        if self.is_ahead_of(now) { Some(now.at) } else { self.due(now) }
    }

    pub(super) fn open_run(&mut self) -> Option<&mut ScheduleRun> {
        self.runs.first_mut().filter(|run| run.status == TurnStatus::Running)
    }

    pub(super) fn begin(&mut self, due_at: Option<Timestamp>, now: &Now) {
        let number = self.runs.first().map_or(1, |run| run.number.saturating_add(1));
        let run = ScheduleRun {
            number,
            session: None,
            status: TurnStatus::Running,
            message: None,
            due_at,
            started_at: now.at,
            ended_at: None,
            skipped: 0,
        };
        self.runs.insert(0, run);
        self.runs.truncate(RUNS_KEPT);
    }

    /// A run that was stopped, or cut off with Reins, says nothing about the schedule.
    pub(super) fn end(&mut self, Outcome { status, message }: Outcome, at: Option<Timestamp>) {
        let Some(run) = self.open_run() else { return };
        let message = message.map(|text| reins_redact::redact(&text).chars().take(MESSAGE_CHARS).collect::<String>());
        (run.status, run.message, run.ended_at) = (status, message.clone(), at);
        match status {
            TurnStatus::Completed => self.failures = 0,
            TurnStatus::Failed => self.failures = self.failures.saturating_add(1),
            _ => return,
        }
        if self.enabled && self.failures >= MAX_FAILURES {
            let halt = ScheduleHalt { at: at.unwrap_or(0), reason: message.unwrap_or_default(), dismissed: false };
            (self.enabled, self.halt) = (false, Some(halt));
        }
    }

    pub fn view(self, now: &Now, with_history: bool) -> Schedule {
        let mut next = Vec::from_iter(self.due(now));
        if let Some((when, first)) = self.when().zip(next.first().copied()) {
            next.extend(when.times(first.max(now.at), self.anchor, &now.zone).into_iter().take(2));
        }
        let Self { id, draft, enabled, failures, halt, mut runs, .. } = self;
        runs.truncate(if with_history { RUNS_KEPT } else { 1 });
        Schedule { id, draft, enabled, failures, halt, next, runs }
    }
}
