//! How each harness stands: what an install for it alone would do.

use std::path::Path;

use reins_harness::native::{Files, Holder, Scope};
use reins_protocol::{InstallPlace, InstallState, InstallTarget, Result};

use super::block::MARKDOWN;
use super::content::{Content, Encoding};
use super::plan::{Plan, describe, exceeds};
use super::records::Records;
use super::spots::{is_read, top_of};
use super::transaction::{self, Locked};
use super::{Installer, Site};

impl Installer {
    /// It writes nothing, except to roll back a change that was cut off.
    pub fn status(&self) -> Result<Vec<InstallPlace>> {
        if transaction::is_interrupted(&self.folder()) {
            Locked::take(&self.folder())?.recover(false, &mut |_| Ok(()))?;
        }
        let (records, _) = self.records()?;
        self.sites.iter().filter(|site| self.serves(site)).map(|site| self.place(site, &records)).collect()
    }

    fn place(&self, site: &Site, records: &Records) -> Result<InstallPlace> {
        let kind = Some(site.files.rule_kind()).filter(|_| self.target() == InstallTarget::Rules);
        let mut place = InstallPlace {
            harness: site.harness.clone(),
            name: site.name.clone(),
            account: site.account.clone(),
            present: site.is_present(),
            per_project: kind.is_some_and(|kind| kind.scope == Scope::Project),
            whole_file: kind.is_some_and(|kind| matches!(kind.holder, Holder::Ours(_))),
            limit: kind.and_then(|kind| kind.limit).map(describe),
            hooks: site.files.hook_files().is_some(),
            path: None,
            state: InstallState::NeedsProject,
            findings: Vec::new(),
            can_restore: self.can_restore(site, records),
        };
        let Some(spots) = self.spots(site, records)? else { return Ok(place) };
        let (path, owner) = (spots.wanted.first().map(|spot| spot.path.clone()), spots.owner.clone());
        let mut plan = Plan::new(&self.folder(), records.clone());
        self.plan_install(vec![spots], &mut plan);
        let is_its = |file: &Path| {
            path.as_deref() == Some(file)
                || !owner.per_project && records.receipts.get(file).is_some_and(|one| one.owners.contains(&owner))
        };
        place.state = match plan.found.iter().any(|file| is_its(file)) {
            true if plan.edits.is_empty() && plan.obstacles.is_empty() => InstallState::Installed,
            _ if !plan.obstacles.is_empty() => InstallState::Blocked,
            true => InstallState::Outdated,
            false => InstallState::NotInstalled,
        };
        place.path = path.map(|path| path.display().to_string());
        place.findings = [plan.obstacles, plan.notes].concat();
        Ok(place)
    }
}

/// Whether a thread that Reins starts in `cwd` reads exactly these rules, whole, from the harness's own file.
pub fn reads_rules(files: &Files, cwd: &Path, text: &str) -> bool {
    let kind = files.rule_kind();
    let top = (kind.scope == Scope::Project).then(|| top_of(cwd));
    let read = || {
        let rules = files.rule_files(top.as_deref())?;
        let path = rules.candidates.iter().find(|path| is_read(path, &rules))?;
        Encoding::decode(Content::read_through_links(path).ok()?.bytes())
    };
    kind.read_in_reins
        && read().is_some_and(|(encoding, found)| {
            encoding.is_utf8(&found)
                && !kind.limit.is_some_and(|limit| exceeds(&found, limit))
                && MARKDOWN.find(&found) == Some(MARKDOWN.part(text))
        })
}
