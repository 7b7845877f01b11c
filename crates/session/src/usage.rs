//! Files what a harness reports of its usage and its limits under the right model and account.

use reins_protocol::{AccountLimits, Change, Event, RateLimit, Usage, now};

use crate::actor::Actor;

/// The session's configuration is no guide, since a change to it holds only from the next prompt.
#[derive(Default)]
pub struct Billing {
    /// The account that the thread was opened with.
    pub account: Option<String>,
    /// The model that was chosen when the latest turn began.
    pub chosen: Option<String>,
    pub default: Option<String>,
}

impl Actor {
    pub fn used(&mut self, named: Option<String>, usage: Usage) {
        let Billing { chosen, default, .. } = &self.billing;
        let model = named.or_else(|| chosen.clone()).or_else(|| default.clone());
        self.journal.push(Event::Used { turn: self.last_turn, model, usage });
    }

    pub async fn limited(&mut self, windows: Vec<RateLimit>) {
        let (harness, account) = (self.config.harness.clone(), self.thread_account());
        match self.services.store.set_limits(AccountLimits { harness, account, seen_at: now(), windows }).await {
            Ok(()) => drop(self.services.changes.send(Change::Limits)),
            Err(error) => tracing::warn!(%error, "rate limits could not be saved"),
        }
    }
}
