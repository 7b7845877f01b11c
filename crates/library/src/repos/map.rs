//! Reads the map's file. A faulty entry is reported and passed over, and the rest still count.

use std::path::{Component, Path, PathBuf};

use reins_protocol::{
    ErrorCode, EvidenceVia, MappedRepo, ReinsError, RelationKey, RelationKind, RelationState, RepoEvidence,
    RepoFinding, RepoFindingKind, RepoRelation, Result,
};

use super::place;
use super::tree::Node;
use crate::edited_file::{self, one_line};

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_REPOSITORIES: usize = 200;
const MAX_NAME: usize = 64;
const MAX_PURPOSE: usize = 200;

#[derive(Default)]
pub struct Map {
    pub path: PathBuf,
    pub text: String,
    pub entries: Vec<Entry<MappedRepo>>,
    pub relations: Vec<Entry<RepoRelation>>,
    /// The folders that discovery leaves out.
    pub ignored: Vec<PathBuf>,
    pub findings: Vec<RepoFinding>,
}

pub struct Entry<T> {
    pub value: T,
    /// Among the file's tables of its kind, the faulty ones included.
    pub index: usize,
    pub line: u32,
}

impl Map {
    pub fn read(path: &Path) -> Self {
        match edited_file::read(path, MAX_BYTES) {
            Ok(text) => Self::parse(path, text.unwrap_or_default()),
            Err(detail) => {
                let findings = vec![RepoFinding { kind: RepoFindingKind::Broken, line: None, detail }];
                Self { path: path.to_owned(), findings, ..Self::default() }
            }
        }
    }

    pub fn parse(path: &Path, text: String) -> Self {
        let root = Node::from_toml(&text);
        let mut map = Self { path: path.to_owned(), text, ..Self::default() };
        match root {
            Ok(root) => map.fill(&root),
            Err(mistake) => {
                map.findings.push(RepoFinding {
                    kind: RepoFindingKind::Broken,
                    line: mistake.line,
                    detail: mistake.message,
                });
            }
        }
        map
    }

    fn fill(&mut self, root: &Node) {
        for (key, shape) in
            [("repository", "[[repository]]"), ("relation", "[[relation]]"), ("ignore", "ignore = [\"PATH\"]")]
        {
            let node = root.get(key);
            let is_misplaced = |item: &Node| item.text().is_some() != (key == "ignore");
            if node.exists() && node.list().is_none_or(|items| items.iter().any(is_misplaced)) {
                return self.report(RepoFindingKind::Broken, node.line, format!("`{key}` must be written as {shape}"));
            }
        }
        self.known_keys(root, &["repository", "relation", "ignore"]);
        self.ignored = root.get("ignore").texts().map(|(path, _)| place::expanded(path)).collect();
        for (index, node) in root.get("repository").items().iter().enumerate() {
            self.known_keys(node, &["name", "path", "purpose"]);
            match repository(node) {
                Err(why) => self.report(RepoFindingKind::Malformed, node.line, why),
                Ok(_) if self.entries.len() >= MAX_REPOSITORIES => {
                    let why = format!("Only the first {MAX_REPOSITORIES} repositories are read");
                    self.report(RepoFindingKind::Malformed, node.line, why);
                    break;
                }
                Ok(value) if self.repository(&value.name).is_ok() => {
                    self.report(RepoFindingKind::Duplicate, node.line, format!("{} is named twice", value.name));
                }
                Ok(value) => self.entries.push(Entry { value, index, line: node.line }),
            }
        }
        for (index, node) in root.get("relation").items().iter().enumerate() {
            self.known_keys(node, &["from", "kind", "to", "state", "evidence"]);
            match relation(node) {
                Err(why) => self.report(RepoFindingKind::Malformed, node.line, why),
                Ok(value) if self.relations.iter().any(|known| known.value.key == value.key) => {
                    self.report(RepoFindingKind::Duplicate, node.line, format!("{} is there twice", value.key));
                }
                Ok(value) => self.relations.push(Entry { value, index, line: node.line }),
            }
        }
    }

    fn known_keys(&mut self, table: &Node, known: &[&str]) {
        for (key, node) in table.entries() {
            if !known.iter().any(|known| std::ptr::eq(table.get(known), node)) {
                let why = format!(
                    "`{}` is passed over. The keys here are {}, once each",
                    one_line(key, 40),
                    known.join(", ")
                );
                self.report(RepoFindingKind::Malformed, node.line, why);
            }
        }
    }

    fn report(&mut self, kind: RepoFindingKind, line: u32, detail: String) {
        self.findings.push(RepoFinding { kind, line: Some(line), detail });
    }

    pub fn repositories(&self) -> Vec<MappedRepo> {
        self.entries.iter().map(|entry| entry.value.clone()).collect()
    }

    pub fn repository(&self, name: &str) -> Result<&Entry<MappedRepo>> {
        let name = one_line(name, 2 * MAX_NAME).to_lowercase();
        self.entries.iter().find(|entry| entry.value.name == name).ok_or_else(|| absent(format!("repository {name}")))
    }

    pub fn relation(&self, key: &RelationKey) -> Result<&Entry<RepoRelation>> {
        let key = RelationKey { from: key.from.to_lowercase(), kind: key.kind, to: key.to.to_lowercase() };
        self.relations.iter().find(|entry| entry.value.key == key).ok_or_else(|| absent(format!("relation `{key}`")))
    }
}

fn absent(what: String) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("The map has no {what}")).hint("`reins repos list` shows the map.")
}

pub fn name(given: &str) -> Result<String, String> {
    let name = one_line(given, 2 * MAX_NAME).to_lowercase();
    let is_name = (1..=MAX_NAME).contains(&name.chars().count()) && name.chars().all(suits_a_name);
    is_name
        .then_some(name)
        .ok_or_else(|| format!("A name has 1 to {MAX_NAME} letters, digits, spaces, `-`, `_` or `.`"))
}

/// macOS spells an accent as a mark after its letter.
fn suits_a_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, ' ' | '-' | '_' | '.' | '\u{300}'..='\u{36F}' | '\u{3099}' | '\u{309A}')
}

/// The folder's own name, with a number if that is taken.
pub fn free_name(folder: &Path, known: &[MappedRepo]) -> String {
    let own = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let own: String = own.chars().map(|c| if suits_a_name(c) { c } else { '-' }).take(MAX_NAME - 4).collect();
    let own = name(&own).unwrap_or_else(|_| "repository".to_owned());
    let mut names = [own.clone()].into_iter().chain((2..).map(|number| format!("{own}-{number}")));
    names.find(|name| known.iter().all(|known| known.name != *name)).unwrap_or_default()
}

pub fn purpose(given: &str) -> String {
    one_line(&reins_redact::redact(given), MAX_PURPOSE)
}

fn required<'a>(node: &'a Node, key: &str) -> Result<&'a str, String> {
    node.get(key).text().ok_or_else(|| format!("This entry needs `{key} = \"…\"`"))
}

fn repository(node: &Node) -> Result<MappedRepo, String> {
    let path = place::expanded(required(node, "path")?);
    if !path.is_absolute() {
        return Err("`path` must be absolute, or begin with `~/`".to_owned());
    }
    Ok(MappedRepo {
        name: name(required(node, "name")?)?,
        path: path.to_string_lossy().into_owned(),
        purpose: purpose(node.get("purpose").text().unwrap_or_default()),
    })
}

fn relation(node: &Node) -> Result<RepoRelation, String> {
    let kind = RelationKind::named(required(node, "kind")?)
        .ok_or_else(|| format!("`kind` must be one of {}", RelationKind::ALL.map(RelationKind::name).join(", ")))?;
    let key = RelationKey { from: name(required(node, "from")?)?, kind, to: name(required(node, "to")?)? };
    if key.from == key.to {
        return Err(format!("{} is related to itself", key.from));
    }
    let state = if node.get("state").exists() { required(node, "state")? } else { "accepted" };
    let state = RelationState::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(state));
    let given = node.get("evidence");
    let given = given.list().unwrap_or(if given.exists() { std::slice::from_ref(given) } else { &[] });
    let evidence: Option<_> = given.iter().map(evidence).collect();
    Ok(RepoRelation {
        key,
        state: state.ok_or("`state` must be accepted, proposed or rejected")?,
        evidence: evidence
            .ok_or("Evidence is \"FILE:LINE\" or { file, line, via, text }, with a file inside `from`")?,
    })
}

fn evidence(node: &Node) -> Option<RepoEvidence> {
    if let Some(text) = node.text() {
        return pointed_at(text);
    }
    let via = if node.get("via").exists() { via(node.get("via").text()?)? } else { EvidenceVia::Manual };
    let place = pointed_at(&format!("{}:{}", node.get("file").text()?, node.get("line").number()?))?;
    Some(RepoEvidence { via, text: node.get("text").text().unwrap_or_default().to_owned(), ..place })
}

pub fn via(name: &str) -> Option<EvidenceVia> {
    EvidenceVia::ALL.into_iter().find(|via| via.name().eq_ignore_ascii_case(name.trim()))
}

/// From `FILE:LINE`.
pub fn pointed_at(text: &str) -> Option<RepoEvidence> {
    let (file, line) = text.rsplit_once([':', '：'])?;
    let file = file.trim().replace('\\', "/").trim_start_matches("./").to_owned();
    let is_inside = !file.is_empty() && Path::new(&file).components().all(|part| matches!(part, Component::Normal(_)));
    let line = line.trim().parse().ok().filter(|line| is_inside && *line > 0)?;
    Some(RepoEvidence { file, line, via: EvidenceVia::Manual, text: String::new() })
}
