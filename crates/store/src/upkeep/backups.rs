//! What a backup is, and which ones there are.
//!
//! A backup is a zip with the home's own layout, and two more entries that describe it. A bare database counts too.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use reins_protocol::{Backup, BackupReason, Backups, ErrorCode, ReinsError, Result, SessionId, Timestamp};
use rusqlite::{Connection, OpenFlags};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::ZipArchive;

use super::{Upkeep, column, number};
use crate::damage::{self, Damage};
use crate::error::{Fallible, StoreError, failed};
use crate::files::{self, BACKUPS, DATABASE};
use crate::{Store, blocking, open};

pub const FORMAT: u32 = 1;
pub const MANIFEST: &str = "backup.json";
/// The ids of its sessions, so that an erasure can name the backups that hold one.
pub const SESSIONS: &str = "sessions.json";
/// In the backups folder: the paths of those that were saved elsewhere. Not in the database, which may be the loss.
const ELSEWHERE: &str = "elsewhere.json";
const MAX_DESCRIPTION_BYTES: u64 = 64 << 20;

pub type Zip = ZipArchive<BufReader<File>>;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The database's version.
    pub schema: u32,
    pub reason: BackupReason,
    pub at: Timestamp,
    pub sessions: u32,
}

pub enum Contents {
    Zip(Zip),
    Database,
}

impl Store {
    /// It works while the database is damaged.
    pub async fn backups(&self) -> Result<Backups> {
        let home = self.0.home.clone();
        blocking(move || Ok(Backups { backups: list(&home), set_aside: damage::set_aside(&home) })).await
    }

    /// Removes a backup, or a database that was set aside. Only what [`Self::backups`] lists can be named.
    pub async fn remove_backup(&self, path: PathBuf) -> Result<()> {
        self.upkeep(move |upkeep| {
            let home = upkeep.home();
            if let Some(damage) = Damage::unresolved(home) {
                return Err(damage.error(home));
            }
            let set_aside = damage::set_aside(home).into_iter().map(|folder| PathBuf::from(folder.path));
            let wanted = fs::canonicalize(&path).ok();
            let is_wanted = |listed: &PathBuf| wanted.is_some() && fs::canonicalize(listed).ok() == wanted;
            let listed = paths(home).into_iter().chain(set_aside).find(is_wanted).ok_or_else(|| {
                ReinsError::new(ErrorCode::NotFound, format!("{} is not among the backups", path.display()))
                    .hint("`reins storage backups` lists them.")
            })?;
            files::remove(&listed).map_err(failed("remove", &listed))
        })
        .await
    }
}

impl Upkeep {
    /// The backups that hold one of these sessions, and whatever cannot be read and so may.
    pub(super) fn copies_of(&self, sessions: &[SessionId]) -> Vec<String> {
        if sessions.is_empty() {
            return Vec::new();
        }
        let backups = list(self.home()).into_iter().filter(|backup| may_hold(self.home(), backup, sessions));
        let set_aside = damage::set_aside(self.home()).into_iter().map(|folder| folder.path);
        backups.map(|backup| backup.path).chain(set_aside).collect()
    }
}

/// The newest first.
pub fn list(home: &Path) -> Vec<Backup> {
    let mut backups: Vec<_> = paths(home).iter().map(|path| describe(home, path)).collect();
    backups.sort_by_key(|backup| std::cmp::Reverse(backup.at));
    backups
}

pub fn may_hold(home: &Path, backup: &Backup, sessions: &[SessionId]) -> bool {
    let path = Path::new(&backup.path);
    let held: Option<HashSet<String>> = match inspect(home, path) {
        Ok((_, Contents::Zip(mut zip))) => entry(&mut zip, SESSIONS).ok(),
        Ok((_, Contents::Database)) => read_only(path).and_then(|db| session_ids(&db)).ok().map(HashSet::from_iter),
        Err(_) => None,
    };
    held.is_none_or(|held| sessions.iter().any(|session| held.contains(session.as_str())))
}

pub fn session_ids(db: &Connection) -> rusqlite::Result<Vec<String>> {
    column(db, "SELECT id FROM sessions", [])
}

pub fn describe(home: &Path, path: &Path) -> Backup {
    let inspected = inspect(home, path);
    let problem = inspected.as_ref().err().map(|error| error.0.message.clone());
    let (at, reason, sessions) = match inspected {
        Ok((manifest, _)) => (manifest.at, manifest.reason, manifest.sessions),
        Err(_) => (modified(path), BackupReason::Manual, 0),
    };
    let bytes = fs::metadata(path).map_or(0, |file| file.len());
    Backup { path: path.to_string_lossy().into_owned(), at, bytes, reason, sessions, problem }
}

/// Reads what a backup says of itself, and refuses one that this build cannot restore.
pub fn inspect(home: &Path, path: &Path) -> Fallible<(Manifest, Contents)> {
    if is_of_live_database(home, path) {
        return Err(ReinsError::invalid(format!("{} is the database in use, not a backup", path.display())).into());
    }
    if !path.is_file() {
        let error = ReinsError::new(ErrorCode::NotFound, format!("There is no backup file {}", path.display()));
        return Err(error.hint("`reins storage backups` lists those that Reins knows of.").into());
    }
    let mut start = Vec::new();
    let mut file = File::open(path).map_err(failed("read", path))?;
    (&mut file).take(16).read_to_end(&mut start).map_err(failed("read", path))?;
    let (manifest, contents) = if start == b"SQLite format 3\0" {
        (bare_manifest(path).map_err(|error| unusable(path, error))?, Contents::Database)
    } else {
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(|error| unusable(path, error))?;
        // A later format may say the rest differently.
        #[derive(Deserialize)]
        struct Format {
            format: u32,
        }
        let unreadable = |error| unusable(path, format_args!("{MANIFEST}: {error}"));
        if entry::<Format>(&mut zip, MANIFEST).map_err(unreadable)?.format > FORMAT {
            return Err(too_new(path));
        }
        (entry::<Manifest>(&mut zip, MANIFEST).map_err(unreadable)?, Contents::Zip(zip))
    };
    if manifest.schema as usize > open::MIGRATIONS.len() {
        return Err(too_new(path));
    }
    Ok((manifest, contents))
}

pub fn unusable(path: &Path, cause: impl std::fmt::Display) -> StoreError {
    ReinsError::invalid(format!("{} is damaged, or is not a backup of Reins: {cause}", path.display()))
        .hint("Choose another backup. Nothing was changed.")
        .into()
}

pub fn too_new(path: &Path) -> StoreError {
    ReinsError::new(ErrorCode::DatabaseTooNew, format!("{} was made by a newer Reins", path.display()))
        .hint("Update Reins to restore it. Nothing was changed.")
        .into()
}

/// Notes a backup outside the home, so that it is listed, and offered after damage.
pub fn remember(home: &Path, path: &Path) -> io::Result<()> {
    let mut known = elsewhere(home);
    known.retain(|other| other != path);
    known.push(path.to_owned());
    let folder = home.join(BACKUPS);
    fs::create_dir_all(&folder)?;
    let file = tempfile::Builder::new().prefix(super::PARTIAL).tempfile_in(&folder)?;
    serde_json::to_writer_pretty(&file, &known)?;
    reins_disk::replace(file, folder.join(ELSEWHERE))
}

fn elsewhere(home: &Path) -> Vec<PathBuf> {
    serde_json::from_slice(&fs::read(home.join(BACKUPS).join(ELSEWHERE)).unwrap_or_default()).unwrap_or_default()
}

fn paths(home: &Path) -> Vec<PathBuf> {
    let is_backup = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "zip" || extension == "db");
    // The user may since have put something else in the place of one outside.
    let outside = elsewhere(home).into_iter().filter(|path| matches!(inspect(home, path), Ok((_, Contents::Zip(_)))));
    files::entries(&home.join(BACKUPS)).filter(is_backup).filter(|path| path.is_file()).chain(outside).collect()
}

fn is_of_live_database(home: &Path, path: &Path) -> bool {
    let (Ok(home), Ok(path)) = (fs::canonicalize(home), fs::canonicalize(path)) else { return false };
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    path.parent() == Some(&home) && name.starts_with(DATABASE.as_bytes())
}

fn entry<T: DeserializeOwned>(zip: &mut Zip, name: &str) -> io::Result<T> {
    Ok(serde_json::from_reader(BufReader::new(zip.by_name(name)?.take(MAX_DESCRIPTION_BYTES)))?)
}

fn bare_manifest(path: &Path) -> rusqlite::Result<Manifest> {
    let db = read_only(path)?;
    let schema = number(&db, "PRAGMA user_version")? as u32;
    // Its tables may be anything if it is newer, or may be in a write-ahead log beside it.
    let sessions = session_ids(&db).map_or(0, |ids| ids.len() as u32);
    Ok(Manifest { format: FORMAT, schema, reason: BackupReason::DatabaseOnly, at: modified(path), sessions })
}

/// As immutable, so that SQLite makes and changes no file beside it.
fn read_only(path: &Path) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

fn modified(path: &Path) -> Timestamp {
    let at = fs::metadata(path).and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
    at.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as Timestamp)
}
