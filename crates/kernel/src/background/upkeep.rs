//! Memory's daily upkeep. It calls no model, and reads no turn that the user has not asked to have read.

use std::time::Duration;

use reins_protocol::{MemoryChange, MemoryMode, Result, Timestamp};

use crate::Kernel;

const HOUR: i64 = 60 * 60 * 1000;
/// Well clear of the launch.
const FIRST_LOOK: i64 = HOUR / 6;
const LONGEST_NAP: Duration = Duration::from_secs(60 * 60);
const LAST_DONE: &str = "upkeep/memory";

impl Kernel {
    /// It never returns.
    pub(super) async fn keep_memory_up(&self) {
        let clock = &self.shared.background.clock;
        let mut look_at = clock.time() + FIRST_LOOK;
        loop {
            clock.nap(look_at, LONGEST_NAP).await;
            let now = clock.time();
            if !(look_at - HOUR..look_at).contains(&now) {
                look_at = now + HOUR;
                if let Err(error) = self.maintain_memory_if_due(now).await {
                    tracing::warn!(%error, "memory had no upkeep");
                }
            }
        }
    }

    async fn maintain_memory_if_due(&self, now: Timestamp) -> Result<()> {
        let last = self.store().note::<Timestamp>(LAST_DONE.into()).await?;
        let is_recent = last.is_some_and(|last| (last..last + 24 * HOUR).contains(&now));
        if is_recent || self.memory_settings().await.mode == MemoryMode::Off {
            return Ok(());
        }
        // It archives entries by their dates.
        if self.clock_may_be_far_ahead().await? {
            return Ok(());
        }
        self.store().set_note(LAST_DONE.into(), Some(now)).await?;
        // Counting them first distils what hooks recorded outside Reins.
        self.memory_waiting().await?;
        let projects = self.store().projects().await?.into_iter().map(Some);
        for project in [None].into_iter().chain(projects) {
            if let Err(error) = self.memory_change(project, MemoryChange::Maintain).await {
                tracing::info!(%error, "some of memory had no upkeep");
            }
        }
        Ok(())
    }
}
