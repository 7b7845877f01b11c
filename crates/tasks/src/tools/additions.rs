//! Several members and tasks in one call, which know each other by name before any has a number.

use reins_protocol::*;

use super::arguments::{Arguments, find_member, find_task, same_name};
use crate::graph::{self, Context};

const MEMBER_FIELDS: [&str; 5] = ["name", "harness", "role", "model", "access"];
const TASK_FIELDS: [&str; 8] = ["name", "prompt", "owner", "needs", "checks", "reviewer", "rounds", "timeout"];
const DEFAULT_ROLE: &str = "implementer";

/// What it leaves out is its role's, or the lead's.
pub struct NewMember<'a> {
    pub name: &'a str,
    pub role: &'a str,
    pub harness: Option<&'a str>,
    pub model: Option<String>,
    pub access: Option<Access>,
}

pub fn requested_members(arguments: Arguments<'_>) -> Result<Vec<NewMember<'_>>> {
    let mut members = Vec::new();
    for member in arguments.objects("members", &MEMBER_FIELDS)? {
        members.push(NewMember {
            name: member.required("name")?,
            role: member.text("role")?.unwrap_or(DEFAULT_ROLE),
            harness: member.text("harness")?,
            model: member.model()?,
            access: member.access()?,
        });
    }
    Ok(members)
}

/// A member or task that the team has already, or the step of this call that makes it.
#[derive(Clone, Copy, Debug)]
enum Link {
    Known(u32),
    Step(usize),
}

#[derive(Debug)]
enum Step {
    Member(MemberSpec),
    Task { spec: TaskSpec, owner: Option<Link>, needs: Vec<Link> },
}

/// Steps in an order in which each needs only earlier ones.
#[derive(Debug)]
pub struct Additions(Vec<Step>);

impl Additions {
    pub fn new(members: Vec<MemberSpec>, arguments: Arguments, team: &Team, named: &[HarnessId]) -> Result<Self> {
        let mut left: Vec<(&str, Vec<String>, Arguments)> = Vec::new();
        for task in arguments.objects("tasks", &TASK_FIELDS)? {
            let name = task.required("name")?;
            if left.iter().any(|(other, ..)| same_name(other, name)) {
                return Err(ReinsError::invalid(format!("Two tasks are named `{name:.80}`")));
            }
            left.push((name, task.words("needs")?, task));
        }
        if members.is_empty() && left.is_empty() {
            return Err(ReinsError::invalid("There is nothing to add").hint("Give `members`, `tasks` or both."));
        }
        let mut all = Self(members.into_iter().map(Step::Member).collect());
        while !left.is_empty() {
            let is_left = |need: &String| left.iter().any(|(name, ..)| same_name(name, need));
            let Some(ready) = left.iter().position(|(_, needs, _)| !needs.iter().any(is_left)) else {
                let names: Vec<_> = left.iter().map(|(name, ..)| *name).collect();
                return Err(ReinsError::invalid(format!("There is a cycle in the needs of {:.400}", names.join(", ")))
                    .hint("Take one of them out. Nothing was added."));
            };
            let (name, needs, task) = left.remove(ready);
            let mut spec = TaskSpec { title: name.to_owned(), ..task.task_spec(named)? };
            let commands = task.words("checks")?.into_iter();
            spec.checks.splice(..0, commands.map(|command| Check::Command { command, timeout: DEFAULT_CHECK_SECONDS }));
            let owner = task.text("owner")?.map(|owner| all.member_named(owner, team)).transpose()?;
            let needs = needs.iter().map(|need| all.task_named(need, team)).collect::<Result<_>>()?;
            all.0.push(Step::Task { spec, owner, needs });
        }
        Ok(all)
    }

    fn member_named(&self, name: &str, team: &Team) -> Result<Link> {
        match self.0.iter().position(|step| matches!(step, Step::Member(spec) if same_name(&spec.name, name))) {
            Some(step) => Ok(Link::Step(step)),
            None => Ok(Link::Known(find_member(team, name)?.id)),
        }
    }

    fn task_named(&self, name: &str, team: &Team) -> Result<Link> {
        match self.0.iter().position(|step| matches!(step, Step::Task { spec, .. } if same_name(&spec.title, name))) {
            Some(step) => Ok(Link::Step(step)),
            None => Ok(Link::Known(find_task(team, name)?.id)),
        }
    }

    /// The action that follows those which gave these receipts.
    pub fn next(&self, made: &[TeamReceipt]) -> Option<TeamAction> {
        let id = |link: &Link, pick: fn(&TeamReceipt) -> Option<u32>| match *link {
            Link::Known(id) => Some(id),
            Link::Step(step) => made.get(step).and_then(pick),
        };
        Some(match self.0.get(made.len())? {
            Step::Member(member) => TeamAction::AddMember { member: member.clone() },
            Step::Task { spec, owner, needs } => TeamAction::AddTask {
                task: TaskSpec {
                    needs: needs.iter().filter_map(|need| id(need, |made| made.task)).collect(),
                    ..spec.clone()
                },
                owner: owner.as_ref().and_then(|owner| id(owner, |made| made.member)),
            },
        })
    }

    /// What the team would become, so that a call which the graph would refuse halfway is refused whole.
    pub fn rehearse(&self, mut team: Team, context: &Context) -> Result<Team> {
        let mut made = Vec::new();
        while let Some(action) = self.next(&made) {
            let (changes, receipt) = graph::act(&team, Party::Lead, action, context)?;
            changes.iter().for_each(|change| graph::apply(&mut team, change));
            made.push(receipt);
        }
        Ok(team)
    }

    /// Each command of the checks, once.
    pub fn commands(&self) -> Vec<&str> {
        let mut commands = Vec::new();
        for step in &self.0 {
            let Step::Task { spec, .. } = step else { continue };
            for check in &spec.checks {
                if let Check::Command { command, .. } = check
                    && !commands.contains(&command.as_str())
                {
                    commands.push(command.as_str());
                }
            }
        }
        commands
    }

    /// What these receipts say has been added.
    pub fn summary(&self, made: &[TeamReceipt]) -> String {
        let name = |(step, receipt): (&Step, &TeamReceipt)| match step {
            Step::Member(spec) => format!("member {}", spec.name),
            Step::Task { spec, .. } => format!("task {} ({})", receipt.task.unwrap_or_default(), title_of(&spec.title)),
        };
        match self.0.iter().zip(made).map(name).collect::<Vec<_>>() {
            names if names.is_empty() => "Nothing was added.".to_owned(),
            names => format!("Added {}.", names.join(", ")),
        }
    }
}
