//! Takes backups. The database is copied from one reading, which holds up no writer.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{
    AUTOMATIC_BACKUP_BYTES, Backup, BackupReason, BlobId, ErrorCode, ReinsError, Result, SessionId, StorageStep,
    Timestamp, now,
};
use rusqlite::Connection;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::backups::{self, Contents, FORMAT, MANIFEST, Manifest, SESSIONS};
use super::check::{Depth, Faults};
use super::sizes::backed_up_bytes;
use super::sweep::noted_blobs;
use super::{PARTIAL, Upkeep, column, number};
use crate::blobs::path_of;
use crate::error::{Fallible, failed};
use crate::files::{self, BACKUPS, BLOBS, DATABASE, SETTINGS, SKINS};
use crate::{Store, damage};

const AUTOMATIC_EVERY: Timestamp = 24 * 60 * 60 * 1000;
const AUTOMATIC_KEPT: usize = 3;
/// An automatic backup must never be what fills the disk, which would fail a turn.
const LEFT_FREE: u64 = 500_000_000;
/// The extension of an automatic backup that holds an erased session.
const STALE: &str = "stale.zip";
/// It can be made again.
const SKINS_CACHE: &str = "skins/cache";

/// A file to pack, and its name in the zip.
type Member = (String, PathBuf);

impl Store {
    /// To a file, into a folder or, with no path, into the home's own folder of backups.
    pub async fn back_up(&self, path: Option<PathBuf>) -> Result<Backup> {
        self.upkeep(move |upkeep| upkeep.back_up(BackupReason::Manual, path.as_deref())).await
    }

    /// Replaces the automatic backups that hold an erased session.
    pub async fn replace_stale_backups(&self) -> Result<()> {
        self.upkeep(|upkeep| upkeep.replace_stale_backups()).await
    }

    /// Takes an automatic backup if the newest is a day old, a turn has run since, and none runs now.
    pub async fn back_up_if_due(&self) -> Result<Option<Backup>> {
        self.upkeep(|upkeep| {
            let times = backups::list(upkeep.home()).into_iter().filter(|backup| backup.problem.is_none());
            // One from the future is the clock's mistake.
            let newest = times.map(|backup| backup.at).find(|at| *at <= now()).unwrap_or(0);
            let latest = |db: &Connection, table: &str| number(db, &format!("SELECT max(updated_at) FROM {table}"));
            let active = upkeep.read(|db| Ok(latest(db, "sessions")?.max(latest(db, "long_tasks")?)))?;
            if now() - newest < AUTOMATIC_EVERY || active <= newest.unsigned_abs() || upkeep.any_turn_runs()? {
                return Ok(None);
            }
            upkeep.back_up_automatically()
        })
        .await
    }
}

impl Upkeep {
    pub(super) fn back_up(&self, reason: BackupReason, chosen: Option<&Path>) -> Fallible<Backup> {
        let target = self.target(reason, chosen)?;
        let folder = target.parent().unwrap_or(&target);
        // Only its owner can read it. Made first, so that a bad path is refused before the work.
        let file = tempfile::Builder::new().prefix(PARTIAL).tempfile_in(folder).map_err(failed("write in", folder))?;

        let (at, copy) = (now(), self.copy_database()?);
        let (sessions, schema, blobs) = {
            let db = Connection::open(&copy)?;
            let mut blobs: BTreeSet<_> = noted_blobs(&db)?.into_iter().collect();
            blobs.extend(column(&db, "SELECT DISTINCT blob FROM blob_uses", [])?.into_iter().map(BlobId));
            (backups::session_ids(&db)?, number(&db, "PRAGMA user_version")? as u32, blobs)
        };
        let manifest = Manifest { format: FORMAT, schema, reason, at, sessions: sessions.len() as u32 };
        let write = || -> io::Result<()> {
            let mut zip = ZipWriter::new(BufWriter::new(file.as_file()));
            zip.start_file(MANIFEST, options(0))?;
            zip.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
            zip.start_file(SESSIONS, options(0))?;
            zip.write_all(&serde_json::to_vec(&sessions)?)?;
            self.pack(&mut zip, &self.members(copy.clone(), &blobs))?;
            zip.finish()?.flush()?;
            file.as_file().sync_data()
        };
        write().map_err(failed("write", &target))?;
        reins_disk::replace(file, &target).map_err(failed("write", &target))?;
        // Not every file system that a user may choose can do this.
        let _ = files::sync_folder(folder);

        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let is_inside =
            [self.home(), &self.home().join(BACKUPS)].iter().any(|ours| real(folder).starts_with(real(ours)));
        if !is_inside && let Err(error) = backups::remember(self.home(), &target) {
            tracing::warn!(%error, "a backup outside the home will not be listed");
        }
        Ok(backups::describe(self.home(), &target))
    }

    pub(super) fn mark_stale_backups(&self, erased: &[SessionId]) {
        for backup in self.automatic_backups() {
            if !is_stale(&backup) && backups::may_hold(self.home(), &backup, erased) {
                let _ = fs::rename(&backup.path, Path::new(&backup.path).with_extension(STALE));
            }
        }
    }

    /// They go only once a new one stands in for them.
    pub(super) fn replace_stale_backups(&self) -> Fallible<()> {
        if self.automatic_backups().iter().any(is_stale) {
            self.back_up_automatically()?;
        }
        Ok(())
    }

    fn back_up_automatically(&self) -> Fallible<Option<Backup>> {
        let size = self.read(|db| Ok(backed_up_bytes(db)?))?;
        if size > AUTOMATIC_BACKUP_BYTES {
            return Ok(None);
        }
        // The copy of the database and the zip are there at once.
        require_room(self.home(), 2 * size)?;
        let backup = self.back_up(BackupReason::Automatic, None)?;
        let (mut kept, mut bytes) = (1, backup.bytes);
        for old in self.automatic_backups().into_iter().filter(|old| old.path != backup.path) {
            if is_stale(&old) || kept >= AUTOMATIC_KEPT || bytes + old.bytes > AUTOMATIC_BACKUP_BYTES {
                let _ = fs::remove_file(old.path);
            } else {
                (kept, bytes) = (kept + 1, bytes + old.bytes);
            }
        }
        Ok(Some(backup))
    }

    /// Those that Reins may remove unasked. One from before a damage may be all that is left of its sessions.
    fn automatic_backups(&self) -> Vec<Backup> {
        let folder = self.home().join(BACKUPS);
        let damaged_at = damage::set_aside(self.home()).first().map_or(0, |folder| folder.at);
        let is_ours = |backup: &Backup| Path::new(&backup.path).starts_with(&folder);
        backups::list(self.home())
            .into_iter()
            .filter(|backup| backup.reason == BackupReason::Automatic && is_ours(backup) && backup.at > damaged_at)
            .collect()
    }

    fn target(&self, reason: BackupReason, chosen: Option<&Path>) -> Fallible<PathBuf> {
        let folder = match chosen {
            Some(folder) if folder.is_dir() => folder.to_owned(),
            Some(file) => return self.require_replaceable(file).map(|()| file.to_owned()),
            None => self.home().join(BACKUPS),
        };
        fs::create_dir_all(&folder).map_err(failed("make", &folder))?;
        let sql = "SELECT strftime('%Y-%m-%d-%H%M%S', 'now', 'localtime')";
        let time: String = self.read(|db| Ok(db.query_row(sql, [], |row| row.get(0))?))?;
        let kind = match reason {
            BackupReason::Automatic => "-automatic",
            BackupReason::BeforeRestore => "-before-restore",
            BackupReason::Manual | BackupReason::DatabaseOnly => "",
        };
        let (mut path, mut count) = (folder.join(format!("reins-{time}{kind}.zip")), 1);
        while path.exists() {
            count += 1;
            path = folder.join(format!("reins-{time}{kind}-{count}.zip"));
        }
        Ok(path)
    }

    fn require_replaceable(&self, path: &Path) -> Fallible<()> {
        let is_free = fs::metadata(path).map_or(true, |file| file.is_file() && file.len() == 0);
        // The home's lock files and its write-ahead log may be empty too.
        let is_ours =
            path.parent().and_then(|folder| fs::canonicalize(folder).ok()) == fs::canonicalize(self.home()).ok();
        if !is_ours && (is_free || matches!(backups::inspect(self.home(), path), Ok((_, Contents::Zip(_))))) {
            return Ok(());
        }
        let why = if is_ours { "is among Reins's own files" } else { "exists, and is not a backup" };
        Err(ReinsError::invalid(format!("{} {why}", path.display())).hint("Choose another path.").into())
    }

    /// The copy is checked, so that a damaged one never pushes a good one out.
    fn copy_database(&self) -> Fallible<PathBuf> {
        self.report(StorageStep::Copying, 0, 0);
        let copy = self.scratch("copy")?.join(DATABASE);
        self.shared.with(|database| {
            database.connect()?.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
            Ok(())
        })?;
        let fault = match Connection::open(&copy).and_then(|db| Faults::of(&db, Depth::Quick)) {
            Ok(faults) => faults.database.into_iter().next(),
            Err(error) => Some(error.to_string()),
        };
        let Some(fault) = fault else { return Ok(copy) };
        self.index_faults()?;
        let error = ReinsError::new(ErrorCode::Storage, format!("The copy of the database came out damaged: {fault}"));
        Err(error.hint("Check the disk, and try again.").into())
    }

    fn members(&self, database: PathBuf, blobs: &BTreeSet<BlobId>) -> Vec<Member> {
        let mut members = vec![(DATABASE.to_owned(), database), (SETTINGS.to_owned(), self.home().join(SETTINGS))];
        let blob = |id: &BlobId| {
            let (path, (shard, rest)) = (path_of(self.home(), id).ok()?, id.as_str().split_at_checked(2)?);
            Some((format!("{BLOBS}/{shard}/{rest}"), path))
        };
        members.extend(blobs.iter().filter_map(blob));
        add_folder(&mut members, SKINS, &self.home().join(SKINS));
        members
    }

    fn pack(&self, zip: &mut ZipWriter<BufWriter<&File>>, members: &[Member]) -> io::Result<()> {
        const PIECE: u64 = 1 << 20;
        let (mut done, total) = (0, members.iter().map(|(_, path)| files::size_of(path)).sum());
        for (name, path) in members {
            let mut file = match File::open(path) {
                // Such as settings that were never changed. A missing blob is for the check to name.
                Err(error) if error.kind() == io::ErrorKind::NotFound && name != DATABASE => continue,
                opened => opened.map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?,
            };
            zip.start_file(name, options(file.metadata()?.len()))?;
            while let copied @ 1.. = io::copy(&mut (&mut file).take(PIECE), zip)? {
                done += copied;
                self.report(StorageStep::Packing, done, total);
            }
        }
        Ok(())
    }
}

fn is_stale(backup: &Backup) -> bool {
    backup.path.ends_with(STALE)
}

fn require_room(home: &Path, bytes: u64) -> Fallible<()> {
    // Not every file system can say.
    if fs4::available_space(home).is_ok_and(|free| free < bytes + LEFT_FREE) {
        return Err(ReinsError::new(ErrorCode::DiskFull, "The disk is too full for an automatic backup").into());
    }
    Ok(())
}

fn options(bytes: u64) -> SimpleFileOptions {
    SimpleFileOptions::default().compression_level(Some(1)).unix_permissions(0o600).large_file(bytes >= 1 << 31)
}

/// Links are left out: they could lead to anything, such as a login.
fn add_folder(members: &mut Vec<Member>, name: &str, folder: &Path) {
    for path in files::entries(folder) {
        let name = format!("{name}/{}", path.file_name().unwrap_or_default().to_string_lossy());
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() && name != SKINS_CACHE => add_folder(members, &name, &path),
            Ok(found) if found.is_file() => members.push((name, path)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_automatic_backup_may_not_take_the_last_of_the_disk() {
        let home = std::env::temp_dir();
        let free = fs4::available_space(&home).unwrap();
        assert_eq!(require_room(&home, free.saturating_sub(LEFT_FREE / 2)).unwrap_err().0.code, ErrorCode::DiskFull);
        require_room(&home, 0).unwrap();
    }
}
