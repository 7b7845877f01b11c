//! What the review tab shows. A file's outline says where it changed; its text is read apart, a page at a time.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ReinsError, TurnNumber};

/// How many lines one page of a file has.
pub const REVIEW_PAGE_LINES: u32 = 500;
/// Unchanged lines around a hunk. Edits that are at most twice this far apart share one.
pub const REVIEW_CONTEXT_LINES: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewScope {
    Turn {
        turn: TurnNumber,
    },
    /// The files that its turns changed, leaving out turns whose files were undone.
    Session,
    /// The files as they are now, untracked ones too, against `HEAD`.
    Uncommitted,
    /// The files as they are now, against the commit at which the branch left its base.
    Branch {
        base: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewUpdate {
    /// It comes first, and names the base of a branch.
    Begun {
        base: Option<String>,
        /// What a worktree has changed outside its project's folder, from the top. A merge takes these too.
        outside: Vec<String>,
    },
    /// The next files, in the order of their paths.
    Files {
        files: Vec<ReviewFile>,
    },
    Done,
    Failed {
        error: ReinsError,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewFile {
    /// The same for as long as the change is the same.
    pub id: String,
    /// From the project's folder, with `/` on every system.
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<ReviewSide>,
    pub new: Option<ReviewSide>,
    pub form: ReviewForm,
    /// It is ignored, or named like `.env`, so its lines are neither shown nor quoted unasked.
    pub private: bool,
    /// The project has the old side again.
    pub reverted: bool,
    pub added: u32,
    pub removed: u32,
    pub hunks: Vec<ReviewHunk>,
}

/// Only text has hunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ReviewForm {
    Text,
    Image,
    Binary,
    TooLarge,
    /// A submodule, or a repository that lies untracked in this one.
    Repository,
    /// Git keeps it in another form than the folder does, as with LFS, so the two cannot be compared.
    Filtered,
    Unreadable,
}

// A snapshot knows a file's `permissions`, which a revert brings back. Git knows only its `mode`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewSide {
    pub content: ReviewContent,
    pub mode: ReviewMode,
    pub permissions: Option<u32>,
    pub bytes: u64,
    pub lines: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ReviewMode {
    Plain,
    Executable,
    /// Its content is the path that it points to.
    Link,
    Repository,
}

/// Names bytes that never change, and says where they are.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewContent {
    Snapshot {
        hash: String,
    },
    /// With `crlf`, git would give it those line ends in the folder.
    Git {
        object: String,
        crlf: bool,
    },
    /// It is gone once the file has another hash.
    Folder {
        path: String,
        hash: String,
    },
    /// Where a link points, or a submodule's commit.
    Target {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewHunk {
    /// It depends on the path, the place in the old side, and the lines taken out and put in.
    pub id: String,
    pub edits: Vec<LineEdit>,
    /// The project has the old lines again.
    pub reverted: bool,
}

/// `removed` lines from `old` on became `added` lines from `new` on. Lines count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct LineEdit {
    pub old: u32,
    pub removed: u32,
    pub new: u32,
    pub added: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReviewPageRef {
    pub content: ReviewContent,
    /// With none, the content is read as a picture.
    pub page: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReviewPage {
    /// Each has its own line end, if the file gives it one.
    Lines {
        lines: Vec<String>,
    },
    Image {
        url: String,
    },
    /// The file has changed since it was compared, or its snapshot was pruned.
    Gone,
}

/// A folder with no `.gitignore` has secrets too.
pub fn is_named_private(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let is_code = ["process.env", "import.meta.env"].contains(&name.as_str());
    let is_sample = [".example", ".sample", ".template"].iter().any(|end| name.ends_with(end));
    (name.ends_with(".env") || name.starts_with(".env.")) && !is_sample && !is_code
}
