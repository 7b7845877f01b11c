//! The handoffs of a session. Each is kept with its first turn, and stands as long as that does.

use reins_protocol::{Handoff, Result, SessionId, Turn, TurnNumber, TurnStatus};
use rusqlite::{Connection, params};

use crate::Store;
use crate::json;
use crate::sessions::{SessionKey, find};

pub(crate) const STANDING: &str = r#"SELECT body ->> 'handoff' FROM turns INDEXED BY turns_handed_off
    WHERE session = ? AND NOT undone AND instr(body, '"handoff":{') ORDER BY number DESC"#;

impl Store {
    /// Those that have neither failed nor been undone, newest first.
    pub async fn handoffs(&self, id: &SessionId) -> Result<Vec<Handoff>> {
        let id = id.clone();
        self.read(move |db| Ok(json::all(db, STANDING, [find(db, &id)?.key])?)).await
    }

    /// The last turn of the conversation before `turn`, if it was interrupted.
    pub async fn cut_off_before(&self, id: &SessionId, turn: TurnNumber) -> Result<Option<TurnNumber>> {
        let id = id.clone();
        self.read(move |db| {
            let sql = "SELECT body FROM turns WHERE session = ? AND NOT undone AND number < ? ORDER BY number DESC";
            let last: Option<Turn> = json::one(db, sql, params![find(db, &id)?.key, turn])?;
            Ok(last.filter(|last| last.status == TurnStatus::Interrupted).map(|last| last.number))
        })
        .await
    }
}

pub fn latest(db: &Connection, session: SessionKey) -> rusqlite::Result<Option<Box<Handoff>>> {
    json::one(db, STANDING, [session])
}
