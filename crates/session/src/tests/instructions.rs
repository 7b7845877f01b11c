use reins_harness::{Command, Report, ThreadError, TurnEnd};
use reins_protocol::*;

use super::rig::*;

impl Rig {
    async fn instructed(route: InstructionRoute) -> Self {
        let rig = Self::new().await;
        rig.plan.lock().unwrap().capabilities.instructions = route;
        rig.set_rules("old");
        rig
    }

    fn set_rules(&self, text: &str) {
        self.plan.lock().unwrap().instructions = Some(text.to_owned());
    }

    /// Plays a turn in a new process. Gives what its system prompt got, and what came before the prompt.
    async fn in_new_process(&mut self, thread: &str, prompt: &str, end: &[Report]) -> [Option<String>; 2] {
        self.restart().await;
        self.send(prompt).await.unwrap();
        let mut puppet = self.next_process().await;
        puppet.report([Report::Opened { thread: thread.into() }]).await;
        [puppet.spec.instructions.clone(), self.preface(&mut puppet, end).await]
    }

    async fn preface(&mut self, puppet: &mut Puppet, end: &[Report]) -> Option<String> {
        let Some(Command::Prompt(input)) = puppet.command().await else { panic!("expected a prompt") };
        puppet.report([tool("a", ItemStatus::Completed)].into_iter().chain(end.iter().cloned())).await;
        self.turn_end().await;
        input.packet
    }

    async fn given(&self) -> Vec<String> {
        let given = self.services.store.instructions(&self.id).await.unwrap();
        given.into_iter().map(|given| format!("{} {}", given.thread, given.text)).collect()
    }
}

fn text(text: &str) -> Option<String> {
    Some(text.to_owned())
}

#[tokio::test]
async fn a_thread_keeps_its_system_prompt_under_any_id_and_a_replacement_gets_the_new_one() {
    let mut rig = Rig::instructed(InstructionRoute::SystemPrompt).await;
    assert_eq!(rig.in_new_process("t1", "first", &[COMPLETED]).await, [text("old"), None]);
    rig.set_rules("new");
    for thread in ["t1", "fork", "fork"] {
        assert_eq!(rig.in_new_process(thread, "again", &[COMPLETED]).await, [text("old"), None]);
    }

    rig.restart().await;
    rig.send("once more").await.unwrap();
    rig.next_process().await.fail(ThreadError::CannotResume("lost".into()));
    let mut replacement = rig.next_process().await;
    assert_eq!(replacement.spec.instructions, text("new"));
    replacement.report([Report::Opened { thread: "t2".into() }]).await;
    rig.preface(&mut replacement, &[COMPLETED]).await;

    rig.live.close().await;
    rig.services.store.rebuild(&rig.id).await.unwrap();
    assert_eq!(rig.given().await, ["t1 old", "fork old", "t2 new"]);
}

#[tokio::test]
async fn in_the_conversation_they_come_until_a_turn_completes_and_again_after_a_summary() {
    let mut rig = Rig::instructed(InstructionRoute::FirstPrompt).await;
    assert_eq!(rig.in_new_process("t1", "/help", &[COMPLETED]).await, [None, None]);
    let stopped = [Report::TurnEnded(TurnEnd::Cancelled)];
    assert_eq!(rig.in_new_process("t1", "first", &stopped).await, [None, text("old")]);
    rig.set_rules("new");
    assert!(rig.in_new_process("t1", "again", &[COMPLETED]).await[1].as_ref().unwrap().starts_with("old"));

    let kind = ItemKind::Notice { notice: Notice::Compaction };
    let summary = Report::Item { key: "c".into(), parent: None, kind, status: ItemStatus::Completed };
    assert_eq!(rig.in_new_process("t1", "long", &[summary, COMPLETED]).await, [None, None]);
    assert_eq!(rig.in_new_process("t1", "go on", &[COMPLETED]).await, [None, text("old")]);
    assert_eq!(rig.in_new_process("t1", "last", &[COMPLETED]).await, [None, None]);
    assert!(!rig.timeline().await.contains("old"));
}

#[tokio::test]
async fn a_spare_that_was_started_before_the_rules_changed_is_not_used() {
    let mut rig = Rig::instructed(InstructionRoute::SystemPrompt).await;
    rig.live.prepare().await.unwrap();
    let mut spare = rig.next_process().await;
    rig.set_rules("new");
    rig.send("first").await.unwrap();
    assert_eq!(spare.command().await, None);
    let mut puppet = rig.next_process().await;
    assert_eq!(puppet.spec.instructions, text("new"));
    puppet.report([Report::Opened { thread: "t1".into() }]).await;
    rig.preface(&mut puppet, &[COMPLETED]).await;
    assert_eq!(rig.given().await, ["t1 new"]);
}
