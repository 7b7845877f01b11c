//! Numbers a thread's items, keeps their text within bounds, and closes the ones that the harness leaves open.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use reins_harness::Key;
use reins_protocol::{Event, Item, ItemId, ItemKind, ItemStatus, ToolCall, TurnNumber, now, text_units};
use reins_redact::{PLACEHOLDER, secrets};
use tokio::time::Instant;

use crate::journal::Journal;
use crate::screen::Moment;

/// A tool's output or a diff that is longer than this goes to a blob.
const INLINE_BYTES: usize = 64 * 1024;
/// What the log then keeps of it: the end of the output, or the start of the diff or arguments.
const PREVIEW_BYTES: usize = 8 * 1024;
/// How far before a preview the start of a secret is looked for.
const SECRET_BYTES: usize = 16 * 1024;
/// Past this, the older half of a tool's output is dropped.
const MAX_OUTPUT_BYTES: usize = 64 << 20;
/// For how many turns an ended item can still be corrected.
const LATE_TURNS: TurnNumber = 2;

pub struct Items {
    last: ItemId,
    ids: HashMap<Key, ItemId>,
    tracked: BTreeMap<ItemId, Tracked>,
    /// Items whose text the log may be behind on, or that have ended and still hold theirs.
    unsettled: BTreeSet<ItemId>,
    tails_due: Option<Instant>,
    /// Gathered only while somebody looks at them.
    ended_tools: Option<Vec<Moment>>,
}

struct Tracked {
    item: Item,
    /// All of the text. It is let go once the item has ended.
    text: Option<String>,
    /// The length of the text in the log.
    units: u32,
    /// Its end has been seen, so a later correction is not another.
    has_ended: bool,
}

impl Tracked {
    fn is_running(&self) -> bool {
        self.item.status == ItemStatus::Running
    }

    fn overflows(&self) -> bool {
        let bytes = self.text.as_ref().map_or(self.units as usize, String::len);
        matches!(self.item.kind, ItemKind::Tool { .. }) && (bytes > INLINE_BYTES || self.item.full_text.is_some())
    }

    fn log_item(&self, journal: &mut Journal) {
        journal.push(Event::Item { item: Box::new(self.item.clone()) });
    }

    fn log_text(&mut self, text: String, journal: &mut Journal) {
        self.units = text_units(&text);
        journal.push(Event::Text { item: self.item.id, offset: 0, text });
    }
}

impl Items {
    pub fn new(last: ItemId) -> Self {
        let (ids, tracked, unsettled) = Default::default();
        Self { last, ids, tracked, unsettled, tails_due: None, ended_tools: None }
    }

    pub fn watch_tools(&mut self, on: bool) {
        self.ended_tools = on.then(|| self.take_ended_tools());
    }

    pub fn take_ended_tools(&mut self) -> Vec<Moment> {
        self.ended_tools.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The events of a finished item that Reins itself adds, such as a prompt or a notice.
    pub fn whole(&mut self, turn: TurnNumber, kind: ItemKind, text: &str) -> impl Iterator<Item = Event> + use<> {
        let item = self.number(turn, None, kind, ItemStatus::Completed);
        let text = (!text.is_empty()).then(|| Event::Text { item: item.id, offset: 0, text: text.to_owned() });
        std::iter::once(Event::Item { item: Box::new(item) }).chain(text)
    }

    pub fn upsert(&mut self, key: Key, report: ItemReport, journal: &mut Journal) {
        let ItemReport { turn, parent, mut kind, status } = report;
        if let ItemKind::Tool { call } = &mut kind {
            bound(call, journal);
        }
        let Some(tracked) = self.ids.get(&key).and_then(|id| self.tracked.get_mut(id)) else {
            let item = self.number(turn, parent.and_then(|parent| self.id(&parent)), kind, status);
            let tracked = Tracked { item, text: Some(String::new()), units: 0, has_ended: false };
            tracked.log_item(journal);
            self.ids.insert(key, self.last);
            self.tracked.insert(self.last, tracked);
            self.unsettled.insert(self.last);
            return;
        };
        let status = if status == ItemStatus::Running { tracked.item.status } else { status };
        if (&kind, status) != (&tracked.item.kind, tracked.item.status) {
            let ended_at = tracked.item.ended_at.or_else(|| (status != ItemStatus::Running).then(now));
            (tracked.item.kind, tracked.item.status, tracked.item.ended_at) = (kind, status, ended_at);
            tracked.log_item(journal);
            self.unsettled.insert(tracked.item.id);
        }
    }

    pub fn append(&mut self, key: &str, delta: &str, journal: &mut Journal) {
        let Some(tracked) = self.ids.get(key).and_then(|id| self.tracked.get_mut(id)) else { return };
        if delta.is_empty() {
            return;
        }
        if let Some(text) = &mut tracked.text {
            text.push_str(delta);
        }
        if !tracked.overflows() {
            journal.append_text(tracked.item.id, tracked.units, delta);
            tracked.units = tracked.units.saturating_add(text_units(delta));
        } else if let Some(text) = &mut tracked.text {
            if text.len() > MAX_OUTPUT_BYTES {
                text.drain(..text.floor_char_boundary(text.len() - MAX_OUTPUT_BYTES / 2));
            }
            self.unsettled.insert(tracked.item.id);
        }
    }

    pub fn set_text(&mut self, key: &str, whole: String, journal: &mut Journal) {
        let Some(tracked) = self.ids.get(key).and_then(|id| self.tracked.get_mut(id)) else { return };
        // Most often it repeats what was streamed, and then only the rest is news.
        if let Some(rest) = tracked.text.as_ref().and_then(|text| whole.strip_prefix(text)) {
            return self.append(key, rest, journal);
        }
        if tracked.item.full_text.take().is_some() {
            tracked.log_item(journal);
        }
        tracked.text = Some(whole.clone());
        if !tracked.overflows() {
            tracked.log_text(whole, journal);
        }
        self.unsettled.insert(tracked.item.id);
    }

    pub fn retract(&mut self, key: &str, journal: &mut Journal) {
        if let Some(item) = self.ids.remove(key) {
            self.tracked.remove(&item);
            journal.push(Event::Retracted { item });
        }
    }

    /// Moves the long output of ended items to blobs, and lets go of their text.
    pub fn settle_ended(&mut self, journal: &mut Journal) {
        self.unsettled.retain(|id| {
            let Some(tracked) = self.tracked.get_mut(id) else { return false };
            let overflows = tracked.overflows();
            if tracked.is_running() {
                return overflows;
            }
            if !std::mem::replace(&mut tracked.has_ended, true)
                && let Some((ended, call)) = self.ended_tools.as_mut().zip(call_of(&tracked.item))
            {
                let text = tracked.text.as_deref().unwrap_or_default();
                let output = text[text.ceil_char_boundary(text.len().saturating_sub(INLINE_BYTES))..].to_owned();
                ended.push(Moment::ToolEnded { call: call.clone(), status: tracked.item.status, output });
            }
            if let Some(text) = tracked.text.take().filter(|_| overflows) {
                tracked.item.full_text = Some(journal.add_blob(text.as_bytes()));
                tracked.log_text(tail(&text).to_owned(), journal);
                tracked.log_item(journal);
            }
            false
        });
        if let Some(newest) = self.unsettled.last().and_then(|id| self.tracked.get(id)) {
            let due = Instant::now() + tail_delay(now() - newest.item.started_at);
            self.tails_due = Some(self.tails_due.map_or(due, |set| set.min(due)));
        }
    }

    /// When [`Self::show_tails`] should be called.
    pub fn tails_due(&self) -> Option<Instant> {
        self.tails_due
    }

    /// Shows the latest lines of each running tool whose output has outgrown the log.
    pub fn show_tails(&mut self, journal: &mut Journal) {
        self.tails_due = None;
        for id in std::mem::take(&mut self.unsettled) {
            if let Some(tracked) = self.tracked.get_mut(&id) {
                tracked.log_text(redacted_tail(tracked.text.as_deref().unwrap_or_default()), journal);
            }
        }
    }

    /// Closes what a turn left open. Background work is spared if the turn was not cut short.
    pub fn sweep(&mut self, how: Sweep, journal: &mut Journal) {
        let open = self.tracked.values().filter(|tracked| tracked.is_running()).map(|tracked| tracked.item.id);
        let doomed: Vec<_> = open.filter(|id| how == Sweep::Everything || !self.in_background(*id)).collect();
        for id in doomed {
            let Some(tracked) = self.tracked.get_mut(&id) else { continue };
            let finished = how == Sweep::Completed && !matches!(tracked.item.kind, ItemKind::Tool { .. });
            tracked.item.status = if finished { ItemStatus::Completed } else { ItemStatus::Stopped };
            tracked.item.ended_at = Some(now());
            tracked.log_item(journal);
            self.unsettled.insert(id);
        }
        self.settle_ended(journal);
    }

    /// Forgets items that ended well before this turn, so that memory does not grow with the session.
    pub fn forget_old(&mut self, turn: TurnNumber) {
        self.tracked.retain(|_, tracked| tracked.is_running() || tracked.item.turn + LATE_TURNS >= turn);
        self.ids.retain(|_, id| self.tracked.contains_key(id));
    }

    /// The next process will use keys of its own.
    pub fn forget_all(&mut self) {
        *self = Self { ended_tools: self.ended_tools.take(), ..Self::new(self.last) };
    }

    pub fn id(&self, key: &str) -> Option<ItemId> {
        self.ids.get(key).copied()
    }

    pub fn any_running(&self) -> bool {
        self.tracked.values().any(Tracked::is_running)
    }

    pub fn in_background(&self, id: ItemId) -> bool {
        self.lineage(id)
            .any(|item| item.status == ItemStatus::Running && call_of(item).is_some_and(|call| call.background))
    }

    /// The task of the subagent that an item belongs to.
    pub fn subagent_of(&self, id: ItemId) -> Option<String> {
        self.lineage(id).nth(1).and_then(call_of).map(|call| call.target.clone())
    }

    /// An item, then its parent, and so on. A parent is always older, so this ends.
    fn lineage(&self, id: ItemId) -> impl Iterator<Item = &Item> {
        let find = |id| self.tracked.get(&id).map(|tracked| &tracked.item);
        std::iter::successors(find(id), move |item| item.parent.and_then(find))
    }

    fn number(&mut self, turn: TurnNumber, parent: Option<ItemId>, kind: ItemKind, status: ItemStatus) -> Item {
        self.last += 1;
        let started_at = now();
        let ended_at = (status != ItemStatus::Running).then_some(started_at);
        Item { id: self.last, turn, parent, status, kind, full_text: None, started_at, ended_at }
    }
}

pub struct ItemReport {
    pub turn: TurnNumber,
    pub parent: Option<Key>,
    pub kind: ItemKind,
    pub status: ItemStatus,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sweep {
    /// The turn completed, so its open messages are whole.
    Completed,
    /// The turn failed, but the harness and its background work live on.
    Failed,
    Everything,
}

/// Keeps a tool call small enough for the log. Its target is never cut: that is what the user approves.
pub fn bound(call: &mut ToolCall, journal: &mut Journal) {
    if let Some(input) = call.input.as_mut().filter(|input| input.len() > INLINE_BYTES) {
        input.truncate(input.floor_char_boundary(PREVIEW_BYTES));
        input.push('…');
    }
    for change in call.changes.iter_mut().filter(|change| change.diff.len() > INLINE_BYTES) {
        change.full_diff = Some(journal.add_blob(change.diff.as_bytes()));
        let cut = change.diff.floor_char_boundary(PREVIEW_BYTES);
        change.diff.truncate(change.diff[..cut].rfind('\n').map_or(cut, |newline| newline + 1));
    }
}

fn call_of(item: &Item) -> Option<&ToolCall> {
    if let ItemKind::Tool { call } = &item.kind { Some(call) } else { None }
}

/// The last lines of a long output.
fn tail(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(PREVIEW_BYTES))..];
    end.split_once('\n').map(|(_, lines)| lines).filter(|lines| !lines.is_empty()).unwrap_or(end)
}

/// The rest of a running tool's output may never be saved, and without it an export could not know a secret that the
/// tail begins in, such as a private key.
fn redacted_tail(text: &str) -> String {
    let length = tail(text).len();
    let text = &text[text.floor_char_boundary(text.len().saturating_sub(length + SECRET_BYTES))..];
    let (mut shown, mut copied) = (String::new(), text.len() - length);
    for secret in secrets(text) {
        if secret.end > copied {
            shown.extend([&text[copied..secret.start.max(copied)], PLACEHOLDER]);
            copied = secret.end;
        }
    }
    shown + &text[copied..]
}

/// Each showing of a long output's tail adds to the log, so a server that runs all day is shown ever less often.
fn tail_delay(running_ms: i64) -> Duration {
    Duration::from_millis((running_ms / 30).clamp(1000, 60_000).unsigned_abs())
}
