use std::sync::Arc;

use futures::future::BoxFuture;
use reins_harness::{Command, Report};
use reins_protocol::*;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::rig::{COMPLETED, Puppet, Rig, append, approval, tool};
use crate::{Asked, HookedTurn, Moment, Ruling, Screen};

/// Sending a reason refuses, and dropping it passes.
type Cue = oneshot::Sender<&'static str>;
type Moments = mpsc::UnboundedReceiver<(Moment, Cue)>;

struct Manual(mpsc::UnboundedSender<(Moment, Cue)>);

impl Screen for Manual {
    fn heeds(&self, _: &HookedTurn, moment: &Moment) -> bool {
        !matches!(moment, Moment::Prompt { text, .. } if text == "first")
    }

    fn judge(self: Arc<Self>, _: HookedTurn, moment: Moment) -> BoxFuture<'static, Ruling> {
        let (cue, cued) = oneshot::channel();
        let _ = self.0.send((moment, cue));
        Box::pin(async move { Ruling { notices: Vec::new(), refusal: cued.await.ok().map(str::to_owned) } })
    }

    fn take_preface(self: Arc<Self>, _: HookedTurn) -> BoxFuture<'static, Option<String>> {
        Box::pin(async { Some("mind this".into()) })
    }
}

async fn screened() -> (Rig, Moments) {
    let (rig, (tell, moments)) = (Rig::new().await, mpsc::unbounded_channel());
    rig.plan.lock().unwrap().screen = Some(Arc::new(Manual(tell)));
    (rig, moments)
}

async fn running() -> (Rig, Moments, Puppet) {
    let (mut rig, moments) = screened().await;
    rig.send("first").await.unwrap();
    let mut puppet = rig.next_process().await;
    assert_eq!(puppet.open().await.packet.as_deref(), Some("mind this"));
    (rig, moments, puppet)
}

async fn cue(moments: &mut Moments) -> Cue {
    moments.recv().await.unwrap().1
}

fn sending(rig: &Rig) -> JoinHandle<Result<TurnNumber>> {
    let live = rig.live.clone();
    tokio::spawn(async move { live.send("second".into()).await })
}

#[tokio::test(start_paused = true)]
async fn the_actor_answers_while_a_prompt_waits_and_one_that_is_refused_or_stopped_leaves_nothing() {
    let (rig, mut moments) = screened().await;
    let sent = sending(&rig);
    let held = cue(&mut moments).await;
    assert_eq!(rig.send("other").await.unwrap_err().code, ErrorCode::Busy);
    held.send("no").unwrap();
    assert_eq!(sent.await.unwrap().unwrap_err().code, ErrorCode::Hook);

    let sent = sending(&rig);
    let mut held = cue(&mut moments).await;
    rig.live.stop().await.unwrap();
    held.closed().await;
    assert_eq!(sent.await.unwrap().unwrap_err().code, ErrorCode::TooLate);
    assert_eq!(rig.timeline().await, "");
}

#[tokio::test(start_paused = true)]
async fn a_queued_prompt_that_is_edited_meanwhile_is_judged_again() {
    let (mut rig, mut moments) = screened().await;
    rig.live.change_queue(QueueChange::Add { prompt: "mild".into() }).await.unwrap();
    let held = cue(&mut moments).await;
    let id =
        rig.hear(|event| if let Event::Queue { queue } = event { Some(queue.prompts[0].id.clone()) } else { None });
    let edit = QueueChange::EndEdit { id: id.await, prompt: Some("wild".into()) };
    rig.live.change_queue(edit).await.unwrap();
    drop(held);
    let (moment, held) = moments.recv().await.unwrap();
    assert_eq!(moment, Moment::Prompt { text: "wild".into(), steer: false });
    held.send("no").unwrap();
    let pause = rig.hear(|event| if let Event::Queue { queue } = event { queue.paused.clone() } else { None }).await;
    assert!(matches!(pause, Pause::Refused { error } if error.message == "no"));
    assert_eq!(rig.timeline().await, "");
}

#[tokio::test(start_paused = true)]
async fn nothing_answers_an_approval_before_it_has_passed() {
    let (mut rig, mut moments, mut puppet) = running().await;
    let answered = |key: &str, answer| Some(Command::Answer { key: key.into(), answer });
    puppet.report([approval("a", None, "make"), approval("b", None, "make"), approval("c", None, "make")]).await;
    let held = cue(&mut moments).await;
    assert_eq!(rig.live.answer(1, Answer::Allow).await.unwrap_err().code, ErrorCode::TooLate);
    drop(held);
    let id = rig.request().await.id;
    rig.live.answer(id, Answer::AllowSession).await.unwrap();
    assert_eq!(puppet.command().await, answered("a", Answer::Allow));

    cue(&mut moments).await.send("no").unwrap();
    assert_eq!(puppet.command().await, answered("b", Answer::Refuse { reason: Some("no".into()) }));
    let mut held = cue(&mut moments).await;
    puppet.report([Report::Withdraw { key: "c".into() }]).await;
    held.closed().await;
    assert!(puppet.has_heard_nothing());
}

#[tokio::test(start_paused = true)]
async fn a_features_approval_is_judged_unless_it_is_relayed() {
    let (rig, mut moments, _puppet) = running().await;
    let Report::Request { kind, .. } = approval("", None, "make") else { unreachable!() };
    let asked = Asked { kind, subagent: None, origin: None };
    let origin = Some(RequestOrigin { session: "child".into(), request: 1 });
    let _relayed = rig.live.request(Asked { origin, ..asked.clone() }).await.unwrap();
    let (pending, ()) = tokio::join!(rig.live.request(asked), async { cue(&mut moments).await.send("no").unwrap() });
    assert_eq!(pending.unwrap().answer().await, Some(Answer::Refuse { reason: Some("no".into()) }));
    assert_eq!(rig.page().await.requests.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_turn_ends_after_each_tool_and_its_end_were_seen_or_on_a_stop() {
    let (mut rig, mut moments, puppet) = running().await;
    let ended = || tool("t", ItemStatus::Completed);
    puppet.report([tool("t", ItemStatus::Running), append("t", "a\nb"), ended()]).await;
    puppet.report([tool("t", ItemStatus::Failed), COMPLETED]).await;
    assert!(matches!(moments.recv().await.unwrap().0, Moment::ToolEnded { output, .. } if output == "a\nb"));
    let (moment, _held) = moments.recv().await.unwrap();
    assert_eq!(moment, Moment::TurnEnded { status: TurnStatus::Completed });
    assert_eq!(rig.page().await.session.last_status, Some(TurnStatus::Running));
    rig.live.stop().await.unwrap();
    assert_eq!(rig.turn_end().await.0, TurnStatus::Completed);
}
