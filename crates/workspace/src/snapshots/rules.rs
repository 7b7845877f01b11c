//! The ignore rules that hold in a folder, as git has them. A `.gitignore` counts without a repository too.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::disk::{Nanoseconds, read_plain};
use super::tracked::{Repository, signature};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Default)]
pub struct Rules {
    innermost: Option<Arc<RuleFile>>,
    pub repository: Option<Arc<Repository>>,
    /// Other rules have another one.
    pub signature: u64,
}

struct RuleFile {
    folder: PathBuf,
    text: Vec<u8>,
    /// Made only if a name has to be matched, which none has in a folder that is as it was.
    matcher: OnceLock<Gitignore>,
    outer: Option<Arc<RuleFile>>,
}

impl Rules {
    /// What a repository above the project says. If that ignores the project itself, as a home folder's might, then
    /// the project is no part of it.
    pub fn above(project: &Path, began: Nanoseconds) -> Self {
        let Some(top) = checkout_above(project) else { return Self::default() };
        let folders: Vec<_> = project.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        let mut rules = Self::default();
        for (folder, inner) in folders.iter().rev().zip(folders.iter().rev().skip(1)) {
            rules = rules.entering(folder, rules.repository.is_none(), true, began);
            if rules.matches(inner, true) {
                return Self::default();
            }
        }
        rules
    }

    /// The rules inside a folder, given which of `.git` and `.gitignore` it may hold. A repository starts afresh.
    pub fn entering(&self, folder: &Path, has_git: bool, has_gitignore: bool, began: Nanoseconds) -> Self {
        let mut rules = self.clone();
        if has_git && let Some(repository) = Repository::at(folder, began) {
            let excludes = [gitconfig_excludes_path(), Some(repository.common.join("info/exclude"))];
            let signature = signature(&[folder.as_os_str().as_encoded_bytes()]);
            rules = Self { innermost: None, repository: Some(Arc::new(repository)), signature };
            // These two may be links, unlike a `.gitignore`.
            for file in excludes.into_iter().flatten().flat_map(dunce::canonicalize) {
                rules.add(folder, &file);
            }
        }
        if has_gitignore {
            rules.add(folder, &folder.join(".gitignore"));
        }
        rules
    }

    fn add(&mut self, folder: &Path, file: &Path) {
        let text = read_plain(file, MAX_FILE_BYTES);
        if !text.is_empty() {
            self.signature = signature(&[&self.signature.to_le_bytes(), folder.as_os_str().as_encoded_bytes(), &text]);
            let (folder, outer) = (folder.to_owned(), self.innermost.take());
            self.innermost = Some(Arc::new(RuleFile { folder, text, matcher: OnceLock::new(), outer }));
        }
    }

    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let mut files = std::iter::successors(self.innermost.as_deref(), |file| file.outer.as_deref());
        let verdict = files.find_map(|file| {
            let matcher = file.matcher.get_or_init(|| compile(&file.text));
            match matcher.matched(path.strip_prefix(&file.folder).ok()?, is_folder) {
                Match::None => None,
                found => Some(found.is_ignore()),
            }
        });
        verdict.unwrap_or(false)
    }

    pub fn tracks(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracks(path))
    }

    pub fn index_signature(&self) -> u64 {
        self.repository.as_ref().map_or(0, |repository| repository.signature)
    }
}

/// The top of the checkout that holds a folder, found without git.
pub fn checkout_above(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// A line that is no pattern ignores nothing.
fn compile(text: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    // As `git init` sets it on these systems' usual disks.
    let _ = builder.case_insensitive(cfg!(any(windows, target_os = "macos")));
    for line in String::from_utf8_lossy(text).trim_start_matches('\u{feff}').lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
