//! A review as a check's result, whose output is the review in plain words.

use reins_protocol::*;

pub fn result_of(check: &ReviewCheck, reviewer: Option<Reviewer>, outcome: ReviewOutcome) -> CheckResult {
    let (status, output) = match &outcome {
        ReviewOutcome::Pending => (CheckStatus::Cancelled, String::new()),
        ReviewOutcome::Verdict { passed, summary, findings } => {
            let lines: String = findings.iter().map(line_of).collect();
            (if *passed { CheckStatus::Passed } else { CheckStatus::Failed }, format!("{summary}\n{lines}"))
        }
        ReviewOutcome::Skipped { reason } => (CheckStatus::Passed, format!("Not reviewed: {}.\n", why(reason))),
        ReviewOutcome::Shut { error } => (CheckStatus::Failed, format!("{error}\n")),
    };
    let (printed, review) = (output.len() as u64, Some(Box::new(Review { reviewer, outcome })));
    CheckResult { status, output, printed, review, ..CheckResult::waiting(Check::Review { review: check.clone() }) }
}

/// While the reviewer works.
pub fn pending(check: &ReviewCheck, reviewer: Reviewer) -> CheckResult {
    CheckResult { status: CheckStatus::Running, ..result_of(check, Some(reviewer), ReviewOutcome::Pending) }
}

fn line_of(ReviewFinding { file, line, severity, message }: &ReviewFinding) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = file.as_ref().map(|file| format!(" {file}{line}:")).unwrap_or_default();
    format!("- [{}]{place} {}\n", severity.name(), message.replace('\n', "\n  "))
}

fn why(reason: &ReviewSkip) -> String {
    match reason {
        ReviewSkip::NoRisk { files, modules } => format!("no risky path (files: {files}, modules: {modules})"),
        ReviewSkip::NoChanges => "nothing changed".into(),
        ReviewSkip::Overridden => "the user overrode the gate".into(),
    }
}
