//! Runs a task's checks, and merges it into the team's branch through the lead's gate.

use std::path::PathBuf;

use reins_protocol::*;
use reins_tasks::branches::{self, Plan, Staged};
use reins_tasks::gates::{Baseline, Subject};
use reins_tasks::graph::{Landing, is_writer};
use tokio_util::sync::CancellationToken;

use super::branches::{Apart, Workplace, owner_of};
use crate::reviews::TaskWork;
use crate::{Kernel, blocking};

/// The branch moves under a merge only when the user merges or commits there.
const MERGE_ATTEMPTS: usize = 3;

impl Kernel {
    /// If all pass in a member's worktree, exactly the files that passed are committed for [`Self::team_merge`].
    pub(crate) async fn team_check(
        &self,
        team: &Team,
        task: &Task,
        cancel: &CancellationToken,
    ) -> Result<Vec<CheckResult>> {
        let member = owner_of(team, task)?;
        let place = self.workplace(team, member).await?;
        let (skip, id) = (self.gate_skip(&place.lead).await?, task.id);
        let Some(apart) = &place.apart else {
            let since = self.files_before(&place.session, task).await?;
            let mut results = self.run_in(&place.session, since.clone(), &task.spec.checks, skip, cancel).await?;
            self.add_reviews(&mut results, &place, task, since, cancel).await?;
            return Ok(results);
        };
        let staged = apart.run(move |apart| apart.desk.stage(id)).await?;
        let mut results = self.run_in(&place.session, staged.baseline(), &task.spec.checks, skip, cancel).await?;
        self.add_reviews(&mut results, &place, task, staged.since(), cancel).await?;
        require_same_files(&mut results, apart, &staged).await?;
        if all_passed(&results) && is_writer(member) && !cancel.is_cancelled() {
            let (task, owner) = (task.clone(), title_of(&member.spec.name));
            apart.run(move |apart| apart.desk.hand_in(&task, &owner, &staged)).await?;
        }
        Ok(results)
    }

    pub(crate) async fn team_merge(&self, team: &Team, task: &Task, cancel: &CancellationToken) -> Result<Landing> {
        let member = owner_of(team, task)?;
        let Workplace { lead, session, apart } = self.workplace(team, member).await?;
        let Some(apart) = apart.filter(|_| is_writer(member)) else { return Ok(Landing::Merged(Vec::new())) };
        self.revive_team_branch(&apart.team).await?;
        for _ in 0..MERGE_ATTEMPTS {
            let planned = task.clone();
            let (plan, gate) =
                tokio::join!(apart.run(move |apart| apart.trunk.plan(&planned)), self.gate_for_team(&lead.id));
            let merge = match plan? {
                Plan::Landed => return Ok(Landing::Merged(Vec::new())),
                Plan::Conflict(files) => return Ok(Landing::Conflict(files)),
                Plan::Merge(merge) => merge,
            };
            let mut results = Vec::new();
            if let Some(Gate { mode, checks, skip, .. }) = gate? {
                // The owner's worktree has the dependencies, and keeps the combined files for a repair.
                self.revive_worktree(&session).await?;
                let (id, combined) = (task.id, merge.clone());
                let staged = apart.run(move |apart| apart.desk.combine(id, &combined)).await?;
                self.set_up_again(&session, &apart).await?;
                results = self.run_in(&session, staged.baseline(), &checks, skip, cancel).await?;
                require_same_files(&mut results, &apart, &staged).await?;
                if mode == GateMode::Required && !all_passed(&results) {
                    return Ok(Landing::GateFailed(results));
                }
            }
            let lock = cancel.run_until_cancelled(self.wait_for_git(&apart.team)).await.transpose()?;
            let Some(lock) = lock.filter(|_| !cancel.is_cancelled()) else {
                return Err(ReinsError::new(ErrorCode::Git, "The merge was cancelled").hint("Retry the task."));
            };
            if apart.run(move |apart| apart.trunk.advance(&merge.tip, &merge.commit).inspect(|_| drop(lock))).await? {
                return Ok(Landing::Merged(results));
            }
        }
        Err(ReinsError::new(ErrorCode::Git, "The team's branch kept moving while the task was being merged")
            .hint("Retry the task."))
    }

    async fn run_in(
        &self,
        session: &Session,
        baseline: Baseline,
        checks: &[Check],
        skip: Vec<String>,
        cancel: &CancellationToken,
    ) -> Result<Vec<CheckResult>> {
        // A turn's snapshot is of the session's folder, and a commit is of the whole worktree.
        let folder = match (&baseline, &session.worktree) {
            (Baseline::Staged { .. }, Some(worktree)) => PathBuf::from(&worktree.path),
            _ => PathBuf::from(&session.cwd),
        };
        let place = self.place_for_checks(&session.cwd, session.id.as_str()).await;
        let (mut occupancy, cancel) = (self.occupy(&folder).await?, cancel.child_token());
        let (snapshots, baselines) = (self.snapshots(), vec![baseline]);
        let subject = Subject { snapshots, folder, baselines, place, unfinished: None, reviewer: None };
        let mut running = std::pin::pin!(branches::run_checks(subject, checks, skip, &cancel));
        tokio::select! {
            results = &mut running => return results,
            () = occupancy.evicted() => cancel.cancel(),
        }
        running.await
    }

    /// No reviewer is paid to read work that has already failed.
    async fn add_reviews(
        &self,
        results: &mut Vec<CheckResult>,
        place: &Workplace,
        task: &Task,
        since: Baseline,
        cancel: &CancellationToken,
    ) -> Result<()> {
        for check in &task.spec.checks {
            let Check::Review { review } = check else { continue };
            if !all_passed(results) {
                results.push(CheckResult::waiting(check.clone()));
                continue;
            }
            let work = TaskWork {
                lead: place.lead.id.clone(),
                author: place.session.id.clone(),
                goal: task.spec.prompt.clone(),
                result: task.progress.result.clone(),
                since: since.clone(),
            };
            let result = self.review_task(work, review, cancel).await;
            if let Some(error) = result.shut() {
                return Err(error.clone());
            }
            results.push(result);
        }
        Ok(())
    }

    /// A shared folder as it was before the first turn on the task.
    async fn files_before(&self, session: &Session, task: &Task) -> Result<Baseline> {
        let turns = self.store().turns(&session.id, 1, TurnNumber::MAX).await?;
        let began = task.progress.started_at.unwrap_or_default();
        let first = turns.into_iter().filter(|turn| turn.started_at >= began).find_map(|turn| turn.snapshots.before);
        let snapshots = self.snapshots();
        let kept = blocking(move || Ok(first.filter(|first| snapshots.has(first) == Ok(true)))).await?;
        Ok(kept.map_or(Baseline::Nothing, Baseline::Snapshot))
    }
}

async fn require_same_files(results: &mut [CheckResult], apart: &Apart, staged: &Staged) -> Result<()> {
    if all_passed(results) {
        let staged = staged.clone();
        branches::fail_as_changed(results, &apart.run(move |apart| apart.desk.differences(&staged)).await?);
    }
    Ok(())
}

fn all_passed(results: &[CheckResult]) -> bool {
    results.iter().all(|result| result.status == CheckStatus::Passed)
}
