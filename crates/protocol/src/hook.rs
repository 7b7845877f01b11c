use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ReinsError, SettingsProblem};

pub const DEFAULT_HOOK_SECONDS: u32 = 30;
pub const MAX_HOOK_SECONDS: u32 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum HookEvent {
    SessionStart,
    Prompt,
    Approval,
    ToolEnd,
    TurnEnd,
    Handoff,
    GateResult,
}

impl HookEvent {
    pub const ALL: [Self; 7] = [
        Self::SessionStart,
        Self::Prompt,
        Self::Approval,
        Self::ToolEnd,
        Self::TurnEnd,
        Self::Handoff,
        Self::GateResult,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "session_start",
            Self::Prompt => "prompt",
            Self::Approval => "approval",
            Self::ToolEnd => "tool_end",
            Self::TurnEnd => "turn_end",
            Self::Handoff => "handoff",
            Self::GateResult => "gate_result",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().replace(['-', ' '], "_");
        Self::ALL.into_iter().find(|event| event.name().eq_ignore_ascii_case(&name))
    }

    pub fn can_refuse(self) -> bool {
        matches!(self, Self::Prompt | Self::Approval | Self::Handoff | Self::GateResult)
    }

    pub fn has_tool(self) -> bool {
        matches!(self, Self::Approval | Self::ToolEnd)
    }
}

/// One of the user's commands, and when it runs. An empty list limits nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Hook {
    pub event: HookEvent,
    /// A line for the shell.
    pub command: String,
    /// In seconds.
    pub timeout: u32,
    /// It can refuse, and does so by failing too. Otherwise it only observes.
    pub guard: bool,
    pub enabled: bool,
    pub harnesses: Vec<String>,
    /// Folders, each with all that is below it.
    pub projects: Vec<String>,
    /// Kinds of call, such as `command`, or a harness's own names. One may end in `*`.
    pub tools: Vec<String>,
}

impl Hook {
    pub fn new(event: HookEvent, command: String) -> Self {
        let (harnesses, projects, tools) = Default::default();
        let (timeout, guard) = (DEFAULT_HOOK_SECONDS, event.can_refuse());
        Self { event, command, timeout, guard, enabled: true, harnesses, projects, tools }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct HookInfo {
    /// Empty if the file's hooks cannot be told apart.
    pub name: String,
    /// It is in the project's file, and not in the settings.
    pub in_project: bool,
    /// As far as it can be read. With none, not even its event is known.
    pub hook: Option<Hook>,
    /// With any, it does not run, and counts as having failed.
    pub mistakes: Vec<SettingsProblem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum HookChange {
    Save { name: String, hook: Hook, replace: bool },
    Remove { name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct HookTest {
    pub name: String,
    pub in_project: bool,
    /// Where it runs. With none, in its first project, or else in the user's home.
    pub cwd: Option<String>,
    /// The JSON for its stdin. With none, a sample of its event.
    pub input: Option<String>,
}

/// How a test went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct HookTrial {
    pub input: String,
    pub outcome: HookOutcome,
    /// Why it refused or failed.
    pub reason: Option<String>,
    pub context: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum HookOutcome {
    Passed,
    Refused,
    Failed,
}

impl ReinsError {
    /// What the caller is told when a guard has refused.
    pub fn refused_by_hook(reason: String) -> Self {
        Self::new(crate::ErrorCode::Hook, reason).hint("`reins hooks list` and the Automation page show your hooks.")
    }
}
