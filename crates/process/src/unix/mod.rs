//! Reins's side of a supervised child.
//!
//! ```text
//! Reins ──lifeline── supervisor (own session) ── program (own group) ── its tools
//!   └──────────── stdin, stdout, stderr ───────────┘
//! ```
//!
//! The lifeline is a socket pair. The kernel closes Reins's end however Reins dies, which tells the supervisor to end
//! the tree. In the other direction it carries the program's wait status.

mod family;
mod login_shell;
mod supervisor;
mod terminal;

use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;

pub(crate) use login_shell::login_environment;
pub(crate) use terminal::{spawn_on_terminal, terminal_writer};

use self::family::Family;
use crate::Launch;

/// The first argument of a helper. Like the supervisor's name, it avoids the word that `pkill -f reins` looks for.
const MARKER: &str = "--process-helper";

pub(crate) fn help_if_asked() {
    let mut args = std::env::args_os().skip(1);
    if args.next().is_none_or(|first| first != MARKER) {
        return;
    }
    let outcome = match args.next() {
        Some(job) if job == supervisor::JOB => supervisor::run(args, false),
        Some(job) if job == supervisor::TERMINAL_JOB => supervisor::run(args, true),
        Some(job) if job == login_shell::JOB => login_shell::print_environment(),
        _ => Err(io::Error::other(format!("{MARKER} is for Reins's own use"))),
    };
    if let Err(error) = outcome {
        eprintln!("{error}");
        // What a shell answers when it cannot run a command.
        std::process::exit(127);
    }
    std::process::exit(0);
}

/// Gives a pipe room for a frame of the fastest output, so that its writer is not held up. It works without, too.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(crate) fn widen(pipe: &impl AsRawFd) {
    const ROOM: libc::c_int = 512 << 10;
    // SAFETY: the descriptor is open, and the call takes no pointer.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, ROOM) };
}

/// A supervisor and all below it.
pub(crate) struct Tree {
    pub(crate) root: tokio::process::Child,
    lifeline: Arc<UnixStream>,
}

impl Tree {
    pub(crate) fn spawn(launch: &Launch, program: &Path) -> io::Result<Self> {
        Self::spawn_on(launch, program, None)
    }

    /// With a terminal, that stands in for the pipes.
    #[allow(unsafe_code)]
    fn spawn_on(launch: &Launch, program: &Path, terminal: Option<File>) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let inherited = theirs.as_raw_fd();
        let mut command = launch.command(&std::path::absolute(&launch.supervisor)?, program);
        command.arg0(supervisor::NAME.to_string_lossy().as_ref());
        let job = if terminal.is_some() { supervisor::TERMINAL_JOB } else { supervisor::JOB };
        if let Some(terminal) = terminal {
            command.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?).stderr(terminal);
        }
        command.args([MARKER, job, &inherited.to_string()]).arg(program).args(&launch.args);
        // SAFETY: between fork and exec the closure makes two async-signal-safe calls and does not allocate.
        // `theirs` stays open until after the spawn. Clearing close-on-exec only here keeps it from other children.
        unsafe {
            command.pre_exec(move || {
                if libc::setsid() == -1 || libc::fcntl(inherited, libc::F_SETFD, 0) == -1 {
                    return Err(io::Error::last_os_error());
                }
                Ok(())
            });
        }
        let root = command.spawn().map_err(|error| {
            let (program, supervisor) = (program.display(), launch.supervisor.display());
            io::Error::new(error.kind(), format!("could not start {program} through {supervisor}: {error}"))
        })?;
        Ok(Self { root, lifeline: Arc::new(ours) })
    }

    pub(crate) fn leash(&self) -> Leash {
        Leash(Arc::clone(&self.lifeline))
    }

    /// Waits until nothing is left, and returns the program's status.
    pub(crate) async fn ended(mut self) -> io::Result<ExitStatus> {
        let supervisor = self.root.id();
        let supervisor_status = self.root.wait().await?;
        let mut status = [0; 4];
        if self.lifeline.as_ref().read_exact(&mut status).is_ok() {
            return Ok(ExitStatus::from_raw(i32::from_ne_bytes(status)));
        }
        if let (Some(supervisor), Some(_)) = (supervisor, supervisor_status.signal()) {
            // Somebody killed the supervisor itself. What is still in its session can be found without it.
            tokio::task::spawn_blocking(move || Family::of(supervisor.cast_signed()).kill_orphans()).await?;
        }
        Ok(supervisor_status)
    }
}

/// Ends the tree when it is dropped.
pub(crate) struct Leash(Arc<UnixStream>);

impl Drop for Leash {
    fn drop(&mut self) {
        // This fails only if the supervisor has gone already.
        let _ = self.0.shutdown(Shutdown::Write);
    }
}
