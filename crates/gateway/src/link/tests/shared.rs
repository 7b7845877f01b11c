//! What both wires must do. Each test runs them side by side, as most of its time is waiting.

use reins_testkit::chat::Fault;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;

use super::*;
use crate::link::Retry;
use crate::link::socket::socket_url;

async fn both(test: impl AsyncFn(Service)) {
    tokio::join!(test(Service::Feishu), test(Service::Qq));
}

#[tokio::test]
async fn messages_pass_both_ways_and_a_repeat_keeps_its_id() {
    both(async |service| {
        let mut bench = Bench::connected(service).await;
        let id = bench.fake.say("ann", "ann", "你好");
        let private = Message { id, chat: chat("ann", ChatKind::Private), sender: "ann".into(), text: "你好".into() };
        assert_eq!(bench.message().await, private);

        let id = bench.fake.say_in_group("team", "bo", "/status");
        let group = Message { id, chat: chat("team", ChatKind::Group), sender: "bo".into(), text: "/status".into() };
        bench.fake.repeat();
        assert_eq!(bench.message().await, group);
        assert_eq!(bench.message().await, group);

        let reply = Outgoing { chat: group.chat, reply_to: Some(group.id), ..outgoing("Idle\n\n空闲") };
        bench.wire.send(&reply).await.unwrap();
        let sent = bench.fake.next().await;
        assert_eq!((sent.chat.as_str(), sent.text.as_str()), ("team", "Idle\n\n空闲"));
        bench.fake.delivered().await;
        assert_eq!((bench.fake.count("token"), bench.fake.count("bad frame")), (1, 0));
    })
    .await;
}

#[tokio::test]
async fn a_broken_connection_is_made_again_and_rubbish_is_passed_over() {
    both(async |service| {
        let mut bench = Bench::connected(service).await;
        bench.fake.fault(Fault::Rubbish);
        bench.asked().await;
        bench.fake.delivered().await;
        assert_eq!(bench.fake.count("connect"), 1);

        bench.fake.fault(Fault::Disconnect);
        assert!(!bench.lost().await.contains("ticket"));
        assert_eq!(bench.heard().await, Heard::Connected);
        bench.asked().await;
    })
    .await;
}

#[tokio::test]
async fn silence_ends_a_connection_and_what_it_swallowed_arrives() {
    both(async |service| {
        let mut bench = Bench::start(service, |fake, _| fake.set_heartbeat(Duration::from_millis(50)));
        bench.fake.seen("ping", 2).await;
        bench.fake.set_heartbeat(Duration::from_secs(45));
        bench.fake.fault(Fault::Silence);
        let id = bench.fake.say("ann", "ann", "anyone?");
        while !matches!(bench.heard().await, Heard::Lost(reason) if reason.ends_with("fell silent")) {}
        assert_eq!(bench.message().await.id, id);
    })
    .await;
}

#[tokio::test]
async fn an_outage_is_reported_and_outlasted() {
    both(async |service| {
        let mut bench = Bench::start(service, |fake, _| fake.fault(Fault::Outage));
        assert!(bench.lost().await.ends_with("gave no usable answer (HTTP 503)"));
        bench.fake.fault(Fault::Recover);
        bench.asked().await;
    })
    .await;
}

#[tokio::test]
async fn a_message_that_an_outage_stops_is_for_later() {
    both(async |service| {
        let bench = Bench::connected(service).await;
        bench.fake.fault(Fault::Outage);
        assert!(matches!(bench.wire.send(&outgoing("hi")).await, Err(Unsent::Later(_))));
        assert_eq!(bench.fake.count("outage"), 4);
    })
    .await;
}

#[tokio::test]
async fn a_token_is_renewed_when_it_is_refused() {
    both(async |service| {
        let mut bench = Bench::connected(service).await;
        let asked = bench.asked().await;
        bench.fake.advance(Duration::from_secs(60));
        bench.fake.fault(Fault::ExpireToken);
        bench.send("hi", &asked).await.unwrap();
        assert_eq!((bench.fake.count("token"), bench.texts()), (2, vec!["hi".to_owned()]));
    })
    .await;
}

#[tokio::test]
async fn a_token_is_renewed_before_it_ends() {
    both(async |service| {
        let fake = service.fake();
        fake.allow_unprompted();
        fake.set_token_life(Duration::from_secs(1));
        let wire = service.wire(account(fake.url(), &fake.token_url())).unwrap();
        wire.send(&outgoing("one")).await.unwrap();
        // The fake's clock stands still, so it refuses no token.
        tokio::time::sleep(Duration::from_millis(500)).await;
        wire.send(&outgoing("two")).await.unwrap();
        assert_eq!(fake.count("token"), 2);
    })
    .await;
}

#[tokio::test]
async fn a_wrong_secret_is_a_lasting_error_that_does_not_show_it() {
    both(async |service| {
        let mut bench = Bench::start(service, |_, account| account.secret = "mistyped-secret".to_owned());
        let error = bench.error().await;
        assert!(error.starts_with("The app's id or secret is wrong") && !error.contains("mistyped"), "{error}");
        assert_eq!(bench.inbox.recv().await, None);
    })
    .await;
}

#[tokio::test]
async fn a_changed_secret_or_a_ban_ends_the_retries() {
    both(async |service| {
        let (mut changed, mut banned) = (Bench::connected(service).await, Bench::connected(service).await);
        changed.fake.fault(Fault::NewSecret);
        changed.fake.fault(Fault::Disconnect);
        banned.fake.fault(Fault::Ban);
        assert!(changed.error().await.starts_with("The app's id or secret is wrong"));
        assert!(banned.error().await.contains("console"));
    })
    .await;
}

#[tokio::test]
async fn a_message_is_sent_once_across_a_rate_limit_and_a_lost_answer() {
    both(async |service| {
        let mut bench = Bench::connected(service).await;
        let asked = bench.asked().await;
        bench.fake.fault(Fault::RateLimit);
        bench.send("one", &asked).await.unwrap();
        bench.fake.fault(Fault::LoseAnswer);
        bench.send("two", &asked).await.unwrap();
        assert_eq!(bench.texts(), ["one", "two"]);
    })
    .await;
}

#[tokio::test]
async fn the_proxy_is_used_for_every_host_but_this_one() {
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let environment = Environment::from_vars([("all_proxy", format!("http://{}", proxy.local_addr().unwrap()))]);

    // This proxy never answers, so a wire that used it would not connect.
    let mut local = Bench::start(Service::Qq, |_, account| account.environment = environment.clone());
    assert_eq!(local.heard().await, Heard::Connected);

    let mut remote = Bench::start(Service::Feishu, |_, account| {
        account.base_url = "https://chat.invalid".to_owned();
        account.environment = environment;
    });
    let (socket, _) = timeout(PATIENCE, proxy.accept()).await.unwrap().unwrap();
    let request = BufReader::new(socket).lines().next_line().await.unwrap();
    assert_eq!(request.as_deref(), Some("CONNECT chat.invalid:443 HTTP/1.1"));
    assert!(remote.lost().await.starts_with("Could not reach Feishu"));
}

#[test]
fn nothing_secret_goes_over_the_network_without_tls() {
    let allowed = |base: &str, token: &str| Service::Qq.wire(account(base, token)).is_ok();
    assert!(allowed("https://chat.invalid", "http://[::1]:9/token"));
    assert!(!allowed("https://chat.invalid", "http://chat.invalid/token"));
    assert!(!allowed("http://localhost.invalid", "https://chat.invalid/token"));
    assert!(!allowed("chat.invalid", "https://chat.invalid/token"));

    let socket = |address: &str, base: &str| socket_url(address, base).map(String::from);
    assert_eq!(socket("wss://a.invalid/ws?x=1", "https://chat.invalid").unwrap(), "https://a.invalid/ws?x=1");
    assert_eq!(socket("ws://a.invalid/", "http://localhost"), None);
    assert_eq!(socket("ws://localhost/", "https://chat.invalid"), None);
}

#[test]
fn pauses_double_up_to_two_minutes_until_a_connection_lasts() {
    let mut retry = Retry::default();
    let pauses: Vec<u128> = (0..40).map(|_| retry.pause(Some(Duration::from_secs(1)), 1.0).as_millis()).collect();
    assert_eq!((&pauses[..3], pauses[39]), (&[200, 400, 800][..], 120_000));
    assert_eq!(retry.pause(Some(Duration::from_secs(60)), 0.0), Duration::from_millis(100));
    retry.spread = Duration::from_secs(30);
    assert_eq!(retry.pause(Some(Duration::from_secs(60)), 1.0), Duration::from_millis(30_200));
    assert_eq!(retry.pause(None, 1.0), Duration::from_millis(400));
}
