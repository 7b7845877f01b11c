//! Copies what is sound in a zip into a scratch store, where the usual commands can read it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use reins_protocol::{
    BlobId, EVENT_VERSION, Event, Item, ItemStatus, ReinsError, Replay, ReplayedSession, Result, SessionConfig,
    SessionId, TeamChange, TurnStatus, WorkflowChange,
};
use reins_store::{ImportedEvent, Store};
use tokio::runtime::Handle;

use super::Keeper;
use crate::Progress;

/// How the ids of copies begin. No session of the user's own has such an id.
pub const REPLAYED_PREFIX: &str = "replay-";
const BATCH_BYTES: usize = 1 << 20;

pub struct Loaded {
    /// Its sessions have the ids of the copies.
    pub replay: Replay,
    pub blobs: HashSet<BlobId>,
}

/// `name` tells these copies from those of any other zip that is open.
pub async fn load(path: PathBuf, scratch: Store, name: String, progress: Progress) -> Result<Loaded> {
    let load = move || {
        let runtime = Handle::current();
        let mut loader = Loader { scratch, runtime, name, ids: HashMap::new(), blobs: HashSet::new(), copy: None };
        let mut replay = super::read(&path, &progress, Some(&mut loader))?;
        for session in &mut replay.sessions {
            (session.id, session.parent) = loader.ids_of(session);
        }
        Ok(Loaded { replay, blobs: loader.blobs })
    };
    tokio::task::spawn_blocking(load).await.map_err(ReinsError::internal)?
}

struct Loader {
    scratch: Store,
    runtime: Handle,
    name: String,
    /// The id of each copy, by that in the zip.
    ids: HashMap<SessionId, SessionId>,
    blobs: HashSet<BlobId>,
    copy: Option<SessionCopy>,
}

/// The session that is being copied.
struct SessionCopy {
    id: SessionId,
    parent: Option<SessionId>,
    /// Stands in for that of a first line that is lost. It is taken once the session is created.
    config: Option<SessionConfig>,
    unsaved: Vec<ImportedEvent>,
    unsaved_bytes: usize,
}

impl Loader {
    fn ids_of(&self, session: &ReplayedSession) -> (SessionId, Option<SessionId>) {
        let of_copy = |id| self.ids.get(id).cloned();
        (of_copy(&session.id).unwrap_or_else(|| session.id.clone()), session.parent.as_ref().and_then(of_copy))
    }

    /// A member that is not in the zip gets an id that no session has, so that it cannot stand for a real one.
    fn point_at_copies(&self, imported: &mut ImportedEvent) -> Result<()> {
        let session = match &mut imported.event {
            Some(Event::Team { change, .. }) => match &mut **change {
                TeamChange::Member { member } => Some(&mut member.session),
                TeamChange::Branch { branch } => Some(&mut branch.session),
                _ => None,
            },
            Some(Event::Workflow { change }) => match &mut **change {
                WorkflowChange::Step { progress, .. } => progress.session.as_mut(),
                _ => None,
            },
            _ => None,
        };
        let Some(session) = session else { return Ok(()) };
        let absent = || SessionId(format!("{REPLAYED_PREFIX}{}-0", self.name));
        *session = self.ids.get(session).cloned().unwrap_or_else(absent);
        imported.json = serde_json::to_string(&imported.event).map_err(ReinsError::internal)?;
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let Some(copy) = &mut self.copy else { return Ok(()) };
        copy.unsaved_bytes = 0;
        self.runtime.block_on(self.scratch.import(copy.id.clone(), std::mem::take(&mut copy.unsaved)))
    }

    /// Ends what was still open at the export, since nothing else ever will.
    async fn settle(&self, id: &SessionId) -> Result<()> {
        let standing = self.scratch.standing(id).await?;
        let at = standing.head_at;
        let stop =
            |item| Event::Item { item: Box::new(Item { status: ItemStatus::Stopped, ended_at: Some(at), ..item }) };
        let withdrawn =
            standing.open_requests.iter().map(|open| Event::RequestSettled { request: open.id, answer: None });
        let turn = (standing.session.last_status == Some(TurnStatus::Running)).then_some(standing.session.turns);
        let ended = turn.map(|turn| Event::TurnEnded { turn, status: TurnStatus::Interrupted, failure: None });
        let events = withdrawn.chain(standing.open_items.into_iter().map(stop)).chain(ended);
        self.scratch.append(id, Arc::new(events.map(|event| (at, event)).collect())).await.map(drop)
    }
}

impl SessionCopy {
    /// The first event of a copy is always our own, with the parent's new id.
    fn create(&mut self, first: Option<&ImportedEvent>) -> Result<()> {
        let Some(stand_in) = self.config.take() else { return Ok(()) };
        let (cwd, config) = match first.and_then(|first| first.event.clone()) {
            Some(Event::Created { cwd, config, .. }) => (cwd, config),
            _ => (String::new(), stand_in),
        };
        let event = Event::Created { cwd, parent: self.parent.clone(), config };
        let json = serde_json::to_string(&event).map_err(ReinsError::internal)?;
        let at = first.map_or(0, |first| first.at);
        self.unsaved.push(ImportedEvent { at, version: EVENT_VERSION, json, event: Some(event) });
        Ok(())
    }
}

impl Keeper for Loader {
    fn expect_session(&mut self, id: &SessionId) {
        let of_copy = SessionId(format!("{REPLAYED_PREFIX}{}-{}", self.name, self.ids.len() + 1));
        self.ids.insert(id.clone(), of_copy);
    }

    fn begin_session(&mut self, session: &ReplayedSession) {
        let (id, parent) = self.ids_of(session);
        let config = Some(SessionConfig::new(session.harness.clone()));
        self.copy = Some(SessionCopy { id, parent, config, unsaved: Vec::new(), unsaved_bytes: 0 });
    }

    fn event(&mut self, mut event: ImportedEvent) -> Result<()> {
        self.point_at_copies(&mut event)?;
        // Nothing can show an unknown event, and a mark could hide the copy or have it erased.
        let Some(copy) = self.copy.as_mut().filter(|_| !matches!(event.event, None | Some(Event::Marked { .. })))
        else {
            return Ok(());
        };
        copy.create(Some(&event))?;
        if !matches!(event.event, Some(Event::Created { .. })) {
            copy.unsaved_bytes += event.json.len();
            copy.unsaved.push(event);
        }
        if copy.unsaved_bytes >= BATCH_BYTES { self.save() } else { Ok(()) }
    }

    fn end_session(&mut self) -> Result<()> {
        self.copy.as_mut().map_or(Ok(()), |copy| copy.create(None))?;
        self.save()?;
        self.copy.take().map_or(Ok(()), |copy| self.runtime.block_on(self.settle(&copy.id)))
    }

    fn blob(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.blobs.insert(self.runtime.block_on(self.scratch.put_blob(bytes))?.id);
        Ok(())
    }
}
