//! Whether a path that a session names is ignored, wherever the file is and whatever has become of it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use reins_protocol::{OutsideReason, Session, SnapshotId};

use super::disk::{Nanoseconds, now};
use super::rules::{Rules, checkout_above};
use super::{Entry, Node, Snapshots, take};

const MAX_PATH_BYTES: usize = 4096;

pub struct Ignored {
    /// Where relative paths start: the session's folder and, from a worktree, its project's, whose rules may be
    /// uncommitted and outlast it.
    folders: Vec<PathBuf>,
    /// The checkouts around those, as written and with links resolved, as for `/var` on macOS.
    tops: Vec<(PathBuf, PathBuf)>,
    /// The session's folder as it was, if it has gone.
    last_seen: Option<(Snapshots, SnapshotId)>,
    rules: RefCell<HashMap<PathBuf, Rules>>,
    began: Nanoseconds,
}

impl Ignored {
    /// `home` is Reins's.
    pub fn of(session: &Session, home: &Path) -> Self {
        let mut ignored = Self::in_folders(&[Path::new(&session.cwd), Path::new(session.project())]);
        if !Path::new(&session.cwd).is_dir() {
            let snapshots = Snapshots::new(home);
            let latest = snapshots.with(|db| take::latest(db, Path::new(&session.cwd))).ok().flatten();
            ignored.last_seen = latest.map(|(root, _)| (snapshots, SnapshotId(root.to_string())));
        }
        ignored
    }

    pub fn in_folders(folders: &[&Path]) -> Self {
        let (mut folders, began): (Vec<_>, _) = (folders.iter().map(|folder| folder.to_path_buf()).collect(), now());
        folders.dedup();
        let top = |folder: &PathBuf| {
            let top = if Rules::above(folder, began).repository.is_some() { checkout_above(folder)? } else { folder };
            Some((top.to_owned(), dunce::canonicalize(top).ok()?))
        };
        Self {
            tops: folders.iter().filter_map(top).collect(),
            folders,
            last_seen: None,
            rules: RefCell::default(),
            began,
        }
    }

    /// The path is absolute, or from the session's folder. It need not be there any more.
    pub fn holds(&self, path: &str) -> bool {
        if path.len() > MAX_PATH_BYTES || path.contains('\n') {
            return false;
        }
        let Some(own) = self.folders.first() else { return false };
        let whole = without_dots(&own.join(path));
        let below = whole.strip_prefix(own).unwrap_or(Path::new(path));
        let gone_counts = may_be_a_file(path);
        self.folders.iter().any(|folder| self.matches(&without_dots(&folder.join(below)), gone_counts))
            || self.was_ignored(below)
    }

    fn matches(&self, path: &Path, gone_counts: bool) -> bool {
        self.tops.iter().any(|(written, top)| {
            // Nothing else is touched, since it may be on another machine.
            let Some(named) = [top, written].into_iter().find(|top| reins_disk::may_be_below(path, top)) else {
                return false;
            };
            let as_named: PathBuf = top.iter().chain(path.iter().skip(named.iter().count())).collect();
            match reins_disk::real_path(path) {
                Ok(real) => self.matches_under(top, &real) || (real != as_named && self.matches_under(top, &as_named)),
                Err(_) => gone_counts && self.matches_under(top, &as_named),
            }
        })
    }

    fn matches_under(&self, top: &Path, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(top) else { return false };
        let (mut rules, mut reached) = (self.entering(&Rules::default(), top), top.to_owned());
        for name in inside {
            reached.push(name);
            let is_folder = reached.is_dir();
            if rules.matches(&reached, is_folder || reached != path) {
                return !rules.tracks(path);
            }
            if is_folder {
                rules = self.entering(&rules, &reached);
            }
        }
        false
    }

    fn entering(&self, outer: &Rules, folder: &Path) -> Rules {
        let mut known = self.rules.borrow_mut();
        known.entry(folder.to_owned()).or_insert_with(|| outer.entering(folder, true, true, self.began)).clone()
    }

    fn was_ignored(&self, path: &Path) -> bool {
        let entry = self.last_seen.as_ref().and_then(|(snapshots, id)| snapshots.lookup(id, path).ok());
        entry.is_some_and(|Entry { node, ignored, .. }| {
            ignored || matches!(node, Node::Outside(OutsideReason::IgnoredFolder | OutsideReason::IgnoredLarge))
        })
    }
}

/// With no file to go by, `npm run build`, `grep console.log` and a URL are not taken to name one.
fn may_be_a_file(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let is_code = [".log", ".out"].iter().any(|end| name.ends_with(end));
    name.contains('.') && !is_code && !word.contains("://") && !word.starts_with(['~', '$', '#'])
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
