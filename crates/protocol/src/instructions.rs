//! The rules and memory that Reins gives each new thread.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HarnessId, TurnNumber};

/// The tag around the text, by which an import tells it from the user's words.
pub const INSTRUCTIONS_TAG: &str = "reins-instructions";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstructionRoute {
    /// After the harness's own system prompt, in each of the thread's processes.
    SystemPrompt,
    /// In the conversation, before the first prompt.
    #[default]
    FirstPrompt,
}

/// What one thread was given. It keeps this text for good, and so does a fork of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GivenInstructions {
    pub harness: HarnessId,
    /// The harness's own id for the thread.
    pub thread: String,
    pub turn: TurnNumber,
    pub route: InstructionRoute,
    /// Empty if there was nothing to give.
    pub text: String,
    /// The harness has since replaced the conversation with a summary, so the next prompt brings the text again.
    pub summarised: bool,
}
