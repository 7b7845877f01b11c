//! Words SQLite's errors for the user.

use std::fmt::Display;
use std::io;
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError};
use rusqlite::ErrorCode as Sqlite;
use rusqlite::ffi::SQLITE_IOERR_SHMSIZE;

pub type Fallible<T> = Result<T, StoreError>;

/// Lets `?` take both SQLite's errors and ours.
#[derive(Debug)]
pub struct StoreError(pub ReinsError);

/// From the database in use, this error sets it aside: see `damage`.
pub fn damaged(cause: impl Display) -> StoreError {
    ReinsError::new(ErrorCode::DatabaseDamaged, format!("Reins's database is damaged: {cause}")).into()
}

/// Whether the fault is in what FTS5 keeps in its tables, and not in the file.
pub fn is_index_damage(error: &rusqlite::Error) -> bool {
    error.sqlite_error().is_some_and(|error| error.extended_code == rusqlite::ffi::SQLITE_CORRUPT_VTAB)
}

/// Words an error from the file system, met while `doing` something such as "write" to a path.
pub fn failed<'a>(doing: &'a str, path: &'a Path) -> impl Fn(io::Error) -> StoreError + Copy + 'a {
    move |error| ReinsError::io(format_args!("{doing} {}", path.display()), &error).into()
}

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
            // This is how a full disk shows to the first process that opens the database.
            _ if error.sqlite_error().is_some_and(|error| error.extended_code == SQLITE_IOERR_SHMSIZE) => {
                ReinsError::disk_full()
            }
            Some(Sqlite::ReadOnly) => ReinsError::read_only("write to Reins's database"),
            Some(Sqlite::DatabaseBusy | Sqlite::DatabaseLocked) => {
                ReinsError::new(ErrorCode::DatabaseLocked, "Another program has locked Reins's database")
                    .hint("Close whatever has reins.db open and try again. What was already saved is safe.")
            }
            _ if is_index_damage(&error) => {
                ReinsError::new(ErrorCode::Storage, format!("The search index is damaged: {error}"))
                    .hint("`reins storage check --repair`, or Settings → Storage, makes it again. No session is lost.")
            }
            Some(Sqlite::DatabaseCorrupt | Sqlite::NotADatabase) => damaged(error).0,
            _ => ReinsError::new(ErrorCode::Storage, format!("Reins's database could not be used: {error}"))
                .hint("Check that its disk has free space and that you may write to it."),
        })
    }
}
