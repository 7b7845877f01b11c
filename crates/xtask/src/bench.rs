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
    // One at a time, so that the lab's dependencies turn on no feature in the program that is measured.
    for package in ["reins-cli", "reins-testkit", "reins-desktop --bins --example empty"] {
        execute(&mut workspace.cargo(&format!("build --release --package {package}")))?;
    }
    execute(workspace.npm("run --silent bench --").args(args).env("REINS_BIN_DIR", workspace.target.join("release")))
}
