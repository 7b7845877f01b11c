//! A fork's log, and finding the sessions that are related to another.
//!
//! A fork begins with a copy of the original's events, under the same numbers, so that whatever cites one still holds.
//! [`Event::Forked`] then says that all before it is history: it used nothing here, and allows nothing.

use reins_protocol::{
    ErrorCode, Event, Item, ItemStatus, Mark, Origin, Queue, ReinsError, Result, Seq, Session, SessionConfig,
    SessionId, Timestamp, TurnNumber, Update, Verdict, Worktree, now,
};
use rusqlite::{Connection, OptionalExtension, params};

use crate::error::Fallible;
use crate::json::{self, Json};
use crate::log::append;
use crate::projection::new_session;
use crate::sessions::{SessionKey, find, open_requests};
use crate::undos::ThreadPoint;
use crate::{Durability, Store};

/// A copy is made in many short transactions, so that it holds up no running turn.
const EVENTS_AT_ONCE: usize = 500;
/// An unfinished copy counts as deleted long ago. So no list shows it, and if Reins dies, the next start erases it.
pub(crate) const LONG_AGO: Timestamp = 1;

/// The place in a log at which a turn ended.
#[derive(Clone)]
pub struct Cut {
    seq: Seq,
    /// The session's at that moment.
    pub config: SessionConfig,
}

pub struct NewFork {
    pub id: SessionId,
    pub origin: Origin,
    pub cut: Cut,
    pub cwd: String,
    pub worktree: Option<Worktree>,
    pub config: SessionConfig,
    /// What else the fork begins with, such as its title.
    pub events: Vec<Event>,
}

impl Store {
    pub async fn cut_after(&self, id: &SessionId, turn: TurnNumber) -> Result<Cut> {
        let id = id.clone();
        self.read(move |db| {
            let key = find(db, &id)?.key;
            let events = "FROM events WHERE session = ?1 AND text_of IS NULL";
            // A turn that was imported while it ran ends again when a later import completes it.
            let sql = format!(
                "SELECT seq {events} AND body ->> 'type' = 'turn_ended' AND body ->> 'turn' = ?2 ORDER BY seq DESC"
            );
            let seq: Option<Seq> = db.query_row(&sql, params![key, turn], |row| row.get(0)).optional()?;
            let sql = format!(
                "SELECT body -> 'config' {events} AND seq < ?2 AND body ->> 'type' IN ('created', 'configured')
                 ORDER BY seq DESC"
            );
            let cut = seq.zip(json::one(db, &sql, params![key, seq])?).map(|(seq, config)| Cut { seq, config });
            let lost = ReinsError::new(ErrorCode::NotFound, format!("The log does not hold the end of turn {turn}"));
            Ok(cut.ok_or_else(|| lost.hint("`reins storage check` looks for damage."))?)
        })
        .await
    }

    /// The caller holds the new session's lock, which keeps the unfinished copy from being erased.
    pub async fn fork(&self, fork: NewFork) -> Result<Session> {
        let (id, cwd, config) = (fork.id.clone(), fork.cwd.clone(), fork.config.clone());
        self.write(Durability::Crash, move |db| {
            let session = new_session(id, cwd, None, config, now());
            let sql = "INSERT INTO sessions (id, head, cwd, updated_at, deleted_at, body) VALUES (?, 0, ?, 0, ?, ?)";
            db.execute(sql, params![session.id.as_str(), session.cwd, LONG_AGO, Json(&session)])?;
            Ok(())
        })
        .await?;

        let (mut copy, mut after) = (Copier { fork: &fork, head: 0, is_done: false }, 0);
        while !copy.is_done {
            let (updates, last) = self.events_after(&fork.origin.session, after).await?;
            copy.is_done = last == after;
            after = last;
            let mut events = Vec::new();
            for update in updates {
                copy.take(update, &mut events);
                if events.len() >= EVENTS_AT_ONCE {
                    self.add_unseen(&fork.id, std::mem::take(&mut events)).await?;
                }
            }
            self.add_unseen(&fork.id, events).await?;
        }
        self.write(Durability::PowerCut, move |db| finish(db, fork)).await
    }

    async fn add_unseen(&self, id: &SessionId, events: Vec<(Timestamp, Event)>) -> Result<()> {
        let id = id.clone();
        self.write(Durability::Crash, move |db| {
            append(db, &id, &events)?;
            let key = find(db, &id)?.key;
            db.execute("UPDATE sessions SET deleted_at = ?, busy = 0, attention = 0 WHERE key = ?", (LONG_AGO, key))?;
            db.execute("DELETE FROM usage WHERE session = ?", [key])?;
            Ok(())
        })
        .await
    }

    /// The forks of a session, or the entrants of a comparison, oldest first. Deleted ones are left out.
    pub async fn relatives(&self, of: String) -> Result<Vec<Session>> {
        let sql = "SELECT body FROM relatives JOIN sessions ON key = session
                   WHERE root = ? AND deleted_at IS NULL ORDER BY key";
        self.read(move |db| Ok(json::all(db, sql, [of])?)).await
    }

    /// The latest point of each thread that the session has had.
    pub async fn last_points(&self, id: &SessionId) -> Result<Vec<ThreadPoint>> {
        let id = id.clone();
        self.read(move |db| {
            let sql = "SELECT max(turn), thread, point FROM thread_points WHERE session = ? GROUP BY thread";
            let mut query = db.prepare(sql)?;
            let points = query.query_map([find(db, &id)?.key], |row| {
                Ok(ThreadPoint { turn: row.get(0)?, thread: row.get(1)?, point: row.get(2)? })
            })?;
            Ok(points.collect::<Result<_, _>>()?)
        })
        .await
    }
}

struct Copier<'a> {
    fork: &'a NewFork,
    head: Seq,
    is_done: bool,
}

impl Copier<'_> {
    fn take(&mut self, Update { seq, at, event }: Update, copied: &mut Vec<(Timestamp, Event)>) {
        let (NewFork { cut, cwd, origin, .. }, seq) = (self.fork, seq.unwrap_or_default());
        if seq > cut.seq {
            self.is_done |= matches!(event, Event::TurnStarted { .. });
            // These follow their turn's end.
            let is_late = match &event {
                Event::Snapshots { turn, .. } | Event::ThreadPoint { turn, .. } => *turn <= origin.turn,
                Event::GateRan { .. } => is_inherited(&event),
                _ => false,
            };
            copied.extend((is_late && !self.is_done).then_some((at, event)));
            return;
        }
        let event = match event {
            Event::Created { config, .. } => Event::Created { cwd: cwd.clone(), parent: None, config },
            event if is_inherited(&event) => event,
            _ => return,
        };
        // An empty queue says nothing, and keeps the place of each event that was left out.
        copied.extend((self.head + 1..seq).map(|_| (at, Event::Queue { queue: Queue::default() })));
        copied.push((at, event));
        self.head = seq;
    }
}

/// What tells of the conversation. All else, a new kind too, is the original's own business.
fn is_inherited(event: &Event) -> bool {
    match event {
        Event::GateRan { run } => run.verdict != Verdict::Running,
        Event::Checkpoint { checkpoint } => checkpoint.sent_in.is_some(),
        Event::Configured { .. }
        | Event::ThreadOpened { .. }
        | Event::Instructed { .. }
        | Event::ThreadPoint { .. }
        | Event::TurnStarted { .. }
        | Event::TurnEnded { .. }
        | Event::Item { .. }
        | Event::Text { .. }
        | Event::Retracted { .. }
        | Event::RequestOpened { .. }
        | Event::RequestSettled { .. }
        | Event::Used { .. }
        | Event::Context { .. }
        | Event::Snapshots { .. }
        | Event::Undo { .. }
        | Event::HandedOff { .. }
        | Event::HandoffSettled { .. } => true,
        _ => false,
    }
}

/// Ends the background work that was open at the cut, which is the original's, and lets the fork be seen.
fn finish(db: &Connection, NewFork { id, origin, worktree, config, events, .. }: NewFork) -> Fallible<Session> {
    let found = find(db, &id)?;
    let (key, then) = (found.key, found.session.updated_at);
    let withdrawn = open_requests(db, key)?.into_iter();
    let withdrawn = withdrawn.map(|open| Event::RequestSettled { request: open.id, answer: None });
    let open: Vec<Item> = json::all(db, "SELECT body FROM items WHERE session = ? AND open", [key])?;
    let stop =
        |item| Event::Item { item: Box::new(Item { status: ItemStatus::Stopped, ended_at: Some(then), ..item }) };
    // An import takes back the turns of an abandoned branch only after it has added those of the live one.
    let mut query = db.prepare(
        "SELECT own.id FROM items AS own JOIN items AS theirs ON theirs.id = own.id
         WHERE own.session = ? AND theirs.session = (SELECT key FROM sessions WHERE sessions.id = ?)
         AND theirs.retracted AND NOT own.retracted ORDER BY own.id",
    )?;
    let retracted = query
        .query_map(params![key, origin.session.as_str()], |row| Ok(Event::Retracted { item: row.get(0)? }))?
        .collect::<rusqlite::Result<Vec<Event>>>()?;
    let settled = withdrawn.chain(open.into_iter().map(stop)).chain(retracted).map(|event| (then, event));

    let own = [Event::Forked { origin }, Event::Configured { config }, Event::Marked { mark: Mark::Unread, on: false }];
    let worktree = worktree.map(|worktree| Event::Worktree { worktree: Box::new(worktree) });
    let at = now();
    let own = own.into_iter().chain(worktree).chain(events).map(|event| (at, event));
    Ok(append(db, &id, &settled.chain(own).collect::<Vec<_>>())?.session)
}

/// What [`Event::Forked`] does to all that came before it.
pub(crate) fn project(
    db: &Connection,
    key: SessionKey,
    session: &mut Session,
    at: Timestamp,
    origin: &Origin,
) -> Fallible<()> {
    db.execute("DELETE FROM usage WHERE session = ?", [key])?;
    db.execute("UPDATE requests SET granted = 0 WHERE session = ? AND granted", [key])?;
    (session.origin, session.created_at, session.updated_at) = (Some(origin.clone()), at, at);
    relate(db, key, origin.session.as_str())
}

pub(crate) fn relate(db: &Connection, key: SessionKey, root: &str) -> Fallible<()> {
    db.execute("REPLACE INTO relatives VALUES (?, ?)", params![key, root])?;
    Ok(())
}
