//! Whether a path that a session names is ignored, wherever the file is and whatever has become of it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use reins_protocol::{OutsideReason, Session, SessionId, SnapshotId};

use super::disk::{Nanoseconds, now};
use super::rules::{Rules, checkout_above};
use super::{ContentId, Entry, Node, Snapshots, compare};

const MAX_PATH_BYTES: usize = 4096;
/// Of the session's latest.
const SNAPSHOTS_ASKED: u32 = 100;

pub struct Ignored {
    /// Where relative paths start: the session's folder and, from a worktree, its project's, whose rules may be
    /// uncommitted and outlast it.
    folders: Vec<PathBuf>,
    /// The checkouts around those, as written and with links resolved, as for `/var` on macOS.
    tops: Vec<(PathBuf, PathBuf)>,
    /// What knows of the files that have gone.
    past: Option<(Snapshots, SessionId)>,
    asked: RefCell<HashMap<PathBuf, Option<bool>>>,
    rules: RefCell<HashMap<PathBuf, Rules>>,
    began: Nanoseconds,
}

impl Ignored {
    /// `home` is Reins's.
    pub fn of(session: &Session, home: &Path) -> Self {
        let present = Self::in_folders(&[Path::new(&session.cwd), Path::new(session.project())]);
        Self { past: Some((Snapshots::new(home), session.id.clone())), ..present }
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
            past: None,
            asked: RefCell::default(),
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
        let matches = |gone_counts| {
            self.folders.iter().any(|folder| self.matches(&without_dots(&folder.join(below)), gone_counts))
        };
        // The snapshots are asked only where the rules would ignore it, or have gone with the folder.
        matches(false)
            || ((matches(true) || (may_be_a_file(path) && !own.is_dir()))
                && self.was_ignored(below).unwrap_or_else(|| may_be_a_file(path) && matches(true)))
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

    /// None if no snapshot can say, as for a path outside the session's folder.
    fn was_ignored(&self, path: &Path) -> Option<bool> {
        let (snapshots, session) = self.past.as_ref()?;
        if let Some(known) = self.asked.borrow().get(path) {
            return *known;
        }
        let entries = snapshots.with(|db| {
            let mut query =
                db.prepare_cached("SELECT root FROM snapshots WHERE session = ? ORDER BY used DESC LIMIT ?")?;
            let roots = query.query_map((session.as_str(), SNAPSHOTS_ASKED), |row| row.get(0).map(ContentId))?;
            let mut entries = Vec::new();
            for root in roots {
                entries.extend(compare::lookup_all(db, &SnapshotId(root?.to_string()), &[path.to_owned()])?);
            }
            Ok(entries)
        });
        let is_ignored = |Entry { node, ignored, .. }: &Entry| {
            *ignored || matches!(node, Node::Outside(OutsideReason::IgnoredFolder | OutsideReason::IgnoredLarge))
        };
        let answer = entries.ok().filter(|entries| !entries.is_empty()).map(|entries| entries.iter().any(is_ignored));
        self.asked.borrow_mut().insert(path.to_owned(), answer);
        answer
    }
}

/// With no file or snapshot to go by, `npm run build`, `grep console.log` and a URL are not taken to name one.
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
