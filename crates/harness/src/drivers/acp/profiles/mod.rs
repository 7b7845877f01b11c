//! The built-in ACP harnesses: each file has a catalog row and a profile.

pub mod antigravity;
mod claude_like;
pub mod cline;
pub mod codebuddy;
pub mod copilot;
pub mod cursor;
pub mod dsh;
#[cfg(test)]
mod from_documents_tests;
pub mod grok;
pub mod hermes;
pub mod kiro;
pub mod qoder;
pub mod qwen;
#[cfg(test)]
mod recorded_tests;
pub mod trae;
