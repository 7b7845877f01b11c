//! Gives a new worktree the files that git does not, such as `.env`.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use reins_protocol::{ReinsError, Result, is_named_private};

use super::failure;
use crate::project_file::mistake;
use crate::snapshots::Ignored;

const MAX_FILES: usize = 20_000;
const MAX_BYTES: u64 = 2 << 30;
const MAX_DEPTH: usize = 64;

/// A path from the project's folder, any of whose names may be a glob.
pub(super) struct Pattern(Vec<Part>);

enum Part {
    /// The text is tried as a name too, so `[id].json` needs no escapes.
    Name(String, Option<GlobSet>),
    AnyFolders,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        let names: Vec<_> = text.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
        let leaves = |name: &&str| *name == ".." || name.contains(':') || name.eq_ignore_ascii_case(".git");
        if text.starts_with(['/', '\\']) || names.first().is_none_or(|name| *name == "~") || names.iter().any(leaves) {
            return Err(mistake(None, &format!("`copy` takes paths inside the project, and {text:?} is not one")));
        }
        if names.iter().filter(|name| **name == "**").count() > 1 {
            return Err(mistake(None, &format!("{text:?} in `copy` may hold `**` only once")));
        }
        let part = |name: &str| match name {
            "**" => Ok(Part::AnyFolders),
            _ if !name.contains(['*', '?', '[', '{']) => Ok(Part::Name(name.to_owned(), None)),
            _ => match GlobBuilder::new(name).build().and_then(|glob| GlobSet::new([glob])) {
                Ok(glob) => Ok(Part::Name(name.to_owned(), Some(glob))),
                Err(error) => Err(mistake(None, &format!("{text:?} in `copy` is not a glob: {}", error.kind()))),
            },
        };
        names.into_iter().map(part).collect::<Result<_>>().map(Self)
    }
}

/// What the worktree already has is left as it is. Gives the patterns that matched nothing.
pub fn copy_files(project: &Path, into: &Path, patterns: &[String]) -> Result<Vec<String>> {
    let mut copier = Copier { project, into, matched: 0, files: 0, bytes: 0, copied: Vec::new() };
    let mut unmatched = Vec::new();
    for text in patterns {
        let before = copier.matched;
        copier.visit(PathBuf::new(), &Pattern::new(text)?.0)?;
        if copier.matched == before {
            unmatched.push(text.clone());
        }
    }
    refuse_exposed(project, into, &copier.copied)?;
    Ok(unmatched)
}

/// A file that only an uncommitted rule ignores is not ignored in the worktree, where a commit takes all that is new.
fn refuse_exposed(project: &Path, into: &Path, copied: &[PathBuf]) -> Result<()> {
    let (here, there) = (Ignored::in_folders(&[project]), Ignored::in_folders(&[into]));
    let is_exposed = |path: &Cow<str>| !there.holds(path) && (is_named_private(path) || here.holds(path));
    let exposed: Vec<_> = copied.iter().map(|path| path.to_string_lossy()).filter(is_exposed).collect();
    let Some(first) = exposed.first() else { return Ok(()) };
    exposed.iter().for_each(|path| drop(fs::remove_file(into.join(&**path))));
    Err(failure(format!("`copy` takes {first}, which git does not ignore in the worktree, so a commit would hold it"))
        .hint("Commit a .gitignore that ignores it, or name it in .git/info/exclude."))
}

struct Copier<'a> {
    project: &'a Path,
    into: &'a Path,
    matched: usize,
    files: usize,
    bytes: u64,
    copied: Vec<PathBuf>,
}

impl Copier<'_> {
    /// With no parts left, all that is at `path` is copied.
    fn visit(&mut self, path: PathBuf, parts: &[Part]) -> Result<()> {
        let source = self.project.join(&path);
        let failed = |error| ReinsError::io(format_args!("copy {} into the worktree", source.display()), &error);
        // Not through a link to a folder, which may lead out of the project, or round in a circle.
        if !source.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            return match source.metadata() {
                Ok(found) if found.is_file() && matches!(parts, [] | [Part::AnyFolders]) => {
                    self.matched += 1;
                    self.file(&path, found.len()).map_err(failed)?;
                    self.check_limits()
                }
                _ => Ok(()),
            };
        }
        if path.iter().count() > MAX_DEPTH {
            return Err(failure(format!("{} is over {MAX_DEPTH} folders deep", source.display())));
        }
        match parts {
            [Part::Name(name, None), rest @ ..] => return self.visit(path.join(name), rest),
            [Part::AnyFolders, rest @ ..] if !rest.is_empty() => self.visit(path.clone(), rest)?,
            _ => {}
        }
        for entry in fs::read_dir(&source).map_err(failed)? {
            let name = entry.map_err(failed)?.file_name();
            match parts {
                _ if name.eq_ignore_ascii_case(".git") => {}
                [Part::Name(text, Some(glob)), rest @ ..] if name == **text || glob.is_match(&name) => {
                    self.visit(path.join(name), rest)?;
                }
                [Part::Name(..), ..] => {}
                _ => self.visit(path.join(name), parts)?,
            }
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, bytes: u64) -> io::Result<()> {
        let mut target = self.into.to_owned();
        for name in path.parent().into_iter().flatten() {
            target.push(name);
            match target.symlink_metadata() {
                Ok(found) if found.is_dir() => {}
                Ok(_) => return Err(io::Error::other(format!("{} is a link or a file there", target.display()))),
                Err(_) => fs::create_dir(&target)?,
            }
        }
        let target = self.into.join(path);
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        (self.files, self.bytes) = (self.files + 1, self.bytes.saturating_add(bytes));
        if self.check_limits().is_err() {
            return Ok(());
        }
        let mut source = File::open(self.project.join(path))?;
        match File::create_new(target) {
            Ok(mut file) => {
                self.copied.push(path.to_owned());
                file.set_permissions(source.metadata()?.permissions())?;
                io::copy(&mut source, &mut file).map(drop)
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn check_limits(&self) -> Result<()> {
        if self.files > MAX_FILES || self.bytes > MAX_BYTES {
            return Err(failure("`copy` matches over 20,000 files or 2 GB")
                .hint("Narrow it in .reins/project.toml, and let the set-up command install the rest."));
        }
        Ok(())
    }
}
