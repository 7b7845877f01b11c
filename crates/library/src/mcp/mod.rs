//! MCP servers: who gets them, what in them is secret, and importing them. The client is `reins_agent::mcp`.

mod entry;
mod files;
mod paste;
mod plan;
pub mod secrets;
pub mod switches;
#[cfg(test)]
mod tests;

pub use files::{Search, names_in};
pub use paste::{MAX_PASTED, pasted, pasted_text};
pub use plan::{Found, Planned, plan};

/// In one import.
const MAX_SERVERS: usize = 200;
