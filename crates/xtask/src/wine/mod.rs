//! `cargo xtask wine`: build for Windows on Linux, and run the tests under Wine. See `docs/platforms.md`.

mod skipped;
mod toolchain;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::skipped::SKIPPED;
use self::toolchain::Toolchain;
use crate::setup;
use crate::test::Report;
use crate::workspace::{Workspace, announce, describe, execute, not_started};

/// Each has a test among its targets. Without one, `-Zbuild-std` would build every dependency a second time.
const BUILDS: [&str; 2] = [
    "-p reins-disk -p reins-process -p reins-store -p reins-workspace -p reins-agent --tests",
    "-p reins-cli -p reins-desktop --test portable --bins",
];

/// With filters, only the tests whose names hold one of them are run.
pub fn wine(workspace: &Workspace, filters: &[&str]) -> Result<ExitCode> {
    ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "this needs Linux on x86-64");
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute());
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache"))).context("there is no home folder")?;
    let cache = cache.join("reins/wine");
    setup::system_packages(workspace, &[setup::FOR_WINE])?;
    if !workspace.root.join("ui/dist/index.html").exists() {
        setup::npm_packages(workspace)?;
        execute(&mut workspace.npm("run build"))?;
    }
    let toolchain = Toolchain::prepare(workspace, &cache)?;
    let programs = BUILDS.iter().map(|targets| build(&toolchain, targets)).collect::<Result<Vec<_>>>()?.concat();

    let (prefix, mut report) = (Prefix::boot(&cache)?, Report::default());
    let skips = SKIPPED.iter().flat_map(|(_, names)| *names).flat_map(|name| ["--skip", name]);
    for (program, package) in programs {
        let mut run = prefix.command("wine");
        run.arg(program).args(filters).args(skips.clone()).current_dir(package);
        // Or insta would look for Cargo.
        run.env("INSTA_WORKSPACE_ROOT", &workspace.root);
        report.tests(run);
    }
    for (reason, names) in SKIPPED {
        println!("\nSkipped, since {reason}:\n  {}", names.join("\n  "));
    }
    Ok(report.finish())
}

/// Gives each test program, with its package's folder.
fn build(toolchain: &Toolchain, targets: &str) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut cargo = toolchain.cargo(&format!("build --message-format json-render-diagnostics {targets}"));
    announce(&cargo);
    let output = cargo.stderr(Stdio::inherit()).output().with_context(|| not_started(&cargo))?;
    ensure!(output.status.success(), "`{}` failed ({})", describe(&cargo), output.status);
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let found = |message: Value| {
        let package = Path::new(message["manifest_path"].as_str()?).parent()?;
        Some((message["executable"].as_str()?.into(), package.to_owned()))
    };
    Ok(messages.filter(|message| message["profile"]["test"] == true).filter_map(found).collect())
}

/// A Windows installation of our own, with a home of its own. Dropping it ends all that runs in it.
struct Prefix(PathBuf);

impl Prefix {
    fn boot(cache: &Path) -> Result<Self> {
        let prefix = Self(cache.join("home"));
        let windows = prefix.0.join("prefix");
        fs::create_dir_all(&windows)?;
        // The server stays up between the tests, and must hold none of their pipes.
        for (program, args) in [("wineserver", &["-p"][..]), ("wine", &["winecfg", "-v", "win10"])] {
            execute(prefix.command(program).args(args).stdout(Stdio::null()).stderr(Stdio::null()))?;
        }
        let library = windows.join("drive_c/windows/system32/bcryptprimitives.dll");
        if !library.exists() {
            let source = cache.join("prng.c");
            fs::write(&source, include_str!("prng.c"))?;
            execute(Command::new("x86_64-w64-mingw32-gcc").args(["-shared", "-o"]).arg(library).arg(source))?;
        }
        Ok(prefix)
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", &self.0).env("WINEPREFIX", self.0.join("prefix")).env("LANG", "C.UTF-8");
        command.envs([("DBUS_SESSION_BUS_ADDRESS", "disabled:"), ("WINEDEBUG", "-all")]);
        // Or Wine would offer to download Mono and Gecko, and add itself to the desktop's menus.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        command
    }
}

impl Drop for Prefix {
    fn drop(&mut self) {
        let _ = self.command("wineserver").arg("-k").status();
    }
}
