//! When files were saved. A snapshot knows only the last time for each, so this is asked now and then while a turn runs.

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::Timestamp;

use super::Snapshots;
use super::disk::{now, stamp_at};
use super::rules::Rules;
use super::scan::{MAX_DEPTH, REPOSITORIES};

pub fn changed_at(path: &Path) -> Option<Timestamp> {
    stamp_at(path).ok().map(|stamp| stamp.changed.div_euclid(1_000_000))
}

impl Snapshots {
    /// The files that were last changed after `since`, with that time. It reads and stores none of them.
    pub fn saved_since(&self, project: &Path, since: Timestamp) -> Vec<(PathBuf, Timestamp)> {
        let (began, mut saved) = (now(), Vec::new());
        let mut folders = vec![(PathBuf::new(), Rules::above(project, began))];
        while let Some((inside, outer)) = folders.pop() {
            let folder = project.join(&inside);
            let rules = outer.entering(&folder, true, true, began);
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let (name, path) = (entry.file_name(), entry.path());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    saved.extend(changed_at(&path).filter(|at| *at > since).map(|at| (inside.join(name), at)));
                } else if !REPOSITORIES.contains(&name.as_encoded_bytes())
                    && path != *self.home
                    && inside.iter().count() < MAX_DEPTH
                    && (!rules.matches(&path, true) || rules.tracks(&path))
                {
                    folders.push((inside.join(name), rules.clone()));
                }
            }
        }
        saved
    }
}
