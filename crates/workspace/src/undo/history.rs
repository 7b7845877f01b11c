//! What is kept about a project's restores, in a folder of `REINS_HOME/restores`:
//!
//! | file | |
//! | --- | --- |
//! | `journal` | the restore under way, as planned. It exists from before the first write until the restore stands |
//! | `progress` | its length is the number of steps that may have begun |
//! | `TIME-ID.json` | what a restore really changed, for a redo and for copying out what it displaced |
//!
//! They name contents and hold none: those are in the snapshot that each restore began with.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use reins_protocol::{ReinsError, Restore, RestoreKind, Result, SessionId, SnapshotId, Timestamp};
use serde::{Deserialize, Serialize};

use super::flush;
use super::folder::Folder;
use super::plan::{Change, shown};
use crate::snapshots::{ContentId, Node, ProjectLock, Snapshots};

const RESTORES: &str = "restores";
const FILES_SHOWN: usize = 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub id: String,
    /// So that a start of Reins finds the project. None if its path is not Unicode.
    pub root: Option<String>,
    pub kind: RestoreKind,
    pub session: Option<SessionId>,
    pub at: Timestamp,
    pub before: SnapshotId,
    /// In the order of their paths.
    pub changes: Vec<Change>,
}

impl Record {
    /// The session whose log says whether it stands. A revert is in no log.
    pub fn logged_in(&self) -> Option<&SessionId> {
        self.session.as_ref().filter(|_| self.kind != RestoreKind::Revert)
    }

    /// A merge names a submodule for all that is in it, with no node on either side.
    pub fn wrote(&self, path: &Path) -> bool {
        let change_at = |path| self.changes.binary_search_by(|change| change.path.as_path().cmp(path)).ok();
        let is_landed =
            |index: usize| self.changes[index].from == Node::Absent && self.changes[index].to == Node::Absent;
        change_at(path).is_some() || path.ancestors().filter_map(change_at).any(is_landed)
    }

    pub fn displaced(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| matches!(change.from, Node::File { .. } | Node::Link { .. }))
    }

    pub fn summary(self) -> Restore {
        let files = self.displaced().take(FILES_SHOWN).map(|change| shown(&change.path)).collect();
        let displaced = self.displaced().count() as u32;
        let Self { id, kind, session, at, before, .. } = self;
        Restore { id, kind, session, at, before, files, displaced }
    }
}

pub(super) struct History(PathBuf);

impl History {
    pub fn of(snapshots: &Snapshots, root: &Path) -> Self {
        Self(snapshots.home().join(RESTORES).join(ContentId::of(root.as_os_str().as_encoded_bytes()).to_string()))
    }

    pub fn all(snapshots: &Snapshots) -> impl Iterator<Item = Self> + use<> {
        files_in(&snapshots.home().join(RESTORES)).map(Self)
    }

    pub fn has_journal(&self) -> bool {
        self.0.join("journal").exists()
    }

    /// One that cannot be understood is set aside, or the project could never be restored again.
    pub fn journal(&self) -> Result<Option<Record>> {
        let path = self.0.join("journal");
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(failed)?,
        };
        serde_json::from_slice(&bytes).map(Some).or_else(|error| {
            tracing::warn!(%error, path = %path.display(), "a restore's journal is damaged");
            fs::rename(&path, path.with_extension("damaged")).map(|()| None).map_err(failed)
        })
    }

    pub fn open_journal(&self, planned: &Record) -> Result<Progress> {
        fs::create_dir_all(&self.0).map_err(failed)?;
        let progress = self.progress()?;
        progress.set(0)?;
        self.write("journal", planned)?;
        Ok(progress)
    }

    pub fn close_journal(&self) -> Result<()> {
        fs::remove_file(self.0.join("journal")).map_err(failed)?;
        self.flush();
        let _ = fs::remove_file(self.0.join("progress"));
        Ok(())
    }

    pub fn progress(&self) -> Result<Progress> {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.0.join("progress"))
            .map(Progress)
            .map_err(failed)
    }

    pub fn save(&self, done: &Record) -> Result<()> {
        fs::create_dir_all(&self.0).map_err(failed)?;
        self.write(&file_name(done), done)
    }

    pub fn discard(&self, record: &Record) -> Result<()> {
        match fs::remove_file(self.0.join(file_name(record))) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed(error)),
            _ => Ok(()),
        }
    }

    /// Those that began in this time and whose id starts so, newest first.
    pub fn records(&self, time: RangeInclusive<Timestamp>, id: &str) -> Vec<Record> {
        let is_wanted = |path: &PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")?.split_once('-'));
            name.is_some_and(|(at, name)| {
                at.parse::<Timestamp>().is_ok_and(|at| time.contains(&at)) && name.starts_with(id)
            })
        };
        let read = |path: PathBuf| serde_json::from_slice::<Record>(&fs::read(path).ok()?).ok();
        let mut records: Vec<_> = files_in(&self.0).filter(is_wanted).filter_map(read).collect();
        records.sort_by_key(|record| std::cmp::Reverse(record.at));
        records
    }

    /// The same, without those whose snapshot is pruned.
    pub fn held_records(&self, snapshots: &Snapshots, id: &str) -> Result<Vec<Record>> {
        let held = |record: Record| snapshots.has(&record.before).map(|has| has.then_some(record)).transpose();
        self.records(0..=Timestamp::MAX, id).into_iter().filter_map(held).collect()
    }

    fn write(&self, name: &str, record: &Record) -> Result<()> {
        let (bytes, draft) = (serde_json::to_vec(record).map_err(ReinsError::internal)?, self.0.join("draft"));
        let written = File::create(&draft).and_then(|mut file| file.write_all(&bytes).and_then(|()| flush(&file)));
        written.and_then(|()| fs::rename(draft, self.0.join(name))).map_err(failed)?;
        self.flush();
        Ok(())
    }

    fn flush(&self) {
        if let Ok(folder) = Folder::open(&self.0) {
            folder.flush();
        }
    }
}

/// The projects in which a crash cut a restore short.
pub fn abandoned_projects(snapshots: &Snapshots) -> Vec<String> {
    #[derive(Deserialize)]
    struct Journal {
        root: String,
    }
    let journals =
        files_in(&snapshots.home().join(RESTORES)).filter_map(|history| fs::read(history.join("journal")).ok());
    let roots = journals.filter_map(|bytes| serde_json::from_slice::<Journal>(&bytes).ok()).map(|journal| journal.root);
    roots.filter(|root| matches!(ProjectLock::try_take(snapshots.home(), Path::new(root)), Ok(Some(_)))).collect()
}

/// Forgets, in every project, the restores whose snapshot is pruned and those of erased sessions.
pub fn forget_restores(snapshots: &Snapshots, erased: &[SessionId]) {
    for history in History::all(snapshots) {
        for record in history.records(0..=Timestamp::MAX, "") {
            let is_erased = record.session.as_ref().is_some_and(|id| erased.contains(id));
            if is_erased || snapshots.has(&record.before) == Ok(false) {
                let _ = history.discard(&record);
            }
        }
    }
}

/// A length is kept in order with the renames around it, so it needs no flush of its own.
pub(super) struct Progress(File);

impl Progress {
    pub fn get(&self) -> Result<usize> {
        Ok(self.0.metadata().map_err(failed)?.len() as usize)
    }

    pub fn set(&self, steps: usize) -> Result<()> {
        self.0.set_len(steps as u64).map_err(failed)
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn file_name(record: &Record) -> String {
    format!("{}-{}.json", record.at, record.id)
}

fn failed(error: io::Error) -> ReinsError {
    ReinsError::io("keep the journal of a restore", &error)
}

/// A [`Change`] as JSON, which has no way to write a name that is not Unicode.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredChange(Name, StoredNode, StoredNode);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Name {
    Text(String),
    Raw(OsString),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredNode {
    Absent,
    File([u8; 32], u64, u32),
    Link(Name),
    Folder(u32),
}

impl From<Change> for StoredChange {
    fn from(Change { path, from, to }: Change) -> Self {
        let name = |path: PathBuf| path.into_os_string().into_string().map_or_else(Name::Raw, Name::Text);
        let node = |node| match node {
            // No change has a side that is outside.
            Node::Absent | Node::Outside(_) => StoredNode::Absent,
            Node::File { content, size, mode } => StoredNode::File(content.0, size, mode),
            Node::Link { target } => StoredNode::Link(name(target)),
            Node::Folder { mode } => StoredNode::Folder(mode),
        };
        Self(name(path), node(from), node(to))
    }
}

impl From<StoredChange> for Change {
    fn from(StoredChange(name, from, to): StoredChange) -> Self {
        let path = |name| match name {
            Name::Text(text) => PathBuf::from(text),
            Name::Raw(raw) => PathBuf::from(raw),
        };
        let node = |node| match node {
            StoredNode::Absent => Node::Absent,
            StoredNode::File(content, size, mode) => Node::File { content: ContentId(content), size, mode },
            StoredNode::Link(target) => Node::Link { target: path(target) },
            StoredNode::Folder(mode) => Node::Folder { mode },
        };
        Self { path: path(name), from: node(from), to: node(to) }
    }
}
