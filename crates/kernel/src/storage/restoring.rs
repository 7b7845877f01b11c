//! Replacing the database while several processes use it.
//!
//! An actor numbers events from what it read when it started, so none may outlive a restore. Each holds a shared lock
//! on `run/actors.lock`; a restore holds it alone, which shows that none runs and keeps any from starting.

use std::fs::{File, TryLockError};

use reins_protocol::*;
use reins_store::lock_file;
use tokio::time::{Instant, sleep};

use super::{RELEASE_PATIENCE, RELEASE_POLL};
use crate::Kernel;
use crate::peers::News;

impl Kernel {
    pub async fn storage_restore(&self, path: Option<String>) -> Result<Restored> {
        // Also before the backup is unpacked, which can take a minute.
        self.require_rest().await?;
        let staged = self.store().stage(path.map(|path| self.absolute(&path)).transpose()?).await?;
        let no_actors = self.close_all_actors().await?;
        let progress = self.thread_progress().await?;
        let restored = staged.put_in_place(self.asker()).await?;
        if let Err(error) = self.remove_threads_changed_since(&progress).await {
            tracing::warn!(%error, "a thread that knows of later turns was left");
        }
        drop(no_actors);
        // The backup may have been taken during a turn.
        self.recover_abandoned().await;
        self.announce(Change::Replaced { restored: true }).await;
        Ok(restored)
    }

    pub async fn storage_start_empty(&self) -> Result<String> {
        let set_aside = self.store().start_empty(self.asker());
        // A sound database is refused, and then no session need close for it.
        let _no_actors = if self.store().is_damaged() { Some(self.close_all_actors().await?) } else { None };
        let folder = set_aside.await?;
        self.announce(Change::Replaced { restored: false }).await;
        Ok(folder)
    }

    /// What an actor holds for as long as it runs.
    pub(crate) fn admit_actor(&self) -> Result<File> {
        let gate = self.actors_lock()?;
        match gate.try_lock_shared() {
            Ok(()) => Ok(gate),
            Err(TryLockError::Error(error)) => Err(ReinsError::io("lock the session", &error)),
            Err(TryLockError::WouldBlock) => Err(ReinsError::new(ErrorCode::StorageBusy, "A backup is being restored")
                .hint("Try again when that has ended.")),
        }
    }

    async fn close_all_actors(&self) -> Result<File> {
        let (gate, give_up) = (self.actors_lock()?, Instant::now() + RELEASE_PATIENCE);
        while Instant::now() < give_up {
            if gate.try_lock().is_ok() {
                return Ok(gate);
            }
            self.require_rest().await?;
            self.ask_to_release(None).await;
            sleep(RELEASE_POLL).await;
        }
        Err(ReinsError::new(ErrorCode::StorageBusy, "Another Reins window or command does not give up its session")
            .hint("End it, and try again. Nothing was changed."))
    }

    async fn require_rest(&self) -> Result<()> {
        self.recover_abandoned().await;
        // A damaged database cannot say, and no turn gets far on one.
        let Some(id) = self.store().unsettled_sessions().await.unwrap_or_default().pop() else { return Ok(()) };
        let title = self.store().session(&id).await?.title;
        Err(ReinsError::new(ErrorCode::Busy, format!("A turn or a background job is running in “{title}” ({id})"))
            .hint("Wait for it to end, or stop it, and restore then. Nothing was changed."))
    }

    fn actors_lock(&self) -> Result<File> {
        lock_file(&self.shared.options.home.join("run/actors.lock"))
            .map_err(|error| ReinsError::io("lock the sessions", &error))
    }

    /// Asks the other processes to close the database, from a thread that blocks.
    fn asker(&self) -> impl Fn() + Send + 'static {
        let (kernel, runtime) = (self.clone(), tokio::runtime::Handle::current());
        move || {
            let kernel = kernel.clone();
            runtime.spawn(async move { kernel.shared.peers.announce(News::LetGo).await });
        }
    }
}
