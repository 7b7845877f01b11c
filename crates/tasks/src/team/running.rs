//! The runner's loop. Each step decides, schedules, saves, and then starts and cancels jobs.

use std::sync::Arc;
use std::time::Duration;

use reins_protocol::*;
use reins_session::{KeepOpen, LiveSession};
use reins_store::Store;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::jobs::{Jobs, News};
use super::saved::{Draft, SavedTeam};
use super::{Host, deliveries};
use crate::graph::{self, Context, Outcome};

/// After a step that could not be saved, or a job that came to nothing.
const RETRY_DELAY: Duration = Duration::from_secs(5);

pub(super) type Reply<T> = oneshot::Sender<Result<T>>;

pub(super) enum Request {
    Act(Party, Box<TeamAction>, Reply<TeamReceipt>),
    Halt(Box<Outcome>, Reply<()>),
    Settle(Reply<()>),
    Close,
}

pub(super) struct Running {
    host: Arc<dyn Host>,
    store: Store,
    id: SessionId,
    lead: LiveSession,
    lead_is_free: watch::Receiver<bool>,
    /// Held while the team is active, so that a row which says so has a runner, unless its process died.
    open: Option<KeepOpen>,
    saved: SavedTeam,
    jobs: Jobs,
    retry_at: Option<Instant>,
}

impl Running {
    pub async fn take_up(host: Arc<dyn Host>, store: Store, id: SessionId, lead: LiveSession) -> Result<Self> {
        let (lead_is_free, saved) = (lead.freedom().await?, SavedTeam::open(&store, &id).await?);
        let jobs = Jobs::new(host.clone());
        let mut running = Self { host, store, id, lead, lead_is_free, open: None, saved, jobs, retry_at: None };
        running.lead_is_free.mark_unchanged();
        if running.saved.summary.active {
            let mut context = running.context().await?;
            // The time in which no process ran is not the team's to pay for.
            context.now = running.last_sign_of_life().await?;
            running.leave_at_rest(Vec::new(), &context).await?;
        }
        Ok(running)
    }

    pub async fn run(mut self, mut requests: mpsc::Receiver<Request>) {
        loop {
            let wake_at = self.retry_at.or_else(|| self.next_wake());
            let stepped = tokio::select! {
                request = requests.recv() => match request {
                    None | Some(Request::Close) => break,
                    Some(request) => {
                        self.answer(request).await;
                        Ok(())
                    }
                },
                news = self.jobs.next() => self.hear(news).await,
                changed = self.lead_is_free.changed() => match changed {
                    Ok(()) if *self.lead_is_free.borrow() => self.step(|_, _| Ok(())).await,
                    Ok(()) => Ok(()),
                    Err(_) => break,
                },
                () = sleep_until(wake_at.unwrap_or_else(Instant::now)), if wake_at.is_some() => {
                    self.retry_at = None;
                    self.jobs.allow_all();
                    self.step(|_, _| Ok(())).await
                }
            };
            if let Err(error) = stepped {
                tracing::warn!(session = %self.id, code = ?error.code, "its team could not go on");
                self.retry_later();
            }
        }
        if let Err(error) = self.close().await {
            tracing::warn!(session = %self.id, code = ?error.code, "its team will be settled when it is next opened");
        }
    }

    async fn answer(&mut self, request: Request) {
        // A caller that has stopped waiting needs no reply.
        match request {
            Request::Act(who, action, reply) => {
                let acted = self.step(|draft, context| act(draft, who, *action, context)).await;
                drop(reply.send(acted));
            }
            Request::Halt(why, reply) => {
                let stopped = self.lead.stop().await;
                drop(reply.send(stopped.and(self.step(|draft, context| halt(draft, *why, context)).await)));
            }
            Request::Settle(reply) => drop(reply.send(self.step(|_, _| Ok(())).await)),
            Request::Close => {}
        }
    }

    async fn hear(&mut self, News { ended, outcome }: News) -> Result<()> {
        // Until its outcome is saved, the team still calls for the job.
        let context = self.context().await.inspect_err(|_| ended.into_iter().for_each(|job| self.jobs.put_off(job)))?;
        let mut draft = self.saved.draft();
        draft.add(outcome.map(|outcome| graph::observe(&draft.team, outcome, &context)).unwrap_or_default());
        if let Some(job) = ended.filter(|job| draft.changes.is_empty() && !graph::is_void(&draft.team, *job)) {
            self.jobs.put_off(job);
            self.retry_later();
        }
        self.commit(draft, &context).await.inspect_err(|_| ended.into_iter().for_each(|job| self.jobs.put_off(job)))
    }

    async fn step<T>(&mut self, decide: impl FnOnce(&mut Draft, &Context) -> Result<T>) -> Result<T> {
        let (context, mut draft) = (self.context().await?, self.saved.draft());
        let decided = decide(&mut draft, &context)?;
        self.commit(draft, &context).await?;
        Ok(decided)
    }

    async fn commit(&mut self, mut draft: Draft, context: &Context) -> Result<()> {
        draft.add(graph::schedule(&draft.team, context));
        let mut summary = graph::summary(&draft.team);
        summary.active |= self.jobs.any(&draft.team);
        let open = match self.open.is_none() && summary.active {
            true => Some(self.lead.keep_open().await?),
            false => None,
        };
        let before = self.saved.team.clone();
        self.saved.save(&self.lead, draft, summary).await?;
        self.open = self.open.take().or(open).filter(|_| summary.active);

        let team = &self.saved.team;
        self.jobs.follow(team);
        for member in team.members.iter().filter(|member| is_finished(team, member.id)) {
            if !is_finished(&before, member.id) {
                self.host.retire(member.session.clone());
            }
        }
        Ok(())
    }

    async fn close(&mut self) -> Result<()> {
        let outcomes = self.jobs.close().await;
        if self.saved.summary.active {
            let context = self.context().await?;
            self.leave_at_rest(outcomes, &context).await?;
        }
        self.open = None;
        Ok(())
    }

    /// Nothing is scheduled: any short command may be the process that does this.
    async fn leave_at_rest(&mut self, outcomes: Vec<Outcome>, context: &Context) -> Result<()> {
        let mut draft = self.saved.draft();
        for outcome in outcomes {
            draft.add(graph::observe(&draft.team, outcome, context));
        }
        for delivery in draft.team.deliveries.clone() {
            let outcome = deliveries::as_logged(&self.store, &draft.team, &self.id, &delivery).await?;
            draft.add(graph::observe(&draft.team, outcome, context));
        }
        draft.add(graph::observe(&draft.team, Outcome::Restarted, context));
        let summary = TeamSummary { active: false, ..graph::summary(&draft.team) };
        self.saved.save(&self.lead, draft, summary).await
    }

    /// The latest event of the team, or of a member that was at work.
    async fn last_sign_of_life(&self) -> Result<Timestamp> {
        let team = &self.saved.team;
        let mut latest = self.store.team_steps(&self.id).await?.last().map_or(0, |step| step.at);
        for id in team.deliveries.iter().filter_map(|delivery| deliveries::recipient(team, &self.id, delivery)) {
            latest = self.store.standing(id).await.map_or(latest, |standing| latest.max(standing.head_at));
        }
        Ok(latest)
    }

    async fn context(&self) -> Result<Context> {
        let (lead, teams_on) = tokio::join!(self.store.session(&self.id), self.host.teams_on());
        let lead = lead?;
        let is_free = *self.lead_is_free.borrow() && lead.last_status != Some(TurnStatus::Running);
        Ok(Context {
            now: now(),
            turn: lead.turns,
            lead_busy: !is_free || lead.deleted_at.is_some(),
            lead: lead.config,
            teams_on,
            new_session: SessionId(uuid::Uuid::new_v4().to_string()),
        })
    }

    fn next_wake(&self) -> Option<Instant> {
        let at = graph::next_wake(&self.saved.team).filter(|_| self.saved.summary.active)?;
        Instant::now().checked_add(Duration::from_millis(at.saturating_sub(now()).max(1).unsigned_abs()))
    }

    fn retry_later(&mut self) {
        self.retry_at.get_or_insert_with(|| Instant::now() + RETRY_DELAY);
    }
}

fn act(draft: &mut Draft, who: Party, action: TeamAction, context: &Context) -> Result<TeamReceipt> {
    let (changes, receipt) = graph::act(&draft.team, who, action, context)?;
    draft.add(changes);
    Ok(receipt)
}

/// The graph spares what the user delegated, but a stop is for all that runs in the session.
fn halt(draft: &mut Draft, why: Outcome, context: &Context) -> Result<()> {
    let team = &draft.team;
    let is_users = |task: &&Task| task.by == Party::User && team.is_delegated(task) && !task.progress.state.has_ended();
    for task in team.tasks.iter().filter(is_users).map(|task| task.id).collect::<Vec<_>>() {
        act(draft, Party::User, TeamAction::CancelTask { task }, context)?;
    }
    draft.add(graph::observe(&draft.team, why, context));
    Ok(())
}

/// It has no work, and gets none unless someone asks anew.
fn is_finished(team: &Team, id: MemberId) -> bool {
    let Some(member) = team.member(id) else { return false };
    let has_task = || team.tasks.iter().any(|task| task.progress.owner == Some(id) && !task.progress.state.has_ended());
    let is_out = matches!(member.state, MemberState::Failed | MemberState::Removed) || member.delegate && !has_task();
    is_out && !team.deliveries.iter().any(|delivery| delivery.to == Party::Member { member: id })
}
