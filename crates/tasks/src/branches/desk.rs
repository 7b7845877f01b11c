//! A member's worktree, which holds one task at a time.

use std::fs;

use reins_protocol::{Result, Task, TaskId, Worktree};
use reins_workspace::git::{Git, branch_ref, merged_tree};
use reins_workspace::worktrees::failure;
use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, save};
use super::trunk::{Merge, Trunk, subject};
use crate::gates::{Baseline, changes_dependencies};

const STATE: &str = ".task.json";

/// What git may have been left in the middle of, and the command that forgets it.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

#[derive(Clone)]
pub struct Desk {
    checkout: Checkout,
    trunk: Trunk,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    task: Option<TaskId>,
    /// The team's tip when the files were laid out.
    start: String,
    /// Work that was laid over it: the task's own, or that whose conflict it resolves.
    earlier: Option<String>,
    /// The tree that was last laid out or handed in. Files that differ from it exist nowhere else.
    known: String,
    /// Sorted. What the set-up made, and git does not ignore. It may be a copy of the user's secrets.
    furniture: Vec<String>,
    /// The tree that the set-up last ran on.
    set_up_for: String,
    /// As the set-up or an earlier task left them, which is not this task's doing.
    #[serde(default)]
    edited_submodules: Vec<(String, String)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Begun {
    /// The ref that holds what was left in the worktree.
    pub kept: Option<String>,
    /// The commit that was laid over the team's tip.
    pub earlier: Option<String>,
    pub conflicts: Vec<String>,
}

/// The files that a task's checks are about.
#[derive(Clone)]
pub struct Staged {
    tree: String,
    state: State,
    git: Git,
    /// `diff-tree --raw` from the start.
    raw: Vec<String>,
}

impl Staged {
    /// For the scans.
    pub fn baseline(&self) -> Baseline {
        Baseline::Staged { git: self.git.clone(), raw: self.raw.clone() }
    }

    /// For a reviewer.
    pub fn since(&self) -> Baseline {
        Baseline::Branch { git: self.git.clone(), base: self.state.start.clone() }
    }
}

impl Desk {
    pub fn new(trunk: &Trunk, git: &Git, worktree: &Worktree) -> Self {
        Self { checkout: Checkout::new(git, worktree), trunk: trunk.clone() }
    }

    /// Takes note of a worktree that has just been set up, unless that is done.
    pub fn move_in(&self) -> Result<()> {
        if self.state().is_some() {
            return Ok(());
        }
        self.checkout.git_dir()?;
        let tree = self.checkout.git.read(["rev-parse", "HEAD^{tree}"]).text()?;
        let furniture = self.checkout.untracked()?;
        self.save(&State { known: tree.clone(), set_up_for: tree, furniture, ..State::default() })
    }

    /// Whether the files are those of this task, so that work on it just goes on.
    pub fn holds(&self, task: TaskId) -> bool {
        self.state().is_some_and(|state| state.task == Some(task))
    }

    /// Lays out the team's tip. Over it goes what the task has handed in before, or else the work whose conflict it
    /// resolves, with markers where they conflict.
    pub fn begin(&self, task: Option<&Task>) -> Result<Begun> {
        let tasks = task.into_iter().flat_map(|task| [task.id].into_iter().chain(task.resolves));
        let own = branch_ref(&self.checkout.worktree.branch);
        let refs: Vec<_> = [own].into_iter().chain(tasks.map(|task| self.trunk.work_ref(task))).collect();
        let (tip, mut found) = self.trunk.tip_and(&refs)?;
        let is_at_tip = found.remove(0).is_some_and(|own| own.id == tip.id);
        let earlier = found.into_iter().flatten().next().map(|work| work.id).filter(|work| *work != tip.id);
        let (tree, conflicts) = match &earlier {
            Some(work) => merged_tree(&self.checkout.git, &tip.id, work)?,
            None => (tip.tree.clone(), Vec::new()),
        };
        let (state, files, kept) = self.clear()?;
        if !is_at_tip || files != tip.tree {
            self.checkout.call(["reset", "--quiet", "--hard", &tip.id]).run()?;
        }
        if tree != tip.tree {
            self.checkout.call(["read-tree", "--reset", "-u", &tree]).run()?;
        }
        self.checkout.git.catch_up_submodules(&files)?;
        let task = task.map(|task| task.id);
        let (start, edited_submodules) = (tip.id, self.checkout.git.edited_submodules()?);
        self.save(&State { task, start, earlier: earlier.clone(), known: tree, edited_submodules, ..state })?;
        Ok(Begun { kept, earlier, conflicts })
    }

    /// Lays out what the team's branch would become. If the gate fails, the task goes on from there.
    pub fn combine(&self, task: TaskId, merge: &Merge) -> Result<Staged> {
        let (state, files, _) = self.clear()?;
        self.checkout.call(["reset", "--quiet", "--hard", &merge.commit]).run()?;
        self.checkout.git.catch_up_submodules(&files)?;
        let (start, earlier, known) = (merge.tip.clone(), Some(merge.work.clone()), merge.tree.clone());
        let state = State { task: Some(task), start, earlier, known, ..state };
        self.save(&state)?;
        self.staged(merge.tree.clone(), state)
    }

    pub fn stage(&self, task: TaskId) -> Result<Staged> {
        let state = self.state().filter(|state| state.task == Some(task)).ok_or_else(|| {
            failure(format!("The worktree {} no longer holds task {task}", self.checkout.worktree.path))
                .hint("Retry the task.")
        })?;
        self.settle()?;
        let (tree, nested) = self.checkout.stage_all(&state.furniture)?;
        if let Some(nested) = nested.first() {
            return Err(failure(format!("A commit cannot hold the files of another repository: {nested:?}"))
                .hint("Make it a submodule, ignore it, or remove its .git folder. Then retry the task."));
        }
        // The checks would see those edits, and the team's branch would not get them.
        let edited = self.checkout.git.edited_submodules()?;
        if let Some((submodule, _)) = edited.iter().find(|edits| !state.edited_submodules.contains(edits)) {
            return Err(failure(format!("A task's commit cannot hold changes inside the submodule {submodule:?}"))
                .hint(format!("Commit or undo them there, in {}. Then retry the task.", self.checkout.worktree.path)));
        }
        self.staged(tree, state)
    }

    /// The paths at which the files are no longer the staged ones, or never were.
    pub fn differences(&self, staged: &Staged) -> Result<Vec<String>> {
        let listing = ["ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard"];
        let mut paths = Vec::new();
        for entry in self.checkout.call(listing).fields()? {
            if let Some(path) = entry.strip_prefix("? ") {
                paths.extend(staged.state.furniture.iter().all(|known| known != path).then(|| path.to_owned()));
            } else if let Some((facts, path)) = entry.split_once('\t')
                && !facts.starts_with('H')
                && (facts.starts_with('C') || self.hides_a_change(facts, path)?)
            {
                paths.push(path.to_owned());
            }
        }
        paths.dedup();
        Ok(paths)
    }

    /// Git does not look at a file that is marked assume-unchanged or skip-worktree.
    fn hides_a_change(&self, facts: &str, path: &str) -> Result<bool> {
        // A sparse checkout leaves files out.
        if !facts.contains(" 100") || !self.checkout.git.folder().join(path).is_file() {
            return Ok(false);
        }
        Ok(!facts.contains(&self.checkout.call(["hash-object"]).paths([path]).text()?))
    }

    /// One commit, whatever the member has committed by itself: a secret that it took out again stays behind.
    pub fn hand_in(&self, task: &Task, owner: &str, staged: &Staged) -> Result<()> {
        let State { start, earlier, .. } = &staged.state;
        let commit = if staged.raw.is_empty() && earlier.is_none() {
            start.clone()
        } else {
            let parents: Vec<_> = [start].into_iter().chain(earlier).map(String::as_str).collect();
            let message = format!("{}\n\nTask {} of a team, by {owner}.", subject(task), task.id);
            self.checkout.commit(&staged.tree, &parents, &message)?
        };
        let (work, own) = (self.trunk.work_ref(task.id), branch_ref(&self.checkout.worktree.branch));
        self.checkout.clear_lock_of(&work)?;
        let updates = format!("update {work} {commit}\nupdate {own} {commit}\n");
        self.checkout.call(["update-ref", "--create-reflog", "--stdin"]).input(updates).run()?;
        self.save(&State { known: staged.tree.clone(), ..staged.state.clone() })
    }

    /// Whether a manifest or a lock file has changed since the set-up last ran. It is asked after laying out.
    pub fn needs_set_up(&self) -> Result<bool> {
        let Some(state) = self.state().filter(|state| state.set_up_for != state.known) else { return Ok(false) };
        // Git may have pruned a tree that no commit has.
        Ok(changes_dependencies(&self.checkout.git, &state.set_up_for).unwrap_or(true))
    }

    pub fn note_set_up(&self) -> Result<()> {
        self.state().map_or(Ok(()), |state| self.save(&State { set_up_for: state.known.clone(), ..state }))
    }

    /// Makes the files safe to replace. Gives their tree, and the ref that keeps them if nothing else does.
    fn clear(&self) -> Result<(State, String, Option<String>)> {
        self.move_in()?;
        self.settle()?;
        let mut state = self.state().unwrap_or_default();
        let (tree, nested) = self.checkout.stage_all(&state.furniture)?;
        // No ref can keep a repository, so it stays where it is, and is no part of the next task.
        state.furniture.extend(nested);
        state.furniture.sort();
        let keep = || {
            let what = state.task.map_or_else(|| "no-task".to_owned(), |task| format!("task-{task}"));
            self.checkout.keep(&tree, &self.trunk.kept_prefix(&what), "Keep work that was not merged")
        };
        let kept = (tree != state.known).then(keep).transpose()?;
        // After a crash from here on, the files are no task's.
        let state = State { task: None, known: tree.clone(), ..state };
        self.save(&state)?;
        Ok((state, tree, kept))
    }

    /// Only the files count. Whatever else a harness or a crash has left of git's state is forgotten.
    fn settle(&self) -> Result<()> {
        self.checkout.clear_locks()?;
        let git_dir = self.checkout.git_dir()?;
        for (_, command) in UNFINISHED.into_iter().filter(|(sign, _)| git_dir.join(sign).exists()) {
            self.checkout.call([command, "--quit"]).succeeds()?;
        }
        if !self.checkout.is_on_its_branch()? {
            let own = branch_ref(&self.checkout.worktree.branch);
            if self.checkout.git.tip(&self.checkout.worktree.branch)?.is_none() {
                self.checkout.call(["update-ref", &own, "HEAD"]).run()?;
            }
            self.checkout.call(["symbolic-ref", "HEAD", &own]).run()?;
        }
        Ok(())
    }

    /// Takes back a member that has switched its worktree to another branch, where no turn could run.
    pub fn return_to_branch(&self) -> Result<()> {
        // A rebase is the member's to finish.
        let is_rebasing = self.checkout.git_dir()?.join("rebase-merge").exists();
        if is_rebasing || self.checkout.is_on_its_branch()? { Ok(()) } else { self.settle() }
    }

    fn staged(&self, tree: String, state: State) -> Result<Staged> {
        let git = self.checkout.git.clone();
        let raw = git.read(["diff-tree", "-r", "-z", "--raw", "--no-renames", &state.start, &tree, "--"]).fields()?;
        Ok(Staged { tree, state, git, raw })
    }

    fn state(&self) -> Option<State> {
        serde_json::from_slice(&fs::read(self.checkout.beside(STATE)).ok()?).ok()
    }

    fn save(&self, state: &State) -> Result<()> {
        let bytes = serde_json::to_vec(state).map_err(reins_protocol::ReinsError::internal)?;
        save(&self.checkout.beside(STATE), Some(&bytes))
    }
}
