//! What imports have seen of harnesses' own histories, and the writing of many sessions in one transaction.
//!
//! The two tables here hold ids and hashes but no words, and outlast an erased session: that is what keeps it gone.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use reins_protocol::{
    Blob, EVENT_VERSION, Event, HarnessId, Item, ItemId, ItemKind, NoUndo, ReinsError, Result, Session, SessionId,
    Timestamp, Turn, TurnNumber, Usage,
};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use crate::blobs::{blob_of, path_of, write_once};
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::projection::{Projection, new_session};
use crate::search::searchable;
use crate::sessions::{SessionKey, find};
use crate::tally::Tally;
use crate::timeline::{ITEM_COLUMNS, item_view};
use crate::{Durability, Store, blocking, tokens};

/// In KiB. It holds a whole batch, so that no page is written twice.
const BATCH_CACHE: i32 = 16 << 10;

/// What is known of a harness's thread.
pub enum Acquaintance {
    /// Reins started it.
    Own,
    /// Its session is in the bin, or erased.
    Deleted,
    Seen {
        session: Option<SessionId>,
        /// Empty if it was not read to its end.
        stamp: String,
        /// The folder for want of which it was left out.
        gone: Option<String>,
    },
}

/// What of a thread is in its session.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub turns: Vec<LedgerTurn>,
    /// The hashes of the turns whose usage this session counts, even if they have since left the live branch.
    pub counted: Vec<u64>,
    /// The hash of the title that the import gave it.
    pub title: u64,
    /// The turn that was added last, which may have been running.
    pub last: Option<LastTurn>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LedgerTurn(pub u64, pub TurnNumber);

#[derive(Clone, Serialize, Deserialize)]
pub struct LastTurn {
    pub number: TurnNumber,
    pub digest: u64,
    pub usage: Vec<(Option<String>, Usage)>,
}

impl Ledger {
    pub fn hash(text: &str) -> u64 {
        blake3::hash(text.as_bytes()).as_bytes()[..8].iter().fold(0, |hash, byte| (hash << 8) | u64::from(*byte))
    }
}

/// A session that an earlier import made, as it stands.
pub struct Imported {
    pub ledger: Ledger,
    /// The turns that ran in Reins, with their prompts.
    pub own_turns: Vec<(Turn, String)>,
    pub has_undone: bool,
}

/// Some of one thread. It holds whole turns, so a crash between two parts leaves a sound session.
pub struct ImportPart {
    pub harness: HarnessId,
    pub thread: String,
    pub session: Option<SessionId>,
    pub stamp: String,
    pub gone: Option<String>,
    pub ledger: Ledger,
    pub entries: ImportEntries,
}

/// Events with their JSON and their words for the index, made ahead so that the writer has less to do.
#[derive(Default)]
pub struct ImportEntries {
    entries: Vec<Entry>,
    bytes: usize,
}

enum Entry {
    Event { at: Timestamp, event: Event, json: String, is_tool: bool },
    Words(ItemId, String),
    RetractTurn(Timestamp, TurnNumber),
}

impl ImportEntries {
    pub fn push(&mut self, at: Timestamp, event: Event) {
        let is_tool = matches!(&event, Event::Item { item } if matches!(item.kind, ItemKind::Tool { .. }));
        self.push_as(at, event, is_tool);
    }

    /// An item that has ended, with its text.
    pub fn push_item(&mut self, at: Timestamp, item: Item, text: String) {
        let (id, words) = (item.id, tokens::of(&searchable(&item, &text)));
        let is_tool = matches!(item.kind, ItemKind::Tool { .. });
        self.push_as(at, Event::Item { item: Box::new(item) }, is_tool);
        if !text.is_empty() {
            self.push_as(at, Event::Text { item: id, offset: 0, text }, is_tool);
        }
        self.bytes += words.len();
        self.entries.push(Entry::Words(id, words));
    }

    /// Takes back every item that the turn has so far.
    pub fn retract_turn(&mut self, at: Timestamp, turn: TurnNumber) {
        self.entries.push(Entry::RetractTurn(at, turn));
    }

    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn push_as(&mut self, at: Timestamp, mut event: Event, is_tool: bool) {
        // An event has no map and no serializer of its own, so this cannot fail.
        let json = serde_json::to_string(&event).unwrap_or_default();
        // No projection reads it, and the JSON has it.
        if let Event::Text { text, .. } = &mut event {
            *text = String::new();
        }
        self.bytes += json.len() + size_of::<Entry>();
        self.entries.push(Entry::Event { at, event, json, is_tool });
    }
}

impl Store {
    pub async fn acquaintances(&self, harness: HarnessId) -> Result<HashMap<String, Acquaintance>> {
        self.read(move |db| {
            let mut known = HashMap::new();
            let mut own = db.prepare("SELECT thread FROM own_threads WHERE harness = ?")?;
            for thread in own.query_map([harness.as_str()], |row| row.get::<_, String>(0))? {
                known.insert(thread?, Acquaintance::Own);
            }
            let mut query = db.prepare(
                "SELECT thread, made IS NOT NULL, id, stamp, gone FROM imports
                 LEFT JOIN sessions ON key = made AND deleted_at IS NULL WHERE harness = ?",
            )?;
            let mut rows = query.query([harness.as_str()])?;
            while let Some(row) = rows.next()? {
                let (thread, made, session): (String, bool, Option<String>) = (row.get(0)?, row.get(1)?, row.get(2)?);
                let acquaintance = match session.map(SessionId) {
                    None if made => Acquaintance::Deleted,
                    session => Acquaintance::Seen { session, stamp: row.get(3)?, gone: row.get(4)? },
                };
                // An imported session opens its thread as any other does.
                if made || !known.contains_key(&thread) {
                    known.insert(thread, acquaintance);
                }
            }
            Ok(known)
        })
        .await
    }

    /// The hashes of the harness's turns whose usage some imported session counts.
    pub async fn counted_turns(&self, harness: HarnessId) -> Result<HashSet<u64>> {
        let sql = "SELECT ledger -> 'counted' FROM imports WHERE harness = ?";
        self.read(move |db| Ok(json::all::<Vec<u64>>(db, sql, [harness.as_str()])?.into_iter().flatten().collect()))
            .await
    }

    pub async fn imported(&self, harness: HarnessId, thread: String, session: SessionId) -> Result<Imported> {
        self.read(move |db| {
            let sql = "SELECT ledger FROM imports WHERE harness = ? AND thread = ?";
            let ledger = json::one(db, sql, (harness.as_str(), thread))?.unwrap_or_default();
            let key = find(db, &session)?.key;
            let turns: Vec<Turn> = json::all(db, "SELECT body FROM turns WHERE session = ? ORDER BY number", [key])?;
            let has_undone = turns.iter().any(|turn| turn.undone.conversation && turn.handoff.is_none());
            let sql = format!("SELECT {ITEM_COLUMNS} FROM items WHERE session = ? AND role = 'prompt' AND turn = ?");
            let (mut prompts, mut own_turns) = (db.prepare(&sql)?, Vec::new());
            for turn in turns.into_iter().filter(|turn| turn.snapshots.no_undo != Some(NoUndo::Imported)) {
                let prompt = match prompts.query((key, turn.number))?.next()? {
                    Some(row) => item_view(db, row)?.text,
                    None => String::new(),
                };
                own_turns.push((turn, prompt));
            }
            Ok(Imported { ledger, own_turns, has_undone })
        })
        .await
    }

    /// It blocks, and does not wait for the disk: the harness still has these bytes.
    pub fn put_imported_blob(&self, bytes: &[u8]) -> Result<Blob> {
        let blob = blob_of(bytes);
        let written = write_once(&path_of(&self.0.home, &blob.id)?, bytes, Durability::Crash);
        written.map(|()| blob).map_err(|error| ReinsError::io("save a blob", &error))
    }

    /// Saves all of the parts or none. The caller holds the locks of the sessions that exist already.
    pub async fn save_imports(&self, parts: Vec<ImportPart>) -> Result<()> {
        let shared = self.0.clone();
        blocking(move || {
            let began = Instant::now();
            let is_wanted = shared.with(|database| {
                let mut usual = None;
                let saved = database.write(Durability::Crash, |db| {
                    usual = Some(db.pragma_query_value(None, "cache_size", |row| row.get::<_, i32>(0))?);
                    db.pragma_update(None, "cache_size", -BATCH_CACHE)?;
                    save_all(db, parts)?;
                    Ok(db.prepare_cached("SELECT 1 FROM sessions WHERE busy")?.exists([])?)
                });
                if let Some(usual) = usual {
                    crate::lock(&database.writer).pragma_update(None, "cache_size", usual)?;
                }
                saved
            })?;
            // SQLite's lock has no queue, so a turn in another process gets it only while we stay away.
            if is_wanted {
                std::thread::sleep(began.elapsed());
            }
            Ok(())
        })
        .await
    }
}

fn save_all(db: &Connection, parts: Vec<ImportPart>) -> Fallible<()> {
    let mut words = Vec::new();
    for ImportPart { harness, thread, session, stamp, gone, ledger, entries } in parts {
        let key = session.map(|id| save_log(db, &id, entries.entries, &mut words)).transpose()?;
        let row = params![harness.as_str(), thread, key, stamp, gone, Json(ledger)];
        db.prepare_cached("REPLACE INTO imports VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
    }
    // The index writes out a segment whenever rows come out of order or another table is changed in between.
    words.sort_unstable_by_key(|(key, _)| *key);
    let mut insert = db.prepare_cached("INSERT INTO search (rowid, words) VALUES (?, ?)")?;
    for (key, words) in words.into_iter().filter(|(_, words)| !words.is_empty()) {
        insert.execute((key, words))?;
    }
    Ok(())
}

fn save_log(
    db: &Connection,
    id: &SessionId,
    entries: Vec<Entry>,
    words: &mut Vec<(i64, String)>,
) -> Fallible<SessionKey> {
    if let Some(Entry::Event { at, event: Event::Created { cwd, config, .. }, .. }) = entries.first() {
        create(db, &new_session(id.clone(), cwd.clone(), None, config.clone(), *at))?;
    }
    let found = find(db, id)?;
    let (key, mut seq, mut tally) = (found.key, found.head, Tally::default());
    let mut projection = Projection::new(db, found);
    let mut insert =
        db.prepare_cached("INSERT INTO events (session, seq, at, version, text_of, body) VALUES (?, ?, ?, ?, ?, ?)")?;
    let mut add = |projection: &mut Projection, at, event: &Event, json: &str, is_tool| {
        seq += 1;
        let text_of = if let Event::Text { item, .. } = event { Some(*item) } else { None };
        insert.execute(params![key, seq, at, EVENT_VERSION, text_of, json])?;
        tally.count_as(is_tool, json);
        projection.apply(seq, at, event)
    };
    let mut key_of = db.prepare_cached("SELECT key FROM items WHERE session = ? AND id = ?")?;
    for entry in entries {
        match entry {
            Entry::Event { at, event, json, is_tool } => add(&mut projection, at, &event, &json, is_tool)?,
            Entry::Words(item, text) => {
                projection.leave_unindexed(item);
                words.extend(key_of.query_row((key, item), |row| row.get(0)).optional()?.map(|key| (key, text)));
            }
            Entry::RetractTurn(at, turn) => {
                let mut items = db.prepare("SELECT id FROM items WHERE session = ? AND turn = ? AND NOT retracted")?;
                for item in items.query_map((key, turn), |row| row.get(0))?.collect::<Result<Vec<_>, _>>()? {
                    let event = Event::Retracted { item };
                    let json = serde_json::to_string(&event).map_err(ReinsError::internal)?;
                    add(&mut projection, at, &event, &json, false)?;
                }
            }
        }
    }
    tally.add_to(db, key)?;
    projection.save(seq)?;
    Ok(key)
}

fn create(db: &Connection, session: &Session) -> Fallible<()> {
    let Session { id, cwd, created_at, .. } = session;
    db.prepare_cached("INSERT INTO sessions (id, head, cwd, updated_at, body) VALUES (?, 0, ?, ?, ?)")?
        .execute(params![id.as_str(), cwd, created_at, Json(session)])?;
    let sql =
        "INSERT INTO projects (path, used_at) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET used_at = max(used_at, ?2)";
    db.prepare_cached(sql)?.execute((cwd, created_at))?;
    Ok(())
}
