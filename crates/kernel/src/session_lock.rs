//! The lock that says which process runs a session. Its file exists only while it is held, or after a crash.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use reins_store::lock_file;

pub struct SessionLock {
    file: File,
    path: PathBuf,
}

impl SessionLock {
    /// With none, another holds it.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        // The second try is for a file that was removed under the first.
        Self::try_lock(lock_file(path)?, path)?
            .map_or_else(|| Self::try_lock(lock_file(path)?, path), |lock| Ok(Some(lock)))
    }

    fn try_lock(file: File, path: &Path) -> io::Result<Option<Self>> {
        match file.try_lock() {
            // Its holder may have removed it since we opened it, and then locking it keeps nobody out.
            Ok(()) => Ok((!is_removed(&file)?).then(|| Self { file, path: path.to_owned() })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Removes the files that processes which died have left in this folder.
    pub fn clear_abandoned(folder: &Path) {
        for file in fs::read_dir(folder).into_iter().flatten().flatten() {
            drop(Self::try_take(&file.path()));
        }
    }
}

impl Drop for SessionLock {
    /// The file goes while it is still locked.
    fn drop(&mut self) {
        if fs::remove_file(&self.path).is_ok() && cfg!(not(unix)) {
            let _ = self.file.set_len(1);
        }
    }
}

#[cfg(unix)]
fn is_removed(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0)
}

/// Stable Rust cannot count a file's names here, so the holder leaves a byte in one that it has removed.
#[cfg(not(unix))]
fn is_removed(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.len() > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_was_opened_just_before_its_removal_is_no_lock() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("s.lock");
        let first = SessionLock::try_take(&path).unwrap().unwrap();
        let late = lock_file(&path).unwrap();
        assert!(SessionLock::try_take(&path).unwrap().is_none());
        drop(first);
        assert!(!path.exists());
        assert!(SessionLock::try_lock(late, &path).unwrap().is_none());
    }

    #[test]
    fn only_the_files_that_nobody_holds_are_cleared() {
        let folder = tempfile::tempdir().unwrap();
        let [held, left] = ["held.lock", "left.lock"].map(|name| folder.path().join(name));
        let _lock = SessionLock::try_take(&held).unwrap().unwrap();
        lock_file(&left).unwrap();
        SessionLock::clear_abandoned(folder.path());
        assert_eq!((held.exists(), left.exists()), (true, false));
    }
}
