//! A review as a step of a workflow.

use std::collections::BTreeSet;

use reins_protocol::*;
use reins_tasks::gates::Baseline;
use reins_tasks::review::{Announce, Briefing};
use tokio_util::sync::CancellationToken;

use super::asking::{Case, Prepared, REVIEWER};
use crate::Kernel;

pub(crate) struct StepWork {
    /// The reviewer is its child.
    pub run: SessionId,
    /// Whose folder holds the work.
    pub beside: Session,
    pub authors: BTreeSet<HarnessId>,
    pub goal: String,
    pub subject: StepSubject,
}

pub(crate) enum StepSubject {
    Plan(String),
    Changes(Baseline),
}

impl Kernel {
    pub(crate) async fn admit_step_reviewer(
        &self,
        check: &ReviewCheck,
        authors: &BTreeSet<HarnessId>,
        cwd: &str,
    ) -> Result<()> {
        self.choose_reviewer(check, REVIEWER, authors, cwd).await.map(drop)
    }

    pub(crate) async fn review_step(
        &self,
        StepWork { run, beside, authors, goal, subject }: StepWork,
        check: &ReviewCheck,
        announce: Announce,
        cancel: &CancellationToken,
    ) -> CheckResult {
        let prepare = async {
            let (title, briefing) = match subject {
                StepSubject::Plan(plan) => ("Plan review", Briefing::of_plan(&goal, &plan)),
                StepSubject::Changes(since) => {
                    let changes = self.changes_in(&beside, vec![since]).await?;
                    // If a harness was to write something, that nothing changed is for the reviewer to judge.
                    if changes.paths.is_empty() && authors.is_empty() {
                        return Ok(Prepared::Skip(ReviewSkip::NoChanges));
                    }
                    ("Review", Briefing::of_changes(&goal, None, &changes))
                }
            };
            Ok(Prepared::Case(Box::new(Case { role: REVIEWER, title, parent: run, beside, authors, briefing })))
        };
        self.conduct_review(check, prepare, announce, cancel).await
    }
}
