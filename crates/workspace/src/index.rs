//! The paths in a project, and whether they are still true.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use ignore::{WalkBuilder, WalkState};
use reins_disk::has_endless_ignore_file;

/// A walk of a home folder or a slow disk gives what it has by then.
const WALK_PATIENCE: Duration = Duration::from_secs(4);
/// Keys come faster than this, and files are not made between two of them.
const TRUSTED_FOR: Duration = Duration::from_millis(500);
/// Catches what folders' times do not show, such as an edited `.gitignore`.
const MAX_AGE: Duration = Duration::from_secs(30);

pub struct Index {
    /// Shallow before deep, which is the order for an empty query and for equal scores.
    pub files: Vec<Box<str>>,
    pub complete: bool,
    /// A folder's time changes with its entries, and asking for these costs a fraction of a walk. A file watcher
    /// would need a descriptor for each folder, and would wake us all through a build.
    folders: Vec<(PathBuf, Option<SystemTime>)>,
    walked: Instant,
    checked: Instant,
}

enum Found {
    File(Box<str>),
    Folder(PathBuf, Option<SystemTime>),
}

impl Index {
    /// Obeys ignore files, in a repository or not, and follows no link.
    pub fn walk(root: &Path, max_entries: usize) -> Self {
        let (began, seen, (sender, found)) = (Instant::now(), AtomicUsize::new(0), mpsc::channel());
        let mut walk = WalkBuilder::new(root);
        walk.standard_filters(!root.ancestors().any(has_endless_ignore_file)).hidden(false).require_git(false);
        walk.filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !(is_noise(entry) || is_folder && has_endless_ignore_file(entry.path()))
        });
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                if seen.fetch_add(1, Ordering::Relaxed) >= max_entries || began.elapsed() > WALK_PATIENCE {
                    let _ = sender.send(None);
                    return WalkState::Quit;
                }
                if let Some(found) = entry.ok().and_then(|entry| describe(root, entry)) {
                    let _ = sender.send(Some(found));
                }
                WalkState::Continue
            })
        });

        let (mut files, mut folders, mut complete) = (Vec::new(), Vec::new(), true);
        for found in found.try_iter() {
            match found {
                Some(Found::File(path)) => files.push((path.matches('/').count(), path)),
                Some(Found::Folder(path, time)) => folders.push((path, time)),
                None => complete = false,
            }
        }
        files.sort_unstable();
        let now = Instant::now();
        Self { files: files.into_iter().map(|(_, path)| path).collect(), complete, folders, walked: now, checked: now }
    }

    pub fn is_current(&mut self) -> bool {
        if self.walked.elapsed() > MAX_AGE {
            return false;
        }
        // Something always changes in a folder that is too big to walk.
        if !self.complete || self.checked.elapsed() < TRUSTED_FOR {
            return true;
        }
        let unchanged = self.folders.iter().all(|(path, time)| modified(path) == *time);
        self.checked = Instant::now();
        unchanged
    }
}

fn is_noise(entry: &ignore::DirEntry) -> bool {
    matches!(entry.file_name().to_str(), Some(".git" | ".hg" | ".jj" | ".svn" | ".DS_Store" | "node_modules"))
}

fn describe(root: &Path, entry: ignore::DirEntry) -> Option<Found> {
    let kind = entry.file_type()?;
    if kind.is_dir() {
        let time = modified(entry.path());
        return Some(Found::Folder(entry.into_path(), time));
    }
    let path = entry.path().strip_prefix(root).ok()?.to_str()?;
    let is_file = kind.is_file() || kind.is_symlink() && entry.path().is_file();
    is_file.then(|| Found::File(if cfg!(windows) { path.replace('\\', "/").into() } else { path.into() }))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|folder| folder.modified()).ok()
}
