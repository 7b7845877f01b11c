use reins_harness::{Command, Report};
use reins_protocol::ItemStatus::Running;
use reins_protocol::*;

use super::rig::*;

fn allowed(key: &str) -> Option<Command> {
    Some(Command::Answer { key: key.into(), answer: Answer::Allow })
}

#[tokio::test(start_paused = true)]
async fn a_request_takes_one_fitting_answer() {
    let (mut rig, mut puppet) = Rig::running().await;
    puppet.report([approval("r", None, "make")]).await;
    let id = rig.request().await.id;
    assert_eq!(rig.page().await.session.state, SessionState::Waiting);
    assert_eq!(rig.live.answer(id, Answer::Reply { answers: vec![] }).await.unwrap_err().code, ErrorCode::Invalid);
    rig.live.answer(id, Answer::Allow).await.unwrap();
    assert_eq!(rig.live.answer(id, Answer::Allow).await.unwrap_err().code, ErrorCode::TooLate);
    assert_eq!(puppet.command().await, allowed("r"));
}

#[tokio::test(start_paused = true)]
async fn allowing_for_the_session_covers_its_scope_alone_and_outlives_the_process() {
    let (mut rig, mut puppet) = Rig::running().await;
    puppet.report([approval("a", None, "make"), approval("b", None, "make"), approval("c", None, "rm")]).await;
    let first = rig.request().await.id;
    rig.live.answer(first, Answer::AllowSession).await.unwrap();
    assert_eq!([puppet.command().await, puppet.command().await], [allowed("a"), allowed("b")]);
    assert_eq!(rig.page().await.requests.iter().map(|request| request.id).collect::<Vec<_>>(), [3]);

    rig.restart().await;
    rig.send("second").await.unwrap();
    let mut puppet = rig.next_process().await;
    puppet.open().await;
    puppet.report([approval("d", None, "rm"), approval("e", None, "make")]).await;
    assert_eq!(puppet.command().await, allowed("e"));
}

fn asked(origin: Option<&str>) -> crate::Asked {
    let Report::Request { kind, .. } = approval("", None, "make") else { unreachable!() };
    let origin = origin.map(|session| RequestOrigin { session: session.into(), request: 7 });
    crate::Asked { kind, subagent: Some("Child".into()), origin }
}

#[tokio::test(start_paused = true)]
async fn a_childs_request_outlasts_the_turn_and_grants_nothing_here() {
    let (mut rig, puppet) = Rig::running().await;
    let pending = rig.live.request(asked(Some("child"))).await.unwrap();
    puppet.report([COMPLETED]).await;
    rig.turn_end().await;
    rig.live.stop().await.unwrap();
    assert!(!rig.live.close_if_idle().await);
    assert_eq!(rig.live.answer(1, Answer::Reply { answers: vec![] }).await.unwrap_err().code, ErrorCode::Invalid);
    rig.live.answer(1, Answer::AllowSession).await.unwrap();
    assert_eq!(pending.answer().await, Some(Answer::AllowSession));

    drop(puppet);
    rig.restart().await;
    rig.send("second").await.unwrap();
    let mut puppet = rig.next_process().await;
    puppet.open().await;
    puppet.report([approval("own", None, "make")]).await;
    while rig.request().await.id != 2 {}
}

#[tokio::test(start_paused = true)]
async fn a_features_request_is_withdrawn_by_a_drop_or_a_stop() {
    let (mut rig, _puppet) = Rig::running().await;
    drop(rig.live.request(asked(None)).await.unwrap());
    rig.hear(|event| matches!(event, Event::RequestSettled { request: 1, answer: None }).then_some(())).await;

    let pending = rig.live.request(asked(None)).await.unwrap();
    assert_eq!(rig.live.answer(2, Answer::AllowSession).await.unwrap_err().code, ErrorCode::Invalid);
    rig.live.stop().await.unwrap();
    assert_eq!(pending.answer().await, None);
}

#[tokio::test(start_paused = true)]
async fn a_background_subagent_may_ask_after_its_turn_until_it_is_stopped() {
    let (mut rig, mut puppet) = Rig::running().await;
    let call = ToolCall { target: "explore".into(), background: true, ..ToolCall::default() };
    let subagent = Report::Item { key: "s".into(), parent: None, kind: ItemKind::Tool { call }, status: Running };
    let child = Report::Item { key: "c".into(), parent: Some("s".into()), kind: ItemKind::Message, status: Running };
    puppet.report([subagent, child, approval("own", None, "x"), approval("child's", Some("c"), "y"), COMPLETED]).await;
    rig.turn_end().await;

    let page = rig.page().await;
    assert_eq!(page.session.state, SessionState::Waiting);
    assert_eq!(page.requests.iter().map(|request| request.subagent.as_deref()).collect::<Vec<_>>(), [Some("explore")]);

    rig.live.stop().await.unwrap();
    assert_eq!(puppet.command().await, None);
    rig.hear(|event| matches!(event, Event::RequestSettled { answer: None, .. }).then_some(())).await;
    assert_eq!(rig.services.store.unsettled_sessions().await.unwrap(), []);
}
