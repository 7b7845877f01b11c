use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ContextUse, HarnessId, ItemView, Queue, Request, Seq, SessionId, Timestamp, Turn, TurnNumber, TurnStatus};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Session {
    pub id: SessionId,
    /// Empty until the first prompt.
    pub title: String,
    /// Where the harness runs: the project's folder, or its counterpart in the worktree.
    pub cwd: String,
    pub worktree: Option<crate::Worktree>,
    /// The session whose subagent it is. A fork has an `origin` instead.
    pub parent: Option<SessionId>,
    #[specta(optional)]
    pub origin: Option<crate::Origin>,
    /// The comparison that it is part of.
    #[specta(optional)]
    pub comparison: Option<String>,
    pub config: SessionConfig,
    pub state: SessionState,
    pub turns: TurnNumber,
    /// How many undos can be redone. A new turn ends the chance.
    pub redoable: u32,
    /// None until its gate is set or run.
    pub gate: Option<crate::SessionGate>,
    /// The latest that has neither failed nor been undone.
    #[specta(optional)]
    pub handoff: Option<Box<crate::Handoff>>,
    /// None until it has a delegate, a member or a task.
    #[specta(optional)]
    pub team: Option<crate::TeamSummary>,
    /// Set if it is a run of a workflow.
    #[specta(optional)]
    pub workflow: Option<crate::WorkflowSummary>,
    /// How the latest turn stands.
    pub last_status: Option<TurnStatus>,
    pub context: Option<ContextUse>,
    /// How many prompts are in its queue.
    pub queued: u32,
    pub queue_paused: bool,
    pub pinned: bool,
    pub archived: bool,
    /// A turn has completed or failed since the user last looked.
    pub unread: bool,
    /// It can be restored for [`RESTORE_DAYS`] after this.
    pub deleted_at: Option<Timestamp>,
    pub created_at: Timestamp,
    /// When a turn last began or ended.
    pub updated_at: Timestamp,
}

impl Session {
    /// Its members or delegates are at work, though it may be idle itself.
    pub fn team_is_active(&self) -> bool {
        self.team.is_some_and(|team| team.active)
    }

    /// One in the bin can be read, and does nothing.
    pub fn unless_deleted(self) -> crate::Result<Self> {
        match self.deleted_at {
            Some(_) => Err(crate::ReinsError::new(crate::ErrorCode::NotFound, "This session was deleted")
                .hint(format!("Bring it back with `reins session restore {}`.", self.id))),
            None => Ok(self),
        }
    }
}

pub const RESTORE_DAYS: i64 = 7;

/// Sessions that were deleted before this time can no longer be restored.
pub fn restore_horizon() -> Timestamp {
    crate::now() - RESTORE_DAYS * 24 * 60 * 60 * 1000
}

/// The first line of some text, short enough for a title.
pub fn title_of(text: &str) -> String {
    const CHARS: usize = 80;
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let title = line.chars().map(|c| if c.is_control() { ' ' } else { c }).take(CHARS);
    title.chain(line.chars().nth(CHARS).map(|_| '…')).collect()
}

/// Something that the user switches on or off for a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Pinned,
    /// A new turn takes it out of the archive.
    Archived,
    Unread,
    /// Deleting also stops it.
    Deleted,
}

/// Which sessions a list holds. Only `deleted` holds deleted ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    /// All but the archived.
    Current,
    Pinned,
    /// Those with a request that waits and, unless archived, those that are unread, or whose queue or team
    /// waits for the user.
    Attention,
    /// Those with a turn running, a request that waits, or a team or workflow at work.
    Busy,
    Archived,
    Deleted,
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
    /// The name of one of the harness's accounts. With none, it uses the login that it has outside Reins.
    pub account: Option<String>,
    /// With none, the harness chooses.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub access: Access,
    /// Plan mode: the harness looks and proposes, and changes nothing.
    pub plan: bool,
}

impl SessionConfig {
    pub fn new(harness: HarnessId) -> Self {
        Self { harness, account: None, model: None, effort: None, access: Access::Ask, plan: false }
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
    /// Newer items exist: ask again, from just after the last of these.
    pub later: bool,
    /// The turns of these items, oldest first.
    pub turns: Vec<Turn>,
    /// The requests that wait now.
    pub requests: Vec<Request>,
    pub queue: Queue,
}

/// News about the whole home, for lists and sidebars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Change {
    /// A session was made, or its summary changed.
    Session { session: Box<Session> },
    /// A harness told of other models or commands.
    Options { harness: HarnessId },
    /// A harness told of an account's rate limits.
    Limits,
    /// A long task changed, or its gate began or ended.
    Ledger,
    /// Reins changed an entry of memory, or its inbox.
    Memory,
    /// A schedule changed, or a run of one began or ended.
    Schedules,
    /// These sessions are being erased: forget all that is kept about them.
    Erased { sessions: Vec<SessionId> },
    /// The database was set aside, or another has taken its place: nothing that was read before holds.
    Replaced { restored: bool },
    /// Settings, harnesses or projects changed, or news was missed: read the lists again.
    Reload,
}
