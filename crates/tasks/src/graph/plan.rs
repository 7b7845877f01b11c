//! Who would be sent what, if the budget allowed. One pass over the tasks and one over the messages.

use std::collections::{HashMap, HashSet, VecDeque};

use reins_protocol::{
    Briefing, Member, MemberId, MemberState, MessageId, Party, Task, TaskId, TaskState, Team, TeamMessage, TeamNews,
    TurnNumber,
};

use super::limits::MESSAGES_IN_A_PROMPT;
use super::troubles::is_held;
use super::view::{is_team_mail, is_writer, live_delegations, roster, unread};

pub(super) struct Start {
    pub member: MemberId,
    pub task: Option<TaskId>,
    pub briefing: Option<Briefing>,
    pub messages: Vec<MessageId>,
}

#[derive(Default)]
struct Board<'a> {
    /// The task that has each member's folder.
    in_hand: HashMap<MemberId, &'a Task>,
    next: HashMap<MemberId, &'a Task>,
    unowned: VecDeque<&'a Task>,
    mail: HashMap<MemberId, Vec<MessageId>>,
}

impl<'a> Board<'a> {
    fn of(team: &'a Team, has_writer: bool) -> Self {
        let mut board = Self::default();
        // A task that was taken from its owner waits until that turn has stopped.
        let in_a_turn: HashSet<_> = team.deliveries.iter().filter_map(|delivery| delivery.task).collect();
        let is_done = |need: &TaskId| team.task(*need).is_some_and(|need| need.progress.state == TaskState::Done);
        for task in &team.tasks {
            match (task.progress.state, task.progress.owner) {
                (TaskState::Working | TaskState::Waiting | TaskState::Checking | TaskState::Merging, Some(owner)) => {
                    board.in_hand.insert(owner, task);
                }
                (TaskState::Pending, owner) if !in_a_turn.contains(&task.id) && task.spec.needs.iter().all(is_done) => {
                    match owner {
                        Some(owner) if task.resolves.is_some() => _ = board.next.insert(owner, task),
                        Some(owner) => _ = board.next.entry(owner).or_insert(task),
                        None if task.resolves.is_some() && !has_writer => {}
                        None if task.resolves.is_some() => board.unowned.push_front(task),
                        None => board.unowned.push_back(task),
                    }
                }
                _ => {}
            }
        }
        for message in team.messages.iter().filter(|message| !message.delivered && !is_held(team, message)) {
            if let Party::Member { member } = message.to {
                let mail = board.mail.entry(member).or_default();
                mail.extend((mail.len() < MESSAGES_IN_A_PROMPT).then_some(message.id));
            }
        }
        board
    }

    fn start(&mut self, member: MemberId, takes_unowned: bool) -> Option<Start> {
        let messages = self.mail.remove(&member).unwrap_or_default();
        let (task, briefing) = match self.in_hand.get(&member).copied() {
            Some(task) if task.progress.state == TaskState::Working => (Some(task), Some(task.progress.briefing)),
            Some(task) if task.progress.state == TaskState::Waiting => (Some(task), None),
            // A turn now would change the files that are being checked or merged.
            Some(_) => return None,
            None => {
                let task =
                    self.next.remove(&member).or_else(|| if takes_unowned { self.unowned.pop_front() } else { None });
                (task, task.map(|_| Briefing::Begin))
            }
        };
        let task = task.map(|task| task.id);
        (briefing.is_some() || !messages.is_empty()).then_some(Start { member, task, briefing, messages })
    }
}

pub(super) fn for_members(team: &Team) -> Vec<Start> {
    let has_writer = roster(team).any(is_writer);
    let mut board = Board::of(team, has_writer);
    let in_a_turn: HashSet<_> = team.deliveries.iter().map(|delivery| delivery.to).collect();
    let is_busy = |member: &Member| in_a_turn.contains(&Party::Member { member: member.id });
    let holds = |board: &Board, member: &Member, state| {
        board.in_hand.get(&member.id).is_some_and(|task| task.progress.state == state)
    };
    let shares_folder = |member: &Member| team.branch.is_none() && !member.delegate && is_writer(member);
    let mut folder_taken = (team.members.iter())
        .any(|member| shares_folder(member) && (is_busy(member) || holds(&board, member, TaskState::Checking)));

    let is_free = |member: &&Member| {
        member.state == MemberState::Idle && !is_busy(member) && (member.delegate || team.pause.is_none())
    };
    let mut free: Vec<_> = team.members.iter().filter(is_free).collect();
    // Half-done work gets the shared folder, and the last of the budget, first.
    free.sort_by_key(|member| !holds(&board, member, TaskState::Working));

    let mut starts = Vec::new();
    for member in free {
        if shares_folder(member) && folder_taken {
            continue;
        }
        if let Some(start) = board.start(member.id, !member.delegate && (is_writer(member) || !has_writer)) {
            folder_taken |= shares_folder(member);
            starts.push(start);
        }
    }
    starts
}

/// The messages for the lead, if any of them is a reason to wake it after its turn `turn`.
pub(super) fn for_lead(team: &Team, turn: Option<TurnNumber>) -> Vec<&TeamMessage> {
    let mut mail: Vec<_> = unread(team, Party::Lead)
        .filter(|message| !is_held(team, message) && (team.pause.is_none() || !is_team_mail(team, message)))
        .collect();
    // Delegates that were sent out together are reported together.
    let more_to_come = live_delegations(team).any(|task| task.by == Party::Lead);
    let wakes = |message: &&TeamMessage| {
        let is_result = matches!(message.about, Some(TeamNews::Task { task })
            if team.task(task).is_some_and(|task| task.progress.state == TaskState::Done));
        !(is_result && more_to_come) && message.after_turn.is_none_or(|after| turn > Some(after))
    };
    let wanted = if mail.iter().any(wakes) { MESSAGES_IN_A_PROMPT } else { 0 };
    mail.truncate(wanted);
    mail
}
