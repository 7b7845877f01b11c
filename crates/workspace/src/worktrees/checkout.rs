//! Making a worktree's checkout, and putting it back on its branch.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use reins_protocol::{Result, Worktree};

use super::{SET_UP, Worktrees, cwd_in, failure, holder};
use crate::git::Git;

/// Marks, in a submodule's clone, what the project already had.
pub(super) const SUBMODULE_START: &str = "refs/reins/start";
pub(super) const MAX_NESTING: usize = 8;

impl Worktrees {
    /// Chooses the place and branch of a new worktree for the project that `git` is in. Nothing is made yet.
    pub fn plan(&self, git: &Git) -> Result<Worktree> {
        let project = git.folder();
        let repository = git.root()?.and_then(|root| dunce::canonicalize(root).ok());
        let repository = repository.filter(|root| project.starts_with(root)).ok_or_else(|| {
            failure(format!("{} is not in a git repository, so it can have no worktree", project.display()))
                .hint("Run `git init` there and make a first commit, or work in the folder itself.")
        })?;
        let base_commit = git.resolve("HEAD^{commit}")?.ok_or_else(|| {
            failure("The repository has no commit for a worktree to start from")
                .hint("Make a first commit, or work in the folder itself.")
        })?;
        if project != repository && git.resolve("HEAD:./")?.is_none() {
            return Err(failure(format!("Nothing in {} is committed, so a worktree would lack it", project.display()))
                .hint("Commit the folder, or work in the folder itself."));
        }
        let id = &uuid::Uuid::new_v4().simple().to_string()[..8];
        let path = self.folder.join(id).join(repository.file_name().unwrap_or("project".as_ref()));
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).ok_or_else(|| failure(format!("{} is not valid Unicode", path.display())))
        };
        Ok(Worktree {
            project: text(project)?,
            repository: text(&repository)?,
            path: text(&path)?,
            branch: format!("reins/{id}"),
            base: git.branch()?,
            base_commit,
        })
    }
}

/// Makes the checkout of a recorded worktree: of its branch or, if there is none, of a new one at its first commit.
pub fn check_out(git: &Git, worktree: &Worktree) -> Result<()> {
    let Worktree { repository, path, branch, base_commit, .. } = worktree;
    let git = git.at(repository);
    let _ = fs::remove_file(holder(worktree).join(SET_UP));
    let turn = turn_in(repository);
    let adding = turn.lock().unwrap_or_else(PoisonError::into_inner);
    forget(&git, worktree)?;
    let add = git.write(["worktree", "add", "--quiet"]).config("submodule.recurse", "false");
    let add = match git.tip(branch)? {
        Some(_) => add.paths([path, branch]),
        None => add.args(["--no-track", "-b", branch]).paths([path, base_commit]),
    };
    let output = add.seen_through().output()?;
    drop(adding);
    if !output.succeeded() {
        return Err(failure(format!("git could not make the worktree:\n{}", output.said())));
    }
    clone_submodules(&git, &git.at(path), 0)?;
    let cwd = cwd_in(worktree);
    if dunce::canonicalize(&cwd).ok().as_ref() != Some(&cwd) {
        return Err(failure(format!("The branch {branch} has no folder {}", cwd.display())));
    }
    Ok(())
}

/// `git worktree` reads the records of all the others, and fails on one that is half written.
fn turn_in(repository: &str) -> Arc<Mutex<()>> {
    static TURNS: Mutex<BTreeMap<String, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    TURNS.lock().unwrap_or_else(PoisonError::into_inner).entry(repository.to_owned()).or_default().clone()
}

/// Has git forget a checkout whose folder has gone. `worktree prune` would forget the user's own too.
pub(super) fn forget(repository: &Git, worktree: &Worktree) -> Result<()> {
    if Path::new(&worktree.path).symlink_metadata().is_err() {
        // It fails if git knows of none.
        repository.write_without_hooks(["worktree", "remove", "--force"]).paths([&worktree.path]).succeeds()?;
    }
    Ok(())
}

/// From the project's own copies, so that it needs no network and no login. One that the project has not checked out
/// stays empty.
fn clone_submodules(project: &Git, checkout: &Git, nesting: usize) -> Result<()> {
    if nesting == MAX_NESTING || !checkout.folder().join(".gitmodules").is_file() {
        return Ok(());
    }
    for entry in checkout.read(["ls-files", "--stage", "-z"]).fields()? {
        let link = entry.strip_prefix("160000 ").and_then(|rest| rest.split_once(" 0\t"));
        let Some((commit, path)) = link else { continue };
        let (source, clone) = (project.at(project.folder().join(path)), checkout.at(checkout.folder().join(path)));
        if !source.folder().join(".git").exists() {
            continue;
        }
        let make = || {
            let cloning = checkout.write_without_hooks(["clone", "--quiet", "--no-checkout", "--origin", "origin"]);
            cloning.paths([source.folder(), clone.folder()]).run()?;
            clone.write_without_hooks(["checkout", "--quiet", "--detach", commit]).run()?;
            clone.write_without_hooks(["update-ref", SUBMODULE_START, commit]).run()?;
            match source.setting("remote.origin.url")? {
                Some(url) => clone.write_without_hooks(["config", "--", "remote.origin.url", &url]).run(),
                None => Ok(()),
            }
        };
        make().map_err(|error| {
            failure(format!("The submodule {path} could not be checked out. {}", error.message))
                .hint("Run `git submodule update --recursive` in the project, and try again.")
        })?;
        clone_submodules(&source, &clone, nesting + 1)?;
    }
    Ok(())
}

/// Uncommitted changes come along. It is refused where they, or commits on no branch, would be lost.
pub fn switch_back(git: &Git, worktree: &Worktree) -> Result<()> {
    let (git, branch) = (git.at(&worktree.path), &worktree.branch);
    let stranded = git.read(["rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes", "--"]);
    if stranded.optional()?.is_some_and(|commit| !commit.is_empty()) {
        return Err(failure("The worktree has commits that are on no branch, and switching would leave them behind")
            .hint("Run `git switch -c NAME` in it, then go on with that branch."));
    }
    let switch = git.write(["switch", "--quiet", "--no-overwrite-ignore"]);
    let switch = match git.tip(branch)? {
        Some(_) => switch.paths([branch]),
        None => switch.args(["--no-track", "-c", branch]),
    };
    let output = switch.seen_through().output()?;
    if output.succeeded() {
        return Ok(());
    }
    Err(failure(format!("git could not switch back to {branch}:\n{}", output.said())))
}
