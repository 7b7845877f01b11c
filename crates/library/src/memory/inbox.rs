//! Proposals that wait for the user, and hashes of what the user does not want proposed again.

use std::path::Path;

use reins_protocol::{
    ErrorCode, MemoryDraft, MemoryKind, MemoryMode, MemoryOutcome, MemoryProposal, MemorySettings, MemorySource,
    MemoryStatus, ReinsError, Result,
};
use serde::{Deserialize, Serialize};

use super::editing::{Saving, has_room, no_entry, outcome};
use super::file::TextFile;
use super::shelf::{broken_file, place_of};
use super::text::{checked, fingerprint, id_for, today};
use super::{Memory, ProjectKey, backups, promote};
use crate::distil::may_be_of_one_project;

pub const INBOX_FILE: &str = "inbox.json";
const SECRET_WORDS: [&str; 5] = ["password", "passphrase", "passcode", "密码", "口令"];
/// For each project, so that a busy one cannot shut out the others.
const MAX_PROPOSALS: usize = 100;
const MAX_REJECTED: usize = 5000;

/// What a harness or the distiller would have remembered.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    pub content: MemoryDraft,
    pub source: MemorySource,
    /// It may come from a tool's output or a web page, so it waits for the user even in auto mode.
    pub untrusted: bool,
}

pub struct Inbox {
    file: TextFile,
    pub saved: Saved,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    /// Oldest first.
    pub proposals: Vec<MemoryProposal>,
    rejected: Vec<String>,
}

impl Inbox {
    pub fn read(memory: &Path) -> Result<Self> {
        let path = memory.join(INBOX_FILE);
        let parse = |file: TextFile| -> Result<Self, String> {
            let text = Some(file.text.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
            let saved = serde_json::from_str(text)
                .map_err(|error| format!("line {} is not as Reins wrote it", error.line()))?;
            Ok(Self { file, saved })
        };
        let copy = || backups::keep(memory, &place_of(None), &path).ok();
        TextFile::read(&path).and_then(parse).map_err(|why| broken_file(&path, &why, copy()))
    }

    pub fn save(self) -> Result<()> {
        self.file.write(&(serde_json::to_string_pretty(&self.saved).map_err(ReinsError::internal)? + "\n"))
    }

    fn take(&mut self, id: &str) -> Result<MemoryProposal> {
        let at = self.saved.proposals.iter().position(|proposal| proposal.id == id).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("There is no proposal {id}"))
                .hint("`reins memory inbox` lists those that wait.")
        })?;
        Ok(self.saved.proposals.remove(at))
    }

    /// Keeps a text from being proposed for a place again.
    pub fn refuse(&mut self, place: &str, text: &str) {
        let (rejected, fingerprint) = (&mut self.saved.rejected, fingerprint(place, text));
        if !rejected.contains(&fingerprint) {
            rejected.push(fingerprint);
            rejected.drain(..rejected.len().saturating_sub(MAX_REJECTED));
        }
    }

    pub fn add(mut self, mut proposal: MemoryProposal) -> Result<MemoryOutcome> {
        let (place, proposals) = (destination(&proposal), &mut self.saved.proposals);
        let own = fingerprint(&place, &proposal.content.text);
        if let Some(twin) = proposals.iter().find(|other| fingerprint(&destination(other), &other.content.text) == own)
        {
            return Ok(outcome(MemoryStatus::Merged, &twin.id, None));
        }
        if proposals.iter().filter(|other| other.project == proposal.project).count() >= MAX_PROPOSALS {
            return Err(ReinsError::invalid(format!("The inbox is full: {MAX_PROPOSALS} proposals wait"))
                .hint("The user has to accept or reject some first."));
        }
        proposal.id = id_for(&place, &proposal.content.text, |id| proposals.iter().any(|other| other.id == id));
        let proposed = outcome(MemoryStatus::Proposed, &proposal.id, None);
        proposals.push(proposal);
        self.save().map(|()| proposed)
    }

    /// Drops the proposals of a text that is now settled. Says whether there were any.
    pub fn withdraw(&mut self, place: &str, text: &str) -> bool {
        let (count, settled) = (self.saved.proposals.len(), fingerprint(place, text));
        self.saved.proposals.retain(|other| fingerprint(&destination(other), &other.content.text) != settled);
        self.saved.proposals.len() < count
    }
}

fn project_of(proposal: &MemoryProposal) -> Option<ProjectKey> {
    proposal.project.as_deref().map(|root| ProjectKey::at(Path::new(root)))
}

fn destination(proposal: &MemoryProposal) -> String {
    place_of(project_of(proposal).as_ref()) + proposal.promote_to.as_deref().unwrap_or_default()
}

impl Memory {
    /// How many proposals are in the inbox.
    pub fn waiting(&self) -> usize {
        Inbox::read(&self.folder).map_or(0, |inbox| inbox.saved.proposals.len())
    }

    /// The only way in for what the user did not write.
    pub fn propose(&self, project: &ProjectKey, proposal: Proposal, settings: MemorySettings) -> Result<MemoryOutcome> {
        let Proposal { content, source, untrusted } = proposal;
        let unnamed = |status| Ok(MemoryOutcome { status, id: None, path: None });
        if settings.mode == MemoryMode::Off || (settings.pause_profile && content.kind == MemoryKind::Profile) {
            return unnamed(MemoryStatus::Ignored);
        }
        let content = checked(content)?;
        let _lock = self.lock()?;
        let project = (!content.kind.is_general()).then_some(project);
        let (mut shelf, mut inbox) = (self.shelf(project), Inbox::read(&self.folder)?);
        // A twin gains nothing from it, or a proposal could add its details to an entry unasked.
        if let Some(twin) = shelf.alike(&content.text).first() {
            return Ok(outcome(MemoryStatus::Merged, &twin.entry.id, Some(&twin.entry.path)));
        }
        if inbox.saved.rejected.contains(&fingerprint(&shelf.place(), &content.text)) {
            return unnamed(MemoryStatus::Rejected);
        }
        let replaced = content.replaces.as_deref().map(|id| shelf.find(id).ok_or_else(|| no_entry(id))).transpose()?;
        let overrules_the_user = replaced.is_some_and(|held| !held.entry.automatic);
        let can_be_saved = shelf.broken.is_empty() && has_room(&shelf, &content, None).is_ok();
        let may_reach_too_far = content.kind.is_general() && may_be_of_one_project(&content.text);
        // The redactor knows keys by their form, which a password in a sentence lacks.
        let may_be_secret = SECRET_WORDS.iter().any(|word| content.text.to_lowercase().contains(word));
        let needs_the_user = untrusted || may_reach_too_far || overrules_the_user || may_be_secret;
        if settings.mode == MemoryMode::Auto && !needs_the_user && can_be_saved {
            let saved = shelf.save(&content, Saving { source, automatic: true })?;
            if inbox.withdraw(&shelf.place(), &content.text) {
                inbox.save()?;
            }
            return Ok(saved);
        }
        let project = project.map(|project| project.root().to_string_lossy().into_owned());
        let date = today().to_string();
        inbox.add(MemoryProposal { id: String::new(), content, source, project, untrusted, promote_to: None, date })
    }

    pub(super) fn accept(
        &self,
        here: Option<&ProjectKey>,
        id: &str,
        edited: Option<MemoryDraft>,
    ) -> Result<MemoryOutcome> {
        let mut inbox = Inbox::read(&self.folder)?;
        let proposal = inbox.take(id)?;
        let mut content = checked(edited.unwrap_or_else(|| proposal.content.clone()))?;
        let accepted = match (&proposal.promote_to, project_of(&proposal)) {
            (Some(file), Some(project)) => promote::write(&self.folder, project.root(), file, &content)?,
            (_, project) => {
                let mut shelf = self.shelf_for(content.kind, project.as_ref().or(here))?;
                // What it replaces may have been forgotten while it waited.
                content.replaces = content.replaces.filter(|id| shelf.find(id).is_some());
                // Its first wording would otherwise be proposed again.
                inbox.refuse(&destination(&proposal), &proposal.content.text);
                shelf.save(&content, Saving { source: proposal.source, automatic: false })?
            }
        };
        inbox.save().map(|()| accepted)
    }

    pub(super) fn reject(&self, id: &str) -> Result<MemoryOutcome> {
        let mut inbox = Inbox::read(&self.folder)?;
        let proposal = inbox.take(id)?;
        inbox.refuse(&destination(&proposal), &proposal.content.text);
        inbox.save().map(|()| outcome(MemoryStatus::Rejected, id, None))
    }
}
