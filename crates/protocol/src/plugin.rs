//! Plugins: WebAssembly modules that add tools, slash commands and listeners.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{SessionId, SlashCommand};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    /// Where its files are kept.
    pub folder: String,
    pub state: PluginState,
    pub permissions: PluginPermissions,
    /// What it asks for beyond an earlier approval. There is none before the first.
    pub added: Option<PluginPermissions>,
    /// Named as a harness calls them.
    pub tools: Vec<PluginTool>,
    /// Each is named `PLUGIN:COMMAND`.
    pub commands: Vec<SlashCommand>,
    /// Why it is broken, or else why its listener last failed.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PluginState {
    Enabled,
    Disabled,
    /// It is new, or asks for more than was approved.
    NeedsApproval,
    /// Its files cannot be used.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginTool {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginPermissions {
    /// Folders: `project`, `~`, a path below either, or an absolute one.
    pub read: Vec<String>,
    /// It may read these too.
    pub write: Vec<String>,
    pub hosts: Vec<String>,
    pub sessions: PluginSessions,
    /// A listener runs unasked, so listening is a permission too.
    pub events: Vec<PluginEvent>,
}

/// Which sessions a plugin may read, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PluginSessions {
    #[default]
    None,
    Calling,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum PluginEvent {
    SessionStarted,
    TurnStarted,
    /// A turn has begun to wait for the user.
    TurnWaiting,
    TurnEnded,
}

impl PluginEvent {
    pub const ALL: [Self; 4] = [Self::SessionStarted, Self::TurnStarted, Self::TurnWaiting, Self::TurnEnded];

    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStarted => "session_started",
            Self::TurnStarted => "turn_started",
            Self::TurnWaiting => "turn_waiting",
            Self::TurnEnded => "turn_ended",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PluginAction {
    /// `path` is a folder with `plugin.toml` and `plugin.wasm`, or either file.
    Add {
        path: String,
        replace: bool,
    },
    /// Approves and enables. It repeats the permissions, so that only what was shown is approved.
    Approve {
        name: String,
        permissions: PluginPermissions,
    },
    Enable {
        name: String,
    },
    Disable {
        name: String,
    },
    Remove {
        name: String,
    },
}

/// A call that the user makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PluginRun {
    /// `PLUGIN:NAME`, of a command or a tool.
    pub name: String,
    /// A command's words, or a tool's JSON.
    pub arguments: String,
    /// The project. A session brings its own.
    pub cwd: Option<String>,
    pub session: Option<SessionId>,
}
