//! Reading a team, from any process: now, at an earlier step, and as it changes.

use std::time::Duration;

use reins_protocol::*;
use reins_tasks::{graph, team};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout_at};

use crate::exports::is_replayed;
use crate::feeds::feed;
use crate::routing::{HANDOVER_POLL, not_here};
use crate::{Feed, Kernel};

/// A process that is suspended must not keep its team from being read.
const OWNER_PATIENCE: Duration = Duration::from_secs(2);

impl Kernel {
    pub async fn team_get(&self, session: SessionId, step: Option<u32>) -> Result<Team> {
        let lead = self.settled_lead(&session).await?;
        Ok(team::read(&self.store_of(&lead), &lead, step).await?.0)
    }

    pub async fn team_steps(&self, session: SessionId) -> Result<Vec<TeamStep>> {
        let lead = self.settled_lead(&session).await?;
        self.store_of(&lead).team_steps(&lead).await
    }

    pub async fn team_watch(&self, session: SessionId) -> Result<Feed<Team>> {
        let lead = self.settled_lead(&session).await?;
        let (mut team, head) = team::read(&self.store_of(&lead), &lead, None).await?;
        let mut updates = self.session_watch(lead, head).await?;
        Ok(feed(|sender| async move {
            while sender.send(team.clone()).await.is_ok() {
                let told = team.step;
                while team.step == told {
                    let Some(batch) = updates.recv().await else { return };
                    for update in batch {
                        if let (Some(_), Event::Team { change, .. }) = (update.seq, update.event) {
                            graph::apply(&mut team, &change);
                        }
                    }
                }
            }
        }))
    }

    /// Waits for the first state of the team, the present one included, of which `ready` makes something.
    pub(crate) async fn team_until<T>(
        &self,
        lead: &SessionId,
        mut ready: impl FnMut(&Team) -> Option<T> + Send,
    ) -> Result<T> {
        let mut states = self.team_watch(lead.clone()).await?;
        loop {
            if let Some(found) = ready(&states.recv().await.ok_or_else(not_here)?) {
                return Ok(found);
            }
        }
    }

    /// The lead of this session's team. If the process that ran the team has died, the log now says so.
    async fn settled_lead(&self, id: &SessionId) -> Result<SessionId> {
        let store = self.store_of(id);
        let mut lead = store.session(id).await?;
        if let Some(parent) = lead.parent.clone() {
            lead = store.session(&parent).await?;
        }
        if lead.team_is_active() && !is_replayed(&lead.id) {
            // It can be read as it stands even if nothing can be saved.
            let _ = self.take_up_if_abandoned(&lead.id).await;
        }
        Ok(lead.id)
    }

    async fn take_up_if_abandoned(&self, lead: &SessionId) -> Result<()> {
        let (give_up, args) = (Instant::now() + OWNER_PATIENCE, json!({ "session": lead }));
        loop {
            if let Some(live) = self.claim(lead).await? {
                return self.team_runner(lead, live).await.map(drop);
            }
            match timeout_at(give_up, self.shared.peers.ask_owner("session_runs_here", &args)).await {
                // It is locked, and nobody runs it: a process is dying, or is just taking it up.
                Ok(Err(_)) if Instant::now() < give_up => sleep(HANDOVER_POLL).await,
                _ => return Ok(()),
            }
        }
    }
}
