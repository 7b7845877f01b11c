//! Puts the rules and the memory hooks into harnesses' own files, and takes them out again.
//!
//! `spots` says which files a harness reads, `plan` what each must become, and `transaction` changes all of them or
//! none. A `form` knows what is ours in one kind of file; every other byte is the user's. All of it blocks.

mod actions;
mod approvals;
mod block;
mod content;
mod form;
mod hooks;
mod json;
mod lines;
mod plan;
mod records;
mod spots;
mod status;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod transaction;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use reins_harness::native::Files;
use reins_protocol::{
    ErrorCode, HarnessId, InstallAction, InstallChange, InstallChangeKind, InstallFinding, InstallOutcome,
    InstallRequest, InstallTarget, ReinsError, Result,
};
use similar::{ChangeTag, TextDiff};

use content::{Content, Encoding};
use plan::Plan;
use records::{Records, Step};
pub use status::reads_rules;
use transaction::{Edit, Locked, Watcher};

const MAX_DIFF_LINES: usize = 400;

/// One login of one harness.
pub struct Site {
    pub harness: HarnessId,
    pub name: String,
    pub account: Option<String>,
    pub files: Files,
    /// Whether its program was found.
    pub installed: bool,
}

impl Site {
    fn is_present(&self) -> bool {
        self.installed || self.files.home().is_dir()
    }
}

pub enum Payload {
    Rules(String),
    /// With the `reins` that they run.
    Hooks {
        helper: PathBuf,
    },
}

pub struct Installer {
    home: PathBuf,
    sites: Vec<Site>,
    project: Option<PathBuf>,
    payload: Payload,
    /// The folders that a link may lead into.
    allowed: OnceCell<Vec<PathBuf>>,
}

impl Installer {
    /// `sites` are those of every harness, chosen or not. `home` is Reins's.
    pub fn new(home: PathBuf, sites: Vec<Site>, project: Option<PathBuf>, payload: Payload) -> Self {
        Self { home, sites, project, payload, allowed: OnceCell::new() }
    }

    /// An obstacle is an error, except in a dry run or where `force` gets past it.
    pub fn change(&self, request: &InstallRequest) -> Result<InstallOutcome> {
        self.change_watched(request, &mut |_| Ok(()))
    }

    fn change_watched(&self, request: &InstallRequest, watcher: Watcher) -> Result<InstallOutcome> {
        let folder = self.folder();
        let locked = (!request.dry_run).then(|| Locked::take(&folder)).transpose()?;
        match &locked {
            Some(locked) => locked.recover(request.force, watcher)?,
            None if transaction::is_interrupted(&folder) => {
                return Err(ReinsError::new(ErrorCode::StorageBusy, "Another change is under way, or was cut off")
                    .hint("`reins rules status` waits for it or rolls it back."));
            }
            None => {}
        }
        let (records, records_file) = self.records()?;
        let mut plan = self.plan(request, records.clone())?;
        let mut outcome = InstallOutcome {
            changes: plan.edits.iter().map(|edit| describe(edit, &plan, &records)).collect(),
            obstacles: plan.obstacles.clone(),
            notes: plan.notes.clone(),
            backups: None,
        };
        let Some(locked) = locked else { return Ok(outcome) };
        if plan.obstacles.iter().any(|obstacle| !(request.force && obstacle.forcible)) {
            return Err(refusal(&plan.obstacles));
        }
        if plan.edits.is_empty() && plan.records == records {
            return Ok(outcome);
        }

        if request.action != InstallAction::Restore {
            plan.records.push(Step { target: self.target(), undos: std::mem::take(&mut plan.undos) });
        }
        let made = actions::missing_folders(&plan);
        let Records { receipts, folders, .. } = &mut plan.records;
        folders.extend(made.iter().cloned());
        let unused: Vec<_> = folders.extract_if(.., |one| !receipts.keys().any(|path| path.starts_with(one))).collect();
        let bytes = serde_json::to_vec_pretty(&plan.records).map_err(|error| {
            ReinsError::invalid(format!("The install cannot be recorded: {error}")).hint("Rename the folder.")
        })?;
        plan.edit(&folder.join(records::FILE), records_file, Content::File { bytes, mode: Some(0o600) });
        locked.apply(&plan.backup, &plan.edits, &made, !plan.obstacles.is_empty(), watcher)?;

        // One that the user has put something in stays.
        unused.iter().rev().for_each(|folder| drop(std::fs::remove_dir(folder)));
        locked.prune(&plan.records.backups(&folder));
        outcome.backups = Some(folder.join(&plan.backup).display().to_string());
        Ok(outcome)
    }

    fn plan(&self, InstallRequest { action, harnesses, .. }: &InstallRequest, records: Records) -> Result<Plan> {
        let is_served = |id: &&HarnessId| self.sites.iter().any(|site| site.harness == **id && self.serves(site));
        if let Some(id) = harnesses.iter().find(|id| !is_served(id)) {
            let what = if self.target() == InstallTarget::Rules { "rule file" } else { "hooks" };
            return Err(ReinsError::new(ErrorCode::Unsupported, format!("Reins knows no {what} of `{id}`"))
                .hint("It needs none inside Reins. `reins rules capabilities` lists those that have them."));
        }
        let mut plan = Plan::new(&self.folder(), records);
        match action {
            InstallAction::Install => self.plan_install(self.chosen_spots(harnesses, &plan.records)?, &mut plan),
            InstallAction::Uninstall => self.plan_uninstall(harnesses, &mut plan)?,
            InstallAction::Restore => self.plan_restore(harnesses, &mut plan)?,
        }
        Ok(plan)
    }

    fn chosen_spots(&self, harnesses: &[HarnessId], records: &Records) -> Result<Vec<spots::Spots>> {
        if matches!(&self.payload, Payload::Rules(text) if text.trim().is_empty()) {
            return Err(ReinsError::invalid("There are no rules to install")
                .hint("Write your own in rules/personal.md, or switch the default rules on."));
        }
        let (named, mut all) = (!harnesses.is_empty(), Vec::new());
        for site in
            self.sites.iter().filter(|site| if named { harnesses.contains(&site.harness) } else { site.is_present() })
        {
            match self.spots(site, records)? {
                None if named => {
                    return Err(ReinsError::invalid(format!("{} reads rules only in a project", site.name))
                        .hint("Name the project with --cwd."));
                }
                spots => all.extend(spots),
            }
        }
        if all.is_empty() {
            return Err(ReinsError::new(
                ErrorCode::NotInstalled,
                "No harness to install into was found on this machine",
            )
            .hint("Name one with --harness."));
        }
        Ok(all)
    }

    /// A file that has become a link since takes its receipt to where that leads.
    fn records(&self) -> Result<(Records, Content)> {
        let (mut records, file) = Records::read(&self.folder())?;
        for (path, receipt) in std::mem::take(&mut records.receipts) {
            let path = self.locate(&path, receipt.form.clone(), None).path;
            let owners = receipt.owners.clone();
            records.receipts.entry(path).or_insert(receipt).owners.extend(owners);
        }
        Ok((records, file))
    }

    fn folder(&self) -> PathBuf {
        self.home.join("install")
    }

    fn target(&self) -> InstallTarget {
        match self.payload {
            Payload::Rules(_) => InstallTarget::Rules,
            Payload::Hooks { .. } => InstallTarget::Hooks,
        }
    }

    fn serves(&self, site: &Site) -> bool {
        self.target() == InstallTarget::Rules || site.files.hook_files().is_some()
    }
}

fn refusal(obstacles: &[InstallFinding]) -> ReinsError {
    let sentence = |InstallFinding { kind, path, detail, .. }: &InstallFinding| {
        format!("{path} {}{}", kind.describe(), detail.as_ref().map(|text| format!(" ({text})")).unwrap_or_default())
    };
    let hint = match obstacles.iter().all(|obstacle| obstacle.forcible) {
        true => {
            "Nothing was changed. Put that right, leave the harness out, or use --force to take over after a backup."
        }
        false => "Nothing was changed. Put that right, or leave the harness out.",
    };
    ReinsError::new(ErrorCode::InTheWay, obstacles.iter().map(sentence).collect::<Vec<_>>().join("; ")).hint(hint)
}

/// Lines that stay are left out: a harness's settings may hold keys.
fn describe(Edit { path, before, after, .. }: &Edit, plan: &Plan, earlier: &Records) -> InstallChange {
    let text = |content: &Content| match content {
        Content::Link(target) => format!("(a link to {})\n", target.display()),
        _ => String::from_utf8_lossy(&Encoding::decode(content.bytes()).unwrap_or_default().1).into_owned(),
    };
    let (old, new) = (text(before), text(after));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
    let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    let mut lines: Vec<_> =
        changed.take(MAX_DIFF_LINES + 1).map(|line| format!("{}{}", line.tag(), line.value())).collect();
    if let Some(last) = lines.get_mut(MAX_DIFF_LINES) {
        "…".clone_into(last);
    }
    let receipts = [&plan.records, earlier].into_iter().filter_map(|records| records.receipts.get(path));
    let concerned = plan.undos.iter().filter(|undo| undo.path == *path).flat_map(|undo| &undo.owners);
    let harnesses: BTreeSet<_> =
        receipts.flat_map(|one| &one.owners).chain(concerned).map(|one| one.harness.clone()).collect();
    InstallChange {
        path: path.display().to_string(),
        harnesses: harnesses.into_iter().collect(),
        kind: match (before, after) {
            (Content::Absent, _) => InstallChangeKind::Create,
            (_, Content::Absent) => InstallChangeKind::Remove,
            _ => InstallChangeKind::Edit,
        },
        diff: reins_redact::redact(&lines.join("\n")).into_owned(),
    }
}
