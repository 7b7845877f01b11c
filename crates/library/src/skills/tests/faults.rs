//! Failures and a second file system, for the test on this thread.

use std::cell::Cell;
use std::io;

thread_local! {
    /// So many steps succeed, and then one fails.
    pub static STEPS_LEFT: Cell<Option<u32>> = const { Cell::new(None) };
    pub static CROSSES_DEVICES: Cell<bool> = const { Cell::new(false) };
}

pub fn step() -> io::Result<()> {
    let left = STEPS_LEFT.get();
    STEPS_LEFT.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) { Err(io::Error::other("injected")) } else { Ok(()) }
}

pub fn rename() -> io::Result<()> {
    if CROSSES_DEVICES.get() { Err(io::ErrorKind::CrossesDevices.into()) } else { Ok(()) }
}
