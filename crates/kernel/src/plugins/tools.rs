//! Plugins' tools on the bridge. A thread keeps the list that it began with, so each call looks at its plugin anew.

use std::sync::{Arc, Weak};

use futures::future::BoxFuture;
use reins_plugins::{Occasion, admit, spec_of};
use reins_protocol::{Answer, ErrorCode, ReinsError, Result, SessionId};
use reins_session::Asked;
use reins_session::bridge::{Caller, Tool, ToolSpec};
use serde_json::Value;

use crate::{Kernel, Shared};

struct Offered {
    /// The kernel keeps threads, so a thread must not keep the kernel.
    kernel: Weak<Shared>,
    plugin: String,
    tool: String,
    spec: ToolSpec,
}

impl Tool for Offered {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        let (shared, plugin, tool) = (self.kernel.upgrade(), self.plugin.clone(), self.tool.clone());
        Box::pin(async move {
            let shared = shared.ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
            Kernel { shared, local_only: false }.call_plugin_tool(&caller.session, &plugin, tool, arguments).await
        })
    }
}

impl Kernel {
    /// This is the one look that each turn takes at the plugins, so it also notes whether any listens.
    pub(crate) async fn plugin_tools(&self) -> Vec<Arc<dyn Tool>> {
        let plugins = self.active_plugins().await;
        self.shared.listeners.note(&plugins);
        let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
        for plugin in &plugins {
            for tool in &plugin.tools {
                let (kernel, spec) = (Arc::downgrade(&self.shared), spec_of(plugin, tool));
                tools.push(Arc::new(Offered { kernel, plugin: plugin.name.clone(), tool: tool.name.clone(), spec }));
            }
        }
        tools
    }

    async fn call_plugin_tool(&self, id: &SessionId, plugin: &str, name: String, arguments: Value) -> Result<String> {
        let plugin = self.active_plugin(plugin).await?;
        let tool = plugin.tools.iter().find(|tool| tool.name == name).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("The plugin {} no longer has this tool", plugin.name))
        })?;
        let mut is_approved = false;
        // Judged again after an answer, since the access may have been lowered meanwhile.
        loop {
            let setting = self.plugin_setting(Some(id)).await?;
            let config = setting.session.as_ref().map(|session| &session.config);
            let config = config.ok_or_else(|| ReinsError::internal("A tool was called with no session"))?;
            let Some(kind) = admit(&plugin, tool, &arguments, config)?.filter(|_| !is_approved) else {
                let text = setting.run(&plugin, Occasion::Tool { name, arguments }).await?;
                return Ok(if text.is_empty() { "Done.".to_owned() } else { text });
            };
            let registry = self.plugins();
            let answer = tokio::select! {
                answer = self.ask_user(id, Asked { kind, subagent: None, origin: None }) => answer?,
                withdrawn = registry.withdrawn(&plugin) => return Err(withdrawn),
            };
            match answer {
                Some(Answer::Allow) => is_approved = true,
                Some(Answer::Refuse { reason: Some(reason) }) => {
                    return Err(ReinsError::invalid(format!("The user refused this tool call: {reason}")));
                }
                _ => return Err(ReinsError::invalid("The user did not approve this tool call")),
            }
        }
    }
}
