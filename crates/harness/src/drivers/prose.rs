//! Turns a stream of text and reasoning deltas into items, for harnesses that mark neither their start nor their end.

use reins_protocol::{ItemKind, ItemStatus};

use super::stdio::Outbox;
use crate::{Key, Report};

#[derive(Default)]
pub struct Prose {
    open: Option<(Key, ItemKind)>,
    count: u64,
}

impl Prose {
    /// A delta of another kind than the last begins a new item.
    pub fn add<M>(&mut self, kind: ItemKind, delta: &str, out: &mut Outbox<M>) {
        if !delta.is_empty() {
            let key = self.item(kind, out);
            out.append(key, delta);
        }
    }

    /// Gives the whole text of the open item, or of a new one.
    pub fn set<M>(&mut self, kind: ItemKind, text: String, out: &mut Outbox<M>) {
        let key = self.item(kind, out).to_owned();
        out.report(Report::SetText { key, text });
    }

    pub fn close<M>(&mut self, out: &mut Outbox<M>) {
        if let Some((key, kind)) = self.open.take() {
            out.report(Report::Item { key, parent: None, kind, status: ItemStatus::Completed });
        }
    }

    /// Takes back a reply that broke off and is being tried again.
    pub fn retract<M>(&mut self, out: &mut Outbox<M>) {
        if let Some((key, _)) = self.open.take() {
            out.report(Report::Retract { key });
        }
    }

    /// Leaves the open item for the session to close with its turn.
    pub fn abandon(&mut self) {
        self.open = None;
    }

    fn item<M>(&mut self, kind: ItemKind, out: &mut Outbox<M>) -> &str {
        if self.open.as_ref().is_some_and(|(_, open)| *open != kind) {
            self.close(out);
        }
        let (key, _) = self.open.get_or_insert_with(|| {
            self.count += 1;
            let key = format!("text-{}", self.count);
            out.report(Report::Item {
                key: key.clone(),
                parent: None,
                kind: kind.clone(),
                status: ItemStatus::Running,
            });
            (key, kind)
        });
        key
    }
}
