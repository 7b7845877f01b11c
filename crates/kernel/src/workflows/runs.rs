//! The runs that go on in this process. Each holds its session open, and so its lock.

use std::collections::HashMap;

use reins_automation::workflow::{self, Workflow};
use reins_protocol::*;
use reins_session::LiveSession;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::working::RunHost;
use crate::Kernel;
use crate::routing::not_here;

#[derive(Default)]
pub struct Runs {
    /// Whoever changes a run that is not in here holds this meanwhile.
    running: Mutex<HashMap<SessionId, Handle>>,
    pub(super) closing: CancellationToken,
}

#[derive(Clone, Default)]
struct Handle {
    cancel: CancellationToken,
    ended: CancellationToken,
}

type Running = HashMap<SessionId, Handle>;

impl Runs {
    /// Before the sessions close, while the runs can still be saved as interrupted.
    pub async fn close_all(&self) {
        self.closing.cancel();
        let handles: Vec<_> = self.running.lock().await.values().cloned().collect();
        for handle in handles {
            handle.ended.cancelled().await;
        }
    }

    /// Returns when the session's run has ended, and says whether there was one.
    pub async fn cancel(&self, id: &SessionId) -> bool {
        let handle = self.running.lock().await.get(id).filter(|handle| !handle.ended.is_cancelled()).cloned();
        let Some(handle) = handle else { return false };
        handle.cancel.cancel();
        handle.ended.cancelled().await;
        true
    }
}

pub(super) fn events(changes: Vec<WorkflowChange>) -> Vec<Event> {
    changes.into_iter().map(|change| Event::Workflow { change: Box::new(change) }).collect()
}

fn goes_on(running: &Running, id: &SessionId) -> bool {
    running.get(id).is_some_and(|handle| !handle.ended.is_cancelled())
}

impl Kernel {
    pub(super) async fn begin_run(&self, live: LiveSession, workflow: Workflow, run: WorkflowRun) -> Result<()> {
        let mut running = self.shared.workflows.running.lock().await;
        let mut first = events(vec![WorkflowChange::Started { run: Box::new(run.clone()) }]);
        first.push(Event::Titled { title: run.name.clone() });
        self.launch_run(&mut running, live, workflow, run, first).await
    }

    pub(super) async fn resume_run(&self, id: &SessionId, live: LiveSession) -> Result<()> {
        let mut running = self.shared.workflows.running.lock().await;
        if let Some(handle) = running.get(id) {
            if goes_on(&running, id) && self.store().session(id).await?.workflow_is_running() {
                return Ok(());
            }
            // It has saved its end, and has nothing left to do.
            handle.ended.cancelled().await;
        }
        if self.store().session(id).await?.deleted_at.is_some() {
            return Err(ReinsError::new(ErrorCode::NotFound, "This run was deleted").hint("Restore its session first."));
        }
        let mut run = self.settled_run(id, &live).await?;
        if run.status == WorkflowStatus::Passed {
            return Err(ReinsError::new(ErrorCode::TooLate, "This run has passed").hint("Start another."));
        }
        let workflow = workflow::parse(&run.text);
        if !workflow.mistakes.is_empty() || workflow.steps.len() != run.steps.len() {
            return Err(ReinsError::invalid("This Reins cannot read the workflow that the run began with")
                .hint("Start another run."));
        }
        let changes = workflow::resume(&run);
        changes.iter().for_each(|change| run.apply(change, now()));
        self.launch_run(&mut running, live, workflow, run, events(changes)).await
    }

    pub(super) async fn cancel_run(&self, id: &SessionId, live: &LiveSession) -> Result<()> {
        loop {
            let was_running = self.shared.workflows.cancel(id).await;
            let running = self.shared.workflows.running.lock().await;
            // Someone has resumed it in between.
            if goes_on(&running, id) {
                continue;
            }
            let run = self.settled_run(id, live).await?;
            return match run.status {
                WorkflowStatus::Interrupted => live.record(events(workflow::cancel(&run))).await,
                _ if was_running => Ok(()),
                _ => Err(ReinsError::new(ErrorCode::TooLate, "This run has already ended")
                    .hint(format!("See how with `reins workflow show {id}`."))),
            };
        }
    }

    /// For a session whose lock has just been taken: a run that its log shows as running has died.
    pub(crate) async fn settle_workflow(&self, id: &SessionId, live: &LiveSession) -> Result<()> {
        let running = self.shared.workflows.running.lock().await;
        if !goes_on(&running, id) {
            self.settled_run(id, live).await?;
        }
        Ok(())
    }

    /// Of a run that nothing works on.
    async fn settled_run(&self, id: &SessionId, live: &LiveSession) -> Result<WorkflowRun> {
        let (mut run, _) = self.workflow_get(id).await?;
        if run.status == WorkflowStatus::Running {
            let changes = workflow::interrupt(&run);
            changes.iter().for_each(|change| run.apply(change, now()));
            live.record(events(changes)).await?;
        }
        Ok(run)
    }

    async fn launch_run(
        &self,
        running: &mut Running,
        live: LiveSession,
        workflow: Workflow,
        run: WorkflowRun,
        first: Vec<Event>,
    ) -> Result<()> {
        if self.shared.workflows.closing.is_cancelled() {
            return Err(not_here());
        }
        let open = live.keep_open().await?;
        live.record(first).await?;
        let handle = Handle::default();
        running.retain(|_, handle| !handle.ended.is_cancelled());
        running.insert(run.session.clone(), handle.clone());
        // A peer may have asked, but the work is this process's own.
        let kernel = Self { local_only: false, ..self.clone() };
        let host = RunHost { kernel, live, id: run.session.clone(), baseline: run.baseline.clone() };
        tokio::spawn(async move {
            let (_ends, _open) = (handle.ended.drop_guard(), open);
            let RunHost { kernel, live, id, .. } = &host;
            let running = workflow::run(&host, &workflow, run, &handle.cancel);
            match kernel.shared.workflows.closing.run_until_cancelled(running).await {
                Some(Ok(())) => {
                    let children: Vec<_> = workflow.steps.iter().map(|step| host.child_id(&step.shown.id)).collect();
                    return kernel.shared.live.release(Some(&children)).await;
                }
                Some(Err(error)) => tracing::warn!(session = %id, %error, "its workflow could not be saved"),
                None => {}
            }
            // If even this cannot be saved, whoever takes the lock next does it.
            if kernel.settled_run(id, live).await.is_err() {
                live.close().await;
            }
        });
        Ok(())
    }
}
