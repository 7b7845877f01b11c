//! Runs the turn hooks, and moves a turn on as they finish.
//!
//! ```text
//! send → Preparing ─before→ Working ─the harness is done→ Ending ─ending→ no turn ─after→ the queue goes on
//! ```

use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::*;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::LiveSession;
use crate::actor::Actor;
use crate::hooks::{HookedTurn, TurnHooks};

/// How long a harness that was killed is waited for, since it may write until it is gone.
const EXIT_PATIENCE: Duration = Duration::from_millis(1500);
/// How long the hooks of a turn's end may hold up the start or the exit of Reins.
const LAST_PATIENCE: Duration = Duration::from_secs(10);

pub enum Phase {
    /// The prompt waits for the hooks.
    Preparing {
        /// The harness began a turn of its own meanwhile, whose end must not be taken for this one's.
        harness_is_busy: bool,
    },
    Working,
    Ending {
        status: TurnStatus,
        failure: Option<Failure>,
    },
}

pub enum Hooked {
    Before(Vec<Event>, Option<ReinsError>),
    Ending(Vec<Event>),
    After(Vec<Prompt>),
}

/// The hooks of one moment, at work. Dropping it drops their work.
pub struct HookTask {
    task: JoinHandle<Hooked>,
    /// What stands for the result if a hook panics.
    otherwise: fn() -> Hooked,
}

impl HookTask {
    fn spawn(work: impl Future<Output = Hooked> + Send + 'static, otherwise: fn() -> Hooked) -> Self {
        Self { task: tokio::spawn(work), otherwise }
    }
}

impl Drop for HookTask {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Waits for the hooks that run, if any do. Safe to cancel.
pub async fn finished(running: &mut Option<HookTask>) -> Hooked {
    let Some(hooks) = running else { return std::future::pending().await };
    let hooked = (&mut hooks.task).await.unwrap_or_else(|_| (hooks.otherwise)());
    *running = None;
    hooked
}

/// What the hooks add to a turn that a process left open when it died.
pub async fn end_abandoned(hooks: &TurnHooks, turn: &HookedTurn) -> Vec<Event> {
    let work = hooks.iter().filter_map(|hook| hook.ending(turn, TurnStatus::Interrupted)).collect();
    timeout(LAST_PATIENCE, gather(work)).await.unwrap_or_default()
}

async fn gather(work: Vec<BoxFuture<'static, Vec<Event>>>) -> Vec<Event> {
    let mut events = Vec::new();
    for hook in work {
        events.extend(hook.await);
    }
    events
}

impl Actor {
    pub fn hooked_turn(&self) -> HookedTurn {
        HookedTurn { session: self.journal.session().clone(), number: self.last_turn }
    }

    pub fn phase(&self) -> Option<&Phase> {
        self.turn.as_ref().map(|turn| &turn.phase)
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.phase(), Some(Phase::Ending { .. }))
    }

    /// Whether the harness's reports are read now. A thread that opens is recorded as knowing the conversation, so
    /// that waits until its prompt, with any packet, can follow at once.
    pub fn is_listening(&self) -> bool {
        match self.phase() {
            Some(Phase::Preparing { .. }) => self.thread.as_ref().is_some_and(|thread| thread.is_open()),
            Some(Phase::Ending { .. }) => false,
            Some(Phase::Working) | None => true,
        }
    }

    /// Says whether any hook has work.
    pub fn run_before_hooks(&mut self) -> bool {
        let turn = self.hooked_turn();
        let work: Vec<_> = self.hooks.iter().filter_map(|hook| hook.before(&turn)).collect();
        self.after_due = None;
        self.hooking = (!work.is_empty()).then(|| {
            let all = async move {
                let mut events = Vec::new();
                for hook in work {
                    match hook.await {
                        Ok(more) => events.extend(more),
                        Err(error) => return Hooked::Before(events, Some(error)),
                    }
                }
                Hooked::Before(events, None)
            };
            HookTask::spawn(all, || Hooked::Before(Vec::new(), Some(ReinsError::internal("A turn hook failed"))))
        });
        self.hooking.is_some()
    }

    /// The harness is done with the turn, which ends once the hooks are.
    pub fn end_turn(&mut self, status: TurnStatus, failure: Option<Failure>) {
        let Some(turn) = self.turn.as_mut().filter(|turn| !matches!(turn.phase, Phase::Ending { .. })) else { return };
        let has_worked = matches!(turn.phase, Phase::Working);
        (turn.phase, turn.stop_by) = (Phase::Ending { status, failure }, None);
        turn.held.clear();
        self.notice_lost_folder();
        // An unprompted turn can be over before its first hooks are, and the others then follow those.
        if self.hooking.is_none() || !has_worked || status == TurnStatus::Cancelled {
            self.run_ending_hooks(status);
        }
    }

    fn run_ending_hooks(&mut self, status: TurnStatus) {
        let turn = self.hooked_turn();
        let work: Vec<_> = self.hooks.iter().filter_map(|hook| hook.ending(&turn, status)).collect();
        let screened = self.screen_ending(status);
        if work.is_empty() && screened.is_none() {
            return self.finish_turn();
        }
        let (alive, gone) = oneshot::channel::<()>();
        self.closing = self.closing.take().map(|closing| {
            tokio::spawn(async move {
                let _ = closing.await;
                drop(alive);
            })
        });
        let all = async move {
            let _ = timeout(EXIT_PATIENCE, gone).await;
            // First, so that what it writes counts as the turn's work.
            if let Some(screened) = screened {
                let _ = screened.await;
            }
            Hooked::Ending(gather(work).await)
        };
        self.hooking = Some(HookTask::spawn(all, || Hooked::Ending(Vec::new())));
    }

    /// The only place where a live turn ends. It waits for no hook.
    pub fn finish_turn(&mut self) {
        let Some(turn) = self.turn.take_if(|turn| matches!(turn.phase, Phase::Ending { .. })) else { return };
        let Phase::Ending { status, failure } = turn.phase else { return };
        self.hooking = None;
        // What is queued may have been meant for the harness that did not take over.
        let is_put_back = self.close_offer();
        match status {
            TurnStatus::Cancelled if !turn.overtaken || is_put_back => self.pause_queue(Pause::Stopped),
            TurnStatus::Failed => self.pause_queue(Pause::Failed),
            _ => {}
        }
        if let Some(point) = turn.point.filter(|_| status == TurnStatus::Completed) {
            self.journal.push(point);
        }
        self.journal.push(Event::TurnEnded { turn: self.last_turn, status, failure });
        self.after_due = Some(status).filter(|_| !turn.stopped_at_end);
    }

    /// If a turn has just ended.
    pub async fn run_after_hooks(&mut self) -> Result<()> {
        let Some(status) = self.after_due.take().filter(|_| !self.hooks.is_empty()) else { return Ok(()) };
        let Some(live) = self.mailbox.upgrade().map(LiveSession) else { return Ok(()) };
        self.journal.save().await?;
        let turn = self.hooked_turn();
        let work: Vec<_> = self.hooks.iter().filter_map(|hook| hook.after(&turn, status, &live)).collect();
        self.hooking = (!work.is_empty()).then(|| {
            let all = async move {
                let mut prompts = Vec::new();
                for hook in work {
                    prompts.extend(hook.await);
                }
                Hooked::After(prompts)
            };
            HookTask::spawn(all, || Hooked::After(Vec::new()))
        });
        Ok(())
    }

    /// Does nothing during a turn.
    pub fn drop_after_hooks(&mut self) {
        if self.turn.is_none() {
            (self.hooking, self.after_due) = (None, None);
        }
    }

    pub async fn take_hooked(&mut self, hooked: Hooked) -> Result<()> {
        match hooked {
            Hooked::Before(events, refusal) => {
                // Saved first: nothing may happen in a turn whose hooks a crash could make the log forget.
                events.into_iter().for_each(|event| self.journal.push(event));
                self.journal.save().await?;
                match (self.phase(), refusal) {
                    (Some(&Phase::Ending { status, .. }), _) => self.run_ending_hooks(status),
                    (_, Some(error)) => {
                        self.abandon(TurnStatus::Failed, Some(Failure::new(FailureClass::Unknown, error.to_string())));
                    }
                    (_, None) => self.release_prompt(),
                }
            }
            Hooked::Ending(events) => {
                events.into_iter().for_each(|event| self.journal.push(event));
                self.finish_turn();
            }
            Hooked::After(prompts) => prompts.into_iter().rev().for_each(|prompt| self.queue_first(prompt)),
        }
        Ok(())
    }

    /// Lets the prompt go, unless something still holds it.
    pub fn release_prompt(&mut self) {
        let Some(turn) = &mut self.turn else { return };
        if self.hooking.is_some() || !matches!(turn.phase, Phase::Preparing { harness_is_busy: false }) {
            return;
        }
        turn.phase = Phase::Working;
        match &mut self.thread {
            Some(thread) if thread.is_open() => turn.held.drain(..).for_each(|command| thread.command(command)),
            Some(thread) => thread.renew_patience(),
            None => {}
        }
    }

    /// Sees a turn that is ending to its end, since the actor is about to go.
    pub async fn await_ending(&mut self) {
        while self.is_ending() {
            self.screening.stop();
            let Ok(hooked) = timeout(LAST_PATIENCE, finished(&mut self.hooking)).await else { break };
            if self.take_hooked(hooked).await.is_err() {
                break;
            }
        }
        self.finish_turn();
        self.screening.stop();
        self.hooking = None;
    }
}
