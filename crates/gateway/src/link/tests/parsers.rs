use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use crate::feishu::content::hear;
use crate::feishu::frame::{Frame, Parts};
use crate::fuzz::{event, part};
use crate::link::{Dialect, Failure, seconds};
use crate::qq::content::{plain, read, unlink};
use crate::wire::Heard;

const DIALECT: Dialect = Dialect {
    name: "Chat",
    scheme: "Bearer",
    token_url: |_| String::new(),
    credentials: ["id", "secret"],
    token: ["token", "life"],
    wrong_credentials: &[],
    stale_token: &[],
    too_often: &[],
    verdicts: &[&[8]],
};

fn text_of(event: &Value, bot: &str) -> Option<String> {
    match hear(event.to_string().as_bytes(), bot)? {
        Heard::Message(message) => Some(message.text),
        _ => None,
    }
}

#[test]
fn a_ping_has_its_required_fields_though_they_are_zero() {
    assert_eq!(Frame::ping(300).encode(), b"\x08\x00\x10\x00\x18\xac\x02\x20\x00\x2a\x0c\x0a\x04type\x12\x04ping");
}

#[test]
fn only_a_person_who_mentions_the_bot_is_heard_in_a_group() {
    let mut said = event("text", json!({ "text": "@_user_1 ask @_user_10 about @_user_7" }));
    assert_eq!(text_of(&said, "bot").unwrap(), "ask @bo about @_user_7");
    assert_eq!(text_of(&said, "another bot"), None);
    said["event"]["sender"]["sender_type"] = json!("app");
    assert_eq!(text_of(&said, "bot"), None);
}

#[test]
fn a_post_is_read_as_text_and_a_picture_as_none() {
    let first =
        json!([{ "tag": "at", "user_id": "@_user_1" }, { "tag": "a", "text": "see", "href": "https://a.invalid" }]);
    let post = event("post", json!({ "title": "", "content": [first, [{ "tag": "code_block", "text": "let a;" }]] }));
    assert_eq!(text_of(&post, "bot").unwrap(), "[see](https://a.invalid)\nlet a;");
    assert_eq!(text_of(&event("image", json!({ "image_key": "k" })), "bot").unwrap(), "");
}

#[test]
fn unfinished_events_are_bounded_in_age_number_and_size() {
    let (mut parts, now) = (Parts::default(), Instant::now());
    parts.join(&part("old", 2, 0, b"a"), now);
    assert_eq!(parts.join(&part("old", 2, 1, b"b"), now + Duration::from_secs(10)), None);

    let mut parts = Parts::default();
    for id in 0..9 {
        parts.join(&part(&id.to_string(), 2, 0, b"a"), now);
    }
    assert_eq!(parts.join(&part("8", 2, 1, b"b"), now).unwrap(), b"ab");
    assert_eq!(parts.join(&part("0", 2, 1, b"b"), now), None);

    parts.join(&part("big", 2, 0, &vec![0; 2 << 20]), now);
    assert_eq!(parts.join(&part("big", 2, 1, b"b"), now), None);
    assert_eq!(parts.join(&part("many", usize::MAX, 5, b"a"), now), None);
    for (count, joined) in [(256, Some(256)), (257, None)] {
        let whole = (0..count).find_map(|position| parts.join(&part("most", count, position, b"a"), now));
        assert_eq!(whole.map(|event| event.len()), joined);
    }
}

#[test]
fn an_answer_is_judged_by_its_code_and_quoted_without_secrets() {
    let judge = |status, body: &str| DIALECT.judge(status, &HeaderMap::new(), body.as_bytes(), &["t-1", ""]);
    let refusal = judge(200, r#"{"code":7,"msg":"bad\u001b t-1"}"#);
    assert!(matches!(refusal, Err(Failure::Refused(reason, 7)) if reason == "Chat answered: bad  … (code 7)"));
    assert!(matches!(judge(200, "<html>Sign in</html>"), Err(Failure::Unreachable(_))));
    assert!(matches!(judge(500, r#"{"code":7}"#), Err(Failure::Unreachable(_))));
    assert!(matches!(judge(500, r#"{"err_code":8}"#), Err(Failure::Refused(_, 8))));
    assert!(matches!(judge(302, ""), Err(Failure::Unreachable(_))));
}

/// Any value in place of any one value.
fn damage(value: &mut Value, path: &[Index], new: Value) {
    let inner = match (&mut *value, path.first()) {
        (Value::Object(fields), Some(step)) if !fields.is_empty() => {
            let at = step.index(fields.len());
            fields.values_mut().nth(at)
        }
        (Value::Array(items), Some(step)) if !items.is_empty() => Some(step.get_mut(items)),
        _ => None,
    };
    match inner {
        Some(inner) => damage(inner, &path[1..], new),
        None => *value = new,
    }
}

fn odd_values() -> Vec<Value> {
    let deep = "[".repeat(500);
    let values =
        json!([null, true, -1, u64::MAX, 1e300, "", "NaN", "@_user_", "@_user_1@_user_é", deep, [], [[7]], {}]);
    values.as_array().unwrap().clone()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_frame_survives_its_encoding_and_a_damaged_one_does_no_harm(
        numbers in any::<[u64; 4]>(),
        payload in vec(any::<u8>(), 0..200),
        changes in vec(any::<(Index, u8)>(), 1..4),
        cut in any::<Index>(),
    ) {
        let frame = Frame { numbers, rest: b"\x4a\x01x".to_vec(), ..part("id", 2, 1, &payload) };
        let mut bytes = frame.encode();
        prop_assert_eq!(Frame::decode(&bytes), Some(frame));
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        for damaged in [&bytes[..], &bytes[..cut.index(bytes.len())], &payload[..]] {
            if let Some(frame) = Frame::decode(damaged) {
                Parts::default().join(&frame, Instant::now());
                prop_assert_eq!(Frame::decode(&frame.encode()), Some(frame));
            }
        }
    }

    #[test]
    fn parts_join_in_any_order(
        payload in vec(any::<u8>(), 6),
        order in Just((0..6).collect::<Vec<usize>>()).prop_shuffle(),
    ) {
        let (mut parts, now) = (Parts::default(), Instant::now());
        let join = |at: &usize| parts.join(&part("id", 6, *at, &payload[*at..=*at]), now);
        let joined: Vec<Vec<u8>> = order.iter().filter_map(join).collect();
        prop_assert_eq!(joined, vec![payload]);
    }

    #[test]
    fn no_damaged_event_gives_a_message_without_its_ids(path in vec(any::<Index>(), 0..7), new in select(odd_values())) {
        prop_assert!(seconds(&new).is_none_or(|time| time <= Duration::from_secs(86_400)));
        let qq = json!({ "op": 0, "s": 2, "t": "C2C_MESSAGE_CREATE", "d": { "id": "m", "author": { "user_openid": "a" } } });
        let hello = json!({ "op": 10, "d": { "heartbeat_interval": 1 } });
        for mut frame in [event("text", json!({ "text": new })), event("post", json!({ "content": new })), qq, hello] {
            damage(&mut frame, &path, new.clone());
            let bytes = frame.to_string().into_bytes();
            let message = match (hear(&bytes, "bot"), read(&bytes).0) {
                (Some(Heard::Message(message)), _) | (_, crate::qq::content::Said::Message(message)) => message,
                _ => continue,
            };
            prop_assert!(!message.id.is_empty() && !message.chat.id.is_empty() && !message.sender.is_empty());
        }
    }

    #[test]
    fn no_text_makes_a_tag_for_qq(pieces in vec(select(vec!["<", "@", "qqbot-", "everyone", "\u{0}", "\r", ".", "a", "é"]), 0..12)) {
        let text = unlink(&plain(&pieces.concat()));
        let is_clean = ["<@", "<qqbot-", "@everyone", "\u{0}", "a.a"].iter().all(|tag| !text.contains(tag));
        prop_assert!(is_clean, "{:?}", text);
    }
}
