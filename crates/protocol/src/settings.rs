use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Access, AgentSettings, Collaboration, HarnessId, McpServer, PermissionSettings, ProviderSettings};

pub const TEXT_SIZES: RangeInclusive<u8> = 12..=20;

/// The contents of `settings.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Settings {
    pub theme: Theme,
    /// The id of the skin that is worn. With none, the stock look.
    pub skin: Option<String>,
    /// Of body text, in pixels.
    pub text_size: u8,
    pub language: Language,
    /// Keeps the machine from sleeping while a turn runs.
    pub keep_awake: bool,
    /// The window and `reins serve` back the home up once a day.
    pub automatic_backups: bool,
    /// Threads are given Reins's own rules and documents. The user's hold either way.
    pub default_rules: bool,
    /// The command line of the user's editor.
    pub editor: Option<String>,
    /// The addresses of the sites that a session can be taken to. There is one at least, and the first is the default.
    pub chat_sites: Vec<String>,
    pub defaults: Defaults,
    pub notifications: Notifications,
    pub proxy: ProxySettings,
    /// Keys by the id of their action, where they are not the default. Empty keys stand for none.
    pub shortcuts: BTreeMap<String, String>,
    pub harness: BTreeMap<HarnessId, HarnessSettings>,
    pub provider: BTreeMap<String, ProviderSettings>,
    pub agent: AgentSettings,
    pub permissions: PermissionSettings,
    pub mcp: BTreeMap<String, McpServer>,
    pub collaboration: Collaboration,
    pub memory: crate::MemorySettings,
    pub bot: BTreeMap<String, crate::BotSettings>,
    pub browser: crate::BrowserSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            theme: Theme::System,
            skin: None,
            text_size: 14,
            language: Language::System,
            keep_awake: true,
            automatic_backups: true,
            default_rules: true,
            editor: None,
            chat_sites: vec!["https://chatgpt.com/".to_owned()],
            defaults: Defaults::default(),
            notifications: Notifications { finished: true, asks: true },
            proxy: ProxySettings::default(),
            shortcuts: BTreeMap::new(),
            harness: BTreeMap::new(),
            provider: BTreeMap::new(),
            agent: AgentSettings::default(),
            permissions: PermissionSettings::default(),
            mcp: BTreeMap::new(),
            collaboration: Collaboration::default(),
            memory: crate::MemorySettings::default(),
            bot: BTreeMap::new(),
            browser: crate::BrowserSettings::default(),
        }
    }
}

/// What a new session in the window starts with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Defaults {
    /// With none, the first one installed.
    pub harness: Option<HarnessId>,
    pub access: Access,
}

/// When a session that is out of view sends a system notification.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Notifications {
    pub finished: bool,
    pub asks: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ProxySettings {
    /// It may have a user name, and never has a password. With none, the environment's proxy is left as it is.
    pub url: Option<String>,
    /// The environment variable that holds the password.
    pub password_env: Option<String>,
    /// Hosts that are reached directly, with commas between them.
    pub no_proxy: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct HarnessSettings {
    /// Where the executable of a harness in the catalog is, when Reins should not look for it.
    pub path: Option<String>,
    /// The program and arguments of an ACP agent that the user added.
    pub command: Option<Vec<String>>,
    /// Added to the command line that starts a thread.
    pub args: Vec<String>,
    /// Each is `NAME=value`, or `NAME=$OTHER` for the value of one of the user's variables.
    pub env: Vec<String>,
    /// Each account's folder. With none, it is in Reins's home.
    pub accounts: BTreeMap<String, Option<String>>,
    /// What a new session in the window starts with.
    pub account: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
}

/// The settings in force, and how their file stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SettingsState {
    /// While the file has a mistake, these are the last good ones.
    pub settings: Settings,
    pub path: String,
    pub mistakes: Vec<SettingsProblem>,
    /// These do not keep the file from being used.
    pub warnings: Vec<SettingsProblem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SettingsProblem {
    /// From 1. With none, it is about the whole file.
    pub line: Option<u32>,
    /// In English. It never quotes a value that may be a secret.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(untagged)]
pub enum SettingValue {
    Switch(bool),
    Number(i32),
    Text(String),
    List(Vec<String>),
}

/// This installation of Reins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct About {
    pub version: String,
    /// The operating system and the processor's architecture.
    pub system: String,
    pub home: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

impl Theme {
    /// Its name, unless it is left to the system.
    pub fn chosen(self) -> Option<&'static str> {
        match self {
            Self::System => None,
            Self::Light => Some("light"),
            Self::Dark => Some("dark"),
        }
    }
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
