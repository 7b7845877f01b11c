//! Commands about what was used, and what is left.

use reins_protocol::{AccountLimits, ReinsError, Result, Timestamp, UsageBy, UsageReport, now};

use crate::Kernel;

pub const MAX_USAGE_DAYS: u16 = 3660;

impl Kernel {
    /// The caller says where days begin, since a browser may be in another time zone than the kernel.
    pub async fn usage_report(&self, midnights: Vec<Timestamp>, by: UsageBy) -> Result<UsageReport> {
        if !(2..=usize::from(MAX_USAGE_DAYS) + 1).contains(&midnights.len()) || !midnights.is_sorted() {
            return Err(ReinsError::invalid(format!("A report covers 1 to {MAX_USAGE_DAYS} days"))
                .hint("Give the start of each day and the end of the last, in order."));
        }
        self.store().usage(midnights, by).await
    }

    pub async fn usage_limits(&self) -> Result<Vec<AccountLimits>> {
        self.store().limits(now()).await
    }
}
