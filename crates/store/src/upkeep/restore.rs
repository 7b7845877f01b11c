//! Restores a backup: unpack and check all of it, keep what it replaces, get the home alone, and only then `swap`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use reins_protocol::{Backup, BackupReason, BlobId, ErrorCode, ReinsError, Restored, Result, StorageStep};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::backups::{self, Contents, Zip, too_new, unusable};
use super::check::{BlobState, Depth, Faults};
use super::sweep::stored_blobs;
use super::{POLL, Upkeep, column, number};
use crate::blobs::path_of;
use crate::damage::{self, Damage};
use crate::error::{Fallible, failed};
use crate::files::{self, BLOBS, DATABASE, SETTINGS, SKINS, WAL};
use crate::{Store, blocking, open, swap};

/// How long the other processes get to let go of the database.
const ALONE_PATIENCE: Duration = Duration::from_secs(10);
const INCREMENTAL_VACUUM: u64 = 2;
/// Turns go on while a backup is unpacked, and must still be saved.
const SPARE_FOR_LOG: u64 = 1 << 20;
/// Deflate packs no tighter, so a greater size is only a damaged number.
const TIGHTEST_PACKING: u64 = 1032;

/// A backup that is unpacked and found sound. Nothing has changed yet, and dropping it changes nothing.
pub struct Staged {
    upkeep: Upkeep,
    folder: PathBuf,
    from: Backup,
}

impl Store {
    /// With no path, the newest backup that proves sound.
    pub async fn stage(&self, path: Option<PathBuf>) -> Result<Staged> {
        self.upkeep(move |upkeep| {
            let (folder, from) = match path {
                Some(path) => upkeep.stage(&path)?,
                None => upkeep.stage_newest()?,
            };
            Ok(Staged { upkeep, folder, from })
        })
        .await
    }

    /// Begins an empty database in the place of a damaged one, and returns the folder that holds that.
    /// `ask_others` is as for [`Staged::put_in_place`].
    pub async fn start_empty(&self, ask_others: impl Fn() + Send + 'static) -> Result<String> {
        self.upkeep(move |upkeep| {
            let home = upkeep.home();
            let damage = Damage::unresolved(home).ok_or_else(|| {
                ReinsError::invalid("The database is not damaged, so it stays")
                    .hint("`reins storage check` looks at all of it.")
            })?;
            let _alone = upkeep.alone(ask_others)?;
            damage.set_aside(home).and_then(|()| damage::resolve(home)).map_err(failed("start afresh in", home))?;
            Ok(damage.folder(home).to_string_lossy().into_owned())
        })
        .await
    }
}

impl Staged {
    /// No actor may run in any process. `ask_others` is called until every other process has let go of the database.
    pub async fn put_in_place(self, ask_others: impl Fn() + Send + 'static) -> Result<Restored> {
        blocking(move || {
            let Self { upkeep, folder, from } = self;
            let home = upkeep.home();
            let kept = match upkeep.back_up(BackupReason::BeforeRestore, None) {
                Ok(backup) => Some(backup.path),
                // It is kept as it is, in the folder that it is set aside in.
                Err(error) if error.0.code == ErrorCode::DatabaseDamaged && Damage::unresolved(home).is_some() => None,
                Err(error) => return Err(error),
            };
            let _alone =
                upkeep.alone(ask_others).inspect_err(|_| kept.iter().for_each(|path| drop(fs::remove_file(path))))?;
            let damage = Damage::unresolved(home);
            let replace = || {
                damage.iter().try_for_each(|damage| damage.set_aside(home))?;
                if kept.is_none() {
                    leave_settings_and_skins(home, &folder)?;
                }
                add_blobs(home, &folder)?;
                swap::decide(home, &folder)?;
                swap::finish(home)
            };
            replace().map_err(failed("restore into", home))?;
            let set_aside = damage.map(|damage| damage.folder(home).to_string_lossy().into_owned());
            Ok(Restored { from, replaced: kept.or(set_aside).unwrap_or_default() })
        })
        .await
    }
}

impl Upkeep {
    fn stage_newest(&self) -> Fallible<(PathBuf, Backup)> {
        let mut refusals = Vec::new();
        for backup in backups::list(self.home()) {
            match self.stage(Path::new(&backup.path)) {
                Err(error) if matches!(error.0.code, ErrorCode::Invalid | ErrorCode::DatabaseTooNew) => {
                    refusals.push(format!(". {}", error.0.message));
                }
                outcome => return outcome,
            }
        }
        let error = ReinsError::new(ErrorCode::NotFound, format!("There is no good backup{}", refusals.concat()));
        Err(error.hint("If you have one elsewhere, name its file. Nothing was changed.").into())
    }

    fn stage(&self, path: &Path) -> Fallible<(PathBuf, Backup)> {
        if let Some(set_aside) = self.set_aside_at(path) {
            return self.salvage(set_aside);
        }
        let (_, contents) = backups::inspect(self.home(), path)?;
        let folder = self.scratch("staged")?;
        match contents {
            Contents::Zip(mut zip) => self.unpack(&mut zip, path, &folder)?,
            Contents::Database => copy_bare(path, &folder).map_err(failed("copy", path))?,
        }
        self.report(StorageStep::CheckingDatabase, 0, 0);
        make_ready(&folder.join(DATABASE), path, open::MIGRATIONS)?;
        Ok((folder, backups::describe(self.home(), path)))
    }

    /// Every entry is read to its end, which checks its sum.
    fn unpack(&self, zip: &mut Zip, backup: &Path, folder: &Path) -> Fallible<()> {
        // If the backup has neither, the home had neither.
        File::create(folder.join(SETTINGS))
            .and_then(|_| fs::create_dir(folder.join(SKINS)))
            .map_err(failed("write in", folder))?;
        let (mut done, total) = (0, zip.decompressed_size().and_then(|size| size.try_into().ok()).unwrap_or(0));
        let mut piece = vec![0; 1 << 18];
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(|error| unusable(backup, error))?;
            let name = entry.enclosed_name().ok_or_else(|| unusable(backup, "a path in it leads outside"))?;
            let path = folder.join(&name);
            let is_wanted = entry.is_file() && self.is_wanted(&name);
            if is_wanted {
                let size = entry.size().min(entry.compressed_size().saturating_mul(TIGHTEST_PACKING));
                require_room(folder, size, backup)?;
            }
            let mut file = is_wanted.then(|| create(&path)).transpose().map_err(failed("write", &path))?;
            let mut left = entry.size();
            let broken = |cause: &dyn std::fmt::Display| unusable(backup, format_args!("{}: {cause}", name.display()));
            while let count @ 1.. = entry.read(&mut piece).map_err(|error| broken(&error))? {
                left = left.checked_sub(count as u64).ok_or_else(|| broken(&"it is longer than it says"))?;
                file.iter_mut().try_for_each(|file| file.write_all(&piece[..count])).map_err(failed("write", &path))?;
                done += count as u64;
                self.report(StorageStep::Unpacking, done, total);
            }
            file.iter().try_for_each(File::sync_data).map_err(failed("write", &path))?;
        }
        Ok(())
    }

    fn is_wanted(&self, name: &Path) -> bool {
        let parts: Vec<_> = name.iter().map(|part| part.to_str().unwrap_or_default()).collect();
        match parts[..] {
            [DATABASE | SETTINGS] | [SKINS, _, ..] => true,
            [BLOBS, shard, rest] => BlobState::of(self.home(), &BlobId(format!("{shard}{rest}"))) != BlobState::Sound,
            _ => false,
        }
    }

    /// Returns the locks that keep every process, this one too, from having the database open.
    fn alone(&self, ask_others: impl Fn()) -> Fallible<[File; 2]> {
        let opening = open::lock_opening(self.home())?;
        let in_use = open::in_use_file(self.home())?;
        let give_up = Instant::now() + ALONE_PATIENCE;
        loop {
            self.shared.detach();
            if in_use.try_lock().is_ok() {
                return Ok([in_use, opening]);
            }
            if Instant::now() > give_up {
                let error = ReinsError::new(ErrorCode::StorageBusy, "Another Reins command keeps the database open");
                return Err(error.hint("Let it finish, or end it, and try again. Nothing was changed.").into());
            }
            ask_others();
            sleep(2 * POLL);
        }
    }
}

fn require_room(folder: &Path, bytes: u64, backup: &Path) -> Fallible<()> {
    // Not every file system can say.
    if fs4::available_space(folder).is_ok_and(|free| free < bytes.saturating_add(SPARE_FOR_LOG)) {
        let error = ReinsError::new(ErrorCode::DiskFull, format!("There is no room to unpack {}", backup.display()));
        return Err(error.hint("Free some space and try again. Nothing was changed.").into());
    }
    Ok(())
}

fn create(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    File::create(path)
}

/// Not `fs::copy`, which would keep a file read-only.
pub fn copy_bare(database: &Path, folder: &Path) -> io::Result<()> {
    io::copy(&mut File::open(database)?, &mut create(&folder.join(DATABASE))?)?;
    let mut wal = database.as_os_str().to_owned();
    wal.push("-wal");
    if let Ok(mut wal) = File::open(wal) {
        io::copy(&mut wal, &mut create(&folder.join(WAL))?)?;
    }
    Ok(())
}

/// Checks a staged database, brings it up to date, and leaves it as one file on the disk.
pub fn make_ready(database: &Path, backup: &Path, migrations: &[M]) -> Fallible<()> {
    let refuse = |error: rusqlite::Error| match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DiskFull) => error.into(),
        _ => unusable(backup, error),
    };
    let mut db = Connection::open(database).map_err(refuse)?;
    match number(&db, "PRAGMA user_version").map_err(refuse)? as usize {
        0 => return Err(unusable(backup, "it has no database of Reins")),
        version if version > migrations.len() => return Err(too_new(backup)),
        _ => {}
    }
    if let Some(fault) = Faults::of(&db, Depth::Quick).map_err(refuse)?.database.first() {
        return Err(unusable(backup, fault));
    }
    db.execute_batch("PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON").map_err(refuse)?;
    let mut fresh = Connection::open_in_memory()?;
    for db in [&mut db, &mut fresh] {
        Migrations::from_slice(migrations).to_latest(db).map_err(|error| unusable(backup, error))?;
    }
    let columns = |db| {
        let sql = "SELECT tables.name || '.' || columns.name FROM sqlite_schema AS tables,
                   pragma_table_info(tables.name) AS columns WHERE tables.type = 'table' AND tables.rootpage > 0";
        column::<String>(db, sql, []).map_err(refuse)
    };
    let present = columns(&db)?;
    if let Some(lacking) = columns(&fresh)?.into_iter().find(|name| !present.contains(name)) {
        return Err(unusable(backup, format_args!("its database has no {lacking}")));
    }
    // One that another tool has recovered could otherwise never shrink.
    if number(&db, "PRAGMA auto_vacuum").map_err(refuse)? != INCREMENTAL_VACUUM {
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").map_err(refuse)?;
    }
    drop(db);
    File::options().write(true).open(database).and_then(|file| file.sync_all()).map_err(failed("write", database))
}

/// With only the database lost, the present settings and skins are both sound and newer, and no backup holds them.
fn leave_settings_and_skins(home: &Path, staged: &Path) -> io::Result<()> {
    let mut present = [SETTINGS, SKINS].into_iter().filter(|name| home.join(name).exists());
    present.try_for_each(|name| files::remove(&staged.join(name)))
}

/// This takes nothing away, so it can come before the decision.
fn add_blobs(home: &Path, staged: &Path) -> io::Result<()> {
    for blob in stored_blobs(staged).filter(|blob| BlobState::of(staged, &blob.id) == BlobState::Sound) {
        if let (Ok(from), Ok(to)) = (path_of(staged, &blob.id), path_of(home, &blob.id)) {
            fs::create_dir_all(to.parent().unwrap_or(home))?;
            reins_disk::rename(from, to)?;
        }
    }
    files::remove(&staged.join(BLOBS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_would_not_fit_is_not_unpacked() {
        let (folder, backup) = (std::env::temp_dir(), Path::new("backup.zip"));
        assert_eq!(require_room(&folder, u64::MAX, backup).unwrap_err().0.code, ErrorCode::DiskFull);
        require_room(&folder, 0, backup).unwrap();
    }
}
