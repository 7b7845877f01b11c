//! A scratch user, with a home, a project and harnesses.

pub mod faults;
mod holding;
mod manifests;
mod packages;
mod placing;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use reins_harness::native::Files;
use reins_process::Environment;
use reins_protocol::{HarnessId, Result, Skill, SkillOutcome};
use tempfile::TempDir;

use super::{Package, Reader, Skills, Source};

struct User {
    root: PathBuf,
    _scratch: TempDir,
}

fn text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\n---\n{body}\n")
}

fn ids(names: &[&str]) -> Vec<HarnessId> {
    names.iter().map(|name| (*name).into()).collect()
}

impl User {
    fn new() -> Self {
        let scratch = tempfile::Builder::new().prefix("技能 ").tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap();
        ["home", "project", "reins"].iter().for_each(|name| fs::create_dir(root.join(name)).unwrap());
        Self { root, _scratch: scratch }
    }

    fn env(&self) -> Environment {
        let path = std::env::var_os("PATH").unwrap();
        Environment::from_vars([("PATH", path)]).with("HOME", self.root.join("home")).with("GIT_CONFIG_NOSYSTEM", "1")
    }

    fn built_in(&self, project: Option<&Path>) -> Reader {
        Reader::built_in(
            "reins".into(),
            String::new(),
            &self.root.join("reins"),
            Some(&self.root.join("home")),
            project,
        )
    }

    fn open(&self, project: Option<&Path>) -> Skills {
        let native = |id: HarnessId| {
            let files = Files::of(&id, &self.env()).unwrap();
            Reader::native(id.clone(), id.0.clone(), id.0 != "hermes", &files, project)
        };
        let readers = ids(&["opencode", "codex", "claude", "pi", "hermes"]).into_iter().map(native);
        Skills::new(&self.root.join("reins"), project, readers.chain([self.built_in(project)]).collect())
    }

    fn global(&self) -> Skills {
        self.open(None)
    }

    fn project(&self) -> Skills {
        self.open(Some(&self.root.join("project")))
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Makes a skill that is named after its folder.
    fn skill(&self, folder: &str, body: &str) {
        self.write(&format!("{folder}/SKILL.md"), text(folder.rsplit('/').next().unwrap(), body));
    }

    fn link(&self, path: &str, target: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(if target.starts_with('.') { target.into() } else { self.root.join(target) }, path).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn package(&self, source: &str) -> Result<Package> {
        let source = Source::url(source).unwrap_or_else(|| Ok(Source::path(self.root.join(source))))?;
        source.read(&self.env(), tempfile::tempdir().unwrap().path())
    }

    fn add(&self, source: &str, harnesses: &[&str]) -> Result<SkillOutcome> {
        self.global().add(&self.package(source)?, &ids(harnesses), false)
    }

    #[track_caller]
    fn refusal(&self, source: &str) -> String {
        self.package(source).err().unwrap().message
    }

    fn places(&self, skill: &Skill) -> Vec<String> {
        let inside = |path: &str| Path::new(path).strip_prefix(&self.root).unwrap().display().to_string();
        skill.places.iter().map(|place| inside(&place.path)).collect()
    }

    /// Every folder, link and file under a folder, with its mode and bytes.
    fn state(&self, folder: &str) -> BTreeMap<PathBuf, String> {
        let (mut state, mut paths) = (BTreeMap::new(), vec![self.root.join(folder)]);
        while let Some(path) = paths.pop() {
            let found = path.symlink_metadata().unwrap();
            if found.is_dir() {
                paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            }
            let content = if found.is_file() { fs::read_to_string(&path).unwrap() } else { String::new() };
            state.insert(path.clone(), format!("{:o} {:?} {content}", found.mode(), path.read_link().ok()));
        }
        state
    }
}
