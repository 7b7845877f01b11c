//! A session and its children on one axis. Each has an axis of its own, so their spans meet by the clock.

use reins_protocol::{
    LONGEST_SILENCE_MS, Lane, Result, Session, SessionId, SpanCursor, SpanFilter, SpanId, SpanKind, TeamBar, TeamTrack,
    TeamTrajectory, TileRange, Timestamp, now,
};

use crate::Store;
use crate::sessions::find;

const MAX_CHILDREN: usize = 32;
const MAX_TURNS: u32 = 100;
/// A lane with more than half as many spans gives only its long ones.
const CELLS: u32 = 256;

impl Store {
    /// Each track is named by its session's title.
    pub async fn team_trajectory(&self, lead: &SessionId) -> Result<TeamTrajectory> {
        let id = lead.clone();
        let first = self.read(move |db| Ok(find(db, &id)?.session)).await?;
        let mut children = self.children(vec![lead.clone()]).await?;
        children.retain(|child| child.turns > 0 && child.deleted_at.is_none());
        let left_out = children.len().saturating_sub(MAX_CHILDREN) as u32;
        children.truncate(MAX_CHILDREN);
        children.push(first);
        let (mut tracks, at) = (Vec::new(), now());
        while let Some(session) = children.pop() {
            tracks.push(self.track(session, at).await?);
        }
        let end = leave_out_idle_time(&mut tracks);
        Ok(TeamTrajectory { end, tracks, left_out })
    }

    /// Its bars are placed by the clock.
    async fn track(&self, session: Session, at: Timestamp) -> Result<TeamTrack> {
        let extent = self.trajectory(&session.id, None).await?;
        let silence = if extent.live { at.saturating_sub(extent.clock) } else { 0 };
        let end = extent.end + silence.clamp(0, LONGEST_SILENCE_MS);
        let turns = SpanFilter { kinds: vec![SpanKind::Turn], ..SpanFilter::default() };
        let latest = SpanCursor::Before { span: SpanId::MAX };
        let mut spans = self.trajectory_spans(&session.id, turns, latest, MAX_TURNS).await?;
        spans.reverse();
        if let Some(from) = spans.first().map(|turn| turn.start) {
            let lanes = vec![Lane::Model, Lane::Tools, Lane::Waiting, Lane::Subagents];
            let range = TileRange { from, to: end.max(from) + 1, cells: CELLS };
            let tile = self.trajectory_tile(&session.id, range, SpanFilter { lanes, ..SpanFilter::default() }).await?;
            // What outlasts its turn would hold the axis open.
            spans.extend(tile.spans.into_iter().filter(|span| span.parent.is_none() && !span.background));
        }
        let bars = spans.into_iter().map(|span| {
            let length = (span.end.unwrap_or(end) - span.start).max(0);
            TeamBar { from: span.started_at, to: span.started_at.saturating_add(length), span }
        });
        Ok(TeamTrack {
            session: session.id,
            name: session.title,
            harness: session.config.harness,
            bars: bars.collect(),
        })
    }
}

/// Moves every bar from the clock to an axis that runs only while some bar does, and gives that axis's length.
fn leave_out_idle_time(tracks: &mut [TeamTrack]) -> i64 {
    let mut bars: Vec<_> = tracks.iter_mut().flat_map(|track| &mut track.bars).collect();
    bars.sort_unstable_by_key(|bar| bar.from);
    let (mut busy_until, mut idle) = (0, 0);
    for bar in bars {
        idle += (bar.from - busy_until).max(0);
        busy_until = busy_until.max(bar.to);
        (bar.from, bar.to) = (bar.from - idle, bar.to - idle);
    }
    busy_until - idle
}

#[cfg(test)]
mod tests {
    use reins_protocol::{Span, SpanStatus};

    use super::*;

    fn track(times: &[(i64, i64)]) -> TeamTrack {
        let span = Span {
            id: 1,
            kind: SpanKind::Turn,
            lane: Lane::Prompts,
            row: 0,
            parent: None,
            status: SpanStatus::Completed,
            mark: None,
            turn: 1,
            harness: None,
            item: None,
            start: 0,
            end: None,
            waited: 0,
            background: false,
            started_at: 0,
            tool: None,
            action: None,
            label: String::new(),
        };
        let bars = times.iter().map(|&(from, to)| TeamBar { from, to, span: span.clone() }).collect();
        TeamTrack { session: SessionId(String::new()), name: String::new(), harness: "a".into(), bars }
    }

    #[test]
    fn work_that_overlaps_stays_aligned_and_time_in_which_nobody_works_is_left_out() {
        let mut tracks = [track(&[(1000, 1010), (9000, 9005)]), track(&[(1005, 1050)]), track(&[(1020, 1030)])];
        assert_eq!(leave_out_idle_time(&mut tracks), 55);
        let placed = tracks.map(|track| track.bars.iter().map(|bar| (bar.from, bar.to)).collect::<Vec<_>>());
        assert_eq!(placed, [vec![(0, 10), (50, 55)], vec![(5, 50)], vec![(20, 30)]]);
        assert_eq!(leave_out_idle_time(&mut [track(&[])]), 0);
    }
}
