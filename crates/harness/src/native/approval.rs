//! Codex passes over a hook, silently, until its settings hold a hash of it. Checked against 0.177.4's `hooks/list`.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::HookEvent;

/// What makes one hook run: `FIELD = hash` in the table `TABLE.key`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approval {
    pub key: String,
    pub hash: String,
}

impl Approval {
    pub const TABLE: [&str; 2] = ["hooks", "state"];
    pub const FIELD: &str = "trusted_hash";
    /// Beside the hash, once the user has switched the hook off or on.
    pub const SWITCH: &str = "enabled";

    /// Of a command at these indexes among the event's groups and the group's handlers.
    pub fn of(file: &Path, event: HookEvent, (group, handler): (usize, usize), command: &str, timeout: u32) -> Self {
        let mut label = String::new();
        for letter in event.name.chars() {
            if letter.is_ascii_uppercase() && !label.is_empty() {
                label.push('_');
            }
            label.push(letter.to_ascii_lowercase());
        }
        // The keys are in order, as Codex hashes them.
        let hook = json!({"async": false, "command": command, "timeout": timeout, "type": "command"});
        let mut identity = json!({"event_name": label, "hooks": [hook]});
        if let Some(matcher) = event.matcher {
            identity["matcher"] = matcher.into();
        }
        let digest = Sha256::digest(identity.to_string());
        Self { key: format!("{}:{label}:{group}:{handler}", file.display()), hash: format!("sha256:{digest:x}") }
    }
}
