//! Turns an agent's running totals into what was used since the last one.

use std::mem::replace;

use reins_protocol::Usage;

use super::wire::Tokens;

#[derive(Default)]
pub struct Meter {
    tokens: Tokens,
    /// With none, the thread was resumed and what it had cost until then is not yet known.
    cost: Option<f64>,
}

impl Meter {
    pub fn new(resumed: bool) -> Self {
        Self { tokens: Tokens::default(), cost: (!resumed).then_some(0.0) }
    }

    pub fn restart_tokens(&mut self) {
        self.tokens = Tokens::default();
    }

    pub fn tokens(&mut self, total: Tokens) -> Usage {
        // Zero means that it does not know, not that it has started again.
        if total.input_tokens == 0 && total.output_tokens == 0 {
            return Usage::default();
        }
        let before = replace(&mut self.tokens, total);
        let restarted = total.input_tokens < before.input_tokens || total.output_tokens < before.output_tokens;
        total.since(if restarted { Tokens::default() } else { before })
    }

    pub fn cost(&mut self, total: f64) -> Usage {
        let before = self.cost.replace(total).filter(|before| total > *before);
        Usage { cost_usd: before.map(|before| total - before), ..Usage::default() }
    }
}

impl Tokens {
    pub fn since(self, before: Self) -> Usage {
        Usage {
            input_tokens: self.input_tokens.saturating_sub(before.input_tokens),
            cached_tokens: self.cached_read_tokens.saturating_sub(before.cached_read_tokens),
            output_tokens: self.output_tokens.saturating_sub(before.output_tokens),
            ..Usage::default()
        }
    }
}
