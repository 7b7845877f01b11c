//! Finding sessions, and where each one stands.

use reins_protocol::{
    ErrorCode, HarnessId, Item, ItemId, Queue, ReinsError, Request, RequestId, RequestKind, Result, Seq, Session,
    SessionConfig, SessionId, Shelf, ThreadLane, Timestamp, TurnNumber,
};
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::error::Fallible;
use crate::json::{self, Json};

/// A session's row number, which keeps the other tables small.
pub type SessionKey = i64;

/// SQL for a session's parent. A damaged summary must not make a query about other sessions fail.
pub const PARENT: &str = "iif(json_valid(sessions.body), sessions.body ->> 'parent', NULL)";

pub(crate) const CHILDREN: &str = "SELECT body FROM sessions INDEXED BY sessions_of_parent
    WHERE iif(json_valid(body), body ->> 'parent', NULL) IN (SELECT value FROM json_each(?)) ORDER BY key DESC";
pub(crate) const IN_WORKTREE: &str = "SELECT body FROM sessions INDEXED BY sessions_in_worktree
    WHERE cwd = ? AND iif(json_valid(body), body ->> '$.worktree.path', NULL) = ? ORDER BY key DESC";
pub(crate) const GRANTED: &str = "SELECT body FROM requests INDEXED BY requests_granted WHERE session = ? AND granted";

pub(crate) fn listing(shelf: Shelf, of_project: bool) -> String {
    // Two texts, so that each uses its index.
    let project = if of_project { "cwd = ?1" } else { "?1 IS NULL" };
    let rows = match shelf {
        Shelf::Current => "WHERE NOT archived AND deleted_at IS NULL",
        Shelf::Pinned => "WHERE pinned AND NOT archived AND deleted_at IS NULL",
        Shelf::Attention => "WHERE attention AND deleted_at IS NULL",
        Shelf::Busy => "WHERE busy AND deleted_at IS NULL",
        Shelf::Archived => "WHERE archived AND deleted_at IS NULL",
        // SQLite would rather read every session in order than sort these few.
        Shelf::Deleted => {
            &format!("INDEXED BY sessions_deleted WHERE deleted_at >= {}", reins_protocol::restore_horizon())
        }
    };
    format!(
        "SELECT body FROM sessions {rows} AND {project} AND (updated_at, key) < (?2, ?3)
         AND {PARENT} IS NULL ORDER BY updated_at DESC, key DESC LIMIT ?4"
    )
}

pub struct Found {
    pub key: SessionKey,
    pub head: Seq,
    pub session: Session,
}

/// All that is needed to carry a session on.
pub struct Standing {
    pub session: Session,
    pub head: Seq,
    /// When the last event happened.
    pub head_at: Timestamp,
    pub last_item: ItemId,
    pub last_request: RequestId,
    pub open_items: Vec<Item>,
    pub open_requests: Vec<Request>,
    pub queue: Queue,
    /// The scopes that the user allowed for the whole session.
    pub grants: Vec<String>,
    pub threads: Vec<KnownThread>,
}

/// A thread that a session can resume.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownThread {
    pub harness: HarnessId,
    pub account: Option<String>,
    pub lane: ThreadLane,
    /// The harness's own id for it.
    pub id: String,
    /// The first turn that it has not seen, if another thread has taken over.
    pub missed_from: Option<TurnNumber>,
}

/// What tells a session's threads apart.
#[derive(Clone, Debug)]
pub struct ThreadName {
    pub harness: HarnessId,
    pub account: Option<String>,
    pub lane: ThreadLane,
}

impl ThreadName {
    pub fn of(config: &SessionConfig, lane: ThreadLane) -> Self {
        Self { harness: config.harness.clone(), account: config.account.clone(), lane }
    }

    pub fn names(&self, known: &KnownThread) -> bool {
        (&self.harness, &self.account, self.lane) == (&known.harness, &known.account, known.lane)
    }
}

impl Store {
    pub async fn session(&self, id: &SessionId) -> Result<Session> {
        let id = id.clone();
        self.read(move |db| Ok(find(db, &id)?.session)).await
    }

    /// The most recently active first, from just after the session `before`. Children are left out.
    pub async fn sessions(
        &self,
        shelf: Shelf,
        cwd: Option<String>,
        before: Option<SessionId>,
        limit: u32,
    ) -> Result<Vec<Session>> {
        self.read(move |db| {
            let before = before.map(|id| find(db, &id)).transpose()?;
            let (at, key) = before.map_or((i64::MAX, 0), |found| (found.session.updated_at, found.key));
            Ok(json::all(db, &listing(shelf, cwd.is_some()), params![cwd, at, key, limit])?)
        })
        .await
    }

    /// The children of these sessions, deleted ones too, newest first.
    pub async fn children(&self, parents: Vec<SessionId>) -> Result<Vec<Session>> {
        self.read(move |db| Ok(json::all(db, CHILDREN, [Json(&parents)])?)).await
    }

    /// All that work in a worktree, children and deleted ones too, newest first.
    pub async fn sessions_in(&self, worktree: &reins_protocol::Worktree) -> Result<Vec<Session>> {
        let place = [worktree.project.clone(), worktree.path.clone()];
        self.read(move |db| Ok(json::all(db, IN_WORKTREE, place)?)).await
    }

    /// Sessions with a turn, item or request still open, a queue that drains or a team at work. Either a process runs
    /// them, or it died.
    pub async fn unsettled_sessions(&self) -> Result<Vec<SessionId>> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT id FROM sessions WHERE deleted_at IS NOT 0 AND key IN (
                     SELECT key FROM sessions WHERE busy UNION SELECT session FROM items WHERE open
                     UNION SELECT session FROM queues WHERE draining)",
            )?;
            Ok(query.query_map([], |row| row.get(0).map(SessionId))?.collect::<Result<_, _>>()?)
        })
        .await
    }

    pub async fn standing(&self, id: &SessionId) -> Result<Standing> {
        let id = id.clone();
        self.read(move |db| {
            let Found { key, head, session } = find(db, &id)?;
            let last = |table| {
                db.query_row(&format!("SELECT ifnull(max(id), 0) FROM {table} WHERE session = ?"), [key], |row| {
                    row.get(0)
                })
            };
            let granted: Vec<Request> = json::all(db, GRANTED, [key])?;
            let scope = |request: Request| match request.kind {
                RequestKind::Approval { scope, .. } if request.origin.is_none() => scope,
                _ => None,
            };
            let mut threads = db.prepare_cached(
                "SELECT harness, nullif(account, ''), thread, missed_from, lane FROM threads WHERE session = ?",
            )?;
            Ok(Standing {
                session,
                head,
                // Not by its number: a session whose last events are lost must still be able to be deleted.
                head_at: db
                    .query_row("SELECT at FROM events WHERE session = ? ORDER BY seq DESC", [key], |row| row.get(0))
                    .optional()?
                    .unwrap_or_default(),
                last_item: last("items")?,
                last_request: last("requests")?,
                open_items: json::all(
                    db,
                    "SELECT body FROM items INDEXED BY items_open WHERE session = ? AND open",
                    [key],
                )?,
                open_requests: open_requests(db, key)?,
                queue: queue(db, key)?,
                grants: granted.into_iter().filter_map(scope).collect(),
                threads: threads
                    .query_map([key], |row| {
                        let (harness, account, lane) = (HarnessId(row.get(0)?), row.get(1)?, row.get(4)?);
                        Ok(KnownThread { harness, account, lane, id: row.get(2)?, missed_from: row.get(3)? })
                    })?
                    .collect::<Result<_, _>>()?,
            })
        })
        .await
    }
}

pub fn find(db: &Connection, id: &SessionId) -> Fallible<Found> {
    let found = db
        .prepare_cached("SELECT key, head, body FROM sessions WHERE id = ? AND deleted_at IS NOT 0")?
        .query_row([id.as_str()], |row| {
            Ok(Found { key: row.get(0)?, head: row.get(1)?, session: row.get::<_, Json<_>>(2)?.0 })
        })
        .optional()?;
    found.ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no session {id}"))
            .hint("`reins session list` shows the ids.")
            .into()
    })
}

pub fn open_requests(db: &Connection, key: SessionKey) -> rusqlite::Result<Vec<Request>> {
    json::all(db, "SELECT body FROM requests WHERE session = ? AND open ORDER BY id", [key])
}

pub fn queue(db: &Connection, key: SessionKey) -> rusqlite::Result<Queue> {
    Ok(json::one(db, "SELECT body FROM queues WHERE session = ?", [key])?.unwrap_or_default())
}
