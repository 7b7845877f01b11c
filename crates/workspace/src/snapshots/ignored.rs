//! Whether a file is ignored, for a caller that has no snapshot.

use std::path::{Path, PathBuf};

use super::disk::{Nanoseconds, now};
use super::rules::Rules;

/// A project's ignored files, as they are now.
pub struct Ignored {
    project: PathBuf,
    /// As it was named, perhaps through a link, as `/var` is on macOS.
    written: PathBuf,
    rules: Rules,
    began: Nanoseconds,
}

impl Ignored {
    pub fn of(project: &Path) -> Self {
        let written = project.to_owned();
        let (project, began) = (dunce::canonicalize(project).unwrap_or_else(|_| project.to_owned()), now());
        let rules = Rules::above(&project, began).entering(&project, true, true, began);
        Self { project, written, rules, began }
    }

    /// Whether a path, absolute or from the project's folder, leads to something in it that is ignored.
    pub fn holds(&self, path: &str) -> bool {
        let path = self.project.join(path);
        // Nothing else is touched, since it may be on another machine.
        if ![&self.project, &self.written].into_iter().any(|project| reins_disk::may_be_below(&path, project)) {
            return false;
        }
        let Ok(path) = reins_disk::real_path(&path) else { return false };
        let Ok(inside) = path.strip_prefix(&self.project) else { return false };
        let (mut rules, mut reached) = (self.rules.clone(), self.project.clone());
        for name in inside {
            reached.push(name);
            let is_folder = reached.is_dir();
            if rules.matches(&reached, is_folder) {
                return !rules.tracks(&path);
            }
            if is_folder {
                rules = rules.entering(&reached, true, true, self.began);
            }
        }
        false
    }
}
