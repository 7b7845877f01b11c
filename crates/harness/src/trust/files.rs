//! Finds and reads a stranger's files, in bounded time and memory.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

const MAX_TEXT_BYTES: u64 = 1 << 20;
/// A larger file is known by its size and time, since the scan runs before every turn.
const MAX_HASHED_BYTES: u64 = 16 << 20;
/// Links can make a tree endless.
const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Matches {
    /// Anything but a folder, so also pipes and devices.
    pub files: Vec<PathBuf>,
    /// Folders that may hold more.
    pub unsearched: Vec<PathBuf>,
    entries_seen: usize,
}

pub fn matching(folder: &Path, pattern: &str) -> Matches {
    let mut matches = Matches::default();
    matches.search(folder, &pattern.split('/').collect::<Vec<_>>(), 0);
    matches
}

impl Matches {
    fn search(&mut self, path: &Path, pattern: &[&str], depth: usize) {
        match pattern {
            [] if path.metadata().is_ok_and(|found| !found.is_dir()) => self.files.push(path.to_owned()),
            [] => {}
            ["**", rest @ ..] => {
                self.search(path, rest, depth);
                for entry in self.list(path, depth).iter().filter(|entry| entry.is_dir()) {
                    self.search(entry, pattern, depth + 1);
                }
            }
            [name, rest @ ..] => match name.strip_prefix('*') {
                Some(ending) => {
                    let fits = |entry: &&PathBuf| entry.to_string_lossy().to_lowercase().ends_with(ending);
                    for entry in self.list(path, depth).iter().filter(fits) {
                        self.search(entry, rest, depth + 1);
                    }
                }
                None => self.search(&path.join(name), rest, depth),
            },
        }
    }

    fn list(&mut self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        if !self.unsearched.is_empty() {
            return Vec::new();
        }
        let room = if depth < MAX_DEPTH { MAX_ENTRIES - self.entries_seen } else { 0 };
        let listed = fs::read_dir(folder)
            .and_then(|entries| entries.take(room + 1).map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
        match listed {
            Ok(mut entries) if entries.len() <= room => {
                self.entries_seen += entries.len();
                entries.sort();
                return entries;
            }
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            _ => self.unsearched.push(folder.to_owned()),
        }
        Vec::new()
    }
}

/// The error says why not, in words for the user.
pub fn text(path: &Path) -> Result<String, String> {
    let bytes = read(path, MAX_TEXT_BYTES).map_err(|error| format!("(could not be checked: {error})"))?;
    let text = String::from_utf8(bytes).map_err(|_| "(could not be checked: it is not UTF-8 text)")?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Changes when the file does.
pub fn digest(path: &Path) -> String {
    match (read(path, MAX_HASHED_BYTES), path.metadata()) {
        (Ok(bytes), _) => blake3::hash(&bytes).to_string(),
        (_, Ok(found)) => format!("{} {:?}", found.len(), found.modified().ok()),
        _ => String::new(),
    }
}

fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let found = path.metadata()?;
    // Opening a pipe would wait for a writer.
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if found.len() > limit {
        return Err(io::Error::other(format!("it is larger than {} MB", limit >> 20)));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
