//! Holding a session still while a feature changes its files or its history.

use reins_protocol::*;
use tokio::sync::watch;

use crate::LiveSession;
use crate::actor::Actor;
use crate::mailbox::Message;
use crate::thread::Thread;

/// No turn starts until it is dropped.
pub struct Hold {
    live: LiveSession,
    _guard: Guard,
}

/// The session does not count as idle until it is dropped, so it stays in this process. Turns may start.
pub struct KeepOpen {
    _guard: Guard,
}

impl LiveSession {
    /// Refused while a turn runs, and while the session is held already.
    pub async fn hold(&self) -> Result<Hold> {
        Ok(Hold { live: self.clone(), _guard: self.ask(Message::Hold).await? })
    }

    pub async fn keep_open(&self) -> Result<KeepOpen> {
        Ok(KeepOpen { _guard: self.ask(Message::KeepOpen).await? })
    }

    /// Whether a feature's prompt would come at a good time: with no turn, hook, hold or loan, and nothing queued
    /// before it. The channel closes when the actor ends.
    pub async fn freedom(&self) -> Result<watch::Receiver<bool>> {
        self.ask(Message::Freedom).await
    }
}

impl Hold {
    /// Saves an undo or a redo, and pauses the queue. After an error it will never be saved.
    pub async fn mark_undo(&self, marker: UndoMarker) -> Result<()> {
        self.live.ask(|reply| Message::MarkUndo(Box::new(marker), reply)).await
    }
}

pub type Guard = watch::Receiver<()>;

/// The actor's end of some guards.
#[derive(Default)]
pub struct Guards {
    issued: watch::Sender<()>,
    /// Only the actor clears it, so that it cannot sleep through the drop of the last guard.
    any: bool,
}

impl Guards {
    pub fn issue(&mut self) -> Guard {
        self.any = true;
        self.issued.subscribe()
    }

    /// As of the latest [`Self::refresh`] or [`Self::released`].
    pub fn any(&self) -> bool {
        self.any
    }

    pub fn refresh(&mut self) {
        self.any = !self.issued.is_closed();
    }

    /// Waits until the last guard is dropped, or forever if there is none.
    pub async fn released(&mut self) {
        if !self.any {
            return std::future::pending().await;
        }
        self.issued.closed().await;
        self.any = false;
    }
}

impl Actor {
    pub fn hold(&mut self) -> Result<Guard> {
        if self.turn.is_some() {
            return Err(ReinsError::new(ErrorCode::Busy, "A turn is running in this session")
                .hint("Wait for it to end, or stop it."));
        }
        self.require_not_held()?;
        self.drop_after_hooks();
        Ok(self.holds.issue())
    }

    pub fn require_not_held(&self) -> Result<()> {
        if self.holds.any() {
            return Err(ReinsError::new(ErrorCode::Busy, "Reins is changing this session's files")
                .hint("Try again when that is done."));
        }
        Ok(())
    }

    pub async fn mark_undo(&mut self, marker: UndoMarker) -> Result<()> {
        let changes_conversation = !marker.conversation_turns.is_empty();
        if changes_conversation {
            self.require_thread()?;
        }
        self.check_marker(&marker).await?;
        let paused = self.queue.is_draining().then(|| Queue { paused: Some(Pause::Undone), ..self.queue.clone() });
        let pause = paused.clone().map(|queue| Event::Queue { queue });
        let holder = self.holder_after(&marker).await?.map(|config| Event::Configured { config });
        self.journal.commit(pause.into_iter().chain(holder).chain([Event::Undo { marker: Box::new(marker) }])).await?;
        self.follow_log();
        if let Some(paused) = paused {
            self.queue = paused;
        }
        // At once, and not at the next prompt: a background job could wake the model with the undone turns in view.
        if changes_conversation {
            self.end_thread(Thread::close);
        }
        Ok(())
    }

    /// What threads are told rests on the conversation being cut only from its end, and put back in reverse order.
    async fn check_marker(&self, marker: &UndoMarker) -> Result<()> {
        let (store, id) = (&self.services.store, &self.journal.session().id);
        let fits = match (&marker.redoes, marker.conversation_turns.first()) {
            (Some(undo), _) => store
                .redoable(id)
                .await?
                .is_some_and(|latest| (&latest.id, &latest.conversation_turns) == (undo, &marker.conversation_turns)),
            (None, Some(first)) => {
                let turns = store.turns(id, *first, TurnNumber::MAX).await?;
                turns
                    .iter()
                    .filter(|turn| !turn.undone.conversation)
                    .map(|turn| &turn.number)
                    .eq(&marker.conversation_turns)
            }
            (None, None) => true,
        };
        if !fits {
            return Err(ReinsError::new(ErrorCode::TooLate, "The conversation has changed since this was planned")
                .hint("Look at it again."));
        }
        Ok(())
    }
}
