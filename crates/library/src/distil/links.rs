//! Links that the user gives as something to read, with the user's words for why and when.

use reins_protocol::{MemoryDraft, MemoryKind};

use super::Lesson;
use super::prose::{Sentence, from_any, has_any, is_question};

const MAX_CHARACTERS: usize = 300;
const READING: &str = "docs|documentation|documented|spec|specification|guide|guidelines|reference|runbook|handbook|\
    manual|wiki|conventions|design doc|文档|规范|指南|手册|参考|设计稿";
/// The link is then what is being worked on.
const TROUBLE: &str = "broken|404|500|dead|typo|fails|failed|error|fix|replace|add|remove|change|update|translate|\
    summarise|summarize|scrape|download|打不开|报错|失效|错别字|修复|替换|添加|加上|删除|改成|更新|翻译|总结|下载";
const SHORT_LIVED: [&str; 7] =
    ["/issues/", "/pull/", "/merge_requests/", "/commit/", "/actions/runs/", "/pipelines/", "/compare/"];

pub fn find(sentences: &[Sentence]) -> Vec<Lesson> {
    sentences.iter().filter_map(lesson).collect()
}

fn lesson(Sentence { text, untrusted }: &Sentence) -> Option<Lesson> {
    let start = ["https://", "http://"].iter().filter_map(|scheme| text.find(scheme)).min()?;
    let (before, rest) = text.split_at(start);
    let length =
        rest.find(|c: char| c.is_whitespace() || "<>\"`，。；：！？（）、“”".contains(c)).unwrap_or(rest.len());
    let mut url = rest[..length].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'']);
    if !url.contains('(') {
        url = url.trim_end_matches(')');
    }
    let after = &rest[url.len()..];
    let when = [after, before].into_iter().find_map(when_in).map(str::to_owned);
    // "Before you change the API" is no trouble with the link.
    let words = format!("{before} {after}").replace(when.as_deref().unwrap_or_default(), "");
    let is_reading = has_any(&words, READING) && !has_any(&words, TROUBLE) && !is_question(text);
    if !is_reading || after.contains("://") || !lasts(url) || text.chars().count() > MAX_CHARACTERS {
        return None;
    }
    let why = Some(format!("{before}…{after}"));
    let content = MemoryDraft { why, when, ..MemoryDraft::new(MemoryKind::Link, url) };
    Some(Lesson { content, untrusted: *untrusted })
}

fn when_in(words: &str) -> Option<&str> {
    words.split([',', ';', '，', '；', '。']).map(|clause| clause.trim().trim_end_matches('.')).find_map(|clause| {
        let chinese = || ["之前", "的时候"].iter().find_map(|end| Some(&clause[..clause.find(end)? + end.len()]));
        from_any(clause, "whenever|when|before").or_else(chinese)
    })
}

/// Not on this machine, not signed, and not about one change.
fn lasts(url: &str) -> bool {
    let host = url.split(['/', '?', '#']).nth(2).unwrap_or_default();
    let name = host.split(':').next().unwrap_or_default().to_ascii_lowercase();
    let is_named = name.contains('.') && name.contains(|c: char| c.is_alphabetic()) && !name.ends_with(".localhost");
    let query = url.split_once('?').map_or("", |(_, query)| query).to_ascii_lowercase();
    let is_signed = host.contains('@') || ["token", "sig", "key=", "auth"].iter().any(|word| query.contains(word));
    is_named && !is_signed && !SHORT_LIVED.iter().any(|part| url.contains(part))
}
