//! `cargo xtask test`: run every check, going on after a failure, and end with one line of totals.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::setup;
use crate::tally::Tally;
use crate::workspace::{Workspace, announce, describe, execute, not_started};

/// How long to wait for output after a runner has exited. A process that a test left behind may hold the pipe.
const OUTPUT_PATIENCE: Duration = Duration::from_secs(2);

/// The lab's real harnesses, the suites that use them and the journeys are written for Linux: see `docs/platforms.md`.
const HAS_LAB: bool = cfg!(target_os = "linux");

pub fn test(all_harnesses: bool) -> ExitCode {
    let mut report = Report::default();
    match Workspace::find() {
        Ok(workspace) => run_all(&workspace, all_harnesses, &mut report),
        Err(error) => report.check(Err(error)),
    }
    report.finish()
}

fn run_all(workspace: &Workspace, all_harnesses: bool, report: &mut Report) {
    let (more_packages, install, nextest) = match all_harnesses {
        true => (setup::FOR_ALL_HARNESSES, "install --all", "nextest run --workspace --ignore-default-filter"),
        false => (&[][..], "install", "nextest run --workspace"),
    };
    report.check(setup::system_packages(workspace, &[setup::TO_BUILD, setup::TO_TEST, more_packages]));
    report.check(setup::npm_packages(workspace));
    report.check(setup::nextest(workspace));

    // Windows cannot replace the running xtask.
    let skip_self = if cfg!(windows) { "--exclude reins-xtask" } else { "" };
    for mut command in [
        workspace.cargo("fmt --all --check"),
        workspace.npm("run lint"),
        workspace.npm("run typecheck"),
        workspace.npm("run unused"),
        // Before Rust, which embeds the result.
        workspace.npm("run build"),
        workspace.cargo("clippy --workspace --all-targets -- -D warnings"),
        workspace.cargo(&format!("build --workspace --all-targets {skip_self}")),
    ] {
        report.check(execute(&mut command));
    }
    if HAS_LAB {
        report.check(execute(&mut workspace.command(workspace.binary("debug", "reins-lab"), install)));
    }

    let mut nextest = workspace.cargo(nextest);
    if !HAS_LAB {
        println!("The suites with real harnesses, and the journeys, run only on Linux.");
        nextest.args(["-E", "not binary(=it)"]);
    }
    let runners = [nextest, workspace.cargo("test --workspace --doc --no-fail-fast"), workspace.npm("test")];
    for mut command in runners.into_iter().chain(HAS_LAB.then(|| workspace.npm("run journeys"))) {
        command.env("REINS_BIN_DIR", workspace.target.join("debug"));
        // Tests compare paths, and the usual one is a link on macOS, and often a short name on Windows.
        if let Ok(scratch) = dunce::canonicalize(std::env::temp_dir()) {
            command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, scratch);
        }
        report.tests(command);
    }
}

#[derive(Default)]
pub struct Report {
    tally: Tally,
    failures: Vec<String>,
}

impl Report {
    pub fn finish(self) -> ExitCode {
        println!();
        for failure in &self.failures {
            println!("FAILED: {failure}");
        }
        println!("{}", self.tally);
        if self.tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// A check that is not a test counts only when it fails.
    fn check(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.tally.failed += 1;
            self.failures.push(format!("{error:#}"));
        }
    }

    /// A runner that fails without naming a test, because nothing compiled for instance, counts as one failure.
    pub fn tests(&mut self, command: Command) {
        let mut tally = Tally::default();
        if let Err(error) = run_counting(command, &mut tally) {
            tally.failed = tally.failed.max(1);
            self.failures.push(format!("{error:#}"));
        }
        self.tally += tally;
    }
}

/// Runs a test runner, passing its output on and adding up its summaries.
fn run_counting(mut command: Command, tally: &mut Tally) -> Result<()> {
    announce(&command);
    let name = describe(&command);
    let (reader, writer) = io::pipe()?;
    command.env("NO_COLOR", "1").env("CARGO_TERM_COLOR", "never").env_remove("FORCE_COLOR");
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut runner = command.spawn().with_context(|| not_started(&command))?;
    // It holds the pipe's writing end.
    drop(command);

    let (sender, summaries) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            if let Some(summary) = Tally::from_summary(&line)
                && sender.send(summary).is_err()
            {
                break;
            }
            let _ = writeln!(io::stdout(), "{line}");
        }
    });
    let status = runner.wait()?;
    let deadline = Instant::now() + OUTPUT_PATIENCE;
    let mut has_summary = false;
    while let Ok(summary) = summaries.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        *tally += summary;
        has_summary = true;
    }
    ensure!(status.success(), "`{name}` failed ({status})");
    ensure!(has_summary, "`{name}` printed no summary, so its tests could not be counted");
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_failure_is_counted_and_the_run_goes_on() {
        let mut report = Report::default();
        for script in [
            "echo ' Tests  2 failed | 3 passed (5)'; exit 1",
            "echo ' Tests  4 passed (4)' >&2",
            "echo ' Tests  1 passed (1)'; echo 'Unhandled rejection'; exit 1",
            "echo 'nothing to count'",
        ] {
            let mut command = Command::new("sh");
            command.args(["-c", script]);
            report.tests(command);
        }
        report.check(execute(&mut Command::new("true")));
        report.check(execute(&mut Command::new("/no/such/program")));
        assert_eq!(report.tally.to_string(), "8 passed, 5 failed");
        assert_eq!(report.failures.len(), 4);
    }
}
