//! Where the checkout and its build are, and how to run a command there.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Workspace {
    /// Asks Cargo at run time, because a shared target folder may hold an xtask that another checkout built.
    pub fn find() -> Result<Self> {
        let metadata = metadata()?;
        let path =
            |key: &str| metadata[key].as_str().map(PathBuf::from).with_context(|| format!("Cargo gave no {key}"));
        Ok(Self { root: path("workspace_root")?, target: path("target_directory")? })
    }

    /// A built program; `profile` is `debug` or `release`.
    pub fn binary(&self, profile: &str, name: &str) -> PathBuf {
        self.target.join(profile).join(format!("{name}{EXE_SUFFIX}"))
    }

    /// A command that runs in the root, with `args` split at spaces.
    pub fn command(&self, program: impl AsRef<OsStr>, args: &str) -> Command {
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).current_dir(&self.root);
        // `cargo run` sets these for xtask. Build scripts that watch them would make Cargo build everything again.
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
                command.env_remove(name);
            }
        }
        // A relative value would mean another folder from here.
        if std::env::var_os("CARGO_TARGET_DIR").is_some() {
            command.env("CARGO_TARGET_DIR", &self.target);
        }
        command
    }

    pub fn cargo(&self, args: &str) -> Command {
        self.command("cargo", args)
    }

    pub fn npm(&self, args: &str) -> Command {
        self.command(if cfg!(windows) { "npm.cmd" } else { "npm" }, args)
    }
}

/// What `cargo metadata` says about the workspace's own packages.
pub fn metadata() -> Result<Value> {
    let mut command = Command::new("cargo");
    command.args(["metadata", "--no-deps", "--format-version=1"]).stderr(Stdio::inherit());
    let output = command.output().with_context(|| not_started(&command))?;
    ensure!(output.status.success(), "`cargo metadata` failed; run xtask inside the repository");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Announces a command and runs it. A failing status is an error.
pub fn execute(command: &mut Command) -> Result<()> {
    announce(command);
    let status = command.status().with_context(|| not_started(command))?;
    ensure!(status.success(), "`{}` failed ({status})", describe(command));
    Ok(())
}

pub fn announce(command: &Command) {
    println!("\n==> {}", describe(command));
}

pub fn describe(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let words: Vec<_> = std::iter::once(program).chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    words.join(" ")
}

pub fn not_started(command: &Command) -> String {
    format!("could not start {}; is it installed?", command.get_program().display())
}
