//! Reads each repository's manifests, and works out which of the others their dependencies stand for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use reins_protocol::{
    EvidenceVia, MappedRepo, RelationKey, RepoEvidence, RepoFinding, RepoFindingKind, ScanLimit, ScanLimitKind,
};

use super::manifests::{self, Dependency, Ecosystem, Manifest, Source};
use super::map::{self, MAX_REPOSITORIES};
use super::place::{self, Place};
use super::walk;
use crate::edited_file::{self, one_line};

const MAX_README_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Survey {
    /// Those that it was given, then the new ones.
    pub repositories: Vec<MappedRepo>,
    /// With the strongest evidence first.
    pub relations: BTreeMap<RelationKey, Vec<RepoEvidence>>,
    pub findings: Vec<RepoFinding>,
    pub limits: Vec<ScanLimit>,
    places: Vec<Place>,
}

/// Lets a survey add repositories: those that were found, and those that path dependencies lead to.
pub struct Growth<'a> {
    pub found: Vec<PathBuf>,
    pub ignored: &'a [PathBuf],
}

pub fn of(repositories: Vec<MappedRepo>, growth: Option<Growth>) -> Survey {
    let mut survey = Survey { places: Place::all(&repositories), repositories, ..Survey::default() };
    let real = |path: &PathBuf| place::real(&path.to_string_lossy());
    let ignored: Vec<_> = growth.iter().flat_map(|growth| growth.ignored).map(real).collect();
    growth.iter().flat_map(|growth| &growth.found).for_each(|folder| survey.admit(folder, &ignored));

    let mut manifests: Vec<Vec<Manifest>> = Vec::new();
    while let Some(repository) = survey.repositories.get(manifests.len()).cloned() {
        let read = survey.read(&repository);
        for dependency in read.iter().flat_map(|manifest| &manifest.dependencies).filter(|_| growth.is_some()) {
            if let Source::Folder(folder) = &dependency.source
                && walk::has_manifest(folder)
            {
                survey.admit(folder, &ignored);
            }
        }
        manifests.push(read);
    }
    survey.relate(&manifests);
    survey
}

impl Survey {
    fn admit(&mut self, folder: &Path, ignored: &[PathBuf]) {
        let place = Place::of(folder);
        let top = place.top();
        if place.owner(&self.places).is_some() || ignored.iter().any(|ignored| ignored == top) {
            return;
        }
        if self.repositories.len() >= MAX_REPOSITORIES {
            return walk::hit(&mut self.limits, ScanLimitKind::Repositories, MAX_REPOSITORIES, None);
        }
        let (name, path) = (map::free_name(top, &self.repositories), top.to_string_lossy().into_owned());
        self.repositories.push(MappedRepo { name, path, purpose: purpose_of(top) });
        self.places.push(Place::of(top));
    }

    fn read(&mut self, repository: &MappedRepo) -> Vec<Manifest> {
        let root = place::real(&repository.path);
        let mut read = Vec::new();
        for path in walk::manifests(&root, &mut self.limits) {
            // A part of it may be in the map by itself.
            let owner = Place::of(path.parent().unwrap_or(&root)).owner(&self.places);
            if owner.is_some_and(|owner| place::real(&self.repositories[owner].path) != root) {
                continue;
            }
            match manifests::read(&root, &path) {
                Ok(manifest) => read.push(manifest),
                Err(why) => {
                    let detail = format!("{}{why}", path.display());
                    self.findings.push(RepoFinding { kind: RepoFindingKind::Unreadable, line: None, detail });
                }
            }
        }
        read
    }

    fn relate(&mut self, manifests: &[Vec<Manifest>]) {
        let addresses = self.places.iter().map(Place::addresses).collect();
        let mut index = Index { places: &self.places, addresses, packages: HashMap::new() };
        for (owner, manifest) in manifests.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |one| (at, one)))
        {
            if let Some(name) = &manifest.name {
                index.packages.entry(manifest.ecosystem.key(name)).or_default().push((owner, manifest));
            }
        }
        for (from, own) in manifests.iter().enumerate() {
            let all = || own.iter().flat_map(|manifest| manifest.dependencies.iter().map(move |one| (manifest, one)));
            // Where a path or a replacement says which package a name means, there is nothing to guess.
            let settled = all().filter(|(_, one)| matches!(one.source, Source::Folder(_)) || one.replaces);
            let settled: HashSet<_> = settled.map(|(manifest, one)| manifest.ecosystem.key(&one.name)).collect();
            for (manifest, dependency) in all() {
                let is_open = matches!(dependency.source, Source::Registry | Source::Module(_)) && !dependency.replaces;
                let targets = index.targets(manifest, dependency);
                if targets.iter().any(|(to, _)| *to == from)
                    || (is_open && settled.contains(&manifest.ecosystem.key(&dependency.name)))
                {
                    continue;
                }
                for (to, via) in targets {
                    let name = |at: usize| self.repositories[at].name.clone();
                    let key = RelationKey { from: name(from), kind: dependency.kind, to: name(to) };
                    let (file, text) = (manifest.file.clone(), one_line(&dependency.name, 120));
                    self.relations.entry(key).or_default().push(RepoEvidence {
                        file,
                        line: dependency.line,
                        via,
                        text,
                    });
                }
            }
        }
        for evidence in self.relations.values_mut() {
            evidence.sort_by_key(|piece| piece.via);
            evidence.dedup();
        }
    }
}

/// The ways to name a repository. Each is known by its place in the survey.
struct Index<'a> {
    places: &'a [Place],
    addresses: Vec<Vec<String>>,
    packages: HashMap<(Ecosystem, String), Vec<(usize, &'a Manifest)>>,
}

impl Index<'_> {
    fn targets(&self, manifest: &Manifest, dependency: &Dependency) -> Vec<(usize, EvidenceVia)> {
        let proven = match &dependency.source {
            Source::Folder(folder) => {
                return Place::of(folder).owner(self.places).map(|to| (to, dependency.via())).into_iter().collect();
            }
            Source::Git(address) => self.at(|known| known == address),
            Source::Module(path) => self.at(|known| Path::new(&path.to_lowercase()).starts_with(known)),
            Source::Workspace | Source::Registry => Vec::new(),
        };
        if !proven.is_empty() {
            return proven.into_iter().map(|to| (to, dependency.via())).collect();
        }
        let named = self.packages.get(&manifest.ecosystem.key(&dependency.name)).into_iter().flatten();
        let via = |other: &Manifest| match dependency.source {
            Source::Workspace if manifests::share_a_workspace(manifest, other) => EvidenceVia::Workspace,
            _ => EvidenceVia::Name,
        };
        named.map(|(to, other)| (*to, via(other))).collect()
    }

    fn at(&self, matches: impl Fn(&String) -> bool) -> Vec<usize> {
        (0..self.addresses.len()).filter(|at| self.addresses[*at].iter().any(&matches)).collect()
    }
}

/// What its own manifest says that it is or, failing that, the first sentence of prose in its README.
pub fn purpose_of(root: &Path) -> String {
    let own = |name: &str| Some(root.join(name)).filter(|path| !path.is_symlink());
    let described = manifests::NAMES.iter().find_map(|name| manifests::read(root, &own(name)?).ok()?.description);
    let from_readme = || {
        let text = ["README.md", "readme.md", "Readme.md"]
            .iter()
            .find_map(|name| edited_file::read(&own(name)?, MAX_README_BYTES).ok()?)?;
        let prose = text.split("\n\n").map(|paragraph| {
            let lines = paragraph.lines().filter(|line| !line.starts_with('#'));
            lines.collect::<Vec<_>>().join(" ")
        });
        let first =
            prose.take(8).find(|paragraph| paragraph.starts_with(char::is_alphabetic) && !paragraph.contains("=="))?;
        let end = [". ", "。"].iter().filter_map(|stop| Some(first.find(stop)? + stop.len())).min();
        Some(first[..end.unwrap_or(first.len())].to_owned())
    };
    map::purpose(&described.filter(|text| !text.is_empty()).or_else(from_readme).unwrap_or_default())
}
