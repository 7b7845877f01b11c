//! `reins team`, and a team's part in a run or a chat.
//!
//! A team runs in the process that runs its lead, and would stop with it. So a command that sets one going here stays
//! until it is at rest.

pub mod actions;
pub mod args;
pub mod news;
pub mod show;
pub mod words;

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use self::args::{NewTeam, TeamArgs, TeamCommand};
use self::news::News;
use crate::args::Approve;
use crate::output::Output;
use crate::run::course::Course;
use crate::run::progress::Progress;
use crate::run::{self, CANCELLED, Interrupts, setup};

pub async fn execute(kernel: &Kernel, TeamArgs { approve, command }: TeamArgs, output: &Output) -> Result<ExitCode> {
    let interrupts = || run::interrupts().map_err(ReinsError::internal);
    match command.unwrap_or(TeamCommand::List) {
        TeamCommand::List => show::list(kernel, output).await?,
        TeamCommand::Roles => show::roles(kernel, output).await?,
        TeamCommand::Show { id, step } => {
            let lead = lead_of(kernel, &id).await?.session.id;
            show::team(&lead, &kernel.team_get(lead.clone(), step).await?, output);
        }
        TeamCommand::Watch { id } => return watch(kernel, lead_of(kernel, &id).await?, interrupts()?, output).await,
        TeamCommand::New(new) => {
            let interrupts = interrupts()?;
            let (lead, receipt) = make(kernel, new).await?;
            return stay(kernel, &lead, receipt, approve, interrupts, output).await;
        }
        TeamCommand::Steer(steer) => {
            let lead = lead_of(kernel, steer.id()).await?;
            let action = actions::action(kernel, &lead.session, steer).await?;
            let interrupts = interrupts()?;
            let receipt = kernel.team_act(lead.session.id.clone(), action).await?;
            return stay(kernel, &lead, receipt, approve, interrupts, output).await;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A member's session stands for its lead's.
pub async fn lead_of(kernel: &Kernel, id: &str) -> Result<SessionPage> {
    let page = kernel.session_page(id.trim().into(), None, 0).await?;
    match page.session.parent.clone() {
        Some(parent) => kernel.session_page(parent, None, 0).await,
        None => Ok(page),
    }
}

/// Gives the lead as it was before.
async fn make(kernel: &Kernel, new: NewTeam) -> Result<(SessionPage, TeamReceipt)> {
    if let Some(id) = &new.session {
        let lead = lead_of(kernel, id).await?;
        let receipt = add_members(kernel, &lead.session, &new.members).await?;
        return Ok((lead, receipt));
    }
    let harness = match &new.harness {
        Some(name) => actions::harness_named(name),
        None => setup::first_installed(kernel).await?,
    };
    let config = SessionConfig { access: new.access.unwrap_or_default(), ..SessionConfig::new(harness) };
    let cwd = new.cwd.as_deref().unwrap_or(".");
    let lead = new_lead(kernel, cwd, config).await?;
    let added = add_members(kernel, &lead.session, &new.members).await;
    let receipt = erase_if_refused(kernel, &lead.session.id, added).await?;
    Ok((lead, receipt))
}

/// Every one is looked over before any is added.
pub async fn add_members(kernel: &Kernel, lead: &Session, written: &[String]) -> Result<TeamReceipt> {
    let team = kernel.team_get(lead.id.clone(), None).await?;
    let mut receipt = TeamReceipt::default();
    for member in actions::member_specs(kernel, written, (&lead.cwd, &lead.config), &team).await? {
        receipt = kernel.team_act(lead.id.clone(), TeamAction::AddMember { member }).await?;
    }
    Ok(receipt)
}

pub async fn new_lead(kernel: &Kernel, cwd: &str, config: SessionConfig) -> Result<SessionPage> {
    let id = kernel.session_create(cwd.to_owned(), config).await?.id;
    kernel.session_page(id, None, 0).await
}

/// So that a refusal leaves no empty session behind.
pub async fn erase_if_refused<T>(kernel: &Kernel, made: &SessionId, outcome: Result<T>) -> Result<T> {
    if outcome.is_err() {
        // The refusal is the error to report.
        let _ = kernel.session_erase(made.clone()).await;
    }
    outcome
}

async fn stay(
    kernel: &Kernel,
    lead: &SessionPage,
    receipt: TeamReceipt,
    approve: Option<Approve>,
    mut interrupts: Interrupts,
    output: &Output,
) -> Result<ExitCode> {
    let id = &lead.session.id;
    let mut stopped = false;
    if kernel.runs_here(id).await {
        let (mut course, mut progress) = (Course::with_no_turn(true, None), Progress::without_json(output));
        stopped = run::attend(kernel, (id, lead.seq), &mut course, approve, &mut interrupts, &mut progress).await?;
        progress.end_line();
    }
    let team = kernel.team_get(id.clone(), None).await?;
    match output.json {
        true => {
            output.json_line(&json!({ "session": id, "member": receipt.member, "task": receipt.task, "team": team }))
        }
        false => show::team(id, &team, output),
    }
    Ok(ExitCode::from(if stopped { CANCELLED } else { 0 }))
}

async fn watch(kernel: &Kernel, lead: SessionPage, mut interrupts: Interrupts, output: &Output) -> Result<ExitCode> {
    let (id, mut active, mut news) = (&lead.session.id, lead.session.team_is_active(), News::default());
    let mut feed = kernel.session_watch(id.clone(), lead.seq).await?;
    show::team(id, &kernel.team_get(id.clone(), None).await?, output);
    while active {
        let batch = tokio::select! {
            batch = feed.recv() => batch.ok_or_else(|| ReinsError::internal("the session's feed ended"))?,
            _ = interrupts.recv() => return Ok(ExitCode::from(CANCELLED)),
        };
        let mut changed = false;
        for Update { event, .. } in batch {
            if let Some((_, line)) = news.line(kernel, id, &event, output).await {
                output.print(&format!("{line}\n"));
            }
            if let Event::Team { summary, .. } = event {
                (active, changed) = (summary.active, true);
            }
        }
        if changed && output.json {
            show::team(id, &kernel.team_get(id.clone(), None).await?, output);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Lines that say what the session's team needs of the user, if anything.
pub async fn needs(kernel: &Kernel, lead: &SessionId, output: &Output) -> Result<String> {
    let team = kernel.team_get(lead.clone(), None).await?;
    Ok(words::holdups(&team, lead, output).into_iter().map(|line| line + "\n").collect())
}
