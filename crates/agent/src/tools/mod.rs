//! What a model can do.
//!
//! A call has two stages. [`Tool::prepare`] reads its arguments and says what it would do, changing nothing. The
//! permissions judge that, the user may be asked, and only then does it run.

pub(crate) mod bridged;
pub(crate) mod skill;
pub(crate) mod subagent;

#[cfg(test)]
mod bench;
mod call;
mod disk;
mod fetch;
mod files;
mod findings;
mod project;
mod search;
mod shell;
mod symbols;
mod toolbox;

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::ToolCall;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::toolbox::toolbox;
use crate::conversation::Content;

/// What a model is told of a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

pub trait Tool: Send + Sync {
    fn spec(&self) -> Spec;

    /// Whether its calls change nothing, and so may run beside each other.
    fn only_reads(&self) -> bool;

    /// An error goes to the model, so it says how to do better.
    fn prepare(self: Arc<Self>, arguments: Value) -> BoxFuture<'static, Result<Prepared, String>>;
}

pub struct Prepared {
    /// What the user sees, in the timeline and in an approval.
    pub shown: ToolCall,
    pub needs: Need,
    /// Dropping its future stops the call, and its processes.
    pub run: Box<dyn FnOnce(Arc<dyn Running>) -> BoxFuture<'static, Outcome> + Send>,
}

/// What the permissions are asked about. Paths are absolute, and may lead through links.
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    Nothing,
    /// A file, or a folder to search.
    Read(PathBuf),
    Edit(PathBuf),
    /// A command line that starts in the project's folder.
    Command {
        line: String,
        powershell: bool,
    },
    /// A host, with its port if that is not the usual one.
    Fetch(String),
    /// An MCP tool, by its whole name.
    Mcp(String),
}

/// What a call can do while it runs.
pub trait Running: Send + Sync {
    /// Adds to the output that the user sees.
    fn show(&self, text: &str);

    /// Asks for something more, such as the host that a redirect leads to. A refusal is worded for the model.
    fn require(&self, need: Need, shown: ToolCall) -> BoxFuture<'_, Result<(), String>>;

    /// Whether a search may look into a file that it has come across.
    fn may_read(&self, path: &std::path::Path) -> bool;

    /// The call's place in its thread, for a tool that adds items or requests of its own.
    fn seat(&self) -> Option<crate::thread::Seat> {
        None
    }
}

#[derive(Default)]
pub struct Outcome {
    /// For the model; the loop cuts a long text. The user sees all of it, unless the call has shown its own output.
    pub content: Content,
    pub failed: bool,
    pub exit_code: Option<i32>,
    /// Work that goes on after the model has its answer. Its item stays open until this ends.
    pub background: Option<BoxFuture<'static, Outcome>>,
}

impl Outcome {
    pub fn done(text: impl Into<String>) -> Self {
        Self { content: text.into().into(), ..Self::default() }
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self { failed: true, ..Self::done(text) }
    }
}

pub fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T, String> {
    serde_json::from_value(arguments).map_err(|error| format!("The arguments are wrong: {error}."))
}
