//! The kernel's tools, which other harnesses reach over MCP.

use std::sync::Arc;

use futures::future::BoxFuture;
use reins_harness::bridge::{Bridge, ToolReply, ToolSpec};
use serde_json::Value;

use super::call::prepared;
use super::{Need, Outcome, Prepared, Spec, Tool};
use crate::conversation::{Content, Picture};

struct Bridged {
    bridge: Bridge,
    tool: ToolSpec,
}

pub fn tools(bridge: &Bridge) -> impl Iterator<Item = Arc<dyn Tool>> {
    bridge.tools().map(|tool| Arc::new(Bridged { bridge: bridge.clone(), tool: tool.clone() }) as Arc<dyn Tool>)
}

impl Tool for Bridged {
    fn spec(&self) -> Spec {
        let ToolSpec { name, description, parameters, .. } = &self.tool;
        Spec { name: (*name).to_owned(), description: (*description).to_owned(), parameters: parameters.clone() }
    }

    fn only_reads(&self) -> bool {
        self.tool.only_reads
    }

    fn prepare(self: Arc<Self>, arguments: Value) -> BoxFuture<'static, Result<Prepared, String>> {
        let shown = self.tool.describe(&arguments);
        let run = move |_| async move { self.bridge.call(self.tool.name, arguments).await.map(outcome) };
        Box::pin(std::future::ready(Ok(prepared(shown, Need::Nothing, run))))
    }
}

fn outcome(ToolReply { text, png }: ToolReply) -> Outcome {
    let images = png.into_iter().map(|base64| Picture { media_type: "image/png".to_owned(), base64 }).collect();
    Outcome { content: Content { text, images }, ..Outcome::default() }
}
