//! A team as its lead's log has it, and the changes that are yet to be saved.

use std::sync::Arc;

use reins_protocol::{Event, Result, Seq, SessionId, Team, TeamChange, TeamSummary};
use reins_session::LiveSession;
use reins_store::Store;

use crate::graph;

/// The team after so many steps, or now, and the lead's last event at the time of reading.
pub async fn read(store: &Store, lead: &SessionId, step: Option<u32>) -> Result<(Team, Seq)> {
    let (changes, head) = store.team_changes(lead, step).await?;
    let mut team = Team::default();
    changes.iter().for_each(|change| graph::apply(&mut team, change));
    Ok((team, head))
}

pub(super) struct SavedTeam {
    pub team: Arc<Team>,
    /// What the lead's row says.
    pub summary: TeamSummary,
}

/// Changes that are saved together or not at all, and the team that they give.
pub(super) struct Draft {
    pub team: Team,
    pub changes: Vec<TeamChange>,
}

impl Draft {
    pub fn add(&mut self, changes: Vec<TeamChange>) {
        changes.iter().for_each(|change| graph::apply(&mut self.team, change));
        self.changes.extend(changes);
    }
}

impl SavedTeam {
    pub async fn open(store: &Store, lead: &SessionId) -> Result<Self> {
        let summary = store.session(lead).await?.team.unwrap_or_default();
        Ok(Self { team: Arc::new(read(store, lead, None).await?.0), summary })
    }

    pub fn draft(&self) -> Draft {
        Draft { team: Team::clone(&self.team), changes: Vec::new() }
    }

    pub async fn save(&mut self, lead: &LiveSession, mut draft: Draft, summary: TeamSummary) -> Result<()> {
        if draft.changes.is_empty() {
            if summary == self.summary {
                return Ok(());
            }
            // The summary travels with a change, so it needs one, though that alters nothing.
            draft.add(vec![TeamChange::Budget { budget: draft.team.budget }]);
        }
        let events = draft.changes.into_iter().map(|change| Event::Team { change: Box::new(change), summary });
        lead.record(events.collect()).await?;
        (self.team, self.summary) = (Arc::new(draft.team), summary);
        Ok(())
    }
}
