use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Blob, ItemId, ItemKind, ItemView, ReinsError, SessionId};

/// What the user sends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Prompt {
    /// All that was typed, with each chip written out as the harness should read it.
    pub text: String,
    pub images: Vec<Image>,
    pub pastes: Vec<Paste>,
    pub chips: Vec<Chip>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Image {
    pub name: String,
    pub media_type: String,
    pub blob: Blob,
}

/// A long paste. The harness gets it after the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Paste {
    /// Its first words.
    pub name: String,
    pub lines: u32,
    pub blob: Blob,
}

/// A stretch of a prompt's text, in UTF-16 units, that is drawn and deleted as one thing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Chip {
    pub start: u32,
    pub end: u32,
    pub label: String,
    pub source: ChipSource,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChipSource {
    File {
        path: String,
    },
    Command,
    /// Words from an item of the same session.
    Quote {
        item: ItemId,
    },
    Terminal,
    /// Comments from the review tab.
    Review,
    /// Another session. The harness gets its latest page, and may read the rest.
    Session {
        session: SessionId,
    },
    /// A harness that this session may hand work to, from now on.
    Harness {
        harness: crate::HarnessId,
    },
    /// What a chat site answered.
    Answer,
    /// The prompt is not the user's: the session's team sent it.
    Team {
        delivery: crate::DeliveryId,
        from: crate::Party,
        task: Option<crate::TaskId>,
    },
}

impl ItemKind {
    /// It is a prompt that the session's team sent, which must not pass for the user's words.
    pub fn is_from_team(&self) -> bool {
        let is_teams = |chip: &Chip| matches!(chip.source, ChipSource::Team { .. });
        matches!(self, Self::Prompt { chips, .. } if chips.iter().any(is_teams))
    }
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

impl Prompt {
    /// The item that shows it in a timeline, whose text is the prompt's.
    pub fn item_kind(&self, steer: bool) -> ItemKind {
        ItemKind::Prompt { images: self.images.clone(), pastes: self.pastes.clone(), chips: self.chips.clone(), steer }
    }

    /// The team's delivery that it is, unless it is the user's.
    pub fn delivery(&self) -> Option<crate::DeliveryId> {
        self.chips.iter().find_map(|chip| match chip.source {
            ChipSource::Team { delivery, .. } => Some(delivery),
            _ => None,
        })
    }

    pub fn from_item(ItemView { item, text }: ItemView) -> Option<Self> {
        let ItemKind::Prompt { images, pastes, chips, .. } = item.kind else { return None };
        Some(Self { text, images, pastes, chips })
    }
}

/// Prompts that wait for their turn. The first is sent whenever the session is idle and the queue is not paused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Queue {
    pub prompts: Vec<QueuedPrompt>,
    /// An empty queue is never paused.
    pub paused: Option<Pause>,
}

impl Queue {
    /// It will start a turn without the user doing anything more than finishing an edit.
    pub fn is_draining(&self) -> bool {
        !self.prompts.is_empty() && self.paused.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct QueuedPrompt {
    pub id: String,
    pub prompt: Prompt,
    /// It keeps its place, and the queue waits when it comes to it.
    pub editing: bool,
}

/// Why a queue waits for Resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Pause {
    Stopped,
    Failed,
    /// The process that ran the session has ended.
    Restarted,
    /// Turns were undone or redone, so the prompts may no longer fit.
    Undone,
    /// The next prompt could not be sent.
    Refused {
        error: ReinsError,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum QueueChange {
    Add {
        prompt: Prompt,
    },
    BeginEdit {
        id: String,
    },
    /// With no prompt, the edit is dropped.
    EndEdit {
        id: String,
        prompt: Option<Prompt>,
    },
    Remove {
        id: String,
    },
    /// `to` is its new index.
    Move {
        id: String,
        to: u32,
    },
    /// Stops the running turn, if there is one, and sends this prompt next. The rest follow.
    SendNow {
        id: String,
    },
    Resume,
}
