//! What a run needs from the rest of Reins.

use std::collections::BTreeSet;

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_tasks::gates::name_of;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub trait Host: Send + Sync {
    /// All of them or none.
    fn save(&self, changes: Vec<WorkflowChange>) -> BoxFuture<'_, Result<()>>;

    /// Returns soon after the job is cancelled. It is dropped when Reins closes.
    fn carry_out(&self, job: Job) -> BoxFuture<'_, Result<Ending>>;
}

/// One try at a step, with its values filled in.
pub struct Job {
    pub step: String,
    /// The step whose worktree it works in.
    pub worktree: Option<String>,
    pub work: Work,
    /// Its session may be asked for a fix, so its harness is kept until the run ends.
    pub is_fixer: bool,
    pub activity: watch::Sender<Activity>,
    pub cancel: CancellationToken,
}

/// Each `timeout` is in seconds.
pub enum Work {
    /// If this delivery has arrived before, its turn's end is the answer, and nothing is sent.
    Prompt {
        config: SessionConfig,
        prompt: Prompt,
        delivery: DeliveryId,
    },
    Command {
        command: reins_tasks::gates::Command,
        env: Vec<(String, String)>,
        timeout: u32,
    },
    /// With no checks, the project's.
    Gate {
        checks: Option<Vec<Check>>,
        env: Vec<(String, String)>,
        timeout: Option<u32>,
    },
    Review {
        check: ReviewCheck,
        authors: BTreeSet<HarnessId>,
        goal: String,
        of: Reviewed,
    },
    Pause {
        message: String,
    },
}

pub enum Reviewed {
    Plan(String),
    /// The changes since this commit or branch.
    Since(String),
    /// The changes since the run, or its worktree, began.
    Run,
}

/// What is worth showing of a job while it runs.
#[derive(Clone, Default)]
pub struct Activity {
    /// It waits for the user.
    pub asking: bool,
    pub session: Option<SessionId>,
    pub folder: Option<String>,
}

/// All its text is redacted.
#[derive(Default)]
pub struct Ending {
    pub output: String,
    pub checks: Vec<CheckResult>,
    /// With none, it passed.
    pub problem: Option<TaskProblem>,
}

impl Ending {
    pub fn failed(problem: TaskProblem) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    /// The output is that of the checks that failed or, if none did, of all.
    pub fn of_checks(checks: Vec<CheckResult>) -> Self {
        let failed: Vec<_> = checks.iter().filter(|result| result.status != CheckStatus::Passed).collect();
        let problem = failed.first().map(|first| match (first.shut(), first.status) {
            (Some(error), _) => TaskProblem::Broken { message: error.to_string() },
            (None, CheckStatus::TimedOut) => TaskProblem::TimedOut,
            (None, CheckStatus::Cancelled) => TaskProblem::Stopped,
            (None, _) => TaskProblem::ChecksFailed,
        });
        let shown = if failed.is_empty() { checks.iter().collect() } else { failed };
        let output = |result: &&CheckResult| match result.check {
            // These give only places.
            Check::Secrets | Check::ConflictMarkers if result.status != CheckStatus::Passed => {
                format!("{} failed:\n{}", name_of(&result.check), result.output.trim_end())
            }
            _ => result.output.trim_end().to_owned(),
        };
        let outputs: Vec<_> = shown.iter().map(output).filter(|text| !text.is_empty()).collect();
        Self { output: outputs.join("\n"), problem, checks }
    }
}
