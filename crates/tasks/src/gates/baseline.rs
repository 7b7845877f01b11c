//! What "the diff" is, for the checks that read it.

use std::path::PathBuf;

use reins_protocol::{Result, SnapshotId};
use reins_workspace::git::Git;
use reins_workspace::snapshots::{ContentId, Node, Snapshots};

use super::files::Files;

/// The files before the work.
#[derive(Clone)]
pub enum Baseline {
    /// Where the checkout's `HEAD` parts from this commit. `git` is in the folder that is checked.
    Branch {
        git: Git,
        base: String,
    },
    /// The changes that are about to be committed, as the fields of `git diff-tree -z --raw`.
    Staged {
        git: Git,
        raw: Vec<String>,
    },
    Snapshot(SnapshotId),
    /// Every file is new.
    Nothing,
}

pub(super) struct Changed {
    pub path: PathBuf,
    pub old: Option<Old>,
}

pub(super) enum Old {
    Blob(Git, String),
    Content(ContentId),
}

impl Old {
    pub fn read(&self, snapshots: &Snapshots) -> Result<Vec<u8>> {
        match self {
            Self::Blob(git, id) => git.read(["cat-file", "blob", id]).bytes(),
            Self::Content(id) => snapshots.read(id),
        }
    }
}

impl Baseline {
    /// The paths that may differ now, with those that are gone.
    pub(super) fn changes(&self, snapshots: &Snapshots, now: &Files) -> Result<Vec<Changed>> {
        match self {
            Self::Branch { git, base } => match git.merge_base(base, "HEAD")? {
                Some(fork) => since_commit(git, &fork, now),
                None => Self::Nothing.changes(snapshots, now),
            },
            Self::Staged { git, raw } => Ok(listed(git, raw).chain(unnamed(now)).collect()),
            Self::Snapshot(before) if snapshots.has(before)? => {
                let changed = snapshots.diff(before, &now.snapshot)?.into_iter().map(|difference| {
                    let old = match difference.before.node {
                        Node::File { content, .. } if !difference.before.ignored => Some(Old::Content(content)),
                        _ => None,
                    };
                    Changed { path: difference.path, old }
                });
                // A file that is no longer ignored has the same bytes, and yet is new to whoever gets the project.
                let was_ignored = snapshots.entries(before)?.into_iter().filter(|(_, entry)| entry.ignored);
                let shown = was_ignored.filter(|(path, _)| now.entries.contains_key(path));
                Ok(changed.chain(shown.map(|(path, _)| Changed { path, old: None })).collect())
            }
            _ => Ok(now.entries.keys().map(|path| Changed { path: path.clone(), old: None }).collect()),
        }
    }
}

fn since_commit(git: &Git, commit: &str, now: &Files) -> Result<Vec<Changed>> {
    let raw = git.read(["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative", commit, "--"]).fields()?;
    let untracked = git.read(["ls-files", "-z", "--others", "--exclude-standard"]).fields()?;
    let untracked = untracked.into_iter().map(|path| Changed { path: path.into(), old: None });
    Ok(listed(git, &raw).chain(untracked).chain(unnamed(now)).collect())
}

fn listed(git: &Git, raw: &[String]) -> impl Iterator<Item = Changed> {
    raw.chunks_exact(2).map(|pair| {
        // `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then the path.
        let blob = pair[0].split(' ').nth(2).filter(|_| pair[0].starts_with(":100"));
        Changed { path: PathBuf::from(&pair[1]), old: blob.map(|id| Old::Blob(git.clone(), id.to_owned())) }
    })
}

/// Git's names come as text, so one that is not Unicode would match no file.
fn unnamed(now: &Files) -> impl Iterator<Item = Changed> {
    now.entries.keys().filter(|path| path.to_str().is_none()).map(|path| Changed { path: path.clone(), old: None })
}
