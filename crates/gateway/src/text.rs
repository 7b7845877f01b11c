//! Makes text fit to leave for a chat.

use reins_redact::{PLACEHOLDER, redact};

/// What follows the `@` of a mention of everyone.
const EVERYONE: [&str; 6] = ["all", "_all", "everyone", "here", "所有人", "全体成员"];

/// With no secret, no mention, and none of the marks that can disguise a command.
pub fn safe(text: &str, own_secret: &str) -> String {
    let is_unsafe = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    let mut text = text.replace("\r\n", "\n").replace(is_unsafe, "\u{FFFD}");
    if own_secret.len() >= 8 {
        text = text.replace(own_secret, PLACEHOLDER);
    }
    let text = redact(&text);
    let defused = text.char_indices().map(|(at, c)| match c {
        '<' if opens_mention(text[at + 1..].trim_start()) => '＜',
        '@' if EVERYONE.iter().any(|word| starts_with_word(&text[at + 1..], word)) => '＠',
        _ => c,
    });
    defused.collect()
}

fn opens_mention(tag: &str) -> bool {
    tag.starts_with('@') || starts_with_word(tag, "at") || starts_with_word(tag, "qqbot")
}

fn starts_with_word(text: &str, word: &str) -> bool {
    let Some((start, rest)) = text.split_at_checked(word.len()) else { return false };
    start.eq_ignore_ascii_case(word) && !(word.is_ascii() && rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

/// At most `most` pieces of up to `limit` bytes, cut between lines or words where they can be, and whether that is
/// all of the text.
pub fn split(mut text: &str, limit: usize, most: usize) -> (Vec<String>, bool) {
    let mut pieces = Vec::new();
    while !text.is_empty() && pieces.len() < most {
        let room = &text[..text.floor_char_boundary(limit.max(4))];
        let after = |mark: char| room.rfind(mark).map(|at| at + 1).filter(|end| *end > room.len() / 2);
        let end = if room.len() == text.len() { None } else { after('\n').or_else(|| after(' ')) };
        let (piece, rest) = text.split_at(end.unwrap_or(room.len()));
        if !piece.trim().is_empty() {
            pieces.push(piece.to_owned());
        }
        text = rest;
    }
    (pieces, text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nobody_is_mentioned_and_code_is_left_alone() {
        let text = r#"<at user_id="all"></at> <AT id=all> <@!1> <qqbot-at-everyone /> @All, @_all @全体成员x"#;
        let defused =
            r#"＜at user_id="all"></at> ＜AT id=all> ＜@!1> ＜qqbot-at-everyone /> ＠All, ＠_all ＠全体成员x"#;
        assert_eq!(safe(text, ""), defused);
        let code = "#include <atomic>\n@allow a < b";
        assert_eq!(safe(code, ""), code);
    }

    #[test]
    fn secrets_and_disguises_are_taken_out() {
        let key = concat!("sk-", "proj-zq81mn4vb7xlw02kdy5ths63rfj9");
        assert_eq!(safe(&format!("{key} plainword\u{202E}\r\n"), "plainword"), "[redacted] [redacted]\u{FFFD}\n");
    }

    #[test]
    fn pieces_fit_and_lose_nothing() {
        let text = "第一行，很长的一行\nsecond line here\n🙂🙂🙂🙂🙂🙂🙂🙂";
        for limit in 8..80 {
            let (pieces, whole) = split(text, limit, 100);
            assert!(whole && pieces.iter().all(|piece| piece.len() <= limit), "{limit}");
            assert_eq!(pieces.concat().replace(['\n', ' '], ""), text.replace(['\n', ' '], ""));
        }
        assert_eq!(split("aaaa bbbb cccc", 6, 2), (vec!["aaaa ".to_owned(), "bbbb ".to_owned()], false));
    }
}
