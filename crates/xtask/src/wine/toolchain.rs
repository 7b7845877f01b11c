//! A private copy of the installed Rust that can build for Windows. It compiles the standard library from source, so
//! it needs no target from rustup.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::setup::is_on_path;
use crate::workspace::{Workspace, execute, not_started};

const TARGET: &str = "x86_64-pc-windows-gnu";

pub struct Toolchain<'a> {
    workspace: &'a Workspace,
    folder: PathBuf,
    target: PathBuf,
}

impl<'a> Toolchain<'a> {
    /// Makes it in `cache`, unless that holds one of this version.
    pub fn prepare(workspace: &'a Workspace, cache: &Path) -> Result<Self> {
        let toolchain = Self { workspace, folder: cache.join("toolchain"), target: cache.join("target") };
        let (version, finished) = (ask_rustc(workspace, "--version")?, toolchain.folder.join("version"));
        if !fs::read_to_string(&finished).is_ok_and(|made| made == version) {
            toolchain.make(cache, version.split(' ').nth(1).context("rustc gave no version")?)?;
            fs::write(finished, version)?;
        }
        Ok(toolchain)
    }

    pub fn cargo(&self, args: &str) -> Command {
        let mut cargo = self.tool("cargo", &format!("{args} -Zbuild-std --target {TARGET}"));
        cargo.env("RUSTC", self.folder.join("bin/rustc")).env("CARGO_TARGET_DIR", &self.target);
        // So that the dependencies are built once, whichever packages are named.
        cargo.env("CARGO_UNSTABLE_FEATURE_UNIFICATION", "true").env("CARGO_RESOLVER_FEATURE_UNIFICATION", "workspace");
        cargo
    }

    fn tool(&self, name: &str, args: &str) -> Command {
        let mut command = self.workspace.command(self.folder.join("bin").join(name), args);
        // Under `cargo xtask` that path leads to the installed compiler's library, by which it finds its sysroot.
        command.env("RUSTC_BOOTSTRAP", "1").env_remove("LD_LIBRARY_PATH");
        command
    }

    fn make(&self, cache: &Path, version: &str) -> Result<()> {
        let (workspace, rustlib) = (self.workspace, self.folder.join("lib/rustlib"));
        let installed = PathBuf::from(ask_rustc(workspace, "--print sysroot")?);
        let copy = |from: PathBuf, into: &Path| execute(workspace.command("cp", "-a").arg(from).arg(into));
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder)?;
        }
        fs::create_dir_all(&self.folder)?;
        if !installed.join("lib/rustlib/src").exists() && !is_on_path("micromamba") {
            execute(&mut workspace.command("rustup", "component add rust-src"))
                .context("the standard library's source is needed; install rustup or micromamba")?;
        }
        ["bin", "lib"].into_iter().try_for_each(|name| copy(installed.join(name), &self.folder))?;
        if !rustlib.join("src").exists() {
            let (source, args) =
                (cache.join("rust-src"), format!("create -qy --no-deps -c conda-forge rust-src={version}"));
            execute(workspace.command("micromamba", &args).arg("--prefix").arg(&source))?;
            copy(source.join("lib/rustlib/src"), &rustlib)?;
        }

        // The linker wants these two objects, which Cargo does not build.
        let objects = rustlib.join(TARGET).join("lib");
        fs::create_dir_all(&objects)?;
        ["rsbegin", "rsend"].into_iter().try_for_each(|name| {
            let mut rustc = self.tool("rustc", &format!("--target {TARGET} --emit=obj -C panic=abort -o"));
            let source = rustlib.join(format!("src/rust/library/rtstartup/{name}.rs"));
            execute(rustc.arg(objects.join(format!("{name}.o"))).arg(source))
        })
    }
}

fn ask_rustc(workspace: &Workspace, args: &str) -> Result<String> {
    let mut rustc = workspace.command("rustc", args);
    let output = rustc.output().with_context(|| not_started(&rustc))?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
