//! Where a package comes from. Every source is read into memory within the same limits, so nothing that it names is
//! written before all of it has been checked.

mod archive;
mod folder;
mod git;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};

pub use self::folder::{is_litter, read_file};
use self::git::Repository;
use super::package::Package;
use super::shown;

const MAX_BYTES: u64 = 50 << 20;
const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 32;

pub struct Source(Kind);

enum Kind {
    Path(PathBuf),
    Git(Repository),
}

impl Source {
    /// None if the text is no URL, and so a path.
    pub fn url(text: &str) -> Option<Result<Self>> {
        git::is_url(text.trim()).then(|| Ok(Self(Kind::Git(Repository::parse(text.trim())?))))
    }

    pub fn path(path: PathBuf) -> Self {
        Self(Kind::Path(path))
    }

    /// `scratch` is an empty folder, for a clone.
    pub fn read(&self, env: &Environment, scratch: &Path) -> Result<Package> {
        let path = match &self.0 {
            Kind::Git(repository) => return Package::of(&repository.read(env, scratch)?, Some(repository.name())),
            Kind::Path(path) => dunce::canonicalize(path).map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => {
                    ReinsError::new(ErrorCode::NotFound, format!("There is no file or folder {}", path.display()))
                        .hint("Give a SKILL.md, a folder, a zip, or a git URL such as https://host/owner/name.")
                }
                _ => unreadable(path, &error),
            })?,
        };
        let package = Self::read_path(&path)?;
        Ok(Package { source: Some(path), ..package })
    }

    fn read_path(path: &Path) -> Result<Package> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            return Package::of(&folder::read(path)?, Some(&name));
        }
        let bytes = read_file(path, MAX_BYTES).map_err(|error| match error.kind() {
            std::io::ErrorKind::FileTooLarge => too_large(),
            _ => unreadable(path, &error),
        })?;
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        if bytes.starts_with(b"PK") || extension.eq_ignore_ascii_case("zip") {
            return Package::of(&archive::read(&bytes)?, Some(stem));
        }
        Package::of_file(&name, bytes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub bytes: Arc<[u8]>,
    pub executable: bool,
}

pub enum Node {
    File(Content),
    /// To this path of the same tree.
    Link(String),
}

/// A package's files, by paths that cannot lead out of it.
#[derive(Default)]
pub struct Tree(pub BTreeMap<String, Node>);

impl Tree {
    fn add(&mut self, path: String, node: Node) -> Result<()> {
        if path.is_empty() || path.split('/').any(is_litter) {
            return Ok(());
        }
        let twice = ReinsError::invalid(format!("The package holds {} twice", shown(&path))).hint("Pack it again.");
        self.0.insert(path, node).map_or(Ok(()), |_| Err(twice))
    }

    fn add_file(&mut self, path: String, bytes: &[u8], executable: bool) -> Result<()> {
        self.add(path, Node::File(Content { bytes: bytes.into(), executable }))
    }

    /// No link is ever written, so it is enough to resolve one by its text.
    fn add_link(&mut self, path: String, target: &str) -> Result<()> {
        let leaves = || escapes(&path, &format!("it is a link to {}", shown(target)));
        let target = target.replace('\\', "/");
        let mut parts: Vec<_> = path.split('/').collect();
        parts.pop();
        if target.starts_with('/') || has_drive(&target) {
            return Err(leaves());
        }
        for part in target.split('/') {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop().ok_or_else(leaves)?,
                name => parts.push(name),
            }
        }
        let target = parts.join("/");
        self.add(path, Node::Link(target))
    }
}

/// Counts what a package unpacks to.
#[derive(Default)]
pub struct Tally {
    bytes: u64,
    entries: usize,
}

impl Tally {
    pub fn add(&mut self, bytes: u64) -> Result<()> {
        (self.bytes, self.entries) = (self.bytes.saturating_add(bytes), self.entries + 1);
        if self.entries > MAX_ENTRIES {
            return Err(ReinsError::invalid("The package holds over 10,000 files").hint(SMALLER));
        }
        if self.bytes > MAX_BYTES { Err(too_large()) } else { Ok(()) }
    }
}

const SMALLER: &str = "Add only the folder of the skills, or take large files out of it.";

fn too_large() -> ReinsError {
    ReinsError::invalid("The package is over 50 MB").hint(SMALLER)
}

fn unreadable(path: &Path, error: &std::io::Error) -> ReinsError {
    ReinsError::io(format_args!("read {}", path.display()), error)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// The path in its plain form, unless it could lead out of the package on any system.
fn inner_path(written: &str) -> Result<String> {
    // Windows PowerShell writes zips with backslashes.
    let path = written.replace('\\', "/");
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let cause = if path.starts_with('/') || parts.iter().any(|part| has_drive(part)) {
        "it is absolute"
    } else if parts.iter().any(|part| part.trim_end_matches(['.', ' ']).is_empty()) {
        // Windows drops the spaces from `.. `.
        "it has \"..\""
    } else if path.contains(char::is_control) || cfg!(windows) && path.contains(':') {
        "it has a character that no file name may have"
    } else if parts.len() > MAX_DEPTH + 1 {
        return Err(ReinsError::invalid(format!("{} is over 32 folders deep", shown(written))).hint(SMALLER));
    } else {
        return Ok(parts.join("/"));
    };
    Err(escapes(written, cause))
}

fn escapes(path: &str, cause: &str) -> ReinsError {
    ReinsError::invalid(format!("{} escapes the package: {cause}", shown(path)))
        .hint("Nothing was installed. A package may name only its own files.")
}
