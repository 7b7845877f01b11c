//! Messages and reasoning.
//!
//! A block streams as deltas and then comes again whole. A subagent's, a local command's and that of a last retry
//! come only whole.

use std::collections::VecDeque;

use reins_protocol::{ItemKind, ItemStatus};

use super::report_item;
use super::wire::Stream;
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

/// Only the latest reply is ever superseded.
const REMEMBERED: usize = 32;

#[derive(Default)]
pub struct Text {
    items: u64,
    open: Option<Open>,
    /// The items of the reply that is streaming, by block.
    streamed: Vec<(u64, Key)>,
    /// The latest whole blocks, by the uuid of their message.
    recent: VecDeque<(String, Key)>,
}

struct Open {
    block: u64,
    key: Key,
    kind: ItemKind,
    bytes: usize,
}

/// The message that a whole block came in.
#[derive(Default)]
pub struct Origin<'a> {
    pub uuid: &'a str,
    pub parent: Option<&'a Key>,
    pub aborted: bool,
}

impl Text {
    pub fn stream(&mut self, stream: &Stream, out: &mut Outbox) {
        let event = &stream.event;
        match event.kind {
            _ if stream.parent_tool_use_id.is_some() => {}
            "content_block_delta" if !event.delta.text.is_empty() => {
                self.delta(event.index, &ItemKind::Message, &event.delta.text, out);
            }
            "content_block_delta" if !event.delta.thinking.is_empty() => {
                self.delta(event.index, &ItemKind::Reasoning, &event.delta.thinking, out);
            }
            "message_start" => {
                self.close(out);
                self.streamed.clear();
            }
            _ => {
                if let Some(abandoned) = &stream.abandoned_blocks {
                    self.abandon(abandoned.from_block_index, out);
                }
            }
        }
    }

    fn delta(&mut self, block: u64, kind: &ItemKind, delta: &str, out: &mut Outbox) {
        if let Some(open) = self.open.as_mut().filter(|open| open.block == block) {
            open.bytes += delta.len();
            return out.append(&open.key, delta);
        }
        self.close(out);
        let key = self.next_key();
        report_item(&key, None, kind.clone(), ItemStatus::Running, None, out);
        out.append(&key, delta);
        self.streamed.push((block, key.clone()));
        self.open = Some(Open { block, key, kind: kind.clone(), bytes: delta.len() });
    }

    pub fn whole(&mut self, kind: ItemKind, text: String, origin: &Origin, out: &mut Outbox) {
        let (key, text) = match self.open.take_if(|open| origin.parent.is_none() && open.kind == kind) {
            Some(open) => (open.key, (text.len() != open.bytes).then_some(text)),
            None if text.trim().is_empty() => return,
            None => (self.next_key(), Some(text)),
        };
        let status = if origin.aborted { ItemStatus::Stopped } else { ItemStatus::Completed };
        report_item(&key, origin.parent, kind, status, text, out);
        self.recent.truncate(REMEMBERED);
        self.recent.push_front((origin.uuid.to_owned(), key));
    }

    /// Takes back earlier messages, which the model has been asked for again.
    pub fn supersede(&mut self, uuids: &[String], out: &mut Outbox) {
        for (_, key) in self.recent.iter().filter(|(uuid, _)| uuids.contains(uuid)) {
            out.report(Report::Retract { key: key.clone() });
        }
    }

    pub fn end_turn(&mut self) {
        self.open = None;
        self.streamed.clear();
    }

    /// The stream broke, and a retry will say it again.
    fn abandon(&mut self, from: u64, out: &mut Outbox) {
        self.open.take_if(|open| open.block >= from);
        for (_, key) in self.streamed.extract_if(.., |(block, _)| *block >= from) {
            out.report(Report::Retract { key });
        }
    }

    /// For a block that never came whole.
    fn close(&mut self, out: &mut Outbox) {
        if let Some(open) = self.open.take() {
            report_item(&open.key, None, open.kind, ItemStatus::Stopped, None, out);
        }
    }

    fn next_key(&mut self) -> Key {
        self.items += 1;
        format!("text{}", self.items)
    }
}
