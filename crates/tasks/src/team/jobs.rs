//! Keeps the jobs that run in step with those that the saved team calls for.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use reins_protocol::Team;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Host;
use crate::graph::{self, Effect, Landing, Outcome};

/// A job that outlasts this, such as a worktree's set-up, is repeated when the team goes on.
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);

/// An effect to carry out. It is never [`Effect::Stop`], which cancels that delivery's job.
pub struct Job {
    pub effect: Effect,
    /// As it was when the job began.
    pub team: Arc<Team>,
    /// Its work is no longer wanted. A delivery stops its turn, and still says how that ended.
    pub cancel: CancellationToken,
    /// The runner is ending. It sets `cancel` too.
    pub closing: CancellationToken,
    news: mpsc::UnboundedSender<News>,
}

impl Job {
    /// For what happens before the job's end.
    pub fn report(&self, outcome: Outcome) {
        let _ = self.news.send(News { ended: None, outcome: Some(outcome) });
    }
}

pub(super) struct News {
    pub ended: Option<Effect>,
    pub outcome: Option<Outcome>,
}

pub(super) struct Jobs {
    host: Arc<dyn Host>,
    running: HashMap<Effect, CancellationToken>,
    /// Those that came to nothing. Starting them again at once would spin.
    put_off: HashSet<Effect>,
    closing: CancellationToken,
    sender: mpsc::UnboundedSender<News>,
    news: mpsc::UnboundedReceiver<News>,
}

impl Jobs {
    pub fn new(host: Arc<dyn Host>) -> Self {
        let (sender, news) = mpsc::unbounded_channel();
        Self { host, running: HashMap::new(), put_off: HashSet::new(), closing: CancellationToken::new(), sender, news }
    }

    /// Whether any runs, or is about to. A pause lets a check go on, which the team alone does not show.
    pub fn any(&self, team: &Team) -> bool {
        !self.running.is_empty() || !graph::effects(team).is_empty()
    }

    pub fn follow(&mut self, team: &Arc<Team>) {
        self.running.iter().filter(|(effect, _)| graph::is_void(team, **effect)).for_each(|(_, job)| job.cancel());
        // Until it returns, it may write in a folder that the next job needs.
        let is_clearing = self.running.iter().any(|(effect, job)| is_judging(*effect) && job.is_cancelled());
        let effects = graph::effects(team);
        for &effect in &effects {
            let is_merge = |effect: &Effect| matches!(effect, Effect::Merge(_));
            let waits = is_clearing
                || self.running.contains_key(&effect)
                || self.put_off.contains(&effect)
                || is_merge(&effect) && self.running.keys().any(is_merge);
            if !waits && !matches!(effect, Effect::Stop(_)) {
                self.start(effect, team);
            }
        }
        for effect in effects {
            if let Effect::Stop(delivery) = effect
                && let Some(job) = self.running.get(&Effect::Deliver(delivery))
            {
                job.cancel();
            }
        }
    }

    fn start(&mut self, effect: Effect, team: &Arc<Team>) {
        let (cancel, news) = (self.closing.child_token(), self.sender.clone());
        if matches!(effect, Effect::Deliver(id) if team.delivery(id).is_some_and(|delivery| delivery.stopping)) {
            cancel.cancel();
        }
        self.running.insert(effect, cancel.clone());
        let job = Job { effect, team: team.clone(), cancel, closing: self.closing.clone(), news: news.clone() };
        let work = AssertUnwindSafe(self.host.carry_out(job)).catch_unwind();
        tokio::spawn(async move {
            let _ = news.send(News { ended: Some(effect), outcome: work.await.ok().flatten() });
        });
    }

    /// Safe to cancel. A check or merge that was cancelled ends with no outcome, unless the work landed all the same.
    pub async fn next(&mut self) -> News {
        let Some(mut news) = self.news.recv().await else { return std::future::pending().await };
        if let Some(effect) = news.ended
            && self.running.remove(&effect).is_some_and(|job| job.is_cancelled())
            && is_judging(effect)
        {
            let landed = |outcome: &Outcome| matches!(outcome, Outcome::Merged { result: Ok(Landing::Merged(_)), .. });
            news = News { ended: None, outcome: news.outcome.filter(landed) };
        }
        news
    }

    pub fn put_off(&mut self, effect: Effect) {
        self.put_off.insert(effect);
    }

    pub fn allow_all(&mut self) {
        self.put_off.clear();
    }

    /// Ends them all, and gives what had come of them by then.
    pub async fn close(&mut self) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        while !self.news.is_empty() {
            outcomes.extend(self.next().await.outcome);
        }
        self.closing.cancel();
        let all = async {
            while !self.running.is_empty() {
                outcomes.extend(self.next().await.outcome);
            }
        };
        let _ = tokio::time::timeout(CLOSING_PATIENCE, all).await;
        outcomes
    }
}

fn is_judging(effect: Effect) -> bool {
    matches!(effect, Effect::Check(_) | Effect::Merge(_))
}
