//! The user's own git: running it, asking it, and committing, merging and pushing with it.

mod call;
mod commit;
mod conflicts;
mod facts;
mod merge;
mod overlap;
mod publish;
mod runner;
mod spool;
mod status;
mod submodules;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
#[cfg(unix)]
mod tests;

pub use call::{Call, Output};
pub use facts::{Changed, Checkout, branch_ref};
pub use merge::{Merge, merged_tree};
pub use publish::PullRequest;
use reins_protocol::{ErrorCode, ReinsError};
pub use runner::Git;

fn refusal(message: impl Into<String>) -> ReinsError {
    ReinsError::new(ErrorCode::Git, message)
}

/// Paths for a message: the first twenty, and how many more there are.
fn listed(paths: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 20;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match paths.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
