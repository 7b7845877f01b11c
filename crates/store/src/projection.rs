//! What each event does to the tables that are derived from the log.

use reins_protocol::{
    Answer, Event, Item, ItemKind, ItemStatus, Seq, Session, SessionConfig, SessionId, SessionState, Timestamp, Turn,
    TurnNumber, TurnStatus, Usage,
};
use rusqlite::{Connection, Params, params};

use crate::error::Fallible;
use crate::json::{self, Json};
use crate::sessions::{Found, SessionKey};

pub struct Projection<'db> {
    db: &'db Connection,
    key: SessionKey,
    session: Session,
}

pub fn new_session(
    id: SessionId,
    cwd: String,
    parent: Option<SessionId>,
    config: SessionConfig,
    at: Timestamp,
) -> Session {
    Session {
        id,
        title: String::new(),
        cwd,
        parent,
        config,
        state: SessionState::Idle,
        turns: 0,
        last_status: None,
        context: None,
        created_at: at,
        updated_at: at,
    }
}

impl<'db> Projection<'db> {
    pub fn new(db: &'db Connection, found: Found) -> Self {
        Self { db, key: found.key, session: found.session }
    }

    pub fn cleared(db: &'db Connection, found: Found) -> Fallible<Self> {
        for table in ["turns", "items", "requests", "threads"] {
            db.execute(&format!("DELETE FROM {table} WHERE session = ?"), [found.key])?;
        }
        Ok(Self::new(db, found))
    }

    pub fn key(&self) -> SessionKey {
        self.key
    }

    pub fn apply(&mut self, seq: Seq, at: Timestamp, event: &Event) -> Fallible<()> {
        let key = self.key;
        match event {
            Event::Created { cwd, parent, config } => {
                self.session = new_session(self.session.id.clone(), cwd.clone(), parent.clone(), config.clone(), at);
            }
            Event::Configured { config } => self.session.config = config.clone(),
            Event::Titled { title } => self.session.title = title.clone(),
            Event::Context { context } => self.session.context = Some(*context),
            Event::ThreadOpened { harness, thread } => {
                self.run("REPLACE INTO threads VALUES (?, ?, ?)", params![key, harness.as_str(), thread])?;
            }
            Event::TurnStarted { turn, harness, unprompted } => {
                self.save_turn(&Turn {
                    number: *turn,
                    harness: harness.clone(),
                    unprompted: *unprompted,
                    status: TurnStatus::Running,
                    failure: None,
                    usage: Usage::default(),
                    started_at: at,
                    ended_at: None,
                })?;
                (self.session.turns, self.session.last_status) = (*turn, Some(TurnStatus::Running));
                self.session.updated_at = at;
            }
            Event::Used { turn, usage } => self.change_turn(*turn, |turn| turn.usage += *usage)?,
            Event::TurnEnded { turn, status, failure } => {
                self.change_turn(*turn, |turn| {
                    (turn.status, turn.failure, turn.ended_at) = (*status, failure.clone(), Some(at));
                })?;
                (self.session.last_status, self.session.updated_at) = (Some(*status), at);
            }
            Event::Item { item } => self.run(
                "INSERT INTO items (session, id, turn, role, open, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                 ON CONFLICT DO UPDATE SET role = ?4, open = ?5, body = ?6",
                params![key, item.id, item.turn, role(item), item.status == ItemStatus::Running, Json(item)],
            )?,
            Event::Text { item, offset: 0, .. } => {
                self.run("UPDATE items SET text_from = ? WHERE session = ? AND id = ?", params![seq, key, item])?;
            }
            Event::Text { .. } => {}
            Event::Retracted { item } => self.run(
                "UPDATE items SET retracted = 1, open = 0, role = NULL WHERE session = ? AND id = ?",
                params![key, item],
            )?,
            Event::RequestOpened { request } => self.run(
                "INSERT INTO requests (session, id, open, body) VALUES (?, ?, 1, ?)",
                params![key, request.id, Json(request)],
            )?,
            Event::RequestSettled { request, answer } => self.run(
                "UPDATE requests SET open = 0, granted = ? WHERE session = ? AND id = ?",
                params![*answer == Some(Answer::AllowSession), key, request],
            )?,
        }
        Ok(())
    }

    /// Writes the session's summary, as it stands after the event `head`.
    pub fn save(mut self, head: Seq) -> Fallible<Session> {
        let waiting =
            self.db.prepare_cached("SELECT 1 FROM requests WHERE session = ? AND open")?.exists([self.key])?;
        self.session.state = match self.session.last_status {
            _ if waiting => SessionState::Waiting,
            Some(TurnStatus::Running) => SessionState::Running,
            _ => SessionState::Idle,
        };
        let session = &self.session;
        self.run(
            "UPDATE sessions SET head = ?, updated_at = ?, busy = ?, body = ? WHERE key = ?",
            params![head, session.updated_at, session.state != SessionState::Idle, Json(session), self.key],
        )?;
        Ok(self.session)
    }

    fn change_turn(&self, number: TurnNumber, change: impl FnOnce(&mut Turn)) -> Fallible<()> {
        let sql = "SELECT body FROM turns WHERE session = ? AND number = ?";
        let Some(mut turn) = json::one(self.db, sql, params![self.key, number])? else { return Ok(()) };
        change(&mut turn);
        self.save_turn(&turn)
    }

    fn save_turn(&self, turn: &Turn) -> Fallible<()> {
        self.run("REPLACE INTO turns VALUES (?, ?, ?)", params![self.key, turn.number, Json(turn)])
    }

    fn run(&self, sql: &str, params: impl Params) -> Fallible<()> {
        self.db.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }
}

fn role(item: &Item) -> Option<&'static str> {
    match item.kind {
        _ if item.parent.is_some() => None,
        ItemKind::Prompt { steer: false, .. } => Some("prompt"),
        ItemKind::Message => Some("reply"),
        _ => None,
    }
}
