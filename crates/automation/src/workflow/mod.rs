//! Workflows: a file of steps, and the running of it. See `docs/workflows.md`.
//!
//! [`find`] and [`list`] give files, and [`parse`] reads one into a [`Workflow`] with all its mistakes. [`new_run`] is
//! a run's first state, and [`run`] takes any saved state to its end, with a [`Host`] to do the work.

mod condition;
mod definition;
mod fields;
mod host;
mod inputs;
mod library;
mod links;
mod order;
mod parse;
mod runner;
mod template;
mod wording;

#[cfg(test)]
mod tests;

pub use self::definition::{Action, Step, Workflow};
pub use self::host::{Activity, Ending, Host, Job, Reviewed, Work};
pub use self::inputs::{authors_of, config_of, new_run};
pub use self::library::{File, find, list};
pub use self::order::{cancel, interrupt, resume};
pub use self::parse::parse;
pub use self::runner::run;
pub use self::wording::{describe, outcome, refusal, status_of};
