//! Finds entries by their words. Memory is small, so it is scanned, and there is no index to go stale.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use reins_protocol::MemoryEntry;

use super::text::{folded, parts};

const MAX_TERMS: usize = 32;
/// More than "is" or "the" gives, and less than two Chinese characters.
const LEAST_SCORE: usize = 4;

/// Scripts that put no spaces between words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

/// Words, and for Chinese and Japanese each pair of characters.
pub fn terms(text: &str) -> BTreeSet<String> {
    let characters: Vec<char> = folded(text).to_lowercase().chars().collect();
    let runs = characters
        .split(|c| !c.is_alphanumeric())
        .flat_map(|word| word.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)));
    let pieces = runs.flat_map(|run| run.windows(if is_unspaced(run[0]) { run.len().min(2) } else { run.len() }));
    pieces.map(|piece| piece.iter().collect()).collect()
}

/// The entry with this id, or those that have the most of the query's words: current ones first, then the newest.
/// `text_of` gives a part of an entry as the reader may see it.
pub fn find(mut entries: Vec<MemoryEntry>, query: &str, text_of: fn(&str) -> String) -> Vec<MemoryEntry> {
    let query = query.trim();
    if let Some(at) = entries.iter().position(|entry| entry.id.eq_ignore_ascii_case(query)) {
        return vec![entries.swap_remove(at)];
    }
    let mut terms: Vec<_> = terms(query).into_iter().take(MAX_TERMS).collect();
    if terms.is_empty() && !query.is_empty() {
        terms.push(query.to_owned());
    }
    let score = |entry: &MemoryEntry| {
        let words: Vec<_> = parts(&entry.content).map(text_of).collect();
        let words = folded(&words.join("\n")).to_lowercase();
        let is_its_kind = |term: &str| reins_protocol::MemoryKind::named(term) == Some(entry.content.kind);
        terms.iter().filter(|term| words.contains(term.as_str()) || is_its_kind(term)).map(String::len).sum::<usize>()
    };
    let mut scored: Vec<_> = entries.into_iter().map(|entry| (score(&entry), entry)).collect();
    // Models ask in sentences, so if no entry has every word, the best will do. Long words count for more.
    let best = scored.iter().map(|(score, _)| *score).max().unwrap_or(0);
    let least = if best == terms.iter().map(String::len).sum::<usize>() { best } else { (best / 2).max(LEAST_SCORE) };
    scored.retain(|(score, _)| *score >= least);
    scored.sort_by_key(|(score, entry)| {
        (Reverse(*score), !entry.state.is_current(), Reverse((entry.date.clone(), entry.line)))
    });
    scored.into_iter().map(|(_, entry)| entry).collect()
}
