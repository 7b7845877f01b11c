//! Finding and signalling every process that descends from a supervisor.

#![allow(unsafe_code)]

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use libc::{SIGKILL, c_int, pid_t};

/// How long to go on killing. Only a process of another user, or one stuck in the kernel, lasts this long.
pub(super) const KILL_PATIENCE: Duration = Duration::from_secs(2);

/// How often to look again while a tree is being ended.
pub(super) const RECHECK: Duration = Duration::from_millis(5);

struct Process {
    pid: pid_t,
    parent: pid_t,
    group: pid_t,
    session: pid_t,
    zombie: bool,
}

/// The processes in a supervisor's session, their descendants, and the sessions that those began.
///
/// A session is entered only by birth, so all who share one with a descendant are descendants too. Remembering
/// sessions keeps a process in sight after its parent has died, where no subreaper inherits it.
pub(super) struct Family {
    supervisor: pid_t,
    sessions: HashSet<pid_t>,
}

impl Family {
    pub(super) fn of(supervisor: pid_t) -> Self {
        Self { supervisor, sessions: HashSet::from([supervisor]) }
    }

    pub(super) fn is_gone(&mut self) -> bool {
        self.members().iter().all(|member| member.zombie)
    }

    pub(super) fn signal_each(&mut self, signals: &[c_int]) {
        for member in self.members() {
            signals.iter().for_each(|signal| send(member.pid, *signal));
        }
    }

    /// Groups are killed too: that is atomic, so it catches a process that keeps forking to a new id.
    pub(super) fn kill(&mut self) {
        for member in self.members().iter().rev() {
            if member.group > 1 && member.group != self.supervisor {
                send(-member.group, SIGKILL);
            }
            send(member.pid, SIGKILL);
        }
    }

    /// Does the work of a supervisor that has died. Blocks.
    pub(super) fn kill_orphans(mut self) {
        let began = Instant::now();
        while !self.is_gone() && began.elapsed() < KILL_PATIENCE {
            self.kill();
            std::thread::sleep(RECHECK);
        }
    }

    /// Everyone but the supervisor.
    fn members(&mut self) -> Vec<Process> {
        let mut members = Vec::new();
        let mut others: HashMap<pid_t, Vec<Process>> = HashMap::new();
        for process in processes() {
            if self.sessions.contains(&process.session) {
                members.push(process);
            } else {
                others.entry(process.parent).or_default().push(process);
            }
        }
        let mut next = 0;
        while let Some(member) = members.get(next) {
            members.extend(others.remove(&member.pid).unwrap_or_default());
            next += 1;
        }
        // A session that has emptied is forgotten, because its number may be given to a stranger.
        self.sessions = members.iter().map(|member| member.session).filter(|session| *session > 1).collect();
        members.retain(|member| member.pid != self.supervisor);
        members
    }
}

fn send(target: pid_t, signal: c_int) {
    // SAFETY: `kill` takes no pointer. It fails harmlessly if the target has gone.
    unsafe { libc::kill(target, signal) };
}

#[cfg(not(target_os = "macos"))]
fn processes() -> impl Iterator<Item = Process> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name before these fields is in parentheses, and may hold any byte.
        let mut fields = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?.split_ascii_whitespace();
        let zombie = fields.next()? == "Z";
        let mut number = || fields.next()?.parse().ok();
        Some(Process { pid, parent: number()?, group: number()?, session: number()?, zombie })
    })
}

#[cfg(target_os = "macos")]
fn processes() -> impl Iterator<Item = Process> {
    // More than the kernel's largest process id.
    let mut pids: Vec<pid_t> = vec![0; 100_000];
    // SAFETY: the size, in bytes, is the buffer's own.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(pids.as_slice()) as c_int) };
    pids.truncate(usize::try_from(count).unwrap_or(0));
    pids.into_iter().filter(|pid| *pid > 1).filter_map(|pid| {
        let size = size_of::<libc::proc_bsdinfo>() as c_int;
        // SAFETY: the structure holds only integers, for which zero is valid, and `size` is its size.
        let (info, written, session) = unsafe {
            let mut info: libc::proc_bsdinfo = std::mem::zeroed();
            let written = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size);
            (info, written, libc::getsid(pid))
        };
        (written == size).then(|| Process {
            pid,
            parent: info.pbi_ppid.cast_signed(),
            group: info.pbi_pgid.cast_signed(),
            session,
            zombie: info.pbi_status == libc::SZOMB,
        })
    })
}
