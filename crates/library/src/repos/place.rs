//! Which repository a folder or a git address stands for.

use std::path::{Path, PathBuf};

use reins_protocol::MappedRepo;

use crate::edited_file;
use crate::memory::ProjectKey;

const MAX_CONFIG_BYTES: usize = 1 << 20;

pub fn expanded(path: &str) -> PathBuf {
    let below_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    match below_home.zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest.trim_start_matches(['/', '\\'])),
        None => PathBuf::from(path),
    }
}

/// A folder that is gone is taken for what its path says.
pub fn real(path: &str) -> PathBuf {
    let path = expanded(path);
    dunce::canonicalize(&path).unwrap_or(path)
}

/// A folder, as a part of its repository. It is the same in each of that one's worktrees.
pub struct Place {
    key: ProjectKey,
    inner: PathBuf,
}

impl Place {
    pub fn of(folder: &Path) -> Self {
        let (key, real) = (ProjectKey::of(folder), dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()));
        Self { inner: real.strip_prefix(key.checkout()).unwrap_or(Path::new("")).to_owned(), key }
    }

    pub fn all(repositories: &[MappedRepo]) -> Vec<Self> {
        repositories.iter().map(|repository| Self::of(Path::new(&repository.path))).collect()
    }

    pub fn is_in_git(&self) -> bool {
        self.key.checkout().join(".git").exists()
    }

    /// The main checkout. A submodule and a bare repository have only the one that was asked about.
    pub fn top(&self) -> &Path {
        if self.key.root().join(".git").exists() { self.key.root() } else { self.key.checkout() }
    }

    pub fn in_main_checkout(&self) -> PathBuf {
        self.top().iter().chain(&self.inner).collect()
    }

    /// The innermost of `places` that holds this one. A repository that only lies in another's folder is not part of it.
    pub fn owner(&self, places: &[Self]) -> Option<usize> {
        let is_in_git = self.is_in_git();
        let holds = |other: &Self| match is_in_git {
            true => self.key == other.key && self.inner.starts_with(&other.inner),
            false => self.key.checkout().starts_with(other.key.checkout().join(&other.inner)),
        };
        let holding = places.iter().enumerate().filter(|(_, other)| holds(other));
        holding.max_by_key(|(_, other)| other.in_main_checkout().iter().count()).map(|(index, _)| index)
    }

    /// The [`address`] of its remote `origin` or, with none, of each remote. A fork's `upstream` is someone else's.
    pub fn addresses(&self) -> Vec<String> {
        let root = self.key.root();
        let git_folder = if root.join(".git").is_dir() { root.join(".git") } else { root.to_owned() };
        let config = edited_file::read(&git_folder.join("config"), MAX_CONFIG_BYTES).ok().flatten().unwrap_or_default();
        let (mut section, mut remotes) = ("", Vec::new());
        for line in config.lines().map(str::trim) {
            if line.starts_with('[') {
                section = line;
            } else if let Some((key, url)) = line.split_once('=')
                && section.starts_with("[remote ")
                && key.trim().eq_ignore_ascii_case("url")
            {
                remotes.push((section.contains("\"origin\""), address(url.trim().trim_matches('"'))));
            }
        }
        let has_origin = remotes.iter().any(|(is_origin, _)| *is_origin);
        remotes.into_iter().filter(|(is_origin, _)| *is_origin == has_origin).map(|(_, address)| address).collect()
    }
}

/// `host/path` in lower case, which is the same however a repository's URL is spelt, and holds no password.
pub fn address(url: &str) -> String {
    let url = url.split(['#', '?']).next().unwrap_or(url).to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once([':', '/']).unwrap_or((&url, "")),
    };
    let host = host.rsplit('@').next().unwrap_or(host);
    // After a colon comes a port or, in npm's `git+ssh://git@host:owner/name`, the owner.
    let (host, owner) = host.split_once(':').unwrap_or((host, ""));
    let owner = if owner.bytes().all(|byte| byte.is_ascii_digit()) { String::new() } else { format!("{owner}/") };
    let host = match host {
        "github" => "github.com",
        "gitlab" => "gitlab.com",
        "bitbucket" => "bitbucket.org",
        host => host,
    };
    let path = path.split('@').next().unwrap_or(path).trim_matches('/');
    format!("{host}/{owner}{}", path.strip_suffix(".git").unwrap_or(path))
}
