//! What a model is told of a graph through a tool.

use reins_protocol::*;
use reins_session::packet::shorten;

use crate::graph;

/// Harnesses cut a longer result, or put it in a file.
const ANSWER_BYTES: usize = 36 << 10;
const LEAST_REPORT_BYTES: usize = 400;
const MAX_LISTED: usize = 60;

/// `read` are the messages that it makes known, which need wake nobody.
#[derive(Debug, Default)]
pub struct Told {
    pub text: String,
    pub read: Vec<MessageId>,
}

impl Told {
    fn add(&mut self, paragraph: &str) {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(paragraph);
    }

    /// Those that do not fit stay unread.
    fn add_messages(&mut self, team: &Team, reader: Party) {
        let start = self.text.len();
        for message in graph::unread(team, reader) {
            if !self.read.contains(&message.id) && self.text.len() - start < ANSWER_BYTES / 4 {
                self.add(&graph::quote(team, message));
                self.read.push(message.id);
            }
        }
    }
}

pub fn has_ended(team: &Team, task: TaskId) -> bool {
    team.task(task).is_some_and(|task| task.progress.state.has_ended())
}

/// Those that run, and those whose end the lead has yet to hear of.
pub fn outstanding(team: &Team) -> Vec<TaskId> {
    let is_news =
        |id| graph::unread(team, Party::Lead).any(|message| message.about == Some(TeamNews::Task { task: id }));
    let own = team.tasks.iter().filter(|task| task.by != Party::User || !team.is_delegated(task));
    own.map(|task| task.id).filter(|id| !has_ended(team, *id) || is_news(*id)).collect()
}

pub fn wait_is_over(team: &Team, wanted: &[TaskId]) -> bool {
    let can_go_on = |task: &Task| !task.progress.state.has_ended() && (team.pause.is_none() || team.is_delegated(task));
    graph::unread(team, Party::Lead).next().is_some()
        || !wanted.iter().filter_map(|id| team.task(*id)).any(can_go_on)
        || !graph::summary(team).active
}

/// How these tasks stand, with the results of those that have ended.
pub fn results(team: &Team, wanted: &[TaskId]) -> Told {
    let tasks = wanted.iter().filter_map(|id| team.task(*id));
    let (ended, open): (Vec<_>, Vec<_>) = tasks.partition(|task| task.progress.state.has_ended());
    let (mut told, share) = (Told::default(), (ANSWER_BYTES / ended.len().max(1)).max(LEAST_REPORT_BYTES));
    for task in ended {
        // Before it is fenced, so that the fence stays whole.
        let mut brief = task.clone();
        brief.progress.result = brief.progress.result.map(|result| shorten(&result, share));
        told.add(&graph::report(team, &brief));
        let news = graph::unread(team, Party::Lead).filter(|news| news.about == Some(TeamNews::Task { task: task.id }));
        told.read.extend(news.map(|news| news.id));
    }
    let numbers: Vec<_> = open.iter().map(|task| task.id.to_string()).collect();
    if team.pause.is_some() && open.iter().any(|task| !team.is_delegated(task)) {
        told.add(&format!(
            "Not finished: {}. The team is paused, and only the user can resume it.",
            numbers.join(", ")
        ));
    } else if !open.is_empty() && !graph::summary(team).active {
        told.add(&format!("Not finished: {}. Nobody can go on until you act. See team_status.", numbers.join(", ")));
    } else if !open.is_empty() {
        let (noun, verb) = if open.len() == 1 { ("Task", "is") } else { ("Tasks", "are") };
        told.add(&format!(
            "{noun} {} {verb} still running. Call wait_tasks, or end your turn: you will be woken with the result.",
            numbers.join(", ")
        ));
    }
    told
}

/// [`results`], and whatever else the lead has not read.
pub fn waited(team: &Team, wanted: &[TaskId]) -> Told {
    let mut told = results(team, wanted);
    if wanted.is_empty() {
        told.add("No task is running.");
    }
    told.add_messages(team, Party::Lead);
    told
}

pub fn status(team: &Team, reader: Party) -> Told {
    let is_lead = reader == Party::Lead;
    let mut lines = Vec::new();
    for member in team.members.iter().filter(|member| !member.delegate && member.state != MemberState::Removed) {
        let MemberSpec { name, role, config, .. } = &member.spec;
        let you = if reader == (Party::Member { member: member.id }) { " (you)" } else { "" };
        lines.push(format!("Member {name}{you}: {}, on {}, {:?}", title_of(role), config.harness, member.state));
    }
    let tasks: Vec<_> = team.tasks.iter().filter(|task| is_lead || !team.is_delegated(task)).collect();
    let recent_from = tasks.len().saturating_sub(MAX_LISTED);
    let listed = tasks.iter().enumerate().filter(|(at, task)| *at >= recent_from || !task.progress.state.has_ended());
    lines.extend(listed.map(|(_, task)| task_line(team, task)));
    if lines.is_empty() {
        lines.push("There are no members and no tasks.".to_owned());
    }
    lines
        .extend(team.branch.as_ref().map(|branch| format!("Finished work is merged into the branch {}.", branch.name)));
    lines.extend(team.pause.map(|_| "The team is paused, and only the user can resume it.".to_owned()));
    let (spent, budget) = (team.spent, team.budget);
    lines.push(format!(
        "Spent: {} of {} turns, {} of {} minutes, ${:.2} of ${:.2}.",
        spent.turns,
        budget.turns,
        spent.millis / 60_000,
        budget.minutes,
        spent.cost_usd.unwrap_or_default(),
        budget.cost_usd
    ));
    let mut told = Told { text: shorten(&lines.join("\n"), ANSWER_BYTES), read: Vec::new() };
    told.add_messages(team, reader);
    told
}

fn task_line(team: &Team, task: &Task) -> String {
    let owner = team.owner(task).map_or("no owner", |owner| owner.spec.name.as_str());
    let mut line = format!("Task {} {:?}: {:?}, {owner}", task.id, title_of(&task.spec.title), task.progress.state);
    if !task.spec.needs.is_empty() {
        line.push_str(&format!(", needs {:?}", task.spec.needs));
    }
    line
}
