//! A view of text in which escapes cannot hide a secret, or be cut in half.
//!
//! In a JSON string, a key at the start of a line follows the letter of `\n`, and quotes are `\"`, or `\\\"` one level
//! deeper. The view has the same length as the text, with each escape overwritten by bytes of one kind. So one
//! pattern serves every depth, and its offsets hold for the text.

use std::borrow::Cow;

/// Stands for an escape that may be part of a secret, such as `\\` or `\u00e9`. Patterns write it `\x01`.
const OPAQUE: u8 = 1;

/// Stands for each backslash before an escaped quote. Patterns write it `\x02`.
pub(crate) const BEFORE_QUOTE: u8 = 2;

const ESCAPE: u8 = 0x1b;

pub(crate) fn flatten(text: &str) -> Cow<'_, [u8]> {
    let bytes = text.as_bytes();
    let mut view = Cow::Borrowed(bytes);
    let mut at = 0;
    while let Some(offset) = bytes[at..].iter().position(|byte| matches!(*byte, b'\\' | ESCAPE)) {
        at += offset;
        let (length, filler) = escape(&bytes[at..]);
        view.to_mut()[at..at + length].fill(filler);
        at += length;
    }
    view
}

/// The length of the escape that `text` begins with, and the byte to write over it.
fn escape(text: &[u8]) -> (usize, u8) {
    let slashes = text.iter().take_while(|byte| **byte == b'\\').count();
    match &text[slashes..] {
        [ESCAPE, rest @ ..] if slashes == 0 => (1 + colour(rest), b' '),
        [b'"', ..] if slashes % 2 == 1 => (slashes, BEFORE_QUOTE),
        [b'n' | b'r' | b'f' | b'b', ..] => (slashes + 1, b'\n'),
        [b't', ..] => (slashes + 1, b'\t'),
        [b'/', ..] => (slashes + 1, b'/'),
        [b'u', b'0', b'0', b'1', b'b' | b'B', rest @ ..] => (slashes + 5 + colour(rest), b' '),
        [b'u', a, b, c, d, ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => (slashes + 5, OPAQUE),
        _ => (slashes, OPAQUE),
    }
}

/// The length of a terminal colour such as `[1;32m`, whose `m` would otherwise join the word after it.
fn colour(text: &[u8]) -> usize {
    let [b'[', rest @ ..] = text else { return 0 };
    let parameters = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
    if rest.get(parameters) == Some(&b'm') { parameters + 2 } else { 0 }
}
