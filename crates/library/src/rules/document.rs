//! A document's file: Markdown, after an optional front matter that says when to read it.

use reins_protocol::{RuleDocument, RuleSource, TaskMode, unquoted};

use super::words;
use crate::edited_file::{one_line, with_lf};

const FENCE: &str = "---";
const MAX_WHEN: usize = 160;
const MAX_KEYWORDS: usize = 100;
const MAX_KEYWORD: usize = 60;
const MAX_IGNORED: usize = 10;

pub fn name_of(given: &str) -> String {
    let name = one_line(given, 200).to_lowercase().replace('\\', "/");
    name.strip_suffix(".md").unwrap_or(&name).trim().to_owned()
}

/// Rules that every thread is given. All of the text is theirs.
pub fn standing(name: &str, source: RuleSource, text: &str) -> RuleDocument {
    RuleDocument {
        name: name.to_owned(),
        source,
        path: None,
        when: String::new(),
        keywords: Vec::new(),
        modes: Vec::new(),
        text: text.to_owned(),
        body: reins_process::plain_text(text).trim().to_owned(),
        overrides: false,
        ignored: Vec::new(),
        problem: None,
    }
}

/// Any text is a document. Front matter that was written for another tool is passed over, key by key.
pub fn parse(name: &str, source: RuleSource, text: &str) -> RuleDocument {
    let mut document = standing(name, source, &with_lf(text));
    let plain = document.body.clone();
    let lines: Vec<_> = plain.lines().collect();
    let Some((_, rest)) = lines.split_first().filter(|(first, _)| first.trim() == FENCE) else { return document };
    let end = rest.iter().position(|line| line.trim() == FENCE);
    let Some((end, entries)) = end.and_then(|end| Some((end, entries(&rest[..end])?))) else {
        document.ignored.push(FENCE.to_owned());
        return document;
    };
    document.body = rest[end + 1..].join("\n").trim().to_owned();
    for (key, value) in entries {
        match key.as_str() {
            "when" | "description" => document.when = one_line(unquoted(&value), MAX_WHEN),
            "keywords" | "keyword" | "tags" => document.keywords.extend(items(&value)),
            "modes" | "mode" => {
                for item in items(&value).flat_map(|item| item.split(' ').map(str::to_owned).collect::<Vec<_>>()) {
                    match TaskMode::named(&item) {
                        Some(mode) => document.modes.push(mode),
                        None => document.ignored.push(format!("{key}: {item}")),
                    }
                }
            }
            _ => document.ignored.push(one_line(&key, MAX_KEYWORD)),
        }
    }
    if document.keywords.len() > MAX_KEYWORDS {
        document.keywords.truncate(MAX_KEYWORDS);
        document.ignored.insert(0, format!("keywords after the first {MAX_KEYWORDS}"));
    }
    document.ignored.truncate(MAX_IGNORED);
    document
}

/// Keys in lower case, each with its value and the lines that continue it. None if the lines are only prose between
/// two rules.
fn entries(lines: &[&str]) -> Option<Vec<(String, String)>> {
    let indent = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
    let lines = lines.iter().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let (mut entries, mut margin) = (Vec::<(String, String)>::new(), None);
    for line in lines {
        let is_key = indent(line) <= *margin.get_or_insert(indent(line)) && !line.trim().starts_with('-');
        match line.split_once([':', '：']).filter(|_| is_key) {
            Some((key, value)) => {
                let is_block = matches!(value.trim(), ">" | ">-" | "|" | "|-");
                entries.push((key.trim().to_lowercase(), if is_block { String::new() } else { value.to_owned() }));
            }
            None => entries.last_mut()?.1.extend(["\n", line.trim()]),
        }
    }
    Some(entries)
}

/// Of `a, b`, of `[a, b]`, or of lines that begin with `-`.
fn items(value: &str) -> impl Iterator<Item = String> {
    let lines = value.lines().map(|line| line.split(" #").next().unwrap_or(line));
    let parts = lines.flat_map(|line| line.split([',', '，', '、', ';', '；', '[', ']']));
    let bare =
        |part: &str| one_line(part.trim_matches(|c: char| c.is_whitespace() || "-\"'“”‘’".contains(c)), MAX_KEYWORD);
    parts.map(move |part| bare(part).to_lowercase()).filter(|item| !item.is_empty())
}

/// The user's text for a built-in document is found as that was, unless it says otherwise.
pub fn inherit(own: &mut RuleDocument, built_in: RuleDocument) {
    own.overrides = true;
    if own.when.is_empty() {
        own.when = built_in.when;
    }
    if own.keywords.is_empty() {
        own.keywords = built_in.keywords;
    }
    if own.modes.is_empty() {
        own.modes = built_in.modes;
    }
}

/// Fills in what the front matter left out, from the first line and the name.
pub fn describe(document: &mut RuleDocument) {
    if document.when.is_empty() {
        let first = document.body.lines().find(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
        document.when = one_line(first.trim_start_matches(['#', ' ']), MAX_WHEN);
    }
    if document.keywords.is_empty() {
        let name = document.name.rsplit('/').next().unwrap_or_default();
        document.keywords = words::telling(&format!("{name}, {}", document.when));
    }
}
