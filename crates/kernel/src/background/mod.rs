//! What goes on while the user is away: schedules, chat bots and memory upkeep.
//!
//! The window, `reins serve` and the service each stand by for it. The holder of `run/background.lock` does it, and
//! the OS passes the lock to another when that one ends.

mod runs;
mod schedules;
mod service;
mod upkeep;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use reins_automation::schedule::Clock;
use reins_store::lock_file;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

pub use self::runs::StartedRun;
pub use self::service::ServicePlan;
use crate::Kernel;

/// The first frame has long been drawn by then.
const AFTER_LAUNCH: Duration = Duration::from_secs(2);
const BACKGROUND: &str = "background";

/// A kind of process that stays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Window,
    Serve,
    Service,
}

impl Host {
    /// Each process of this kind holds a shared lock of this name.
    fn lock_name(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::Serve => "serve",
            Self::Service => "service",
        }
    }
}

pub struct Background {
    clock: Clock,
    /// The work stops.
    closing: CancellationToken,
    /// Its sessions have ended too. Only now are its locks freed, or another process could begin a run beside them.
    closed: CancellationToken,
}

impl Background {
    pub fn new(environment: &reins_process::Environment) -> Self {
        Self { clock: Clock::of(environment), closing: CancellationToken::new(), closed: CancellationToken::new() }
    }

    pub fn stop(&self) {
        self.closing.cancel();
    }

    pub fn hand_over(&self) {
        self.closed.cancel();
    }
}

impl Kernel {
    /// Stands by for the background work until this kernel closes. It returns at once.
    pub fn start_background(&self, host: Host) {
        let kernel = self.clone();
        tokio::spawn(async move {
            let Background { closing, closed, .. } = &kernel.shared.background;
            let mut locks = Vec::new();
            if let Some(Err(error)) = closing.run_until_cancelled(kernel.work_in_background(host, &mut locks)).await {
                tracing::warn!(%error, "schedules and bots cannot run in this process");
            }
            closed.cancelled().await;
            // Closing is not enough while a child that was just forked still shares the file.
            for lock in locks {
                let _ = lock.unlock();
            }
        });
    }

    async fn work_in_background(&self, host: Host, locks: &mut Vec<File>) -> io::Result<()> {
        if host == Host::Window {
            tokio::time::sleep(AFTER_LAUNCH).await;
        }
        locks.push(await_lock(self.lock_path(host.lock_name()), File::lock_shared).await?);
        locks.push(await_lock(self.lock_path(BACKGROUND), File::lock).await?);
        // To hear of a schedule that another process adds, and of the death of one that ran it.
        self.follow_peers().await.map_err(io::Error::other)?;
        self.announce(reins_protocol::Change::Schedules).await;
        // Each is a task, so that a fault in one leaves the others going. They end with the set.
        let mut parts = tokio::task::JoinSet::new();
        let [schedules, workflows, bots, upkeep] = [(); 4].map(|()| self.clone());
        parts.spawn(async move { schedules.run_schedules().await });
        parts.spawn(async move { workflows.resume_workflows().await });
        parts.spawn(async move { bots.run_bots().await });
        parts.spawn(async move { upkeep.keep_memory_up().await });
        while parts.join_next().await.is_some() {}
        Ok(())
    }

    /// Whether a process of this kind uses this home.
    pub fn is_present(&self, host: Host) -> bool {
        File::open(self.lock_path(host.lock_name())).is_ok_and(|file| match file.try_lock() {
            Ok(()) => file.unlock().is_err(),
            Err(_) => true,
        })
    }

    fn is_attended(&self) -> bool {
        File::open(self.lock_path(BACKGROUND)).is_ok_and(|file| match file.try_lock_shared() {
            Ok(()) => file.unlock().is_err(),
            Err(_) => true,
        })
    }

    fn lock_path(&self, name: &str) -> PathBuf {
        self.shared.options.home.join(format!("run/{name}.lock"))
    }
}

/// On a thread of its own, since it may wait for days and a runtime that shuts down waits for its own threads.
async fn await_lock(path: PathBuf, lock: fn(&File) -> io::Result<()>) -> io::Result<File> {
    let (sender, locked) = oneshot::channel();
    let wait = move || drop(sender.send(lock_file(&path).and_then(|file| lock(&file).map(|()| file))));
    std::thread::Builder::new().name("background lock".into()).spawn(wait)?;
    locked.await.map_err(io::Error::other)?
}
