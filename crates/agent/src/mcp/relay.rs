//! The servers' tools for another harness, which reaches them through its bridge.

use std::collections::BTreeMap;

use reins_harness::bridge::{ServerCall, ServerTool, StartedServers};
use reins_process::Launch;
use reins_protocol::McpServer;
use serde_json::{Value, json};

use super::{McpTool, results, start_all};
use crate::tools::Outcome;

/// Not every harness shortens a result, and one that filled the context would end the thread.
const MAX_TEXT_BYTES: usize = 100 << 10;

/// As [`super::tools`].
pub async fn relayed(servers: &BTreeMap<String, McpServer>, launch: &Launch) -> StartedServers {
    let (tools, warnings) = start_all(servers, launch).await;
    let relay = |(server_name, McpTool { server, own_name, spec }): (String, McpTool)| {
        let name = own_name.clone();
        let call: ServerCall = Box::new(move |arguments| {
            let (server, name) = (server.clone(), name.clone());
            Box::pin(async move {
                as_result(server.call(&name, arguments).await.map_or_else(Outcome::failed, results::outcome))
            })
        });
        ServerTool {
            server: server_name,
            name: own_name,
            description: spec.description,
            parameters: spec.parameters,
            call,
        }
    };
    (tools.into_iter().map(relay).collect(), warnings)
}

/// All the text as one block, then the pictures: that much every harness takes.
fn as_result(Outcome { content, failed, .. }: Outcome) -> Value {
    let mut text = content.text;
    if text.len() > MAX_TEXT_BYTES {
        let whole = text.len();
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += &format!("\n(Cut here. The whole result has {whole} bytes: ask for less.)");
    } else if text.is_empty() {
        // Some APIs refuse an empty block.
        text += "(The tool returned no text.)";
    }
    let picture = |picture: &crate::conversation::Picture| json!({"type": "image", "mimeType": picture.media_type, "data": picture.base64});
    let blocks = std::iter::once(json!({"type": "text", "text": text})).chain(content.images.iter().map(picture));
    json!({"content": blocks.collect::<Vec<_>>(), "isError": failed})
}
