//! Carries out a gate's checks, one after another.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use reins_process::{Launch, plain_text};
use reins_protocol::*;
use reins_redact::redact;
use reins_workspace::snapshots::Snapshots;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::baseline::Baseline;
use super::definition::{all_checks, globs};
use super::files::Files;
use super::scan::{Pattern, Scan};
use super::{Command, command, patterns};
use crate::review::{self, Reviewing};

/// Of each check's output. More is held than is saved, so that a secret at the cut is still seen whole.
const HELD_BYTES: usize = 32 << 10;
const SAVED_BYTES: usize = 16 << 10;

/// What a gate runs on.
pub struct Subject {
    pub snapshots: Snapshots,
    /// The folder whose files the result belongs to.
    pub folder: PathBuf,
    pub baselines: Vec<Baseline>,
    /// Where commands run, and with what environment. Its program is not used.
    pub place: Launch,
    /// The latest turn, if it did not complete.
    pub unfinished: Option<(TurnNumber, TurnStatus)>,
    /// With none, a review fails.
    pub reviewer: Option<Reviewing>,
}

pub fn new_run(gate: &Gate, turn: TurnNumber, cause: RunCause) -> GateRun {
    GateRun {
        turn,
        cause,
        verdict: Verdict::Running,
        snapshot: None,
        files: String::new(),
        changed: Vec::new(),
        skip: gate.skip.clone(),
        results: all_checks(gate).map(CheckResult::waiting).collect(),
        round: None,
        problem: None,
        started_at: now(),
    }
}

/// Fills in the run that `progress` holds. The verdict is given back, for the caller to show once it is saved.
pub async fn run(subject: Subject, progress: &watch::Sender<GateRun>, cancel: &CancellationToken) -> Result<Verdict> {
    let Subject { snapshots, folder, baselines, place, unfinished, reviewer } = subject;
    let take = || {
        let (snapshots, folder) = (snapshots.clone(), folder.clone());
        cancel.run_until_cancelled(blocking(move || Files::take(&snapshots, &folder)))
    };
    let Some(files) = take().await.transpose()? else { return Ok(Verdict::Cancelled) };
    progress.send_modify(|run| (run.snapshot, run.files) = (Some(files.snapshot.clone()), files.fingerprint.clone()));
    let GateRun { skip, results, .. } = progress.borrow().clone();
    let scan =
        Arc::new(Scan { snapshots: snapshots.clone(), files, baselines, skip: globs(&skip)?, cancel: cancel.clone() });

    for (index, CheckResult { check, .. }) in results.into_iter().enumerate() {
        let started = Instant::now();
        progress.send_modify(|run| run.results[index].status = CheckStatus::Running);
        let print = |text: &str| progress.send_modify(|run| append(&mut run.results[index], text));
        let report = |findings: Result<Vec<String>>| {
            let findings = findings.unwrap_or_else(|error| vec![error.to_string()]);
            findings.iter().for_each(|finding| print(&format!("{finding}\n")));
            (if findings.is_empty() { CheckStatus::Passed } else { CheckStatus::Failed }, None)
        };
        let (status, exit_code) = match check {
            Check::UnfinishedTurn => report(Ok(unfinished.map(describe).into_iter().collect())),
            Check::ConflictMarkers => report(find(&scan, patterns::marker_lines).await),
            Check::Secrets => report(find(&scan, patterns::secret_lines).await),
            Check::Command { command, timeout } => {
                command::run(&Command::Line(command), timeout, &place, cancel, print).await
            }
            Check::Review { review } => (have_reviewed(review, reviewer.as_ref(), progress, index).await, None),
            Check::Attest { .. } => report(Ok(vec!["Only the user can attest this.".to_owned()])),
        };
        let status = if cancel.is_cancelled() { CheckStatus::Cancelled } else { status };
        progress.send_modify(|run| {
            let result = &mut run.results[index];
            (result.status, result.exit_code) = (status, exit_code);
            result.millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        });
        if status == CheckStatus::Cancelled {
            return Ok(Verdict::Cancelled);
        }
    }

    let Some(after) = take().await.transpose()? else { return Ok(Verdict::Cancelled) };
    let changed = blocking(move || Ok(after.touched_since(&scan.files))).await?;
    let all_passed = progress.borrow().results.iter().all(|result| result.status == CheckStatus::Passed);
    let verdict = match all_passed {
        _ if !changed.is_empty() => Verdict::Stale,
        true => Verdict::Passed,
        false => Verdict::Failed,
    };
    progress.send_modify(|run| run.changed = changed);
    Ok(verdict)
}

/// One command that is part of no gate, and so may change files. The result is as it would be for the log.
pub async fn run_alone(command: &Command, timeout: u32, place: &Launch, cancel: &CancellationToken) -> CheckResult {
    const SHOWN_BYTES: usize = 1 << 10;
    let written = match command {
        Command::Line(line) => line.clone(),
        Command::Arguments(arguments) => arguments.join(" "),
    };
    let shown = redact(&plain_text(&written)).into_owned();
    let check = Check::Command { command: shown[..shown.floor_char_boundary(SHOWN_BYTES)].to_owned(), timeout };
    let (started, mut result) = (Instant::now(), CheckResult::waiting(check));
    if written.trim().is_empty() {
        return CheckResult { status: CheckStatus::Failed, output: "The command is empty.\n".to_owned(), ..result };
    }
    let (status, exit_code) = command::run(command, timeout, place, cancel, |text| append(&mut result, text)).await;
    let millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
    CheckResult { status, exit_code, millis, output: saved(&result.output), ..result }
}

async fn have_reviewed(
    check: ReviewCheck,
    reviewer: Option<&Reviewing>,
    progress: &watch::Sender<GateRun>,
    index: usize,
) -> CheckStatus {
    let (shown, asked) = (progress.clone(), check.clone());
    let announce = move |who: Reviewer| shown.send_modify(|run| run.results[index] = review::pending(&asked, who));
    let result = match reviewer {
        Some(reviewer) => reviewer(check, Box::new(announce)).await,
        None => {
            review::result_of(&check, None, ReviewOutcome::Shut { error: ReinsError::internal("Nobody can review") })
        }
    };
    let status = result.status;
    progress.send_modify(|run| run.results[index] = result);
    status
}

/// With the end of each output, as plain text and without secrets.
pub fn for_the_log(mut run: GateRun) -> GateRun {
    // A review's is clean and bounded already, and begins with what matters most.
    for result in run.results.iter_mut().filter(|result| result.review.is_none()) {
        result.output = saved(&result.output);
    }
    run
}

fn saved(output: &str) -> String {
    tail(&redact(&plain_text(output)), SAVED_BYTES).to_owned()
}

pub(super) fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn append(result: &mut CheckResult, text: &str) {
    result.printed += text.len() as u64;
    result.output.push_str(text);
    let excess = result.output.len() - tail(&result.output, HELD_BYTES).len();
    result.output.drain(..excess);
}

fn describe((turn, status): (TurnNumber, TurnStatus)) -> String {
    let how = match status {
        TurnStatus::Running => "is still running",
        TurnStatus::Cancelled => "was stopped",
        TurnStatus::Interrupted => "was interrupted",
        _ => "failed",
    };
    format!("Turn {turn} {how}. Let a turn complete, or undo this one.")
}

async fn find(scan: &Arc<Scan>, pattern: Pattern) -> Result<Vec<String>> {
    let scan = Arc::clone(scan);
    blocking(move || scan.find(pattern)).await
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(ReinsError::internal)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_output_keeps_its_end_and_the_log_gets_no_secret() {
        let mut run = new_run(&Gate::default(), 1, RunCause::Asked);
        (0..100).for_each(|_| append(&mut run.results[0], &"错".repeat(1000)));
        append(&mut run.results[0], "\n\x1b[31mTOKEN=\x1b[0mswordfish\n");
        assert!(run.results[0].output.len() <= HELD_BYTES && run.results[0].printed > 300_000);
        let saved = for_the_log(run).results.remove(0).output;
        assert!(saved.len() <= SAVED_BYTES && saved.ends_with("错\nTOKEN=[redacted]\n"));
    }
}
