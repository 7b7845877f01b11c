//! The tools of the MCP servers that the settings name.

mod connection;
mod names;
mod references;
mod relay;
mod results;
pub mod secrets;
mod server;
mod settings;
mod sse;
mod target;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use reins_harness::bridge::MOST_SERVER_WAIT;
use reins_process::Launch;
use reins_protocol::{McpServer, ToolAction, ToolCall};
use serde_json::{Value, json};
use tokio::time::timeout;

pub use self::references::{Part, parts, parts_of, secret_reference};
pub use self::relay::relayed;
use self::server::Server;
pub use self::settings::{
    check_command, check_header, check_name, check_server, check_url, check_variable, names_a_secret,
};
use crate::tools::{Need, Outcome, Prepared, Spec, Tool};

/// Of all servers together. OpenAI takes at most 128 tools, and the harness has its own.
const MAX_TOOLS: usize = 100;
const MAX_DESCRIPTION: usize = 2000;

/// Starts the servers side by side, in `launch`'s folder and environment. One that fails costs only a warning.
/// The tools are sorted by server and name, so that a request's prefix stays the same. Dropping them ends the servers.
pub async fn tools(servers: &BTreeMap<String, McpServer>, launch: &Launch) -> (Vec<Arc<dyn Tool>>, Vec<String>) {
    let (tools, warnings) = start_all(servers, launch).await;
    (tools.into_iter().map(|(_, tool)| Arc::new(tool) as Arc<dyn Tool>).collect(), warnings)
}

/// Each tool comes with its server's name.
async fn start_all(servers: &BTreeMap<String, McpServer>, launch: &Launch) -> (Vec<(String, McpTool)>, Vec<String>) {
    let starting = servers.iter().map(|(name, settings)| timeout(MOST_SERVER_WAIT, start(name, settings, launch)));
    let started = join_all(starting).await;
    let (mut tools, mut warnings) = (Vec::new(), Vec::new());
    for (name, outcome) in servers.keys().zip(started) {
        match outcome.unwrap_or_else(|_| Err(format!("it was not ready in {} s", MOST_SERVER_WAIT.as_secs()))) {
            Ok(own) => {
                let room = MAX_TOOLS - tools.len();
                if own.len() > room {
                    let left_out = own.len() - room;
                    warnings.push(format!("{left_out} tools of the MCP server `{name}` are left out: {MAX_TOOLS} is the most."));
                }
                tools.extend(own.into_iter().take(room).map(|tool| (name.clone(), tool)));
            }
            Err(why) => warnings.push(format!(
                "The MCP server `{name}` did not start, so its tools are missing: {why}\nCheck it with `reins mcp test {name}`."
            )),
        }
    }
    (tools, warnings)
}

/// Connects once, and gives each tool's name and description. The error says why that failed.
pub async fn test(name: &str, settings: &McpServer, launch: &Launch) -> Result<Vec<(String, String)>, String> {
    Ok(start(name, settings, launch).await?.into_iter().map(|tool| (tool.spec.name, tool.spec.description)).collect())
}

async fn start(name: &str, settings: &McpServer, launch: &Launch) -> Result<Vec<McpTool>, String> {
    let (server, mut listed) = Server::start(name, settings, launch).await?;
    let server = Arc::new(server);
    listed.sort_by(|a, b| a.name.cmp(&b.name));
    let mut tools: Vec<McpTool> = Vec::new();
    for tool in listed {
        let mut parameters = (*tool.input_schema).clone();
        // Some APIs refuse the whole request over a schema that lacks these.
        parameters.insert("type".into(), json!("object"));
        parameters.entry("properties").or_insert(json!({}));
        let spec = Spec {
            name: names::tool_name(name, &tool.name),
            description: tool.description.unwrap_or_default().chars().take(MAX_DESCRIPTION).collect(),
            parameters: Value::Object(parameters),
        };
        if !tools.iter().any(|known| known.spec.name == spec.name) {
            tools.push(McpTool { server: server.clone(), own_name: tool.name.into_owned(), spec });
        }
    }
    Ok(tools)
}

struct McpTool {
    server: Arc<Server>,
    /// What its server calls it.
    own_name: String,
    spec: Spec,
}

impl Tool for McpTool {
    fn spec(&self) -> Spec {
        self.spec.clone()
    }

    fn only_reads(&self) -> bool {
        false
    }

    fn prepare(self: Arc<Self>, arguments: Value) -> BoxFuture<'static, Result<Prepared, String>> {
        Box::pin(async move {
            let input = serde_json::to_string_pretty(&arguments).ok();
            let Value::Object(arguments) = arguments else { return Err("The arguments must be a JSON object.".into()) };
            let name = self.spec.name.clone();
            let input = input.filter(|_| !arguments.is_empty());
            Ok(Prepared {
                shown: ToolCall { action: ToolAction::Other, name: name.clone(), input, ..ToolCall::default() },
                needs: Need::Mcp(name),
                run: Box::new(move |_| {
                    Box::pin(async move {
                        self.server.call(&self.own_name, arguments).await.map_or_else(Outcome::failed, results::outcome)
                    })
                }),
            })
        })
    }
}
