//! Committing all that has changed in a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use reins_protocol::{ReinsError, Result};

use super::{Changed, Git, conflicts, listed, refusal};

const MAX_MESSAGE: usize = 64 << 10;

impl Git {
    /// Commits the changes under the folder, with the user's hooks, and gives the commit; none if nothing has changed.
    /// It concludes a merge whose conflicts are resolved. After a failure, what is staged is as it was.
    pub fn commit_all(&self, message: &str) -> Result<Option<String>> {
        let (root, message) = (self.at_root()?, tidy_message(message)?);
        let merging = root.is_merging()?;
        let (changes, scope) = if merging { (root.changes()?, &root) } else { (self.changes_here()?, self) };
        if changes.is_empty() && !merging {
            return Ok(None);
        }
        conflicts::refuse_any(&conflicts::unresolved(&root, &changes)?)?;
        let nested: Vec<_> = changes.iter().map(|change| &change.path).filter(|path| path.ends_with('/')).collect();
        if !nested.is_empty() {
            return Err(refusal(format!("A commit cannot hold the files of another repository: {}", listed(&nested)))
                .hint("Make it a submodule, ignore it, or remove its .git folder."));
        }
        self.require_identity()?;
        let index = SavedIndex::of(&root)?;
        let committed = scope.stage_and_commit(&message, merging, scope.folder() != root.folder());
        if committed.is_err()
            && let Some(index) = index
        {
            // If this fails, more is staged than before, and the first error is still the one to tell.
            let _ = index.put_back();
        }
        committed
    }

    fn stage_and_commit(&self, message: &str, merging: bool, only_here: bool) -> Result<Option<String>> {
        let is_sparse = self.setting("core.sparseCheckout")?.as_deref() == Some("true");
        let add = self.write(["add", "--all"]).args(is_sparse.then_some("--sparse")).paths(["."]);
        let lagging = self.at_root()?.add_but_for_lagging_submodules(add)?;
        // All that has changed may be inside a submodule.
        if !merging && self.write(["diff", "--cached", "--quiet", "--no-ext-diff"]).paths(["."]).succeeds()? {
            return Ok(None);
        }
        let commit = self.write(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]).input(message);
        let paths =
            [".".to_owned()].into_iter().chain(lagging.iter().map(|path| format!(":(top,exclude,literal){path}")));
        let output = commit.paths(paths.filter(|_| only_here)).seen_through().output()?;
        if !output.succeeded() {
            return Err(output
                .failure("git or one of its hooks refused the commit")
                .hint("Your changes are still there. Put right what it says, and try again."));
        }
        self.resolve("HEAD")
    }

    /// The changes under the folder, which may be a part of the checkout.
    pub(super) fn changes_here(&self) -> Result<Vec<Changed>> {
        let prefix = self.read(["rev-parse", "--show-prefix"]).text()?;
        Ok(self.changes()?.into_iter().filter(|change| change.path.starts_with(&prefix)).collect())
    }

    /// Fails if something other than a merge is unfinished.
    pub(super) fn is_merging(&self) -> Result<bool> {
        match self.unfinished()? {
            None => Ok(false),
            Some("merge") => Ok(true),
            Some(what) => Err(unfinished(what, self)),
        }
    }

    pub(super) fn require_identity(&self) -> Result<()> {
        for who in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            if !self.read(["var", who]).succeeds()? {
                return Err(refusal("git does not know your name and email, so it cannot commit")
                    .hint("Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`."));
            }
        }
        Ok(())
    }
}

pub(super) fn unfinished(what: &str, git: &Git) -> ReinsError {
    refusal(format!("A {what} is under way in {}", git.folder().display()))
        .hint(format!("Finish it, or run `git {what} --abort` there."))
}

/// With line feeds, and no byte order mark or control character.
pub(super) fn tidy_message(message: &str) -> Result<String> {
    if message.len() > MAX_MESSAGE {
        return Err(ReinsError::invalid("The message is over 64 KB").hint("Shorten it."));
    }
    let message = reins_process::plain_text(message.trim_start_matches('\u{FEFF}'));
    match message.trim() {
        "" => Err(ReinsError::invalid("The message is empty").hint("Say in a line what has changed.")),
        message => Ok(format!("{message}\n")),
    }
}

/// The index may hold a version of a file that is nowhere else.
struct SavedIndex {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Git trusts no entry that is as new as the index, so the index must not seem newer than it is.
    modified: SystemTime,
}

impl SavedIndex {
    fn of(git: &Git) -> Result<Option<Self>> {
        let path = git.git_dir()?.join("index");
        match path.metadata().and_then(|metadata| Ok((metadata.modified()?, fs::read(&path)?))) {
            Ok((modified, bytes)) => Ok(Some(Self { path, bytes, modified })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(ReinsError::io(format_args!("read {}", path.display()), &error)),
        }
    }

    /// Through git's own lock file.
    fn put_back(self) -> io::Result<()> {
        let lock = self.path.with_extension("lock");
        let mut file = File::create_new(&lock)?;
        let written = file.write_all(&self.bytes).and_then(|()| file.set_modified(self.modified));
        drop(file);
        written.and_then(|()| fs::rename(&lock, &self.path)).or_else(|_| fs::remove_file(&lock))
    }
}
