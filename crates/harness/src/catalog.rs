//! The harnesses that Reins can drive. What each can do is data here, not a branch elsewhere.

use std::sync::Arc;

use reins_protocol::{Capabilities, HarnessId, Proof, Settings};

use crate::drivers::{acp, antigravity, claude, codex, dsh, openclaw, opencode, pi, zcode};
use crate::{Driver, Interactive};

#[derive(Clone)]
pub struct Harness {
    pub id: HarnessId,
    pub name: String,
    /// A name to look for, or a path.
    pub program: String,
    pub args: Vec<String>,
    pub capabilities: Capabilities,
    /// With none, it is an agent that the user added.
    pub vendor: Option<Vendor>,
    pub driver: Arc<dyn Driver>,
}

#[derive(Clone)]
pub struct Vendor {
    /// A shell command, or none for a program that is downloaded from its homepage.
    pub install: Option<&'static str>,
    /// A shell command.
    pub update: Option<&'static str>,
    /// The program's name, then arguments with no spaces in them.
    pub login: &'static str,
    pub homepage: &'static str,
    pub proof: Proof,
    /// The variable that moves its folder of settings and credentials, which gives each account its own.
    pub home_variable: Option<&'static str>,
    /// With none, a thread cannot be continued in the harness's own terminal interface.
    pub interactive: Option<Interactive>,
}

/// The built-in rows, with the paths that the settings give them, then the agents that the user added.
pub fn all(settings: &Settings) -> Vec<Harness> {
    let mut rows = built_in();
    for (id, wanted) in &settings.harness {
        match (rows.iter_mut().find(|row| row.id == *id), wanted.command.as_deref()) {
            (Some(row), _) => row.program = wanted.path.clone().unwrap_or_else(|| row.program.clone()),
            (None, Some([program, args @ ..])) => rows.push(acp::plain(id, program, args)),
            (None, _) => {}
        }
    }
    rows
}

fn built_in() -> Vec<Harness> {
    let rows: &[fn() -> Harness] = &[
        codex::harness,
        claude::harness,
        // In the order of their ids, from here.
        antigravity::harness,
        acp::profiles::cline::harness,
        acp::profiles::codebuddy::harness,
        acp::profiles::copilot::harness,
        acp::profiles::cursor::harness,
        dsh::harness,
        acp::profiles::grok::harness,
        acp::profiles::hermes::harness,
        acp::profiles::kiro::harness,
        pi::omp,
        openclaw::harness,
        opencode::harness,
        pi::pi,
        acp::profiles::qoder::harness,
        acp::profiles::qwen::harness,
        acp::profiles::trae::harness,
        zcode::harness,
    ];
    rows.iter().map(|row| row()).collect()
}
