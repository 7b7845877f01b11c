//! The map of the user's repositories: what each is for, and typed relations with their evidence.
//!
//! It is one TOML file, which the user may edit. Discovery reads manifests and runs nothing. It adds to the map and
//! never removes from it, and what it only guesses waits as a proposal.

mod check;
mod edit;
mod manifests;
mod map;
mod neighbours;
mod place;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use std::path::{Path, PathBuf};

use reins_protocol::{
    ErrorCode, EvidenceVia, MappedRepo, ReinsError, RelationKey, RelationState, RepoChange, RepoEvidence,
    RepoFindingKind, RepoMap, Result, ScanLimit,
};

use self::edit::Editor;
use self::map::{MAX_BYTES, MAX_REPOSITORIES, Map};
pub use self::neighbours::for_thread;
use crate::edited_file;

const MAX_EVIDENCE: usize = 5;

fn file(home: &Path) -> PathBuf {
    home.join("repositories.toml")
}

/// The map with what is inconsistent in it and, with `verify`, where the repositories' files differ from it.
pub fn read(home: &Path, verify: bool) -> RepoMap {
    let map = Map::read(&file(home));
    let mut view = check::view(&map);
    if verify {
        check::verify(&map, &mut view);
    }
    view
}

/// Gives the map as it then is. `projects` are the folders that a discovery with none of its own begins from.
pub fn change(home: &Path, change: RepoChange, projects: &[PathBuf]) -> Result<RepoMap> {
    let (path, _lock) = (file(home), edited_file::lock(home, "repositories")?);
    let map = Map::read(&path);
    if let Some(broken) = map.findings.iter().find(|finding| finding.kind == RepoFindingKind::Broken) {
        let line = broken.line.map(|line| format!(", line {line}")).unwrap_or_default();
        return Err(ReinsError::invalid(format!("{}{line}: {}", path.display(), broken.detail))
            .hint("Correct the file. Reins has not changed it."));
    }
    let mut editor = Editor::new(&map.text)?;
    let is_dry = matches!(change, RepoChange::Discover { dry_run: true, .. });
    let mut survey = survey::Survey::default();
    match change {
        RepoChange::Discover { folders, .. } => survey = discover(&map, &mut editor, &folders, projects)?,
        RepoChange::Add { path, name, purpose } => add(&map, &mut editor, &path, name, purpose)?,
        RepoChange::Describe { name, purpose } => {
            editor.describe(map.repository(&name)?.index, &map::purpose(&purpose))
        }
        RepoChange::Remove { name } => {
            let entry = map.repository(&name)?;
            let involves = |key: &RelationKey| key.from == entry.value.name || key.to == entry.value.name;
            // From the end, so that the others keep their places.
            for relation in map.relations.iter().rev().filter(|relation| involves(&relation.value.key)) {
                editor.remove_relation(relation.index);
            }
            editor.remove_repository(entry.index);
            editor.ignore(&entry.value.path, true);
        }
        RepoChange::Relate { key, evidence } => relate(&map, &mut editor, key, evidence.as_deref())?,
        RepoChange::Decide { key, state } => editor.decide(map.relation(&key)?.index, state),
        RepoChange::Unrelate { key } => editor.remove_relation(map.relation(&key)?.index),
    }
    let text = editor.text();
    let mut view = check::view(&Map::parse(&path, text.clone()));
    if let Some(broken) = view.findings.iter().find(|finding| finding.kind == RepoFindingKind::Broken) {
        return Err(ReinsError::internal(format!("The change would have broken the map: {}", broken.detail)));
    }
    if !is_dry && editor.has_changed() {
        // A discovery takes long enough for a hand edit to be saved meanwhile.
        if Map::read(&path).text != map.text {
            return Err(ReinsError::new(ErrorCode::TooLate, format!("{} was edited meanwhile", path.display()))
                .hint("Nothing was written. Try again."));
        }
        edited_file::replace(&path, &text, MAX_BYTES)?;
    }
    view.findings.extend(survey.findings);
    view.limits.extend(survey.limits);
    Ok(view)
}

fn existing_folder(given: &str) -> Result<PathBuf> {
    dunce::canonicalize(place::expanded(given)).ok().filter(|real| real.is_dir()).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no folder {given}")).hint("Check the path.")
    })
}

fn add(map: &Map, editor: &mut Editor, path: &str, name: Option<String>, purpose: Option<String>) -> Result<()> {
    let (folder, known) = (place::Place::of(&existing_folder(path)?).in_main_checkout(), map.repositories());
    let exists = |what: String| ReinsError::new(ErrorCode::Exists, what).hint("`reins repos list` shows the map.");
    if let Some(same) = known.iter().find(|known| place::real(&known.path) == folder) {
        return Err(exists(format!("{} is already in the map, as {}", folder.display(), same.name)));
    }
    if known.len() >= MAX_REPOSITORIES {
        return Err(
            ReinsError::invalid(format!("The map has {MAX_REPOSITORIES} repositories")).hint("Remove one first.")
        );
    }
    let name = match name {
        Some(name) => map::name(&name).map_err(ReinsError::invalid)?,
        None => map::free_name(&folder, &known),
    };
    if known.iter().any(|known| known.name == name) {
        return Err(exists(format!("There is already a repository {name}")));
    }
    let purpose = purpose.map_or_else(|| survey::purpose_of(&folder), |purpose| map::purpose(&purpose));
    let repository = MappedRepo { name, path: folder.to_string_lossy().into_owned(), purpose };
    editor.ignore(&repository.path, false);
    editor.add_repository(&repository);
    Ok(())
}

fn relate(map: &Map, editor: &mut Editor, key: RelationKey, evidence: Option<&str>) -> Result<()> {
    let (from, to) = (&map.repository(&key.from)?.value, &map.repository(&key.to)?.value);
    if from.name == to.name {
        return Err(ReinsError::invalid("A repository cannot be related to itself").hint("Name two of them."));
    }
    let key = RelationKey { from: from.name.clone(), kind: key.kind, to: to.name.clone() };
    let evidence =
        evidence.filter(|given| !given.trim().is_empty()).map(|given| check::quote(from, given)).transpose()?;
    match map.relation(&key) {
        Ok(known) => {
            editor.decide(known.index, RelationState::Accepted);
            let new = evidence.filter(|evidence| !known.value.evidence.contains(evidence));
            editor.change_evidence(known.index, |_| true, new.as_slice());
        }
        Err(_) => editor.add_relation(&key, RelationState::Accepted, evidence.as_slice()),
    }
    Ok(())
}

fn discover(map: &Map, editor: &mut Editor, folders: &[String], projects: &[PathBuf]) -> Result<survey::Survey> {
    let mut limits = Vec::<ScanLimit>::new();
    let mut found = Vec::new();
    for folder in folders {
        found.extend(walk::repositories(&existing_folder(folder)?, &mut limits));
    }
    if folders.is_empty() {
        found.extend(projects.iter().filter(|project| walk::is_project(project)).cloned());
    }
    let known = map.repositories();
    let mut survey = survey::of(known.clone(), Some(survey::Growth { found, ignored: &map.ignored }));
    survey.limits.extend(limits);
    survey.repositories.iter().skip(known.len()).for_each(|new| editor.add_repository(new));

    for (key, evidence) in &survey.relations {
        let evidence: Vec<RepoEvidence> = evidence.iter().take(MAX_EVIDENCE).cloned().collect();
        let is_proven = evidence.iter().any(|one| one.via != EvidenceVia::Name);
        let Ok(known) = map.relation(key) else {
            let state = if is_proven { RelationState::Accepted } else { RelationState::Proposed };
            editor.add_relation(key, state, &evidence);
            continue;
        };
        let before = || known.value.evidence.iter().filter(|one| one.via != EvidenceVia::Manual);
        // One that the user set back to a proposal stays one.
        if is_proven && known.value.state == RelationState::Proposed && before().all(|one| one.via == EvidenceVia::Name)
        {
            editor.decide(known.index, RelationState::Accepted);
        }
        if !before().eq(&evidence) {
            editor.change_evidence(known.index, |via| via.is_none_or(|via| via == EvidenceVia::Manual), &evidence);
        }
    }
    Ok(survey)
}
