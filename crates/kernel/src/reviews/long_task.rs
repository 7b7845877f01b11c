//! A review as a long task's criterion. The work may be that of many sessions, and all of them may be gone.

use std::collections::BTreeSet;

use reins_protocol::*;
use reins_tasks::gates::Baseline;
use reins_tasks::ledger::wording;
use reins_tasks::review::{Announce, Briefing, Changes};
use reins_workspace::review::Contents;
use tokio_util::sync::CancellationToken;

use super::asking::{Case, Prepared, REVIEWER};
use crate::ledger::Place;
use crate::{Kernel, blocking};

const NO_DIFF: &str = "What changed is not known. Judge the project's files as they are.";

#[derive(Clone)]
pub(crate) struct LongWork {
    /// Its `cwd` is the task's folder.
    pub place: Place,
    pub long: LongTask,
    /// The one that it is verified from.
    pub session: Option<SessionId>,
}

impl Kernel {
    pub(crate) async fn review_long_task(
        &self,
        work: LongWork,
        check: &ReviewCheck,
        announce: Announce,
        cancel: &CancellationToken,
    ) -> CheckResult {
        self.conduct_review(check, self.long_case(work, check), announce, cancel).await
    }

    async fn long_case(&self, work: LongWork, check: &ReviewCheck) -> Result<Prepared> {
        let (project, task) = (&work.place.project, &work.long.task);
        let history = self.store().book(project.clone(), Some(task.id)).await?.history;
        let mut sessions = self.store().sessions_of_task(project.clone(), task.id).await?;
        if let Some(session) = &work.session {
            sessions.push(self.store().session(session).await?);
        }
        let mut authors = BTreeSet::from_iter(history.authors);
        for session in &sessions {
            authors.extend(self.authors(session, Vec::new()).await?);
        }
        let changes = self.long_changes(&work.place, history.commit, &sessions).await;
        let changes = changes.unwrap_or_else(|_| Changes { paths: Vec::new(), diff: NO_DIFF.to_owned() });
        let report = Some(wording::checkpoints(&history.checkpoints)).filter(|report| !report.is_empty());
        let briefing = Briefing::of_changes(&task.spec.prompt, report.as_deref(), &changes);

        let is_here = |one: &Session| one.cwd == work.place.cwd && one.parent.is_none() && one.deleted_at.is_none();
        let beside = match sessions.into_iter().rfind(is_here) {
            Some(session) => session,
            None => self.session_for_review(&work, check, &authors).await?,
        };
        let (title, parent) = ("Review of a long task", beside.id.clone());
        Ok(Prepared::Case(Box::new(Case { role: REVIEWER, title, parent, beside, authors, briefing })))
    }

    /// Since the commit at which the task was opened or, with no git, since its first session began.
    async fn long_changes(&self, place: &Place, commit: Option<String>, sessions: &[Session]) -> Result<Changes> {
        let (root, git) = (place.checkout.clone(), self.git(&place.checkout).await.ok());
        let baseline = match (git.clone().zip(commit), sessions.first()) {
            (Some((git, base)), _) => Baseline::Branch { git, base },
            (None, Some(first)) if root == std::path::Path::new(&first.cwd) => {
                let turn = self.store().turns(&first.id, 1, 1).await?.pop();
                turn.and_then(|turn| turn.snapshots.before).map_or(Baseline::Nothing, Baseline::Snapshot)
            }
            _ => Baseline::Nothing,
        };
        let contents = Contents { root, git, snapshots: self.snapshots() };
        blocking(move || Changes::since(&[baseline], &contents)).await
    }

    /// A reviewer is a child, so it needs a parent. This one has no turns, and serves the task's later reviews too.
    async fn session_for_review(
        &self,
        LongWork { place, long, .. }: &LongWork,
        check: &ReviewCheck,
        authors: &BTreeSet<HarnessId>,
    ) -> Result<Session> {
        let config = self.choose_reviewer(check, REVIEWER, authors, &place.cwd).await?;
        let session = self.session_create(place.cwd.clone(), config).await?;
        self.session_rename(session.id.clone(), long.task.spec.title.clone()).await?;
        let attached = reins_store::Attached { project: place.project.clone(), task: long.task.id, after_turn: None };
        self.store().set_attached(&session.id, Some(attached)).await?;
        Ok(session)
    }
}
