//! Attaching sessions to long tasks, and what their threads are told.

use reins_protocol::*;
use reins_store::{Attached, Book};
use reins_tasks::ledger::{self, wording};

use super::Place;
use crate::Kernel;

impl Kernel {
    /// A child is told only what its parent asks of it, so a reviewer reads none of the author's notes here.
    pub(crate) async fn ledger_for_thread(&self, session: &SessionId, cwd: &str, _: &HarnessId) -> Option<String> {
        let place = Place::of(cwd).await.ok()?;
        let open = self.store().open_long_tasks(place.project.clone()).await.ok()?;
        if open.is_empty() || self.is_child(session).await.ok()? {
            return None;
        }
        let own = self.task_of(session, &place).await.ok()?;
        let Some(own) = open.iter().find(|long| Some(long.task.id) == own) else {
            return Some(wording::for_thread(&open, None));
        };
        let history = self.store().book(place.project, Some(own.task.id)).await.ok()?.history;
        Some(wording::for_thread(&open, Some((own, &history))))
    }

    /// A thread's instructions are fixed, so a task that the user attaches later goes with the next prompt. It goes
    /// once more if that turn does not complete.
    pub(crate) async fn ledger_aside(&self, session: &Session) -> Option<String> {
        if session.turns == 0 {
            return None;
        }
        let Attached { project, task, after_turn } = self.store().attached(&session.id).await.ok()??;
        let after_turn = after_turn.filter(|turn| *turn > 0)?;
        let may_be_lost = session.turns == after_turn + 1 && session.last_status != Some(TurnStatus::Completed);
        if session.turns != after_turn && !may_be_lost {
            return None;
        }
        let Book { tasks, history, .. } = self.store().book(project, Some(task)).await.ok()?;
        let long = ledger::find(&tasks, task).ok().filter(|long| !long.task.progress.state.has_ended())?;
        Some(wording::assignment(long, &history))
    }

    /// Whether a task has been open at any time since the session began. A model may have written it, or its
    /// checkpoints, from a tool's output.
    pub(crate) async fn may_know_of_long_tasks(&self, session: &Session) -> Result<bool> {
        let tasks = self.store().book(Place::of(&session.cwd).await?.project, None).await?.tasks;
        Ok(tasks.iter().any(|long| !long.task.progress.state.has_ended() || long.updated_at >= session.created_at))
    }

    pub(super) async fn task_of(&self, session: &SessionId, place: &Place) -> Result<Option<TaskId>> {
        let attached = self.store().attached(session).await?;
        Ok(attached.filter(|attached| attached.project == place.project).map(|attached| attached.task))
    }

    pub(super) async fn attach(
        &self,
        place: &Place,
        session: &Session,
        task: TaskId,
        after_turn: Option<TurnNumber>,
    ) -> Result<()> {
        if session.parent.is_some() {
            return Err(ReinsError::invalid("A child session cannot be attached to a task").hint("Attach its parent."));
        }
        if Place::of(&session.cwd).await?.project != place.project {
            return Err(ReinsError::invalid(format!("That session works in another project: {}", session.project()))
                .hint("Choose one of this project's, or name that folder."));
        }
        self.store().change_book(place.project.clone(), Some(task), |book| ledger::start(book, now())).await?;
        if self.task_of(&session.id, place).await? != Some(task) {
            self.leave_task(&session.id).await?;
            let attached = Attached { project: place.project.clone(), task, after_turn };
            self.store().set_attached(&session.id, Some(attached)).await?;
        }
        self.announce(Change::Ledger).await;
        Ok(())
    }

    pub(super) async fn detach(&self, session: &SessionId) -> Result<()> {
        self.leave_task(session).await?;
        self.announce(Change::Ledger).await;
        Ok(())
    }

    /// The task keeps the harnesses that worked in the session, which still may not review it.
    pub(crate) async fn leave_task(&self, id: &SessionId) -> Result<()> {
        let Some(Attached { project, task, .. }) = self.store().attached(id).await? else { return Ok(()) };
        let authors = match self.store().session(id).await {
            Ok(session) => self.authors(&session, Vec::new()).await?,
            Err(error) if error.code == ErrorCode::NotFound => Default::default(),
            Err(error) => return Err(error),
        };
        let remember = move |book: &mut Book| {
            let known = &mut book.history.authors;
            known.extend(authors);
            known.sort();
            known.dedup();
            Ok(())
        };
        self.store().change_book(project, Some(task), remember).await?;
        self.store().set_attached(id, None).await
    }
}
