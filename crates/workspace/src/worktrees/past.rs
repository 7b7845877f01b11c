//! The commit that a worktree for a past moment starts at.

use reins_protocol::{Result, Timestamp, Turn, Worktree};

use crate::git::Git;

/// Moves a planned worktree's start back to the commit that was checked out as a turn ended. From any later one, its files
/// would revert what came in between. `git` is in the project, and `within` is the worktree in which the turn ran, if any.
pub fn backdate(git: &Git, planned: Worktree, within: Option<&Worktree>, turn: &Turn) -> Result<Worktree> {
    let tip = |branch: &Option<String>| branch.as_deref().map(|name| git.tip(name)).transpose().map(Option::flatten);
    let (commit, branch) = turn.snapshots.head.clone().map(|head| (head.commit, head.branch)).unzip();
    let commit = commit.map(|commit| git.resolve(&format!("{commit}^{{commit}}"))).transpose()?.flatten();
    let (base, start) = match (within, commit) {
        (None, Some(commit)) => {
            let branch = branch.flatten();
            (if tip(&branch)?.is_some() { branch } else { planned.base.clone() }, Some(commit))
        }
        (None, None) => (planned.base.clone(), no_later_than(git, turn.ended_at.unwrap_or(turn.started_at))?),
        // The snapshot lacks what was committed outside the project's folder.
        (Some(Worktree { base: base @ Some(_), project, repository, .. }), Some(commit)) if project != repository => {
            (base.clone(), Some(commit))
        }
        // Where its branch left the base, so that its own commits still count as work to review and to gate.
        (Some(Worktree { base, base_commit, .. }), commit) => {
            let parted = commit.zip(tip(base)?).map(|(own, base)| git.merge_base(&own, &base)).transpose()?.flatten();
            // If the base has dropped commits since, they must not pass for the fork's own work.
            let is_earlier = parted.as_ref().map(|parted| git.is_ancestor(parted, base_commit)).transpose()?;
            (base.clone(), parted.filter(|_| is_earlier == Some(false)).or_else(|| Some(base_commit.clone())))
        }
    };
    Ok(match start {
        Some(base_commit) if git.resolve(&format!("{base_commit}:./"))?.is_some() => {
            Worktree { base, base_commit, ..planned }
        }
        _ => planned,
    })
}

/// For a turn that knows no commit: what the reflog says of that time, or else the first commit. Commits' own dates
/// would not do, since one that is pulled later keeps its date.
fn no_later_than(git: &Git, at: Timestamp) -> Result<Option<String>> {
    let moves = git.read(["log", "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--"]).optional()?;
    let earlier = moves.unwrap_or_default().lines().find_map(|line| {
        let (commit, second) = line.strip_suffix('}')?.split_once(" HEAD@{")?;
        (second.parse::<Timestamp>().ok()? < at / 1000).then(|| commit.to_owned())
    });
    match earlier {
        None => git.read(["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]).optional(),
        found => Ok(found),
    }
}
