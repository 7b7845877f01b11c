//! Delegation and teams: the wiring of `reins_tasks`'s graph to sessions, worktrees and the bridge.

mod access;
mod acting;
mod adding;
mod branches;
mod checking;
mod delivering;
mod relay;
mod runners;
mod tools;
mod watching;

pub use self::acting::ACT_AS;
pub use self::runners::Runners;
