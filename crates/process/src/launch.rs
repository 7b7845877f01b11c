//! Starting a program, and the handle to all that it starts.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use crate::find::is_script;
use crate::platform::{Leash, Tree};
use crate::{Environment, StderrTail, shim};

/// The most that [`Launch::output`] accepts.
const MAX_OUTPUT: usize = 16 << 20;

/// Stderr closes when the tree is gone, unless the pipe was handed to a process outside it.
const STDERR_PATIENCE: Duration = Duration::from_millis(250);

/// How to start a program.
#[derive(Clone, Debug)]
pub struct Launch {
    /// A path, or a bare name to look for as [`Environment::find`] does.
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    /// All that the program is given; nothing is inherited.
    pub env: Environment,
    /// A binary that calls [`supervise_if_asked`](crate::supervise_if_asked). Unused on Windows.
    pub supervisor: PathBuf,
}

impl Launch {
    /// Starts the program with pipes for stdin and stdout, and its stderr going to `stderr`. Needs a Tokio runtime.
    pub fn spawn(&self, stderr: &StderrTail) -> io::Result<Child> {
        let program = self.startable()?;
        if is_script(&program) {
            let args = std::iter::once(program.into()).chain(self.args.iter().cloned()).collect();
            return Self { program: "node".into(), args, ..self.clone() }.spawn(stderr);
        }
        if let Some((program, script)) = shim::behind(&program) {
            let args = script.into_iter().map(Into::into).chain(self.args.iter().cloned()).collect();
            return Self { program, args, ..self.clone() }.spawn(stderr);
        }
        let mut tree = Tree::spawn(self, &program)?;
        let (stdin, stdout) = (tree.root.stdin.take(), tree.root.stdout.take());
        let mut draining = tokio::spawn(stderr.clone().drain(tree.root.stderr.take()));
        let leash = Some(tree.leash());
        let watching = tokio::spawn(async move {
            let status = tree.ended().await;
            if tokio::time::timeout(STDERR_PATIENCE, &mut draining).await.is_err() {
                draining.abort();
            }
            status
        });
        Ok(Child { stdin, stdout, leash, state: State::Running(watching) })
    }

    /// Runs the program with no input and returns its stdout.
    ///
    /// A failing status is an error that quotes stderr. After `timeout` the tree is ended and the error's kind is
    /// [`ErrorKind::TimedOut`].
    pub async fn output(&self, timeout: Duration) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.output_bytes(timeout).await?).into_owned())
    }

    /// Runs the program on this process's own terminal, as a shell would: unsupervised, until the user ends it.
    pub async fn run_attached(&self, stdout: Stdio) -> io::Result<ExitStatus> {
        let program = self.startable()?;
        let mut command = self.command(&program, &program);
        command.args(&self.args).stdin(Stdio::inherit()).stdout(stdout).stderr(Stdio::inherit()).status().await
    }

    pub(crate) async fn output_bytes(&self, timeout: Duration) -> io::Result<Vec<u8>> {
        let name = self.program.display();
        let stderr = StderrTail::default();
        let mut child = self.spawn(&stderr)?;
        child.stdin = None;
        let run = async {
            let mut output = Vec::new();
            if let Some(stdout) = child.stdout.take() {
                stdout.take(MAX_OUTPUT as u64 + 1).read_to_end(&mut output).await?;
            }
            if output.len() > MAX_OUTPUT {
                return Err(io::Error::other(format!("{name} printed more than {} MiB", MAX_OUTPUT >> 20)));
            }
            match child.wait().await? {
                status if status.success() => Ok(output),
                status => Err(io::Error::other(format!("{name} failed ({status}): {}", stderr.text().trim()))),
            }
        };
        tokio::time::timeout(timeout, run)
            .await
            .map_err(|_| io::Error::new(ErrorKind::TimedOut, format!("{name} did not finish within {timeout:?}")))?
    }

    /// A command that runs `executable` in this launch's folder and environment, on behalf of `program`.
    pub(crate) fn command(&self, executable: &Path, program: &Path) -> Command {
        let mut command = Command::new(executable);
        command.current_dir(&self.cwd).env_clear().envs(self.env_for(program).vars());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn env_for(&self, program: &Path) -> Environment {
        let env = self.env.clone().with_node_for(program);
        // Or `cmd.exe` would look in the project first for the `node` that a shim names.
        if shim::is_batch(program) { env.with("NoDefaultCurrentDirectoryInExePath", "1") } else { env }
    }

    /// Where the program is, if it and its folder exist.
    pub(crate) fn startable(&self) -> io::Result<PathBuf> {
        if !self.cwd.is_dir() {
            let message = format!("the folder {} does not exist; it may have been moved", self.cwd.display());
            return Err(io::Error::new(ErrorKind::NotFound, message));
        }
        self.env.locate(&self.program).ok_or_else(|| self.not_startable())
    }

    fn not_startable(&self) -> io::Error {
        let name = self.program.display();
        if self.program.is_absolute() && self.program.exists() {
            io::Error::new(ErrorKind::PermissionDenied, format!("{name} is not an executable file; check its mode"))
        } else {
            io::Error::new(ErrorKind::NotFound, format!("{name} was not found; install it, or set its path"))
        }
    }
}

/// A running program and all its descendants. Dropping it ends them, without waiting.
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    leash: Option<Leash>,
    state: State,
}

enum State {
    Running(JoinHandle<io::Result<ExitStatus>>),
    Ended(Result<ExitStatus, String>),
}

impl Child {
    pub(crate) fn without_pipes(leash: Leash, watching: JoinHandle<io::Result<ExitStatus>>) -> Self {
        Self { stdin: None, stdout: None, leash: Some(leash), state: State::Running(watching) }
    }

    /// The program's own status, once its whole tree is gone and its stderr is read. Leaves stdin open.
    ///
    /// Cancel-safe; a second call gives the same answer.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            match &mut self.state {
                State::Ended(outcome) => return outcome.clone().map_err(io::Error::other),
                State::Running(watching) => {
                    let outcome = watching.await.unwrap_or_else(|error| Err(error.into()));
                    self.state = State::Ended(outcome.map_err(|error| error.to_string()));
                }
            }
        }
    }

    /// Asks the whole tree to end, kills what is left after a second, and returns when it is gone.
    pub async fn terminate(&mut self) {
        self.leash = None;
        if let Err(error) = self.wait().await {
            tracing::warn!(%error, "could not wait for a terminated process");
        }
    }
}

impl std::fmt::Debug for Child {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Child").finish_non_exhaustive()
    }
}
