//! Installing a package: deciding where each skill goes, and then doing all of that or none.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, HarnessId, ReinsError, Result, SkillOutcome, SkillState};

use super::found::{Found, survey};
use super::moves::{Moves, is_taken};
use super::package::{Package, Packed};
use super::readers::Reader;
use super::{Skills, joined};

/// For one skill.
#[derive(Default)]
struct Plan {
    writes: Vec<PathBuf>,
    /// What differs from it and is in its way.
    displaced: Vec<PathBuf>,
    /// Copies of it that a harness would otherwise see beside a new one.
    spare: Vec<PathBuf>,
}

impl Skills {
    pub fn add(&self, package: &Package, harnesses: &[HarnessId], replace: bool) -> Result<SkillOutcome> {
        let chosen = self.chosen(harnesses)?;
        let _lock = self.lock()?;
        let found = survey(&self.readers).found;
        let source = package.source.as_deref();
        let plans = package.skills.iter().map(|skill| Ok((skill, self.plan(skill, source, &chosen, &found)?)));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let displaced: Vec<_> = plans.iter().flat_map(|(_, plan)| plan.displaced.clone()).collect();
        if !replace && !displaced.is_empty() {
            return Err(in_the_way(&displaced));
        }

        let mut notes = Vec::new();
        let done = Moves::all_or_none(|moves| {
            let mut staged = Vec::new();
            for (skill, plan) in &plans {
                for place in &plan.writes {
                    staged.push((moves.stage(place, |folder| skill.write(folder))?, place));
                }
            }
            for (_, plan) in &plans {
                notes.extend(self.set_aside(moves, &plan.displaced, &found)?);
                notes.extend(self.set_aside(moves, &plan.spare, &found)?);
            }
            staged.into_iter().try_for_each(|(stage, place)| moves.shift(&stage, place))
        });
        self.tidy();
        done?;

        let mut now = survey(&self.readers).found;
        now.retain(|found| package.skills.iter().any(|skill| found.is_named(&skill.name)));
        let mut skills = self.enabled(&now);
        let is_ours = |found: &Found| chosen.iter().any(|reader| self.sees(reader, found));
        skills.retain(|skill| now.iter().any(|found| found.id == skill.id && is_ours(found)));
        for (skill, _) in plans.iter().filter(|(skill, plan)| !plan.writes.is_empty() && !skill.faults.is_empty()) {
            notes.push(format!("The installed copy of {} was mended: {}", skill.name, skill.faults.join("; ")));
        }
        let others = self.harnesses(|reader| {
            let is_unasked = reader.present && !harnesses.is_empty() && !harnesses.contains(&reader.harness);
            is_unasked && plans.iter().flat_map(|(_, plan)| &plan.writes).any(|place| reads(reader, place))
        });
        notes.extend(
            (!others.is_empty()).then(|| format!("These read the same folder, and get it too: {}", joined(&others))),
        );
        Ok(SkillOutcome { skills, changed: plans.iter().any(|(_, plan)| !plan.writes.is_empty()), notes })
    }

    /// Moves these to the holding folder as replaced, and says so.
    pub(super) fn set_aside(&self, moves: &mut Moves, paths: &[PathBuf], found: &[Found]) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for record in self.records_of(paths, found, SkillState::Replaced)? {
            let from: Vec<_> = record.places.iter().map(|place| place.path.clone()).collect();
            let id = self.hold(moves, record)?;
            notes.push(format!("What was at {} is kept as {id}", from.join(", ")));
        }
        Ok(notes)
    }

    /// Those whose folder more harnesses read come first, so that the others need no copy of their own.
    fn chosen(&self, harnesses: &[HarnessId]) -> Result<Vec<&Reader>> {
        let mut chosen: Vec<_> = self.readers.iter().filter(|reader| self.target(reader).is_some()).collect();
        if let Some(id) = harnesses.iter().find(|id| !chosen.iter().any(|reader| reader.harness == **id)) {
            let (place, hint) = match self.readers.iter().any(|reader| reader.harness == *id) {
                true => (" in a project", "Install it globally for that harness."),
                false => ("", "Choose another harness, or copy the skill there yourself."),
            };
            let message = format!("Reins knows no folder from which {id} reads skills{place}");
            return Err(ReinsError::new(ErrorCode::Unsupported, message).hint(hint));
        }
        chosen.retain(|reader| if harnesses.is_empty() { reader.present } else { harnesses.contains(&reader.harness) });
        let audience = |folder: &Path| self.readers.iter().filter(|reader| reader.reads(folder)).count();
        chosen.sort_by_key(|reader| Reverse(self.target(reader).map(audience)));
        Ok(chosen)
    }

    fn target<'a>(&self, reader: &'a Reader) -> Option<&'a Path> {
        reader.folders_in(self.scope()).next()
    }

    fn sees(&self, reader: &Reader, found: &Found) -> bool {
        found.is_read_by(reader) && reader.folders_in(self.scope()).any(|folder| folder == found.folder)
    }

    fn plan(&self, skill: &Packed, source: Option<&Path>, chosen: &[&Reader], all: &[Found]) -> Result<Plan> {
        let named: Vec<_> = all.iter().filter(|found| found.is_named(&skill.name)).collect();
        let (same, other): (Vec<&Found>, Vec<&Found>) = named.iter().partition(|found| skill.is_in(&found.real));
        let mut plan = Plan::default();

        // A new version takes the place of the old, so that whoever got that gets this.
        let old: Vec<_> = other.iter().filter(|found| chosen.iter().any(|reader| self.sees(reader, found))).collect();
        for found in old.iter().filter(|found| !old.iter().any(|target| found.leads_to(&target.path))) {
            if let Some(pack) = &found.pack {
                return Err(ReinsError::invalid(format!(
                    "{} is inside the link {}",
                    found.path.display(),
                    pack.display()
                ))
                .hint("Reins changes nothing behind a link. Update it there, or disable that skill first."));
            }
            plan.displaced.push(found.path.clone());
            plan.writes.push(found.path.clone());
        }
        for reader in chosen {
            let has_it = named.iter().any(|found| self.sees(reader, found));
            let gets_it = plan.writes.iter().any(|place| reads(reader, place));
            let Some(folder) = self.target(reader).filter(|_| !has_it && !gets_it) else { continue };
            let place = folder.join(&skill.name);
            if !plan.writes.contains(&place) {
                plan.displaced.extend(is_taken(&place).then(|| place.clone()));
                plan.writes.push(place);
            }
        }
        if let Some(project) = &self.project
            && let Some(place) = plan.writes.iter().find(|place| !place.starts_with(project))
        {
            return Err(ReinsError::invalid(format!("A link in the project leads out of it, to {}", place.display()))
                .hint("Install the skill globally, or choose other harnesses."));
        }

        for copy in same.iter().filter(|copy| copy.scope == self.scope() && copy.real == copy.path) {
            let mut its_readers = self.readers.iter().filter(|reader| copy.is_read_by(reader));
            if its_readers.all(|reader| plan.writes.iter().any(|place| reads(reader, place)))
                && !all.iter().any(|found| found.leads_to(&copy.path))
                && !is_kept_by_user(&copy.path, source)
            {
                plan.spare.push(copy.path.clone());
            }
        }
        Ok(plan)
    }
}

/// What was just installed from, and what a repository may track, is never moved unasked.
fn is_kept_by_user(copy: &Path, source: Option<&Path>) -> bool {
    source.is_some_and(|source| source.starts_with(copy) || copy.starts_with(source))
        || copy.ancestors().any(|folder| folder.join(".git").exists())
}

fn reads(reader: &Reader, place: &Path) -> bool {
    place.parent().is_some_and(|folder| reader.reads(folder))
}

pub(super) fn in_the_way(paths: &[PathBuf]) -> ReinsError {
    let listed: Vec<_> = paths.iter().take(5).map(|path| path.display().to_string()).collect();
    let more = if paths.len() > 5 { format!(" and {} more", paths.len() - 5) } else { String::new() };
    ReinsError::new(ErrorCode::Exists, format!("Another skill of that name is at {}{more}", listed.join(", ")))
        .hint("Nothing was changed. With --replace, that one is moved to the holding folder first.")
}
