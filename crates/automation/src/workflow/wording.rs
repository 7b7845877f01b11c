//! What harnesses and users are told about a run, in English.

use reins_protocol::*;
use reins_tasks::gates::failures_text;

use super::library::File;
use super::order::is_settled;

pub(super) const NO_GOAL: &str = "None was stated. Judge whether the work is correct and safe.";
const REPEATED: &str = "Your last turn on this did not finish, and some of the work may be done. The task again:";

/// As a condition or a template sees it.
pub fn status_of(progress: &StepProgress) -> &'static str {
    match progress.task.state {
        TaskState::Done if progress.skipped => "skipped",
        TaskState::Done => "passed",
        TaskState::Failed => "failed",
        TaskState::Cancelled => "cancelled",
        TaskState::Pending => "pending",
        TaskState::Waiting => "waiting",
        _ => "running",
    }
}

/// Its chip covers no text. It is the proof that it arrived, and keeps it from passing for the user's words.
pub(super) fn prompt(text: &str, is_repeated: bool, delivery: DeliveryId, task: TaskId) -> Prompt {
    let text = if is_repeated { format!("{REPEATED}\n\n{text}") } else { text.to_owned() };
    let source = ChipSource::Team { delivery, from: Party::Reins, task: Some(task) };
    Prompt { text, chips: vec![Chip { start: 0, end: 0, label: "Reins".to_owned(), source }], ..Prompt::default() }
}

pub(super) fn failure_for_fixer(step: &WorkflowStep, task: &TaskProgress) -> String {
    format!(
        "The workflow's step `{}` has checked your work, and failed. This is fix {} of at most {}.\n\n{}\n\nFix the cause, \
         and do not weaken the check. Your final message takes the place of your last one, so make it complete.",
        step.id,
        task.round,
        step.retries,
        failures_text(&task.checks)
    )
}

/// Why a step did not pass, as the end of a sentence that begins with its name.
pub fn describe(run: &WorkflowRun, progress: &StepProgress) -> Option<String> {
    Some(match progress.task.problem.as_ref()? {
        TaskProblem::TimedOut => "timed out".to_owned(),
        TaskProblem::Stopped => "was stopped".to_owned(),
        TaskProblem::Interrupted => "was interrupted".to_owned(),
        TaskProblem::GaveUp { reason } if reason.is_empty() => "was refused".to_owned(),
        TaskProblem::GaveUp { reason } => format!("was refused: {reason}"),
        TaskProblem::TurnsFailed { message } | TaskProblem::Broken { message } => format!("failed: {message}"),
        TaskProblem::NeedCancelled { need } => {
            let need = run.steps.get(super::definition::index_of(*need)).map_or("", |need| &need.step.id);
            format!("did not run, since `{need}` did not pass")
        }
        TaskProblem::ChecksFailed | TaskProblem::Conflict { .. } => match progress.exit_code {
            Some(code) if code != 0 => format!("failed with exit code {code}"),
            _ => "failed".to_owned(),
        },
    })
}

/// How a run stands, in one line.
pub fn outcome(run: &WorkflowRun) -> String {
    let failed = run.steps.iter().find(|step| step.progress.task.state == TaskState::Failed && !is_settled(step));
    match (run.status, failed) {
        (WorkflowStatus::Failed, Some(StepRun { step, progress })) => {
            let why = describe(run, progress).unwrap_or_default();
            format!("The step `{}` {}", step.id, why.lines().next().unwrap_or("failed"))
        }
        (WorkflowStatus::Failed, None) => "The workflow failed".to_owned(),
        (WorkflowStatus::Passed, _) => "The workflow passed".to_owned(),
        (WorkflowStatus::Running, _) => "The workflow is running".to_owned(),
        (WorkflowStatus::Cancelled, _) => "The workflow was cancelled".to_owned(),
        (WorkflowStatus::Interrupted, _) => "The workflow was interrupted".to_owned(),
    }
}

pub fn refusal(file: &File, mistakes: &[WorkflowMistake]) -> ReinsError {
    let name = file.path.as_ref().map_or_else(|| file.name.clone(), |path| path.display().to_string());
    let lines: String = mistakes.iter().map(|one| format!("\n  line {}: {}", one.line, one.message)).collect();
    ReinsError::invalid(format!("The workflow {name} cannot run:{}", reins_redact::redact(&lines)))
        .hint("Nothing has run. Correct it, and try again.")
}
