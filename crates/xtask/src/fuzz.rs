//! `cargo xtask fuzz`: build the libFuzzer program in `crates/fuzz` with stable Rust, and run its targets.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace::{Workspace, execute, not_started};

/// Each with its longest input, in bytes.
const TARGETS: [(&str, usize); 5] =
    [("wire", 65_536), ("history", 16_384), ("skins", 16_384), ("permissions", 1200), ("bots", 4096)];

/// Set while Cargo runs xtask in place of rustc, so that only the crates with a target are instrumented.
pub const WRAPPING: &str = "REINS_FUZZ_WRAPS_RUSTC";
const INSTRUMENTED: [&str; 5] = ["reins_agent", "reins_gateway", "reins_harness", "reins_redact", "reins_skins"];
const COVERAGE: [&str; 6] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Clto=off",
];

/// Runs every target if none is named, and goes on after one has found a fault.
pub fn fuzz(workspace: &Workspace, args: &[&str]) -> Result<()> {
    ensure!(cfg!(unix), "fuzzing needs Linux or macOS");
    let (targets, seconds) = parse(args)?;
    let mut build = workspace.cargo("build --profile fuzz -p reins-fuzz --features engine");
    execute(build.env("RUSTC_WORKSPACE_WRAPPER", std::env::current_exe()?).env(WRAPPING, "1"))?;
    let (program, mut faults) = (workspace.binary("fuzz", "reins-fuzz"), Vec::new());
    for (name, longest) in targets {
        let folder = workspace.target.join("fuzzing").join(name);
        println!("\n==> {name}, for {seconds} s of CPU time, in {}", folder.display());
        let is_clean = run(&program, &folder, (name, longest), seconds)?;
        let log = String::from_utf8_lossy(&fs::read(folder.join("log"))?).into_owned();
        let lines: Vec<_> = log.lines().collect();
        println!("{}", lines[lines.len().saturating_sub(if is_clean { 8 } else { 30 })..].join("\n"));
        faults.extend((!is_clean).then_some(name));
    }
    ensure!(faults.is_empty(), "a fault was found by: {}; docs/faults.md says how to repeat it", faults.join(", "));
    Ok(())
}

fn parse(args: &[&str]) -> Result<(Vec<(&'static str, usize)>, u64)> {
    let (names, minutes) = match args {
        [names @ .., "--minutes", minutes] | ["--minutes", minutes, names @ ..] => (names, minutes.parse().ok()),
        names => (names, Some(10.0)),
    };
    let minutes: f64 = minutes.filter(|minutes| *minutes > 0.0).context("--minutes takes a number above zero")?;
    if let Some(unknown) = names.iter().find(|name| TARGETS.iter().all(|(known, _)| known != *name)) {
        bail!("`{unknown}` is not a target; they are {}", TARGETS.map(|(name, _)| name).join(", "));
    }
    let targets = TARGETS.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name));
    Ok((targets.collect(), (minutes * 60.0).ceil() as u64))
}

/// The corpus is kept, so a run goes on from where the last one ended.
fn run(program: &Path, folder: &Path, (name, longest): (&str, usize), seconds: u64) -> Result<bool> {
    fs::create_dir_all(folder.join("corpus"))?;
    let mut command = Command::new(program);
    command.current_dir(folder).stderr(File::create(folder.join("log"))?);
    command.env("REINS_FUZZ_TARGET", name).env("REINS_FUZZ_FOLDER", folder);
    command.env("REINS_FUZZ_SECONDS", seconds.to_string());
    command.args(["-timeout=60", "-rss_limit_mb=1024", "-print_final_stats=1", "-print_funcs=0"]);
    command.arg(format!("-max_len={longest}")).args(["corpus", "seeds"]);
    Ok(command.status().with_context(|| not_started(&command))?.success())
}

/// `args` are rustc's path, and its arguments.
pub fn wrap_rustc(args: &[&str]) -> Result<ExitCode> {
    let (rustc, args) = args.split_first().context("Cargo named no compiler")?;
    let name = args.iter().skip_while(|word| **word != "--crate-name").nth(1);
    let mut command = Command::new(rustc);
    command.args(args);
    if name.is_some_and(|name| INSTRUMENTED.contains(name)) {
        command.args(COVERAGE);
    }
    let status = command.status().with_context(|| not_started(&command))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn targets_and_minutes_are_chosen_or_refused() {
    assert_eq!(parse(&[]).unwrap(), (TARGETS.to_vec(), 600));
    assert_eq!(parse(&["bots", "--minutes", "0.5"]).unwrap(), (vec![("bots", 4096)], 30));
    for wrong in [&["bot"][..], &["--minutes"], &["--minutes", "0"], &["--minutes", "soon"]] {
        assert!(parse(wrong).is_err(), "{wrong:?}");
    }
}
