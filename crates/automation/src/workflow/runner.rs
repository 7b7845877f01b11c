//! Takes a run from its saved state to its end. Each change is saved before anything is done about it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reins_protocol::*;
use reins_redact::redact;
use reins_tasks::gates::Command;
use reins_tasks::graph::{DEFAULT_TIMEOUT, MAX_RESULT_BYTES};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::definition::{Action, Workflow, task_id};
use super::host::{Activity, Ending, Host, Job, Reviewed, Work};
use super::inputs::{authors_of, config_of};
use super::order::{self, change};
use super::wording;

struct Runner<'a> {
    host: &'a dyn Host,
    workflow: &'a Workflow,
    /// As it is saved.
    run: Mutex<WorkflowRun>,
    /// One for each step, held while its session fixes another's failure.
    fixing: Vec<tokio::sync::Mutex<()>>,
    cancel: &'a CancellationToken,
}

/// `workflow` is the run's own text, parsed. It fails only if something cannot be saved, which leaves the run as a crash
/// would; so does dropping it.
pub async fn run(host: &dyn Host, workflow: &Workflow, run: WorkflowRun, cancel: &CancellationToken) -> Result<()> {
    if !workflow.mistakes.is_empty() || workflow.steps.len() != run.steps.len() {
        return Err(ReinsError::internal("A run's steps are not those of its workflow"));
    }
    let fixing = workflow.steps.iter().map(|_| Default::default()).collect();
    let runner = Runner { host, workflow, run: Mutex::new(run), fixing, cancel };
    let mut steps = FuturesUnordered::new();
    loop {
        let (changes, starts) = order::due(workflow, &runner.state());
        if !changes.is_empty() && !cancel.is_cancelled() {
            runner.save(changes).await?;
            for index in starts {
                steps.push(runner.see_through(index));
            }
            continue;
        }
        match steps.next().await {
            Some(saved) => saved?,
            None => break,
        }
    }
    let changes = order::finish(&runner.state(), cancel.is_cancelled());
    runner.save(changes).await
}

impl Runner<'_> {
    fn state(&self) -> MutexGuard<'_, WorkflowRun> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn progress(&self, index: usize) -> StepProgress {
        self.state().steps[index].progress.clone()
    }

    async fn save(&self, changes: Vec<WorkflowChange>) -> Result<()> {
        self.host.save(changes.clone()).await?;
        let mut run = self.state();
        changes.iter().for_each(|change| run.apply(change, now()));
        Ok(())
    }

    /// All the tries of one step, and the fixes between them.
    async fn see_through(&self, index: usize) -> Result<()> {
        let (step, mut progress) = (&self.workflow.steps[index], self.progress(index));
        let fixer = step.fix.map(|(fixer, _)| fixer).filter(|fixer| !self.progress(*fixer).skipped);
        while !self.cancel.is_cancelled() {
            if let Some(fixer) = fixer.filter(|_| progress.task.briefing == Briefing::Repair)
                && let Some(problem) = self.fix(index, fixer, &mut progress).await?
            {
                if problem == TaskProblem::Stopped || progress.task.round >= step.shown.retries {
                    return self.end(index, progress, Some(problem)).await;
                }
                self.before_retry(index, &mut progress, Some(problem)).await?;
                continue;
            }
            let Ending { output, checks, problem } = self.attempt(index, &mut progress).await?;
            progress.exit_code = checks.iter().rev().find_map(|result| result.exit_code);
            (progress.task.result, progress.task.checks) = (Some(kept(output)), checks);
            let may_retry = progress.task.round < step.shown.retries && !self.cancel.is_cancelled();
            progress.task.briefing = match &problem {
                None | Some(TaskProblem::Stopped) => return self.end(index, progress, problem).await,
                Some(_) if !may_retry => return self.end(index, progress, problem).await,
                Some(TaskProblem::ChecksFailed | TaskProblem::TimedOut) if fixer.is_some() => Briefing::Repair,
                Some(_) => Briefing::Resume,
            };
            self.before_retry(index, &mut progress, problem).await?;
        }
        Ok(())
    }

    async fn before_retry(&self, index: usize, progress: &mut StepProgress, why: Option<TaskProblem>) -> Result<()> {
        (progress.task.round, progress.task.problem) = (progress.task.round + 1, why);
        self.save(vec![change(index, progress.clone())]).await?;
        self.cancel.run_until_cancelled(sleep(Duration::from_secs(self.workflow.steps[index].delay.into()))).await;
        Ok(())
    }

    async fn end(&self, index: usize, mut progress: StepProgress, problem: Option<TaskProblem>) -> Result<()> {
        (progress.task.state, progress.task.problem) = match problem {
            None => (TaskState::Done, None),
            Some(_) if self.cancel.is_cancelled() => (TaskState::Cancelled, Some(TaskProblem::Stopped)),
            problem => (TaskState::Failed, problem),
        };
        (progress.task.briefing, progress.task.ended_at) = (Briefing::Begin, Some(now()));
        self.save(vec![change(index, progress)]).await
    }

    /// Gives why the fixer's turn did not complete, if it did not.
    async fn fix(&self, index: usize, fixer: usize, progress: &mut StepProgress) -> Result<Option<TaskProblem>> {
        let _turn = self.fixing[fixer].lock().await;
        let text = wording::failure_for_fixer(&self.workflow.steps[index].shown, &progress.task);
        let Ending { output, problem, .. } = self.prompt(index, fixer, text, progress).await?;
        if problem.is_none() {
            // Later steps must get the plan that passed, and not the one that failed.
            let mut fixed = self.progress(fixer);
            (fixed.task.result, progress.task.briefing) = (Some(kept(output)), Briefing::Begin);
            self.save(vec![change(fixer, fixed), change(index, progress.clone())]).await?;
        }
        Ok(problem)
    }

    async fn attempt(&self, index: usize, progress: &mut StepProgress) -> Result<Ending> {
        let (step, run) = (&self.workflow.steps[index], self.state().clone());
        let env = step.env.iter().map(|(name, value)| (name.clone(), value.fill(&run))).collect();
        let timeout = step.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let work = match &step.action {
            Action::Prompt { prompt, .. } => {
                return self.prompt(index, index, prompt.fill_prompt(&run), progress).await;
            }
            Action::Line(line) => Work::Command { command: Command::Line(line.clone()), env, timeout },
            Action::Arguments(written) => {
                let arguments = written.iter().flat_map(|argument| argument.fill_arguments(&run)).collect();
                Work::Command { command: Command::Arguments(arguments), env, timeout }
            }
            Action::Gate(lines) => {
                let check = |line: &String| Check::Command { command: line.clone(), timeout };
                let checks = lines.as_ref().map(|lines| lines.iter().map(check).collect());
                Work::Gate { checks, env, timeout: step.timeout }
            }
            Action::Review { goal, plan, base, .. } => {
                let (harness, model) = config_of(step, &run).map(|config| (config.harness, config.model)).unzip();
                let check = ReviewCheck { timeout, ..ReviewCheck::by(harness, model.flatten()) };
                let of = match (plan, base) {
                    (Some(plan), _) => Reviewed::Plan(plan.fill(&run)),
                    (None, Some(base)) => Reviewed::Since(base.fill(&run).trim().to_owned()),
                    (None, None) => Reviewed::Run,
                };
                let goal = Some(goal.fill(&run)).filter(|goal| !goal.trim().is_empty());
                let goal = goal.unwrap_or_else(|| wording::NO_GOAL.to_owned());
                Work::Review { check, authors: authors_of(self.workflow, index, &run), goal, of }
            }
            Action::Pause(message) => Work::Pause { message: message.fill(&run) },
        };
        self.attend(index, index, work, progress).await
    }

    /// A turn in the session of the step `to`. Its number is saved first, so that it is not sent twice.
    async fn prompt(&self, index: usize, to: usize, text: String, progress: &mut StepProgress) -> Result<Ending> {
        let config = config_of(&self.workflow.steps[to], &self.state());
        let config = config.ok_or_else(|| ReinsError::internal("A step with no harness was prompted"))?;
        loop {
            let earlier = progress.delivery;
            let delivery = earlier.unwrap_or_else(|| uuid::Uuid::new_v4().as_fields().0);
            if earlier.is_none() {
                progress.delivery = Some(delivery);
                self.save(vec![change(index, progress.clone())]).await?;
            }
            let is_repeated = progress.task.briefing == Briefing::Resume;
            let prompt = wording::prompt(&text, is_repeated, delivery, task_id(to));
            let work = Work::Prompt { config: config.clone(), prompt, delivery };
            let ending = self.attend(index, to, work, progress).await?;
            progress.delivery = None;
            // A turn that a crash cut off uses up no retry.
            if earlier.is_none() || ending.problem != Some(TaskProblem::Interrupted) {
                return Ok(ending);
            }
            if index == to {
                progress.task.briefing = Briefing::Resume;
            }
        }
    }

    /// Has the work of the step `of` done, and keeps the progress of the step `index` up to date meanwhile.
    async fn attend(&self, index: usize, of: usize, work: Work, progress: &mut StepProgress) -> Result<Ending> {
        let step = &self.workflow.steps[of];
        // The others keep their own time. A prompt's stands still while it waits for the user.
        let (limit, stands_still) = match work {
            Work::Prompt { .. } => (step.timeout.or(Some(DEFAULT_TIMEOUT)), true),
            Work::Pause { .. } => (step.timeout, false),
            _ => (None, false),
        };
        let (mut left, mut is_late) = (Duration::from_secs(limit.unwrap_or_default().into()), false);
        let (cancel, (activity, mut news)) = (self.cancel.child_token(), watch::channel(Activity::default()));
        let WorkflowStep { id, worktree, .. } = &step.shown;
        let is_fixer = self.workflow.steps.iter().any(|other| other.shown.fix.as_ref() == Some(id));
        let job =
            Job { step: id.clone(), worktree: worktree.clone(), work, is_fixer, activity, cancel: cancel.clone() };
        let mut working = self.host.carry_out(job);
        let note = |progress: &mut StepProgress, Activity { asking, session, folder }: Activity| {
            progress.task.state = if asking { TaskState::Waiting } else { TaskState::Working };
            if index == of {
                progress.session = session.or(progress.session.take());
                progress.folder = folder.or(progress.folder.take());
            }
        };
        let ended = loop {
            let counts = limit.is_some() && !is_late && !(stands_still && progress.task.state == TaskState::Waiting);
            let since = Instant::now();
            tokio::select! {
                biased;
                ended = &mut working => break ended,
                Ok(()) = news.changed() => {
                    let (before, activity) = (progress.clone(), news.borrow_and_update().clone());
                    note(progress, activity);
                    if *progress != before {
                        self.save(vec![change(index, progress.clone())]).await?;
                    }
                }
                () = sleep(left), if counts => {
                    is_late = true;
                    cancel.cancel();
                }
            }
            if counts {
                left = left.saturating_sub(since.elapsed());
            }
        };
        let last = news.borrow().clone();
        note(progress, Activity { asking: false, ..last });
        let broken = |error: ReinsError| TaskProblem::Broken { message: redact(&error.to_string()).into_owned() };
        let mut ending = ended.unwrap_or_else(|error| Ending::failed(broken(error)));
        if is_late && ending.problem.is_some() {
            ending.problem = Some(TaskProblem::TimedOut);
        }
        Ok(ending)
    }
}

fn kept(mut output: String) -> String {
    output.truncate(output.floor_char_boundary(MAX_RESULT_BYTES));
    output.truncate(output.trim_end().len());
    output
}
