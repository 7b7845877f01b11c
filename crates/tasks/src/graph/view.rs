//! Questions about a team.

use reins_protocol::{
    Access, Delivery, Member, MemberId, MemberState, Party, Task, TaskState, Team, TeamMessage, TeamNews, TeamPause,
    TeamSummary,
};

use super::{effects, plan, troubles};

pub fn is_writer(member: &Member) -> bool {
    member.spec.config.access != Access::ReadOnly
}

pub fn unread(team: &Team, party: Party) -> impl Iterator<Item = &TeamMessage> {
    team.messages.iter().filter(move |message| message.to == party && !message.delivered)
}

pub fn summary(team: &Team) -> TeamSummary {
    // It looks ahead to the next `schedule`, so that nobody sees a working team as idle between two batches.
    let active = !effects(team).is_empty()
        || !plan::for_members(team).is_empty()
        || !plan::for_lead(team, None).is_empty()
        || troubles::find(team, false).iter().any(|trouble| troubles::is_new(team, trouble));
    let held_up = team.pause.is_some() && (unfinished(team).next().is_some() || has_team_mail(team));
    TeamSummary {
        members: roster(team).count() as u32,
        delegates: team.members.iter().filter(|member| member.delegate).count() as u32,
        active,
        needs_user: held_up || !team.troubles.is_empty(),
    }
}

/// The members, without delegates and those who were removed.
pub(super) fn roster(team: &Team) -> impl Iterator<Item = &Member> {
    team.members.iter().filter(|member| !member.delegate && member.state != MemberState::Removed)
}

/// Of the team's own tasks, not its delegates'.
pub(super) fn unfinished(team: &Team) -> impl Iterator<Item = &Task> {
    team.tasks.iter().filter(|task| !task.progress.state.has_ended() && !team.is_delegated(task))
}

pub(super) fn live_delegations(team: &Team) -> impl Iterator<Item = &Task> {
    team.tasks.iter().filter(|task| !task.progress.state.has_ended() && team.is_delegated(task))
}

pub(super) fn delivery_to(team: &Team, member: MemberId) -> Option<&Delivery> {
    team.deliveries.iter().find(|delivery| delivery.to == Party::Member { member })
}

/// Whether its work ends up on the team's branch.
pub(super) fn is_merged(team: &Team, task: &Task) -> bool {
    team.branch.is_some() && team.owner(task).is_some_and(|owner| !owner.delegate && is_writer(owner))
}

pub(super) fn is_being_verified(task: &Task) -> bool {
    matches!(task.progress.state, TaskState::Checking | TaskState::Merging)
}

/// False for what is outside the budget and the pause: the news that delegation alone can bring.
pub(super) fn is_team_mail(team: &Team, message: &TeamMessage) -> bool {
    match message.about {
        Some(TeamNews::Task { task }) => !team.task(task).is_some_and(|task| team.is_delegated(task)),
        Some(TeamNews::CutOff) => message.to != Party::Lead,
        _ => true,
    }
}

fn has_team_mail(team: &Team) -> bool {
    let can_be_read = |to| match to {
        Party::Member { member } => team.member(member).is_some_and(|member| member.state != MemberState::Removed),
        _ => true,
    };
    team.messages.iter().any(|message| !message.delivered && is_team_mail(team, message) && can_be_read(message.to))
}

pub(super) fn is_budgeted(team: &Team, delivery: &Delivery) -> bool {
    match delivery.to {
        Party::Member { member } => team.member(member).is_some_and(|member| !member.delegate),
        _ => delivery.messages.iter().filter_map(|id| team.message(*id)).any(|message| is_team_mail(team, message)),
    }
}

/// Whether a member is at work, or is about to be.
pub(super) fn members_can_go_on(team: &Team) -> bool {
    let in_team = |member| team.member(member).is_some_and(|member| !member.delegate);
    roster(team).any(|member| member.state == MemberState::Starting)
        || team.deliveries.iter().any(|delivery| matches!(delivery.to, Party::Member { member } if in_team(member)))
        || unfinished(team).any(is_being_verified)
        || plan::for_members(team).iter().any(|start| in_team(start.member))
}

/// Whether an unpaused team would do anything more by itself.
pub(super) fn is_under_way(team: &Team) -> bool {
    members_can_go_on(team)
        || plan::for_lead(team, None).iter().any(|message| is_team_mail(team, message))
        || troubles::find(team, false).iter().any(|trouble| troubles::is_new(team, trouble))
}

/// The part of the budget that allows no further turn. Turns that are running count.
pub(super) fn exhausted(team: &Team) -> Option<TeamPause> {
    let running = team.deliveries.iter().filter(|delivery| is_budgeted(team, delivery)).count() as u32;
    if millis_left(team) == 0 {
        Some(TeamPause::Time)
    } else if team.spent.cost_usd.is_some_and(|cost| cost >= team.budget.cost_usd) {
        Some(TeamPause::Cost)
    } else {
        (team.spent.turns.saturating_add(running) >= team.budget.turns).then_some(TeamPause::Turns)
    }
}

pub(super) fn millis_left(team: &Team) -> u64 {
    (u64::from(team.budget.minutes) * 60_000).saturating_sub(team.spent.millis)
}
