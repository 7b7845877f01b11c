//! Naming the harnesses that a session may hand work to. Only a chip names one, whatever the text says.

use crate::{Chip, ChipSource, HarnessId, Prompt, text_units};

/// Each harness that these chips name, once. A prompt that a team sent names none.
pub fn named_harnesses(chips: &[Chip]) -> Vec<&HarnessId> {
    let mut named = Vec::new();
    for chip in chips {
        match &chip.source {
            ChipSource::Team { .. } => return Vec::new(),
            ChipSource::Harness { harness } if !named.contains(&harness) => named.push(harness),
            _ => {}
        }
    }
    named
}

impl Prompt {
    pub fn harnesses(&self) -> Vec<&HarnessId> {
        named_harnesses(&self.chips)
    }

    /// Adds a chip on a line of its own, after the text, unless there is one for this harness.
    pub fn name_harness(&mut self, harness: &HarnessId) {
        if self.harnesses().contains(&harness) {
            return;
        }
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        let start = text_units(&self.text);
        self.text.push_str(&format!("#{harness}"));
        let source = ChipSource::Harness { harness: harness.clone() };
        self.chips.push(Chip { start, end: text_units(&self.text), label: harness.to_string(), source });
    }
}
