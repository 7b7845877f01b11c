//! Which process runs a session.
//!
//! The holder of `run/sessions/ID.lock` does. The OS frees the lock when its holder dies, and whoever takes it
//! next settles what was left open. A command for a session that is locked elsewhere goes to the peer that says it
//! runs it, and is never sent twice.

use std::collections::HashMap;
use std::time::Duration;

use futures::future::join_all;
use reins_protocol::{ErrorCode, ReinsError, Result, SessionId};
use reins_session::{LiveSession, Planner};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use crate::Kernel;
use crate::session_lock::SessionLock;

/// An owner that is closing keeps the lock until its harness is gone, and takes no commands meanwhile.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(5);
pub const HANDOVER_POLL: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct LiveSessions(Mutex<HashMap<SessionId, LiveSession>>);

impl LiveSessions {
    pub async fn get(&self, id: &SessionId) -> Option<LiveSession> {
        self.0.lock().await.get(id).filter(|live| !live.has_ended()).cloned()
    }

    /// Begins to close these sessions, or all, unless a turn runs or a queue drains.
    pub async fn release(&self, wanted: Option<&[SessionId]>) {
        let mut sessions = self.0.lock().await.clone();
        sessions.retain(|id, _| wanted.is_none_or(|wanted| wanted.contains(id)));
        join_all(sessions.values().map(LiveSession::close_if_idle)).await;
    }

    pub async fn close_all(&self) {
        let sessions = std::mem::take(&mut *self.0.lock().await);
        join_all(sessions.values().map(LiveSession::close)).await;
    }
}

pub fn not_here() -> ReinsError {
    ReinsError::new(ErrorCode::Disconnected, "The process that runs this session does not answer")
        .hint("Try again, or end the other Reins window or command.")
}

impl Kernel {
    /// Whether the session would end with this process.
    pub async fn runs_here(&self, id: &SessionId) -> bool {
        self.shared.live.get(id).await.is_some()
    }

    pub async fn session_runs_here(&self, session: SessionId) -> Result<()> {
        self.shared.live.get(&session).await.map(drop).ok_or_else(not_here)
    }

    /// Gives up a session before this process ends. It says no if that would cut off a turn, a queue or a team.
    pub async fn release(&self, id: &SessionId) -> bool {
        if let Some(runner) = self.shared.teams.get(id).await {
            let _ = runner.settle().await;
        }
        match self.shared.live.get(id).await {
            Some(live) => live.close_if_idle().await,
            None => true,
        }
    }

    /// Carries out a command on a session: by `here` if it runs, or can run, in this process, and else by sending
    /// `call` to its owner.
    pub(crate) async fn route<T: DeserializeOwned, F: Future<Output = Result<T>>>(
        &self,
        id: &SessionId,
        (command, args): (&str, Value),
        here: impl Fn(LiveSession) -> F,
    ) -> Result<T> {
        if self.local_only {
            return here(self.shared.live.get(id).await.ok_or_else(not_here)?).await;
        }
        let deadline = Instant::now() + HANDOVER_PATIENCE;
        loop {
            let outcome = match self.claim(id).await? {
                Some(live) => here(live).await,
                None => self.shared.peers.call_owner(id, command, &args).await,
            };
            match outcome {
                Err(error) if error.code == ErrorCode::Disconnected && Instant::now() < deadline => {
                    sleep(HANDOVER_POLL).await
                }
                outcome => return outcome,
            }
        }
    }

    /// The session's actor in this process, started if the session is free. With none, another process has it.
    pub(crate) async fn claim(&self, id: &SessionId) -> Result<Option<LiveSession>> {
        if let Some(live) = self.shared.live.get(id).await {
            return Ok(Some(live));
        }
        // Also the proof that the id is ours, and so fit for a file name.
        let session = self.store().session(id).await?;
        let Some(lock) = self.try_lock_session(id)? else { return Ok(None) };
        let lock = (lock, self.admit_actor()?);
        self.join_peers().await?;
        // Held across the start, so that a feed woken by the actor's first change finds the actor.
        let mut sessions = self.shared.live.0.lock().await;
        let live =
            LiveSession::start(self.shared.services.clone(), id, self.planner(), self.turn_hooks(), lock).await?;
        sessions.retain(|_, live| !live.has_ended());
        sessions.insert(id.clone(), live.clone());
        drop(sessions);
        if session.workflow.is_some()
            && let Err(error) = self.settle_workflow(id, &live).await
        {
            tracing::warn!(session = %id, %error, "its workflow could not be settled");
        }
        if session.team.is_some()
            && let Err(error) = self.team_runner(id, live.clone()).await
        {
            tracing::warn!(session = %id, %error, "its team could not be taken up");
        }
        Ok(Some(live))
    }

    // Apart from `claim`, whose future could not otherwise be shown to be `Send`: planning may claim a lead.
    fn planner(&self) -> Planner {
        let kernel = self.clone();
        Box::new(move |session| Box::pin(kernel.clone().plan_turn(session)))
    }

    /// The id must have come from the store.
    pub(crate) fn try_lock_session(&self, id: &SessionId) -> Result<Option<SessionLock>> {
        SessionLock::try_take(&self.shared.options.home.join(format!("run/sessions/{id}.lock")))
            .map_err(|error| ReinsError::io("lock the session", &error))
    }

    /// Marks as interrupted whatever a process that died left running. If that cannot be saved now, the next
    /// command for the session tries again and reports why.
    pub(crate) async fn recover_abandoned(&self) {
        for id in self.store().unsettled_sessions().await.unwrap_or_default() {
            if let Err(error) = self.claim(&id).await {
                return tracing::warn!(session = %id, %error, "it could not be recovered");
            }
        }
    }
}
