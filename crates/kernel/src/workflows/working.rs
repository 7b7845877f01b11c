//! Carries out a run's commands, gates, reviews and pauses, in its folder or in a step's worktree.

use std::path::PathBuf;

use futures::future::BoxFuture;
use reins_automation::workflow::{Ending, Host, Job, Reviewed, Work};
use reins_process::Launch;
use reins_protocol::*;
use reins_redact::redact;
use reins_session::{Asked, LiveSession};
use reins_tasks::branches::run_checks;
use reins_tasks::gates::{self, Baseline, Subject};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::gates::checked_folder;
use crate::reviews::{StepSubject, StepWork};
use crate::{Kernel, SESSION_VARIABLE, blocking};

#[derive(Clone)]
pub(super) struct RunHost {
    pub kernel: Kernel,
    /// The run's own session.
    pub live: LiveSession,
    pub id: SessionId,
    pub baseline: Option<SnapshotId>,
}

impl Host for RunHost {
    fn save(&self, changes: Vec<WorkflowChange>) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.live.record(super::runs::events(changes)))
    }

    fn carry_out(&self, job: Job) -> BoxFuture<'_, Result<Ending>> {
        // A task of its own, so that it holds no lock still while the run is being saved. Dropping the set ends it.
        let (host, mut task) = (self.clone(), JoinSet::new());
        task.spawn(async move { host.work(&job).await });
        Box::pin(async move {
            let ended = task.join_next().await.ok_or_else(|| ReinsError::internal("A step's job is gone"))?;
            ended.map_err(ReinsError::internal)?
        })
    }
}

pub(super) fn require_commands(access: Access) -> Result<()> {
    if access == Access::ReadOnly {
        return Err(ReinsError::new(ErrorCode::AccessUnsupported, "A command may write, and this run is read-only")
            .hint("Give the run `ask` access or more."));
    }
    Ok(())
}

impl RunHost {
    async fn work(&self, job: &Job) -> Result<Ending> {
        let (run, cancel) = (self.kernel.store().session(&self.id).await?, &job.cancel);
        if matches!(job.work, Work::Command { .. } | Work::Gate { .. }) {
            // The user may have lowered it since the start.
            require_commands(if run.config.plan { Access::ReadOnly } else { run.config.access })?;
        }
        let Some(place) = cancel.run_until_cancelled(Box::pin(self.place(&run, job))).await.transpose()? else {
            return Ok(Ending::failed(TaskProblem::Stopped));
        };
        job.activity.send_modify(|activity| {
            activity.folder = Some(place.cwd.clone());
            activity.session = (place.id != run.id).then(|| place.id.clone());
        });
        let checks = match &job.work {
            Work::Prompt { config, prompt, delivery } => {
                return Box::pin(self.prompt(job, place, config, prompt, *delivery)).await;
            }
            Work::Pause { message } => return self.pause(job, message).await,
            Work::Command { command, env, timeout } => {
                let (launch, stop) = (self.launch(&place, env).await, cancel.child_token());
                vec![self.occupying(&place, &stop, gates::run_alone(command, *timeout, &launch, &stop)).await?]
            }
            Work::Gate { checks, env, timeout } => {
                let checks = self.gate_checks(checks.clone(), *timeout).await?;
                return Box::pin(self.gate(&run, &place, &checks, env, cancel)).await;
            }
            Work::Review { check, authors, goal, of } => {
                let subject = match of {
                    Reviewed::Plan(plan) => StepSubject::Plan(plan.clone()),
                    Reviewed::Since(base) => StepSubject::Changes(self.since(&place, base.clone()).await?),
                    Reviewed::Run => StepSubject::Changes(self.start_of(&place).await?),
                };
                let (authors, goal, activity) = (authors.clone(), goal.clone(), job.activity.clone());
                let work = StepWork { run: run.id, beside: place, authors, goal, subject };
                let announce =
                    move |who: Reviewer| activity.send_modify(|activity| activity.session = Some(who.session));
                vec![Box::pin(self.kernel.review_step(work, check, Box::new(announce), cancel)).await]
            }
        };
        Ok(Ending::of_checks(checks))
    }

    /// It follows from the run's, so that a crash leaves no second one.
    pub(super) fn child_id(&self, step: &str) -> SessionId {
        let mut bytes = [0; 16];
        blake3::Hasher::new().update(format!("step {step} of {}", self.id).as_bytes()).finalize_xof().fill(&mut bytes);
        SessionId(uuid::Builder::from_random_bytes(bytes).into_uuid().to_string())
    }

    /// The session in whose folder the job works: the run's, or the one that holds its worktree.
    async fn place(&self, run: &Session, job: &Job) -> Result<Session> {
        let kernel = &self.kernel;
        let Some(owner) = &job.worktree else {
            kernel.require_worktree(run).await?;
            return Ok(run.clone());
        };
        let id = self.child_id(owner);
        if let Some(holder) = kernel.session_if_any(&id).await? {
            kernel.revive_worktree(&holder).await?;
            return Ok(holder);
        }
        let config = match &job.work {
            Work::Prompt { config, .. } if *owner == job.step => kernel.with_defaults(config.clone()).await,
            _ => run.config.clone(),
        };
        let planned = kernel.plan_team_branch(run, &id).await?.ok_or_else(|| {
            ReinsError::new(ErrorCode::Worktree, "A worktree needs a git repository with a commit")
                .hint("Commit the project, or take `worktree` out of the step.")
        })?;
        kernel.create_apart(&run.id, &id, owner, config, planned).await
    }

    async fn launch(&self, place: &Session, variables: &[(String, String)]) -> Launch {
        let env = variables.iter().fold(self.kernel.environment().await, |env, (name, value)| env.with(name, value));
        Launch {
            program: Default::default(),
            args: Vec::new(),
            cwd: place.cwd.clone().into(),
            // A command may run code that a harness wrote, so it may no more steer Reins than the harness may.
            env: env.with(SESSION_VARIABLE, self.id.as_str()),
            supervisor: self.kernel.shared.options.helper.clone(),
        }
    }

    /// The work is stopped if its worktree is removed.
    async fn occupying<T>(
        &self,
        place: &Session,
        stop: &CancellationToken,
        work: impl Future<Output = T>,
    ) -> Result<T> {
        let (mut occupancy, mut work) = (self.kernel.occupy(&checked_folder(place)).await?, Box::pin(work));
        tokio::select! {
            done = &mut work => return Ok(done),
            () = occupancy.evicted() => stop.cancel(),
        }
        Ok(work.await)
    }

    async fn gate_checks(&self, written: Option<Vec<Check>>, limit: Option<u32>) -> Result<Vec<Check>> {
        let mut checks = match written {
            Some(checks) => checks,
            None => self.kernel.gate_checks(&self.id).await?,
        };
        for check in &mut checks {
            if let Check::Command { timeout, .. } = check {
                *timeout = limit.unwrap_or(*timeout);
            }
        }
        Ok(checks)
    }

    async fn gate(
        &self,
        run: &Session,
        place: &Session,
        checks: &[Check],
        env: &[(String, String)],
        cancel: &CancellationToken,
    ) -> Result<Ending> {
        let (baseline, stop) = (self.start_of(place).await?, cancel.child_token());
        // A snapshot is of the session's folder, and a commit is of the whole worktree.
        let folder = match baseline {
            Baseline::Branch { .. } => checked_folder(place),
            _ => PathBuf::from(&place.cwd),
        };
        let (snapshots, launch) = (self.kernel.snapshots(), self.launch(place, env).await);
        let subject =
            Subject { snapshots, folder, baselines: vec![baseline], place: launch, unfinished: None, reviewer: None };
        let checking = run_checks(subject, checks, self.kernel.gate_skip(run).await?, &stop);
        let ending = Ending::of_checks(self.occupying(place, &stop, checking).await??);

        let verdict = if ending.problem.is_none() { Verdict::Passed } else { Verdict::Failed };
        let shown = gates::new_run(&Gate::default(), 0, RunCause::Asked);
        let shown = GateRun { verdict, results: ending.checks.clone(), ..shown };
        match self.kernel.hook_gate(&self.live, run, &shown).await {
            Err(refusal) if verdict == Verdict::Passed => Err(refusal),
            _ => Ok(ending),
        }
    }

    /// The files as they were when the run began, or when this worktree was made.
    async fn start_of(&self, place: &Session) -> Result<Baseline> {
        Ok(match place.worktree.as_ref().filter(|_| place.id != self.id) {
            Some(worktree) => {
                Baseline::Branch { git: self.kernel.git(&worktree.path).await?, base: worktree.base_commit.clone() }
            }
            None => self.baseline.clone().map_or(Baseline::Nothing, Baseline::Snapshot),
        })
    }

    async fn since(&self, place: &Session, base: String) -> Result<Baseline> {
        let git = self.kernel.git(checked_folder(place)).await?;
        blocking(move || match git.merge_base(&base, "HEAD")? {
            Some(base) => Ok(Baseline::Branch { git, base }),
            None => {
                Err(ReinsError::new(ErrorCode::Git, format!("git has no commit {:?} to compare with", title_of(&base)))
                    .hint("Name a branch or commit that HEAD shares its history with."))
            }
        })
        .await
    }

    async fn pause(&self, job: &Job, message: &str) -> Result<Ending> {
        let (first, rest) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
        let call = ToolCall { name: "pause".to_owned(), target: first.to_owned(), ..ToolCall::default() };
        let reason = Some(rest.trim().to_owned()).filter(|rest| !rest.is_empty());
        let kind = RequestKind::Approval { call, reason, scope: None, rules: Vec::new() };
        job.activity.send_modify(|activity| activity.asking = true);
        let asking = self.kernel.ask_user(&self.id, Asked { kind, subagent: Some(job.step.clone()), origin: None });
        Ok(match job.cancel.run_until_cancelled(asking).await.transpose()?.flatten() {
            Some(Answer::Allow) => Ending::default(),
            Some(Answer::Refuse { reason }) => {
                let reason = redact(&reason.unwrap_or_default()).into_owned();
                Ending { output: reason.clone(), ..Ending::failed(TaskProblem::GaveUp { reason }) }
            }
            _ => Ending::failed(TaskProblem::Stopped),
        })
    }
}
