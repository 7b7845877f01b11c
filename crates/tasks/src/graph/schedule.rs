//! Starting what can start, and keeping time.

use reins_protocol::{
    Briefing, Delivery, MessageId, Party, TaskId, TaskProblem, TaskState, Team, TeamChange, TeamNews, TeamPause,
    Timestamp,
};

use super::draft::Draft;
use super::limits::DEFAULT_TIMEOUT;
use super::plan::{self, Start};
use super::view::{exhausted, is_being_verified, is_budgeted, is_team_mail, is_under_way, millis_left, unfinished};
use super::{Context, troubles, wording};

/// How often running time is saved, and so the most of it that a crash forgets.
const TICK_MILLIS: u64 = 60_000;

/// The changes that are due. Once they are applied, a second call at the same moment gives none.
pub fn schedule(team: &Team, context: &Context) -> Vec<TeamChange> {
    let mut draft = Draft::new(team, context);
    draft.time_out();
    if !context.teams_on && is_under_way(&draft.team) {
        draft.pause(TeamPause::SwitchedOff);
    }
    draft.keep_time();
    // A task that starts ends a back-and-forth, and that frees the messages which were held.
    for _ in 0..2 {
        draft.notice_troubles();
        for start in plan::for_members(&draft.team) {
            draft.start(start);
        }
    }
    draft.wake_lead();
    draft.keep_time();
    draft.notice_troubles();
    draft.changes
}

/// When to call [`schedule`] if nothing else happens.
pub fn next_wake(team: &Team) -> Option<Timestamp> {
    team.deliveries.iter().filter_map(deadline).chain(next_tick(team)).min()
}

fn deadline(delivery: &Delivery) -> Option<Timestamp> {
    delivery.due.filter(|_| !delivery.stopping && delivery.asked_at.is_none())
}

fn next_tick(team: &Team) -> Option<Timestamp> {
    let wait = Some(millis_left(team)).filter(|left| *left > 0).map_or(TICK_MILLIS, |left| left.min(TICK_MILLIS));
    Some(team.busy_since? + wait as Timestamp)
}

impl Draft<'_> {
    fn time_out(&mut self) {
        let is_late = |delivery: &&Delivery| deadline(delivery).is_some_and(|due| due <= self.context.now);
        let late: Vec<_> = self.team.deliveries.iter().filter(is_late).cloned().collect();
        if late.is_empty() {
            return;
        }
        for delivery in late {
            self.stop(|open| open.id == delivery.id);
            match (delivery.task.and_then(|task| self.team.task(task)), delivery.to) {
                (Some(task), _) if task.progress.state == TaskState::Working => {
                    self.fail(task.id, TaskProblem::TimedOut);
                }
                (None, Party::Member { member }) => self.fail_member(member, "Its turn timed out"),
                _ => {}
            }
        }
        self.sum_up(Party::Reins);
    }

    fn keep_time(&mut self) {
        let (team, now) = (&*self.team, self.context.now);
        let is_busy = team.deliveries.iter().any(|open| open.asked_at.is_none() && is_budgeted(team, open))
            || (team.pause.is_none() && unfinished(team).any(is_being_verified));
        if is_busy != team.busy_since.is_some() || next_tick(team).is_some_and(|tick| tick <= now) {
            // A gap much longer than a tick is a computer that slept.
            let millis = team.busy_since.map_or(0, |since| ((now - since).max(0) as u64).min(2 * TICK_MILLIS));
            self.push(TeamChange::Worked { millis, busy_since: is_busy.then_some(now) });
        }
        if is_busy && millis_left(&self.team) == 0 {
            self.pause(TeamPause::Time);
        }
    }

    fn notice_troubles(&mut self) {
        let troubles = troubles::find(&self.team, self.context.lead_busy);
        if troubles == self.team.troubles {
            return;
        }
        let new = troubles.iter().find(|trouble| troubles::is_new(&self.team, trouble));
        if troubles.is_empty() || new.is_some() {
            self.withdraw(TeamNews::Trouble);
        }
        if let Some(trouble) = new {
            self.tell_lead(TeamNews::Trouble, wording::trouble(&self.team, trouble));
        }
        self.push(TeamChange::Troubles { troubles });
    }

    /// Pauses the team if it may not have another turn. A team that is done with its last turn is not paused.
    fn can_afford_turn(&mut self) -> bool {
        if let Some(why) = exhausted(&self.team).or((!self.context.teams_on).then_some(TeamPause::SwitchedOff)) {
            self.pause(why);
        }
        self.team.pause.is_none()
    }

    fn start(&mut self, Start { member, task, briefing, messages }: Start) {
        if self.team.member(member).is_none_or(|member| !member.delegate) && !self.can_afford_turn() {
            return;
        }
        if let Some(task) = task {
            let now = self.context.now;
            self.progress(task, |progress| {
                (progress.owner, progress.state) = (Some(member), TaskState::Working);
                progress.started_at.get_or_insert(now);
            });
            self.hear(task, &messages);
        }
        self.send(Party::Member { member }, task, briefing, messages);
    }

    fn wake_lead(&mut self) {
        if self.context.lead_busy || self.team.deliveries.iter().any(|delivery| delivery.to == Party::Lead) {
            return;
        }
        let turn = Some(self.context.turn);
        if plan::for_lead(&self.team, turn).iter().any(|message| is_team_mail(&self.team, message)) {
            self.can_afford_turn();
        }
        // If that paused the team, only the news of delegates is left.
        let messages: Vec<_> = plan::for_lead(&self.team, turn).iter().map(|message| message.id).collect();
        if !messages.is_empty() {
            self.send(Party::Lead, None, None, messages);
        }
    }

    fn send(&mut self, to: Party, task: Option<TaskId>, briefing: Option<Briefing>, messages: Vec<MessageId>) {
        let (id, at) = (self.team.last_delivery + 1, self.context.now);
        let seconds = task.and_then(|task| self.team.task(task)).map_or(DEFAULT_TIMEOUT, |task| task.spec.timeout);
        let due = (to != Party::Lead).then_some(at + Timestamp::from(seconds) * 1000);
        let delivery = Delivery { id, to, task, messages, at, briefing, due, asked_at: None, stopping: false };
        self.push(TeamChange::Sending { delivery });
        self.follow_turn(to);
    }
}
