//! `cargo xtask`: the commands that build, open, check and measure Reins on a fresh machine.

mod bench;
#[cfg(test)]
mod layering;
mod run;
mod setup;
mod tally;
mod test;
mod workspace;

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::workspace::Workspace;

const USAGE: &str = "usage: cargo xtask <command>

  run [--release]          build the app and open it
  test [--all-harnesses]   run every check, with five real harnesses or with all
  bench [NAME...]          measure a release build against its targets; --minutes N streams for less time";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    dispatch(&args.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn dispatch(args: &[&str]) -> Result<ExitCode> {
    match args {
        ["run"] => run::run(&Workspace::find()?, false)?,
        ["run", "--release"] => run::run(&Workspace::find()?, true)?,
        ["test"] => return Ok(test::test(false)),
        ["test", "--all-harnesses"] => return Ok(test::test(true)),
        ["bench", args @ ..] => bench::bench(&Workspace::find()?, args)?,
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => bail!("`{}` is not a command\n\n{USAGE}", args.join(" ")),
    }
    Ok(ExitCode::SUCCESS)
}
