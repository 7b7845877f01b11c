//! `reins cron`: prompts and workflows that run at set times.

mod args;
mod run;
mod show;

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::{ReinsError, Result, ScheduleChange, ScheduleDraft, ScheduleJob};
use serde_json::json;

pub use self::args::CronCommand;
use self::args::{AddArgs, Named};
use crate::output::Output;
use crate::run::setup::{first_installed, prompt_text};

pub async fn execute(kernel: &Kernel, command: CronCommand, output: &Output) -> Result<ExitCode> {
    match command {
        CronCommand::Run { schedule, approve } => return run::run(kernel, schedule.id, approve, output).await,
        CronCommand::Add(args) => {
            change(kernel, ScheduleChange::Save { id: None, draft: draft(kernel, *args).await? }, output).await?
        }
        CronCommand::Enable(Named { id }) => change(kernel, ScheduleChange::Switch { id, on: true }, output).await?,
        CronCommand::Disable(Named { id }) => change(kernel, ScheduleChange::Switch { id, on: false }, output).await?,
        CronCommand::Remove(Named { id }) => {
            let id = kernel.schedule_change(ScheduleChange::Remove { id }).await?;
            output.result(&json!({ "id": id }), || format!("{} {id}", output.say(("Removed", "已删除"))));
        }
        CronCommand::List => {
            let all = kernel.schedule_read(None).await?;
            let rows: Vec<_> = all.schedules.iter().map(show::schedule_json).collect();
            output.result(&rows, || show::list(&all.schedules, output));
            show::warn(&all, output);
        }
        CronCommand::History(Named { id }) => {
            let runs = kernel.schedule_get(&id).await?.runs;
            output.result(&runs, || show::history(&runs, output));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn change(kernel: &Kernel, change: ScheduleChange, output: &Output) -> Result<()> {
    let schedule = kernel.schedule_get(&kernel.schedule_change(change).await?).await?;
    output.result(&show::schedule_json(&schedule), || show::one(&schedule, output));
    show::warn(&kernel.schedule_read(None).await?, output);
    Ok(())
}

async fn draft(kernel: &Kernel, args: AddArgs) -> Result<ScheduleDraft> {
    let job = match args.workflow {
        Some(workflow) => {
            ScheduleJob::Workflow { workflow: anchored(workflow)?, inputs: args.inputs.into_iter().collect() }
        }
        None => ScheduleJob::Prompt {
            text: prompt_text(&args.prompt.unwrap_or_default()).await?,
            harness: match args.harness {
                Some(id) => id.as_str().into(),
                None => first_installed(kernel).await?,
            },
            model: args.model,
            worktree: args.worktree,
        },
    };
    let (name, access) = (args.name.unwrap_or_default(), args.access.unwrap_or_default());
    Ok(ScheduleDraft { name, when: args.when, cwd: args.cwd, access, job })
}

/// The process that runs it will be in another folder.
fn anchored(workflow: String) -> Result<String> {
    let is_path = workflow.contains(['/', '\\']) || workflow.to_lowercase().ends_with(".toml");
    if !is_path || workflow.starts_with('~') {
        return Ok(workflow);
    }
    let path =
        std::path::absolute(&workflow).map_err(|error| ReinsError::io(format_args!("find {workflow}"), &error))?;
    Ok(path.to_string_lossy().into_owned())
}
