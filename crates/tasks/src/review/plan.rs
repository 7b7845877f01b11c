//! The plan gate's rules: which turns wait, which plans a pass covers, and what the planner is told.

use std::collections::BTreeSet;

use reins_protocol::*;
use reins_session::packet::FoundPlan;

use super::risk::{CONTAINERS, skip_reason};
use crate::gates::{PLAN_FAILED, failures_text};

/// How many times in one turn a plan goes back with no word from the user.
pub const MAX_PLAN_ROUNDS: u32 = 3;

pub fn can_write(config: &SessionConfig) -> bool {
    config.access != Access::ReadOnly && !config.plan
}

/// Whether a review lets work start when this is the latest plan. A later reply that only looks like a plan shuts the
/// gate again only if it is handed over as the order.
pub fn covers(review: &PlanReview, latest: Option<&FoundPlan>, is_order: bool) -> bool {
    let is_new = |plan: &FoundPlan| {
        plan.turn > review.turn && plan.fingerprint() != review.plan && (plan.is_declared || is_order)
    };
    review.result.status == CheckStatus::Passed && !latest.is_some_and(is_new)
}

/// Why a plan needs no review, if it does not. The risk of one that names no file is not known.
pub fn plan_skip_reason(check: &ReviewCheck, plan: &str, folder: &str) -> Result<Option<ReviewSkip>> {
    let (mut paths, words) = (paths_named_in(plan, folder), words_in(plan, folder));
    // `db/migrations` and `Dockerfile` cannot be told from prose, so every word is held against the risky paths.
    let risk = check.risk.clone().map(|risk| Risk { modules: 0, ..risk });
    if paths.is_empty() || skip_reason(&ReviewCheck { risk, ..check.clone() }, &words)?.is_none() {
        return Ok(None);
    }
    let is_module = |word: &&String| {
        word.split_once('/').is_some_and(|(first, name)| {
            CONTAINERS.split(' ').any(|container| container == first) && !name.is_empty() && !name.contains(['/', '.'])
        })
    };
    paths.extend(words.iter().filter(is_module).map(|word| format!("{word}/")));
    skip_reason(check, &paths)
}

/// Each once, with paths from the project's folder.
fn words_in(plan: &str, folder: &str) -> Vec<String> {
    let plan = plan.replace('\\', "/").replace(&format!("{}/", folder.replace('\\', "/")), "");
    let words = plan.split(|c: char| !c.is_alphanumeric() && !"/._-@+".contains(c));
    let words = words.map(|word| word.trim_end_matches('.').trim_start_matches("./")).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
}

/// What looks like a path in a plan.
fn paths_named_in(plan: &str, folder: &str) -> Vec<String> {
    let is_path = |word: &String| {
        let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_file = ending.len() > 1 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
        !word.starts_with("//") && (is_file || word.ends_with('/') && word.len() > 1 || word.matches('/').count() > 1)
    };
    words_in(plan, folder).into_iter().filter(is_path).collect()
}

pub fn findings_for_planner(result: &CheckResult) -> String {
    format!(
        "{PLAN_FAILED}, so no work has started. Revise it, and give the whole of it again under \
         the heading \"Plan\". Change no files.\n\n{}",
        failures_text(std::slice::from_ref(result))
    )
}

/// Why work may not start. With no result, there was no plan to review.
pub fn plan_refusal(result: Option<&CheckResult>, session: &SessionId) -> ReinsError {
    let (why, next) = match result.map(|result| (result, result.shut())) {
        None => (
            "no plan has passed its review".to_owned(),
            "Ask for a plan in plan mode or with read-only access.".to_owned(),
        ),
        Some((_, Some(error))) => (error.message.clone(), error.hint.clone().unwrap_or_default()),
        Some((result, None)) if result.status == CheckStatus::Failed => {
            (format!("the reviewer failed the plan. {}", result.output.trim_end()), "Have the plan revised.".to_owned())
        }
        Some(_) => ("its review has not ended with a verdict".to_owned(), "Try again.".to_owned()),
    };
    let hint = format!("{next} To start all the same, override the gate (`reins gate {session} --override-plan`).");
    ReinsError::new(ErrorCode::Gate, format!("The plan gate is shut: {why}")).hint(hint.trim_start())
}

#[cfg(test)]
mod tests {
    use super::super::result_of;
    use super::*;

    #[test]
    fn a_pass_covers_no_later_plan() {
        let plan = |text: &str, turn, is_declared| FoundPlan { text: text.into(), turn, is_declared };
        let result =
            result_of(&ReviewCheck::by(None, None), None, ReviewOutcome::Skipped { reason: ReviewSkip::Overridden });
        let review = PlanReview { turn: 2, plan: plan("a", 1, true).fingerprint(), round: 0, result };
        assert!(covers(&review, None, false) && covers(&review, Some(&plan("a", 3, true)), true));
        assert!(covers(&review, Some(&plan("b", 3, false)), false));
        assert!(
            !covers(&review, Some(&plan("b", 3, false)), true) && !covers(&review, Some(&plan("b", 3, true)), false)
        );
    }

    #[test]
    fn a_risky_folder_fires_beside_a_harmless_file() {
        let fires = |paths: Option<Vec<String>>, plan: &str| {
            let check = ReviewCheck { risk: Some(Risk { paths, modules: 3 }), ..ReviewCheck::by(None, None) };
            plan_skip_reason(&check, plan, "/project").unwrap().is_none()
        };
        for plan in [
            "Add a table under `db/migrations`, and update README.md",
            "Rewrite src/auth and README.md",
            "Change crates/store, crates/cli and README.md",
            "Tidy up",
        ] {
            assert!(fires(None, plan), "{plan}");
        }
        assert!(fires(Some(vec!["Dockerfile".into()]), "Edit the Dockerfile and README.md"));
        assert!(!fires(None, "Edit README.md and/or src/a.rs, for read/write use"));
    }

    #[test]
    fn paths_are_told_from_prose() {
        let plan =
            "1. Edit `/my 项目/src/a.rs:12` and/or ./b.ts, e.g. as in https://example.com/x.\n2. Add db\\migrations\\.";
        assert_eq!(paths_named_in(plan, "/my 项目"), ["b.ts", "db/migrations/", "src/a.rs"]);
    }
}
