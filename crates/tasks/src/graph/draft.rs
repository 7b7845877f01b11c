//! A batch of changes in the making, with the steps that actions, outcomes and the scheduler share.

use std::borrow::Cow;

use reins_protocol::{
    Delivery, MemberId, MemberState, MessageId, Party, TaskId, TaskProblem, TaskProgress, TaskState, Team, TeamChange,
    TeamMessage, TeamNews, TeamPause,
};

use super::view::{delivery_to, unfinished};
use super::{Context, apply, wording};

pub(super) struct Draft<'a> {
    /// With the changes so far.
    pub team: Cow<'a, Team>,
    pub context: &'a Context,
    pub changes: Vec<TeamChange>,
    had_work: bool,
}

impl<'a> Draft<'a> {
    pub fn new(team: &'a Team, context: &'a Context) -> Self {
        Self { had_work: unfinished(team).next().is_some(), team: Cow::Borrowed(team), context, changes: Vec::new() }
    }

    pub fn finish(mut self, by: Party) -> Vec<TeamChange> {
        self.sum_up(by);
        self.changes
    }

    /// Tells the lead if the team's last task has just ended, unless that was its own doing.
    pub fn sum_up(&mut self, by: Party) {
        let has_work = unfinished(&self.team).next().is_some();
        let mut own = self.team.tasks.iter().filter(|task| !self.team.is_delegated(task));
        let any_done = own.any(|task| task.progress.state == TaskState::Done);
        if has_work {
            self.withdraw(TeamNews::AllEnded);
        } else if self.had_work && any_done && by != Party::Lead {
            self.tell_lead(TeamNews::AllEnded, wording::all_ended(&self.team));
        }
    }

    pub fn push(&mut self, change: TeamChange) {
        apply(self.team.to_mut(), &change);
        self.changes.push(change);
    }

    pub fn progress(&mut self, task: TaskId, edit: impl FnOnce(&mut TaskProgress)) {
        let Some(old) = self.team.task(task).map(|task| &task.progress) else { return };
        let mut progress = old.clone();
        edit(&mut progress);
        if progress != *old {
            self.push(TeamChange::Progress { task, progress: Box::new(progress) });
        }
    }

    pub fn end(&mut self, task: TaskId, state: TaskState, problem: Option<TaskProblem>) {
        let now = self.context.now;
        self.progress(task, |progress| {
            (progress.state, progress.problem, progress.ended_at, progress.awaits) = (state, problem, Some(now), None);
        });
    }

    pub fn fail(&mut self, task: TaskId, problem: TaskProblem) {
        self.end(task, TaskState::Failed, Some(problem));
        self.announce(task);
    }

    /// Tells the lead how a task ended, unless it is a delegation of the user's, in which the lead has no part.
    pub fn announce(&mut self, task: TaskId) {
        if let Some(task) = self.team.task(task)
            && (task.by == Party::Lead || !self.team.is_delegated(task))
        {
            let (about, text) = (TeamNews::Task { task: task.id }, wording::headline(&self.team, task));
            self.tell_lead(about, text);
        }
    }

    pub fn tell_lead(&mut self, about: TeamNews, text: String) {
        self.post(Party::Reins, Party::Lead, text, Some(about));
    }

    pub fn post(&mut self, from: Party, to: Party, text: String, about: Option<TeamNews>) {
        let id = self.team.messages.len() as MessageId + 1;
        // The user reads the team's log itself.
        let delivered = to == Party::User;
        let message = TeamMessage { id, from, to, text, at: self.context.now, delivered, about, after_turn: None };
        self.push(TeamChange::Message { message });
    }

    /// Takes back news that is out of date before it was read.
    pub fn withdraw(&mut self, about: TeamNews) {
        let stale = self.team.messages.iter().filter(|message| !message.delivered && message.about == Some(about));
        let messages: Vec<_> = stale.map(|message| message.id).collect();
        if !messages.is_empty() {
            self.push(TeamChange::Read { messages });
        }
    }

    /// Keeps these of the lead's unread messages from waking it until someone else has.
    pub fn defer(&mut self, which: impl Fn(&Team, &TeamMessage) -> bool) {
        let after_turn = Some(self.context.turn);
        let deferred: Vec<_> = super::unread(&self.team, Party::Lead)
            .filter(|message| message.after_turn != after_turn && which(&self.team, message))
            .map(|message| TeamMessage { after_turn, ..message.clone() })
            .collect();
        for message in deferred {
            self.push(TeamChange::Message { message });
        }
    }

    /// A wait ends with a message from the one who was asked, or from one who can speak for them.
    pub fn hear(&mut self, task: TaskId, messages: &[MessageId]) {
        let awaited = self.team.task(task).and_then(|task| task.progress.awaits);
        let answers = |from| matches!(from, Party::User | Party::Lead) || Some(from) == awaited;
        if messages.iter().filter_map(|id| self.team.message(*id)).any(|message| answers(message.from)) {
            self.progress(task, |progress| progress.awaits = None);
        }
    }

    pub fn stop(&mut self, which: impl Fn(&Delivery) -> bool) {
        let running = self.team.deliveries.iter().filter(|delivery| !delivery.stopping && which(delivery));
        for delivery in running.cloned().collect::<Vec<_>>() {
            self.push(TeamChange::Sending { delivery: Delivery { stopping: true, ..delivery } });
        }
    }

    pub fn pause(&mut self, why: TeamPause) {
        if self.team.pause.is_none() {
            self.push(TeamChange::Pause { pause: Some(why) });
        }
    }

    pub fn state_of(&self, member: MemberId) -> Option<MemberState> {
        self.team.member(member).map(|member| member.state)
    }

    pub fn set_state(&mut self, member: MemberId, state: MemberState) {
        if self.state_of(member).is_some_and(|old| old != state && old != MemberState::Removed) {
            self.push(TeamChange::MemberState { member, state });
        }
    }

    /// Brings a member's state in line with its turn.
    pub fn follow_turn(&mut self, party: Party) {
        let Party::Member { member } = party else { return };
        if matches!(self.state_of(member), Some(MemberState::Idle | MemberState::Working | MemberState::Asking)) {
            let state = match delivery_to(&self.team, member) {
                None => MemberState::Idle,
                Some(delivery) if delivery.asked_at.is_some() => MemberState::Asking,
                Some(_) => MemberState::Working,
            };
            self.set_state(member, state);
        }
    }

    /// A delegate's failure is that of its task. A member's tasks wait until it is retried or replaced.
    pub fn fail_member(&mut self, id: MemberId, message: &str) {
        let Some(member) = self.team.member(id).filter(|member| member.state != MemberState::Removed) else { return };
        let (delegate, text) = (member.delegate, wording::member_failed(member, message));
        self.set_state(id, MemberState::Failed);
        if delegate {
            for task in self.tasks_of(id, |state| !state.has_ended()) {
                self.fail(task, TaskProblem::Broken { message: message.to_owned() });
            }
        } else {
            self.tell_lead(TeamNews::Member { member: id }, text);
        }
    }

    pub fn tasks_of(&self, member: MemberId, which: impl Fn(TaskState) -> bool) -> Vec<TaskId> {
        let owned = self.team.tasks.iter().filter(|task| task.progress.owner == Some(member));
        owned.filter(|task| which(task.progress.state)).map(|task| task.id).collect()
    }
}
