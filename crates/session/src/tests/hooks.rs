use std::sync::Arc;

use futures::future::BoxFuture;
use reins_harness::{Command, Report};
use reins_protocol::*;
use tokio::sync::{mpsc, oneshot};

use super::rig::{COMPLETED, Puppet, Rig, append, message};
use crate::{HookedTurn, LiveSession, TurnHook};

/// What a test makes a hook give: the title for an event, or the text of a prompt or a refusal.
type Cue = oneshot::Sender<Result<&'static str, &'static str>>;

/// Tells the test of each call, and waits for its cue.
struct Manual(mpsc::UnboundedSender<(String, Cue)>);

impl Manual {
    fn call<T: 'static>(
        &self,
        name: String,
        give: fn(Result<&'static str, &'static str>) -> T,
    ) -> Option<BoxFuture<'static, T>> {
        let calls = self.0.clone();
        Some(Box::pin(async move {
            let (cue, cued) = oneshot::channel();
            let _ = calls.send((name, cue));
            give(cued.await.unwrap_or(Ok("")))
        }))
    }
}

fn titled(title: &str) -> Vec<Event> {
    vec![Event::Titled { title: title.into() }]
}

impl TurnHook for Manual {
    fn before(&self, turn: &HookedTurn) -> Option<BoxFuture<'static, Result<Vec<Event>>>> {
        self.call(format!("before {}", turn.number), |cue| cue.map(titled).map_err(ReinsError::invalid))
    }

    fn ending(&self, turn: &HookedTurn, status: TurnStatus) -> Option<BoxFuture<'static, Vec<Event>>> {
        self.call(format!("ending {} {status:?}", turn.number), |cue| cue.map(titled).unwrap_or_default())
    }

    fn after(&self, turn: &HookedTurn, _: TurnStatus, _: &LiveSession) -> Option<BoxFuture<'static, Option<Prompt>>> {
        self.call(format!("after {}", turn.number), |cue| cue.ok().filter(|text| !text.is_empty()).map(Prompt::from))
    }
}

struct Calls(mpsc::UnboundedReceiver<(String, Cue)>);

impl Calls {
    /// Dropping the cue lets the hook finish.
    async fn next(&mut self, expected: &str) -> Cue {
        let (name, cue) = self.0.recv().await.unwrap();
        assert_eq!(name, expected);
        cue
    }
}

async fn hooked() -> (Rig, Calls) {
    let (tell, calls) = mpsc::unbounded_channel();
    (Rig::with_hooks(vec![Arc::new(Manual(tell))]).await, Calls(calls))
}

async fn hooked_and_running() -> (Rig, Calls, Puppet) {
    let (mut rig, mut calls) = hooked().await;
    rig.send("first").await.unwrap();
    drop(calls.next("before 1").await);
    let mut puppet = rig.next_process().await;
    puppet.open().await;
    puppet.report([message("m", ItemStatus::Completed), append("m", "Done")]).await;
    (rig, calls, puppet)
}

async fn prompt_of(puppet: &mut Puppet) -> String {
    let Some(Command::Prompt(input)) = puppet.command().await else { panic!("expected a prompt") };
    input.text
}

#[tokio::test]
async fn the_harness_starts_while_a_hook_holds_the_prompt() {
    let (mut rig, mut calls) = hooked().await;
    rig.send("first").await.unwrap();
    let (cue, mut puppet) = (calls.next("before 1").await, rig.next_process().await);
    puppet.report([Report::Opened { thread: "t1".into() }]).await;
    rig.live.rename("The mailbox works".into()).await.unwrap();
    assert!(puppet.has_heard_nothing());

    cue.send(Ok("from the hook")).unwrap();
    assert_eq!(prompt_of(&mut puppet).await, "first");
    assert_eq!(rig.page().await.session.title, "from the hook", "its events are saved before the prompt goes");
}

#[tokio::test]
async fn a_refusal_fails_the_turn_and_a_stop_drops_the_hook() {
    let (mut rig, mut calls) = hooked().await;
    rig.send("first").await.unwrap();
    calls.next("before 1").await.send(Err("No worktree")).unwrap();
    drop(calls.next("ending 1 Failed").await);
    assert_eq!(rig.turn_end().await.1.unwrap().message, "No worktree");
    assert_eq!(rig.next_process().await.command().await, None);
    let mut after = calls.next("after 1").await;

    rig.send("second").await.unwrap();
    after.closed().await;
    let mut before = calls.next("before 2").await;
    rig.live.stop().await.unwrap();
    before.closed().await;
    drop(calls.next("ending 2 Cancelled").await);
    assert_eq!(rig.turn_end().await.0, TurnStatus::Cancelled);
}

#[tokio::test]
async fn a_turn_ends_after_its_hooks_and_the_harness_s_next_one_waits() {
    let (mut rig, mut calls, puppet) = hooked_and_running().await;
    puppet
        .report([
            COMPLETED,
            COMPLETED,
            Report::TurnStarted,
            message("n", ItemStatus::Completed),
            append("n", "Hm"),
            COMPLETED,
        ])
        .await;
    let cue = calls.next("ending 1 Completed").await;
    rig.live.mark(Mark::Pinned, true).await.unwrap();
    assert_eq!(rig.page().await.session.last_status, Some(TurnStatus::Running));

    cue.send(Ok("at the end")).unwrap();
    assert_eq!(rig.turn_end().await.0, TurnStatus::Completed);
    assert_eq!(rig.page().await.session.title, "at the end");
    // The second turn may begin before the hook that follows the first has.
    let mut name = calls.0.recv().await.unwrap().0;
    if name == "after 1" {
        name = calls.0.recv().await.unwrap().0;
    }
    assert_eq!(name, "before 2");
    drop(calls.next("ending 2 Completed").await);
    rig.turn_end().await;
    assert!(rig.timeline().await.contains(r#"2 Message Completed "Hm""#));
}

#[tokio::test]
async fn a_prompt_from_a_hook_goes_before_the_queue_which_waits_for_it() {
    let (rig, mut calls, mut puppet) = hooked_and_running().await;
    rig.live.change_queue(QueueChange::Add { prompt: "the user's".into() }).await.unwrap();
    puppet.report([COMPLETED]).await;
    drop(calls.next("ending 1 Completed").await);
    let cue = calls.next("after 1").await;
    assert!(!rig.live.close_if_idle().await);
    assert_eq!(rig.page().await.session.turns, 1);

    cue.send(Ok("the hook's")).unwrap();
    drop(calls.next("before 2").await);
    assert_eq!(prompt_of(&mut puppet).await, "the hook's");
}

#[tokio::test]
async fn the_end_of_a_turn_that_the_harness_slips_in_is_not_taken_for_the_prompt_s() {
    let (mut rig, mut calls, mut puppet) = hooked_and_running().await;
    puppet.report([COMPLETED]).await;
    drop(calls.next("ending 1 Completed").await);
    drop(calls.next("after 1").await);
    rig.send("second").await.unwrap();
    let cue = calls.next("before 2").await;
    puppet.report([Report::TurnStarted, message("n", ItemStatus::Completed), append("n", "A job ended")]).await;
    rig.hear(|event| matches!(event, Event::Text { text, .. } if text == "A job ended").then_some(())).await;
    drop(cue);
    puppet.report([COMPLETED]).await;

    assert_eq!(prompt_of(&mut puppet).await, "second");
    assert_eq!(rig.page().await.session.last_status, Some(TurnStatus::Running));
}

#[tokio::test]
async fn a_stop_ends_a_turn_whose_last_hook_hangs() {
    let (mut rig, mut calls, puppet) = hooked_and_running().await;
    puppet.report([COMPLETED]).await;
    let mut hanging = calls.next("ending 1 Completed").await;
    rig.live.stop().await.unwrap();
    hanging.closed().await;
    assert_eq!(rig.turn_end().await.0, TurnStatus::Completed);
}

#[tokio::test]
async fn closing_waits_for_the_hooks_of_the_turn_that_it_interrupts() {
    let (rig, mut calls, _puppet) = hooked_and_running().await;
    let cue = async { calls.next("ending 1 Interrupted").await.send(Ok("at the end")).unwrap() };
    tokio::join!(rig.live.close(), cue);
    let session = rig.page().await.session;
    assert_eq!((session.title.as_str(), session.last_status), ("at the end", Some(TurnStatus::Interrupted)));
}

#[tokio::test]
async fn no_turn_starts_while_the_session_is_held() {
    let (mut rig, mut puppet) = Rig::running().await;
    assert_eq!(rig.live.hold().await.err().unwrap().code, ErrorCode::Busy);
    puppet.report([message("m", ItemStatus::Completed), append("m", "Done"), COMPLETED]).await;
    rig.turn_end().await;

    let hold = rig.live.hold().await.unwrap();
    assert_eq!(rig.live.hold().await.err().unwrap().code, ErrorCode::Busy);
    assert_eq!(rig.send("direct").await.unwrap_err().code, ErrorCode::Busy);
    rig.live.change_queue(QueueChange::Add { prompt: "queued".into() }).await.unwrap();
    puppet.report([Report::TurnStarted]).await;
    assert_eq!(puppet.command().await, None);
    assert_eq!(rig.page().await.session.turns, 1);

    drop(hold);
    assert_eq!(rig.next_process().await.open().await.text, "queued");
}

#[tokio::test]
async fn a_session_that_is_kept_open_is_not_idle() {
    let rig = Rig::new().await;
    let kept = rig.live.keep_open().await.unwrap();
    rig.live.record(titled("Recorded")).await.unwrap();
    assert!(!rig.live.close_if_idle().await);
    drop(kept);
    assert!(rig.live.close_if_idle().await);
    assert_eq!(rig.page().await.session.title, "Recorded");
}
