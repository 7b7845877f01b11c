//! Makes an export's file, whole or not at all.

use std::cell::Cell;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, ExportFormat, ExportOptions, Exported, ReinsError, Result, Seq, SessionId};
use reins_store::{Log, Logs, Store};

use crate::{Progress, markdown, zipping};

/// Writes a session and its descendants, as they stand now, to `path`. On failure, what was there stays.
pub async fn export(
    store: &Store,
    session: SessionId,
    path: PathBuf,
    options: ExportOptions,
    progress: Progress,
) -> Result<Exported> {
    let export = move |logs: &Logs| {
        let family = logs.family(&session)?;
        if family.first().is_some_and(|log| log.session.deleted_at.is_some()) {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("The session {session} is deleted"))
                .hint(format!("Bring it back with `reins session restore {session}`.")));
        }
        let events = family.iter().map(|log| u64::from(log.head)).sum();
        write_file(&Job { logs, family, options, path: &path, progress, events, done: Cell::default() })
    };
    store.with_logs(export).await
}

/// One export under way.
pub struct Job<'a> {
    pub logs: &'a Logs<'a>,
    pub family: Vec<Log>,
    pub options: ExportOptions,
    path: &'a Path,
    progress: Progress,
    events: u64,
    /// The share that is done, as last reported.
    done: Cell<(u64, u64)>,
}

impl Job<'_> {
    /// Says that this event is reached. The logs together make up `share` percent of the job.
    pub fn reach(&self, logs_before: u64, seq: Seq, share: u64) -> Result<()> {
        self.report((logs_before + u64::from(seq)) * share, self.events * 100)
    }

    pub fn report(&self, done: u64, total: u64) -> Result<()> {
        self.done.set((done, total));
        self.go_on()
    }

    /// Fails once the job is cancelled.
    pub fn go_on(&self) -> Result<()> {
        let (done, total) = self.done.get();
        self.progress.report(done, total)
    }

    pub fn unwritable(&self, cause: impl Into<io::Error>) -> ReinsError {
        let error = ReinsError::io(format_args!("write {}", self.path.display()), &cause.into());
        match error.code {
            ErrorCode::DiskFull => ReinsError::new(error.code, format!("There is no room for {}", self.path.display()))
                .hint("Free some space, or export to another disk."),
            _ => error,
        }
    }
}

fn write_file(job: &Job) -> Result<Exported> {
    // A link is followed, since renaming would replace the link itself.
    let path = job.path.canonicalize().or_else(|_| std::path::absolute(job.path)).map_err(|e| job.unwritable(e))?;
    if path.exists() && !path.is_file() {
        return Err(ReinsError::invalid(format!("{} is not a file", job.path.display())).hint("Name a file to write."));
    }
    let folder = path.parent().unwrap_or(&path);
    if !folder.is_dir() {
        return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", folder.display()))
            .hint("Make it, or export to another."));
    }
    let part = tempfile::Builder::new().prefix(".reins-export-").suffix(".part").tempfile_in(folder);
    let part = part.map_err(|error| job.unwritable(error))?;

    let mut file = BufWriter::with_capacity(256 << 10, part.as_file());
    let exported = match job.options.format {
        ExportFormat::Zip => zipping::write(job, &mut file)?,
        ExportFormat::Markdown => markdown::write(job, &mut file)?,
    };
    file.flush().map_err(|error| job.unwritable(error))?;
    drop(file);
    let bytes = part.as_file().sync_all().and_then(|()| part.as_file().metadata());
    let bytes = bytes.map_err(|error| job.unwritable(error))?.len();
    job.report(1, 1)?;
    reins_disk::replace(part, &path).map_err(|error| job.unwritable(error))?;
    let turns = job.family.iter().map(|log| log.session.turns).sum();
    Ok(Exported { sessions: job.family.len() as u32, turns, bytes, ..exported })
}
