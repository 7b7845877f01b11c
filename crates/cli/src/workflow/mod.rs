//! `reins workflow`.
//!
//! A run goes on in the process that started it, so `run` and `resume` stay until it ends.

mod show;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::args::{Approve, access_parser};
use crate::output::Output;
use crate::run::answers::Answerer;
use crate::run::{self, Bookend, CANCELLED, Interrupts};

#[derive(Subcommand)]
pub enum WorkflowCommand {
    /// Run a workflow, and exit with 0 only if it passes
    Run {
        /// A file, or a name from `reins workflow list`
        workflow: String,
        /// The folder to run in
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
        /// A value for one of its inputs
        #[arg(long = "input", value_name = "NAME=VALUE")]
        inputs: Vec<String>,
        /// The most that any harness of the run may do [default: ask]
        #[arg(long, value_parser = access_parser())]
        access: Option<Access>,
        /// Answer every approval and pause
        #[arg(long, value_enum)]
        approve: Option<Approve>,
    },
    /// Name a workflow's mistakes with their lines, or else show its inputs and steps
    Check {
        workflow: String,
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
    /// The project's workflows, your own and the shipped ones
    List {
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
    /// The latest runs
    Runs {
        /// Only those of this project
        #[arg(long, value_name = "DIR")]
        cwd: Option<String>,
    },
    /// How a run and its steps stand
    Show {
        id: String,
        /// Print this step's output instead
        #[arg(long, value_name = "ID")]
        step: Option<String>,
    },
    /// Go on with a run that was interrupted, failed or was cancelled. Steps that are done are not repeated
    Resume {
        id: String,
        /// Answer every approval and pause
        #[arg(long, value_enum)]
        approve: Option<Approve>,
    },
    /// Stop a run, with all its commands and turns
    Cancel { id: String },
}

impl WorkflowCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Run { .. } | Self::Resume { .. } => Some("run workflows"),
            Self::Cancel { .. } => Some("cancel workflows"),
            _ => None,
        }
    }
}

pub async fn execute(kernel: &Kernel, command: WorkflowCommand, output: &Output) -> Result<ExitCode> {
    let interrupts = || run::interrupts().map_err(ReinsError::internal);
    match command {
        WorkflowCommand::Run { workflow, cwd, inputs, access, approve } => {
            let (workflow, inputs, access) = (located(workflow), values(inputs)?, access.unwrap_or_default());
            let interrupts = interrupts()?;
            let id = kernel.workflow_start(WorkflowStart { workflow, cwd, inputs, access, unattended: false }).await?;
            return follow(kernel, &id, 0, approve, interrupts, output).await;
        }
        WorkflowCommand::Resume { id, approve } => {
            let (id, interrupts) = (SessionId::from(id.trim()), interrupts()?);
            let (run, head) = kernel.workflow_get(&id).await?;
            // Its requests are for whoever started it.
            if run.status == WorkflowStatus::Running {
                return Err(ReinsError::new(ErrorCode::Busy, "This run is still going on")
                    .hint(format!("See it with `reins workflow show {id}`.")));
            }
            kernel.workflow_act(id.clone(), WorkflowAction::Resume).await?;
            return follow(kernel, &id, head, approve, interrupts, output).await;
        }
        WorkflowCommand::Check { workflow, cwd } => {
            show::workflow(&kernel.workflow_check(&cwd, &located(workflow)).await?, output);
        }
        WorkflowCommand::List { cwd } => show::list(&kernel.workflow_list(Some(cwd)).await?, output),
        WorkflowCommand::Runs { cwd } => show::runs(&kernel.workflow_runs(cwd).await?, output),
        WorkflowCommand::Show { id, step } => {
            let (run, _) = kernel.workflow_get(&id.trim().into()).await?;
            match step {
                Some(step) => show::step(&run, &step, output)?,
                None => show::run(&run, output),
            }
        }
        WorkflowCommand::Cancel { id } => {
            let id = SessionId::from(id.trim());
            kernel.workflow_act(id.clone(), WorkflowAction::Cancel).await?;
            show::run(&kernel.workflow_get(&id).await?.0, output);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A path is taken from where the command was typed, and only failing that from `--cwd`.
fn located(workflow: String) -> String {
    let path = Path::new(&workflow);
    match std::path::absolute(path) {
        Ok(whole) if path.extension().is_some() && whole.is_file() => whole.to_string_lossy().into_owned(),
        _ => workflow,
    }
}

fn values(written: Vec<String>) -> Result<BTreeMap<String, String>> {
    let wrong = |message: String| ReinsError::new(ErrorCode::Usage, message).hint("Give each as `--input NAME=VALUE`.");
    let mut values = BTreeMap::new();
    for pair in written {
        let (name, value) =
            pair.split_once('=').ok_or_else(|| wrong(format!("The input {:?} has no =", title_of(&pair))))?;
        if values.insert(name.to_owned(), value.to_owned()).is_some() {
            return Err(wrong(format!("The input `{name}` is given twice")));
        }
    }
    Ok(values)
}

/// Tells of the events after `after` until the run ends, and answers its requests.
async fn follow(
    kernel: &Kernel,
    id: &SessionId,
    after: Seq,
    approve: Option<Approve>,
    mut interrupts: Interrupts,
    output: &Output,
) -> Result<ExitCode> {
    match output.json {
        true => output.json_line(&Bookend::Session { session: id }),
        false => output.progress(&format!("{} {id}\n", output.say(("Run", "运行")))),
    }
    let (mut run, _) = kernel.workflow_get(id).await?;
    let mut feed = kernel.session_watch(id.clone(), after).await?;
    let (mut answerer, mut news) = (Answerer::new(kernel, id, approve, output), show::News::default());
    let mut has_ended = false;
    while !has_ended {
        let batch = tokio::select! {
            batch = feed.recv() => batch.ok_or_else(|| ReinsError::internal("the session's feed ended"))?,
            line = answerer.typed_line() => {
                answerer.take_line(line).await?;
                continue;
            }
            _ = interrupts.recv() => {
                tokio::select! {
                    // If it has just ended, the feed says how.
                    _ = kernel.workflow_act(id.clone(), WorkflowAction::Cancel) => continue,
                    _ = interrupts.recv() => return Ok(ExitCode::from(CANCELLED)),
                }
            }
        };
        for Update { at, event, .. } in batch {
            if output.json {
                output.json_line(&event);
            }
            answerer.hear(&event).await?;
            if let Event::Workflow { change } = event {
                run.apply(&change, at);
                news.tell(&run, &change, output);
                if let WorkflowChange::Status { status } = *change {
                    has_ended = status != WorkflowStatus::Running;
                }
            }
        }
    }
    // Its end has been seen here. If this cannot be saved, a dot in the sidebar is the only harm.
    let _ = kernel.session_mark(id.clone(), Mark::Unread, false).await;
    match output.json {
        true => {
            let steps = show::steps_json(&run);
            output.json_line(&json!({ "type": "result", "session": id, "status": run.status, "steps": steps }));
        }
        false => show::run(&run, output),
    }
    Ok(match run.status {
        WorkflowStatus::Passed => ExitCode::SUCCESS,
        WorkflowStatus::Cancelled => ExitCode::from(CANCELLED),
        _ => ExitCode::FAILURE,
    })
}
