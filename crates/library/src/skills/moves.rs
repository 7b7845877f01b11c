//! Moving folders and links, all or none. A move never replaces anything, and never follows the link that it moves.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, Result};
use tempfile::TempDir;

/// Of a hidden folder that holds only copies, so that one which a crash has left can be deleted.
const STAGE: &str = ".reins-staged-";

/// The steps of one change, so that they can be taken back.
#[derive(Default)]
pub struct Moves {
    moved: Vec<(PathBuf, PathBuf)>,
    made: Vec<PathBuf>,
    stages: Vec<TempDir>,
}

impl Moves {
    /// If `work` fails, its steps are taken back.
    pub fn all_or_none<T>(work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut moves = Self::default();
        work(&mut moves).map_err(|error| moves.take_back(error))
    }

    /// Has `write` make a folder out of sight, on the file system of `place`, and gives its path.
    pub fn stage(&mut self, place: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<PathBuf> {
        let stage = || -> io::Result<PathBuf> {
            let parent = self.make_parent(place)?;
            if !self.stages.iter().any(|stage| stage.path().parent() == Some(parent)) {
                clear_stages(parent);
            }
            let stage = stage_in(parent)?;
            let path = stage.path().join("skill");
            self.stages.push(stage);
            step()?;
            write(&path).map(|()| path)
        };
        stage().map_err(|error| failed(format_args!("write {}", place.display()), &error))
    }

    pub fn shift(&mut self, from: &Path, to: &Path) -> Result<()> {
        let moved = self.make_parent(to).and_then(|_| step()).and_then(|()| relocate(from, to));
        moved.map_err(|error| failed(format_args!("move {} to {}", from.display(), to.display()), &error))?;
        self.moved.push((from.to_owned(), to.to_owned()));
        Ok(())
    }

    fn make_parent<'a>(&mut self, path: &'a Path) -> io::Result<&'a Path> {
        let parent = path.parent().ok_or(ErrorKind::InvalidInput)?;
        let missing: Vec<_> = parent.ancestors().take_while(|folder| !is_taken(folder)).collect();
        for folder in missing.into_iter().rev() {
            step()?;
            fs::create_dir(folder)?;
            self.made.push(folder.to_owned());
        }
        Ok(parent)
    }

    fn take_back(self, error: ReinsError) -> ReinsError {
        let stuck = self.moved.iter().rev().filter(|(from, to)| relocate(to, from).is_err());
        let stuck: Vec<_> = stuck.map(|(from, to)| format!("{} is now at {}", from.display(), to.display())).collect();
        drop(self.stages);
        for folder in self.made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        if stuck.is_empty() { error } else { error.hint(format!("Not all could be put back: {}.", stuck.join("; "))) }
    }
}

/// A link that leads nowhere takes a place too.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn failed(doing: std::fmt::Arguments<'_>, error: &io::Error) -> ReinsError {
    ReinsError::new(ErrorCode::Storage, format!("Could not {doing}: {error}"))
        .hint("Nothing was changed. Check that you may write there, and that the disk has room.")
}

fn relocate(from: &Path, to: &Path) -> io::Result<()> {
    if is_taken(to) {
        return Err(ErrorKind::AlreadyExists.into());
    }
    match rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
        done => return done,
    }
    // At every moment the whole of it is in one of the two places, or in both.
    let (Some(here), Some(there)) = (from.parent(), to.parent()) else { return Err(ErrorKind::InvalidInput.into()) };
    let (leaving, arriving) = (stage_in(here)?, stage_in(there)?);
    let copied = arriving.path().join("skill");
    copy(from, &copied)?;
    reins_disk::rename(&copied, to)?;
    reins_disk::rename(from, leaving.path().join("skill")).inspect_err(|_| drop(reins_disk::rename(to, &copied)))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    if found.is_symlink() {
        copy_link(from, to)
    } else if found.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
        fs::set_permissions(to, found.permissions())
    } else if found.is_file() {
        let mut file = File::create_new(to)?;
        io::copy(&mut File::open(from)?, &mut file)?;
        file.set_permissions(found.permissions())?;
        file.sync_all()
    } else {
        Err(io::Error::other(format!("{} is not an ordinary file", from.display())))
    }
}

#[cfg(unix)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(from.read_link()?, to)
}

#[cfg(windows)]
fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    use std::os::windows::fs::{FileTypeExt, symlink_dir, symlink_file};
    let (target, is_folder) = (from.read_link()?, from.symlink_metadata()?.file_type().is_symlink_dir());
    if is_folder { symlink_dir(target, to) } else { symlink_file(target, to) }
}

fn stage_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(STAGE).tempdir_in(folder)
}

fn clear_stages(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGE)) {
        let _ = fs::remove_dir_all(entry.path());
    }
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(all(test, unix))]
    super::tests::faults::rename()?;
    reins_disk::rename(from, to)
}

/// Where a test makes a change fail.
fn step() -> io::Result<()> {
    #[cfg(all(test, unix))]
    super::tests::faults::step()?;
    Ok(())
}
