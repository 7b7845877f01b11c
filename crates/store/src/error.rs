//! Words SQLite's errors for the user.

use reins_protocol::{ErrorCode, ReinsError};
use rusqlite::ErrorCode as Sqlite;

pub type Fallible<T> = Result<T, StoreError>;

/// Lets `?` take both SQLite's errors and ours.
#[derive(Debug)]
pub struct StoreError(pub ReinsError);

impl From<ReinsError> for StoreError {
    fn from(error: ReinsError) -> Self {
        Self(error)
    }
}

impl From<StoreError> for ReinsError {
    fn from(error: StoreError) -> Self {
        error.0
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error_code() {
            Some(Sqlite::DiskFull) => ReinsError::disk_full(),
            Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked) => {
                ReinsError::new(ErrorCode::DatabaseLocked, "Another program has locked Reins's database")
                    .hint("Close whatever has reins.db open and try again. What was already saved is safe.")
            }
            Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase) => {
                ReinsError::new(ErrorCode::Storage, format!("Reins's database is damaged: {error}"))
                    .hint("Restore reins.db from a backup, or move it aside to start afresh.")
            }
            _ => ReinsError::new(ErrorCode::Storage, format!("Reins's database could not be used: {error}"))
                .hint("Check that its disk has free space and that you may write to it."),
        })
    }
}
