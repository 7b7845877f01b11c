//! What Reins remembers for every harness: entries, the proposals that wait to become entries, and their upkeep.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HarnessId, SessionId};

pub const PROFILE_ENTRIES: usize = 32;
pub const PROFILE_CHARACTERS: usize = 1375;
pub const NOTES_CHARACTERS: usize = 2200;
/// How much of a project's memory a new thread is given.
pub const INDEX_CHARACTERS: usize = 4000;
/// Of one entry, with its details.
pub const MEMORY_ENTRY_CHARACTERS: usize = 2000;

/// `[memory]` in the settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MemorySettings {
    pub mode: MemoryMode,
    /// Nothing is proposed or learned for the profile.
    pub pause_profile: bool,
    /// The `small` model distils a session every 10 turns.
    pub distil_with_model: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryMode {
    /// Threads are given nothing, and nothing is proposed.
    Off,
    /// Proposals wait in the inbox.
    #[default]
    Ask,
    /// Proposals are saved, unless they may come from a tool's output or a web page.
    Auto,
}

impl MemoryMode {
    pub const ALL: [Self; 3] = [Self::Off, Self::Ask, Self::Auto];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Ask => "ask",
            Self::Auto => "auto",
        }
    }
}

/// The first two hold everywhere, and the rest in one project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryKind {
    /// About the user.
    Profile,
    /// A general note.
    Note,
    Constraint,
    #[default]
    Decision,
    Pitfall,
    Command,
    Link,
    /// The user's own words.
    Quote,
    Episode,
    /// A working note.
    Working,
    Evidence,
}

impl MemoryKind {
    pub const ALL: [Self; 11] = [
        Self::Profile,
        Self::Note,
        Self::Constraint,
        Self::Decision,
        Self::Pitfall,
        Self::Command,
        Self::Link,
        Self::Quote,
        Self::Episode,
        Self::Working,
        Self::Evidence,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Note => "note",
            Self::Constraint => "constraint",
            Self::Decision => "decision",
            Self::Pitfall => "pitfall",
            Self::Command => "command",
            Self::Link => "link",
            Self::Quote => "quote",
            Self::Episode => "episode",
            Self::Working => "working",
            Self::Evidence => "evidence",
        }
    }

    /// In any letter case, and in the plural too.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().trim_end_matches(['s', 'S']);
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }

    pub fn is_general(self) -> bool {
        matches!(self, Self::Profile | Self::Note)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryState {
    #[default]
    Active,
    Blocked,
    Complete,
    Superseded,
    Archived,
}

impl MemoryState {
    pub const ALL: [Self; 5] = [Self::Active, Self::Blocked, Self::Complete, Self::Superseded, Self::Archived];

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Blocked => "blocked",
            Self::Complete => "complete",
            Self::Superseded => "superseded",
            Self::Archived => "archived",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Whether new threads are given such an entry. The others are found only by a search.
    pub fn is_current(self) -> bool {
        matches!(self, Self::Active | Self::Blocked)
    }
}

/// What an entry says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MemoryDraft {
    pub kind: MemoryKind,
    pub text: String,
    /// The reason for it or, for a link, why to read it.
    pub why: Option<String>,
    /// When it applies, or when to read the link.
    pub when: Option<String>,
    /// What whoever takes over from an episode should know.
    pub handoff: Option<String>,
    /// The id of the entry that it supersedes.
    pub replaces: Option<String>,
}

impl MemoryDraft {
    pub fn new(kind: MemoryKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryOrigin {
    /// Added in the window or the CLI, or written into the file.
    #[default]
    User,
    /// Proposed by a harness's tool.
    Harness,
    /// Distilled from a log by local rules.
    Log,
    /// Distilled from a log by the `small` model.
    Model,
    /// From a harness that ran outside Reins.
    Hook,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MemorySource {
    pub origin: MemoryOrigin,
    pub harness: Option<HarnessId>,
    pub session: Option<SessionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemoryEntry {
    pub id: String,
    pub content: MemoryDraft,
    pub state: MemoryState,
    pub source: MemorySource,
    /// It was saved in auto mode, and the user has not edited it in Reins.
    pub automatic: bool,
    /// When it was last saved or confirmed, as `2026-01-31`. A bare bullet has none.
    pub date: Option<String>,
    pub path: String,
    /// From 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemoryProposal {
    pub id: String,
    pub content: MemoryDraft,
    pub source: MemorySource,
    /// The project's folder. The profile and general notes have none.
    pub project: Option<String>,
    /// It may come from a tool's output or a web page.
    pub untrusted: bool,
    /// Accepting adds it to this file, a path within `project`, and not to memory.
    pub promote_to: Option<String>,
    pub date: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemoryView {
    /// The folder that holds all memory.
    pub folder: String,
    /// The main folder of the project that was asked for.
    pub project: Option<String>,
    /// The folder that holds that project's files, once it has any.
    pub project_folder: Option<String>,
    /// Of every project that has memory.
    pub projects: Vec<String>,
    /// The profile's, the general notes' and the project's, in every state.
    pub entries: Vec<MemoryEntry>,
    /// Of every project, newest first.
    pub inbox: Vec<MemoryProposal>,
    pub findings: Vec<MemoryFinding>,
    pub usage: MemoryUsage,
    /// What a new thread is given, unless memory is off.
    pub given: Option<String>,
}

/// What the active and blocked entries take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct MemoryUsage {
    pub profile_entries: u32,
    pub profile_characters: u32,
    pub notes_characters: u32,
    pub index_characters: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemoryFinding {
    pub kind: MemoryFindingKind,
    pub entry: Option<String>,
    pub path: String,
    /// In English.
    pub detail: String,
    /// `maintain` puts it right.
    pub fixable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryFindingKind {
    /// The file does not parse. It has been backed up, and is neither read nor written.
    Broken,
    Unindexed,
    Stale,
    Duplicated,
    Circular,
    /// A hand edit went past a limit, so threads get only a part.
    OverLimit,
    /// A hand edit holds a secret, which threads are not given.
    Secret,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MemoryChange {
    Add {
        content: MemoryDraft,
    },
    /// The kind stays.
    Edit {
        id: String,
        content: MemoryDraft,
    },
    SetState {
        id: String,
        state: MemoryState,
    },
    Forget {
        id: String,
    },
    /// With `content`, as the user edited it.
    Accept {
        id: String,
        content: Option<MemoryDraft>,
    },
    Reject {
        id: String,
    },
    /// Proposes an entry for the project's own docs. With no file, `docs/` and the name of the entry's own.
    Promote {
        id: String,
        to: Option<String>,
    },
    /// Puts right the findings that are `fixable`.
    Maintain,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct MemoryOutcome {
    pub status: MemoryStatus,
    /// Of the entry or proposal.
    pub id: Option<String>,
    /// The file that was written or, for a promotion, will be.
    pub path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MemoryStatus {
    Saved,
    /// It waits in the inbox.
    Proposed,
    /// An entry or proposal already says so.
    Merged,
    /// The user has rejected or forgotten it, now or before.
    Rejected,
    Forgotten,
    /// Memory is off, or learning about the user is paused.
    Ignored,
    Maintained,
}
