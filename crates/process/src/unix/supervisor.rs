//! The process that stands between Reins and a program, and ends the program's tree when either of them goes.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use libc::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int, pid_t};
use signal_hook::iterator::Signals;

use super::family::{Family, KILL_PATIENCE, RECHECK};

pub(super) const JOB: &str = "supervise";
pub(super) const TERMINAL_JOB: &str = "supervise-terminal";

/// `pkill -9 reins` must not take the supervisor along with Reins.
pub(super) const NAME: &CStr = c"harness-guard";

/// How long the tree has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(1);

enum Wake {
    ChildChanged,
    Stop,
}

/// The arguments are the lifeline's descriptor, the program, and the program's arguments.
pub(super) fn run(mut args: impl Iterator<Item = OsString>, on_terminal: bool) -> io::Result<()> {
    let descriptor = args.next().and_then(|number| number.to_str()?.parse().ok());
    let (Some(descriptor @ 3..), Some(program)) = (descriptor, args.next()) else {
        return Err(io::Error::other("a supervisor needs a lifeline and a program"));
    };
    let lifeline = Arc::new(adopt(descriptor)?);
    let mut command = Command::new(&program);
    command.args(args);
    if on_terminal {
        give_terminal(&mut command);
    } else {
        // With a group of its own, the program can run `kill -9 0` without hitting the supervisor.
        command.process_group(0);
    }
    #[cfg(target_os = "linux")]
    become_guardian(&mut command)?;

    // All that can fail comes before the program starts, so that no error leaves it unsupervised.
    let wakes = listen(Arc::clone(&lifeline))?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    let child = command.spawn().map_err(|error| {
        let hint =
            if error.kind() == io::ErrorKind::NotFound { "; check the interpreter in its first line" } else { "" };
        io::Error::other(format!("could not start {}: {error}{hint}", program.display()))
    })?;
    release_stdio(&null);

    let mut supervisor = Supervisor { program: child.id().cast_signed(), status: None, wakes, on_terminal };
    supervisor.watch();
    supervisor.end_tree();
    // Nobody is listening if Reins has died.
    let _ = lifeline.as_ref().write_all(&supervisor.status.unwrap_or(SIGKILL).to_ne_bytes());
    Ok(())
}

struct Supervisor {
    program: pid_t,
    /// The program's wait status, once it has ended.
    status: Option<c_int>,
    wakes: Receiver<Wake>,
    on_terminal: bool,
}

impl Supervisor {
    /// Sleeps until the program exits or there is a reason to stop it.
    fn watch(&mut self) {
        while self.status.is_none() && matches!(self.wakes.recv(), Ok(Wake::ChildChanged)) {
            self.reap();
        }
    }

    fn end_tree(&mut self) {
        let mut family = Family::of(std::process::id().cast_signed());
        if self.all_gone(&mut family) {
            return;
        }
        // A stopped process acts on SIGTERM only once it runs again.
        // An interactive shell ignores it, and saves its history on SIGHUP.
        family.signal_each(if self.on_terminal { &[SIGHUP, SIGTERM, SIGCONT] } else { &[SIGTERM, SIGCONT] });
        let asked = Instant::now();
        while !self.all_gone(&mut family) && asked.elapsed() < GRACE + KILL_PATIENCE {
            if asked.elapsed() >= GRACE {
                family.kill();
            }
            let _ = self.wakes.recv_timeout(RECHECK);
            self.wakes.try_iter().for_each(drop);
        }
    }

    /// A subreaper inherits every orphan, so on Linux having no child means having no descendant.
    fn all_gone(&mut self, family: &mut Family) -> bool {
        !self.reap() && (cfg!(target_os = "linux") || family.is_gone())
    }

    /// Collects the children that have ended, and says whether any is left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: `status` is valid for the write.
            match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
                0 => return true,
                -1 => return false,
                pid if pid == self.program => self.status = self.status.or(Some(status)),
                _ => {}
            }
        }
    }
}

/// Has the program lead a session whose terminal is its stdin, as job control needs.
fn give_terminal(command: &mut Command) {
    // SAFETY: the closure makes async-signal-safe calls and does not allocate.
    unsafe {
        command.pre_exec(|| {
            // A Reins that was started in the background inherits these ignored, and Ctrl-C would do nothing.
            for signal in [SIGINT, SIGQUIT, SIGHUP, libc::SIGTSTP] {
                libc::signal(signal, libc::SIG_DFL);
            }
            if libc::setsid() == -1 || libc::ioctl(0, libc::TIOCSCTTY as _, 0) == -1 {
                return Err(io::Error::last_os_error());
            }
            Ok(())
        });
    }
}

/// Takes over the inherited lifeline and keeps it from the program.
fn adopt(descriptor: RawFd) -> io::Result<UnixStream> {
    // SAFETY: `fcntl` takes no pointer, and fails on a descriptor that is not open.
    if unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) } == -1 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and nothing else owns it this early in `main`.
    Ok(unsafe { UnixStream::from_raw_fd(descriptor) })
}

/// Takes the supervisor's name, inherits the program's orphans, and has the program told if the supervisor dies.
#[cfg(target_os = "linux")]
fn become_guardian(command: &mut Command) -> io::Result<()> {
    // SAFETY: the name is a C string that fits the kernel's 16 bytes, and the second call takes no pointer.
    let subreaper = unsafe {
        libc::prctl(libc::PR_SET_NAME, NAME.as_ptr());
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong)
    };
    if subreaper == -1 {
        return Err(io::Error::other(format!("could not become a subreaper: {}", io::Error::last_os_error())));
    }
    // Not SIGKILL: Claude Code and Codex end their own commands on SIGTERM, and leave them running on SIGKILL.
    // SAFETY: the closure makes one system call and does not allocate.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, SIGTERM as libc::c_ulong);
            Ok(())
        });
    }
    Ok(())
}

/// Turns signals, and the end of the lifeline, into messages.
fn listen(lifeline: Arc<UnixStream>) -> io::Result<Receiver<Wake>> {
    let (sender, wakes) = mpsc::channel();
    let mut signals = Signals::new([SIGCHLD, SIGTERM, SIGHUP, SIGINT, SIGQUIT])?;
    let on_signal = sender.clone();
    thread::Builder::new().spawn(move || {
        signals
            .forever()
            .try_for_each(|signal| on_signal.send(if signal == SIGCHLD { Wake::ChildChanged } else { Wake::Stop }))
    })?;
    thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut lifeline.as_ref(), &mut io::sink());
        sender.send(Wake::Stop)
    })?;
    Ok(wakes)
}

/// Lets go of the program's pipes, so that each end sees the other one close.
fn release_stdio(null: &File) {
    for descriptor in 0..=2 {
        // SAFETY: both descriptors are open, and nothing holds buffered data for the standard ones.
        unsafe { libc::dup2(null.as_raw_fd(), descriptor) };
    }
}
