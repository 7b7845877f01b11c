//! Antigravity's `agy`, whose version decides how it is driven. It was built from documents, and never run.
//!
//! Only its ACP server can ask. An older one runs through [`headless`], with full access or not at all.

mod headless;
mod steps;
#[cfg(test)]
mod tests;
pub mod tools;

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use reins_process::Launch;
use reins_protocol::{Access, BridgeRoute, Capabilities, InstructionRoute, Proof};

pub use steps::failure;

use super::acp;
use crate::catalog::{Harness, Vendor};
use crate::{Driver, Link, ThreadError, ThreadSpec};

/// `agy acp` came with 1.5.0, but other hosts rely on its approvals only from here.
const FIRST_TO_ASK: [u32; 3] = [1, 5, 8];
const SIDE_COMMAND_TIMEOUT: Duration = Duration::from_secs(20);

const INSTALL: &str = if cfg!(windows) {
    "irm https://antigravity.google/cli/install.ps1 | iex"
} else {
    "curl -fsSL https://antigravity.google/cli/install.sh | bash"
};

pub fn harness() -> Harness {
    Harness {
        id: "antigravity".into(),
        name: "Antigravity".to_owned(),
        program: "agy".to_owned(),
        args: Vec::new(),
        // Not `read-only` or plan mode: it lets some calls through by a policy of its own.
        capabilities: Capabilities {
            access: vec![Access::Ask, Access::Edits, Access::Full],
            bridge: BridgeRoute::Shell,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            questions: true,
            resume: true,
            rewind: false,
            steer: true,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some(INSTALL),
            update: Some(INSTALL),
            login: "agy",
            homepage: "https://antigravity.google",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: Arc::new(ByVersion),
    }
}

struct ByVersion;

impl Driver for ByVersion {
    fn run(&self, spec: ThreadSpec, mut link: Link) -> BoxFuture<'static, Result<(), ThreadError>> {
        Box::pin(async move {
            let printed = tokio::select! {
                printed = side_command(&spec.launch, "--version") => printed.unwrap_or_default(),
                _ = &mut link.kill => return Ok(()),
            };
            match too_old_to_ask(&printed) {
                Some(version) => headless::run(version, spec, link).await,
                None => acp::profiles::antigravity::driver().run(spec, link).await,
            }
        })
    }
}

async fn side_command(launch: &Launch, word: &str) -> std::io::Result<String> {
    Launch { args: vec![word.into()], ..launch.clone() }.output(SIDE_COMMAND_TIMEOUT).await
}

/// A version that cannot be read counts as new, since the other way switches approvals off.
fn too_old_to_ask(printed: &str) -> Option<&str> {
    let mut words = printed.split_whitespace().map(|word| word.trim_start_matches('v'));
    let version = words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
    let numbers: Vec<u32> = version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect();
    (numbers.len() >= FIRST_TO_ASK.len() && numbers[..] < FIRST_TO_ASK[..]).then_some(version)
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<crate::Report> {
    let (mut steps, mut out) = (steps::Steps::new(1), super::stdio::Outbox::default());
    lines.for_each(|line| drop(steps.line(line, &mut out)));
    out.reports
}
