//! The commands about schedules, and the loop that starts those that are due.

use std::time::Duration;

use reins_automation::schedule::{self, Book, Now, Record};
use reins_protocol::*;
use tokio::sync::broadcast::{Receiver, error::RecvError};

use super::runs::{config_of, workflow_of};
use crate::{Kernel, blocking};

/// How late a run can be after a suspend, or after the clock was set.
const LONGEST_NAP: Duration = Duration::from_secs(30);

impl Kernel {
    pub async fn schedule_read(&self, history: Option<String>) -> Result<Schedules> {
        let kernel = self.clone();
        let mut all = blocking(move || {
            let (records, problems) = Book::new(&kernel.shared.options.home).read()?;
            // Every launch asks, and with no schedule it should not pay for finding the time zone.
            let now = std::cell::LazyCell::new(|| kernel.shared.background.clock.now());
            let view = |record: Record| {
                let with_history = history.as_deref().is_some_and(|key| record.is_called(key));
                record.view(&now, with_history)
            };
            let schedules = records.into_iter().map(view).collect();
            Ok(Schedules { schedules, problems, attended: kernel.is_attended(), service: kernel.service_state() })
        })
        .await?;
        for run in all.schedules.iter_mut().flat_map(|schedule| &mut schedule.runs) {
            if let Some(session) = &run.session
                && self.store().session(session).await.is_err_and(|error| error.code == ErrorCode::NotFound)
            {
                (run.session, run.message) = (None, None);
            }
        }
        Ok(all)
    }

    /// By its id or its name, with its history.
    pub async fn schedule_get(&self, key: &str) -> Result<Schedule> {
        let key = key.trim();
        let is_it = |one: &Schedule| one.id == key || one.draft.name.to_lowercase() == key.to_lowercase();
        let all = self.schedule_read(Some(key.to_owned())).await?;
        all.schedules.into_iter().find(is_it).ok_or_else(|| schedule::no_schedule(key))
    }

    pub async fn schedule_preview(&self, when: String) -> Result<SchedulePreview> {
        self.with_book(move |_, now| schedule::preview(&when, now)).await
    }

    pub async fn schedule_change(&self, change: ScheduleChange) -> Result<String> {
        let id = match change {
            ScheduleChange::Save { id, mut draft } => {
                draft.cwd = self.folder(&draft.cwd).await?;
                self.admit_schedule(&draft).await?;
                self.with_book(move |book, now| book.save(id.as_deref(), draft, now)).await?
            }
            ScheduleChange::Remove { id } => self.with_book(move |book, _| book.remove(&id)).await?,
            ScheduleChange::Switch { id, on } => self.with_book(move |book, now| book.switch(&id, on, now)).await?,
            ScheduleChange::Dismiss { id } => self.with_book(move |book, _| book.dismiss(&id)).await?,
            ScheduleChange::Run { id } => return Ok(self.schedule_run(id).await?.schedule),
        };
        self.announce(Change::Schedules).await;
        Ok(id)
    }

    /// So that a mistake shows while the user is there. Each run is checked again.
    async fn admit_schedule(&self, draft: &ScheduleDraft) -> Result<()> {
        self.schedule_preview(draft.when.clone()).await?;
        if draft.access == Access::Edits && self.shared.options.home.starts_with(&draft.cwd) {
            let message = format!("{} holds Reins's own files, so an edit there could raise a run's access", draft.cwd);
            return Err(ReinsError::new(ErrorCode::AccessUnsupported, message)
                .hint("Choose a project's folder, or `ask` access."));
        }
        match &draft.job {
            ScheduleJob::Prompt { text, harness, model, worktree } => {
                let config = config_of(draft, harness, model);
                self.check_prompt(&config, &Prompt::from(text.as_str())).await?;
                if *worktree {
                    self.plan_worktree(&draft.cwd).await?;
                }
                self.admit_session(&draft.cwd, &config).await
            }
            ScheduleJob::Workflow { workflow, inputs } => {
                self.workflow_admit(&workflow_of(draft, workflow, inputs)).await
            }
        }
    }

    pub(super) async fn with_book<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Book, &Now) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (book, clock) = (Book::new(&self.shared.options.home), self.shared.background.clock.clone());
        blocking(move || work(&book, &clock.now())).await
    }

    /// It never returns. With no schedule switched on it sets no timer, and between runs it reads no schedule's file.
    pub(super) async fn run_schedules(&self) {
        loop {
            let mut changes = self.shared.foreign_changes.subscribe();
            match self.start_due_schedules().await {
                Ok(waiting) if waiting.is_empty() => await_news(&mut changes).await,
                Ok(waiting) => tokio::select! {
                    () = self.await_one_due(waiting) => {}
                    () = await_news(&mut changes) => {}
                },
                Err(error) => {
                    tracing::warn!(%error, "the schedules could not be looked at");
                    tokio::time::sleep(LONGEST_NAP).await;
                }
            }
        }
    }

    /// Gives those that are not due yet.
    async fn start_due_schedules(&self) -> Result<Vec<Record>> {
        let book = Book::new(&self.shared.options.home);
        if blocking(move || Ok(book.is_unused())).await? {
            return Ok(Vec::new());
        }
        for ticket in self.with_book(|book, now| book.recover(now)).await? {
            self.begin_scheduled_run(ticket);
        }
        let is_due = |record: &Record, now: &Now| record.wakes_at(now).is_some_and(|at| at <= now.at);
        let read = move |book: &Book, now: &Now| {
            let on = book.read()?.0.into_iter().filter(|record| record.enabled);
            Ok(on.partition::<Vec<_>, _>(|record| is_due(record, now)))
        };
        let (due, later) = self.with_book(read).await?;
        if due.is_empty() {
            return Ok(later);
        }
        for Record { id, .. } in due {
            match self.with_book(move |book, now| book.begin_if_due(&id, now)).await {
                Ok(ticket) => drop(ticket.map(|ticket| self.begin_scheduled_run(ticket))),
                // It was removed a moment ago.
                Err(error) if error.code == ErrorCode::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        // This process hears that too, and so reads them again.
        self.announce(Change::Schedules).await;
        Ok(later)
    }

    async fn await_one_due(&self, records: Vec<Record>) {
        let records = std::sync::Arc::new(records);
        loop {
            let records = records.clone();
            let first = move |_: &Book, now: &Now| {
                Ok(records.iter().filter_map(|record| record.wakes_at(now)).min().map(|first| (first, now.at)))
            };
            match self.with_book(first).await {
                Ok(Some((first, now))) if first <= now => return,
                Ok(Some((first, _))) => self.shared.background.clock.nap(first, LONGEST_NAP).await,
                Ok(None) | Err(_) => std::future::pending().await,
            }
        }
    }
}

/// A process that ends, which may have held a run, is heard of as a reload.
async fn await_news(changes: &mut Receiver<Change>) {
    while !matches!(changes.recv().await, Ok(Change::Schedules | Change::Reload) | Err(RecvError::Lagged(_))) {}
}
