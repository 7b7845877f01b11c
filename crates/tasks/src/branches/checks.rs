//! Runs a task's checks as a gate's are run.

use reins_protocol::*;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::gates::{self, Subject};

const MOST_NAMED: usize = 10;

/// The scans for markers and secrets, then the commands among `checks`. Reviews are the caller's. The results are
/// redacted, and all have passed only if no file changed meanwhile.
pub async fn run_checks(
    subject: Subject,
    checks: &[Check],
    skip: Vec<String>,
    cancel: &CancellationToken,
) -> Result<Vec<CheckResult>> {
    let checks = checks.iter().filter(|check| matches!(check, Check::Command { .. })).cloned().collect();
    let mut run = gates::new_run(&Gate { checks, skip, ..Gate::default() }, 0, RunCause::Asked);
    // A task is checked only after a turn that completed.
    run.results.retain(|result| result.check != Check::UnfinishedTurn);
    let progress = watch::Sender::new(run);
    if gates::run(subject, &progress, cancel).await? == Verdict::Cancelled {
        return Err(ReinsError::new(ErrorCode::Gate, "The checks were cancelled").hint("Retry the task."));
    }
    let GateRun { mut results, changed, .. } = gates::for_the_log(progress.borrow().clone());
    fail_as_changed(&mut results, &changed);
    Ok(results)
}

/// Checks that ran on other files than those that would be committed have not passed. The last one says so.
pub fn fail_as_changed(results: &mut [CheckResult], changed: &[String]) {
    let last = results.iter_mut().rfind(|result| !matches!(result.check, Check::Review { .. }));
    let Some(last) = last.filter(|_| !changed.is_empty()) else { return };
    if last.status == CheckStatus::Passed {
        (last.status, last.exit_code) = (CheckStatus::Failed, None);
    }
    let named: Vec<_> = changed.iter().take(MOST_NAMED).map(|path| format!("{path:?}")).collect();
    last.output.push_str(&format!(
        "\nThese files changed while the checks ran, or are hidden from git: {}. A check may only write files that git \
         ignores.\n",
        reins_redact::redact(&named.join(", "))
    ));
}
