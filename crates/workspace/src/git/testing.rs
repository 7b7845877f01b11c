//! Repositories for tests, which know nothing of the machine's own git configuration.

use std::fs;
use std::path::{Path, PathBuf};

use reins_process::Environment;
use tempfile::TempDir;

use super::Git;

/// A repository on `main`, with `README.md` in its first commit.
pub struct TestRepo {
    pub git: Git,
    pub env: Environment,
    pub root: PathBuf,
    /// Holds the repository and `HOME`, and has room for worktrees and remotes.
    pub outside: PathBuf,
    _folder: std::sync::Arc<TempDir>,
}

impl TestRepo {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let outside = dunce::canonicalize(folder.path()).unwrap();
        let root = outside.join("my 项目");
        fs::create_dir(&root).unwrap();
        let config =
            "[user]\nname = Test\nemail = test@example.invalid\nuseConfigOnly = true\n[maintenance]\nauto = false\n";
        fs::write(outside.join(".gitconfig"), config).unwrap();
        let env = Environment::from_vars(std::env::vars_os().filter(|(name, _)| name.eq_ignore_ascii_case("PATH")))
            .with("HOME", &outside)
            .with("GIT_CONFIG_NOSYSTEM", "1");
        let repo = Self { git: Git::new(&env, &root).unwrap(), env, root, outside, _folder: folder.into() };
        repo.run(&["init", "-q", "-b", "main"]);
        repo.write("README.md", "hello\n").commit("Begin");
        repo
    }

    /// Another checkout or repository, with the same configuration.
    pub fn at(&self, root: &Path) -> Self {
        let (env, outside) = (self.env.clone(), self.outside.clone());
        Self { git: self.git.at(root), env, root: root.to_owned(), outside, _folder: self._folder.clone() }
    }

    /// A linked worktree on a new branch.
    #[cfg(unix)]
    pub fn worktree(&self, branch: &str) -> Self {
        let path = self.outside.join(branch);
        self.git.write(["worktree", "add", "-b", branch]).arg(&path).run().unwrap();
        self.at(&path)
    }

    pub fn run(&self, args: &[&str]) -> String {
        self.git.write(args).text().unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Commits everything, and gives the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.run(&["add", "-A"]);
        self.run(&["commit", "-q", "--allow-empty", "-m", message]);
        self.run(&["rev-parse", "HEAD"])
    }

    /// An executable `sh` script, by its path from the root, such as `.git/hooks/pre-commit`.
    #[cfg(unix)]
    pub fn script(&self, path: &str, body: &str) -> &Self {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        self
    }
}
