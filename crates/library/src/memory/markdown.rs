//! The format. Each bullet at the top level is an entry, and its place in the text is kept, so that a change
//! touches nothing else.

use std::ops::Range;

use reins_protocol::{MemoryDraft, MemoryKind};

use super::marks::Marks;

const COMMENT: &str = "<!--";
/// How an entry's own text holds the start of a comment.
pub const ESCAPED_COMMENT: &str = "<\\!--";

#[derive(Clone, Debug, Default)]
pub struct Bullet {
    /// Whole lines, with the last one's ending.
    pub range: Range<usize>,
    pub line: u32,
    /// Its marker, with the spaces around it.
    pub lead: String,
    pub content: MemoryDraft,
    pub marks: Marks,
    /// Where its marks are written.
    pub comment: Option<Range<usize>>,
}

#[derive(Default)]
pub struct Parsed {
    pub bullets: Vec<Bullet>,
    /// The first line of plain text that is in no entry.
    pub loose_line: Option<u32>,
}

struct Line<'a> {
    start: usize,
    /// After its ending.
    end: usize,
    number: u32,
    text: &'a str,
}

/// The error names the line, and what is wrong there.
pub fn parse(text: &str, kind: MemoryKind) -> Result<Parsed, String> {
    let lines = lines_of(text);
    if let Some(line) = lines.iter().find(|line| line.text.starts_with("<<<<<<< ") || line.text.starts_with(">>>>>>> "))
    {
        return Err(format!("line {} has a merge conflict's marker", line.number));
    }
    let (mut parsed, mut at) = (Parsed::default(), front_matter_lines(&lines));
    while let Some(line) = lines.get(at) {
        let trimmed = line.text.trim_start();
        let never_closed = |what| format!("the {what} on line {} is never closed", line.number);
        if let Some(fence) = ["```", "~~~"].into_iter().find(|fence| opens_block(trimmed, fence)) {
            let closing = lines[at + 1..].iter().position(|line| line.text.trim_start().starts_with(fence));
            at += closing.ok_or_else(|| never_closed("code block"))? + 2;
        } else if trimmed.starts_with(COMMENT) {
            at +=
                lines[at..].iter().position(|line| line.text.contains("-->")).ok_or_else(|| never_closed("comment"))?
                    + 1;
        } else if let Some(lead) = lead_of(line.text) {
            let own = &lines[at..at + extent(&lines[at..])];
            let bullet = read_bullet(own, lead, kind)?;
            // An empty bullet, or a rule such as `- - -`.
            if !bullet.content.text.chars().all(|c| c.is_whitespace() || matches!(c, '-' | '*')) {
                parsed.bullets.push(bullet);
            }
            at += own.len();
        } else {
            let is_underlined =
                lines.get(at + 1).is_some_and(|next| next.text.starts_with(['=', '-']) && !is_prose(next.text));
            if is_prose(trimmed) && !is_underlined {
                parsed.loose_line.get_or_insert(line.number);
            }
            at += 1;
        }
    }
    Ok(parsed)
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let stop = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let end = (stop + if text[stop..].starts_with("\r\n") { 2 } else { 1 }).min(text.len());
        lines.push(Line { start, end, number: lines.len() as u32 + 1, text: &text[start..stop] });
        start = end;
    }
    lines
}

/// Editors of notes put it there, and its lists are no entries.
fn front_matter_lines(lines: &[Line]) -> usize {
    let is_rule = |line: &Line| line.text.trim_end() == "---";
    match lines {
        [first, second, rest @ ..] if is_rule(first) && second.text.contains(':') && lead_of(second.text).is_none() => {
            rest.iter().position(is_rule).map_or(0, |closing| closing + 3)
        }
        _ => 0,
    }
}

fn opens_block(line: &str, fence: &str) -> bool {
    line.starts_with(fence) && !line.trim_start_matches(['`', '~']).contains(fence)
}

fn is_prose(line: &str) -> bool {
    let line = line.trim_start();
    line.contains(char::is_alphanumeric) && !line.starts_with(['#', '>', '<', '`', '~'])
}

/// The marker that makes a line a bullet.
pub fn lead_of(line: &str) -> Option<&str> {
    let marked = line.trim_start();
    let after_number = marked.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match marked.len() - after_number.len() {
        0 => marked.strip_prefix(['-', '*', '+', '•', '－'])?,
        1..=3 => after_number.strip_prefix(['.', ')', '、'])?,
        _ => return None,
    };
    // Chinese is typed with no space after the marker.
    let is_chinese = !marked.starts_with('*') && rest.starts_with(|c: char| !c.is_ascii() && c.is_alphabetic());
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || is_chinese)
        .then(|| &line[..line.len() - rest.trim_start().len()])
}

fn width(c: char) -> usize {
    match c {
        '\t' => 4,
        '\u{3000}' => 2,
        _ => 1,
    }
}

fn indent_of(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(width).sum()
}

/// The spaces that put a line under a bullet's text.
pub fn indent_under(lead: &str) -> String {
    " ".repeat(lead.chars().map(width).sum::<usize>().max(indent_of(lead) + 2))
}

/// How many lines belong to the bullet that begins them.
fn extent(lines: &[Line]) -> usize {
    let (own_indent, mut count, mut has_comment) = (indent_of(lines[0].text), 1, lines[0].text.contains(COMMENT));
    for (at, line) in lines.iter().enumerate().skip(1).filter(|(_, line)| !line.text.trim().is_empty()) {
        let runs_on = at == count && !has_comment && lead_of(line.text).is_none();
        let is_wrapped = runs_on && (is_prose(line.text) || Marks::comment_in(line.text).is_some());
        if indent_of(line.text) < own_indent + 2 && !is_wrapped {
            break;
        }
        has_comment |= line.text.contains(COMMENT);
        count = at + 1;
    }
    count
}

fn read_bullet(lines: &[Line], lead: &str, kind: MemoryKind) -> Result<Bullet, String> {
    let (first, last) = (&lines[0], &lines[lines.len() - 1]);
    let mut bullet =
        Bullet { range: first.start..last.end, line: first.number, lead: lead.to_owned(), ..Bullet::default() };
    let (indent, mut texts, mut content) = (indent_under(lead).len(), Vec::new(), MemoryDraft::new(kind, ""));
    for (at, line) in lines.iter().enumerate() {
        let mut text = line.text.to_owned();
        if let Some(start) = Marks::comment_in(line.text).filter(|_| bullet.comment.is_none()) {
            let (marks, length) =
                Marks::read(&line.text[start..]).map_err(|why| format!("line {} {why}", line.number))?;
            (bullet.marks, bullet.comment) = (marks, Some(line.start + start..line.start + start + length));
            text.replace_range(start..start + length, "");
            if at > 0 && text.trim().is_empty() {
                continue;
            }
        }
        let text = if at == 0 { text.get(lead.len()..).unwrap_or_default() } else { dedented(&text, indent) };
        let text = text.trim_end().replace(ESCAPED_COMMENT, COMMENT);
        match detail_in(&text).filter(|_| at > 0).map(|(name, value)| (detail_mut(&mut content, name), value)) {
            Some((slot, value)) if slot.is_none() => *slot = Some(value.to_owned()),
            _ => texts
                .push(text.strip_prefix('\\').filter(|rest| at > 0 && needs_escape(rest)).unwrap_or(&text).to_owned()),
        }
    }
    content.text = texts.join("\n").trim().to_owned();
    bullet.content = content;
    Ok(bullet)
}

fn dedented(line: &str, indent: usize) -> &str {
    let mut left = indent;
    line.trim_start_matches(|c: char| {
        let goes = left > 0 && c.is_whitespace();
        left = left.saturating_sub(width(c));
        goes
    })
}

const DETAILS: [&str; 4] = ["why", "when", "handoff", "replaces"];

/// A line such as `- why: it is slow`.
fn detail_in(line: &str) -> Option<(&'static str, &str)> {
    let (name, value) = line[lead_of(line)?.len()..].split_once([':', '：'])?;
    let name = DETAILS.into_iter().find(|detail| detail.eq_ignore_ascii_case(name.trim()))?;
    Some((name, value.trim())).filter(|(_, value)| !value.is_empty())
}

fn needs_escape(line: &str) -> bool {
    detail_in(line.trim_start_matches('\\')).is_some()
}

fn detail_mut<'a>(content: &'a mut MemoryDraft, name: &str) -> &'a mut Option<String> {
    match name {
        "why" => &mut content.why,
        "when" => &mut content.when,
        "handoff" => &mut content.handoff,
        _ => &mut content.replaces,
    }
}

/// The details that say something, by name.
pub fn details(content: &MemoryDraft) -> impl Iterator<Item = (&'static str, &str)> {
    let values = [&content.why, &content.when, &content.handoff];
    DETAILS.into_iter().zip(values).filter_map(|(name, value)| Some((name, value.as_deref()?)))
}

/// Lines that end in `\n`. No text can pass for a detail, for marks or for another entry.
pub fn render(lead: &str, content: &MemoryDraft, marks: Option<&Marks>) -> String {
    let lead = format!("{} ", lead.trim_end());
    let (indent, mut lines) = (indent_under(&lead), content.text.lines());
    let mut rendered = format!("{lead}{}\n", lines.next().unwrap_or_default());
    for line in lines {
        let escape = if needs_escape(line) { "\\" } else { "" };
        rendered += format!("{indent}{escape}{line}").trim_end();
        rendered.push('\n');
    }
    for (name, value) in details(content).chain(content.replaces.as_deref().map(|id| ("replaces", id))) {
        rendered += &format!("{indent}- {name}: {value}\n");
    }
    let rendered = rendered.replace(COMMENT, ESCAPED_COMMENT);
    match marks {
        Some(marks) => format!("{rendered}{indent}{marks}\n"),
        None => rendered,
    }
}
