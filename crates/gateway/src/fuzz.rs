//! The fuzz target for what a chat service sends. An input is JSON lines, or Feishu's frames with 0xFF between them.

use std::time::Instant;

use serde_json::{Value, json};

use crate::feishu::content::hear;
use crate::feishu::frame::{Frame, Parts};
use crate::link::seconds;
use crate::qq::content::{self as qq, Said};
use crate::wire::{Heard, Message};
use crate::{command, text};

const BETWEEN_FRAMES: u8 = 0xff;

pub fn run(input: &[u8]) {
    let (mut parts, now) = (Parts::default(), Instant::now());
    for frame in input.split(|byte| *byte == BETWEEN_FRAMES).chain([input]).filter_map(Frame::decode) {
        assert_eq!(Frame::decode(&frame.encode()).as_ref(), Some(&frame));
        if let Some(whole) = parts.join(&frame, now) {
            assert!(whole.len() <= 2 * input.len(), "joining made up bytes");
            feishu(&whole);
        }
    }
    for line in input.split(|byte| *byte == b'\n') {
        feishu(line);
        if let (Said::Message(said), _) = qq::read(line) {
            message(&said);
        }
    }
}

fn feishu(event: &[u8]) {
    let pong: Value = serde_json::from_slice(event).unwrap_or_default();
    assert!(seconds(&pong["PingInterval"]).is_none_or(|time| time.as_secs() <= 86_400));
    match hear(event, "bot") {
        Some(Heard::Message(said)) => message(&said),
        Some(Heard::Click(click)) => {
            assert!([click.id, click.chat, click.sender].iter().all(|id| !id.is_empty()));
            command::parse(&click.value);
        }
        _ => {}
    }
}

/// A model may say the same words back, so they also take the way out.
fn message(said: &Message) {
    assert!([&said.id, &said.chat.id, &said.sender].iter().all(|id| !id.is_empty()));
    command::parse(&said.text);
    let safe = text::safe(&said.text, "");
    let (pieces, is_whole) = text::split(&safe, 40, usize::MAX);
    assert!(is_whole && pieces.iter().all(|piece| piece.len() <= 40));
    assert!(pieces.concat().split_whitespace().flat_map(str::chars).eq(safe.split_whitespace().flat_map(str::chars)));
    let sent = qq::unlink(&qq::plain(&said.text));
    assert!(["<@", "<qqbot-", "@everyone"].iter().all(|tag| !sent.contains(tag)), "{sent:?}");
}

pub fn seeds() -> Vec<Vec<u8>> {
    let runs =
        json!([{ "tag": "at", "user_id": "@_user_1" }, { "tag": "a", "text": "看", "href": "https://a.invalid" }]);
    let click = json!({
        "header": { "event_type": "card.action.trigger", "event_id": "e" },
        "event": {
            "context": { "open_chat_id": "c" }, "operator": { "open_id": "ann" },
            "action": { "value": { "reply": "/allow ab2cd" } },
        },
    });
    let author = json!({ "user_openid": "a", "member_openid": "a" });
    let said = json!({ "id": "m", "group_openid": "g", "author": author, "content": " <@1> see a.invalid" });
    let events = [
        event("text", json!({ "text": "@_user_1 /deny ab2cd ask @_user_10" })),
        event("post", json!({ "title": "T", "content": [runs] })),
        click,
        json!({ "PingInterval": 120 }),
        json!({ "op": 10, "d": { "heartbeat_interval": 1 } }),
        json!({ "op": 0, "s": 1, "t": "READY", "d": { "session_id": "s" } }),
        json!({ "op": 0, "s": 2, "t": "C2C_MESSAGE_CREATE", "d": said }),
        json!({ "op": 0, "s": 3, "t": "GROUP_AT_MESSAGE_CREATE", "d": said }),
    ];
    let mut seeds: Vec<_> = events.iter().map(|event| event.to_string().into_bytes()).collect();
    let halves = seeds[0].chunks(seeds[0].len().div_ceil(2)).enumerate();
    let frames: Vec<_> = halves.map(|(seq, half)| part("id", 2, seq, half).encode()).collect();
    seeds.extend([frames.join(&BETWEEN_FRAMES), Frame::ping(300).encode()]);
    seeds
}

pub(crate) fn part(id: &str, sum: usize, seq: usize, payload: &[u8]) -> Frame {
    let headers = [("message_id", id.to_owned()), ("sum", sum.to_string()), ("seq", seq.to_string())];
    Frame {
        headers: headers.map(|(key, value)| (key.to_owned(), value)).into(),
        payload: payload.into(),
        ..Frame::default()
    }
}

pub(crate) fn event(kind: &str, content: Value) -> Value {
    let mention = |key: &str, id: &str| json!({ "key": key, "id": { "open_id": id }, "name": id });
    json!({
        "header": { "event_type": "im.message.receive_v1" },
        "event": {
            "sender": { "sender_id": { "open_id": "ann" }, "sender_type": "user" },
            "message": {
                "message_id": "m", "chat_id": "c", "chat_type": "group", "message_type": kind,
                "content": content.to_string(),
                "mentions": [mention("@_user_1", "bot"), mention("@_user_10", "bo")],
            },
        },
    })
}

#[test]
fn the_seeds_pass_and_are_heard() {
    let seeds = seeds();
    seeds.iter().for_each(|seed| run(seed));
    let is_heard = |seed: &&Vec<u8>| hear(seed, "bot").is_some() || qq::read(seed).0 != Said::Nothing;
    assert_eq!(seeds.iter().filter(is_heard).count(), 7);
}
