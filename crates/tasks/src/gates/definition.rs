//! What a gate may hold, and which one is in force.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use reins_protocol::{Check, Gate, GateSetting, ReinsError, Result};

const MAX_CHECKS: usize = 20;
const MAX_COMMAND_BYTES: usize = 4096;
const MAX_SECONDS: u32 = 24 * 60 * 60;
const MAX_ROUNDS: u32 = 10;
const MAX_GLOBS: usize = 100;
const MAX_GLOB_BYTES: usize = 256;

/// The built-in checks, then the user's, then the review.
pub(super) fn all_checks(gate: &Gate) -> impl Iterator<Item = Check> {
    let built_in = [Check::UnfinishedTurn, Check::ConflictMarkers, Check::Secrets];
    let review = gate.review.clone().map(|review| Check::Review { review });
    built_in.into_iter().chain(gate.checks.iter().cloned()).chain(review)
}

pub fn commands_of(gate: &Gate) -> impl Iterator<Item = &String> {
    gate.checks.iter().filter_map(|check| match check {
        Check::Command { command, .. } => Some(command),
        _ => None,
    })
}

pub fn in_force(project: Gate, setting: Option<&GateSetting>) -> Gate {
    let Some(setting) = setting.cloned() else { return project };
    let after_turn = setting.after_turn.unwrap_or(project.after_turn || setting.rounds > Some(0));
    Gate {
        mode: setting.mode,
        checks: setting.checks.unwrap_or(project.checks),
        skip: setting.skip.unwrap_or(project.skip),
        after_turn,
        rounds: if after_turn { setting.rounds.unwrap_or(project.rounds) } else { 0 },
        review: setting.review.map_or(project.review, |own| own.check),
        plan: setting.plan.map_or(project.plan, |own| own.check),
    }
}

pub fn validate(gate: &Gate) -> Result<()> {
    let refuse = |message: String, hint: &str| Err(ReinsError::invalid(message).hint(hint));
    if gate.checks.len() > MAX_CHECKS {
        return refuse(format!("A gate can have at most {MAX_CHECKS} checks"), "Put some of them in one script.");
    }
    if gate.rounds > MAX_ROUNDS {
        return refuse(format!("A failure can go back for at most {MAX_ROUNDS} rounds"), "Choose fewer.");
    }
    for check in &gate.checks {
        if matches!(check, Check::Review { .. }) {
            return refuse("A gate's review is not listed among its commands".into(), "Set it as the gate's `review`.");
        }
        validate_check(check)?;
    }
    gate.review.iter().chain(&gate.plan).try_for_each(crate::review::validate)?;
    globs(&gate.skip).map(drop)
}

/// One that a user or a model may write: a command or a review.
pub fn validate_check(check: &Check) -> Result<()> {
    let refuse = |message: String, hint: &str| Err(ReinsError::invalid(message).hint(hint));
    let (command, timeout) = match check {
        Check::Command { command, timeout } => (command, timeout),
        Check::Review { review } => return crate::review::validate(review),
        Check::Attest { .. } => return refuse("Only a long task is attested".into(), "List commands only."),
        _ => return refuse("The built-in checks always run, and are not listed".into(), "List commands only."),
    };
    if command.trim().is_empty() {
        return refuse("A check's command is empty".into(), "Give a command, or take the check out.");
    }
    if command.len() > MAX_COMMAND_BYTES || command.contains('\0') {
        return refuse("A check's command is over 4 KB, or is not text".into(), "Put it in a script.");
    }
    if !(1..=MAX_SECONDS).contains(timeout) {
        return refuse(format!("A check cannot have a timeout of {timeout} s"), "Choose from 1 s to 86400 s.");
    }
    Ok(())
}

pub(super) fn globs(skip: &[String]) -> Result<GlobSet> {
    globs_for("skip", skip)
}

/// A glob that names a folder also covers what is in it.
pub(crate) fn globs_for(key: &str, patterns: &[String]) -> Result<GlobSet> {
    if patterns.len() > MAX_GLOBS || patterns.iter().any(|pattern| pattern.len() > MAX_GLOB_BYTES) {
        return Err(ReinsError::invalid(format!("`{key}` takes at most {MAX_GLOBS} globs of {MAX_GLOB_BYTES} bytes"))
            .hint("Name a folder in place of its files."));
    }
    let invalid = |error| ReinsError::invalid(format!("`{key}` has a mistake: {error}")).hint("Correct that glob.");
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim().replace('\\', "/");
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        for glob in [pattern.to_owned(), format!("{pattern}/**")].iter().filter(|_| !pattern.is_empty()) {
            set.add(GlobBuilder::new(glob).literal_separator(true).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}

#[cfg(test)]
mod tests {
    use reins_protocol::GateMode;

    use super::*;

    fn with(command: &str, timeout: u32) -> Gate {
        Gate { checks: vec![Check::Command { command: command.into(), timeout }], ..Gate::default() }
    }

    #[test]
    fn a_session_keeps_what_it_does_not_set() {
        let project = Gate { mode: GateMode::Required, ..with("make", 5) };
        let setting = GateSetting { mode: GateMode::Advisory, rounds: Some(2), ..GateSetting::default() };
        let expected = Gate { mode: GateMode::Advisory, after_turn: true, rounds: 2, ..with("make", 5) };
        assert_eq!(in_force(project.clone(), Some(&setting)), expected);
        assert_eq!(in_force(project.clone(), None), project);
    }

    #[test]
    fn each_limit_is_refused() {
        assert_eq!(validate(&with("make", 1)), Ok(()));
        let many = Gate { checks: vec![with("make", 1).checks; 21].concat(), ..Gate::default() };
        let rounds = Gate { rounds: 11, ..Gate::default() };
        let glob = Gate { skip: vec!["a[".into()], ..Gate::default() };
        for gate in [with(" ", 1), with("a\0", 1), with(&"a".repeat(5000), 1), with("make", 0), many, rounds, glob] {
            assert!(validate(&gate).is_err_and(|error| error.hint.is_some()), "{gate:.80?}");
        }
    }

    #[test]
    fn a_skipped_folder_covers_its_files() {
        let set = globs(&["./tests/keys/".into(), "*.pem".into(), String::new()]).unwrap();
        let matched = ["tests/keys/a/b", "a.pem", "src/a.pem", "tests/keys2"].map(|path| set.is_match(path));
        assert_eq!(matched, [true, true, false, false]);
    }
}
