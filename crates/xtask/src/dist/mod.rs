//! `cargo xtask dist`: this system's packages, each with the app and `reins`, in `dist/` of the target folder.

mod linux;
mod windows;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::workspace::{Workspace, describe, execute, not_started};
use crate::{notices, setup};

/// What a release builds. The benchmarks build the same, so that they measure what is shipped. Without the feature,
/// Tauri takes the app for a development build, and macOS shows its notifications as Terminal's.
pub const PROGRAMS: &str = "-p reins-cli -p reins-desktop --bins --features tauri/custom-protocol";

const VERSION: &str = env!("CARGO_PKG_VERSION");
const APP: &str = "reins-desktop";
const CLI: &str = "reins";
const LICENCES: [&str; 2] = ["LICENSE-MIT", "LICENSE-APACHE"];
const NOTICES: &str = "THIRD-PARTY-NOTICES";

#[derive(Debug, Default, PartialEq)]
struct Options<'a> {
    debug: bool,
    no_build: bool,
    appimage: bool,
    target: Option<&'a str>,
}

impl<'a> Options<'a> {
    fn parse(mut args: &[&'a str]) -> Result<Self> {
        let mut options = Self::default();
        while let [flag, rest @ ..] = args {
            args = rest;
            match (*flag, rest) {
                ("--debug", _) => options.debug = true,
                ("--no-build", _) => options.no_build = true,
                ("--appimage", _) if cfg!(target_os = "linux") => options.appimage = true,
                ("--target", [target, rest @ ..]) if cfg!(target_os = "macos") && target.ends_with("-apple-darwin") => {
                    (options.target, args) = (Some(*target), rest);
                }
                _ => bail!(
                    "dist cannot take `{flag}` here. It takes --debug and --no-build; on Linux --appimage; and on \
                     macOS --target aarch64-apple-darwin or x86_64-apple-darwin"
                ),
            }
        }
        Ok(options)
    }
}

/// The built programs and what goes with them, copied to where the bundler may change them.
struct Stage<'a> {
    workspace: &'a Workspace,
    /// The bundler takes it for Cargo's target folder.
    root: PathBuf,
    /// Holds the programs and the licences.
    folder: PathBuf,
    triple: String,
    out: PathBuf,
}

pub fn dist(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let options = Options::parse(args)?;
    setup::npm_packages(workspace)?;
    if !options.no_build {
        setup::system_packages(workspace, &[setup::TO_BUILD])?;
        execute(&mut workspace.npm("run build"))?;
        let mut build = workspace.cargo(&format!("build {PROGRAMS}"));
        build.args((!options.debug).then_some("--release"));
        execute(build.args(options.target.into_iter().flat_map(|target| ["--target", target])))?;
    }
    let stage = Stage::new(workspace, &options)?;
    if cfg!(windows) {
        windows::package(&stage)?;
    } else if cfg!(target_os = "macos") {
        stage.bundle("dmg", json!({ "resources": stage.licences() }), "macos", ".dmg")?;
    } else {
        linux::package(&stage, options.appimage)?;
    }
    fs::remove_dir_all(&stage.root)?;
    println!();
    for package in fs::read_dir(&stage.out)? {
        let package = package?;
        println!("{} ({:.1} MB)", package.path().display(), package.metadata()?.len() as f64 / 1e6);
    }
    Ok(())
}

impl<'a> Stage<'a> {
    fn new(workspace: &'a Workspace, options: &Options) -> Result<Self> {
        let triple = match options.target {
            Some(target) => target.to_owned(),
            None => output(&mut workspace.command("rustc", "--print host-tuple"))?.trim().to_owned(),
        };
        let profile = if options.debug { "debug" } else { "release" };
        let built = workspace.target.join(options.target.unwrap_or_default()).join(profile);
        let (root, out) = (workspace.target.join("dist-stage"), workspace.target.join("dist"));
        let folder = root.join(&triple).join("release");
        for old in [&root, &out].into_iter().filter(|old| old.exists()) {
            fs::remove_dir_all(old)?;
        }
        fs::create_dir_all(&folder)?;
        fs::create_dir_all(&out)?;

        let stage = Self { workspace, root, folder, triple, out };
        for name in [APP, CLI] {
            copy(&built.join(format!("{name}{EXE_SUFFIX}")), &stage.program(name))?;
        }
        // The bundler seeks a second program under this name, and installs it without the triple.
        fs::hard_link(stage.program(CLI), stage.program(&format!("{CLI}-{}", stage.triple)))?;
        for name in LICENCES {
            copy(&workspace.root.join(name), &stage.folder.join(name))?;
        }
        notices::write(workspace, &stage.folder.join(NOTICES))?;
        Ok(stage)
    }

    fn program(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{EXE_SUFFIX}"))
    }

    /// The licence files as the bundler's `resources`.
    fn licences(&self) -> Value {
        let entry = |name: &'static str| (self.folder.join(name).to_string_lossy().into_owned(), name);
        LICENCES.into_iter().chain([NOTICES]).map(entry).collect()
    }

    /// A package's name, without its ending.
    fn name(&self, system: &str) -> String {
        format!("reins-{VERSION}-{system}-{}", self.triple.split('-').next().unwrap_or_default())
    }

    /// Runs Tauri's bundler, which compiles nothing, with more `bundle` settings.
    fn bundle(&self, kind: &str, mut settings: Value, system: &str, ending: &str) -> Result<()> {
        settings["externalBin"] = json!([self.folder.join(CLI)]);
        let more = self.root.join("config.json");
        fs::write(&more, json!({ "bundle": settings }).to_string())?;
        let args =
            format!("node_modules/@tauri-apps/cli/tauri.js bundle --ci --bundles {kind} --target {}", self.triple);
        let mut bundler = self.workspace.command("node", &args);
        bundler.arg("--config").arg(self.workspace.root.join("src-tauri/bundle/config.json")).arg("--config").arg(more);
        execute(bundler.env("CARGO_TARGET_DIR", &self.root))?;

        let mut made = fs::read_dir(self.folder.join("bundle").join(kind))?.flatten().map(|entry| entry.path());
        let made = made.find(|path| path.to_string_lossy().ends_with(ending));
        let made = made.with_context(|| format!("the bundler made no {ending} file"))?;
        Ok(fs::rename(made, self.out.join(self.name(system) + ending))?)
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::copy(from, to).map(drop).with_context(|| format!("could not copy {}", from.display()))
}

/// Runs a command quietly, and gives what it printed.
fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| not_started(command))?;
    ensure!(output.status.success(), "`{}` failed: {}", describe(command), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_for_another_system_is_refused() {
        let both = Options { debug: true, no_build: true, ..Options::default() };
        assert_eq!(Options::parse(&["--no-build", "--debug"]).unwrap(), both);
        assert_eq!(Options::parse(&["--appimage"]).is_ok(), cfg!(target_os = "linux"));
        assert_eq!(Options::parse(&["--target", "x86_64-apple-darwin"]).is_ok(), cfg!(target_os = "macos"));
        for args in [&["--target"][..], &["--target", "x86_64-pc-windows-gnu"], &["deb"]] {
            assert!(Options::parse(args).is_err(), "{args:?}");
        }
    }
}
