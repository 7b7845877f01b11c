//! The actions on tasks.

use std::collections::HashSet;

use reins_protocol::{
    ErrorCode, MemberId, Party, ReinsError, Result, Task, TaskId, TaskProblem, TaskProgress, TaskSpec, TaskState,
    TeamChange, TeamNews,
};

use super::draft::Draft;
use super::limits::{MAX_TASKS, admit, refuse};
use super::needs::{admit_needs, cancelled_with};
use super::view::is_writer;
use super::wording::state_words;

impl Draft<'_> {
    fn known(&self, id: TaskId) -> Result<&Task> {
        self.team.task(id).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no task {id}"))
                .hint("Look at the team for its tasks.")
        })
    }

    /// A task of the team's, not a delegate's.
    fn shared(&self, id: TaskId) -> Result<&Task> {
        let task = self.known(id)?;
        if self.team.is_delegated(task) {
            return refuse(format!("Task {id} is a delegate's, and outside the team"), "Add a task to the team.");
        }
        Ok(task)
    }

    fn check_owner(&self, owner: Option<MemberId>, must_write: bool) -> Result<()> {
        let Some(owner) = owner else { return Ok(()) };
        match self.present(owner)? {
            owner if owner.delegate => refuse("A delegate cannot own a task of the team's", "Choose a member."),
            owner if must_write && !is_writer(owner) => {
                refuse("A read-only member cannot resolve a conflict", "Choose one that can write.")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn add_task(&mut self, who: Party, spec: TaskSpec, owner: Option<MemberId>) -> Result<TaskId> {
        self.check_owner(owner, false)?;
        self.create_task(who, spec, owner)
    }

    pub(super) fn create_task(&mut self, by: Party, spec: TaskSpec, owner: Option<MemberId>) -> Result<TaskId> {
        if self.team.tasks.len() >= MAX_TASKS {
            return refuse(format!("A session can have at most {MAX_TASKS} tasks"), "Go on in a new session.");
        }
        let id = self.team.tasks.len() as TaskId + 1;
        let mut spec = admit(spec, by)?;
        spec.needs = self.admit_needs(id, spec.needs)?;
        let task = Task { id, spec, by, resolves: None, progress: TaskProgress { owner, ..TaskProgress::default() } };
        self.push(TeamChange::Task { task: Box::new(task) });
        Ok(id)
    }

    fn admit_needs(&self, task: TaskId, needs: Vec<TaskId>) -> Result<Vec<TaskId>> {
        admit_needs(task, needs, |need| self.shared(need))
    }

    pub(super) fn set_needs(&mut self, id: TaskId, needs: Vec<TaskId>) -> Result<()> {
        let mut task = self.shared(id)?.clone();
        if task.progress.state != TaskState::Pending || task.resolves.is_some() {
            return too_late(&task, "what it needs cannot change");
        }
        task.spec.needs = self.admit_needs(id, needs)?;
        self.push(TeamChange::Task { task: Box::new(task) });
        Ok(())
    }

    pub(super) fn claim(&mut self, who: Party, id: TaskId) -> Result<()> {
        let Party::Member { member } = who else {
            return refuse("Only a member can claim a task", "Assign it to one.");
        };
        let task = self.shared(id)?;
        match self.team.owner(task) {
            _ if task.progress.state.has_ended() => too_late(task, "it cannot be claimed"),
            Some(owner) if owner.id == member => Ok(()),
            Some(owner) => {
                let message = format!("Task {id} is {}'s already", owner.spec.name);
                Err(ReinsError::new(ErrorCode::TooLate, message).hint("Claim one that has no owner."))
            }
            None => {
                self.check_owner(Some(member), task.resolves.is_some())?;
                self.progress(id, |progress| progress.owner = Some(member));
                Ok(())
            }
        }
    }

    pub(super) fn assign(&mut self, id: TaskId, owner: Option<MemberId>) -> Result<()> {
        let task = self.shared(id)?;
        self.check_owner(owner, task.resolves.is_some())?;
        match task.progress.state {
            TaskState::Merging | TaskState::Conflicted | TaskState::Done | TaskState::Cancelled => {
                return too_late(task, "its owner cannot change");
            }
            TaskState::Failed => self.start_over(id, owner),
            _ if task.progress.owner != owner => self.start_over(id, owner),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn retry_task(&mut self, id: TaskId) -> Result<()> {
        let task = self.known(id)?;
        if !matches!(task.progress.state, TaskState::Failed | TaskState::Cancelled) {
            let message = format!("Task {id} {}", state_words(task.progress.state));
            return refuse(message, "Only a failed or cancelled task can be retried.");
        }
        if let Some(first) = task.resolves.filter(|_| task.progress.state == TaskState::Cancelled) {
            return refuse(format!("The conflict of task {first} is gone"), "Retry the task that it began with.");
        }
        self.admit_needs(id, task.spec.needs.clone())?;
        let owner = match task.progress.owner {
            Some(owner) if self.team.is_delegated(task) => self.check_delegate_is_free(owner).map(|()| Some(owner))?,
            owner => owner.filter(|owner| self.present(*owner).is_ok()),
        };
        self.start_over(id, owner);
        if let Some(owner) = owner {
            self.revive(owner);
        }
        Ok(())
    }

    /// Makes it pending, with fresh rounds. The same owner is reminded of the checks that failed.
    pub(super) fn start_over(&mut self, task: TaskId, owner: Option<MemberId>) {
        self.stop(|delivery| delivery.task == Some(task));
        self.withdraw(TeamNews::Task { task });
        self.progress(task, |progress| {
            let checks = if progress.owner == owner { std::mem::take(&mut progress.checks) } else { Vec::new() };
            *progress = TaskProgress { owner, checks, ..TaskProgress::default() };
        });
    }

    pub(super) fn cancel_task(&mut self, who: Party, id: TaskId) -> Result<()> {
        let task = self.known(id)?;
        match task.progress.state {
            TaskState::Done => return too_late(task, "it cannot be cancelled"),
            TaskState::Cancelled => return Ok(()),
            _ => {}
        }
        // A lead that sent a delegate out would otherwise wait for it.
        let is_awaited = self.team.is_delegated(task) && !task.progress.state.has_ended();
        self.cancel(vec![id]);
        if is_awaited && who == Party::User {
            self.announce(id);
        }
        Ok(())
    }

    /// With all that need them. A conflict's task and the task that it resolves go together.
    pub(super) fn cancel(&mut self, tasks: Vec<TaskId>) {
        let mut cancelled = HashSet::new();
        for (id, cause) in cancelled_with(self.team.tasks.iter(), tasks) {
            let had_failed = self.team.task(id).is_some_and(|task| task.progress.state == TaskState::Failed);
            self.end(id, TaskState::Cancelled, cause.map(|need| TaskProblem::NeedCancelled { need }));
            if had_failed {
                self.withdraw(TeamNews::Task { task: id });
            }
            cancelled.insert(id);
        }
        self.stop(|delivery| delivery.task.is_some_and(|task| cancelled.contains(&task)));
    }
}

fn too_late(task: &Task, so: &str) -> Result<()> {
    let message = format!("Task {} {}, so {so}", task.id, state_words(task.progress.state));
    Err(ReinsError::new(ErrorCode::TooLate, message).hint("Add a new task for what is left."))
}
