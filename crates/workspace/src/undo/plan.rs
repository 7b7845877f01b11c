//! What each path should become. Planning writes nothing.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, FileAction, FileVerdict, KeptReason, OutsideReason, PlannedFile, Result, SnapshotId};
use serde::{Deserialize, Serialize};

use super::history::StoredChange;
use super::merge::{MAX_MERGED_BYTES, merge};
use super::picks::Picks;
use crate::snapshots::{ContentId, Node, Snapshots};

/// One change to take back: the path was `was`, and was made `made`.
pub(super) struct Reversal {
    pub path: PathBuf,
    pub was: Node,
    pub made: Node,
    pub doubt: Option<KeptReason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredChange", into = "StoredChange")]
pub(super) struct Change {
    pub path: PathBuf,
    pub from: Node,
    pub to: Node,
}

pub(super) struct Fate {
    pub now: Node,
    pub wanted: Node,
    /// What it would be if every change went back.
    pub original: Node,
    pub reason: Option<KeptReason>,
    pub pickable: bool,
    /// A file that was deleted from here, and so may have been moved.
    pub vanished: Option<ContentId>,
}

impl Fate {
    pub fn unchanged(now: Node) -> Self {
        Self { wanted: now.clone(), original: now.clone(), now, reason: None, pickable: false, vanished: None }
    }

    pub fn keep(&mut self, reason: Option<KeptReason>) {
        self.wanted = self.now.clone();
        self.reason = reason.or(self.reason.take());
    }
}

/// Bytes by their id: those of snapshots, and new ones that no snapshot holds yet.
pub(super) struct Contents {
    snapshots: Snapshots,
    new: HashMap<ContentId, Vec<u8>>,
}

impl Contents {
    pub fn new(snapshots: &Snapshots) -> Self {
        Self { snapshots: snapshots.clone(), new: HashMap::new() }
    }

    pub fn read(&self, content: &ContentId) -> Result<Cow<'_, [u8]>> {
        match self.new.get(content) {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => self.snapshots.read(content).map(Cow::Owned),
        }
    }

    pub fn add_file(&mut self, bytes: Vec<u8>, mode: u32) -> Node {
        let (content, size) = (ContentId::of(&bytes), bytes.len() as u64);
        self.new.insert(content, bytes);
        Node::File { content, size, mode }
    }
}

/// What a restore will do or, once it is applied, has done.
pub struct Plan {
    /// The project as the plan found it. Nothing is replaced or deleted that this does not hold.
    pub(super) now: SnapshotId,
    /// Every path in question, with the folders above it.
    pub(super) fates: BTreeMap<PathBuf, Fate>,
    pub(super) contents: Contents,
}

impl Plan {
    /// A plan that leaves these paths as they are.
    pub(super) fn over<'a>(
        snapshots: &Snapshots,
        now: SnapshotId,
        paths: impl Iterator<Item = &'a Path>,
    ) -> Result<Self> {
        let mut paths: Vec<_> = paths.flat_map(|path| above(path).chain([path])).collect();
        paths.sort_unstable();
        paths.dedup();
        let paths: Vec<_> = paths.into_iter().map(Path::to_owned).collect();
        let found = snapshots.lookup_all(&now, &paths)?.into_iter().map(|entry| Fate::unchanged(entry.node));
        Ok(Self { now, fates: paths.into_iter().zip(found).collect(), contents: Contents::new(snapshots) })
    }

    /// Takes changes back in the order given, newest first, so that undoing two turns is undoing one and then the other.
    pub(super) fn reverse(&mut self, reversals: Vec<Reversal>, picks: &Picks) -> Result<()> {
        for Reversal { path, was, made, doubt } in reversals {
            let Some(fate) = self.fates.get_mut(&path) else { continue };
            if let Some(why) = outside(&made).or(outside(&was)).or(outside(&fate.wanted)) {
                // Nobody expects an undo to take back what git did in its own folder.
                let is_routine = matches!(why, OutsideReason::Repository | OutsideReason::ReinsHome) && was == made;
                if !is_routine {
                    fate.reason = Some(KeptReason::Outside { why });
                    fate.original = was;
                }
                continue;
            }
            fate.original = was.clone();
            if let (Node::File { content, size: 1.., .. }, Node::Absent | Node::Folder { .. }) = (&was, &made) {
                fate.vanished = Some(*content);
            }
            if fate.wanted == was {
                continue;
            }
            if let Some(doubt) = doubt {
                fate.pickable = true;
                fate.reason.get_or_insert(doubt);
                if !picks.cover(&path) {
                    continue;
                }
            }
            match take_back(&mut self.contents, &made, &fate.wanted, &was)? {
                Some(node) => fate.wanted = node,
                // A doubt that is not picked is the better explanation: the clash may be with that very change.
                None if fate.pickable && !picks.cover(&path) => {}
                None => fate.reason = Some(KeptReason::Clash),
            }
        }
        Ok(())
    }

    /// Parents come before their children.
    pub(super) fn changes(&self) -> Vec<Change> {
        let changing = self.fates.iter().filter(|(_, fate)| fate.wanted != fate.now);
        changing
            .map(|(path, fate)| Change { path: path.clone(), from: fate.now.clone(), to: fate.wanted.clone() })
            .collect()
    }

    pub fn snapshot(&self) -> &SnapshotId {
        &self.now
    }

    pub fn writes(&self) -> bool {
        self.fates.values().any(|fate| fate.wanted != fate.now)
    }

    /// In the order of their paths.
    pub fn files(&self) -> Vec<PlannedFile> {
        let mut files = Vec::new();
        let (mut last_listed, mut last_written) = (None, None);
        for (path, fate) in self.fates.iter().rev() {
            let verdict = match fate {
                Fate { now, wanted, reason: None, .. } if wanted == now => continue,
                Fate { now, wanted, .. } if wanted == now => FileVerdict::Kept,
                Fate { wanted, original, .. } if wanted == original => FileVerdict::Safe,
                _ => FileVerdict::Merged,
            };
            let goal = if verdict == FileVerdict::Kept { &fate.original } else { &fate.wanted };
            let action = match (&fate.now, goal) {
                (Node::Absent, _) => FileAction::Create,
                (_, Node::Absent) => FileAction::Delete,
                _ => FileAction::Change,
            };
            let is_folder = [&fate.now, goal].into_iter().all(|node| {
                matches!(node, Node::Absent | Node::Folder { .. } | Node::Outside(OutsideReason::IgnoredFolder))
            });
            let is_kept = verdict == FileVerdict::Kept;
            let last: Option<&PathBuf> = if is_kept { last_listed } else { last_written };
            if is_folder && action != FileAction::Change && last.is_some_and(|last| last.starts_with(path)) {
                continue;
            }
            (last_listed, last_written) = (Some(path), if is_kept { last_written } else { Some(path) });
            let path = shown(path) + if is_folder && goal != &fate.now { "/" } else { "" };
            files.push(PlannedFile { path, action, verdict, reason: fate.reason.clone(), pickable: fate.pickable });
        }
        files.reverse();
        files
    }
}

/// The folders that hold a path, nearest first, without the project itself.
pub(super) fn above(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
}

/// A path as the protocol writes it.
pub fn shown(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(super) fn outside(node: &Node) -> Option<OutsideReason> {
    if let Node::Outside(why) = node { Some(*why) } else { None }
}

/// `now` without the change from `was` to `made`, or none if what happened since clashes with that.
fn take_back(contents: &mut Contents, made: &Node, now: &Node, was: &Node) -> Result<Option<Node>> {
    use Node::{File, Folder};
    if now == made {
        return Ok(Some(was.clone()));
    }
    let merged_mode = |made: &u32, now: &u32, was: &u32| now & !(made ^ was) | was & (made ^ was);
    Ok(match (made, now, was) {
        (Folder { mode: made }, Folder { mode: now }, Folder { mode: was }) => {
            Some(Folder { mode: merged_mode(made, now, was) })
        }
        (Folder { .. }, Folder { .. }, _) => Some(was.clone()),
        (_, Folder { .. }, Folder { .. }) => Some(now.clone()),
        (
            File { content: base, size: base_size, mode: made },
            File { content: ours, size: our_size, mode: now },
            File { content: theirs, size: their_size, mode: was },
        ) => {
            let mode = merged_mode(made, now, was);
            if ours == base || ours == theirs {
                Some(File { content: *theirs, size: *their_size, mode })
            } else if theirs == base {
                Some(File { content: *ours, size: *our_size, mode })
            } else if *base_size.max(our_size).max(their_size) > MAX_MERGED_BYTES {
                None
            } else {
                let merged = match contents.read(base) {
                    // The result of a merge that was edited again before any snapshot saw it.
                    Err(error) if error.code == ErrorCode::SnapshotGone => None,
                    base => merge(&base?, &contents.read(ours)?, &contents.read(theirs)?),
                };
                merged.map(|bytes| contents.add_file(bytes, mode))
            }
        }
        _ => None,
    })
}
