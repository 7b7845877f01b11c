//! What every harness is given: rules, skills, MCP servers and memory.

pub mod distil;
mod edited_file;
pub mod install;
pub mod mcp;
pub mod memory;
pub mod repos;
pub mod rules;
pub mod skills;
