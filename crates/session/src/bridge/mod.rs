//! The kernel's tools for harnesses, each defined once.
//!
//! A feature implements [`Tool`], and the kernel lists it in a thread's [`Plan`]. When the thread opens, the tools are
//! bound to its session and handed to its driver. No call is ever put to the user, so a tool must itself refuse
//! whatever its [`Caller`] may not do.

mod entry;
pub mod history;
mod readers;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_harness::bridge::{BoundTool, Bridge, StartedServers, ToolResult};
pub use reins_harness::bridge::{ToolReply, ToolSpec};
use reins_protocol::{McpServer, ReinsError, Result, SessionId};
use reins_store::Store;
use serde_json::Value;

pub(crate) use self::entry::is_reading;
pub use self::readers::readers;

/// The note that holds the name of this home's MCP server.
const SERVER_NOTE: &str = "bridge-server";

/// Starts the user's MCP servers for one process of a thread, once the future is polled.
pub type Starter = Arc<dyn Fn() -> BoxFuture<'static, StartedServers> + Send + Sync>;

pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// `arguments` is an object. The text, or the error with its hint, goes to the model.
    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>>;

    /// What the bridge calls. Only a tool that gives a picture need implement it.
    fn reply(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<ToolReply>> {
        let call = self.call(caller, arguments);
        Box::pin(async move { call.await.map(ToolReply::from) })
    }
}

/// Whose thread makes a call.
#[derive(Clone)]
pub struct Caller {
    pub store: Store,
    pub session: SessionId,
}

/// What a session's threads are offered. The session need not exist yet.
#[derive(Clone)]
pub struct Plan {
    caller: Caller,
    server: String,
    helper: PathBuf,
    tools: Vec<Arc<dyn Tool>>,
    servers: BTreeMap<String, McpServer>,
    starter: Option<Starter>,
}

impl Plan {
    /// `helper` is the `reins` executable.
    pub async fn new(caller: Caller, helper: PathBuf, tools: Vec<Arc<dyn Tool>>) -> Self {
        Self {
            server: server_name(&caller.store).await,
            caller,
            helper,
            tools,
            servers: BTreeMap::new(),
            starter: None,
        }
    }

    /// The user's MCP servers. A harness that starts them itself needs no `starter`.
    pub fn with_servers(self, servers: BTreeMap<String, McpServer>, starter: Option<Starter>) -> Self {
        Self { servers, starter, ..self }
    }

    pub(crate) fn starter(&self) -> Option<&Starter> {
        self.starter.as_ref()
    }

    /// Whether a thread would have the same tools from either.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let told = |tool: &Arc<dyn Tool>| {
            let ToolSpec { name, description, parameters, .. } = tool.spec();
            (name, description, parameters)
        };
        self.tools.iter().map(told).eq(other.tools.iter().map(told)) && self.servers == other.servers
    }

    pub(crate) fn open(&self) -> Bridge {
        let bind = |tool: &Arc<dyn Tool>| {
            let (spec, tool, caller) = (tool.spec(), tool.clone(), self.caller.clone());
            let run = move |arguments| -> BoxFuture<'static, ToolResult> {
                let call = tool.reply(caller.clone(), arguments);
                Box::pin(async move { call.await.map_err(for_model) })
            };
            BoundTool { spec, run: Box::new(run) }
        };
        Bridge::new(self.server.clone(), self.helper.clone(), self.tools.iter().map(bind).collect())
    }
}

/// It is random, so that a server of the user's or of a project's can neither clash with it nor pass for it. It is
/// kept, since a model's cache and a resumed thread both depend on the tools' names.
async fn server_name(store: &Store) -> String {
    if let Ok(Some(name)) = store.note(SERVER_NOTE.to_owned()).await {
        return name;
    }
    let name = format!("reins{:08x}", uuid::Uuid::new_v4().as_fields().0);
    if let Err(error) = store.set_note(SERVER_NOTE.to_owned(), Some(name.clone())).await {
        tracing::warn!(%error, "the bridge's name could not be saved");
    }
    name
}

fn for_model(ReinsError { message, hint, .. }: ReinsError) -> String {
    let stop = if message.ends_with('.') || message.contains('\n') { "" } else { "." };
    format!("{message}{stop} {}", hint.unwrap_or_default()).trim_end().to_owned()
}

/// An argument that is text. Models often send an empty one for none.
pub fn text_argument<'a>(arguments: &'a Value, name: &str) -> Result<Option<&'a str>> {
    match &arguments[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        _ => Err(ReinsError::invalid(format!("`{name}` must be a string"))),
    }
}
