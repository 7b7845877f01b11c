//! What follows from a job's end.

use reins_protocol::{
    Briefing, Check, CheckResult, CheckStatus, Delivery, DeliveryId, MemberId, MemberState, Party, ReinsError, Result,
    SessionConfig, Spent, Task, TaskId, TaskProblem, TaskProgress, TaskSpec, TaskState, Team, TeamBranch, TeamChange,
    TeamNews, TeamPause,
};

use super::draft::Draft;
use super::limits::{MAX_CONFLICTS, MAX_FAILURES, MAX_REASON_BYTES, MAX_RESULT_BYTES, keep};
use super::view::{is_budgeted, is_merged, is_team_mail, is_under_way, live_delegations, roster};
use super::{Context, Landing, Outcome, TurnEnd, prompts, wording};

/// An outcome that comes twice, or after its job was called off, gives no changes.
pub fn observe(team: &Team, outcome: Outcome, context: &Context) -> Vec<TeamChange> {
    let mut draft = Draft::new(team, context);
    let is_in = |task, state| team.task(task).is_some_and(|task| task.progress.state == state);
    let is_starting = |member, config: &SessionConfig| {
        team.member(member).is_some_and(|member| member.state == MemberState::Starting && member.spec.config == *config)
    };
    match outcome {
        Outcome::BranchOpened(result) if team.branch.is_none() && !team.unbranched => draft.branch_opened(result),
        Outcome::Prepared { member, config, result } if is_starting(member, &config) => match result {
            Ok(()) => draft.set_state(member, MemberState::Idle),
            Err(error) => draft.fail_member(member, &reason(&error)),
        },
        Outcome::Asking { delivery, asking } => draft.asking(delivery, asking),
        Outcome::TurnEnded { delivery, end, spent, changed_files } => {
            if changed_files {
                draft.note_stray_work(delivery);
            }
            draft.turn_ended(delivery, end, spent);
        }
        Outcome::Checked { task, results } if is_in(task, TaskState::Checking) => match results {
            Ok(results) => draft.checked(task, results),
            Err(error) => draft.fail(task, TaskProblem::Broken { message: reason(&error) }),
        },
        Outcome::Merged { task, result } if is_in(task, TaskState::Merging) => match result {
            Ok(Landing::Merged(results)) => draft.landed(task, results),
            Ok(Landing::GateFailed(results)) => draft.send_back(task, results),
            Ok(Landing::Conflict(files)) => draft.conflict(task, files),
            Err(error) => draft.fail(task, TaskProblem::Broken { message: reason(&error) }),
        },
        // The cancel came too late: the work is on the branch.
        Outcome::Merged { task, result: Ok(Landing::Merged(results)) } if is_in(task, TaskState::Cancelled) => {
            draft.landed(task, results);
        }
        Outcome::LeadStopped => draft.lead_stopped(),
        Outcome::LeadDeleted => {
            draft.cancel(
                team.tasks.iter().filter(|task| !task.progress.state.has_ended()).map(|task| task.id).collect(),
            );
            draft.lead_stopped();
            return draft.changes;
        }
        Outcome::Restarted => draft.restarted(),
        Outcome::BranchOpened(_) | Outcome::Prepared { .. } | Outcome::Checked { .. } | Outcome::Merged { .. } => {}
    }
    draft.finish(Party::Reins)
}

fn reason(error: &ReinsError) -> String {
    keep(&error.to_string(), MAX_REASON_BYTES)
}

impl Draft<'_> {
    fn branch_opened(&mut self, result: Result<Option<TeamBranch>>) {
        match result {
            Ok(Some(branch)) => self.push(TeamChange::Branch { branch }),
            Ok(None) => self.push(TeamChange::Unbranched),
            Err(error) => {
                let waiting = roster(&self.team).filter(|member| member.state == MemberState::Starting);
                for member in waiting.map(|member| member.id).collect::<Vec<_>>() {
                    self.fail_member(member, &reason(&error));
                }
            }
        }
    }

    fn asking(&mut self, id: DeliveryId, asking: bool) {
        let Some(mut delivery) = self.team.delivery(id).filter(|open| open.asked_at.is_some() != asking).cloned()
        else {
            return;
        };
        let (now, to) = (self.context.now, delivery.to);
        match delivery.asked_at.take() {
            Some(since) => delivery.due = delivery.due.map(|due| due + (now - since).max(0)),
            None => delivery.asked_at = Some(now),
        }
        self.push(TeamChange::Sending { delivery });
        self.follow_turn(to);
    }

    /// Only a task's work reaches the team's branch.
    fn note_stray_work(&mut self, id: DeliveryId) {
        let Some(&Delivery { to: Party::Member { member: id }, task: None, .. }) = self.team.delivery(id) else {
            return;
        };
        let is_in_hand = |task: &Task| {
            task.progress.owner == Some(id) && task.progress.started_at.is_some() && !task.progress.state.has_ended()
        };
        let apart = self.team.member(id).filter(|member| !member.delegate && self.team.branch.is_some());
        if let Some(member) = apart.filter(|_| !self.team.tasks.iter().any(is_in_hand)) {
            self.tell_lead(TeamNews::Strayed { member: id }, wording::strayed(&member.spec.name));
        }
    }

    fn turn_ended(&mut self, id: DeliveryId, end: TurnEnd, spent: Spent) {
        let Some(delivery) = self.team.delivery(id).cloned() else { return };
        let cost_usd = spent.cost_usd.filter(|cost| cost.is_finite() && *cost >= 0.0);
        let spent = Spent { turns: spent.turns.max(1), cost_usd, ..spent };
        let arrived = !matches!(end, TurnEnd::NotSent { .. });
        self.push(TeamChange::Settled { delivery: id, spent: arrived.then_some(spent) });
        self.follow_turn(delivery.to);

        let task = delivery.task.and_then(|task| self.team.task(task));
        let current = task.filter(|task| task.progress.state == TaskState::Working).map(|task| task.id);
        match (delivery.to, current, end) {
            (Party::Member { member }, Some(task), end) => self.task_turn_ended(member, task, &delivery, end),
            // Sending it again at once would fail in the same way, without end.
            (Party::Lead, _, TurnEnd::NotSent { error: Some(_) }) => self.defer(|_, _| true),
            _ if delivery.stopping || delivery.task.is_some() => {}
            (to, _, TurnEnd::Interrupted) => {
                self.post(Party::Reins, to, wording::CUT_OFF.to_owned(), Some(TeamNews::CutOff));
            }
            (Party::Member { member }, _, TurnEnd::Failed { message } | TurnEnd::NotSent { error: Some(message) }) => {
                self.fail_member(member, &keep(&message, MAX_REASON_BYTES));
            }
            _ => {}
        }
    }

    fn task_turn_ended(&mut self, member: MemberId, task: TaskId, delivery: &Delivery, end: TurnEnd) {
        match end {
            TurnEnd::NotSent { .. } if delivery.briefing.is_none() => {
                self.progress(task, |progress| progress.state = TaskState::Waiting);
            }
            TurnEnd::NotSent { .. } | TurnEnd::Completed { .. } => {}
            _ => self.progress(task, |progress| (progress.briefing, progress.awaits) = (Briefing::Resume, None)),
        }
        match end {
            TurnEnd::Completed { result } => self.submit(task, &result),
            // The task stays with its owner, who is told to go on.
            _ if delivery.stopping => {}
            TurnEnd::Interrupted | TurnEnd::NotSent { error: None } => {}
            TurnEnd::Cancelled => self.fail(task, TaskProblem::Stopped),
            TurnEnd::Failed { message } | TurnEnd::NotSent { error: Some(message) } => {
                self.progress(task, |progress| progress.failures += 1);
                if self.team.task(task).is_some_and(|task| task.progress.failures >= MAX_FAILURES) {
                    self.set_state(member, MemberState::Failed);
                    self.fail(task, TaskProblem::TurnsFailed { message: keep(&message, MAX_REASON_BYTES) });
                }
            }
        }
    }

    fn submit(&mut self, id: TaskId, result: &str) {
        let Some(task) = self.team.task(id) else { return };
        let waits = task.progress.awaits.is_some();
        let is_checked = !task.spec.checks.is_empty() || is_merged(&self.team, task);
        self.progress(id, |progress| {
            (progress.failures, progress.briefing) = (0, Briefing::Resume);
            if waits {
                progress.state = TaskState::Waiting;
            } else {
                progress.result = Some(keep(result, MAX_RESULT_BYTES));
                progress.state = if is_checked { TaskState::Checking } else { progress.state };
            }
        });
        if !waits && !is_checked {
            self.done(id);
        }
    }

    fn checked(&mut self, id: TaskId, results: Vec<CheckResult>) {
        let Some(task) = self.team.task(id) else { return };
        if results.len() < task.spec.checks.len() || results.iter().any(|result| result.status != CheckStatus::Passed) {
            return self.send_back(id, results);
        }
        if is_merged(&self.team, task) {
            let passed = Some(self.team.step);
            self.progress(id, |progress| {
                (progress.state, progress.checks, progress.passed) = (TaskState::Merging, results, passed);
            });
        } else {
            self.progress(id, |progress| progress.checks = results);
            self.done(id);
        }
    }

    /// Starts a round, if there is something to repair and a round is left.
    fn send_back(&mut self, id: TaskId, results: Vec<CheckResult>) {
        let Some(task) = self.team.task(id) else { return };
        let any_failed = results.iter().any(|one| matches!(one.status, CheckStatus::Failed | CheckStatus::TimedOut));
        let problem = match results.iter().find_map(CheckResult::shut) {
            Some(error) => Some(TaskProblem::Broken { message: reason(error) }),
            None if !any_failed => Some(TaskProblem::Broken { message: "Its checks did not all run".into() }),
            None => (task.progress.round >= task.spec.rounds).then_some(TaskProblem::ChecksFailed),
        };
        let owner_left = self.owner_of(task).is_none();
        self.progress(id, |progress| {
            (progress.checks, progress.round) = (results, progress.round + u32::from(any_failed));
            if problem.is_none() {
                (progress.state, progress.briefing) = (TaskState::Working, Briefing::Repair);
            }
        });
        match problem {
            Some(problem) => self.fail(id, problem),
            None if owner_left => self.start_over(id, None),
            None => {}
        }
    }

    fn owner_of(&self, task: &Task) -> Option<MemberId> {
        task.progress.owner.filter(|owner| self.present(*owner).is_ok())
    }

    /// This task, the one whose conflict it resolves, and so on.
    fn lineage(&self, task: TaskId) -> Vec<TaskId> {
        std::iter::successors(Some(task), |id| self.team.task(*id)?.resolves.filter(|earlier| earlier < id)).collect()
    }

    fn conflict(&mut self, id: TaskId, files: Vec<String>) {
        if self.lineage(id).len() > MAX_CONFLICTS {
            return self.fail(id, TaskProblem::Conflict { files });
        }
        let Some(task) = self.team.task(id) else { return };
        let mut checks = task.spec.checks.clone();
        if !checks.contains(&Check::ConflictMarkers) {
            checks.insert(0, Check::ConflictMarkers);
        }
        let spec = TaskSpec {
            title: format!("Resolve the merge conflict of task {id}"),
            prompt: prompts::conflict(task, &files),
            needs: Vec::new(),
            checks,
            rounds: task.spec.rounds.max(1),
            timeout: task.spec.timeout,
        };
        let progress = TaskProgress { owner: self.owner_of(task), ..TaskProgress::default() };
        let next =
            Task { id: self.team.tasks.len() as TaskId + 1, spec, by: Party::Reins, resolves: Some(id), progress };
        self.progress(id, |progress| {
            (progress.state, progress.problem) = (TaskState::Conflicted, Some(TaskProblem::Conflict { files }));
        });
        self.push(TeamChange::Task { task: Box::new(next) });
    }

    fn landed(&mut self, task: TaskId, gate: Vec<CheckResult>) {
        // The task's own results stay, as a review's verdict is part of the record.
        self.progress(task, |progress| {
            progress.checks.retain(|own| gate.iter().all(|result| result.check != own.check));
            progress.checks.extend(gate);
        });
        self.done(task);
    }

    fn done(&mut self, id: TaskId) {
        for task in self.lineage(id) {
            self.end(task, TaskState::Done, None);
        }
        if self.team.task(id).is_some_and(|task| self.team.is_delegated(task)) {
            self.announce(id);
        }
    }

    fn lead_stopped(&mut self) {
        self.cancel(live_delegations(&self.team).filter(|task| task.by == Party::Lead).map(|task| task.id).collect());
        if is_under_way(&self.team) {
            self.pause(TeamPause::User);
        }
        let of_team =
            self.team.deliveries.iter().filter(|open| open.to != Party::Lead && is_budgeted(&self.team, open));
        let of_team: Vec<_> = of_team.map(|delivery| delivery.id).collect();
        self.stop(|delivery| of_team.contains(&delivery.id));
        self.defer(|team, message| !is_team_mail(team, message));
    }

    /// Afterwards nothing runs, as the process that found the team may be a short command.
    fn restarted(&mut self) {
        for delivery in self.team.deliveries.iter().map(|delivery| delivery.id).collect::<Vec<_>>() {
            self.turn_ended(delivery, TurnEnd::Interrupted, Spent::default());
        }
        for task in live_delegations(&self.team).map(|task| task.id).collect::<Vec<_>>() {
            self.fail(task, TaskProblem::Interrupted);
        }
        let unmade = self.team.members.iter().filter(|member| member.delegate && member.state == MemberState::Starting);
        for member in unmade.map(|member| member.id).collect::<Vec<_>>() {
            self.set_state(member, MemberState::Failed);
        }
        self.defer(|team, message| !is_team_mail(team, message));
        if self.team.busy_since.is_some() {
            self.push(TeamChange::Worked { millis: 0, busy_since: None });
        }
        let restarted = Some(TeamPause::Restarted);
        if self.team.pause != restarted && roster(&self.team).any(|member| member.state == MemberState::Starting) {
            self.push(TeamChange::Pause { pause: restarted });
        } else if is_under_way(&self.team) {
            self.pause(TeamPause::Restarted);
        }
    }
}
