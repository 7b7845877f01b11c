//! Erasing sessions now, and when their time in the bin is over.

use reins_protocol::*;
use tokio::time::{Instant, sleep};

use super::{RELEASE_PATIENCE, RELEASE_POLL};
use crate::Kernel;
use crate::routing::not_here;
use crate::session_lock::SessionLock;

/// Each lock is an open file.
const LOCKS_AT_ONCE: usize = 64;

impl Kernel {
    pub async fn session_erase(&self, session: SessionId) -> Result<Erased> {
        if self.store().session(&session).await?.deleted_at.is_none() {
            self.session_mark(session.clone(), Mark::Deleted, true).await?;
        }
        self.store().erase(self.condemn(vec![session]).await?).await
    }

    pub async fn storage_empty_bin(&self) -> Result<Erased> {
        let bin = self.store().deleted_before(Timestamp::MAX).await?;
        self.store().erase(self.condemn(bin).await?).await
    }

    /// Also finishes an erasure that was cut off.
    pub(crate) async fn erase_expired(&self) -> Result<()> {
        let expired = self.store().deleted_before(restore_horizon() - self.doubted_time().await?).await?;
        if !expired.is_empty() || self.store().has_condemned().await? {
            self.condemn(expired).await?;
            self.store().erase_condemned().await?;
        }
        Ok(())
    }

    async fn condemn(&self, mut sessions: Vec<SessionId>) -> Result<Vec<SessionId>> {
        // A child that was started as its parent was deleted, or restored by itself, is not in the bin yet.
        for child in self.store().children(sessions.clone()).await? {
            if child.deleted_at.is_none() {
                self.mark_one(&child.id, Mark::Deleted, true).await?;
            }
            if !sessions.contains(&child.id) {
                sessions.push(child.id);
            }
        }
        let mut condemned = Vec::new();
        for some in sessions.chunks(LOCKS_AT_ONCE) {
            let mut locks = Vec::new();
            for session in some {
                locks.push(self.take_from_its_actor(session).await?);
                if let Err(error) = self.leave_task(session).await {
                    tracing::warn!(%session, %error, "its long task was not told of its erasure");
                }
            }
            let sessions = self.store().condemn(some.to_vec()).await?;
            condemned.extend_from_slice(&sessions);
            self.announce(Change::Erased { sessions }).await;
        }
        self.erase_browsers_of(&condemned).await;
        self.erase_snapshots(condemned.clone()).await;
        self.erase_memory_of(condemned.clone()).await;
        self.erase_stray_threads().await?;
        Ok(condemned)
    }

    pub(crate) async fn take_from_its_actor(&self, session: &SessionId) -> Result<SessionLock> {
        let give_up = Instant::now() + RELEASE_PATIENCE;
        while Instant::now() < give_up {
            if let Some(lock) = self.try_lock_session(session)? {
                return Ok(lock);
            }
            self.ask_to_release(Some(vec![session.clone()])).await;
            sleep(RELEASE_POLL).await;
        }
        Err(not_here())
    }
}
