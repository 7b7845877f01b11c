//! Adding a saved change to a team.

use reins_protocol::{MessageId, Party, Spent, TaskState, Team, TeamChange, Trouble};

use super::view::is_budgeted;

/// A change that names something unknown counts as a step, and does nothing else.
pub fn apply(team: &mut Team, change: &TeamChange) {
    team.step += 1;
    match change {
        TeamChange::Member { member } => put(&mut team.members, member.id, (**member).clone()),
        TeamChange::MemberState { member, state } => {
            if let Some(member) = at(&mut team.members, *member) {
                member.state = *state;
            }
        }
        TeamChange::Task { task } => put(&mut team.tasks, task.id, (**task).clone()),
        TeamChange::Progress { task, progress } => {
            let Some(task) = at(&mut team.tasks, *task) else { return };
            // Asking and being answered is what a back-and-forth consists of.
            let stage = |state| if state == TaskState::Waiting { TaskState::Working } else { state };
            if stage(task.progress.state) != stage(progress.state) {
                team.moved_after = team.messages.len() as MessageId;
            }
            task.progress = (**progress).clone();
        }
        TeamChange::Message { message } => {
            if message.id as usize > team.messages.len() && steps_in(team, message.from) {
                team.moved_after = message.id;
            }
            put(&mut team.messages, message.id, message.clone());
        }
        TeamChange::Read { messages } => mark(team, messages, true),
        TeamChange::Sending { delivery } => {
            mark(team, &delivery.messages, true);
            team.last_delivery = team.last_delivery.max(delivery.id);
            match team.deliveries.iter_mut().find(|open| open.id == delivery.id) {
                Some(open) => *open = delivery.clone(),
                None => team.deliveries.push(delivery.clone()),
            }
        }
        TeamChange::Settled { delivery, spent } => {
            let Some(place) = team.deliveries.iter().position(|open| open.id == *delivery) else { return };
            let delivery = team.deliveries.remove(place);
            let Some(spent) = spent else { return mark(team, &delivery.messages, false) };
            if is_budgeted(team, &delivery) {
                // Turns overlap, so the team's time comes from `Worked`.
                add(&mut team.spent, Spent { millis: 0, ..*spent });
            }
            if let Party::Member { member } = delivery.to
                && let Some(member) = at(&mut team.members, member)
            {
                add(&mut member.spent, *spent);
            }
        }
        TeamChange::Worked { millis, busy_since } => {
            team.spent.millis = team.spent.millis.saturating_add(*millis);
            team.busy_since = *busy_since;
        }
        TeamChange::Budget { budget } => team.budget = *budget,
        TeamChange::Pause { pause } => {
            team.pause = *pause;
            if pause.is_none() {
                team.moved_after = team.messages.len() as MessageId;
            }
        }
        TeamChange::Troubles { troubles } => team.troubles.clone_from(troubles),
        TeamChange::Branch { branch } => team.branch = Some(branch.clone()),
        TeamChange::Unbranched => team.unbranched = true,
    }
}

/// Whether a message of this party's ends a back-and-forth.
fn steps_in(team: &Team, from: Party) -> bool {
    let among_members =
        |trouble: &Trouble| matches!(trouble, Trouble::BackAndForth { between } if !between.contains(&Party::Lead));
    from == Party::User || (from == Party::Lead && team.troubles.iter().any(among_members))
}

fn at<T>(list: &mut [T], id: u32) -> Option<&mut T> {
    list.get_mut((id as usize).checked_sub(1)?)
}

fn put<T>(list: &mut Vec<T>, id: u32, value: T) {
    if id as usize == list.len() + 1 {
        list.push(value);
    } else if let Some(old) = at(list, id) {
        *old = value;
    }
}

fn mark(team: &mut Team, messages: &[MessageId], delivered: bool) {
    for id in messages {
        if let Some(message) = at(&mut team.messages, *id) {
            message.delivered = delivered;
        }
    }
}

fn add(total: &mut Spent, more: Spent) {
    total.turns = total.turns.saturating_add(more.turns);
    total.millis = total.millis.saturating_add(more.millis);
    if let Some(cost) = more.cost_usd {
        *total.cost_usd.get_or_insert(0.0) += cost;
    }
}
