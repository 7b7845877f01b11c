//! Distilling logs into proposals for memory.

use serde::{Deserialize, Serialize};
use specta::Type;

/// What one round of distilling came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Distilled {
    /// How many were read for the first time, those outside Reins too.
    pub turns: u32,
    pub proposed: u32,
    /// In auto mode.
    pub saved: u32,
    /// It stopped at a limit, and another round goes on from there.
    pub more: bool,
    /// Why the `small` model gave nothing, in English.
    pub model_problem: Option<String>,
}
