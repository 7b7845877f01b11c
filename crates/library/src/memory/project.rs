//! Which project a folder belongs to.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

const MAX_POINTER_BYTES: u64 = 8 * 1024;
const NAME_CHARACTERS: usize = 32;

/// A project's identity: its repository, whichever worktree or subfolder is meant, or else its real path.
#[derive(Clone, Debug)]
pub struct ProjectKey {
    root: PathBuf,
    checkout: PathBuf,
}

impl ProjectKey {
    /// It runs no git, and takes a folder that is gone for what its path says.
    pub fn of(folder: &Path) -> Self {
        Self::below(folder, std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok()).as_deref())
    }

    /// People keep their dotfiles in a repository at `home`, which must not make one project of all that is below.
    pub(super) fn below(folder: &Path, home: Option<&Path>) -> Self {
        let real = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let may_hold_it = |top: &&Path| **top == real || (Some(*top) != home && top.parent().is_some());
        for top in real.ancestors().take_while(may_hold_it) {
            let dot_git = top.join(".git");
            if dot_git.is_file() {
                return Self {
                    root: root_behind(&dot_git).unwrap_or_else(|| top.to_owned()),
                    checkout: top.to_owned(),
                };
            }
            let is_bare = || top.join("HEAD").is_file() && top.join("objects").is_dir() && !top.ends_with(".git");
            if dot_git.join("HEAD").is_file() || is_bare() {
                return Self::at(top);
            }
        }
        Self::at(&real)
    }

    /// For a root that was found earlier.
    pub(super) fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), checkout: root.to_owned() }
    }

    /// The main checkout or, for a bare repository or a submodule, its git folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The top of the worktree that was asked about.
    pub fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// Its name and a hash of its path, which is safe as a file's name.
    pub fn id(&self) -> String {
        let name = self.root.file_name().unwrap_or_default().to_string_lossy();
        let name: String =
            name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(NAME_CHARACTERS).collect();
        let name = Some(name.trim_matches('-')).filter(|name| !name.is_empty()).unwrap_or("project");
        format!("{name}-{}", &blake3::hash(self.root.as_os_str().as_encoded_bytes()).to_hex()[..12])
    }
}

impl PartialEq for ProjectKey {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Eq for ProjectKey {}

impl Hash for ProjectKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.root.hash(state);
    }
}

/// A `.git` file can come in a download and name any repository, so a worktree counts only if its repository names
/// it in turn.
fn root_behind(dot_git: &Path) -> Option<PathBuf> {
    let git_folder = followed(dot_git, "gitdir:")?;
    let Some(common) = followed(&git_folder.join("commondir"), "") else {
        return (!git_folder.ends_with(".git")).then_some(git_folder);
    };
    let is_listed = git_folder.parent() == Some(common.join("worktrees").as_path());
    if !is_listed || followed(&git_folder.join("gitdir"), "")? != dunce::canonicalize(dot_git).ok()? {
        return None;
    }
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}

/// The real path that a small file of git's names.
fn followed(file: &Path, prefix: &str) -> Option<PathBuf> {
    fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    let mut text = String::new();
    File::open(file).ok()?.take(MAX_POINTER_BYTES).read_to_string(&mut text).ok()?;
    dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
}
