//! A review by another harness, as a check of a gate or a task. The review tab's diffs are in `review`.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{CheckResult, ErrorCode, HarnessId, ReinsError, RequestId, SessionId, TurnNumber};

pub const DEFAULT_REVIEW_SECONDS: u32 = 900;
pub const DEFAULT_RISK_MODULES: u32 = 3;

/// Who reviews, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ReviewCheck {
    /// With none, the one that the settings give the role.
    pub harness: Option<HarnessId>,
    pub model: Option<String>,
    /// In seconds.
    pub timeout: u32,
    /// With none, it always fires.
    pub risk: Option<Risk>,
}

impl ReviewCheck {
    pub fn by(harness: Option<HarnessId>, model: Option<String>) -> Self {
        Self { harness, model, timeout: DEFAULT_REVIEW_SECONDS, risk: None }
    }
}

/// The changes for which a review fires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Risk {
    /// Globs. With none, those for schema and security code.
    pub paths: Option<Vec<String>>,
    /// A change across this many modules fires it too. With 0, none does.
    pub modules: u32,
}

/// What a session sets in place of one of its project's reviews.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ReviewSetting {
    /// With none, the review is off.
    pub check: Option<ReviewCheck>,
}

/// The record of a review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Review {
    /// With none, it never got as far as asking one.
    pub reviewer: Option<Reviewer>,
    pub outcome: ReviewOutcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Reviewer {
    pub harness: HarnessId,
    /// None if neither the user nor the harness has named it.
    pub model: Option<String>,
    pub session: SessionId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewOutcome {
    /// The reviewer is at work, or was when the review was stopped.
    Pending,
    /// What the reviewer said, redacted.
    Verdict { passed: bool, summary: String, findings: Vec<ReviewFinding> },
    /// It passes with no reviewer.
    Skipped { reason: ReviewSkip },
    /// There is no verdict, so it fails. That is no fault of the work, and never goes back to its author.
    Shut { error: ReinsError },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewFinding {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub severity: Severity,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Blocker,
    Major,
    Minor,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocker => "blocker",
            Self::Major => "major",
            Self::Minor => "minor",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewSkip {
    /// None of these files is on a risky path, and they are in too few modules.
    NoRisk {
        files: u32,
        modules: u32,
    },
    NoChanges,
    /// The user let the work start without a pass.
    Overridden,
}

/// Where a session's plan gate stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PlanReview {
    /// The latest turn when it began.
    pub turn: TurnNumber,
    /// The fingerprint of the plan's text.
    pub plan: String,
    /// Counts the approvals that were reviewed in that turn, from 1. It is 0 for any other review.
    pub round: u32,
    pub result: CheckResult,
}

/// What the user tells a gate's reviews.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewAction {
    /// Names the branch that the final gate compares with. It is remembered for the project.
    SetBase { base: String },
    /// Has the latest plan reviewed now, and returns when that is over.
    ReviewPlan,
    /// Lets work start without a plan that has passed.
    OverridePlan,
    /// What approving a plan comes to while the plan gate is on.
    ApprovePlan { request: RequestId },
}

impl ReinsError {
    pub fn unclear_base(session: &SessionId, branches: &[String]) -> Self {
        let some = branches[..branches.len().min(5)].join(", ");
        Self::new(ErrorCode::Gate, format!("It is not clear which branch the review should compare with: {some}"))
            .hint(format!("Choose one: `reins gate {session} --base BRANCH`."))
    }
}

impl CheckResult {
    /// Why a review failed with no verdict, if it did.
    pub fn shut(&self) -> Option<&ReinsError> {
        match &self.review.as_ref()?.outcome {
            ReviewOutcome::Shut { error } => Some(error),
            _ => None,
        }
    }
}
