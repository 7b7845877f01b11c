//! The schedules of a home, one file each.
//!
//! They are not in the database, since restoring a backup must not bring back unattended work that was removed. Every
//! call holds one short lock throughout, and blocks. A run holds its schedule's lock, which the OS frees in a crash.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{
    ErrorCode, ReinsError, Result, ScheduleDraft, ScheduleJob, ScheduleRun, SessionId, Timestamp, TurnStatus, title_of,
};
use reins_store::lock_file;

use super::when::{MINUTE, tidy};
use super::{Now, Record, preview};

pub const MAX_SCHEDULES: usize = 50;
const MAX_JOB_BYTES: usize = 64 << 10;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// A workflow that was cut off longer ago is not taken up again.
const RESUMED_WITHIN: i64 = 24 * 60 * MINUTE;

#[derive(Clone)]
pub struct Book {
    folder: PathBuf,
    locks: PathBuf,
}

/// The right to carry out a schedule's open run. Dropping it leaves that run interrupted.
pub struct Ticket {
    pub id: String,
    pub draft: ScheduleDraft,
    /// It has a session already if it is a workflow's that was cut off.
    pub run: ScheduleRun,
    _lock: Lock,
}

pub struct Outcome {
    pub status: TurnStatus,
    pub message: Option<String>,
}

impl Outcome {
    pub fn of(status: TurnStatus) -> Self {
        Self { status, message: None }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self { status: TurnStatus::Failed, message: Some(message.to_string()) }
    }
}

struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child that was just forked still shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Book {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("schedules"), locks: home.join("run/schedules") }
    }

    /// No schedule was ever added.
    pub fn is_unused(&self) -> bool {
        !self.folder.exists()
    }

    /// Every schedule, and what is wrong with the files that hold none.
    pub fn read(&self) -> Result<(Vec<Record>, Vec<String>)> {
        if self.is_unused() {
            return Ok(Default::default());
        }
        let _alone = self.lock()?;
        let (mut records, problems) = self.load();
        for record in &mut records {
            if record.open_run().is_some() && self.try_run_lock(&record.id)?.is_some() {
                record.end(Outcome::of(TurnStatus::Interrupted), None);
            }
        }
        Ok((records, problems))
    }

    /// Gives its id.
    pub fn save(&self, replaces: Option<&str>, mut draft: ScheduleDraft, now: &Now) -> Result<String> {
        preview(&draft.when, now)?;
        draft.when = tidy(&draft.when);
        // The rest of the job has room of its own, so that a prompt of just that size fits.
        let prompt = if let reins_protocol::ScheduleJob::Prompt { text, .. } = &draft.job { text.len() } else { 0 };
        let whole = serde_json::to_vec(&draft.job).map_err(ReinsError::internal)?.len();
        if prompt > MAX_JOB_BYTES || whole > MAX_JOB_BYTES + prompt {
            return Err(ReinsError::invalid("A schedule's prompt or inputs can be 64 KB at most")
                .hint("Save the text in a file, and name the file."));
        }
        let _alone = self.lock()?;
        let mut others = self.load().0;
        let old = replaces.map(|key| take(&mut others, key)).transpose()?;
        if old.is_none() && others.len() >= MAX_SCHEDULES {
            return Err(ReinsError::invalid("There are 50 schedules, which is the most").hint("Remove one first."));
        }
        draft.name = name_for(&draft, &others)?;
        let record = match old {
            Some(mut record) => {
                record.edit(draft, now);
                record
            }
            None => Record::new(self.new_id(), draft, now),
        };
        self.write(&record)?;
        Ok(record.id)
    }

    pub fn remove(&self, key: &str) -> Result<String> {
        let _alone = self.lock()?;
        let Record { id, .. } = take(&mut self.load().0, key)?;
        fs::remove_file(self.file(&id)).map_err(|error| ReinsError::io("remove the schedule", &error))?;
        let _ = fs::remove_file(self.locks.join(&id));
        Ok(id)
    }

    pub fn switch(&self, key: &str, on: bool, now: &Now) -> Result<String> {
        self.update(key, |record| {
            record.switch(on, now);
            Ok(record.id.clone())
        })
    }

    pub fn dismiss(&self, key: &str) -> Result<String> {
        self.update(key, |record| {
            record.halt.iter_mut().for_each(|halt| halt.dismissed = true);
            Ok(record.id.clone())
        })
    }

    /// Begins a run for the user, even if the schedule is off. Its times stay as they are.
    pub fn begin_now(&self, key: &str, now: &Now) -> Result<Ticket> {
        self.update(key, |record| {
            self.begin(record, None, now)?.ok_or_else(|| {
                ReinsError::new(ErrorCode::Busy, format!("“{}” is already running", record.draft.name))
                    .hint("Wait for that run to end, or stop its session.")
            })
        })
    }

    /// Begins one run for all the times that have come. If the last run is still going, they are passed over.
    pub fn begin_if_due(&self, id: &str, now: &Now) -> Result<Option<Ticket>> {
        self.update(id, |record| {
            let due = record.due(now).filter(|due| *due <= now.at);
            if due.is_some() || record.is_ahead_of(now) {
                record.pass(now);
            }
            if due.is_none() {
                return Ok(None);
            }
            let ticket = self.begin(record, due, now)?;
            if let Some(run) = record.open_run().filter(|_| ticket.is_none()) {
                run.skipped = run.skipped.saturating_add(1);
            }
            Ok(ticket)
        })
    }

    /// Settles the runs whose process has ended. A workflow's is handed out again, to go on where it was.
    pub fn recover(&self, now: &Now) -> Result<Vec<Ticket>> {
        if self.is_unused() {
            return Ok(Vec::new());
        }
        let (_alone, mut tickets) = (self.lock()?, Vec::new());
        for mut record in self.load().0 {
            let Some(run) = record.open_run().cloned() else { continue };
            let Some(lock) = self.try_run_lock(&record.id)? else { continue };
            let is_wanted = record.enabled && now.at.saturating_sub(run.started_at) < RESUMED_WITHIN;
            if is_wanted && run.session.is_some() && matches!(record.draft.job, ScheduleJob::Workflow { .. }) {
                tickets.push(Ticket { id: record.id, draft: record.draft, run, _lock: lock });
            } else {
                record.end(Outcome::of(TurnStatus::Interrupted), None);
                self.write(&record)?;
            }
        }
        Ok(tickets)
    }

    pub fn note_session(&self, id: &str, session: SessionId) -> Result<()> {
        self.update(id, |record| {
            record.open_run().into_iter().for_each(|run| run.session = Some(session.clone()));
            Ok(())
        })
    }

    /// Gives the run as it was saved.
    pub fn end(&self, ticket: Ticket, outcome: Outcome, at: Timestamp) -> Result<ScheduleRun> {
        let Ticket { id, run, _lock: lock, .. } = ticket;
        self.update(&id, |record| {
            record.end(outcome, Some(at));
            // While the book is still locked, or a run could find this one over and yet not begin.
            drop(lock);
            Ok(record.runs.first().cloned().unwrap_or(run))
        })
    }

    fn begin(&self, record: &mut Record, due: Option<Timestamp>, now: &Now) -> Result<Option<Ticket>> {
        let Some(lock) = self.try_run_lock(&record.id)? else { return Ok(None) };
        record.end(Outcome::of(TurnStatus::Interrupted), None);
        record.begin(due, now);
        let run = record.open_run().cloned();
        Ok(run.map(|run| Ticket { id: record.id.clone(), draft: record.draft.clone(), run, _lock: lock }))
    }

    fn update<T>(&self, key: &str, change: impl FnOnce(&mut Record) -> Result<T>) -> Result<T> {
        let _alone = self.lock()?;
        let mut record = take(&mut self.load().0, key)?;
        let result = change(&mut record)?;
        self.write(&record).map(|()| result)
    }

    fn load(&self) -> (Vec<Record>, Vec<String>) {
        let (mut records, mut problems) = (Vec::new(), Vec::new());
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            match parse(&path) {
                Ok(record) => records.push(record),
                Err(error) => problems.push(format!("{}: {error}", path.display())),
            }
        }
        records.sort_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        (records, problems)
    }

    fn write(&self, record: &Record) -> Result<()> {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let unfinished = self.folder.join("unfinished");
            let mut file = File::create(&unfinished)?;
            file.write_all(&serde_json::to_vec_pretty(record)?)?;
            file.sync_data()?;
            fs::rename(unfinished, self.file(&record.id))
        };
        write().map_err(|error| ReinsError::io("save the schedule", &error))
    }

    fn file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn new_id(&self) -> String {
        loop {
            let id = format!("{:08x}", uuid::Uuid::new_v4().as_fields().0);
            if !self.file(&id).exists() {
                return id;
            }
        }
    }

    fn lock(&self) -> Result<Lock> {
        let lock = || -> io::Result<Lock> {
            fs::create_dir_all(&self.locks)?;
            let file = lock_file(&self.locks.join("all.lock"))?;
            file.lock().map(|()| Lock(file))
        };
        lock().map_err(|error| ReinsError::io("lock the schedules", &error))
    }

    /// Only with the book locked, so that looking at this lock cannot be mistaken for a run.
    fn try_run_lock(&self, id: &str) -> Result<Option<Lock>> {
        let failed = |error: io::Error| ReinsError::io("lock the schedule", &error);
        let file = lock_file(&self.locks.join(id)).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }
}

fn parse(path: &Path) -> io::Result<Record> {
    let found = fs::metadata(path)?;
    // A pipe would be waited on for ever, and a device has no size.
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if found.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is over 1 MB"));
    }
    let record: Record = serde_json::from_str(fs::read_to_string(path)?.trim_start_matches('\u{FEFF}'))?;
    // A copy would run beside its original, and the id is used in paths.
    if path.file_stem().is_none_or(|stem| stem != record.id.as_str()) {
        return Err(io::Error::other("its name is not the id that it holds"));
    }
    super::When::parse(&record.draft.when).map_err(io::Error::other)?;
    Ok(record)
}

impl Record {
    pub fn is_called(&self, key: &str) -> bool {
        self.id == key.trim() || self.draft.name.to_lowercase() == key.trim().to_lowercase()
    }
}

fn take(records: &mut Vec<Record>, key: &str) -> Result<Record> {
    let index = records.iter().position(|record| record.id == key);
    let index = index.or_else(|| records.iter().position(|record| record.is_called(key)));
    index.map(|index| records.remove(index)).ok_or_else(|| no_schedule(key))
}

pub fn no_schedule(key: &str) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("There is no schedule “{key}”")).hint("`reins cron list` shows them.")
}

fn name_for(draft: &ScheduleDraft, others: &[Record]) -> Result<String> {
    let is_free = |name: &String| !others.iter().any(|other| other.is_called(name));
    let chosen = title_of(&draft.name);
    if !chosen.is_empty() {
        let taken = ReinsError::new(ErrorCode::Exists, format!("Another schedule is called “{chosen}”"));
        return Some(chosen).filter(is_free).ok_or_else(|| taken.hint("Choose another name."));
    }
    let words = match &draft.job {
        ScheduleJob::Prompt { text, .. } => text.as_str(),
        ScheduleJob::Workflow { workflow, .. } => {
            workflow.rsplit(['/', '\\']).next().unwrap_or(workflow).trim_end_matches(".toml")
        }
    };
    let base = title_of(words).chars().take(40).collect::<String>().trim_end().to_owned();
    let numbered = (2..).map(|number| format!("{base} {number}"));
    Ok(std::iter::once(base.clone()).chain(numbered).find(is_free).unwrap_or_default())
}
