//! JSON-RPC between a translator and its harness: numbers our requests and sorts what comes back.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::stdio::Outbox;

/// `Call` is what a translator needs to remember about a request until its reply comes.
pub struct Peer<Call> {
    last_id: u64,
    pending: HashMap<u64, Call>,
}

pub enum Incoming<'a, Call> {
    Reply(Call, Result<Payload<'a>, RpcError>),
    Request { id: Value, method: String, params: Payload<'a> },
    Notification { method: String, params: Payload<'a> },
}

/// Parameters or a result, left unparsed until it is known to matter.
#[derive(Clone, Copy)]
pub struct Payload<'a>(Option<&'a RawValue>);

#[derive(Debug)]
pub struct RpcError {
    pub code: Option<i64>,
    pub message: String,
    pub data: Value,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<Value>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
}

impl<Call> Default for Peer<Call> {
    fn default() -> Self {
        Self { last_id: 0, pending: HashMap::new() }
    }
}

impl<Call> Peer<Call> {
    pub fn call(&mut self, call: Call, method: &str, params: Value, out: &mut Outbox) {
        self.last_id += 1;
        self.pending.insert(self.last_id, call);
        let mut message = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method});
        // Moved in, since `json!` would copy a prompt's images.
        message["params"] = params;
        out.send(message);
    }

    pub fn awaits(&self, wanted: impl Fn(&Call) -> bool) -> bool {
        self.pending.values().any(wanted)
    }

    /// With none, the line is not JSON-RPC, or answers nothing that was asked.
    pub fn receive<'a>(&mut self, line: &'a str) -> Option<Incoming<'a, Call>> {
        let Envelope { id, method, params, result, error } = serde_json::from_str(line).ok()?;
        let params = Payload(params);
        // Both sides count their ids from about zero, so only `method` tells a request from a reply.
        Some(match (method, id) {
            (Some(method), Some(id)) => Incoming::Request { id, method, params },
            (Some(method), None) => Incoming::Notification { method, params },
            (None, id) => {
                let call = self.pending.remove(&id?.as_u64()?)?;
                Incoming::Reply(call, error.map_or(Ok(Payload(result)), |error| Err(error.into())))
            }
        })
    }
}

impl Payload<'_> {
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        let parsed = serde_json::from_str(self.0?.get());
        // The error's own text may quote the conversation.
        parsed.inspect_err(|_| tracing::debug!("a message is not a {}", std::any::type_name::<T>())).ok()
    }
}

impl From<Value> for RpcError {
    fn from(error: Value) -> Self {
        let message = error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned);
        Self { code: error["code"].as_i64(), message, data: error["data"].clone() }
    }
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn reply(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

/// The answer to a request that is unknown or malformed. Silence would leave the harness waiting.
pub fn unsupported(id: &Value, method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": format!("Reins cannot handle {method}")}})
}

/// For `deserialize_with`: a field that is null or of another shape counts as missing, and spoils no other.
pub fn lenient<'de, D: serde::Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(field)?).unwrap_or_default())
}
