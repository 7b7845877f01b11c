//! The little of MCP that a server of tools needs. It has no sessions, so any transport can carry it.

use serde_json::{Value, json};

use super::{Bridge, ToolSpec};

/// Newest first. Tools are listed and called alike in all of them.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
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
            "tools/list" => json!({"tools": self.tools().map(listing).collect::<Vec<_>>()}),
            "tools/call" => {
                // A tool that went on would take its result to have been read.
                let result = tokio::select! {
                    biased;
                    () = self.cancellation(id) => Err("The call was cancelled.".to_owned()),
                    result = self.call(params["name"].as_str().unwrap_or_default(), params["arguments"].clone()) => result,
                };
                let (Ok(text) | Err(text)) = &result;
                json!({"content": [{"type": "text", "text": text}], "isError": result.is_err()})
            }
            _ => return error(METHOD_NOT_FOUND, "This server has only tools"),
        };
        Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }

    async fn cancellation(&self, id: &Value) {
        let mut cancelled = self.0.cancelled.subscribe();
        while cancelled.recv().await.as_ref() != Ok(id) {}
    }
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
