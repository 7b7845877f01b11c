//! The task graph and its scheduler: a state machine with no I/O and no clock.
//!
//! [`act`] (someone asks), [`observe`] (a job has ended) and [`schedule`] (what can start) each give a batch of changes.
//! The caller saves a batch whole and folds it with [`apply`]. Only then does it run the jobs that [`effects`] lists.
//! Those follow from the saved state alone, so a crash loses none. See `docs/task-graph.md`.

mod act;
mod draft;
mod effect;
mod fold;
pub(crate) mod limits;
mod members;
pub(crate) mod needs;
mod observe;
mod plan;
mod prompts;
mod schedule;
mod tasks;
mod troubles;
mod view;
mod wording;

#[cfg(test)]
mod tests;

pub use act::act;
pub use effect::{Context, Effect, Landing, Outcome, TurnEnd, effects, is_void};
pub use fold::apply;
pub use limits::{DEFAULT_ROUNDS, DEFAULT_TIMEOUT, MAX_CHECKS, MAX_NEEDS, MAX_RESULT_BYTES, MAX_ROUNDS, MAX_TIMEOUT};
pub use needs::{cancelled_with, cycle};
pub use observe::observe;
pub use prompts::{prompt, sender};
pub use schedule::{next_wake, schedule};
pub use view::{is_writer, summary, unread};
pub use wording::{describe, name_of, quote, report};
