//! Taking changes back without losing anyone's work. It is also the one way in which Reins writes into a project.
//!
//! A [`Restorer`] locks the project, snapshots it, and makes a [`Plan`]: from the changes of some turns, from an
//! earlier restore (a redo), or from given content (a revert). Three rules make applying it safe:
//!
//! - A path is written only if it still holds exactly what that snapshot says, so all that is displaced is kept.
//! - Names are reached through open folders, never through a link, and files are replaced, never written in place.
//! - A journal comes first, and the restore stands only once the session's log says so. Otherwise it is rolled back.

mod apply;
mod blame;
mod bring_back;
mod displaced;
mod edit;
#[cfg_attr(unix, path = "folder_unix.rs")]
#[cfg_attr(windows, path = "folder_windows.rs")]
mod folder;
mod history;
mod merge;
mod picks;
mod plan;
mod shape;
mod steps;
#[cfg(test)]
mod tests;
mod umask;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use apply::IsLogged;
pub use blame::{PastTurn, Period, RivalTurn, SLACK_MS, note_landing};
pub use displaced::{copy_displaced, restores};
pub use edit::{Body, Edit};
use history::History;
pub use history::{abandoned_projects, forget_restores};
use picks::Picks;
use plan::Reversal;
pub use plan::{Plan, shown};
use reins_protocol::{Result, SessionId};
#[cfg(test)]
use tests::checkpoint;

use crate::snapshots::{Hold, ProjectLock, Snapshots};

/// The right to write into a project. While it lives, no snapshot is pruned.
pub struct Restorer<'a> {
    snapshots: Snapshots,
    root: PathBuf,
    /// Its snapshots are kept for as long as this session's are.
    session: Option<SessionId>,
    history: History,
    is_logged: IsLogged<'a>,
    _guards: (ProjectLock, Hold),
}

impl<'a> Restorer<'a> {
    /// Waits for the project's lock, and settles a restore that a crash cut short. `root` must be canonical.
    pub fn open(
        snapshots: &Snapshots,
        root: &Path,
        session: Option<SessionId>,
        is_logged: IsLogged<'a>,
    ) -> Result<Self> {
        let _guards = (snapshots.lock(root)?, snapshots.hold()?);
        let history = History::of(snapshots, root);
        let restorer =
            Self { snapshots: snapshots.clone(), root: root.to_owned(), session, history, is_logged, _guards };
        restorer.settle()?;
        Ok(restorer)
    }

    /// Whether a restore is under way or was cut short. It costs one `stat`.
    pub fn is_unsettled(snapshots: &Snapshots, root: &Path) -> bool {
        History::of(snapshots, root).has_journal()
    }

    /// `turns` are oldest first. `picks` name files that go back although they may be someone else's work.
    pub fn plan_undo(&self, turns: &[PastTurn], picks: &[String]) -> Result<Plan> {
        let mut reversals = Vec::new();
        for turn in turns.iter().rev() {
            let mut restores = self.history.records(turn.period.from..=turn.period.until, "");
            // The session's own undos come between its turns, if only by less than a millisecond.
            restores.retain(|record| record.logged_in().is_none_or(|session| Some(session) != self.session.as_ref()));
            reversals.extend(blame::reversals(&self.snapshots, &self.root, turn, &restores)?);
        }
        self.plan_reversing(&Picks::of(picks, &self.root, &reversals)?, reversals)
    }

    /// Takes back exactly what that restore wrote. With none, what it displaced is no longer held.
    pub fn plan_redo(&self, restore: &str) -> Result<Option<Plan>> {
        let Some(record) = self.history.held_records(&self.snapshots, restore)?.pop() else { return Ok(None) };
        let reversal =
            |change: plan::Change| Reversal { path: change.path, was: change.from, made: change.to, doubt: None };
        self.plan_reversing(&Picks::default(), record.changes.into_iter().map(reversal).collect()).map(Some)
    }

    fn plan_reversing(&self, picks: &Picks, reversals: Vec<Reversal>) -> Result<Plan> {
        let mut plan = self.plan_over(reversals.iter().map(|reversal| reversal.path.as_path()))?;
        plan.reverse(reversals, picks)?;
        plan.fit_together(&self.root);
        Ok(plan)
    }

    fn plan_over<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Result<Plan> {
        Plan::over(&self.snapshots, self.snapshots.take(&self.root, self.session.as_ref())?, paths)
    }
}

/// A moment at which the tests crash, or save a file as a user might.
#[cfg(not(test))]
fn checkpoint() {}

/// The tests make thousands of restores, and cannot cut the power.
fn flush(file: &File) -> io::Result<()> {
    if cfg!(test) { Ok(()) } else { file.sync_all() }
}
