use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Access, Failure, HarnessId};

/// A row of the catalog, as found on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct HarnessInfo {
    pub id: HarnessId,
    pub name: String,
    pub installed: bool,
    /// None until the executable has been asked, which `harness_version` does.
    pub version: Option<String>,
    pub path: Option<String>,
    pub capabilities: Capabilities,
    /// False for an agent that the user added: Reins assumes that it asks before it acts, and has not seen it do so.
    pub verified: bool,
    pub proof: Option<Proof>,
    /// A thread can be continued in its own terminal interface.
    pub interactive: bool,
    /// The shell command that installs it.
    pub install: Option<String>,
    pub update: Option<String>,
    /// The shell command that signs in to it.
    pub login: Option<String>,
    pub homepage: Option<String>,
    /// Those that the user has added. With none, it cannot have any.
    pub accounts: Option<Vec<Account>>,
}

/// A further login of a harness, with settings and threads of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Account {
    pub name: String,
    /// The harness keeps all three here. Reins reads nothing in it.
    pub folder: String,
    /// The shell command that signs in to it.
    pub login: String,
}

/// What stands for the harness's own login where an account has to be named. No account can be called this.
pub const OWN_ACCOUNT: &str = "default";

/// How a harness answered when it was started, and sent no prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct HarnessCheck {
    pub login: LoginState,
    /// Why the handshake failed.
    pub failure: Option<Failure>,
    /// How many it listed.
    pub models: u32,
}

/// What the harness itself says. Only a turn shows whether the service accepts its login.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum LoginState {
    /// It has a login or a key.
    SignedIn,
    SignedOut,
    /// It is set up for a provider that does not use its login.
    NotNeeded,
    /// It does not tell before the first turn.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Capabilities {
    /// The levels that it can enforce.
    pub access: Vec<Access>,
    /// Why it runs only with full access.
    pub hazard: Option<Hazard>,
    pub images: bool,
    pub steer: bool,
    pub plan_mode: bool,
    pub questions: bool,
    pub subagents: bool,
    pub live_output: bool,
    pub compaction: bool,
    pub resume: bool,
    /// It can fork a thread at the end of a turn. Otherwise an undo is followed by a new thread and a packet.
    pub rewind: bool,
    pub tokens: bool,
    pub cost: bool,
    /// How it reaches the tools that Reins gives every harness.
    pub bridge: crate::BridgeRoute,
    /// How a new thread is given the user's rules and memory.
    pub instructions: crate::InstructionRoute,
    /// The seconds for which one of those tools may wait before the harness would give up on it, where that is known.
    #[specta(optional)]
    pub tool_wait: Option<u32>,
}

impl Capabilities {
    pub fn longest_tool_wait(&self) -> std::time::Duration {
        // MCP's own clients allow a minute, and the most impatient shell tool that we know kills after half of one.
        let unknown = if self.bridge == crate::BridgeRoute::Mcp { 50 } else { 25 };
        std::time::Duration::from_secs(self.tool_wait.unwrap_or(unknown).into())
    }
}

/// A hole that Reins cannot close, so that asking would be a pretence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    /// It runs some commands or edits without asking.
    ActsUnasked,
}

impl Hazard {
    /// What follows the harness's name, in English.
    pub fn describe(self) -> &'static str {
        match self {
            Self::ActsUnasked => "runs some commands or edits without asking, and Reins cannot make it ask",
        }
    }
}

/// How much of a harness's driver has met the real program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Proof {
    /// The scenario suite runs against this version.
    Real { version: String },
    /// This version's handshake was run. The rest needs an account, and is tested against a fake.
    Handshake { version: String },
    /// It was built from the vendor's documents, and is tested against a fake.
    Documents,
    /// It is Reins's own harness, which has no program: it is ready once a provider is set up.
    BuiltIn,
}

/// What a harness offers, learnt from its handshake.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct HarnessOptions {
    /// Its catalog row's, narrowed by the handshake.
    pub capabilities: Capabilities,
    /// A harness may also take ids that it does not list.
    pub models: Vec<Model>,
    /// The model that it uses when none is chosen.
    pub default_model: Option<String>,
    /// Sent as a prompt that starts with `/name`.
    pub commands: Vec<SlashCommand>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Model {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    /// Reasoning efforts, least first.
    pub efforts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
}
