//! Adding to a session's log, and reading it back.

use std::sync::Arc;

use reins_protocol::{
    EVENT_VERSION, Event, ReinsError, Result, Seq, Session, SessionConfig, SessionId, Timestamp, Update, Worktree, now,
};
use rusqlite::{Connection, Row, params};

use crate::error::Fallible;
use crate::json::Json;
use crate::projection::{self, Projection};
use crate::sessions::{SessionKey, find};
use crate::tally::Tally;
use crate::{Durability, Store};

/// A catch-up is read in pieces, so that memory does not grow with the log.
const READ_BUDGET_BYTES: usize = 1 << 20;

pub struct Appended {
    /// The number of the last event.
    pub seq: Seq,
    pub session: Session,
}

impl Store {
    pub async fn create_session(&self, id: SessionId, cwd: String, config: SessionConfig) -> Result<Session> {
        self.write(Durability::Crash, move |db| create(db, id, cwd, None, None, config)).await
    }

    /// A session whose `cwd` is in a worktree.
    pub async fn create_isolated(
        &self,
        id: SessionId,
        cwd: String,
        worktree: Worktree,
        config: SessionConfig,
    ) -> Result<Session> {
        self.write(Durability::Crash, move |db| create(db, id, cwd, Some(worktree), None, config)).await
    }

    /// A session in its parent's folder.
    pub async fn create_child(
        &self,
        id: SessionId,
        parent: SessionId,
        title: String,
        config: SessionConfig,
    ) -> Result<Session> {
        self.write(Durability::Crash, move |db| {
            let Session { cwd, worktree, .. } = find(db, &parent)?.session;
            let child = create(db, id, cwd, worktree, Some(parent), config)?;
            Ok(append(db, &child.id, &[(child.created_at, Event::Titled { title })])?.session)
        })
        .await
    }

    /// A child with a worktree of its own, which `cwd` is in.
    pub async fn create_child_in(
        &self,
        id: SessionId,
        parent: SessionId,
        title: String,
        cwd: String,
        worktree: Worktree,
        config: SessionConfig,
    ) -> Result<Session> {
        self.write(Durability::Crash, move |db| {
            find(db, &parent)?;
            let child = create(db, id, cwd, Some(worktree), Some(parent), config)?;
            Ok(append(db, &child.id, &[(child.created_at, Event::Titled { title })])?.session)
        })
        .await
    }

    /// Saves all of the events or none. Only the holder of the session's lock may call it.
    pub async fn append(&self, session: &SessionId, events: Arc<Vec<(Timestamp, Event)>>) -> Result<Appended> {
        // Flushing the disk costs milliseconds, so only the two ends of a turn pay for it, an undo and a run's steps.
        let is_vital = |event: &Event| {
            use Event::{TurnEnded, TurnStarted, Undo, Workflow};
            matches!(event, TurnStarted { .. } | TurnEnded { .. } | Undo { .. } | Workflow { .. })
        };
        let durability =
            if events.iter().any(|(_, event)| is_vital(event)) { Durability::PowerCut } else { Durability::Crash };
        let session = session.clone();
        self.write(durability, move |db| append(db, &session, &events)).await
    }

    /// Some of the events after the number `after`, and the number to go on from, which is `after` at the end.
    /// Kinds that this build does not know stay in the log and are passed over.
    pub async fn events_after(&self, session: &SessionId, after: Seq) -> Result<(Vec<Update>, Seq)> {
        let session = session.clone();
        self.read(move |db| events_after(db, find(db, &session)?.key, after)).await
    }

    /// Makes a session's turns, items and requests again from its log.
    pub async fn rebuild(&self, session: &SessionId) -> Result<()> {
        let session = session.clone();
        self.write(Durability::Crash, move |db| {
            let mut projection = Projection::cleared(db, find(db, &session)?)?;
            let mut after = 0;
            loop {
                let (updates, last) = events_after(db, projection.key(), after)?;
                if last == after {
                    return projection.save(last).map(drop);
                }
                for update in updates {
                    projection.apply(update.seq.unwrap_or_default(), update.at, &update.event)?;
                }
                after = last;
            }
        })
        .await
    }
}

fn create(
    db: &Connection,
    id: SessionId,
    cwd: String,
    worktree: Option<Worktree>,
    parent: Option<SessionId>,
    config: SessionConfig,
) -> Fallible<Session> {
    let at = now();
    let session = projection::new_session(id, cwd.clone(), parent.clone(), config.clone(), at);
    db.execute(
        "INSERT INTO sessions (id, head, cwd, updated_at, body) VALUES (?, 0, ?, ?, ?)",
        params![session.id.as_str(), cwd, at, Json(&session)],
    )?;
    let mut events = vec![(at, Event::Created { cwd, parent, config })];
    events.extend(worktree.map(|worktree| (at, Event::Worktree { worktree: Box::new(worktree) })));
    Ok(append(db, &session.id, &events)?.session)
}

pub(crate) fn append(db: &Connection, session: &SessionId, events: &[(Timestamp, Event)]) -> Fallible<Appended> {
    let found = find(db, session)?;
    let mut seq = found.head;
    let mut projection = Projection::new(db, found);
    let mut insert =
        db.prepare_cached("INSERT INTO events (session, seq, at, version, text_of, body) VALUES (?, ?, ?, ?, ?, ?)")?;
    let mut tally = Tally::default();
    for (at, event) in events {
        seq += 1;
        let body = serde_json::to_string(event).map_err(ReinsError::internal)?;
        let text_of = if let Event::Text { item, .. } = event { Some(item) } else { None };
        insert.execute(params![projection.key(), seq, at, EVENT_VERSION, text_of, body])?;
        projection.apply(seq, *at, event)?;
        tally.count(db, projection.key(), Some(event), &body)?;
    }
    tally.add_to(db, projection.key())?;
    Ok(Appended { seq, session: projection.save(seq)? })
}

fn events_after(db: &Connection, session: SessionKey, after: Seq) -> Fallible<(Vec<Update>, Seq)> {
    let mut query =
        db.prepare_cached("SELECT version, body, seq, at FROM events WHERE session = ? AND seq > ? ORDER BY seq")?;
    let mut rows = query.query(params![session, after])?;
    let (mut updates, mut last, mut bytes) = (Vec::new(), after, 0);
    while bytes < READ_BUDGET_BYTES
        && let Some(row) = rows.next()?
    {
        last = row.get(2)?;
        bytes += row.get_ref(1)?.as_bytes().map_or(0, <[u8]>::len);
        let at = row.get(3)?;
        updates.extend(known_event(row)?.map(|event| Update { seq: Some(last), at, event }));
    }
    Ok((updates, last))
}

/// Reads a row that begins with `version, body`.
pub(crate) fn known_event(row: &Row) -> rusqlite::Result<Option<Event>> {
    let known = row.get::<_, u32>(0)? <= EVENT_VERSION;
    Ok(row.get(1).ok().filter(|_| known).map(|Json(event)| event))
}
