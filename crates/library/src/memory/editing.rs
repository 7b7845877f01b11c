//! Adding, changing and forgetting entries. Whoever calls these holds the lock, but for `erase_sessions`.

use std::path::Path;

use reins_protocol::{
    ErrorCode, MemoryDraft, MemoryEntry, MemoryKind, MemoryOutcome, MemorySource, MemoryState, MemoryStatus,
    ReinsError, Result, SessionId,
};

use super::given::{limits, used};
use super::inbox::Inbox;
use super::marks::Marks;
use super::shelf::{Held, Shelf, Splice, file_of};
use super::text::{checked, gist, id_for, size, today};
use super::{Memory, ProjectKey, backups, markdown};

pub struct Saving {
    pub source: MemorySource,
    pub automatic: bool,
}

pub fn outcome(status: MemoryStatus, id: &str, path: Option<&str>) -> MemoryOutcome {
    MemoryOutcome { status, id: Some(id.to_owned()), path: path.map(str::to_owned) }
}

pub fn no_entry(id: &str) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("There is no entry {id}"))
        .hint("A search shows the ids, and `reins memory check` any file that cannot be read.")
}

/// Whether the profile or the general notes can take this, in place of the entry `own` if it is one.
pub fn has_room(shelf: &Shelf, content: &MemoryDraft, own: Option<&str>) -> Result<()> {
    let Some((most_entries, most_characters)) = limits(content.kind) else { return Ok(()) };
    let leaving: Vec<_> = own.into_iter().chain(content.replaces.as_deref()).collect();
    let (entries, characters) = used(shelf, content.kind, &leaving);
    let (what, total) =
        (if content.kind == MemoryKind::Profile { "profile" } else { "general notes" }, characters + size(content));
    let message = match entries >= most_entries {
        true => format!("The {what} may have up to {most_entries} entries"),
        false if total > most_characters => {
            format!("The {what} may have up to {most_characters} characters, and this makes {total}")
        }
        false => return Ok(()),
    };
    Err(ReinsError::invalid(message).hint("Shorten, archive or forget another entry first."))
}

/// The marks of an entry that the user has just vouched for.
fn confirmed(held: &Held, state: MemoryState) -> Marks {
    Marks { state, date: Some(today().to_string()), automatic: false, ..held.marks() }
}

impl Shelf {
    /// `content` has been checked. If an entry says the same, that one takes its details and is active again.
    pub(super) fn save(
        &mut self,
        content: &MemoryDraft,
        Saving { source, automatic }: Saving,
    ) -> Result<MemoryOutcome> {
        let (status, id, mut splices) = match self.alike(&content.text).first() {
            Some(twin) => {
                let old = &twin.entry.content;
                let newer = |new: &Option<String>, old: &Option<String>| new.clone().or_else(|| old.clone());
                let merged = MemoryDraft {
                    why: newer(&content.why, &old.why),
                    when: newer(&content.when, &old.when),
                    handoff: newer(&content.handoff, &old.handoff),
                    replaces: newer(&content.replaces, &old.replaces).filter(|id| *id != twin.entry.id),
                    ..old.clone()
                };
                has_room(self, &merged, Some(&twin.entry.id))?;
                let marks = confirmed(twin, MemoryState::Active);
                let splice = if merged == *old { twin.marked(self, &marks) } else { twin.rewritten(&merged, &marks) };
                (MemoryStatus::Merged, twin.entry.id.clone(), vec![splice])
            }
            None => {
                has_room(self, content, None)?;
                let id = id_for(&self.place(), &content.text, |id| self.find(id).is_some());
                let date = Some(today().to_string());
                let marks = Marks { id: Some(id.clone()), source, automatic, date, ..Marks::default() };
                let lines = markdown::render("- ", content, Some(&marks));
                (MemoryStatus::Saved, id, vec![Splice { file: file_of(content.kind).0, range: None, lines }])
            }
        };
        let path = self.folder().join(splices[0].file);
        splices.extend(self.superseding(content, &id)?);
        self.change(splices)?;
        Ok(outcome(status, &id, Some(&path.to_string_lossy())))
    }

    fn superseding(&self, content: &MemoryDraft, own: &str) -> Result<Option<Splice>> {
        let Some(id) = content.replaces.as_deref().filter(|id| *id != own) else { return Ok(None) };
        let old = self.find(id).ok_or_else(|| no_entry(id))?;
        Ok(Some(old.marked(self, &Marks { state: MemoryState::Superseded, ..old.marks() })))
    }

    /// Copies first: while the entry is still there, a failure can be tried again.
    fn purge(&mut self, memory: &Path, doomed: &[Held]) -> Result<()> {
        let entries: Vec<MemoryEntry> = doomed.iter().map(|held| held.entry.clone()).collect();
        backups::scrub(memory, &self.place(), &entries)?;
        let pointers = self.pointers.iter().filter(|pointer| entries.iter().any(|entry| entry.id == pointer.id));
        let splices = pointers.map(|pointer| pointer.removal()).chain(doomed.iter().map(Held::removal)).collect();
        self.change(splices)
    }
}

impl Memory {
    pub(super) fn add(&self, project: Option<&ProjectKey>, content: MemoryDraft) -> Result<MemoryOutcome> {
        let content = checked(content)?;
        let mut shelf = self.shelf_for(content.kind, project)?;
        let saved = shelf.save(&content, Saving { source: MemorySource::default(), automatic: false })?;
        if let Ok(mut inbox) = Inbox::read(&self.folder)
            && inbox.withdraw(&shelf.place(), &content.text)
        {
            inbox.save()?;
        }
        Ok(saved)
    }

    pub(super) fn edit(&self, project: Option<&ProjectKey>, id: &str, content: MemoryDraft) -> Result<MemoryOutcome> {
        let (mut shelf, held) = self.locate(project, id)?;
        let old = &held.entry.content;
        let content = checked(MemoryDraft { kind: old.kind, ..content })?;
        // Shortening is how a file that is over its limit gets back under it.
        if held.entry.state.is_current() && size(&content) > size(old) {
            has_room(&shelf, &content, Some(id))?;
        }
        let is_reworded = gist(&content.text) != gist(&old.text);
        if let Some(twin) = shelf.alike(&content.text).first().filter(|_| is_reworded) {
            return Err(ReinsError::new(ErrorCode::Exists, format!("The entry {} already says so", twin.entry.id))
                .hint("Forget one of the two."));
        }
        let mut splices = vec![held.rewritten(&content, &confirmed(&held, held.entry.state))];
        if content.replaces != old.replaces {
            splices.extend(shelf.superseding(&content, id)?);
        }
        splices.extend(shelf.pointers.iter().filter(|pointer| pointer.id == id).map(|pointer| pointer.removal()));
        shelf.change(splices)?;
        if is_reworded && let Ok(mut inbox) = Inbox::read(&self.folder) {
            inbox.refuse(&shelf.place(), &old.text);
            inbox.save()?;
        }
        Ok(outcome(MemoryStatus::Saved, id, Some(&held.entry.path)))
    }

    pub(super) fn set_state(
        &self,
        project: Option<&ProjectKey>,
        id: &str,
        state: MemoryState,
    ) -> Result<MemoryOutcome> {
        let (mut shelf, held) = self.locate(project, id)?;
        if state.is_current() && !held.entry.state.is_current() {
            has_room(&shelf, &MemoryDraft { replaces: None, ..held.entry.content.clone() }, Some(id))?;
        }
        let splice = held.marked(&shelf, &confirmed(&held, state));
        shelf.change(vec![splice])?;
        Ok(outcome(MemoryStatus::Saved, id, Some(&held.entry.path)))
    }

    pub(super) fn forget(&self, project: Option<&ProjectKey>, id: &str) -> Result<MemoryOutcome> {
        let (mut shelf, held) = self.locate(project, id)?;
        let text = &held.entry.content.text;
        // An inbox that does not parse takes no proposal either, and must not stand in the way of forgetting.
        if let Ok(mut inbox) = Inbox::read(&self.folder) {
            inbox.withdraw(&shelf.place(), text);
            inbox.saved.proposals.retain(|other| other.promote_to.is_none() || gist(&other.content.text) != gist(text));
            inbox.refuse(&shelf.place(), text);
            inbox.save()?;
        }
        let doomed: Vec<Held> = shelf.alike(text).into_iter().cloned().collect();
        shelf.purge(&self.folder, &doomed)?;
        Ok(outcome(MemoryStatus::Forgotten, id, Some(&held.entry.path)))
    }

    /// Drops what came from these sessions and the user never vouched for. Says whether there was any.
    pub fn erase_sessions(&self, sessions: &[SessionId]) -> Result<bool> {
        if !self.folder.exists() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        let is_theirs =
            |source: &MemorySource| source.session.as_ref().is_some_and(|session| sessions.contains(session));
        let mut changed = false;
        for project in self.projects().iter().map(Some).chain([None]) {
            let mut shelf = self.shelf(project);
            let doomed = shelf.held.iter().filter(|held| held.entry.automatic && is_theirs(&held.entry.source));
            let doomed: Vec<Held> = doomed.cloned().collect();
            if !doomed.is_empty() {
                shelf.purge(&self.folder, &doomed)?;
                changed = true;
            }
        }
        let mut inbox = Inbox::read(&self.folder)?;
        if inbox.saved.proposals.iter().any(|proposal| is_theirs(&proposal.source)) {
            inbox.saved.proposals.retain(|proposal| !is_theirs(&proposal.source));
            inbox.save()?;
            changed = true;
        }
        Ok(changed)
    }
}
