//! What a session's log says of its turns' files, and of the turns that were undone.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::SnapshotId;

/// The project's files around a turn. With nothing set, the turn never reached its harness, or the log is from elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TurnSnapshots {
    pub before: Option<SnapshotId>,
    pub after: Option<SnapshotId>,
    /// How many files and links differ between the two.
    pub changed: u32,
    pub no_undo: Option<NoUndo>,
    /// Where git stood at the second. None outside a repository, and before its first commit.
    #[serde(default)]
    pub head: Option<GitHead>,
    /// Files that were saved while no tool call was open, and then written by one.
    #[serde(default)]
    pub saved_meanwhile: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GitHead {
    pub commit: String,
    /// With none, it was detached.
    pub branch: Option<String>,
}

impl TurnSnapshots {
    pub fn pair(&self) -> Option<(&SnapshotId, &SnapshotId)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

/// Why a turn's files cannot be undone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum NoUndo {
    /// The turn still runs, or it was stopped before its second snapshot was done.
    Unfinished,
    TooManyFiles,
    DiskFull,
    /// It ran outside Reins.
    Imported,
    Failed {
        /// In English.
        message: String,
    },
}

/// What of a turn is undone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Undone {
    pub files: bool,
    /// The model no longer sees it, and it is left out of searches, packets and transcripts.
    pub conversation: bool,
}
