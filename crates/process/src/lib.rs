//! The user's environment, finding executables, and children that cannot outlive Reins.
//!
//! An [`Environment`] finds a program, a [`Launch`] starts it, and the [`Child`] stands for it and for everything
//! that it starts in turn. A [`LineReader`] splits its output, and a [`StderrTail`] keeps its last complaints.
//! A [`Terminal`] is a child on a pseudo-terminal.
//!
//! On Unix each child runs under a supervisor: any binary that calls [`supervise_if_asked`] first thing in `main`.
//! On Windows it runs in a job object.

mod environment;
mod find;
pub mod http;
mod interpreter;
mod keyboard;
mod launch;
mod lines;
mod open_files;
mod shim;
mod stderr;
mod terminal;
#[cfg(unix)]
mod unix;
mod unsupervised;
#[cfg(windows)]
mod windows;

pub use environment::Environment;
pub use interpreter::Interpreter;
pub use keyboard::discard_typed_input;
pub use launch::{Child, Launch};
pub use lines::{LineError, LineReader, MAX_LINE};
pub use open_files::raise_open_file_limit;
pub use stderr::{StderrTail, plain_text};
pub use terminal::{Screen, Terminal};
#[cfg(unix)]
use unix as platform;
pub use unsupervised::windowless;
#[cfg(windows)]
use windows as platform;

/// Turns this process into a supervisor, never to return, if a [`Launch`] started it as one.
///
/// Call it first thing in `main`, before any thread or runtime exists.
pub fn supervise_if_asked() {
    #[cfg(unix)]
    unix::help_if_asked();
}
