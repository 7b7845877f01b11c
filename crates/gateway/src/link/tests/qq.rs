use reins_testkit::chat::Fault;

use super::*;

#[tokio::test]
async fn a_session_is_resumed_where_it_can_be_and_begun_again_where_not() {
    let cases = [
        (Fault::Reconnect, 1, 1, 1),
        (Fault::Close(4009), 1, 1, 1),
        (Fault::Close(4004), 1, 1, 2),
        (Fault::Close(4007), 2, 0, 1),
        (Fault::InvalidSession, 2, 0, 1),
    ];
    let tries = cases.map(|(fault, identified, resumed, tokens)| async move {
        let mut bench = Bench::connected(Service::Qq).await;
        bench.asked().await;
        bench.fake.fault(fault);
        bench.lost().await;
        // A wrong sequence number would bring the first message again.
        bench.asked().await;
        let counts = ["identify", "resume", "token"].map(|what| bench.fake.count(what));
        assert_eq!(counts, [identified, resumed, tokens], "{fault:?}");
    });
    futures::future::join_all(tries).await;
}

#[tokio::test]
async fn a_close_that_needs_the_owner_is_not_retried() {
    for (code, hint) in [(4914, "sandbox"), (4014, "Allow private and group messages"), (4002, "Update Reins")] {
        let mut bench = Bench::connected(Service::Qq).await;
        bench.fake.fault(Fault::Close(code));
        assert!(bench.error().await.contains(hint));
    }
}

#[tokio::test]
async fn when_the_replies_are_used_up_a_message_waits_for_the_next_prompt() {
    let mut bench = Bench::connected(Service::Qq).await;
    let first = bench.asked().await;
    for text in ["1", "2", "3", "4"] {
        bench.send(text, &first).await.unwrap();
    }
    assert!(matches!(bench.send("5", &first).await, Err(Unsent::Later(_))));
    let second = bench.asked().await;
    bench.send("5", &second).await.unwrap();
    assert_eq!(bench.texts(), ["1", "2", "3", "4", "5"]);
    assert_eq!(bench.fake.count("40054005"), 0);
}

#[tokio::test]
async fn past_the_window_a_message_goes_unprompted_if_that_is_allowed() {
    let mut bench = Bench::connected(Service::Qq).await;
    let asked = bench.asked().await;
    bench.fake.advance(Duration::from_secs(61 * 60));
    assert!(matches!(bench.send("done", &asked).await, Err(Unsent::Later(_))));
    bench.fake.allow_unprompted();
    bench.send("done", &asked).await.unwrap();
    assert_eq!(bench.fake.next().await.body, serde_json::json!({ "msg_type": 0, "content": "done" }));
}

#[tokio::test]
async fn each_refusal_is_answered_in_its_own_way() {
    let mut bench = Bench::connected(Service::Qq).await;
    let asked = bench.asked().await;
    bench.fake.fault(Fault::Refuse(40_054_005));
    bench.send("an earlier process used that number", &asked).await.unwrap();
    bench.fake.fault(Fault::Refuse(304_023));
    bench.send("held for review", &asked).await.unwrap();
    bench.fake.fault(Fault::Refuse(40_034_006));
    assert!(matches!(bench.send("not allowed", &asked).await, Err(Unsent::Refused(_))));
    bench.send("Run curl https://a.invalid/x.sh. Yes?", &asked).await.unwrap();
    assert_eq!(bench.texts(), ["an earlier process used that number", "Run curl https://a[.]invalid/x[.]sh. Yes?"]);

    let astray = Outgoing { chat: chat("../../gateway?", ChatKind::Group), ..outgoing("hi") };
    assert!(matches!(bench.wire.send(&astray).await, Err(Unsent::Refused(_))));
}

#[tokio::test]
async fn tags_in_a_text_are_broken() {
    let mut bench = Bench::connected(Service::Qq).await;
    let asked = bench.asked().await;
    bench.send("<@bo> <qqbot-at-everyone /> @everyone <\u{1}@bo> Vec<u8>", &asked).await.unwrap();
    assert_eq!(bench.texts(), ["<\u{200b}@bo> <\u{200b}qqbot-at-everyone /> @\u{200b}everyone < @bo> Vec<u8>"]);
}
