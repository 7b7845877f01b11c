//! What an entry may say, and when two say the same.

use reins_protocol::{MEMORY_ENTRY_CHARACTERS, MemoryDraft, ReinsError, Result};
use reins_redact::redact;

use super::markdown::{ESCAPED_COMMENT, details};
use super::marks::is_id;

/// The draft as it will be saved, or why it cannot be.
pub fn checked(draft: MemoryDraft) -> Result<MemoryDraft> {
    if size(&draft) > MEMORY_ENTRY_CHARACTERS {
        let message =
            format!("An entry may have up to {MEMORY_ENTRY_CHARACTERS} characters, and this has {}", size(&draft));
        return Err(ReinsError::invalid(message).hint("Shorten it, or keep the rest in a file and add a link to that."));
    }
    let line = |detail: Option<String>| detail.map(|text| one_line(&cleaned(&text))).filter(|text| !text.is_empty());
    let draft = MemoryDraft {
        kind: draft.kind,
        text: cleaned(&draft.text),
        why: line(draft.why),
        when: line(draft.when),
        handoff: line(draft.handoff),
        replaces: line(draft.replaces).map(|id| id.to_ascii_lowercase()),
    };
    if !draft.text.contains(char::is_alphanumeric) {
        return Err(ReinsError::invalid("The entry has no words").hint("Say what should be remembered."));
    }
    if draft.replaces.as_deref().is_some_and(|id| !is_id(id)) {
        return Err(ReinsError::invalid("What it replaces must be an entry's id").hint("A search shows the ids."));
    }
    if holds_secret(&draft) {
        return Err(ReinsError::invalid("This looks like it holds a secret, so it was not saved")
            .hint("Name the variable or the place that holds the secret, and leave out its value."));
    }
    Ok(draft)
}

pub fn parts(content: &MemoryDraft) -> impl Iterator<Item = &str> {
    [content.text.as_str()].into_iter().chain(details(content).map(|(_, value)| value))
}

pub fn size(content: &MemoryDraft) -> usize {
    parts(content).map(|part| part.chars().count()).sum()
}

pub fn holds_secret(content: &MemoryDraft) -> bool {
    parts(content).any(|part| redact(part) != part)
}

/// Without the characters that a person who reads it would not see, though a model would.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| matches!(c, '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}');
    let lines = text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    reins_process::plain_text(&lines).replace(is_hidden, "")
}

fn cleaned(text: &str) -> String {
    let text = visible(text).replace(ESCAPED_COMMENT, "<!--");
    text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn cut(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((at, _)) => format!("{}…", text[..at].trim_end()),
        None => text.to_owned(),
    }
}

/// Full-width and curly forms as plain ones, without backticks.
pub fn folded(text: &str) -> String {
    let fold = |c: char| match c {
        '`' => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '。' => Some('.'),
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0),
        _ => Some(c),
    };
    text.chars().filter_map(fold).collect()
}

/// Texts with the same gist are duplicates. Letter case counts only in options and paths, where `-r` is not `-R`.
pub fn gist(text: &str) -> String {
    let text = folded(text);
    let word =
        |word: &str| if word.starts_with('-') || word.contains('/') { word.to_owned() } else { word.to_lowercase() };
    let words = text.split_whitespace().map(word).collect::<Vec<_>>().join(" ");
    let bare = words.trim_end_matches(['.', '!', ',', ';']);
    // The dot of `git add .` is a word.
    if bare.ends_with(' ') { words } else { bare.to_owned() }
}

/// It stands for a text in one place, and does not give the text away.
pub fn fingerprint(place: &str, text: &str) -> String {
    blake3::hash(format!("{place}\n{}", gist(text)).as_bytes()).to_hex()[..24].to_owned()
}

pub fn id_for(place: &str, text: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut hash = fingerprint(place, text);
    while is_taken(&hash[..8]) {
        hash = fingerprint(place, &hash);
    }
    hash[..8].to_owned()
}

pub fn today() -> jiff::civil::Date {
    jiff::Zoned::now().date()
}
