//! Whether any window is still editing a queued prompt. One that was closed must not hold the queue for ever.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// Time for a page to load again, or to get its connection back.
const GRACE: Duration = Duration::from_secs(10);

/// Keeps the session's edits open for as long as it exists.
pub struct EditHold(watch::Receiver<()>);

impl EditHold {
    /// Returns when the actor has ended.
    pub async fn keep(mut self) {
        let _ = self.0.changed().await;
    }
}

#[derive(Default)]
pub struct Editors {
    holds: watch::Sender<()>,
    gone_by: Option<Instant>,
}

impl Editors {
    pub fn hold(&mut self) -> EditHold {
        self.expect_one();
        EditHold(self.holds.subscribe())
    }

    /// Starts the grace afresh.
    pub fn expect_one(&mut self) {
        self.gone_by = None;
    }

    /// Waits until there has been no hold for a while. Safe to cancel.
    pub async fn gone(&mut self) {
        self.holds.closed().await;
        sleep_until(*self.gone_by.get_or_insert_with(|| Instant::now() + GRACE)).await;
    }
}
