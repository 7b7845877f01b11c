//! The DevTools protocol on a pipe: JSON messages, each ended by a zero byte.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use reins_protocol::{ErrorCode, ReinsError, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

use crate::locked;

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
/// The address of the browser itself, where a tab or a frame has that of its attachment.
pub const BROWSER: &str = "";

type Waiting = HashMap<u32, oneshot::Sender<Result<Box<RawValue>>>>;

#[derive(Clone)]
pub struct Wire(Arc<Shared>);

struct Shared {
    outgoing: mpsc::UnboundedSender<String>,
    last_id: AtomicU32,
    /// None once the browser has ended.
    waiting: Mutex<Option<Waiting>>,
}

pub struct Event {
    pub from: String,
    pub method: String,
    pub params: Value,
}

#[derive(Deserialize)]
struct Message {
    id: Option<u32>,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
    #[serde(default, rename = "sessionId")]
    from: String,
    #[serde(default)]
    method: String,
    #[serde(default)]
    params: Value,
}

impl Wire {
    pub fn new(mut stdin: ChildStdin) -> Self {
        let (outgoing, mut queued) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(message) = queued.recv().await
                && stdin.write_all(message.as_bytes()).await.is_ok()
                && stdin.flush().await.is_ok()
            {}
        });
        Self(Arc::new(Shared { outgoing, last_id: AtomicU32::new(0), waiting: Mutex::new(Some(HashMap::new())) }))
    }

    /// Hands out replies and events, in the order in which they come, until the browser ends.
    pub async fn listen(&self, stdout: ChildStdout, mut hear: impl FnMut(Event)) {
        let mut reader = BufReader::new(stdout);
        loop {
            let mut bytes = Vec::new();
            if (&mut reader).take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).await.is_err() || bytes.pop() != Some(0)
            {
                break;
            }
            mend_surrogates(&mut bytes);
            let Ok(message) = serde_json::from_str::<Message>(&String::from_utf8_lossy(&bytes)) else { continue };
            let Message { id, result, error, from, method, params } = message;
            let Some(id) = id else {
                hear(Event { from, method, params });
                continue;
            };
            if let Some(caller) = locked(&self.0.waiting).as_mut().and_then(|waiting| waiting.remove(&id)) {
                let refusal =
                    || ReinsError::invalid(format!("The browser refused: {}", error.unwrap_or_default()["message"]));
                let _ = caller.send(result.ok_or_else(refusal));
            }
        }
        locked(&self.0.waiting).take();
    }

    pub fn has_ended(&self) -> bool {
        locked(&self.0.waiting).is_none()
    }

    /// For a command whose reply does not matter.
    pub fn tell(&self, to: &str, method: &str, params: Value) {
        self.send(self.next_id(), to, method, params);
    }

    pub async fn call(&self, to: &str, method: &str, params: Value) -> Result<Value> {
        serde_json::from_str(self.call_unparsed(to, method, params).await?.get()).map_err(ReinsError::internal)
    }

    pub async fn call_unparsed(&self, to: &str, method: &str, params: Value) -> Result<Box<RawValue>> {
        let (id, (caller, reply)) = (self.next_id(), oneshot::channel());
        locked(&self.0.waiting).as_mut().ok_or_else(ended)?.insert(id, caller);
        self.send(id, to, method, params);
        reply.await.map_err(|_| ended())?
    }

    fn next_id(&self) -> u32 {
        self.0.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    fn send(&self, id: u32, to: &str, method: &str, params: Value) {
        let mut message = json!({"id": id, "method": method});
        message["params"] = params;
        if to != BROWSER {
            message["sessionId"] = to.into();
        }
        let _ = self.0.outgoing.send(format!("{message}\0"));
    }
}

pub fn ended() -> ReinsError {
    ReinsError::new(ErrorCode::Disconnected, "The browser has ended").hint("browser_navigate starts a new one.")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A page that cuts a string in the middle of an emoji leaves half a pair, which serde refuses with all around it.
pub fn mend_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        if *byte != b'\\' {
            at += 1;
            continue;
        }
        at += match unit_at(json, at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(json, at + 6), Some(0xDC00..=0xDFFF)) => 12,
            Some(0xD800..=0xDFFF) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
}
