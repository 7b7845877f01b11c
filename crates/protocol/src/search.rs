use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ItemId, Session, Timestamp, TurnNumber};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SearchHit {
    pub session: Session,
    /// With none, the hit is in the title.
    pub item: Option<ItemId>,
    pub at: Timestamp,
    pub snippet: Snippet,
}

/// One line of text around a match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Snippet {
    pub before: String,
    pub matched: String,
    pub after: String,
}

/// An item that holds the words looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct FindHit {
    pub item: ItemId,
    pub count: u32,
}

/// A prompt, as a place to jump to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct OutlineEntry {
    pub item: ItemId,
    pub turn: TurnNumber,
    pub title: String,
}
