//! The tools that features offer to every harness.

use reins_protocol::{Capabilities, SessionId};
use reins_session::bridge::{self, Caller, Plan};

use crate::Kernel;

impl Kernel {
    pub(crate) async fn bridge_plan(&self, session: &SessionId, cwd: &str, capabilities: &Capabilities) -> Plan {
        let mut tools = bridge::readers();
        tools.extend(self.rules_tool(cwd).await);
        tools.extend(self.memory_tools().await);
        tools.extend(self.ledger_tool(session, capabilities).await);
        tools.extend(self.team_tools(session, capabilities).await);
        tools.extend(self.browser_tools(capabilities).await);
        tools.extend(self.plugin_tools().await);
        let caller = Caller { store: self.store().clone(), session: session.clone() };
        Plan::new(caller, self.shared.options.helper.clone(), tools).await
    }
}
