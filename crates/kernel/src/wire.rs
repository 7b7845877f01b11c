//! Serves the command table over any channel of text frames: a WebSocket, or lines on a local socket.
//!
//! ```text
//! → {"id":1,"command":"session_page","args":{…}}     ← {"id":1,"ok":…} or {"id":1,"error":{…}}
//! → {"id":2,"command":"session_watch","args":{…}}    ← {"id":2,"ok":2}, then {"id":2,"item":…} …
//! → {"id":3,"command":"stream_close","args":{"stream":2}}
//! ```

use std::collections::HashMap;
use std::pin::pin;

use futures::{Sink, SinkExt, Stream, StreamExt};
use reins_protocol::{ReinsError, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Kernel;
use crate::dispatch::{Json, Outcome, dispatch, encode};

/// Room for the largest image, in base64.
pub const MAX_FRAME_BYTES: usize = 64 << 20;
const OUTBOX_FRAMES: usize = 16;

#[derive(Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: u32,
    pub command: String,
    #[serde(default)]
    pub args: Value,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Frame<T> {
    pub id: u32,
    #[serde(flatten)]
    pub body: Body<T>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Body<T> {
    Ok(T),
    Error(ReinsError),
    Item(T),
    End(bool),
}

/// Runs until the other side leaves or sends something that is not a call. The caller has checked its token.
pub async fn serve(kernel: Kernel, incoming: impl Stream<Item = String>, outgoing: impl Sink<String>) {
    let (outbox, mut frames) = mpsc::channel(OUTBOX_FRAMES);
    let write = async {
        let mut outgoing = pin!(outgoing);
        while let Some(frame) = frames.recv().await {
            if outgoing.send(frame).await.is_err() {
                break;
            }
        }
    };
    let read = async {
        let mut incoming = pin!(incoming);
        // Dropping a guard ends its stream. A command that has begun is always carried through.
        let mut running: HashMap<u32, (CancellationToken, DropGuard)> = HashMap::new();
        while let Some(Ok(call)) = incoming.next().await.map(|frame| serde_json::from_str::<Call>(&frame)) {
            running.retain(|_, (done, _)| !done.is_cancelled());
            let replies = Replies { id: call.id, outbox: outbox.clone() };
            if call.command == "stream_close" {
                running.retain(|id, _| call.args["stream"] != *id);
                replies.send(encode(&()).map(Body::Ok)).await;
            } else {
                let done = CancellationToken::new();
                running.insert(call.id, (done.clone(), done.clone().drop_guard()));
                tokio::spawn(answer(kernel.clone(), call, replies, done));
            }
        }
    };
    tokio::select! {
        () = write => {}
        () = read => {}
    }
}

async fn answer(kernel: Kernel, call: Call, replies: Replies, done: CancellationToken) {
    match dispatch(&kernel, &call.command, call.args).await {
        Err(error) => replies.send(Err(error)).await,
        Ok(Outcome::Reply(reply)) => replies.send(Ok(Body::Ok(reply))).await,
        Ok(Outcome::Stream(mut items)) => {
            replies.send(encode(&call.id).map(Body::Ok)).await;
            let forward = async {
                while let Some(item) = items.next().await {
                    replies.send(item.map(Body::Item)).await;
                }
                replies.send(Ok(Body::End(true))).await;
            };
            done.run_until_cancelled(forward).await;
        }
    }
    done.cancel();
}

struct Replies {
    id: u32,
    outbox: mpsc::Sender<String>,
}

impl Replies {
    async fn send(&self, body: Result<Body<Json>>) {
        if let Ok(frame) = serde_json::to_string(&Frame { id: self.id, body: body.unwrap_or_else(Body::Error) }) {
            let _ = self.outbox.send(frame).await;
        }
    }
}

/// A fresh secret for a listener.
pub fn new_token() -> String {
    format!("{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())
}

/// Takes the same time wherever the two differ.
pub fn is_token(expected: &str, given: &str) -> bool {
    blake3::hash(expected.as_bytes()) == blake3::hash(given.as_bytes())
}
