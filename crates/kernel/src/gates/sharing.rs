//! What every run of checks has in common, be it a gate's, a task's or a long task's.

use std::time::Duration;

use reins_process::Launch;
use reins_protocol::GateRun;
use tokio::sync::{mpsc, watch};

use crate::{Kernel, SESSION_VARIABLE};

const FRAME: Duration = Duration::from_millis(80);

impl Kernel {
    /// Where checks run. They run code that a harness wrote, so they count as inside `session`, and may steer Reins no
    /// more than the harness may.
    pub(crate) async fn place_for_checks(&self, cwd: &str, session: &str) -> Launch {
        Launch {
            program: Default::default(),
            args: Vec::new(),
            cwd: cwd.into(),
            env: self.environment().await.with(SESSION_VARIABLE, session),
            supervisor: self.shared.options.helper.clone(),
        }
    }
}

/// Sends the run as it is now, and again after each change, at most once a frame.
pub(crate) async fn relay_run(mut progress: watch::Receiver<GateRun>, sender: mpsc::Sender<GateRun>) {
    loop {
        let run = progress.borrow_and_update().clone();
        if sender.send(run).await.is_err() {
            break;
        }
        tokio::time::sleep(FRAME).await;
        if progress.changed().await.is_err() {
            break;
        }
    }
}
