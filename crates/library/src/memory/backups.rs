//! Copies of the files that did not parse, and of a project's docs from before a promotion.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use reins_protocol::{MemoryEntry, ReinsError, Result};

use super::file::replace;
use super::markdown::lead_of;
use super::text::gist;

const FOLDER: &str = "backups";
/// A file that is refused for its size is hashed each time that memory is read, and may be of any size.
const MAX_COPIED_BYTES: u64 = 16 << 20;

/// The copy is named after its bytes, so the same file is copied once.
pub fn keep(memory: &Path, place: &str, path: &Path) -> io::Result<PathBuf> {
    if !path.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    if path.metadata()?.len() > MAX_COPIED_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut hasher = blake3::Hasher::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = memory.join(FOLDER).join(place);
    let copy = folder.join(format!("{}-{name}", &hasher.finalize().to_hex()[..8]));
    if !copy.exists() {
        fs::create_dir_all(&folder)?;
        let mut staged = tempfile::NamedTempFile::new_in(&folder)?;
        io::copy(&mut File::open(path)?, &mut staged)?;
        reins_disk::replace(staged, &copy)?;
    }
    Ok(copy)
}

/// Takes these entries out of a place's copies. The rest of a copy stays, since it may be all that is left of it.
pub fn scrub(memory: &Path, place: &str, entries: &[MemoryEntry]) -> Result<()> {
    for path in fs::read_dir(memory.join(FOLDER).join(place)).into_iter().flatten().flatten().map(|file| file.path()) {
        let scrub = || -> io::Result<()> {
            let bytes = fs::read(&path)?;
            let bytes = match Encoding::for_bom(&bytes) {
                Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
                None => bytes,
            };
            let kept = without(&bytes, entries);
            if kept.len() < bytes.len() {
                replace(&path, &kept, || true)?;
            }
            Ok(())
        };
        scrub().map_err(|error| ReinsError::io(format_args!("take the entry out of {}", path.display()), &error))?;
    }
    Ok(())
}

/// A copy does not parse and may be in any encoding, so this goes by its lines, and keeps their bytes.
fn without(bytes: &[u8], entries: &[MemoryEntry]) -> Vec<u8> {
    let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')).collect();
    let is_one = |block: &[&[u8]]| {
        let text = String::from_utf8_lossy(&block.concat()).into_owned();
        let first = text.split(['\r', '\n']).next().unwrap_or_default();
        let words = lead_of(first).map(|lead| gist(first[lead.len()..].split("<!--").next().unwrap_or_default()));
        entries.iter().any(|entry| {
            [format!("id={} ", entry.id), format!("#{})", entry.id)].iter().any(|mark| text.contains(mark.as_str()))
                || words == entry.content.text.lines().next().map(gist)
        })
    };
    let blocks = lines.chunk_by(|_, next| next.first().is_some_and(u8::is_ascii_whitespace));
    blocks.filter(|block| !is_one(block)).flat_map(|block| block.concat()).collect()
}
