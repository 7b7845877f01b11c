//! Gives the packet builder what is not in the log, and keeps checkpoints.

use std::path::{Path, PathBuf};

use reins_protocol::*;
use reins_session::packet::{self, Brief, ChangedFile, Work};
use reins_workspace::review::{self, Contents};
use serde_json::json;

use crate::{Kernel, blocking};

/// How many turns are looked at, at each end of those that a packet tells of.
const TURNS_READ: TurnNumber = 50;
/// No more diffs are made once they come to this.
const DIFF_BYTES: usize = 512 << 10;
const MAX_KEPT: usize = 50;

impl Kernel {
    /// It writes nothing to the log. `first` is the first turn that the receiver has missed.
    pub(crate) async fn build_packet(
        &self,
        session: &Session,
        mode: HandoffMode,
        first: TurnNumber,
        has_bridge: bool,
    ) -> Result<Packet> {
        let brief = Brief::new(mode, first, session.turns);
        let work = Some(self.work_since(session, brief.first, mode == HandoffMode::Review).await?);
        packet::build(self.store(), &session.id, Brief { has_bridge, work, ..brief }).await
    }

    /// For a packet that has been outside, and is about to be sent.
    pub(crate) async fn seal_packet(&self, session: &Session, packet: Packet) -> Result<Packet> {
        let mut packet = blocking(move || packet::seal(packet)).await?;
        let drift = self.drift(session, &packet, self.snapshot_now(session).await).await?;
        packet::note_drift(&mut packet, drift);
        Ok(packet)
    }

    pub async fn checkpoint_keep(&self, session: SessionId, mut checkpoint: Checkpoint) -> Result<Checkpoint> {
        if checkpoint.prompt.len() > MAX_PACKET_BYTES as usize {
            let message = format!("A checkpoint's prompt may have {MAX_PACKET_BYTES} bytes at most");
            return Err(ReinsError::invalid(message).hint("Shorten it."));
        }
        let packet = checkpoint.packet;
        (checkpoint.packet, checkpoint.sent_in) = (blocking(move || packet::seal(packet)).await?, None);
        let call = ("checkpoint_keep", json!({ "session": session, "checkpoint": checkpoint }));
        self.route(&session, call, |live| {
            let (session, mut checkpoint) = (&session, checkpoint.clone());
            async move {
                checkpoint.id = match checkpoint.id.as_str() {
                    "" if self.store().checkpoints(session, None).await?.len() >= MAX_KEPT => {
                        let message = format!("The session already keeps {MAX_KEPT} checkpoints");
                        return Err(ReinsError::invalid(message).hint("Discard one first."));
                    }
                    "" => uuid::Uuid::new_v4().to_string(),
                    id => self.kept_id(session, id).await?,
                };
                live.record(vec![Event::Checkpoint { checkpoint: Box::new(checkpoint.clone()) }]).await?;
                Ok(checkpoint)
            }
        })
        .await
    }

    pub async fn checkpoint_drop(&self, session: SessionId, id: String) -> Result<()> {
        let id = self.kept_id(&session, &id).await?;
        let call = ("checkpoint_drop", json!({ "session": session, "id": id }));
        self.route(&session, call, |live| {
            let id = id.clone();
            async move { live.record(vec![Event::CheckpointDropped { id }]).await }
        })
        .await
    }

    pub async fn checkpoint_list(
        &self,
        session: SessionId,
        sent_in: Option<TurnNumber>,
    ) -> Result<Vec<CheckpointState>> {
        let store = self.store_of(&session);
        let (found, session) = (store.checkpoints(&session, sent_in).await?, store.session(&session).await?);
        let drifts = sent_in.is_none() && !found.is_empty() && !crate::exports::is_replayed(&session.id);
        let now = if drifts { self.snapshot_now(&session).await } else { None };
        let mut states = Vec::new();
        for (at, checkpoint) in found {
            let drift = match drifts {
                true => self.drift(&session, &checkpoint.packet, now.clone()).await?,
                false => Drift::default(),
            };
            states.push(CheckpointState { checkpoint, at, drift });
        }
        Ok(states)
    }

    async fn kept_id(&self, session: &SessionId, id: &str) -> Result<String> {
        match self.store().checkpoint(session, id).await? {
            Checkpoint { sent_in: Some(turn), .. } => {
                let message = format!("That checkpoint was sent with turn {turn}, and stays as it went");
                Err(ReinsError::new(ErrorCode::TooLate, message).hint("Build a new packet."))
            }
            kept => Ok(kept.id),
        }
    }

    /// A handoff must work where a snapshot does not, so a failure only leaves the files unknown.
    async fn snapshot_now(&self, session: &Session) -> Option<SnapshotId> {
        let (snapshots, cwd, id) = (self.snapshots(), session.cwd.clone(), session.id.clone());
        let taken = blocking(move || snapshots.take(Path::new(&cwd), Some(&id))).await;
        taken.inspect_err(|error| tracing::warn!(%error, "a packet has no snapshot")).ok()
    }

    async fn drift(&self, session: &Session, packet: &Packet, now: Option<SnapshotId>) -> Result<Drift> {
        let (snapshots, pair) = (self.snapshots(), packet.snapshot.clone().zip(now));
        let changed = blocking(move || Ok(pair.and_then(|pair| review::between(&snapshots, &[pair]).ok()))).await?;
        Ok(Drift {
            files_unknown: changed.is_none(),
            changed_files: changed.map_or(0, |files| files.len() as u32),
            ..self.store().drift(&session.id, packet).await?
        })
    }

    async fn work_since(&self, session: &Session, first: TurnNumber, with_diffs: bool) -> Result<Work> {
        let (store, id) = (self.store(), &session.id);
        let earliest = store.turns(id, first, first.saturating_add(TURNS_READ)).await?;
        let latest = store.turns(id, first.max(session.turns.saturating_sub(TURNS_READ)), session.turns).await?;
        let start = match earliest.into_iter().find_map(|turn| Some((turn.number, turn.snapshots.before?))) {
            Some((turn, before)) => Some((format!("since before turn {turn}"), before)),
            // The receiver has missed no turn, but the user may have edited since.
            None if first > session.turns => {
                let last = store.turns(id, session.turns, session.turns).await?.pop();
                last.and_then(|turn| Some((format!("since turn {}", turn.number), turn.snapshots.after?)))
            }
            None => None,
        };
        let snapshot = self.snapshot_now(session).await;
        let mut work = Work {
            git: self.git_status(session.cwd.clone(), Some(id.clone())).await.ok().flatten(),
            snapshot,
            ..Work::default()
        };
        let git = self.git(&session.cwd).await.ok();
        let contents = Contents { root: PathBuf::from(&session.cwd), snapshots: self.snapshots(), git };
        blocking(move || {
            let (snapshots, git) = (&contents.snapshots, contents.git.as_ref().filter(|_| work.git.is_some()));
            work.commit = git.and_then(|git| git.resolve("HEAD").ok()?);
            work.fingerprint = work.snapshot.as_ref().and_then(|now| snapshots.fingerprint(now).ok());
            let by_snapshots = start
                .zip(work.snapshot.clone())
                .and_then(|((since, before), now)| Some((since, review::between(snapshots, &[(before, now)]).ok()?)));
            // An imported session has no snapshots, and an old one has lost them.
            let by_git = || Some(("since the last commit".to_owned(), review::against(git?, None).ok()?));
            let Some((since, files)) = by_snapshots.or_else(by_git) else { return Ok(work) };
            let (outlines, unlisted) = contents.first_outlines(files)?;
            let (changers, mut bytes) = (contents.changers(&latest), 0);
            for file in outlines {
                let diff = if with_diffs && bytes < DIFF_BYTES { contents.redacted_diff(&file)? } else { None };
                bytes += diff.as_ref().map_or(0, String::len);
                work.files.push(ChangedFile { turn: changers.get(&file.path).copied(), diff, file });
            }
            Ok(Work { compared: Some(since), unlisted, ..work })
        })
        .await
    }
}
