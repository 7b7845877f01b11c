//! What each event does to the tables that are derived from the log.

use std::collections::BTreeSet;

use reins_protocol::{
    Answer, Blob, Event, Image, Item, ItemId, ItemKind, ItemStatus, Mark, Paste, RequestKind, Seq, Session,
    SessionConfig, SessionId, SessionState, Timestamp, ToolCall, Turn, TurnNumber, TurnStatus, Usage,
};
use reins_protocol::{HandoffState, OWN_LANE, ThreadLane};
use rusqlite::{Connection, Params, params};

use crate::error::Fallible;
use crate::json::{self, Json};
use crate::search::{index_item, index_title};
use crate::sessions::{Found, SessionKey};
use crate::timeline::{ITEM_COLUMNS, item_view};
use crate::trajectory::Tracer;

pub struct Projection<'db> {
    db: &'db Connection,
    key: SessionKey,
    session: Session,
    /// Items whose entry in the search index may be out of date.
    touched: BTreeSet<ItemId>,
    /// Read at the first event.
    tracer: Option<Tracer<'db>>,
}

pub fn new_session(
    id: SessionId,
    cwd: String,
    parent: Option<SessionId>,
    config: SessionConfig,
    at: Timestamp,
) -> Session {
    Session {
        id,
        title: String::new(),
        cwd,
        worktree: None,
        parent,
        origin: None,
        comparison: None,
        config,
        state: SessionState::Idle,
        turns: 0,
        redoable: 0,
        gate: None,
        handoff: None,
        team: None,
        workflow: None,
        last_status: None,
        context: None,
        queued: 0,
        queue_paused: false,
        pinned: false,
        archived: false,
        unread: false,
        deleted_at: None,
        created_at: at,
        updated_at: at,
    }
}

impl<'db> Projection<'db> {
    pub fn new(db: &'db Connection, found: Found) -> Self {
        Self { db, key: found.key, session: found.session, touched: BTreeSet::new(), tracer: None }
    }

    pub fn cleared(db: &'db Connection, found: Found) -> Fallible<Self> {
        clear(db, found.key)?;
        Ok(Self::new(db, found))
    }

    pub fn key(&self) -> SessionKey {
        self.key
    }

    /// The caller will index this new item itself.
    pub fn leave_unindexed(&mut self, item: ItemId) {
        self.touched.remove(&item);
    }

    pub fn apply(&mut self, seq: Seq, at: Timestamp, event: &Event) -> Fallible<()> {
        let key = self.key;
        for blob in blobs_in(event) {
            let (kind, bytes) = (crate::tally::blob_kind(event, blob), i64::try_from(blob.bytes).unwrap_or(0));
            self.run("INSERT OR IGNORE INTO blob_uses VALUES (?, ?, ?, ?)", (key, blob.id.as_str(), kind, bytes))?;
        }
        crate::usage::project(self.db, key, &self.session, at, event)?;
        let tracer = match &mut self.tracer {
            Some(tracer) => tracer,
            unread => unread.insert(Tracer::load(self.db, key)?),
        };
        let span = tracer.apply(seq, at, event)?;
        self.touched.extend(match event {
            Event::Item { item } => Some(item.id),
            Event::Text { item, .. } | Event::Retracted { item } => Some(*item),
            _ => None,
        });
        match event {
            Event::Created { cwd, parent, config } => {
                self.session = new_session(self.session.id.clone(), cwd.clone(), parent.clone(), config.clone(), at);
            }
            Event::Worktree { worktree } => {
                self.session.worktree = Some((**worktree).clone());
                self.run("UPDATE sessions SET cwd = ? WHERE key = ?", params![worktree.project, key])?;
            }
            Event::Forked { origin } => crate::forks::project(self.db, key, &mut self.session, at, origin)?,
            Event::Compared { comparison } => {
                self.session.comparison = Some(comparison.clone());
                crate::forks::relate(self.db, key, comparison)?;
            }
            Event::Configured { config } => self.session.config = config.clone(),
            Event::Titled { title } => {
                self.session.title = title.clone();
                index_title(self.db, key, title)?;
            }
            Event::Marked { mark, on } => match mark {
                Mark::Pinned => self.session.pinned = *on,
                Mark::Archived => self.session.archived = *on,
                Mark::Unread => self.session.unread = *on,
                Mark::Deleted => self.session.deleted_at = on.then_some(at),
            },
            Event::Queue { queue } => {
                (self.session.queued, self.session.queue_paused) = (queue.prompts.len() as u32, queue.paused.is_some());
                self.run("REPLACE INTO queues VALUES (?, ?, ?)", params![key, queue.is_draining(), Json(queue)])?;
            }
            Event::GateSet { setting } => {
                self.session.gate.get_or_insert_default().setting = setting.as_deref().cloned()
            }
            Event::PlanReviewed { .. } => self.session.gate.get_or_insert_default().plan = Some(seq),
            Event::GateRan { run } => {
                self.session.gate.get_or_insert_default().run = Some(seq);
                self.change_turn(run.turn, |turn| turn.gate = Some(run.clone().without_output()))?;
            }
            Event::Checkpoint { checkpoint } => crate::checkpoints::project(self.db, key, seq, checkpoint)?,
            Event::CheckpointDropped { id } => {
                self.run("DELETE FROM checkpoints WHERE session = ? AND id = ? AND sent_in IS NULL", params![key, id])?;
            }
            Event::Team { summary, .. } => {
                self.session.team = Some(*summary);
                self.run("INSERT INTO team_steps VALUES (?, ?)", params![key, seq])?;
            }
            Event::Workflow { change } => crate::workflows::project(&mut self.session, at, change),
            Event::Context { context } => self.session.context = Some(*context),
            Event::ThreadOpened { harness, account, thread } => {
                self.run("INSERT OR IGNORE INTO own_threads VALUES (?, ?)", (harness.as_str(), thread))?;
                self.run(
                    "UPDATE threads SET missed_from = ? WHERE session = ? AND missed_from IS NULL",
                    params![self.session.turns, key],
                )?;
                self.run(
                    "REPLACE INTO threads VALUES (?, ?, ifnull(?, ''), ?, NULL, ?, ?)",
                    params![key, harness.as_str(), account, thread, self.session.turns, self.session.lane()],
                )?;
            }
            Event::Instructed { instructions: given } => {
                let row = params![key, given.harness.as_str(), given.thread, seq];
                self.run("REPLACE INTO instructions VALUES (?, ?, ?, ?)", row)?;
            }
            Event::ThreadPoint { turn, thread, point } => {
                self.run("REPLACE INTO thread_points VALUES (?, ?, ?, ?)", params![key, turn, thread, point])?;
            }
            Event::Snapshots { turn, snapshots } => {
                self.change_turn(*turn, |turn| turn.snapshots = snapshots.clone())?
            }
            Event::HandedOff { handoff } => {
                self.change_turn(handoff.turn, |turn| {
                    (turn.handoff, turn.lane) = (Some(handoff.clone()), beside_own(handoff.lane));
                })?;
                (self.session.handoff, self.session.context) = (Some(handoff.clone()), None);
            }
            Event::HandoffSettled { turn, taken } => self.settle_handoff(*turn, *taken)?,
            Event::Undo { marker } => self.mark_undo(seq, marker)?,
            Event::TurnStarted { turn, harness, account, unprompted } => {
                self.save_turn(&Turn {
                    number: *turn,
                    harness: harness.clone(),
                    account: account.clone(),
                    unprompted: *unprompted,
                    status: TurnStatus::Running,
                    failure: None,
                    usage: Usage::default(),
                    started_at: at,
                    ended_at: None,
                    snapshots: Default::default(),
                    undone: Default::default(),
                    gate: None,
                    handoff: None,
                    lane: beside_own(self.session.lane()),
                })?;
                self.session.redoable = 0;
                (self.session.turns, self.session.last_status) = (*turn, Some(TurnStatus::Running));
                (self.session.updated_at, self.session.archived) = (at, false);
            }
            Event::Used { turn, usage, .. } => self.change_turn(*turn, |turn| turn.usage += *usage)?,
            Event::TurnEnded { turn, status, failure } => {
                self.change_turn(*turn, |turn| {
                    (turn.status, turn.failure, turn.ended_at) = (*status, failure.clone(), Some(at));
                })?;
                (self.session.last_status, self.session.updated_at) = (Some(*status), at);
                self.session.unread |= matches!(status, TurnStatus::Completed | TurnStatus::Failed);
            }
            Event::Item { item } => {
                let (open, ran_until) = (item.status == ItemStatus::Running, crate::activity::ran_until(item));
                self.run(
                    "INSERT INTO items (session, id, turn, role, open, body, span, ran_until)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
                     ON CONFLICT DO UPDATE SET role = ?4, open = ?5, body = ?6, ran_until = ?8",
                    params![key, item.id, item.turn, role(item), open, Json(item), span, ran_until],
                )?;
            }
            Event::Text { item, offset: 0, .. } => {
                self.run("UPDATE items SET text_from = ? WHERE session = ? AND id = ?", params![seq, key, item])?;
            }
            Event::Text { .. } => {}
            Event::Retracted { item } => self.run(
                "UPDATE items SET retracted = 1, open = 0, role = NULL WHERE session = ? AND id = ?",
                params![key, item],
            )?,
            Event::RequestOpened { request } => self.run(
                "INSERT INTO requests (session, id, open, body) VALUES (?, ?, 1, ?)",
                params![key, request.id, Json(request)],
            )?,
            Event::RequestSettled { request, answer } => self.run(
                "UPDATE requests SET open = 0, granted = ? WHERE session = ? AND id = ?",
                params![*answer == Some(Answer::AllowSession), key, request],
            )?,
        }
        Ok(())
    }

    /// Writes the session's summary, as it stands after the event `head`.
    pub fn save(mut self, head: Seq) -> Fallible<Session> {
        let waiting =
            self.db.prepare_cached("SELECT 1 FROM requests WHERE session = ? AND open")?.exists([self.key])?;
        self.session.state = match self.session.last_status {
            _ if waiting => SessionState::Waiting,
            Some(TurnStatus::Running) => SessionState::Running,
            _ => SessionState::Idle,
        };
        let session = &self.session;
        let team_waits = session.team.is_some_and(|team| team.needs_user);
        let attention = waiting || !session.archived && (session.unread || session.queue_paused || team_waits);
        self.run(
            "UPDATE sessions SET head = ?, updated_at = ?, busy = ?, attention = ?, pinned = ?, archived = ?,
                 deleted_at = ?, body = ? WHERE key = ?",
            params![
                head,
                session.updated_at,
                session.state != SessionState::Idle || session.team_is_active() || session.workflow_is_running(),
                attention,
                session.pinned,
                session.archived,
                session.deleted_at,
                Json(session),
                self.key
            ],
        )?;
        self.index_ended_items()?;
        self.tracer.as_mut().map_or(Ok(()), Tracer::save)?;
        Ok(self.session)
    }

    /// An item that still streams is left until it ends, so that its text is indexed once.
    fn index_ended_items(&self) -> Fallible<()> {
        let sql = format!("SELECT {ITEM_COLUMNS}, key, retracted FROM items WHERE session = ? AND id = ? AND NOT open");
        let mut query = self.db.prepare_cached(&sql)?;
        for id in &self.touched {
            if let Some(row) = query.query(params![self.key, id])?.next()? {
                let view = if row.get("retracted")? { None } else { Some(item_view(self.db, row)?) };
                index_item(self.db, row.get("key")?, view.as_ref())?;
            }
        }
        Ok(())
    }

    fn mark_undo(&mut self, seq: Seq, marker: &reins_protocol::UndoMarker) -> Fallible<()> {
        let undoes = marker.redoes.is_none();
        crate::undos::project(self.db, self.key, seq, self.session.turns, marker)?;
        self.session.redoable = self.session.redoable.saturating_add_signed(if undoes { 1 } else { -1 });
        for number in &marker.file_turns {
            self.change_turn(*number, |turn| turn.undone.files = undoes)?;
        }
        for number in &marker.conversation_turns {
            self.change_turn(*number, |turn| turn.undone.conversation = undoes)?;
        }
        self.session.handoff = crate::handoffs::latest(self.db, self.key)?;
        Ok(())
    }

    fn settle_handoff(&mut self, number: TurnNumber, taken: bool) -> Fallible<()> {
        let Some(mut handoff) = self.session.handoff.take_if(|handoff| handoff.turn == number) else { return Ok(()) };
        handoff.state = if taken { HandoffState::Taken } else { HandoffState::Failed };
        if !taken {
            self.session.redoable = handoff.redoable;
            let sql = "UPDATE undos SET after_turn = ?2 WHERE session = ?1 AND after_turn = ?2 - 1";
            self.run(sql, params![self.key, number])?;
        }
        self.change_turn(number, |turn| {
            (turn.handoff, turn.undone.conversation, turn.undone.files) = (Some(handoff), !taken, !taken);
        })?;
        self.session.handoff = crate::handoffs::latest(self.db, self.key)?;
        Ok(())
    }

    fn change_turn(&self, number: TurnNumber, change: impl FnOnce(&mut Turn)) -> Fallible<()> {
        let sql = "SELECT body FROM turns WHERE session = ? AND number = ?";
        let Some(mut turn) = json::one(self.db, sql, params![self.key, number])? else { return Ok(()) };
        change(&mut turn);
        self.save_turn(&turn)
    }

    fn save_turn(&self, turn: &Turn) -> Fallible<()> {
        let row = params![self.key, turn.number, turn.undone.conversation, Json(turn)];
        self.run("REPLACE INTO turns VALUES (?, ?, ?, ?)", row)
    }

    fn run(&self, sql: &str, params: impl Params) -> Fallible<()> {
        self.db.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }
}

fn beside_own(lane: ThreadLane) -> Option<ThreadLane> {
    Some(lane).filter(|lane| *lane != OWN_LANE)
}

fn role(item: &Item) -> Option<&'static str> {
    match &item.kind {
        _ if item.parent.is_some() => None,
        ItemKind::Prompt { steer: false, .. } => Some("prompt"),
        ItemKind::Prompt { .. } => Some("steer"),
        ItemKind::Message => Some("reply"),
        ItemKind::Plan { steps } => Some(if steps.is_empty() { "plan" } else { "checklist" }),
        ItemKind::Tool { call } if call.action == reins_protocol::ToolAction::Command => Some("command"),
        _ => None,
    }
}

/// Removes all that is derived from a session's log, but for its own row.
pub fn clear(db: &Connection, session: SessionKey) -> Fallible<()> {
    db.execute("DELETE FROM search WHERE rowid IN (SELECT key FROM items WHERE session = ?)", [session])?;
    let trajectory = ["trajectories", "trajectory_pages", "trajectory_names"];
    for table in ["turns", "items", "requests", "threads", "thread_points", "undos", "queues", "usage", "blob_uses"]
        .into_iter()
        .chain(["checkpoints", "instructions", "relatives", "team_steps"])
        .chain(trajectory)
    {
        db.execute(&format!("DELETE FROM {table} WHERE session = ?"), [session])?;
    }
    Ok(())
}

fn blobs_in(event: &Event) -> Vec<&Blob> {
    fn attached<'a>(images: &'a [Image], pastes: &'a [Paste]) -> Vec<&'a Blob> {
        images.iter().map(|image| &image.blob).chain(pastes.iter().map(|paste| &paste.blob)).collect()
    }
    fn diffs(call: &ToolCall) -> impl Iterator<Item = &Blob> {
        call.changes.iter().filter_map(|change| change.full_diff.as_ref())
    }
    match event {
        Event::Item { item } => match &item.kind {
            ItemKind::Prompt { images, pastes, .. } => attached(images, pastes),
            ItemKind::Screenshot { image } => vec![&image.blob],
            ItemKind::Tool { call } => diffs(call).chain(&item.full_text).collect(),
            _ => Vec::new(),
        },
        Event::RequestOpened { request } => match &request.kind {
            RequestKind::Approval { call, .. } => diffs(call).collect(),
            _ => Vec::new(),
        },
        Event::Queue { queue } => {
            queue.prompts.iter().flat_map(|queued| attached(&queued.prompt.images, &queued.prompt.pastes)).collect()
        }
        _ => Vec::new(),
    }
}
