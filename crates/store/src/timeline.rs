//! Reading a session as items and turns. The cost depends on what is asked for, not on the session's length.

use reins_protocol::{Event, ItemId, ItemView, Result, Seq, SessionId, SessionPage, Turn, TurnNumber, TurnText};
use rusqlite::{Connection, OptionalExtension, params};

use crate::Store;
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::log::known_event;
use crate::sessions::{Found, SessionKey, find, open_requests};

const MAX_PAGE_ITEMS: u32 = 1000;
/// A page stops early once it holds this much text.
const PAGE_BUDGET_BYTES: usize = 2 << 20;

impl Store {
    /// Up to `limit` items, ending just before the item `before`, or at the end.
    pub async fn page(&self, id: &SessionId, before: Option<ItemId>, limit: u32) -> Result<SessionPage> {
        let id = id.clone();
        self.read(move |db| {
            let Found { key, head, session } = find(db, &id)?;
            let (items, more) = items_before(db, key, before.unwrap_or(ItemId::MAX), limit.min(MAX_PAGE_ITEMS))?;
            let turns_of_items = || items.iter().map(|view| view.item.turn);
            let first = turns_of_items().min().unwrap_or(session.turns);
            // The newest turn may have no item yet.
            let last = turns_of_items().max().filter(|_| before.is_some()).unwrap_or(session.turns);
            let turns = turns(db, key, first, last)?;
            Ok(SessionPage { session, seq: head, items, more, turns, requests: open_requests(db, key)? })
        })
        .await
    }

    /// The turns from `first` to `last`, each with its prompt and final message.
    pub async fn turn_texts(&self, id: &SessionId, first: TurnNumber, last: TurnNumber) -> Result<Vec<TurnText>> {
        let id = id.clone();
        self.read(move |db| {
            let key = find(db, &id)?.key;
            let mut latest = db.prepare_cached(
                "SELECT id, text_from FROM items INDEXED BY items_prose
                 WHERE session = ? AND turn = ? AND role = ? ORDER BY id DESC LIMIT 1",
            )?;
            let mut text_of = |turn: TurnNumber, role: &str| -> Fallible<String> {
                let found = latest.query_row(params![key, turn, role], |row| row.try_into()).optional()?;
                found.map_or(Ok(String::new()), |(item, from)| item_text(db, key, item, from))
            };
            let with_text = |turn: Turn| {
                Ok(TurnText { prompt: text_of(turn.number, "prompt")?, text: text_of(turn.number, "reply")?, turn })
            };
            turns(db, key, first, last)?.into_iter().map(with_text).collect()
        })
        .await
    }
}

fn turns(db: &Connection, key: SessionKey, first: TurnNumber, last: TurnNumber) -> rusqlite::Result<Vec<Turn>> {
    let sql = "SELECT body FROM turns WHERE session = ? AND number BETWEEN ? AND ? ORDER BY number";
    json::all(db, sql, params![key, first, last])
}

fn items_before(db: &Connection, key: SessionKey, before: ItemId, limit: u32) -> Fallible<(Vec<ItemView>, bool)> {
    let mut query = db.prepare_cached(
        "SELECT id, text_from, body FROM items WHERE session = ? AND id < ? AND NOT retracted ORDER BY id DESC",
    )?;
    let mut rows = query.query(params![key, before])?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    let more = loop {
        let Some(row) = rows.next()? else { break false };
        if items.len() == limit as usize || bytes > PAGE_BUDGET_BYTES {
            break true;
        }
        let text = item_text(db, key, row.get(0)?, row.get(1)?)?;
        bytes += text.len();
        items.push(ItemView { item: row.get::<_, Json<_>>(2)?.0, text });
    };
    items.reverse();
    Ok((items, more))
}

/// A stored text event either starts the text afresh, which moves `from`, or adds to its end.
fn item_text(db: &Connection, key: SessionKey, item: ItemId, from: Seq) -> Fallible<String> {
    let mut query = db.prepare_cached(
        "SELECT version, body FROM events INDEXED BY events_text
         WHERE session = ? AND text_of = ? AND seq >= ? ORDER BY seq",
    )?;
    let mut whole = String::new();
    for event in query.query_map(params![key, item, from], known_event)? {
        if let Some(Event::Text { text, .. }) = event? {
            whole.push_str(&text);
        }
    }
    Ok(whole)
}
