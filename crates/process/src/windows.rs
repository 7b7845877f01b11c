//! A child in a job object, which Windows empties when the last handle to it closes, however Reins ends.

#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::ptr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, MasterPty, PtyPair};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use crate::{Environment, Launch};

/// How long to wait for terminated processes to disappear, and how often to look.
const KILL_PATIENCE: Duration = Duration::from_secs(2);
const RECHECK: Duration = Duration::from_millis(5);

/// Windows gives a desktop app the user's whole environment already.
pub(crate) async fn login_environment(inherited: &Environment, _: &Path, _: Duration) -> io::Result<Environment> {
    Ok(inherited.clone())
}

/// A program and all that it starts.
pub(crate) struct Tree {
    pub(crate) root: tokio::process::Child,
    job: Arc<Job>,
}

impl Tree {
    /// The standard library runs a `.cmd` or `.bat` through `cmd.exe`, and quotes the arguments for it.
    pub(crate) fn spawn(launch: &Launch, program: &Path) -> io::Result<Self> {
        let start = || {
            let job = Arc::new(Job::new()?);
            let mut command = launch.command(program, program);
            // Suspended, so that it starts nothing before it is in the job.
            command.args(&launch.args).creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED).kill_on_drop(true);
            let root = command.spawn()?;
            let (process, id) = root.raw_handle().zip(root.id()).ok_or(io::ErrorKind::NotFound)?;
            // SAFETY: `job` and `root` keep both handles open.
            check(unsafe { AssignProcessToJobObject(job.handle(), process) })?;
            resume(id)?;
            Ok(Self { root, job })
        };
        start().map_err(|error: io::Error| {
            io::Error::new(error.kind(), format!("could not start {}: {error}", program.display()))
        })
    }

    pub(crate) fn leash(&self) -> Leash {
        Leash(Arc::clone(&self.job))
    }

    /// Waits until nothing is left, and returns the program's status.
    pub(crate) async fn ended(mut self) -> io::Result<ExitStatus> {
        let status = self.root.wait().await;
        self.job.empty().await;
        status
    }
}

/// portable-pty cannot start a program suspended, so it joins the job a moment after it has begun to load.
pub(crate) fn spawn_on_terminal(
    launch: &Launch,
    program: &Path,
    pair: &PtyPair,
) -> io::Result<(Leash, impl Future<Output = io::Result<ExitStatus>> + use<>)> {
    let job = Arc::new(Job::new()?);
    let mut command = CommandBuilder::new(program);
    command.args(&launch.args);
    command.cwd(&launch.cwd);
    command.env_clear();
    launch.env_for(program).vars().for_each(|(name, value)| command.env(name, value));
    let mut root = pair.slave.spawn_command(command).map_err(io::Error::other)?;
    let process = root.as_raw_handle().ok_or(io::ErrorKind::NotFound)?;
    // SAFETY: `job` and `root` keep both handles open.
    if let Err(error) = check(unsafe { AssignProcessToJobObject(job.handle(), process) }) {
        let _ = root.kill();
        return Err(error);
    }
    let leash = Leash(Arc::clone(&job));
    Ok((leash, async move {
        let status = tokio::task::spawn_blocking(move || root.wait()).await;
        job.empty().await;
        Ok(ExitStatus::from_raw(status??.exit_code()))
    }))
}

pub(crate) fn terminal_writer(master: &dyn MasterPty) -> io::Result<Box<dyn io::Write + Send>> {
    master.take_writer().map_err(io::Error::other)
}

/// Ends the tree when it is dropped. Windows has no gentler request for a program without a window or console.
pub(crate) struct Leash(Arc<Job>);

impl Drop for Leash {
    fn drop(&mut self) {
        self.0.terminate();
    }
}

struct Job(OwnedHandle);

impl Job {
    fn new() -> io::Result<Self> {
        // SAFETY: null asks for default security and no name, and the handle is new.
        let job = Self(unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the structure is the one that the class names, with its own size.
        check(unsafe { SetInformationJobObject(job.handle(), class, (&raw const limits).cast(), size) })?;
        Ok(job)
    }

    fn handle(&self) -> HANDLE {
        self.0.as_raw_handle()
    }

    fn terminate(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.handle(), 1) };
    }

    async fn empty(&self) {
        self.terminate();
        let began = Instant::now();
        while self.has_processes() && began.elapsed() < KILL_PATIENCE {
            tokio::time::sleep(RECHECK).await;
        }
    }

    fn has_processes(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&counts) as u32);
        // SAFETY: the structure is the one that the class names, with its own size. A failure leaves it zero.
        unsafe { QueryInformationJobObject(self.handle(), class, (&raw mut counts).cast(), size, ptr::null_mut()) };
        counts.ActiveProcesses > 0
    }
}

/// Resumes a suspended process. The standard library keeps its thread's handle private, so it is looked up.
fn resume(process: u32) -> io::Result<()> {
    // SAFETY: the call takes no pointer, and the handle is new.
    let snapshot = unsafe { own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) }?;
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the snapshot is open, and `entry` states its own size.
    let mut found = unsafe { Thread32First(snapshot.as_raw_handle(), &mut entry) };
    let mut resumed = false;
    while found != 0 {
        if entry.th32OwnerProcessID == process {
            // SAFETY: the call takes no pointer, and the handle is new.
            let thread = unsafe { own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID)) }?;
            // SAFETY: the handle is open.
            resumed |= unsafe { ResumeThread(thread.as_raw_handle()) } != u32::MAX;
        }
        // SAFETY: as for the first entry.
        found = unsafe { Thread32Next(snapshot.as_raw_handle(), &mut entry) };
    }
    if resumed { Ok(()) } else { Err(io::Error::other("its first thread could not be resumed")) }
}

/// # Safety
/// `handle` must be what a call that opens a handle has just returned.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is open, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
