//! Commands about forks. The original is only read, so any process can fork it, even while it runs a later turn.

use reins_protocol::*;
use reins_store::{Cut, NewFork};
use reins_workspace::worktrees;
use tokio::sync::mpsc;

use crate::worktrees::reported;
use crate::{Feed, Kernel, blocking};

const TURNS_AT_ONCE: TurnNumber = 200;

/// A fork that has been found possible.
struct Forking {
    original: Session,
    turn: TurnNumber,
    cut: Cut,
    config: SessionConfig,
}

impl Kernel {
    pub async fn session_fork(&self, session: SessionId, request: ForkRequest) -> Result<Feed<WorktreeProgress>> {
        let kernel = self.clone();
        Ok(reported(|watcher| async move { kernel.fork(&session, request, &watcher).await }))
    }

    pub async fn session_lineage(&self, session: SessionId) -> Result<Lineage> {
        let original = match self.store().session(&session).await?.origin {
            Some(origin) => self.store().session(&origin.session).await.ok(),
            None => None,
        };
        let original = original.filter(|original| original.deleted_at.is_none());
        Ok(Lineage { original, forks: self.store().relatives(session.0).await? })
    }

    /// If it fails, nothing is left of the fork or its worktree.
    pub async fn fork(
        &self,
        id: &SessionId,
        request: ForkRequest,
        watcher: &mpsc::Sender<WorktreeProgress>,
    ) -> Result<Session> {
        let original = self.store().session(id).await?.unless_deleted()?;
        let turn = self.turn_to_fork(&original, request.at).await?;
        let cut = self.store().cut_after(id, turn.number).await?;
        let config = self.config_for_fork(&original, &turn, &cut, &request).await?;
        let forking = Forking { original, turn: turn.number, cut, config };
        let fork = match request.worktree {
            true => self.fork_isolated(forking, &turn, watcher).await?,
            false => {
                let Session { cwd, worktree, .. } = forking.original.clone();
                self.require_worktree(&forking.original).await?;
                self.admit_session(&self.folder(&cwd).await?, &forking.config).await?;
                self.copy_session(forking, cwd, worktree, false).await?
            }
        };
        self.announce(Change::Session { session: Box::new(fork.clone()) }).await;
        Ok(fork)
    }

    async fn turn_to_fork(&self, original: &Session, at: Option<TurnNumber>) -> Result<Turn> {
        let Session { id, turns, .. } = original;
        let Some(number) = at else {
            for number in (1..=*turns).rev() {
                let turn = self.store().turns(id, number, number).await?.pop();
                if let Some(turn) = turn.filter(|turn| turn.status != TurnStatus::Running && !turn.undone.conversation)
                {
                    return Ok(turn);
                }
            }
            return Err(ReinsError::new(ErrorCode::NotFound, "This session has no finished turn to fork from")
                .hint("Wait for one to end, or start a new session."));
        };
        match self.store().turns(id, number, number).await?.pop() {
            None => Err(ReinsError::new(ErrorCode::NotFound, format!("This session has no turn {number}"))
                .hint(format!("Turns count from 1, and it has had {turns}."))),
            Some(Turn { status: TurnStatus::Running, .. }) => {
                Err(ReinsError::new(ErrorCode::Busy, format!("Turn {number} is still running"))
                    .hint("Wait for it to end, or fork from an earlier one."))
            }
            Some(turn) => Ok(turn),
        }
    }

    async fn config_for_fork(
        &self,
        original: &Session,
        turn: &Turn,
        cut: &Cut,
        request: &ForkRequest,
    ) -> Result<SessionConfig> {
        let harness = request.harness.clone().unwrap_or_else(|| cut.config.harness.clone());
        let mut config = match [&cut.config, &original.config].into_iter().find(|known| known.harness == harness) {
            Some(known) => SessionConfig { access: original.config.access, ..known.clone() },
            None => {
                // Full access to a harness that acts unasked is a choice of its own.
                let has_hazard = self.harness(&harness).await?.capabilities.hazard.is_some();
                let access = original.config.access.min(if has_hazard { Access::Ask } else { Access::Full });
                SessionConfig { access, ..SessionConfig::new(harness) }
            }
        };
        if config.harness == turn.harness {
            // Only that account has the thread.
            config.account.clone_from(&turn.account);
        }
        config.access = request.access.unwrap_or(config.access);
        config.model = request.model.clone().or(config.model);
        Ok(config)
    }

    async fn fork_isolated(
        &self,
        forking: Forking,
        turn: &Turn,
        watcher: &mpsc::Sender<WorktreeProgress>,
    ) -> Result<Session> {
        let planned = self.plan_worktree(forking.original.project()).await?;
        let files = self.files_after(turn).await?;
        let (git, within) = (self.git(&planned.project).await?, forking.original.worktree.clone());
        let ended = turn.clone();
        let worktree = blocking(move || worktrees::backdate(&git, planned, within.as_ref(), &ended)).await?;
        self.admit_session(&worktree.project, &forking.config).await?;
        let make = async {
            self.furnish_new(&worktree, Some(files), watcher).await?;
            let cwd = worktrees::cwd_in(&worktree).to_string_lossy().into_owned();
            self.copy_session(forking, cwd, Some(worktree.clone()), true).await
        };
        let made = make.await;
        if made.is_err() {
            self.discard_worktree(&worktree).await;
        }
        made
    }

    async fn files_after(&self, turn: &Turn) -> Result<SnapshotId> {
        let gone = |why: &str| {
            ReinsError::new(
                ErrorCode::SnapshotGone,
                format!("The files after turn {} are not known: {why}", turn.number),
            )
            .hint("Fork from another turn, or without a worktree.")
        };
        let after = turn.snapshots.after.clone().ok_or_else(|| gone("no snapshot was taken at its end"))?;
        let (snapshots, id) = (self.snapshots(), after.clone());
        let is_kept = blocking(move || snapshots.has(&id)).await?;
        is_kept.then_some(after).ok_or_else(|| gone("its snapshot has been pruned"))
    }

    async fn copy_session(
        &self,
        Forking { original, turn, cut, config }: Forking,
        cwd: String,
        worktree: Option<Worktree>,
        own_files: bool,
    ) -> Result<Session> {
        let id = SessionId(uuid::Uuid::new_v4().to_string());
        let _lock = self.try_lock_session(&id)?;
        let mut events = vec![Event::Titled { title: original.title }];
        // A fork is no way round a gate.
        events.extend(
            original.gate.and_then(|gate| gate.setting).map(|own| Event::GateSet { setting: Some(Box::new(own)) }),
        );
        let origin = Origin { session: original.id.clone(), turn, own_files };
        let fork = self.store().fork(NewFork { id, origin, cut, cwd, worktree, config, events }).await?;
        // Without these the fork still works: with a packet, and with no undo of its inherited turns.
        if let Err(error) = self.copy_threads(&original.id, &fork.id).await {
            tracing::warn!(%error, "a fork did not get the built-in harness's threads");
        }
        if let Err(error) = self.share_snapshots(&fork).await {
            tracing::warn!(%error, "a fork did not get its snapshots");
        }
        Ok(fork)
    }

    /// So that they outlast the original.
    async fn share_snapshots(&self, fork: &Session) -> Result<()> {
        for first in (1..=fork.turns).step_by(TURNS_AT_ONCE as usize) {
            let turns = self.store().turns(&fork.id, first, first.saturating_add(TURNS_AT_ONCE - 1)).await?;
            let of_turn =
                |Turn { snapshots, gate, .. }| [snapshots.before, snapshots.after, gate.and_then(|run| run.snapshot)];
            let mut ids: Vec<_> = turns.into_iter().flat_map(of_turn).flatten().collect();
            ids.dedup();
            let (snapshots, owner) = (self.snapshots(), fork.id.clone());
            let keep = move |id: &SnapshotId| match snapshots.keep(id, &owner) {
                Err(error) if error.code == ErrorCode::SnapshotGone => Ok(()),
                kept => kept,
            };
            blocking(move || ids.iter().try_for_each(keep)).await?;
        }
        Ok(())
    }
}
