//! Erases deleted sessions for good, once they can no longer be restored.

use std::time::Duration;

use reins_protocol::{BlobId, Result, Timestamp};
use rusqlite::{Connection, OptionalExtension};

use crate::error::Fallible;
use crate::search::index_title;
use crate::sessions::SessionKey;
use crate::{Durability, Store};

/// Each transaction is short, so that running sessions can go on saving. What a crash leaves is erased next time.
const ROWS_AT_ONCE: u32 = 2000;
const PAUSE: Duration = Duration::from_millis(20);

impl Store {
    /// Erases the sessions that were deleted before this time, and the blobs that only they used.
    pub async fn purge(&self, deleted_before: Timestamp) -> Result<()> {
        let next = move |db: &rusqlite::Transaction| -> Fallible<Option<SessionKey>> {
            let sql = "SELECT key FROM sessions WHERE deleted_at < ?";
            Ok(db.query_row(sql, [deleted_before], |row| row.get(0)).optional()?)
        };
        while let Some(session) = self.read(next).await? {
            let orphans = self.write(Durability::Crash, move |db| erase_some(db, session)).await?;
            self.remove_if_orphaned(orphans, deleted_before).await?;
            tokio::time::sleep(PAUSE).await;
        }
        Ok(())
    }
}

/// Returns the blobs that nothing uses any more, once the session is all gone.
fn erase_some(db: &Connection, session: SessionKey) -> Fallible<Vec<BlobId>> {
    let some =
        |table| format!("SELECT rowid FROM {table} WHERE session = {session} ORDER BY rowid LIMIT {ROWS_AT_ONCE}");
    db.execute(&format!("DELETE FROM search WHERE rowid IN ({})", some("items")), [])?;
    for table in ["items", "events"] {
        if db.execute(&format!("DELETE FROM {table} WHERE rowid IN ({})", some(table)), [])? > 0 {
            return Ok(Vec::new());
        }
    }
    let orphans = db
        .prepare(
            "SELECT blob FROM blob_uses AS own WHERE session = ?1
             AND NOT EXISTS (SELECT 1 FROM blob_uses WHERE blob = own.blob AND session <> ?1)",
        )?
        .query_map([session], |row| row.get(0).map(BlobId))?
        .collect::<Result<_, _>>()?;
    crate::projection::clear(db, session)?;
    index_title(db, session, "")?;
    db.execute("DELETE FROM sessions WHERE key = ?", [session])?;
    Ok(orphans)
}
