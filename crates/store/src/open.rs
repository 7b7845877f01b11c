//! Opening the database, and bringing an older one up to date.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use reins_protocol::{ErrorCode, ReinsError, now};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use crate::error::{Fallible, StoreError};

/// A database's version is the number of these that it has had. A released one is never edited.
pub const MIGRATIONS: &[M] = &[M::up(include_str!("../migrations/001-log.sql"))];

/// Our own writes take milliseconds, so a longer wait means that another program holds the lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(4);

pub fn connect(home: &Path) -> Fallible<Connection> {
    let connection = Connection::open(home.join("reins.db"))?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(48);
    Ok(connection)
}

/// Returns the connection for writing, and the lock that marks the home as in use.
pub fn open(home: &Path, migrations: &[M]) -> Fallible<(Connection, File)> {
    let failed = |error| ReinsError::io(format_args!("lock {}", home.display()), &error);
    let lock_file = |name| File::options().create(true).write(true).truncate(false).open(home.join(name));
    // Processes that start together take turns here, so that one makes the database and the others find it made.
    let opening = lock_file("opening.lock").map_err(failed)?;
    opening.lock().map_err(failed)?;

    let mut connection = connect(home)?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > migrations.len() {
        return Err(too_new(home, version, migrations.len()));
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    // Both keep the write-ahead log to about a megabyte. It stays on disk while any Reins is open.
    connection.pragma_update(None, "wal_autocheckpoint", 256)?;
    // Or else an erased session could still be read from the free pages.
    connection.pragma_update(None, "secure_delete", true)?;
    connection.pragma_update(None, "journal_size_limit", 1 << 20)?;
    if (version as usize) < migrations.len() {
        let alone = lock_file("in-use.lock").map_err(failed)?;
        alone.try_lock().map_err(|_| {
            ReinsError::new(ErrorCode::DatabaseLocked, "An older Reins is using data that this one must upgrade")
                .hint("Close every other Reins window and command, then start this one again.")
        })?;
        migrate(home, &mut connection, migrations, version as usize)?;
    }
    let in_use = lock_file("in-use.lock").map_err(failed)?;
    in_use.lock_shared().map_err(failed)?;
    Ok((connection, in_use))
}

fn migrate(home: &Path, connection: &mut Connection, migrations: &[M], from: usize) -> Fallible<()> {
    for version in from..migrations.len() {
        if from > 0 {
            back_up(home, connection, version)?;
        }
        Migrations::from_slice(migrations).to_version(connection, version + 1).map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => StoreError::from(err),
            other => ReinsError::internal(other).into(),
        })?;
    }
    Ok(())
}

fn back_up(home: &Path, connection: &Connection, version: usize) -> Fallible<()> {
    let folder = home.join("backups");
    let failed = |error| ReinsError::io(format_args!("write a backup in {}", folder.display()), &error);
    fs::create_dir_all(&folder).map_err(failed)?;
    // A copy that was cut short never gets a backup's name.
    let copy = tempfile::NamedTempFile::new_in(&folder).map_err(failed)?.into_temp_path();
    connection.backup(rusqlite::MAIN_DB, &copy, None::<fn(_)>)?;
    copy.persist(folder.join(format!("reins-v{version}-{}.db", now()))).map_err(|error| failed(error.error))?;
    Ok(())
}

fn too_new(home: &Path, found: u32, known: usize) -> StoreError {
    let message = format!(
        "The data in {} was written by a newer Reins (format {found}; this one reads up to {known})",
        home.display()
    );
    ReinsError::new(ErrorCode::DatabaseTooNew, message)
        .hint("Update Reins, or set REINS_HOME to another folder. Nothing was changed.")
        .into()
}
