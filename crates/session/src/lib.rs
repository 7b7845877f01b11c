//! A live session: one actor that owns its state, talks to its harness and writes its log.
//!
//! [`LiveSession`] is the handle. Behind it, `actor` decides, `items` and `requests` turn a driver's reports into
//! events, and `journal` saves and announces them. Whatever the harness does, every turn ends exactly once.
//! Features take part through a [`TurnHook`], a [`Screen`], a [`Hold`], [`LiveSession::request`] and
//! [`LiveSession::record`].

mod accounts;
mod actor;
mod asking;
pub mod bridge;
mod briefing;
mod editors;
mod entering;
mod folder;
mod forked;
mod handoff;
mod hold;
mod hooking;
mod hooks;
mod images;
pub mod import;
mod input;
mod instructions;
mod items;
mod journal;
mod loan;
mod mailbox;
mod options;
pub mod packet;
mod queue;
pub mod references;
mod requests;
mod screen;
mod screening;
mod spare;
mod stopping;
#[cfg(test)]
mod tests;
mod thread;
mod turn;
mod usage;

use reins_protocol::{
    Answer, Change, ErrorCode, Event, Mark, Notice, Prompt, QueueChange, ReinsError, RequestId, Result, Seq,
    SessionConfig, SessionId, TurnNumber,
};
use reins_store::Store;
use tokio::sync::{broadcast, mpsc, oneshot};

use crate::actor::Actor;
pub use crate::asking::{Asked, PendingRequest};
pub use crate::editors::EditHold;
pub use crate::folder::FolderId;
pub use crate::handoff::{Destination, Transfer};
pub use crate::hold::{Hold, KeepOpen};
pub use crate::hooks::{HookedTurn, TurnHook, TurnHooks};
pub use crate::images::{MAX_IMAGE_BYTES, add_image};
pub use crate::journal::Updates;
pub use crate::loan::Loan;
use crate::mailbox::{Message, Reply};
pub use crate::options::{first_options, handshake, remembered_options};
pub use crate::screen::{Moment, Ruling, Screen};
pub use crate::spare::{Spare, Spares};
pub use crate::thread::{Planner, ThreadPlan};

/// What every session of a process shares.
#[derive(Clone)]
pub struct Services {
    pub store: Store,
    pub changes: broadcast::Sender<Change>,
    pub spares: Spares,
}

/// A subscription that begins exactly after the event `head`.
pub struct Attachment {
    pub head: Seq,
    pub updates: broadcast::Receiver<Updates>,
}

/// The handle of a session's actor. The actor ends by itself once it has been idle for a while, and a call that
/// comes too late fails with [`ErrorCode::Disconnected`], having done nothing.
#[derive(Clone)]
pub struct LiveSession(mpsc::Sender<Message>);

impl LiveSession {
    /// Starts the actor, which first settles whatever an earlier process left open. `lock` is the proof that no
    /// other process runs the session; it is dropped when the actor and its harness are gone.
    pub async fn start(
        services: Services,
        id: &SessionId,
        planner: Planner,
        hooks: TurnHooks,
        lock: impl Send + 'static,
    ) -> Result<Self> {
        let (handle, mut mailbox) = mpsc::channel(64);
        let actor = Actor::recover(services, id, planner, hooks, handle.downgrade()).await?;
        tokio::spawn(async move {
            actor.run(&mut mailbox).await;
            drop(lock);
        });
        Ok(Self(handle))
    }

    pub async fn send(&self, prompt: Prompt) -> Result<TurnNumber> {
        self.ask(|reply| Message::Send(prompt, reply)).await
    }

    pub async fn change_queue(&self, change: QueueChange) -> Result<()> {
        self.ask(|reply| Message::ChangeQueue(change, reply)).await
    }

    /// An edit of a queued prompt is dropped soon after the last of these is.
    pub async fn hold_edits(&self) -> Result<EditHold> {
        self.ask(Message::HoldEdits).await
    }

    /// Says that a prompt is being written, so that the harness is started or kept.
    pub async fn prepare(&self) -> Result<()> {
        self.ask(Message::Prepare).await
    }

    /// Offers a harness for the first prompt. It is closed if it is not needed.
    pub async fn adopt(&self, spare: Spare) {
        let _ = self.0.send(Message::Adopt(Box::new(spare))).await;
    }

    pub async fn rename(&self, title: String) -> Result<()> {
        self.ask(|reply| Message::Rename(title, reply)).await
    }

    /// Saves a feature's own events: all of them or, after an error, none. They must not be ones that the actor writes.
    pub async fn record(&self, events: Vec<Event>) -> Result<()> {
        self.ask(|reply| Message::Record(events, reply)).await
    }

    /// Adds a finished item with no text to the latest turn.
    pub async fn add_item(&self, kind: reins_protocol::ItemKind) -> Result<()> {
        self.ask(|reply| Message::AddItem(Box::new(kind), reply)).await
    }

    /// Adds these to the latest turn's timeline.
    pub async fn notify(&self, notices: Vec<(Notice, String)>) {
        let _ = self.0.send(Message::Notify(notices)).await;
    }

    pub async fn mark(&self, mark: Mark, on: bool) -> Result<()> {
        self.ask(|reply| Message::Mark(mark, on, reply)).await
    }

    pub async fn steer(&self, prompt: Prompt) -> Result<()> {
        self.ask(|reply| Message::Steer(prompt, reply)).await
    }

    /// Stops the turn and any background work. It returns at once; the turn ends within a few seconds.
    pub async fn stop(&self) -> Result<()> {
        self.ask(Message::Stop).await
    }

    pub async fn answer(&self, request: RequestId, answer: Answer) -> Result<()> {
        self.ask(|reply| Message::Answer(request, answer, reply)).await
    }

    pub async fn configure(&self, config: SessionConfig) -> Result<()> {
        self.ask(|reply| Message::Configure(config, reply)).await
    }

    /// Closes the idle harness, and returns when it is gone. No turn starts until the loan is dropped.
    pub async fn lend(&self) -> Result<Loan> {
        let mut loan = self.ask(Message::Lend).await?;
        if let Some(closing) = loan.closing.take() {
            let _ = closing.await;
        }
        Ok(loan)
    }

    pub async fn attach(&self) -> Result<Attachment> {
        self.ask(Message::Attach).await
    }

    /// Ends the actor, and returns when its harness is gone. A running turn becomes interrupted.
    pub async fn close(&self) {
        let _ = self.0.send(Message::Close).await;
        self.0.closed().await;
    }

    /// Cancels any turn and ends the actor, without waiting for either. It is for a `Drop`.
    pub fn dismiss(&self) {
        if let Err(mpsc::error::TrySendError::Full(message)) = self.0.try_send(Message::Dismiss) {
            let mailbox = self.0.clone();
            tokio::spawn(async move { drop(mailbox.send(message).await) });
        }
    }

    /// Begins to end the actor, unless a turn or a feature is at work or the queue drains. If it says yes, no prompt is
    /// taken after it.
    pub async fn close_if_idle(&self) -> bool {
        self.ask(Message::CloseIfIdle).await.unwrap_or(true)
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_closed()
    }

    async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> Message) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        // A message that is not taken is dropped, and its reply with it.
        let _ = self.0.send(message(reply)).await;
        answer.await.unwrap_or_else(|_| {
            Err(ReinsError::new(ErrorCode::Disconnected, "The session has just closed").hint("Try again."))
        })
    }
}
