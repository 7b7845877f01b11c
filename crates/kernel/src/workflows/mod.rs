//! Workflows: the wiring of `reins_automation::workflow` to sessions, gates and reviews.
//!
//! `starting` admits a run, `runs` keeps those of this process, and `working` and `prompting` carry out their steps.

mod prompting;
mod runs;
mod starting;
mod working;

use reins_protocol::*;
use serde_json::json;

pub use self::runs::Runs;
use crate::exports::is_replayed;
use crate::feeds::feed;
use crate::routing::not_here;
use crate::{Feed, Kernel};

const RUNS_LISTED: u32 = 50;
/// An older run would start on files, and at a time, that its user no longer expects.
const RESUMED_WITHIN_MILLIS: Timestamp = 24 * 60 * 60 * 1000;

impl Kernel {
    pub async fn workflow_runs(&self, cwd: Option<String>) -> Result<Vec<Session>> {
        let project = match cwd {
            Some(cwd) => self.project_of(Some(self.folder(&cwd).await?)).await?,
            None => None,
        };
        self.store().workflow_runs(project, RUNS_LISTED).await
    }

    /// With the last event of its log that it reflects.
    pub async fn workflow_get(&self, session: &SessionId) -> Result<(WorkflowRun, Seq)> {
        self.store_of(session).workflow_run(session).await?.ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("The session {session} is no run of a workflow"))
                .hint("`reins workflow runs` lists those that are.")
        })
    }

    pub async fn workflow_watch(&self, session: SessionId) -> Result<Feed<WorkflowRun>> {
        let (mut run, head) = self.workflow_get(&session).await?;
        if is_replayed(&session) && run.status == WorkflowStatus::Running {
            let at = run.started_at;
            reins_automation::workflow::interrupt(&run).iter().for_each(|change| run.apply(change, at));
        }
        let mut updates = self.session_watch(session, head).await?;
        Ok(feed(|sender| async move {
            while sender.send(run.clone()).await.is_ok() {
                let mut has_changed = false;
                while !has_changed {
                    let Some(batch) = updates.recv().await else { return };
                    for update in batch {
                        if let (Some(_), Event::Workflow { change }) = (update.seq, update.event) {
                            run.apply(&change, update.at);
                            has_changed = true;
                        }
                    }
                }
            }
        }))
    }

    pub async fn workflow_act(&self, session: SessionId, action: WorkflowAction) -> Result<()> {
        let (id, call) = (&session, ("workflow_act", json!({ "session": session, "action": action })));
        self.route(id, call, |live| async move {
            match action {
                WorkflowAction::Resume => self.resume_run(id, live).await,
                WorkflowAction::Cancel => self.cancel_run(id, &live).await,
            }
        })
        .await
    }

    /// Waits for a run's end, and resumes it if it is interrupted. It gives that status only if this kernel closes.
    pub async fn workflow_finish(&self, session: &SessionId) -> Result<WorkflowRun> {
        let finish = async {
            let mut states = self.workflow_watch(session.clone()).await?;
            loop {
                let run = states.recv().await.ok_or_else(not_here)?;
                match run.status {
                    WorkflowStatus::Running => {}
                    // The feed may lag behind someone who has resumed or cancelled it since.
                    WorkflowStatus::Interrupted if self.workflow_get(session).await?.0.status != run.status => {}
                    WorkflowStatus::Interrupted => self.workflow_act(session.clone(), WorkflowAction::Resume).await?,
                    _ => return Ok::<_, ReinsError>(run),
                }
            }
        };
        tokio::select! {
            biased;
            () = self.shared.workflows.closing.cancelled() => {}
            run = finish => return run,
        }
        let (mut run, _) = self.workflow_get(session).await?;
        if run.status == WorkflowStatus::Running {
            run.status = WorkflowStatus::Interrupted;
        }
        Ok(run)
    }

    /// Takes up the runs that were cut off lately. A schedule sees to its own.
    pub async fn resume_workflows(&self) {
        for session in self.store().workflow_runs(None, RUNS_LISTED).await.unwrap_or_default() {
            // One that is shown as running has died too, if its lock is free.
            let is_cut_off = match session.workflow.filter(|summary| !summary.unattended).map(|summary| summary.status)
            {
                Some(WorkflowStatus::Interrupted) => true,
                Some(WorkflowStatus::Running) => matches!(self.claim(&session.id).await, Ok(Some(_))),
                _ => false,
            };
            let resume = async {
                match self.workflow_get(&session.id).await?.0.status {
                    WorkflowStatus::Interrupted => self.workflow_act(session.id.clone(), WorkflowAction::Resume).await,
                    _ => Ok(()),
                }
            };
            if is_cut_off
                && now() - session.updated_at < RESUMED_WITHIN_MILLIS
                && let Err(error) = resume.await
            {
                tracing::warn!(session = %session.id, %error, "its workflow could not be resumed");
            }
        }
    }
}
