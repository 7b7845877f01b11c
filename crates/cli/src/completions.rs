//! `reins completions`: the script that teaches a shell the commands and their flags.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::args::Cli;
use crate::output::Output;

pub fn print(shell: Shell, output: &Output) -> ExitCode {
    // The generator panics when a write fails, as it does once `head` has read enough.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reins", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.result(&json!({ "shell": shell.to_string(), "script": script }), || script.to_string());
    ExitCode::SUCCESS
}
