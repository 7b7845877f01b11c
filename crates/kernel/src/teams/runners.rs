//! The runners of this process, one for each lead whose session runs here, and the jobs that they ask for.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::{BoxFuture, join_all};
use reins_protocol::*;
use reins_session::LiveSession;
use reins_tasks::graph::{Effect, Outcome};
use reins_tasks::team::{Host, Job, Runner};
use tokio::sync::Mutex;

use crate::Kernel;

#[derive(Default)]
pub struct Runners(Mutex<HashMap<SessionId, Runner>>);

impl Runners {
    pub async fn get(&self, lead: &SessionId) -> Option<Runner> {
        self.0.lock().await.get(lead).filter(|runner| !runner.has_ended()).cloned()
    }

    /// Before the sessions close, while the leads can still save.
    pub async fn close_all(&self) {
        let runners: Vec<_> = self.0.lock().await.values().cloned().collect();
        join_all(runners.iter().map(Runner::close)).await;
    }
}

struct LeadHost {
    kernel: Kernel,
    lead: SessionId,
}

impl Host for LeadHost {
    fn teams_on(&self) -> BoxFuture<'_, bool> {
        Box::pin(async { self.kernel.settings().await.collaboration.teams_on() })
    }

    fn carry_out(&self, job: Job) -> BoxFuture<'static, Option<Outcome>> {
        let (kernel, lead) = (self.kernel.clone(), self.lead.clone());
        Box::pin(async move { kernel.carry_out_job(&lead, &job).await })
    }

    fn retire(&self, session: SessionId) {
        let kernel = self.kernel.clone();
        tokio::spawn(async move { kernel.shared.live.release(Some(&[session])).await });
    }
}

impl Kernel {
    /// It is started if need be, and has then settled what a process that died left behind.
    pub(crate) async fn team_runner(&self, lead: &SessionId, live: LiveSession) -> Result<Runner> {
        let mut runners = self.shared.teams.0.lock().await;
        if let Some(runner) = runners.get(lead).filter(|runner| !runner.has_ended()) {
            return Ok(runner.clone());
        }
        // A peer may be the first to ask, but the work is this process's own.
        let host = LeadHost { kernel: Kernel { local_only: false, ..self.clone() }, lead: lead.clone() };
        let runner = Runner::start(Arc::new(host), self.store().clone(), lead.clone(), live).await?;
        runners.retain(|_, runner| !runner.has_ended());
        runners.insert(lead.clone(), runner.clone());
        Ok(runner)
    }

    /// Stops a session's turn and, if it is a lead or a run, those who work for it.
    pub(crate) async fn stop_with_team(&self, id: &SessionId, live: LiveSession) -> Result<()> {
        self.shared.workflows.cancel(id).await;
        match self.shared.teams.get(id).await {
            Some(runner) => runner.stop_lead().await,
            None => live.stop().await,
        }
    }

    /// For a lead or a run that is being deleted.
    pub(crate) async fn end_team(&self, lead: &SessionId) {
        self.shared.workflows.cancel(lead).await;
        if let Some(runner) = self.shared.teams.get(lead).await {
            runner.disband().await;
        }
    }

    async fn carry_out_job(&self, lead: &SessionId, job: &Job) -> Option<Outcome> {
        let Job { team, cancel, .. } = job;
        let outcome = match job.effect {
            Effect::OpenBranch => Outcome::BranchOpened(self.team_open_branch(lead).await),
            Effect::Prepare(member) => {
                let result = self.prepare_member(lead, team, team.member(member)?).await;
                Outcome::Prepared { member, config: team.member(member)?.spec.config.clone(), result }
            }
            Effect::Deliver(delivery) => self.deliver(lead, job, team.delivery(delivery)?).await?,
            Effect::Check(task) => {
                Outcome::Checked { task, results: self.team_check(team, team.task(task)?, cancel).await }
            }
            Effect::Merge(task) => {
                Outcome::Merged { task, result: self.team_merge(team, team.task(task)?, cancel).await }
            }
            Effect::Stop(_) => return None,
        };
        Some(outcome)
    }

    /// A session that has had a turn goes to another harness only with its next prompt, as a handoff needs one.
    async fn prepare_member(&self, lead: &SessionId, team: &Team, member: &Member) -> Result<()> {
        let mut member = member.clone();
        member.spec.config = self.within_parent(lead, &member.spec.config).await?;
        self.team_make_member(lead, &member, team.branch.as_ref().filter(|_| !member.delegate)).await?;
        let session = self.store().session(&member.session).await?;
        let wanted = self.config_for(lead, &member, &session).await?;
        if wanted != session.config && (session.turns == 0 || wanted.harness == session.config.harness) {
            self.session_configure(session.id, wanted).await?;
        }
        Ok(())
    }
}
