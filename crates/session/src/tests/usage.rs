use reins_harness::Report;
use reins_protocol::*;

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_choice_in_mid_turn_does_not_move_that_turns_usage_or_limits() {
    let (mut rig, mut puppet) = Rig::running().await;
    let tokens = |input_tokens| Usage { input_tokens, ..Usage::default() };
    let offered = HarnessOptions { default_model: Some("usual".into()), ..HarnessOptions::default() };
    let (account, model) = (Some("work".to_owned()), Some("chosen".to_owned()));
    rig.live.configure(SessionConfig { account, model, ..SessionConfig::new("h".into()) }).await.unwrap();
    let errand = Report::UsedBy { model: "small".into(), usage: tokens(1) };
    let limits = Report::Limits(vec![RateLimit::default()]);
    puppet.report([Report::Options(offered), Report::Used(tokens(30)), errand, limits, COMPLETED]).await;
    rig.turn_end().await;

    rig.send("second").await.unwrap();
    puppet = rig.next_process().await;
    puppet.open().await;
    puppet.report([Report::Used(tokens(20)), COMPLETED]).await;
    rig.turn_end().await;

    let store = &rig.services.store;
    let names = async |by| {
        let groups = store.usage(vec![0, Timestamp::MAX], by).await.unwrap().groups.into_iter();
        groups
            .map(|group| (group.name.unwrap_or_default(), group.total.tokens.value.unwrap().input))
            .collect::<Vec<_>>()
    };
    assert_eq!(names(UsageBy::Model).await, [("usual".into(), 30), ("chosen".into(), 20), ("small".into(), 1)]);
    assert_eq!(names(UsageBy::Account).await, [(String::new(), 31), ("work".into(), 20)]);
    assert_eq!(store.limits(now()).await.unwrap()[0].account, None);
}
