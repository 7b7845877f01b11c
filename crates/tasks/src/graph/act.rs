//! Who may ask for what, and the actions that concern the team as a whole.

use reins_protocol::{
    ErrorCode, MemberState, MessageId, Party, ReinsError, Result, TaskId, TaskProblem, TaskState, Team, TeamAction,
    TeamChange, TeamPause, TeamReceipt,
};
use reins_redact::redact;

use super::Context;
use super::draft::Draft;
use super::limits::{MAX_MESSAGE_BYTES, MAX_MESSAGES, MAX_REASON_BYTES, check_budget, check_text, keep, refuse};
use super::view::exhausted;

/// The changes that carry an action out. A refusal changes nothing.
pub fn act(team: &Team, who: Party, action: TeamAction, context: &Context) -> Result<(Vec<TeamChange>, TeamReceipt)> {
    authorise(team, who, &action)?;
    let mut draft = Draft::new(team, context);
    let mut receipt = TeamReceipt::default();
    match action {
        TeamAction::Delegate { config, task } => receipt = draft.delegate(who, config, task)?,
        TeamAction::FollowUp { member, prompt } => receipt = draft.follow_up(who, member, prompt)?,
        TeamAction::AddMember { member } => receipt.member = Some(draft.add_member(member)?),
        TeamAction::RemoveMember { member } => draft.remove_member(who, member)?,
        TeamAction::RetryMember { member } => draft.retry_member(member)?,
        TeamAction::ReplaceMember { member, harness, model } => draft.replace_member(member, harness, model)?,
        TeamAction::AddTask { task, owner } => receipt.task = Some(draft.add_task(who, task, owner)?),
        TeamAction::SetNeeds { task, needs } => draft.set_needs(task, needs)?,
        TeamAction::Assign { task, owner } => draft.assign(task, owner)?,
        TeamAction::Claim { task } => {
            draft.claim(who, task)?;
            receipt.task = Some(task);
        }
        TeamAction::RetryTask { task } => draft.retry_task(task)?,
        TeamAction::CancelTask { task } => draft.cancel_task(who, task)?,
        TeamAction::GiveUp { reason } => receipt.task = Some(draft.give_up(who, &reason)?),
        TeamAction::Message { to, text, awaits_reply } => draft.message(who, to, &text, awaits_reply)?,
        TeamAction::Read { messages } => draft.read(who, messages)?,
        TeamAction::SetBudget { budget } => {
            check_budget(budget)?;
            draft.push(TeamChange::Budget { budget });
        }
        TeamAction::Pause => draft.pause(TeamPause::User),
        TeamAction::Resume => draft.resume()?,
    }
    Ok((draft.finish(who), receipt))
}

fn authorise(team: &Team, who: Party, action: &TeamAction) -> Result<()> {
    use TeamAction as Action;
    let forbid = |message: &str, hint: &str| Err(ReinsError::new(ErrorCode::InsideSession, message).hint(hint));
    match who {
        Party::User => Ok(()),
        Party::Reins => forbid("Reins takes no actions of its own", "Act as the user, the lead or a member."),
        Party::Lead => {
            let (member, task) = match action {
                Action::SetBudget { .. } | Action::Pause | Action::Resume => {
                    return forbid("Only the user can pause or resume a team, or set its budget", "Ask the user.");
                }
                Action::FollowUp { member, .. }
                | Action::RemoveMember { member }
                | Action::RetryMember { member }
                | Action::ReplaceMember { member, .. } => (Some(*member), None),
                Action::RetryTask { task } | Action::CancelTask { task } => (None, Some(*task)),
                _ => return Ok(()),
            };
            let member = member.or_else(|| team.task(task?)?.progress.owner);
            let first = team.tasks.iter().find(|task| member.is_some() && task.progress.owner == member);
            if first.is_some_and(|task| task.by == Party::User && team.is_delegated(task)) {
                return forbid("That delegation is the user's", "Ask the user, or delegate a task of your own.");
            }
            Ok(())
        }
        Party::Member { member } => {
            if team.member(member).is_none_or(|member| member.delegate || member.state == MemberState::Removed) {
                return forbid("You are not a member of this team", "Put what you have to say in your last message.");
            }
            match action {
                Action::Message { .. } | Action::Read { .. } | Action::Claim { .. } | Action::GiveUp { .. } => Ok(()),
                Action::AddTask { task, .. } if !task.checks.is_empty() => {
                    forbid("A member cannot give a task checks", "Add it without them, or write to the lead.")
                }
                Action::AddTask { owner, .. } if owner.is_some_and(|owner| owner != member) => {
                    forbid("A member cannot give another a task", "Add it with no owner, or write to the lead.")
                }
                Action::AddTask { .. } => Ok(()),
                _ => forbid("Only the lead or the user can do that", "Write to the lead."),
            }
        }
    }
}

impl Draft<'_> {
    /// The task that this party's running turn is for.
    fn working_on(&self, who: Party) -> Option<TaskId> {
        let task = self.team.task(self.team.deliveries.iter().find(|delivery| delivery.to == who)?.task?)?;
        (task.progress.state == TaskState::Working).then_some(task.id)
    }

    fn give_up(&mut self, who: Party, reason: &str) -> Result<TaskId> {
        let Some(task) = self.working_on(who) else {
            return refuse("You are not working on a task", "There is nothing to give up.");
        };
        check_text("The reason", reason, MAX_MESSAGE_BYTES)?;
        self.fail(task, TaskProblem::GaveUp { reason: keep(reason, MAX_REASON_BYTES) });
        Ok(task)
    }

    fn message(&mut self, from: Party, to: Party, text: &str, awaits_reply: bool) -> Result<()> {
        check_text("A message", text, MAX_MESSAGE_BYTES)?;
        if to == from || to == Party::Reins {
            return refuse(
                "A message cannot go to its sender, or to Reins",
                "Write to the lead, a member or the user.",
            );
        }
        if let Party::Member { member } = to
            && self.present(member)?.delegate
        {
            return refuse("A delegate has no mailbox", "Follow its task up when that has ended.");
        }
        // The user can always step in.
        if from != Party::User && self.team.messages.len() >= MAX_MESSAGES {
            return refuse(format!("A team can have at most {MAX_MESSAGES} messages"), "Go on in a new session.");
        }
        self.post(from, to, redact(text).into_owned(), None);
        if awaits_reply && let Some(task) = self.working_on(from) {
            self.progress(task, |progress| progress.awaits = Some(to));
        }
        Ok(())
    }

    fn read(&mut self, who: Party, mut messages: Vec<MessageId>) -> Result<()> {
        if let Some(id) = messages.iter().find(|id| self.team.message(**id).is_none_or(|message| message.to != who)) {
            return refuse(format!("Message {id} is not for you"), "Read only your own.");
        }
        messages.retain(|id| self.team.message(*id).is_some_and(|message| !message.delivered));
        messages.sort_unstable();
        messages.dedup();
        if let Some(task) = self.working_on(who) {
            self.hear(task, &messages);
        }
        if !messages.is_empty() {
            self.push(TeamChange::Read { messages });
        }
        Ok(())
    }

    fn resume(&mut self) -> Result<()> {
        if self.team.pause.is_none() && self.team.troubles.is_empty() {
            return Ok(());
        }
        if !self.context.teams_on {
            return refuse("Teams are switched off", "Turn them on in Settings → Collaboration.");
        }
        // After another kind of pause, checks and merges may be left, and they take no turns.
        if matches!(self.team.pause, Some(TeamPause::Turns | TeamPause::Time | TeamPause::Cost))
            && let Some(part) = exhausted(&self.team)
        {
            let part = match part {
                TeamPause::Time => "time",
                TeamPause::Cost => "cost",
                _ => "turns",
            };
            return refuse(format!("The team's budget of {part} is spent"), "Raise the budget, then resume.");
        }
        self.push(TeamChange::Pause { pause: None });
        Ok(())
    }
}
