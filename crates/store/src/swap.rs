//! Puts a restored database, settings and skins in the place of the present ones.
//!
//! They are made ready in a folder, and renaming that folder is the one step that decides. Each step after it can be
//! done twice, so whoever opens the home after a crash finishes the work.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::damage;
use crate::files::{self, DATABASE, SETTINGS, SHARED_MEMORY, SKINS, WAL};

pub const DECIDED: &str = "restoring";

/// The caller has the home to itself, and has kept what will be replaced.
pub fn decide(home: &Path, ready: &Path) -> io::Result<()> {
    files::sync_folder(ready)?;
    reins_disk::rename(ready, home.join(DECIDED))?;
    files::sync_folder(home)
}

/// Does nothing unless a restore has been decided.
pub fn finish(home: &Path) -> io::Result<()> {
    let decided = home.join(DECIDED);
    if !decided.exists() {
        return Ok(());
    }
    if decided.join(DATABASE).exists() {
        // First, or else SQLite would apply the old log to the new file.
        files::remove(&home.join(WAL))?;
        files::remove(&home.join(SHARED_MEMORY))?;
        files::sync_folder(home)?;
        reins_disk::rename(decided.join(DATABASE), home.join(DATABASE))?;
    }
    if decided.join(SKINS).exists() {
        files::remove(&home.join(SKINS))?;
        reins_disk::rename(decided.join(SKINS), home.join(SKINS))?;
    }
    if let Ok(settings) = fs::read(decided.join(SETTINGS))
        && let Err(error) = replace_settings(&home.join(SETTINGS), &settings)
    {
        // A file that cannot be written must not keep the home from ever opening again.
        tracing::warn!(%error, "the restored settings are in settings.restored.toml");
        reins_disk::rename(decided.join(SETTINGS), home.join("settings.restored.toml"))?;
    }
    damage::resolve(home)?;
    files::sync_folder(home)?;
    files::remove(&decided)
}

fn replace_settings(path: &Path, settings: &[u8]) -> io::Result<()> {
    if fs::read(path).unwrap_or_default() == settings {
        return Ok(());
    }
    // People link it into their dotfiles, and the link must stay one.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(settings)?;
    if let Ok(present) = fs::metadata(&target) {
        if present.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        file.as_file().set_permissions(present.permissions())?;
    }
    file.as_file().sync_data()?;
    reins_disk::replace(file, target)
}
