//! Puts a child's requests to the user on its parent's session.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Duration;

use futures::StreamExt;
use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use reins_protocol::*;
use reins_session::Asked;
use tokio::time::sleep;

use crate::Kernel;
use crate::routing::not_here;

const RETRY: Duration = Duration::from_millis(200);
/// Approving it would give the child more than its parent has.
const NO_PLANS: &str = "You cannot leave plan mode while your lead is in it. Give the plan as your final message.";

impl Kernel {
    /// An answer on either side settles both. It goes on until it is dropped, which withdraws the parent's side.
    /// `asking` hears when the child comes to have an open request, and when it has none again.
    pub(crate) async fn relay_requests(
        &self,
        parent: &SessionId,
        child: &SessionId,
        label: &str,
        mut asking: impl FnMut(bool) + Send,
    ) -> Infallible {
        let mut was_asking = false;
        let mut tell = |is_asking| {
            if std::mem::replace(&mut was_asking, is_asking) != is_asking {
                asking(is_asking);
            }
        };
        loop {
            if let Err(error) = self.follow_requests(parent, child, label, &mut tell).await {
                tracing::debug!(session = %child, %error, "its requests are relayed anew");
            }
            sleep(RETRY).await;
        }
    }

    async fn follow_requests(
        &self,
        parent: &SessionId,
        child: &SessionId,
        label: &str,
        asking: &mut (dyn FnMut(bool) + Send),
    ) -> Result<()> {
        let SessionPage { requests: mut opened, seq, .. } = self.session_page(child.clone(), None, 1).await?;
        let mut updates = self.session_watch(child.clone(), seq).await?;
        let (mut relays, mut open) = (FuturesUnordered::new(), HashMap::<RequestId, AbortHandle>::new());
        loop {
            for request in std::mem::take(&mut opened) {
                let id = request.id;
                let (relay, withdraw) = abortable(self.relay(parent, child, label, request));
                relays.push(relay);
                open.insert(id, withdraw);
            }
            asking(!open.is_empty());
            let batch = tokio::select! {
                Some(_) = relays.next() => continue,
                batch = updates.recv() => batch.ok_or_else(not_here)?,
            };
            for update in batch {
                match update.event {
                    Event::RequestOpened { request } => opened.push(*request),
                    Event::RequestSettled { request, .. } => {
                        opened.retain(|new| new.id != request);
                        open.remove(&request).iter().for_each(AbortHandle::abort);
                    }
                    _ => {}
                }
            }
        }
    }

    /// The child waits for ever unless someone answers, so this tries until its request is settled.
    async fn relay(&self, parent: &SessionId, child: &SessionId, label: &str, request: Request) {
        let asked = Asked {
            kind: request.kind,
            subagent: Some(request.subagent.map_or_else(|| label.to_owned(), |task| format!("{label} › {task}"))),
            origin: Some(RequestOrigin { session: child.clone(), request: request.id }),
        };
        loop {
            if let Ok(Some(answer)) = self.ask_for_child(parent, asked.clone()).await {
                match self.session_answer(child.clone(), request.id, answer).await {
                    Err(error) if error.code != ErrorCode::TooLate => {
                        tracing::warn!(session = %child, %error, "an answer could not be passed on");
                    }
                    _ => return,
                }
            }
            sleep(RETRY).await;
        }
    }

    async fn ask_for_child(&self, parent: &SessionId, asked: Asked) -> Result<Option<Answer>> {
        if matches!(asked.kind, RequestKind::Plan { .. }) && self.store().session(parent).await?.config.plan {
            return Ok(Some(Answer::Refuse { reason: Some(NO_PLANS.to_owned()) }));
        }
        self.ask_user(parent, asked).await
    }

    /// For a session that runs in this process. There is no answer if the request was withdrawn.
    pub(crate) async fn ask_user(&self, session: &SessionId, asked: Asked) -> Result<Option<Answer>> {
        let live = self.shared.live.get(session).await.ok_or_else(not_here)?;
        Ok(live.request(asked).await?.answer().await)
    }
}
