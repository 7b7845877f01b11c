//! `reins undo` and `reins redo` of a turn that edited, deleted, made and moved files and folders.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use reins_protocol::Event;
use reins_testkit::Lab;
use serde_json::Value;

use super::checks::reopen;
use super::{Work, is_locked, owned, reins, sh};
use crate::support::script;

const BEFORE: &str = "mkdir edited deleted moved; ln -s edited/1 link; echo file >becomes-a-folder
    for n in 1 2 3 4 5 6 7 8; do seq $n 5000 >edited/$n; echo $n >deleted/$n; echo moved $n >moved/$n; done";
const TURN: &str = "rm -r deleted link becomes-a-folder; mv moved 新; mkdir becomes-a-folder; ln -s nowhere link
    for n in 1 2 3 4 5 6 7 8; do seq $n 2 5000 >edited/$n; echo $n >becomes-a-folder/$n; done; chmod +x edited/2";

/// The mode of each path, and its bytes or target.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub struct Undo {
    lab: Lab,
    command: &'static str,
    session: String,
    from: Tree,
    to: Tree,
    /// Each path that must change, and which file it is before.
    inodes: Vec<(PathBuf, Option<u64>)>,
}

impl Work for Undo {
    const VARIANTS: &[&str] = &["undo", "undo", "redo"];

    fn prepare(command: &'static str) -> Self {
        let lab = Lab::new(&["reins"]).unwrap();
        sh(&lab, &lab.project, BEFORE);
        let mut to = tree_of(&lab.project);
        let turn = script![{ "shell": TURN }, { "text": "Done" }];
        let session = reins(&lab, &["run", "--harness", "reins", "--access", "full", turn]).exited(0).session();
        let mut from = tree_of(&lab.project);
        assert_ne!(from, to);
        if command == "redo" {
            reins(&lab, &["undo", &session]).exited(0);
            std::mem::swap(&mut from, &mut to);
        }
        let inodes = differing(&from, &to).into_iter().map(|path| (path.clone(), inode(path))).collect();
        Self { lab, command, session, from, to, inodes }
    }

    fn lab(&self) -> &Lab {
        &self.lab
    }

    fn arguments(&self) -> Vec<String> {
        owned(&[self.command, &self.session])
    }

    fn progress(&mut self, _: &[Value]) -> usize {
        let replaced = self.inodes.iter().filter(|(path, was)| inode(path) != *was).count();
        usize::from(is_locked(&self.lab, &self.session)) + replaced
    }

    fn verify(&mut self, _: &[Value], _: &Self) -> String {
        let lab = &self.lab;
        let differs_from = |tree| format!("{:?}", differing(&tree_of(&lab.project), tree));
        let was_untouched = differs_from(&self.from) == "[]";
        let is_marker = |event: &&Event| matches!(event, Event::Undo { marker } if marker.redoes.is_some() == (self.command == "redo"));
        let stands = reopen(lab)[&self.session].events().filter(is_marker).count() == 1;
        assert_eq!(differs_from(if stands { &self.to } else { &self.from }), "[]", "in the log: {stands}");
        if !stands {
            reins(lab, &[self.command, &self.session]).exited(0);
            assert_eq!(differs_from(&self.to), "[]", "after it was run again");
        }
        match (stands, was_untouched) {
            (true, _) => "it stands",
            (false, true) => "no file was written yet",
            (false, false) => "written files were rolled back",
        }
        .to_owned()
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.symlink_metadata().ok().map(|found| found.ino())
}

fn differing<'a>(one: &'a Tree, other: &'a Tree) -> Vec<&'a PathBuf> {
    let paths = one.keys().chain(other.keys().filter(|path| !one.contains_key(*path)));
    paths.filter(|path| one.get(*path) != other.get(*path)).collect()
}

fn tree_of(folder: &Path) -> Tree {
    let mut tree = Tree::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let found = path.symlink_metadata().unwrap();
        let bytes = if found.is_dir() {
            tree.extend(tree_of(&path));
            Vec::new()
        } else if found.is_symlink() {
            path.read_link().unwrap().into_os_string().into_encoded_bytes()
        } else {
            fs::read(&path).unwrap()
        };
        tree.insert(path, (found.mode(), bytes));
    }
    tree
}
