//! The conversations that harnesses have had outside Reins.
//!
//! A [`Source`] lists those of one login, and gives each to a [`Sink`] a turn at a time. The readers of files open
//! nothing for writing, and hold one line and one turn in memory.

pub(crate) mod asked;
mod claude;
mod codebuddy;
mod codex;
mod draft;
mod fields;
mod folders;
pub mod hooks;
mod lines;
mod pi;
pub(crate) mod reported;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod samples;
mod source;
#[cfg(test)]
mod tests;
mod tree;
pub(crate) mod typed;

use std::path::PathBuf;

use reins_process::Environment;

pub use self::asked::{Asking, asked};
pub use self::draft::is_command;
pub use self::folders::real_folder;
pub use self::source::*;
use crate::catalog::Harness;

/// The reader of a harness's own files, wherever this environment has it keep them. It need not be installed.
pub fn files(row: &Harness, env: &Environment) -> Option<Box<dyn Source>> {
    let moved = |variable: &str| {
        let path = PathBuf::from(env.get(variable).filter(|path| !path.is_empty())?);
        Some(match (path.strip_prefix("~"), env.home()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path,
        })
    };
    let home = |variable: &str, usual: &str| moved(variable).or_else(|| Some(env.home()?.join(usual)));
    Some(match row.id.as_str() {
        "claude" => Box::new(claude::Claude(home("CLAUDE_CONFIG_DIR", ".claude")?.join("projects"))),
        "codebuddy" => Box::new(codebuddy::CodeBuddy(home("CODEBUDDY_CONFIG_DIR", ".codebuddy")?.join("projects"))),
        "codex" => Box::new(codex::Codex::new(home("CODEX_HOME", ".codex")?)),
        "pi" => {
            let usual = || Some(home("PI_CODING_AGENT_DIR", ".pi/agent")?.join("sessions"));
            Box::new(pi::Pi(moved("PI_CODING_AGENT_SESSION_DIR").or_else(usual)?))
        }
        _ => return None,
    })
}
