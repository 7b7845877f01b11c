//! A review by another harness, for a task, a final gate or a plan gate.
//!
//! [`Changes`] is the diff as a reviewer may see it, and [`skip_reason`] says whether it needs one. A [`Briefing`] words
//! the question and reads the answer, and [`result_of`] makes a check's result of that. The kernel runs the session.

mod base;
mod briefing;
mod changes;
mod plan;
mod record;
mod risk;
mod verdict;
mod written;

use futures::future::BoxFuture;
use reins_protocol::{CheckResult, ReviewCheck, Reviewer};

pub use self::base::{BaseChoice, choose_base};
pub use self::briefing::{Briefing, goal_of};
pub use self::changes::Changes;
pub use self::plan::{MAX_PLAN_ROUNDS, can_write, covers, findings_for_planner, plan_refusal, plan_skip_reason};
pub use self::record::{pending, result_of};
pub use self::risk::{skip_reason, validate};
pub(crate) use self::written::{WrittenReview, save_review};

/// Hears who reviews, once that one is at work.
pub type Announce = Box<dyn Fn(Reviewer) + Send + Sync>;

/// How a gate's run has its work reviewed.
pub type Reviewing = Box<dyn Fn(ReviewCheck, Announce) -> BoxFuture<'static, CheckResult> + Send + Sync>;
