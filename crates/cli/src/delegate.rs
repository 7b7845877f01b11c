//! `reins delegate`: one task for one harness, with no lead. With a reviewer, that is a review loop.

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::args::{Approve, access_parser};
use crate::output::Output;
use crate::run::course::Course;
use crate::run::progress::Progress;
use crate::run::{self, Bookend, CANCELLED, setup};
use crate::team::actions::harness_named;
use crate::team::args::TaskFlags;
use crate::team::{self, words};

#[derive(clap::Args)]
pub struct DelegateArgs {
    /// What to do; - reads it from stdin
    prompt: String,
    /// The harness that does it [default: the one that the settings give the role `implementer`]
    #[arg(long, value_name = "HARNESS")]
    to: Option<String>,
    /// The session whose child it is [default: a new one]
    #[arg(long, value_name = "ID", conflicts_with = "cwd")]
    session: Option<String>,
    /// The project folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// How to answer approvals [default: ask the terminal; with none, no]
    #[arg(long)]
    approve: Option<Approve>,
    #[command(flatten)]
    flags: DelegateFlags,
}

// Those that `/delegate` takes too.
#[derive(clap::Args)]
pub struct DelegateFlags {
    /// The model [default: the harness's own choice]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// What it may do without asking, which is never more than the session may [default: as the session, or ask]
    #[arg(long, value_parser = access_parser())]
    access: Option<Access>,
    #[command(flatten)]
    task: TaskFlags,
}

impl DelegateFlags {
    pub fn parts(self, harness: HarnessId, parent: Access, prompt: String) -> (SessionConfig, TaskSpec) {
        let access = self.access.unwrap_or(parent);
        (SessionConfig { model: self.model, access, ..SessionConfig::new(harness) }, self.task.task(prompt))
    }
}

pub async fn execute(kernel: &Kernel, mut args: DelegateArgs, output: &Output) -> Result<ExitCode> {
    let prompt = setup::prompt_text(&args.prompt).await?;
    if prompt.trim().is_empty() {
        return Err(ReinsError::invalid("The prompt is empty").hint("Say what the harness should do."));
    }
    let harness = match &args.to {
        Some(name) => harness_named(name),
        None => {
            let RoleDefault { harness, model } = kernel.settings().await.collaboration.role("implementer");
            args.flags.model = args.flags.model.or(model);
            harness
                .ok_or_else(|| ReinsError::new(ErrorCode::Usage, "No harness is named").hint("Give --to HARNESS."))?
        }
    };
    let given = match &args.session {
        Some(id) => Some(kernel.session_page(id.trim().into(), None, 0).await?),
        None => None,
    };
    let access = given.as_ref().map(|page| page.session.config.access).unwrap_or_default();
    let (config, task) = args.flags.parts(harness, access, prompt);

    let mut interrupts = run::interrupts().map_err(ReinsError::internal)?;
    let parent = match given {
        Some(page) => page,
        None => team::new_lead(kernel, args.cwd.as_deref().unwrap_or("."), config.clone()).await?,
    };
    let id = &parent.session.id;
    let mut receipt = kernel.team_act(id.clone(), TeamAction::Delegate { config, task }).await;
    if args.session.is_none() {
        receipt = team::erase_if_refused(kernel, id, receipt).await;
    }
    let task = receipt?.task.ok_or_else(|| ReinsError::internal("the delegation made no task"))?;
    if output.json {
        output.json_line(&Bookend::Session { session: id });
    }

    let team = kernel.team_get(id.clone(), None).await?;
    let child = team.task(task).and_then(|task| team.owner(task)).map(|owner| (task, owner.session.clone()));
    let mut course = Course::with_no_turn(kernel.runs_here(id).await, child);
    let mut progress = Progress::new(output);
    let stopped =
        run::attend(kernel, (id, parent.seq), &mut course, args.approve, &mut interrupts, &mut progress).await?;
    progress.end_line();
    let status = report(kernel, id, task, output).await?;
    Ok(ExitCode::from(if stopped { CANCELLED } else { status }))
}

/// Prints how the task ended, and gives the exit status.
pub async fn report(kernel: &Kernel, parent: &SessionId, task: TaskId, output: &Output) -> Result<u8> {
    let team = kernel.team_get(parent.clone(), None).await?;
    let task = team.task(task).ok_or_else(|| ReinsError::internal("the task is not in its team"))?;
    let child = team.owner(task).map(|owner| &owner.session);
    let TaskProgress { state, result, checks, problem, .. } = &task.progress;
    let status = match state {
        TaskState::Done => TurnStatus::Completed,
        TaskState::Failed => TurnStatus::Failed,
        _ => TurnStatus::Cancelled,
    };
    let text = result.as_deref().unwrap_or_default();
    if output.json {
        let failure = match child.filter(|_| status == TurnStatus::Failed) {
            Some(child) => last_failure(kernel, child).await,
            None => None,
        };
        output.json_line(&json!({
            "type": "result", "session": parent, "status": status, "text": text, "failure": failure,
            "child": child, "task": task.id, "problem": problem, "checks": checks,
        }));
        return Ok(run::exit_status(status));
    }
    if !text.is_empty() {
        output.print(&format!("{}\n", text.trim_end()));
    }
    for check in checks.iter().filter(|check| check.status != CheckStatus::Waiting) {
        // A review's output is its verdict, which is worth reading when it passes too.
        if (check.status != CheckStatus::Passed || check.review.is_some()) && !check.output.trim().is_empty() {
            output.progress(&format!("{}\n", check.output.trim_end()));
        }
        output.progress(&format!("{}\n", crate::gate::result_line(check, output)));
    }
    let parts = [
        Some(output.say(crate::language::status(status)).to_owned()),
        problem.as_ref().map(|problem| words::problem(problem, output)),
        child.map(|child| format!("reins session show {child}")),
    ];
    output.progress(&format!("{}\n", parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")));
    Ok(run::exit_status(status))
}

async fn last_failure(kernel: &Kernel, child: &SessionId) -> Option<Failure> {
    kernel.session_page(child.clone(), None, 1).await.ok()?.turns.pop()?.failure
}
