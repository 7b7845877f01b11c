//! Requests that a feature puts to the user. They belong to no thread, so they outlast turns and harnesses.

use std::task::Poll;

use reins_protocol::{Answer, ErrorCode, Event, ReinsError, Request, RequestId, RequestKind, RequestOrigin, Result};
use tokio::sync::oneshot;

use crate::LiveSession;
use crate::actor::Actor;
use crate::journal::Journal;
use crate::mailbox::Message;

#[derive(Clone)]
pub struct Asked {
    pub kind: RequestKind,
    /// Who asks, in words for the user.
    pub subagent: Option<String>,
    /// With one, a stop leaves the request open, since the session that waits for it is another.
    pub origin: Option<RequestOrigin>,
}

/// Dropping it withdraws the request.
pub struct PendingRequest(oneshot::Receiver<Answer>);

impl PendingRequest {
    /// For one that was never opened.
    pub(crate) fn settled(answer: Option<Answer>) -> Self {
        let (asker, answered) = oneshot::channel();
        let _ = answer.map(|answer| asker.send(answer));
        Self(answered)
    }

    /// The answer as it was given. There is none if the session was stopped, deleted or closed first.
    pub async fn answer(self) -> Option<Answer> {
        self.0.await.ok()
    }
}

impl LiveSession {
    /// Opens a request, whether or not a turn runs. What is allowed for the session neither answers it nor grows by it.
    pub async fn request(&self, asked: Asked) -> Result<PendingRequest> {
        self.ask(|reply| Message::Request(Box::new(asked), reply)).await
    }
}

#[derive(Default)]
pub struct Askers(Vec<(Request, oneshot::Sender<Answer>)>);

impl Askers {
    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    /// Says whether the request was one of these.
    pub async fn answer(&mut self, id: RequestId, answer: &Answer, journal: &mut Journal) -> Result<bool> {
        let Some(index) = self.0.iter().position(|(request, _)| request.id == id) else { return Ok(false) };
        if !self.0[index].0.kind.accepts(answer) {
            return Err(ReinsError::invalid("This answer does not fit the request"));
        }
        journal.commit([Event::RequestSettled { request: id, answer: Some(answer.clone()) }]).await?;
        let _ = self.0.remove(index).1.send(answer.clone());
        Ok(true)
    }

    /// Waits until one has stopped waiting for its answer. Safe to cancel.
    pub async fn deserted(&mut self) -> RequestId {
        std::future::poll_fn(|context| {
            let gone = self
                .0
                .iter_mut()
                .find_map(|(request, asker)| asker.poll_closed(context).is_ready().then_some(request.id));
            gone.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    pub fn withdraw(&mut self, which: impl Fn(&Request) -> bool, journal: &mut Journal) {
        for (request, _) in self.0.extract_if(.., |(request, _)| which(request)) {
            journal.push(Event::RequestSettled { request: request.id, answer: None });
        }
    }
}

impl Actor {
    pub async fn request(&mut self, Asked { mut kind, subagent, origin }: Asked) -> Result<PendingRequest> {
        if self.journal.session().deleted_at.is_some() {
            return Err(ReinsError::new(ErrorCode::NotFound, "This session was deleted").hint("Restore it first."));
        }
        // Only another session could keep such a grant.
        if let (RequestKind::Approval { scope, .. }, None) = (&mut kind, &origin) {
            *scope = None;
        }
        let request = Request { id: self.requests.next_id(), item: None, subagent, origin, kind };
        self.journal.commit([Event::RequestOpened { request: Box::new(request.clone()) }]).await?;
        let (asker, answer) = oneshot::channel();
        self.askers.0.push((request, asker));
        Ok(PendingRequest(answer))
    }
}
