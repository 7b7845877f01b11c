//! Gives the few records that are shown their words, from the other projections and the log.

use std::collections::HashMap;

use reins_protocol::{
    Event, HarnessId, Item, ItemId, ItemKind, ItemView, Request, RequestKind, Seq, Span, SpanId, SpanKind, Turn,
    TurnNumber, title_of,
};
use rusqlite::params;

use super::pages::Tracks;
use super::records::SpanRecord;
use crate::error::Fallible;
use crate::json::{self, Json};
use crate::log::known_event;
use crate::timeline::{ITEM_COLUMNS, item_view};
use crate::tokens::without_escapes;

/// Enough of a text for its first line.
const LABEL_BYTES: usize = 320;

impl SpanRecord {
    /// The item whose text is this span's. Latencies and requests only point to one.
    pub fn own_item(&self) -> Option<ItemId> {
        let points = matches!(self.kind, SpanKind::Latency | SpanKind::Approval | SpanKind::Question);
        Some(self.item).filter(|item| *item != 0 && !points)
    }
}

impl Tracks<'_> {
    pub fn spans(self, records: impl IntoIterator<Item = (SpanId, SpanRecord)>) -> Fallible<Vec<Span>> {
        let mut harnesses = HashMap::new();
        let mut spans = Vec::new();
        for (id, record) in records {
            let harness = match harnesses.get(&record.turn) {
                Some(known) => Option::clone(known),
                None => self.turn(record.turn)?.map(|turn| turn.harness),
            };
            harnesses.entry(record.turn).or_insert_with(|| harness.clone());
            spans.push(self.span(id, &record, harness)?);
        }
        Ok(spans)
    }

    pub fn span(self, id: SpanId, record: &SpanRecord, harness: Option<HarnessId>) -> Fallible<Span> {
        let some = |id: u32| (id != 0).then_some(id);
        Ok(Span {
            id,
            kind: record.kind,
            lane: record.lane(),
            row: record.row,
            parent: some(record.parent),
            status: record.status,
            mark: record.mark().map(|(mark, _)| mark),
            turn: record.turn,
            harness,
            item: some(record.item),
            start: record.start,
            end: record.end,
            waited: record.waited,
            background: record.background,
            started_at: record.skew.saturating_add(record.start),
            tool: some(record.tool).map(|tool| self.name(tool)).transpose()?.flatten(),
            action: some(record.tool).map(|_| record.action),
            label: title_of(&without_escapes(self.label(record)?)),
        })
    }

    pub fn turn(self, number: TurnNumber) -> Fallible<Option<Turn>> {
        Ok(json::one(self.db, "SELECT body FROM turns WHERE session = ? AND number = ?", params![self.key, number])?)
    }

    pub fn request(self, record: &SpanRecord) -> Fallible<Option<Request>> {
        if record.request == 0 {
            return Ok(None);
        }
        let sql = "SELECT body FROM requests WHERE session = ? AND id = ?";
        Ok(json::one(self.db, sql, params![self.key, record.request])?)
    }

    pub fn item_view(self, item: ItemId) -> Fallible<Option<ItemView>> {
        let mut query =
            self.db.prepare_cached(&format!("SELECT {ITEM_COLUMNS} FROM items WHERE session = ? AND id = ?"))?;
        let mut rows = query.query(params![self.key, item])?;
        rows.next()?.map(|row| item_view(self.db, row)).transpose()
    }

    /// An item's text from the event `from` on, for as long as `goes_on` accepts the next event's time and the text
    /// so far.
    pub fn text(self, item: ItemId, from: Seq, goes_on: impl Fn(i64, &str) -> bool) -> Fallible<String> {
        let mut query = self.db.prepare_cached(
            "SELECT version, body, at FROM events INDEXED BY events_text
             WHERE session = ? AND text_of = ? AND seq >= ? ORDER BY seq",
        )?;
        let mut rows = query.query(params![self.key, item, from])?;
        let mut whole = String::new();
        while let Some(row) = rows.next()?
            && goes_on(row.get(2)?, &whole)
        {
            match known_event(row)? {
                Some(Event::Text { offset: 0, text, .. }) => whole = text,
                Some(Event::Text { text, .. }) => whole.push_str(&text),
                _ => {}
            }
        }
        Ok(whole)
    }

    fn label(self, record: &SpanRecord) -> Fallible<String> {
        if let Some(request) = self.request(record)? {
            return Ok(match request.kind {
                RequestKind::Approval { call, .. } => call.target,
                RequestKind::Plan { plan } => plan,
                RequestKind::Questions { questions } => {
                    questions.into_iter().next().map(|question| question.text).unwrap_or_default()
                }
            });
        }
        let Some(id) = record.own_item() else { return Ok(String::new()) };
        let mut query = self.db.prepare_cached("SELECT body, text_from FROM items WHERE session = ? AND id = ?")?;
        let mut rows = query.query(params![self.key, id])?;
        let Some(row) = rows.next()? else { return Ok(String::new()) };
        match row.get::<_, Json<Item>>(0)?.0.kind {
            ItemKind::Tool { call } => Ok(call.target),
            ItemKind::Screenshot { image } => Ok(image.name),
            ItemKind::Plan { mut steps } if !steps.is_empty() => Ok(steps.swap_remove(0).text),
            _ => self.text(id, row.get(1)?, |_, so_far| so_far.len() < LABEL_BYTES),
        }
    }
}
