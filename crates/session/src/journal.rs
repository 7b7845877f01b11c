//! Holds a session's events until they are saved, and tells subscribers of them.
//!
//! An event is announced once it is saved, with its number. Text is the exception: deltas are announced at once,
//! and saved joined, when something else is or after [`TEXT_DELAY`].

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reins_protocol::{
    Blob, Change, Event, ItemId, Result, Seq, Session, SessionState, Timestamp, TurnStatus, Update, now, text_units,
};
use reins_store::blob_of;
use tokio::sync::broadcast;
use tokio::time::Instant;

use crate::{Attachment, Services};

pub type Updates = Arc<Vec<Update>>;

const TEXT_DELAY: Duration = Duration::from_secs(1);
const RETRY_DELAY: Duration = Duration::from_secs(5);
/// A subscriber that is this many batches behind catches up from the log.
const BACKLOG: usize = 256;

pub struct Journal {
    services: Services,
    /// As of the last save.
    session: Session,
    head: Seq,
    unsaved: Arc<Vec<(Timestamp, Event)>>,
    unsaved_blobs: Vec<Arc<[u8]>>,
    /// How much of each unsaved event subscribers have had, by its index.
    announced: Vec<Announced>,
    /// The unsaved text event that an item's next delta joins.
    open_text: HashMap<ItemId, usize>,
    urgent: bool,
    due: Option<Instant>,
    updates: broadcast::Sender<Updates>,
}

#[derive(Clone, Copy, Default)]
struct Announced {
    any: bool,
    bytes: usize,
    units: u32,
}

impl Journal {
    pub fn new(services: Services, session: Session, head: Seq) -> Self {
        Self {
            services,
            session,
            head,
            unsaved: Arc::default(),
            unsaved_blobs: Vec::new(),
            announced: Vec::new(),
            open_text: HashMap::new(),
            urgent: false,
            due: None,
            updates: broadcast::Sender::new(BACKLOG),
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn push(&mut self, event: Event) {
        self.push_at(now(), event);
    }

    pub fn push_at(&mut self, at: Timestamp, event: Event) {
        match &event {
            Event::Text { item, .. } => {
                self.open_text.insert(*item, self.unsaved.len());
                self.due.get_or_insert_with(|| Instant::now() + TEXT_DELAY);
            }
            _ => self.urgent = true,
        }
        Arc::make_mut(&mut self.unsaved).push((at, event));
        self.announced.push(Announced::default());
    }

    /// Adds to an item's text, which is `offset` units long so far.
    pub fn append_text(&mut self, item: ItemId, offset: u32, delta: &str) {
        match self.open_text.get(&item).map(|&index| &mut Arc::make_mut(&mut self.unsaved)[index].1) {
            Some(Event::Text { text, .. }) => text.push_str(delta),
            _ => self.push(Event::Text { item, offset, text: delta.to_owned() }),
        }
    }

    /// The blob is saved before any event that names it.
    pub fn add_blob(&mut self, bytes: &[u8]) -> Blob {
        self.unsaved_blobs.push(bytes.into());
        blob_of(bytes)
    }

    /// When [`Self::save`] should be called, if anything waits.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Passes on what was pushed: by saving it or, if it is only text, by announcing it.
    pub async fn publish(&mut self) -> Result<()> {
        if self.urgent {
            return self.save().await;
        }
        self.announce(|_| None);
        Ok(())
    }

    /// On failure the events are kept, and are due again shortly.
    pub async fn save(&mut self) -> Result<()> {
        self.urgent = false;
        self.due = None;
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let saved = self.write().await.inspect_err(|_| self.due = Some(Instant::now() + RETRY_DELAY))?;
        let first = self.head + 1;
        self.announce(|index| Some(first + index as Seq));
        self.discard_from(0);
        self.head = saved.seq;
        self.set_session(saved.session);
        Ok(())
    }

    /// Saves these events now, or else forgets them, so that a refused command has no effect.
    pub async fn commit(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let before = self.unsaved.len();
        events.into_iter().for_each(|event| self.push(event));
        self.save().await.inspect_err(|_| self.discard_from(before))
    }

    /// Tells subscribers how the session came to rest although that could not be saved, so that none waits forever.
    pub fn announce_unsaved(&mut self) {
        self.urgent = false;
        self.announce(|_| None);
        let last_status = self.unsaved.iter().rev().find_map(|(_, event)| match event {
            Event::TurnEnded { status, .. } => Some(*status),
            _ => None,
        });
        let last_status = last_status.or(self.session.last_status.filter(|status| *status != TurnStatus::Running));
        self.set_session(Session { state: SessionState::Idle, last_status, ..self.session.clone() });
    }

    /// For a new subscriber, which finds none of it in the log.
    pub fn repeat_unsaved(&mut self) {
        self.announced.fill(Announced::default());
    }

    pub fn announce_session(&self) {
        let _ = self.services.changes.send(Change::Session { session: Box::new(self.session.clone()) });
    }

    /// Call it just after a save, so that the log and the subscription meet with no gap.
    pub fn attach(&self) -> Attachment {
        Attachment { head: self.head, updates: self.updates.subscribe() }
    }

    async fn write(&mut self) -> Result<reins_store::Appended> {
        while let Some(bytes) = self.unsaved_blobs.last() {
            self.services.store.put_blob(bytes.clone()).await?;
            self.unsaved_blobs.pop();
        }
        self.services.store.append(&self.session.id, self.unsaved.clone()).await
    }

    fn announce(&mut self, number: impl Fn(usize) -> Option<Seq>) {
        let mut batch = Vec::new();
        for (index, ((at, event), sent)) in self.unsaved.iter().zip(&mut self.announced).enumerate() {
            let seq = number(index);
            let news = match event {
                Event::Text { text, .. } if sent.any && text.len() == sent.bytes => None,
                Event::Text { item, offset, text } => {
                    let (offset, text) = (offset + sent.units, text[sent.bytes..].to_owned());
                    sent.bytes += text.len();
                    sent.units += text_units(&text);
                    Some(Event::Text { item: *item, offset, text })
                }
                // It adds up, so unlike the others it must not be heard twice.
                Event::Used { .. } if seq.is_none() => continue,
                _ if sent.any && seq.is_none() => None,
                _ => Some(event.clone()),
            };
            sent.any = true;
            batch.extend(news.map(|event| Update { seq, at: *at, event }));
        }
        if !batch.is_empty() {
            let _ = self.updates.send(Arc::new(batch));
        }
    }

    fn discard_from(&mut self, index: usize) {
        Arc::make_mut(&mut self.unsaved).truncate(index);
        self.announced.truncate(index);
        self.open_text.retain(|_, open| *open < index);
    }

    fn set_session(&mut self, session: Session) {
        if session != self.session {
            self.session = session;
            self.announce_session();
        }
    }
}
