//! Questions about a repository. None of them changes it.

use std::path::PathBuf;

use reins_protocol::{ErrorCode, GitHead, ReinsError, Result};

use super::Git;

const STATUS: [&str; 6] =
    ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];

/// A path that differs from `HEAD`, from the root of the checkout. A rename is a deletion and an addition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changed {
    pub path: String,
    /// The two letters of `git status --short`: the index's, then the file's.
    pub code: String,
}

impl Changed {
    pub fn is_unmerged(&self) -> bool {
        self.code.contains('U') || self.code == "AA" || self.code == "DD"
    }
}

/// The main checkout, or a linked worktree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkout {
    pub path: PathBuf,
    /// None while its `HEAD` is detached, as in a rebase.
    pub branch: Option<String>,
}

/// A branch's full name, which can be taken for neither an option nor a tag.
pub fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

impl Git {
    /// The top of the checkout that holds the folder. None outside a repository.
    pub fn root(&self) -> Result<Option<PathBuf>> {
        let output = self.read(["rev-parse", "--show-toplevel"]).output()?;
        if output.succeeded() {
            return Ok(Some(tidy(&super::call::text_of(&output.stdout))));
        }
        let said = output.said();
        let outside = said.contains("not a git repository") || said.contains("must be run in a work tree");
        if outside { Ok(None) } else { Err(output.failure("git cannot read this repository")) }
    }

    /// The same git at [`Self::root`]; outside a repository, an error.
    pub fn at_root(&self) -> Result<Self> {
        let root = self.root()?.ok_or_else(|| {
            ReinsError::new(ErrorCode::Git, format!("{} is not in a git repository", self.folder().display()))
                .hint("Run `git init` there, and make a first commit.")
        })?;
        Ok(self.at(root))
    }

    /// The folder that holds this checkout's `HEAD` and index.
    pub fn git_dir(&self) -> Result<PathBuf> {
        Ok(tidy(&self.read(["rev-parse", "--absolute-git-dir"]).text()?))
    }

    /// None while `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let head = self.read(["symbolic-ref", "-q", "HEAD"]).optional()?;
        Ok(head.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// The id of the object that a revision names, if there is one.
    pub fn resolve(&self, revision: &str) -> Result<Option<String>> {
        self.read(["rev-parse", "-q", "--verify", "--end-of-options", revision]).optional()
    }

    /// The commit at the tip of a local branch.
    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.read(["show-ref", "--verify", "--hash", &branch_ref(branch)]).optional()
    }

    pub fn position(&self) -> Result<Option<GitHead>> {
        let found = self.read(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).optional()?;
        Ok(found.and_then(|found| {
            let mut lines = found.lines();
            let commit = lines.next()?.to_owned();
            Some(GitHead { commit, branch: lines.next()?.strip_prefix("refs/heads/").map(str::to_owned) })
        }))
    }

    pub fn base_tip(&self, base: &str) -> Result<String> {
        self.tip(base)?.ok_or_else(|| {
            super::refusal(format!("The base branch {base} no longer exists"))
                .hint("Make it again, or merge with git yourself.")
        })
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.read(["merge-base", "--end-of-options", one, other]).optional()
    }

    pub fn is_ancestor(&self, ancestor: &str, of: &str) -> Result<bool> {
        self.read(["merge-base", "--is-ancestor", "--end-of-options", ancestor, of]).succeeds()
    }

    /// How many commits `ours` has that `theirs` lacks, and the other way round.
    pub fn ahead_behind(&self, ours: &str, theirs: &str) -> Result<(u32, u32)> {
        let range = format!("{ours}...{theirs}");
        let counts = self.read(["rev-list", "--left-right", "--count", "--end-of-options", &range, "--"]).text()?;
        let mut counts = counts.split_whitespace().map(|count| count.parse().unwrap_or(0));
        Ok((counts.next().unwrap_or(0), counts.next().unwrap_or(0)))
    }

    /// The bytes of a file in a commit, by its path from the root.
    pub fn file_at(&self, revision: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(blob) = self.resolve(&format!("{revision}:{path}"))? else { return Ok(None) };
        self.read(["cat-file", "blob", &blob]).bytes().map(Some)
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        Ok(self.read(["config", "--get", key]).optional()?.filter(|value| !value.is_empty()))
    }

    /// The local branch that a session's work is measured against: the one that its worktree began from, which the
    /// caller passes, or else the repository's main branch, or else the current one.
    pub fn base_branch(&self, of_worktree: Option<&str>) -> Result<Option<String>> {
        if let Some(base) = of_worktree {
            return Ok(Some(base.to_owned()));
        }
        let remote = self.read(["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]).optional()?;
        let remote = remote.as_deref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let configured = self.setting("init.defaultBranch")?;
        for name in remote.into_iter().chain(configured.as_deref()).chain(["main", "master", "trunk"]) {
            if self.tip(name)?.is_some() {
                return Ok(Some(name.to_owned()));
            }
        }
        self.branch()
    }

    /// Staged, unstaged and untracked changes in the whole checkout. Ignored files are left out.
    pub fn changes(&self) -> Result<Vec<Changed>> {
        Self::changes_from(self.read(STATUS))
    }

    /// For work that the user asked for. Without the repository's own filters, a file that was only touched seems changed.
    pub(super) fn filtered_changes(&self) -> Result<Vec<Changed>> {
        Self::changes_from(self.write(STATUS).env("GIT_OPTIONAL_LOCKS", "0"))
    }

    fn changes_from(status: super::Call) -> Result<Vec<Changed>> {
        let entries = status.fields()?;
        let parse =
            |entry: &String| Some(Changed { code: entry.get(..2)?.to_owned(), path: entry.get(3..)?.to_owned() });
        Ok(entries.iter().filter_map(parse).collect())
    }

    /// Every checkout of the repository, the main one first. A folder may have gone.
    pub fn checkouts(&self) -> Result<Vec<Checkout>> {
        let mut checkouts = Vec::new();
        for field in self.read(["worktree", "list", "--porcelain", "-z"]).fields()? {
            if let Some(path) = field.strip_prefix("worktree ") {
                checkouts.push(Checkout { path: tidy(path), branch: None });
            } else if let (Some(branch), Some(last)) = (field.strip_prefix("branch refs/heads/"), checkouts.last_mut())
            {
                last.branch = Some(branch.to_owned());
            } else if field == "bare" {
                checkouts.pop();
            }
        }
        Ok(checkouts)
    }

    /// What git has begun in this checkout and not finished: `merge`, `rebase`, `cherry-pick` or `revert`.
    pub fn unfinished(&self) -> Result<Option<&'static str>> {
        const SIGNS: [(&str, &str); 5] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let folder = self.git_dir()?;
        Ok(SIGNS.into_iter().find(|(file, _)| folder.join(file).exists()).map(|(_, name)| name))
    }
}

/// Git writes `/` on Windows too.
fn tidy(path: &str) -> PathBuf {
    PathBuf::from(path).components().collect()
}
