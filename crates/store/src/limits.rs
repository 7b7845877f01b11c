//! The latest word on each account's rate limits. They belong to no session, so they are not in a log.

use reins_protocol::{AccountLimits, HarnessId, RateLimit, Result, Timestamp};
use rusqlite::params;

use crate::json::Json;
use crate::{Durability, Store};

/// How long to believe a window that came with neither a length nor a time of reset.
const UNDATED_MINUTES: u32 = 24 * 60;

impl Store {
    /// Each window replaces the one with its id.
    pub async fn set_limits(&self, reported: AccountLimits) -> Result<()> {
        self.write(Durability::Crash, move |db| {
            let AccountLimits { harness, account, seen_at, windows } = reported;
            let account = account.unwrap_or_default();
            for window in windows {
                let lasts = i64::from(window.minutes.unwrap_or(UNDATED_MINUTES)) * 60_000;
                let until = window.resets_at.unwrap_or(seen_at + lasts);
                db.prepare_cached("REPLACE INTO limits VALUES (?, ?, ?, ?, ?, ?)")?.execute(params![
                    harness.as_str(),
                    account,
                    window.id,
                    seen_at,
                    until,
                    Json(&window)
                ])?;
            }
            Ok(())
        })
        .await
    }

    /// The windows that still hold at this time. Of one that has reset, nothing is known until the next turn.
    pub async fn limits(&self, at: Timestamp) -> Result<Vec<AccountLimits>> {
        self.read(move |db| {
            let mut query = db.prepare_cached(
                "SELECT harness, nullif(account, ''), seen_at, body FROM limits WHERE until > ?
                 ORDER BY harness, account, body ->> 'minutes' NULLS LAST, body ->> 'label', id",
            )?;
            let mut rows = query.query([at])?;
            let mut accounts = Vec::<AccountLimits>::new();
            while let Some(row) = rows.next()? {
                let (harness, account, seen_at) = (HarnessId(row.get(0)?), row.get(1)?, row.get(2)?);
                let Json::<RateLimit>(window) = row.get(3)?;
                match accounts.last_mut().filter(|last| last.harness == harness && last.account == account) {
                    Some(last) => {
                        last.seen_at = last.seen_at.max(seen_at);
                        last.windows.push(window);
                    }
                    None => accounts.push(AccountLimits { harness, account, seen_at, windows: vec![window] }),
                }
            }
            Ok(accounts)
        })
        .await
    }
}
