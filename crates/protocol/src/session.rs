use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ContextUse, HarnessId, ItemView, Request, Seq, SessionId, Timestamp, Turn, TurnNumber, TurnStatus};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Session {
    pub id: SessionId,
    /// Empty until the first prompt.
    pub title: String,
    /// The project folder, where the harness runs.
    pub cwd: String,
    pub parent: Option<SessionId>,
    pub config: SessionConfig,
    pub state: SessionState,
    pub turns: TurnNumber,
    /// How the latest turn stands.
    pub last_status: Option<TurnStatus>,
    pub context: Option<ContextUse>,
    pub created_at: Timestamp,
    /// When a turn last began or ended.
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Idle,
    Running,
    /// A request waits for the user.
    Waiting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SessionConfig {
    pub harness: HarnessId,
    /// With none, the harness chooses.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub access: Access,
    /// Plan mode: the harness looks and proposes, and changes nothing.
    pub plan: bool,
}

impl SessionConfig {
    pub fn new(harness: HarnessId) -> Self {
        Self { harness, model: None, effort: None, access: Access::Ask, plan: false }
    }
}

/// Ordered from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// Nothing is written.
    ReadOnly,
    /// Edits, and commands that are not read-only, ask.
    #[default]
    Ask,
    /// Edits in the project pass; commands ask.
    Edits,
    /// Nothing asks.
    Full,
}

impl Access {
    pub const ALL: [Self; 4] = [Self::ReadOnly, Self::Ask, Self::Edits, Self::Full];

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Ask => "ask",
            Self::Edits => "edits",
            Self::Full => "full",
        }
    }
}

/// A stretch of a session's timeline, read at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SessionPage {
    pub session: Session,
    /// The last event that the page reflects. Subscribe after it.
    pub seq: Seq,
    /// Oldest first.
    pub items: Vec<ItemView>,
    /// Older items exist: ask again, before the first of these.
    pub more: bool,
    /// The turns of these items, oldest first.
    pub turns: Vec<Turn>,
    /// The requests that wait now.
    pub requests: Vec<Request>,
}

/// News about the whole home, for lists and sidebars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    /// A session was made, or its summary changed.
    Session { session: Box<Session> },
    /// A harness told of other models or commands.
    Options { harness: HarnessId },
    /// Settings, harnesses or projects changed, or news was missed: read the lists again.
    Reload,
}
