//! What Reins keeps on disk: each session's append-only log in SQLite, its projections, and blobs.
//!
//! [`Store::append`] writes events and updates the projections in one transaction, so a reader never sees one
//! without the other. Any number of processes may open the same home. Every method runs its SQL on a blocking
//! thread.

mod blobs;
mod error;
mod json;
mod limits;
mod log;
mod notes;
mod open;
mod orphans;
mod parts;
mod projection;
mod projects;
mod purge;
mod search;
mod sessions;
#[cfg(test)]
mod tests;
mod timeline;
mod tokens;
mod usage;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use reins_protocol::{ReinsError, Result};
use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use crate::blobs::blob_of;
use crate::error::Fallible;
pub use crate::log::Appended;
pub use crate::sessions::{KnownThread, Standing};

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    home: PathBuf,
    // Fields drop in order, and the last connection to close folds the write-ahead log into the database.
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    /// Held shared for as long as the store is open, which keeps a newer Reins from migrating it under us.
    _in_use: File,
}

/// Whether a write must survive a power cut. Every write survives a crash of Reins.
#[derive(Clone, Copy, PartialEq)]
enum Durability {
    Crash,
    PowerCut,
}

/// Each keeps a page cache of its own.
const IDLE_READERS: usize = 3;

impl Store {
    /// Opens the database in the folder `home`, making or migrating it as needed.
    pub async fn open(home: &Path) -> Result<Self> {
        let home = home.to_owned();
        blocking(move || {
            let (writer, in_use) = open::open(&home, open::MIGRATIONS)?;
            Ok(Self(Arc::new(Shared { home, readers: Mutex::default(), writer: Mutex::new(writer), _in_use: in_use })))
        })
        .await
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Transaction) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.0.clone();
        blocking(move || {
            let idle = lock(&shared.readers).pop();
            let mut connection = idle.map_or_else(|| open::connect(&shared.home), Ok)?;
            let found = query(&connection.transaction()?);
            let mut readers = lock(&shared.readers);
            if readers.len() < IDLE_READERS {
                readers.push(connection);
            }
            found
        })
        .await
    }

    async fn write<T: Send + 'static>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Transaction) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.0.clone();
        blocking(move || {
            let mut connection = lock(&shared.writer);
            let synchronous = if durability == Durability::PowerCut { "FULL" } else { "NORMAL" };
            connection.pragma_update(None, "synchronous", synchronous)?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = change(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        })
        .await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Fallible<T> + Send + 'static) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(ReinsError::internal)??)
}

/// A panic rolls its transaction back, so the connection is still sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
