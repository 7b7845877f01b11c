//! A snapshot at each end of each turn. One that fails costs the turn its undo, and nothing else.

use std::path::Path;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_session::{HookedTurn, TurnHook};
use reins_workspace::git::Git;
use reins_workspace::snapshots::{Difference, Entry, Node, checkout_above};
use tokio::sync::{Mutex, oneshot};

use crate::undo::SaveWatch;
use crate::{Kernel, blocking};

pub struct TurnSnapshotter {
    kernel: Kernel,
    /// Of the turn that runs.
    saves: Arc<Mutex<Option<SaveWatch>>>,
}

impl TurnSnapshotter {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, saves: Arc::default() }
    }
}

impl TurnHook for TurnSnapshotter {
    fn before(&self, turn: &HookedTurn) -> Option<BoxFuture<'static, Result<Vec<Event>>>> {
        let (kernel, HookedTurn { session, number }) = (self.kernel.clone(), turn.clone());
        let saves = self.saves.clone();
        Some(Box::pin(async move {
            kernel.settle_restores(&session.cwd).await?;
            let (before, no_undo) = match kernel.snapshot_for_turn(session.clone(), None).await {
                Ok((before, _)) => (Some(before), NoUndo::Unfinished),
                Err(error) => (None, reason(error)),
            };
            *saves.lock().await = before.is_some().then(|| SaveWatch::begin(&kernel, &session));
            let snapshots = TurnSnapshots { before, no_undo: Some(no_undo), ..TurnSnapshots::default() };
            Ok(vec![Event::Snapshots { turn: number, snapshots }])
        }))
    }

    fn ending(&self, turn: &HookedTurn, _: TurnStatus) -> Option<BoxFuture<'static, Vec<Event>>> {
        let (kernel, HookedTurn { session, number }) = (self.kernel.clone(), turn.clone());
        let saves = self.saves.clone();
        Some(Box::pin(async move {
            let watch = saves.lock().await.take();
            let saved_meanwhile = match watch {
                Some(watch) => watch.end(&kernel, &session).await,
                None => Vec::new(),
            };
            let snapshots = kernel.close_snapshots(session, number).await;
            let snapshots = snapshots.map(|snapshots| TurnSnapshots { saved_meanwhile, ..snapshots });
            snapshots.map(|snapshots| Event::Snapshots { turn: number, snapshots }).into_iter().collect()
        }))
    }
}

impl Kernel {
    /// With none, what the log says of the turn still holds.
    async fn close_snapshots(&self, session: Session, number: TurnNumber) -> Option<TurnSnapshots> {
        let Turn { snapshots, unprompted, .. } = self.store().turns(&session.id, number, number).await.ok()?.pop()?;
        if snapshots.before.is_none() {
            // A prompt waits for the first snapshot, so only a turn that needed none can have acted without it.
            let has_acted = unprompted && snapshots.no_undo.is_none();
            return has_acted.then_some(TurnSnapshots { no_undo: Some(NoUndo::Unfinished), ..snapshots });
        }
        let head = self.head_in(session.cwd.clone());
        let (taken, head) = tokio::join!(self.snapshot_for_turn(session, snapshots.before.clone()), head);
        Some(match taken {
            Ok((after, changed)) => TurnSnapshots { after: Some(after), changed, no_undo: None, head, ..snapshots },
            Err(error) => TurnSnapshots { no_undo: Some(reason(error)), ..snapshots },
        })
    }

    async fn head_in(&self, folder: String) -> Option<GitHead> {
        let environment = self.environment().await;
        let head = move || match checkout_above(Path::new(&folder)) {
            Some(top) => Git::new(&environment, top)?.position(),
            None => Ok(None),
        };
        blocking(head).await.ok()?
    }

    /// Also counts the files that differ from `since`. It gives up when it is dropped.
    async fn snapshot_for_turn(&self, session: Session, since: Option<SnapshotId>) -> Result<(SnapshotId, u32)> {
        let (snapshots, (awaited, _awaiting)) = (self.snapshots(), oneshot::channel::<()>());
        blocking(move || {
            let taken = snapshots.take_with(Path::new(&session.cwd), Some(&session.id), &|_| !awaited.is_closed())?;
            let differences = since.map(|since| snapshots.diff(&since, &taken)).transpose()?.unwrap_or_default();
            Ok((taken, differences.iter().filter(|difference| changes_a_file(difference)).count() as u32))
        })
        .await
    }
}

fn changes_a_file(Difference { before, after, .. }: &Difference) -> bool {
    let is_file = |entry: &Entry| matches!(entry.node, Node::File { .. } | Node::Link { .. });
    let is_known = |entry: &Entry| !matches!(entry.node, Node::Outside(_));
    (is_file(before) || is_file(after)) && is_known(before) && is_known(after)
}

fn reason(error: ReinsError) -> NoUndo {
    match error.code {
        ErrorCode::TooManyFiles => NoUndo::TooManyFiles,
        ErrorCode::DiskFull => NoUndo::DiskFull,
        _ => NoUndo::Failed { message: error.message },
    }
}
