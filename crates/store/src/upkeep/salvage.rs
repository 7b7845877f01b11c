//! Makes a sound database from what can still be read of one that was set aside. That one is only copied.
//!
//! Most pages hold what is derived from the logs, and their loss costs nothing. A log is kept up to its first event
//! that cannot be read.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{Backup, ErrorCode, ReinsError, SessionId, SetAside, StorageStep};
use rusqlite::{Connection, Row};
use rusqlite_migration::Migrations;

use super::backups::{self, too_new};
use super::derived::replay;
use super::restore::{copy_bare, make_ready};
use super::{Upkeep, number};
use crate::damage;
use crate::error::{Fallible, failed};
use crate::files::DATABASE;
use crate::forks::LONG_AGO;
use crate::open::MIGRATIONS;
use crate::sessions::SessionKey;

/// What no log gives back: how far the sessions that are whole were imported, and the threads of erased ones. A thread
/// whose imported session is lost is left out, so that it can be imported again.
const KNOWN_THREADS: [&str; 2] = [
    "INSERT INTO staged.imports SELECT * FROM main.imports
     WHERE made IN (SELECT saved.key FROM staged.sessions AS saved JOIN main.sessions AS was USING (key, head))",
    "INSERT OR IGNORE INTO staged.own_threads SELECT * FROM main.own_threads WHERE (harness, thread) NOT IN (
     SELECT harness, thread FROM main.imports JOIN main.sessions ON key = made WHERE deleted_at IS NOT 0)",
];

impl Upkeep {
    /// The damaged database that a path names, by its folder or its file.
    pub(super) fn set_aside_at(&self, path: &Path) -> Option<SetAside> {
        let path = fs::canonicalize(path).ok()?;
        let is_named = |folder: PathBuf| folder == path || folder.join(DATABASE) == path;
        damage::set_aside(self.home()).into_iter().find(|folder| fs::canonicalize(&folder.path).is_ok_and(is_named))
    }

    /// Stages it as a backup would be.
    pub(super) fn salvage(&self, set_aside: SetAside) -> Fallible<(PathBuf, Backup)> {
        let (source, copy) = (Path::new(&set_aside.path).join(DATABASE), self.scratch("damaged")?);
        self.report(StorageStep::Copying, 0, 0);
        copy_bare(&source, &copy).map_err(failed("copy", &source))?;
        let damaged = Connection::open(copy.join(DATABASE))?;
        // This has SQLite read a file that was cut short, and pass over what it cannot parse of the schema.
        damaged.execute_batch("PRAGMA writable_schema = ON")?;
        if number(&damaged, "PRAGMA user_version").is_ok_and(|version| version as usize > MIGRATIONS.len()) {
            return Err(too_new(&source));
        }

        let folder = self.scratch("staged")?;
        let staged = folder.join(DATABASE);
        if self.copy_logs(&damaged, &staged, set_aside.at)? == 0 {
            let error = ReinsError::invalid(format!("No session can be read from {}", source.display()));
            return Err(error.hint("Restore a backup, or start empty. Nothing was changed.").into());
        }
        damaged.execute("ATTACH ? AS staged", [staged.to_string_lossy()])?;
        for table in ["projects", "notes", "long_tasks", "task_sessions"] {
            let _ = damaged.execute(&format!("INSERT INTO staged.{table} SELECT * FROM main.{table}"), []);
        }
        for sql in KNOWN_THREADS {
            let _ = damaged.execute(sql, []);
        }
        drop(damaged);
        make_ready(&staged, &source, MIGRATIONS)?;
        let from = Backup { path: set_aside.path, at: set_aside.at, ..backups::describe(self.home(), &staged) };
        Ok((folder, from))
    }

    /// Returns how many there were. `at` sets the ids that it must invent apart from any others.
    fn copy_logs(&self, damaged: &Connection, staged: &Path, at: i64) -> Fallible<u32> {
        let invent = |key: SessionKey| (key, Some(format!("salvaged-{at}-{key}")));
        let mut sessions = BTreeMap::new();
        sessions.extend(readable(damaged, "SELECT DISTINCT session FROM events", |row| row.get(0).map(invent)));
        // One that was being erased gets no id, and stays erased. So does half a fork.
        let known = format!("SELECT key, iif(deleted_at IN (0, {LONG_AGO}), NULL, id) FROM sessions");
        sessions.extend(readable(damaged, &known, |row| Ok((row.get(0)?, row.get(1)?))));

        let mut db = Connection::open(staged)?;
        db.set_prepared_statement_cache_capacity(96);
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF")?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut db).map_err(ReinsError::internal)?;
        let (mut copied, total) = (0, sessions.len() as u64);
        for (key, id) in sessions.into_iter().filter_map(|(key, id)| Some((key, SessionId(id?)))) {
            self.report(StorageStep::CheckingSessions, copied.into(), total);
            let session = db.transaction()?;
            match replay(damaged, &session, key, id.clone()) {
                Ok((head, fault)) => {
                    if let Some(fault) = fault {
                        tracing::warn!(%id, fault, "a salvaged session ends early");
                    }
                    if head > 0 {
                        session.commit()?;
                        copied += 1;
                    }
                }
                Err(error) if error.0.code == ErrorCode::DiskFull => return Err(error),
                Err(error) => tracing::warn!(%id, error = %error.0, "a session could not be salvaged"),
            }
        }
        Ok(copied)
    }
}

/// A query's rows, up to the first that cannot be read.
fn readable<T>(db: &Connection, sql: &str, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Vec<T> {
    let rows = db.prepare(sql).and_then(|mut query| Ok(query.query_map([], read)?.map_while(Result::ok).collect()));
    rows.unwrap_or_default()
}
