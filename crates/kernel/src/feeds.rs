//! The stream commands. A feed outlasts everything behind it: actors that come and go, an owner in another
//! process that dies, and a reader that falls behind.

use std::time::Duration;

use reins_protocol::{Change, Event, Result, Seq, SessionId, SessionState, Update, text_units};
use reins_session::{Attachment, LiveSession};
use serde_json::json;
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::exports::is_replayed;
use crate::routing::not_here;
use crate::{Feed, Kernel};

/// The page draws streamed text about 30 times a second at most, and each batch costs it a script to run.
const FRAME: Duration = Duration::from_millis(33);
const RETRY: Duration = Duration::from_millis(200);
const FEED_BACKLOG: usize = 4;

/// Runs `fill` until it ends or nobody reads the feed.
pub(crate) fn feed<T: Send + 'static, F: Future<Output: Send> + Send + 'static>(
    fill: impl FnOnce(mpsc::Sender<T>) -> F,
) -> Feed<T> {
    let (sender, feed) = mpsc::channel(FEED_BACKLOG);
    let filling = fill(sender.clone());
    tokio::spawn(async move {
        tokio::select! {
            _ = filling => {}
            () = sender.closed() => {}
        }
    });
    feed
}

/// The changes of this process and, unless it serves a peer, of the others.
pub(crate) struct Changes {
    local: broadcast::Receiver<Change>,
    foreign: Option<broadcast::Receiver<Change>>,
}

impl Changes {
    async fn next(&mut self) -> Change {
        let heard = match &mut self.foreign {
            None => self.local.recv().await,
            Some(foreign) => tokio::select! {
                change = self.local.recv() => change,
                change = foreign.recv() => change,
            },
        };
        match heard {
            Ok(change) => change,
            Err(RecvError::Lagged(_)) => Change::Reload,
            Err(RecvError::Closed) => std::future::pending().await,
        }
    }

    pub async fn next_about(&mut self, id: &SessionId) {
        loop {
            match self.next().await {
                Change::Session { session } if session.id == *id => return,
                Change::Reload => return,
                _ => {}
            }
        }
    }
}

impl Kernel {
    pub async fn changes_watch(&self) -> Result<Feed<Change>> {
        let mut changes = self.changes();
        if !self.local_only {
            self.follow_peers().await?;
        }
        Ok(feed(|sender| async move {
            let mut change = Change::Reload;
            while sender.send(change).await.is_ok() {
                change = changes.next().await;
            }
        }))
    }

    pub async fn session_watch(&self, session: SessionId, after: Seq) -> Result<Feed<Vec<Update>>> {
        let watcher = |sender| Watcher { kernel: self.clone(), id: session.clone(), after, sender };
        if self.local_only {
            let live = self.shared.live.get(&session).await.ok_or_else(not_here)?;
            let attachment = live.attach().await?;
            return Ok(feed(|sender| {
                let mut watcher = watcher(sender);
                async move { watcher.follow(attachment).await }
            }));
        }
        self.store_of(&session).session(&session).await?;
        if is_replayed(&session) {
            return Ok(feed(|_| std::future::pending::<()>()));
        }
        self.follow_peers().await?;
        Ok(feed(|sender| watcher(sender).run()))
    }

    /// It gives nothing: that it is open is the message.
    pub async fn queue_hold_edits(&self, session: SessionId) -> Result<Feed<()>> {
        if self.local_only {
            let hold = self.shared.live.get(&session).await.ok_or_else(not_here)?.hold_edits().await?;
            return Ok(feed(|_| hold.keep()));
        }
        self.follow_peers().await?;
        let kernel = self.clone();
        Ok(feed(|_| async move {
            loop {
                kernel.hold_edits_with_current_owner(&session).await;
            }
        }))
    }

    /// Returns when the session may have changed hands.
    async fn hold_edits_with_current_owner(&self, id: &SessionId) {
        let mut changes = self.changes();
        if let Some(live) = self.shared.live.get(id).await
            && let Ok(hold) = live.hold_edits().await
        {
            return hold.keep().await;
        }
        let args = json!({ "session": id });
        tokio::select! {
            Ok(mut stream) = self.shared.peers.ask_owner("queue_hold_edits", &args) => {
                stream.next::<()>().await;
            }
            () = changes.next_about(id) => {}
        }
    }

    pub(crate) fn changes(&self) -> Changes {
        let foreign = (!self.local_only).then(|| self.shared.foreign_changes.subscribe());
        Changes { local: self.shared.services.changes.subscribe(), foreign }
    }
}

struct Watcher {
    kernel: Kernel,
    id: SessionId,
    /// The last numbered event that the reader has had.
    after: Seq,
    sender: mpsc::Sender<Vec<Update>>,
}

impl Watcher {
    async fn run(mut self) {
        loop {
            if let Err(error) = self.follow_current_owner().await {
                tracing::debug!(session = %self.id, %error, "its feed starts again");
                sleep(RETRY).await;
            }
        }
    }

    /// Returns when the session may have changed hands.
    async fn follow_current_owner(&mut self) -> Result<()> {
        let kernel = self.kernel.clone();
        let mut changes = kernel.changes();
        if let Some(live) = kernel.shared.live.get(&self.id).await {
            return self.follow_local(live).await;
        }
        let args = json!({ "session": self.id, "after": self.after });
        let owner = tokio::select! {
            owner = kernel.shared.peers.ask_owner("session_watch", &args) => owner,
            // A suspended peer never says that it is not the owner, and the session may start meanwhile.
            () = changes.next_about(&self.id) => return Ok(()),
        };
        if let Ok(mut stream) = owner {
            while let Some(batch) = stream.next().await {
                self.send(batch).await;
            }
            return Ok(());
        }
        let session = kernel.store().session(&self.id).await?;
        let at_rest = session.state == SessionState::Idle && !session.workflow_is_running();
        self.catch_up(Seq::MAX).await?;
        if at_rest {
            changes.next_about(&self.id).await;
        } else if kernel.claim(&self.id).await?.is_none() {
            // Its owner is starting or dying.
            let _ = timeout(RETRY, changes.next_about(&self.id)).await;
        }
        Ok(())
    }

    async fn follow_local(&mut self, live: LiveSession) -> Result<()> {
        self.follow(live.attach().await?).await
    }

    /// Returns when the actor ends, or when the reader has fallen too far behind to go on live.
    async fn follow(&mut self, Attachment { head, mut updates }: Attachment) -> Result<()> {
        self.catch_up(head).await?;
        let mut next_frame = Instant::now();
        while let Ok(first) = updates.recv().await {
            let mut batch = Vec::new();
            join(&mut batch, &first);
            let mut broken = false;
            // Nothing follows the end of a turn closely, so that need not wait for the frame.
            while !broken && !batch.last().is_some_and(|update| matches!(update.event, Event::TurnEnded { .. })) {
                match timeout_at(next_frame, updates.recv()).await {
                    Ok(Ok(more)) => join(&mut batch, &more),
                    Ok(Err(_)) => broken = true,
                    Err(_) => break,
                }
            }
            self.send(batch).await;
            if broken {
                break;
            }
            next_frame = Instant::now() + FRAME;
        }
        Ok(())
    }

    async fn catch_up(&mut self, head: Seq) -> Result<()> {
        while self.after < head {
            let (mut batch, last) = self.kernel.store().events_after(&self.id, self.after).await?;
            if last == self.after {
                break;
            }
            batch.retain(|update| update.seq <= Some(head));
            self.send(batch).await;
            self.after = last.min(head);
        }
        Ok(())
    }

    async fn send(&mut self, batch: Vec<Update>) {
        self.after = batch.iter().rev().find_map(|update| update.seq).unwrap_or(self.after);
        if !batch.is_empty() {
            // If the reader has gone, `feed` is about to drop us.
            let _ = self.sender.send(batch).await;
        }
    }
}

/// Adds updates to a batch, making one of live deltas that follow each other.
fn join(batch: &mut Vec<Update>, more: &[Update]) {
    for update in more {
        match (batch.last_mut(), &update.event) {
            (
                Some(Update { seq: None, event: Event::Text { item, offset, text }, .. }),
                Event::Text { item: next_item, offset: next_offset, text: next },
            ) if update.seq.is_none() && item == next_item && *offset + text_units(text) == *next_offset => {
                text.push_str(next)
            }
            _ => batch.push(update.clone()),
        }
    }
}
