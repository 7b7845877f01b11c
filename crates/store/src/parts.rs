//! A blob of text, read a part at a time, so that its size costs nothing to show.
//!
//! Part `n` starts with the first line that begins after byte `n * 64 KiB`. The last part also takes what is left over.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use reins_protocol::{BlobId, Result};

use crate::blobs::{path_of, unreadable};
use crate::search::literal;
use crate::tokens::without_escapes;
use crate::{Store, blocking};

const PART_BYTES: u64 = 64 * 1024;
/// A line that runs on for longer than this is divided between two characters.
const LONGEST_OVERRUN: usize = 4096;

impl Store {
    /// An index past the last part gives the last.
    pub async fn blob_part(&self, id: BlobId, index: u32) -> Result<String> {
        self.read_parts(id, move |parts| parts.read(u64::from(index).min(parts.count - 1))).await
    }

    /// How often each part holds this text, in any letter case.
    pub async fn blob_find(&self, id: BlobId, text: String) -> Result<Vec<u32>> {
        let pattern = literal(&text)?;
        self.read_parts(id, move |parts| {
            let matches = |index| Ok(pattern.find_iter(&without_escapes(parts.read(index)?)).count() as u32);
            (0..parts.count).map(matches).collect()
        })
        .await
    }

    async fn read_parts<T: Send + 'static>(
        &self,
        id: BlobId,
        read: impl FnOnce(&Parts) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = path_of(&self.0.home, &id)?;
        blocking(move || {
            let result = File::open(path).and_then(|file| {
                let count = (file.metadata()?.len() / PART_BYTES).max(1);
                read(&Parts { file, count })
            });
            Ok(result.map_err(|error| unreadable(&id, &error))?)
        })
        .await
    }
}

struct Parts {
    file: File,
    count: u64,
}

impl Parts {
    fn read(&self, index: u64) -> io::Result<String> {
        let mut file = &self.file;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(index * PART_BYTES))?;
        file.take(2 * PART_BYTES).read_to_end(&mut bytes)?;
        if index + 1 < self.count {
            let edge = PART_BYTES as usize;
            bytes.truncate(edge + overrun(bytes.get(edge..).unwrap_or_default()));
        }
        let start = if index == 0 { 0 } else { overrun(&bytes) };
        Ok(String::from_utf8_lossy(&bytes[start..]).into_owned())
    }
}

/// How many of the bytes after an edge still belong to the part before it.
fn overrun(bytes: &[u8]) -> usize {
    let near = || bytes.iter().take(LONGEST_OVERRUN);
    let rest_of_character = || near().take_while(|byte| (0x80..0xC0).contains(*byte)).count();
    near().position(|byte| *byte == b'\n').map_or_else(rest_of_character, |newline| newline + 1)
}
