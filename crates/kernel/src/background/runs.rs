//! One run of a schedule, from its ticket to its outcome.

use std::collections::BTreeMap;
use std::time::Duration;

use reins_automation::schedule::{Outcome, Ticket};
use reins_protocol::*;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::Kernel;

/// For work whose end sends no news, such as a hook's.
const LOOK_AGAIN: Duration = Duration::from_millis(200);
/// A harness whose background subagent has finished begins a turn of its own, to report on it.
const FOLLOW_UP_WAIT: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const RECENT_ITEMS: u32 = 200;

/// The run goes on if this is dropped.
pub struct StartedRun {
    pub schedule: String,
    /// It closes with nothing if the run fails before it has a session.
    pub session: oneshot::Receiver<SessionId>,
    pub ended: JoinHandle<Result<ScheduleRun>>,
}

pub fn config_of(draft: &ScheduleDraft, harness: &HarnessId, model: &Option<String>) -> SessionConfig {
    SessionConfig { model: model.clone(), access: draft.access, ..SessionConfig::new(harness.clone()) }
}

pub fn workflow_of(draft: &ScheduleDraft, workflow: &str, inputs: &BTreeMap<String, String>) -> WorkflowStart {
    let (workflow, cwd) = (workflow.to_owned(), draft.cwd.clone());
    WorkflowStart { workflow, cwd, inputs: inputs.clone(), access: draft.access, unattended: true }
}

impl Kernel {
    /// Runs it now, in this process.
    pub async fn schedule_run(&self, key: String) -> Result<StartedRun> {
        let started = self.begin_scheduled_run(self.with_book(move |book, now| book.begin_now(&key, now)).await?);
        self.announce(Change::Schedules).await;
        Ok(started)
    }

    pub(super) fn begin_scheduled_run(&self, ticket: Ticket) -> StartedRun {
        let (kernel, schedule, (tell, session)) = (self.clone(), ticket.id.clone(), oneshot::channel());
        let ended = tokio::spawn(async move {
            let background = &kernel.shared.background;
            let outcome = background.closing.run_until_cancelled(kernel.outcome_of(&ticket, tell)).await;
            // The run stays open, for whoever takes over to settle or resume.
            let Some(outcome) = outcome.filter(|_| !background.closing.is_cancelled()) else {
                background.closed.cancelled().await;
                return Ok(ScheduleRun { status: TurnStatus::Interrupted, ..ticket.run.clone() });
            };
            let outcome = outcome.unwrap_or_else(Outcome::failed);
            let run = kernel.with_book(move |book, now| book.end(ticket, outcome, now.at)).await;
            kernel.announce(Change::Schedules).await;
            run.inspect_err(|error| tracing::warn!(%error, "the end of a scheduled run was not saved"))
        });
        StartedRun { schedule, session, ended }
    }

    async fn outcome_of(&self, ticket: &Ticket, tell: oneshot::Sender<SessionId>) -> Result<Outcome> {
        let draft = &ticket.draft;
        match &draft.job {
            ScheduleJob::Prompt { text, harness, model, worktree } => {
                let session = self.session_for_run(draft, config_of(draft, harness, model), *worktree).await?;
                self.note_run_session(ticket, &session).await;
                let sent = self.session_send(session.clone(), Prompt::from(text.as_str())).await;
                if let Err(error) = sent {
                    self.release(&session).await;
                    return Err(error);
                }
                let _ = tell.send(session.clone());
                self.outcome_of_prompt(&session).await
            }
            ScheduleJob::Workflow { workflow, inputs } => {
                let session = match ticket.run.session.clone() {
                    // The schedule may have been given less access since.
                    Some(cut_off) if self.workflow_get(&cut_off).await?.0.access > draft.access => {
                        return Ok(Outcome::of(TurnStatus::Interrupted));
                    }
                    Some(cut_off) => cut_off,
                    None => self.workflow_start(workflow_of(draft, workflow, inputs)).await?,
                };
                self.note_run_session(ticket, &session).await;
                let _ = tell.send(session.clone());
                let run = self.workflow_finish(&session).await?;
                Ok(match run.status {
                    WorkflowStatus::Passed => Outcome::of(TurnStatus::Completed),
                    WorkflowStatus::Failed => Outcome::failed(reins_automation::workflow::outcome(&run)),
                    WorkflowStatus::Cancelled => Outcome::of(TurnStatus::Cancelled),
                    WorkflowStatus::Running | WorkflowStatus::Interrupted => Outcome::of(TurnStatus::Interrupted),
                })
            }
        }
    }

    async fn session_for_run(&self, draft: &ScheduleDraft, config: SessionConfig, worktree: bool) -> Result<SessionId> {
        if !worktree {
            return Ok(self.session_create(draft.cwd.clone(), config).await?.id);
        }
        let (watcher, mut progress) = mpsc::channel(4);
        tokio::spawn(async move { while progress.recv().await.is_some() {} });
        Ok(self.session_create_isolated(&draft.cwd, config, &watcher).await?.id)
    }

    async fn note_run_session(&self, ticket: &Ticket, session: &SessionId) {
        // A title that cannot be saved is no reason to end the run.
        let _ = self.session_rename(session.clone(), format!("{} #{}", ticket.draft.name, ticket.run.number)).await;
        let (id, session) = (ticket.id.clone(), session.clone());
        if let Err(error) = self.with_book(move |book, _| book.note_session(&id, session)).await {
            tracing::warn!(%error, "a run's session is missing from its schedule's history");
        }
        self.announce(Change::Schedules).await;
    }

    /// Waits for the turn and for all that it leads to: its gate's rounds, its subagents, its delegates and its queue.
    /// The harness is then closed, so that frequent runs do not pile up idle ones.
    async fn outcome_of_prompt(&self, id: &SessionId) -> Result<Outcome> {
        let mut changes = self.changes();
        loop {
            let session = self.store().session(id).await?;
            let is_here = self.runs_here(id).await;
            if is_here && (session.state != SessionState::Idle || session.team_is_active()) {
                let _ = timeout(LONGEST_SILENCE, changes.next_about(id)).await;
            } else if is_here && session.last_status == Some(TurnStatus::Completed) && self.has_subagents(id).await {
                while self.runs_here(id).await && self.has_subagents(id).await {
                    sleep(FOLLOW_UP_WAIT).await;
                }
                sleep(FOLLOW_UP_WAIT).await;
            } else if self.release(id).await {
                break;
            } else {
                sleep(LOOK_AGAIN).await;
            }
        }
        let last = self.store().page(id, None, 1).await?.turns.pop();
        Ok(match last {
            Some(Turn { status: TurnStatus::Completed, gate: Some(gate), .. }) if gate.verdict == Verdict::Failed => {
                Outcome::failed("The gate's checks failed")
            }
            Some(Turn { status: TurnStatus::Running, .. }) | None => Outcome::of(TurnStatus::Interrupted),
            Some(turn) => Outcome { status: turn.status, message: turn.failure.map(|failure| failure.message) },
        })
    }

    async fn has_subagents(&self, id: &SessionId) -> bool {
        let works = |ItemView { item, .. }: &ItemView| {
            item.status == ItemStatus::Running
                && matches!(&item.kind, ItemKind::Tool { call } if call.action == ToolAction::Subagent)
        };
        self.store().page(id, None, RECENT_ITEMS).await.is_ok_and(|page| page.items.iter().any(works))
    }
}
