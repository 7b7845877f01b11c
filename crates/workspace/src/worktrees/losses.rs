//! Finds the work that removing a worktree would lose.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use reins_protocol::{Loss, LossKind, Result, Worktree, WorktreeLosses};

use super::checkout::{MAX_NESTING, SUBMODULE_START};
use super::state::fault_of;
use super::{SET_UP, holder, own_branch, read_json, write_json};
use crate::git::Git;

const LISTED_OF_A_KIND: usize = 500;

/// Each loss, and something that changes when it does.
type Stamps = BTreeMap<Loss, String>;

pub fn losses(git: &Git, worktree: &Worktree, keep_branch: bool) -> Result<WorktreeLosses> {
    let (mut found, checkout) = (Stamps::new(), git.at(&worktree.path));
    let mut tips = Vec::new();
    // Of a link, only the link is removed.
    if checkout.folder().symlink_metadata().is_ok_and(|top| !top.is_symlink()) {
        if fault_of(&checkout).is_none() {
            files(&checkout, "", 0, &mut found)?;
            tips.extend(checkout.resolve("HEAD^{commit}")?);
        } else {
            found.insert(Loss { kind: LossKind::Unknown, name: "./".to_owned() }, stamp(checkout.folder()));
        }
    }
    let repository = git.at(&worktree.repository);
    if fault_of(&repository).is_none() {
        unmerged(&repository, worktree, tips, keep_branch, &mut found)?;
    }
    let set_up: BTreeMap<String, String> = read_json(&holder(worktree).join(SET_UP)).unwrap_or_default();
    found.retain(|loss, stamp| loss.kind != LossKind::Ignored || set_up.get(&loss.name) != Some(stamp));

    let mut hasher = blake3::Hasher::new();
    let (mut losses, mut more, mut counts) = (Vec::new(), 0, BTreeMap::<_, usize>::new());
    for (loss, stamp) in found {
        hasher.update(format!("{:?}\0{}\0{stamp}\0", loss.kind, loss.name).as_bytes());
        let count = counts.entry(loss.kind).or_default();
        *count += 1;
        if *count > LISTED_OF_A_KIND { more += 1 } else { losses.push(loss) }
    }
    Ok(WorktreeLosses { losses, more, fingerprint: hasher.finalize().to_hex()[..16].to_owned() })
}

/// Makes a worktree ready. If it is `fresh`, the ignored files that it now has are the set-up's, and nobody's work.
pub fn finish_set_up(git: &Git, worktree: &Worktree, fresh: bool) -> Result<()> {
    let mut found = Stamps::new();
    if fresh {
        files(&git.at(&worktree.path), "", 0, &mut found)?;
    }
    let ignored = found.into_iter().filter(|(loss, _)| loss.kind == LossKind::Ignored);
    let stamps: BTreeMap<_, _> = ignored.map(|(loss, stamp)| (loss.name, stamp)).collect();
    write_json(&holder(worktree).join(SET_UP), &stamps)
}

fn files(git: &Git, prefix: &str, nesting: usize, found: &mut Stamps) -> Result<()> {
    let note = |found: &mut Stamps, kind, path: &str| {
        found.insert(Loss { kind, name: format!("{prefix}{path}") }, stamp(&git.folder().join(path)));
    };
    let status = git.read(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
    for entry in status.args(["--ignored=matching", "--ignore-submodules=dirty"]).fields()? {
        match entry.split_at_checked(3) {
            Some(("?? ", path)) => note(found, LossKind::Untracked, path),
            Some(("!! ", path)) => note(found, LossKind::Ignored, path),
            Some((_, path)) => note(found, LossKind::Uncommitted, path),
            None => {}
        }
    }
    for entry in git.read(["ls-files", "--stage", "-v", "-z"]).fields()? {
        let Some((facts, path)) = entry.split_once('\t') else { continue };
        let inner = git.folder().join(path);
        if facts.contains(" 160000 ") {
            if inner.is_symlink() || fs::read_dir(&inner).is_ok_and(|mut entries| entries.next().is_none()) {
                continue;
            }
            let (inner, prefix) = (git.at(inner), format!("{prefix}{path}/"));
            if nesting < MAX_NESTING && fault_of(&inner).is_none() {
                files(&inner, &prefix, nesting + 1, found)?;
                let (ours, start) =
                    (["HEAD", "--branches", "--glob=refs/stash*"], format!("--glob={SUBMODULE_START}*"));
                // What a merge fetched is in the checkout that it came from.
                let elsewhere = ["--not", "--remotes", "--glob=refs/reins/merged/*", &start];
                commits(&inner, &[&ours[..], &elsewhere].concat(), &prefix, found)?;
            } else if inner.folder().exists() {
                note(found, LossKind::Unknown, path);
            }
        } else if facts.starts_with(['h', 's', 'S']) && inner.symlink_metadata().is_ok() {
            // Marked assume-unchanged or skip-worktree, so `git status` has not looked at it.
            let blob = git.read(["hash-object"]).paths([path]).optional()?;
            if !blob.is_some_and(|blob| facts.contains(&blob)) {
                note(found, LossKind::Uncommitted, path);
            }
        }
    }
    Ok(())
}

fn unmerged(
    git: &Git,
    worktree: &Worktree,
    mut tips: Vec<String>,
    keep_branch: bool,
    found: &mut Stamps,
) -> Result<()> {
    let branch = own_branch(worktree);
    tips.extend(git.tip(&branch)?);
    if tips.is_empty() {
        return Ok(());
    }
    let (exclusion, head) = (format!("--exclude={branch}"), git.resolve("HEAD^{commit}")?);
    let mut range: Vec<_> = tips.iter().map(String::as_str).collect();
    range.extend(["--not", "--tags", "--remotes"]);
    range.extend(head.as_deref());
    range.extend((!keep_branch).then_some(exclusion.as_str()));
    range.push("--branches");
    commits(git, &range, "", found)
}

fn commits(git: &Git, range: &[&str], prefix: &str, found: &mut Stamps) -> Result<()> {
    for line in git.read(["log", "-z", "--no-notes", "--format=%H %h %s"]).args(range).arg("--").fields()? {
        if let Some((id, name)) = line.split_once(' ') {
            let name = format!("{prefix} {}", reins_protocol::title_of(name)).trim_start().to_owned();
            found.insert(Loss { kind: LossKind::Unmerged, name }, id.to_owned());
        }
    }
    Ok(())
}

/// The names, sizes and times of a file, or of all in a folder. No link is followed.
fn stamp(path: &Path) -> String {
    let mut hasher = blake3::Hasher::new();
    let mut waiting = vec![path.components().collect::<std::path::PathBuf>()];
    while let Some(path) = waiting.pop() {
        hasher.update(path.as_os_str().as_encoded_bytes());
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => {
                let first = waiting.len();
                waiting.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path()));
                waiting[first..].sort();
            }
            Ok(found) => {
                // This one cannot be set back.
                #[cfg(unix)]
                let changed =
                    (std::os::unix::fs::MetadataExt::ctime(&found), std::os::unix::fs::MetadataExt::ctime_nsec(&found));
                #[cfg(not(unix))]
                let changed = found.created().ok();
                hasher.update(format!("\0{} {:?} {changed:?}\0", found.len(), found.modified().ok()).as_bytes());
            }
            Err(_) => {}
        }
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
