//! Every turn ends exactly once.

use std::sync::Arc;

use insta::assert_snapshot;
use reins_harness::{Command, Report, ThreadError, TurnEnd};
use reins_protocol::ItemStatus::{Completed, Running};
use reins_protocol::*;

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_second_end_is_ignored_and_an_unprompted_turn_is_a_turn() {
    let (mut rig, puppet) = Rig::running().await;
    assert_eq!(rig.send("again").await.unwrap_err().code, ErrorCode::Busy);
    let failed = Report::TurnEnded(TurnEnd::Failed(Failure::new(FailureClass::Service, "late")));
    puppet.report([message("a", Running), append("a", "one"), COMPLETED, failed]).await;
    puppet
        .report([Report::TurnStarted, Report::TurnStarted, message("b", Running), append("b", "two"), COMPLETED])
        .await;
    rig.turn_end().await;
    rig.turn_end().await;
    assert!(rig.page().await.turns[1].unprompted);
    assert_snapshot!(rig.timeline().await, @r#"
    1 Prompt Completed "first"
    1 Message Completed "one"
    2 Message Completed "two"
    turn 1 Completed
    turn 2 Completed
    "#);
}

#[tokio::test(start_paused = true)]
async fn a_stop_that_is_ignored_is_forced_and_the_next_prompt_resumes() {
    let (mut rig, mut puppet) = Rig::running().await;
    puppet.report([tool("sleep", Running), approval("r", Some("sleep"), "x")]).await;
    rig.request().await;
    // On the paused clock this is the actor's own deadline, not a measure of speed.
    let asked = tokio::time::Instant::now();
    rig.live.stop().await.unwrap();
    assert_eq!(puppet.command().await, Some(Command::Cancel));
    assert_eq!(rig.turn_end().await, (TurnStatus::Cancelled, None));
    assert!(asked.elapsed().as_secs() < 5);
    assert_eq!(puppet.command().await, None);
    assert_snapshot!(rig.timeline().await, @r#"
    1 Prompt Completed "first"
    1 Tool sleep Stopped ""
    1 ForcedStop Completed ""
    turn 1 Cancelled
    "#);

    rig.send("second").await.unwrap();
    assert_eq!(rig.next_process().await.spec.resume.as_deref(), Some("t1"));
}

#[tokio::test(start_paused = true)]
async fn an_error_in_answer_to_a_stop_is_still_a_cancel() {
    let (mut rig, puppet) = Rig::running().await;
    rig.live.stop().await.unwrap();
    puppet.fail(ThreadError::Failed(Failure::new(FailureClass::Unknown, "crashed")));
    assert_eq!(rig.turn_end().await, (TurnStatus::Cancelled, None));
}

#[tokio::test(start_paused = true)]
async fn a_handshake_that_hangs_fails_or_can_be_stopped() {
    let mut rig = Rig::new().await;
    rig.send("first").await.unwrap();
    let _silent = rig.next_process().await;
    assert_eq!(rig.turn_end().await.1.unwrap().message, "The harness was not ready after 60 seconds");

    rig.send("second").await.unwrap();
    rig.live.stop().await.unwrap();
    assert_eq!(rig.turn_end().await, (TurnStatus::Cancelled, None));
}

#[tokio::test(start_paused = true)]
async fn a_turn_of_blank_space_says_that_it_was_empty() {
    let (mut rig, puppet) = Rig::running().await;
    puppet.report([message("a", Running), append("a", " \n"), COMPLETED]).await;
    rig.turn_end().await;
    assert_eq!(rig.page().await.items[2].item.kind, ItemKind::Notice { notice: Notice::EmptyTurn });
}

#[tokio::test(start_paused = true)]
async fn what_a_dead_process_left_open_is_settled_at_the_time_it_died() {
    let mut rig = Rig::new().await;
    rig.live.close().await;
    let (status, kind) = (Running, ItemKind::Message);
    let item = Item { id: 1, turn: 1, parent: None, status, kind, full_text: None, started_at: 5, ended_at: None };
    let request =
        Request { id: 1, item: None, subagent: None, origin: None, kind: RequestKind::Plan { plan: String::new() } };
    let left = [
        Event::TurnStarted { turn: 1, harness: "h".into(), account: None, unprompted: false },
        Event::Item { item: Box::new(item) },
        Event::Text { item: 1, offset: 0, text: "so far".into() },
        Event::RequestOpened { request: Box::new(request) },
    ];
    rig.services.store.append(&rig.id, Arc::new(left.map(|event| (5, event)).into())).await.unwrap();
    rig.restart().await;

    let page = rig.page().await;
    assert_eq!((page.session.state, page.requests, page.turns[0].ended_at), (SessionState::Idle, vec![], Some(5)));
    assert_snapshot!(rig.timeline().await, @r#"
    1 Message Stopped "so far"
    turn 1 Interrupted
    "#);
}

#[tokio::test(start_paused = true)]
async fn when_the_log_cannot_be_saved_the_turn_fails_and_its_events_are_saved_later() {
    let (mut rig, mut puppet) = Rig::running().await;
    // A file where the folder of blobs belongs makes the next save fail.
    let obstacle = rig.home.path().join("blobs");
    std::fs::write(&obstacle, "").unwrap();
    puppet
        .report([message("a", Running), append("a", "kept"), tool("t", Completed), append("t", &"x".repeat(70_000))])
        .await;

    let (status, failure) = rig.turn_end().await;
    assert!(status == TurnStatus::Failed && failure.unwrap().message.starts_with("Could not save a blob"));
    assert_eq!(puppet.command().await, None);
    assert_eq!(rig.send("refused").await.unwrap_err().code, ErrorCode::Storage);

    std::fs::remove_file(obstacle).unwrap();
    rig.turn_end().await;
    let page = rig.page().await;
    assert_eq!((page.items.len(), page.items[1].text.as_str()), (4, "kept"));
    assert_eq!(page.items[3].item.kind, ItemKind::Notice { notice: Notice::NotSaved });
    assert_eq!((page.session.turns, page.session.last_status), (1, Some(TurnStatus::Failed)));
}
