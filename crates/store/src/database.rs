//! This process's connections to the database. It can let go of them, so that another process may move the file,
//! and opens them again when they are next needed.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, TryLockError};

use reins_protocol::{ErrorCode, ReinsError, StorageProgress};
use rusqlite::{Connection, Transaction, TransactionBehavior};
use tokio::sync::watch;

use crate::damage::{self, Damage};
use crate::error::Fallible;
use crate::upkeep::{Depth, Faults};
use crate::{Durability, lock, open};

/// Each keeps a page cache of its own.
const IDLE_READERS: usize = 3;

pub struct Shared {
    pub home: PathBuf,
    attached: Mutex<Option<Arc<Database>>>,
    /// Whether this process has met damage that the others have yet to be told of.
    pub met_damage: watch::Sender<bool>,
    pub progress: watch::Sender<Option<StorageProgress>>,
}

pub struct Database {
    home: PathBuf,
    // Fields drop in order, and the last connection to close folds the write-ahead log into the database.
    readers: Mutex<Vec<Connection>>,
    pub writer: Mutex<Connection>,
    /// Held shared, which keeps other processes from migrating, moving or replacing the file under us.
    _in_use: File,
}

impl Shared {
    /// A damaged database is no error here: each use of it is one, and a backup can still be restored. Nor
    /// is a full disk, so a window that opened on one works as soon as there is room.
    pub fn open(home: &Path) -> Fallible<Self> {
        let shared = Self {
            home: home.to_owned(),
            attached: Mutex::default(),
            met_damage: watch::Sender::new(false),
            progress: watch::Sender::new(None),
        };
        match shared.attach() {
            Ok(_) => {}
            Err(error) if error.0.code == ErrorCode::DatabaseDamaged => drop(shared.met_damage.send_replace(true)),
            Err(error) if error.0.code == ErrorCode::DiskFull => {}
            Err(error) => return Err(error),
        }
        Ok(shared)
    }

    pub fn attach(&self) -> Fallible<Arc<Database>> {
        let mut attached = lock(&self.attached);
        if let Some(database) = &*attached {
            return Ok(database.clone());
        }
        let (writer, in_use) = open::open(&self.home, open::MIGRATIONS)?;
        let home = self.home.clone();
        let database = Database { home, readers: Mutex::default(), writer: Mutex::new(writer), _in_use: in_use };
        Ok(attached.insert(Arc::new(database)).clone())
    }

    /// The connections close once what uses them now has ended. It never waits, since the thread in `attach` may be
    /// waiting for our caller; so ask again until the home is free.
    pub fn detach(&self) {
        let _database = match self.attached.try_lock() {
            Ok(mut attached) => attached.take(),
            Err(TryLockError::Poisoned(attached)) => attached.into_inner().take(),
            Err(TryLockError::WouldBlock) => None,
        };
    }

    /// All use of the database passes through here, so that damage is noticed wherever it is met.
    pub fn with<T>(&self, work: impl FnOnce(&Database) -> Fallible<T>) -> Fallible<T> {
        let database = self.attach()?;
        match work(&database) {
            Err(error) if error.0.code == ErrorCode::DatabaseDamaged => {
                if !database.proves_damaged() {
                    // Its connections may remember what they misread.
                    lock(&self.attached).take();
                    return Err(misread(&error.0).into());
                }
                // While we still hold the file, or else the blame could fall on one that has since replaced it.
                if Damage::record(&self.home, &error.0.message).is_err() {
                    return Err(error);
                }
                lock(&self.attached).take();
                drop(database);
                self.met_damage.send_replace(true);
                // Opening sets it aside, and says where.
                Err(self.attach().err().unwrap_or(error))
            }
            outcome => outcome,
        }
    }
}

fn misread(cause: &ReinsError) -> ReinsError {
    tracing::warn!(%cause, "a second look at the database found no damage");
    ReinsError::new(ErrorCode::Storage, "Reins's database could not be read just now")
        .hint("Try again. If it keeps happening, check the disk, and run `reins storage check`.")
}

impl Database {
    /// SQLite says "malformed" of a read that the disk failed too, and the error may be of another file altogether.
    /// So only what a new connection finds again counts.
    fn proves_damaged(&self) -> bool {
        match self.connect().and_then(|db| Ok(Faults::of(&db, Depth::Full)?)) {
            Ok(faults) => !faults.database.is_empty(),
            Err(error) => error.0.code == ErrorCode::DatabaseDamaged,
        }
    }

    /// A connection of the caller's own.
    pub fn connect(&self) -> Fallible<Connection> {
        damage::require_file(&self.home)?;
        open::connect(&self.home)
    }

    pub fn read<T>(&self, query: impl FnOnce(&Transaction) -> Fallible<T>) -> Fallible<T> {
        let idle = lock(&self.readers).pop();
        let mut connection = idle.map_or_else(|| self.connect(), Ok)?;
        let found = query(&connection.transaction()?);
        let mut readers = lock(&self.readers);
        if readers.len() < IDLE_READERS {
            readers.push(connection);
        }
        found
    }

    pub fn write<T>(&self, durability: Durability, change: impl FnOnce(&Transaction) -> Fallible<T>) -> Fallible<T> {
        let mut connection = lock(&self.writer);
        let synchronous = if durability == Durability::PowerCut { "FULL" } else { "NORMAL" };
        connection.pragma_update(None, "synchronous", synchronous)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let outcome = change(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if Damage::unresolved(&self.home).is_some() {
            for connection in lock(&self.readers).iter().chain([&*lock(&self.writer)]) {
                let _ = open::write_back_on_close(connection, false);
            }
        }
    }
}
