//! Every harness's skills: listing them, installing them, and moving them to and from a holding folder.
//!
//! A [`Reader`] is one harness with one login, and the folders that it reads. [`Skills`] works on the real paths of
//! those folders, so two that are linked are one. Nothing of the user's is deleted or overwritten: what has to go is
//! moved to the holding folder. Everything here blocks.

mod adding;
mod found;
mod held;
mod holding;
mod listing;
mod manifest;
mod moves;
mod package;
mod readers;
mod source;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, HarnessId, ReinsError, Result, SkillScope, one_line};

pub use self::found::offered;
pub use self::package::Package;
pub use self::readers::Reader;
pub use self::source::Source;

/// The skills of one user, with those of one project if there is one. Changes are made to the project's if there is
/// one, and otherwise to the global ones.
pub struct Skills {
    /// `REINS_HOME`.
    home: PathBuf,
    /// A real path.
    project: Option<PathBuf>,
    readers: Vec<Reader>,
}

impl Skills {
    pub fn new(home: &Path, project: Option<&Path>, readers: Vec<Reader>) -> Self {
        let readers = readers.into_iter().map(Reader::resolved).collect();
        Self { home: home.to_owned(), project: project.map(readers::real), readers }
    }

    fn scope(&self) -> SkillScope {
        if self.project.is_some() { SkillScope::Project } else { SkillScope::Global }
    }

    /// Held for the length of a change, by one process at a time.
    fn lock(&self) -> Result<File> {
        let take = || -> std::io::Result<File> {
            fs::create_dir_all(self.home.join("run"))?;
            let file =
                File::options().create(true).write(true).truncate(false).open(self.home.join("run/skills.lock"))?;
            file.lock()?;
            Ok(file)
        };
        take().map_err(|error| ReinsError::io("lock the skills", &error))
    }

    fn no_such(&self, kind: &str, wanted: &str) -> ReinsError {
        let (place, other) = match self.project {
            Some(_) => ("in this project", "Leave out --cwd for a global one"),
            None => ("among the global ones", "Add --cwd DIR for one of a project"),
        };
        ReinsError::new(ErrorCode::NotFound, format!("There is no {kind} `{}` {place}", shown(wanted)))
            .hint(format!("`reins skill list` shows them all. {other}."))
    }
}

/// Text from outside, fit for a message.
fn shown(text: &str) -> String {
    one_line(text).chars().take(240).collect()
}

fn joined(harnesses: &[HarnessId]) -> String {
    harnesses.iter().map(HarnessId::as_str).collect::<Vec<_>>().join(", ")
}

/// Each once, in the order given.
fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    all.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
