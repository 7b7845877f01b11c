//! A gate's run. It belongs to the process that runs the session, and the others follow it from there.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use reins_protocol::*;
use reins_session::LiveSession;
use reins_tasks::gates::{self, Baseline, Subject};
use serde_json::json;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::{Resolved, checked_folder, relay_run};
use crate::feeds::feed;
use crate::routing::not_here;
use crate::{Feed, Kernel};

/// Those under way in this process. One leaves only once its end is in the log.
#[derive(Default)]
pub struct Runs(Mutex<HashMap<SessionId, Running>>);

#[derive(Clone)]
struct Running {
    progress: watch::Receiver<GateRun>,
    cancel: CancellationToken,
}

impl Runs {
    /// Returns when their commands are gone.
    pub async fn cancel_all(&self) {
        let all: Vec<_> = self.lock().values().cloned().collect();
        futures::future::join_all(all.into_iter().map(Running::cancel)).await;
    }

    fn get(&self, id: &SessionId) -> Option<Running> {
        self.lock().get(id).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<SessionId, Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Running {
    async fn cancel(mut self) {
        self.cancel.cancel();
        let _ = self.progress.wait_for(|run| run.verdict != Verdict::Running).await;
    }
}

impl Kernel {
    pub async fn gate_verify(&self, session: SessionId, cause: RunCause) -> Result<()> {
        let call = ("gate_verify", json!({ "session": session, "cause": cause }));
        self.route(&session, call, |live| async {
            let resolved = self.resolve_gate(&session).await?;
            self.require_gate_fit_to_run(&resolved).await?;
            self.require_worktree(&resolved.session).await?;
            self.start_run(live, resolved, cause, CancellationToken::new()).await.map(drop)
        })
        .await
    }

    /// Returns when the commands are gone. With no run under way, it settles one that a crash cut off.
    pub async fn gate_cancel(&self, session: SessionId) -> Result<()> {
        let call = ("gate_cancel", json!({ "session": session }));
        self.route(&session, call, |live| async {
            match self.shared.gates.get(&session) {
                Some(running) => {
                    running.cancel().await;
                    Ok(())
                }
                None => self.settle_abandoned_run(&session, live).await,
            }
        })
        .await
    }

    pub async fn gate_watch(&self, session: SessionId) -> Result<Feed<GateRun>> {
        if let Some(Running { progress, .. }) = self.shared.gates.get(&session) {
            return Ok(feed(|sender| relay_run(progress, sender)));
        }
        if self.local_only {
            return Err(not_here());
        }
        self.store().session(&session).await?;
        let kernel = self.clone();
        Ok(feed(|sender| async move {
            let mut has_ended = false;
            if let Ok(mut stream) = kernel.shared.peers.ask_owner("gate_watch", &json!({ "session": session })).await {
                while let Some(run) = stream.next::<GateRun>().await {
                    has_ended = run.verdict != Verdict::Running;
                    let _ = sender.send(run).await;
                }
            }
            if !has_ended && let Ok(Some(run)) = kernel.latest_gate_run(&session).await {
                let _ = sender.send(run).await;
            }
        }))
    }

    /// A run that the log shows as under way, and that no process has, was cut off.
    pub(super) async fn latest_gate_run(&self, id: &SessionId) -> Result<Option<GateRun>> {
        let run = self.store().gate_run(id).await?;
        if run.as_ref().is_none_or(|run| run.verdict != Verdict::Running) {
            return Ok(run);
        }
        // If another process has the session, it knows better.
        match self.claim(id).await? {
            Some(live) => self.settle_abandoned_run(id, live).await?,
            None if self.shared.peers.ask_owner("gate_watch", &json!({ "session": id })).await.is_ok() => {}
            None => {
                let run = self.store().gate_run(id).await?;
                return Ok(run.map(|run| if run.verdict == Verdict::Running { interrupted(run) } else { run }));
            }
        }
        self.store().gate_run(id).await
    }

    async fn settle_abandoned_run(&self, id: &SessionId, live: LiveSession) -> Result<()> {
        let under_way =
            async || self.store().gate_run(id).await.map(|run| run.filter(|run| run.verdict == Verdict::Running));
        // Read on both sides of the look, since a run may begin or end in between.
        let before = under_way().await?;
        match before {
            Some(run) if self.shared.gates.get(id).is_none() && under_way().await?.as_ref() == Some(&run) => {
                live.record(vec![Event::GateRan { run: Box::new(interrupted(run)) }]).await
            }
            _ => Ok(()),
        }
    }

    /// Returns once the start is in the log. The task gives the run as the log has it.
    pub(super) async fn start_run(
        &self,
        live: LiveSession,
        resolved: Resolved,
        cause: RunCause,
        cancel: CancellationToken,
    ) -> Result<JoinHandle<GateRun>> {
        let open = live.keep_open().await?;
        let id = resolved.session.id.clone();
        let (progress, watched) = watch::channel(gates::new_run(&resolved.gate, resolved.session.turns, cause));
        let mut started = watched.clone();
        match self.shared.gates.lock().entry(id.clone()) {
            std::collections::hash_map::Entry::Occupied(_) => {
                return Err(ReinsError::new(ErrorCode::Busy, "The gate's checks are already running")
                    .hint("Wait for them to end, or cancel them."));
            }
            free => drop(free.or_insert(Running { progress: watched, cancel: cancel.clone() })),
        }
        let kernel = self.clone();
        let task = tokio::spawn(async move {
            let outcome = kernel.carry_out(&live, &resolved, &progress, &cancel).await;
            let mut run = progress.borrow().clone();
            (run.verdict, run.problem) = outcome.map_or_else(|error| (Verdict::Failed, Some(error)), |how| (how, None));
            if matches!(run.verdict, Verdict::Passed | Verdict::Failed) {
                let heard = cancel.run_until_cancelled(kernel.hook_gate(&live, &resolved.session, &run)).await;
                match heard.filter(|_| run.verdict == Verdict::Passed) {
                    Some(Err(refusal)) => (run.verdict, run.problem) = (Verdict::Failed, Some(refusal)),
                    None if run.verdict == Verdict::Passed => run.verdict = Verdict::Cancelled,
                    _ => {}
                }
            }
            if cause == RunCause::AfterTurn
                && !cancel.is_cancelled()
                && run.failures().any(|failed| failed.shut().is_none())
            {
                let turns = kernel.recent_turns(&id).await;
                run.round = turns.ok().and_then(|turns| gates::next_round(&turns, resolved.gate.rounds));
            }
            if let Err(error) =
                live.record(vec![Event::GateRan { run: Box::new(gates::for_the_log(run.clone())) }]).await
            {
                (run.verdict, run.round, run.problem) = (Verdict::Interrupted, None, Some(error));
            }
            kernel.shared.gates.lock().remove(&id);
            drop(open);
            progress.send_replace(run.clone());
            gates::for_the_log(run)
        });
        let _ = started.changed().await;
        Ok(task)
    }

    async fn carry_out(
        &self,
        live: &LiveSession,
        resolved: &Resolved,
        progress: &watch::Sender<GateRun>,
        cancel: &CancellationToken,
    ) -> Result<Verdict> {
        let run = Box::new(progress.borrow().clone());
        live.record(vec![Event::GateRan { run }]).await?;
        progress.send_modify(|_| {});
        self.require_gate_fit_to_run(resolved).await?;

        let Resolved { session, project, git, .. } = resolved;
        let folder = checked_folder(session);
        let branch = git.as_ref().zip(project.base.as_ref());
        let mut baselines: Vec<_> = branch
            .map(|(git, base)| Baseline::Branch { git: git.at(&folder), base: base.commit.clone() })
            .into_iter()
            .collect();
        // In a shared folder, the harness may have committed to the base itself.
        if session.worktree.is_none() {
            let first = self.store().turns(&session.id, 1, 1).await?.pop().and_then(|turn| turn.snapshots.before);
            let snapshots = self.snapshots();
            let kept = crate::blocking(move || Ok(first.filter(|first| snapshots.has(first) == Ok(true)))).await?;
            baselines.extend(kept.map(Baseline::Snapshot));
        }
        if baselines.is_empty() {
            baselines.push(Baseline::Nothing);
        }
        let place = self.place_for_checks(&session.cwd, session.id.as_str()).await;
        let unfinished = self.unfinished_turn(&session.id).await?;
        let mut occupancy = self.occupy(&folder).await?;
        let reviewer = Some(self.final_reviewer(session, cancel));
        let subject = Subject { snapshots: self.snapshots(), folder, baselines, place, unfinished, reviewer };
        let mut running = std::pin::pin!(gates::run(subject, progress, cancel));
        tokio::select! {
            verdict = &mut running => return verdict,
            () = occupancy.evicted() => cancel.cancel(),
        }
        running.await
    }
}

fn interrupted(run: GateRun) -> GateRun {
    GateRun { verdict: Verdict::Interrupted, ..run }
}
