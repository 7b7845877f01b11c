//! A reply as it streams in. Each protocol's `stream` reads events into it.

use serde_json::Value;

use super::{Delta, Price, Reply};
use crate::conversation::{Block, Call};

pub type Hear<'a> = dyn FnMut(Delta) + Send + 'a;

/// Reads one event's data.
pub type Reader = fn(&mut Draft, &str, &mut Hear) -> Result<(), Fault>;

#[derive(Debug)]
pub enum Fault {
    /// An error inside the stream, in any shape that an error's body has.
    Said(Value),
    Unreadable(serde_json::Error),
}

#[derive(Default)]
pub struct Draft {
    /// Each under the number that the stream knows it by. None is ever removed, as deltas name their places.
    blocks: Vec<(u64, Block)>,
    pub tokens: Option<Tokens>,
    pub cut_short: bool,
    /// The model has finished, though its usage may still come.
    pub finished: bool,
    /// Nothing more will come.
    pub closed: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Tokens {
    /// Cached or not.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    /// What the service says that it charged.
    pub cost: Option<f64>,
}

impl Draft {
    pub fn size(&self) -> usize {
        self.blocks.len()
    }

    pub fn text_bytes(&self) -> usize {
        let bytes = |(_, block): &(u64, Block)| match block {
            Block::Text { text } | Block::Reasoning { text, .. } => text.len(),
            Block::Call(call) => call.name.len() + call.arguments.len(),
        };
        self.blocks.iter().map(bytes).sum()
    }

    fn place(&mut self, slot: u64, blank: Block) -> usize {
        let kind = std::mem::discriminant(&blank);
        let known = self.blocks.iter().rposition(|(at, block)| *at == slot && std::mem::discriminant(block) == kind);
        known.unwrap_or_else(|| self.push(slot, blank))
    }

    fn push(&mut self, slot: u64, block: Block) -> usize {
        self.blocks.push((slot, block));
        self.blocks.len() - 1
    }

    pub fn has_text(&self, slot: u64) -> bool {
        self.blocks.iter().any(|(at, block)| match block {
            Block::Text { text } | Block::Reasoning { text, .. } => *at == slot && !text.is_empty(),
            Block::Call(_) => false,
        })
    }

    pub fn say(&mut self, slot: u64, more: &str, hear: &mut Hear) {
        if more.is_empty() {
            return;
        }
        let block = self.place(slot, Block::Text { text: String::new() });
        if let Block::Text { text } = &mut self.blocks[block].1 {
            text.push_str(more);
        }
        hear(Delta::Text { block, text: more });
    }

    pub fn think(&mut self, slot: u64, more: &str, hear: &mut Hear) {
        if more.is_empty() {
            return;
        }
        let block = self.place(slot, Block::Reasoning { text: String::new(), sealed: None });
        if let Block::Reasoning { text, .. } = &mut self.blocks[block].1 {
            text.push_str(more);
        }
        hear(Delta::Reasoning { block, text: more });
    }

    /// Changes what goes back to the model with this reasoning. It starts as null.
    pub fn seal(&mut self, slot: u64, change: impl FnOnce(&mut Value)) {
        let block = self.place(slot, Block::Reasoning { text: String::new(), sealed: None });
        if let Block::Reasoning { sealed, .. } = &mut self.blocks[block].1 {
            change(sealed.get_or_insert_default());
        }
    }

    /// Changes the newest call in this slot.
    pub fn call(&mut self, slot: u64, change: impl FnOnce(&mut Call)) {
        let block = self.place(slot, Block::Call(Call::default()));
        if let Block::Call(call) = &mut self.blocks[block].1 {
            change(call);
        }
    }

    pub fn newest_call(&self, slot: u64) -> Option<&Call> {
        self.blocks.iter().rev().find_map(|(at, block)| match block {
            Block::Call(call) if *at == slot => Some(call),
            _ => None,
        })
    }

    pub fn begin_call(&mut self, slot: u64) {
        self.push(slot, Block::Call(Call::default()));
    }

    pub fn into_reply(self, price: Option<Price>) -> Reply {
        let mut blocks: Vec<Block> = self.blocks.into_iter().map(|(_, block)| block).collect();
        for block in &mut blocks {
            let Block::Call(call) = block else { continue };
            if call.id.is_empty() {
                call.id = format!("call_{}", uuid::Uuid::new_v4().simple());
            }
            if call.arguments.trim().is_empty() && !self.cut_short {
                call.arguments = "{}".to_owned();
            }
        }
        let usage = self.tokens.map(|tokens| reins_protocol::Usage {
            input_tokens: tokens.input,
            cached_tokens: tokens.cache_read,
            output_tokens: tokens.output,
            cost_usd: tokens.cost.or(price.map(|price| tokens.cost_at(price))),
            credits: None,
        });
        Reply { blocks, usage, cut_short: self.cut_short }
    }
}

impl Tokens {
    fn cost_at(self, price: Price) -> f64 {
        let fresh = self.input.saturating_sub(self.cache_read).saturating_sub(self.cache_write);
        let millionths = fresh as f64 * price.input
            + self.cache_read as f64 * price.cache_read.unwrap_or(price.input)
            + self.cache_write as f64 * price.cache_write.unwrap_or(price.input)
            + self.output as f64 * price.output;
        millionths / 1e6
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error)
    }
}

impl Fault {
    /// The service's filter has stopped the reply, and would do so again.
    pub fn filtered() -> Self {
        let message = "The provider declined to finish this reply, under its content policy.";
        Self::Said(serde_json::json!({ "error": { "code": 400, "message": message } }))
    }

    /// For a reason to stop that is really an error, such as `model_context_window_exceeded`.
    pub fn stopped(reason: &str) -> Self {
        Self::Said(serde_json::json!({ "error": { "message": format!("The reply was stopped: {reason}.") } }))
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
