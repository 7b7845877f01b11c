//! Which files a harness needs our part in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reins_harness::native::{self, Approval, Holder, HookFiles, Limit, RuleFiles, Scope};
use reins_protocol::{InstallFinding, InstallFindingKind as Kind, Result};

use super::block::{GIT, MARKDOWN};
use super::content::{Content, Encoding, follow, in_real_folder, real};
use super::form::{Form, Part, utf8};
use super::plan::finding;
use super::records::{Owner, Records, Saved};
use super::{Installer, Payload, Site, approvals, hooks, json};
use crate::memory::ProjectKey;

pub struct Spot {
    /// Real, unless it is a link that we will not follow.
    pub path: PathBuf,
    /// As the harness names it, if a linked folder on the way leads out of the allowed one.
    pub escapes: Option<PathBuf>,
    pub form: Form,
    pub part: Option<Part>,
    pub limit: Option<Limit>,
}

/// The first spot is the one that the harness reads. There are none if it cannot be given anything now.
pub struct Spots {
    pub owner: Owner,
    pub wanted: Vec<Spot>,
    /// Its other files, which an earlier install may have used.
    pub others: Vec<Spot>,
    pub notes: Vec<InstallFinding>,
}

impl Installer {
    /// None for a harness that takes no hooks, or needs a project.
    pub(super) fn spots(&self, site: &Site, records: &Records) -> Result<Option<Spots>> {
        let owner = Owner { harness: site.harness.clone(), folder: real(site.files.home()), per_project: false };
        let mut spots = Spots { owner, wanted: Vec::new(), others: Vec::new(), notes: Vec::new() };
        match &self.payload {
            Payload::Rules(text) => {
                let top = self.project_top();
                let Some(files) = site.files.rule_files(top.as_deref()) else { return Ok(None) };
                if let Some(top) = top.filter(|_| files.kind.scope == Scope::Project) {
                    spots.owner = Owner { folder: top, per_project: true, ..spots.owner };
                }
                self.rule_spots(&files, text, records, &mut spots);
            }
            Payload::Hooks { helper } => {
                let Some(files) = site.files.hook_files() else { return Ok(None) };
                self.hook_spots(&files, &hooks::command(helper, &self.home, &site.harness, &files)?, &mut spots);
            }
        }
        Ok(Some(spots))
    }

    pub(super) fn project_top(&self) -> Option<PathBuf> {
        self.project.as_deref().map(top_of)
    }

    /// Our block goes in the file that is read now, so a file that we make never hides one of the user's.
    fn rule_spots(&self, files: &RuleFiles, text: &str, records: &Records, spots: &mut Spots) {
        let form = match files.kind.holder {
            Holder::Ours(header) => Form::Whole(header.to_owned()),
            Holder::User | Holder::Seeded => Form::Block,
        };
        let project = spots.owner.per_project.then(|| spots.owner.folder.clone());
        let spot = |path: &Path| Spot {
            part: Some(MARKDOWN.part(text)),
            limit: files.kind.limit,
            ..self.locate(path, form.clone(), project.as_deref())
        };
        let is_only_ours = |path: &Path| {
            let receipt = records.receipts.get(&real(path));
            let made = receipt.and_then(|receipt| receipt.origin.as_ref()).is_some_and(|one| one.was == Saved::Absent);
            (made || files.kind.skips_empty)
                && text_at(path).is_some_and(|text| MARKDOWN.put(&text, None).trim_ascii().is_empty())
        };
        let read = || files.candidates.iter().filter(|path| is_read(path, files));
        let chosen = read().find(|path| !is_only_ours(path)).or_else(|| read().next());
        if chosen.is_none() && files.kind.holder == Holder::Seeded {
            return spots.notes.push(finding(Kind::NotStarted, &files.usual, None));
        }
        let chosen = chosen.unwrap_or(&files.usual);
        spots.wanted.push(spot(chosen));
        let is_its_own = |path: &&PathBuf| *path != chosen && path.parent() == files.usual.parent();
        spots.others.extend(files.candidates.iter().filter(is_its_own).map(|path| spot(path)));
        if let Some(common) = project.as_deref().and_then(common_git_folder) {
            let patterns: String = native::project_rule_files().flat_map(|file| ["/", file, "\n"]).collect();
            let exclude = self.locate(&common.join("info").join("exclude"), Form::Exclude, Some(&common));
            spots.wanted.push(Spot { part: Some(GIT.part(&patterns)), ..exclude });
        }
    }

    fn hook_spots(&self, files: &HookFiles, command: &str, spots: &mut Spots) {
        let part = hooks::part(files, command);
        if let Some(path) = &files.approvals {
            let mut hashes = approvals_for(files, &part, command).unwrap_or_default();
            let theirs = text_at(path).and_then(|text| approvals::theirs(utf8(&text).ok()?).ok()).unwrap_or_default();
            if hashes.iter().any(|(key, hash)| theirs.get(key).is_some_and(|other| other != hash)) {
                spots.notes.push(finding(Kind::Unapproved, path, None));
            }
            hashes.retain(|key, _| !theirs.contains_key(key));
            spots.wanted.push(Spot { part: approvals::part(&hashes), ..self.locate(path, Form::Approvals, None) });
        }
        spots.wanted.insert(0, Spot { part: Some(part), ..self.locate(&files.path, Form::Hooks, None) });
    }

    /// Links may lead anywhere in `only` or, with none, in any harness's folder.
    pub(super) fn locate(&self, path: &Path, form: Form, only: Option<&Path>) -> Spot {
        let is_allowed = |path: &Path| match only {
            Some(folder) => path.starts_with(folder),
            None => self.allowed().iter().any(|folder| path.starts_with(folder)),
        };
        let entry = in_real_folder(path);
        let escapes = (!is_allowed(&entry)).then(|| path.to_owned());
        // A link where a file of ours belongs is the user's, wherever it leads.
        let followed = follow(&entry).ok().filter(|target| !matches!(form, Form::Whole(_)) && is_allowed(target));
        Spot { path: followed.unwrap_or(entry), escapes, form, part: None, limit: None }
    }

    fn allowed(&self) -> &[PathBuf] {
        self.allowed.get_or_init(|| {
            let mut folders = Vec::new();
            for Site { files, .. } in &self.sites {
                let rules = files.rule_files(None).map(|rules| rules.candidates).unwrap_or_default();
                let elsewhere = rules.iter().filter(|path| !path.starts_with(files.home()));
                folders.extend(elsewhere.filter_map(|path| path.parent()).chain([files.home()]).map(real));
            }
            folders
        })
    }
}

/// Each approval depends on where in the file its hook is, or will be.
fn approvals_for(files: &HookFiles, part: &Part, command: &str) -> Option<approvals::Hashes> {
    let text = text_at(&files.path).filter(|text| !text.trim_ascii().is_empty());
    let mut text = text.unwrap_or_else(|| Form::Hooks.blank().to_vec());
    if Form::Hooks.find(&text).ok()?.as_ref() != Some(part) {
        text = Form::Hooks.put(&text, Some(part), &[]).ok()?;
    }
    let mut hashes = BTreeMap::new();
    for (name, group, handler) in hooks::places(&json::parse(utf8(&text).ok()?).ok()?) {
        let event = *files.events.iter().find(|event| event.name == name)?;
        // The harness resolves links in its home only if a variable names it.
        for file in [files.path.clone(), in_real_folder(&files.path)] {
            let Approval { key, hash } = Approval::of(&file, event, (group, handler), command, hooks::TIMEOUT_SECONDS);
            hashes.insert(key, hash);
        }
    }
    Some(hashes)
}

fn text_at(path: &Path) -> Option<Vec<u8>> {
    Some(Encoding::decode(Content::read_through_links(path).ok()?.bytes())?.1)
}

pub fn is_read(path: &Path, files: &RuleFiles) -> bool {
    path.exists() && !(files.kind.skips_empty && text_at(path).is_some_and(|text| text.trim_ascii().is_empty()))
}

/// The top of the worktree that holds a folder, or else the folder.
pub fn top_of(folder: &Path) -> PathBuf {
    ProjectKey::of(folder).checkout().to_owned()
}

/// git reads one exclude file for all of a repository's worktrees.
fn common_git_folder(top: &Path) -> Option<PathBuf> {
    let line =
        |path: &Path| Some(String::from_utf8(text_at(path)?).ok()?.trim().to_owned()).filter(|line| !line.is_empty());
    let mut folder = top.join(".git");
    if folder.is_file() {
        folder = top.join(line(&folder)?.strip_prefix("gitdir:")?.trim());
    }
    if let Some(common) = line(&folder.join("commondir")) {
        folder = folder.join(common);
    }
    fs::metadata(folder.join("HEAD")).is_ok().then(|| real(&folder))
}
