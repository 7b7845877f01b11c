//! Calls to a peer, on a connection of their own.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use interprocess::local_socket::tokio::{Stream, prelude::*};
use reins_protocol::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;
use tokio_util::codec::{Framed, LinesCodec};

use super::{Card, Greeting, Lines, News};
use crate::wire::{Body, Call, Frame};

/// The usual cause of silence is a `reins run` that was suspended with Ctrl-Z.
const CONNECT_PATIENCE: Duration = Duration::from_secs(1);
const REPLY_PATIENCE: Duration = Duration::from_secs(10);
/// An undo flushes each file that it writes, and there may be tens of thousands.
const UNDO_PATIENCE: Duration = Duration::from_secs(10 * 60);

pub struct Connection(Lines);

impl Connection {
    /// Also clears away the card of a peer that has died.
    pub(super) async fn open(folder: &Path, card: &Card, news: Option<News>) -> Option<Self> {
        let connected = timeout(CONNECT_PATIENCE, Stream::connect(card.name().ok()?)).await.ok()?;
        if connected
            .as_ref()
            .is_err_and(|error| matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::NotFound))
        {
            card.remove(folder);
        }
        let mut connection = Self(Framed::new(connected.ok()?, LinesCodec::new()));
        connection.send(&Greeting { token: card.token.clone(), news }).await?;
        Some(connection)
    }

    /// With none, the peer has gone or is silent.
    pub(super) async fn call(&mut self, command: &str, args: &Value) -> Option<Result<Value>> {
        let exchange = async {
            self.send(&Call { id: 1, command: command.to_owned(), args: args.clone() }).await?;
            self.receive().await
        };
        let patience = match command {
            "undo_apply" => UNDO_PATIENCE,
            // A review has a timeout of its own.
            "gate_review" => Duration::MAX,
            // So has each hook that a prompt waits for.
            "session_send" | "session_steer" | "handoff_send" => Duration::MAX,
            _ => REPLY_PATIENCE,
        };
        match timeout(patience, exchange).await.ok()?? {
            Body::Ok(reply) => Some(Ok(reply)),
            Body::Error(error) => Some(Err(error)),
            Body::Item(_) | Body::End(_) => None,
        }
    }

    /// The next item of the stream that the call opened.
    pub async fn next<T: DeserializeOwned>(&mut self) -> Option<T> {
        if let Body::Item(item) = self.receive().await? { Some(item) } else { None }
    }

    async fn send(&mut self, frame: &impl Serialize) -> Option<()> {
        self.0.send(serde_json::to_string(frame).ok()?).await.ok()
    }

    async fn receive<T: DeserializeOwned>(&mut self) -> Option<Body<T>> {
        Some(serde_json::from_str::<Frame<T>>(&self.0.next().await?.ok()?).ok()?.body)
    }
}
