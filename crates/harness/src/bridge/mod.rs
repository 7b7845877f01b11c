//! One thread's way to the kernel's tools.
//!
//! The tools come already bound to their session, so nothing that a harness sends can choose another caller. A driver
//! passes them on by whichever way its harness has: [`mcp`] messages on its own pipe, a [`listener`] on loopback, or
//! `reins tool` in its [`shell`]. All of it ends when the last [`Bridge`] is dropped, with the thread. The tools
//! of the user's own MCP servers go the same way: see [`relay`].

mod consent;
mod listener;
mod mcp;
mod relay;
#[cfg(test)]
mod relay_tests;
mod shell;
#[cfg(test)]
pub(crate) mod tests;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::{ItemKind, ToolCall};
use serde_json::Value;
use tokio::sync::broadcast;

pub use self::listener::Endpoint;
pub use self::relay::{MOST_SERVER_WAIT, ServerCall, ServerTool, StartedServers};
use crate::Report;

/// What harnesses put before a server's name, and between that and a tool's.
const PREFIXES: [&str; 5] = ["", "mcp__", "mcp_", "@", "Running: @"];
const SEPARATORS: [&str; 6] = ["__", "_", "-", ".", "/", ": "];

/// For a harness whose timeout can be set for our server alone. It is longer than any row's `tool_wait`.
pub(crate) const CALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const CANCEL_BACKLOG: usize = 16;

/// Either way, it is for the model.
pub type ToolResult = Result<ToolReply, String>;

#[derive(Debug)]
pub struct ToolReply {
    pub text: String,
    /// A picture, in base64.
    pub png: Option<String>,
}

impl From<String> for ToolReply {
    fn from(text: String) -> Self {
        Self { text, png: None }
    }
}

#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
    pub only_reads: bool,
    /// The arguments that say most about a call. The timeline shows the first that is given.
    pub shown: &'static [&'static str],
}

pub struct BoundTool {
    pub spec: ToolSpec,
    pub run: Box<dyn Fn(Value) -> BoxFuture<'static, ToolResult> + Send + Sync>,
}

#[derive(Clone)]
pub struct Bridge(Arc<Shared>);

struct Shared {
    server: String,
    helper: PathBuf,
    tools: Vec<BoundTool>,
    /// Set, if the user has servers, before the harness starts.
    relay: OnceLock<relay::Relay>,
    /// Opened only for a harness that needs one.
    endpoint: OnceLock<Option<Endpoint>>,
    /// The ids of the MCP calls that the harness gives up on.
    cancelled: broadcast::Sender<Value>,
}

impl fmt::Debug for Bridge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Bridge")
    }
}

impl Bridge {
    /// Calls pass unasked by the name `server`, so it must be one that no other MCP server can know. `helper` is the
    /// `reins` executable.
    pub fn new(server: String, helper: PathBuf, tools: Vec<BoundTool>) -> Self {
        let cancelled = broadcast::Sender::new(CANCEL_BACKLOG);
        Self(Arc::new(Shared { server, helper, tools, relay: OnceLock::new(), endpoint: OnceLock::new(), cancelled }))
    }

    pub fn server(&self) -> &str {
        &self.0.server
    }

    pub fn tools(&self) -> impl Iterator<Item = &ToolSpec> {
        self.0.tools.iter().map(|tool| &tool.spec)
    }

    pub fn call(&self, name: &str, arguments: Value) -> BoxFuture<'static, ToolResult> {
        let mistake = match (self.0.tools.iter().find(|tool| tool.spec.name == name), arguments) {
            (Some(tool), Value::Null) => return (tool.run)(Value::Object(Default::default())),
            (Some(tool), arguments @ Value::Object(_)) => return (tool.run)(arguments),
            (Some(_), _) => "The arguments must be a JSON object.".to_owned(),
            (None, _) => {
                let mut names: Vec<&str> = self.tools().map(|tool| tool.name).collect();
                names.extend(self.relayed().map(|relayed| relayed.offered_as.as_str()));
                format!("There is no such tool. The tools are: {}.", names.join(", "))
            }
        };
        Box::pin(std::future::ready(Err(mistake)))
    }

    /// The bridge's own tool that a harness means by a name which it has joined to the server's.
    pub(crate) fn tool_named(&self, name: &str) -> Option<&ToolSpec> {
        let rest = self.after_server(name)?;
        self.tools().find(|tool| is_joined(rest, tool.name))
    }

    fn after_server<'a>(&self, name: &'a str) -> Option<&'a str> {
        PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)?.strip_prefix(self.server()))
    }

    /// Makes a call of these tools look the same from every harness, and keeps the token out of the log.
    pub fn tidy(&self, report: &mut Report) {
        self.tidy_relayed(report);
        match report {
            Report::Item { kind: ItemKind::Tool { call }, .. } => {
                if let Some(tool) = self.tool_named(&call.name) {
                    let arguments = call.input.as_deref().and_then(|input| serde_json::from_str(input).ok());
                    *call = tool.describe(&arguments.unwrap_or_default());
                }
            }
            Report::Append { text, .. } | Report::SetText { text, .. } => {
                if let Some(Some(Endpoint { token, .. })) = self.0.endpoint.get()
                    && text.contains(token)
                {
                    *text = text.replace(token, reins_redact::PLACEHOLDER);
                }
            }
            _ => {}
        }
    }
}

/// Whether what follows a server's name is a separator and this tool's name.
fn is_joined(rest: &str, tool: &str) -> bool {
    rest.strip_suffix(tool).is_some_and(|joint| SEPARATORS.contains(&joint))
}

impl ToolSpec {
    pub fn describe(&self, arguments: &Value) -> ToolCall {
        let target = self.shown.iter().find_map(|name| arguments[name].as_str().filter(|text| !text.is_empty()));
        let given = arguments.as_object().map_or(0, |fields| fields.len());
        ToolCall {
            name: self.name.to_owned(),
            target: target.unwrap_or_default().to_owned(),
            input: (given > usize::from(target.is_some())).then(|| arguments.to_string()),
            ..ToolCall::default()
        }
    }
}
