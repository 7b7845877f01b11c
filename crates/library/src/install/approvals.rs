//! Our tables in the TOML file where a harness records which hooks may run.
//!
//! Each is marked by itself: the harness adds tables to this file, and would put them inside a block.

use std::collections::BTreeMap;
use std::ops::Range;

use reins_harness::native::Approval;
use serde_json::Value;

use super::form::{Parsed, Part, utf8};
use super::lines::{self, lines};

const MARK: &str = "] # reins memory hook";
const MAX_TABLES: usize = 64;

/// Hashes by key.
pub type Hashes = BTreeMap<String, String>;

pub fn part(hashes: &Hashes) -> Option<Part> {
    (!hashes.is_empty()).then(|| Part::new(serde_json::to_string(hashes).unwrap_or_default()))
}

/// The file's settings, and apart from them its approvals.
fn parse(text: &str) -> Parsed<(Value, Hashes)> {
    let mut root: Value = toml_edit::de::from_str(text).map_err(|error| {
        let before = error.span().map_or(0, |span| span.start);
        format!("line {}", reins_protocol::line_at(text, before))
    })?;
    let [outer, inner] = Approval::TABLE;
    let tables = root.get_mut(outer).and_then(Value::as_object_mut).and_then(|hooks| hooks.remove(inner));
    if let Some(settings) = root.as_object_mut() {
        settings.retain(|key, value| key != outer || value.as_object().is_none_or(|table| !table.is_empty()));
    }
    let hash =
        |(key, table): (&String, &Value)| (key.clone(), table[Approval::FIELD].as_str().unwrap_or("").to_owned());
    Ok((root, tables.iter().filter_map(Value::as_object).flatten().map(hash).collect()))
}

/// The approvals that are not ours.
pub fn theirs(text: &str) -> Parsed<Hashes> {
    Ok(parse(utf8(&put(text, None)?)?)?.1)
}

pub fn find(text: &str) -> Parsed<Option<Part>> {
    let (mut all, theirs) = (parse(text)?.1, theirs(text)?);
    all.retain(|key, _| !theirs.contains_key(key));
    Ok(part(&all))
}

pub fn put(text: &str, part: Option<&Part>) -> Parsed<Vec<u8>> {
    let settings = parse(text)?.0;
    let mut changed = text.as_bytes().to_vec();
    for place in ours(text.as_bytes()).into_iter().take(MAX_TABLES).rev() {
        changed = lines::remove(&changed, place);
    }
    let hashes: Hashes = part.and_then(|part| serde_json::from_str(&part.text).ok()).unwrap_or_default();
    for (key, hash) in hashes {
        let (table, key, hash) = (Approval::TABLE.join("."), Value::from(key), Value::from(hash));
        changed =
            lines::append(&changed, |joint| format!("[{table}.{key}{MARK}{joint}\n{} = {hash}\n", Approval::FIELD));
    }
    match parse(utf8(&changed)?) {
        Ok((after, _)) if after == settings => Ok(changed),
        _ => Err(format!("`{}` is written in a way that Reins cannot change safely", Approval::TABLE.join("."))),
    }
}

fn ours(text: &[u8]) -> Vec<Range<usize>> {
    let (start, lines) = (format!("[{}.", Approval::TABLE.join(".")), lines(text));
    let is_field = |line: &[u8]| [Approval::FIELD, Approval::SWITCH].iter().any(|key| line.starts_with(key.as_bytes()));
    let mut found = Vec::new();
    for (index, (header, line)) in lines.iter().enumerate() {
        if line.starts_with(start.as_bytes()) && String::from_utf8_lossy(line).contains(MARK) {
            let last = lines[index + 1..].iter().take_while(|(_, line)| is_field(line)).last();
            found.push(header.start..last.map_or(header.end, |(place, _)| place.end));
        }
    }
    found
}
