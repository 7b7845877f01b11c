//! Undo markers: which of them stand, and what they mean for the threads of a session.

use reins_protocol::{Result, Seq, SessionId, ThreadLane, Turn, TurnNumber, TurnStatus, UndoMarker};
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::sessions::{SessionKey, ThreadName, find};

/// Where a harness can fork a thread so that the fork ends with a turn.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreadPoint {
    pub turn: TurnNumber,
    pub thread: String,
    /// In the driver's own terms.
    pub point: String,
}

/// What undos have done behind the back of one thread.
#[derive(Debug, Default)]
pub struct Arrears {
    /// It remembers a turn that is undone, or is borrowed, so it must not be resumed.
    pub is_spoilt: bool,
    /// It belongs to the session that this one was forked from.
    pub is_borrowed: bool,
    /// For one that is spoilt: the latest turn that remains, of those that a fork can end with.
    pub point: Option<ThreadPoint>,
    /// Oldest first.
    pub restores: Vec<SilentRestore>,
}

/// An undo of the files of turns that are still in the conversation.
#[derive(Debug)]
pub struct SilentRestore {
    pub marker: UndoMarker,
    /// The turn in which the thread was told of it.
    pub told_in: Option<TurnNumber>,
}

/// SQL that holds for the turns of one harness (`?2`), account (`?3`) and lane (`?4`) that are still in the conversation.
const OF_THREAD: &str = "turns.session = ?1 AND NOT undone AND turns.body ->> 'harness' = ?2
    AND turns.body ->> 'account' IS ?3 AND ifnull(turns.body ->> 'lane', 0) = ?4";

impl Store {
    /// The undo that a redo would take back: the latest that stands, unless a turn has begun since.
    pub async fn redoable(&self, id: &SessionId) -> Result<Option<UndoMarker>> {
        let id = id.clone();
        self.read(move |db| {
            let found = find(db, &id)?;
            let sql = "SELECT body FROM undos WHERE session = ? AND stands AND after_turn = ? ORDER BY seq DESC";
            Ok(json::one(db, sql, params![found.key, found.session.turns])?)
        })
        .await
    }

    /// Whether the log holds this undo or redo, whatever has become of it since.
    pub async fn has_undo_marker(&self, id: &SessionId, marker: &str) -> Result<bool> {
        let (id, marker) = (id.clone(), marker.to_owned());
        self.read(move |db| {
            let mut query = db.prepare_cached("SELECT 1 FROM undos WHERE session = ? AND id = ?")?;
            Ok(query.exists(params![find(db, &id)?.key, marker])?)
        })
        .await
    }

    pub async fn arrears(&self, id: &SessionId, name: ThreadName) -> Result<Arrears> {
        let (id, ThreadName { harness, account, lane }) = (id.clone(), name);
        self.read(move |db| {
            let found = find(db, &id)?;
            let thread = ThreadKey { db, session: found.key, harness: harness.as_str(), account, lane };
            let mut query =
                db.prepare_cached("SELECT after_turn, body FROM undos WHERE session = ? AND stands ORDER BY seq")?;
            let undos = query.query_map([thread.session], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?;
            let is_borrowed = found.session.origin.map_or(Ok(false), |origin| thread.remembers(0, origin.turn))?;
            let mut arrears = Arrears { is_spoilt: is_borrowed, is_borrowed, ..Arrears::default() };
            for undo in undos {
                let (after_turn, marker): (TurnNumber, UndoMarker) = undo?;
                if let Some(first) = marker.conversation_turns.first() {
                    arrears.is_spoilt = arrears.is_spoilt || thread.remembers(*first, after_turn)?;
                }
                if !marker.files.is_empty() && thread.any_remains(&marker.file_turns)? {
                    arrears.restores.push(SilentRestore { marker, told_in: thread.first_answered_after(after_turn)? });
                }
            }
            if arrears.is_spoilt {
                arrears.point = thread.latest_point()?;
            }
            Ok(arrears)
        })
        .await
    }
}

struct ThreadKey<'a> {
    db: &'a Connection,
    session: SessionKey,
    harness: &'a str,
    account: Option<String>,
    lane: ThreadLane,
}

impl ThreadKey<'_> {
    /// Whether it had seen `turn` when that was undone. One that was opened after the undo began without it.
    fn remembers(&self, turn: TurnNumber, undone_after: TurnNumber) -> rusqlite::Result<bool> {
        let sql = "SELECT 1 FROM threads WHERE session = ? AND harness = ? AND account = ifnull(?, '')
                   AND lane = ? AND opened_in <= ? AND ifnull(missed_from > ?, 1)";
        let place = params![self.session, self.harness, self.account, self.lane, undone_after, turn];
        self.db.prepare_cached(sql)?.exists(place)
    }

    fn any_remains(&self, turns: &[TurnNumber]) -> rusqlite::Result<bool> {
        let sql = "SELECT 1 FROM turns WHERE session = ? AND NOT undone AND number IN (SELECT value FROM json_each(?))";
        self.db.prepare_cached(sql)?.exists(params![self.session, Json(turns)])
    }

    /// The first prompt that is known to have reached its model.
    fn first_answered_after(&self, turn: TurnNumber) -> Fallible<Option<TurnNumber>> {
        let sql = format!("SELECT body FROM turns WHERE {OF_THREAD} AND number > ?5 ORDER BY number");
        let mut query = self.db.prepare_cached(&sql)?;
        let mut rows = query.query(params![self.session, self.harness, self.account, self.lane, turn])?;
        let mut replies = self.db.prepare_cached(
            "SELECT 1 FROM items INDEXED BY items_prose WHERE session = ? AND role = 'reply' AND turn = ?",
        )?;
        while let Some(row) = rows.next()? {
            let Json::<Turn>(Turn { number, unprompted, status, .. }) = row.get(0)?;
            if !unprompted && (status == TurnStatus::Completed || replies.exists(params![self.session, number])?) {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }

    /// Only the last turns of a conversation can be undone, so all that the thread knew at such a point remains too,
    /// unless a turn that ran outside Reins was imported after others that it came before.
    /// An imported turn with no items left is on a branch that its harness has abandoned.
    fn latest_point(&self) -> rusqlite::Result<Option<ThreadPoint>> {
        let sql = format!(
            "SELECT turn, thread, point FROM thread_points AS points CROSS JOIN turns ON number = turn
             WHERE points.session = ?1 AND {OF_THREAD}
             AND (turns.body ->> '$.snapshots.no_undo.type' IS NOT 'imported'
                  OR EXISTS (SELECT 1 FROM items WHERE items.session = ?1 AND items.turn = number AND NOT retracted))
             AND NOT EXISTS (SELECT 1 FROM turns AS late WHERE late.session = ?1 AND late.number > turns.number
                  AND late.undone AND late.body ->> '$.snapshots.no_undo.type' = 'imported'
                  AND late.body ->> 'started_at' < turns.body ->> 'started_at')
             ORDER BY turn DESC"
        );
        let read = |row: &rusqlite::Row| Ok(ThreadPoint { turn: row.get(0)?, thread: row.get(1)?, point: row.get(2)? });
        let place = params![self.session, self.harness, self.account, self.lane];
        self.db.prepare_cached(&sql)?.query_row(place, read).optional()
    }
}

/// What a marker does to the table. `after_turn` is the session's latest turn.
pub fn project(
    db: &Connection,
    session: SessionKey,
    seq: Seq,
    after_turn: TurnNumber,
    marker: &UndoMarker,
) -> rusqlite::Result<()> {
    if let Some(undo) = &marker.redoes {
        db.prepare_cached("UPDATE undos SET stands = 0 WHERE session = ? AND id = ?")?
            .execute(params![session, undo])?;
    }
    let row = params![session, seq, marker.id, after_turn, marker.redoes.is_none(), Json(marker)];
    db.prepare_cached("INSERT INTO undos VALUES (?, ?, ?, ?, ?, ?)")?.execute(row).map(drop)
}
