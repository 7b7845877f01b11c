//! Prompts and workflows that run at set times, and the service that keeps them going without the window.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Access, HarnessId, SessionId, Timestamp, TurnStatus};

/// What the user chooses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ScheduleDraft {
    /// If it is empty, it is taken from the job.
    pub name: String,
    /// `daily 09:00`, `every 5m` or a cron expression.
    pub when: String,
    pub cwd: String,
    pub access: Access,
    pub job: ScheduleJob,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ScheduleJob {
    Prompt { text: String, harness: HarnessId, model: Option<String>, worktree: bool },
    Workflow { workflow: String, inputs: BTreeMap<String, String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Schedule {
    pub id: String,
    pub draft: ScheduleDraft,
    pub enabled: bool,
    /// In a row.
    pub failures: u32,
    /// Set while it is off because of its failures.
    pub halt: Option<ScheduleHalt>,
    /// Empty while it is off. The first has passed if nothing was there to run it.
    pub next: Vec<Timestamp>,
    /// Newest first. Only the latest, unless its history was asked for.
    pub runs: Vec<ScheduleRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ScheduleHalt {
    pub at: Timestamp,
    /// The last failure.
    pub reason: String,
    /// The user has taken note.
    pub dismissed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ScheduleRun {
    /// From 1.
    pub number: u32,
    /// None if it failed before it had one, or that was erased.
    pub session: Option<SessionId>,
    pub status: TurnStatus,
    /// Why it failed, redacted.
    pub message: Option<String>,
    /// The time that it was for, or the first of those that were missed. None if the user started it.
    pub due_at: Option<Timestamp>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// How often the schedule came due while this ran, and so did not start.
    pub skipped: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Schedules {
    /// Oldest first.
    pub schedules: Vec<Schedule>,
    /// Files that could not be read, with the reason. They are left alone.
    pub problems: Vec<String>,
    /// Some process is there to run them.
    pub attended: bool,
    pub service: ServiceState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SchedulePreview {
    pub next: Vec<Timestamp>,
    /// This machine's time zone, if it has a name.
    pub zone: Option<String>,
}

/// An `id` may also be a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum ScheduleChange {
    /// With no id, a new one.
    Save { id: Option<String>, draft: ScheduleDraft },
    /// Its sessions stay, and a run that is under way goes on.
    Remove { id: String },
    /// Switching it on forgets its failures, and the times that passed while it was off.
    Switch { id: String, on: bool },
    /// Takes its halt off the list of what needs the user.
    Dismiss { id: String },
    /// Returns once the run has begun.
    Run { id: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ServiceState {
    pub installed: bool,
    pub running: bool,
    /// Where its definition is, or would be.
    pub path: String,
}
