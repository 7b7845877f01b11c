//! Asking a model for one reply.
//!
//! [`connect`] gives a [`Model`] for an [`Endpoint`]. `history` tidies the conversation, a protocol's folder words the
//! request and reads the reply's events into a `draft`, and only `service` does I/O.

mod chat;
mod discovery;
mod draft;
mod effort;
mod endpoint;
mod errors;
mod history;
mod messages;
mod ollama;
mod once;
mod remote;
mod responses;
mod service;
mod target;
#[cfg(test)]
mod tests;

use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::{Failure, Usage};

pub use self::discovery::{list_models, test_connection};
pub use self::effort::efforts;
pub use self::endpoint::{Dialect, Endpoint, Key, ModelInfo, Price, Protocol};
pub use self::once::{ask_after, ask_once};
pub use self::remote::connect;
use crate::conversation::{Block, Entry};
use crate::tools::Spec;

pub trait Model: Send + Sync {
    fn facts(&self) -> &Facts;

    /// One attempt; the caller retries. Dropping the future ends the request.
    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        hear: &'a mut (dyn FnMut(Delta) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    /// `provider/model`.
    pub id: String,
    /// In tokens.
    pub context_window: u64,
}

/// Caches match on a prefix, so `system` and `tools` stay the same for a thread, and `entries` only grow.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The thread's id, which some providers route their caches by.
    pub thread: &'a str,
    pub system: &'a str,
    pub tools: &'a [Spec],
    pub entries: &'a [Entry],
    pub effort: Option<&'a str>,
}

/// `block` is its place in [`Reply::blocks`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delta<'a> {
    Text { block: usize, text: &'a str },
    Reasoning { block: usize, text: &'a str },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub blocks: Vec<Block>,
    /// With its cost, where the price is known. Some servers report none.
    pub usage: Option<Usage>,
    /// It ran into the limit on output, so its last block may be unfinished.
    pub cut_short: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ModelError {
    /// The conversation does not fit the model's context. The service may say how much would.
    Overflow {
        failure: Failure,
        window: Option<u64>,
    },
    /// Another attempt may work, after the wait that the service asked for, if it did.
    Passing {
        failure: Failure,
        retry_after: Option<Duration>,
    },
    Final(Failure),
}
