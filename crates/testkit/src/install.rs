//! Installs pinned harnesses into a cache that every checkout shares.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::Recipe;

/// Returns the folder that holds the harness's executable, installing it first if the cache lacks it.
/// Callers in other processes wait for the first one.
pub fn install(recipe: &Recipe) -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this system has no cache folder")?.join("reins").join("harnesses");
    let name = format!("{}-{}", recipe.id, recipe.version);
    let prefix = cache.join(&name);
    let executables = prefix.join("node_modules").join(".bin");
    // Written last, so that an installation that was cut short is done again.
    let finished = prefix.join("installed");
    if finished.exists() {
        return Ok(executables);
    }

    fs::create_dir_all(&cache).with_context(|| format!("could not make {}", cache.display()))?;
    let lock = File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;
    if finished.exists() {
        return Ok(executables);
    }

    let package = format!("{}@{}", recipe.package, recipe.version);
    eprintln!("Installing {package} into {}", prefix.display());
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }
    fs::create_dir(&prefix)?;
    let npm = |action: &str| -> Result<Command> {
        let mut command = Command::new(which::which("npm").context("npm is needed to install harnesses")?);
        command.arg(action).arg("--prefix").arg(&prefix).args(["--no-audit", "--no-fund", "--no-update-notifier"]);
        command.current_dir(&prefix).stdin(Stdio::null());
        Ok(command)
    };
    // The download needs the user's npm settings. The install scripts must not see the user's home: Cline's
    // moves files in `~/.cline`.
    run(npm("install")?.args(["--ignore-scripts", &package]))?;
    let scratch = tempfile::tempdir()?;
    let mut scripts = npm("rebuild")?;
    scripts.env_clear().env("HOME", scratch.path()).env("USERPROFILE", scratch.path());
    scripts
        .envs(["PATH", "SystemRoot", "ComSpec"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    run(&mut scripts)?;
    fs::write(finished, package)?;
    Ok(executables)
}

fn run(command: &mut Command) -> Result<()> {
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let output = command.output().context("could not run npm")?;
    ensure!(
        output.status.success(),
        "`npm {}` failed:\n{}",
        arguments.join(" "),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
