//! Clears away, after a start, what is no longer needed.

use std::time::Duration;

use reins_protocol::{RESTORE_DAYS, Result, Timestamp, now};

use crate::scratch::Scratch;
use crate::session_lock::SessionLock;
use crate::{Kernel, blocking};

const BLOBS_TIDIED_AT: &str = "blobs_tidied_at";
/// Looking at every blob is too much for each `reins` command.
const BLOBS_TIDIED_EVERY: u64 = 24 * 60 * 60 * 1000;
const UNSENT_KEPT: Duration = Duration::from_secs(RESTORE_DAYS.unsigned_abs() * 24 * 60 * 60);

impl Kernel {
    pub(crate) async fn tidy(&self) -> Result<()> {
        let home = self.shared.options.home.clone();
        blocking(move || {
            SessionLock::clear_abandoned(&home.join("run/sessions"));
            Scratch::clear_abandoned(&home);
            Ok(())
        })
        .await?;

        // Listing them deletes the profiles that a crash left.
        self.shared.browsers.open().await;

        let store = self.store();
        self.erase_expired().await?;
        let last: Option<Timestamp> = store.note(BLOBS_TIDIED_AT.to_owned()).await?;
        if last.is_none_or(|last| now().abs_diff(last) > BLOBS_TIDIED_EVERY) {
            store.sweep(UNSENT_KEPT + Duration::from_millis(self.doubted_time().await?.unsigned_abs())).await?;
            self.prune_snapshots().await;
            store.set_note(BLOBS_TIDIED_AT.to_owned(), Some(now())).await?;
        }
        Ok(())
    }
}
