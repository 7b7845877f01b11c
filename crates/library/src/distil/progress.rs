//! How far a session has been distilled, so that no turn is read twice.

use reins_protocol::TurnNumber;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The first and last turn of each stretch that the rules have read, in order. Turns that were imported, or taken
    /// while memory was off, leave a gap.
    read: Vec<(TurnNumber, TurnNumber)>,
    /// The last turn that the model has been shown.
    pub by_model: TurnNumber,
}

impl Progress {
    pub fn has_read(&self, turn: TurnNumber) -> bool {
        self.read.iter().any(|(first, last)| (*first..=*last).contains(&turn))
    }

    pub fn mark_read(&mut self, turn: TurnNumber) {
        self.read.push((turn, turn));
        self.read.sort_unstable();
        self.read.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
    }
}
