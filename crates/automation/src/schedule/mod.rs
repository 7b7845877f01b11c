//! Schedules: when each is due, and the record of its runs. Starting the work is the kernel's business.
//!
//! A [`When`] gives times. A [`Record`] is one schedule's state, and does no I/O. The [`Book`] keeps the records in
//! files that every process of a home shares, and hands out a [`Ticket`] for each run, of which a schedule has one at
//! a time.

mod book;
mod clock;
mod record;
#[cfg(test)]
mod tests;
mod when;

pub use book::{Book, MAX_SCHEDULES, Outcome, Ticket, no_schedule};
pub use clock::{Clock, Now, TEST_CLOCK_VARIABLE};
pub use record::{MAX_FAILURES, Record};
pub use when::{When, preview};
