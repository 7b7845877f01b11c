//! Clears away, after a start, what is no longer needed.

use reins_protocol::{Result, Timestamp, now, restore_horizon};

use crate::session_lock::SessionLock;
use crate::{Kernel, blocking};

const BLOBS_TIDIED_AT: &str = "blobs_tidied_at";
/// Looking at every blob is too much for each `reins` command.
const BLOBS_TIDIED_EVERY: u64 = 24 * 60 * 60 * 1000;

impl Kernel {
    pub(crate) async fn tidy(&self) -> Result<()> {
        let locks = self.shared.options.home.join("run/sessions");
        blocking(move || {
            SessionLock::clear_abandoned(&locks);
            Ok(())
        })
        .await?;

        let store = self.store();
        store.purge(restore_horizon()).await?;
        let last: Option<Timestamp> = store.note(BLOBS_TIDIED_AT.to_owned()).await?;
        if last.is_none_or(|last| now().abs_diff(last) > BLOBS_TIDIED_EVERY) {
            store.remove_orphans(restore_horizon()).await?;
            store.set_note(BLOBS_TIDIED_AT.to_owned(), Some(now())).await?;
        }
        Ok(())
    }
}
