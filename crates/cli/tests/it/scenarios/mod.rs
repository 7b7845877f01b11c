//! One suite for every real harness. A scenario is a function of the harness's id, and never branches on it.

mod access;
mod approvals;
mod features;
mod recovery;
mod turns;

use std::collections::BTreeSet;

use reins_testkit::{Lab, RECIPES};

use crate::support::Terminal;

/// The scenarios that need a capability, each named after it.
mod needs {
    pub use super::access::{ask, edits, full, plan_mode, read_only};
    pub use super::features::{compaction, cost, images, live_output, questions, steer, subagents, tokens};
    pub use super::recovery::resume;
}

macro_rules! tests {
    ($harness:ident, $module:ident: $($scenario:ident),* $(,)?) => {
        $(#[test]
        fn $scenario() {
            super::$module::$scenario(stringify!($harness));
        })*
    };
}

macro_rules! suites {
    ($($harness:ident { has: [$($has:ident),* $(,)?], lacks: [$($lacks:ident: $reason:literal),* $(,)?] $(,)? })*) => {
        const HARNESSES: &[&str] = &[$(stringify!($harness)),*];

        $(mod $harness {
            tests!($harness, turns:
                streams_text_and_reasoning, shows_a_command_and_its_output, shows_a_failed_command,
                shows_an_edit_as_a_diff, stops_a_reply_and_goes_on, stops_a_command_and_goes_on,
                uses_the_chosen_model, leaves_its_own_settings_alone);
            tests!($harness, approvals:
                acts_only_once_approved, remembers_an_approval_for_the_session, passes_on_a_refusal,
                withdraws_an_approval_on_stop);
            tests!($harness, recovery:
                replaces_a_lost_thread, classes_401_as_login, classes_429_as_quota,
                classes_a_dropped_stream_as_connection);
            tests!($harness, needs: $($has),*);

            $(#[test]
            #[ignore = $reason]
            fn $lacks() {
                super::needs::$lacks(stringify!($harness));
            })*

            #[test]
            fn skips_only_what_the_catalog_denies_it() {
                super::check_catalog(stringify!($harness), &[$(stringify!($has)),*], &[$(stringify!($lacks)),*]);
            }
        })*
    };
}

suites! {
    codex {
        has: [
            read_only, ask, edits, full, plan_mode,
            compaction, images, live_output, questions, resume, steer, subagents, tokens,
        ],
        lacks: [cost: "Codex lacks `cost`"],
    }
    claude {
        has: [
            read_only, ask, edits, full, plan_mode,
            compaction, cost, images, live_output, questions, resume, steer, subagents, tokens,
        ],
        lacks: [],
    }
    cline {
        has: [read_only, ask, edits, full, plan_mode, resume],
        lacks: [
            compaction: "Cline lacks `compaction`",
            cost: "Cline lacks `cost`",
            images: "Cline lacks `images`",
            live_output: "Cline lacks `live_output`",
            questions: "Cline lacks `questions`",
            steer: "Cline lacks `steer`",
            subagents: "Cline lacks `subagents`",
            tokens: "Cline lacks `tokens`",
        ],
    }
}

fn check_catalog(harness: &str, run: &[&str], skipped: &[&str]) {
    let rows = Lab::new(&[]).unwrap().reins(&["harness", "list", "--json"]).json();
    let capabilities = &rows.as_array().unwrap().iter().find(|row| row["id"] == harness).unwrap()["capabilities"];
    let flags =
        capabilities.as_object().unwrap().iter().filter_map(|(name, value)| Some((name.clone(), value.as_bool()?)));
    let levels = reins_protocol::Access::ALL.map(|level| {
        (level.name().replace('-', "_"), capabilities["access"].as_array().unwrap().contains(&level.name().into()))
    });
    let catalog: BTreeSet<_> = flags.chain(levels).collect();
    let run = run.iter().map(|name| (name.to_string(), true));
    let suite: BTreeSet<_> = run.chain(skipped.iter().map(|name| (name.to_string(), false))).collect();
    assert_eq!(suite, catalog);
}

#[test]
fn every_recipe_has_a_suite() {
    assert_eq!(RECIPES.iter().map(|recipe| recipe.id).collect::<Vec<_>>(), HARNESSES);
}
