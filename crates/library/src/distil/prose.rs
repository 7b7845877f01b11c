//! The sentences of a prompt that are likely to be the user's own, and ways to look for words in them.

use super::Said;

/// A longer prompt describes a task or holds a paste, and its "always" is about that.
const MAX_PROSE_CHARACTERS: usize = 1000;

pub struct Sentence {
    pub text: String,
    /// It may have been pasted from a tool's output or a web page.
    pub untrusted: bool,
}

/// Code, quoted and indented lines, and whatever a line that ends in a colon introduces are left out.
pub fn sentences(said: &Said) -> Vec<Sentence> {
    let lines = own_lines(&said.text);
    if lines.iter().map(|line| line.chars().count()).sum::<usize>() > MAX_PROSE_CHARACTERS {
        return Vec::new();
    }
    // A short paste leaves no mark. But it seldom is a single line, and a colon usually comes before it.
    let mut untrusted = said.has_quotes || said.text.trim().contains('\n');
    let mut sentences: Vec<Sentence> = Vec::new();
    for piece in lines.iter().flat_map(|line| split(line)) {
        let text = piece.replace('’', "'").replace(char::is_control, " ");
        untrusted |= introduces_quote(&text);
        match sentences.last_mut() {
            Some(last) if completes(&last.text, &text) => {
                let gap = if last.text.ends_with(|c: char| c.is_ascii()) { " " } else { "" };
                *last = Sentence { text: format!("{}{gap}{text}", last.text), untrusted };
            }
            _ => sentences.push(Sentence { text, untrusted }),
        }
    }
    sentences
}

fn introduces_quote(text: &str) -> bool {
    let mut introduced = [": ", "："].into_iter().flat_map(|colon| text.split(colon).skip(1));
    introduced.any(|rest| !rest.starts_with("http")) && after_any(text, "remember|记住|请记住").is_none()
}

/// "Don't use npm. Use pnpm." says one thing.
fn completes(first: &str, second: &str) -> bool {
    has_any(first, "don't use|do not use|never use|不要用|不要使用|别用")
        && after_any(second, "use|用|改用|请用|要用|使用").is_some()
}

fn own_lines(text: &str) -> Vec<&str> {
    let (mut lines, mut is_code) = (Vec::new(), false);
    for line in text.trim_start_matches('\u{feff}').trim().lines() {
        if line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~") {
            is_code = !is_code;
        } else if !is_code && !line.starts_with(['>', '\t', '<']) && !line.starts_with("  ") {
            lines.push(line);
            if line.trim_end().ends_with([':', '：']) {
                break;
            }
        }
    }
    lines
}

/// It does not split what is between quotation marks or backticks.
fn split(line: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut closer) = (Vec::new(), 0, None);
    for (at, c) in line.char_indices() {
        let end = at + c.len_utf8();
        let ends_sentence = match c {
            _ if closer.is_some() => {
                closer = closer.filter(|closer| *closer != c);
                false
            }
            '"' | '`' | '“' | '「' => {
                closer = Some(if c == '“' {
                    '”'
                } else if c == '「' {
                    '」'
                } else {
                    c
                });
                false
            }
            '.' if ["e.g.", "i.e.", "etc.", "vs."].iter().any(|short| line[..end].ends_with(short)) => false,
            '.' | '!' | '?' => line[end..].starts_with(' '),
            '。' | '！' | '？' => true,
            _ => false,
        };
        if ends_sentence {
            pieces.push(line[start..end].trim());
            start = end;
        }
    }
    pieces.push(line[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

pub fn is_question(text: &str) -> bool {
    let text = text.trim_end_matches(['。', '！', '.', '!', ' ']);
    text.ends_with(['?', '？', '吗', '呢']) || has_any(text, "是不是|要不要|能不能|会不会|为什么|怎么|是否")
}

/// Whether an English word would run on across this place.
fn is_inside_word(text: &str, at: usize) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text[..at].ends_with(is_letter) && text[at..].starts_with(|c| is_letter(c) || c == '\'')
}

/// What follows the first of `phrases` that the text starts with, as whole words in any letter case. The phrases are
/// in lower case, with `|` between them.
pub fn after_any<'t>(text: &'t str, phrases: &str) -> Option<&'t str> {
    let phrase = phrases.split('|').find(|phrase| {
        text.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase))
            && !is_inside_word(text, phrase.len())
    })?;
    Some(text[phrase.len()..].trim_start())
}

/// The text from the first of `phrases` that it holds on.
pub fn from_any<'t>(text: &'t str, phrases: &str) -> Option<&'t str> {
    let lower = text.to_ascii_lowercase();
    let is_whole = |&(at, found): &(usize, &str)| !is_inside_word(text, at) && !is_inside_word(text, at + found.len());
    let (at, _) = phrases.split('|').find_map(|phrase| lower.match_indices(phrase).find(is_whole))?;
    Some(&text[at..])
}

pub fn has_any(text: &str, phrases: &str) -> bool {
    from_any(text, phrases).is_some()
}
