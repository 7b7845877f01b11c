//! Works out what each file must become, and what stands in the way. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use reins_harness::native::Limit;
use reins_protocol::{InstallFinding, InstallFindingKind as Kind};

use super::content::{Content, Encoding, has_other_names};
use super::form::{Form, Part};
use super::lines::seal;
use super::records::{Origin, Owner, Receipt, Records, Saved, Undo};
use super::transaction::{BACKUPS, Edit};

/// What one file is to hold.
pub struct Goal {
    pub form: Form,
    pub part: Wanted,
    /// Those that the change is about.
    pub concerned: BTreeSet<Owner>,
    /// Those that have the part afterwards.
    pub owners: BTreeSet<Owner>,
    pub limits: Vec<Limit>,
    /// The hooks as we would write them, by which they are known with no receipt.
    pub usual: Option<Part>,
}

pub enum Wanted {
    Part(Part),
    Nothing,
    /// Others still own it.
    AsItIs,
}

pub type Goals = BTreeMap<PathBuf, Goal>;

pub struct Plan {
    folder: PathBuf,
    /// Relative to `folder`.
    pub backup: PathBuf,
    /// As they will be.
    pub records: Records,
    pub edits: Vec<Edit>,
    pub undos: Vec<Undo>,
    pub obstacles: Vec<InstallFinding>,
    pub notes: Vec<InstallFinding>,
    /// The files that hold a part of ours now.
    pub found: BTreeSet<PathBuf>,
}

pub fn finding(kind: Kind, path: &Path, detail: Option<String>) -> InstallFinding {
    let forcible =
        matches!(kind, Kind::Edited | Kind::Foreign | Kind::Link | Kind::HardLink | Kind::ReadOnly | Kind::TooLarge);
    InstallFinding { kind, path: path.display().to_string(), detail, forcible }
}

pub fn describe(limit: Limit) -> String {
    match limit {
        Limit::Bytes(most) => format!("{most} bytes"),
        Limit::Characters(most) => format!("{most} characters"),
    }
}

pub fn exceeds(text: &[u8], limit: Limit) -> bool {
    match limit {
        Limit::Bytes(most) => text.len() > most as usize,
        Limit::Characters(most) => String::from_utf8_lossy(text).encode_utf16().count() > most as usize,
    }
}

/// A file as it is now.
struct Seen {
    content: Content,
    /// For a link, that of a copy of its target.
    mode: Option<u32>,
    /// None if it is not text.
    text: Option<(Encoding, Vec<u8>)>,
}

impl Seen {
    fn at(path: &Path) -> Result<Self, InstallFinding> {
        let content = Content::read(path).map_err(|error| finding(Kind::Unreadable, path, Some(error.to_string())))?;
        let target = match &content {
            Content::Link(_) => Content::read_through_links(path).unwrap_or(Content::Absent),
            other => other.clone(),
        };
        let writable = if matches!(content, Content::Link(_)) { 0o200 } else { 0 };
        Ok(Self { content, mode: target.mode().map(|mode| mode | writable), text: Encoding::decode(target.bytes()) })
    }
}

impl Plan {
    pub fn new(folder: &Path, records: Records) -> Self {
        // They sort by time.
        let backup = Path::new(BACKUPS).join(uuid::Uuid::now_v7().to_string());
        let (edits, undos, obstacles, notes, found) = Default::default();
        Self { folder: folder.to_owned(), backup, records, edits, undos, obstacles, notes, found }
    }

    pub fn reach(&mut self, path: &Path, goal: Goal) {
        let (receipt, edits) = (self.records.receipts.get(path).cloned(), self.edits.len());
        let (form, owners) = (goal.form.clone(), goal.concerned.clone());
        let next = match self.change(path, goal, receipt.clone()) {
            Ok(next) => next,
            Err(obstacle) => return self.obstacles.push(obstacle),
        };
        let edit = self.edits.get(edits);
        if edit.is_some() || next != receipt {
            let (before, after) = (edit.map(|edit| edit.saved.clone()), edit.map(|edit| edit.after.digest()));
            let after = after.unwrap_or_default();
            self.undos.push(Undo { path: path.to_owned(), form, owners, before, after, receipt });
        }
        self.set_receipt(path, next);
    }

    pub fn set_receipt(&mut self, path: &Path, receipt: Option<Receipt>) {
        match receipt {
            Some(receipt) => self.records.receipts.insert(path.to_owned(), receipt),
            None => self.records.receipts.remove(path),
        };
    }

    pub fn edit(&mut self, path: &Path, before: Content, after: Content) {
        let saved = self.saved(path, &before);
        self.edits.push(Edit { path: path.to_owned(), before, saved, after });
    }

    /// Where the next edit's backup goes.
    fn saved(&self, path: &Path, before: &Content) -> Saved {
        let name = format!("{}-{}", self.edits.len() + 1, path.file_name().unwrap_or_default().to_string_lossy());
        Saved::of(before, self.backup.join(name))
    }

    pub fn load(&self, saved: &Saved) -> Result<Content, InstallFinding> {
        let place = || saved.place(&self.folder).unwrap_or_default();
        saved.load(&self.folder).map_err(|error| finding(Kind::Unreadable, &place(), Some(error.to_string())))
    }

    /// Gives the file's next receipt. An obstacle that `force` gets past is noted, and planned for as if forced.
    fn change(&mut self, path: &Path, goal: Goal, receipt: Option<Receipt>) -> Result<Option<Receipt>, InstallFinding> {
        let Goal { form, part, owners, limits, usual, .. } = goal;
        let part = match part {
            Wanted::Part(part) => Some(part),
            Wanted::Nothing => None,
            Wanted::AsItIs => return Ok(receipt.map(|receipt| Receipt { owners, ..receipt })),
        };
        let unparsable = |why: String| finding(Kind::Unparsable, path, Some(why));
        let look = || -> Result<_, InstallFinding> {
            let seen = Seen::at(path)?;
            let found = match (&seen.text, &form) {
                (Some((_, text)), _) => form.find(text).map_err(unparsable)?,
                (None, Form::Hooks | Form::Approvals) => return Err(unparsable("it is not text".to_owned())),
                (None, _) => None,
            };
            Ok((seen, found))
        };
        let (seen, found) = match look() {
            // We have nothing there that we know of, so it need not stop an uninstall.
            Err(problem) if part.is_none() && receipt.is_none() => {
                self.notes.push(problem);
                return Ok(None);
            }
            looked => looked?,
        };
        self.found.extend(found.as_ref().map(|_| path.to_owned()));
        let is_foreign = found.is_none()
            && (seen.text.is_none() || matches!(form, Form::Whole(_)) && seen.content != Content::Absent);
        let (encoding, mut text) = seen.text.clone().filter(|_| !is_foreign).unwrap_or_default();
        if part.is_some() && !encoding.is_utf8(&text) {
            self.notes.push(finding(Kind::NotUtf8, path, None));
        }
        let too_large = |text: &[u8]| {
            let limit = limits.iter().find(|limit| exceeds(text, **limit))?;
            Some(finding(Kind::TooLarge, path, Some(describe(*limit))))
        };
        let (mut kept, mut origin) = match (&found, &receipt) {
            (Some(_), Some(receipt)) => (receipt.kept.clone(), receipt.origin.clone()),
            (Some(_), None) => (Vec::new(), Some(Origin { was: Saved::Absent, began_with: seal(form.blank()) })),
            (None, _) => (Vec::new(), None),
        };
        if found == part {
            self.notes.extend(too_large(&text).filter(|_| part.is_some()));
            return Ok(part.map(|part| Receipt { form, owners, seal: part.seal, kept, origin }));
        }

        let is_edited = found.as_ref().is_some_and(|found| match form {
            Form::Hooks => receipt.as_ref().is_none_or(|one| one.seal != found.seal) && usual.as_ref() != Some(found),
            _ => !found.is_intact(),
        });
        self.check_file(path, &seen.content, is_foreign, is_edited);
        let is_blank =
            is_foreign || seen.content == Content::Absent || form == Form::Hooks && text.trim_ascii().is_empty();
        if is_blank {
            text = form.blank().to_vec();
        }
        if is_blank || matches!(seen.content, Content::Link(_)) {
            let theirs = form.put(&text, None, &kept).map_err(unparsable)?;
            origin = Some(Origin { was: self.saved(path, &seen.content), began_with: seal(&theirs) })
                .filter(|_| found.is_none());
        }
        if found.is_none() {
            kept = form.empty_containers(&text);
        }
        let changed = form.put(&text, part.as_ref(), &kept).map_err(unparsable)?;
        match too_large(&changed).filter(|_| part.is_some()) {
            Some(problem) if changed.len() > text.len() => self.obstacles.push(problem),
            problem => self.notes.extend(problem),
        }
        let mut after = Content::File { bytes: encoding.encode(&changed), mode: seen.mode };
        if let Some(Origin { was, began_with }) = origin.as_ref().filter(|_| part.is_none()) {
            match was.place(&self.folder) {
                _ if seal(&changed) == *began_with => after = self.load(was)?,
                Some(place) => self.notes.push(finding(Kind::Displaced, path, Some(place.display().to_string()))),
                None => {}
            }
        }
        self.edit(path, seen.content, after);
        Ok(part.map(|part| Receipt { form, owners, seal: part.seal, kept, origin }))
    }

    fn check_file(&mut self, path: &Path, content: &Content, is_foreign: bool, is_edited: bool) {
        let about = path.symlink_metadata().ok().filter(|about| about.is_file());
        let link = match content {
            Content::Link(target) => Some(target.display().to_string()),
            _ => None,
        };
        let problems = [
            (is_edited, Kind::Edited),
            (is_foreign, Kind::Foreign),
            (link.is_some() && !is_foreign, Kind::Link),
            (about.as_ref().is_some_and(has_other_names), Kind::HardLink),
            (about.is_some_and(|about| about.permissions().readonly()), Kind::ReadOnly),
        ];
        let found = problems.into_iter().filter(|(applies, _)| *applies);
        self.obstacles.extend(found.map(|(_, kind)| finding(kind, path, link.clone())));
    }
}
