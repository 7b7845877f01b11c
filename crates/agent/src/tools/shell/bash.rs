//! The `bash` tool.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::BoxFuture;
use reins_process::{Interpreter, Launch};
use reins_protocol::ToolAction;
use serde::Deserialize;
use serde_json::{Value, json};

use super::jobs::Jobs;
use super::kept::Kept;
use super::process::{Ending, Process};
use crate::tools::call::{prepared, shown, spec};
use crate::tools::{Need, Outcome, Prepared, Running, Spec, Tool, parse};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_SECONDS: f64 = 3600.0;
/// The line is one argument, which the system limits: to 128 KiB on Linux, and 32,767 characters on Windows.
const MAX_COMMAND_BYTES: usize = if cfg!(windows) { 30_000 } else { 120_000 };

pub struct Bash {
    pub launch: Launch,
    pub interpreter: OnceLock<Interpreter>,
    pub jobs: Arc<Jobs>,
}

#[derive(Deserialize)]
struct Arguments {
    command: String,
    timeout: Option<f64>,
    #[serde(alias = "run_in_background")]
    background: Option<bool>,
}

impl Bash {
    fn interpreter(&self) -> &Interpreter {
        self.interpreter.get_or_init(|| Interpreter::find(&self.launch.env))
    }
}

impl Tool for Bash {
    fn spec(&self) -> Spec {
        let description = format!(
            "Run a command line in {}, with no input or terminal. You get stdout and stderr together, so 2>&1 is not \
             needed. Each call starts afresh in the project's folder. Whatever it starts ends when it does, so run a \
             server or watcher with background, not with &. To read, search and change files, prefer the tools for \
             that.",
            self.interpreter().name()
        );
        spec(
            "bash",
            &description,
            &["command"],
            json!({
                "command": { "type": "string" },
                "timeout": { "type": "number", "description": "In seconds, up to 3600. Default: 120; none for a job" },
                "background": { "type": "boolean", "description": "Start it as a job, and return at once" },
            }),
        )
    }

    fn only_reads(&self) -> bool {
        false
    }

    fn prepare(self: Arc<Self>, arguments: Value) -> BoxFuture<'static, Result<Prepared, String>> {
        Box::pin(async move {
            let Arguments { command, timeout, background } = parse(arguments)?;
            if command.trim().is_empty() || command.contains('\0') {
                return Err("The command is empty, or has a zero byte in it.".to_owned());
            }
            if command.len() > MAX_COMMAND_BYTES {
                return Err(format!(
                    "The command is over {MAX_COMMAND_BYTES} bytes. Write it to a file, and run that."
                ));
            }
            let limit = timeout.map(seconds).transpose()?.filter(|limit| !limit.is_zero());
            let launch = self.interpreter().launch(&command, &self.launch);
            let call = shown(ToolAction::Command, "bash", &command);
            let powershell = matches!(self.interpreter(), Interpreter::PowerShell(_));
            Ok(prepared(call, Need::Command { line: command, powershell }, move |running| async move {
                if background.unwrap_or(false) {
                    self.jobs.start(&launch, limit, running)
                } else {
                    run(&launch, limit.unwrap_or(DEFAULT_TIMEOUT), &*running).await
                }
            }))
        })
    }
}

pub fn seconds(count: f64) -> Result<Duration, String> {
    if (0.0..=MAX_SECONDS).contains(&count) {
        Ok(Duration::from_secs_f64(count.abs()))
    } else {
        Err(format!("A time is in seconds, from 0 to {MAX_SECONDS}, so {count} will not do."))
    }
}

async fn run(launch: &Launch, limit: Duration, running: &dyn Running) -> Result<Outcome, String> {
    let mut kept = Kept::default();
    let process = Process::start(launch)?;
    let ending = process.follow(running, Some(limit), std::future::pending(), |text| kept.push(text)).await;
    let note = match &ending {
        Ending::TimedOut(_) => format!("[The command {ending}. Give it a longer one, or run it in the background.]"),
        _ if ending.is_failure() => format!("[The command {ending}.]"),
        _ if kept.is_empty() => "[No output.]".to_owned(),
        _ => String::new(),
    };
    Ok(Outcome { failed: ending.is_failure(), exit_code: ending.exit_code(), ..Outcome::done(kept.ending_with(&note)) })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::tools::Need;
    use crate::tools::bench::Bench;

    #[tokio::test]
    async fn the_permissions_judge_the_line_as_it_was_written() {
        let prepared = Bench::new().prepare("bash", json!({ "command": "ls | wc" })).await.unwrap();
        assert!(matches!(prepared.needs, Need::Command { line, .. } if line == "ls | wc"));
    }

    #[tokio::test]
    async fn wrong_arguments_are_explained() {
        let bench = Bench::new();
        for (tool, arguments, expected) in [
            ("bash", json!({}), "missing field `command`"),
            ("bash", json!({ "command": " " }), "empty"),
            ("bash", json!({ "command": "x".repeat(super::MAX_COMMAND_BYTES + 1) }), "Write it to a file"),
            ("bash", json!({ "command": "ls", "timeout": 120_000 }), "in seconds"),
            ("bash", json!({ "command": "ls", "timeout": -1 }), "in seconds"),
            ("job_output", json!({ "id": 7 }), "no job 7"),
            ("job_stop", json!({ "id": 7 }), "no job 7"),
        ] {
            let error = bench.fails(tool, arguments).await;
            assert!(error.contains(expected), "{error}");
        }
    }
}
