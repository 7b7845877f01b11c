//! The goals of an install, an uninstall and a restore.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, HarnessId, InstallFindingKind as Kind, ReinsError, Result};

use super::content::{Content, Encoding, in_real_folder};
use super::form::{Form, Part};
use super::plan::{Goal, Goals, Plan, Wanted, finding};
use super::records::{Owner, Records, Step, Undo};
use super::spots::{Spot, Spots};
use super::{Installer, Site};

/// The goal for a file, at first to leave it as it is.
fn goal<'a>(goals: &'a mut Goals, records: &Records, path: &Path, form: &Form) -> &'a mut Goal {
    let owners = records.receipts.get(path).map(|receipt| receipt.owners.clone()).unwrap_or_default();
    let (concerned, limits, usual) = Default::default();
    let untouched = Goal { form: form.clone(), part: Wanted::AsItIs, concerned, owners, limits, usual };
    goals.entry(path.to_owned()).or_insert(untouched)
}

impl Installer {
    pub(super) fn plan_install(&self, all: Vec<Spots>, plan: &mut Plan) {
        let (mut goals, mut escaping) = (Goals::new(), Vec::new());
        // First, as one harness may leave a file that another comes to.
        self.release(&mut goals, plan, &|owner| all.iter().any(|spots| spots.owner == *owner));
        for Spots { owner, wanted, notes, .. } in all {
            plan.notes.extend(notes);
            for Spot { path, escapes, form, part, limit } in wanted {
                escaping.extend(escapes.map(|named| (named, path.clone())));
                let goal = goal(&mut goals, &plan.records, &path, &form);
                goal.concerned.insert(owner.clone());
                goal.owners.insert(owner.clone());
                goal.limits.extend(limit);
                goal.usual.clone_from(&part);
                goal.part = part.map_or(Wanted::Nothing, Wanted::Part);
            }
        }
        reach_all(goals, plan);
        // If our part is there already, the user forced it there or moved it there.
        for (named, path) in escaping.into_iter().filter(|(_, path)| !plan.found.contains(path)) {
            plan.obstacles.push(finding(Kind::Link, &named, Some(path.display().to_string())));
        }
    }

    pub(super) fn plan_uninstall(&self, harnesses: &[HarnessId], plan: &mut Plan) -> Result<()> {
        let (mut goals, top) = (Goals::new(), self.project_top());
        self.release(&mut goals, plan, &|owner| is_chosen(owner, harnesses, top.as_deref()));
        // A part with no receipt is found too: the home may be new, or the files copied from another machine.
        for site in self.sites.iter().filter(|site| harnesses.is_empty() || harnesses.contains(&site.harness)) {
            let Some(Spots { owner, wanted, others, .. }) = self.spots(site, &plan.records)? else { continue };
            for Spot { path, escapes, form, part, .. } in wanted.into_iter().chain(others) {
                if escapes.is_none() && !plan.records.receipts.contains_key(&path) {
                    let goal = goal(&mut goals, &plan.records, &path, &form);
                    goal.concerned.insert(owner.clone());
                    goal.usual = part;
                }
            }
        }
        reach_all(goals, plan);
        Ok(())
    }

    fn release(&self, goals: &mut Goals, plan: &Plan, leaves: &dyn Fn(&Owner) -> bool) {
        for (path, receipt) in plan.records.receipts.iter().filter(|(_, receipt)| receipt.target() == self.target()) {
            for owner in receipt.owners.iter().filter(|owner| leaves(owner)) {
                let goal = goal(goals, &plan.records, path, &receipt.form);
                goal.owners.remove(owner);
                goal.concerned.insert(owner.clone());
            }
        }
    }

    pub(super) fn can_restore(&self, site: &Site, records: &Records) -> bool {
        self.latest_step(std::slice::from_ref(&site.harness), records).is_some()
    }

    fn latest_step(&self, harnesses: &[HarnessId], records: &Records) -> Option<usize> {
        let top = self.project_top();
        let is_about = |undo: &Undo| undo.owners.iter().any(|owner| is_chosen(owner, harnesses, top.as_deref()));
        records.steps.iter().rposition(|step| step.target == self.target() && step.undos.iter().any(is_about))
    }

    pub(super) fn plan_restore(&self, harnesses: &[HarnessId], plan: &mut Plan) -> Result<()> {
        let index = self.latest_step(harnesses, &plan.records).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, "There is no step to go back by")
                .hint("Only an install or an uninstall can be restored.")
        })?;
        let (Step { target, undos }, top) = (plan.records.steps.remove(index), self.project_top());
        let mut left = Vec::new();
        for undo in undos {
            let (chosen, others): (BTreeSet<_>, BTreeSet<_>) =
                undo.owners.iter().cloned().partition(|owner| is_chosen(owner, harnesses, top.as_deref()));
            if !chosen.is_empty() {
                restore(&undo, chosen, plan);
            }
            if !others.is_empty() {
                left.push(Undo { owners: others, ..undo });
            }
        }
        if !left.is_empty() {
            plan.records.steps.insert(index, Step { target, undos: left });
        }
        Ok(())
    }
}

/// With no project, those of every project are chosen.
fn is_chosen(owner: &Owner, harnesses: &[HarnessId], project: Option<&Path>) -> bool {
    (harnesses.is_empty() || harnesses.contains(&owner.harness))
        && (!owner.per_project || project.is_none_or(|project| owner.folder == project))
}

fn reach_all(goals: Goals, plan: &mut Plan) {
    for (path, mut goal) in goals {
        match goal.part {
            Wanted::AsItIs if goal.owners.is_empty() => goal.part = Wanted::Nothing,
            Wanted::AsItIs if goal.form != Form::Exclude => {
                let others: BTreeSet<_> = goal.owners.iter().map(|owner| owner.harness.as_str()).collect();
                plan.notes.push(finding(Kind::Shared, &path, Some(Vec::from_iter(others).join(", "))));
            }
            _ => {}
        }
        plan.reach(&path, goal);
    }
}

/// A file that is as the step left it gets its old bytes. In any other, only our part goes back.
fn restore(undo: &Undo, chosen: BTreeSet<Owner>, plan: &mut Plan) {
    let Undo { path, form, before, after, receipt, .. } = undo;
    let earlier = receipt.as_ref().map(|receipt| receipt.owners.clone()).unwrap_or_default();
    let mut goals = Goals::new();
    let goal = goal(&mut goals, &plan.records, path, form);
    goal.owners.retain(|owner| !chosen.contains(owner));
    goal.owners.extend(earlier.intersection(&chosen).cloned());
    goal.concerned = chosen;
    if let Some(before) = before {
        let moved = in_real_folder(path);
        if moved != *path {
            plan.obstacles.push(finding(Kind::Link, path, Some(moved.display().to_string())));
        }
        let before = match plan.load(before) {
            Ok(before) => before,
            Err(obstacle) => return plan.obstacles.push(obstacle),
        };
        if let Some(now) = Content::read(path).ok().filter(|now| now.digest() == *after && goal.owners == earlier) {
            let before = match before {
                Content::File { bytes, mode } => Content::File { bytes, mode: now.mode().or(mode) },
                other => other,
            };
            plan.edit(path, now, before);
            return plan.set_receipt(path, receipt.clone());
        }
        if let Some(part) = part_in(&before, form).filter(|_| !goal.owners.is_empty()) {
            goal.part = Wanted::Part(part);
        }
    }
    reach_all(goals, plan);
}

fn part_in(content: &Content, form: &Form) -> Option<Part> {
    form.find(&Encoding::decode(content.bytes())?.1).ok()?
}

/// The folders that the edits need and that are not there, parents first.
pub fn missing_folders(plan: &Plan) -> Vec<PathBuf> {
    let made = plan.edits.iter().filter(|edit| edit.before == Content::Absent);
    let missing = made.flat_map(|edit| edit.path.ancestors().skip(1).take_while(|folder| !folder.exists()));
    missing.map(Path::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
}
