//! Who reads which folders.

use std::path::{Path, PathBuf};

use reins_harness::native::{Files, Preference, Scope, SkillHabits};
use reins_protocol::{HarnessId, SkillScope};

const MAX_LINKS: u32 = 40;

/// A harness with one of its logins.
#[derive(Clone, Debug)]
pub struct Reader {
    pub harness: HarnessId,
    pub name: String,
    /// It is installed, or has a home folder.
    pub present: bool,
    pub(super) in_projects: bool,
    /// The project's come first, and the first of each scope is where a new skill goes.
    pub(super) folders: Vec<(PathBuf, SkillScope)>,
    pub(super) habits: SkillHabits,
}

impl Reader {
    pub fn native(harness: HarnessId, name: String, installed: bool, files: &Files, project: Option<&Path>) -> Self {
        let scope = |scope| if scope == Scope::Project { SkillScope::Project } else { SkillScope::Global };
        let folders = files.skill_folders(project).into_iter().map(|folder| (folder.path, scope(folder.scope)));
        Self {
            harness,
            name,
            present: installed || files.home().is_dir(),
            in_projects: files.skill_folders(Some(files.home())).iter().any(|folder| folder.scope == Scope::Project),
            folders: folders.collect(),
            habits: files.skill_habits(),
        }
    }

    /// `home` is `REINS_HOME`, and `user` the user's home folder.
    pub fn built_in(
        harness: HarnessId,
        name: String,
        home: &Path,
        user: Option<&Path>,
        project: Option<&Path>,
    ) -> Self {
        let under = |folder: &Path, name: &str| folder.join(name).join("skills");
        let folders = [
            (project.map(|project| under(project, ".reins")), SkillScope::Project),
            (project.map(|project| under(project, ".agents")), SkillScope::Project),
            (Some(home.join("skills")), SkillScope::Global),
            (user.map(|user| under(user, ".agents")), SkillScope::Global),
        ];
        Self {
            harness,
            name,
            present: true,
            in_projects: true,
            folders: folders.into_iter().filter_map(|(path, scope)| Some((path?, scope))).collect(),
            habits: SkillHabits { nests: true, prefers: Preference::Nearest },
        }
    }

    /// For the built-in harness: the skills of these folders too, after the project's own.
    #[must_use]
    pub fn also_in<'a>(mut self, folders: impl Iterator<Item = &'a Path>) -> Self {
        let more = folders.flat_map(|folder| [".reins", ".agents"].map(|name| folder.join(name).join("skills")));
        let more: Vec<_> = more.filter(|path| !self.reads(path)).map(|path| (path, SkillScope::Project)).collect();
        let after = self.folders.iter().take_while(|(_, scope)| *scope == SkillScope::Project).count();
        self.folders.splice(after..after, more);
        self
    }

    pub(super) fn resolved(mut self) -> Self {
        self.folders.iter_mut().for_each(|(path, _)| *path = real(path));
        self
    }

    pub(super) fn folders_in(&self, scope: SkillScope) -> impl Iterator<Item = &Path> {
        self.folders.iter().filter(move |(_, its)| *its == scope).map(|(path, _)| path.as_path())
    }

    pub(super) fn reads(&self, folder: &Path) -> bool {
        self.folders.iter().any(|(path, _)| path == folder)
    }
}

/// Follows every link, even one to a folder that does not exist yet.
pub(super) fn real(path: &Path) -> PathBuf {
    follow(path, &mut 0)
}

fn follow(path: &Path, links: &mut u32) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return path.to_owned() };
    let parent = follow(parent, links);
    match parent.join(name).read_link() {
        Ok(target) if *links < MAX_LINKS => {
            *links += 1;
            follow(&parent.join(target), links)
        }
        _ => parent.join(name),
    }
}
