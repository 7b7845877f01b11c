//! What was said and run in one turn, for distilling. It is read through indexes and has limits, so the cost does not
//! grow with the session.

use reins_protocol::{HarnessId, Item, ItemView, Result, SessionId, Turn, TurnNumber, TurnStatus};
use rusqlite::{Connection, params};

use crate::error::Fallible;
use crate::sessions::{SessionKey, find};
use crate::timeline::{ITEM_COLUMNS, item_view};
use crate::{Store, json};

const MAX_STEERS: u32 = 20;
const MAX_COMMANDS: u32 = 200;

pub struct Doings {
    pub harness: HarnessId,
    /// In order: the prompts, the commands, the edits among those (with no text), and the last reply.
    pub items: Vec<ItemView>,
}

impl Store {
    /// None for a turn that still runs or is undone, and for a session that is deleted.
    pub async fn doings(&self, id: &SessionId, number: TurnNumber) -> Result<Option<Doings>> {
        let id = id.clone();
        self.read(move |db| {
            let found = find(db, &id)?;
            let sql = "SELECT body FROM turns WHERE session = ? AND number = ? AND NOT undone";
            let turn: Option<Turn> = json::one(db, sql, (found.key, number))?;
            let counts = |turn: &Turn| turn.status != TurnStatus::Running && found.session.deleted_at.is_none();
            let Some(turn) = turn.filter(counts) else { return Ok(None) };

            let mut items = latest(db, found.key, number, "command", MAX_COMMANDS)?;
            if let [last, .., first] = items.as_slice() {
                let sql = "SELECT body FROM items WHERE session = ? AND id BETWEEN ? AND ?
                           AND +role IS NULL AND body ->> '$.kind.call.action' = 'edit' LIMIT 500";
                let edits: Vec<Item> = json::all(db, sql, (found.key, first.item.id, last.item.id))?;
                items.extend(edits.into_iter().map(|item| ItemView { item, text: String::new() }));
            }
            for (role, limit) in [("prompt", 1), ("steer", MAX_STEERS), ("reply", 1)] {
                items.extend(latest(db, found.key, number, role, limit)?);
            }
            items.sort_by_key(|view| view.item.id);
            Ok(Some(Doings { harness: turn.harness, items }))
        })
        .await
    }
}

/// Newest first.
fn latest(db: &Connection, key: SessionKey, turn: TurnNumber, role: &str, limit: u32) -> Fallible<Vec<ItemView>> {
    let sql = format!(
        "SELECT {ITEM_COLUMNS} FROM items INDEXED BY items_prose
         WHERE session = ? AND role = ? AND turn = ? AND NOT retracted ORDER BY id DESC LIMIT ?"
    );
    let mut query = db.prepare_cached(&sql)?;
    let mut rows = query.query(params![key, role, turn, limit])?;
    let mut items = Vec::new();
    while let Some(row) = rows.next()? {
        items.push(item_view(db, row)?);
    }
    Ok(items)
}
