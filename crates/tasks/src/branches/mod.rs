//! Keeps a team's members out of each other's files.
//!
//! The [`Trunk`] is the team's branch, which only ever moves forwards, and each member has a [`Desk`]:
//!
//! ```text
//! Desk::begin     sets aside what is left, and lays out the trunk's tip      changes the desk
//! Desk::stage     fixes the files that the checks are about                  changes its index
//! Desk::hand_in   commits exactly those, on the task's ref                   changes the desk's branch
//! Trunk::plan     works out the merge, or its conflicts, on no branch        changes nothing
//! Desk::combine   lays out the merged files, for the gate                    changes the desk
//! Trunk::advance  fast-forwards to the merge                                 changes the trunk
//! ```
//!
//! Merges are made with `merge-tree`, so git is never in the middle of one. Any step may be cut off and repeated.
//! All but [`run_checks`] blocks on git.

mod checkout;
mod checks;
mod desk;
mod notes;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod trunk;

pub use checks::{fail_as_changed, run_checks};
pub use desk::{Begun, Desk, Staged};
pub use notes::note;
pub use trunk::{Lag, Merge, Plan, Trunk};
