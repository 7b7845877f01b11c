//! How a feature looks at what passes through a session, and holds some of it back.

use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::{HandoffMode, ItemStatus, Notice, SessionConfig, ToolCall, TurnStatus};

use crate::HookedTurn;

/// It comes with a turn's [`ThreadPlan`](crate::ThreadPlan), and holds until the next. A session's moments are judged
/// one at a time and in order, apart from the actor. A stop drops them.
pub trait Screen: Send + Sync {
    /// Must return at once. What it does not heed passes with no delay.
    fn heeds(&self, turn: &HookedTurn, moment: &Moment) -> bool;

    fn judge(self: Arc<Self>, turn: HookedTurn, moment: Moment) -> BoxFuture<'static, Ruling>;

    /// What the model is to hear with the prompt that goes out now. The actor waits for it, so it must be quick.
    fn take_preface(self: Arc<Self>, turn: HookedTurn) -> BoxFuture<'static, Option<String>>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    /// Before it is in the log. The text holds what was pasted.
    Prompt { text: String, steer: bool },
    /// Before anything has changed. The prompt may be empty.
    Handoff { to: SessionConfig, mode: HandoffMode, prompt: String },
    /// Before it is in the log, and so before anyone or any grant can answer it.
    Approval { call: ToolCall, reason: Option<String> },
    /// With the end of its output.
    ToolEnded { call: ToolCall, status: ItemStatus, output: String },
    /// The harness is done, and the hooks of the turn's end wait for this.
    TurnEnded { status: TurnStatus },
}

/// It has no way to grant anything: what is not refused goes on as it would have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ruling {
    /// For the timeline.
    pub notices: Vec<(Notice, String)>,
    /// The end of a tool or turn cannot be refused.
    pub refusal: Option<String>,
}
