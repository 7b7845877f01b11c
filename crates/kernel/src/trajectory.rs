//! Commands that read a session's trajectory. Any process answers them from the store.

use reins_protocol::*;

use crate::Kernel;

impl Kernel {
    pub async fn trajectory_get(&self, session: SessionId, since: Option<Seq>) -> Result<Trajectory> {
        self.store_of(&session).trajectory(&session, since).await
    }

    pub async fn trajectory_team(&self, session: SessionId) -> Result<TeamTrajectory> {
        let mut trajectory = self.store_of(&session).team_trajectory(&session).await?;
        for member in self.team_get(session, None).await?.members {
            if let Some(track) = trajectory.tracks.iter_mut().find(|track| track.session == member.session) {
                track.name = member.spec.name;
            }
        }
        Ok(trajectory)
    }

    pub async fn trajectory_tile(&self, session: SessionId, range: TileRange, filter: SpanFilter) -> Result<Tile> {
        self.store_of(&session).trajectory_tile(&session, range, filter).await
    }

    pub async fn trajectory_spans(
        &self,
        session: SessionId,
        filter: SpanFilter,
        cursor: SpanCursor,
        limit: u32,
    ) -> Result<Vec<Span>> {
        self.store_of(&session).trajectory_spans(&session, filter, cursor, limit).await
    }

    pub async fn trajectory_count(
        &self,
        session: SessionId,
        filter: SpanFilter,
        before: Option<SpanId>,
    ) -> Result<u32> {
        self.store_of(&session).trajectory_count(&session, filter, before).await
    }

    pub async fn trajectory_span(&self, session: SessionId, span: SpanId) -> Result<SpanDetail> {
        self.store_of(&session).trajectory_span(&session, span).await
    }

    pub async fn trajectory_summary(
        &self,
        session: SessionId,
        turn: Option<TurnNumber>,
        from: Option<ActiveTime>,
        to: Option<ActiveTime>,
    ) -> Result<TrajectorySummary> {
        self.store_of(&session).trajectory_summary(&session, turn, from, to).await
    }

    pub async fn trajectory_moment(&self, session: SessionId, at: ActiveTime, recent: u32) -> Result<Moment> {
        self.store_of(&session).trajectory_moment(&session, at, recent).await
    }
}
