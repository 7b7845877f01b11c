//! A server across its connections. Reins reconnects before a call, and never sends a call twice.

use std::sync::Arc;
use std::time::Duration;

use reins_process::Launch;
use reins_protocol::McpServer;
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, JsonObject};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::connection::{Connection, START_TIMEOUT, describe, with_last_words};
use super::target::Target;

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;
/// The wait before each attempt to reconnect.
const BACKOFF_MS: [u64; 5] = [0, 250, 500, 1000, 2000];

pub struct Server {
    name: String,
    target: Target,
    seconds: u32,
    connection: Mutex<Option<Arc<Connection>>>,
}

impl Server {
    pub async fn start(
        name: &str,
        settings: &McpServer,
        launch: &Launch,
    ) -> Result<(Self, Vec<rmcp::model::Tool>), String> {
        let target = Target::of(settings, launch).await?;
        let connection = Connection::open(&target).await?;
        let has_tools = connection.client.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
        let tools = match has_tools {
            true => timeout(START_TIMEOUT, connection.client.list_all_tools())
                .await
                .map_err(|_| "it did not list its tools in time")?
                .map_err(|error| target.scrub(describe(&error)))?,
            false => Vec::new(),
        };
        let tools = tools.into_iter().map(|tool| target.scrub_tool(tool)).collect();
        let connection = Mutex::new(Some(Arc::new(connection)));
        let seconds = settings.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        Ok((Self { name: name.to_owned(), target, seconds, connection }, tools))
    }

    /// If this is dropped or takes too long, rmcp tells the server that the call is cancelled.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, String> {
        let result = self.call_once(tool, arguments).await.map_err(|why| self.target.scrub(why))?;
        if !self.target.has_secrets() {
            return Ok(result);
        }
        let mut result = serde_json::to_value(result).map_err(|error| error.to_string())?;
        self.target.scrub_all(&mut result);
        serde_json::from_value(result).map_err(|error| error.to_string())
    }

    async fn call_once(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, String> {
        let (name, seconds) = (&self.name, self.seconds);
        let connection = (self.connected().await)
            .map_err(|why| format!("The MCP server `{name}` cannot be reached, so the call did not run: {why}"))?;
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match timeout(Duration::from_secs(seconds.into()), connection.client.call_tool_once(call)).await {
            Ok(Ok(CallToolResponse::Complete(result))) => Ok(result),
            Ok(Ok(_)) => Err("The tool wants more input or runs as a task, and Reins supports neither.".into()),
            Ok(Err(ServiceError::McpError(error))) => Err(format!("The MCP server `{name}` said: {}", error.message)),
            Ok(Err(error)) => {
                *self.connection.lock().await = None;
                let why = with_last_words(&describe(&error), &connection.stderr);
                Err(format!(
                    "The MCP server `{name}` was lost during the call, which may have run and was not repeated: {why}"
                ))
            }
            Err(_) => Err(format!(
                "The MCP server `{name}` did not answer in {seconds} s. The call was cancelled, and may have run."
            )),
        }
    }

    async fn connected(&self) -> Result<Arc<Connection>, String> {
        let mut current = self.connection.lock().await;
        if let Some(connection) = current.as_ref()
            && connection.is_alive().await
        {
            return Ok(connection.clone());
        }
        *current = None;
        let (began, mut why) = (tokio::time::Instant::now(), String::new());
        for wait in BACKOFF_MS {
            sleep(Duration::from_millis(wait)).await;
            match Connection::open(&self.target).await {
                Ok(connection) => return Ok(current.insert(Arc::new(connection)).clone()),
                Err(error) => why = error,
            }
            if began.elapsed() >= START_TIMEOUT {
                break;
            }
        }
        Err(why)
    }
}
