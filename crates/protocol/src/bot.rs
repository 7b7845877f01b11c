use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Access, HarnessId, SessionId, Timestamp};

/// A table `[bot.NAME]` of the settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BotSettings {
    pub service: BotService,
    pub app_id: String,
    /// The variable that holds the app's secret. With none, the keyring does.
    pub secret_env: Option<String>,
    /// With none, the service's own.
    pub base_url: Option<String>,
    /// The whole address that gives QQ's tokens. With none, the service's own.
    pub token_url: Option<String>,
    /// The folder that its sessions work in.
    pub project: String,
    pub harness: HarnessId,
    pub access: Access,
    pub private: ChatPolicy,
    pub groups: ChatPolicy,
    pub enabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum BotService {
    Feishu,
    /// Feishu outside China.
    Lark,
    Qq,
}

impl BotService {
    pub const ALL: [Self; 3] = [Self::Feishu, Self::Lark, Self::Qq];

    pub fn name(self) -> &'static str {
        match self {
            Self::Feishu => "feishu",
            Self::Lark => "lark",
            Self::Qq => "qq",
        }
    }
}

/// Whom a bot answers in one kind of chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum ChatPolicy {
    Off,
    /// Only those who are paired.
    #[default]
    AllowList,
    /// Anyone. Those who are not paired get a model and nothing else.
    Open,
}

impl ChatPolicy {
    pub const ALL: [Self; 3] = [Self::Off, Self::AllowList, Self::Open];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::AllowList => "allow-list",
            Self::Open => "open",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ChatKind {
    Private,
    Group,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BotInfo {
    pub name: String,
    pub settings: BotSettings,
    pub status: BotStatus,
    /// In English. It stays after the bot has recovered.
    pub last_error: Option<BotTrouble>,
    pub people: Vec<BotPerson>,
    /// Those in which a paired person has written.
    pub chats: Vec<BotChat>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum BotStatus {
    /// It is switched off in the settings.
    Off,
    /// No process runs it.
    #[default]
    Stopped,
    Connecting,
    Connected,
    /// It waits for the user to mend what the last error names.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BotTrouble {
    pub message: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BotPerson {
    /// The service's id for them.
    pub id: String,
    /// What the user called them when making their code.
    pub label: Option<String>,
    pub paired_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct BotChat {
    pub id: String,
    pub kind: ChatKind,
    pub session: Option<SessionId>,
    /// The requests of unattended work are sent here.
    pub owner: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PairingCode {
    pub code: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BotAction {
    /// `secret` goes to the keyring. A bot that is replaced may leave it out, and keep the one that it has.
    Save {
        settings: Box<BotSettings>,
        secret: Option<String>,
        replace: bool,
    },
    /// Switching it on also has one that failed try again.
    Enable {
        on: bool,
    },
    /// Also forgets its secret and its people. Its sessions stay.
    Remove,
    /// Makes a code, which ends any earlier one. With `owner`, the chat that it is used in becomes the owner chat.
    Pair {
        label: Option<String>,
        owner: bool,
    },
    Unpair {
        person: String,
    },
    /// With no chat, the requests of unattended work are not sent.
    Owner {
        chat: Option<String>,
    },
}
