//! A step's prompt, as a delivery to a child session whose requests are put on the run's.

use std::time::Duration;

use reins_automation::workflow::{Ending, Job};
use reins_protocol::*;
use reins_session::LiveSession;
use reins_tasks::graph::{Outcome, TurnEnd};
use reins_tasks::team;

use super::working::RunHost;
use crate::Kernel;

const RETRY: Duration = Duration::from_millis(100);

impl Kernel {
    /// With the account, model and effort that the settings give its harness.
    pub(super) async fn with_defaults(&self, config: SessionConfig) -> SessionConfig {
        let own = self.settings().await.harness.get(&config.harness).cloned().unwrap_or_default();
        SessionConfig {
            account: own.account,
            // An effort belongs to its model.
            effort: own.effort.filter(|_| config.model.is_none()),
            model: config.model.or(own.model),
            ..config
        }
    }
}

impl RunHost {
    pub(super) async fn prompt(
        &self,
        job: &Job,
        place: Session,
        config: &SessionConfig,
        prompt: &Prompt,
        delivery: DeliveryId,
    ) -> Result<Ending> {
        let (kernel, id) = (&self.kernel, self.child_id(&job.step));
        let child = match kernel.session_if_any(&id).await? {
            Some(child) => child,
            None => self.make_child(id.clone(), job.step.clone(), place, config.clone()).await?,
        };
        job.activity.send_modify(|activity| activity.session = Some(id.clone()));
        kernel.check_prompt(&child.config, prompt).await?;
        // The login shell may take seconds, and the actor must not be the one to wait for it.
        kernel.environment().await;
        let turn = loop {
            // That also ends a turn which a crash has left open.
            let taken = job.cancel.run_until_cancelled(kernel.take_when_free(&id)).await;
            let Some(ready) = taken else { return Ok(Ending::failed(TaskProblem::Stopped)) };
            let deliver = async {
                let ready = ready?;
                match kernel.store().delivered_in(&id, delivery, 0).await? {
                    Some(turn) => Ok::<_, ReinsError>(Some(turn)),
                    None => self.take_turn(job, &id, &ready.live, prompt).await,
                }
            };
            match deliver.await {
                Ok(Some(turn)) => break turn,
                Ok(None) => {}
                Err(error) if is_passing(&error) => {}
                Err(error) => return Err(error),
            }
            tokio::time::sleep(RETRY).await;
        };
        if !job.is_fixer {
            kernel.shared.live.release(Some(std::slice::from_ref(&id))).await;
        }
        let Outcome::TurnEnded { end, .. } = team::turn_ended(kernel.store(), &id, delivery, turn).await? else {
            return Err(ReinsError::internal("A turn has no end"));
        };
        Ok(match end {
            TurnEnd::Completed { result } => Ending { output: result, ..Ending::default() },
            TurnEnd::Failed { message } => Ending::failed(TaskProblem::TurnsFailed { message }),
            TurnEnd::Cancelled => Ending::failed(TaskProblem::Stopped),
            TurnEnd::Interrupted | TurnEnd::NotSent { .. } => Ending::failed(TaskProblem::Interrupted),
        })
    }

    async fn make_child(&self, id: SessionId, title: String, place: Session, config: SessionConfig) -> Result<Session> {
        let (kernel, run) = (&self.kernel, self.id.clone());
        let config = kernel.within_parent(&run, &kernel.with_defaults(config).await).await?;
        let child = match place.worktree {
            Some(worktree) => kernel.store().create_child_in(id, run, title, place.cwd, worktree, config).await?,
            None => kernel.store().create_child(id, run, title, config).await?,
        };
        kernel.tell_of(&child);
        Ok(child)
    }

    /// With none, the job was cancelled first.
    async fn take_turn(&self, job: &Job, id: &SessionId, live: &LiveSession, prompt: &Prompt) -> Result<Option<Turn>> {
        let (kernel, attachment) = (&self.kernel, live.attach().await?);
        if job.cancel.is_cancelled() {
            return Ok(None);
        }
        let turn = live.send(prompt.clone()).await?;
        let stop = async {
            job.cancel.cancelled().await;
            let _ = live.stop().await;
            std::future::pending::<std::convert::Infallible>().await
        };
        let asking = |asking: bool| job.activity.send_modify(|activity| activity.asking = asking);
        let ended = tokio::select! {
            biased;
            ended = team::await_end(kernel.store(), id, turn, attachment) => ended?,
            never = stop => match never {},
            never = kernel.relay_requests(&self.id, id, &job.step, asking) => match never {},
            never = kernel.keep_within_parent(&self.id, id, live) => match never {},
        };
        // The run shows what came of it. If this cannot be saved, a dot in the sidebar is the only harm.
        let _ = live.mark(Mark::Unread, false).await;
        Ok(Some(ended))
    }
}

/// Someone else came first, and nothing was done.
fn is_passing(error: &ReinsError) -> bool {
    matches!(error.code, ErrorCode::Busy | ErrorCode::InTerminal | ErrorCode::TooLate | ErrorCode::Disconnected)
}
