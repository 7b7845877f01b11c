//! Shows a turn as it happens: as JSON lines, or as a line for each tool call around the streamed reply.

use std::collections::HashMap;
use std::io::IsTerminal;

use reins_protocol::*;
use serde::Serialize;

use crate::output::Output;

pub struct Progress<'a> {
    pub output: &'a Output,
    /// With `--json`, each event is a line.
    prints_events: bool,
    /// A terminal gets every message as it streams. A pipe gets the final one alone.
    streams: bool,
    items: HashMap<ItemId, Shown>,
    /// The item whose text the cursor stands after, in the middle of a line.
    open_line: Option<ItemId>,
}

#[derive(Default)]
struct Shown {
    text: Stream,
    /// How much of its text has been passed on.
    units: u32,
    announced: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stream {
    #[default]
    Hidden,
    Reply,
    Detail,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    event: &'a Event,
    seq: Option<Seq>,
    at: Timestamp,
}

impl<'a> Progress<'a> {
    pub fn new(output: &'a Output) -> Self {
        let streams = std::io::stdout().is_terminal();
        Self { output, prints_events: true, streams, items: HashMap::new(), open_line: None }
    }

    /// For a command whose JSON is one value.
    pub fn without_json(output: &'a Output) -> Self {
        Self { prints_events: false, ..Self::new(output) }
    }

    /// A line of Reins's own, between the harness's.
    pub fn say(&mut self, line: &str) {
        self.end_line();
        self.output.progress(&format!("{line}\n"));
    }

    pub fn show(&mut self, update: &Update) {
        match &update.event {
            _ if self.output.json && self.prints_events => print_json(update, self.output),
            _ if self.output.json => {}
            Event::Item { item } => self.item(item),
            Event::Text { item, offset, text } => self.text(*item, *offset, text),
            Event::RequestOpened { .. } => self.end_line(),
            Event::Snapshots { snapshots, .. } => {
                if let Some(warning) = crate::undo::no_undo(snapshots, self.output) {
                    self.end_line();
                    self.output.progress(&format!("{warning}\n"));
                }
            }
            event => {
                if let Some(line) = crate::handoff::line(event, self.output) {
                    self.end_line();
                    self.output.progress(&format!("{line}\n"));
                }
            }
        }
    }

    pub fn finish(&mut self, final_message: &str) {
        self.end_line();
        if !self.streams && !final_message.is_empty() {
            self.output.print(&format!("{}\n", final_message.trim_end()));
        }
    }

    fn item(&mut self, item: &Item) {
        let output = self.output;
        let shown = self.items.entry(item.id).or_default();
        let line = match &item.kind {
            ItemKind::Message | ItemKind::Plan { .. } if self.streams && item.parent.is_none() => {
                shown.text = Stream::Reply;
                return;
            }
            ItemKind::Notice { notice } if !shown.announced => {
                shown.text = Stream::Detail;
                format!("! {}", output.say(notice.words()))
            }
            ItemKind::Tool { call } => match (item.status, shown.announced) {
                (ItemStatus::Failed, _) => format!("✗ {}", describe(call, output)),
                (ItemStatus::Refused, _) => {
                    format!("✗ {} ({})", describe(call, output), output.say(("refused", "已拒绝")))
                }
                // Its arguments are still streaming.
                (ItemStatus::Running, _) if call.target.is_empty() => return,
                (_, false) => format!("• {}", describe(call, output)),
                (_, true) => return,
            },
            _ => return,
        };
        shown.announced = true;
        self.end_line();
        output.progress(&format!("{}{line}\n", if item.parent.is_some() { "  " } else { "" }));
    }

    fn text(&mut self, item: ItemId, offset: u32, text: &str) {
        let Some(shown) = self.items.get_mut(&item).filter(|shown| shown.text != Stream::Hidden) else { return };
        let news = unseen(&mut shown.units, offset, text);
        let stream = shown.text;
        if news.is_empty() {
            return;
        }
        if self.open_line != Some(item) {
            self.end_line();
        }
        self.write(stream, &news);
        self.open_line = (!news.ends_with('\n')).then_some(item);
    }

    pub fn end_line(&mut self) {
        if let Some(shown) = self.open_line.take().and_then(|item| self.items.get(&item)) {
            self.write(shown.text, "\n");
        }
    }

    fn write(&self, stream: Stream, text: &str) {
        if stream == Stream::Reply { self.output.print(text) } else { self.output.progress(text) }
    }
}

pub fn print_json(Update { seq, at, event }: &Update, output: &Output) {
    output.json_line(&Line { event, seq: *seq, at: *at });
}

/// What a text event adds to the `units` that were passed on. Printed words cannot be taken back, so words that come
/// again are left out.
pub fn unseen(units: &mut u32, offset: u32, text: &str) -> String {
    let seen = units.saturating_sub(offset) as usize;
    let news = String::from_utf16_lossy(&text.encode_utf16().skip(seen).collect::<Vec<_>>());
    *units += text_units(&news);
    news
}

pub fn describe(call: &ToolCall, output: &Output) -> String {
    let verb = if call.action == ToolAction::Other { &call.name } else { output.say(call.action.verb()) };
    let total = |count: fn(&FileChange) -> u32| call.changes.iter().map(|change| u64::from(count(change))).sum::<u64>();
    match call.changes.is_empty() {
        true => format!("{verb} {}", call.target),
        false => {
            format!("{verb} {} +{} −{}", call.target, total(|change| change.added), total(|change| change.removed))
        }
    }
}
