//! A session as spans on a time axis.
//!
//! The [`Tracer`] turns events into narrow records, in the log's transaction. They hold no words and are packed into
//! `pages`, so a query can afford to look at each one in its range. Only those that it returns are given `words`.

mod axis;
mod detail;
mod filter;
mod holders;
mod moment;
mod pages;
mod records;
mod state;
mod summary;
mod team;
mod tile;
mod tracer;
mod words;

use reins_protocol::{
    ActiveTime, Lane, LaneExtent, Moment, Result, Seq, SessionId, Span, SpanCursor, SpanDetail, SpanFilter, SpanId,
    Tile, TileRange, Trajectory, TrajectorySummary, TurnNumber,
};

use self::filter::Filter;
use self::pages::{Scan, Tracks};
use self::records::{Reading, SpanRecord};
pub use self::tracer::Tracer;
use crate::Store;
use crate::error::Fallible;
use crate::sessions::{Found, find};

const MAX_LISTED: u32 = 1000;

impl Store {
    /// `since` is the `seq` of an earlier answer, whose tiles the caller still holds.
    pub async fn trajectory(&self, session: &SessionId, since: Option<Seq>) -> Result<Trajectory> {
        let id = session.clone();
        self.read(move |db| {
            let Found { key, head, session } = find(db, &id)?;
            let tracks = Tracks { db, key };
            let state = tracks.state()?;
            Ok(Trajectory {
                seq: head,
                end: state.now,
                clock: if state.breaks == 0 { session.created_at } else { state.clock },
                live: state.turn.is_some(),
                spans: state.spans,
                turns: session.turns,
                lanes: Lane::ALL.into_iter().zip(state.rows).map(|(lane, rows)| LaneExtent { lane, rows }).collect(),
                usage: tracks.latest::<Reading>(ActiveTime::MAX)?.unwrap_or_default().total.usage(),
                most_context: state.most_context,
                changed_from: match since {
                    Some(since) if since == head => None,
                    Some(since) if since < head => Some(tracks.unchanged_until::<SpanRecord>(since)?),
                    _ => Some(0),
                },
            })
        })
        .await
    }

    pub async fn trajectory_tile(&self, session: &SessionId, range: TileRange, filter: SpanFilter) -> Result<Tile> {
        self.read_tracks(session, move |tracks| tile::tile(tracks, range, &Filter::new(tracks, filter)?)).await
    }

    /// Up to 1,000 spans, in the cursor's direction.
    pub async fn trajectory_spans(
        &self,
        session: &SessionId,
        filter: SpanFilter,
        cursor: SpanCursor,
        limit: u32,
    ) -> Result<Vec<Span>> {
        let (scan, earliest) = match cursor {
            SpanCursor::After { span } => (Scan { ids: span.saturating_add(1)..=SpanId::MAX, ..Scan::ALL }, 0),
            SpanCursor::Before { span } => (Scan { ids: 1..=span.saturating_sub(1), backwards: true, ..Scan::ALL }, 0),
            SpanCursor::From { at } => (Scan::during(at..=ActiveTime::MAX), at),
            SpanCursor::Until { at } => (Scan { backwards: true, ..Scan::during(0..=at) }, 0),
        };
        let limit = limit.min(MAX_LISTED) as usize;
        self.read_tracks(session, move |tracks| {
            let (filter, mut found) = (Filter::new(tracks, filter)?, Vec::new());
            tracks.scan(scan, |id, span: &SpanRecord| {
                if found.len() < limit && span.start >= earliest && filter.passes(span) {
                    found.push((id, *span));
                }
                found.len() < limit
            })?;
            tracks.spans(found)
        })
        .await
    }

    /// How many spans pass the filter, of all or of those before one.
    pub async fn trajectory_count(
        &self,
        session: &SessionId,
        filter: SpanFilter,
        before: Option<SpanId>,
    ) -> Result<u32> {
        let scan = Scan { ids: 1..=before.map_or(SpanId::MAX, |span| span.saturating_sub(1)), ..Scan::ALL };
        self.read_tracks(session, move |tracks| {
            let (filter, mut count) = (Filter::new(tracks, filter)?, 0);
            tracks.scan(scan, |_, span: &SpanRecord| {
                count += u32::from(filter.passes(span));
                true
            })?;
            Ok(count)
        })
        .await
    }

    pub async fn trajectory_span(&self, session: &SessionId, span: SpanId) -> Result<SpanDetail> {
        self.read_tracks(session, move |tracks| detail::detail(tracks, span)).await
    }

    /// Of the whole session, or only of a turn, a stretch of the axis, or both.
    pub async fn trajectory_summary(
        &self,
        session: &SessionId,
        turn: Option<TurnNumber>,
        from: Option<ActiveTime>,
        to: Option<ActiveTime>,
    ) -> Result<TrajectorySummary> {
        self.read_tracks(session, move |tracks| summary::summary(tracks, turn, from, to)).await
    }

    /// What ran at this time, and up to 50 `recent` spans that had ended.
    pub async fn trajectory_moment(&self, session: &SessionId, at: ActiveTime, recent: u32) -> Result<Moment> {
        self.read_tracks(session, move |tracks| moment::moment(tracks, at, recent)).await
    }

    async fn read_tracks<T: Send + 'static>(
        &self,
        session: &SessionId,
        query: impl FnOnce(Tracks) -> Fallible<T> + Send + 'static,
    ) -> Result<T> {
        let session = session.clone();
        self.read(move |db| query(Tracks { db, key: find(db, &session)?.key })).await
    }
}
