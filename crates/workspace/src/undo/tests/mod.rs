//! A project on disk, with turns and a log that stand in for the kernel's.

mod blame;
#[cfg(unix)]
mod crashes;
#[cfg(unix)]
mod files;
mod merges;
#[cfg(unix)]
mod random;
mod systems;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};

use reins_protocol::{
    FileVerdict, KeptReason, PlannedFile, RestoreKind, Result, SessionId, SnapshotId, Timestamp, now,
};
use tempfile::TempDir;

use super::*;

type Interruption = (usize, Box<dyn FnOnce()>);

thread_local! {
    static INTERRUPTION: RefCell<Option<Interruption>> = const { RefCell::new(None) };
}

pub(super) fn checkpoint() {
    match INTERRUPTION.take() {
        Some((0, interrupt)) => interrupt(),
        waiting => INTERRUPTION.set(waiting.map(|(left, interrupt)| (left - 1, interrupt))),
    }
}

/// Runs `interrupt` at that checkpoint of `work`, and says whether `work` got so far.
fn interrupted<T>(at: usize, interrupt: impl FnOnce() + 'static, work: impl FnOnce() -> T) -> (T, bool) {
    INTERRUPTION.set(Some((at, Box::new(interrupt))));
    let result = work();
    (result, INTERRUPTION.take().is_none())
}

/// None if it crashed. The engine tidies nothing in a `Drop`, so unwinding leaves what a killed process would.
fn crashing<T>(at: usize, work: impl FnOnce() -> T) -> Option<T> {
    struct Crash;
    match interrupted(at, || resume_unwind(Box::new(Crash)), || catch_unwind(AssertUnwindSafe(work))).0 {
        Err(panic) if !panic.is::<Crash>() => resume_unwind(panic),
        outcome => outcome.ok(),
    }
}

/// A time later than all before it.
fn tick() -> Timestamp {
    let before = now();
    std::iter::repeat_with(now).find(|time| *time > before).unwrap()
}

#[derive(Clone, PartialEq)]
enum Found {
    File(Vec<u8>, u32),
    Link(PathBuf),
    Folder(u32),
}

impl std::fmt::Debug for Found {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(bytes, mode) => write!(f, "{mode:o} \"{}\"", bytes.escape_ascii()),
            Self::Link(target) => write!(f, "-> {target:?}"),
            Self::Folder(mode) => write!(f, "{mode:o} folder"),
        }
    }
}

type Tree = BTreeMap<PathBuf, Found>;

/// Read from the disk, so that it owes nothing to the snapshots.
fn tree_of(root: &Path) -> Tree {
    let (mut tree, mut folders) = (Tree::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let about = path.symlink_metadata().unwrap();
            let found = match mode_of(&about) {
                _ if about.is_symlink() => Found::Link(path.read_link().unwrap()),
                mode if about.is_dir() => Found::Folder(mode),
                mode => Found::File(fs::read(&path).unwrap(), mode),
            };
            folders.extend(about.is_dir().then(|| path.clone()));
            tree.insert(path.strip_prefix(root).unwrap().to_owned(), found);
        }
    }
    tree
}

fn mode_of(about: &fs::Metadata) -> u32 {
    #[cfg(unix)]
    return about.mode() & 0o7777;
    #[cfg(windows)]
    return if about.permissions().readonly() { 0o400 } else { 0o600 };
}

struct Done {
    id: String,
    files: Vec<PlannedFile>,
}

impl Done {
    fn verdicts(&self) -> Vec<(&str, FileVerdict, Option<KeptReason>)> {
        self.files.iter().map(|file| (file.path.as_str(), file.verdict, file.reason.clone())).collect()
    }
}

struct World {
    root: PathBuf,
    /// A folder beside the project, which no restore may touch.
    #[cfg_attr(windows, allow(dead_code, reason = "only the tests of links use it"))]
    elsewhere: PathBuf,
    snapshots: Snapshots,
    log: RefCell<HashSet<String>>,
    scratch: TempDir,
}

impl World {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let [root, elsewhere, home] =
            ["my 项目", "elsewhere", "home"].map(|name| dunce::canonicalize(scratch.path()).unwrap().join(name));
        [&root, &elsewhere, &home].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let world = Self { root, elsewhere, snapshots: Snapshots::new(&home), log: RefCell::default(), scratch };
        files.iter().for_each(|(path, text)| world.write(path, text));
        world
    }

    fn at(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    fn remove(&self, path: impl AsRef<Path>) {
        let path = self.at(path);
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }

    fn chmod(&self, path: impl AsRef<Path>, mode: u32) {
        let mut permissions = self.at(&path).metadata().unwrap().permissions();
        #[cfg(unix)]
        permissions.set_mode(mode);
        #[cfg(windows)]
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(self.at(path), permissions).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, path: impl AsRef<Path>, target: impl AsRef<Path>) {
        self.remove(&path);
        std::os::unix::fs::symlink(target, self.at(path)).unwrap();
    }

    fn tree(&self) -> Tree {
        tree_of(&self.root)
    }

    fn snapshot(&self) -> SnapshotId {
        self.snapshots.take(&self.root, None).unwrap()
    }

    /// A turn that has a tool call open all the while.
    fn turn(&self, work: impl FnOnce()) -> PastTurn {
        let (from, before) = (tick(), self.snapshot());
        work();
        let (after, period) = (self.snapshot(), Period { from, until: tick() });
        PastTurn { before, after, period, calls: vec![period], saved_meanwhile: Vec::new(), rivals: Vec::new() }
    }

    fn restoring<T>(&self, session: &str, work: impl FnOnce(&Restorer) -> T) -> T {
        let is_logged = |_: &SessionId, id: &str| Ok(self.log.borrow().contains(id));
        work(&Restorer::open(&self.snapshots, &self.root, Some(session.into()), &is_logged).unwrap())
    }

    fn apply(&self, restorer: &Restorer, mut plan: Plan, kind: RestoreKind) -> Done {
        let log = |id: &str, _: &Plan| -> Result<()> {
            self.log.borrow_mut().insert(id.to_owned());
            Ok(())
        };
        Done { id: restorer.apply(&mut plan, kind, log).unwrap(), files: plan.files() }
    }

    fn undo_as(&self, session: &str, turns: &[PastTurn], picks: &[&str]) -> Done {
        let picks: Vec<_> = picks.iter().map(|pick| pick.to_string()).collect();
        self.restoring(session, |restorer| {
            self.apply(restorer, restorer.plan_undo(turns, &picks).unwrap(), RestoreKind::Undo)
        })
    }

    fn undo(&self, turn: &PastTurn) -> Done {
        self.undo_as("own", std::slice::from_ref(turn), &[])
    }

    /// An undo that wrote nothing left no record, and its redo has nothing to do.
    fn redo_as(&self, session: &str, undo: &str) -> Done {
        self.restoring(session, |restorer| match restorer.plan_redo(undo).unwrap() {
            Some(plan) => self.apply(restorer, plan, RestoreKind::Redo),
            None => Done { id: String::new(), files: Vec::new() },
        })
    }

    fn redo(&self, undo: &Done) -> Done {
        self.redo_as("own", &undo.id)
    }

    /// What the user gets back from a restore.
    fn displaced_by(&self, restore: &Done) -> Tree {
        let folder = tempfile::tempdir_in(self.scratch.path()).unwrap();
        copy_displaced(&self.snapshots, &self.root, &restore.id, folder.path()).unwrap();
        tree_of(folder.path())
    }

    /// Crashes a restore at each of its steps in turn, and its recovery too. Each must leave the files as they were,
    /// until one gets as far as the log. Gives the number of crashes, and the id that was logged.
    fn crash_until_logged(&self, restore: impl Fn() -> Done) -> (usize, Option<String>) {
        let (before, logged) = (self.tree(), self.log.borrow().clone());
        for step in 0.. {
            let has_ended = crashing(step, &restore).is_some();
            let crashed = self.tree();
            crashing(step / 2, || self.restoring("next", |_| ()));
            self.restoring("next", |_| ());
            assert!(!Restorer::is_unsettled(&self.snapshots, &self.root));
            let id = self.log.borrow().difference(&logged).next().cloned();
            if id.is_some() || has_ended {
                assert_eq!(self.tree(), crashed, "a restore that is in the log stands");
                return (step, id);
            }
            assert_eq!(self.tree(), before, "after a crash at step {step}");
        }
        unreachable!()
    }
}
