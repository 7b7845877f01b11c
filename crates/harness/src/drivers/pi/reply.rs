//! The text and reasoning of one agent's replies, and what they cost.

use reins_protocol::{ItemKind, ItemStatus, Usage};

use super::wire::{self, Delta, Message};
use super::{Keys, item};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

#[derive(Default)]
pub struct Reply {
    /// The call of the subagent that replies.
    pub parent: Option<Key>,
    /// Those of the reply that streams.
    blocks: Vec<Block>,
    /// The items of a reply that failed. If it is tried again, its text comes again.
    broken: Vec<Key>,
}

struct Block {
    index: usize,
    key: Key,
    kind: ItemKind,
}

impl Reply {
    pub fn under(parent: Key) -> Self {
        Self { parent: Some(parent), ..Self::default() }
    }

    /// Only `delta` is used. Oh My Pi's copies of the whole message can run ahead of it.
    pub fn delta(&mut self, delta: &Delta, keys: &mut Keys, out: &mut Outbox) {
        match &*delta.kind {
            "text_delta" => self.add(delta.content_index, ItemKind::Message, &delta.delta, keys, out),
            "thinking_delta" => self.add(delta.content_index, ItemKind::Reasoning, &delta.delta, keys, out),
            _ => {}
        }
    }

    fn add(&mut self, index: usize, kind: ItemKind, text: &str, keys: &mut Keys, out: &mut Outbox) {
        if let Some(block) = self.blocks.iter().find(|block| block.index == index && block.kind == kind) {
            return out.append(&block.key, text);
        }
        if !text.is_empty() {
            // A block's own end may come late, after the next has begun.
            self.end_last_block(ItemStatus::Completed, out);
            let key = keys.new_key("text");
            out.report(item(&key, &self.parent, kind.clone(), ItemStatus::Running));
            out.append(&key, text);
            self.blocks.push(Block { index, key, kind });
        }
    }

    pub fn end(&mut self, message: &Message, keys: &mut Keys, out: &mut Outbox) {
        if self.blocks.is_empty() {
            for (index, block) in wire::list(&message.content).iter().enumerate() {
                self.add(index, ItemKind::Reasoning, wire::text(&block["thinking"]), keys, out);
                self.add(index, ItemKind::Message, wire::text(&block["text"]), keys, out);
            }
        }
        let reason = message.stop_reason.as_deref();
        let is_cut_off = matches!(reason, Some("error" | "aborted"));
        self.end_last_block(if is_cut_off { ItemStatus::Stopped } else { ItemStatus::Completed }, out);
        self.broken = self.blocks.drain(..).map(|block| block.key).filter(|_| reason == Some("error")).collect();
    }

    pub fn retract_broken(&mut self, out: &mut Outbox) {
        let keys = self.broken.drain(..).chain(self.blocks.drain(..).map(|block| block.key));
        out.reports.extend(keys.map(|key| Report::Retract { key }));
    }

    fn end_last_block(&self, status: ItemStatus, out: &mut Outbox) {
        if let Some(Block { key, kind, .. }) = self.blocks.last() {
            out.report(item(key, &self.parent, kind.clone(), status));
        }
    }
}

/// Each message has the usage of its own request. The copies on deltas and in totals are not looked at.
pub fn count(message: &Message, out: &mut Outbox) {
    let Some(usage) = message.usage.map(usage).filter(|usage| *usage != Usage::default()) else { return };
    out.report(match (&message.provider, &message.model) {
        (Some(provider), Some(model)) => Report::UsedBy { model: format!("{provider}/{model}"), usage },
        _ => Report::Used(usage),
    });
}

pub fn usage(used: wire::Usage) -> Usage {
    Usage {
        input_tokens: used.input.saturating_add(used.cache_read).saturating_add(used.cache_write),
        cached_tokens: used.cache_read,
        output_tokens: used.output,
        // A model with no known price costs 0.
        cost_usd: Some(used.cost.total).filter(|cost| *cost > 0.0),
        credits: None,
    }
}
