//! What is particular to one ACP harness.

use std::path::Path;

use reins_process::Launch;
use reins_protocol::{SessionConfig, ToolCall};
use serde_json::Value;

use super::tool::{Outcome, Tool};
use crate::drivers::access::Verdict;

/// Wherever a method gives none, the protocol's own meaning holds.
pub trait Profile: Sync {
    /// Adds arguments and variables.
    fn prepare(&self, _launch: &mut Launch) {}

    /// A cancel in the middle of a tool call leaves the conversation whole, so it may be used to get a word in.
    fn survives_cancel(&self) -> bool {
        false
    }

    /// Reads a call that the standard fields describe badly.
    fn describe(&self, _tool: &Tool) -> Option<ToolCall> {
        None
    }

    /// Reads a call's `rawOutput`.
    fn outcome(&self, _raw_output: &Value) -> Option<Outcome> {
        None
    }

    /// Overrules the access level's usual verdict, for a call that is known to be safer or less safe than it looks.
    fn verdict(&self, _tool: &Tool, _config: &SessionConfig, _project: &Path) -> Option<Verdict> {
        None
    }
}

/// An agent that is known only to speak the protocol.
pub struct Standard;

impl Profile for Standard {}
