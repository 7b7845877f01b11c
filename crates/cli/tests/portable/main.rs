//! The real `reins` on every system, with the built-in harness and no other program. `docs/platforms.md` is the manual.

#![allow(clippy::unwrap_used, reason = "in a test's helper, a panic is the report")]

mod features;
mod harnesses;
#[allow(dead_code, reason = "the other suite uses the rest")]
#[path = "../it/support/terminal.rs"]
mod terminal;
mod turns;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use reins_testkit::Lab;
use serde_json::Value;

use crate::terminal::{Running, Terminal};

const REINS: &str = env!("CARGO_BIN_EXE_reins");

/// Only there to fail a test that would otherwise wait for ever.
const DEADLINE: Duration = Duration::from_secs(90);

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

fn lab() -> Lab {
    Lab::new(&["reins"]).unwrap()
}

/// The one value that a command which succeeds prints.
#[track_caller]
fn answer(lab: &Lab, arguments: &[&str]) -> Value {
    lab.reins(&[&["--json"], arguments].concat()).json()
}

/// Starts a turn of the built-in harness, whose model plays `steps`.
fn start(lab: &Lab, flags: &[&str], steps: Value) -> Running {
    lab.start(&[&["run", "--json"], flags, &[&reins_testkit::script(steps)]].concat())
}

/// Runs a turn to its end, and gives its session.
#[track_caller]
fn turn(lab: &Lab, flags: &[&str], steps: Value) -> String {
    start(lab, flags, steps).finish().exited(0).session()
}

/// The prompt is text too, so the reply is told by its words.
#[track_caller]
fn await_reply(running: &mut Running, word: &str) {
    while running.await_event("text")["text"] != word {}
}

fn model_heard(lab: &Lab, text: &str) -> bool {
    lab.model.requests().last().is_some_and(|request| request.mentions(text))
}

/// Gives the file's whole path.
fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> String {
    let path: std::path::PathBuf = folder.join(name).components().collect();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path.into_os_string().into_string().unwrap()
}
