//! Small jobs on text that many crates have.

/// The number, from 1, of the line that holds the byte at `offset`.
pub fn line_at(text: impl AsRef<[u8]>, offset: usize) -> u32 {
    text.as_ref().iter().take(offset).filter(|byte| **byte == b'\n').count() as u32 + 1
}

/// Someone else's words on one line, without control characters or the marks that reorder text.
pub fn one_line(text: &str) -> String {
    let is_mark = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || is_mark(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A value from a file's front matter, without the straight or curly quotes around it.
pub fn unquoted(value: &str) -> &str {
    let (value, quotes) = (value.trim(), [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]);
    quotes.iter().find_map(|(open, close)| value.strip_prefix(*open)?.strip_suffix(*close)).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_may_be_inside_a_character_or_past_the_end() {
        assert_eq!([0, 3, 4, 5, 99].map(|offset| line_at("项\n目\n", offset)), [1, 1, 2, 2, 3]);
    }

    #[test]
    fn one_line_holds_nothing_that_moves_text() {
        assert_eq!(one_line("\u{feff} a\r\n\tb\u{1b}c\u{202e}d\u{2028}项目 "), "a b c d 项目");
    }

    #[test]
    fn only_a_pair_of_quotes_is_taken_off() {
        assert_eq!([" “a” ", "'a'", "\"a'", "\""].map(unquoted), ["a", "a", "\"a'", "\""]);
    }
}
