//! What a harness reads of a session through the bridge. Undone turns and retracted items are never in it.

use reins_protocol::{Chip, ChipSource, HarnessId, Item, ItemId, ItemKind, ItemView, Result, SessionId};
use rusqlite::{Connection, Params, params};

use crate::error::Fallible;
use crate::json::{self, Json};
use crate::sessions::find;
use crate::timeline::{ITEM_COLUMNS, NOT_UNDONE, item_view};
use crate::{Store, tokens};

const MAX_ITEMS: usize = 100;
const BUDGET_BYTES: usize = 2 << 20;

/// Which items to read, and in what order.
#[derive(Clone, Debug, PartialEq)]
pub enum Stretch {
    /// Newest first.
    Before(ItemId),
    From(ItemId),
    Only(ItemId),
    /// Those that hold every word, newest first. The last word may be the start of a longer one.
    Matching(String),
}

impl Store {
    /// The first items of a stretch that are `wanted`, and whether there are more.
    pub async fn stretch(
        &self,
        id: &SessionId,
        stretch: Stretch,
        wanted: impl Fn(&Item) -> bool + Send + 'static,
    ) -> Result<(Vec<ItemView>, bool)> {
        let id = id.clone();
        self.read(move |db| {
            let key = find(db, &id)?.key;
            let sql = |from: &str, rest: &str| {
                format!(
                    "SELECT {ITEM_COLUMNS} FROM {from} WHERE session = ? AND NOT retracted AND {NOT_UNDONE} AND {rest}"
                )
            };
            let (range, edge) = match stretch {
                Stretch::Before(edge) => ("id < ? ORDER BY id DESC", edge),
                Stretch::From(edge) => ("id >= ? ORDER BY id", edge),
                Stretch::Only(edge) => ("id = ?", edge),
                Stretch::Matching(query) => {
                    let Some(words) = tokens::expression(&query) else { return Ok((Vec::new(), false)) };
                    let expression = if tokens::ends_in_word(&query) { format!("{words}*") } else { words };
                    let from = "search CROSS JOIN items ON items.key = search.rowid";
                    let sql = sql(from, "search MATCH ? AND search.rowid > 0 ORDER BY search.rowid DESC");
                    return take(db, &sql, params![key, expression], wanted);
                }
            };
            take(db, &sql("items", range), params![key, edge], wanted)
        })
        .await
    }

    /// The sessions that the user has referenced in this one's prompts, in the order of their first mention.
    pub async fn referenced(&self, id: &SessionId) -> Result<Vec<SessionId>> {
        let mut sessions = Vec::new();
        for chip in self.chips_by_prompt(id, "session").await?.into_iter().flatten() {
            if let ChipSource::Session { session } = chip.source
                && !sessions.contains(&session)
            {
                sessions.push(session);
            }
        }
        Ok(sessions)
    }

    /// The harnesses that the user has named in this session's prompts, in the order of their first mention.
    pub async fn named_harnesses(&self, id: &SessionId) -> Result<Vec<HarnessId>> {
        let mut named = Vec::new();
        for chips in self.chips_by_prompt(id, "harness").await? {
            for harness in reins_protocol::named_harnesses(&chips) {
                if !named.contains(harness) {
                    named.push(harness.clone());
                }
            }
        }
        Ok(named)
    }

    /// The chips of each prompt that has one with this type of source, oldest first.
    async fn chips_by_prompt(&self, id: &SessionId, source: &str) -> Result<Vec<Vec<Chip>>> {
        let (id, mark) = (id.clone(), format!(r#""type":"{source}""#));
        self.read(move |db| {
            let sql = format!(
                "SELECT body FROM items INDEXED BY items_prose
                 WHERE session = ? AND role IN ('prompt', 'steer') AND instr(body, ?) AND NOT retracted AND {NOT_UNDONE}
                 ORDER BY id"
            );
            let items: Vec<Item> = json::all(db, &sql, params![find(db, &id)?.key, mark])?;
            let chips = |item: Item| if let ItemKind::Prompt { chips, .. } = item.kind { chips } else { Vec::new() };
            Ok(items.into_iter().map(chips).collect())
        })
        .await
    }
}

fn take(
    db: &Connection,
    sql: &str,
    params: impl Params,
    wanted: impl Fn(&Item) -> bool,
) -> Fallible<(Vec<ItemView>, bool)> {
    let mut query = db.prepare_cached(sql)?;
    let mut rows = query.query(params)?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    while let Some(row) = rows.next()? {
        if !wanted(&row.get::<_, Json<Item>>(3)?.0) {
            continue;
        }
        if items.len() == MAX_ITEMS || bytes > BUDGET_BYTES {
            return Ok((items, true));
        }
        let view = item_view(db, row)?;
        bytes += view.text.len();
        items.push(view);
    }
    Ok((items, false))
}
