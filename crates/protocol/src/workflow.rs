//! A file of steps, and a run of it. A run is a session, and its steps are tasks of the graph.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Access, DeliveryId, SessionId, SnapshotId, TaskProgress, Timestamp};

/// A workflow as its file has it now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowInfo {
    /// Its file's name, without `.toml`.
    pub name: String,
    pub source: WorkflowSource,
    /// None for one that is shipped.
    pub path: Option<String>,
    pub description: String,
    pub inputs: Vec<WorkflowInput>,
    pub steps: Vec<WorkflowStep>,
    /// With any, it cannot run, and its steps may be missing or need each other in a cycle.
    pub mistakes: Vec<WorkflowMistake>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowSource {
    Shipped,
    User,
    Project,
    /// Named by its path.
    File,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
pub struct WorkflowMistake {
    /// From 1.
    pub line: u32,
    /// The cause and the way out, in English.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowInput {
    pub name: String,
    pub kind: WorkflowInputKind,
    pub description: String,
    /// With none, it must be given.
    pub default: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowInputKind {
    Text,
    /// A harness's id.
    Harness,
    /// Words, which may be quoted. Each becomes one argument of a command.
    Arguments,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowStep {
    pub id: String,
    pub kind: WorkflowStepKind,
    pub line: u32,
    /// Ids of steps.
    pub needs: Vec<String>,
    /// Its prompt, commands, goal or message, as written.
    pub text: String,
    /// Who is prompted or reviews: as written or, in a run, with the inputs filled in.
    pub harness: Option<String>,
    pub condition: Option<String>,
    pub retries: u32,
    /// The prompt step that hears of each failure before this one is tried again.
    pub fix: Option<String>,
    /// Its failure fails neither the run nor the steps that need it.
    pub may_fail: bool,
    /// The step whose worktree it works in, which may be itself.
    pub worktree: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowStepKind {
    Prompt,
    Command,
    Gate,
    Review,
    Pause,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowStart {
    /// A name, or the path of a file.
    pub workflow: String,
    pub cwd: String,
    pub inputs: BTreeMap<String, String>,
    /// The most that any step has.
    pub access: Access,
    /// Nobody has just chosen this file, so one among the project's files must be under its trust.
    pub unattended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowAction {
    /// Goes on with a run that was interrupted, failed or was cancelled. Steps that are done stay done.
    Resume,
    /// Returns when the run has ended.
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowRun {
    pub session: SessionId,
    pub name: String,
    pub cwd: String,
    pub access: Access,
    pub unattended: bool,
    /// With the defaults.
    pub inputs: BTreeMap<String, String>,
    /// The file as it was at the start, which the run keeps to.
    pub text: String,
    /// The folder at the start, if a gate or a review compares with it.
    pub baseline: Option<SnapshotId>,
    /// In the file's order. The first is task 1.
    pub steps: Vec<StepRun>,
    pub status: WorkflowStatus,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct StepRun {
    pub step: WorkflowStep,
    pub progress: StepProgress,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct StepProgress {
    /// Its `result` is the step's output and its `round` the retries so far. It is `waiting` for the user, and its
    /// `briefing` is `repair` while its failure is being fixed. It is never `checking`, `merging` or `conflicted`.
    pub task: TaskProgress,
    /// It is done, because its condition did not hold.
    pub skipped: bool,
    /// The child that it prompted, that reviewed, or that holds its worktree.
    pub session: Option<SessionId>,
    /// Where it ran.
    pub folder: Option<String>,
    pub exit_code: Option<i32>,
    /// The prompt that is on its way, or whose turn is running.
    pub delivery: Option<DeliveryId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowStatus {
    Running,
    Passed,
    Failed,
    Cancelled,
    /// Reins itself ended while it ran.
    Interrupted,
}

/// What a run's row says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkflowSummary {
    pub name: String,
    pub status: WorkflowStatus,
    pub unattended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum WorkflowChange {
    Started { run: Box<WorkflowRun> },
    Step { index: u32, progress: Box<StepProgress> },
    Status { status: WorkflowStatus },
}

impl WorkflowRun {
    pub fn apply(&mut self, change: &WorkflowChange, at: Timestamp) {
        match change {
            WorkflowChange::Started { run } => *self = (**run).clone(),
            WorkflowChange::Step { index, progress } => {
                if let Some(step) = self.steps.get_mut(*index as usize) {
                    step.progress = (**progress).clone();
                }
            }
            WorkflowChange::Status { status } => {
                (self.status, self.ended_at) = (*status, (*status != WorkflowStatus::Running).then_some(at));
            }
        }
    }

    pub fn step(&self, id: &str) -> Option<&StepRun> {
        self.steps.iter().find(|one| one.step.id == id)
    }
}

impl crate::Session {
    pub fn workflow_is_running(&self) -> bool {
        self.workflow.as_ref().is_some_and(|workflow| workflow.status == WorkflowStatus::Running)
    }
}
