//! Memory: plain Markdown under the home, which people edit by hand too.
//!
//! [`Memory`] holds no state, so a hand edit counts at once. Reading takes no lock, since files are replaced whole.
//! A change takes the lock, reads afresh, and splices only its own entry into the text. All of it blocks.

mod backups;
mod check;
mod editing;
mod file;
mod given;
mod inbox;
mod index;
mod markdown;
mod marks;
mod project;
mod promote;
mod provenance;
mod search;
mod shelf;
#[cfg(test)]
mod tests;
mod text;
pub mod tools;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use reins_protocol::{
    ErrorCode, MemoryChange, MemoryFindingKind, MemoryKind, MemoryOutcome, MemoryStatus, MemoryView, ReinsError, Result,
};

pub use self::inbox::Proposal;
use self::inbox::{INBOX_FILE, Inbox};
pub use self::project::ProjectKey;
pub use self::provenance::is_untrusted;
use self::shelf::{Held, PROJECT_FILE, PROJECTS, Shelf};

#[derive(Clone)]
pub struct Memory {
    folder: PathBuf,
    lock: PathBuf,
}

impl Memory {
    /// It touches no file.
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("memory"), lock: home.join("run/memory.lock") }
    }

    /// The project of a folder that the user names. One that is gone will do if it has memory.
    pub fn project_at(&self, folder: &Path) -> Result<ProjectKey> {
        if folder.is_dir() {
            return Ok(ProjectKey::of(folder));
        }
        self.projects().into_iter().find(|project| project.root() == folder).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", folder.display()))
                .hint("Check the path.")
        })
    }

    /// What a new thread is given, if there is anything. `searchable` says that it has the bridge's tools.
    pub fn for_thread(&self, project: &ProjectKey, searchable: bool) -> Option<String> {
        given::text(&self.shelf(None), &self.shelf(Some(project)), searchable)
    }

    /// With a query, only the entries that match it, the best first.
    pub fn view(&self, project: Option<&ProjectKey>, query: Option<&str>) -> MemoryView {
        let (general, own) = (self.shelf(None), project.map(|project| self.shelf(Some(project))));
        let shelves = || [Some(&general), own.as_ref()].into_iter().flatten();
        let mut entries: Vec<_> = shelves().flat_map(Shelf::entries).cloned().collect();
        if let Some(query) = query.filter(|query| !query.trim().is_empty()) {
            entries = search::find(entries, query, str::to_owned);
        }
        let mut findings: Vec<_> = shelves().flat_map(check::findings).collect();
        let mut inbox = Inbox::read(&self.folder).map(|inbox| inbox.saved.proposals).unwrap_or_else(|error| {
            let path = self.folder.join(INBOX_FILE);
            findings.push(check::about_file(MemoryFindingKind::Broken, &path, error.to_string(), false));
            Vec::new()
        });
        inbox.reverse();
        let root = |project: &ProjectKey| project.root().to_string_lossy().into_owned();
        MemoryView {
            folder: self.folder.to_string_lossy().into_owned(),
            project: project.map(root),
            project_folder: own.as_ref().map(|shelf| shelf.folder().to_string_lossy().into_owned()),
            projects: self.projects().iter().map(root).collect(),
            entries,
            inbox,
            findings,
            usage: given::usage(&general, own.as_ref()),
            given: given::text(&general, own.as_ref().unwrap_or(&Shelf::empty(&self.folder, None)), true),
        }
    }

    /// What the user asks for. An id is looked for in `project` first, and then in every other.
    pub fn change(&self, project: Option<&ProjectKey>, change: MemoryChange) -> Result<MemoryOutcome> {
        let _lock = self.lock()?;
        let plain = |id: String| id.trim().to_ascii_lowercase();
        match change {
            MemoryChange::Add { content } => self.add(project, content),
            MemoryChange::Edit { id, content } => self.edit(project, &plain(id), content),
            MemoryChange::SetState { id, state } => self.set_state(project, &plain(id), state),
            MemoryChange::Forget { id } => self.forget(project, &plain(id)),
            MemoryChange::Accept { id, content } => self.accept(project, &plain(id), content),
            MemoryChange::Reject { id } => self.reject(&plain(id)),
            MemoryChange::Promote { id, to } => self.promote(project, &plain(id), to),
            MemoryChange::Maintain => {
                for place in [None].into_iter().chain(project.map(Some)) {
                    check::maintain(&mut self.shelf(place))?;
                }
                Ok(MemoryOutcome { status: MemoryStatus::Maintained, id: None, path: None })
            }
        }
    }

    /// Held until it is dropped, or its process dies.
    fn lock(&self) -> Result<File> {
        let lock = || -> std::io::Result<File> {
            fs::create_dir_all(self.lock.parent().unwrap_or(&self.folder))?;
            let file = File::options().create(true).write(true).truncate(false).open(&self.lock)?;
            file.lock()?;
            Ok(file)
        };
        lock().map_err(|error| ReinsError::io(format_args!("lock {}", self.lock.display()), &error))
    }

    fn shelf(&self, project: Option<&ProjectKey>) -> Shelf {
        Shelf::read(&self.folder, project)
    }

    fn shelf_for(&self, kind: MemoryKind, project: Option<&ProjectKey>) -> Result<Shelf> {
        Ok(self.shelf(if kind.is_general() { None } else { Some(project.ok_or_else(needs_project)?) }))
    }

    fn projects(&self) -> Vec<ProjectKey> {
        let folders = fs::read_dir(self.folder.join(PROJECTS)).into_iter().flatten().flatten();
        let named = folders.filter_map(|folder| file::TextFile::read(&folder.path().join(PROJECT_FILE)).ok());
        let roots = named.map(|file| PathBuf::from(file.text.trim_end_matches(['\r', '\n'])));
        let mut roots: Vec<PathBuf> = roots.filter(|root| root.is_absolute()).collect();
        roots.sort();
        roots.dedup();
        roots.iter().map(|root| ProjectKey::at(root)).collect()
    }

    fn locate(&self, project: Option<&ProjectKey>, id: &str) -> Result<(Shelf, Held)> {
        let look = |project: Option<&ProjectKey>| {
            let shelf = self.shelf(project);
            let held = shelf.find(id)?.clone();
            Some((shelf, held))
        };
        let elsewhere = || self.projects().iter().find_map(|other| look(Some(other)));
        look(project).or_else(|| look(None)).or_else(elsewhere).ok_or_else(|| editing::no_entry(id))
    }
}

fn needs_project() -> ReinsError {
    ReinsError::invalid("This needs a project").hint("Choose one. Only the profile and general notes hold everywhere.")
}
