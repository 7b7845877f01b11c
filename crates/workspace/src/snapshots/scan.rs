//! The first half of taking a snapshot: finding what may have changed since the last. It copies nothing.
//!
//! A folder whose stamp and rules are as they were is neither listed nor matched again, and a file whose stamp is as
//! it was is not opened. A file that is new is not even asked for its stamp, so too many are soon counted.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use reins_protocol::{ErrorCode, OutsideReason, ReinsError, SnapshotProgress};

use super::database::{Fallible, locked};
use super::disk::{Folder, Nanoseconds, Stamp, os_str};
use super::objects::{Writer, read_tree};
use super::rules::Rules;
use super::tree::{Child, Held, Listed, Tree};
use super::{ContentId, Watch, parallel};

pub const MAX_DEPTH: usize = 200;
pub const REPOSITORIES: [&[u8]; 4] = [b".git", b".hg", b".jj", b".svn"];

pub struct Scan<'a> {
    pub project: &'a Path,
    pub home: &'a Path,
    pub store: &'a Writer<'a>,
    /// The project's last snapshot, and when that began.
    pub base: Option<(ContentId, Nanoseconds)>,
    pub began: Nanoseconds,
    pub max_files: u32,
    pub found: AtomicU32,
    pub watch: Watch<'a>,
}

pub struct Scanned {
    pub path: PathBuf,
    /// Its place in the list of folders, where it comes before this one.
    pub parent: Option<usize>,
    /// Its tree in the last snapshot.
    pub old: Option<ContentId>,
    pub state: State,
    /// Files that have to be read, and are not yet in the tree.
    pub unread: Vec<Listed>,
}

pub enum State {
    /// As `old`, unless a folder in it has changed.
    Same,
    /// Its folders still have the ids that they had, if any.
    Changed(Tree),
    Unreadable,
    Vanished,
}

struct Visit {
    path: PathBuf,
    parent: Option<usize>,
    old: Option<ContentId>,
    /// Those of the folder above.
    rules: Rules,
    matched: bool,
}

impl Scan<'_> {
    /// Every folder, level by level.
    pub fn run(&self) -> Fallible<Vec<Scanned>> {
        let (rules, old) = (Rules::above(self.project, self.began), self.base.map(|(root, _)| root));
        let mut level = vec![Visit { path: self.project.to_owned(), parent: None, old, rules, matched: false }];
        let mut folders = Vec::new();
        for depth in 0..=MAX_DEPTH {
            let visits = std::mem::take(&mut level);
            for (folder, inner) in parallel::map(visits, |visit, (): &mut ()| self.visit(visit, depth))? {
                level.extend(inner.into_iter().map(|visit| Visit { parent: Some(folders.len()), ..visit }));
                folders.push(folder);
            }
            if level.is_empty() {
                break;
            }
        }
        Ok(folders)
    }

    fn visit(&self, visit: Visit, depth: usize) -> Fallible<(Scanned, Vec<Visit>)> {
        let old = match visit.old.map(|id| read_tree(&locked(&self.store.db), &id)).transpose() {
            Err(failure) if failure.is_gone() => None,
            read => read?,
        };
        let old_id = old.as_ref().and(visit.old);
        let mut scanned =
            Scanned { path: visit.path.clone(), parent: visit.parent, old: old_id, state: State::Same, unread: vec![] };
        let (folder, mut tree, listing, rules) = match self.list(&visit, old.as_ref()) {
            Ok(listed) => listed,
            Err(error) if depth == 0 => {
                return Err(ReinsError::io(format_args!("list {}", visit.path.display()), &error).into());
            }
            Err(error) => {
                scanned.state = if error.kind() == ErrorKind::NotFound { State::Vanished } else { State::Unreadable };
                return Ok((scanned, Vec::new()));
            }
        };
        self.count(&listing)?;

        let mut inner = Vec::new();
        let mut olds = old.iter().flat_map(|old| &old.children).peekable();
        for listed in listing {
            while olds.next_if(|old| old.listed.name < listed.name).is_some() {}
            let old = olds.next_if(|old| old.listed.name == listed.name);
            let path = || visit.path.join(os_str(&listed.name));
            let stamp = || folder.stamp(&listed.name).unwrap_or_default();
            // The first two change all the time, and that is no news.
            let (stamp, held) = if REPOSITORIES.contains(&&*listed.name) {
                (Stamp::default(), Held::Outside(OutsideReason::Repository))
            } else if listed.is_folder && path() == self.home {
                (Stamp::default(), Held::Outside(OutsideReason::ReinsHome))
            } else if listed.ignored && (listed.is_folder || visit.matched) {
                (stamp(), Held::Outside(OutsideReason::IgnoredFolder))
            } else if listed.is_folder && depth == MAX_DEPTH {
                (stamp(), Held::Outside(OutsideReason::TooDeep))
            } else if listed.is_folder {
                let old = old.and_then(|old| if let Held::Folder(id) = old.held { Some(id) } else { None });
                // A repository's own rules decide in it, even if those around it ignore its folder.
                let matched = listed.matched && !path().join(".git").exists();
                inner.push(Visit { path: path(), parent: None, old, rules: rules.clone(), matched });
                (Stamp::default(), Held::Folder(old.unwrap_or(ContentId([0; 32]))))
            } else if let Some(old) = old.filter(|old| old.listed == listed && self.still_holds(old, &stamp())) {
                (old.stamp, old.held.clone())
            } else {
                scanned.unread.push(listed);
                continue;
            };
            tree.children.push(Child { listed, stamp, held });
        }
        if !scanned.unread.is_empty() || old.as_ref() != Some(&tree) {
            scanned.state = State::Changed(tree);
        }
        Ok((scanned, inner))
    }

    /// Opens a folder, and gives its tree without children, what is in it, and its rules.
    fn list(&self, visit: &Visit, old: Option<&Tree>) -> io::Result<(Folder, Tree, Vec<Listed>, Rules)> {
        // The stamp is from before the listing, so that a change between the two is seen the next time.
        let (folder, stamp) = Folder::open(&visit.path)?;
        let same_names = old.filter(|old| self.is_unchanged(&old.stamp, &stamp));
        let mut listing = match same_names {
            Some(old) => old.children.iter().map(|child| child.listed.clone()).collect(),
            None => self.read_names(&visit.path)?,
        };
        let has = |name: &[u8]| listing.binary_search_by(|listed| (*listed.name).cmp(name)).is_ok();
        let rules = visit.rules.entering(&visit.path, has(b".git"), has(b".gitignore"), self.began);
        let signature = rules.signature << 1 | u64::from(visit.matched);
        let index = |listing: &[Listed]| match listing.iter().any(|listed| listed.matched) {
            true => rules.index_signature(),
            false => 0,
        };
        if same_names.is_none_or(|old| old.rules != signature || old.index != index(&listing)) {
            for listed in &mut listing {
                let path = visit.path.join(os_str(&listed.name));
                listed.matched = visit.matched || rules.matches(&path, listed.is_folder);
                listed.ignored = listed.matched && !rules.tracks(&path);
            }
        }
        let tree = Tree { stamp, rules: signature, index: index(&listing), children: Vec::new() };
        Ok((folder, tree, listing, rules))
    }

    fn read_names(&self, path: &Path) -> io::Result<Vec<Listed>> {
        let mut listing = Vec::new();
        // Past this many, the snapshot is refused anyway.
        for entry in fs::read_dir(reins_disk::verbatim(path))?.take(self.max_files as usize + 1) {
            let entry = entry?;
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let name = entry.file_name().into_encoded_bytes().into();
            listing.push(Listed { name, is_folder, matched: false, ignored: false });
        }
        listing.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        listing.dedup_by(|one, other| one.name == other.name);
        Ok(listing)
    }

    fn is_unchanged(&self, old: &Stamp, new: &Stamp) -> bool {
        old == new && self.base.is_some_and(|(_, began)| old.was_settled_at(began))
    }

    fn still_holds(&self, old: &Child, stamp: &Stamp) -> bool {
        // These two do not follow from the file alone.
        let may_differ = matches!(old.held, Held::Outside(OutsideReason::Unreadable | OutsideReason::IgnoredFolder));
        !may_differ && self.is_unchanged(&old.stamp, stamp)
    }

    fn count(&self, listing: &[Listed]) -> Fallible<()> {
        // An empty folder counts as a file, or else there would be no end to folders alone.
        let files = listing.iter().filter(|listed| !listed.is_folder).count() + usize::from(listing.is_empty());
        let done = self.found.fetch_add(files as u32, Ordering::Relaxed) + files as u32;
        if done > self.max_files || listing.len() > self.max_files as usize {
            let message = format!("{} holds over 500,000 files, so it is not copied", self.project.display());
            let hint = "Open the folder of one project, or name the big folders in a .gitignore.";
            return Err(ReinsError::new(ErrorCode::TooManyFiles, message).hint(hint).into());
        }
        report(self.watch, SnapshotProgress { done, total: 0 })
    }
}

pub fn report(watch: Watch, progress: SnapshotProgress) -> Fallible<()> {
    if watch(progress) { Ok(()) } else { Err(ReinsError::new(ErrorCode::TooLate, "The snapshot was stopped").into()) }
}
