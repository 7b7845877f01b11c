//! The integrity check, and the repair of what can be made again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use reins_protocol::{BlobId, ProblemKind, Result, SessionId, StorageCheck, StorageProblem, StorageStep};
use rusqlite::{Connection, ffi};

use super::backups::{self, Contents, Zip};
use super::derived::{Replayer, Verdict};
use super::sizes::{index_bytes, title};
use super::{Upkeep, number};
use crate::Store;
use crate::blobs::path_of;
use crate::error::{Fallible, damaged, is_index_damage};
use crate::files::BLOBS;
use crate::forks::LONG_AGO;
use crate::sessions::SessionKey;

const MOST_PROBLEMS: usize = 200;
/// Emptying the index is one step. Past this size it is too long a one for a running turn.
const INDEX_EMPTIED_BESIDE_A_TURN: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub enum Depth {
    Quick,
    /// Also compares each of SQLite's indexes with its table.
    Full,
}

/// What SQLite finds wrong with a file.
#[derive(Default)]
pub struct Faults {
    pub database: Vec<String>,
    /// Of the search index alone, which can be made again.
    pub index: Vec<String>,
}

impl Faults {
    pub fn of(db: &Connection, depth: Depth) -> rusqlite::Result<Self> {
        let mut faults = Self::default();
        let pragma = match depth {
            Depth::Quick => "quick_check",
            Depth::Full => "integrity_check",
        };
        let checked = db.pragma(None, pragma, 10, |row| {
            let line: String = row.get(0)?;
            failed_read(&line).map_or(Ok(()), Err)?;
            match line {
                line if line == "ok" => {}
                line if line.to_lowercase().contains("fts5") => faults.index.push(line),
                line => faults.database.push(line.replace("*** in database main ***\n", "")),
            }
            Ok(())
        });
        match checked {
            Err(error) if is_index_damage(&error) => faults.index.push(error.to_string()),
            checked => checked?,
        }
        Ok(faults)
    }
}

/// SQLite lists a page that the system could not read among the faults, though that says nothing of the file. The
/// exception is what a bad sector gives.
fn failed_read(line: &str) -> Option<rusqlite::Error> {
    let code: i32 = line.split_once("error code=")?.1.lines().next()?.parse().ok()?;
    (code & 0xff == ffi::SQLITE_IOERR && code != ffi::SQLITE_IOERR_CORRUPTFS)
        .then(|| rusqlite::Error::SqliteFailure(ffi::Error::new(code), None))
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlobState {
    Sound,
    Missing,
    Damaged,
}

impl BlobState {
    pub fn of(home: &Path, id: &BlobId) -> Self {
        let Ok(path) = path_of(home, id) else { return Self::Missing };
        match File::open(path).map(|file| hashes_to(file, id)) {
            Ok(true) => Self::Sound,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::Missing,
            _ => Self::Damaged,
        }
    }
}

fn hashes_to(bytes: impl Read, id: &BlobId) -> bool {
    blake3::Hasher::new().update_reader(bytes).is_ok_and(|hasher| hasher.finalize().to_hex().as_str() == id.as_str())
}

impl Store {
    /// Damage to the database itself is not a problem in the list but an error, and sets the database aside.
    pub async fn check(&self, repair: bool) -> Result<StorageCheck> {
        self.upkeep(move |upkeep| {
            let mut checker = Checker { upkeep: &upkeep, repair, found: StorageCheck::default() };
            let index = checker.check_index()?;
            checker.check_sessions(index)?;
            checker.check_blobs()?;
            let mut found = checker.found;
            found.problems.sort_by_key(|problem| problem.repaired);
            found.more = found.problems.len().saturating_sub(MOST_PROBLEMS) as u32;
            found.problems.truncate(MOST_PROBLEMS);
            Ok(found)
        })
        .await
    }
}

impl Upkeep {
    /// Has SQLite check the whole file. A fault outside the search index is damage.
    pub(super) fn index_faults(&self) -> Fallible<Vec<String>> {
        self.report(StorageStep::CheckingDatabase, 0, 0);
        self.shared.with(|database| {
            // A connection of its own has nothing cached, so it reads what is on the disk.
            let Faults { database, index } = Faults::of(&database.connect()?, Depth::Full)?;
            database.first().map_or(Ok(index), |fault| Err(damaged(fault.lines().next().unwrap_or_default())))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Index {
    Readable,
    Broken,
    /// It was broken, and every session must be put in it again.
    Emptied,
}

struct Checker<'a> {
    upkeep: &'a Upkeep,
    repair: bool,
    found: StorageCheck,
}

impl Checker<'_> {
    fn check_index(&mut self) -> Fallible<Index> {
        let upkeep = self.upkeep;
        let strays = "SELECT count(*) FROM search_docsize
                      WHERE id NOT IN (SELECT key FROM items) AND -id NOT IN (SELECT key FROM sessions)";
        let detail = match (upkeep.index_faults()?.into_iter().next(), upkeep.read(|db| Ok(number(db, strays)?))?) {
            (Some(fault), _) => fault,
            (None, 0) => return Ok(Index::Readable),
            (None, strays) => format!("{strays} of its entries belong to nothing"),
        };
        let is_short = upkeep.read(|db| Ok(index_bytes(db)?))? <= INDEX_EMPTIED_BESIDE_A_TURN;
        let repaired = self.repair && (is_short || !upkeep.any_turn_runs()?);
        if repaired {
            upkeep.step(|db| Ok(db.execute("INSERT INTO search (search) VALUES ('delete-all')", [])?))?;
        }
        self.add(ProblemKind::SearchIndex, None, detail, (true, repaired))?;
        Ok(if repaired { Index::Emptied } else { Index::Broken })
    }

    fn check_sessions(&mut self, index: Index) -> Fallible<()> {
        let upkeep = self.upkeep;
        let (sessions, ownerless) = upkeep.read(|db| {
            // A fork that is still being copied differs from its log on purpose.
            let sql = "SELECT key FROM sessions WHERE deleted_at IS NOT 0 AND deleted_at IS NOT ?";
            let keys = super::column::<SessionKey>(db, sql, [LONG_AGO])?;
            let ownerless = "SELECT count(*) FROM events WHERE session NOT IN (SELECT key FROM sessions)";
            Ok((keys, number(db, ownerless)?))
        })?;
        if ownerless > 0 {
            self.add(ProblemKind::Log, None, format!("{ownerless} events belong to no session"), (false, false))?;
        }
        let mut replayer = Replayer::new()?;
        for (done, &session) in sessions.iter().enumerate() {
            upkeep.report(StorageStep::CheckingSessions, done as u64, sessions.len() as u64);
            let Verdict { events, log_fault, tables, repaired, unindexed } =
                replayer.check(upkeep, session, self.repair)?;
            self.found.sessions += 1;
            self.found.events += events;
            if let Some(fault) = log_fault {
                self.add(ProblemKind::Log, Some(session), fault, (false, false))?;
            }
            if !tables.is_empty() {
                let detail = format!("These do not agree with the log: {}", tables.join(", "));
                self.add(ProblemKind::Projection, Some(session), detail, (true, repaired))?;
            }
            let is_unindexed = index == Index::Readable && unindexed > 0;
            if index == Index::Emptied || (self.repair && index == Index::Readable && (repaired || is_unindexed)) {
                upkeep.index_again(session)?;
            }
            if is_unindexed {
                let detail = format!("{unindexed} of its entries are missing or wrong");
                self.add(ProblemKind::SearchIndex, Some(session), detail, (true, self.repair))?;
            }
        }
        Ok(())
    }

    fn check_blobs(&mut self) -> Fallible<()> {
        let (upkeep, home) = (self.upkeep, self.upkeep.home());
        let blobs: Vec<(BlobId, SessionKey)> = upkeep.read(|db| {
            let mut query = db.prepare(
                "SELECT blob, min(session) FROM blob_uses JOIN sessions ON sessions.key = session
                 WHERE deleted_at IS NOT 0 GROUP BY blob",
            )?;
            Ok(query.query_map([], |row| Ok((BlobId(row.get(0)?), row.get(1)?)))?.collect::<Result<_, _>>()?)
        })?;
        self.found.blobs = blobs.len() as u32;
        let mut zips = None;
        for (done, (id, session)) in blobs.iter().enumerate() {
            upkeep.report(StorageStep::CheckingBlobs, done as u64, blobs.len() as u64);
            let (kind, fault) = match BlobState::of(home, id) {
                BlobState::Sound => continue,
                BlobState::Missing => (ProblemKind::BlobMissing, "is missing"),
                BlobState::Damaged => (ProblemKind::BlobDamaged, "does not match its hash"),
            };
            let name = id.as_str().split_at_checked(2).map(|(shard, rest)| format!("{BLOBS}/{shard}/{rest}"));
            let name = name.unwrap_or_else(|| id.to_string());
            let has_it = |zip: &mut Zip| zip.by_name(&name).is_ok_and(|entry| hashes_to(entry, id));
            let source =
                zips.get_or_insert_with(|| zipped_backups(home)).iter_mut().find_map(|zip| has_it(zip).then_some(zip));
            let repairable = source.is_some();
            let repaired = self.repair && source.is_some_and(|zip| put_back(home, zip, &name).is_ok());
            self.add(kind, Some(*session), format!("{name} {fault}"), (repairable, repaired))?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        kind: ProblemKind,
        session: Option<SessionKey>,
        detail: String,
        (repairable, repaired): (bool, bool),
    ) -> Fallible<()> {
        let named = |key| {
            self.upkeep.read(|db| {
                let id = db.query_row("SELECT id FROM sessions WHERE key = ?", [key], |row| row.get(0))?;
                Ok((SessionId(id), title(db, key)?))
            })
        };
        let (session, title) = session.map(named).transpose()?.unzip();
        self.found.problems.push(StorageProblem { kind, session, title, detail, repairable, repaired });
        Ok(())
    }
}

fn zipped_backups(home: &Path) -> Vec<Zip> {
    let zip = |path: String| match backups::inspect(home, Path::new(&path)) {
        Ok((_, Contents::Zip(zip))) => Some(zip),
        _ => None,
    };
    backups::list(home).into_iter().filter_map(|backup| zip(backup.path)).collect()
}

/// The name is that of a blob whose hash has been checked.
fn put_back(home: &Path, zip: &mut Zip, name: &str) -> io::Result<()> {
    let path = home.join(name);
    let folder = path.parent().unwrap_or(home);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut zip.by_name(name)?, &mut file)?;
    file.as_file().sync_data()?;
    reins_disk::replace(file, &path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_the_system_failed_is_no_fault_of_the_file() {
        let line =
            |code| format!("*** in database main ***\nTree 2 page 7: unable to get the page. error code={code}\nMore");
        let codes = [ffi::SQLITE_IOERR_READ, ffi::SQLITE_IOERR_CORRUPTFS, ffi::SQLITE_CORRUPT];
        assert_eq!(codes.map(|code| failed_read(&line(code)).is_some()), [true, false, false]);
    }
}
