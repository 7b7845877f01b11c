//! Finds what is worth remembering in what happened.
//!
//! A turn of the log ([`steps_of`]), or what a hook recorded outside Reins ([`Records`]), becomes [`Step`]s. [`lessons`]
//! applies the local rules to them, and [`model`] words the question for a model and reads its answer. The rules would
//! rather miss something than fill the inbox with noise. They use no regular expression, as compiling one would take
//! longer than all the rest.

mod commands;
mod corrections;
mod links;
pub mod model;
mod progress;
mod prose;
mod records;
#[cfg(test)]
mod tests;

use reins_protocol::{Chip, ChipSource, ItemKind, ItemStatus, ItemView, MemoryDraft, ToolAction};
use reins_redact::{PLACEHOLDER, redact};

pub(crate) use self::corrections::may_be_of_one_project;
pub use self::progress::Progress;
pub use self::records::{Record, Records};

/// From one prompt.
const MAX_FROM_WORDS: usize = 3;
/// The redactor sees this much around what is kept, so that no cut leaves half a secret.
const REDACTED_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Said(Said),
    Ran(Ran),
    Edited,
    Replied(String),
}

/// A prompt of the user's.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub text: String,
    /// The harness had done something by then, which this may correct.
    pub follows_work: bool,
    /// It came with words of others: a paste, a quotation, or a terminal's output.
    pub has_quotes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ran {
    pub line: String,
    pub failed: bool,
    pub output: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub content: MemoryDraft,
    /// It may come from a tool's output or a web page.
    pub untrusted: bool,
}

pub fn lessons(steps: &[Step]) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    for step in steps {
        let Step::Said(said) = step else { continue };
        let sentences = prose::sentences(said);
        let found = corrections::find(&sentences, said.follows_work).into_iter().chain(links::find(&sentences));
        lessons.extend(found.take(MAX_FROM_WORDS));
    }
    lessons.extend(commands::find(steps));
    lessons.retain(Lesson::is_whole);
    lessons
}

impl Lesson {
    /// With a secret taken out, a command or a link no longer works.
    fn is_whole(&self) -> bool {
        !self.content.text.contains(PLACEHOLDER)
    }
}

/// A team's prompts are left out.
pub fn steps_of(items: Vec<ItemView>) -> Vec<Step> {
    let step = |ItemView { item, text }| match item.kind {
        ref kind if kind.is_from_team() => None,
        ItemKind::Prompt { pastes, chips, steer, .. } => {
            let quotes: Vec<_> = chips.iter().filter(|chip| is_quote(chip)).collect();
            let has_quotes = !(quotes.is_empty() && pastes.is_empty());
            Some(Step::Said(Said { text: without(&text, &quotes), follows_work: steer || item.turn > 1, has_quotes }))
        }
        ItemKind::Message => Some(Step::Replied(text)),
        ItemKind::Tool { call } if call.action == ToolAction::Edit => Some(Step::Edited),
        ItemKind::Tool { call } if matches!(item.status, ItemStatus::Completed | ItemStatus::Failed) => {
            let failed = item.status == ItemStatus::Failed || call.exit_code.is_some_and(|code| code != 0);
            let is_command = call.action == ToolAction::Command && !call.background;
            is_command.then_some(Step::Ran(Ran { line: call.target, failed, output: text }))
        }
        _ => None,
    };
    items.into_iter().filter_map(step).collect()
}

fn is_quote(chip: &Chip) -> bool {
    !matches!(chip.source, ChipSource::File { .. } | ChipSource::Command | ChipSource::Harness { .. })
}

fn without(text: &str, chips: &[&Chip]) -> String {
    let mut place = 0;
    let is_kept = |c: &char| {
        let at = place;
        place += c.len_utf16() as u32;
        !chips.iter().any(|chip| (chip.start..chip.end).contains(&at))
    };
    text.chars().filter(is_kept).collect()
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn redacted_head(text: &str, bytes: usize) -> String {
    head(&redact(head(text, bytes + REDACTED_BYTES)), bytes).to_owned()
}

fn redacted_tail(text: &str, bytes: usize) -> String {
    tail(&redact(tail(text, bytes + REDACTED_BYTES)), bytes).to_owned()
}
