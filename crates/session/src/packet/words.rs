//! What was said: by the user, and in the recent turns.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Write;

use reins_protocol::{
    BlobId, Chip, ChipSource, HandoffMode, ItemKind, ItemStatus, ItemView, PacketPart, ToolAction, TurnNumber,
    TurnStatus, title_of,
};
use reins_store::{Material, Store};

use super::Brief;
use super::entry::{Entry, Section};
use super::text::{clean, indented, shorten};

/// Of all the pastes together. One is read whole or not at all, since it is redacted before it is cut.
const PASTE_BYTES: u64 = 4 << 20;

pub type Pastes = HashMap<BlobId, String>;

/// The first prompt, then the user's other words from the newest back.
fn prompts(material: &Material) -> Vec<&ItemView> {
    let opening = material.opening.as_ref();
    let mut later: Vec<_> = material.prompts.items.iter().chain(&material.steers.items).collect();
    later.retain(|view| Some(view.item.id) != opening.map(|view| view.item.id));
    later.sort_by_key(|view| Reverse(view.item.id));
    opening.into_iter().chain(later).collect()
}

pub async fn read_pastes(store: &Store, material: &Material) -> Pastes {
    let (mut read, mut room) = (Pastes::new(), PASTE_BYTES);
    for view in prompts(material) {
        let ItemKind::Prompt { pastes, .. } = &view.item.kind else { continue };
        for blob in pastes.iter().map(|paste| &paste.blob) {
            if blob.bytes <= room
                && let Ok(bytes) = store.blob(&blob.id).await
            {
                room -= blob.bytes;
                read.insert(blob.id.clone(), String::from_utf8_lossy(&bytes).into_owned());
            }
        }
    }
    read
}

/// The goal and the later instructions. A thread that remembers the start is not told the goal again.
pub fn of_user(material: &Material, pastes: &Pastes, brief: &Brief) -> [Section; 2] {
    let mut prompts = prompts(material);
    let goal = material.opening.as_ref().map(|_| prompts.remove(0));
    let goal = if brief.first <= 1 {
        goal
    } else {
        prompts.extend(goal);
        None
    };
    prompts.retain(|view| !is_stock(view));
    let instructions = prompts.into_iter().map(|view| {
        let mut entry = prompt_entry(view, pastes, brief.mode, brief.budget / 16);
        entry.heading = Some(format!("Turn {}", view.item.turn));
        entry
    });
    let mut instructions = Section::new(PacketPart::Instructions, "Later instructions", instructions);
    instructions.more = material.prompts.more || material.steers.more;
    let goal = goal.map(|view| prompt_entry(view, pastes, brief.mode, brief.budget / 6));
    [Section::new(PacketPart::Goal, "Goal", goal), instructions]
}

/// Reins wrote it, for a handoff with no prompt.
pub fn is_stock(prompt: &ItemView) -> bool {
    HandoffMode::ALL.iter().any(|mode| mode.default_prompt() == prompt.text)
}

fn prompt_entry(view: &ItemView, read: &Pastes, mode: HandoffMode, cap: usize) -> Entry {
    let (mut text, mut is_partial) = (String::new(), false);
    if let ItemKind::Prompt { images, pastes, chips, steer } = &view.item.kind {
        let words = if mode.is_blind() { without_quotes(&view.text, chips) } else { view.text.clone() };
        let who = if view.item.kind.is_from_team() { "Team (not the user)" } else { "User" };
        text = format!("{who}{}: {}", if *steer { " (during the turn)" } else { "" }, clean(&words));
        for paste in pastes {
            is_partial |= !read.contains_key(&paste.blob.id);
            let pasted = read.get(&paste.blob.id).map_or_else(|| "[left out]".to_owned(), |pasted| clean(pasted));
            let _ = write!(text, "\nPasted:\n{pasted}");
        }
        for image in images {
            let _ = write!(text, "\n[The image {:?} was attached, and is not passed on.]", clean(&image.name));
        }
    }
    let mut entry = Entry::new(&text, Some((&view.item).into()), cap);
    entry.is_partial = is_partial;
    entry
}

/// A quote from a reply is the author's words, though it stands in the user's prompt.
pub fn without_quotes(text: &str, chips: &[Chip]) -> String {
    let quotes: Vec<_> = chips.iter().filter(|chip| matches!(chip.source, ChipSource::Quote { .. })).collect();
    let (mut kept, mut unit) = (String::new(), 0);
    for c in text.chars() {
        match quotes.iter().find(|quote| (quote.start..quote.end).contains(&unit)) {
            Some(quote) if quote.start == unit => kept.push_str("[a quote from an earlier reply]"),
            Some(_) => {}
            None => kept.push(c),
        }
        unit += c.len_utf16() as u32;
    }
    kept
}

pub fn recent_turns(material: &Material, budget: usize) -> Section {
    let mut items: Vec<_> = material.recent.items.iter().collect();
    // A turn that failed before it said anything still has to be told of.
    let oldest = items.last().filter(|_| material.recent.more).map_or(0, |view| view.item.turn);
    let is_silent = |turn| !material.recent.items.iter().any(|view| view.item.turn == turn);
    items.extend(material.prompts.items.iter().filter(|view| view.item.turn >= oldest && is_silent(view.item.turn)));
    items.sort_by_key(|view| Reverse((view.item.turn, view.item.id)));

    let mut headings = HashMap::new();
    let entries = items.into_iter().filter_map(|view| {
        let mut entry = Entry::new(&said(view)?, Some((&view.item).into()), budget / 10);
        let turn = view.item.turn;
        entry.heading = Some(headings.entry(turn).or_insert_with(|| heading(material, turn)).clone());
        Some(entry)
    });
    let mut section = Section::new(PacketPart::Turns, "Recent turns", entries);
    section.more = material.recent.more;
    section
}

fn said(view: &ItemView) -> Option<String> {
    let outcome = outcome(view.item.status);
    Some(match &view.item.kind {
        ItemKind::Prompt { .. } => "No reply was given.".to_owned(),
        ItemKind::Message if !view.text.trim().is_empty() => format!("Assistant{outcome}: {}", clean(&view.text)),
        ItemKind::Tool { call } if call.action == ToolAction::Question => {
            format!("Question{outcome}: {}\nAnswer: {}", clean(&call.target), clean(&view.text))
        }
        ItemKind::Tool { call } => format!("Tool {}{outcome}: {}", shorten(&call.name, 80), shorten(&call.target, 300)),
        _ => return None,
    })
}

pub fn outcome(status: ItemStatus) -> &'static str {
    match status {
        ItemStatus::Completed => "",
        ItemStatus::Failed => " (failed)",
        ItemStatus::Refused => " (refused)",
        ItemStatus::Running | ItemStatus::Stopped => " (cut off)",
    }
}

fn heading(material: &Material, number: TurnNumber) -> String {
    let mut heading = format!("Turn {number}");
    let Some(turn) = material.turns.get(&number) else { return heading };
    let ending = match turn.status {
        TurnStatus::Completed => "",
        TurnStatus::Running => ", not ended",
        TurnStatus::Cancelled => ", stopped by the user",
        TurnStatus::Failed => ", failed",
        TurnStatus::Interrupted => ", interrupted",
    };
    let _ = write!(heading, ", by {}{ending}", title_of(&clean(turn.harness.as_str())));
    if let Some(failure) = &turn.failure {
        let _ = write!(heading, ": {}", indented(&shorten(&failure.message, 300)));
    }
    heading
}
