//! The bridge's tools for delegation and teams: what each session is offered, what a call asks of the graph, and
//! what the model is told. Nothing here does I/O.

mod additions;
pub mod answers;
mod arguments;
mod specs;
#[cfg(test)]
mod tests;

use reins_protocol::{ErrorCode, HarnessId, ReinsError, Result};

pub use self::additions::{Additions, NewMember, requested_members};
pub use self::arguments::Arguments;
pub use self::specs::{Seat, TeamTool};

/// A lead may use only the harnesses that the user has named in its session.
pub fn require_named(wanted: &str, named: &[HarnessId]) -> Result<HarnessId> {
    let id = wanted.trim_start_matches('#');
    named.iter().find(|harness| harness.as_str().eq_ignore_ascii_case(id)).cloned().ok_or_else(|| {
        let ids: Vec<_> = named.iter().map(HarnessId::as_str).collect();
        let hint = match ids.is_empty() {
            true => {
                "Do the work yourself, or ask the user to name a harness, with # in a prompt or with --with.".into()
            }
            false => format!("You may use only: {}.", ids.join(", ")),
        };
        let message = format!("The user has not named the harness `{id:.40}` in this session");
        ReinsError::new(ErrorCode::InsideSession, message).hint(hint)
    })
}
