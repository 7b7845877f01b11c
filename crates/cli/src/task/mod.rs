//! `reins task`: a project's long tasks.

pub mod args;
mod show;

use std::process::ExitCode;

use reins_kernel::Kernel;
use reins_protocol::*;

use self::args::{One, TaskArgs, TaskCommand};
use crate::gate::Shown;
use crate::output::Output;
use crate::run::setup::prompt_text;
use crate::run::{CANCELLED, interrupts};

/// The prompt of `reins run --task` when none is given.
pub const GO_ON: &str = "Go on with the task that this session is attached to, from its next step.";

struct Ledger<'a> {
    kernel: &'a Kernel,
    cwd: String,
    output: &'a Output,
}

pub async fn execute(kernel: &Kernel, TaskArgs { cwd, command }: TaskArgs, output: &Output) -> Result<ExitCode> {
    let ledger = Ledger { kernel, cwd, output };
    let act = |One { id }, action| LedgerChange::Act { task: id, action };
    let change = match command {
        TaskCommand::List { all } => return ledger.list(all).await,
        TaskCommand::Show(One { id }) => return ledger.show(id, show::whole).await,
        TaskCommand::Verify(One { id }) => return ledger.verify(id).await,
        TaskCommand::Add { goal, title, next, needs, criteria } => {
            let (title, next_step) = (title.unwrap_or_default(), next.unwrap_or_default());
            let goal = prompt_text(&goal).await?;
            LedgerChange::Open { draft: TaskDraft { title, goal, next_step, criteria: criteria.checks(), needs } }
        }
        TaskCommand::Edit { one, title, mut goal, needs } => {
            if let Some(goal) = &mut goal {
                *goal = prompt_text(goal).await?;
            }
            act(one, TaskAction::Edit { title, goal, needs })
        }
        TaskCommand::Checkpoint { one, text, next } => {
            act(one, TaskAction::Progress { checkpoint: Some(prompt_text(&text).await?), next_step: next })
        }
        TaskCommand::Next { one, step } => act(one, TaskAction::Progress { checkpoint: None, next_step: Some(step) }),
        TaskCommand::Criteria { one, add, remove } => {
            let (add, remove) = (add.checks(), ledger.numbered(one.id, &remove).await?);
            if add.is_empty() && remove.is_empty() {
                return ledger.show(one.id, show::summary).await;
            }
            act(one, TaskAction::Criteria { add, remove })
        }
        TaskCommand::Attest { one, criterion, withdraw } => match ledger.numbered(one.id, &[criterion]).await?.pop() {
            Some(Check::Attest { statement }) => act(one, TaskAction::Attest { statement, holds: !withdraw }),
            _ => {
                return Err(ReinsError::invalid(format!("Criterion {criterion} is not one to attest"))
                    .hint(format!("It must pass by itself: `reins task verify {}`.", one.id)));
            }
        },
        TaskCommand::Complete(one) => act(one, TaskAction::Complete),
        TaskCommand::Cancel(one) => act(one, TaskAction::Cancel),
        TaskCommand::Reopen(one) => act(one, TaskAction::Reopen),
        TaskCommand::Remove(one) => {
            kernel.ledger_change(ledger.cwd.clone(), act(one, TaskAction::Remove)).await?;
            return ledger.list(false).await;
        }
        TaskCommand::Attach { one, session } => {
            LedgerChange::Attach { session: SessionId(session), task: Some(one.id) }
        }
        TaskCommand::Detach { session } => LedgerChange::Attach { session: SessionId(session), task: None },
    };
    match kernel.ledger_change(ledger.cwd.clone(), change).await? {
        Some(task) => ledger.show(task, show::summary).await,
        None => ledger.list(false).await,
    }
}

/// For `reins run --task`.
pub async fn attach(kernel: &Kernel, session: &Session, task: Option<TaskId>) -> Result<()> {
    if task.is_some() {
        kernel.ledger_change(session.cwd.clone(), LedgerChange::Attach { session: session.id.clone(), task }).await?;
    }
    Ok(())
}

impl Ledger<'_> {
    async fn list(&self, all: bool) -> Result<ExitCode> {
        let mut tasks = self.kernel.ledger_read(self.cwd.clone(), None, None).await?.tasks;
        tasks.retain(|long| all || !long.task.progress.state.has_ended());
        self.output.result(&tasks.iter().map(show::row).collect::<Vec<_>>(), || show::list(&tasks, self.output));
        Ok(ExitCode::SUCCESS)
    }

    async fn detail(&self, task: TaskId) -> Result<TaskDetail> {
        let view = self.kernel.ledger_read(self.cwd.clone(), None, Some(task)).await?;
        view.detail.ok_or_else(|| ReinsError::internal("The task was not read"))
    }

    async fn show(&self, task: TaskId, words: fn(&TaskDetail, &Output) -> String) -> Result<ExitCode> {
        let detail = self.detail(task).await?;
        self.output.result(&show::json(&detail), || words(&detail, self.output));
        Ok(ExitCode::SUCCESS)
    }

    async fn numbered(&self, task: TaskId, numbers: &[usize]) -> Result<Vec<Check>> {
        let checks = self.detail(task).await?.long.task.spec.checks;
        let find = |number: &usize| {
            number.checked_sub(1).and_then(|index| checks.get(index)).cloned().ok_or_else(|| {
                ReinsError::new(ErrorCode::NotFound, format!("Task {task} has no criterion {number}"))
                    .hint(format!("`reins task criteria {task}` numbers them."))
            })
        };
        numbers.iter().map(find).collect()
    }

    async fn verify(&self, task: TaskId) -> Result<ExitCode> {
        let mut interrupts = interrupts().map_err(ReinsError::internal)?;
        let mut feed = self.kernel.ledger_verify(self.cwd.clone(), None, task).await?;
        let (mut shown, mut last) = (Shown::default(), None);
        loop {
            let run = tokio::select! {
                run = feed.recv() => run,
                _ = interrupts.recv() => return Ok(ExitCode::from(CANCELLED)),
            };
            let Some(run) = run else { break };
            if !self.output.json {
                self.output.progress(&shown.news(&run, self.output));
            }
            last = Some(run);
        }
        match last {
            Some(GateRun { problem: Some(problem), .. }) => return Err(problem),
            Some(GateRun { verdict: Verdict::Cancelled, .. }) => return Ok(ExitCode::from(CANCELLED)),
            _ => {}
        }
        let detail = self.detail(task).await?;
        self.output.result(&show::json(&detail), || show::summary(&detail, self.output));
        Ok(ExitCode::from(u8::from(!show::is_met(&detail))))
    }
}
