//! Runs a lead's task graph: saves what [`crate::graph`] decides, and only then has it carried out.
//!
//! [`Runner`] is the handle of one task, which lives as long as the lead's actor and takes one thing at a time, so
//! every action is atomic. The slow work runs beside it, as [`Job`]s that a [`Host`] does.

mod deliveries;
mod jobs;
mod running;
mod saved;

use std::sync::Arc;

use futures::future::BoxFuture;
use reins_protocol::{ErrorCode, Party, ReinsError, Result, SessionId, TeamAction, TeamReceipt};
use reins_session::LiveSession;
use reins_store::Store;
use tokio::sync::{mpsc, oneshot};

pub use self::deliveries::{await_end, prompt_of, recipient, turn_ended};
pub use self::jobs::Job;
use self::running::{Reply, Request, Running};
pub use self::saved::read;
use crate::graph::Outcome;

/// What a runner needs from the rest of Reins.
pub trait Host: Send + Sync {
    fn teams_on(&self) -> BoxFuture<'_, bool>;

    /// With no outcome, a job that is still called for is tried again later.
    fn carry_out(&self, job: Job) -> BoxFuture<'static, Option<Outcome>>;

    /// The session has no more work in sight, so its harness can go.
    fn retire(&self, session: SessionId);
}

/// A call that comes as the runner ends fails with [`ErrorCode::Disconnected`], having done nothing.
#[derive(Clone)]
pub struct Runner {
    mailbox: mpsc::Sender<Request>,
    lead: LiveSession,
}

impl Runner {
    /// First settles whatever an earlier process left under way. It starts no work until it is asked something, or
    /// the lead ends a turn.
    pub async fn start(host: Arc<dyn Host>, store: Store, id: SessionId, lead: LiveSession) -> Result<Self> {
        let running = Running::take_up(host, store, id, lead.clone()).await?;
        let (mailbox, requests) = mpsc::channel(64);
        tokio::spawn(running.run(requests));
        Ok(Self { mailbox, lead })
    }

    /// Returns once what the action changed is saved.
    pub async fn act(&self, who: Party, action: TeamAction) -> Result<TeamReceipt> {
        self.ask(|reply| Request::Act(who, Box::new(action), reply)).await
    }

    /// Stops the lead's turn, cancels its delegates and pauses its team, as one step, so that none wakes another.
    pub async fn stop_lead(&self) -> Result<()> {
        self.ask(|reply| Request::Halt(Box::new(Outcome::LeadStopped), reply)).await
    }

    /// Cancels all work, and ends. A lead can be deleted even if that cannot be saved.
    pub async fn disband(&self) {
        let _ = self.ask(|reply| Request::Halt(Box::new(Outcome::LeadDeleted), reply)).await;
        self.close().await;
    }

    /// When it returns, the lead is kept open if, and only if, its team has work.
    pub async fn settle(&self) -> Result<()> {
        self.ask(Request::Settle).await
    }

    /// Cuts off all work, and leaves the team as a restart would.
    pub async fn close(&self) {
        let _ = self.mailbox.send(Request::Close).await;
        self.mailbox.closed().await;
    }

    pub fn has_ended(&self) -> bool {
        self.mailbox.is_closed() || self.lead.has_ended()
    }

    async fn ask<T>(&self, request: impl FnOnce(Reply<T>) -> Request) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.mailbox.send(request(reply)).await;
        answer.await.unwrap_or_else(|_| {
            Err(ReinsError::new(ErrorCode::Disconnected, "The team's session has just closed").hint("Try again."))
        })
    }
}
