//! What the skill folders hold now.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use reins_harness::native::Preference;
use reins_protocol::{OfferedSkill, SkillScope};

use super::manifest::{self, Manifest, is_manifest, slug};
use super::one_line;
use super::package::MISSPELLED;
use super::readers::{Reader, real};
use super::source::{is_litter, read_file};

/// Folders looked into, under one skill folder.
const MAX_VISITS: usize = 2000;
const MAX_DEPTH: usize = 3;

/// One skill in one folder.
pub struct Found {
    /// The skill folder that it was found in.
    pub folder: PathBuf,
    pub scope: SkillScope,
    pub path: PathBuf,
    pub real: PathBuf,
    /// What `path` names, if it is a link. That may be another link.
    pub link: Option<PathBuf>,
    /// The real path of its manifest, which may by itself be a link into another skill.
    real_manifest: PathBuf,
    /// The link to a folder of skills through which it was reached.
    pub pack: Option<PathBuf>,
    pub name: String,
    pub description: String,
    pub problem: Option<String>,
    /// The same for copies.
    pub id: String,
    /// None if its manifest cannot be read.
    offer: Option<OfferedSkill>,
}

impl Found {
    /// Its place among what this reader finds, the preferred first. None if it does not find it.
    pub fn rank(&self, reader: &Reader) -> Option<(bool, usize)> {
        let place = reader.folders.iter().position(|(path, _)| *path == self.folder)?;
        let yields = reader.habits.prefers == Preference::Global && self.scope == SkillScope::Project;
        (reader.habits.nests || self.path.parent() == Some(&self.folder)).then_some((yields, place))
    }

    pub fn is_read_by(&self, reader: &Reader) -> bool {
        self.rank(reader).is_some()
    }

    pub fn is_named(&self, name: &str) -> bool {
        slug(&self.name) == slug(name)
    }

    /// Whether it would be gone if `path` were moved.
    pub fn leads_to(&self, path: &Path) -> bool {
        let is_inside = self.real.starts_with(path) || self.real_manifest.starts_with(path);
        self.path != path && (is_inside || self.link.as_deref() == Some(path))
    }
}

#[derive(Default)]
pub struct Survey {
    pub found: Vec<Found>,
    pub warnings: Vec<String>,
}

/// The readers' folders are real paths. Each is read once, however many harnesses or links lead to it.
pub fn survey(readers: &[Reader]) -> Survey {
    let mut folders = BTreeMap::new();
    for (path, scope) in readers.iter().flat_map(|reader| &reader.folders) {
        // A project's folder that is also a global one holds global skills.
        folders.entry(path).and_modify(|its: &mut SkillScope| *its = (*its).max(*scope)).or_insert(*scope);
    }
    let mut survey = Survey::default();
    for (folder, scope) in folders {
        let mut walk = Walk { folder, scope, visits: 0, survey: &mut survey };
        walk.enter(folder, None, 1);
        if walk.visits > MAX_VISITS {
            survey.warnings.push(format!("Only the first 2,000 folders of {} were looked at", folder.display()));
        }
    }
    survey.found.retain(|found| readers.iter().any(|reader| found.is_read_by(reader)));
    survey
}

/// What the built-in harness may load: one skill of each name, the project's first.
pub fn offered(reader: Reader) -> Vec<OfferedSkill> {
    let readers = [reader.resolved()];
    let mut found = survey(&readers).found;
    found.sort_by_key(|found| found.rank(&readers[0]));
    let mut names = std::collections::HashSet::new();
    found.into_iter().filter_map(|found| found.offer).filter(|offer| names.insert(slug(&offer.name))).collect()
}

struct Walk<'a> {
    folder: &'a Path,
    scope: SkillScope,
    visits: usize,
    survey: &'a mut Survey,
}

impl Walk<'_> {
    fn enter(&mut self, parent: &Path, pack: Option<&Path>, depth: usize) {
        let entries = match fs::read_dir(parent) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return,
            Err(error) => return self.survey.warnings.push(format!("{} cannot be read: {error}", parent.display())),
        };
        // Harnesses keep their bundled skills in hidden folders.
        let is_skipped = |name: &str| name.starts_with('.') || name == "node_modules";
        let entries = entries.flatten().filter(|entry| !is_skipped(&entry.file_name().to_string_lossy()));
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).take(MAX_VISITS + 1).collect();
        paths.sort();
        for path in paths.into_iter().filter(|path| path.is_dir()) {
            self.visits += 1;
            if self.visits > MAX_VISITS {
                return;
            }
            match manifest_in(&path) {
                Some(file) => self.survey.found.push(self.read(path, file, pack)),
                None if depth < MAX_DEPTH => {
                    self.enter(&path, pack.or(path.is_symlink().then_some(path.as_path())), depth + 1);
                }
                None => {}
            }
        }
    }

    fn read(&self, path: PathBuf, file: PathBuf, pack: Option<&Path>) -> Found {
        let folder_name = one_line(&path.file_name().unwrap_or_default().to_string_lossy());
        // A cloned repository could otherwise have any file of the user's sent to a model.
        let strays = self.scope == SkillScope::Project && file.is_symlink() && !is_manifest_path(&real(&file));
        let bytes = match strays {
            true => Err("it is a link to a file that is no SKILL.md".to_owned()),
            false => read_file(&file, manifest::MAX_BYTES).map_err(|error| error.to_string()),
        };
        let manifest = match &bytes {
            Ok(bytes) => Manifest::read(bytes, Some(&folder_name)).map_err(|error| error.message),
            Err(cause) => Err(cause.clone()),
        };
        let (name, description, problem) = match &manifest {
            Ok(Manifest { name, description, faults, .. }) => {
                let misspelled = (!file.ends_with(manifest::FILE)).then_some(MISSPELLED);
                let faults: Vec<_> = faults.iter().copied().chain(misspelled).collect();
                let problem = (!faults.is_empty()).then(|| format!("Some harnesses skip it: {}", faults.join("; ")));
                (name.chars().take(128).collect(), description.clone(), problem)
            }
            Err(cause) => (folder_name, String::new(), Some(format!("Its SKILL.md cannot be read: {cause}"))),
        };
        let mut hasher = blake3::Hasher::new();
        // A copy has lost its carriage returns, and is the same skill.
        let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).replace("\r\n", "\n");
        hasher.update(&[self.scope as u8]).update(name.as_bytes()).update(text.as_bytes());
        let link = path.read_link().ok().and_then(|target| {
            let target = path.parent()?.join(target);
            Some(real(target.parent()?).join(target.file_name()?))
        });
        let real_manifest = real(&file);
        let real = real(&path);
        let offer = manifest.ok().map(|Manifest { on_request, .. }| OfferedSkill {
            name: name.clone(),
            description: description.clone(),
            folder: real.clone(),
            manifest: file,
            on_request,
        });
        let (folder, scope, pack) = (self.folder.to_owned(), self.scope, pack.map(Path::to_owned));
        let id = hasher.finalize().to_hex()[..10].to_owned();
        Found { folder, scope, path, real, link, real_manifest, pack, name, description, problem, id, offer }
    }
}

fn is_manifest_path(path: &Path) -> bool {
    path.file_name().and_then(|name| name.to_str()).is_some_and(is_manifest)
}

pub fn manifest_in(folder: &Path) -> Option<PathBuf> {
    let paths = fs::read_dir(folder).ok()?.flatten().take(MAX_VISITS).map(|entry| entry.path());
    paths.filter(|path| is_manifest_path(path) && !path.is_dir()).min()
}

/// Up to `limit` files, sorted, with forward slashes. No link is followed.
pub fn files_in(folder: &Path, limit: usize) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = folders.pop().filter(|_| files.len() < limit) {
        for entry in fs::read_dir(folder.join(&prefix)).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            match entry.file_type() {
                _ if is_litter(&name) => {}
                Ok(kind) if kind.is_dir() => folders.push(format!("{prefix}{name}/")),
                _ => files.push(format!("{prefix}{name}")),
            }
        }
    }
    files.sort();
    files.truncate(limit);
    files
}
