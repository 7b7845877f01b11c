//! One level of the file tree.

use std::path::Path;

use reins_protocol::{FolderEntries, ReinsError, Result};

const MAX_ENTRIES: usize = 100_000;

/// Ignored files are listed, since a build's output is worth a look; `.git` is not.
pub fn list(folder: &Path) -> Result<FolderEntries> {
    let failed = |error| ReinsError::io(format_args!("list {}", folder.display()), &error);
    let mut entries = std::fs::read_dir(folder).map_err(failed)?.flatten();
    let (mut folders, mut files) = (Vec::new(), Vec::new());
    for entry in entries.by_ref().take(MAX_ENTRIES) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir());
        if !matches!(name.as_str(), ".git" | ".DS_Store") {
            if is_folder { &mut folders } else { &mut files }.push(name);
        }
    }
    folders.sort_by_cached_key(|name| natural(name));
    files.sort_by_cached_key(|name| natural(name));
    Ok(FolderEntries { folders, files, complete: entries.next().is_none() })
}

/// A key that ignores case and puts `2` before `10`: each number is preceded by its length.
fn natural(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * name.len() + 4);
    for run in name.to_lowercase().as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|digit| **digit == b'0').count()..];
            key.extend([b'0', digits.len() as u8]);
            key.extend(digits);
        } else {
            key.extend(run);
        }
    }
    // Names that are alike so far still need one order.
    key.push(0);
    key.extend(name.as_bytes());
    key
}
