use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

pub type Result<T, E = ReinsError> = std::result::Result<T, E>;

/// Why a command was not carried out. The window, the CLI and scripts all get this one shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ReinsError {
    pub code: ErrorCode,
    /// The cause, in English.
    pub message: String,
    /// The next step, in English.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The command line is wrong.
    Usage,
    /// A value is malformed or past a limit.
    Invalid,
    NotFound,
    /// Something else has this name, and would be replaced.
    Exists,
    /// A file that an install would change holds something that is not ours to replace.
    InTheWay,
    /// A server or folder did not give what it was asked for.
    Download,
    NotInstalled,
    /// The harness cannot do this.
    Unsupported,
    /// The harness cannot enforce this access level.
    AccessUnsupported,
    /// The project's files name commands that the user has not trusted.
    Untrusted,
    /// A harness asked for something that only the user may change.
    InsideSession,
    /// A turn is running.
    Busy,
    /// The session is being continued in its harness's own terminal interface.
    InTerminal,
    /// The turn or request is already over.
    TooLate,
    /// A worktree could not be made, set up or removed, or is not as it was left.
    Worktree,
    /// The harness failed outside a turn.
    Harness,
    /// A provider of models failed outside a turn.
    Provider,
    /// The OS keyring is absent or locked, or lacks a key.
    Keyring,
    /// git or `gh` failed or refused; the message quotes it.
    Git,
    /// Two branches changed the same lines.
    MergeConflict,
    /// A required gate has not passed, or cannot be read.
    Gate,
    /// A plugin is off, failed or was stopped.
    Plugin,
    /// One of the user's guards refused, or failed.
    Hook,
    /// The settings file has a mistake.
    Settings,
    /// The folder holds too many files for a snapshot.
    TooManyFiles,
    /// The snapshot was pruned, or cannot be read.
    SnapshotGone,
    DiskFull,
    /// The disk is mounted so that nothing can be written to it.
    ReadOnly,
    /// The folder that a session works in was moved or deleted, or its disk is not mounted.
    FolderGone,
    DatabaseLocked,
    /// The data was written by a newer Reins.
    DatabaseTooNew,
    /// The database is set aside, and nothing that needs it works until a backup is restored or an empty one begun.
    DatabaseDamaged,
    /// Other upkeep of the home is under way, or another process keeps this one from it.
    StorageBusy,
    Storage,
    /// The kernel, or the process that runs the session, cannot be reached.
    Disconnected,
    /// The process that runs the session took the command and never answered, so it may have been carried out.
    Unconfirmed,
    Internal,
}

impl ReinsError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, cause.to_string()).hint("This is a fault in Reins. Please report it.")
    }

    /// An error from the file system, met while `doing` something such as "write settings.toml".
    pub fn io(doing: impl fmt::Display, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match cause.kind() {
            // It may be a project's disk, and not the home's.
            StorageFull | QuotaExceeded => {
                Self { message: format!("Could not {doing}: the disk is full"), ..Self::disk_full() }
            }
            ReadOnlyFilesystem => Self::read_only(doing),
            _ => Self::new(ErrorCode::Storage, format!("Could not {doing}: {cause}"))
                .hint("Check that the path exists and that you may use it."),
        }
    }

    pub fn read_only(doing: impl fmt::Display) -> Self {
        Self::new(ErrorCode::ReadOnly, format!("Could not {doing}: it is read-only"))
            .hint("Make it writable and try again. What was already saved is safe.")
    }

    pub fn disk_full() -> Self {
        Self::new(ErrorCode::DiskFull, "The disk that holds Reins's data is full")
            .hint("Free some space and try again. What was already saved is safe.")
    }
}

impl fmt::Display for ReinsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}. {hint}", self.message.trim_end_matches('.')),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for ReinsError {}
