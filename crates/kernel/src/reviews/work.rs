//! Reviews of a diff: a task's since it began, and a session's against its base.

use std::collections::BTreeSet;

use reins_protocol::*;
use reins_tasks::gates::{Base, Baseline};
use reins_tasks::review::{self, BaseChoice, Briefing, Changes, Reviewing};
use reins_workspace::review::Contents;
use tokio_util::sync::CancellationToken;

use super::asking::{Case, Prepared, REVIEWER};
use crate::gates::checked_folder;
use crate::{Kernel, blocking};

pub(crate) struct TaskWork {
    /// The reviewer is its child.
    pub lead: SessionId,
    /// Whose folder holds the work.
    pub author: SessionId,
    pub goal: String,
    /// The author's final message.
    pub result: Option<String>,
    pub since: Baseline,
}

impl Kernel {
    pub(crate) async fn review_task(
        &self,
        work: TaskWork,
        check: &ReviewCheck,
        cancel: &CancellationToken,
    ) -> CheckResult {
        let prepare = async {
            let author = self.store().session(&work.author).await?;
            let changes = self.changes_in(&author, vec![work.since]).await?;
            // That nothing changed is no reason to skip: the task may have asked for a change.
            if let Some(reason) = review::skip_reason(check, &changes.paths)? {
                return Ok(Prepared::Skip(reason));
            }
            Ok(Prepared::Case(Box::new(Case {
                role: REVIEWER,
                title: "Review of a task",
                parent: work.lead,
                authors: self.authors(&author, Vec::new()).await?,
                briefing: Briefing::of_changes(&work.goal, work.result.as_deref(), &changes),
                beside: author,
            })))
        };
        self.conduct_review(check, prepare, Box::new(drop::<Reviewer>), cancel).await
    }

    /// The review in a session's gate.
    pub(crate) fn final_reviewer(&self, session: &Session, cancel: &CancellationToken) -> Reviewing {
        let all = (self.clone(), session.clone(), cancel.clone());
        Box::new(move |check, announce| {
            let (kernel, session, cancel) = all.clone();
            Box::pin(async move {
                kernel.conduct_review(&check, kernel.final_case(session, &check), announce, &cancel).await
            })
        })
    }

    async fn final_case(&self, session: Session, check: &ReviewCheck) -> Result<Prepared> {
        let changes = self.changes_in(&session, self.final_baselines(&session).await?).await?;
        if changes.paths.is_empty() {
            return Ok(Prepared::Skip(ReviewSkip::NoChanges));
        }
        if let Some(reason) = review::skip_reason(check, &changes.paths)? {
            return Ok(Prepared::Skip(reason));
        }
        let root = session.parent.clone().unwrap_or_else(|| session.id.clone());
        let mut others = self.store().children(vec![root.clone()]).await?;
        if let Some(worktree) = &session.worktree {
            others.extend(self.store().sessions_in(worktree).await?);
        }
        // A team's branch has no prompt of its own.
        let asked = if session.turns == 0 { &root } else { &session.id };
        let goal = review::goal_of(&self.store().material(asked, 1, TurnNumber::MAX).await?);
        Ok(Prepared::Case(Box::new(Case {
            role: "final-reviewer",
            title: "Final review",
            parent: root,
            authors: self.authors(&session, others).await?,
            briefing: Briefing::of_changes(&goal, None, &changes),
            beside: session,
        })))
    }

    async fn final_baselines(&self, session: &Session) -> Result<Vec<Baseline>> {
        let first = self.store().turns(&session.id, 1, 1).await?.pop().and_then(|turn| turn.snapshots.before);
        let choice = self.review_base(session).await?;
        let (git, snapshots) = (self.git(checked_folder(session)).await, self.snapshots());
        let session = session.clone();
        blocking(move || {
            let start = first.filter(|first| snapshots.has(first) == Ok(true)).map(Baseline::Snapshot);
            let base = match choice {
                BaseChoice::None => return Ok(vec![start.unwrap_or(Baseline::Nothing)]),
                BaseChoice::Unclear(branches) => return Err(ReinsError::unclear_base(&session.id, &branches)),
                BaseChoice::Branch(base) => base,
            };
            let git = git?;
            // On the base itself, what the harness has committed differs from no branch.
            let is_on_base = session.worktree.is_none() && git.branch()?.as_ref() == Some(&base);
            let base = match session.worktree {
                Some(_) => Base::of(&session, &git)?.map(|base| base.commit),
                None => git.tip(&base)?,
            }
            .unwrap_or(base);
            Ok(start.filter(|_| is_on_base).into_iter().chain([Baseline::Branch { git, base }]).collect())
        })
        .await
    }

    pub(crate) async fn review_base(&self, session: &Session) -> Result<BaseChoice> {
        if let Some(Worktree { base, base_commit, .. }) = &session.worktree {
            return Ok(BaseChoice::Branch(base.as_ref().unwrap_or(base_commit).clone()));
        }
        let Ok(git) = self.git(&session.cwd).await else { return Ok(BaseChoice::None) };
        let remembered = self.store().note(base_key(session)).await?;
        blocking(move || review::choose_base(&git, remembered)).await
    }

    pub(super) async fn remember_base(&self, id: &SessionId, base: String) -> Result<()> {
        let session = self.store().session(id).await?;
        if session.worktree.is_some() {
            return Err(
                ReinsError::invalid("A worktree's base is the branch that it began from").hint("Leave the base out.")
            );
        }
        let (git, name) = (self.git(&session.cwd).await?, base.clone());
        if blocking(move || git.at_root()?.tip(&name)).await?.is_none() {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no branch {base:?}"))
                .hint("Name a local branch."));
        }
        self.store().set_note(base_key(&session), Some(base)).await.map(drop)
    }

    pub(super) async fn changes_in(&self, session: &Session, baselines: Vec<Baseline>) -> Result<Changes> {
        // A turn's snapshot is of the session's folder, and a commit is of the whole worktree.
        let root = match baselines.first() {
            Some(Baseline::Snapshot(_)) => session.cwd.clone().into(),
            _ => checked_folder(session),
        };
        let contents = Contents { git: self.git(&root).await.ok(), root, snapshots: self.snapshots() };
        blocking(move || Changes::since(&baselines, &contents)).await
    }

    /// The session's harness, and each that may have changed a file in it or in one of the others.
    pub(crate) async fn authors(&self, session: &Session, mut others: Vec<Session>) -> Result<BTreeSet<HarnessId>> {
        let is_review = |handoff: &Handoff| handoff.mode == HandoffMode::Review;
        let holds = session.turns > 0 && !session.held_by().is_some_and(is_review);
        let mut authors = BTreeSet::from_iter(holds.then(|| session.config.harness.clone()));
        others.extend(self.store().children(vec![session.id.clone()]).await?);
        // What changes while a read-only child runs, such as an earlier reviewer, is someone else's doing.
        others.retain(|other| other.parent.is_none() || other.config.access != Access::ReadOnly);
        for id in others.iter().chain([session]).map(|other| other.id.clone()).collect::<BTreeSet<_>>() {
            for Turn { harness, snapshots, undone, handoff, .. } in self.store().turns(&id, 1, TurnNumber::MAX).await? {
                let may_have_written = snapshots.changed > 0 || snapshots.before.is_none() || snapshots.after.is_none();
                if may_have_written && !undone.files && !handoff.as_deref().is_some_and(is_review) {
                    authors.insert(harness);
                }
            }
        }
        Ok(authors)
    }
}

fn base_key(session: &Session) -> String {
    format!("review-base/{}", session.project())
}
