//! What the built-in harness may do.

use serde::{Deserialize, Serialize};
use specta::Type;

/// Rules such as `bash(git status*)`. They hold in every project. Deny wins over ask, and ask over allow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PermissionSettings {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}
