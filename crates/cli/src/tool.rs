//! `reins tool`: the bridge, for a harness's shell. It opens no home, and knows only what its thread was given.

use clap::Args;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reins_process::Environment;
use reins_protocol::{BRIDGE_TOKEN_VARIABLE, BRIDGE_URL_VARIABLE, ErrorCode, ReinsError, Result};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::output::Output;

const INTERNAL_ERROR: i32 = -32603;

#[derive(Args)]
pub struct ToolArgs {
    /// The tool [default: list them]
    name: Option<String>,
    /// Its arguments, as a JSON object
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// Serve the tools as an MCP server on stdin and stdout
    #[arg(long, conflicts_with = "name")]
    mcp: bool,
}

struct Bridge<'a> {
    url: &'a str,
    token: &'a str,
}

pub async fn execute(args: ToolArgs, environment: &Environment, output: &Output) -> Result<()> {
    let variable = |name| environment.get(name).and_then(|value| value.to_str());
    let url = variable(BRIDGE_URL_VARIABLE).filter(|url| is_loopback(url));
    let (Some(url), Some(token)) = (url, variable(BRIDGE_TOKEN_VARIABLE)) else {
        return Err(ReinsError::new(ErrorCode::Unsupported, "This shell has no tool bridge").hint(
            "`reins tool` is for a harness that Reins has told to use it. To read a session yourself, run `reins \
             session show ID`.",
        ));
    };
    let bridge = Bridge { url, token };
    if args.mcp {
        return bridge.relay(output).await;
    }
    let Some(name) = args.name else {
        let tools = bridge.ask("tools/list", json!({})).await?["tools"].take();
        let describe = |tool: &Value| {
            format!("{}\n  {}\n  {}\n", text(&tool["name"]), text(&tool["description"]), tool["inputSchema"])
        };
        output.result(&tools, || tools.as_array().into_iter().flatten().map(describe).collect());
        return Ok(());
    };
    let arguments: Value = serde_json::from_str(args.arguments.as_deref().unwrap_or("{}")).map_err(|error| {
        ReinsError::invalid(format!("The arguments are not JSON: {error}"))
            .hint(r#"Give one object in single quotes, as in '{"cursor":"from:1"}'."#)
    })?;
    let result = bridge.ask("tools/call", json!({"name": name, "arguments": arguments})).await?;
    let words = text(&result["content"][0]["text"]);
    if result["isError"] == true {
        return Err(ReinsError::invalid(words));
    }
    let has_image = result["content"][1].is_object();
    let words =
        format!("{words}{}", if has_image { "\n(An image was left out: a shell cannot show one.)" } else { "" });
    output.result(&json!({"text": words}), || words.clone());
    Ok(())
}

fn is_loopback(url: &str) -> bool {
    let port = url.strip_prefix("http://127.0.0.1:").and_then(|rest| rest.strip_suffix("/mcp"));
    port.is_some_and(|port| port.parse::<u16>().is_ok())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Bridge<'_> {
    async fn ask(&self, method: &str, params: Value) -> Result<Value> {
        let mut reply = self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await?;
        Ok(reply.get_mut("result").map(Value::take).filter(Value::is_object).unwrap_or_else(|| json!({})))
    }

    /// A notification's reply is null.
    async fn send(&self, message: &Value) -> Result<Value> {
        let gone = || {
            ReinsError::new(ErrorCode::Disconnected, "The tool bridge does not answer to this shell")
                .hint("It ends with the harness that it was made for, and a sandbox must allow loopback.")
        };
        let client = reins_process::http::loopback().build().map_err(ReinsError::internal)?;
        let reply = client.post(self.url).bearer_auth(self.token).json(message).send().await.map_err(|_| gone())?;
        match reply.status().as_u16() {
            200 => reply.json().await.map_err(|_| gone()),
            202 => Ok(Value::Null),
            413 => Err(ReinsError::invalid("The arguments are over 1 MB")),
            _ => Err(gone()),
        }
    }

    /// For an agent that takes no server over HTTP. A slow call holds up no other.
    async fn relay(&self, output: &Output) -> Result<()> {
        let pass_on = async |line: String| {
            let Ok(message) = serde_json::from_str::<Value>(&line) else { return };
            match self.send(&message).await {
                Ok(Value::Null) => {}
                Ok(reply) => output.json_line(&reply),
                Err(_) if message["id"].is_null() => {}
                Err(error) => output.json_line(&json!({
                    "jsonrpc": "2.0", "id": message["id"], "error": {"code": INTERNAL_ERROR, "message": error.message},
                })),
            }
        };
        let (mut lines, mut calls) = (BufReader::new(tokio::io::stdin()).lines(), FuturesUnordered::new());
        loop {
            tokio::select! {
                line = lines.next_line() => match line.map_err(|error| ReinsError::io("read stdin", &error))? {
                    Some(line) => calls.push(pass_on(line)),
                    None => break,
                },
                Some(()) = calls.next() => {}
            }
        }
        while calls.next().await.is_some() {}
        Ok(())
    }
}
