//! One folder for each wire protocol, and the parts that they share.

pub mod access;
pub mod acp;
pub mod claude;
pub mod codex;
pub mod diff;
pub mod jsonrpc;
pub mod read_only;
#[cfg(test)]
pub mod rig;
pub mod stdio;
#[cfg(test)]
pub mod transcript;
