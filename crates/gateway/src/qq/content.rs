//! The frames of QQ's gateway, and text that QQ takes as text.

use std::time::Duration;

use reins_protocol::ChatKind;
use serde_json::Value;

use crate::link::{printable, text};
use crate::wire::{Chat, Message};

/// After `<`, each of these begins a mention, a command, a channel's link or a picture.
const TAGS: [&str; 5] = ["@", "#", "qqbot-", "emoji:", "faceType="];

#[derive(Debug, PartialEq)]
pub enum Said {
    /// With the time between heartbeats.
    Hello(Duration),
    /// With the session's id.
    Ready(String),
    Resumed,
    Message(Message),
    /// A heartbeat is wanted now.
    Beat,
    Reconnect,
    InvalidSession,
    Nothing,
}

/// What a frame says, and its sequence number.
pub fn read(frame: &[u8]) -> (Said, Option<u64>) {
    let frame: Value = serde_json::from_slice(frame).unwrap_or_default();
    let data = &frame["d"];
    let said = match (frame["op"].as_u64(), frame["t"].as_str()) {
        (Some(0), Some("READY")) => text(&data["session_id"]).map(|session| Said::Ready(session.to_owned())),
        (Some(0), Some("RESUMED")) => Some(Said::Resumed),
        (Some(0), Some("C2C_MESSAGE_CREATE")) => message(data, ChatKind::Private),
        (Some(0), Some("GROUP_AT_MESSAGE_CREATE")) => message(data, ChatKind::Group),
        (Some(1), _) => Some(Said::Beat),
        (Some(7), _) => Some(Said::Reconnect),
        (Some(9), _) => Some(Said::InvalidSession),
        (Some(10), _) => {
            Some(Said::Hello(Duration::from_millis(data["heartbeat_interval"].as_u64().unwrap_or(30_000))))
        }
        _ => None,
    };
    (said.unwrap_or(Said::Nothing), frame["s"].as_u64().filter(|_| frame["op"] == 0))
}

fn message(data: &Value, kind: ChatKind) -> Option<Said> {
    let author = &data["author"];
    if author["bot"] == true {
        return None;
    }
    let (chat, sender) = match kind {
        ChatKind::Private => (&author["user_openid"], &author["user_openid"]),
        ChatKind::Group => (&data["group_openid"], &author["member_openid"]),
    };
    Some(Said::Message(Message {
        id: text(&data["id"])?.to_owned(),
        chat: Chat { id: text(chat)?.to_owned(), kind },
        sender: text(sender)?.to_owned(),
        text: data["content"].as_str().unwrap_or_default().trim().to_owned(),
    }))
}

/// QQ reads its tags even in plain text, and has no escape for them, so a space of no width breaks each.
pub fn plain(text: &str) -> String {
    let text = printable(text).replace("@everyone", "@\u{200b}everyone");
    TAGS.iter().fold(text, |text, tag| text.replace(&format!("<{tag}"), &format!("<\u{200b}{tag}")))
}

/// Writes `example[.]com`. That is no link, and whoever approves a command still sees where it leads.
pub fn unlink(text: &str) -> String {
    let mut unlinked = String::new();
    let mut pieces = text.split('.').peekable();
    while let Some(piece) = pieces.next() {
        unlinked.push_str(piece);
        let Some(next) = pieces.peek() else { break };
        let in_a_name = |letter: char| letter.is_ascii_alphanumeric();
        unlinked.push_str(if piece.ends_with(in_a_name) && next.starts_with(in_a_name) { "[.]" } else { "." });
    }
    unlinked
}
