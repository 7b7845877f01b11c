use std::time::Duration;

use reins_harness::{Report, ThreadError};
use reins_protocol::*;
use tokio::time::{Instant, sleep};

use super::rig::*;
use crate::Spare;

const MINUTE: Duration = Duration::from_secs(60);

fn opened(thread: &str) -> Report {
    Report::Opened { thread: thread.into() }
}

impl Rig {
    async fn prepared(&mut self) -> Puppet {
        self.live.prepare().await.unwrap();
        self.next_process().await
    }
}

#[tokio::test(start_paused = true)]
async fn the_prompt_goes_to_the_harness_that_was_started_for_it() {
    let mut rig = Rig::new().await;
    let mut puppet = rig.prepared().await;
    puppet.report([opened("t1")]).await;
    // Longer than a harness gets to open, and than one sign of typing lasts.
    for _ in 0..3 {
        sleep(MINUTE + MINUTE / 2).await;
        rig.live.prepare().await.unwrap();
    }
    assert_eq!(rig.page().await.seq, 1, "nothing is saved before the prompt");

    rig.send("first").await.unwrap();
    assert!(matches!(puppet.command().await, Some(reins_harness::Command::Prompt(input)) if input.text == "first"));
    rig.hear(|event| matches!(event, Event::ThreadOpened { .. }).then_some(())).await;
}

#[tokio::test(start_paused = true)]
async fn a_resumed_spare_is_still_reminded_of_an_interrupted_turn() {
    let (mut rig, _first) = Rig::running().await;
    rig.restart().await;
    let mut puppet = rig.prepared().await;
    rig.send("go on").await.unwrap();
    assert!(puppet.open().await.packet.unwrap().contains("User: first"));
    assert_eq!(puppet.spec.resume.as_deref(), Some("t1"));
}

#[tokio::test(start_paused = true)]
async fn it_is_closed_two_minutes_after_the_typing_and_the_session_is_freed() {
    let mut rig = Rig::new().await;
    let (mut puppet, start) = (rig.prepared().await, Instant::now());
    puppet.report([opened("t1")]).await;
    assert_eq!((puppet.command().await, start.elapsed()), (None, 2 * MINUTE));
    sleep(MINUTE).await;
    assert!(rig.live.has_ended());
}

#[tokio::test(start_paused = true)]
async fn one_that_fails_or_starts_work_leaves_no_trace() {
    let mut rig = Rig::new().await;
    rig.prepared().await.fail(ThreadError::Failed(Failure::new(FailureClass::Login, "401")));
    sleep(Duration::from_secs(1)).await;
    let mut eager = rig.prepared().await;
    eager.report([opened("t0"), Report::TurnStarted]).await;
    assert_eq!(eager.command().await, None);
    assert_eq!(rig.page().await.seq, 1);

    rig.send("first").await.unwrap();
    assert_eq!(rig.next_process().await.open().await.text, "first");
}

#[tokio::test(start_paused = true)]
async fn one_that_was_started_with_other_access_is_not_used() {
    let mut rig = Rig::new().await;
    let mut puppet = rig.prepared().await;
    rig.live.configure(SessionConfig { access: Access::ReadOnly, ..SessionConfig::new("h".into()) }).await.unwrap();
    rig.send("first").await.unwrap();
    assert_eq!(puppet.command().await, None);
    assert_eq!(rig.next_process().await.spec.config.access, Access::ReadOnly);
}

#[tokio::test(start_paused = true)]
async fn a_third_closes_the_one_that_was_wanted_longest_ago() {
    let mut rig = Rig::new().await;
    let start = |rig: &Rig| {
        let plan = rig.plan.lock().unwrap().clone();
        Spare::start(&rig.services.spares, plan, SessionConfig::new("h".into()), None, None)
    };
    let mut first = rig.prepared().await;
    let _second = start(&rig);
    let mut second = rig.next_process().await;
    rig.live.prepare().await.unwrap();
    let (_third, now) = (start(&rig), Instant::now());
    assert_eq!((second.command().await, now.elapsed()), (None, Duration::ZERO));

    rig.send("first").await.unwrap();
    assert_eq!(first.open().await.text, "first");
}
