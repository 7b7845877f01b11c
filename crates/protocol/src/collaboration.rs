//! Whether harnesses may work together, and the roles that they take.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{HarnessId, SettingsProblem};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Collaboration {
    /// Delegation, review loops and teams.
    pub enabled: bool,
    /// It counts only while `enabled`.
    pub teams: bool,
    /// By the role's name, in lower case.
    pub roles: BTreeMap<String, RoleDefault>,
}

impl Default for Collaboration {
    fn default() -> Self {
        Self { enabled: true, teams: true, roles: BTreeMap::new() }
    }
}

impl Collaboration {
    pub fn teams_on(&self) -> bool {
        self.enabled && self.teams
    }

    pub fn role(&self, name: &str) -> RoleDefault {
        self.roles.get(&name.trim().to_lowercase()).cloned().unwrap_or_default()
    }
}

/// Who takes a role when nobody is named.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct RoleDefault {
    pub harness: Option<HarnessId>,
    /// One of that harness's.
    pub model: Option<String>,
}

/// A template for a member of a team.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Role {
    /// Its file's name, in lower case and without `.md`.
    pub name: String,
    pub description: String,
    pub read_only: bool,
    /// What the member is told before its first task.
    pub instructions: String,
    /// The whole file, for editing.
    pub text: String,
    /// None for a built-in role that has not been edited.
    pub path: Option<String>,
    pub built_in: bool,
    /// With one, the role cannot be used.
    pub problem: Option<SettingsProblem>,
}
