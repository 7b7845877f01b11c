//! Runs a long task's criteria with the gate's runner, and keeps the results as evidence.

use std::path::PathBuf;

use reins_protocol::*;
use reins_tasks::gates::{self, Subject};
use reins_tasks::ledger;
use reins_tasks::review::Reviewing;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::Place;
use crate::feeds::feed;
use crate::gates::relay_run;
use crate::reviews::LongWork;
use crate::session_lock::SessionLock;
use crate::{Feed, Kernel};

/// Stands for the session in a run that has none.
const NO_SESSION: &str = "none";

/// A run that may begin. While it lives, no process begins another for the task.
pub(super) struct Verification {
    pub progress: watch::Sender<GateRun>,
    work: LongWork,
    lock: SessionLock,
}

impl Kernel {
    pub async fn ledger_verify(&self, cwd: String, session: Option<SessionId>, task: TaskId) -> Result<Feed<GateRun>> {
        let place = Place::of(&self.folder(&cwd).await?).await?;
        let verification = self.prepare_verifying(&place, session, task, false).await?;
        let (progress, kernel, cancel) = (verification.progress.subscribe(), self.clone(), CancellationToken::new());
        let cancels = cancel.clone().drop_guard();
        tokio::spawn(async move { kernel.verify_task(verification, &cancel).await });
        Ok(feed(|sender| async move {
            let _cancels = cancels;
            relay_run(progress, sender).await;
        }))
    }

    /// `session` is the one that it is asked from.
    pub(super) async fn prepare_verifying(
        &self,
        place: &Place,
        session: Option<SessionId>,
        task: TaskId,
        by_harness: bool,
    ) -> Result<Verification> {
        let TaskDetail { long, criteria, .. } = self.read_task(place, task).await?;
        ledger::require_open(&long)?;
        let progress = watch::Sender::new(ledger::run_for(task, &criteria, by_harness)?);
        let folder = place.checkout.join(&long.folder);
        let cwd = self.folder(&folder.to_string_lossy()).await?;
        let lock = SessionLock::try_take(&self.verifying_lock(place, task))
            .map_err(|error| ReinsError::io("lock the task", &error))?
            .ok_or_else(|| {
                ReinsError::new(ErrorCode::Busy, format!("Task {task} is being verified already"))
                    .hint("Wait for that to end.")
            })?;
        Ok(Verification { progress, work: LongWork { place: Place { cwd, ..place.clone() }, long, session }, lock })
    }

    /// The verdict shows only once the evidence is saved. A run that is cancelled leaves none.
    pub(super) async fn verify_task(&self, verification: Verification, cancel: &CancellationToken) -> Result<Verdict> {
        let Verification { progress, work, lock } = verification;
        self.announce(Change::Ledger).await;
        let mut outcome = self.run_criteria(&work, &progress, cancel).await;
        if outcome.as_ref().is_ok_and(|verdict| *verdict != Verdict::Cancelled) {
            let (run, LongWork { place, long, .. }) = (progress.borrow().clone(), work);
            let record = move |book: &mut _| ledger::record(book, long.revision, run, now());
            outcome = self.store().change_book(place.project, Some(long.task.id), record).await.and(outcome);
        }
        drop(lock);
        self.announce(Change::Ledger).await;
        progress.send_modify(|run| {
            (run.verdict, run.problem) = (outcome.clone().unwrap_or(Verdict::Failed), outcome.clone().err());
        });
        outcome
    }

    async fn run_criteria(
        &self,
        work: &LongWork,
        progress: &watch::Sender<GateRun>,
        cancel: &CancellationToken,
    ) -> Result<Verdict> {
        let session = work.session.as_ref().map_or(NO_SESSION, SessionId::as_str);
        let place = self.place_for_checks(&work.place.cwd, session).await;
        let (snapshots, folder) = (self.snapshots(), work.place.checkout.clone());
        let mut occupancy = self.occupy(&folder).await?;
        let reviewer = Some(self.criterion_reviewer(work, progress.subscribe(), cancel));
        let subject = Subject { snapshots, folder, baselines: Vec::new(), place, unfinished: None, reviewer };
        let mut running = std::pin::pin!(gates::run(subject, progress, cancel));
        tokio::select! {
            verdict = &mut running => return verdict,
            () = occupancy.evicted() => cancel.cancel(),
        }
        running.await
    }

    /// No reviewer is paid to read work that has already failed.
    fn criterion_reviewer(
        &self,
        work: &LongWork,
        run: watch::Receiver<GateRun>,
        cancel: &CancellationToken,
    ) -> Reviewing {
        let all = (self.clone(), work.clone(), cancel.clone());
        Box::new(move |review, announce| {
            let ((kernel, work, cancel), has_failed) = (all.clone(), run.borrow().failures().next().is_some());
            Box::pin(async move {
                match has_failed {
                    true => CheckResult::waiting(Check::Review { review }),
                    false => kernel.review_long_task(work, &review, announce, &cancel).await,
                }
            })
        })
    }

    pub(super) fn is_verifying(&self, place: &Place, task: TaskId) -> bool {
        let path = self.verifying_lock(place, task);
        path.exists() && SessionLock::try_take(&path).is_ok_and(|lock| lock.is_none())
    }

    /// Beside the sessions' locks, where one that a crash leaves is cleared.
    fn verifying_lock(&self, place: &Place, task: TaskId) -> PathBuf {
        self.shared.options.home.join(format!("run/sessions/task-{}-{task}.lock", place.project))
    }
}
