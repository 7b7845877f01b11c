//! One folder for each wire protocol, and the parts that they share.

pub mod access;
pub mod diff;
pub mod stdio;
#[cfg(test)]
pub mod transcript;
