//! Skills: folders with a `SKILL.md`, which harnesses load when a task calls for one.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::HarnessId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SkillScope {
    Project,
    Global,
}

/// In every state but the first, a skill is in the holding folder, and enabling brings it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SkillState {
    Enabled,
    Disabled,
    Removed,
    /// Another took its place.
    Replaced,
}

/// All the copies, in one scope, that have the same name and `SKILL.md`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Skill {
    /// Tells it from others of its name. It changes with the state.
    pub id: String,
    pub name: String,
    pub description: String,
    pub scope: SkillScope,
    pub state: SkillState,
    /// Those that get it, or would if it were enabled.
    pub harnesses: Vec<HarnessId>,
    pub places: Vec<SkillPlace>,
    /// The link to a folder of skills that it lies in. Only the link can be moved, by this name.
    pub pack: Option<String>,
    pub clashes: Vec<SkillClash>,
    /// Why a harness may not load it, in English.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillPlace {
    pub path: String,
    /// Where it leads, if it is a link.
    pub link: Option<String>,
    pub harnesses: Vec<HarnessId>,
}

/// A different skill of the same name. The lists are empty if no harness reads both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillClash {
    /// Of the other.
    pub path: String,
    /// These use this one.
    pub wins: Vec<HarnessId>,
    /// These use the other.
    pub loses: Vec<HarnessId>,
    /// These offer both, or are not known to prefer one.
    pub undecided: Vec<HarnessId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillHarness {
    pub id: HarnessId,
    pub name: String,
    /// It is installed, or has a home folder. "All harnesses" means these.
    pub present: bool,
    /// It reads a project's skills too.
    pub in_projects: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillList {
    pub skills: Vec<Skill>,
    pub harnesses: Vec<SkillHarness>,
    /// About folders that could not be read in full, in English.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillDetail {
    pub skill: Skill,
    /// Its `SKILL.md`, without the front matter.
    pub body: String,
    /// Its other files, up to a limit.
    pub files: Vec<String>,
}

/// `skill` is a name or an id. No `harnesses` means all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SkillChange {
    /// From a `SKILL.md`, a folder, a zip or a git URL.
    Add {
        source: String,
        harnesses: Vec<HarnessId>,
        replace: bool,
    },
    Disable {
        skill: String,
        harnesses: Vec<HarnessId>,
    },
    /// Brings back one that was disabled, removed or replaced.
    Enable {
        skill: String,
        harnesses: Vec<HarnessId>,
        replace: bool,
    },
    Remove {
        skill: String,
        harnesses: Vec<HarnessId>,
    },
    /// Deletes one that was removed or replaced, for good.
    Purge {
        skill: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SkillOutcome {
    /// As they are now.
    pub skills: Vec<Skill>,
    /// False if all was already as asked.
    pub changed: bool,
    /// What was done beyond what was asked, in English.
    pub notes: Vec<String>,
}

/// What the built-in harness knows of a skill before it loads it.
#[derive(Clone, Debug, PartialEq)]
pub struct OfferedSkill {
    pub name: String,
    pub description: String,
    /// Its real path.
    pub folder: std::path::PathBuf,
    /// Its `SKILL.md`, as that is spelled.
    pub manifest: std::path::PathBuf,
    /// The model is not told of it, and loads it only if the user names it.
    pub on_request: bool,
}
