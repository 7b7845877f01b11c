//! Logs as they are stored, unknown kinds included: read out for an export, and written back from one.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use reins_protocol::{
    BlobId, EVENT_VERSION, Event, Item, ItemId, ReinsError, Result, Seq, Session, SessionId, Timestamp, Turn,
    TurnNumber, Undone, text_units,
};
use rusqlite::{Connection, MAIN_DB, OptionalExtension, Params, params};

use crate::blobs::{path_of, unreadable};
use crate::error::Fallible;
use crate::json::Json;
use crate::projection::{Projection, new_session};
use crate::sessions::{PARENT, SessionKey, find};
use crate::{Durability, Store};

/// A longer text event is read as several, so that its size costs no memory.
const PIECE_BYTES: usize = 256 << 10;

/// Every session as it stood at one moment.
pub struct Logs<'a> {
    db: &'a Connection,
    pub home: &'a Path,
}

pub struct Log {
    key: SessionKey,
    /// The number of its last event.
    pub head: Seq,
    pub session: Session,
}

pub struct StoredEvent<'a> {
    pub seq: Seq,
    pub at: Timestamp,
    pub version: u32,
    pub body: StoredBody<'a>,
}

pub enum StoredBody<'a> {
    /// An [`Event::Text`], or a part of a long one.
    Text { item: ItemId, offset: u32, text: &'a str },
    /// The JSON of any other event.
    Other(&'a str),
}

/// An item as it stands now.
pub struct StoredItem {
    pub item: Item,
    pub retracted: bool,
    /// Where its present text starts in the log.
    pub text_from: Seq,
}

/// An event from elsewhere.
pub struct ImportedEvent {
    pub at: Timestamp,
    pub version: u32,
    pub json: String,
    /// What the JSON says, if this build knows its kind.
    pub event: Option<Event>,
}

impl Store {
    /// Runs `read` on a blocking thread, in one transaction, which holds up no writer.
    pub async fn with_logs<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Logs) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let home = self.0.home.clone();
        self.read(move |db| Ok(read(&Logs { db, home: &home })?)).await
    }

    /// Adds events to a log just as they are. If the first is `Created`, it makes the session.
    pub async fn import(&self, id: SessionId, events: Vec<ImportedEvent>) -> Result<()> {
        self.write(Durability::Crash, move |db| {
            if let Some(ImportedEvent { at, event: Some(Event::Created { cwd, parent, config }), .. }) = events.first()
            {
                let session = new_session(id.clone(), cwd.clone(), parent.clone(), config.clone(), *at);
                db.execute(
                    "INSERT INTO sessions (id, head, cwd, updated_at, body) VALUES (?, 0, ?, ?, ?)",
                    params![id.as_str(), cwd, at, Json(&session)],
                )?;
            }
            let found = find(db, &id)?;
            let mut seq = found.head;
            let mut projection = Projection::new(db, found);
            let mut insert = db.prepare_cached(
                "INSERT INTO events (session, seq, at, version, text_of, body) VALUES (?, ?, ?, ?, ?, ?)",
            )?;
            for ImportedEvent { at, version, json, event } in &events {
                seq += 1;
                let text_of = if let Some(Event::Text { item, .. }) = event { Some(item) } else { None };
                insert.execute(params![projection.key(), seq, at, version, text_of, json])?;
                if let Some(event) = event {
                    projection.apply(seq, *at, event)?;
                }
            }
            projection.save(seq).map(drop)
        })
        .await
    }
}

impl Logs<'_> {
    /// A session, then its descendants: each before its children, and older ones first. Deleted children are left out.
    pub fn family(&self, id: &SessionId) -> Result<Vec<Log>> {
        let read = || -> Fallible<Vec<Log>> {
            let mut children = self.db.prepare(&format!(
                "SELECT id FROM sessions INDEXED BY sessions_of_parent
                 WHERE {PARENT} = ? AND deleted_at IS NULL AND id <> ? ORDER BY key DESC"
            ))?;
            let (mut family, mut next) = (Vec::new(), vec![id.clone()]);
            while let Some(parent) = next.pop() {
                let found = find(self.db, &parent)?;
                family.push(Log { key: found.key, head: found.head, session: found.session });
                for child in children.query_map([parent.as_str(), id.as_str()], |row| row.get(0))? {
                    next.push(SessionId(child?));
                }
            }
            Ok(family)
        };
        Ok(read()?)
    }

    pub fn events(&self, log: &Log, visit: impl FnMut(StoredEvent) -> Result<()>) -> Result<()> {
        self.all_events("WHERE session = ?", log, visit)
    }

    pub fn events_without_text(&self, log: &Log, visit: impl FnMut(StoredEvent) -> Result<()>) -> Result<()> {
        self.all_events("WHERE session = ? AND text_of IS NULL", log, visit)
    }

    /// An item's text in parts: from the event `from`, until one starts it afresh.
    pub fn text(&self, log: &Log, item: ItemId, from: Seq, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let source = "INDEXED BY events_text WHERE session = ? AND text_of = ? AND seq >= ?";
        let mut begun = false;
        Ok(self.walk(source, params![log.key, item, from], &mut |event| {
            match event.body {
                StoredBody::Text { offset: 0, .. } if begun => return Ok(ControlFlow::Break(())),
                StoredBody::Text { text, .. } => visit(text)?,
                StoredBody::Other(_) => {}
            }
            begun = true;
            Ok(ControlFlow::Continue(()))
        })?)
    }

    pub fn item(&self, log: &Log, id: ItemId) -> Result<Option<StoredItem>> {
        let read = || -> Fallible<_> {
            let sql = "SELECT body, retracted, text_from FROM items WHERE session = ? AND id = ?";
            let item = self.db.prepare_cached(sql)?.query_row(params![log.key, id], |row| {
                Ok(StoredItem { item: row.get::<_, Json<_>>(0)?.0, retracted: row.get(1)?, text_from: row.get(2)? })
            });
            Ok(item.optional()?)
        };
        Ok(read()?)
    }

    /// What of a turn is undone.
    pub fn undone(&self, log: &Log, turn: TurnNumber) -> Result<Undone> {
        let read = || -> Fallible<Option<Turn>> {
            let sql = "SELECT body FROM turns WHERE session = ? AND number = ?";
            Ok(crate::json::one(self.db, sql, params![log.key, turn])?)
        };
        Ok(read()?.map(|turn| turn.undone).unwrap_or_default())
    }

    /// With none, the home has lost it.
    pub fn blob(&self, id: &BlobId) -> Result<Option<impl Read + use<>>> {
        let Ok(path) = path_of(self.home, id) else { return Ok(None) };
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some).map_err(|error| unreadable(id, &error)),
        }
    }

    fn all_events(&self, source: &str, log: &Log, mut visit: impl FnMut(StoredEvent) -> Result<()>) -> Result<()> {
        Ok(self.walk(source, [log.key], &mut |event| visit(event).map(ControlFlow::Continue))?)
    }

    fn walk(&self, source: &str, params: impl Params, visit: &mut Visit) -> Fallible<()> {
        let mut query = self.db.prepare_cached(&format!(
            "SELECT seq, at, version, rowid, text_of IS NOT NULL AND version <= {EVENT_VERSION},
                 CASE WHEN octet_length(body) <= {PIECE_BYTES} THEN body END
             FROM events {source} ORDER BY seq"
        ))?;
        let mut rows = query.query(params)?;
        while let Some(row) = rows.next()? {
            let (seq, at, version, is_text) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(4)?);
            let mut give = |body: StoredBody| visit(StoredEvent { seq, at, version, body });
            let flow = match row.get_ref(5)?.as_bytes() {
                Ok(json) => give_whole(json, is_text, &mut give)?,
                Err(_) => give_long(self.db.blob_open(MAIN_DB, "events", "body", row.get(3)?, true)?, is_text, give)?,
            };
            if flow.is_break() {
                break;
            }
        }
        Ok(())
    }
}

type Flow = Result<ControlFlow<()>>;
type Visit<'a> = dyn FnMut(StoredEvent) -> Flow + 'a;

fn give_whole(json: &[u8], is_text: bool, mut give: impl FnMut(StoredBody) -> Flow) -> Flow {
    match is_text.then(|| serde_json::from_slice(json)) {
        Some(Ok(Event::Text { item, offset, text })) => give(StoredBody::Text { item, offset, text: &text }),
        _ => give(StoredBody::Other(&String::from_utf8_lossy(json))),
    }
}

/// The text is the last field of a text event as we write it, so its string can be decoded a part at a time.
fn give_long(mut body: impl Read, is_text: bool, mut give: impl FnMut(StoredBody) -> Flow) -> Flow {
    const OPENING: &[u8] = br#","text":""#;
    let mut read_more = |json: &mut Vec<u8>| {
        let read = body.by_ref().take(PIECE_BYTES as u64).read_to_end(json);
        read.map(|bytes| bytes > 0).map_err(|error| ReinsError::io("read an event", &error))
    };
    let mut json = Vec::new();
    read_more(&mut json)?;
    let start = json.windows(OPENING.len()).position(|bytes| bytes == OPENING).map(|at| at + OPENING.len());
    let head = start.and_then(|start| serde_json::from_slice(&[&json[..start], br#""}"#].concat()).ok());
    let (true, Some(start), Some(Event::Text { item, mut offset, .. })) = (is_text, start, head) else {
        while read_more(&mut json)? {}
        return give_whole(&json, is_text, give);
    };
    json.drain(..start);
    loop {
        let (text, length) = decode_start(&json).ok_or_else(|| ReinsError::internal("A text event is malformed"))?;
        json.drain(..length);
        if !text.is_empty() && give(StoredBody::Text { item, offset, text: &text })?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        offset = offset.saturating_add(text_units(&text));
        if !read_more(&mut json)? {
            return Ok(ControlFlow::Continue(()));
        }
    }
}

/// The longest start of a JSON string's inside that ends between characters, and its length in bytes.
fn decode_start(inside: &[u8]) -> Option<(String, usize)> {
    /// An escaped surrogate pair.
    const LONGEST_CHARACTER: usize = 12;
    (inside.len().saturating_sub(LONGEST_CHARACTER)..=inside.len()).rev().find_map(|length| {
        serde_json::from_slice(&[b"\"", &inside[..length], b"\""].concat()).ok().map(|text| (text, length))
    })
}
