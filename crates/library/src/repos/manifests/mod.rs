//! What a manifest says: the package that it makes, and where each of its dependencies comes from.

mod cargo;
mod go;
mod npm;
mod python;

use std::fs;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use reins_protocol::{EvidenceVia, RelationKind};

use super::place;
use super::tree::{Mistake, Node};
use crate::edited_file;

pub const NAMES: [&str; 7] =
    ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "go.work", "pnpm-workspace.yaml", "requirements.txt"];
const MAX_BYTES: usize = 1 << 20;
const MAX_DEPENDENCIES: usize = 5000;
/// The files and folders that the patterns of one manifest's members may look at.
const MAX_LISTED: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Cargo,
    Npm,
    Python,
    Go,
}

impl Ecosystem {
    /// The same for each spelling of a package's name.
    pub fn key(self, name: &str) -> (Self, String) {
        let same: &[char] = match self {
            Self::Cargo => &['_'],
            Self::Python => &['_', '.'],
            Self::Npm | Self::Go => &[],
        };
        (self, name.to_lowercase().replace(same, "-"))
    }
}

pub struct Manifest {
    /// Within its repository.
    pub file: String,
    pub ecosystem: Ecosystem,
    pub name: Option<String>,
    pub description: Option<String>,
    pub dependencies: Vec<Dependency>,
    folder: PathBuf,
    listed: usize,
}

pub struct Dependency {
    pub name: String,
    pub line: u32,
    pub kind: RelationKind,
    pub source: Source,
    /// It stands in for the package of its name.
    pub replaces: bool,
}

pub enum Source {
    /// A real path.
    Folder(PathBuf),
    /// A [`place::address`].
    Git(String),
    /// A Go module's path, which begins with the address of its repository.
    Module(String),
    /// The member of the same workspace that has this name.
    Workspace,
    Registry,
}

impl Dependency {
    pub fn via(&self) -> EvidenceVia {
        match self.source {
            _ if self.replaces => EvidenceVia::Replace,
            _ if self.kind == RelationKind::Contains => EvidenceVia::Workspace,
            Source::Folder(_) => EvidenceVia::Path,
            Source::Git(_) | Source::Module(_) => EvidenceVia::Git,
            Source::Workspace => EvidenceVia::Workspace,
            Source::Registry => EvidenceVia::Name,
        }
    }
}

type Reader = fn(&mut Manifest, &str) -> Result<(), Mistake>;

fn reader(path: &Path) -> Option<(Ecosystem, Reader)> {
    let name = path.file_name()?.to_str()?;
    let is_requirements = name.contains("requirements") || path.parent()?.ends_with("requirements");
    Some(match name {
        "Cargo.toml" => (Ecosystem::Cargo, cargo::read),
        "package.json" => (Ecosystem::Npm, npm::read),
        "pnpm-workspace.yaml" => (Ecosystem::Npm, npm::read_pnpm_workspace),
        "pyproject.toml" => (Ecosystem::Python, python::read),
        "go.mod" | "go.work" => (Ecosystem::Go, go::read),
        _ if is_requirements && name.ends_with(".txt") => (Ecosystem::Python, python::read_requirements),
        _ => return None,
    })
}

pub fn is_manifest(path: &Path) -> bool {
    reader(path).is_some()
}

/// The error is for writing after the file's name.
pub fn read(root: &Path, path: &Path) -> Result<Manifest, String> {
    let (ecosystem, read) = reader(path).ok_or(": It is not a manifest")?;
    let text = edited_file::read(path, MAX_BYTES).map_err(|why| format!(": {why}"))?.unwrap_or_default();
    let mut manifest = Manifest {
        file: path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace('\\', "/"),
        ecosystem,
        name: None,
        description: None,
        dependencies: Vec::new(),
        folder: path.parent().unwrap_or(root).to_owned(),
        listed: 0,
    };
    read(&mut manifest, &text).map_err(|Mistake { line, message }| {
        format!("{}: {message}", line.map(|line| format!(", line {line}")).unwrap_or_default())
    })?;
    if manifest.dependencies.len() > MAX_DEPENDENCIES || manifest.listed > MAX_LISTED {
        return Err(format!(": It has over {MAX_DEPENDENCIES} dependencies, or members among over {MAX_LISTED} files"));
    }
    Ok(manifest)
}

impl Manifest {
    fn describe(&mut self, package: &Node) {
        self.name = self.name.take().or(package.get("name").text().map(str::to_owned));
        self.description = self.description.take().or(package.get("description").text().map(str::to_owned));
    }

    /// With no source, it is something that no repository can be, such as an archive.
    fn add(&mut self, name: &str, line: u32, kind: RelationKind, source: Option<Source>) {
        let dependency = |source| Dependency { name: name.to_owned(), line, kind, source, replaces: false };
        self.dependencies.extend(source.map(dependency));
    }

    fn replace(&mut self, name: &str, line: u32, source: Option<Source>) {
        let (name, kind) = (name.to_owned(), RelationKind::DependsOn);
        self.dependencies.extend(source.map(|source| Dependency { name, line, kind, source, replaces: true }));
    }

    fn at(&self, path: &str) -> Option<Source> {
        let real = dunce::canonicalize(self.folder.join(local(path)?)).ok()?;
        real.is_dir().then_some(Source::Folder(real))
    }

    /// A git or `file:` URL.
    fn at_url(&self, url: &str) -> Option<Source> {
        let url = url.strip_prefix("git+").unwrap_or(url);
        let Some(path) = url.strip_prefix("file:") else { return Some(Source::Git(place::address(url))) };
        let path = percent_encoding::percent_decode_str(path.split(['#', '?']).next()?).decode_utf8().ok()?;
        let path = path.strip_prefix("//").unwrap_or(&path);
        // Windows has `file:///C:/…`.
        let path = path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path);
        self.at(path).or_else(|| self.at(path.rsplit_once('@')?.0))
    }

    /// Of a table with `path` or `git`, which Cargo, uv and Poetry spell alike.
    fn located(&self, entry: &Node) -> Option<Source> {
        match (entry.get("path").text(), entry.get("git").text()) {
            (Some(path), _) => self.at(path),
            (_, Some(url)) => self.at_url(url),
            _ if entry.get("workspace").exists() => Some(Source::Workspace),
            _ => Some(Source::Registry),
        }
    }

    /// A pattern that begins with `!` leaves folders out, as those of `excluded` do.
    fn add_members<'a>(
        &mut self,
        patterns: impl Iterator<Item = (&'a str, u32)>,
        excluded: impl IntoIterator<Item = (&'a str, u32)>,
    ) {
        let (negated, patterns): (Vec<_>, Vec<_>) = patterns.partition(|(pattern, _)| pattern.starts_with('!'));
        let excluded = excluded.into_iter().chain(negated).map(|(pattern, _)| pattern.trim_start_matches('!'));
        let excluded: Vec<_> = excluded.flat_map(|pattern| self.expand(pattern)).collect();
        for (pattern, line) in patterns {
            for folder in self.expand(pattern).into_iter().filter(|folder| !excluded.contains(folder)) {
                let source = super::walk::has_manifest(&folder).then_some(Source::Folder(folder));
                self.add(pattern, line, RelationKind::Contains, source);
            }
        }
    }

    /// The real folders that match. `**` counts as `*`.
    fn expand(&mut self, pattern: &str) -> Vec<PathBuf> {
        let mut found = vec![self.folder.clone()];
        for part in Path::new(local(pattern).unwrap_or(".")) {
            let glob =
                part.to_str().filter(|part| part.contains(['*', '?', '['])).and_then(|part| Glob::new(part).ok());
            let Some(matcher) = glob.and_then(|glob| GlobSet::new([glob]).ok()) else {
                found.iter_mut().for_each(|folder| folder.push(part));
                continue;
            };
            let entries = found.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
            let entries: Vec<_> = entries.take((MAX_LISTED + 1).saturating_sub(self.listed)).collect();
            self.listed += entries.len();
            found =
                entries.iter().filter(|entry| matcher.is_match(entry.file_name())).map(fs::DirEntry::path).collect();
        }
        found.sort();
        found.iter().filter_map(|folder| dunce::canonicalize(folder).ok()).filter(|real| real.is_dir()).collect()
    }
}

/// Windows would sign in to whatever host `\\host\share` names.
fn local(path: &str) -> Option<&str> {
    (!matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])).then_some(path)
}

/// Whether the nearest workspace above one package has the other as a member.
pub fn share_a_workspace(one: &Manifest, other: &Manifest) -> bool {
    let members = |folder: &Path| {
        let read = NAMES.iter().filter_map(|name| read(folder, &folder.join(name)).ok());
        let dependencies = read.filter(|above| above.ecosystem == one.ecosystem).flat_map(|above| above.dependencies);
        let members: Vec<_> = dependencies.filter(|member| member.kind == RelationKind::Contains).collect();
        (!members.is_empty()).then_some(members)
    };
    let mut members = one.folder.ancestors().find_map(members).into_iter().flatten();
    members.any(|member| matches!(member.source, Source::Folder(folder) if folder == other.folder))
}
