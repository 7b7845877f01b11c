//! One run of git, with no terminal to prompt on and a limit to its time and output.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use reins_process::{Environment, plain_text, windowless};
use reins_protocol::{ErrorCode, ReinsError, Result};

use super::spool;

const MAX_OUTPUT: usize = 256 << 20;
const MAX_QUOTED: usize = 8 << 10;
/// A hook may leave a daemon behind, which keeps the pipes open.
const PIPE_PATIENCE: Duration = Duration::from_secs(1);
const WATCH_EVERY: Duration = Duration::from_millis(100);

type Condition = Box<dyn Fn() -> bool + Send>;

#[must_use]
pub struct Call {
    program: PathBuf,
    args: Vec<OsString>,
    folder: PathBuf,
    env: Environment,
    input: Option<Vec<u8>>,
    timeout: Duration,
    giving_up: Option<(Condition, ReinsError)>,
    /// Takes all that it prints, in place of the pipes.
    transcript: Option<Arc<File>>,
}

pub struct Output {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    /// The end of all that it printed, without control characters.
    pub fn said(&self) -> String {
        let tail =
            |bytes: &[u8]| plain_text(&String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(MAX_QUOTED)..]));
        format!("{}\n{}", tail(&self.stdout).trim_end(), tail(&self.stderr).trim_end()).trim().to_owned()
    }

    /// An error that says what went wrong, then quotes the program.
    pub fn failure(&self, what: &str) -> ReinsError {
        let said = self.said();
        ReinsError::new(ErrorCode::Git, if said.is_empty() { what.to_owned() } else { format!("{what}:\n{said}") })
    }
}

impl Call {
    pub(super) fn new(
        program: PathBuf,
        args: Vec<OsString>,
        folder: PathBuf,
        env: Environment,
        timeout: Duration,
    ) -> Self {
        Self { program, args, folder, env, input: None, timeout, giving_up: None, transcript: None }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().to_owned());
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Adds `--` and these, so that one that starts with `-` is still a path.
    pub fn paths(self, paths: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.arg("--").args(paths)
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env = self.env.with(name, value);
        self
    }

    /// As `git -c`, which cannot take a key that holds `=`.
    pub fn config(self, key: &str, value: &str) -> Self {
        let count = self.env.get("GIT_CONFIG_COUNT").and_then(|count| count.to_str()?.parse::<u16>().ok());
        let index = u32::from(count.unwrap_or(0));
        self.env(&format!("GIT_CONFIG_KEY_{index}"), key)
            .env(&format!("GIT_CONFIG_VALUE_{index}"), value)
            .env("GIT_CONFIG_COUNT", (index + 1).to_string())
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Ends it with `error` as soon as the condition holds.
    pub fn give_up_when(mut self, condition: impl Fn() -> bool + Send + 'static, error: ReinsError) -> Self {
        self.giving_up = Some((Box::new(condition), error));
        self
    }

    /// For a call that must get to its end even if Reins does not. The end of all that it prints counts as its stderr.
    pub fn seen_through(mut self) -> Self {
        // With no room for a file, pipes are better than a refusal.
        let Ok(file) = spool::holding(&[]).map(Arc::new) else { return self };
        self.transcript = Some(file.clone());
        let error = too_much_output(&self.name());
        self.give_up_when(move || spool::length(&file) > MAX_OUTPUT as u64, error)
    }

    /// Its stdout. A failing status is an error that quotes it.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let name = self.name();
        let output = self.output()?;
        if output.succeeded() { Ok(output.stdout) } else { Err(output.failure(&format!("`{name}` failed"))) }
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    /// Its stdout, without the last line's end.
    pub fn text(self) -> Result<String> {
        Ok(text_of(&self.bytes()?))
    }

    /// The fields of output that was asked for with `-z`.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(fields_of(&self.bytes()?))
    }

    /// [`Self::text`], or none if the status says no.
    pub fn optional(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output.succeeded().then(|| text_of(&output.stdout)))
    }

    pub fn succeeds(self) -> Result<bool> {
        Ok(self.output()?.succeeded())
    }

    /// Fails only if it cannot start, takes too long, or prints too much.
    pub fn output(self) -> Result<Output> {
        let name = self.name();
        if !self.folder.is_dir() {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", self.folder.display()))
                .hint("Put the folder back if it was moved."));
        }
        let mut command = windowless(&self.program);
        command.args(&self.args).current_dir(&self.folder).env_clear().envs(self.env.vars());
        let input = self.input.as_deref().map(spool::holding);
        command.stdin(input.map_or_else(Stdio::null, |file| file.map_or_else(|_| Stdio::piped(), Stdio::from)));
        detach(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
        let cannot_run = |error| ReinsError::io(format_args!("run `{name}`"), &error);
        if let Some(file) = &self.transcript {
            command.stdout(file.try_clone().map_err(cannot_run)?).stderr(file.try_clone().map_err(cannot_run)?);
        }
        let mut child = command.spawn().map_err(cannot_run)?;
        if let (Some(mut stdin), Some(input)) = (child.stdin.take(), self.input) {
            thread::spawn(move || stdin.write_all(&input));
        }
        let (stdout, stderr, id) = (listen(child.stdout.take()), listen(child.stderr.take()), child.id());
        let complaints = || match &self.transcript {
            Some(file) => spool::end_of(file, MAX_QUOTED as u64),
            None => gather(&stderr),
        };
        let (ending, ended) = mpsc::channel();
        thread::spawn(move || ending.send(child.wait()));
        let (began, mut status) = (Instant::now(), None);
        if let Some((condition, error)) = self.giving_up {
            while status.is_none() && began.elapsed() < self.timeout {
                status = ended.recv_timeout(WATCH_EVERY).ok();
                if status.is_none() && condition() {
                    end_group(id);
                    let _ = ended.recv_timeout(PIPE_PATIENCE);
                    return Err(error);
                }
            }
        }
        let Some(status) = status.or_else(|| ended.recv_timeout(self.timeout.saturating_sub(began.elapsed())).ok())
        else {
            end_group(id);
            let output = Output { code: None, stdout: Vec::new(), stderr: complaints() };
            return Err(output
                .failure(&format!("`{name}` did not finish within {} s", self.timeout.as_secs()))
                .hint("Run it in a terminal, to see what it waits for."));
        };
        let output = Output { code: status.map_err(cannot_run)?.code(), stdout: gather(&stdout), stderr: complaints() };
        if output.stdout.len() > MAX_OUTPUT {
            return Err(too_much_output(&name));
        }
        Ok(output)
    }

    fn name(&self) -> String {
        let program = self.program.file_stem().unwrap_or_default().display();
        format!("{program} {}", self.args.first().map(OsString::as_os_str).unwrap_or_default().display())
    }
}

fn too_much_output(name: &str) -> ReinsError {
    ReinsError::invalid(format!("`{name}` printed more than {} MiB", MAX_OUTPUT >> 20))
}

pub(super) fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(bytes)).into_owned()
}

pub(super) fn fields_of(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes).split_terminator('\0').map(str::to_owned).collect()
}

/// Reads a pipe until it closes or passes the limit.
fn listen(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    if let Some(pipe) = pipe {
        thread::spawn(move || {
            let (mut pipe, mut chunk) = (pipe.take(MAX_OUTPUT as u64 + 1), vec![0; 64 << 10]);
            while let Ok(read @ 1..) = pipe.read(&mut chunk) {
                // Nobody listens to a hook's daemon, but a closed pipe would kill it.
                let _ = sender.send(chunk[..read].to_vec());
            }
        });
    }
    chunks
}

/// What a program that has ended wrote.
fn gather(chunks: &Receiver<Vec<u8>>) -> Vec<u8> {
    let (mut bytes, deadline) = (Vec::new(), Instant::now() + PIPE_PATIENCE);
    while let Ok(chunk) = chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend(chunk);
    }
    bytes
}

/// With no controlling terminal, ssh, gpg and hooks fail where they would wait for a key.
#[cfg(unix)]
#[allow(unsafe_code)]
fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one async-signal-safe call and does not allocate.
    unsafe {
        command.pre_exec(|| if libc::setsid() == -1 { Err(std::io::Error::last_os_error()) } else { Ok(()) });
    }
}

/// On SIGTERM git removes its lock files.
#[cfg(unix)]
#[allow(unsafe_code)]
fn end_group(leader: u32) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::kill(-leader.cast_signed(), libc::SIGTERM) };
}

/// It has a console of its own already, which nobody can type in.
#[cfg(windows)]
fn detach(_: &mut Command) {}

#[cfg(windows)]
fn end_group(leader: u32) {
    let _ = windowless("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
}
