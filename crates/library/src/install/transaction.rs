//! Changes several files, all or none.
//!
//! ```text
//! back up each → write the journal → make folders → stage each beside its place → rename each → remove the journal
//! ```
//! While the journal exists the change does not count, and whoever next takes the lock rolls it back.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reins_protocol::{ErrorCode, ReinsError, Result};
use serde::{Deserialize, Serialize};

use super::content::Content;
use super::records::Saved;

const JOURNAL: &str = "journal.json";
pub const BACKUPS: &str = "backups";
/// In each backup: which file is which.
const INDEX: &str = "index.json";
/// In a backup that holds what is nowhere else.
const KEEP: &str = "keep";
const LOCK_WAIT: Duration = Duration::from_secs(20);
const RECENT_BACKUPS: usize = 10;

pub struct Edit {
    pub path: PathBuf,
    pub before: Content,
    /// Where `before` is to be kept.
    pub saved: Saved,
    pub after: Content,
}

/// What is about to be done, and to which edit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    BackUp(usize),
    Journal,
    Folder(usize),
    Prepare(usize),
    Apply(usize),
    Commit,
    RollBack(usize),
}

/// Told of each stage. Its error is that stage's.
pub type Watcher<'a> = &'a mut dyn FnMut(Stage) -> io::Result<()>;

#[derive(Serialize, Deserialize)]
struct Journal {
    backup: PathBuf,
    /// Parents first.
    folders: Vec<PathBuf>,
    files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: PathBuf,
    was: Saved,
    before: String,
    after: String,
}

/// Our folder in the home, locked.
pub struct Locked {
    folder: PathBuf,
    _lock: File,
}

pub fn is_interrupted(folder: &Path) -> bool {
    folder.join(JOURNAL).exists()
}

impl Locked {
    pub fn take(folder: &Path) -> Result<Self> {
        let failed = |error: io::Error| ReinsError::io(format_args!("lock {}", folder.display()), &error);
        fs::create_dir_all(folder).map_err(failed)?;
        let lock =
            File::options().create(true).truncate(false).write(true).open(folder.join("lock")).map_err(failed)?;
        let started = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { folder: folder.to_owned(), _lock: lock }),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_WAIT => {
                    return Err(ReinsError::new(ErrorCode::StorageBusy, "Another install is under way")
                        .hint("Try again when it has finished."));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    /// Rolls back a change that was cut off. With `give_up`, what cannot be put back is not tried again.
    pub fn recover(&self, give_up: bool, watcher: Watcher) -> Result<()> {
        let path = self.folder.join(JOURNAL);
        let read = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice::<Journal>(&bytes)?));
        let outcome = match read {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => Err(unfinished(&format!("{} cannot be read: {error}", path.display()), &self.backups())),
            Ok(journal) => self.roll_back(&journal, journal.files.len(), watcher),
        };
        outcome.map_err(|error| {
            // It is an error even so, or the user would never hear of the backups.
            if give_up {
                let _ = remove(&path);
            }
            ReinsError { message: format!("An earlier change was cut off. {}", error.message), ..error }
        })
    }

    /// `backup` is the folder, relative to ours, that the edits' backups are in.
    pub fn apply(
        &self,
        backup: &Path,
        edits: &[Edit],
        folders: &[PathBuf],
        keep: bool,
        watcher: Watcher,
    ) -> Result<()> {
        let entry = |edit: &Edit| Entry {
            path: edit.path.clone(),
            was: edit.saved.clone(),
            before: edit.before.digest(),
            after: edit.after.digest(),
        };
        let files = edits.iter().map(entry).collect();
        let journal = Journal { backup: backup.to_owned(), folders: folders.to_vec(), files };
        let mut applied = 0;
        let Err(cause) = self.forward(&journal, edits, keep, &mut applied, watcher) else { return Ok(()) };
        self.roll_back(&journal, applied, watcher)
            .map_err(|error| ReinsError { message: format!("{cause}. {}", error.message), ..error })?;
        let _ = fs::remove_dir_all(self.folder.join(backup));
        Err(ReinsError::new(ErrorCode::Storage, cause).hint("Nothing was changed. Deal with that, and try again."))
    }

    fn forward(
        &self,
        journal: &Journal,
        edits: &[Edit],
        keep: bool,
        applied: &mut usize,
        watcher: Watcher,
    ) -> Result<(), String> {
        let mut stage = |stage: Stage, path: &Path, work: &dyn Fn() -> io::Result<()>| {
            watcher(stage).and_then(|()| work()).map_err(|error| format!("Could not write {}: {error}", path.display()))
        };
        let (backup, journal_path) = (self.folder.join(&journal.backup), self.folder.join(JOURNAL));
        for (index, edit) in edits.iter().enumerate() {
            stage(Stage::BackUp(index), &backup, &|| {
                fs::create_dir_all(&backup)?;
                let Saved::File { backup, .. } = &edit.saved else { return Ok(()) };
                write_new(&self.folder.join(backup), &private(edit.before.bytes().to_vec()), None)
            })?;
        }
        stage(Stage::Journal, &journal_path, &|| {
            let written = private(serde_json::to_vec_pretty(journal)?);
            write_new(&backup.join(INDEX), &written, None)?;
            if keep {
                File::create(backup.join(KEEP))?;
            }
            sync_folder_of(&backup.join(INDEX));
            sync_folder_of(&backup);
            replace(&journal_path, &written)
        })?;
        for (index, folder) in journal.folders.iter().enumerate() {
            stage(Stage::Folder(index), folder, &|| fs::create_dir_all(folder))?;
        }
        for (index, Edit { path, after, .. }) in edits.iter().enumerate() {
            stage(Stage::Prepare(index), path, &|| prepare(path, after))?;
        }
        for (index, Edit { path, before, after, .. }) in edits.iter().enumerate() {
            stage(Stage::Apply(index), path, &|| match Content::read(path)? == *before {
                true => take_place(path, after),
                false => Err(io::Error::other("something else changed it meanwhile")),
            })?;
            *applied += 1;
        }
        stage(Stage::Commit, &journal_path, &|| take_place(&journal_path, &Content::Absent))
    }

    /// A file that is neither as we found it nor as we left it holds someone's work, and is not touched.
    fn roll_back(&self, journal: &Journal, applied: usize, watcher: Watcher) -> Result<()> {
        let (mut left, mut may_work_later) = (Vec::new(), false);
        for (index, Entry { path, was, before, after }) in journal.files.iter().enumerate().rev() {
            let _ = remove(&staged(path));
            let mut put_back = || -> io::Result<bool> {
                watcher(Stage::RollBack(index))?;
                let now = Content::read(path)?.digest();
                if now == *after {
                    replace(path, &was.load(&self.folder)?)?;
                }
                Ok(now == *after || now == *before)
            };
            match (index < applied).then(&mut put_back) {
                None | Some(Ok(true)) => {}
                Some(Ok(false)) => left.push(format!("{} was edited since", path.display())),
                Some(Err(error)) => {
                    may_work_later = true;
                    left.push(format!("{}: {error}", path.display()));
                }
            }
        }
        for folder in journal.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        let (backup, journal_path) = (self.folder.join(&journal.backup), self.folder.join(JOURNAL));
        if !left.is_empty() {
            let _ = File::create(backup.join(KEEP));
        }
        if !may_work_later && let Err(error) = take_place(&journal_path, &Content::Absent) {
            left.push(format!("{}: {error}", journal_path.display()));
        }
        if left.is_empty() { Ok(()) } else { Err(unfinished(&left.join("; "), &backup)) }
    }

    fn backups(&self) -> PathBuf {
        self.folder.join(BACKUPS)
    }

    /// Removes old backups that hold none of `needed`.
    pub fn prune(&self, needed: &[PathBuf]) {
        let mut all: Vec<_> =
            fs::read_dir(self.backups()).into_iter().flatten().flatten().map(|one| one.path()).collect();
        all.sort();
        for backup in all.iter().rev().skip(RECENT_BACKUPS) {
            if !backup.join(KEEP).exists() && !needed.iter().any(|file| file.starts_with(backup)) {
                let _ = fs::remove_dir_all(backup);
            }
        }
    }
}

fn unfinished(why: &str, backup: &Path) -> ReinsError {
    let message = format!("Not every file could be put back ({why}). The backups are in {}", backup.display());
    ReinsError::new(ErrorCode::Storage, message).hint(format!(
        "{INDEX} there says which file is which. Run the command again; if this stays, --force stops the attempts."
    ))
}

fn private(bytes: Vec<u8>) -> Content {
    Content::File { bytes, mode: Some(0o600) }
}

/// Beside the file, as a rename cannot cross disks, and with an ending that no harness reads.
fn staged(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.reins-staged", path.file_name().unwrap_or_default().to_string_lossy()))
}

fn replace(path: &Path, content: &Content) -> io::Result<()> {
    prepare(path, content).and_then(|()| take_place(path, content))
}

fn prepare(path: &Path, content: &Content) -> io::Result<()> {
    remove(&staged(path))?;
    write_new(&staged(path), content, path.symlink_metadata().ok())
}

fn take_place(path: &Path, content: &Content) -> io::Result<()> {
    match content {
        Content::Absent => remove(path)?,
        _ => reins_disk::rename(staged(path), path)?,
    }
    sync_folder_of(path);
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn write_new(path: &Path, content: &Content, replaced: Option<fs::Metadata>) -> io::Result<()> {
    match content {
        Content::Absent => Ok(()),
        Content::Link(target) => platform::link(target, path),
        Content::File { bytes, mode } => {
            let mut file = platform::create(path, *mode, replaced)?;
            file.write_all(bytes)?;
            sync(&file)
        }
    }
}

/// Not every system can.
fn sync_folder_of(path: &Path) {
    let _ = path.parent().map(|folder| File::open(folder).and_then(|folder| sync(&folder)));
}

/// The tests make thousands of changes, and lose no power.
fn sync(file: &File) -> io::Result<()> {
    if cfg!(test) { Ok(()) } else { file.sync_all() }
}

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    pub use std::os::unix::fs::symlink as link;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    /// Nobody whom the mode keeps out can open it, even for a moment.
    pub fn create(path: &Path, mode: Option<u32>, replaced: Option<Metadata>) -> io::Result<File> {
        let file = File::options().write(true).create_new(true).mode(mode.map_or(0o666, |_| 0o600)).open(path)?;
        if let Some(replaced) = replaced {
            // Only root may give a file away, and then it must.
            let _ = fchown(&file, Some(replaced.uid()), Some(replaced.gid()));
        }
        if let Some(mode) = mode {
            file.set_permissions(Permissions::from_mode(mode))?;
        }
        Ok(file)
    }
}

#[cfg(windows)]
mod platform {
    use std::fs::{File, Metadata};
    use std::io;
    pub use std::os::windows::fs::symlink_file as link;
    use std::path::Path;

    pub fn create(path: &Path, _: Option<u32>, _: Option<Metadata>) -> io::Result<File> {
        File::create_new(path)
    }
}
