use reins_harness::{Input, Report, ThreadError};
use reins_protocol::ItemStatus::Running;
use reins_protocol::*;

use super::rig::*;

async fn switch(rig: &Rig, account: Option<&str>) {
    let config = SessionConfig { account: account.map(str::to_owned), ..SessionConfig::new("h".into()) };
    rig.live.configure(config).await.unwrap();
}

/// A whole turn in a new process: the thread that it was asked to resume, and the record in its packet.
async fn turn(rig: &mut Rig, prompt: &str, thread: &str) -> (Option<String>, Option<String>) {
    rig.send(prompt).await.unwrap();
    let mut puppet = rig.next_process().await;
    puppet.report([Report::Opened { thread: thread.into() }]).await;
    let Some(reins_harness::Command::Prompt(Input { packet, .. })) = puppet.command().await else {
        panic!("expected a prompt")
    };
    puppet.report([tool("ls", ItemStatus::Completed), COMPLETED]).await;
    rig.turn_end().await;
    let prompts = |packet: String| packet.lines().filter(|line| line.starts_with("User: ")).collect();
    (puppet.spec.resume, packet.map(prompts))
}

#[tokio::test(start_paused = true)]
async fn each_account_resumes_its_own_thread_and_is_told_only_what_it_missed() {
    let mut rig = Rig::new().await;
    assert_eq!(turn(&mut rig, "one", "own").await, (None, None));
    switch(&rig, Some("work")).await;
    assert_eq!(turn(&mut rig, "two", "work's").await, (None, Some("User: one".into())));
    switch(&rig, None).await;
    assert_eq!(turn(&mut rig, "three", "own").await, (Some("own".into()), Some("User: two".into())));

    rig.restart().await;
    assert_eq!(turn(&mut rig, "four", "own").await, (Some("own".into()), None));
    switch(&rig, Some("work")).await;
    let missed = Some("User: threeUser: four".into());
    assert_eq!(turn(&mut rig, "five", "work's").await, (Some("work's".into()), missed));

    let timeline = rig.timeline().await;
    let switches: Vec<_> = timeline.lines().filter(|line| line.contains("AccountSwitched")).collect();
    let said = |turn, name| format!("{turn} AccountSwitched Completed {name:?}");
    assert_eq!(switches, [said(2, "work"), said(3, ""), said(5, "work")]);
}

#[tokio::test(start_paused = true)]
async fn a_thread_that_failed_to_open_is_still_owed_what_it_missed() {
    let mut rig = Rig::new().await;
    turn(&mut rig, "one", "own").await;
    switch(&rig, Some("work")).await;
    turn(&mut rig, "two", "work's").await;
    switch(&rig, None).await;
    rig.send("three").await.unwrap();
    rig.next_process().await.fail(ThreadError::Failed(Failure::new(FailureClass::Login, "signed out")));
    rig.turn_end().await;
    assert_eq!(turn(&mut rig, "four", "own").await.1.as_deref(), Some("User: twoUser: three"));
}

#[tokio::test(start_paused = true)]
async fn a_switch_in_mid_turn_holds_from_the_next_prompt_even_over_a_background_job() {
    let mut rig = Rig::new().await;
    rig.send("first").await.unwrap();
    let mut old = rig.next_process().await;
    switch(&rig, Some("work")).await;
    old.open().await;
    let call = ToolCall { background: true, ..ToolCall::default() };
    let job = Report::Item { key: "job".into(), parent: None, kind: ItemKind::Tool { call }, status: Running };
    old.report([job, COMPLETED]).await;
    rig.turn_end().await;

    assert_eq!(turn(&mut rig, "second", "work's").await, (None, Some("User: first".into())));
    let accounts: Vec<_> = rig.page().await.turns.into_iter().map(|turn| turn.account).collect();
    assert_eq!(accounts, [None, Some("work".into())]);
}
