//! What a snapshot says about a path.

use std::fmt;
use std::path::PathBuf;

use reins_protocol::{OutsideReason, Timestamp};

/// The BLAKE3 hash of some bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContentId(pub [u8; 32]);

impl ContentId {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn from_hex(hex: &str) -> Option<Self> {
        blake3::Hash::from_hex(hex).ok().map(|hash| Self(hash.into()))
    }
}

impl fmt::Display for ContentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for ContentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A `mode` holds the bits `0o7777`. Windows has only `0o644` and `0o444` for files, and `0o755` for folders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Absent,
    File {
        content: ContentId,
        size: u64,
        mode: u32,
    },
    Link {
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// What was here is not known. That is not the same as nothing: never restore or delete on its word.
    Outside(OutsideReason),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub node: Node,
    /// It is ignored, and not tracked.
    pub ignored: bool,
    /// Its change time (ctime). For what is absent, that of the nearest folder that exists.
    pub changed_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Relative to the project.
    pub path: PathBuf,
    pub before: Entry,
    pub after: Entry,
}
