//! What the built-in harness needs of the kernel that it runs in.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures::future::BoxFuture;
use reins_process::Environment;
use reins_protocol::{Answer, McpServer, OfferedSkill, RequestId, Result, SessionConfig, SessionId, Settings, Update};
use tokio::sync::mpsc;

/// The kernel, as one session sees it. Holding this does not keep the kernel alive.
pub trait Host: Send + Sync {
    /// The settings in force now.
    fn settings(&self) -> BoxFuture<'_, Settings>;

    /// Those that are switched on for this harness and the project at `cwd`.
    fn mcp_servers(&self, cwd: &Path) -> BoxFuture<'_, BTreeMap<String, McpServer>>;

    /// `REINS_HOME`.
    fn home(&self) -> &Path;

    /// Where this session's threads are saved. It may not exist yet, and is erased with the session.
    fn threads(&self) -> &Path;

    /// The environment to find keys in. That of the thread's `Launch`, which commands get, lacks the providers' keys.
    fn environment(&self) -> &Environment;

    /// The skills that may be loaded in this project now.
    fn skills<'a>(&'a self, project: &'a Path) -> BoxFuture<'a, Vec<OfferedSkill>>;

    /// None in a subagent, which cannot have its own.
    fn children(&self) -> Option<Arc<dyn Children>>;
}

/// The sessions whose parent is this one.
pub trait Children: Send + Sync {
    fn create(&self, title: String, config: SessionConfig) -> BoxFuture<'_, Result<SessionId>>;

    /// Starts a turn in one of them, with this configuration. Any other session is refused.
    fn send(&self, child: SessionId, config: SessionConfig, prompt: String) -> BoxFuture<'_, Result<ChildTurn>>;
}

pub struct ChildTurn {
    /// The child's events, from just before the turn.
    pub updates: mpsc::Receiver<Vec<Update>>,
    pub child: Box<dyn Child>,
}

/// Dropping it cancels the child's turn, if that still runs, and ends its jobs.
pub trait Child: Send + Sync {
    fn answer(&self, request: RequestId, answer: Answer) -> BoxFuture<'_, Result<()>>;

    fn configure(&self, config: SessionConfig) -> BoxFuture<'_, Result<()>>;
}
