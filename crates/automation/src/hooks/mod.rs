//! The user's commands at a session's events.
//!
//! `file` reads them, `input` says what each is told, `run` runs one, and [`Hooks`] is all of them for one session.
//! A guard is a hook that can refuse. Whatever goes wrong with one, from a mistake in its file to a timeout, refuses too.

mod file;
mod input;
mod owed;
mod run;
mod screen;
#[cfg(test)]
mod tests;

pub use self::file::{keys_of, read, read_project, unreadable};
pub use self::screen::{Hooks, Host, Trust};

/// Set for a hook and all that it starts: the names of those that it runs within, with commas between them.
pub const CHAIN_VARIABLE: &str = "REINS_HOOKS";
