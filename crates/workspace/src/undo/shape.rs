//! Makes what a plan wants of each path add up to a tree.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::KeptReason;

use super::plan::{Plan, above};
use super::umask::new_folder_mode;
use crate::snapshots::Node;

impl Plan {
    pub(super) fn fit_together(&mut self, root: &Path) {
        loop {
            let changing: Vec<PathBuf> = self.changes().into_iter().map(|change| change.path).collect();
            for path in changing.iter().rev() {
                self.spare_folder_in_use(root, path);
            }
            for path in &changing {
                self.provide_folders(path);
            }
            if !self.spare_moved_files() {
                return;
            }
        }
    }

    /// A file that cannot go back to its old name stays under its new one. Says whether there was any.
    fn spare_moved_files(&mut self) -> bool {
        let stuck = self.fates.values().filter(|fate| fate.wanted != fate.original);
        let stuck: HashMap<_, _> = stuck.filter_map(|fate| fate.vanished.zip(fate.reason.clone())).collect();
        let mut spared = false;
        for fate in self.fates.values_mut() {
            if let (Node::File { content, .. }, Node::Absent) = (&fate.now, &fate.wanted)
                && let Some(reason) = stuck.get(content)
            {
                fate.keep(Some(reason.clone()));
                spared = true;
            }
        }
        spared
    }

    /// A folder goes only once it is empty. That one stays for the sake of other files is not worth a line.
    fn spare_folder_in_use(&mut self, root: &Path, path: &Path) {
        let wanted = |path: &Path| self.fates.get(path).map(|fate| &fate.wanted);
        if !self.fates.get(path).is_some_and(|fate| is_folder(&fate.now) && !is_folder(&fate.wanted)) {
            return;
        }
        let goes = |child: fs::DirEntry| wanted(&path.join(child.file_name())) == Some(&Node::Absent);
        let empties =
            fs::read_dir(root.join(path)).is_ok_and(|mut children| children.all(|child| child.is_ok_and(goes)));
        if !empties && let Some(fate) = self.fates.get_mut(path) {
            fate.keep((fate.wanted != Node::Absent).then_some(KeptReason::InTheWay));
        }
    }

    fn provide_folders(&mut self, path: &Path) {
        if self.fates.get(path).is_none_or(|fate| fate.wanted == Node::Absent || fate.wanted == fate.now) {
            return;
        }
        let is_blocked = above(path)
            .filter_map(|folder| self.fates.get(folder))
            .any(|fate| fate.wanted != Node::Absent && !is_folder(&fate.wanted));
        if is_blocked {
            if let Some(fate) = self.fates.get_mut(path) {
                fate.keep(Some(KeptReason::InTheWay));
            }
            return;
        }
        for folder in above(path) {
            if let Some(fate) = self.fates.get_mut(folder).filter(|fate| fate.wanted == Node::Absent) {
                let known = [&fate.now, &fate.original].into_iter().find(|node| is_folder(node));
                fate.wanted = known.cloned().unwrap_or_else(|| Node::Folder { mode: new_folder_mode() });
            }
        }
    }
}

pub(super) fn is_folder(node: &Node) -> bool {
    matches!(node, Node::Folder { .. })
}
