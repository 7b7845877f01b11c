//! The MCP servers that harnesses are given.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::HarnessId;

/// It has either a `command` or a `url`. In `env`, `url` and `headers`, `${NAME}` stands for one of the user's
/// variables, and `${keyring:ID}` for a secret in the keyring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpServer {
    /// The program and arguments of a server that speaks on its stdin and stdout.
    pub command: Option<Vec<String>>,
    /// Each is `NAME=value`.
    pub env: Vec<String>,
    /// Where the command starts. With none, in the session's folder.
    pub cwd: Option<String>,
    pub url: Option<String>,
    /// It speaks only the older SSE transport. Otherwise Streamable HTTP is tried first.
    pub sse: bool,
    /// Each is `Name: value`.
    pub headers: Vec<String>,
    /// The seconds that one call may take.
    pub timeout: Option<u32>,
    pub enabled: bool,
    /// Only these get it. With none, all do.
    pub harnesses: Option<Vec<String>>,
    pub except_harnesses: Vec<String>,
    /// The folders of the only projects that get it. With none, all do.
    pub projects: Option<Vec<String>>,
    pub except_projects: Vec<String>,
}

impl Default for McpServer {
    fn default() -> Self {
        Self {
            command: None,
            env: Vec::new(),
            cwd: None,
            url: None,
            sse: false,
            headers: Vec::new(),
            timeout: None,
            enabled: true,
            harnesses: None,
            except_harnesses: Vec::new(),
            projects: None,
            except_projects: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpList {
    pub servers: Vec<McpInfo>,
    /// The folders of the projects that Reins knows or a server names. A repository is here once.
    pub projects: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpInfo {
    pub name: String,
    /// Its projects are spelt as in the list's.
    pub server: McpServer,
    /// The variables that it needs and that are not set.
    pub unset: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum McpChange {
    /// Values that look like secrets go to the keyring, and so do those of the variables and headers in `secrets`.
    Save {
        name: String,
        server: Box<McpServer>,
        secrets: Vec<String>,
        replace: bool,
    },
    Remove {
        name: String,
    },
    Switch {
        name: String,
        targets: Vec<McpSwitch>,
        on: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum McpSwitch {
    /// The server as a whole. Its other switches are kept.
    Server,
    /// With no id, all of them, and those that are added later.
    Harness { id: Option<String> },
    /// With no path, all of them, and those that are opened later.
    Project { path: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpToolInfo {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct McpImport {
    /// What was pasted. With none, the harnesses' own files are read.
    pub text: Option<String>,
    /// The project whose files are read too.
    pub cwd: Option<String>,
    /// Whose files are read. With none, every harness's.
    pub from: Vec<HarnessId>,
    /// Who gets the servers. With none, every harness.
    pub harnesses: Vec<String>,
    /// The ids of the candidates to add. With none, nothing is changed.
    pub picks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpPreview {
    pub servers: Vec<McpCandidate>,
    pub unreadable: Vec<McpUnreadable>,
    /// There is a keyring. Without one, each secret is left behind, and a variable takes its place.
    pub keyring: bool,
}

/// A server that was found. It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpCandidate {
    /// It changes if the server does.
    pub id: String,
    /// The name that it has, or would get, in Reins.
    pub name: String,
    pub state: McpState,
    /// Its command line or URL.
    pub target: String,
    /// More than one if several files have the same server.
    pub sources: Vec<McpSource>,
    /// The only project that gets it.
    pub project: Option<String>,
    pub enabled: bool,
    /// The variables and headers that hold a secret, and `url` if that does.
    pub secrets: Vec<String>,
    /// The variables that it would need and that are not set.
    pub unset: Vec<String>,
    /// Its settings that Reins has no use for.
    pub left_out: Vec<String>,
    /// Its arguments name a variable, which Reins does not fill in there.
    pub variable_in_arguments: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum McpState {
    New,
    /// Another server has the name `wanted`.
    Clash {
        wanted: String,
    },
    /// Reins already has it.
    Present,
    /// It is in the files of a project that is not trusted.
    Untrusted,
    Unusable {
        why: String,
    },
    Imported,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpSource {
    pub harness: HarnessId,
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct McpUnreadable {
    pub path: String,
    /// It quotes nothing of the file.
    pub why: String,
}
