//! The team's branch. Its worktree never holds half a merge, or work that has not passed.

use reins_protocol::{Result, Task, TaskId, Worktree, title_of};
use reins_redact::redact;
use reins_workspace::git::{Git, branch_ref, merged_tree};
use reins_workspace::worktrees::{failure, id_of};

use super::checkout::{Checkout, Commit, save};

/// It exists while the worktree's files are being moved forwards.
const ADVANCING: &str = ".advancing";

#[derive(Clone)]
pub struct Trunk(Checkout);

/// How the team's branch stands to the one that it began from.
#[derive(Debug, PartialEq)]
pub enum Lag {
    None,
    /// It has nothing of its own, so it can follow.
    Behind {
        tip: String,
        base: String,
    },
    /// Each has commits that the other lacks.
    Parted,
}

#[derive(Debug)]
pub enum Plan {
    /// The branch has the task's work already.
    Landed,
    Conflict(Vec<String>),
    Merge(Merge),
}

#[derive(Clone, Debug)]
pub struct Merge {
    pub tip: String,
    /// What the branch would move to.
    pub commit: String,
    pub(super) work: String,
    pub(super) tree: String,
}

impl Trunk {
    pub fn new(git: &Git, worktree: &Worktree) -> Self {
        Self(Checkout::new(git, worktree))
    }

    pub fn lag(&self) -> Result<Lag> {
        let Worktree { base: Some(base), base_commit, .. } = &self.0.worktree else { return Ok(Lag::None) };
        let name = branch_ref(base);
        let (tip, mut found) = self.tip_and(std::slice::from_ref(&name))?;
        let Some(Commit { id: base, .. }) = found.remove(0).filter(|base| ![base_commit, &tip.id].contains(&&base.id))
        else {
            return Ok(Lag::None);
        };
        Ok(match self.0.git.merge_base(&tip.id, &base)? {
            Some(fork) if fork == base => Lag::None,
            Some(fork) if fork == tip.id => Lag::Behind { tip: tip.id, base },
            _ => Lag::Parted,
        })
    }

    /// Of what the task has handed in.
    pub fn plan(&self, task: &Task) -> Result<Plan> {
        let (tip, mut found) = self.tip_and(&[self.work_ref(task.id)])?;
        let work = found.remove(0).ok_or_else(|| {
            failure(format!("The checked work of task {} is gone from the repository", task.id)).hint("Retry the task.")
        })?;
        if work.id == tip.id {
            return Ok(Plan::Landed);
        }
        if work.parents.first() == Some(&tip.id) {
            return Ok(Plan::Merge(Merge { tip: tip.id, commit: work.id.clone(), work: work.id, tree: work.tree }));
        }
        let (tree, conflicts) = merged_tree(&self.0.git, &tip.id, &work.id)?;
        if !conflicts.is_empty() {
            return Ok(Plan::Conflict(conflicts));
        }
        if tree == tip.tree && self.0.git.is_ancestor(&work.id, &tip.id)? {
            return Ok(Plan::Landed);
        }
        let message = format!("Merge task {}: {}", task.id, subject(task));
        let commit = self.0.commit(&tree, &[&tip.id, &work.id], &message)?;
        Ok(Plan::Merge(Merge { tip: tip.id, commit, work: work.id, tree }))
    }

    /// False, with nothing changed, if the branch is no longer at `from`. The caller keeps others from moving it.
    pub fn advance(&self, from: &str, to: &str) -> Result<bool> {
        let Worktree { branch, path, .. } = &self.0.worktree;
        if !self.0.is_on_its_branch()? {
            return Err(failure(format!("The team's worktree {path} has left its branch {branch}"))
                .hint("Switch it back, and retry the task."));
        }
        self.recover()?;
        save(&self.0.beside(ADVANCING), Some(to.as_bytes()))?;
        let merge = self.0.call(["merge", "--quiet", "--ff-only", "--no-autostash", "--no-verify-signatures", to]);
        let output = merge.config(&format!("branch.{branch}.mergeOptions"), "").seen_through().output()?;
        // A git that was killed may have written some of the files.
        if output.code.is_some() {
            save(&self.0.beside(ADVANCING), None)?;
        }
        if output.succeeded() || self.0.git.tip(branch)?.as_deref() != Some(from) {
            return Ok(output.succeeded());
        }
        Err(output
            .failure(&format!("The team's branch {branch} could not be moved"))
            .hint(format!("Commit or undo the changes in {path}, and retry the task.")))
    }

    /// Puts back the files of a move that was cut off. Someone may have edited them since, so they are kept.
    fn recover(&self) -> Result<()> {
        let Ok(to) = std::fs::read_to_string(self.0.beside(ADVANCING)) else { return Ok(()) };
        self.0.clear_locks()?;
        let written = self.0.git.read(["diff-tree", "-r", "-z", "--name-only", "HEAD", to.trim(), "--"]).output()?;
        let stage = self.0.call(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"]);
        stage.input(written.stdout).succeeds()?;
        let tree = self.0.call(["write-tree"]).text()?;
        if self.0.git.resolve("HEAD^{tree}")?.as_ref() != Some(&tree) {
            self.0.keep(&tree, &self.kept_prefix("merge"), "Keep the files of a merge that was cut off")?;
            self.0.call(["read-tree", "-m", "-u", &tree, "HEAD"]).run()?;
        }
        Ok(())
    }

    /// The branch's tip, and what each of these refs is at.
    pub(super) fn tip_and(&self, refs: &[String]) -> Result<(Commit, Vec<Option<Commit>>)> {
        self.0.git_dir()?;
        let own = branch_ref(&self.0.worktree.branch);
        let names: Vec<_> = refs.iter().chain([&own]).map(String::as_str).collect();
        let found = self.0.commits(&names)?;
        let tip = found.get(&own).cloned().ok_or_else(|| {
            failure(format!("The team's branch {} is gone", self.0.worktree.branch))
                .hint("Make it again with git, and retry the task.")
        })?;
        Ok((tip, refs.iter().map(|name| found.get(name).cloned()).collect()))
    }

    /// Holds the latest work of the task that passed its checks.
    pub(super) fn work_ref(&self, task: TaskId) -> String {
        format!("refs/reins/teams/{}/task-{task}", id_of(&self.0.worktree))
    }

    pub(super) fn kept_prefix(&self, what: &str) -> String {
        format!("refs/reins/teams/{}/kept/{what}", id_of(&self.0.worktree))
    }
}

/// A title may be on its way to a public history.
pub(super) fn subject(task: &Task) -> String {
    Some(title_of(&redact(&task.spec.title)))
        .filter(|title| !title.is_empty())
        .unwrap_or_else(|| format!("Task {}", task.id))
}
