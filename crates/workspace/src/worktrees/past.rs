//! The commit that a worktree for a past moment starts at.

use reins_protocol::{GitHead, Result, Worktree};

use crate::git::Git;

/// Moves a planned worktree's start back to `head`. From any later commit, the files of that moment would revert what
/// came in between. `git` is in the project, and `within` is the worktree in which the moment was, if it was in one.
pub fn backdate(git: &Git, planned: Worktree, within: Option<&Worktree>, head: Option<GitHead>) -> Result<Worktree> {
    let tip = |branch: &Option<String>| branch.as_deref().map(|name| git.tip(name)).transpose().map(Option::flatten);
    let (commit, branch) = head.map(|head| (head.commit, head.branch)).unzip();
    let commit = commit.map(|commit| git.resolve(&format!("{commit}^{{commit}}"))).transpose()?.flatten();
    let (base, start) = match (within, commit) {
        (None, Some(commit)) => {
            let branch = branch.flatten();
            (if tip(&branch)?.is_some() { branch } else { planned.base.clone() }, Some(commit))
        }
        // There was no commit yet, or git has pruned it.
        (None, None) => (
            planned.base.clone(),
            git.read(["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]).optional()?,
        ),
        // The snapshot lacks what was committed outside the project's folder.
        (Some(Worktree { base: base @ Some(_), project, repository, .. }), Some(commit)) if project != repository => {
            (base.clone(), Some(commit))
        }
        // Where its branch left the base, so that its own commits still count as work to review and to gate.
        (Some(Worktree { base, base_commit, .. }), commit) => {
            let parted = commit.zip(tip(base)?).map(|(own, base)| git.merge_base(&own, &base)).transpose()?.flatten();
            (base.clone(), parted.or_else(|| Some(base_commit.clone())))
        }
    };
    Ok(match start {
        Some(base_commit) if git.resolve(&format!("{base_commit}:./"))?.is_some() => {
            Worktree { base, base_commit, ..planned }
        }
        _ => planned,
    })
}
