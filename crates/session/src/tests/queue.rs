use reins_harness::{Command, Report, TurnEnd};
use reins_protocol::*;

use super::rig::*;

impl Rig {
    async fn enqueue(&self, texts: &[&str]) -> Vec<String> {
        for text in texts {
            self.change(QueueChange::Add { prompt: (*text).into() }).await;
        }
        self.page().await.queue.prompts.into_iter().map(|queued| queued.id).collect()
    }

    async fn change(&self, change: QueueChange) {
        self.live.change_queue(change).await.unwrap();
    }

    async fn queued(&self) -> (Vec<String>, Option<Pause>) {
        let Queue { prompts, paused } = self.page().await.queue;
        (prompts.into_iter().map(|queued| queued.prompt.text).collect(), paused)
    }
}

async fn next_prompt(puppet: &mut Puppet) -> String {
    match puppet.command().await {
        Some(Command::Prompt(input)) => input.text,
        other => panic!("expected a prompt, got {other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn it_drains_one_turn_at_a_time_in_its_order() {
    let (rig, mut puppet) = Rig::running().await;
    let ids = rig.enqueue(&["a", "b", "c"]).await;
    rig.change(QueueChange::Move { id: ids[0].clone(), to: 99 }).await;
    rig.change(QueueChange::Remove { id: ids[1].clone() }).await;
    puppet.report([COMPLETED]).await;
    assert_eq!(next_prompt(&mut puppet).await, "c");
    assert_eq!(rig.queued().await, (vec!["a".into()], None));
    puppet.report([COMPLETED]).await;
    assert_eq!(next_prompt(&mut puppet).await, "a");
    let late = rig.live.change_queue(QueueChange::Remove { id: ids[0].clone() }).await;
    assert_eq!(late.unwrap_err().code, ErrorCode::TooLate);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_is_being_edited_keeps_its_place() {
    let (mut rig, mut puppet) = Rig::running().await;
    let id = rig.enqueue(&["a", "b"]).await.remove(0);
    rig.change(QueueChange::BeginEdit { id: id.clone() }).await;
    puppet.report([COMPLETED]).await;
    rig.turn_end().await;
    rig.change(QueueChange::EndEdit { id, prompt: Some("edited".into()) }).await;
    assert_eq!(next_prompt(&mut puppet).await, "edited");
}

#[tokio::test(start_paused = true)]
async fn an_edit_holds_the_queue_only_while_a_window_has_it_open() {
    use tokio::time::{Duration, Instant, sleep};
    let (rig, mut puppet) = Rig::running().await;
    let id = rig.enqueue(&["a"]).await.remove(0);
    rig.change(QueueChange::BeginEdit { id }).await;
    puppet.report([COMPLETED]).await;
    // The page is loaded again after an hour, and closed after another.
    for pause in [5, 0] {
        let hold = rig.live.hold_edits().await.unwrap();
        sleep(Duration::from_secs(3600)).await;
        drop(hold);
        sleep(Duration::from_secs(pause)).await;
    }
    let closed = Instant::now();
    assert_eq!((next_prompt(&mut puppet).await, closed.elapsed().as_secs()), ("a".to_owned(), 10));
}

#[tokio::test(start_paused = true)]
async fn it_pauses_after_a_stop_a_failure_and_a_restart() {
    let (mut rig, mut puppet) = Rig::running().await;
    rig.enqueue(&["a", "b", "c"]).await;
    rig.live.stop().await.unwrap();
    assert_eq!(puppet.command().await, Some(Command::Cancel));
    puppet.report([COMPLETED]).await;
    rig.turn_end().await;
    assert_eq!(rig.queued().await.1, Some(Pause::Stopped));

    rig.change(QueueChange::Resume).await;
    assert_eq!(next_prompt(&mut puppet).await, "a");
    puppet.report([Report::TurnEnded(TurnEnd::Failed(Failure::new(FailureClass::Quota, "429")))]).await;
    rig.turn_end().await;
    assert_eq!(rig.queued().await.1, Some(Pause::Failed));

    rig.change(QueueChange::Resume).await;
    assert_eq!(next_prompt(&mut puppet).await, "b");
    rig.restart().await;
    assert_eq!(rig.queued().await, (vec!["c".into()], Some(Pause::Restarted)));
}

#[tokio::test(start_paused = true)]
async fn send_now_stops_the_turn_without_pausing() {
    let (rig, mut puppet) = Rig::running().await;
    let id = rig.enqueue(&["a", "b"]).await.remove(1);
    rig.change(QueueChange::SendNow { id }).await;
    assert_eq!(puppet.command().await, Some(Command::Cancel));
    puppet.report([Report::TurnEnded(TurnEnd::Cancelled)]).await;
    assert_eq!(next_prompt(&mut puppet).await, "b");
    assert_eq!(rig.queued().await, (vec!["a".into()], None));
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_cannot_be_sent_stays_and_says_why() {
    let mut rig = Rig::new().await;
    let lost = Paste { name: String::new(), lines: 1, blob: reins_store::blob_of(b"never saved") };
    rig.change(QueueChange::Add { prompt: Prompt { pastes: vec![lost], ..Prompt::from("a") } }).await;
    let paused = rig.hear(|event| if let Event::Queue { queue } = event { queue.paused.clone() } else { None }).await;
    assert!(matches!(paused, Pause::Refused { error } if error.code == ErrorCode::NotFound));
    assert_eq!(rig.queued().await.0, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn deleting_a_session_stops_it_until_it_is_restored() {
    let (mut rig, mut puppet) = Rig::running().await;
    rig.enqueue(&["a"]).await;
    rig.live.mark(Mark::Deleted, true).await.unwrap();
    assert_eq!((rig.turn_end().await.0, puppet.command().await), (TurnStatus::Cancelled, None));
    assert_eq!(rig.send("b").await.unwrap_err().code, ErrorCode::NotFound);
    rig.live.mark(Mark::Deleted, false).await.unwrap();
    assert_eq!(rig.queued().await, (vec!["a".into()], Some(Pause::Stopped)));
    assert_eq!(rig.send("b").await, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn a_process_that_leaves_either_finishes_a_prompt_or_never_takes_it() {
    let (mut rig, puppet) = Rig::running().await;
    assert!(!rig.live.close_if_idle().await);
    puppet.report([COMPLETED]).await;
    rig.turn_end().await;
    assert!(rig.live.close_if_idle().await);
    let late = rig.live.change_queue(QueueChange::Add { prompt: "a".into() }).await;
    assert_eq!((late.unwrap_err().code, rig.queued().await.0), (ErrorCode::Disconnected, vec![]));
}
