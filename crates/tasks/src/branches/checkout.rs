//! What the team's worktree and its members' have in common: git with no hooks, and recovery from a crash.

use std::collections::HashMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use reins_protocol::{ReinsError, Result, Worktree};
use reins_workspace::git::{Call, Git, branch_ref};
use reins_workspace::worktrees::failure;

/// Git outlives a Reins that was killed, so a lock may still be in use. One that lasts this long is not.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const LOCK_POLL: Duration = Duration::from_millis(20);

const QUIET: [(&str, &str); 5] = [
    ("core.fsmonitor", ""),
    ("core.safecrlf", "false"),
    ("maintenance.auto", "false"),
    ("gc.auto", "0"),
    ("submodule.recurse", "false"),
];

#[derive(Clone)]
pub(super) struct Checkout {
    /// At the top of the worktree.
    pub git: Git,
    pub worktree: Worktree,
}

#[derive(Clone, Debug)]
pub(super) struct Commit {
    pub id: String,
    pub tree: String,
    pub parents: Vec<String>,
}

impl Checkout {
    pub fn new(git: &Git, worktree: &Worktree) -> Self {
        Self { git: git.at(&worktree.path), worktree: worktree.clone() }
    }

    /// It starts no hook, daemon or upkeep, which would contend for the repository.
    pub fn call<'a>(&self, args: impl IntoIterator<Item = &'a str>) -> Call {
        QUIET.into_iter().fold(self.git.write_without_hooks(args), |call, (key, value)| call.config(key, value))
    }

    /// Those of these refs that exist, in one call.
    pub fn commits(&self, names: &[&str]) -> Result<HashMap<String, Commit>> {
        let listed = self.git.read(["for-each-ref", "--format=%(refname) %(objectname) %(tree) %(parent)"]);
        let parse = |line: &str| {
            let mut words = line.split(' ').filter(|word| !word.is_empty()).map(str::to_owned);
            Some((words.next()?, Commit { id: words.next()?, tree: words.next()?, parents: words.collect() }))
        };
        Ok(listed.args(names).text()?.lines().filter_map(parse).collect())
    }

    /// As the user, or as Reins if git does not know who that is.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let call = || {
            let parents = parents.iter().flat_map(|parent| ["-p", *parent]);
            self.call(["commit-tree", tree]).args(parents).input(format!("{message}\n"))
        };
        if let Some(commit) = call().optional()? {
            return Ok(commit);
        }
        let as_reins = |call: Call, who: &str| {
            call.env(&format!("GIT_{who}_NAME"), "Reins").env(&format!("GIT_{who}_EMAIL"), "reins@localhost")
        };
        ["AUTHOR", "COMMITTER"].into_iter().fold(call(), as_reins).text()
    }

    /// Sorted, and without the ignored.
    pub fn untracked(&self) -> Result<Vec<String>> {
        let mut paths = self.call(["ls-files", "-z", "--others", "--exclude-standard"]).fields()?;
        paths.sort();
        Ok(paths)
    }

    /// Stages every file but the ignored and the `excluded`. Gives their tree, and the other repositories among them,
    /// which are left out too.
    pub fn stage_all(&self, excluded: &[String]) -> Result<(String, Vec<String>)> {
        // Of the excluded, one that is now tracked is like any other, and git refuses to hear of one that is ignored.
        let (known, mut nested): (Vec<_>, Vec<_>) =
            self.untracked()?.into_iter().partition(|path| excluded.binary_search(path).is_ok());
        nested.retain(|path| path.ends_with('/'));
        let exclude = |path: &String| format!(":(exclude,literal){}\0", path.trim_end_matches('/'));
        let excluded: String = known.iter().chain(&nested).map(exclude).collect();
        let add = self.call(["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"]);
        self.git
            .add_but_for_lagging_submodules(add.env("GIT_LITERAL_PATHSPECS", "0").input(format!(".\0{excluded}")))?;
        Ok((self.call(["write-tree"]).text()?, nested))
    }

    /// Saves files that are about to be replaced, on a ref whose name starts with `prefix`, and gives that name.
    pub fn keep(&self, tree: &str, prefix: &str, message: &str) -> Result<String> {
        // Named by the files, so that a step that is repeated leaves one ref.
        let name = format!("{prefix}-{}", tree.get(..8).unwrap_or(tree));
        self.call(["update-ref", &name, &self.commit(tree, &["HEAD"], message)?]).run()?;
        Ok(name)
    }

    pub fn is_on_its_branch(&self) -> Result<bool> {
        // The file spares a call, except where refs are kept in a table.
        let head = fs::read_to_string(self.git_dir()?.join("HEAD")).unwrap_or_default();
        Ok(head.trim_end() == format!("ref: {}", branch_ref(&self.worktree.branch))
            || self.git.branch()?.as_ref() == Some(&self.worktree.branch))
    }

    /// Waits for a git that is still at work here, and removes the locks of one that was killed.
    pub fn clear_locks(&self) -> Result<()> {
        let own = self.git_dir()?;
        let branch = self.common_dir()?.join(format!("{}.lock", branch_ref(&self.worktree.branch)));
        for lock in [own.join("index.lock"), own.join("HEAD.lock"), own.join("ORIG_HEAD.lock"), branch] {
            outwait(&lock);
        }
        Ok(())
    }

    /// The same, for one ref.
    pub fn clear_lock_of(&self, name: &str) -> Result<()> {
        outwait(&self.common_dir()?.join(format!("{name}.lock")));
        Ok(())
    }

    /// Without its `.git`, git would take the folder for a part of any repository around it.
    pub fn git_dir(&self) -> Result<PathBuf> {
        let link = fs::read_to_string(self.git.folder().join(".git")).unwrap_or_default();
        let named = link.strip_prefix("gitdir:").map(|path| self.git.folder().join(path.trim()));
        named.filter(|folder| folder.is_dir()).ok_or_else(|| {
            failure(format!("The worktree {} is gone, or has lost its link to the repository", self.worktree.path))
                .hint("Retry the task. If that fails too, look at `reins worktree list`.")
        })
    }

    fn common_dir(&self) -> Result<PathBuf> {
        let own = self.git_dir()?;
        Ok(own.join(fs::read_to_string(own.join("commondir")).unwrap_or_default().trim()))
    }

    /// A file that lies beside the worktree, out of a harness's way, and goes when that is removed.
    pub fn beside(&self, name: &str) -> PathBuf {
        Path::new(&self.worktree.path).with_file_name(name)
    }
}

fn outwait(lock: &Path) {
    let began = Instant::now();
    while let Ok(found) = lock.metadata() {
        let age = found.modified().ok().and_then(|at| at.elapsed().ok()).unwrap_or_default();
        if age.max(began.elapsed()) > LOCK_PATIENCE {
            // If it stays, git's own error names it.
            let _ = fs::remove_file(lock);
            return;
        }
        std::thread::sleep(LOCK_POLL);
    }
}

/// Whole or not at all. With no bytes, the file is removed.
pub(super) fn save(path: &Path, bytes: Option<&[u8]>) -> Result<()> {
    let draft = path.with_extension("new");
    let saved = match bytes {
        Some(bytes) => {
            fs::File::create(&draft).and_then(|mut file| file.write_all(bytes)).and_then(|()| fs::rename(&draft, path))
        }
        None => fs::remove_file(path).or_else(|error| (error.kind() == ErrorKind::NotFound).then_some(()).ok_or(error)),
    };
    saved.map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))
}
