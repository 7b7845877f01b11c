//! Installs pinned harnesses into a cache that every checkout shares.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{Program, Recipe};

/// For the harnesses that Node 20 is too old for.
const NEWER_NODE: &str = "24";

/// Returns the folders that a real harness needs on `PATH`, installing it first if the cache lacks it.
pub fn install(recipe: &Recipe) -> Result<Vec<PathBuf>> {
    let Program::Real(steps) = recipe.program else { return Ok(Vec::new()) };
    let prefix = cached(recipe.id, recipe.version, steps)?;
    Ok(vec![prefix.join("bin"), prefix.join("node_modules/.bin")])
}

/// The script of the MCP project's reference server, for Node to run.
pub fn install_mcp_server() -> Result<PathBuf> {
    const PACKAGE: &str = "@modelcontextprotocol/server-everything";
    let prefix = cached("mcp-everything", "2026.8.31", |into| into.npm(PACKAGE, &[]))?;
    Ok(prefix.join("node_modules").join(PACKAGE).join("dist/index.js"))
}

/// A Python that has Feishu's own SDK.
pub fn install_lark_sdk() -> Result<PathBuf> {
    Ok(cached("lark-oapi", "1.7.5", |into| into.pip("lark-oapi"))?.join("venv/bin/python"))
}

/// The command of `acpx`, which a benchmark compares `reins run` with: a Node of its own, and its script.
pub fn install_acpx() -> Result<[PathBuf; 2]> {
    let prefix = cached("acpx", "0.19.1", |into| into.npm("acpx", &[]).and_then(|()| into.newer_node()))?;
    Ok([prefix.join("bin/node"), prefix.join("node_modules/acpx/dist/cli.js")])
}

/// Callers in other processes wait for the first one.
fn cached(id: &str, version: &'static str, steps: fn(&Installer) -> Result<()>) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this system has no cache folder")?.join("reins").join("harnesses");
    let prefix = cache.join(format!("{id}-{version}"));
    // Written last, so that an installation that was cut short is done again.
    let finished = prefix.join("installed");
    if finished.exists() {
        return Ok(prefix);
    }

    fs::create_dir_all(&cache).with_context(|| format!("could not make {}", cache.display()))?;
    let lock = File::create(cache.join(format!("{id}-{version}.lock")))?;
    lock.lock()?;
    if finished.exists() {
        return Ok(prefix);
    }
    eprintln!("Installing {id} {version} into {}", prefix.display());
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    fs::create_dir_all(prefix.join("bin"))?;
    steps(&Installer { prefix: prefix.clone(), version })?;
    fs::write(finished, version)?;
    Ok(prefix)
}

/// The steps that a recipe is made of.
pub struct Installer {
    pub prefix: PathBuf,
    pub version: &'static str,
}

impl Installer {
    /// Downloads the recipe's version of `package`, and runs none of its scripts. `more` is packages and flags.
    pub fn npm(&self, package: &str, more: &[&str]) -> Result<()> {
        let package = format!("{package}@{}", self.version);
        run(self.npm_command("install")?.args(["--ignore-scripts", &package]).args(more))
    }

    /// The download needs the user's npm settings, but the scripts must not see the user's home: Cline's moves
    /// files in `~/.cline`.
    pub fn npm_scripts(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let kept = ["PATH", "SystemRoot", "ComSpec"].map(|name| Some((name, std::env::var_os(name)?)));
        let mut scripts = self.npm_command("rebuild")?;
        scripts.env_clear().envs(kept.into_iter().flatten());
        run(scripts.env("HOME", scratch.path()).env("USERPROFILE", scratch.path()))
    }

    /// Installs the recipe's version of `package` into a virtual environment, `venv`.
    pub fn pip(&self, package: &str) -> Result<()> {
        let venv = self.prefix.join("venv");
        run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        run(Command::new(venv.join("bin/pip")).args(["install", "--quiet", &format!("{package}=={}", self.version)]))
    }

    /// Puts a newer Node on the harness's `PATH`: conda-forge's build where there is micromamba, else npm's.
    pub fn newer_node(&self) -> Result<()> {
        let node = cached("node", NEWER_NODE, |into| {
            if let Ok(micromamba) = which::which("micromamba") {
                let mut create = Command::new(micromamba);
                create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
                run(create.arg(into.prefix.join("conda")).arg(format!("nodejs={}", into.version)))?;
                return into.link("node", "conda/bin/node");
            }
            into.npm("node", &[])?;
            run(&mut into.npm_command("rebuild")?)?;
            into.link("node", "node_modules/node/bin/node")
        })?;
        self.link("node", node.join("bin/node"))
    }

    /// Puts `target`, a path in the prefix, on `PATH` as `name`, ahead of npm's executables.
    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> Result<()> {
        let target = self.prefix.join(target);
        ensure!(target.is_file(), "the installation has no {}", target.display());
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_file as symlink;
        Ok(symlink(target, self.prefix.join("bin").join(name))?)
    }

    fn npm_command(&self, action: &str) -> Result<Command> {
        let mut command = Command::new(which::which("npm").context("npm is needed to install harnesses")?);
        command.arg(action).arg("--prefix").arg(&self.prefix).args(["--no-audit", "--no-fund", "--no-update-notifier"]);
        command.current_dir(&self.prefix);
        Ok(command)
    }
}

pub fn run(command: &mut Command) -> Result<()> {
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    let line = words.collect::<Vec<_>>().join(" ");
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("could not run `{line}`"))?;
    ensure!(output.status.success(), "`{line}` failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
