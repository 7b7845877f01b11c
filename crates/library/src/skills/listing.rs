//! Skills as the user sees them: copies as one, with who gets each and how clashes end.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use reins_harness::native::Preference;
use reins_protocol::{
    ErrorCode, HarnessId, ReinsError, Result, Skill, SkillClash, SkillDetail, SkillHarness, SkillList, SkillPlace,
    SkillState,
};

use super::found::{Found, Survey, files_in, manifest_in, survey};
use super::manifest::{self, Manifest, is_manifest, slug};
use super::readers::Reader;
use super::source::read_file;
use super::{Skills, distinct, shown};

const MAX_FILES_SHOWN: usize = 200;

impl Skills {
    pub fn list(&self) -> SkillList {
        let Survey { found, mut warnings } = survey(&self.readers);
        let mut skills = self.enabled(&found);
        skills.extend(self.held(&mut warnings).iter().map(|held| held.listed()));
        skills.sort_by_cached_key(|skill| (skill.scope, slug(&skill.name), skill.state));
        let mut harnesses: Vec<SkillHarness> = Vec::new();
        for Reader { harness, name, present, in_projects, .. } in self.readers.iter().cloned() {
            match harnesses.iter_mut().find(|listed| listed.id == harness) {
                Some(listed) => listed.present |= present,
                None => harnesses.push(SkillHarness { id: harness, name, present, in_projects }),
            }
        }
        SkillList { skills, harnesses, warnings }
    }

    /// Of several with this name, an enabled one comes first, and then the project's.
    pub fn show(&self, wanted: &str) -> Result<SkillDetail> {
        let named = self.list().skills.into_iter().filter(|it| it.id == wanted || slug(&it.name) == slug(wanted));
        let skill = named.min_by_key(|skill| skill.state).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no skill `{}`", shown(wanted)))
                .hint("`reins skill list` shows them all.")
        })?;
        let held = self.held(&mut Vec::new()).into_iter().find(|held| held.id == skill.id);
        let folder = match held.as_ref().and_then(|held| held.items().next()) {
            Some((item, place)) => place.link.as_ref().map_or(item, PathBuf::from),
            None => skill.places.first().map(|place| PathBuf::from(&place.path)).unwrap_or_default(),
        };
        let bytes =
            manifest_in(&folder).and_then(|file| read_file(&file, manifest::MAX_BYTES).ok()).unwrap_or_default();
        let body = match Manifest::read(&bytes, Some(&skill.name)) {
            Ok(manifest) => manifest.body,
            Err(_) => String::from_utf8_lossy(&bytes).into_owned(),
        };
        let mut files = files_in(&folder, MAX_FILES_SHOWN);
        files.retain(|file| !is_manifest(file));
        Ok(SkillDetail { skill, body: body.trim().to_owned(), files })
    }

    pub(super) fn enabled(&self, found: &[Found]) -> Vec<Skill> {
        let mut by_name: BTreeMap<String, BTreeMap<&str, Vec<&Found>>> = BTreeMap::new();
        for found in found {
            by_name.entry(slug(&found.name)).or_default().entry(&found.id).or_default().push(found);
        }
        let mut skills = Vec::new();
        for namesakes in by_name.values() {
            for (id, copies) in namesakes {
                let is_linked = |other: &Found| copies.iter().any(|copy| copy.real == other.real);
                let others =
                    namesakes.iter().filter(|(its, other)| *its != id && !other.iter().any(|it| is_linked(it)));
                let clashes = others.map(|(_, other)| self.clash(copies, other)).collect();
                let places: Vec<_> = copies.iter().map(|copy| self.place(copy)).collect();
                let Found { name, description, scope, pack, .. } = copies[0];
                let pack = pack.as_deref().filter(|_| copies.iter().all(|copy| copy.pack.is_some()));
                skills.push(Skill {
                    id: (*id).to_owned(),
                    name: name.clone(),
                    description: description.clone(),
                    scope: *scope,
                    state: SkillState::Enabled,
                    harnesses: self.harnesses(|reader| copies.iter().any(|copy| copy.is_read_by(reader))),
                    places,
                    pack: pack.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned()),
                    clashes,
                    problem: copies.iter().find_map(|copy| copy.problem.clone()),
                });
            }
        }
        skills
    }

    pub(super) fn place(&self, found: &Found) -> SkillPlace {
        SkillPlace {
            path: found.path.to_string_lossy().into_owned(),
            link: (found.real != found.path).then(|| found.real.to_string_lossy().into_owned()),
            harnesses: self.harnesses(|reader| found.is_read_by(reader)),
        }
    }

    pub(super) fn harnesses(&self, is_wanted: impl Fn(&Reader) -> bool) -> Vec<HarnessId> {
        distinct(self.readers.iter().filter(|reader| is_wanted(reader)).map(|reader| reader.harness.clone()))
    }

    fn clash(&self, ours: &[&Found], theirs: &[&Found]) -> SkillClash {
        let order = |reader: &Reader| {
            let best = |copies: &[&Found]| copies.iter().filter_map(|copy| copy.rank(reader)).min();
            let order = best(ours)?.cmp(&best(theirs)?);
            Some(if reader.habits.prefers == Preference::Neither { std::cmp::Ordering::Equal } else { order })
        };
        SkillClash {
            path: theirs[0].path.to_string_lossy().into_owned(),
            wins: self.harnesses(|reader| order(reader).is_some_and(|order| order.is_lt())),
            loses: self.harnesses(|reader| order(reader).is_some_and(|order| order.is_gt())),
            undecided: self.harnesses(|reader| order(reader).is_some_and(|order| order.is_eq())),
        }
    }
}
