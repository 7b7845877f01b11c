//! Changes as a reviewer reads them.
//!
//! [`between`] lists the files that differ between snapshots, and [`against`] those that differ from a commit.
//! [`Contents::compare`] then finds renames and hunks. Nothing is cached: an outline names its two sides by their
//! hashes, and [`Contents::pages`] and [`Contents::revert`] read them again.

mod compare;
mod contents;
mod folder;
mod from_git;
mod from_snapshots;
mod lines;
mod renames;
mod revert;
mod summary;
#[cfg(test)]
mod tests;
mod unified;

pub use contents::Contents;
pub use from_git::{against, changed_outside, fork_point};
pub use from_snapshots::between;
use reins_protocol::{ReinsError, Result, ReviewFile, ReviewForm, ReviewSide, is_named_private};
pub use revert::Revert;

const MAX_FILES: usize = 50_000;
/// A bigger file is listed, and not compared.
const MAX_FILE_BYTES: u64 = 16 << 20;

fn check_count(files: usize) -> Result<()> {
    if files <= MAX_FILES {
        return Ok(());
    }
    Err(ReinsError::invalid(format!("{files} files differ, and a review holds at most {MAX_FILES}"))
        .hint("If they are generated or downloaded, add their folder to .gitignore."))
}

/// A file whose sides are known and not yet compared.
fn listed(path: String, old: Option<ReviewSide>, new: Option<ReviewSide>) -> ReviewFile {
    let too_large = old.iter().chain(&new).any(|side| side.bytes > MAX_FILE_BYTES);
    ReviewFile {
        id: String::new(),
        private: is_named_private(&path),
        path,
        renamed_from: None,
        old,
        new,
        form: if too_large { ReviewForm::TooLarge } else { ReviewForm::Text },
        reverted: false,
        added: 0,
        removed: 0,
        hunks: Vec::new(),
    }
}
