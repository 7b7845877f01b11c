//! `cargo xtask bench`: build for release, and run the benchmarks in `tests/bench`.

use anyhow::{Result, ensure};

use crate::setup;
use crate::workspace::{Workspace, execute};

/// Runs every benchmark if none is named. A missed target is an error.
pub fn bench(workspace: &Workspace, args: &[&str]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmarks read /proc, so they run only on Linux");
    setup::system_packages(workspace, &[setup::TO_BUILD, setup::TO_BENCH])?;
    setup::npm_packages(workspace)?;
    execute(&mut workspace.npm("run build"))?;
    // The lab is built apart, so that its dependencies turn on no feature in the programs that are measured.
    for targets in [&format!("{} --example empty", crate::dist::PROGRAMS), "-p reins-testkit"] {
        execute(&mut workspace.cargo(&format!("build --release {targets}")))?;
    }
    execute(workspace.npm("run --silent bench --").args(args).env("REINS_BIN_DIR", workspace.target.join("release")))
}
