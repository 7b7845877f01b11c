use std::fs;

use reins_harness::InputImage;
use tokio::time::Instant;

use super::*;

fn passing(text: &'static str, seconds: Option<u64>) -> Play {
    Play::Break(text, ModelError::Passing { failure: failure("busy"), retry_after: seconds.map(Duration::from_secs) })
}

#[tokio::test(start_paused = true)]
async fn each_request_only_adds_to_the_one_before() {
    let mut rig = Rig::new();
    rig.turn("One", [calls(&[("look", json!({}))])]).await;
    rig.tell(Command::Configure(config(Access::Ask, true)));
    rig.turn("Two", []).await;
    let mut rig = rig.reopen(|_| {}).await;
    rig.turn("Three", []).await;

    let heard = rig.parts.main.heard();
    assert_eq!(heard.len(), 4);
    for pair in heard.windows(2) {
        assert_eq!((&pair[0].system, &pair[0].tools), (&pair[1].system, &pair[1].tools));
        assert!(pair[1].entries.starts_with(&pair[0].entries));
    }
    assert!(rig.heard("Plan mode is on") && rig.heard("Plan mode is off"));
}

#[tokio::test(start_paused = true)]
async fn a_packet_comes_before_the_prompt_and_its_pictures() {
    let mut rig = Rig::new();
    let images = vec![InputImage { media_type: "image/png".into(), base64: "AAAA".into() }];
    rig.tell(Command::Prompt(Input {
        text: "Now".into(),
        images,
        packet: Some("/compact before".into()),
        ..Input::default()
    }));
    rig.end().await;
    let [Entry::User { content: packet }, Entry::User { content }] = &rig.entries()[..] else { panic!() };
    assert_eq!((packet.text.as_str(), content.text.as_str(), content.images.len()), ("/compact before", "Now", 1));
}

#[tokio::test(start_paused = true)]
async fn steering_joins_the_turn_or_begins_one() {
    let mut rig = Rig::new();
    let steer = |text: &str| Command::Steer(Input { text: text.into(), ..Input::default() });
    rig.send("Go", [calls(&[("look", json!({ "show": "begun", "seconds": 5 }))])]);
    rig.await_text("begun").await;
    rig.tell(steer("Left"));
    assert_eq!(rig.end().await, TurnEnd::Completed);
    assert_eq!(rig.entries().last(), Some(&Entry::User { content: "Left".to_owned().into() }));

    rig.tell(steer("Late"));
    rig.until(|report| (report == Report::TurnStarted).then_some(())).await;
    rig.end().await;
    assert!(rig.heard("Late"));
}

#[tokio::test(start_paused = true)]
async fn a_stopped_reply_keeps_its_text_and_not_its_reasoning() {
    let mut rig = Rig::new();
    rig.send("Go", [Play::Hang("Half")]);
    rig.await_text("Half").await;
    rig.tell(Command::Cancel);
    assert_eq!(rig.end().await, TurnEnd::Cancelled);
    rig.turn("On", []).await;
    assert!(rig.heard("Half") && !rig.heard("Hmm"));
}

#[tokio::test(start_paused = true)]
async fn a_retry_waits_as_it_is_told_and_takes_back_what_was_streamed() {
    let (mut rig, start) = (Rig::new(), Instant::now());
    assert_eq!(rig.turn("Go", [passing("Cut", Some(7)), passing("Off", None), say("Whole")]).await, TurnEnd::Completed);
    assert_eq!(start.elapsed().as_secs(), 8);
    assert_eq!(rig.texts(ItemKind::Message), ["Whole"]);
    assert_eq!(rig.notices(Notice::Retry), ["busy (retry 1 of 2, in 7.0 s)", "busy (retry 2 of 2, in 1.0 s)"]);
}

#[tokio::test(start_paused = true)]
async fn retries_are_bounded_and_can_be_stopped() {
    let mut rig = Rig::new();
    assert_eq!(rig.turn("Go", [(); 3].map(|()| passing("", None))).await, TurnEnd::Failed(failure("busy")));
    let too_long = failure("busy (The service asks for a wait of 60 minutes.)");
    assert_eq!(rig.turn("Go", [passing("", Some(3600))]).await, TurnEnd::Failed(too_long));

    rig.send("Go", [passing("", Some(100))]);
    rig.await_text("100.0 s").await;
    rig.tell(Command::Cancel);
    assert_eq!((rig.end().await, rig.parts.main.heard().len()), (TurnEnd::Cancelled, 5));
}

#[tokio::test(start_paused = true)]
async fn a_torn_line_costs_only_itself() {
    let mut rig = Rig::new();
    rig.turn("First", [say("Torn")]).await;
    let tear = |file: &Path| {
        let bytes = fs::read(file).unwrap();
        fs::write(file, &bytes[..bytes.len() - 5]).unwrap();
    };
    let mut rig = rig.reopen(tear).await;
    rig.turn("Second", []).await;
    let mut rig = rig.reopen(|_| {}).await;
    rig.turn("Third", []).await;
    assert!(rig.heard("First") && rig.heard("Second") && !rig.heard("Torn"));
}

#[tokio::test(start_paused = true)]
async fn a_lost_file_or_a_strange_id_cannot_be_resumed() {
    let mut rig = Rig::new();
    rig.turn("First", []).await;
    let lost = rig.reopen(|file| fs::remove_file(file).unwrap()).await;
    for rig in [Rig::open(lost.parts.clone(), Some("../other".into())), lost] {
        assert!(matches!(rig.driver.await.unwrap(), Err(ThreadError::CannotResume(_))));
    }
}

#[tokio::test(start_paused = true)]
async fn the_file_holds_no_key() {
    let (mut rig, key) = (Rig::new(), format!("sk-proj-{}", "4fQ9zLx7Vb2NmK8pRt6Y".repeat(2)));
    let reasoning = Block::Reasoning { text: key.clone(), sealed: Some(json!({ "copy": key })) };
    let thought = Play::Reply(Reply { blocks: vec![reasoning, Block::Text { text: key.clone() }], ..Reply::default() });
    rig.turn(&key, [calls(&[("look", json!({ "text": key }))]), thought]).await;
    assert!(rig.heard(&key));
    rig.reopen(|file| {
        let saved = fs::read_to_string(file).unwrap();
        assert!(!saved.contains(&key) && saved.matches("[redacted]").count() == 5, "{saved}");
    })
    .await;
}
