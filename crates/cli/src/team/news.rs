//! A line for each change of a team that someone at a terminal would want to hear of.

use std::collections::HashMap;

use reins_kernel::Kernel;
use reins_protocol::*;

use super::words;
use crate::output::Output;
use crate::page::{Piece, Tint, cut, one_line};

const LINE_COLUMNS: usize = 160;

#[derive(Default)]
pub struct News {
    /// Only for names and titles. It may be ahead of the event that is being told.
    known: Team,
    told: HashMap<TaskId, TaskState>,
}

impl News {
    pub async fn line(&mut self, kernel: &Kernel, lead: &SessionId, event: &Event, output: &Output) -> Option<Piece> {
        let Event::Team { change, .. } = event else { return None };
        if output.json {
            return None;
        }
        let is_new = match &**change {
            TeamChange::Member { member } => self.known.member(member.id).is_none(),
            TeamChange::Task { task } => self.known.task(task.id).is_none(),
            _ => self.known.step == 0,
        };
        if is_new {
            self.known = kernel.team_get(lead.clone(), None).await.ok()?;
        }
        let (tint, text) = self.tell(change, output)?;
        Some((tint, cut(&one_line(&text), LINE_COLUMNS)))
    }

    fn tell(&mut self, change: &TeamChange, output: &Output) -> Option<Piece> {
        let team = &self.known;
        let name = |member| words::party(team, Party::Member { member }, output);
        match change {
            TeamChange::Member { member } if !member.delegate => {
                let MemberSpec { name, role, config, .. } = &member.spec;
                Some((Tint::Faint, format!("+ {name} · {role} · {}", config.harness)))
            }
            TeamChange::MemberState { member, state: state @ (MemberState::Failed | MemberState::Removed) } => {
                let (state, tint) = words::member_state(*state);
                Some((tint, format!("! {} · {}", name(*member), output.say(state))))
            }
            TeamChange::Progress { task, progress } => {
                if self.told.insert(*task, progress.state) == Some(progress.state) {
                    return None;
                }
                let (state, tint, sign) = words::task_state(progress.state);
                let parts = [
                    Some(format!("{sign} #{task} {}", cut(&team.task(*task)?.spec.title, LINE_COLUMNS / 3))),
                    progress.owner.map(name),
                    Some(output.say(state).to_owned()),
                    progress.problem.as_ref().map(|problem| words::problem(problem, output)),
                ];
                Some((tint, parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")))
            }
            // What Reins tells the lead has been told here already.
            TeamChange::Message { message } if message.from != Party::Reins => {
                Some((Tint::Faint, format!("✉ {}", words::message(team, message, output))))
            }
            TeamChange::Pause { pause: Some(why) } => Some((Tint::Yellow, output.say(words::pause(*why)).to_owned())),
            TeamChange::Troubles { troubles } if !troubles.is_empty() => {
                let each: Vec<_> = troubles.iter().map(|trouble| words::trouble(team, trouble, output)).collect();
                Some((Tint::Yellow, format!("! {}", each.join(" · "))))
            }
            _ => None,
        }
    }
}

/// Whether this is the change that ends the task.
pub fn ends(change: &TeamChange, wanted: TaskId) -> bool {
    match change {
        TeamChange::Progress { task, progress } => *task == wanted && progress.state.has_ended(),
        TeamChange::Task { task } => task.id == wanted && task.progress.state.has_ended(),
        _ => false,
    }
}
