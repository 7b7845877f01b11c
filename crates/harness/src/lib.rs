//! Everything that Reins knows about particular harnesses.
//!
//! The [`catalog`] says which exist and what each can do. A [`Driver`] speaks one wire protocol and turns it into
//! [`Report`]s. No code outside this crate asks for a harness by name.

pub mod bridge;
pub mod catalog;
mod driver;
mod drivers;
mod failure;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
pub mod history;
mod interactive;
pub mod login;
#[cfg(test)]
mod matrix;
pub mod native;
mod places;
pub mod trust;

pub use driver::*;
pub use drivers::access::{PLAN_MODE, READ_ONLY};
pub use drivers::server::events::EventReader;
pub use drivers::{diff, shell};
pub use failure::classify;
pub use interactive::Interactive;
