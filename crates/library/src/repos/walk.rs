//! Looks for repositories in a folder, and for manifests in a repository. Neither follows a link.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use reins_disk::has_endless_ignore_file;
use reins_protocol::{ScanLimit, ScanLimitKind};

use super::manifests;
use super::place::Place;

const MAX_ENTRIES: usize = 20_000;
const REPOSITORY_DEPTH: usize = 3;
const MANIFEST_DEPTH: usize = 5;
const MAX_MANIFESTS: usize = 200;
/// They hold other people's packages, or samples.
const PASSED_OVER: [&str; 9] =
    ["node_modules", "target", "vendor", "third_party", "venv", "site-packages", "dist", "testdata", "fixtures"];

pub fn hit(limits: &mut Vec<ScanLimit>, kind: ScanLimitKind, limit: usize, place: Option<&Path>) {
    let limit = ScanLimit { kind, limit: limit as u32, place: place.map(|place| place.to_string_lossy().into_owned()) };
    if !limits.contains(&limit) {
        limits.push(limit);
    }
}

fn is_passed_over(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || PASSED_OVER.contains(&name.as_ref())
}

pub fn has_manifest(folder: &Path) -> bool {
    manifests::NAMES.iter().any(|name| folder.join(name).is_file())
}

pub fn is_project(folder: &Path) -> bool {
    folder.is_dir() && (Place::of(folder).is_in_git() || has_manifest(folder))
}

/// Git checkouts, and folders with a manifest that lie in no other project. Outer ones come first.
pub fn repositories(root: &Path, limits: &mut Vec<ScanLimit>) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), 0);
    let mut folders = VecDeque::from([(root.to_owned(), 0, false)]);
    while let Some((folder, depth, is_inside)) = folders.pop_front() {
        let is_one = match depth {
            0 => is_project(&folder),
            _ => folder.join(".git").exists() || (!is_inside && has_manifest(&folder)),
        };
        if is_one {
            found.push(folder.clone());
        }
        let (is_inside, mut children) = (is_inside || is_one, Vec::new());
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES.saturating_sub(seen) + 1) {
            seen += 1;
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_passed_over(&entry.path()) {
                children.push(entry.path());
            }
        }
        children.sort();
        if seen > MAX_ENTRIES {
            hit(limits, ScanLimitKind::Entries, MAX_ENTRIES, Some(root));
        } else if depth < REPOSITORY_DEPTH {
            folders.extend(children.into_iter().map(|child| (child, depth + 1, is_inside)));
        } else if !is_inside && !children.is_empty() {
            // Every repository has deep folders of its own, so only others are worth reporting.
            hit(limits, ScanLimitKind::Depth, REPOSITORY_DEPTH, Some(root));
        }
    }
    found
}

/// Without those that git ignores, and those of repositories that lie inside it. Outer ones come first.
pub fn manifests(root: &Path, limits: &mut Vec<ScanLimit>) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(!root.ancestors().any(has_endless_ignore_file)).hidden(true);
    walk.parents(false).git_global(false).require_git(false).max_depth(Some(MANIFEST_DEPTH + 1));
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let path = entry.path();
        !(is_folder && (is_passed_over(path) || path.join(".git").exists() || has_endless_ignore_file(path)))
    });
    // Those at the top matter most, so no limit may cut them off.
    let at_top = manifests::NAMES.iter().map(|name| root.join(name));
    let mut found: Vec<_> = at_top.filter(|path| path.symlink_metadata().is_ok_and(|file| file.is_file())).collect();
    for (seen, entry) in walk.build().flatten().enumerate() {
        if seen > MAX_ENTRIES {
            hit(limits, ScanLimitKind::Entries, MAX_ENTRIES, Some(root));
            break;
        }
        match entry.file_type() {
            Some(kind) if kind.is_dir() && entry.depth() > MANIFEST_DEPTH => {
                hit(limits, ScanLimitKind::Depth, MANIFEST_DEPTH, Some(root));
            }
            Some(kind) if kind.is_file() && manifests::is_manifest(entry.path()) => found.push(entry.into_path()),
            _ => {}
        }
    }
    found.sort_by_cached_key(|path| (path.iter().count(), path.clone()));
    found.dedup();
    if found.len() > MAX_MANIFESTS {
        found.truncate(MAX_MANIFESTS);
        hit(limits, ScanLimitKind::Manifests, MAX_MANIFESTS, Some(root));
    }
    found
}
