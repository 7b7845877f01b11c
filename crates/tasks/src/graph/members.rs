//! The actions on members and delegates.

use reins_protocol::{
    ErrorCode, HarnessId, MAX_MEMBERS, Member, MemberId, MemberSpec, MemberState, Party, ReinsError, Result,
    SessionConfig, Spent, TaskSpec, TaskState, TeamChange, TeamNews, TeamReceipt, one_line,
};
use reins_redact::redact;

use super::draft::Draft;
use super::limits::{MAX_LIVE_DELEGATES, MAX_MEMBERS_EVER, MAX_NAME_CHARS, MAX_PROMPT_BYTES, refuse};
use super::view::{live_delegations, roster};

impl Draft<'_> {
    /// A member or delegate that has not been removed.
    pub(super) fn present(&self, id: MemberId) -> Result<&Member> {
        self.team.member(id).filter(|member| member.state != MemberState::Removed).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("The team has no member {id}"))
                .hint("Look at the team for its members.")
        })
    }

    pub(super) fn add_member(&mut self, spec: MemberSpec) -> Result<MemberId> {
        if roster(&self.team).count() >= MAX_MEMBERS {
            return refuse(format!("A team can have at most {MAX_MEMBERS} members"), "Remove one first.");
        }
        if [&spec.name, &spec.role].iter().any(|text| text.chars().nth(MAX_NAME_CHARS).is_some()) {
            return refuse(format!("A member's name or role is over {MAX_NAME_CHARS} characters"), "Shorten it.");
        }
        if spec.instructions.len() > MAX_PROMPT_BYTES {
            return refuse(
                "A member's instructions are over 64 KB",
                "Put the long part in a file, and name that file.",
            );
        }
        let name = one_line(&spec.name);
        // A name stands in prompts, and beside the numbers of tasks on command lines.
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_.".contains(c));
        if !is_plain || !name.chars().any(char::is_alphabetic) {
            let hint = "Use letters, with digits, spaces, dots, dashes or underscores.";
            return refuse(format!("A member cannot be named {name:?}"), hint);
        }
        if self.is_taken(&name) {
            return Err(
                ReinsError::new(ErrorCode::Exists, format!("The name {name:?} is taken")).hint("Choose another.")
            );
        }
        let (role, instructions) = (one_line(&spec.role), redact(&spec.instructions).into_owned());
        self.enrol(MemberSpec { name, role, instructions, config: spec.config }, false)
    }

    fn is_taken(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut present = self.team.members.iter().filter(|member| member.state != MemberState::Removed);
        ["lead", "user", "reins"].contains(&name.strip_prefix("the ").unwrap_or(&name))
            || present.any(|member| member.spec.name.to_lowercase() == name)
    }

    fn enrol(&mut self, mut spec: MemberSpec, delegate: bool) -> Result<MemberId> {
        if self.team.members.len() >= MAX_MEMBERS_EVER {
            let message = format!("A session can have at most {MAX_MEMBERS_EVER} members and delegates in all");
            return refuse(message, "Go on in a new session.");
        }
        // This settles whether it is a writer. The kernel keeps its session within the lead's from then on.
        spec.config.access = spec.config.access.min(self.context.lead.access);
        let id = self.team.members.len() as MemberId + 1;
        let (turn, session) = (self.context.turn, self.context.new_session.clone());
        let member =
            Member { id, spec, delegate, turn, session, state: MemberState::Starting, spent: Spent::default() };
        self.push(TeamChange::Member { member: Box::new(member) });
        Ok(id)
    }

    pub(super) fn delegate(&mut self, who: Party, config: SessionConfig, task: TaskSpec) -> Result<TeamReceipt> {
        if !task.needs.is_empty() {
            return refuse("A delegation starts at once, so it cannot need a task", "Give the task to a team.");
        }
        self.check_room_for_delegate()?;
        let mut names = (self.team.members.len() + 1..).map(|number| format!("{}-{number}", config.harness));
        let name = names.find(|name| !self.is_taken(name)).unwrap_or_default();
        let member = self.enrol(MemberSpec { name, role: String::new(), instructions: String::new(), config }, true)?;
        Ok(TeamReceipt { member: Some(member), task: Some(self.create_task(who, task, Some(member))?) })
    }

    pub(super) fn follow_up(&mut self, who: Party, member: MemberId, prompt: String) -> Result<TeamReceipt> {
        if !self.present(member)?.delegate {
            return refuse("Only a delegate's task can be followed up", "Write to that member, or give it a task.");
        }
        self.check_delegate_is_free(member)?;
        // With the same checks, so that a follow-up is no way round a review.
        let last = self.team.tasks.iter().rfind(|task| task.progress.owner == Some(member));
        let spec = TaskSpec { title: String::new(), prompt, ..last.map(|task| task.spec.clone()).unwrap_or_default() };
        let task = self.create_task(who, spec, Some(member))?;
        self.revive(member);
        Ok(TeamReceipt { member: Some(member), task: Some(task) })
    }

    fn check_room_for_delegate(&self) -> Result<()> {
        if live_delegations(&self.team).count() >= MAX_LIVE_DELEGATES {
            let message = format!("At most {MAX_LIVE_DELEGATES} delegates can work at once");
            return Err(ReinsError::new(ErrorCode::Busy, message).hint("Wait for one, or cancel it."));
        }
        Ok(())
    }

    pub(super) fn check_delegate_is_free(&self, member: MemberId) -> Result<()> {
        self.present(member)?;
        if let Some(task) = self.tasks_of(member, |state| !state.has_ended()).first() {
            let message = format!("That delegate is still working on task {task}");
            return Err(ReinsError::new(ErrorCode::Busy, message).hint("Wait for it, or cancel it."));
        }
        self.check_room_for_delegate()
    }

    pub(super) fn remove_member(&mut self, who: Party, member: MemberId) -> Result<()> {
        if self.present(member)?.delegate {
            for task in self.tasks_of(member, |state| !state.has_ended()) {
                self.cancel_task(who, task)?;
            }
        } else {
            // What has passed its checks is still merged from the member's worktree.
            let unpassed = |state| {
                matches!(state, TaskState::Pending | TaskState::Working | TaskState::Waiting | TaskState::Checking)
            };
            for task in self.tasks_of(member, unpassed) {
                self.start_over(task, None);
            }
        }
        self.stop(|delivery| delivery.to == Party::Member { member });
        self.withdraw(TeamNews::Member { member });
        self.set_state(member, MemberState::Removed);
        Ok(())
    }

    pub(super) fn retry_member(&mut self, member: MemberId) -> Result<()> {
        let has_failed = self.present(member)?.state == MemberState::Failed;
        if !self.retry_failed_tasks(member)? && !has_failed {
            return refuse("Neither that member nor a task of its has failed", "There is nothing to retry.");
        }
        self.revive(member);
        Ok(())
    }

    pub(super) fn replace_member(&mut self, id: MemberId, harness: HarnessId, model: Option<String>) -> Result<()> {
        let mut member = self.present(id)?.clone();
        let old = member.spec.config;
        // An account and an effort mean something only to their own harness.
        let (account, effort) = if old.harness == harness { (old.account, old.effort) } else { (None, None) };
        let config = SessionConfig { harness, model, account, effort, access: old.access, plan: old.plan };
        (member.spec.config, member.state) = (config, MemberState::Starting);
        self.push(TeamChange::Member { member: Box::new(member) });
        self.stop(|delivery| delivery.to == Party::Member { member: id });
        self.withdraw(TeamNews::Member { member: id });
        self.retry_failed_tasks(id).map(drop)
    }

    /// Whether there were any. A delegate's earlier tasks were superseded by its follow-ups.
    fn retry_failed_tasks(&mut self, member: MemberId) -> Result<bool> {
        let mut failed = self.tasks_of(member, |state| state == TaskState::Failed);
        if self.present(member)?.delegate {
            let last = self.tasks_of(member, |_| true).pop();
            failed.retain(|task| Some(*task) == last);
        }
        failed.iter().try_for_each(|task| self.retry_task(*task))?;
        Ok(!failed.is_empty())
    }

    /// It starts again, as what failed may have been the making of its session.
    pub(super) fn revive(&mut self, member: MemberId) {
        if self.state_of(member) == Some(MemberState::Failed) {
            self.set_state(member, MemberState::Starting);
            self.withdraw(TeamNews::Member { member });
        }
    }
}
