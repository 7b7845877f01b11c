//! What Reins says about a team, in English. Words from a model are always quoted or fenced, with their author.

use reins_protocol::{Member, Party, Task, TaskProblem, TaskState, Team, TeamMessage, TeamNews, Trouble, one_line};

use super::limits::{MAX_FAILURES, MAX_RESULT_BYTES, cut, title_from};
use crate::gates::failures_text;

pub(super) const CUT_OFF: &str = "Reins ended during your last turn. Finish what the messages before this one asked.";

/// Shared among the results that one prompt quotes.
const RESULTS_BYTES: usize = 32 << 10;
const LISTED: usize = 20;

pub fn name_of(team: &Team, party: Party) -> String {
    match party {
        Party::User => "the user".into(),
        Party::Lead => "the lead".into(),
        Party::Reins => "Reins".into(),
        Party::Member { member } => {
            team.member(member).map_or_else(|| format!("member {member}"), |member| member.spec.name.clone())
        }
    }
}

/// A clause that can follow "failed:".
pub fn describe(problem: &TaskProblem) -> String {
    match problem {
        TaskProblem::TimedOut => "it timed out".into(),
        TaskProblem::TurnsFailed { message } => {
            format!("{MAX_FAILURES} turns in a row failed, the last with {:?}", one_line(message))
        }
        TaskProblem::ChecksFailed => "its checks still fail, and no rounds are left".into(),
        TaskProblem::GaveUp { reason } => format!("its owner gave up, saying {:?}", one_line(reason)),
        TaskProblem::Stopped => "the user stopped it".into(),
        TaskProblem::Interrupted => "it was interrupted when Reins ended".into(),
        TaskProblem::NeedCancelled { need } => format!("task {need}, which it needs, was cancelled"),
        TaskProblem::Conflict { files } => format!("its merge has a conflict in {}", file_list(files)),
        TaskProblem::Broken { message } => one_line(message).trim_end_matches('.').to_owned(),
    }
}

pub(super) fn strayed(name: &str) -> String {
    format!(
        "{name} changed files with no task, so they are not on the team's branch. Add a task for work that is wanted."
    )
}

/// How a task stands, with its failed checks and its owner's last message.
pub fn report(team: &Team, task: &Task) -> String {
    headline(team, task) + &details(team, task, MAX_RESULT_BYTES * 2)
}

/// A message as its addressee reads it.
pub fn quote(team: &Team, message: &TeamMessage) -> String {
    if message.from != Party::Reins {
        return format!("Message from {}:\n{}", name_of(team, message.from), fenced(&message.text));
    }
    // The saved text is short, for the user. The lead also gets the results.
    let more = match message.about {
        Some(TeamNews::Task { task }) => team.task(task).map(|task| details(team, task, MAX_RESULT_BYTES * 2)),
        Some(TeamNews::AllEnded) => {
            let tasks = team.tasks.iter().filter(|task| !team.is_delegated(task) && task.resolves.is_none());
            let mut latest: Vec<_> = tasks.rev().take(LISTED).collect();
            latest.reverse();
            Some(results(team, &latest))
        }
        _ => None,
    };
    format!("From Reins: {}{}", message.text, more.unwrap_or_default())
}

pub(super) fn results(team: &Team, tasks: &[&Task]) -> String {
    let share = RESULTS_BYTES / tasks.len().max(1);
    tasks.iter().map(|task| format!("\n\n{}{}", headline(team, task), last_message(team, task, share))).collect()
}

pub(super) fn headline(team: &Team, task: &Task) -> String {
    let owner = team.owner(task).map(|owner| format!(" ({})", owner.spec.name)).unwrap_or_default();
    let why = task.progress.problem.as_ref().map(|problem| format!(": {}", describe(problem))).unwrap_or_default();
    format!("Task {}{}{owner} {}{why}.", task.id, title(task), state_words(task.progress.state))
}

/// Nothing for a title that only repeats the start of the prompt, which would read as an instruction.
pub(super) fn title(task: &Task) -> String {
    if task.spec.title == title_from(&task.spec.prompt) { String::new() } else { format!(" {:?}", task.spec.title) }
}

pub(super) fn state_words(state: TaskState) -> &'static str {
    match state {
        TaskState::Pending => "has not started",
        TaskState::Working => "is being worked on",
        TaskState::Waiting => "waits for an answer",
        TaskState::Checking => "is being checked",
        TaskState::Merging => "is being merged",
        TaskState::Conflicted => "is held up",
        TaskState::Done => "is done",
        TaskState::Failed => "failed",
        TaskState::Cancelled => "was cancelled",
    }
}

fn details(team: &Team, task: &Task, max_bytes: usize) -> String {
    failed_checks(task) + &last_message(team, task, max_bytes)
}

pub(super) fn failed_checks(task: &Task) -> String {
    match failures_text(&task.progress.checks).trim() {
        "" => String::new(),
        failures => format!("\n\n{failures}"),
    }
}

fn last_message(team: &Team, task: &Task, max_bytes: usize) -> String {
    match (task.progress.result.as_deref(), team.owner(task)) {
        (Some(result), Some(owner)) if !result.trim().is_empty() => {
            format!("\nThe last message of {}:\n{}", owner.spec.name, fenced(&cut(result, max_bytes)))
        }
        _ => String::new(),
    }
}

pub(super) fn all_ended(team: &Team) -> String {
    let count =
        |state| team.tasks.iter().filter(|task| task.progress.state == state && !team.is_delegated(task)).count();
    let states = [(TaskState::Done, "done"), (TaskState::Failed, "failed"), (TaskState::Cancelled, "cancelled")];
    let counts = states.map(|(state, word)| (count(state), word));
    let counts: Vec<_> = counts.iter().filter(|(count, _)| *count > 0).map(|(n, word)| format!("{n} {word}")).collect();
    let place = team.branch.as_ref().map(|branch| format!(" The work is on the branch {}.", branch.name));
    format!("All tasks have ended: {}.{}", counts.join(", "), place.unwrap_or_default())
}

pub(super) fn member_failed(member: &Member, message: &str) -> String {
    format!("{} failed with {:?}. Retry, replace or remove it.", member.spec.name, one_line(message))
}

pub(super) fn trouble(team: &Team, trouble: &Trouble) -> String {
    match trouble {
        Trouble::BackAndForth { between } => format!(
            "Messages keep going between {} while no task moves. They are held until someone else steps in.",
            between.iter().map(|party| name_of(team, *party)).collect::<Vec<_>>().join(" and ")
        ),
        Trouble::EveryoneWaits { tasks } => {
            let tasks = tasks.iter().filter_map(|task| team.task(*task));
            format!("Everyone waits: {}.", list(tasks.map(|task| obstacle(team, task)).collect(), "; "))
        }
    }
}

fn obstacle(team: &Team, task: &Task) -> String {
    let is_open = |need: &&u32| team.task(**need).is_some_and(|need| need.progress.state != TaskState::Done);
    let what = match (task.progress.awaits, task.spec.needs.iter().find(is_open), team.owner(task)) {
        _ if task.progress.state == TaskState::Conflicted => "its conflict to be resolved".into(),
        (Some(party), ..) => format!("an answer from {}", name_of(team, party)),
        (_, Some(need), _) => format!("task {need}"),
        (.., Some(owner)) => owner.spec.name.clone(),
        _ => "an owner".into(),
    };
    format!("task {} for {what}", task.id)
}

pub(super) fn file_list(files: &[String]) -> String {
    list(files.iter().map(|file| format!("{file:?}")).collect(), ", ")
}

fn list(mut items: Vec<String>, between: &str) -> String {
    if items.len() > LISTED {
        let more = items.split_off(LISTED).len();
        items.push(format!("and {more} more"));
    }
    items.join(between)
}

/// The fence is longer than any in the text, which so cannot close it and go on in another's name.
pub(super) fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}
