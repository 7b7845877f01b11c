//! The builder against logs that are written by hand, in the real store.

mod examples;
mod promises;

use std::sync::Arc;

use reins_protocol::*;
use reins_store::Store;
use tempfile::TempDir;

use super::{Brief, ChangedFile, Work, build};

struct Log {
    _home: TempDir,
    store: Store,
    id: SessionId,
    unsaved: Vec<(Timestamp, Event)>,
    turn: TurnNumber,
    item: ItemId,
}

impl Log {
    async fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).await.unwrap();
        let project = home.path().join("p");
        std::fs::create_dir_all(project.join("my dir/a")).unwrap();
        std::fs::write(project.join(".gitignore"), "local.toml\nmy dir/").unwrap();
        let id = store
            .create_session("s".into(), project.to_str().unwrap().into(), SessionConfig::new("h".into()))
            .await
            .unwrap()
            .id;
        Self { _home: home, store, id, unsaved: Vec::new(), turn: 0, item: 0 }
    }

    fn event(&mut self, event: Event) -> &mut Self {
        self.unsaved.push((1, event));
        self
    }

    fn item(&mut self, kind: ItemKind, status: ItemStatus, text: &str) -> &mut Self {
        self.item += 1;
        let (id, turn) = (self.item, self.turn);
        let item = Item { id, turn, parent: None, status, kind, full_text: None, started_at: 1, ended_at: Some(1) };
        self.event(Event::Item { item: Box::new(item) }).event(Event::Text { item: id, offset: 0, text: text.into() })
    }

    fn done(&mut self, kind: ItemKind, text: &str) -> &mut Self {
        self.item(kind, ItemStatus::Completed, text)
    }

    fn begin(&mut self, prompt: impl Into<Prompt>) -> &mut Self {
        let prompt = prompt.into();
        self.turn += 1;
        self.event(Event::TurnStarted { turn: self.turn, harness: "h".into(), account: None, unprompted: false });
        self.done(prompt.item_kind(false), &prompt.text)
    }

    fn steer(&mut self, text: &str) -> &mut Self {
        self.done(Prompt::default().item_kind(true), text)
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.done(ItemKind::Message, text)
    }

    fn plan(&mut self, text: &str) -> &mut Self {
        self.done(ItemKind::Plan { steps: Vec::new() }, text)
    }

    fn todos(&mut self, steps: &[(&str, StepStatus)]) -> &mut Self {
        let steps = steps.iter().map(|&(text, status)| PlanStep { text: text.into(), status }).collect();
        self.done(ItemKind::Plan { steps }, "")
    }

    fn call(&mut self, action: ToolAction, target: &str, exit_code: Option<i32>, output: &str) -> &mut Self {
        let call = ToolCall { action, name: "Do".into(), target: target.into(), exit_code, ..ToolCall::default() };
        self.done(ItemKind::Tool { call }, output)
    }

    fn command(&mut self, line: &str, code: i32, output: &str) -> &mut Self {
        self.call(ToolAction::Command, line, Some(code), output)
    }

    fn end(&mut self) -> &mut Self {
        self.event(Event::TurnEnded { turn: self.turn, status: TurnStatus::Completed, failure: None })
    }

    fn undo(&mut self) -> &mut Self {
        let marker = UndoMarker {
            id: format!("u{}", self.turn),
            redoes: None,
            conversation_turns: vec![self.turn],
            file_turns: Vec::new(),
            files: Vec::new(),
            written: 0,
            kept: 0,
        };
        self.event(Event::Undo { marker: Box::new(marker) })
    }

    async fn save(&mut self) {
        if !self.unsaved.is_empty() {
            self.store.append(&self.id, Arc::new(std::mem::take(&mut self.unsaved))).await.unwrap();
        }
    }

    async fn build(&mut self, brief: Brief) -> Result<Packet> {
        self.save().await;
        build(&self.store, &self.id, brief).await
    }

    /// With one changed file.
    fn brief(&self, mode: HandoffMode, first: TurnNumber, diff: &str) -> Brief {
        let content = ReviewContent::Snapshot { hash: String::new() };
        let side =
            Some(ReviewSide { content, mode: ReviewMode::Plain, permissions: Default::default(), bytes: 1, lines: 1 });
        let file = ReviewFile {
            id: String::new(),
            path: "src/sum.rs".into(),
            renamed_from: None,
            old: side.clone(),
            new: side,
            form: ReviewForm::Text,
            private: false,
            reverted: false,
            added: 1,
            removed: 1,
            hunks: vec![ReviewHunk { id: String::new(), edits: Vec::new(), reverted: false }],
        };
        let work = Work {
            compared: Some(format!("since before turn {first}")),
            files: vec![ChangedFile { file, turn: Some(self.turn), diff: Some(diff.into()) }],
            fingerprint: Some("now".into()),
            ..Work::default()
        };
        Brief { work: Some(work), has_bridge: true, ..Brief::new(mode, first, self.turn) }
    }

    async fn packet(&mut self, mode: HandoffMode, first: TurnNumber) -> Result<Packet> {
        self.build(self.brief(mode, first, "@@ -1,1 +1,1 @@\n-a - b\n+a + b\n")).await
    }
}
