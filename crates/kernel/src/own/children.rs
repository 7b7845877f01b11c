//! Child sessions, which subagents run in.

use std::time::Duration;

use futures::future::BoxFuture;
use reins_agent::{Child, ChildTurn, Children};
use reins_protocol::*;
use reins_session::LiveSession;
use tokio::time::{Instant, sleep};

use super::WeakKernel;
use crate::Kernel;
use crate::routing::not_here;

/// A child that is continued at once may still be closing after its last turn.
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);
const CLOSING_POLL: Duration = Duration::from_millis(10);

pub(super) struct ChildSessions {
    pub kernel: WeakKernel,
    pub parent: SessionId,
}

impl Children for ChildSessions {
    fn create(&self, title: String, config: SessionConfig) -> BoxFuture<'_, Result<SessionId>> {
        Box::pin(async move {
            let id = SessionId(uuid::Uuid::new_v4().to_string());
            let kernel = self.kernel.get()?;
            Ok(kernel.store().create_child(id, self.parent.clone(), title, config).await?.id)
        })
    }

    fn send(&self, child: SessionId, config: SessionConfig, prompt: String) -> BoxFuture<'_, Result<ChildTurn>> {
        Box::pin(async move {
            let kernel = self.kernel.get()?;
            let session = kernel.store().session(&child).await;
            if !session.is_ok_and(|session| session.parent.as_ref() == Some(&self.parent)) {
                return Err(ReinsError::new(ErrorCode::NotFound, "This session has no subagent with that id")
                    .hint("Leave the id out to start a new one."));
            }
            let prompt = Prompt { text: prompt, ..Prompt::default() };
            kernel.check_prompt(&config, &prompt).await?;
            let (live, head) = kernel.take_over(&child).await?;
            if kernel.store().session(&child).await?.state != SessionState::Idle {
                return Err(ReinsError::new(ErrorCode::Busy, "The user is running a turn in that subagent's session"));
            }
            // From here on, a cancel of the parent ends the child.
            let live = LiveChild(live);
            live.0.configure(config).await?;
            live.0.send(prompt).await?;
            Ok(ChildTurn { updates: kernel.session_watch(child, head).await?, child: Box::new(live) })
        })
    }
}

struct LiveChild(LiveSession);

impl Child for LiveChild {
    fn answer(&self, request: RequestId, answer: Answer) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.0.answer(request, answer))
    }

    fn configure(&self, config: SessionConfig) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.0.configure(config))
    }
}

impl Drop for LiveChild {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}

impl Kernel {
    /// [`Self::session_list`], with the children of those sessions among them.
    pub async fn session_list_with_children(&self, shelf: Shelf) -> Result<Vec<Session>> {
        let mut sessions = self.session_list(shelf, None, None, u32::MAX).await?;
        // A child's requests are its parent's too.
        if shelf != Shelf::Attention {
            let children = self.store().children(sessions.iter().map(|session| session.id.clone()).collect()).await?;
            let on_shelf = |child: &Session| child.deleted_at.is_some() == (shelf == Shelf::Deleted);
            sessions.extend(children.into_iter().filter(on_shelf));
            sessions.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
        }
        Ok(sessions)
    }

    /// Children go to the bin with their parent, and come back with it.
    pub(crate) async fn mark_children_deleted(&self, parent: SessionId, on: bool) -> Result<()> {
        for child in self.store().children(vec![parent]).await? {
            if child.deleted_at.map_or(on, |at| !on && at >= restore_horizon()) {
                self.mark_one(&child.id, Mark::Deleted, on).await?;
            }
        }
        Ok(())
    }

    /// A session that does not exist yet is none.
    pub(crate) async fn is_child(&self, id: &SessionId) -> Result<bool> {
        match self.store().session(id).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(false),
            found => Ok(found?.parent.is_some()),
        }
    }

    /// The session's actor in this process, and its last event. No other process will do: a cancel could not end it.
    async fn take_over(&self, id: &SessionId) -> Result<(LiveSession, Seq)> {
        let give_up = Instant::now() + CLOSING_PATIENCE;
        while Instant::now() < give_up {
            if let Some(live) = self.claim(id).await?
                && let Ok(attachment) = live.attach().await
            {
                return Ok((live, attachment.head));
            }
            sleep(CLOSING_POLL).await;
        }
        Err(not_here())
    }
}
