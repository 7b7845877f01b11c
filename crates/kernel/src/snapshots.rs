//! Commands that take a snapshot outside a turn, and that let go of old ones.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use reins_protocol::{Compacted, Result, SessionId, SnapshotUpdate, Timestamp, now};
use reins_workspace::snapshots::Snapshots;
use reins_workspace::undo::forget_restores;

use crate::feeds::feed;
use crate::{Feed, Kernel, blocking};

/// A small project is done before the first report, and so shows no progress at all.
const REPORT_EVERY_MS: u64 = 200;
/// For takes and restores to get out of the way.
const PRUNE_PATIENCE: Duration = Duration::from_secs(10);
/// A year into the epoch.
const EARLIEST_PRUNING: Timestamp = 365 * 24 * 60 * 60 * 1000;

impl Kernel {
    pub(crate) fn snapshots(&self) -> Snapshots {
        self.shared.snapshots.clone()
    }

    pub async fn project_snapshot(&self, cwd: String, only_first: bool) -> Result<Feed<SnapshotUpdate>> {
        let (snapshots, project): (_, PathBuf) = (self.snapshots(), self.expand_home(&cwd));
        Ok(feed(|sender| async move {
            let (reports, began, reported) = (sender.clone(), Instant::now(), AtomicU64::new(0));
            let watch = move |progress| {
                let period = began.elapsed().as_millis() as u64 / REPORT_EVERY_MS;
                if reported.fetch_max(period, Ordering::Relaxed) < period {
                    let _ = reports.try_send(SnapshotUpdate::Progress { progress });
                }
                !reports.is_closed()
            };
            let taken = blocking(move || match only_first.then(|| snapshots.latest(&project)) {
                Some(Ok(Some(latest))) => Ok(latest),
                _ => snapshots.take_with(&project, None, &watch),
            });
            let last = match taken.await {
                Ok(snapshot) => SnapshotUpdate::Done { snapshot },
                Err(error) => SnapshotUpdate::Failed { error },
            };
            let _ = sender.send(last).await;
        }))
    }

    pub async fn storage_prune(&self) -> Result<Compacted> {
        // What an erasure has freed is marked with the time 0, and must go whatever the clock says.
        let (snapshots, at) = (self.snapshots(), (now() - self.doubted_time().await?).max(EARLIEST_PRUNING));
        blocking(move || snapshots.prune_as_of(at, PRUNE_PATIENCE).inspect(|_| forget_restores(&snapshots, &[]))).await
    }

    /// For upkeep that nobody waits for. What it leaves, the next pruning removes.
    pub(crate) async fn prune_snapshots(&self) {
        if let Err(error) = self.storage_prune().await {
            tracing::warn!(%error, "snapshots were not pruned");
        }
    }

    /// Trouble with snapshots must not keep a session from being erased.
    pub(crate) async fn erase_snapshots(&self, sessions: Vec<SessionId>) {
        let snapshots = self.snapshots();
        let forget = move || {
            forget_restores(&snapshots, &sessions);
            snapshots.forget(&sessions)
        };
        match blocking(forget).await {
            Ok(true) => self.prune_snapshots().await,
            Ok(false) => {}
            Err(error) => tracing::warn!(%error, "the snapshots of erased sessions stay until they expire"),
        }
    }
}
