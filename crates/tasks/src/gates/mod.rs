//! Gates: checks that must pass on an exact snapshot.
//!
//! [`ProjectGate`] reads a project's default, and [`in_force`] lays a session's setting over it. [`run`] carries the
//! checks out on a [`Subject`], [`judge`] says what that run is worth later, and [`feedback`] words a failure for the
//! harness. A new kind of check is a variant of `Check`, and an arm in `run.rs`.

mod baseline;
mod command;
mod definition;
mod feedback;
mod files;
mod history;
mod landing;
mod patterns;
mod project;
mod run;
mod scan;
mod suggest;
mod verdict;

pub use baseline::Baseline;
pub use command::Command;
pub(crate) use definition::globs_for;
pub use definition::{commands_of, in_force, validate, validate_check};
pub(crate) use feedback::PLAN_FAILED;
pub use feedback::{failures_text, feedback, is_feedback, name_of, next_round};
pub use history::buried_secrets;
pub use landing::{changes_dependencies, differences_from};
pub use project::{Base, ProjectGate, save_default};
pub use run::{Subject, for_the_log, new_run, run, run_alone};
pub use suggest::suggestions;
pub use verdict::{judge, refusal};
