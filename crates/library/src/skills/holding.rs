//! Disabling, removing, and bringing back.

use std::path::{Path, PathBuf};

use reins_protocol::{HarnessId, ReinsError, Result, SkillOutcome, SkillPlace, SkillState};

use super::adding::in_the_way;
use super::found::{Found, survey};
use super::held::{Held, Record};
use super::manifest::slug;
use super::moves::{Moves, is_taken};
use super::readers::real;
use super::{Skills, distinct, joined, shown};

impl Skills {
    pub fn disable(&self, wanted: &str, harnesses: &[HarnessId]) -> Result<SkillOutcome> {
        self.put_away(wanted, harnesses, SkillState::Disabled)
    }

    pub fn remove(&self, wanted: &str, harnesses: &[HarnessId]) -> Result<SkillOutcome> {
        self.put_away(wanted, harnesses, SkillState::Removed)
    }

    /// By name, it brings back all that were disabled or, if there are none, the one that was put away last.
    pub fn enable(&self, wanted: &str, harnesses: &[HarnessId], replace: bool) -> Result<SkillOutcome> {
        let _lock = self.lock()?;
        let found = survey(&self.readers).found;
        let mut held = self.held_as(wanted, harnesses);
        if held.iter().any(|held| held.record.state == SkillState::Disabled) {
            held.retain(|held| held.record.state == SkillState::Disabled);
        } else {
            held.truncate(1);
        }
        let is_enabled = !self.picked(wanted, harnesses, &found).is_empty();
        // Enabling twice must not go on to dig up an old version.
        held.retain(|held| held.id == wanted || held.record.state != SkillState::Replaced || replace || !is_enabled);
        if held.is_empty() && !is_enabled {
            return Err(self.no_such("skill", wanted));
        }

        // Where two were taken from one place, the newer goes back and the older stays.
        let mut items: Vec<(PathBuf, PathBuf)> = Vec::new();
        for (item, place) in held.iter().flat_map(Held::items) {
            let place = PathBuf::from(&place.path);
            if !items.iter().any(|(_, taken)| *taken == place) {
                items.push((item, place));
            }
        }
        let taken: Vec<_> = items.iter().map(|(_, place)| place.clone()).filter(|place| is_taken(place)).collect();
        if !replace && !taken.is_empty() {
            return Err(in_the_way(&taken));
        }
        let done = Moves::all_or_none(|moves| {
            let notes = self.set_aside(moves, &taken, &found)?;
            items.iter().try_for_each(|(item, place)| moves.shift(item, place))?;
            Ok(notes)
        });
        self.tidy();
        let mut notes = done?;
        let left = self.held_as(wanted, harnesses).into_iter().filter(|held| held.record.state == SkillState::Removed);
        notes.extend(
            left.map(|held| format!("Another copy is still removed. `reins skill enable {}` brings it back", held.id)),
        );

        let now = survey(&self.readers).found;
        let is_back = |found: &&Found| items.iter().any(|(_, place)| found.path.starts_with(place));
        let ours =
            if items.is_empty() { self.picked(wanted, harnesses, &now) } else { now.iter().filter(is_back).collect() };
        let mut skills = self.enabled(&now);
        skills.retain(|skill| ours.iter().any(|found| found.id == skill.id));
        Ok(SkillOutcome { skills, changed: !items.is_empty(), notes })
    }

    /// The one thing here that deletes.
    pub fn purge(&self, wanted: &str) -> Result<SkillOutcome> {
        let _lock = self.lock()?;
        let mut held = self.held_as(wanted, &[]);
        held.retain(|held| held.record.state != SkillState::Disabled);
        if held.is_empty() {
            return Err(self.no_such("removed or replaced skill", wanted));
        }
        let skills = held.iter().map(Held::listed).collect();
        held.iter().try_for_each(Held::delete)?;
        Ok(SkillOutcome { skills, changed: true, notes: Vec::new() })
    }

    /// One record for each skill that is at these paths, and one for anything else that is.
    pub(super) fn records_of(&self, paths: &[PathBuf], found: &[Found], state: SkillState) -> Result<Vec<Record>> {
        let mut records: Vec<(Option<&str>, Record)> = Vec::new();
        for path in paths {
            let text = path.to_str().ok_or_else(|| {
                ReinsError::invalid(format!("The path {} is not Unicode", path.display())).hint("Rename the folder.")
            })?;
            let skill = found.iter().find(|found| found.path == *path);
            let inside: Vec<_> = found.iter().filter(|found| found.path.starts_with(path)).collect();
            let place = SkillPlace {
                path: text.to_owned(),
                link: path.is_symlink().then(|| real(path).to_string_lossy().into_owned()),
                harnesses: self.harnesses(|reader| inside.iter().any(|found| found.is_read_by(reader))),
            };
            let id = skill.map(|skill| skill.id.as_str());
            if let Some((_, record)) = records.iter_mut().find(|(its, _)| id.is_some() && *its == id) {
                record.places.push(place);
                continue;
            }
            let (name, description) = match skill {
                Some(skill) => (skill.name.clone(), skill.description.clone()),
                None => (file_name(path), inside.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ")),
            };
            records.push((id, Record { name, description, state, project: self.project.clone(), places: vec![place] }));
        }
        Ok(records.into_iter().map(|(_, record)| record).collect())
    }

    fn put_away(&self, wanted: &str, harnesses: &[HarnessId], state: SkillState) -> Result<SkillOutcome> {
        let _lock = self.lock()?;
        let found = survey(&self.readers).found;
        let picked = self.picked(wanted, harnesses, &found);
        let mut held = self.held_as(wanted, harnesses);
        held.retain(|held| held.record.state == SkillState::Disabled);
        if picked.is_empty() && held.is_empty() {
            return Err(self.no_such("skill", wanted));
        }
        let (paths, mut notes) = movable(wanted, &picked, &found)?;
        let losers = self.harnesses(|reader| {
            let is_unasked = reader.present && !harnesses.is_empty() && !harnesses.contains(&reader.harness);
            is_unasked && picked.iter().any(|found| found.is_read_by(reader))
        });
        notes.extend((!losers.is_empty()).then(|| format!("These read it from the same folder: {}", joined(&losers))));

        let records = self.records_of(&paths, &found, state)?;
        let done = Moves::all_or_none(|moves| records.into_iter().map(|record| self.hold(moves, record)).collect());
        self.tidy();
        let mut ids: Vec<String> = done?;
        let changed = !ids.is_empty() || state == SkillState::Removed;
        for mut held in held {
            if state == SkillState::Removed {
                held.record.state = state;
                held.save()?;
            }
            ids.push(held.id);
        }
        let skills =
            self.held(&mut Vec::new()).iter().filter(|held| ids.contains(&held.id)).map(Held::listed).collect();
        Ok(SkillOutcome { skills, changed, notes })
    }

    /// The copies that an id, a name or the name of a linked pack stands for.
    fn picked<'a>(&self, wanted: &str, harnesses: &[HarnessId], found: &'a [Found]) -> Vec<&'a Found> {
        let readers: Vec<_> =
            self.readers.iter().filter(|reader| harnesses.is_empty() || harnesses.contains(&reader.harness)).collect();
        let named =
            found.iter().filter(|it| it.id == wanted || it.is_named(wanted) || pack_named(it, wanted).is_some());
        named.filter(|it| it.scope == self.scope() && readers.iter().any(|reader| it.is_read_by(reader))).collect()
    }

    /// Newest first.
    fn held_as(&self, wanted: &str, harnesses: &[HarnessId]) -> Vec<Held> {
        let mut held = self.held(&mut Vec::new());
        held.retain(|held| {
            let is_for_them = harnesses.is_empty() || held.listed().harnesses.iter().any(|id| harnesses.contains(id));
            let is_named = held.id == wanted || slug(&held.record.name) == slug(wanted);
            is_named && is_for_them && held.record.project == self.project
        });
        held
    }
}

/// What has to be moved for these copies to go, with a note for each that must stay.
fn movable(wanted: &str, picked: &[&Found], all: &[Found]) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let own = |found: &&Found| if found.pack.is_none() { Some(found.path.clone()) } else { pack_named(found, wanted) };
    let paths = distinct(picked.iter().filter_map(own));
    let goes = |found: &Found| paths.iter().any(|path| found.path.starts_with(path));
    let follows = |found: &Found| paths.iter().any(|path| found.leads_to(path));
    if let Some(link) = all.iter().find(|found| found.pack.is_none() && follows(found) && !goes(found)) {
        return Err(ReinsError::invalid(format!("{} is a link to it, and would break", link.path.display()))
            .hint("Leave out --harness so that both go, or take that link away first."));
    }
    let stays = picked.iter().filter(|found| !goes(found) && !follows(found));
    let notes = stays.filter_map(|found| {
        let pack = found.pack.as_ref()?;
        Some(format!(
            "{} stays: it is behind the link {}, which can be moved by the name {}",
            found.path.display(),
            pack.display(),
            file_name(pack)
        ))
    });
    let notes: Vec<_> = notes.collect();
    match notes.first() {
        Some(note) if paths.is_empty() => {
            Err(ReinsError::invalid(note.clone()).hint("Reins moves nothing out of a link's target."))
        }
        _ => Ok((paths, notes)),
    }
}

fn pack_named(found: &Found, name: &str) -> Option<PathBuf> {
    found.pack.clone().filter(|pack| pack.file_name().is_some_and(|its| its == name))
}

fn file_name(path: &Path) -> String {
    shown(&path.file_name().unwrap_or_default().to_string_lossy())
}
