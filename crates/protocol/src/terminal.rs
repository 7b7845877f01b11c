use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HarnessId, SessionId};

/// Names a terminal. Each is random, so one that a page remembers from an earlier launch finds nothing.
pub type TerminalId = String;

/// What a terminal runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalProgram {
    /// The user's shell.
    Shell,
    /// The session's thread, in its harness's own interface. Reins starts no turn there until it exits.
    /// `accept_wider` lets it start although that interface cannot hold the session's access level or plan mode.
    Harness { session: SessionId, accept_wider: bool },
    /// The harness's command for signing in.
    Login { harness: HarnessId, account: Option<String> },
    /// The vendor's command that installs the harness.
    Install { harness: HarnessId },
    /// The vendor's command that updates the harness.
    Update { harness: HarnessId },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct TerminalInfo {
    pub id: TerminalId,
    /// The name of its program.
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalUpdate {
    /// The first update: recent output, to draw on a blank screen. Questions in it must not be answered again.
    Replay { base64: String, end: u64 },
    /// `end` counts all the bytes so far; give it to `terminal_acknowledge` once these are drawn.
    Output { base64: String, end: u64 },
    /// With no code, a signal ended the program.
    Exited { code: Option<i32> },
}
