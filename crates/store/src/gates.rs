//! A session's latest run of its gate, and review of its plan. The session's summary says which events hold them.

use reins_protocol::{Event, GateRun, PlanReview, Result, SessionId};

use crate::sessions::find;
use crate::{Store, json};

impl Store {
    pub async fn gate_run(&self, session: &SessionId) -> Result<Option<GateRun>> {
        let session = session.clone();
        self.read(move |db| {
            let found = find(db, &session)?;
            let Some(seq) = found.session.gate.and_then(|gate| gate.run) else { return Ok(None) };
            Ok(match json::one(db, "SELECT body FROM events WHERE session = ? AND seq = ?", (found.key, seq))? {
                Some(Event::GateRan { run }) => Some(*run),
                _ => None,
            })
        })
        .await
    }

    pub async fn plan_review(&self, session: &SessionId) -> Result<Option<PlanReview>> {
        let session = session.clone();
        self.read(move |db| {
            let found = find(db, &session)?;
            let Some(seq) = found.session.gate.and_then(|gate| gate.plan) else { return Ok(None) };
            Ok(match json::one(db, "SELECT body FROM events WHERE session = ? AND seq = ?", (found.key, seq))? {
                Some(Event::PlanReviewed { review }) => Some(*review),
                _ => None,
            })
        })
        .await
    }
}
