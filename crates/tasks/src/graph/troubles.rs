//! Noticing a team that gets nowhere.

use std::collections::HashMap;

use reins_protocol::{Party, Team, TeamMessage, Trouble};

use super::limits::BACK_AND_FORTH;
use super::view::{members_can_go_on, unfinished, unread};

pub(super) fn find(team: &Team, lead_busy: bool) -> Vec<Trouble> {
    // Held messages make everyone wait, and the cause is the more useful of the two.
    back_and_forth(team).or_else(|| everyone_waits(team, lead_busy)).into_iter().collect()
}

/// A trouble that only changes its extent is not reported again.
pub(super) fn is_new(team: &Team, trouble: &Trouble) -> bool {
    !team.troubles.iter().any(|known| std::mem::discriminant(known) == std::mem::discriminant(trouble))
}

pub(super) fn is_held(team: &Team, message: &TeamMessage) -> bool {
    team.troubles.iter().any(|trouble| {
        matches!(trouble, Trouble::BackAndForth { between }
            if between.contains(&message.from) && between.contains(&message.to))
    })
}

fn back_and_forth(team: &Team) -> Option<Trouble> {
    // The lead is 0.
    let number = |party| match party {
        Party::Lead => Some(0),
        Party::Member { member } => Some(member),
        Party::User | Party::Reins => None,
    };
    let (mut sent, mut exchanged) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for message in team.messages.iter().skip(team.moved_after as usize) {
        if let (Some(from), Some(to)) = (number(message.from), number(message.to)) {
            *sent.entry(from).or_default() += 1;
            *exchanged.entry([from.min(to), from.max(to)]).or_default() += 1;
        }
    }
    // Both must be writing, though not to each other: that catches a ring, and lets one side's reports through.
    let writes = |party: &u32| sent.get(party).is_some_and(|count| *count >= BACK_AND_FORTH / 3);
    let pairs = exchanged.into_iter().filter(|(pair, count)| *count >= BACK_AND_FORTH && pair.iter().all(writes));
    let mut parties: Vec<_> = pairs.flat_map(|(pair, _)| pair).collect();
    parties.sort_unstable();
    parties.dedup();
    let party = |member| if member == 0 { Party::Lead } else { Party::Member { member } };
    (!parties.is_empty()).then(|| Trouble::BackAndForth { between: parties.into_iter().map(party).collect() })
}

fn everyone_waits(team: &Team, lead_busy: bool) -> Option<Trouble> {
    let tasks: Vec<_> = unfinished(team).map(|task| task.id).collect();
    let being_built = team.members.iter().all(|member| member.delegate);
    if tasks.is_empty() || being_built || team.pause.is_some() || members_can_go_on(team) {
        return None;
    }
    let trouble = Trouble::EveryoneWaits { tasks };
    let lead_may_answer = unfinished(team).any(|task| task.progress.awaits == Some(Party::Lead))
        && (lead_busy
            || unread(team, Party::Lead).any(|message| message.after_turn.is_none())
            || team.deliveries.iter().any(|delivery| delivery.to == Party::Lead));
    // Once it is raised it stands, or the turn that it gives the lead would clear it, and that turn's end raise it.
    (!lead_may_answer || !is_new(team, &trouble)).then_some(trouble)
}
