//! What each event does to a trajectory. The outcome does not depend on how events are batched.

use reins_protocol::{
    Answer, ClockBreak, Event, Item, ItemKind, ItemStatus, Lane, Notice, Request, RequestKind, Seq, SpanId, SpanKind,
    SpanStatus, Timestamp, ToolAction, TurnNumber, TurnStatus,
};
use rusqlite::Connection;

use super::pages::{Pages, Tracks};
use super::records::{Reading, SpanRecord, Spent};
use super::state::{Open, State};
use crate::error::Fallible;
use crate::sessions::SessionKey;

/// A shorter wait between two outputs is not worth a span. It still counts as the model's time.
const SHORTEST_LATENCY_MS: i64 = 20;
/// Past this many, the oldest running span is taken to have stopped, so that an event's cost stays bounded.
const MAX_OPEN: usize = 256;
const MAX_DEPTH: usize = 16;

pub struct Tracer<'db> {
    tracks: Tracks<'db>,
    pub(super) state: State,
    pub(super) spans: Pages<'db, SpanRecord>,
    readings: Pages<'db, Reading>,
    pub(super) breaks: Pages<'db, ClockBreak>,
    unsaved: bool,
}

impl<'db> Tracer<'db> {
    pub fn load(db: &'db Connection, key: SessionKey) -> Fallible<Self> {
        let tracks = Tracks { db, key };
        let state = tracks.state()?;
        Ok(Self {
            tracks,
            spans: Pages::new(tracks, state.spans),
            readings: Pages::new(tracks, state.readings),
            breaks: Pages::new(tracks, state.breaks),
            state,
            unsaved: false,
        })
    }

    /// For an item's event, returns the item's span.
    pub fn apply(&mut self, seq: Seq, at: Timestamp, event: &Event) -> Fallible<Option<SpanId>> {
        let on_axis = match event {
            Event::Text { .. } => self.text_moves_axis(at),
            Event::TurnStarted { .. } | Event::TurnEnded { .. } | Event::Item { .. } | Event::Retracted { .. } => true,
            Event::RequestOpened { .. } | Event::RequestSettled { .. } => true,
            Event::Used { .. } | Event::Context { .. } => true,
            _ => false,
        };
        if !on_axis {
            return Ok(None);
        }
        if self.spans.is_crowded() || self.readings.is_crowded() {
            self.save()?;
        }
        (self.spans.seq, self.readings.seq, self.breaks.seq, self.unsaved) = (seq, seq, seq, true);
        self.advance(at)?;
        let span = self.trace(event)?;
        self.follow_latency()?;
        Ok(span)
    }

    pub fn save(&mut self) -> Fallible<()> {
        if !std::mem::take(&mut self.unsaved) {
            return Ok(());
        }
        self.spans.save()?;
        self.readings.save()?;
        self.breaks.save()?;
        (self.state.spans, self.state.readings, self.state.breaks) =
            (self.spans.len, self.readings.len, self.breaks.len);
        self.tracks.save_state(&self.state)
    }

    fn trace(&mut self, event: &Event) -> Fallible<Option<SpanId>> {
        match event {
            Event::Item { item } => return self.item(item).map(Some),
            Event::TurnStarted { turn, harness, .. } => {
                self.end_turn(SpanStatus::Stopped)?;
                self.state.harness = self.tracks.add_name(harness.as_str())?;
                self.state.turn = Some(self.add(self.beginning(SpanKind::Turn, *turn))?);
            }
            Event::TurnEnded { status, .. } => self.end_turn(match status {
                TurnStatus::Completed => SpanStatus::Completed,
                TurnStatus::Failed => SpanStatus::Failed,
                TurnStatus::Interrupted => SpanStatus::Interrupted,
                TurnStatus::Cancelled | TurnStatus::Running => SpanStatus::Stopped,
            })?,
            Event::Retracted { item } => {
                if let Some(span) = self.tracks.span_of(*item)?
                    && self.spans.get(span)?.kind != SpanKind::Turn
                {
                    self.close(span, SpanStatus::Retracted)?;
                }
            }
            Event::RequestOpened { request } => self.request(request)?,
            Event::RequestSettled { request, answer } => {
                let asks = |open: &&Open| open.request.as_ref().is_some_and(|(id, _)| id == request);
                if let Some(span) = self.state.open.iter().find(asks).map(|open| open.span) {
                    let status = match answer {
                        None => SpanStatus::Stopped,
                        Some(Answer::Refuse { .. }) => SpanStatus::Refused,
                        Some(_) => SpanStatus::Completed,
                    };
                    self.close(span, status)?;
                }
            }
            Event::Used { turn, model, usage } => {
                let model = model.as_deref().map_or(Ok(0), |model| self.tracks.add_name(model))?;
                let last = self.readings.last()?.unwrap_or_default();
                let (at, harness, total) = (self.state.now, self.state.harness, last.total.plus(Spent::of(usage)));
                self.readings.push(Reading { at, total, turn: *turn, harness, model, ..last })?;
            }
            Event::Context { context } => {
                self.state.most_context = self.state.most_context.max(context.used).max(context.window);
                let last = self.readings.last()?.unwrap_or_default();
                self.readings.push(Reading { at: self.state.now, context: Some(*context), ..last })?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn end_turn(&mut self, status: SpanStatus) -> Fallible<()> {
        let Some(turn) = self.state.turn.take() else { return Ok(()) };
        self.end_latency(if status == SpanStatus::Completed { status } else { SpanStatus::Stopped })?;
        self.close(turn, status)?;
        // What outlasts its turn must not claim the time of later ones.
        for open in &mut self.state.open {
            open.foreground = false;
            if !self.spans.get(open.span)?.background {
                self.spans.edit(open.span)?.background = true;
            }
        }
        Ok(())
    }

    fn item(&mut self, item: &Item) -> Fallible<SpanId> {
        let status = match item.status {
            // A checklist is ticked off as the turn goes, and takes none of its time.
            ItemStatus::Running if matches!(&item.kind, ItemKind::Plan { steps } if !steps.is_empty()) => {
                SpanStatus::Completed
            }
            ItemStatus::Running => SpanStatus::Running,
            ItemStatus::Completed => SpanStatus::Completed,
            ItemStatus::Failed => SpanStatus::Failed,
            ItemStatus::Refused => SpanStatus::Refused,
            ItemStatus::Stopped => SpanStatus::Stopped,
        };
        let span = match self.tracks.span_of(item.id)? {
            Some(span) => self.change_item(span, item)?,
            None => self.add_item(item)?,
        };
        let record = self.spans.get(span)?;
        if status != SpanStatus::Running && record.kind != SpanKind::Turn && record.status != SpanStatus::Retracted {
            self.close(span, status)?;
        }
        Ok(span)
    }

    fn add_item(&mut self, item: &Item) -> Fallible<SpanId> {
        if item.parent.is_none() {
            self.state.last_item = item.id;
        }
        if let (ItemKind::Prompt { steer: false, .. }, Some(turn)) = (&item.kind, self.state.turn)
            && self.spans.get(turn)?.item == 0
        {
            self.spans.edit(turn)?.item = item.id;
            if let Some(latency) = self.state.latency {
                self.spans.edit(latency)?.item = item.id;
            }
            return Ok(turn);
        }
        let mut record = SpanRecord { item: item.id, ..self.beginning(SpanKind::Steer, item.turn) };
        if let Some(parent) = item.parent.map(|parent| self.tracks.span_of(parent)).transpose()?.flatten() {
            (record.parent, record.background) = (parent, self.spans.get(parent)?.background);
        }
        self.describe(&mut record, item)?;
        // Output that comes whole has no length, and still ends the wait for it.
        if record.parent == 0 && record.kind != SpanKind::Steer {
            self.end_latency(SpanStatus::Completed)?;
        }
        let span = self.add(record)?;
        self.keep_open(span, None)?;
        Ok(span)
    }

    /// A harness may say what a call is, or that it has gone to the background, only after it has begun.
    fn change_item(&mut self, span: SpanId, item: &Item) -> Fallible<SpanId> {
        let mut record = self.spans.get(span)?;
        if record.kind == SpanKind::Turn {
            return Ok(span);
        }
        let lane = record.lane();
        self.describe(&mut record, item)?;
        if record.lane() != lane {
            record.row = self.free_row(&record)?;
        }
        *self.spans.edit(span)? = SpanRecord { last_seq: self.spans.seq, ..record };
        if let Some(open) = self.state.open.iter_mut().find(|open| open.span == span) {
            (open.lane, open.row, open.foreground) = (record.lane(), record.row, open.foreground && !record.background);
        }
        Ok(span)
    }

    fn describe(&self, record: &mut SpanRecord, item: &Item) -> Fallible<()> {
        record.kind = match &item.kind {
            ItemKind::Prompt { .. } => SpanKind::Steer,
            ItemKind::Message => SpanKind::Message,
            ItemKind::Reasoning => SpanKind::Reasoning,
            ItemKind::Plan { .. } => SpanKind::Plan,
            ItemKind::Notice { notice: Notice::Compaction } => SpanKind::Compaction,
            ItemKind::Notice { notice: Notice::Retry } => SpanKind::Retry,
            ItemKind::Notice { .. } | ItemKind::Screenshot { .. } => SpanKind::Notice,
            ItemKind::Tool { call } => {
                (record.tool, record.action) = (self.tracks.add_name(&call.name)?, call.action);
                record.background |= call.background;
                if call.action == ToolAction::Subagent { SpanKind::Subagent } else { SpanKind::Tool }
            }
        };
        Ok(())
    }

    fn request(&mut self, request: &Request) -> Fallible<()> {
        let turn = self.state.turn.unwrap_or(self.spans.len);
        let turn = if turn == 0 { 0 } else { self.spans.get(turn)?.turn };
        let asks = matches!(request.kind, RequestKind::Questions { .. });
        let kind = if asks { SpanKind::Question } else { SpanKind::Approval };
        let mut record = SpanRecord { request: request.id, ..self.beginning(kind, turn) };
        if let RequestKind::Approval { call, .. } = &request.kind {
            (record.tool, record.action) = (self.tracks.add_name(&call.name)?, call.action);
        }

        let mut held = Vec::new();
        if let Some(span) = self.held_up_by(request, &record)? {
            let about = self.spans.get(span)?;
            (record.item, record.parent, record.background) = (about.item, about.parent, about.background);
            let mut next = span;
            while next != 0 && held.len() < MAX_DEPTH {
                held.push(next);
                next = self.spans.get(next)?.parent;
            }
        }
        if record.parent == 0 {
            self.end_latency(SpanStatus::Completed)?;
        }
        let span = self.add(record)?;
        self.keep_open(span, Some(held))
    }

    /// Some harnesses do not say which call an approval is for. It is then the newest that runs with that tool.
    fn held_up_by(&mut self, request: &Request, asking: &SpanRecord) -> Fallible<Option<SpanId>> {
        if let Some(item) = request.item {
            return self.tracks.span_of(item);
        }
        for open in self.state.open.iter().rev().filter(|open| open.request.is_none() && asking.tool != 0) {
            if self.spans.get(open.span)?.tool == asking.tool {
                return Ok(Some(open.span));
            }
        }
        Ok(None)
    }

    /// A turn waits for the model whenever it waits for nothing else.
    fn follow_latency(&mut self) -> Fallible<()> {
        let Some(turn) = self.state.turn else { return Ok(()) };
        if self.state.open.iter().any(|open| open.foreground) {
            return self.end_latency(SpanStatus::Completed);
        }
        if self.state.latency.is_none() {
            let turn = self.spans.get(turn)?.turn;
            let record = SpanRecord { item: self.state.last_item, ..self.beginning(SpanKind::Latency, turn) };
            self.state.latency = Some(self.add(record)?);
        }
        Ok(())
    }

    fn end_latency(&mut self, status: SpanStatus) -> Fallible<()> {
        let Some(span) = self.state.latency.take() else { return Ok(()) };
        if span == self.spans.len && self.state.now - self.spans.get(span)?.start < SHORTEST_LATENCY_MS {
            return self.spans.pop();
        }
        self.close(span, status)
    }

    fn beginning(&self, kind: SpanKind, turn: TurnNumber) -> SpanRecord {
        let seq = self.spans.seq;
        SpanRecord {
            kind,
            status: SpanStatus::Running,
            row: 0,
            parent: 0,
            turn,
            item: 0,
            request: 0,
            start: self.state.now,
            end: None,
            waited: 0,
            background: false,
            skew: self.state.clock.saturating_sub(self.state.now),
            tool: 0,
            action: ToolAction::Other,
            first_seq: seq,
            last_seq: seq,
        }
    }

    fn add(&mut self, record: SpanRecord) -> Fallible<SpanId> {
        let row = self.free_row(&record)?;
        self.spans.push(SpanRecord { row, ..record })
    }

    fn free_row(&mut self, record: &SpanRecord) -> Fallible<u32> {
        let lane = record.lane();
        let row = if lane == Lane::Subagents && record.parent != 0 {
            self.spans.get(record.parent)?.row
        } else {
            let taken = |row: &u32| self.state.open.iter().any(|open| open.lane == lane && open.row == *row);
            (0..=MAX_OPEN as u32).find(|row| !taken(row)).unwrap_or_default()
        };
        let rows = &mut self.state.rows[lane as usize];
        *rows = (*rows).max(row + 1);
        Ok(row)
    }

    fn keep_open(&mut self, span: SpanId, held: Option<Vec<SpanId>>) -> Fallible<()> {
        if self.state.open.len() >= MAX_OPEN {
            self.close(self.state.open[0].span, SpanStatus::Stopped)?;
        }
        let record = self.spans.get(span)?;
        let foreground = record.parent == 0 && !record.background && self.state.turn.is_some();
        if self.state.turn.is_none() {
            self.spans.edit(span)?.background = true;
        }
        let request = held.map(|held| (record.request, held));
        self.state.open.push(Open { span, lane: record.lane(), row: record.row, foreground, request });
        Ok(())
    }

    /// A span that has already ended takes the status and keeps its end: a late result does not stretch it.
    fn close(&mut self, span: SpanId, status: SpanStatus) -> Fallible<()> {
        self.state.open.retain(|open| open.span != span);
        let seq = self.spans.seq;
        let record = self.spans.edit(span)?;
        (record.status, record.last_seq) = (status, seq);
        record.end.get_or_insert(self.state.now);
        Ok(())
    }
}
