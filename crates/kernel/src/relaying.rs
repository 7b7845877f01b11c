//! Passes the user's MCP servers to a thread. Reins runs them, and the thread's bridge carries their tools.

use std::collections::BTreeMap;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{BRIDGE_TOKEN_VARIABLE, BRIDGE_URL_VARIABLE, McpServer, SessionId};
use reins_session::bridge::Starter;

use crate::{Kernel, SESSION_VARIABLE};

impl Kernel {
    /// The servers run in the harness's folder, but without its own variables, which may hold its keys.
    pub(crate) async fn starter(
        &self,
        session: &SessionId,
        servers: BTreeMap<String, McpServer>,
        harness: &Launch,
    ) -> Starter {
        let env = self.environment().await.without(BRIDGE_URL_VARIABLE).without(BRIDGE_TOKEN_VARIABLE);
        let env = env.with("REINS_HOME", &self.shared.options.home).with(SESSION_VARIABLE, session.as_str());
        let launch = Launch { env, ..harness.clone() };
        Arc::new(move || {
            let (servers, launch) = (servers.clone(), launch.clone());
            Box::pin(async move { reins_agent::mcp::relayed(&servers, &launch).await })
        })
    }
}
