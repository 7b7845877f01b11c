//! Compares a session's projections with what its log gives when it is played into an empty database.
//!
//! A repair then writes only the rows that differ, the right ones first. So it takes short steps, and wherever it is
//! cut off, the session is no worse than before.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use reins_protocol::{ItemId, Seq, SessionConfig, SessionId};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, Row, params_from_iter};
use rusqlite_migration::Migrations;
use serde::de::IgnoredAny;

use super::sizes::title;
use super::tables::Table;
use super::{Upkeep, column};
use crate::error::Fallible;
use crate::log::known_event;
use crate::open::MIGRATIONS;
use crate::projection::{Projection, new_session};
use crate::search::{index_item, index_title};
use crate::sessions::{Found, SessionKey};
use crate::tally::Tally;
use crate::timeline::{ITEM_COLUMNS, item_view};

type Rows = Vec<Vec<Value>>;

pub struct Replayer {
    /// In a temporary file, since one session can be bigger than memory.
    scratch: Connection,
    tables: Vec<Table>,
}

#[derive(Default)]
pub struct Verdict {
    pub events: u64,
    /// With one, nothing else was compared.
    pub log_fault: Option<String>,
    /// Those whose rows are wrong.
    pub tables: Vec<String>,
    pub repaired: bool,
    /// How many items and titles the search index has wrong.
    pub unindexed: usize,
}

impl Replayer {
    pub fn new() -> Fallible<Self> {
        let mut scratch = Connection::open("")?;
        scratch.set_prepared_statement_cache_capacity(96);
        Migrations::from_slice(MIGRATIONS).to_latest(&mut scratch).map_err(reins_protocol::ReinsError::internal)?;
        let mut tables = Table::all(&scratch)?;
        tables.retain(|table| table.name != "events");
        tables.push(Table::sessions(&scratch)?);
        Ok(Self { scratch, tables })
    }

    pub(super) fn check(&mut self, upkeep: &Upkeep, session: SessionKey, repair: bool) -> Fallible<Verdict> {
        // It is rolled back, which empties the database for the next session.
        let scratch = self.scratch.transaction()?;
        let mut verdict = Verdict::default();
        let wrong = upkeep.read(|live| {
            let Some(id) =
                column(live, "SELECT id FROM sessions WHERE key = ? AND deleted_at IS NOT 0", [session])?.pop()
            else {
                return Ok(Vec::new());
            };
            match replay(live, &scratch, session, SessionId(id))? {
                (head, None) => verdict.events = head.into(),
                (_, Some(fault)) => {
                    verdict.log_fault = Some(fault);
                    return Ok(Vec::new());
                }
            }
            let (indexed, expected) = (token_counts(live, session)?, token_counts(&scratch, session)?);
            verdict.unindexed =
                expected.iter().filter(|(id, count)| indexed.get(id).is_some_and(|has| has != *count)).count();
            let mut wrong = Vec::new();
            for table in &self.tables {
                if fingerprints(live, table, session)? != fingerprints(&scratch, table, session)?
                    && meanings(live, table, session)? != meanings(&scratch, table, session)?
                {
                    wrong.push(table);
                }
            }
            Ok(wrong)
        })?;
        verdict.tables = wrong.iter().map(|table| table.name.clone()).collect();
        verdict.repaired = repair && !wrong.is_empty();
        for table in wrong {
            verdict.repaired = verdict.repaired && upkeep.mend(&scratch, table, session, verdict.events)?;
        }
        Ok(verdict)
    }
}

impl Upkeep {
    /// Says no if the log has grown past `head` meanwhile, as it does while a turn runs.
    fn mend(&self, scratch: &Connection, table: &Table, session: SessionKey, head: u64) -> Fallible<bool> {
        let Table { name, columns, primary_key, .. } = table;
        let places = |columns: &[String]| vec!["?"; columns.len()].join(", ");
        let write = |statements: &[String], mut rows: Rows| -> Fallible<bool> {
            let mut is_current = true;
            self.repeat(|db| {
                let sql = "SELECT max(seq) FROM events WHERE session = ?1
                           AND EXISTS (SELECT 1 FROM sessions WHERE key = ?1 AND deleted_at IS NOT 0)";
                is_current = column::<Option<Seq>>(db, sql, [session])?.pop().flatten().map(u64::from) == Some(head);
                let Some(row) = rows.pop().filter(|_| is_current) else { return Ok(false) };
                for sql in statements {
                    db.prepare_cached(sql)?.execute(params_from_iter(&row))?;
                }
                Ok(true)
            })?;
            Ok(is_current)
        };

        let present = self.read(|live| Ok(fingerprints(live, table, session)?))?;
        let mut lacking = rows_outside(scratch, table, session, &present, columns)?;
        // They are taken from the end, and search lists items in the order in which they were added.
        lacking.reverse();
        let changes: Vec<_> = columns.iter().map(|column| format!("{column} = excluded.{column}")).collect();
        let upsert = format!(
            "INSERT INTO {name} ({}) VALUES ({}) ON CONFLICT DO UPDATE SET {}",
            columns.join(", "),
            places(columns),
            changes.join(", ")
        );
        if !write(&[upsert], lacking)? {
            return Ok(false);
        }

        let expected = fingerprints(scratch, table, session)?;
        let extra = self.read(|live| Ok(rows_outside(live, table, session, &expected, primary_key)?))?;
        let mut deletions =
            vec![format!("DELETE FROM {name} WHERE ({}) = ({})", primary_key.join(", "), places(primary_key))];
        if name == "items" {
            deletions.push("DELETE FROM search WHERE rowid = ?".to_owned());
        }
        write(&deletions, extra)
    }

    /// Puts a session's title and ended items in the search index.
    pub(super) fn index_again(&self, session: SessionKey) -> Fallible<()> {
        let sql = format!(
            "SELECT {ITEM_COLUMNS}, key, retracted FROM items WHERE session = ? AND id > ? AND NOT open ORDER BY id LIMIT 1"
        );
        let mut last: ItemId = 0;
        self.repeat(|db| {
            let mut query = db.prepare_cached(&sql)?;
            let mut rows = query.query((session, last))?;
            let Some(row) = rows.next()? else {
                index_title(db, session, &title(db, session)?)?;
                return Ok(false);
            };
            last = row.get("id")?;
            let view = if row.get("retracted")? { None } else { Some(item_view(db, row)?) };
            index_item(db, row.get("key")?, view.as_ref())?;
            Ok(true)
        })
    }
}

/// Copies a log as far as it is sound, and projects that. Gives the last event's number, and what is wrong after it.
pub fn replay(
    live: &Connection,
    scratch: &Connection,
    key: SessionKey,
    id: SessionId,
) -> Fallible<(Seq, Option<String>)> {
    let sql = "INSERT INTO sessions (key, id, head, cwd, updated_at, body) VALUES (?, ?, 0, '', 0, '')";
    scratch.prepare_cached(sql)?.execute((key, id.as_str()))?;
    // The first event says what it really is.
    let session = new_session(id, String::new(), None, SessionConfig::new("".into()), 0);
    let mut projection = Projection::new(scratch, Found { key, head: 0, session });
    let mut tally = Tally::default();

    let mut query =
        live.prepare_cached("SELECT version, body, seq, at, text_of FROM events WHERE session = ? ORDER BY seq")?;
    let mut insert = scratch
        .prepare_cached("INSERT INTO events (session, version, body, seq, at, text_of) VALUES (?, ?, ?, ?, ?, ?)")?;
    let (mut rows, mut head) = (query.query([key])?, 0);
    let unreadable = |seq: Seq| Some(format!("Event {seq} cannot be read"));
    let fault = loop {
        let row = match rows.next() {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) => break unreadable(head + 1),
            row => row?,
        };
        let Some(row) = row else {
            let claimed = live.query_row("SELECT head FROM sessions WHERE key = ?", [key], |row| row.get(0));
            let claimed: Seq = claimed.unwrap_or(0).max(1);
            break (claimed > head).then(|| missing(head + 1, claimed));
        };
        let (seq, at): (Seq, i64) = (row.get(2)?, row.get(3)?);
        if seq != head + 1 {
            break Some(missing(head + 1, seq.saturating_sub(1)));
        }
        let event = known_event(row)?;
        let is_json = |body: &&str| event.is_some() || serde_json::from_str::<IgnoredAny>(body).is_ok();
        let Some(body) = row.get_ref(1)?.as_str().ok().filter(is_json) else { break unreadable(seq) };
        head = seq;
        insert.execute((key, row.get::<_, u32>(0)?, body, seq, at, row.get::<_, Option<ItemId>>(4)?))?;
        if let Some(event) = &event {
            projection.apply(seq, at, event)?;
        }
        tally.count(scratch, key, event.as_ref(), body)?;
    };
    tally.add_to(scratch, key)?;
    let session = projection.save(head)?;
    scratch.prepare_cached("UPDATE sessions SET cwd = ? WHERE key = ?")?.execute((session.project(), key))?;
    Ok((head, fault))
}

fn missing(first: Seq, last: Seq) -> String {
    if last > first { format!("Events {first} to {last} are missing") } else { format!("Event {first} is missing") }
}

/// The size of each ended item's entry in the search index; the title's is under 0.
fn token_counts(db: &Connection, session: SessionKey) -> rusqlite::Result<HashMap<ItemId, Option<Vec<u8>>>> {
    let mut query = db.prepare_cached(
        "SELECT id, (SELECT sz FROM search_docsize WHERE id = items.key) FROM items WHERE session = ?1 AND NOT open
         UNION ALL SELECT 0, (SELECT sz FROM search_docsize WHERE id = -?1)",
    )?;
    query.query_map([session], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

fn fingerprints(db: &Connection, table: &Table, session: SessionKey) -> rusqlite::Result<HashSet<u64>> {
    let mut query = db.prepare_cached(&table.select(&table.columns))?;
    query.query_map([session], |row| fingerprint(row, table, |bytes| bytes.into()))?.collect()
}

/// The slower fingerprints that tell no empty field from an absent one: an earlier version wrote no field that came later.
fn meanings(db: &Connection, table: &Table, session: SessionKey) -> rusqlite::Result<HashSet<u64>> {
    fn thin(json: &mut serde_json::Value) {
        use serde_json::Value::{Array, Object};
        match json {
            Array(values) => values.iter_mut().for_each(thin),
            Object(fields) => {
                fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
                fields.values_mut().for_each(thin);
            }
            _ => {}
        }
    }
    fn meaning(bytes: &[u8]) -> Cow<'_, [u8]> {
        let Ok(mut json) = serde_json::from_slice(bytes) else { return bytes.into() };
        thin(&mut json);
        json.to_string().into_bytes().into()
    }
    let mut query = db.prepare_cached(&table.select(&table.columns))?;
    query.query_map([session], |row| fingerprint(row, table, meaning))?.collect()
}

/// These columns of the session's rows whose fingerprints are not among `known`.
fn rows_outside(
    db: &Connection,
    table: &Table,
    session: SessionKey,
    known: &HashSet<u64>,
    wanted: &[String],
) -> rusqlite::Result<Rows> {
    let mut query = db.prepare(&table.select(&[&table.columns[..], wanted].concat()))?;
    let (mut rows, mut outside) = (query.query([session])?, Rows::new());
    while let Some(row) = rows.next()? {
        if !known.contains(&fingerprint(row, table, |bytes| bytes.into())?) {
            let values = (0..wanted.len()).map(|index| row.get(table.columns.len() + index));
            outside.push(values.collect::<Result<_, _>>()?);
        }
    }
    Ok(outside)
}

/// Reads a row that begins with the table's columns.
fn fingerprint(row: &Row, table: &Table, read: fn(&[u8]) -> Cow<[u8]>) -> rusqlite::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for index in 0..table.columns.len() {
        let value = row.get_ref(index)?;
        std::mem::discriminant(&value).hash(&mut hasher);
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => number.hash(&mut hasher),
            ValueRef::Real(number) => number.to_bits().hash(&mut hasher),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => read(bytes).hash(&mut hasher),
        }
    }
    Ok(hasher.finish())
}
