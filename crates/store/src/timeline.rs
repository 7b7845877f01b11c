//! Reading a session as items and turns. The cost depends on what is asked for, not on the session's length.

use reins_protocol::{
    Event, ItemId, ItemView, OutlineEntry, Prompt, Result, SessionId, SessionPage, Turn, TurnNumber, TurnText, title_of,
};
use rusqlite::{Connection, Params, Row, params};

use crate::Store;
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::log::known_event;
use crate::sessions::{Found, SessionKey, find, open_requests, queue};

const MAX_PAGE_ITEMS: u32 = 1000;
/// A page stops early once it holds this much text.
const PAGE_BUDGET_BYTES: usize = 2 << 20;

/// What [`item_view`] reads.
pub const ITEM_COLUMNS: &str = "items.session, items.id, items.text_from, items.body";
/// SQL that holds for an item whose turn is still in the conversation.
pub const NOT_UNDONE: &str =
    "NOT EXISTS (SELECT 1 FROM turns WHERE turns.session = items.session AND number = items.turn AND undone)";

impl Store {
    /// Up to `limit` items, ending just before the item `before`, or at the end.
    pub async fn page(&self, id: &SessionId, before: Option<ItemId>, limit: u32) -> Result<SessionPage> {
        self.read_page(id, "id < ? ORDER BY id DESC", before.unwrap_or(ItemId::MAX), limit).await
    }

    /// Up to `limit` items, from the item `first` on.
    pub async fn page_from(&self, id: &SessionId, first: ItemId, limit: u32) -> Result<SessionPage> {
        self.read_page(id, "id >= ? ORDER BY id", first, limit).await
    }

    async fn read_page(&self, id: &SessionId, range: &'static str, edge: ItemId, limit: u32) -> Result<SessionPage> {
        let id = id.clone();
        self.read(move |db| {
            let Found { key, head, session } = find(db, &id)?;
            let sql =
                format!("SELECT {ITEM_COLUMNS} FROM items WHERE session = ? AND NOT retracted AND {range} LIMIT ?");
            let mut items = views(db, &sql, params![key, edge, limit.min(MAX_PAGE_ITEMS)])?;
            items.sort_by_key(|view| view.item.id);

            let any = |side: &str, id: ItemId| {
                let sql = format!("SELECT 1 FROM items WHERE session = ? AND NOT retracted AND id {side} ?");
                db.prepare_cached(&sql)?.exists(params![key, id])
            };
            let more = any("<", items.first().map_or(edge, |view| view.item.id))?;
            let later = any(">", items.last().map_or(edge.saturating_sub(1), |view| view.item.id))?;
            let first_turn = items.first().map_or(session.turns, |view| view.item.turn);
            // The newest turn may have no item yet.
            let last_turn = items.last().filter(|_| later).map_or(session.turns, |view| view.item.turn);
            let turns = turns(db, key, first_turn, last_turn)?;
            Ok(SessionPage {
                session,
                seq: head,
                items,
                more,
                later,
                turns,
                requests: open_requests(db, key)?,
                queue: queue(db, key)?,
            })
        })
        .await
    }

    /// The turns from `first` to `last`, undone ones too.
    pub async fn turns(&self, id: &SessionId, first: TurnNumber, last: TurnNumber) -> Result<Vec<Turn>> {
        let id = id.clone();
        self.read(move |db| Ok(turns(db, find(db, &id)?.key, first, last)?)).await
    }

    /// The turns from `first` to `last` that are not undone, each with its prompt and final message.
    pub async fn turn_texts(&self, id: &SessionId, first: TurnNumber, last: TurnNumber) -> Result<Vec<TurnText>> {
        let id = id.clone();
        self.read(move |db| {
            let key = find(db, &id)?.key;
            let sql = format!(
                "SELECT {ITEM_COLUMNS} FROM items INDEXED BY items_prose
                 WHERE session = ? AND role = ? AND turn = ? ORDER BY id DESC LIMIT 1"
            );
            let text_of = |turn: TurnNumber, role: &str| -> Fallible<String> {
                Ok(views(db, &sql, params![key, role, turn])?.pop().map(|view| view.text).unwrap_or_default())
            };
            let with_text = |turn: Turn| {
                Ok(TurnText { prompt: text_of(turn.number, "prompt")?, text: text_of(turn.number, "reply")?, turn })
            };
            turns(db, key, first, last)?.into_iter().filter(|turn| !turn.undone.conversation).map(with_text).collect()
        })
        .await
    }

    /// The session's latest prompts, oldest first.
    pub async fn outline(&self, id: &SessionId, limit: u32) -> Result<Vec<OutlineEntry>> {
        let id = id.clone();
        self.read(move |db| {
            let mut query = db.prepare_cached(&format!(
                "SELECT {ITEM_COLUMNS} FROM items INDEXED BY items_prose
                 WHERE session = ? AND role = 'prompt' AND {NOT_UNDONE} ORDER BY turn DESC LIMIT ?"
            ))?;
            let entry = |row: &Row| -> Fallible<_> {
                let ItemView { item, text } = item_view(db, row)?;
                Ok(OutlineEntry { item: item.id, turn: item.turn, title: title_of(&text) })
            };
            let rows = query.query_and_then(params![find(db, &id)?.key, limit.min(MAX_PAGE_ITEMS)], entry)?;
            let mut entries = rows.collect::<Fallible<Vec<_>>>()?;
            entries.reverse();
            Ok(entries)
        })
        .await
    }

    /// The prompts sent in a project, or anywhere, without repeats: those of `first` come first, then the newest.
    pub async fn prompt_history(
        &self,
        cwd: Option<String>,
        first: Option<SessionId>,
        limit: u32,
    ) -> Result<Vec<Prompt>> {
        let limit = limit.min(MAX_PAGE_ITEMS);
        let recent = self.sessions(reins_protocol::Shelf::Current, cwd, None, limit).await?;
        self.read(move |db| {
            let sql = format!(
                "SELECT {ITEM_COLUMNS} FROM items INDEXED BY items_prose
                 WHERE session = ? AND role = 'prompt' ORDER BY turn DESC LIMIT ?"
            );
            let mut prompts = Vec::new();
            for id in first.into_iter().chain(recent.into_iter().map(|session| session.id)) {
                let room = limit - prompts.len() as u32;
                for prompt in
                    views(db, &sql, params![find(db, &id)?.key, room])?.into_iter().filter_map(Prompt::from_item)
                {
                    if prompt.delivery().is_none() && !prompts.contains(&prompt) {
                        prompts.push(prompt);
                    }
                }
            }
            Ok(prompts)
        })
        .await
    }
}

fn turns(db: &Connection, key: SessionKey, first: TurnNumber, last: TurnNumber) -> rusqlite::Result<Vec<Turn>> {
    let sql = "SELECT body FROM turns WHERE session = ? AND number BETWEEN ? AND ? ORDER BY number";
    json::all(db, sql, params![key, first, last])
}

fn views(db: &Connection, sql: &str, params: impl Params) -> Fallible<Vec<ItemView>> {
    let mut query = db.prepare_cached(sql)?;
    let mut rows = query.query(params)?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    while bytes <= PAGE_BUDGET_BYTES
        && let Some(row) = rows.next()?
    {
        let view = item_view(db, row)?;
        bytes += view.text.len();
        items.push(view);
    }
    Ok(items)
}

/// Reads a row that begins with [`ITEM_COLUMNS`]. A stored text event either starts the text afresh, which moves
/// `text_from`, or adds to its end.
pub fn item_view(db: &Connection, row: &Row) -> Fallible<ItemView> {
    let mut query = db.prepare_cached(
        "SELECT version, body FROM events INDEXED BY events_text
         WHERE session = ? AND text_of = ? AND seq >= ? ORDER BY seq",
    )?;
    let place: [i64; 3] = [row.get(0)?, row.get(1)?, row.get(2)?];
    let mut whole = String::new();
    for event in query.query_map(place, known_event)? {
        if let Some(Event::Text { text, .. }) = event? {
            whole.push_str(&text);
        }
    }
    Ok(ItemView { item: row.get::<_, Json<_>>(3)?.0, text: whole })
}
