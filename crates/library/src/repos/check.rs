//! Whether the map agrees with itself, and with the repositories' files.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use reins_protocol::{
    EvidenceVia, MappedRepo, ReinsError, RelationKind, RelationState, RepoEvidence, RepoFinding, RepoFindingKind,
    RepoMap, Result,
};

use super::map::{self, Map};
use super::{place, survey};
use crate::edited_file::{self, one_line};

const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_QUOTE: usize = 80;

/// The map, with what is inconsistent in it. No repository's file is read.
pub fn view(map: &Map) -> RepoMap {
    let mut findings = map.findings.clone();
    let mut report = |kind, line, detail| findings.push(RepoFinding { kind, line: Some(line), detail });
    let mut folders = BTreeMap::new();
    for entry in &map.entries {
        if let Some(first) = folders.insert(place::real(&entry.value.path), &entry.value.name) {
            report(RepoFindingKind::Duplicate, entry.line, format!("{} has the folder of {first}", entry.value.name));
        }
    }
    let accepted = || map.relations.iter().filter(|entry| entry.value.state == RelationState::Accepted);
    let mut needs: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for key in accepted().map(|entry| &entry.value.key).filter(|key| key.kind == RelationKind::DependsOn) {
        needs.entry(&key.from).or_default().push(&key.to);
    }
    for entry in &map.relations {
        let key = &entry.value.key;
        for name in [&key.from, &key.to].into_iter().filter(|name| map.repository(name).is_err()) {
            report(RepoFindingKind::Dangling, entry.line, format!("{key}: there is no repository {name}"));
        }
    }
    for entry in accepted().filter(|entry| entry.value.evidence.is_empty()) {
        report(RepoFindingKind::NoEvidence, entry.line, format!("{} has no evidence", entry.value.key));
    }
    let mut reported = BTreeSet::new();
    for entry in &map.entries {
        let name = entry.value.name.as_str();
        if let Some(circle) = circle(&needs, name).filter(|_| !reported.contains(name)) {
            report(RepoFindingKind::Cycle, entry.line, format!("These depend on each other: {}", circle.join(" → ")));
            reported.extend(circle);
        }
    }
    findings.sort_by_key(|finding| finding.line);
    RepoMap {
        path: map.path.to_string_lossy().into_owned(),
        repositories: map.repositories(),
        relations: map.relations.iter().map(|entry| entry.value.clone()).collect(),
        findings,
        limits: Vec::new(),
    }
}

/// The shortest way from `start` back to it.
fn circle<'a>(needs: &BTreeMap<&'a str, Vec<&'a str>>, start: &'a str) -> Option<Vec<&'a str>> {
    let (mut ways, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(way) = ways.pop_front() {
        for next in needs.get(way.last()?).into_iter().flatten().filter(|next| seen.insert(**next)) {
            let longer = [way.as_slice(), &[*next]].concat();
            if *next == start {
                return Some(longer);
            }
            ways.push_back(longer);
        }
    }
    None
}

/// Adds where the files have drifted from the map.
pub fn verify(map: &Map, view: &mut RepoMap) {
    let survey = survey::of(map.repositories(), None);
    let mut report = |kind, line, detail| view.findings.push(RepoFinding { kind, line, detail });
    let exists = |repository: &MappedRepo| Path::new(&repository.path).is_dir();
    for entry in map.entries.iter().filter(|entry| !exists(&entry.value)) {
        let detail = format!("{}: there is no folder {}", entry.value.name, entry.value.path);
        report(RepoFindingKind::MissingFolder, Some(entry.line), detail);
    }
    for entry in map.relations.iter().filter(|entry| entry.value.state != RelationState::Rejected) {
        let key = &entry.value.key;
        let present = |name: &str| map.repository(name).ok().map(|entry| &entry.value).filter(|found| exists(found));
        let (Some(from), Some(_)) = (present(&key.from), present(&key.to)) else { continue };
        for piece in &entry.value.evidence {
            let RepoEvidence { file, line, text, via } = piece;
            let lines = match via {
                EvidenceVia::Manual => lines_quoted(from, piece),
                _ => {
                    let found = survey.relations.get(key).into_iter().flatten();
                    found
                        .filter(|now| (&now.file, &now.text, &now.via) == (file, text, via))
                        .map(|now| now.line)
                        .collect()
                }
            };
            let (kind, what) = match lines.first() {
                _ if lines.contains(line) => continue,
                Some(now) => (RepoFindingKind::EvidenceMoved, format!("is now line {now}")),
                None => (RepoFindingKind::EvidenceGone, "no longer shows it".to_owned()),
            };
            report(kind, Some(entry.line), format!("{key}: {file}:{line} {what}"));
        }
    }
    for (key, evidence) in survey.relations.iter().filter(|(key, _)| map.relation(key).is_err()) {
        if let Some(RepoEvidence { file, line, .. }) = evidence.iter().find(|piece| piece.via != EvidenceVia::Name) {
            report(RepoFindingKind::Unrecorded, None, format!("{key}: {file}:{line} shows it, and the map does not"));
        }
    }
    view.findings.extend(survey.findings);
    view.limits.extend(survey.limits);
}

/// Each line of a file of the repository, as evidence would quote it.
fn quotable(repository: &MappedRepo, file: &str) -> Result<Vec<String>, String> {
    let root = place::real(&repository.path);
    let real = dunce::canonicalize(root.join(file)).map_err(|_| "There is no such file")?;
    if !real.starts_with(&root) {
        return Err("It is a link that leads out of the repository".to_owned());
    }
    let text = edited_file::read(&real, MAX_FILE_BYTES)?.unwrap_or_default();
    Ok(text.lines().map(|line| one_line(&reins_redact::redact(line), usize::MAX)).collect())
}

/// The lines that hold the evidence's words. With no words, its line need only exist.
fn lines_quoted(repository: &MappedRepo, evidence: &RepoEvidence) -> Vec<u32> {
    let (lines, words) =
        (quotable(repository, &evidence.file).unwrap_or_default(), one_line(&evidence.text, usize::MAX));
    let holds = |(number, line): &(u32, String)| {
        if words.is_empty() { *number == evidence.line } else { line.contains(&words) }
    };
    (1..).zip(lines).filter(holds).map(|(number, _)| number).collect()
}

/// `FILE:LINE`, with the start of what that line says now.
pub fn quote(repository: &MappedRepo, given: &str) -> Result<RepoEvidence> {
    let refuse = |why: &str| {
        ReinsError::invalid(format!("{given}: {why}"))
            .hint(format!("Give FILE:LINE, with a file in {}.", repository.path))
    };
    let evidence = map::pointed_at(given).ok_or_else(|| refuse("This is not a file and a line"))?;
    let lines = quotable(repository, &evidence.file).map_err(|why| refuse(&why))?;
    let line = lines.get(evidence.line as usize - 1).filter(|line| !line.is_empty());
    let text: String =
        line.ok_or_else(|| refuse("That line is empty, or past the end"))?.chars().take(MAX_QUOTE).collect();
    Ok(RepoEvidence { text: text.trim_end().to_owned(), ..evidence })
}
