//! Nameless files in place of git's pipes.
//!
//! Git outlives a Reins that is killed. A pipe would then give it half of its input, or end it at the next word that
//! it prints: after a merge has written the files, say, and before it has made the commit.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

pub(super) fn holding(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// The last `most` bytes that a program wrote.
pub(super) fn end_of(mut file: &File, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if file.seek(SeekFrom::Start(length(file).saturating_sub(most))).is_ok() {
        let _ = file.take(most).read_to_end(&mut bytes);
    }
    bytes
}

pub(super) fn length(file: &File) -> u64 {
    file.metadata().map_or(0, |found| found.len())
}
