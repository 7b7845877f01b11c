//! Keeps a walk from ignore files that have no end.

use std::path::Path;

/// Whether the folder's `.gitignore` or `.ignore` is a pipe or a device, as a link in a cloned repository can be. The
/// `ignore` crate would wait on it for ever, or read it until memory ran out.
pub fn has_endless_ignore_file(folder: &Path) -> bool {
    let is_endless = |name| folder.join(name).metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    [".gitignore", ".ignore"].into_iter().any(is_endless)
}
