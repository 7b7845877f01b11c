//! Pushing one exact commit, and opening a pull request for it with `gh`.

use std::time::Duration;

use reins_protocol::{GitOutcome, Result};

use super::commit::tidy_message;
use super::{Git, branch_ref, refusal};

const GH_TIMEOUT: Duration = Duration::from_secs(120);

pub struct PullRequest {
    pub base: String,
    pub title: String,
    pub body: String,
    pub draft: bool,
}

impl Git {
    /// Pushes `commit` as the remote's `branch`, wherever the local one has got to meanwhile. It never forces.
    pub fn push(&self, branch: &str, commit: &str) -> Result<GitOutcome> {
        let remote = self.push_remote(branch)?.ok_or_else(|| {
            refusal("The repository has no remote to push to")
                .hint("Add one with `git remote add origin URL`, or choose among several with `remote.pushDefault`.")
        })?;
        let output =
            self.write(["push", "--quiet", "--", &remote, &format!("{commit}:{}", branch_ref(branch))]).output()?;
        if !output.succeeded() {
            let hint = match output.said().contains("[rejected]") {
                true => {
                    "The remote has commits that this branch lacks, and Reins never forces a push. Pull them first."
                }
                false => {
                    "Check the remote's address. Reins cannot ask for a password: use a credential helper or ssh-agent."
                }
            };
            return Err(output.failure(&format!("{branch} was not pushed to {remote}")).hint(hint));
        }
        if self.setting(&format!("branch.{branch}.merge"))?.is_none() {
            // A clone of a single branch tracks no other, and the push has worked all the same.
            self.write(["branch", &format!("--set-upstream-to=refs/remotes/{remote}/{branch}"), "--", branch])
                .output()?;
        }
        let uncommitted = self.count_changes()?;
        Ok(GitOutcome::Pushed { remote, branch: branch.to_owned(), commit: commit.to_owned(), uncommitted })
    }

    /// Pushes first. If the branch has a pull request already, that one is given.
    pub fn open_pull_request(&self, branch: &str, commit: &str, request: PullRequest) -> Result<GitOutcome> {
        let PullRequest { base, title, body, draft } = request;
        if base == branch {
            return Err(refusal(format!(
                "{branch} is the base branch, so there is nothing to open a pull request against"
            ))
            .hint("Make a branch with `git switch -c NAME`, or start the session in a worktree."));
        }
        if self.is_ancestor(commit, &branch_ref(&base))?
            && self.pushed_tip(&base)?.map_or(Ok(true), |tip| self.is_ancestor(commit, &tip))?
        {
            return Err(refusal(format!("{branch} has no commit that {base} lacks")).hint("Commit first."));
        }
        let title = format!("--title={}", tidy_message(&title)?.lines().next().unwrap_or_default());
        let gh = self
            .companion("gh", ["pr", "create", &format!("--base={base}"), &title, "--body-file=-"])
            .ok_or_else(|| {
                refusal("gh, the GitHub CLI, was not found").hint("Install it and run `gh auth login`, or only push.")
            })?;
        self.push(branch, commit)?;
        // With several remotes the branch may be in a fork, which `gh` works out only if it is not told the head.
        let head = (self.remotes()?.len() == 1).then(|| format!("--head={branch}"));
        let output = gh.args(head).args(draft.then_some("--draft")).input(body).timeout(GH_TIMEOUT).output()?;
        let said = output.said();
        let is_link = |word: &&str| word.starts_with("http") && word.contains("/pull/");
        match said.split_whitespace().find(is_link).filter(|_| output.succeeded() || said.contains("already exists")) {
            Some(url) => Ok(GitOutcome::PullRequest {
                url: url.to_owned(),
                commit: commit.to_owned(),
                uncommitted: self.count_changes()?,
            }),
            None => Err(output
                .failure(&format!("{branch} was pushed, but gh opened no pull request"))
                .hint("`gh auth status` shows whether it is signed in.")),
        }
    }

    /// The remote that `git push` would choose, or else the only one.
    pub(super) fn push_remote(&self, branch: &str) -> Result<Option<String>> {
        let mut remotes = self.remotes()?;
        if remotes.len() < 2 {
            return Ok(remotes.pop());
        }
        for key in [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{branch}.remote")] {
            if let Some(remote) = self.setting(key)?.filter(|remote| remotes.contains(remote)) {
                return Ok(Some(remote));
            }
        }
        Ok(remotes.into_iter().find(|remote| remote == "origin"))
    }

    /// The tip of the remote's copy of a branch, as last fetched or pushed.
    pub(super) fn pushed_tip(&self, branch: &str) -> Result<Option<String>> {
        let Some(remote) = self.push_remote(branch)? else { return Ok(None) };
        self.resolve(&format!("refs/remotes/{remote}/{branch}"))
    }

    fn remotes(&self) -> Result<Vec<String>> {
        Ok(self.read(["remote"]).text()?.lines().map(str::to_owned).collect())
    }
}
