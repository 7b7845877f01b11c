//! Notices the files that the user saves while a turn runs. If a tool call then writes the same file, its time no longer
//! tells of the user's edit, and an undo would take that along.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reins_protocol::{Session, Timestamp, now};
use reins_workspace::undo::{Period, SLACK_MS, shown};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::{Kernel, blocking};

/// A save that is closer than this to a call counts as the call's anyway.
const SHORTEST_PAUSE: Duration = Duration::from_millis(SLACK_MS as u64);
/// In a big project, looking takes no more than one part in this many of the time.
const PAUSE_PER_LOOK: u32 = 50;
const MOST_SEEN: usize = 100_000;
const MOST_NAMED: usize = 1000;

/// It stops when it is dropped.
pub(crate) struct SaveWatch {
    began: Timestamp,
    stop: oneshot::Sender<()>,
    seen: JoinHandle<BTreeSet<(PathBuf, Timestamp)>>,
}

impl SaveWatch {
    pub fn begin(kernel: &Kernel, session: &Session) -> Self {
        let (snapshots, folder, began) = (kernel.snapshots(), session.cwd.clone(), now());
        let (stop, mut stopped) = oneshot::channel();
        let seen = tokio::spawn(async move {
            let (mut seen, mut pause) = (BTreeSet::new(), SHORTEST_PAUSE);
            while seen.len() < MOST_SEEN && tokio::time::timeout(pause, &mut stopped).await.is_err() {
                let (snapshots, folder, looking) = (snapshots.clone(), folder.clone(), Instant::now());
                tokio::select! {
                    saved = blocking(move || Ok(snapshots.saved_since(Path::new(&folder), began))) => {
                        seen.extend(saved.unwrap_or_default());
                    }
                    _ = &mut stopped => break,
                }
                pause = SHORTEST_PAUSE.max(looking.elapsed() * PAUSE_PER_LOOK);
            }
            seen
        });
        Self { began, stop, seen }
    }

    /// The files that were saved while no call was open.
    pub async fn end(self, kernel: &Kernel, session: &Session) -> Vec<String> {
        drop(self.stop);
        let seen = self.seen.await.unwrap_or_default();
        if seen.is_empty() {
            return Vec::new();
        }
        let activity = kernel.store().activity(&session.id, self.began - SLACK_MS, Timestamp::MAX).await;
        let calls = activity.map(|activity| activity.calls).unwrap_or_default();
        let is_a_calls = |at: Timestamp| calls.iter().any(|&(from, until)| Period { from, until }.nears(at, at));
        let users: BTreeSet<_> = seen.iter().filter(|(_, at)| !is_a_calls(*at)).map(|(path, _)| path).collect();
        // Where no call came after, the file's own time says it all.
        let is_hidden = |path: &&PathBuf| {
            reins_workspace::snapshots::changed_at(&Path::new(&session.cwd).join(path)).is_none_or(is_a_calls)
        };
        users.into_iter().filter(is_hidden).take(MOST_NAMED).map(|path| shown(path)).collect()
    }
}
