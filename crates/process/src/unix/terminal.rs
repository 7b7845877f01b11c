//! A supervised child on a pseudo-terminal. portable-pty's own spawn would close the lifeline.

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::process::ExitStatus;

use portable_pty::{MasterPty, PtyPair};

use super::{Leash, Tree};
use crate::Launch;

pub(crate) fn spawn_on_terminal(
    launch: &Launch,
    program: &Path,
    pair: &PtyPair,
) -> io::Result<(Leash, impl Future<Output = io::Result<ExitStatus>> + use<>)> {
    let name = pair.master.tty_name().ok_or_else(|| io::Error::other("the new terminal has no name"))?;
    let device = File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(name)?;
    let tree = Tree::spawn_on(launch, program, Some(device))?;
    Ok((tree.leash(), tree.ended()))
}

/// portable-pty's writer types Enter when it is dropped, which would run a half-typed command.
#[allow(unsafe_code)]
pub(crate) fn terminal_writer(master: &dyn MasterPty) -> io::Result<File> {
    let descriptor = master.as_raw_fd().ok_or_else(|| io::Error::other("the new terminal has no descriptor"))?;
    // SAFETY: `master` keeps it open for the length of this call.
    Ok(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?.into())
}
