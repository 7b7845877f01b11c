//! What each of a session's threads was given. The table says which event holds it.

use reins_protocol::{Event, GivenInstructions, HarnessId, Result, SessionId};
use rusqlite::{Connection, Params, params};

use crate::Store;
use crate::error::Fallible;
use crate::log::known_event;
use crate::sessions::find;

impl Store {
    /// One for each thread, oldest first.
    pub async fn instructions(&self, session: &SessionId) -> Result<Vec<GivenInstructions>> {
        let session = session.clone();
        self.read(move |db| read(db, "", [find(db, &session)?.key])).await
    }

    pub async fn instructions_of(
        &self,
        session: &SessionId,
        harness: &HarnessId,
        thread: &str,
    ) -> Result<Option<GivenInstructions>> {
        let (session, harness, thread) = (session.clone(), harness.clone(), thread.to_owned());
        self.read(move |db| {
            let key = find(db, &session)?.key;
            Ok(read(db, "AND harness = ? AND thread = ?", params![key, harness.as_str(), thread])?.pop())
        })
        .await
    }
}

fn read(db: &Connection, condition: &str, params: impl Params) -> Fallible<Vec<GivenInstructions>> {
    let mut query = db.prepare_cached(&format!(
        "SELECT version, body FROM instructions CROSS JOIN events USING (session, seq)
         WHERE session = ? {condition} ORDER BY instructions.seq"
    ))?;
    let (mut rows, mut found) = (query.query(params)?, Vec::new());
    while let Some(row) = rows.next()? {
        if let Some(Event::Instructed { instructions }) = known_event(row)? {
            found.push(*instructions);
        }
    }
    Ok(found)
}
