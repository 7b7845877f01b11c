//! What the sources share that start their harness, and ask it for its history. None of them sends a prompt.

use std::time::{Duration, Instant};

use reins_process::{Child, Launch, LineReader, StderrTail};
use reins_protocol::{SessionConfig, Timestamp};
use tempfile::TempDir;
use tokio::process::ChildStdout;
use tokio::runtime::Handle;

use super::Source;
use crate::catalog::Harness;
use crate::drivers::stdio::{exited, unreadable};
use crate::{ThreadError, ThreadSpec};

/// How long a harness may take over one answer.
pub const PATIENCE: Duration = Duration::from_secs(30);
/// The most conversations that are taken from one list.
pub const MOST_LISTED: usize = 100_000;
/// After this many failures in a row, the harness is not started for the conversations that remain.
const MOST_FAILURES: u8 = 3;
const CANCEL_CHECK: Duration = Duration::from_millis(100);

pub struct Asking {
    /// Its folder is not used: the harness starts in an empty one, where no project's files can make it act.
    pub launch: Launch,
    /// Reins's projects, for a harness that lists one folder at a time.
    pub projects: Vec<String>,
    /// Whether the commands that a folder's files name may run. It may block.
    pub trusts: Box<dyn Fn(&str) -> bool + Send>,
    /// False once the import is cancelled.
    pub is_wanted: Box<dyn Fn() -> bool + Send>,
}

/// With none, the harness's protocol has no way to list. No process starts before [`Source::list`].
pub fn asked(row: &Harness, asking: Asking) -> Option<Box<dyn Source>> {
    let spec = ThreadSpec {
        launch: asking.launch.clone(),
        config: SessionConfig::new(row.id.clone()),
        capabilities: row.capabilities.clone(),
        resume: None,
        fork_at: None,
        bridge: None,
        instructions: None,
    };
    row.driver.history(spec, asking)
}

impl Asking {
    /// Waits for the harness, until the deadline or a cancel.
    pub fn wait<T>(&self, deadline: Instant, answer: impl Future<Output = T>) -> Result<T, String> {
        let gives_up = async {
            while Instant::now() < deadline {
                if !(self.is_wanted)() {
                    return "The import was cancelled".to_owned();
                }
                tokio::time::sleep(CANCEL_CHECK).await;
            }
            format!("The harness did not answer within {} s", PATIENCE.as_secs())
        };
        Handle::current().block_on(async {
            tokio::select! {
                biased;
                why = gives_up => Err(why),
                answer = answer => Ok(answer),
            }
        })
    }
}

/// Keeps a harness that hangs on everything from costing [`PATIENCE`] for each conversation.
#[derive(Default)]
pub struct Failures(u8);

impl Failures {
    pub fn check(&self) -> Result<(), String> {
        match self.0 {
            MOST_FAILURES.. => Err(format!("The harness was not asked, having failed {MOST_FAILURES} times in a row")),
            _ => Ok(()),
        }
    }

    pub fn note(&mut self, failed: bool) {
        self.0 = if failed { self.0.saturating_add(1) } else { 0 };
    }
}

/// A harness in an empty folder. Once this is dropped, none of its processes is left.
pub struct Process {
    pub child: Child,
    pub lines: LineReader<ChildStdout>,
    stderr: StderrTail,
    _folder: TempDir,
}

impl Process {
    pub fn start(mut launch: Launch) -> Result<Self, String> {
        let not_started = |error| format!("The harness could not start: {error}");
        let folder = tempfile::Builder::new().prefix("reins-import-").tempdir().map_err(not_started)?;
        launch.cwd = folder.path().to_owned();
        launch.env = launch.env.with("PWD", folder.path());
        let stderr = StderrTail::default();
        let mut child = launch.spawn(&stderr).map_err(not_started)?;
        let stdout = child.stdout.take().ok_or("The harness has no pipes")?;
        Ok(Self { child, lines: LineReader::new(stdout), stderr, _folder: folder })
    }

    /// Cancel-safe.
    pub async fn line(&mut self) -> Result<String, String> {
        loop {
            if let Some(line) = self.lines.next_line() {
                return Ok(String::from_utf8_lossy(line).into_owned());
            }
            if self.lines.fill().await.map_err(|error| words(unreadable(error)))? == 0 {
                return match self.lines.next_line() {
                    Some(line) => Ok(String::from_utf8_lossy(line).into_owned()),
                    None => Err(words(exited(self.child.wait().await.ok(), &self.stderr))),
                };
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        Handle::current().block_on(self.child.terminate());
    }
}

fn words(error: ThreadError) -> String {
    match error {
        ThreadError::CannotResume(why) => why,
        ThreadError::Failed(failure) => match failure.stderr.as_deref().and_then(|text| text.lines().next_back()) {
            Some(last) => format!("{}: {last}", failure.message),
            None => failure.message,
        },
    }
}

pub fn timestamp(text: &str) -> Timestamp {
    text.parse::<jiff::Timestamp>().map_or(0, |at| at.as_millisecond())
}
