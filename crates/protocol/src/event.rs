use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Answer, ContextUse, Failure, HarnessId, Item, ItemId, Mark, Queue, Request, RequestId, Seq, SessionConfig,
    SessionId, Timestamp, TurnNumber, TurnStatus, Usage,
};

/// The format of the events that this build writes. It is stored beside each one.
pub const EVENT_VERSION: u32 = 1;

/// One entry of a session's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Created {
        cwd: String,
        parent: Option<SessionId>,
        config: SessionConfig,
    },
    /// It follows `Created` in a session that is isolated, and comes again if the session takes up another branch.
    Worktree {
        worktree: Box<crate::Worktree>,
    },
    /// All before it is a copy from another session's log.
    Forked {
        origin: crate::Origin,
    },
    /// The session is one of several that were given the same prompt.
    Compared {
        comparison: String,
    },
    Configured {
        config: SessionConfig,
    },
    Titled {
        title: String,
    },
    Marked {
        mark: Mark,
        on: bool,
    },
    /// The whole queue, as it now stands.
    Queue {
        queue: Queue,
    },
    /// The harness's own id for its conversation, which a later process resumes. The session's other threads miss
    /// the latest turn, and all after it.
    ThreadOpened {
        harness: HarnessId,
        account: Option<String>,
        thread: String,
    },
    /// It replaces an earlier one about the same thread.
    Instructed {
        instructions: Box<crate::GivenInstructions>,
    },
    TurnStarted {
        turn: TurnNumber,
        harness: HarnessId,
        account: Option<String>,
        unprompted: bool,
    },
    /// Adds an item, or replaces all of it but its text.
    Item {
        item: Box<Item>,
    },
    /// Keeps the first `offset` UTF-16 code units of the item's text and adds `text`. So it is harmless to get
    /// the same words twice, once as live deltas and once joined from the log.
    Text {
        item: ItemId,
        offset: u32,
        text: String,
    },
    /// The harness took the item back, as it does when it retries.
    Retracted {
        item: ItemId,
    },
    RequestOpened {
        request: Box<Request>,
    },
    /// With no answer, the request was withdrawn.
    RequestSettled {
        request: RequestId,
        answer: Option<Answer>,
    },
    /// Adds to what the turn has used.
    Used {
        turn: TurnNumber,
        /// None if neither the user nor the harness has named it.
        model: Option<String>,
        usage: Usage,
    },
    Context {
        context: ContextUse,
    },
    /// All that is known of the files around a turn, as it now stands.
    Snapshots {
        turn: TurnNumber,
        snapshots: crate::TurnSnapshots,
    },
    /// Where the harness can fork this thread so that the fork ends with this turn.
    ThreadPoint {
        turn: TurnNumber,
        thread: String,
        point: String,
    },
    /// An undo, or a redo. The events of its turns stay in the log.
    Undo {
        marker: Box<crate::UndoMarker>,
    },
    /// With no setting, the session follows its project again.
    GateSet {
        setting: Option<Box<crate::GateSetting>>,
    },
    /// The start of a run of the gate, or its end.
    GateRan {
        run: Box<crate::GateRun>,
    },
    /// The start of a review of the session's plan, its end, or the user's override.
    PlanReviewed {
        review: Box<crate::PlanReview>,
    },
    /// A packet that was sent, or is kept for later. It replaces a kept one with the same id.
    Checkpoint {
        checkpoint: Box<crate::Checkpoint>,
    },
    /// A kept checkpoint was used up or discarded.
    CheckpointDropped {
        id: String,
    },
    /// It follows the start of the receiver's first turn.
    HandedOff {
        handoff: Box<crate::Handoff>,
    },
    /// It comes before that turn's end. If the handoff was not taken, the turn leaves the conversation.
    HandoffSettled {
        turn: TurnNumber,
        taken: bool,
    },
    /// One step of the session's task graph. The log is not folded to list sessions, so the summary comes with it.
    Team {
        change: Box<crate::TeamChange>,
        summary: crate::TeamSummary,
    },
    /// One step in a run of a workflow.
    Workflow {
        change: Box<crate::WorkflowChange>,
    },
    TurnEnded {
        turn: TurnNumber,
        status: TurnStatus,
        failure: Option<Failure>,
    },
}

/// An event on its way to a subscriber.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Update {
    /// Its number in the log. A live delta has none, as it is saved later, joined with its neighbours; nor has
    /// an event that could not be saved yet.
    pub seq: Option<Seq>,
    pub at: Timestamp,
    pub event: Event,
}

/// The length of text in the units of [`Event::Text`], which are those of a JavaScript string.
pub fn text_units(text: &str) -> u32 {
    let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    u32::try_from(units).unwrap_or(u32::MAX)
}
