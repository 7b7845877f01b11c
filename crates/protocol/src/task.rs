//! A goal with an owner, dependencies and acceptance checks.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Check, CheckResult, MemberId, Party, Timestamp};

/// A task's place in its graph, from 1.
pub type TaskId = u32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskSpec {
    pub title: String,
    /// What its owner is told.
    pub prompt: String,
    /// It starts when all of these are done.
    pub needs: Vec<TaskId>,
    pub checks: Vec<Check>,
    /// How many times failed checks go back to the owner before the task fails.
    pub rounds: u32,
    /// The seconds that one turn on it may take, without waits for the user.
    pub timeout: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Task {
    pub id: TaskId,
    pub spec: TaskSpec,
    /// Who added it.
    pub by: Party,
    /// The task whose merge conflict this one resolves.
    pub resolves: Option<TaskId>,
    pub progress: TaskProgress,
}

/// All of a task that changes as it is worked on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskProgress {
    /// With none, any member may claim it.
    pub owner: Option<MemberId>,
    pub state: TaskState,
    /// How many times its checks have failed.
    pub round: u32,
    /// How many of its turns have failed in a row.
    pub failures: u32,
    /// Its owner's final message, redacted.
    pub result: Option<String>,
    /// Of the latest run of its checks, or of the gate that it was merged through.
    pub checks: Vec<CheckResult>,
    pub problem: Option<TaskProblem>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// What its owner is told next.
    pub briefing: Briefing,
    /// Whose answer its owner waits for.
    pub awaits: Option<Party>,
    /// The team's step at which it last passed its checks. Tasks are merged in this order.
    pub passed: Option<u32>,
}

/// What a prompt says of its task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Briefing {
    /// All of it, to an owner who has not worked on it yet.
    #[default]
    Begin,
    /// All of it again, after a turn that failed or was cut off.
    Resume,
    /// The checks that failed.
    Repair,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    /// For what it needs, or for an owner who is free.
    #[default]
    Pending,
    Working,
    /// Its owner has asked someone, and waits for the answer.
    Waiting,
    Checking,
    /// It has passed, and is being merged into the team's branch, or is in line for that.
    Merging,
    /// It waits for the task that resolves its conflict.
    Conflicted,
    Done,
    Failed,
    Cancelled,
}

impl TaskState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled)
    }
}

/// Why a task failed, or was stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TaskProblem {
    TimedOut,
    /// Its turns kept failing. The message is the last one's.
    TurnsFailed {
        message: String,
    },
    /// Its checks still fail, and the rounds have run out.
    ChecksFailed,
    GaveUp {
        reason: String,
    },
    /// The user stopped its owner's turn.
    Stopped,
    /// Reins ended while a delegate worked on it.
    Interrupted,
    /// A task that it needs was cancelled.
    NeedCancelled {
        need: TaskId,
    },
    Conflict {
        files: Vec<String>,
    },
    /// Reins could not start, check or merge it.
    Broken {
        message: String,
    },
}
