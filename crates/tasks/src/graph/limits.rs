//! What a graph may hold.

use reins_protocol::{Budget, Party, ReinsError, Result, TaskSpec, one_line};
use reins_redact::redact;

use crate::gates::validate_check;

/// Seconds.
pub const DEFAULT_TIMEOUT: u32 = 30 * 60;
pub const DEFAULT_ROUNDS: u32 = 2;

pub(super) const MAX_LIVE_DELEGATES: usize = 8;
/// With delegates, and those who were removed.
pub(super) const MAX_MEMBERS_EVER: usize = 200;
pub(crate) const MAX_TASKS: usize = 500;
pub(super) const MAX_MESSAGES: usize = 2000;
pub const MAX_NEEDS: usize = 50;
pub(super) const MAX_PROMPT_BYTES: usize = 64 << 10;
pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 10;
pub const MAX_RESULT_BYTES: usize = 32 << 10;
pub(super) const MAX_REASON_BYTES: usize = 2 << 10;
pub(super) const MAX_NAME_CHARS: usize = 40;
/// Failed turns in a row.
pub(super) const MAX_FAILURES: u32 = 3;
/// How many times in a row a task's work may conflict.
pub(super) const MAX_CONFLICTS: usize = 5;
/// Messages between two parties while no task moves.
pub(super) const BACK_AND_FORTH: usize = 12;
pub(super) const MESSAGES_IN_A_PROMPT: usize = 16;

const MAX_TITLE_CHARS: usize = 200;
const DERIVED_TITLE_CHARS: usize = 60;
pub const MAX_CHECKS: usize = 20;
pub const MAX_ROUNDS: u32 = 10;
pub const MAX_TIMEOUT: u32 = 24 * 60 * 60;

pub(crate) fn refuse<T>(message: impl Into<String>, hint: &str) -> Result<T> {
    Err(ReinsError::invalid(message).hint(hint))
}

/// Text that must be there, and must fit.
pub(crate) fn check_text(what: &str, text: &str, max_bytes: usize) -> Result<()> {
    if text.trim().is_empty() {
        return refuse(format!("{what} is empty"), "Write something in it.");
    }
    if text.len() > max_bytes {
        let message = format!("{what} is over {} KB", max_bytes >> 10);
        return refuse(message, "Put the long part in a file, and name that file.");
    }
    Ok(())
}

/// The spec as it is saved. Its needs are checked against the graph elsewhere.
pub(crate) fn admit(mut spec: TaskSpec, by: Party) -> Result<TaskSpec> {
    check_text("A task's prompt", &spec.prompt, MAX_PROMPT_BYTES)?;
    if spec.title.chars().nth(MAX_TITLE_CHARS).is_some() {
        return refuse(format!("A task's title is over {MAX_TITLE_CHARS} characters"), "Put the detail in its prompt.");
    }
    if spec.checks.len() > MAX_CHECKS {
        return refuse(format!("A task can have at most {MAX_CHECKS} checks"), "Put some of them in one script.");
    }
    if spec.rounds > MAX_ROUNDS {
        return refuse(format!("Failed checks can go back for at most {MAX_ROUNDS} rounds"), "Choose fewer.");
    }
    if spec.timeout > MAX_TIMEOUT {
        return refuse(format!("A task cannot have a timeout of {} s", spec.timeout), "Choose up to 86400 s.");
    }
    spec.checks.iter().try_for_each(validate_check)?;
    if spec.timeout == 0 {
        spec.timeout = DEFAULT_TIMEOUT;
    }
    // The user's own words reach a harness as typed, as they do in any session.
    if by != Party::User {
        spec.prompt = redact(&spec.prompt).into_owned();
    }
    spec.title = one_line(&redact(&spec.title));
    if spec.title.is_empty() {
        spec.title = title_from(&spec.prompt);
    }
    Ok(spec)
}

pub(super) fn title_from(prompt: &str) -> String {
    let line = one_line(&redact(prompt.trim().lines().next().unwrap_or_default()));
    match line.char_indices().nth(DERIVED_TITLE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

pub(super) fn check_budget(budget: Budget) -> Result<()> {
    if budget.turns == 0 || budget.minutes == 0 || !budget.cost_usd.is_finite() || budget.cost_usd <= 0.0 {
        return refuse("A budget's turns, minutes and cost must each be above 0", "To stop the team, pause it.");
    }
    Ok(())
}

/// Redacted before it is cut, as half a secret is no longer recognised.
pub(super) fn keep(text: &str, max_bytes: usize) -> String {
    cut(&redact(text), max_bytes)
}

pub(super) fn cut(text: &str, max_bytes: usize) -> String {
    match text.floor_char_boundary(max_bytes) {
        end if end < text.len() => format!("{}\n[{} more bytes left out]", &text[..end], text.len() - end),
        _ => text.to_owned(),
    }
}
