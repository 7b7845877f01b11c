use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::HarnessId;

/// The contents of `settings.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: Theme,
    pub language: Language,
    pub harness: BTreeMap<HarnessId, HarnessSettings>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HarnessSettings {
    /// Where the executable of a harness in the catalog is, when Reins should not look for it.
    pub path: Option<String>,
    /// The program and arguments of an ACP agent that the user added.
    pub command: Option<Vec<String>>,
}

/// The settings that the window shows and changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Appearance {
    pub theme: Theme,
    pub language: Language,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    System,
    En,
    /// Simplified Chinese.
    Zh,
}
