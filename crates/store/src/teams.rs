//! A lead's team events. `team_steps` says where in the log they are, so that reading them reads nothing else.

use reins_protocol::{DeliveryId, Event, Result, Seq, SessionId, TeamChange, TeamStep, Timestamp, Turn, TurnNumber};
use rusqlite::params;

use crate::log::known_event;
use crate::sessions::find;
use crate::{Store, json};

const STEPS: &str = "team_steps CROSS JOIN events USING (session, seq) WHERE session = ?1 ORDER BY team_steps.seq";

impl Store {
    /// The first changes of a session's team, or all, and the session's last event at that moment.
    pub async fn team_changes(&self, lead: &SessionId, up_to_step: Option<u32>) -> Result<(Vec<TeamChange>, Seq)> {
        let lead = lead.clone();
        self.read(move |db| {
            let found = find(db, &lead)?;
            let mut query = db.prepare_cached(&format!("SELECT version, body FROM {STEPS} LIMIT ?2"))?;
            let mut changes = Vec::new();
            for event in query.query_map(params![found.key, up_to_step.unwrap_or(u32::MAX)], known_event)? {
                if let Some(Event::Team { change, .. }) = event? {
                    changes.push(*change);
                }
            }
            Ok((changes, found.head))
        })
        .await
    }

    pub async fn team_steps(&self, lead: &SessionId) -> Result<Vec<TeamStep>> {
        let lead = lead.clone();
        self.read(move |db| {
            let mut query = db.prepare_cached(&format!("SELECT at FROM {STEPS}"))?;
            let times = query.query_map([find(db, &lead)?.key], |row| row.get(0))?;
            Ok(times.zip(1..).map(|(at, step)| at.map(|at| TeamStep { step, at })).collect::<Result<_, _>>()?)
        })
        .await
    }

    /// The turn that a delivery began, if it arrived. Only prompts from the time `since` on count: a fork has those of
    /// its original's team, which bear the same numbers.
    pub async fn delivered_in(&self, id: &SessionId, delivery: DeliveryId, since: Timestamp) -> Result<Option<Turn>> {
        let id = id.clone();
        self.read(move |db| {
            let key = find(db, &id)?.key;
            let sql = "SELECT min(turn) FROM items INDEXED BY items_prose, json_each(body, '$.kind.chips') AS chip
                       WHERE session = ? AND role = 'prompt' AND body ->> 'started_at' >= ?
                       AND chip.value ->> '$.source.delivery' = ?";
            let turn: Option<TurnNumber> =
                db.prepare_cached(sql)?.query_row(params![key, since, delivery], |row| row.get(0))?;
            Ok(json::one(db, "SELECT body FROM turns WHERE session = ? AND number = ?", params![key, turn])?)
        })
        .await
    }
}
