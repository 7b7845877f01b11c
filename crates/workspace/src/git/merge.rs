//! Merging a worktree's branch into its base, in steps between which a gate can judge it.
//!
//! ```text
//! plan      works out the result, and refuses a conflict or an overlap     changes nothing
//! combine   if the base has moved, merges it into the worktree             changes the worktree
//! build     runs the hooks, and makes the commit on no branch              changes nothing
//! land      fast-forwards the base to it, unless that has moved again      changes the base
//! ```
//!
//! The result is put together in the worktree, and not in a scratch checkout, because hooks and checks need the
//! ignored dependencies that are installed there.

use std::fs;

use reins_protocol::{ErrorCode, GitOutcome, ReinsError, Result};

use super::call::fields_of;
use super::commit::{tidy_message, unfinished};
use super::{Git, branch_ref, conflicts, listed, overlap, refusal};

#[derive(Clone, Debug)]
pub struct Merge {
    /// At the root of the worktree.
    git: Git,
    branch: String,
    base: String,
    base_tip: String,
    /// The branch's tip when the merge was planned.
    pub own: String,
    /// The commit of the branch whose tree the base will get.
    pub combined: String,
    pub base_has_moved: bool,
}

impl Merge {
    /// Of what is committed. None if the base has it all already.
    pub fn plan(git: &Git, base: &str) -> Result<Option<Self>> {
        let git = git.at_root()?;
        let ((branch, own), base_tip) = (git.head()?, git.base_tip(base)?);
        if git.is_ancestor(&own, &base_tip)? {
            return Ok(None);
        }
        conflicts::refuse_any(&conflicts::committed(&git, &base_tip, &own)?)?;
        let (tree, conflicts) = merged_tree(&git, &own, &base_tip)?;
        if !conflicts.is_empty() {
            let message = format!("{branch} conflicts with {base} in {}", listed(&conflicts));
            return Err(ReinsError::new(ErrorCode::MergeConflict, message).hint("Nothing was merged."));
        }
        if tree == tree_of(&git, &base_tip)? {
            return Ok(None);
        }
        if let Some(checkout) = checkout_of(&git, base)? {
            overlap::require_none(&checkout, &base_tip, &tree)?;
        }
        git.require_identity()?;
        let base_has_moved = !git.is_ancestor(&base_tip, &own)?;
        if base_has_moved {
            overlap::require_none(&git, &own, &tree)?;
        }
        Ok(Some(Self { git, branch, base: base.to_owned(), base_tip, combined: own.clone(), own, base_has_moved }))
    }

    pub fn combine(mut self) -> Result<Self> {
        if self.base_has_moved {
            let message = format!("--message=Merge branch '{}' into {}", self.base, self.branch);
            let merge = self.git.write_without_hooks(["merge", "--no-ff", "--no-autostash", &message, &self.base_tip]);
            let output = merge.config(&format!("branch.{}.mergeOptions", self.branch), "").seen_through().output()?;
            if !output.succeeded() {
                self.git.write_without_hooks(["merge", "--abort"]).output()?;
                return Err(output.failure(&format!("{} could not be merged into the worktree", self.base)));
            }
            self.git.catch_up_submodules(&self.own)?;
            self.combined = self.git.head()?.1;
        }
        Ok(self)
    }

    /// A merge commit or, given its message, a squashed one. Its tree is that of `combined`, whatever hooks do.
    pub fn build(&self, squash: Option<&str>) -> Result<String> {
        let git = &self.git;
        let message = match squash {
            Some(message) => tidy_message(message)?,
            None => format!("Merge branch '{}'\n", self.branch),
        };
        let file = git.git_dir()?.join("COMMIT_EDITMSG");
        fs::write(&file, message).map_err(|error| ReinsError::io(format_args!("write {}", file.display()), &error))?;
        let (first, source) = if squash.is_some() { ("pre-commit", "message") } else { ("pre-merge-commit", "merge") };
        let hooks: [(&str, &[&std::ffi::OsStr]); 3] =
            [(first, &[]), ("prepare-commit-msg", &[file.as_ref(), source.as_ref()]), ("commit-msg", &[file.as_ref()])];
        for (hook, args) in hooks {
            let output = git.write(["hook", "run", "--ignore-missing", hook]).paths(args).seen_through().output()?;
            if !output.succeeded() {
                return Err(output
                    .failure(&format!("The {hook} hook refused the merge"))
                    .hint(format!("{} is unchanged. Put right what it says, and merge again.", self.base)));
            }
        }
        let parents = [Some(&self.base_tip), squash.is_none().then_some(&self.own)];
        let signs = git.read(["config", "--type=bool", "commit.gpgSign"]).optional()?.as_deref() == Some("true");
        git.write(["commit-tree", &tree_of(git, &self.combined)?])
            .args(parents.into_iter().flatten().flat_map(|parent| ["-p", parent.as_str()]))
            .args(signs.then_some("-S"))
            .arg("-F")
            .arg(&file)
            .text()
    }

    /// False, with nothing changed, if the base has moved since the plan.
    pub fn land(&self, commit: &str) -> Result<bool> {
        let Self { git, base, base_tip, .. } = self;
        let checkout = checkout_of(git, base)?;
        let has_moved = || git.tip(base).map(|tip| tip.as_ref() != Some(base_tip));
        if has_moved()? {
            return Ok(false);
        }
        let keeper = checkout.clone().or(git.checkouts()?.first().map(|main| git.at(&main.path)));
        keeper.map_or(Ok(()), |keeper| keeper.obtain_submodule_commits(base_tip, commit))?;
        let advanced = match checkout {
            Some(checkout) => self.fast_forward(&checkout, commit),
            None => self.move_branch(base, base_tip, commit),
        };
        if advanced.is_err() && has_moved()? {
            return Ok(false);
        }
        advanced?;
        // The merge is done. If the branch cannot follow, it only seems to have more to merge.
        let _ = self.follow(commit);
        Ok(true)
    }

    fn fast_forward(&self, checkout: &Git, commit: &str) -> Result<()> {
        overlap::require_none(checkout, &self.base_tip, commit)?;
        let before = checkout.changes()?;
        let output = checkout
            .write(["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit])
            .config(&format!("branch.{}.mergeOptions", self.base), "")
            .seen_through()
            .output()?;
        if output.succeeded() {
            // The merge is done, whether or not they can follow.
            let _ = checkout.catch_up_submodules(&self.base_tip);
            return Ok(());
        }
        // Git writes the files first, and may then be unable to move the branch.
        if checkout.tip(&self.base)?.as_ref() == Some(&self.base_tip) && checkout.changes()? != before {
            checkout.write_without_hooks(["read-tree", "-m", "-u", commit, &self.base_tip]).seen_through().run()?;
        }
        Err(output.failure(&format!("{} could not be moved to the merge", self.base)))
    }

    /// Puts the branch on what has landed, which has the same files, so that the next merge starts from there.
    fn follow(&self, commit: &str) -> Result<()> {
        let git = &self.git;
        let tip = match git.pushed_tip(&self.branch)? {
            // A squash leaves out commits that a remote has, and without them the next push would be refused.
            Some(pushed) if !git.is_ancestor(&pushed, commit)? => {
                let message = format!("Merge branch '{}' into {}", self.base, self.branch);
                let tree = tree_of(git, commit)?;
                git.write(["commit-tree", &tree, "-p", &self.combined, "-p", commit, "-m", &message]).text()?
            }
            _ => commit.to_owned(),
        };
        self.move_branch(&self.branch, &self.combined, &tip)
    }

    fn move_branch(&self, branch: &str, from: &str, to: &str) -> Result<()> {
        let reason = format!("reins: merge {} into {}", self.branch, self.base);
        self.git.write(["update-ref", "-m", &reason, &branch_ref(branch), to, from]).run()
    }
}

impl Git {
    /// Commits, then merges the base into this checkout. A conflict is left in its files, with a prompt for a harness.
    pub fn update_from(&self, base: &str, message: &str) -> Result<GitOutcome> {
        let git = self.at_root()?;
        let conflicted = || {
            let files = conflicts::unresolved(&git, &git.changes()?)?;
            Ok::<_, ReinsError>(
                (!files.is_empty()).then(|| GitOutcome::Conflicted { prompt: conflicts::prompt(base, &files), files }),
            )
        };
        if let Some(outcome) = conflicted()? {
            return Ok(outcome);
        }
        git.commit_all(message)?;
        let ((branch, own), base_tip) = (git.head()?, git.base_tip(base)?);
        let files = conflicts::committed(&git, &base_tip, &own)?;
        if !files.is_empty() {
            return Ok(GitOutcome::Conflicted { prompt: conflicts::prompt(base, &files), files });
        }
        if git.is_ancestor(&base_tip, &own)? {
            return Ok(GitOutcome::NothingToDo);
        }
        git.require_identity()?;
        overlap::require_none(&git, &own, &merged_tree(&git, &own, &base_tip)?.0)?;
        let subject = format!("--message=Merge branch '{base}' into {branch}");
        let merge =
            git.write(["merge", "--ff", "--no-autostash", "--no-rerere-autoupdate", &subject, &branch_ref(base)]);
        let output = merge.config(&format!("branch.{branch}.mergeOptions"), "").seen_through().output()?;
        git.catch_up_submodules(&own)?;
        if output.succeeded() {
            return Ok(GitOutcome::Updated { base: base.to_owned() });
        }
        conflicted()?.ok_or_else(|| output.failure(&format!("{base} could not be merged into the worktree")))
    }

    /// Refuses if the base has dropped a commit that this branch began with, as by an amend: a merge would bring it back.
    pub fn require_nothing_dropped(&self, base: &str, began_at: &str) -> Result<()> {
        let tip = self.base_tip(base)?;
        if self.is_ancestor(began_at, &tip)? || !self.is_ancestor(began_at, "HEAD")? {
            return Ok(());
        }
        // The base's reflog tells its own former commits from those that it never had.
        let Some(former) = self.read(["merge-base", "--fork-point", &branch_ref(base), began_at]).optional()? else {
            return Ok(());
        };
        let range = format!("{tip}...{former}");
        let dropped = ["log", "-1", "--cherry-pick", "--right-only", "--no-merges", "--format=%h", &range, "--"];
        match self.read(dropped).text()? {
            // A rebase keeps each commit's changes.
            none if none.is_empty() || merged_tree(self, &tip, &former)?.0 == tree_of(self, &tip)? => Ok(()),
            commit => {
                Err(refusal(format!("{base} no longer has the commit {commit}, and the merge would bring it back"))
                    .hint(format!(
                        "Run `git rebase --autostash --onto {base} {former:.12}` in {}.",
                        self.folder().display()
                    )))
            }
        }
    }

    /// The branch that is checked out, and its tip.
    pub fn head(&self) -> Result<(String, String)> {
        let branch = self.branch()?.ok_or_else(|| {
            refusal(format!("No branch is checked out in {}", self.folder().display()))
                .hint("Finish any rebase there, or make a branch with `git switch -c NAME`.")
        })?;
        let tip = self.tip(&branch)?;
        Ok((branch, tip.ok_or_else(|| refusal("The branch has no commit yet").hint("Commit first."))?))
    }
}

fn tree_of(git: &Git, commit: &str) -> Result<String> {
    git.read(["rev-parse", &format!("{commit}^{{tree}}")]).text()
}

/// The tree that a merge would give, and the paths that conflict in it.
pub fn merged_tree(git: &Git, ours: &str, theirs: &str) -> Result<(String, Vec<String>)> {
    const WRONG_USAGE: i32 = 129;
    let output =
        git.write(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]).output()?;
    let mut fields = fields_of(&output.stdout).into_iter().filter(|field| !field.is_empty());
    match (output.code, fields.next()) {
        (Some(0 | 1), Some(tree)) => Ok((tree, fields.collect())),
        (Some(WRONG_USAGE), _) => Err(refusal("Merging needs git 2.38 or later").hint("Install a newer git.")),
        _ => Err(output.failure("The branches cannot be merged")),
    }
}

/// Where a branch is checked out, if anywhere. It fails if git is in the middle of something with that branch.
fn checkout_of(git: &Git, branch: &str) -> Result<Option<Git>> {
    const SIGNS: [(&str, &str); 3] =
        [("rebase-merge/head-name", "rebase"), ("rebase-apply/head-name", "rebase"), ("BISECT_START", "bisect")];
    let mut found = None;
    for checkout in git.checkouts()?.into_iter().filter(|checkout| checkout.path.join(".git").exists()) {
        let there = git.at(&checkout.path);
        if checkout.branch.as_deref() == Some(branch) {
            if let Some(what) = there.unfinished()? {
                return Err(unfinished(what, &there));
            }
            found = Some(there);
        } else if checkout.branch.is_none() {
            let folder = there.git_dir()?;
            let names_it = |file: &str| {
                fs::read_to_string(folder.join(file))
                    .is_ok_and(|name| name.trim().trim_start_matches("refs/heads/") == branch)
            };
            if let Some((_, what)) = SIGNS.into_iter().find(|(file, _)| names_it(file)) {
                return Err(refusal(format!("A {what} of {branch} is under way in {}", checkout.path.display()))
                    .hint("Finish it or give it up, and merge again."));
            }
        }
    }
    Ok(found)
}
