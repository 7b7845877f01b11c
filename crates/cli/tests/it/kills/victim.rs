//! Runs a work's command, and follows its progress.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use reins_testkit::Lab;
use serde_json::Value;

use super::aim::{Aim, Course};
use super::{Work, binary};
use crate::support::DEADLINE;

const POLL: Duration = Duration::from_micros(500);
const SIGKILL: i32 = 9;
const GIT_TRACE: &str = "git-trace";

/// Lets it run to its end. With none, it was over before any progress could be seen.
pub fn watch(work: &mut impl Work) -> Option<Course> {
    let (mut victim, mut marks) = (Victim::start(work), Vec::<(usize, Instant)>::new());
    while let Some(progress) = victim.progress(work) {
        if progress > marks.last().map_or(0, |(last, _)| *last) {
            marks.push((progress, Instant::now()));
        }
    }
    marks.push((usize::MAX, Instant::now()));
    let complaint = || fs::read_to_string(work.lab().root.join("stderr")).unwrap();
    assert!(victim.child.wait().unwrap().success(), "{:?}\n{}", victim.printed.last(), complaint());
    let steps: Vec<_> = marks.windows(2).map(|pair| (pair[0].0, pair[1].1 - pair[0].1)).collect();
    (!steps.is_empty()).then_some(Course(steps))
}

/// What it had printed. With none, the kill came too late: it had ended, or given its result.
pub fn kill(work: &mut impl Work, aim: &Aim) -> Option<Vec<Value>> {
    let (mut victim, mut reached) = (Victim::start(work), None);
    while let Some(progress) = victim.progress(work) {
        reached = reached.or((progress >= aim.after).then(Instant::now));
        if progress >= aim.before || reached.is_some_and(|at| at.elapsed() >= aim.delay) {
            victim.child.kill().unwrap();
            break;
        }
    }
    let status = victim.child.wait().unwrap();
    victim.read();
    let was_killed = status.signal() == Some(SIGKILL);
    assert!(was_killed || status.success(), "it failed by itself: {status}, {:?}", victim.printed.last());
    (was_killed && !victim.has_result).then(|| std::mem::take(&mut victim.printed))
}

/// How many runs of git it has begun.
pub fn git_calls(lab: &Lab) -> usize {
    fs::read(lab.root.join(GIT_TRACE)).map_or(0, |trace| trace.iter().filter(|byte| **byte == b'\n').count())
}

struct Victim {
    child: Child,
    began: Instant,
    /// A file, so that all that it wrote is there once it is dead.
    stdout: File,
    unfinished_line: Vec<u8>,
    printed: Vec<Value>,
    has_result: bool,
}

impl Victim {
    fn start(work: &impl Work) -> Self {
        let lab = work.lab();
        let file = |name| File::create(lab.root.join(name)).unwrap();
        let mut command = lab.command(binary());
        command.arg("--json").args(work.arguments()).env("GIT_TRACE", lab.root.join(GIT_TRACE));
        let child = command.stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        let (stdout, began) = (File::open(lab.root.join("stdout")).unwrap(), Instant::now());
        Self { child, began, stdout, unfinished_line: Vec::new(), printed: Vec::new(), has_result: false }
    }

    /// None once the work is over.
    fn progress(&mut self, work: &mut impl Work) -> Option<usize> {
        std::thread::sleep(POLL);
        assert!(self.began.elapsed() < DEADLINE, "gave up waiting for reins after {:?}", self.printed.last());
        self.read();
        (!self.has_result && self.child.try_wait().unwrap().is_none()).then(|| work.progress(&self.printed))
    }

    fn read(&mut self) {
        self.stdout.read_to_end(&mut self.unfinished_line).unwrap();
        while let Some(end) = self.unfinished_line.iter().position(|byte| *byte == b'\n') {
            let line: Vec<_> = self.unfinished_line.drain(..=end).collect();
            let line: Value = serde_json::from_slice(&line).unwrap_or_default();
            self.has_result |= line.get("seq").is_none() && line["type"] != "session";
            self.printed.push(line);
        }
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
