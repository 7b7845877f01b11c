//! A plugin's tool as a harness sees it, and what a session's access says to a call.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use reins_harness::{PLAN_MODE, READ_ONLY};
use reins_protocol::{Access, ReinsError, RequestKind, Result, SessionConfig, ToolCall};
use reins_session::bridge::ToolSpec;
use serde_json::Value;

use crate::{Manifest, Tool};

pub fn spec_of(plugin: &Manifest, tool: &Tool) -> ToolSpec {
    ToolSpec {
        name: interned(&plugin.offered_as(tool)),
        description: interned(&tool.description),
        parameters: tool.parameters.clone(),
        only_reads: !plugin.can_change(tool),
        shown: &[],
    }
}

/// Refuses the call, lets it pass, or gives the approval that it needs. The levels are those of an MCP server's tool.
pub fn admit(plugin: &Manifest, tool: &Tool, arguments: &Value, config: &SessionConfig) -> Result<Option<RequestKind>> {
    match config.access {
        _ if !plugin.can_change(tool) => Ok(None),
        Access::ReadOnly => Err(ReinsError::invalid(READ_ONLY)),
        _ if config.plan => Err(ReinsError::invalid(PLAN_MODE)),
        Access::Full => Ok(None),
        Access::Ask | Access::Edits => {
            let call =
                ToolCall { name: plugin.offered_as(tool), input: Some(arguments.to_string()), ..ToolCall::default() };
            let powers = [("write in", &plugin.permissions.write), ("reach", &plugin.permissions.hosts)];
            let powers = powers.iter().filter(|(_, places)| !places.is_empty());
            let powers: Vec<_> = powers.map(|(verb, places)| format!("{verb} {}", places.join(", "))).collect();
            let reason = Some(format!("The plugin {} may {}.", plugin.name, powers.join(", and ")));
            Ok(Some(RequestKind::Approval { call, reason, scope: None, rules: Vec::new() }))
        }
    }
}

/// The bridge's names and descriptions last as long as the process. Each is kept once, however many turns ask.
fn interned(text: &str) -> &'static str {
    static KEPT: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = kept.get(text) {
        return known;
    }
    let new: &'static str = Box::leak(text.into());
    kept.insert(new);
    new
}
