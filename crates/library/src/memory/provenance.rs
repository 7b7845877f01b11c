//! Whether a harness's proposal may come from a tool's output or a web page. The session's log decides, since a
//! model that a page has misled would also misreport where its words came from.

use reins_protocol::{ChipSource, Item, ItemId, ItemKind, MemoryDraft, Result, Session};
use reins_store::{Store, Stretch};

use super::text::{gist, parts};
use super::tools::{PROPOSE, SEARCH};

/// False only if the model has read nothing but the user's typing, or if the user typed these very sentences.
/// `was_briefed` says that it may have been told what other models wrote, which no item of its log shows.
pub async fn is_untrusted(store: &Store, session: &Session, content: &MemoryDraft, was_briefed: bool) -> Result<bool> {
    // A model writes a child's prompts, and a gate sends its checks' output as one.
    if session.parent.is_some() || session.gate.is_some() {
        return Ok(true);
    }
    let everything = || Stretch::Before(ItemId::MAX);
    let (foreign, _) = store.stretch(&session.id, everything(), brings_foreign_text).await?;
    // The model has read this project's memory, which the profile or a general note would take to every other.
    if !content.kind.is_general()
        && foreign.is_empty()
        && !was_briefed
        && session.origin.is_none()
        && session.handoff.is_none()
    {
        return Ok(false);
    }
    // A fork has the prompts of a session whose parent and gate it does not have.
    let inherited = session.origin.as_ref().map_or(0, |origin| origin.turn);
    let (typed, _) =
        store.stretch(&session.id, everything(), move |item| item.turn > inherited && is_typed(item)).await?;
    let typed: Vec<String> = typed.iter().flat_map(|view| sentences(&view.text)).collect();
    Ok(!parts(content).flat_map(sentences).all(|said| typed.iter().any(|own| is_the_same(own, &said))))
}

pub(super) fn sentences(text: &str) -> Vec<String> {
    let text = text.replace(". ", "\n").replace("! ", "\n").replace(['。', '！'], "\n");
    text.lines().map(gist).filter(|sentence| !sentence.is_empty()).collect()
}

/// Only a whole sentence counts: a part of "never push to main" says the opposite.
pub(super) fn is_the_same(typed: &str, said: &str) -> bool {
    let is_request = |lead: &str| {
        let lead = lead.trim_end_matches([' ', ':', ',']).trim_start_matches("please ").trim_start_matches('请');
        ["", "remember", "remember that", "记住"].contains(&lead)
    };
    typed.strip_suffix(said).is_some_and(is_request)
}

fn brings_foreign_text(item: &Item) -> bool {
    match &item.kind {
        ItemKind::Tool { call } => call.name != SEARCH && call.name != PROPOSE,
        ItemKind::Prompt { images, pastes, .. } => !(is_typed(item) && images.is_empty() && pastes.is_empty()),
        _ => false,
    }
}

/// A prompt whose text is the user's alone. Pastes are kept apart from it, and most chips are written into it.
fn is_typed(item: &Item) -> bool {
    let ItemKind::Prompt { chips, .. } = &item.kind else { return false };
    item.parent.is_none() && chips.iter().all(|chip| matches!(chip.source, ChipSource::Harness { .. }))
}
