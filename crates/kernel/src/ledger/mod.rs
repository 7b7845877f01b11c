//! Commands about a project's long tasks. Their gate runs in `verifying`, and `tool` is a harness's way in.
//!
//! A task belongs to no session and no process: each change is one transaction, made wherever it is asked for.

mod sessions;
mod tool;
mod verifying;

use std::path::{Path, PathBuf};

use reins_library::memory::ProjectKey;
use reins_protocol::*;
use reins_store::Book;
use reins_tasks::ledger::{self, Hand};

use crate::{Kernel, blocking};

/// Where a ledger is asked about from.
#[derive(Clone)]
pub(crate) struct Place {
    pub project: String,
    /// Whose files evidence is of.
    pub checkout: PathBuf,
    pub cwd: String,
}

impl Place {
    /// `cwd` is a real path.
    async fn of(cwd: &str) -> Result<Self> {
        let cwd = cwd.to_owned();
        blocking(move || {
            let key = ProjectKey::of(Path::new(&cwd));
            Ok(Self { project: key.id(), checkout: key.checkout().to_owned(), cwd })
        })
        .await
    }
}

impl Kernel {
    pub async fn ledger_read(
        &self,
        cwd: String,
        session: Option<SessionId>,
        task: Option<TaskId>,
    ) -> Result<LedgerView> {
        let place = Place::of(&self.folder(&cwd).await?).await?;
        let book = self.store().book(place.project.clone(), task).await?;
        let attached = match &session {
            Some(session) => self.task_of(session, &place).await?,
            None => None,
        };
        let detail = match task {
            Some(_) => Some(self.task_detail(&place, &book).await?),
            None => None,
        };
        Ok(LedgerView { tasks: book.tasks, attached, detail })
    }

    pub async fn ledger_change(&self, cwd: String, change: LedgerChange) -> Result<Option<TaskId>> {
        let place = Place::of(&self.folder(&cwd).await?).await?;
        match change {
            LedgerChange::Open { draft } => self.open_task(&place, draft, None).await.map(Some),
            LedgerChange::Act { task, action } => self.act_on_task(&place, task, vec![action], None).await.map(Some),
            LedgerChange::Attach { session, task } => {
                let session = self.store().session(&session).await?;
                match task {
                    Some(task) => self.attach(&place, &session, task, Some(session.turns)).await?,
                    None => self.detach(&session.id).await?,
                }
                Ok(task)
            }
        }
    }

    /// So that a task which cannot be worked on leaves no empty session behind. It gives the task's title.
    pub async fn admit_task(&self, cwd: &str, task: TaskId) -> Result<String> {
        let tasks = self.ledger_read(cwd.to_owned(), None, None).await?.tasks;
        ledger::require_startable(&tasks, task)?;
        Ok(ledger::find(&tasks, task)?.task.spec.title.clone())
    }

    async fn open_task(&self, place: &Place, draft: TaskDraft, harness: Option<HarnessId>) -> Result<TaskId> {
        self.require_known_reviewers(&draft.criteria).await?;
        let git = self.git(&place.checkout).await.ok();
        let commit = blocking(move || Ok(git.and_then(|git| git.resolve("HEAD").ok()?))).await?;
        let inside = Path::new(&place.cwd).strip_prefix(&place.checkout).unwrap_or(Path::new(""));
        let folder = inside.to_string_lossy().into_owned();
        self.change_book(place, None, move |book| {
            book.history.commit = commit;
            ledger::open(book, draft, folder, &Hand { harness, files: None, now: now() })
        })
        .await
    }

    /// All of the actions, or none.
    async fn act_on_task(
        &self,
        place: &Place,
        task: TaskId,
        actions: Vec<TaskAction>,
        harness: Option<HarnessId>,
    ) -> Result<TaskId> {
        let mut files = None;
        for action in &actions {
            match action {
                TaskAction::Criteria { add, .. } => self.require_known_reviewers(add).await?,
                TaskAction::Attest { holds: true, .. } | TaskAction::Complete => {
                    files = Some(self.fingerprint(place).await?);
                }
                _ => {}
            }
        }
        self.change_book(place, Some(task), move |book| {
            let hand = Hand { harness, files, now: now() };
            actions.into_iter().try_for_each(|action| ledger::act(book, action, &hand))
        })
        .await
    }

    /// A misspelt reviewer would otherwise show only when the work is done.
    async fn require_known_reviewers(&self, checks: &[Check]) -> Result<()> {
        for check in checks {
            if let Check::Review { review: ReviewCheck { harness: Some(harness), .. } } = check {
                self.harness(harness).await?;
            }
        }
        Ok(())
    }

    async fn change_book(
        &self,
        place: &Place,
        task: Option<TaskId>,
        change: impl FnOnce(&mut Book) -> Result<()> + Send + 'static,
    ) -> Result<TaskId> {
        let task = self.store().change_book(place.project.clone(), task, change).await?;
        self.announce(Change::Ledger).await;
        Ok(task)
    }

    async fn read_task(&self, place: &Place, task: TaskId) -> Result<TaskDetail> {
        self.task_detail(place, &self.store().book(place.project.clone(), Some(task)).await?).await
    }

    async fn task_detail(&self, place: &Place, Book { tasks, id, history }: &Book) -> Result<TaskDetail> {
        let long = ledger::find(tasks, *id)?;
        let files = match history.evidence.is_empty() || long.task.progress.state == TaskState::Done {
            true => Ok(None),
            false => self.fingerprint(place).await.map(Some),
        };
        let sessions = self.store().sessions_of_task(place.project.clone(), *id).await?;
        let sessions = sessions.into_iter().filter(|session| session.deleted_at.is_none());
        let shown =
            |Session { id, title, cwd, config, .. }| AttachedSession { id, title, cwd, harness: config.harness };
        Ok(TaskDetail {
            long: long.clone(),
            criteria: ledger::criteria(long, history, files.as_ref().ok().and_then(Option::as_deref)),
            checkpoints: history.checkpoints.clone(),
            waits_for: ledger::waits_for(tasks, long),
            sessions: sessions.map(shown).collect(),
            verifying: self.is_verifying(place, *id),
            problem: files.err(),
        })
    }

    async fn fingerprint(&self, place: &Place) -> Result<String> {
        let (snapshots, checkout) = (self.snapshots(), place.checkout.clone());
        blocking(move || snapshots.fingerprint(&snapshots.take(&checkout, None)?)).await
    }
}
