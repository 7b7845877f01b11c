//! Snapshots: the exact state of a project's files at a moment, kept in Reins's home. They need no git.
//!
//! A snapshot is a Merkle tree (`tree`) of objects that are named by their hash (`objects`), in a SQLite file
//! (`database`). [`Snapshots::take`] finds what has changed since the project's last one (`scan`) and stores that
//! (`take`). What it leaves out is recorded as [`Node::Outside`], so that it is never mistaken for something absent.

mod compare;
mod database;
mod disk;
mod entry;
mod heap;
mod ignored;
mod line;
mod lock;
mod objects;
mod parallel;
mod prune;
mod rules;
mod saves;
mod scan;
mod take;
#[cfg(test)]
mod tests;
mod tracked;
mod tree;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reins_protocol::{Compacted, ErrorCode, ReinsError, Result, SessionId, now};
pub use reins_protocol::{OutsideReason, SnapshotId, SnapshotProgress};
use rusqlite::Connection;

use self::database::{Database, Failure, Fallible};
pub use self::entry::{ContentId, Difference, Entry, Node};
pub use self::ignored::Ignored;
use self::lock::FileLock;
pub use self::lock::ProjectLock;
use self::prune::Prune;
pub use self::rules::checkout_above;
pub use self::saves::changed_at;
use self::take::Take;

/// A bigger file is outside.
pub const MAX_FILE_BYTES: u64 = 50 << 20;
/// An ignored file is outside from this size on.
pub const MAX_IGNORED_BYTES: u64 = 1 << 20;
const MAX_FILES: u32 = 500_000;
/// After looking at this many, the heap has grown enough to be worth giving back.
const MANY_FILES: u32 = 500;

const FOLDER: &str = "snapshots";
const USE_LOCK: &str = "locks/use";

/// Is told often, and from several threads, how a snapshot is getting on. It gives false to stop it.
pub type Watch<'a> = &'a (dyn Fn(SnapshotProgress) -> bool + Sync);

/// The snapshots of one home. Any number of threads and processes may use them at once.
///
/// Asking about one that was pruned fails as `snapshot_gone`.
#[derive(Clone)]
pub struct Snapshots {
    home: Arc<Path>,
    database: Arc<Database>,
    max_files: u32,
}

/// Nothing is pruned while this lives.
#[derive(Debug)]
pub struct Hold {
    _lock: FileLock,
}

impl Snapshots {
    /// It touches no file.
    pub fn new(home: &Path) -> Self {
        Self { home: home.into(), database: Arc::new(Database::new(home.join(FOLDER))), max_files: MAX_FILES }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// One with an owner is kept for 30 days, or until that session is erased. One with none is kept for a day.
    pub fn take(&self, project: &Path, owner: Option<&SessionId>) -> Result<SnapshotId> {
        self.take_with(project, owner, &|_| true)
    }

    /// If `watch` stops it, it fails as `too_late`.
    pub fn take_with(&self, project: &Path, owner: Option<&SessionId>, watch: Watch) -> Result<SnapshotId> {
        let project = &real_folder(project)?;
        let queue = lock::lock_of(&self.database.folder, project, "take");
        let place = line::Place::wait(queue, || watch(SnapshotProgress::default()))?;
        let (_hold, home) = (self.hold()?, &real_folder(&self.home)?);
        if project == home || project.starts_with(home.join(FOLDER)) {
            return Err(ReinsError::invalid("Reins takes no snapshot of its own data").hint("Open another folder."));
        }
        let is_big = AtomicBool::new(false);
        let watch = &|progress: SnapshotProgress| {
            if progress.done > MANY_FILES && !is_big.swap(true, Ordering::Relaxed) {
                heap::keep_lean();
            }
            place.show_life();
            watch(progress)
        };
        let taken = self.store(&Take { project, home, owner, max_files: self.max_files, watch });
        if is_big.into_inner() {
            heap::give_back();
        }
        taken
    }

    fn store(&self, take: &Take) -> Result<SnapshotId> {
        let run = |path: &Path| {
            self.database.with(|db| {
                let root = take.run(db)?;
                if database::has_long_log(path)
                    && let Err(error) = database::empty_log(db)
                {
                    tracing::warn!(%error, "the write-ahead log of the snapshots was not emptied");
                }
                Ok(SnapshotId(root.to_string()))
            })
        };
        let path = self.database.path();
        match run(&path) {
            // Or else no turn would ever have an undo again.
            Err(Failure::Damaged(cause)) => {
                tracing::warn!(%cause, "the store of snapshots is damaged, so a new one is begun");
                let marked = fs::write(path.with_extension("damaged"), cause);
                marked.map_err(|error| ReinsError::io("set the damaged snapshots aside", &error))?;
                Ok(run(&self.database.path())?)
            }
            outcome => Ok(outcome?),
        }
    }

    /// The project's last snapshot, however old.
    pub fn latest(&self, project: &Path) -> Result<Option<SnapshotId>> {
        let project = real_folder(project)?;
        self.with(|db| Ok(take::latest(db, &project)?.map(|(root, _)| SnapshotId(root.to_string()))))
    }

    /// A snapshot survives a crash of Reins as soon as it is taken. After this, all so far survive a power cut too.
    pub fn sync(&self) -> Result<()> {
        self.with(|db| Ok(database::sync(db)?))
    }

    /// Keeps a snapshot for this session too, as if it had taken it now.
    pub fn keep(&self, id: &SnapshotId, owner: &SessionId) -> Result<()> {
        self.with(|db| {
            db.execute(
                "INSERT INTO snapshots SELECT root, ?2, project, 0, ?3 FROM snapshots WHERE root = ?1 LIMIT 1
                 ON CONFLICT (root, session) DO UPDATE SET used = ?3",
                (compare::root(db, id)?.0, owner.as_str(), now()),
            )?;
            Ok(())
        })
    }

    pub fn has(&self, id: &SnapshotId) -> Result<bool> {
        self.with(|db| match compare::root(db, id) {
            Err(failure) if failure.is_gone() => Ok(false),
            found => found.map(|_| true),
        })
    }

    /// Its holder may take another, and use every other method but [`Self::prune`].
    pub fn hold(&self) -> Result<Hold> {
        FileLock::shared(&self.database.folder.join(USE_LOCK)).map(|_lock| Hold { _lock })
    }

    pub fn lock(&self, project: &Path) -> Result<ProjectLock> {
        ProjectLock::take(&self.home, project)
    }

    /// In the order of paths, a folder before what is in it. A folder that is outside on either side is one
    /// difference, with none under it. What is outside on both sides differs if it was touched.
    pub fn diff(&self, before: &SnapshotId, after: &SnapshotId) -> Result<Vec<Difference>> {
        self.with(|db| {
            let mut found = Vec::new();
            compare::diff(db, &compare::top(db, before)?, &compare::top(db, after)?, Path::new(""), &mut found)?;
            Ok(found)
        })
    }

    /// The path is relative to the project. What lies under something outside is outside too.
    pub fn lookup(&self, id: &SnapshotId, path: &Path) -> Result<Entry> {
        self.lookup_all(id, &[path.to_owned()])?.pop().ok_or_else(|| ReinsError::internal("a lookup gave nothing"))
    }

    pub fn lookup_all(&self, id: &SnapshotId, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        self.with(|db| compare::lookup_all(db, id, paths))
    }

    /// Everything, a folder before what is in it.
    pub fn entries(&self, id: &SnapshotId) -> Result<Vec<(PathBuf, Entry)>> {
        self.collect(id, Some)
    }

    pub fn outside(&self, id: &SnapshotId) -> Result<Vec<(PathBuf, OutsideReason)>> {
        self.collect(id, |entry| if let Node::Outside(reason) = entry.node { Some(reason) } else { None })
    }

    /// The bytes are checked against their hash.
    pub fn read(&self, content: &ContentId) -> Result<Vec<u8>> {
        self.with(|db| objects::read(db, content))
    }

    /// Stands for the files that are tracked or not ignored: their paths, bytes, executable bits and links. Times
    /// count only for a file that is too big or unreadable, and folders not at all.
    pub fn fingerprint(&self, id: &SnapshotId) -> Result<String> {
        self.with(|db| compare::fingerprint(db, id))
    }

    /// Lets the next pruning remove these sessions' snapshots, and gives whether they had any.
    pub fn forget(&self, sessions: &[SessionId]) -> Result<bool> {
        if sessions.is_empty() || !self.database.path().exists() {
            return Ok(false);
        }
        self.with(|db| prune::forget(db, sessions))
    }

    /// Removes what is past its time, and gives the store's size before and after. If snapshots stay in use for
    /// longer than `patience`, it fails as `storage_busy`, and the next pruning carries on.
    pub fn prune(&self, patience: Duration) -> Result<Compacted> {
        self.prune_as_of(now(), patience)
    }

    /// [`Self::prune`], for a caller that does not take the clock's word for the time.
    pub fn prune_as_of(&self, now: reins_protocol::Timestamp, patience: Duration) -> Result<Compacted> {
        let (path, folder) = (self.database.path(), &self.database.folder);
        let size = |extension| fs::metadata(path.with_extension(extension)).map_or(0, |file| file.len());
        let before = size("db") + size("db-wal");
        if path.exists() {
            let prune = Prune { folder, now, max_bytes: prune::MAX_STORE_BYTES, patience };
            self.database.with(|db| prune.run(db))?;
        }
        let after = size("db") + size("db-wal");
        if after < before {
            heap::give_back();
        }
        Ok(Compacted { before, after })
    }

    fn collect<T>(&self, id: &SnapshotId, pick: impl Fn(Entry) -> Option<T>) -> Result<Vec<(PathBuf, T)>> {
        self.with(|db| {
            let mut found = Vec::new();
            compare::walk(db, &compare::top(db, id)?, Path::new(""), &mut |path, _, entry| {
                found.extend(pick(entry).map(|picked| (path.to_owned(), picked)));
            })?;
            Ok(found)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> Fallible<T>) -> Result<T> {
        let _hold = self.hold()?;
        Ok(self.database.with(work)?)
    }
}

fn real_folder(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", path.display()))
            .hint("Check the path, or put the folder back if it was moved.")
    })
}
