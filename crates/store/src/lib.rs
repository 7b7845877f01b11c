//! What Reins keeps on disk: each session's append-only log in SQLite, its projections, and blobs.
//!
//! [`Store::append`] writes events and updates the projections in one transaction, so a reader never sees one
//! without the other. Any number of processes may open the same home. Every method runs its SQL on a blocking
//! thread.

mod activity;
mod archive;
mod blobs;
mod checkpoints;
mod damage;
mod database;
mod doings;
mod error;
mod files;
mod forks;
mod gates;
mod handoffs;
mod imports;
mod instructions;
mod json;
mod limits;
mod log;
mod long_tasks;
mod material;
mod notes;
mod open;
mod parts;
mod projection;
mod projects;
mod reading;
mod search;
mod sessions;
mod swap;
mod tally;
mod teams;
#[cfg(test)]
mod tests;
mod timeline;
mod tokens;
mod trajectory;
mod undos;
mod upkeep;
mod usage;
mod workflows;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reins_protocol::{ReinsError, Result};
use rusqlite::Transaction;

pub use crate::activity::{Activity, CallTime, OtherActivity};
pub use crate::archive::{ImportedEvent, Log, Logs, StoredBody, StoredEvent, StoredItem};
pub use crate::blobs::blob_of;
use crate::damage::Damage;
use crate::database::Shared;
pub use crate::doings::Doings;
use crate::error::Fallible;
pub use crate::files::lock_file;
pub use crate::forks::{Cut, NewFork};
pub use crate::imports::{Acquaintance, ImportEntries, ImportPart, Imported, LastTurn, Ledger, LedgerTurn};
pub use crate::log::Appended;
pub use crate::long_tasks::{Attached, Book};
pub use crate::material::{Latest, Material};
pub use crate::reading::Stretch;
pub use crate::sessions::{KnownThread, Standing, ThreadName};
pub use crate::undos::{Arrears, SilentRestore, ThreadPoint};
pub use crate::upkeep::Staged;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

/// Whether a write must survive a power cut. Every write survives a crash of Reins.
#[derive(Clone, Copy, PartialEq)]
enum Durability {
    Crash,
    PowerCut,
}

impl Store {
    /// Opens the database in the folder `home`, making or migrating it as needed. If it is damaged, the store still
    /// opens, and what needs the database fails with `database_damaged` until it is restored or begun afresh.
    pub async fn open(home: &Path) -> Result<Self> {
        let home = home.to_owned();
        blocking(move || Ok(Self(Arc::new(Shared::open(&home)?)))).await
    }

    pub fn home(&self) -> &Path {
        &self.0.home
    }

    /// Closes the database, so that another process can move it. The next use opens what is there then.
    pub async fn let_go(&self) {
        let shared = self.0.clone();
        let _ = tokio::task::spawn_blocking(move || shared.detach()).await;
    }

    pub fn is_damaged(&self) -> bool {
        Damage::unresolved(&self.0.home).is_some()
    }

    /// Returns when this process has met a damaged database.
    pub async fn damage_met(&self) {
        let _ = self.0.met_damage.subscribe().wait_for(|met| *met).await;
    }

    /// Whether it has since this was last asked, and the database is damaged still.
    pub fn take_met_damage(&self) -> bool {
        self.0.met_damage.send_replace(false) && self.is_damaged()
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Transaction) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.0.clone();
        blocking(move || shared.with(|database| database.read(query))).await
    }

    async fn write<T: Send + 'static>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Transaction) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.0.clone();
        blocking(move || shared.with(|database| database.write(durability, change))).await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Fallible<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(ReinsError::internal)??)
}

/// A panic rolls its transaction back, so the connection is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
