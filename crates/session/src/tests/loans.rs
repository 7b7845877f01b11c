use reins_protocol::*;

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_lent_thread_has_one_writer_and_is_resumed_afterwards() {
    let (mut rig, mut puppet) = Rig::running().await;
    assert_eq!(rig.live.lend().await.err().map(|error| error.code), Some(ErrorCode::Busy));
    puppet.report([COMPLETED]).await;
    rig.turn_end().await;

    let exit_when_asked = async move { assert_eq!(puppet.command().await, None) };
    let loan = tokio::join!(rig.live.lend(), exit_when_asked).0.unwrap();
    assert_eq!(rig.send("too soon").await.unwrap_err().code, ErrorCode::InTerminal);
    let stricter = SessionConfig { access: Access::ReadOnly, ..loan.config.clone() };
    assert_eq!(rig.live.configure(stricter).await.unwrap_err().code, ErrorCode::InTerminal);
    rig.live.change_queue(QueueChange::Add { prompt: "afterwards".into() }).await.unwrap();
    assert_eq!(rig.page().await.queue.prompts.len(), 1);

    let thread = loan.thread.clone();
    drop(loan);
    let mut next = rig.next_process().await;
    assert_eq!(next.spec.resume, Some(thread));
    assert_eq!(next.open().await.text, "afterwards");
}
