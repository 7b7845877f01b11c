//! Carrying a plan out, so that it either stands or is rolled back.
//!
//! ```text
//! journal ─→ steps ─→ record ─→ marker in the session's log ─→ journal removed
//!                               ^ the restore stands from here on
//! ```
//!
//! Whoever finds a journal asks the log. With no marker there, the steps are taken back.

use std::io::{self, ErrorKind};

use reins_protocol::{ErrorCode, KeptReason, ReinsError, RestoreKind, Result, SessionId, now};

use super::history::Record;
use super::plan::{Change, Contents, Plan, shown};
use super::steps::{Writer, steps_of};
use super::{Restorer, checkpoint};

/// Says whether a session's log holds the marker with this id.
pub type IsLogged<'a> = &'a dyn Fn(&SessionId, &str) -> Result<bool>;

impl Restorer<'_> {
    /// Writes the plan, updates it to say what really happened, and lets `commit` log that under the restore's id.
    /// If anything fails, the files are put back.
    pub fn apply(
        &self,
        plan: &mut Plan,
        kind: RestoreKind,
        commit: impl FnOnce(&str, &Plan) -> Result<()>,
    ) -> Result<String> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        if !plan.writes() {
            return commit(&id, plan).map(|()| id);
        }
        self.snapshots.sync()?;
        let (session, before) = (self.session.clone(), plan.now.clone());
        let root = self.root.to_str().map(str::to_owned);
        let mut record = Record { id, root, kind, session, at: now(), before, changes: plan.changes() };
        let outcome = self.write(plan, &mut record).and_then(|()| commit(&record.id, plan));
        checkpoint();
        if let Err(error) = outcome {
            if let Err(error) = self.settle() {
                tracing::warn!(%error, "a restore could not be rolled back yet");
            }
            return Err(error);
        }
        let closed = self.history.close_journal();
        // What is in the log stands anyway, and the next use clears its journal away.
        if record.logged_in().is_none() {
            closed?;
        }
        // Merged files are in no snapshot yet, and a redo after further edits needs them as its base.
        if let Err(error) = self.snapshots.take(&self.root, self.session.as_ref()) {
            tracing::warn!(%error, "no snapshot was taken after a restore");
        }
        Ok(record.id)
    }

    fn write(&self, plan: &mut Plan, record: &mut Record) -> Result<()> {
        let steps = steps_of(&record.changes);
        let writer = Writer::new(&self.root, &record.id, &plan.contents).map_err(|error| self.cannot_open(&error))?;
        let progress = self.history.open_journal(record)?;
        for fate in plan.fates.values_mut() {
            fate.keep(None);
        }
        for (number, step) in steps.iter().enumerate() {
            progress.set(number + 1)?;
            checkpoint();
            let refusal = match writer.take(number, step) {
                Ok(true) => None,
                Ok(false) => Some(KeptReason::ChangedMeanwhile),
                Err(error) if is_disk_full(&error) => return Err(no_room(step)),
                Err(error) => Some(KeptReason::Unwritable { message: error.to_string() }),
            };
            let Some(fate) = plan.fates.get_mut(&step.path) else { continue };
            match refusal {
                None => fate.wanted = step.to.clone(),
                refusal => fate.reason = refusal,
            }
        }
        writer.flush_folders(&steps);
        checkpoint();
        record.changes = plan.changes();
        self.history.save(record)?;
        checkpoint();
        Ok(())
    }

    /// Deals with the journal of a restore that did not get to its end, if there is one.
    pub(super) fn settle(&self) -> Result<()> {
        let Some(planned) = self.history.journal()? else { return Ok(()) };
        let stands = planned.logged_in().map_or(Ok(false), |session| (self.is_logged)(session, &planned.id))?;
        if !stands {
            self.roll_back(&planned)?;
            self.history.discard(&planned)?;
        }
        checkpoint();
        self.history.close_journal()
    }

    /// Each reversed step expects what its step wrote, so a file that was edited since is left as it is. It can be cut
    /// short and run again.
    fn roll_back(&self, planned: &Record) -> Result<()> {
        let (steps, contents) = (steps_of(&planned.changes), Contents::new(&self.snapshots));
        let writer = Writer::new(&self.root, &planned.id, &contents).map_err(|error| self.cannot_open(&error))?;
        let progress = self.history.progress()?;
        let begun = progress.get()?;
        for (number, step) in steps.iter().enumerate().rev() {
            let mut outcome = writer.tidy(number, step);
            if number < begun {
                progress.set(number + 1)?;
                checkpoint();
                let back = Change { path: step.path.clone(), from: step.to.clone(), to: step.from.clone() };
                outcome = outcome.and_then(|()| writer.take(number, &back).map(drop));
            }
            match outcome {
                Err(error) if is_disk_full(&error) => return Err(no_room(step)),
                Err(error) => tracing::warn!(%error, path = %step.path.display(), "it could not be put back"),
                Ok(()) => {}
            }
        }
        writer.flush_folders(&steps);
        Ok(())
    }

    fn cannot_open(&self, error: &io::Error) -> ReinsError {
        ReinsError::io(format_args!("open {}", self.root.display()), error)
    }
}

fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

fn no_room(step: &Change) -> ReinsError {
    ReinsError::new(ErrorCode::DiskFull, format!("There is no room on the project's disk for {:?}", shown(&step.path)))
        .hint("Free some space and try again. What was written so far is taken back.")
}
