use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ReinsError, Seq, SnapshotId, Timestamp, TurnNumber};

pub const DEFAULT_CHECK_SECONDS: u32 = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum GateMode {
    /// Nothing runs unless it is asked for.
    #[default]
    Off,
    /// Results are shown, and block nothing.
    Advisory,
    /// Merging and pushing wait for a pass.
    Required,
}

impl GateMode {
    pub const ALL: [Self; 3] = [Self::Off, Self::Advisory, Self::Required];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Advisory => "advisory",
            Self::Required => "required",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name.trim()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Check {
    /// The latest turn must have completed.
    UnfinishedTurn,
    ConflictMarkers,
    Secrets,
    /// It passes by exiting with 0 within `timeout` seconds.
    Command {
        command: String,
        timeout: u32,
    },
    /// It passes by another harness's verdict.
    Review {
        review: crate::ReviewCheck,
    },
    /// It passes by the user's word. Only a long task has these.
    Attest {
        statement: String,
    },
}

/// Checks that must pass on an exact snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Gate {
    pub mode: GateMode,
    /// The user's own. The built-in ones run before them.
    pub checks: Vec<Check>,
    /// Globs of files in which markers and secrets are not looked for.
    pub skip: Vec<String>,
    /// It runs after each completed turn.
    pub after_turn: bool,
    /// How many times in a row such a run's failure goes back to the harness.
    pub rounds: u32,
    /// The final review, which runs after the other checks.
    pub review: Option<crate::ReviewCheck>,
    /// The plan gate. It holds in every mode.
    pub plan: Option<crate::ReviewCheck>,
}

/// A session's own gate. What it leaves out is the project's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct GateSetting {
    pub mode: GateMode,
    pub checks: Option<Vec<Check>>,
    pub skip: Option<Vec<String>>,
    pub after_turn: Option<bool>,
    pub rounds: Option<u32>,
    #[specta(optional)]
    pub review: Option<crate::ReviewSetting>,
    #[specta(optional)]
    pub plan: Option<crate::ReviewSetting>,
}

/// What a session's log says of its gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct SessionGate {
    pub setting: Option<GateSetting>,
    /// The event that holds the latest run.
    pub run: Option<Seq>,
    /// The event that holds the latest review of a plan.
    #[specta(optional)]
    pub plan: Option<Seq>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GateRun {
    /// The latest turn when it began.
    pub turn: TurnNumber,
    pub cause: RunCause,
    pub verdict: Verdict,
    /// With none, it has not got as far as the files.
    pub snapshot: Option<SnapshotId>,
    /// The fingerprint of the files that it ran on. It outlasts the snapshot.
    pub files: String,
    /// Some of the files that changed while it ran.
    pub changed: Vec<String>,
    pub skip: Vec<String>,
    pub results: Vec<CheckResult>,
    /// Set when this failure went back to the harness. It counts those in a row, from 1.
    pub round: Option<u32>,
    /// Why it failed outside any check.
    pub problem: Option<ReinsError>,
    pub started_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RunCause {
    Asked,
    AfterTurn,
    /// The base had moved, and was merged into the session's branch.
    Combined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Unverified,
    Running,
    Passed,
    Failed,
    /// The files or the checks changed, during the run or since.
    Stale,
    Cancelled,
    /// Reins itself ended while it ran.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckResult {
    pub check: Check,
    pub status: CheckStatus,
    /// The end of what it printed, or its findings, one a line.
    pub output: String,
    /// How many bytes of text it has printed in all.
    pub printed: u64,
    pub exit_code: Option<i32>,
    pub millis: u32,
    /// Of a review, once it has begun.
    #[specta(optional)]
    pub review: Option<Box<crate::Review>>,
}

impl CheckResult {
    pub fn waiting(check: Check) -> Self {
        let (status, output) = (CheckStatus::Waiting, String::new());
        Self { check, status, output, printed: 0, exit_code: None, millis: 0, review: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    /// Not begun. In a run that is over, it never was.
    Waiting,
    Running,
    Passed,
    Failed,
    TimedOut,
    Cancelled,
}

impl GateRun {
    /// As a turn keeps it, so that a page of the timeline stays small.
    #[must_use]
    pub fn without_output(mut self) -> Self {
        for result in &mut self.results {
            result.output.clear();
            if let Some(crate::Review { outcome: crate::ReviewOutcome::Verdict { findings, .. }, .. }) =
                result.review.as_deref_mut()
            {
                findings.clear();
            }
        }
        self
    }

    pub fn failures(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| matches!(result.status, CheckStatus::Failed | CheckStatus::TimedOut))
    }
}

/// A session's gate as it stands now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GateState {
    /// The one in force.
    pub gate: Gate,
    /// With none, the session follows its project.
    pub setting: Option<GateSetting>,
    /// The branch that the project's gate is read from. With none, it is read from the folder.
    pub base: Option<String>,
    /// The project's folder holds another gate than that branch does.
    pub uncommitted: bool,
    /// Why the project's gate cannot be read. That shuts the gate of a session that depends on it.
    pub problem: Option<ReinsError>,
    /// Of the latest run, for the files and checks of this moment.
    pub verdict: Verdict,
    pub run: Option<GateRun>,
    /// Some of the files that make it stale.
    pub changed: Vec<String>,
    /// Commands that the project's manifests point to.
    pub suggestions: Vec<String>,
    /// The branch that the final review compares with, if there is a review and that is clear.
    pub review_base: Option<String>,
    /// What it may be, if it is not clear.
    pub base_choices: Vec<String>,
    /// The latest, while there is a plan gate.
    pub plan_review: Option<crate::PlanReview>,
}
