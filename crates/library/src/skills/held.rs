//! The holding folder: `skills-held/ID/held.json` says where the folders or links `0`, `1`… beside it came from.
//!
//! The record is written before anything is moved, and a place counts only while its item is there. So a crash at any
//! point leaves each copy either where it was, or held and listed.

use std::fs;
use std::path::{Path, PathBuf};

use reins_disk::write_whole;
use reins_protocol::{ReinsError, Result, Skill, SkillPlace, SkillScope, SkillState};
use serde::{Deserialize, Serialize};

use super::moves::{Moves, is_taken};
use super::{Skills, distinct};

const FOLDER: &str = "skills-held";
const RECORD: &str = "held.json";

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub description: String,
    pub state: SkillState,
    pub project: Option<PathBuf>,
    pub places: Vec<SkillPlace>,
}

pub struct Held {
    /// Later ones sort later.
    pub id: String,
    pub record: Record,
    folder: PathBuf,
}

impl Held {
    /// Where each copy is now, and where it came from.
    pub fn items(&self) -> impl Iterator<Item = (PathBuf, &SkillPlace)> {
        let all = self.record.places.iter().enumerate();
        all.map(|(index, place)| (self.folder.join(index.to_string()), place)).filter(|(item, _)| is_taken(item))
    }

    pub fn listed(&self) -> Skill {
        let places: Vec<_> = self.items().map(|(_, place)| place.clone()).collect();
        Skill {
            id: self.id.clone(),
            name: self.record.name.clone(),
            description: self.record.description.clone(),
            scope: if self.record.project.is_some() { SkillScope::Project } else { SkillScope::Global },
            state: self.record.state,
            harnesses: distinct(places.iter().flat_map(|place| place.harnesses.clone())),
            places,
            pack: None,
            clashes: Vec::new(),
            problem: None,
        }
    }

    pub fn save(&self) -> Result<()> {
        let save = || write_whole(&self.folder.join(RECORD), &serde_json::to_vec_pretty(&self.record)?);
        save().map_err(|error| ReinsError::io(format_args!("write to {}", self.folder.display()), &error))
    }

    /// A link goes, and what it leads to stays.
    pub fn delete(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder)
            .map_err(|error| ReinsError::io(format_args!("delete {}", self.folder.display()), &error))
    }
}

impl Skills {
    /// The global ones and this project's, newest first.
    pub(super) fn held(&self, warnings: &mut Vec<String>) -> Vec<Held> {
        let mut all = self.records(warnings);
        all.retain(|held| held.record.project.is_none() || held.record.project == self.project);
        all.retain(|held| held.items().next().is_some());
        all.sort_by(|one, other| other.id.cmp(&one.id));
        all
    }

    /// Moves these places to the holding folder as one skill, and gives its id there.
    pub(super) fn hold(&self, moves: &mut Moves, record: Record) -> Result<String> {
        let taken = fs::read_dir(self.home.join(FOLDER)).into_iter().flatten().flatten();
        let newest = taken.filter_map(|entry| entry.file_name().to_str()?.strip_prefix("held-")?.parse::<u64>().ok());
        // By the clock, so that an id which a window still shows never comes to mean another skill.
        let now = std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        let id = format!("held-{:013}", newest.max().map_or(now, |newest| now.max(newest.saturating_add(1))));
        let held = Held { folder: self.home.join(FOLDER).join(&id), id, record };
        held.save()?;
        for (index, place) in held.record.places.iter().enumerate() {
            moves.shift(Path::new(&place.path), &held.folder.join(index.to_string()))?;
        }
        Ok(held.id)
    }

    /// Drops the records whose items have all gone back. The caller holds the lock.
    pub(super) fn tidy(&self) {
        for held in self.records(&mut Vec::new()).iter().filter(|held| held.items().next().is_none()) {
            let _ = fs::remove_file(held.folder.join(RECORD)).and_then(|()| fs::remove_dir(&held.folder));
        }
    }

    fn records(&self, warnings: &mut Vec<String>) -> Vec<Held> {
        let entries = fs::read_dir(self.home.join(FOLDER)).into_iter().flatten().flatten();
        let read = |entry: fs::DirEntry| {
            let (folder, id) = (entry.path(), entry.file_name().into_string().ok()?);
            let record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).inspect_err(|error| {
                warnings
                    .push(format!("The skill in {} is not listed: {RECORD} is damaged ({error})", folder.display()));
            });
            Some(Held { id, record: record.ok()?, folder })
        };
        entries.filter_map(read).collect()
    }
}
