//! Feishu's JSON: the events that come, and the content of the messages that go.

use reins_protocol::ChatKind;
use serde_json::{Value, json};

use crate::link::{printable, text};
use crate::wire::{Chat, Click, Heard, Message, Outgoing};

const PLACEHOLDER: &str = "@_user_";
const MAX_MENTIONS: usize = 200;
const MAX_NAME: usize = 64;

/// What the event means to the bot whose `open_id` is `bot`, if anything.
pub fn hear(event: &[u8], bot: &str) -> Option<Heard> {
    let envelope: Value = serde_json::from_slice(event).ok()?;
    let (header, event) = (&envelope["header"], &envelope["event"]);
    match header["event_type"].as_str()? {
        "im.message.receive_v1" => message(event, bot).map(Heard::Message),
        "card.action.trigger" => Some(Heard::Click(Click {
            id: text(&header["event_id"])?.to_owned(),
            chat: text(&event["context"]["open_chat_id"])?.to_owned(),
            sender: text(&event["operator"]["open_id"])?.to_owned(),
            value: text(&event["action"]["value"]["reply"])?.to_owned(),
        })),
        _ => None,
    }
}

fn message(event: &Value, bot: &str) -> Option<Message> {
    let (sender, message) = (&event["sender"], &event["message"]);
    let mentions = list(&message["mentions"]);
    let mentions = &mentions[..mentions.len().min(MAX_MENTIONS)];
    let kind = if message["chat_type"] == "p2p" { ChatKind::Private } else { ChatKind::Group };
    let addressed = kind == ChatKind::Private || mentions.iter().any(|mention| mention["id"]["open_id"] == bot);
    if sender["sender_type"] != "user" || !addressed {
        return None;
    }
    let content: Value = serde_json::from_str(message["content"].as_str()?).unwrap_or_default();
    let written = match message["message_type"].as_str()? {
        "text" => content["text"].as_str().unwrap_or_default().to_owned(),
        "post" => post(&content),
        _ => String::new(),
    };
    Some(Message {
        // Unlike the event's id, this stays the same when the message comes again.
        id: text(&message["message_id"])?.to_owned(),
        chat: Chat { id: text(&message["chat_id"])?.to_owned(), kind },
        sender: text(&sender["sender_id"]["open_id"])?.to_owned(),
        text: name_mentions(&written, mentions, bot).trim().to_owned(),
    })
}

/// The client sends a post whenever a message has a list, a code block or any other formatting.
fn post(content: &Value) -> String {
    let run = |run: &Value| match (run["tag"].as_str(), run["text"].as_str().unwrap_or_default(), text(&run["href"])) {
        (Some("at"), ..) => run["user_id"].as_str().unwrap_or_default().to_owned(),
        (Some("a"), words, Some(link)) if words != link => format!("[{words}]({link})"),
        (_, words, _) => words.to_owned(),
    };
    let paragraphs = list(&content["content"]).iter().map(|runs| list(runs).iter().map(run).collect::<String>());
    text(&content["title"]).map(str::to_owned).into_iter().chain(paragraphs).collect::<Vec<_>>().join("\n")
}

/// Puts a name in place of each `@_user_N`, and nothing for the bot.
fn name_mentions(written: &str, mentions: &[Value], bot: &str) -> String {
    let mut pieces = written.split(PLACEHOLDER);
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // Digits may follow a mention, so it is the longest key that fits.
        let fits = mentions.iter().filter_map(|mention| {
            Some((mention, piece.strip_prefix(mention["key"].as_str()?.strip_prefix(PLACEHOLDER)?)?))
        });
        match fits.min_by_key(|(_, rest)| rest.len()) {
            Some((mention, rest)) if mention["id"]["open_id"] == bot => named.push_str(rest),
            Some((mention, rest)) => {
                named.push('@');
                named.extend(mention["name"].as_str().unwrap_or_default().chars().take(MAX_NAME));
                named.push_str(rest);
            }
            None => named.extend([PLACEHOLDER, piece]),
        }
    }
    named
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The message's type and content. The type `text` is not used, as Feishu finds mentions, links and styles in it.
pub fn compose(message: &Outgoing) -> (&'static str, String) {
    if message.buttons.is_empty() {
        let run = json!({ "tag": "text", "text": printable(&message.text) });
        return ("post", json!({ "zh_cn": { "content": [[run]] } }).to_string());
    }
    let plain = |words: &str| json!({ "tag": "plain_text", "content": printable(words) });
    let mut elements = vec![json!({ "tag": "div", "text": plain(&message.text) })];
    elements.extend(message.buttons.iter().map(|button| {
        let behaviors = json!([{ "type": "callback", "value": { "reply": button.value } }]);
        json!({ "tag": "button", "text": plain(&button.label), "behaviors": behaviors })
    }));
    let config = json!({ "update_multi": true, "enable_forward": false });
    ("interactive", json!({ "schema": "2.0", "config": config, "body": { "elements": elements } }).to_string())
}
