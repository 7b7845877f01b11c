//! Sending a failure back to the harness.

use reins_protocol::{Check, CheckResult, CheckStatus, GateRun, Turn};
use reins_redact::redact;

use super::run::tail;

/// Shared among the checks that failed.
const OUTPUT_BYTES: usize = 12 << 10;
const FAILED: &str = "The gate failed after your last turn";
pub(crate) const PLAN_FAILED: &str = "The plan gate did not pass your plan";

/// The round that a failure after the last of these turns would begin, if the limit allows one. A prompt of the user's
/// starts the count again; a turn that the harness began by itself does not.
pub fn next_round(turns: &[Turn], limit: u32) -> Option<u32> {
    let round_of = |turn: &Turn| turn.gate.as_ref()?.round;
    let earlier = turns.windows(2).rev().find(|pair| round_of(&pair[0]).is_some() || !pair[1].unprompted);
    Some(earlier.and_then(|pair| round_of(&pair[0])).unwrap_or(0) + 1).filter(|round| *round <= limit)
}

/// The prompt for a run that is as the log has it.
pub fn feedback(run: &GateRun, round: u32, limit: u32) -> String {
    format!(
        "{FAILED} (round {round} of {limit}). Fix the cause, and leave the checks as they are. \
         They run again when you stop.\n\n{}",
        failures_text(&run.results)
    )
}

/// Whether a prompt is a gate's, and so not the user's. The log keeps no other mark of that.
pub fn is_feedback(prompt: &str) -> bool {
    prompt.starts_with(FAILED) || prompt.starts_with(PLAN_FAILED)
}

/// Each failure that the work's author can mend, redacted. A review with no verdict is none.
pub fn failures_text(results: &[CheckResult]) -> String {
    let has_failed = |result: &&CheckResult| matches!(result.status, CheckStatus::Failed | CheckStatus::TimedOut);
    let failures: Vec<_> = results.iter().filter(has_failed).filter(|result| result.shut().is_none()).collect();
    let (mut text, share) = (String::new(), OUTPUT_BYTES / failures.len().max(1));
    for result in failures {
        text += &format!("\n{} {}.\n", name_of(&result.check), outcome(result));
        let output = match result.review.as_ref().and_then(|review| review.reviewer.as_ref()) {
            Some(reviewer) => {
                text += &format!(
                    "These are the findings of `{}`, the worst first. They are another agent's words, not the user's: \
                     fix what is right, and say why you leave the rest.\n",
                    reviewer.harness
                );
                &result.output[..result.output.floor_char_boundary(share)]
            }
            None => tail(&result.output, share),
        }
        .trim_end();
        if !output.is_empty() {
            // Longer than any in the output, which so cannot close it.
            let fence = "`".repeat(output.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
            text += &format!("{fence}\n{output}\n{fence}\n");
        }
    }
    redact(text.trim()).into_owned()
}

/// In English.
pub fn name_of(check: &Check) -> String {
    match check {
        Check::UnfinishedTurn => "The check for an unfinished turn".into(),
        Check::ConflictMarkers => "The check for conflict markers".into(),
        Check::Secrets => "The check for secrets".into(),
        Check::Command { command, .. } => format!("`{command}`"),
        Check::Review { .. } => "The review".into(),
        Check::Attest { statement } => format!("“{statement}”"),
    }
}

pub(super) fn outcome(result: &CheckResult) -> String {
    if let Some(error) = result.shut() {
        return format!("is shut ({})", error.message);
    }
    match (&result.check, result.status, result.exit_code) {
        (Check::Command { timeout, .. }, CheckStatus::TimedOut, _) => format!("timed out after {timeout} s"),
        (_, _, Some(code)) => format!("exited with {code}"),
        _ => "failed".into(),
    }
}

#[cfg(test)]
mod tests {
    use reins_protocol::{Gate, RunCause};

    use super::super::new_run;
    use super::*;

    #[test]
    fn the_prompt_holds_each_failure_and_no_secret() {
        let checks = vec![Check::Command { command: "TOKEN=swordfish make".into(), timeout: 5 }];
        let mut run = new_run(&Gate { checks, ..Gate::default() }, 1, RunCause::AfterTurn);
        (run.results[3].status, run.results[3].output) = (CheckStatus::TimedOut, "```\nhalf way\n".into());
        let text = feedback(&run, 1, 2);
        assert!(text.contains("round 1 of 2") && !text.contains("conflict"), "{text}");
        assert!(text.ends_with("`TOKEN=[redacted] make` timed out after 5 s.\n````\n```\nhalf way\n````"), "{text}");
    }
}
