//! Cuts text into the tokens of the search index.
//!
//! SQLite's tokenizers miss two-character Chinese words and drop punctuation, so that `C++` would find every "c".
//! Here a token is a run of letters and digits, one CJK character, or one mark of punctuation. SQLite only splits
//! the result at its spaces, and since no ASCII punctuation is left in it, a query cannot hold an operator.

use std::sync::LazyLock;

use regex::Regex;

/// Where ASCII punctuation is moved to: private-use characters, which SQLite takes for letters.
const PUNCTUATION: u32 = 0xE000;

pub fn of(text: &str) -> String {
    let mut tokens = String::with_capacity(text.len() + text.len() / 2);
    let mut in_word = false;
    for c in text.chars() {
        let continues = std::mem::replace(&mut in_word, is_word(c)) && in_word;
        if c.is_whitespace() || c.is_control() {
            continue;
        }
        if !continues && !tokens.is_empty() {
            tokens.push(' ');
        }
        match c {
            _ if c.is_ascii_punctuation() => tokens.extend(char::from_u32(PUNCTUATION + u32::from(c))),
            _ if c.is_ascii() => tokens.push(c.to_ascii_lowercase()),
            _ => tokens.extend(c.to_lowercase()),
        }
    }
    tokens
}

/// The FTS5 query that asks for each word of `query` as a phrase of its tokens.
pub fn expression(query: &str) -> Option<String> {
    let phrases = query.split_whitespace().map(of).filter(|tokens| !tokens.is_empty());
    phrases.map(|tokens| format!("\"{tokens}\"")).reduce(|all, phrase| format!("{all} {phrase}"))
}

/// One letter is the start of too much to be worth asking for.
pub fn ends_in_word(query: &str) -> bool {
    query.trim_end().chars().rev().take_while(|c| is_word(*c)).count() > 1
}

/// Colour codes would otherwise become part of the word after them.
pub fn without_escapes(text: String) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[ -?]*[@-~]").expect("the pattern is a constant"));
    if text.contains('\x1b') { ESCAPE.replace_all(&text, "").into_owned() } else { text }
}

fn is_word(c: char) -> bool {
    // Thai to Myanmar, kana and Han, Hangul, and the rarer Han: scripts in which spaces do not mark the words.
    let unspaced = matches!(c, '\u{0E00}'..='\u{109F}' | '\u{2E80}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}');
    !unspaced && c.is_alphanumeric()
}
