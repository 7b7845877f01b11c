//! Sends a reply at the pace that its step sets: delayed, held open, or cut off.

use std::time::Duration;
use std::{io, iter};

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::watch;

use super::script::Step;

/// Repeated deltas are written this many at a time, so that the model is never the slow part of a benchmark.
const BATCH: usize = 256;

/// A streamed reply as server-sent events, parted around the deltas of its text.
pub struct Frames {
    pub opening: String,
    pub delta: Box<dyn Fn(&str) -> String>,
    pub closing: String,
}

/// An event that is named after its `type`.
pub fn named_event(body: Value) -> String {
    format!("event: {}\ndata: {body}\n\n", body["type"].as_str().unwrap_or_default())
}

pub fn events(frames: Frames, step: &Step, released: watch::Receiver<()>) -> Response {
    let deltas = match step.repeat {
        None => step.text.split_inclusive(' ').map(|word| (frames.delta)(word).into()).collect(),
        Some(count) => {
            let frame = (frames.delta)(&step.text);
            let batch = if step.delay_ms == 0 { BATCH } else { 1 };
            let batches = iter::repeat_n(Bytes::from(frame.repeat(batch)), count / batch);
            batches.chain(iter::repeat_n(Bytes::from(frame), count % batch)).collect()
        }
    };
    ([(CONTENT_TYPE, "text/event-stream")], paced(frames.opening, deltas, frames.closing, step, released))
        .into_response()
}

/// `hold` and `drop` count here too: Claude Code answers a dropped stream by asking again without streaming.
pub fn whole(reply: &Value, step: &Step, released: watch::Receiver<()>) -> Response {
    ([(CONTENT_TYPE, "application/json")], paced(" ".to_owned(), Vec::new(), reply.to_string(), step, released))
        .into_response()
}

fn paced(opening: String, deltas: Vec<Bytes>, closing: String, step: &Step, mut released: watch::Receiver<()>) -> Body {
    let Step { delay_ms, hold, drop, .. } = *step;
    let deltas = stream::iter(deltas).then(move |delta| async move {
        if delay_ms > 0 {
            tokio::time::sleep(Duration::from_millis(delay_ms)).await;
        }
        Ok(delta)
    });
    let closing = async move {
        if hold {
            released.changed().await.map_err(io::Error::other)?;
        }
        if drop {
            // The server flushes only while the body is pending, and throws away what it holds on an error.
            tokio::task::yield_now().await;
            return Err(io::Error::from(io::ErrorKind::ConnectionAborted));
        }
        Ok(Bytes::from(closing))
    };
    Body::from_stream(stream::iter([Ok(opening.into())]).chain(deltas).chain(stream::once(closing)))
}
