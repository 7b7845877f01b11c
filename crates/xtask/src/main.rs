//! `cargo xtask`: the commands that build, open, check and measure Reins on a fresh machine.

mod audit;
mod bench;
#[cfg(test)]
mod consoles;
mod dist;
mod fuzz;
mod hot_code;
#[cfg(test)]
mod layering;
mod notices;
mod run;
mod setup;
mod tally;
mod test;
mod wine;
mod workspace;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::workspace::Workspace;

const USAGE: &str = "usage: cargo xtask <command>

  run [--release]          build the app and open it
  test [--all-harnesses]   run every check, with five real harnesses or with all
  wine [NAME...]           on Linux, build for Windows and run its tests under Wine
  audit [--offline]        check the crates in use: licences, sources, unused ones and, online, advisories
  notices FILE             write the licences of the crates and npm packages that ship
  fuzz [NAME...]           fuzz the parsers, each for ten minutes of CPU time or for --minutes N
  hot-code [REINS]         on Linux, list again the functions that are linked together to save memory
  dist [--appimage]        build this system's packages; docs/install.md has the other flags
  bench [NAME...]          measure a release build against its targets; --minutes N streams for less time";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    dispatch(&args.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(args: &[&str]) -> Result<ExitCode> {
    if std::env::var_os(fuzz::WRAPPING).is_some() {
        return fuzz::wrap_rustc(args);
    }
    match args {
        ["run"] => run::run(&Workspace::find()?, false)?,
        ["run", "--release"] => run::run(&Workspace::find()?, true)?,
        ["test"] => return Ok(test::test(false)),
        ["test", "--all-harnesses"] => return Ok(test::test(true)),
        ["wine", filters @ ..] => return wine::wine(&Workspace::find()?, filters),
        ["audit"] => audit::audit(&Workspace::find()?, false)?,
        ["audit", "--offline"] => audit::audit(&Workspace::find()?, true)?,
        ["notices", file] => notices::write(&Workspace::find()?, file.as_ref())?,
        ["fuzz", args @ ..] => fuzz::fuzz(&Workspace::find()?, args)?,
        ["hot-code"] => hot_code::hot_code(&Workspace::find()?, None)?,
        ["hot-code", reins] => hot_code::hot_code(&Workspace::find()?, Some(reins.as_ref()))?,
        ["dist", args @ ..] => dist::dist(&Workspace::find()?, args)?,
        ["bench", args @ ..] => bench::bench(&Workspace::find()?, args)?,
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => bail!("`{}` is not a command\n\n{USAGE}", args.join(" ")),
    }
    Ok(ExitCode::SUCCESS)
}
