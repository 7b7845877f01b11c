//! Writes events as a session's actor would, on a clock that moves only when it is told to.

use reins_protocol::{
    Answer, ContextUse, Event, Failure, HarnessId, Item, ItemId, ItemKind, ItemStatus, Mark, Notice, Prompt, Request,
    RequestId, RequestKind, Timestamp, ToolAction, ToolCall, TurnNumber, TurnStatus, Usage, text_units,
};

const CONTEXT_WINDOW: u64 = 200_000;
const FRESH_CONTEXT: u64 = 14_000;

pub struct Log {
    harness: HarnessId,
    at: Timestamp,
    turn: TurnNumber,
    pub items: ItemId,
    requests: RequestId,
    context: u64,
    events: Vec<(Timestamp, Event)>,
    /// The same words as plain text.
    text: String,
}

pub fn tool(action: ToolAction, name: &str, target: impl Into<String>) -> ItemKind {
    ItemKind::Tool { call: ToolCall { action, name: name.to_owned(), target: target.into(), ..ToolCall::default() } }
}

impl Log {
    pub fn new(harness: HarnessId) -> Self {
        let (events, text) = Default::default();
        Self { harness, at: 0, turn: 0, items: 0, requests: 0, context: FRESH_CONTEXT, events, text }
    }

    pub fn wait(&mut self, ms: usize) {
        self.at += ms as i64;
    }

    pub fn begin_turn(&mut self, prompt: &str) -> TurnNumber {
        self.turn += 1;
        let (turn, harness) = (self.turn, self.harness.clone());
        self.push(Event::TurnStarted { turn, harness, account: None, unprompted: false });
        self.add(None, Prompt::default().item_kind(false), prompt, 0);
        turn
    }

    pub fn end_turn(&mut self, failure: Option<Failure>) {
        let status = if failure.is_some() { TurnStatus::Failed } else { TurnStatus::Completed };
        self.push(Event::TurnEnded { turn: self.turn, status, failure });
    }

    pub fn begin(&mut self, parent: Option<&Item>, kind: ItemKind) -> Item {
        if let ItemKind::Tool { call } = &kind {
            let lines = [&call.target].into_iter().chain(call.changes.iter().map(|change| &change.diff));
            self.text.extend(lines.flat_map(|line| [line, "\n"]));
        }
        self.items += 1;
        let item = Item {
            id: self.items,
            turn: self.turn,
            parent: parent.map(|parent| parent.id),
            status: ItemStatus::Running,
            kind,
            full_text: None,
            started_at: self.at,
            ended_at: None,
        };
        self.push(Event::Item { item: Box::new(item.clone()) });
        item
    }

    /// `text` is all of the item's text, unless that was streamed.
    pub fn end(&mut self, item: Item, status: ItemStatus, text: &str) {
        self.text.extend([text, "\n"]);
        if !text.is_empty() {
            self.push(Event::Text { item: item.id, offset: 0, text: text.to_owned() });
        }
        self.push(Event::Item { item: Box::new(Item { status, ended_at: Some(self.at), ..item }) });
    }

    /// An item that takes this long and succeeds.
    pub fn add(&mut self, parent: Option<&Item>, kind: ItemKind, text: &str, ms: usize) {
        let item = self.begin(parent, kind);
        self.wait(ms);
        self.end(item, ItemStatus::Completed, text);
    }

    /// An item whose words come a few each second.
    pub fn stream(&mut self, kind: ItemKind, text: &str) {
        let (item, mut offset) = (self.begin(None, kind), 0);
        for words in text.split_inclusive(' ').collect::<Vec<_>>().chunks(6) {
            let text = words.concat();
            let units = text_units(&text);
            self.push(Event::Text { item: item.id, offset, text });
            offset += units;
            self.wait(1000);
        }
        self.end(item, ItemStatus::Completed, "");
    }

    /// The user takes this long to allow a call.
    pub fn approve(&mut self, item: &Item, ms: usize) {
        let ItemKind::Tool { call } = &item.kind else { return };
        self.requests += 1;
        let kind = RequestKind::Approval { call: call.clone(), reason: None, scope: None, rules: Vec::new() };
        let request = Request { id: self.requests, item: Some(item.id), subagent: None, origin: None, kind };
        self.push(Event::RequestOpened { request: Box::new(request) });
        self.wait(ms);
        self.push(Event::RequestSettled { request: self.requests, answer: Some(Answer::Allow) });
    }

    /// A call to the model, which reads the context and these new tokens.
    pub fn spend(&mut self, model: &str, read: usize, written: usize) {
        let (read, output_tokens, cached_tokens) = (read as u64, written as u64, self.context);
        let cost = (cached_tokens as f64 * 0.3 + read as f64 * 3.0 + output_tokens as f64 * 15.0) / 1e6;
        let input_tokens = cached_tokens + read;
        let usage = Usage { input_tokens, cached_tokens, output_tokens, cost_usd: Some(cost), credits: None };
        self.push(Event::Used { turn: self.turn, model: Some(model.to_owned()), usage });
        self.context = (input_tokens + output_tokens).min(CONTEXT_WINDOW);
        self.push(Event::Context { context: ContextUse { used: self.context, window: CONTEXT_WINDOW } });
    }

    pub fn compact(&mut self, ms: usize) {
        self.add(None, ItemKind::Notice { notice: Notice::Compaction }, "", ms);
        self.context = FRESH_CONTEXT;
        self.push(Event::Context { context: ContextUse { used: self.context, window: CONTEXT_WINDOW } });
    }

    /// The events, moved so that the last is at `end`, and their text.
    pub fn finish(mut self, title: String, end: Timestamp) -> (Vec<(Timestamp, Event)>, String) {
        self.text.push_str(&title);
        self.push(Event::Titled { title });
        self.push(Event::Marked { mark: Mark::Unread, on: false });
        let shift = end - self.at;
        for (at, event) in &mut self.events {
            *at += shift;
            if let Event::Item { item } = event {
                (item.started_at, item.ended_at) = (item.started_at + shift, item.ended_at.map(|at| at + shift));
            }
        }
        (self.events, self.text)
    }

    fn push(&mut self, event: Event) {
        self.events.push((self.at, event));
    }
}
