//! The little of MCP that a server of tools needs. It has no sessions, so any transport can carry it.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::relay::Relayed;
use super::{Bridge, ToolReply, ToolResult, ToolSpec};

/// Newest first. Tools are listed and called alike in all of them.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// With more tools of the user's than this, Claude Code's model is told only their names, and searches for the rest.
const MOST_LOADED: usize = 32;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;

impl Bridge {
    /// A notification, or a reply, gets none.
    pub(crate) async fn answer(&self, message: &Value) -> Option<Value> {
        let (id, params) = (&message["id"], &message["params"]);
        let error = |code, text| Some(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": text}}));
        if !message.is_object() {
            return error(INVALID_REQUEST, "Send one JSON-RPC message at a time");
        }
        if message["method"] == "notifications/cancelled" {
            let _ = self.0.cancelled.send(params["requestId"].clone());
        }
        let result = match message["method"].as_str().filter(|_| !id.is_null())? {
            "initialize" => json!({
                "protocolVersion": VERSIONS.iter().find(|known| params["protocolVersion"] == **known).unwrap_or(&VERSIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "reins", "version": env!("CARGO_PKG_VERSION")},
            }),
            "ping" => json!({}),
            "tools/list" => {
                let are_few = self.relayed().count() <= MOST_LOADED;
                let relayed = self.relayed().map(|relayed| relayed_listing(relayed, are_few));
                json!({"tools": self.tools().map(listing).chain(relayed).collect::<Vec<_>>()})
            }
            "tools/call" => {
                // A tool that went on would take its result to have been read.
                tokio::select! {
                    biased;
                    () = self.cancellation(id) => tool_result(Err("The call was cancelled.".to_owned())),
                    result = self.result(params["name"].as_str().unwrap_or_default(), params["arguments"].clone()) => result,
                }
            }
            _ => return error(METHOD_NOT_FOUND, "This server has only tools"),
        };
        Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }

    /// Calls one of the bridge's own tools or of the user's servers, and gives the result as MCP has it.
    pub(crate) fn result(&self, name: &str, arguments: Value) -> BoxFuture<'static, Value> {
        self.call_relayed(name, &arguments).unwrap_or_else(|| self.call(name, arguments).map(tool_result).boxed())
    }

    async fn cancellation(&self, id: &Value) {
        let mut cancelled = self.0.cancelled.subscribe();
        while cancelled.recv().await.as_ref() != Ok(id) {}
    }
}

pub(super) fn tool_result(result: ToolResult) -> Value {
    let is_error = result.is_err();
    let ToolReply { text, png } = result.unwrap_or_else(ToolReply::from);
    let mut content = vec![json!({"type": "text", "text": text})];
    content.extend(png.map(|data| json!({"type": "image", "mimeType": "image/png", "data": data})));
    json!({"content": content, "isError": is_error})
}

/// A server's own word that a tool only reads is not passed on, since a harness would then not ask.
fn relayed_listing(Relayed { offered_as, tool }: &Relayed, is_loaded: bool) -> Value {
    json!({
        "name": offered_as,
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": {"readOnlyHint": false},
        "_meta": {"anthropic/alwaysLoad": is_loaded},
    })
}

fn listing(tool: &ToolSpec) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": {"readOnlyHint": tool.only_reads, "openWorldHint": false},
        // Otherwise Claude Code's model has to search for it.
        "_meta": {"anthropic/alwaysLoad": true},
    })
}
