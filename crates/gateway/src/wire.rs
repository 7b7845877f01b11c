//! What passes between a bot and its chat service. A wire speaks one protocol, and decides nothing about people.

use futures::future::BoxFuture;
use reins_process::Environment;
use reins_protocol::{ChatKind, ReinsError};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

/// How to reach a service. It has no `Debug`, so that the secret cannot be logged.
pub struct Account {
    pub app_id: String,
    pub secret: String,
    /// With no slash at its end.
    pub base_url: String,
    /// The whole address that gives QQ's tokens.
    pub token_url: String,
    /// It names the proxy.
    pub environment: Environment,
}

pub trait Wire: Send + Sync {
    /// Keeps a connection up, and tells `inbox` what it hears. It returns only with what no retry would mend.
    fn listen(&self, inbox: mpsc::Sender<Heard>) -> BoxFuture<'_, ReinsError>;

    /// Sends one message, renewing the token and waiting out a rate limit as need be.
    fn send<'a>(&'a self, message: &'a Outgoing) -> BoxFuture<'a, Result<(), Unsent>>;

    /// The most bytes of UTF-8 that a message's text may have, with or without buttons.
    fn limit(&self) -> usize;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    pub id: String,
    pub kind: ChatKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    Connected,
    /// The connection was lost or refused for this reason, and is being tried again.
    Lost(String),
    Message(Message),
    Click(Click),
}

/// What a person wrote to the bot: in a group, only what mentions it.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// The same each time that it is delivered.
    pub id: String,
    pub chat: Chat,
    pub sender: String,
    /// Without the mention of the bot. It is empty for a picture, a file and the like.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    /// The same each time that it is delivered.
    pub id: String,
    /// The id of the chat that holds the card.
    pub chat: String,
    pub sender: String,
    /// The button's.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outgoing {
    pub chat: Chat,
    /// Plain text, which a wire must not let the service read as markup.
    pub text: String,
    /// With any, it is a card. The text says how to answer without them, so a wire may leave them out.
    pub buttons: Vec<Button>,
    /// The latest message heard in the chat, for a service that limits what a bot may send unprompted.
    pub reply_to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Button {
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unsent {
    /// It may pass later: the service is out of reach, or takes no more until someone writes in the chat.
    Later(String),
    /// It will never pass as it is.
    Refused(String),
}
