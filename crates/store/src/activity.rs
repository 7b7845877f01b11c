//! What ran in a folder during some time, so that an undo can tell a turn's changes from other people's.

use std::path::Path;

use reins_protocol::{Item, ItemKind, ItemStatus, Result, Session, SessionId, Timestamp, Turn};
use rusqlite::{Connection, params};

use crate::Store;
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::sessions::{SessionKey, find};

/// From one time to another, or to `Timestamp::MAX` for a call that is still open.
pub type CallTime = (Timestamp, Timestamp);

#[derive(Default)]
pub struct Activity {
    /// The tool calls of the session, and of its subagents.
    pub calls: Vec<CallTime>,
    /// Every other session that had a turn in the same folder, or one that holds it or lies in it.
    pub others: Vec<OtherActivity>,
}

pub struct OtherActivity {
    pub session: Session,
    pub turns: Vec<Turn>,
    pub calls: Vec<CallTime>,
}

impl Store {
    pub async fn activity(&self, id: &SessionId, from: Timestamp, until: Timestamp) -> Result<Activity> {
        let id = id.clone();
        self.read(move |db| {
            let own = find(db, &id)?;
            let mut activity = Activity { calls: calls(db, own.key, from, until)?, others: Vec::new() };
            // Those in the bin too: their work is still on the disk.
            let mut recent = db.prepare_cached(
                "SELECT key, body FROM sessions WHERE key != ?1 AND json_valid(body) AND key IN (
                     SELECT key FROM sessions WHERE updated_at >= ?2 UNION SELECT key FROM sessions WHERE busy)",
            )?;
            let mut rows = recent.query(params![own.key, from])?;
            while let Some(row) = rows.next()? {
                let (key, Json(session)): (SessionKey, Json<Session>) = (row.get(0)?, row.get(1)?);
                let (here, there) = (Path::new(&own.session.cwd), Path::new(&session.cwd));
                if !here.starts_with(there) && !there.starts_with(here) {
                    continue;
                }
                let mut turns: Vec<Turn> = json::all(
                    db,
                    "SELECT body FROM turns WHERE session = ?1 AND body ->> 'started_at' <= ?3
                     AND ifnull(body ->> 'ended_at', ?2) >= ?2 ORDER BY number",
                    params![key, from, until],
                )?;
                // What a fork inherited was done once, by the original.
                turns.retain(|turn| !session.inherited(turn.number));
                if turns.is_empty() {
                    continue;
                }
                let own_from = if session.origin.is_some() { from.max(session.created_at) } else { from };
                let calls = calls(db, key, own_from, until)?;
                if descends_from(db, &session, &id) {
                    activity.calls.extend(calls);
                } else {
                    activity.others.push(OtherActivity { session, turns, calls });
                }
            }
            Ok(activity)
        })
        .await
    }
}

fn descends_from(db: &Connection, session: &Session, ancestor: &SessionId) -> bool {
    let parent_of = |id: &SessionId| find(db, id).ok()?.session.parent;
    std::iter::successors(session.parent.clone(), parent_of).any(|parent| parent == *ancestor)
}

/// None for what is no call, or was refused and so never ran. The end of one that was cut off is its turn's, which is
/// not known yet.
pub(crate) fn ran_until(item: &Item) -> Option<Timestamp> {
    let has_run = matches!(item.kind, ItemKind::Tool { .. }) && item.status != ItemStatus::Refused;
    has_run.then(|| item.ended_at.filter(|_| item.status != ItemStatus::Stopped).unwrap_or(Timestamp::MAX))
}

/// A call that was cut off lasts to the end of its turn, and one that never closed lasts for ever.
pub(crate) const CALLS_BETWEEN: &str = "SELECT * FROM (
        SELECT items.body ->> 'started_at' AS opened, max(
            ifnull(items.body ->> 'ended_at', ?4),
            iif(items.body ->> 'status' = 'stopped', ifnull(turns.body ->> 'ended_at', ?4), 0)) AS closed
        FROM items INDEXED BY items_ran LEFT JOIN turns ON turns.session = items.session AND number = turn
        WHERE items.session = ?1 AND ran_until >= ?2)
    WHERE closed >= ?2 AND opened <= ?3 ORDER BY opened";

fn calls(db: &Connection, session: SessionKey, from: Timestamp, until: Timestamp) -> Fallible<Vec<CallTime>> {
    let mut query = db.prepare_cached(CALLS_BETWEEN)?;
    let times = query.query_map(params![session, from, until, Timestamp::MAX], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(times.collect::<Result<_, _>>()?)
}
