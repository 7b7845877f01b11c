//! Counts a log's bytes by kind as it grows, so that the sizes of all sessions can be told without reading any.

use reins_protocol::{Blob, Event, Image, ItemKind};
use rusqlite::Connection;

use crate::sessions::SessionKey;

#[derive(Default)]
pub struct Tally {
    messages: i64,
    tools: i64,
}

impl Tally {
    /// With no event, it is of a kind that this build does not know.
    pub fn count(
        &mut self,
        db: &Connection,
        session: SessionKey,
        event: Option<&Event>,
        body: &str,
    ) -> rusqlite::Result<()> {
        let is_tool = match event {
            Some(Event::Item { item }) => matches!(item.kind, ItemKind::Tool { .. }),
            Some(Event::RequestOpened { .. }) => true,
            // Far cheaper than parsing the item, and exact: a quotation mark inside a string is escaped.
            Some(Event::Text { item, .. }) => db
                .prepare_cached(
                    r#"SELECT 1 FROM items WHERE session = ? AND id = ? AND instr(body, '"kind":{"type":"tool"')"#,
                )?
                .exists((session, item))?,
            _ => false,
        };
        self.count_as(is_tool, body);
        Ok(())
    }

    pub fn count_as(&mut self, is_tool: bool, body: &str) {
        *if is_tool { &mut self.tools } else { &mut self.messages } += body.len() as i64;
    }

    pub fn add_to(self, db: &Connection, session: SessionKey) -> rusqlite::Result<()> {
        let sql = "UPDATE sessions SET message_bytes = message_bytes + ?, tool_bytes = tool_bytes + ? WHERE key = ?";
        db.prepare_cached(sql)?.execute((self.messages, self.tools, session)).map(drop)
    }
}

/// What one of an event's blobs is, for the `kind` of `blob_uses`.
pub fn blob_kind(event: &Event, blob: &Blob) -> &'static str {
    let holds = |images: &[Image]| images.iter().any(|image| image.blob.id == blob.id);
    let is_image = match event {
        Event::Queue { queue } => queue.prompts.iter().any(|queued| holds(&queued.prompt.images)),
        Event::Item { item } => match &item.kind {
            ItemKind::Prompt { images, .. } => holds(images),
            ItemKind::Screenshot { .. } => true,
            _ => return "tool",
        },
        _ => return "tool",
    };
    if is_image { "image" } else { "message" }
}
