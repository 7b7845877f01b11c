//! A harness that is started while the user types, so that it is ready when the prompt is.
//!
//! Nobody asked for it, so it leaves no trace: its reports wait until a turn takes it over, and if it fails it is
//! just gone. The turn then starts another, and that one's failure is shown.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use reins_harness::Report;
use reins_protocol::{Result, Session, SessionConfig};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use crate::actor::Actor;
use crate::thread::{Closing, Resume, Thread, ThreadPlan};

/// From the last sign of typing.
const KEPT_FOR: Duration = Duration::from_secs(2 * 60);
/// One for the prompt being written, and one for the pane that the user has just left.
const MOST_SPARES: usize = 2;

enum Order {
    Renew,
    HandOver(oneshot::Sender<Thread>),
    Close,
}

/// The spares of a process, the one that was wanted longest ago first.
#[derive(Clone, Default)]
pub struct Spares(Arc<Mutex<VecDeque<mpsc::WeakUnboundedSender<Order>>>>);

impl Spares {
    fn favour(&self, spare: &mpsc::UnboundedSender<Order>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|other| other.upgrade().is_some_and(|other| !other.is_closed() && !other.same_channel(spare)));
        if all.len() >= MOST_SPARES
            && let Some(oldest) = all.pop_front().and_then(|oldest| oldest.upgrade())
        {
            let _ = oldest.send(Order::Close);
        }
        all.push_back(spare.downgrade());
    }
}

/// Dropping it closes the harness.
pub struct Spare {
    plan: ThreadPlan,
    config: SessionConfig,
    resume: Option<Resume>,
    spares: Spares,
    orders: mpsc::UnboundedSender<Order>,
    keeper: Closing,
}

impl Spare {
    pub fn start(
        spares: &Spares,
        plan: ThreadPlan,
        config: SessionConfig,
        resume: Option<Resume>,
        after: Option<Closing>,
    ) -> Self {
        let (orders, taken) = mpsc::unbounded_channel();
        spares.favour(&orders);
        let keeper = tokio::spawn(keep(Thread::open(&plan, config.clone(), resume.clone(), after), taken));
        Self { plan, config, resume, spares: spares.clone(), orders, keeper }
    }

    /// Whether it still runs, and was started just as a harness would be now.
    pub fn suits(&self, plan: &ThreadPlan, config: &SessionConfig, resume: Option<&Resume>) -> bool {
        !self.orders.is_closed()
            && (&self.config, self.resume.as_ref()) == (config, resume)
            && self.plan.starts_like(plan)
            && (resume.is_some_and(|resume| resume.recalled.is_some()) || self.plan.instructions == plan.instructions)
    }

    pub fn config(&self) -> &SessionConfig {
        &self.config
    }

    pub fn renew(&self) {
        self.spares.favour(&self.orders);
        let _ = self.orders.send(Order::Renew);
    }

    pub fn close(self) -> Closing {
        self.keeper
    }

    async fn hand_over(&self) -> Option<Thread> {
        let (reply, thread) = oneshot::channel();
        self.orders.send(Order::HandOver(reply)).ok()?;
        thread.await.ok()
    }
}

/// Returns when the thread is handed over, or when its process is gone.
async fn keep(mut thread: Thread, mut orders: mpsc::UnboundedReceiver<Order>) {
    let mut heard = Vec::new();
    let mut kept_until = Instant::now() + KEPT_FOR;
    let end: fn(Thread) -> Closing = loop {
        tokio::select! {
            // So that one that has already failed is not handed over.
            biased;
            news = thread.next() => match news {
                // Work that no log records must not go on.
                Ok(reports) if !reports.iter().any(is_work) => {
                    if reports.iter().any(|report| matches!(report, Report::Opened { .. })) {
                        thread.mark_open();
                    }
                    heard.extend(reports);
                }
                _ => break Thread::kill,
            },
            order = orders.recv() => match order {
                Some(Order::Renew) => kept_until = Instant::now() + KEPT_FOR,
                Some(Order::HandOver(reply)) => return drop(reply.send(thread.rewound(heard))),
                Some(Order::Close) | None => break Thread::close,
            },
            () = sleep_until(kept_until) => break Thread::close,
        }
    };
    drop(orders);
    let _ = end(thread).await;
}

fn is_work(report: &Report) -> bool {
    matches!(report, Report::TurnStarted | Report::Request { .. })
}

/// Waits until the spare, if there is one, has begun to close by itself.
pub async fn lapsed(spare: &Option<Spare>) {
    match spare {
        Some(spare) => spare.orders.closed().await,
        None => std::future::pending().await,
    }
}

impl Actor {
    /// Starts the harness that the next prompt will need, unless one runs.
    pub async fn prepare(&mut self) -> Result<()> {
        let session = Session { config: self.config.clone(), ..self.journal.session().clone() };
        if self.thread.is_some() || self.turn.is_some() || self.lent.is_some() || session.deleted_at.is_some() {
            return Ok(());
        }
        let plan = (self.planner)(session).await.inspect_err(|_| self.close_spare())?;
        let resume = self.resume_for(&plan, &self.arrears(self.config.account.clone()).await?).await?;
        match &self.spare {
            Some(spare) if spare.suits(&plan, &self.config, resume.as_ref()) => spare.renew(),
            _ => {
                self.close_spare();
                let (spares, after) = (&self.services.spares, self.closing.take());
                self.spare = Some(Spare::start(spares, plan, self.config.clone(), resume, after));
            }
        }
        Ok(())
    }

    /// Takes one that was started before the session existed.
    pub fn adopt(&mut self, spare: Spare) {
        if self.thread.is_none() && self.spare.is_none() {
            self.spare = Some(spare);
        }
    }

    /// Gives the session a harness: the spare if that will do, or else a new one.
    pub async fn open_thread(&mut self, plan: &ThreadPlan, resume: Option<Resume>) {
        let warm = match &self.spare {
            Some(spare) if spare.suits(plan, &self.config, resume.as_ref()) => spare.hand_over().await,
            _ => None,
        };
        self.close_spare();
        self.billing.account.clone_from(&self.config.account);
        self.thread =
            Some(warm.unwrap_or_else(|| Thread::open(plan, self.config.clone(), resume, self.closing.take())));
    }

    pub fn close_spare(&mut self) {
        if let Some(spare) = self.spare.take() {
            self.closing = Some(spare.close());
        }
    }
}
