use reins_testkit::chat::Fault;

use super::*;
use crate::wire::{Button, Click};

fn card(text: &str) -> Outgoing {
    let button = |label: &str, value: &str| Button { label: label.to_owned(), value: value.to_owned() };
    Outgoing { buttons: vec![button("Allow", "/allow a1"), button("**Deny**", "/deny a1")], ..outgoing(text) }
}

#[tokio::test]
async fn a_card_holds_no_markup_and_its_click_comes_back() {
    let mut bench = Bench::connected(Service::Feishu).await;
    let text = r#"<at id=all></at> [safe](https://a.invalid) **x** "}]}"#;
    bench.wire.send(&card(text)).await.unwrap();
    bench.wire.send(&outgoing(text)).await.unwrap();
    // The fake refuses every element of a card or post in which Feishu would look for markup.
    let (card, post) = (bench.fake.next().await, bench.fake.next().await);
    assert_eq!((card.text.as_str(), post.text.as_str()), (text, text));
    assert_eq!(post.body["msg_type"], "post");
    assert_eq!(card.buttons[1], ("**Deny**".to_owned(), "/deny a1".to_owned()));

    let id = bench.fake.click("ann", "bo", &card.buttons[0].1);
    let click = Click { id, chat: "ann".into(), sender: "bo".into(), value: "/allow a1".into() };
    assert_eq!(bench.heard().await, Heard::Click(click));
    bench.fake.delivered().await;
}

#[tokio::test]
async fn an_event_cut_inside_a_character_is_joined_and_acknowledged_once() {
    let mut bench = Bench::connected(Service::Feishu).await;
    bench.fake.fault(Fault::Split);
    for text in ["修复测试", "and again"] {
        bench.fake.say("ann", "ann", text);
        assert_eq!(bench.message().await.text, text);
    }
    bench.fake.delivered().await;
    assert_eq!(bench.fake.count("bad frame"), 0);
}

#[tokio::test]
async fn the_longest_text_fits_whatever_it_holds() {
    let bench = Bench::connected(Service::Feishu).await;
    for letter in ["\"", "\\", "\u{1}", "\n"] {
        bench.wire.send(&card(&letter.repeat(bench.wire.limit()))).await.unwrap();
    }
    let too_long = bench.wire.send(&card(&"x".repeat(30_000))).await;
    assert!(matches!(too_long, Err(Unsent::Refused(reason)) if reason.ends_with("(code 230025)")));
}

#[tokio::test]
async fn a_chats_rate_limit_is_waited_out_though_its_status_is_400() {
    let bench = Bench::connected(Service::Feishu).await;
    bench.fake.fault(Fault::Refuse(230_020));
    bench.wire.send(&outgoing("hi")).await.unwrap();
    assert_eq!((bench.fake.count("230020"), bench.fake.sent().len()), (1, 1));
}

#[tokio::test]
async fn too_many_connections_is_tried_again() {
    let mut bench = Bench::start(Service::Feishu, |fake, _| fake.fault(Fault::Crowded));
    assert_eq!(bench.lost().await, "Feishu refused the connection: too many connections (code 514)");
    assert_eq!(bench.heard().await, Heard::Connected);
}
