//! Worktrees that are made with nobody watching, in steps that may be cut off and repeated.

use reins_protocol::*;
use reins_workspace::worktrees;
use tokio::sync::mpsc;

use super::making::Watcher;
use crate::{Kernel, blocking};

impl Kernel {
    /// Makes a planned worktree whose place is always the same, or takes up what an earlier try has left there.
    pub(crate) async fn provide_worktree(&self, planned: Worktree) -> Result<Worktree> {
        if let Some(earlier) = self.worktree_around(&planned.path).await? {
            let (git, found) = (self.git(&earlier.repository).await?, earlier.clone());
            if blocking(move || worktrees::reclaim(&git, &found)).await? {
                return Ok(earlier);
            }
            self.discard_worktree(&earlier).await;
        }
        if let Err(error) = self.furnish_new(&planned, None, &nobody()).await {
            self.discard_worktree(&planned).await;
            return Err(error);
        }
        Ok(planned)
    }

    /// Makes a session's worktree again if it was removed, or not set up to the end. It asks git nothing otherwise.
    pub(crate) async fn revive_worktree(&self, session: &Session) -> Result<()> {
        let Some(worktree) = session.worktree.clone() else { return Ok(()) };
        if blocking(move || Ok(worktrees::is_set_up(&worktree))).await? {
            return Ok(());
        }
        self.restore_worktree(&session.id, &nobody()).await.map(drop)
    }
}

fn nobody() -> Watcher {
    let (watcher, mut progress) = mpsc::channel(4);
    tokio::spawn(async move { while progress.recv().await.is_some() {} });
    watcher
}
