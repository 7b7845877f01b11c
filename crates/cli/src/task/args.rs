//! The words of `reins task`.

use clap::{Args, Subcommand};
use reins_protocol::{Check, DEFAULT_CHECK_SECONDS, ReviewCheck, TaskId};

use crate::team::actions::harness_named;

#[derive(Args)]
pub struct TaskArgs {
    /// A folder of the project, whose files evidence is judged against
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    pub cwd: String,
    #[command(subcommand)]
    pub command: TaskCommand,
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// List the project's open tasks
    List {
        /// List those that have ended too
        #[arg(long)]
        all: bool,
    },
    /// Show a task's goal, criteria, evidence, checkpoints and next step
    Show(One),
    /// Open a task
    Add {
        /// What is to be achieved; - reads it from stdin
        goal: String,
        /// [default: the start of the goal]
        #[arg(long)]
        title: Option<String>,
        /// The first step
        #[arg(long, value_name = "STEP")]
        next: Option<String>,
        /// Tasks that must be done first
        #[arg(long, value_name = "ID,ID", value_delimiter = ',', value_parser = task_id)]
        needs: Vec<TaskId>,
        #[command(flatten)]
        criteria: CriterionFlags,
    },
    /// Change a task's needs, or its title or goal, which makes its evidence stale
    Edit {
        #[command(flatten)]
        one: One,
        #[arg(long)]
        title: Option<String>,
        /// - reads it from stdin
        #[arg(long)]
        goal: Option<String>,
        /// Replaces the earlier ones; with no value, it needs none
        #[arg(long, value_name = "ID,ID", value_delimiter = ',', num_args = 0..=1, value_parser = task_id)]
        needs: Option<Vec<TaskId>>,
    },
    /// Note how far a task has come
    Checkpoint {
        #[command(flatten)]
        one: One,
        /// - reads it from stdin
        text: String,
        /// Set the next step too
        #[arg(long, value_name = "STEP")]
        next: Option<String>,
    },
    /// Set a task's next step
    Next {
        #[command(flatten)]
        one: One,
        step: String,
    },
    /// Show, add or remove a task's criteria
    Criteria {
        #[command(flatten)]
        one: One,
        #[command(flatten)]
        add: CriterionFlags,
        /// The number of one to remove; may be repeated
        #[arg(long, value_name = "N")]
        remove: Vec<usize>,
    },
    /// Run a task's commands and reviews; exits with 0 only if every criterion is then met
    Verify(One),
    /// Give your word that a criterion holds for the files as they are now
    Attest {
        #[command(flatten)]
        one: One,
        /// Its number
        criterion: usize,
        /// Take your word back
        #[arg(long)]
        withdraw: bool,
    },
    /// Complete a task; refused unless every criterion has fresh evidence
    Complete(One),
    /// Cancel a task, and all that need it
    Cancel(One),
    /// Take back a cancel
    Reopen(One),
    /// Remove a task that has ended, for good
    Remove(One),
    /// Attach a session to a task, which it is told with its next prompt
    Attach {
        #[command(flatten)]
        one: One,
        session: String,
    },
    /// Take a session off its task
    Detach { session: String },
}

#[derive(Args)]
pub struct One {
    /// The task's number
    #[arg(value_parser = task_id)]
    pub id: TaskId,
}

#[derive(Args)]
pub struct CriterionFlags {
    /// A command that must exit with 0; may be repeated
    #[arg(long = "check", value_name = "COMMAND")]
    checks: Vec<String>,
    /// How long each of these commands may take [default: 600]
    #[arg(long, value_name = "SECONDS", requires = "checks")]
    timeout: Option<u32>,
    /// Another harness, whose review must pass; may be repeated
    #[arg(long = "reviewer", value_name = "HARNESS[:MODEL]")]
    reviewers: Vec<String>,
    /// Something that only you can confirm; may be repeated
    #[arg(long = "attest", value_name = "STATEMENT")]
    statements: Vec<String>,
}

impl CriterionFlags {
    fn is_empty(&self) -> bool {
        self.checks.is_empty() && self.reviewers.is_empty() && self.statements.is_empty()
    }

    pub fn checks(self) -> Vec<Check> {
        let timeout = self.timeout.unwrap_or(DEFAULT_CHECK_SECONDS);
        let commands = self.checks.into_iter().map(|command| Check::Command { command, timeout });
        let reviews = self.reviewers.into_iter().map(|who| {
            let (harness, model) = who.split_once(':').map_or((who.as_str(), None), |(one, two)| (one, Some(two)));
            Check::Review { review: ReviewCheck::by(Some(harness_named(harness)), model.map(str::to_owned)) }
        });
        let statements = self.statements.into_iter().map(|statement| Check::Attest { statement });
        commands.chain(reviews).chain(statements).collect()
    }
}

impl TaskArgs {
    /// A harness has the bridge's tool, which knows its session's access.
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match &self.command {
            TaskCommand::List { .. } | TaskCommand::Show(_) => None,
            TaskCommand::Criteria { add, remove, .. } if add.is_empty() && remove.is_empty() => None,
            TaskCommand::Attest { .. } => Some("attest"),
            _ => Some("change or verify a task, except with its `ledger` tool,"),
        }
    }
}

pub fn task_id(word: &str) -> Result<TaskId, &'static str> {
    word.trim().trim_start_matches('#').parse().map_err(|_| "give the task's number, as `reins task list` shows it")
}
