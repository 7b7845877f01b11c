//! A damaged database is moved to a folder of its own, and none is made in its place until the user has chosen.
//!
//! Whoever meets the damage leaves a record beside the file. From then on no process opens it, and the first that
//! finds the home free moves it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, SetAside, Timestamp, now};
use serde::{Deserialize, Serialize};

use crate::error::{Fallible, StoreError, damaged};
use crate::files::{self, DATABASE, SET_ASIDE, SHARED_MEMORY, WAL};

const RECORD: &str = "reins.db.damaged";
/// Tells a database that was emptied or removed from one that was never made.
const MADE: &str = "reins.db.made";
/// The last file to be put in the folder.
const CAUSE: &str = "cause.txt";

#[derive(Default, Serialize, Deserialize)]
pub struct Damage {
    cause: String,
    at: Timestamp,
}

impl Damage {
    pub fn unresolved(home: &Path) -> Option<Self> {
        Some(serde_json::from_slice(&fs::read(home.join(RECORD)).ok()?).unwrap_or_default())
    }

    /// An earlier record stands.
    pub fn record(home: &Path, cause: &str) -> io::Result<Self> {
        tracing::error!(cause, "the database is damaged");
        let mut file = tempfile::NamedTempFile::new_in(home)?;
        file.write_all(&serde_json::to_vec(&Self { cause: cause.to_owned(), at: now() })?)?;
        file.as_file().sync_data()?;
        let persisted = file.persist_noclobber(home.join(RECORD));
        Self::unresolved(home).ok_or_else(|| persisted.map_or_else(|failure| failure.error, |_| gone()))
    }

    pub fn folder(&self, home: &Path) -> PathBuf {
        home.join(SET_ASIDE).join(self.at.to_string())
    }

    pub fn is_set_aside(&self, home: &Path) -> bool {
        self.folder(home).join(CAUSE).exists()
    }

    /// The caller has the home to itself.
    pub fn set_aside(&self, home: &Path) -> io::Result<()> {
        let folder = self.folder(home);
        fs::create_dir_all(&folder)?;
        for name in [DATABASE, WAL] {
            if home.join(name).exists() && !folder.join(name).exists() {
                reins_disk::rename(home.join(name), folder.join(name))?;
            }
        }
        files::remove(&home.join(SHARED_MEMORY))?;
        files::sync_folder(&folder)?;
        fs::write(folder.join(CAUSE), format!("{}\n", self.cause))
    }

    pub fn error(&self, home: &Path) -> StoreError {
        let place = match self.is_set_aside(home) {
            true => "What is left of it was set aside in",
            false => "Once no other Reins has it open, it will be set aside in",
        };
        let message = format!("{}. {place} {}", self.cause, self.folder(home).display());
        ReinsError::new(ErrorCode::DatabaseDamaged, message)
            .hint("Restore the newest good backup with `reins storage restore`, or run `reins storage start-empty`.")
            .into()
    }
}

fn gone() -> io::Error {
    io::ErrorKind::NotFound.into()
}

/// Lets the file that is there now be opened or, with none, a new one be made.
pub fn resolve(home: &Path) -> io::Result<()> {
    if !home.join(DATABASE).exists() {
        files::remove(&home.join(MADE))?;
    }
    files::remove(&home.join(RECORD))
}

pub fn was_made(home: &Path) -> bool {
    home.join(MADE).exists()
}

pub fn note_made(home: &Path) -> io::Result<()> {
    fs::write(home.join(MADE), "While this file is here, an empty or missing reins.db counts as damaged.\n")
}

/// SQLite takes an empty file for a new database, and deletes the write-ahead log beside it.
pub fn require_file(home: &Path) -> Fallible<()> {
    match fs::metadata(home.join(DATABASE)) {
        Ok(file) if file.len() == 0 => Err(damaged("its file is empty")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(damaged("its file is missing")),
        _ => Ok(()),
    }
}

/// SQLite passes over a write-ahead log whose header is wrong, and writes over it.
pub fn is_wal_unreadable(home: &Path) -> bool {
    const MAGIC: [u8; 3] = [0x37, 0x7f, 0x06];
    let mut start = [0; 3];
    let has_header = File::open(home.join(WAL)).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    // Zeros are what a power cut leaves of a log that held nothing yet.
    has_header && ![MAGIC, [0; 3]].contains(&start)
}

/// The database without it is sound, and only lacks the last changes; so it stays in use.
pub fn set_wal_aside(home: &Path) -> io::Result<()> {
    let cause = "The write-ahead log could not be read, so the last changes before this time are missing".to_owned();
    tracing::error!(cause);
    let folder = Damage { cause: String::new(), at: now() }.folder(home);
    fs::create_dir_all(&folder)?;
    reins_disk::rename(home.join(WAL), folder.join(WAL))?;
    fs::write(folder.join(CAUSE), cause + "\n")
}

/// The newest first.
pub fn set_aside(home: &Path) -> Vec<SetAside> {
    let describe = |folder: PathBuf| {
        let at = folder.file_name()?.to_str()?.parse().ok()?;
        Some(SetAside { at, bytes: files::size_of(&folder), path: folder.to_string_lossy().into_owned() })
    };
    let mut folders: Vec<_> = files::entries(&home.join(SET_ASIDE)).filter_map(describe).collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.at));
    folders
}
