//! Reads a zip back: checks every line and blob, and sums them up. Nothing in it is run, and no path in it is used.

mod archive;
mod lines;
mod loading;
mod log;
mod order;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use reins_protocol::{BlobId, Replay, ReplayProblem, ReplayedSession, Result, SessionId};
use reins_store::ImportedEvent;

use self::archive::{Archive, Entry, shorten};
pub use self::loading::{Loaded, REPLAYED_PREFIX, load};
use crate::Progress;
use crate::format::blob_file;

/// A file with more is no export, and reading on would only take time.
const MAX_PROBLEMS: usize = 10_000;
/// Four times the longest output that a session keeps.
const MAX_BLOB_BYTES: u64 = 256 << 20;
const BLOB_PART_BYTES: u64 = 256 << 10;

/// Fails only if the file is no export at all. It blocks.
pub fn check(path: &Path, progress: &Progress) -> Result<Replay> {
    read(path, progress, None)
}

/// Takes what is sound in a zip.
trait Keeper {
    /// Each is announced before any begins, since a lead's log names its members.
    fn expect_session(&mut self, id: &SessionId);
    fn begin_session(&mut self, session: &ReplayedSession);
    fn event(&mut self, event: ImportedEvent) -> Result<()>;
    fn end_session(&mut self) -> Result<()>;
    fn blob(&mut self, bytes: Vec<u8>) -> Result<()>;
}

/// One reading of a zip, as far as it has come.
struct Reading<'a> {
    replay: Replay,
    keeper: Option<&'a mut dyn Keeper>,
    /// Those that the events name, and the zip has.
    blobs: BTreeMap<BlobId, Entry>,
    progress: &'a Progress,
    /// The size of the files that have been read, and of all.
    done: u64,
    total: u64,
}

fn read<'a>(path: &Path, progress: &'a Progress, mut keeper: Option<&'a mut dyn Keeper>) -> Result<Replay> {
    let (mut archive, manifest) = Archive::open(path)?;
    if let Some(keeper) = &mut keeper {
        manifest.sessions.iter().for_each(|listed| keeper.expect_session(&listed.id));
    }
    let replay = Replay { redacted: manifest.redacted, ..Replay::default() };
    let mut reading =
        Reading { replay, keeper, blobs: BTreeMap::new(), progress, done: 0, total: archive.unpacked_bytes };
    for listed in &manifest.sessions {
        if !reading.replay.gave_up {
            log::read(&mut reading, &mut archive, listed)?;
        }
    }
    for (id, entry) in std::mem::take(&mut reading.blobs) {
        if !reading.replay.gave_up {
            reading.blob(&mut archive, &id, entry)?;
        }
    }
    Ok(reading.replay)
}

impl Reading<'_> {
    fn problem(&mut self, file: &str, line: Option<u64>, message: &str) {
        match self.replay.problems.len() < MAX_PROBLEMS {
            true => self.replay.problems.push(ReplayProblem { file: shorten(file), line, message: shorten(message) }),
            false => self.replay.gave_up = true,
        }
    }

    fn report(&self, done_in_file: u64) -> Result<()> {
        self.progress.report(self.done + done_in_file, self.total)
    }

    fn blob(&mut self, archive: &mut Archive, id: &BlobId, entry: Entry) -> Result<()> {
        let problem = match self.read_blob(archive, entry)? {
            Ok((sum, _)) if sum != *id => "its bytes are not those that its name is the sum of".to_owned(),
            Ok((_, bytes)) => {
                self.replay.blobs += 1;
                return self.keeper.as_mut().map_or(Ok(()), |keeper| keeper.blob(bytes));
            }
            Err(why) => format!("it cannot be read: {why}"),
        };
        self.problem(&blob_file(id), None, &problem);
        Ok(())
    }

    /// Its sum and, if there is a keeper, its bytes; or else what is wrong with it.
    fn read_blob(&mut self, archive: &mut Archive, entry: Entry) -> Result<std::io::Result<(BlobId, Vec<u8>)>> {
        if entry.bytes > MAX_BLOB_BYTES {
            return Ok(Err(std::io::Error::other("it is over 256 MiB")));
        }
        let mut file = match archive.read(entry) {
            Ok((file, _)) => file,
            Err(error) => return Ok(Err(error)),
        };
        let (mut sum, mut bytes) = (blake3::Hasher::new(), Vec::new());
        loop {
            self.report(sum.count())?;
            let start = bytes.len();
            match file.by_ref().take(BLOB_PART_BYTES).read_to_end(&mut bytes) {
                Ok(0) => break,
                Ok(_) => sum.update(&bytes[start..]),
                Err(error) => return Ok(Err(error)),
            };
            if self.keeper.is_none() {
                bytes.clear();
            }
        }
        self.done += entry.bytes;
        Ok(Ok((BlobId(sum.finalize().to_string()), bytes)))
    }
}
