//! From the words of a command line to what a team is asked.

use reins_kernel::Kernel;
use reins_protocol::*;

use super::args::{Steer, TaskFlags};
use crate::run::setup::prompt_text;

pub async fn action(kernel: &Kernel, lead: &Session, steer: Steer) -> Result<TeamAction> {
    let team = kernel.team_get(lead.id.clone(), None).await?;
    let find = |name: &str| member_named(&team, name);
    Ok(match steer {
        Steer::Add { member, access, instructions, .. } => {
            let mut member = member_spec(kernel, &member, &lead.config, &names(&team)).await?;
            member.config.access = access.unwrap_or(member.config.access);
            if let Some(more) = instructions {
                member.instructions = format!("{}\n\n{more}", member.instructions);
            }
            TeamAction::AddMember { member }
        }
        Steer::Remove { member, .. } => TeamAction::RemoveMember { member: find(&member)? },
        Steer::Replace { member, to, model, .. } => {
            TeamAction::ReplaceMember { member: find(&member)?, harness: harness_named(&to), model }
        }
        Steer::Task { prompt, title, owner, needs, flags, .. } => TeamAction::AddTask {
            owner: owner.as_deref().map(find).transpose()?,
            task: TaskSpec { title: title.unwrap_or_default(), needs, ..flags.task(prompt_text(&prompt).await?) },
        },
        Steer::Assign { task, member, .. } => {
            TeamAction::Assign { task, owner: member.as_deref().map(find).transpose()? }
        }
        Steer::Retry { what, .. } => match what.parse() {
            Ok(task) => TeamAction::RetryTask { task },
            Err(_) => TeamAction::RetryMember { member: find(&what)? },
        },
        Steer::Cancel { task, .. } => TeamAction::CancelTask { task },
        Steer::Message { member, text, .. } => TeamAction::Message {
            to: if member.eq_ignore_ascii_case("lead") {
                Party::Lead
            } else {
                Party::Member { member: find(&member)? }
            },
            text: prompt_text(&text).await?,
            awaits_reply: false,
        },
        // JSON, which carries it to another process, has no such numbers.
        Steer::Budget { cost: Some(cost), .. } if !cost.is_finite() => {
            return Err(ReinsError::new(ErrorCode::Usage, "--cost takes an amount of dollars, such as 12.50"));
        }
        Steer::Budget { turns, minutes, cost, .. } => TeamAction::SetBudget {
            budget: Budget {
                turns: turns.unwrap_or(team.budget.turns),
                minutes: minutes.unwrap_or(team.budget.minutes),
                cost_usd: cost.unwrap_or(team.budget.cost_usd),
            },
        },
        Steer::Pause { .. } => TeamAction::Pause,
        Steer::Resume { .. } => TeamAction::Resume,
    })
}

impl TaskFlags {
    pub fn task(self, prompt: String) -> TaskSpec {
        let commands =
            self.checks.into_iter().map(|command| Check::Command { command, timeout: DEFAULT_CHECK_SECONDS });
        let review =
            self.reviewer.map(|name| Check::Review { review: ReviewCheck::by(Some(harness_named(&name)), None) });
        let checks = commands.chain(review).collect();
        TaskSpec { prompt, checks, rounds: self.rounds, timeout: self.timeout, ..TaskSpec::default() }
    }
}

pub fn harness_named(name: &str) -> HarnessId {
    HarnessId(name.trim().trim_start_matches('#').to_lowercase())
}

/// The members that `written` describes, each of which could start.
pub async fn member_specs(
    kernel: &Kernel,
    written: &[String],
    (cwd, lead): (&str, &SessionConfig),
    team: &Team,
) -> Result<Vec<MemberSpec>> {
    let (mut taken, mut specs) = (names(team), Vec::new());
    if present(team).filter(|member| !member.delegate).count() + written.len() > MAX_MEMBERS {
        return Err(ReinsError::invalid(format!("A team has at most {MAX_MEMBERS} members")).hint("Name fewer."));
    }
    for member in written {
        let spec = member_spec(kernel, member, lead, &taken).await?;
        if taken.contains(&spec.name.to_lowercase()) {
            let message = format!("Two members would be called `{}`", spec.name);
            return Err(ReinsError::new(ErrorCode::Exists, message).hint("Give each a name of its own."));
        }
        kernel.admit_session(cwd, &spec.config).await?;
        taken.push(spec.name.to_lowercase());
        specs.push(spec);
    }
    Ok(specs)
}

/// Its harness is the one that is written, or else its role's, or else the lead's.
async fn member_spec(kernel: &Kernel, written: &str, lead: &SessionConfig, taken: &[String]) -> Result<MemberSpec> {
    let Written { name, role, harness, model } = Written::parse(written);
    let role = kernel.role_get(role).await?;
    let usual = kernel.settings().await.collaboration.role(&role.name);
    let harness = harness.map(harness_named).or(usual.harness.clone()).unwrap_or_else(|| lead.harness.clone());
    let model = model.map(str::to_owned).or(usual.model.filter(|_| usual.harness.as_ref() == Some(&harness)));
    let access = if role.read_only { Access::ReadOnly } else { lead.access };
    Ok(MemberSpec {
        name: name.map_or_else(|| unused(&role.name, taken), str::to_owned),
        role: role.name,
        instructions: role.instructions,
        config: SessionConfig { model, access, ..SessionConfig::new(harness) },
    })
}

/// `[NAME=]ROLE[:HARNESS[:MODEL]]`. A model's name may hold either sign.
#[derive(Debug, PartialEq)]
struct Written<'a> {
    name: Option<&'a str>,
    role: &'a str,
    harness: Option<&'a str>,
    model: Option<&'a str>,
}

impl<'a> Written<'a> {
    fn parse(text: &'a str) -> Self {
        let given = |part: &'a str| Some(part.trim()).filter(|part| !part.is_empty());
        let mut parts = text.splitn(3, ':');
        let first = parts.next().unwrap_or_default();
        let (name, role) = first.split_once('=').unwrap_or(("", first));
        let (harness, model) = (parts.next().and_then(given), parts.next().and_then(given));
        Self { name: given(name), role: role.trim(), harness, model }
    }
}

fn unused(name: &str, taken: &[String]) -> String {
    let numbered = (2..=taken.len() + 1).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
}

fn present(team: &Team) -> impl Iterator<Item = &Member> {
    team.members.iter().filter(|member| member.state != MemberState::Removed)
}

fn names(team: &Team) -> Vec<String> {
    present(team).map(|member| member.spec.name.to_lowercase()).collect()
}

fn member_named(team: &Team, name: &str) -> Result<MemberId> {
    let wanted = name.trim().to_lowercase();
    let by_name = present(team).find(|member| member.spec.name.to_lowercase() == wanted);
    let found = by_name.or_else(|| present(team).find(|member| member.id.to_string() == wanted));
    found.map(|member| member.id).ok_or_else(|| {
        let hint = match names(team).join(", ") {
            names if names.is_empty() => "`reins team add` adds one.".to_owned(),
            names => format!("Its members are {names}."),
        };
        ReinsError::new(ErrorCode::NotFound, format!("The team has no member `{name}`")).hint(hint)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_role_must_be_written() {
        assert_eq!(Written::parse("tester"), Written { name: None, role: "tester", harness: None, model: None });
        assert_eq!(
            Written::parse("小明 = tester:pi:qwen3:8b=q4"),
            Written { name: Some("小明"), role: "tester", harness: Some("pi"), model: Some("qwen3:8b=q4") }
        );
        assert_eq!(Written::parse("tester::big").harness, None);
    }

    #[test]
    fn members_of_one_role_are_numbered() {
        assert_eq!(unused("tester", &[]), "tester");
        assert_eq!(unused("tester", &["tester".into(), "tester-2".into()]), "tester-3");
    }
}
