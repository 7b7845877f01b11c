//! A project's long tasks, which outlast the sessions that work on them.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Check, CheckResult, HarnessId, ReinsError, SessionId, Task, TaskId, Timestamp, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct LongTask {
    /// Its prompt is the goal, and its checks are the criteria. It is pending, working, done or cancelled.
    pub task: Task,
    pub next_step: String,
    /// Where its commands run, from the top of a checkout.
    pub folder: String,
    /// Counts the changes to its title and goal.
    pub revision: u32,
    pub updated_at: Timestamp,
}

/// The part of a long task that grows, and that no list needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskHistory {
    pub checkpoints: Vec<TaskCheckpoint>,
    /// The latest for each criterion.
    pub evidence: Vec<TaskEvidence>,
    /// The harnesses that worked on it in sessions that have since left. None of them may review it.
    pub authors: Vec<HarnessId>,
    /// `HEAD` when it was opened, which a review's diff begins from.
    pub commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskCheckpoint {
    /// Redacted.
    pub text: String,
    /// With none, the user wrote it.
    pub by: Option<HarnessId>,
    pub at: Timestamp,
}

/// How one criterion of one task came out on one set of files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskEvidence {
    pub task: TaskId,
    pub revision: u32,
    /// Its check is the criterion's exact definition.
    pub result: CheckResult,
    /// The fingerprint of the files.
    pub files: String,
    /// Some of the files that were written while it was gathered. With any, it never counts.
    pub changed: Vec<String>,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Criterion {
    pub check: Check,
    /// Unverified, passed, failed or stale, for the task and the files of this moment.
    pub verdict: Verdict,
    pub evidence: Option<TaskEvidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AttachedSession {
    pub id: SessionId,
    pub title: String,
    pub cwd: String,
    pub harness: HarnessId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskDetail {
    pub long: LongTask,
    pub criteria: Vec<Criterion>,
    pub checkpoints: Vec<TaskCheckpoint>,
    /// Those of its needs that are not done.
    pub waits_for: Vec<TaskId>,
    pub sessions: Vec<AttachedSession>,
    /// Some process is running its gate.
    pub verifying: bool,
    /// Why the files could not be read, which makes all evidence stale.
    pub problem: Option<ReinsError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct LedgerView {
    /// Oldest first.
    pub tasks: Vec<LongTask>,
    /// The task of the session that was named.
    pub attached: Option<TaskId>,
    /// Of the task that was named.
    pub detail: Option<TaskDetail>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskDraft {
    /// If it is empty, the start of the goal.
    pub title: String,
    pub goal: String,
    pub next_step: String,
    pub criteria: Vec<Check>,
    pub needs: Vec<TaskId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LedgerChange {
    Open {
        draft: TaskDraft,
    },
    Act {
        task: TaskId,
        action: TaskAction,
    },
    /// With no task, the session leaves the one that it has.
    Attach {
        session: SessionId,
        task: Option<TaskId>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TaskAction {
    /// What is left out stays as it is.
    Edit {
        title: Option<String>,
        goal: Option<String>,
        needs: Option<Vec<TaskId>>,
    },
    /// Adds a checkpoint, sets the next step, or both.
    Progress {
        checkpoint: Option<String>,
        next_step: Option<String>,
    },
    /// A criterion is named by its definition, so that a list which has changed meanwhile cannot mislead.
    Criteria {
        add: Vec<Check>,
        remove: Vec<Check>,
    },
    /// The user's word that a statement holds for the files as they are now; or, without `holds`, its withdrawal.
    Attest {
        statement: String,
        holds: bool,
    },
    Complete,
    /// With all that need it.
    Cancel,
    /// Takes back a cancel.
    Reopen,
    /// For good, with its checkpoints and evidence.
    Remove,
}
