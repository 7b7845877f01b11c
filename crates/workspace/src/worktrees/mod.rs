//! Worktrees that keep sessions apart from their project's folder.
//!
//! Each has a folder of its own in Reins's home. What is known of it lies there and not in the database, so it can
//! still be found when its sessions are erased or a backup is restored:
//!
//! ```text
//! worktrees/ID/NAME/           the checkout, named as the repository is, on the branch reins/ID
//! worktrees/ID/.record.json    where it came from
//! worktrees/ID/.set-up.json    its ignored files as the set-up left them; absent until that has ended well
//! ```

mod checkout;
mod copy;
mod losses;
mod past;
mod removal;
mod repeating;
mod settings;
mod state;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ReinsError, Result, Timestamp, Worktree};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::checkout::{check_out, switch_back};
pub use self::copy::copy_files;
pub use self::losses::{finish_set_up, losses};
pub use self::past::backdate;
pub use self::removal::{discard, remove};
pub use self::repeating::{belonging_to, is_set_up, reclaim};
pub use self::settings::{save_settings, settings};
pub use self::state::{refusal, state};

const RECORD: &str = ".record.json";
const SET_UP: &str = ".set-up.json";

/// All the worktrees of one home.
pub struct Worktrees {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub worktree: Worktree,
    pub created_at: Timestamp,
}

impl Worktrees {
    pub fn of(home: &Path) -> Self {
        // The user may have made it a link to a bigger disk.
        let folder = home.join("worktrees");
        Self { folder: dunce::canonicalize(&folder).unwrap_or(folder) }
    }

    /// Newest first.
    pub fn list(&self) -> Vec<Record> {
        let holders = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut records: Vec<_> = holders.filter_map(|holder| self.around(&holder.path())).collect();
        records.sort_by_key(|record| std::cmp::Reverse(record.created_at));
        records
    }

    /// The worktree that a path, with its links resolved, lies in.
    pub fn around(&self, path: &Path) -> Option<Record> {
        let holder = self.folder.join(path.strip_prefix(&self.folder).ok()?.iter().next()?);
        let mut record: Record = read_json(&holder.join(RECORD)).filter(|_| !holder.is_symlink())?;
        // Not the recorded path, which is wrong once the home has been moved or copied.
        record.worktree.path = holder.join(Path::new(&record.worktree.path).file_name()?).to_str()?.to_owned();
        Some(record)
    }

    /// Refuses the worktree of a session from before the home was moved or copied, which names the old home's.
    pub fn require_own(&self, worktree: &Worktree) -> Result<()> {
        let is_elsewhere = holder(worktree).parent() != Some(&self.folder);
        let Some(copy) = self.around(&self.folder.join(id_of(worktree))).filter(|_| is_elsewhere) else {
            return Ok(());
        };
        let folder = cwd_in(&copy.worktree);
        Err(failure(format!(
            "Reins's home was moved or copied, and this session's files are now in {}",
            folder.display()
        ))
        .hint("Run `git worktree repair` there, and go on in a new session with `reins run --cwd` and that folder."))
    }

    /// Notes a worktree before anything of it is made, so that a crash leaves nothing unlisted.
    pub fn record(&self, worktree: &Worktree) -> Result<()> {
        let holder = holder(worktree);
        if holder.parent() != Some(&self.folder) || holder.is_symlink() {
            return Err(failure(format!("{} is not among this home's worktrees", worktree.path))
                .hint(format!("Start a new session. Its commits are on the branch {}.", worktree.branch)));
        }
        let created_at = self.around(holder).map_or_else(reins_protocol::now, |record| record.created_at);
        write_json(&holder.join(RECORD), &Record { worktree: worktree.clone(), created_at })
    }
}

/// The project's counterpart in the worktree.
pub fn cwd_in(worktree: &Worktree) -> PathBuf {
    let below = Path::new(&worktree.project).strip_prefix(&worktree.repository).unwrap_or(Path::new(""));
    Path::new(&worktree.path).iter().chain(below).collect()
}

pub fn id_of(worktree: &Worktree) -> String {
    holder(worktree).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The branch that was made for it. No other is ever deleted.
fn own_branch(worktree: &Worktree) -> String {
    format!("reins/{}", id_of(worktree))
}

fn holder(worktree: &Worktree) -> &Path {
    Path::new(&worktree.path).parent().unwrap_or(Path::new(""))
}

pub fn failure(message: impl Into<String>) -> ReinsError {
    ReinsError::new(ErrorCode::Worktree, message)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || reins_disk::write_whole(path, &serde_json::to_vec(value)?);
    write().map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))
}
