//! One session's events, as its actor would have written them, and the same words as plain text.

use reins_protocol::{
    ChangeKind, Event, FileChange, HarnessId, Item, ItemId, ItemKind, ItemStatus, Mark, Prompt, Timestamp, ToolAction,
    ToolCall, TurnNumber, TurnStatus, Usage,
};

use crate::dice::Dice;
use crate::prose::{self, fill};
use crate::words::COMMANDS;

pub const ITEM_MS: i64 = 4000;

pub struct Transcript {
    harness: HarnessId,
    at: Timestamp,
    turn: TurnNumber,
    item: ItemId,
    events: Vec<(Timestamp, Event)>,
    text: String,
}

impl Transcript {
    pub fn new(harness: HarnessId, at: Timestamp) -> Self {
        Self { harness, at, turn: 0, item: 0, events: Vec::new(), text: String::new() }
    }

    /// Adds whole turns that hold exactly this many items.
    pub fn add_items(&mut self, mut count: u32, dice: &mut Dice) {
        while count > 0 {
            let wanted = 2 + dice.skewed(20) as u32;
            let items = if wanted + 2 > count { count } else { wanted };
            self.add_turn(items, dice);
            count -= items;
        }
    }

    pub fn finish(mut self, title: String) -> (Vec<(Timestamp, Event)>, String) {
        self.text.push_str(&title);
        self.push(Event::Titled { title });
        self.push(Event::Marked { mark: Mark::Unread, on: false });
        (self.events, self.text)
    }

    fn add_turn(&mut self, items: u32, dice: &mut Dice) {
        self.turn += 1;
        let turn = self.turn;
        self.push(Event::TurnStarted { turn, harness: self.harness.clone(), account: None, unprompted: false });
        self.add_item(Prompt::default().item_kind(false), prose::title(dice));
        for _ in 2..items {
            let (kind, text) = step(dice);
            self.add_item(kind, text);
        }
        let blocks = 1 + dice.skewed(10);
        self.add_item(ItemKind::Message, prose::markdown(dice, blocks));
        let [input_tokens, output_tokens] = [90_000, 3000].map(|most| dice.below(most) as u64);
        let usage = Usage { input_tokens, output_tokens, ..Usage::default() };
        self.push(Event::Used { turn, model: Some(format!("model-{}", turn % 3)), usage });
        self.push(Event::TurnEnded { turn, status: TurnStatus::Completed, failure: None });
    }

    fn add_item(&mut self, kind: ItemKind, text: String) {
        if let ItemKind::Tool { call } = &kind {
            let lines = [&call.target].into_iter().chain(call.changes.iter().map(|change| &change.diff));
            self.text.extend(lines.flat_map(|line| [line, "\n"]));
        }
        self.text.extend([&text, "\n"]);
        self.item += 1;
        let running = Item {
            id: self.item,
            turn: self.turn,
            parent: None,
            status: ItemStatus::Running,
            kind,
            full_text: None,
            started_at: self.at,
            ended_at: None,
        };
        let ended = Item { status: ItemStatus::Completed, ended_at: Some(self.at + ITEM_MS), ..running.clone() };
        self.push(Event::Item { item: Box::new(running) });
        if !text.is_empty() {
            self.push(Event::Text { item: self.item, offset: 0, text });
        }
        self.at += ITEM_MS;
        self.push(Event::Item { item: Box::new(ended) });
    }

    fn push(&mut self, event: Event) {
        self.events.push((self.at, event));
    }
}

/// Something that a harness does between a prompt and its answer.
fn step(dice: &mut Dice) -> (ItemKind, String) {
    let tool = |action, name: &str, target, changes| ItemKind::Tool {
        call: ToolCall { action, name: name.to_owned(), target, changes, ..ToolCall::default() },
    };
    match dice.below(8) {
        0 => (ItemKind::Message, prose::paragraph(dice)),
        1 => (ItemKind::Reasoning, prose::paragraph(dice)),
        2 | 3 => (tool(ToolAction::Read, "Read", fill(dice, "{P}"), Vec::new()), prose::code(dice).1),
        4 => {
            let (path, (_, code)) = (fill(dice, "{P}"), prose::code(dice));
            let added = code.lines().count() as u32;
            let diff = format!("@@ -0,0 +1,{added} @@\n+{}\n", code.replace('\n', "\n+"));
            let change =
                FileChange { path: path.clone(), kind: ChangeKind::Add, diff, full_diff: None, added, removed: 0 };
            (tool(ToolAction::Edit, "Write", path, vec![change]), String::new())
        }
        _ => {
            let ((command, line), lines) = (dice.pick(COMMANDS), 1 + dice.skewed(30));
            let output = prose::several(dice, &[line], lines).join("\n");
            (tool(ToolAction::Command, "Bash", fill(dice, command), Vec::new()), output)
        }
    }
}
