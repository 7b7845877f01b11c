//! The `reins` command, as a script uses it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use reins_testkit::Lab;
use serde_json::Value;

use super::{DEADLINE, REINS, eventually};

pub trait Terminal {
    fn start(&self, arguments: &[&str]) -> Running;

    #[track_caller]
    fn reins(&self, arguments: &[&str]) -> Finished {
        self.start(arguments).finish()
    }

    /// Registers the bad harness as `bad`.
    fn add_bad_harness(&self, flags: &[&str]);
}

impl Terminal for Lab {
    fn start(&self, arguments: &[&str]) -> Running {
        Running::spawn(self.command(REINS).args(arguments), "")
    }

    fn add_bad_harness(&self, flags: &[&str]) {
        let command = self.bad_harness();
        let command: Vec<_> = command.iter().map(String::as_str).collect();
        self.reins(&[&["harness", "add", "bad", "--"], &command[..], flags].concat()).exited(0);
    }
}

/// Killed when dropped, so that a failing test leaves nothing behind.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
    stdout: String,
    stderr: Option<JoinHandle<String>>,
}

#[derive(Debug)]
pub struct Finished {
    /// With none, a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Running {
    pub fn spawn(command: &mut Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let (mut stdout, mut stderr) = (BufReader::new(child.stdout.take().unwrap()), child.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut line = String::new();
            while stdout.read_line(&mut line).unwrap() > 0 && sender.send(std::mem::take(&mut line)).is_ok() {}
        });
        let stderr = thread::spawn(move || {
            let mut text = String::new();
            stderr.read_to_string(&mut text).unwrap();
            text
        });
        Self { child, lines, stdout: String::new(), stderr: Some(stderr) }
    }

    #[track_caller]
    pub fn next_json(&mut self) -> Value {
        match self.next_line(Instant::now() + DEADLINE) {
            Some(line) => parse(&line),
            None => panic!("reins ended too soon: {:#?}", self.wait()),
        }
    }

    /// Reads on to the next event of this type.
    #[track_caller]
    pub fn await_event(&mut self, kind: &str) -> Value {
        loop {
            let event = self.next_json();
            if event["type"] == kind {
                return event;
            }
        }
    }

    /// The id in the first line of `reins run --json`.
    #[track_caller]
    pub fn session(&mut self) -> String {
        self.await_event("session")["session"].as_str().unwrap().to_owned()
    }

    /// Signals `reins` alone, not its process group.
    pub fn signal(&self, name: &str) {
        assert!(Command::new("kill").args(["-s", name, &self.child.id().to_string()]).status().unwrap().success());
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        self.wait()
    }

    #[track_caller]
    fn wait(&mut self) -> Finished {
        let deadline = Instant::now() + DEADLINE;
        while self.next_line(deadline).is_some() {}
        eventually("reins exits", || self.child.try_wait().unwrap().is_some());
        let stderr = self.stderr.take().unwrap();
        eventually("nothing holds the stderr of reins open", || stderr.is_finished());
        let code = self.child.wait().unwrap().code();
        Finished { code, stdout: std::mem::take(&mut self.stdout), stderr: stderr.join().unwrap() }
    }

    #[track_caller]
    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => {
                self.stdout += &line;
                Some(line)
            }
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("gave up waiting for reins, which printed:\n{}", self.stdout),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The one value that a successful command printed.
    #[track_caller]
    pub fn json(self) -> Value {
        parse(&self.exited(0).stdout)
    }

    /// The lines of `reins run --json`.
    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().map(parse).collect()
    }

    pub fn result(&self) -> Value {
        self.events().pop().unwrap()
    }

    pub fn session(&self) -> String {
        self.result()["session"].as_str().unwrap().to_owned()
    }

    /// The code of the error, which must be all that was printed, and on one line of stderr.
    #[track_caller]
    pub fn error_code(&self) -> String {
        assert_eq!((self.stdout.as_str(), self.stderr.lines().count()), ("", 1), "{self:#?}");
        let error = &parse(&self.stderr)["error"];
        assert!(error["message"].as_str().is_some_and(|message| !message.is_empty()), "{error}");
        assert!(error.get("hint").is_some(), "{error}");
        error["code"].as_str().unwrap().to_owned()
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("not JSON ({error}): {text}"))
}
