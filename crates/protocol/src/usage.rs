use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HarnessId, Timestamp};

/// What the turns of some days used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageReport {
    pub total: UsageTotal,
    /// Only those with a turn, oldest first.
    pub days: Vec<UsageDay>,
    /// The one with the most tokens comes first.
    pub groups: Vec<UsageGroup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum UsageBy {
    Harness,
    Model,
    Account,
    Project,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageGroup {
    /// None for a project.
    pub harness: Option<HarnessId>,
    /// The model, the account or the project's folder. None for a model that nobody named, and for the harness's
    /// own login.
    pub name: Option<String>,
    pub total: UsageTotal,
    pub days: Vec<UsageDay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageDay {
    /// Its place among the days that were asked for.
    pub day: u32,
    pub total: UsageTotal,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageTotal {
    pub turns: u32,
    pub tokens: Sum<Tokens>,
    pub cost_usd: Sum<f64>,
    /// One for each harness that reported any, since no two vendors' credits are worth the same.
    pub credits: Vec<Credits>,
}

/// A figure that some turns may not have reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Sum<T> {
    /// None if no turn reported it.
    pub value: Option<T>,
    /// How many turns did not. With any, the value is a lower bound.
    pub unreported: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Tokens {
    /// All input, cached or not.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Tokens {
    pub fn all(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Credits {
    pub harness: HarnessId,
    /// Over that harness's turns alone.
    pub sum: Sum<f64>,
}

/// One window of a plan's allowance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct RateLimit {
    /// The driver's lasting name for the window.
    pub id: String,
    /// What it covers, such as one family of models, if that is not the whole account.
    pub label: Option<String>,
    /// How long the window is.
    pub minutes: Option<u32>,
    pub used_percent: Option<f64>,
    pub resets_at: Option<Timestamp>,
}

/// What a harness last said of one account's allowance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AccountLimits {
    pub harness: HarnessId,
    pub account: Option<String>,
    /// When the latest of them was reported.
    pub seen_at: Timestamp,
    /// Those that have not reset since, shortest first.
    pub windows: Vec<RateLimit>,
}
