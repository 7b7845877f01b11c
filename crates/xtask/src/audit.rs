//! `cargo xtask audit`: checks the dependencies. Its tools are slow to install, so it is not part of `test`.

use anyhow::Result;

use crate::setup;
use crate::workspace::{Workspace, execute};

/// Advisories are fetched from GitHub, so `offline` leaves them out.
pub fn audit(workspace: &Workspace, offline: bool) -> Result<()> {
    setup::cargo_tool(workspace, "machete", "0.9.1")?;
    setup::cargo_tool(workspace, "deny", "0.19.0")?;
    let checks = if offline { "bans licenses sources" } else { "all" };
    let unused = execute(&mut workspace.cargo("machete"));
    execute(&mut workspace.cargo(&format!("deny check {checks}"))).and(unused)
}
