//! Ends what runs in a worktree, in every process of the home, and keeps it out meanwhile.
//!
//! A session is kept out by its own lock. Anything else, such as a terminal, shares the worktree's lock while it runs.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reins_protocol::*;
use reins_store::lock_file;
use reins_workspace::worktrees::{failure, id_of};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::time::{Instant, sleep};

use crate::Kernel;
use crate::peers::News;
use crate::session_lock::SessionLock;

const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(50);

/// The paths of worktrees that are to be left.
pub struct Evictions(broadcast::Sender<String>);

impl Default for Evictions {
    fn default() -> Self {
        Self(broadcast::Sender::new(16))
    }
}

/// Hold it for as long as a process runs in the folder.
pub struct Occupancy(Option<(File, String, broadcast::Receiver<String>)>);

impl Occupancy {
    /// Returns when the process must end, which outside a worktree is never.
    pub async fn evicted(&mut self) {
        if let Some((_lock, path, evictions)) = &mut self.0 {
            loop {
                match evictions.recv().await {
                    Ok(evicted) if evicted == *path => return,
                    Err(RecvError::Closed) => break,
                    // One that was missed is sent again.
                    _ => {}
                }
            }
        }
        std::future::pending().await
    }
}

/// While it lives, nothing of ours runs in the worktree.
pub(super) struct Vacancy {
    _lock: File,
    lock_path: PathBuf,
    _sessions: Vec<SessionLock>,
}

impl Vacancy {
    pub fn end_for_good(self) {
        let _ = fs::remove_file(&self.lock_path);
    }
}

impl Kernel {
    pub(crate) async fn occupy(&self, folder: &Path) -> Result<Occupancy> {
        match self.worktree_around(folder).await? {
            Some(worktree) => self.occupy_worktree(&worktree).await,
            None => Ok(Occupancy(None)),
        }
    }

    pub(super) async fn occupy_worktree(&self, worktree: &Worktree) -> Result<Occupancy> {
        // Or else another process could not ask this one to leave.
        self.join_peers().await?;
        let (lock, evictions) = (self.worktree_lock(worktree)?.0, self.shared.evictions.0.subscribe());
        match lock.try_lock_shared() {
            Ok(()) => Ok(Occupancy(Some((lock, worktree.path.clone(), evictions)))),
            Err(TryLockError::WouldBlock) => Err(failure("The worktree is being removed")),
            Err(TryLockError::Error(error)) => Err(ReinsError::io("lock the worktree", &error)),
        }
    }

    pub(super) async fn vacate(&self, worktree: &Worktree) -> Result<Vacancy> {
        let (lock, lock_path) = self.worktree_lock(worktree)?;
        let (give_up, mut held) = (Instant::now() + PATIENCE, Vec::<(SessionId, SessionLock)>::new());
        let mut locked = false;
        loop {
            locked = locked || lock.try_lock().is_ok();
            // Read each time, since a session that is ending may just have started a subagent.
            let mut running = Vec::new();
            for Session { id, .. } in self.store().sessions_in(worktree).await? {
                if held.iter().all(|(ours, _)| *ours != id) {
                    match self.try_lock_session(&id)? {
                        Some(lock) => held.push((id, lock)),
                        None => running.push(id),
                    }
                }
            }
            if locked && running.is_empty() {
                return Ok(Vacancy {
                    _lock: lock,
                    lock_path,
                    _sessions: held.into_iter().map(|(_, lock)| lock).collect(),
                });
            }
            if Instant::now() > give_up {
                return Err(ReinsError::new(ErrorCode::Busy, "Something in the worktree has not ended")
                    .hint("Try again, or end the other Reins window or command."));
            }
            self.leave_worktree(worktree.path.clone(), &running).await;
            self.shared.peers.announce(News::Vacate { path: worktree.path.clone(), sessions: running }).await;
            sleep(POLL).await;
        }
    }

    /// Begins to end what this process runs there.
    pub(crate) async fn leave_worktree(&self, path: String, sessions: &[SessionId]) {
        let _ = self.shared.evictions.0.send(path);
        for id in sessions {
            if let Some(live) = self.shared.live.get(id).await {
                live.dismiss();
            }
        }
    }

    fn worktree_lock(&self, worktree: &Worktree) -> Result<(File, PathBuf)> {
        let path = self.shared.options.home.join(format!("run/worktree-{}.lock", id_of(worktree)));
        Ok((lock_file(&path).map_err(|error| ReinsError::io("lock the worktree", &error))?, path))
    }
}
