//! `cargo xtask run`: build the app and open it.

use anyhow::Result;

use crate::setup;
use crate::workspace::{Workspace, execute};

pub fn run(workspace: &Workspace, release: bool) -> Result<()> {
    setup::system_packages(workspace, &[setup::TO_BUILD])?;
    setup::npm_packages(workspace)?;
    // The interface is embedded in both programs, and the app needs `reins` beside it to supervise harnesses.
    execute(&mut workspace.npm("run build"))?;
    let mut build = workspace.cargo("build --package reins-cli --package reins-desktop");
    execute(build.args(release.then_some("--release")))?;
    let app = workspace.binary(if release { "release" } else { "debug" }, "reins-desktop");
    execute(&mut workspace.command(app, ""))
}
