//! Putting the rules and the memory hooks into harnesses' own files, so that they hold outside Reins.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::HarnessId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstallTarget {
    Rules,
    Hooks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstallAction {
    Install,
    /// Takes back the latest install or uninstall.
    Restore,
    Uninstall,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct InstallRequest {
    pub target: InstallTarget,
    pub action: InstallAction,
    /// With none, an install is for those on this machine, and the other actions are for all.
    pub harnesses: Vec<HarnessId>,
    /// For harnesses that read rules only in a project.
    pub cwd: Option<String>,
    pub dry_run: bool,
    pub force: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct InstallOutcome {
    pub changes: Vec<InstallChange>,
    /// What stops the change or, with `force`, what it overrode.
    pub obstacles: Vec<InstallFinding>,
    pub notes: Vec<InstallFinding>,
    /// The folder that holds each file as it was. None if nothing was written.
    pub backups: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct InstallChange {
    pub path: String,
    pub harnesses: Vec<HarnessId>,
    pub kind: InstallChangeKind,
    /// The changed lines alone, each after `+` or `-`, with secrets taken out.
    pub diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstallChangeKind {
    Create,
    Edit,
    Remove,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct InstallFinding {
    pub kind: InstallFindingKind,
    pub path: String,
    /// A path, a line or the system's own words.
    pub detail: Option<String>,
    /// Whether `force` gets past it.
    pub forcible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstallFindingKind {
    Edited,
    Foreign,
    Link,
    HardLink,
    ReadOnly,
    TooLarge,
    Unreadable,
    Unparsable,
    NotUtf8,
    NotStarted,
    Shared,
    Unapproved,
    Displaced,
}

impl InstallFindingKind {
    /// It follows the file's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Edited => "has a part of Reins's that was edited",
            Self::Foreign => "is in the place of Reins's file, and is not Reins's",
            Self::Link => "leads out of the allowed folder, through a link",
            Self::HardLink => "has a second name (a hard link), which would keep the old text",
            Self::ReadOnly => "is read-only",
            Self::TooLarge => "is, with the rules, longer than the harness reads",
            Self::Unreadable => "cannot be read",
            Self::Unparsable => "does not parse, and is left alone",
            Self::NotUtf8 => "is not UTF-8, so the harness may not understand it",
            Self::NotStarted => "does not exist until the harness has run once",
            Self::Shared => "keeps Reins's part for another harness",
            Self::Unapproved => "does not approve the hook, so the harness will ask you to",
            Self::Displaced => "has lines of yours, so it was not replaced with what was there before",
        }
    }
}

/// One login of one harness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct InstallPlace {
    pub harness: HarnessId,
    pub name: String,
    pub account: Option<String>,
    /// Whether its program or its folder is on this machine.
    pub present: bool,
    pub per_project: bool,
    /// Whether the whole file is Reins's, rather than a part of it.
    pub whole_file: bool,
    /// How much of the file the harness reads, such as `32768 bytes`.
    pub limit: Option<String>,
    /// Whether it can be given the memory hooks.
    pub hooks: bool,
    pub path: Option<String>,
    pub state: InstallState,
    pub findings: Vec<InstallFinding>,
    pub can_restore: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum InstallState {
    NotInstalled,
    Installed,
    /// Installing again would change something.
    Outdated,
    /// Something stands in the way of installing.
    Blocked,
    NeedsProject,
}
