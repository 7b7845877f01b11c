//! Evidence, and what it is worth for a task and its files as they are now.

use reins_protocol::*;
use reins_store::Book;

use super::wording::standing;
use super::{find_mut, require_open};
use crate::gates;

/// Each of a task's criteria, judged for the files with this fingerprint. A task that is done stays as it was then.
pub fn criteria(long: &LongTask, history: &TaskHistory, files: Option<&str>) -> Vec<Criterion> {
    let is_fresh = |evidence: &TaskEvidence| {
        let same_files = long.task.progress.state == TaskState::Done || Some(evidence.files.as_str()) == files;
        same_files && evidence.revision == long.revision && evidence.changed.is_empty()
    };
    let judge = |check: &Check| {
        let is_for_it = |evidence: &&TaskEvidence| evidence.task == long.task.id && evidence.result.check == *check;
        let evidence = history.evidence.iter().find(is_for_it);
        let verdict = match evidence {
            None => Verdict::Unverified,
            Some(evidence) if !is_fresh(evidence) => Verdict::Stale,
            Some(evidence) if evidence.result.status == CheckStatus::Passed => Verdict::Passed,
            Some(_) => Verdict::Failed,
        };
        Criterion { check: check.clone(), verdict, evidence: evidence.cloned() }
    };
    long.task.spec.checks.iter().map(judge).collect()
}

fn require_some(task: TaskId, criteria: &[Criterion]) -> Result<()> {
    if criteria.is_empty() {
        return Err(ReinsError::new(ErrorCode::Gate, format!("Task {task} has no criteria, so it cannot complete"))
            .hint("Add one: a command, a review, or something for the user to attest."));
    }
    Ok(())
}

pub(super) fn require_met(task: TaskId, criteria: &[Criterion]) -> Result<()> {
    require_some(task, criteria)?;
    let unmet = criteria.iter().zip(1..).filter(|(criterion, _)| criterion.verdict != Verdict::Passed);
    let unmet: Vec<_> = unmet.map(|(criterion, number)| format!("{number}. {}", standing(criterion))).collect();
    if unmet.is_empty() {
        return Ok(());
    }
    Err(ReinsError::new(ErrorCode::Gate, format!("Task {task} has not passed its gate:\n{}", unmet.join("\n")))
        .hint("Verify it on the files as they are now. Only the user can attest."))
}

/// The run that verifies a task: its commands, then its reviews. A review that has passed is not paid for again, and a
/// harness cannot ask again for one that has failed, in the hope of another verdict on the same files.
pub fn run_for(task: TaskId, criteria: &[Criterion], by_harness: bool) -> Result<GateRun> {
    require_some(task, criteria)?;
    let is_settled = |Criterion { verdict, evidence, .. }: &Criterion| match verdict {
        Verdict::Passed => true,
        Verdict::Failed => by_harness && evidence.as_ref().is_some_and(|evidence| evidence.result.shut().is_none()),
        _ => false,
    };
    let commands = criteria.iter().filter(|criterion| matches!(criterion.check, Check::Command { .. }));
    let reviews = criteria.iter().filter(|one| matches!(one.check, Check::Review { .. }) && !is_settled(one));
    let results = commands.chain(reviews).map(|criterion| CheckResult::waiting(criterion.check.clone())).collect();
    Ok(GateRun { results, ..gates::new_run(&Gate::default(), 0, RunCause::Asked) })
}

/// Keeps a run that began at this revision of the book's task.
pub fn record(book: &mut Book, revision: u32, run: GateRun, now: Timestamp) -> Result<()> {
    let long = find_mut(&mut book.tasks, book.id)?;
    require_open(long)?;
    long.updated_at = now;
    let GateRun { results, files, changed, .. } = gates::for_the_log(run);
    for result in results {
        let has_ended = matches!(result.status, CheckStatus::Passed | CheckStatus::Failed | CheckStatus::TimedOut);
        if has_ended && long.task.spec.checks.contains(&result.check) {
            let (files, changed) = (files.clone(), changed.clone());
            keep(&mut book.history, TaskEvidence { task: book.id, revision, result, files, changed, at: now });
        }
    }
    Ok(())
}

pub(super) fn keep(history: &mut TaskHistory, evidence: TaskEvidence) {
    history.evidence.retain(|old| old.result.check != evidence.result.check);
    history.evidence.push(evidence);
}
