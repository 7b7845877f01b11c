//! What is wrong with memory, and putting right the part of it that needs no judgement.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use jiff::civil::Date;
use reins_protocol::MemoryFindingKind::{Broken, Circular, Duplicated, OverLimit, Secret, Stale, Unindexed};
use reins_protocol::{MemoryEntry, MemoryFinding, MemoryFindingKind, MemoryKind, MemoryState, Result};

use super::marks::Marks;
use super::search::terms;
use super::shelf::{Held, INDEX_FILE, Shelf, Splice};
use super::text::{gist, holds_secret, today};
use super::{given, index, markdown};

/// After this many days, what is about work in progress is in doubt.
const PASSING_DAYS: i32 = 30;
const LASTING_DAYS: i32 = 365;
/// Near duplicates are found pair by pair, so only among this many.
const MAX_COMPARED: usize = 200;

/// A finding about an entry, and the splice that puts it right.
type Fault<'a> = (MemoryFindingKind, &'a Held, String, Option<Splice>);

/// Also backs up the files that do not parse.
pub fn findings(shelf: &Shelf) -> Vec<MemoryFinding> {
    let mut found = of_files(shelf);
    found.extend(
        faults(shelf).into_iter().map(|(kind, held, detail, fix)| about(kind, &held.entry, detail, fix.is_some())),
    );
    found.extend(of_index(shelf));
    found
}

/// No words are lost: it removes only exact twins, and otherwise changes states and the index.
pub fn maintain(shelf: &mut Shelf) -> Result<()> {
    let mut fixed = HashSet::new();
    let fixes = faults(shelf).into_iter().filter_map(|(_, held, _, fix)| fix.filter(|_| fixed.insert(&held.entry.id)));
    let fixes: Vec<Splice> = fixes.collect();
    shelf.write(fixes)?;
    let lines = index::changes(shelf, true);
    shelf.write(lines)
}

fn about(kind: MemoryFindingKind, entry: &MemoryEntry, detail: String, fixable: bool) -> MemoryFinding {
    MemoryFinding { kind, entry: Some(entry.id.clone()), path: entry.path.clone(), detail, fixable }
}

pub fn about_file(kind: MemoryFindingKind, path: &Path, detail: String, fixable: bool) -> MemoryFinding {
    MemoryFinding { kind, entry: None, path: path.to_string_lossy().into_owned(), detail, fixable }
}

fn of_files(shelf: &Shelf) -> Vec<MemoryFinding> {
    let mut found = Vec::new();
    for (path, why) in &shelf.broken {
        let copy = shelf.back_up(path).map(|copy| format!(" A copy is in {}.", copy.display())).unwrap_or_default();
        found.push(about_file(Broken, path, format!("It is neither read nor written, since {why}.{copy}"), false));
    }
    for (sheet, line) in shelf.sheets.iter().filter_map(|sheet| Some((sheet, sheet.loose_line?))) {
        let detail = format!(
            "Line {line} is in no entry. Begin it with \"- \" to make it one, or \"> \" to keep it as a remark."
        );
        found.push(about_file(Unindexed, &sheet.file.path, detail, false));
    }
    for (kind, (most_entries, most)) in
        MemoryKind::ALL.into_iter().filter_map(|kind| Some((kind, given::limits(kind)?)))
    {
        let (entries, characters) = given::used(shelf, kind, &[]);
        let excess = match entries > most_entries {
            true => format!("{entries} entries, and threads are given {most_entries}"),
            false if characters > most => format!("{characters} characters, and threads are given {most}"),
            false => continue,
        };
        let path = shelf.folder().join(super::shelf::file_of(kind).0);
        found.push(about_file(OverLimit, &path, format!("It has {excess}."), false));
    }
    found
}

fn of_index(shelf: &Shelf) -> Vec<MemoryFinding> {
    let Some(sheet) = shelf.sheet(INDEX_FILE) else { return Vec::new() };
    let (wanted, mut listed, mut found) = (index::wanted(shelf), HashSet::new(), Vec::new());
    for pointer in shelf.pointers.iter().filter(|pointer| shelf.sheet(pointer.file).is_some()) {
        let (kind, what) = match wanted.iter().find(|held| held.entry.id == pointer.id) {
            None => (Stale, "leads to no entry that threads are given"),
            Some(_) if !listed.insert(&pointer.id) => (Duplicated, "repeats an earlier one"),
            Some(held) if index::text_for(held) != pointer.text => {
                (Stale, "differs from its entry, which is what counts")
            }
            Some(_) => continue,
        };
        found.push(about_file(kind, &sheet.file.path, format!("Line {} {what}.", pointer.line), true));
    }
    let missing = wanted.iter().filter(|held| !listed.contains(&held.entry.id));
    found.extend(missing.map(|held| about(Unindexed, &held.entry, "The index does not list it yet.".to_owned(), true)));
    let left_out = shelf.entries().filter(|entry| entry.state.is_current()).count() - given::index_of(shelf).len();
    if left_out > 0 {
        let detail =
            format!("It is full, so only a search finds the oldest entries ({left_out}). Archive what is done with.");
        found.push(about_file(Unindexed, &sheet.file.path, detail, false));
    }
    found
}

fn faults(shelf: &Shelf) -> Vec<Fault<'_>> {
    let current: Vec<&Held> = shelf.held.iter().filter(|held| held.entry.state.is_current()).collect();
    let secrets = shelf.held.iter().filter(|held| holds_secret(&held.entry.content));
    let mut faults: Vec<Fault> = secrets
        .map(|held| (Secret, held, "It seems to hold a secret, which threads are not given.".to_owned(), None))
        .collect();
    faults.extend(duplicates(shelf, &current));
    faults.extend(replacements(shelf));
    let today = today();
    faults.extend(current.iter().filter_map(|held| staleness(shelf, held, today)));
    faults
}

fn with_state(shelf: &Shelf, held: &Held, state: MemoryState) -> Splice {
    held.marked(shelf, &Marks { state, ..held.marks() })
}

fn duplicates<'a>(shelf: &Shelf, current: &[&'a Held]) -> Vec<Fault<'a>> {
    let (mut firsts, mut distinct, mut faults) = (HashMap::<String, &Held>::new(), Vec::new(), Vec::new());
    // Of twins, the one that stays is one that no erasure takes away.
    let mut current = current.to_vec();
    current.sort_by_key(|held| held.entry.automatic);
    for held in current {
        let first = *firsts.entry(gist(&held.entry.content.text)).or_insert(held);
        if first.entry.id == held.entry.id {
            distinct.push(held);
            continue;
        }
        let (own, kept) = (&held.entry.content, &first.entry.content);
        let adds_nothing = own.replaces.is_none()
            && markdown::details(own).all(|detail| markdown::details(kept).any(|other| other == detail));
        let fix = if adds_nothing { held.removal() } else { with_state(shelf, held, MemoryState::Superseded) };
        faults.push((Duplicated, held, format!("It says the same as {}.", first.entry.id), Some(fix)));
    }
    let newest = &distinct[distinct.len().saturating_sub(MAX_COMPARED)..];
    let words: Vec<BTreeSet<String>> = newest.iter().map(|held| terms(&held.entry.content.text)).collect();
    for (at, own) in words.iter().enumerate().filter(|(_, own)| own.len() >= 4) {
        let is_near = |other: &BTreeSet<String>| {
            let shared = own.intersection(other).count();
            shared * 5 >= (own.len() + other.len() - shared) * 4
        };
        if let Some(other) = words[..at].iter().position(is_near) {
            faults.push((
                Duplicated,
                newest[at],
                format!("It has nearly the words of {}.", newest[other].entry.id),
                None,
            ));
        }
    }
    faults
}

fn replacements(shelf: &Shelf) -> Vec<Fault<'_>> {
    let by_id: HashMap<&str, &Held> = shelf.held.iter().map(|held| (held.entry.id.as_str(), held)).collect();
    let replaced = |held: &Held| by_id.get(held.entry.content.replaces.as_deref()?).copied();
    let (mut seen, mut circling, mut faults) = (HashSet::new(), HashSet::new(), Vec::new());
    for start in &shelf.held {
        let (mut chain, mut next): (Vec<&str>, _) = (Vec::new(), Some(start));
        while let Some(held) = next.filter(|held| seen.insert(held.entry.id.as_str())) {
            chain.push(&held.entry.id);
            next = replaced(held);
        }
        if let Some((held, at)) = next.and_then(|held| Some((held, chain.iter().position(|id| *id == held.entry.id)?)))
        {
            let detail = format!("These replace each other in a circle: {} → {}.", chain[at..].join(" → "), chain[at]);
            faults.push((Circular, held, detail, None));
            circling.extend(chain[at..].iter().copied());
        }
    }
    for held in
        shelf.held.iter().filter(|held| held.entry.state.is_current() && !circling.contains(held.entry.id.as_str()))
    {
        if let Some(old) = replaced(held).filter(|old| old.entry.state.is_current()) {
            let fix = with_state(shelf, old, MemoryState::Superseded);
            faults.push((Stale, old, format!("{} replaces it.", held.entry.id), Some(fix)));
        }
    }
    faults
}

fn staleness<'a>(shelf: &Shelf, held: &'a Held, today: Date) -> Option<Fault<'a>> {
    let MemoryEntry { content, state, date, automatic, .. } = &held.entry;
    if let Some(project) = shelf.project.as_ref().filter(|_| content.kind == MemoryKind::Link) {
        let file = content.text.split('#').next().unwrap_or_default();
        let is_path =
            file.contains('/') && !file.contains([':', ' ', '\n', '~', '(']) && !file.split('/').next()?.contains('.');
        if is_path && !project.checkout().join(file).exists() {
            return Some((Stale, held, "The file that it names is gone.".to_owned(), None));
        }
    }
    let is_passing = *state == MemoryState::Blocked
        || matches!(content.kind, MemoryKind::Working | MemoryKind::Episode | MemoryKind::Evidence);
    let days = today.since(date.as_deref()?.parse::<Date>().ok()?).ok()?.get_days();
    (days > if is_passing { PASSING_DAYS } else { LASTING_DAYS }).then(|| {
        let fix = automatic.then(|| with_state(shelf, held, MemoryState::Archived));
        (Stale, held, format!("It is {days} days old. Set its state again to confirm it, or archive it."), fix)
    })
}
