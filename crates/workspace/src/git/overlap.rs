//! What a checkout would lose if its files went from one tree to another.

use std::collections::BTreeSet;

use reins_protocol::Result;

use super::{Git, listed, refusal};

/// Keeps a command line short enough for Windows.
const PATHS_PER_CALL: usize = 100;

/// Refuses if the move touches a file that is staged, edited, untracked or ignored. `git` is at the root.
pub(super) fn require_none(git: &Git, from: &str, to: &str) -> Result<()> {
    let fields = git.read(["diff-tree", "-r", "-z", "--no-renames", "--name-status", from, to]).fields()?;
    let touched: BTreeSet<_> = fields.chunks_exact(2).map(|pair| pair[1].as_str()).collect();
    let folders: BTreeSet<_> = touched.iter().flat_map(|path| folders_of(path)).collect();
    let clashes = |path: &str| {
        touched.contains(path) || folders.contains(path) || folders_of(path).any(|folder| touched.contains(folder))
    };
    let changes = git.filtered_changes()?.into_iter().map(|change| change.path);
    let mut overlap: BTreeSet<_> = changes.filter(|path| clashes(path.trim_end_matches('/'))).collect();

    // Git itself would overwrite an ignored file without a word.
    let on_disk = |path: &str| git.folder().join(path).symlink_metadata().ok();
    let added = fields.chunks_exact(2).filter(|pair| pair[0] == "A").map(|pair| pair[1].as_str());
    let not_folders = folders.iter().copied().filter(|path| on_disk(path).is_some_and(|found| !found.is_dir()));
    let in_the_way: Vec<_> = added.filter(|path| on_disk(path).is_some()).chain(not_folders).collect();
    for paths in in_the_way.chunks(PATHS_PER_CALL) {
        overlap.extend(git.read(["ls-files", "-z", "--others"]).paths(paths).fields()?);
    }

    if overlap.is_empty() {
        return Ok(());
    }
    let (folder, files) = (git.folder().display(), listed(&Vec::from_iter(overlap)));
    Err(refusal(format!("The merge would overwrite uncommitted work in {folder}: {files}"))
        .hint("Nothing there was changed. Commit, stash or move those files, and merge again."))
}

/// `a` and `a/b`, for `a/b/c`.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}
