//! For worktrees whose making may be cut off and begun again.

use std::path::Path;
use std::time::{Duration, Instant};

use reins_protocol::{Result, Worktree};

use super::{SET_UP, holder};
use crate::git::Git;

/// Git outlives a Reins that was killed, and checking a big project out takes it a while.
const CHECKOUT_PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(20);

/// Moves a planned worktree to the place and branch that belong to `owner`, so that a second try finds the first.
pub fn belonging_to(owner: &str, planned: Worktree) -> Worktree {
    let id = &blake3::hash(owner.as_bytes()).to_hex()[..8];
    let path = holder(&planned).with_file_name(id).join(Path::new(&planned.path).file_name().unwrap_or_default());
    Worktree { path: path.to_string_lossy().into_owned(), branch: format!("reins/{id}"), ..planned }
}

/// Whether its folder is there, and its set-up came to an end.
pub fn is_set_up(worktree: &Worktree) -> bool {
    Path::new(&worktree.path).is_dir() && holder(worktree).join(SET_UP).exists()
}

/// Whether what an earlier try left is whole. If not, it is made ready to be discarded.
pub fn reclaim(git: &Git, worktree: &Worktree) -> Result<bool> {
    if is_set_up(worktree) {
        return Ok(true);
    }
    // Git locks a worktree while it makes it. One that lost its folder meanwhile would delete the next one's.
    if let Ok(own) = git.at(&worktree.path).git_dir() {
        let began = Instant::now();
        let age = || own.join("locked").metadata().ok()?.modified().ok().map(|at| at.elapsed().unwrap_or_default());
        while age().is_some_and(|age| age.max(began.elapsed()) < CHECKOUT_PATIENCE) {
            std::thread::sleep(POLL);
        }
    }
    git.at(&worktree.repository).write_without_hooks(["worktree", "unlock"]).paths([&worktree.path]).succeeds()?;
    Ok(false)
}
