//! What waits for the session's [`Screen`], and what becomes of it.

use std::collections::VecDeque;
use std::sync::Arc;

use reins_harness::{Command, Key};
use reins_protocol::*;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::actor::Actor;
use crate::asking::{Asked, PendingRequest};
use crate::entering::Entry;
use crate::hooks::HookedTurn;
use crate::mailbox::Reply;
use crate::screen::{Moment, Ruling, Screen};

/// The ends of tools are passed over while this many moments wait, since each holds some output.
const MOST_WAITING: usize = 200;
const PASSED_OVER: &str = "Tools ended faster than they could be looked at, so some were passed over.";

pub enum Waiter {
    Entry(Entry),
    Steer(Prompt, Reply<()>),
    Approval {
        key: Key,
        item: Option<ItemId>,
        kind: RequestKind,
    },
    Asked(Box<Asked>, Reply<PendingRequest>),
    /// The hooks of the turn's end go on when it is dropped.
    Ending(oneshot::Sender<()>),
    Nobody,
}

struct Job {
    waiter: Waiter,
    work: Work,
}

enum Work {
    /// It only keeps its waiter behind the others.
    None,
    Due(Arc<dyn Screen>, Box<(HookedTurn, Moment)>),
    Running(Task),
}

struct Task(JoinHandle<Ruling>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Default)]
pub struct Screening {
    pub screen: Option<Arc<dyn Screen>>,
    jobs: VecDeque<Job>,
    is_overrun: bool,
}

impl Screening {
    pub fn any(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn holds_entry(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job.waiter, Waiter::Entry(_)))
    }

    pub fn holds_approval(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job.waiter, Waiter::Approval { .. }))
    }

    pub fn withdraw(&mut self, which: impl Fn(&Key, Option<ItemId>) -> bool) {
        self.jobs.retain(|job| !matches!(&job.waiter, Waiter::Approval { key, item, .. } if which(key, *item)));
    }

    /// Nothing that waited is let through. The harness's approvals stay, until they are withdrawn with its others.
    pub fn stop(&mut self) {
        let stopped = || ReinsError::new(ErrorCode::TooLate, "The session was stopped first");
        for job in std::mem::take(&mut self.jobs) {
            match job.waiter {
                Waiter::Entry(Entry::Sent(_, reply) | Entry::Handoff(_, reply)) => drop(reply.send(Err(stopped()))),
                Waiter::Steer(_, reply) => drop(reply.send(Err(stopped()))),
                Waiter::Asked(_, reply) => drop(reply.send(Ok(PendingRequest::settled(None)))),
                Waiter::Approval { .. } => self.jobs.push_back(job),
                Waiter::Entry(Entry::Queued(_)) | Waiter::Ending(_) | Waiter::Nobody => {}
            }
        }
    }

    /// Has the first moment judged. Safe to cancel.
    pub async fn next(&mut self) -> (Waiter, Ruling) {
        loop {
            let Some(job) = self.jobs.front_mut() else { return std::future::pending().await };
            job.work = match std::mem::replace(&mut job.work, Work::None) {
                Work::Due(screen, what) => Work::Running(Task(tokio::spawn(screen.judge(what.0, what.1)))),
                other => other,
            };
            let ruling = match &mut job.work {
                Work::Running(task) => (&mut task.0).await.unwrap_or_else(|error| Ruling {
                    notices: Vec::new(),
                    refusal: Some(ReinsError::internal(error).to_string()),
                }),
                _ => Ruling::default(),
            };
            if let Some(job) = self.jobs.pop_front() {
                self.is_overrun &= self.any();
                return (job.waiter, ruling);
            }
        }
    }
}

impl Actor {
    /// Gives the waiter back if it has nothing to wait for. Without a screen, the moment is not even made.
    pub fn hold_back(&mut self, waiter: Waiter, moment: impl FnOnce(&Waiter) -> Option<Moment>) -> Option<Waiter> {
        let Some(screen) = self.screening.screen.clone() else { return Some(waiter) };
        let mut turn = self.hooked_turn();
        turn.number += TurnNumber::from(matches!(waiter, Waiter::Entry(_)));
        let Some(moment) = moment(&waiter).filter(|moment| screen.heeds(&turn, moment)) else { return Some(waiter) };
        self.screening.jobs.push_back(Job { waiter, work: Work::Due(screen, Box::new((turn, moment))) });
        None
    }

    pub async fn screen_steer(&mut self, prompt: Prompt, reply: Reply<()>) {
        let moment = match self.screening.screen {
            Some(_) => match self.require_steerable().and(self.text_of(&prompt).await) {
                Ok(text) => Some(Moment::Prompt { text, steer: true }),
                Err(error) => return drop(reply.send(Err(error))),
            },
            None => None,
        };
        if let Some(Waiter::Steer(prompt, reply)) = self.hold_back(Waiter::Steer(prompt, reply), |_| moment) {
            let _ = reply.send(self.steer(prompt).await);
        }
    }

    pub fn screen_request(&mut self, key: Key, item: Option<ItemId>, kind: RequestKind) {
        let passed = self.hold_back(Waiter::Approval { key, item, kind }, approval_in);
        if let Some(Waiter::Approval { key, item, kind }) = passed {
            self.open_request(key, item, kind);
        }
    }

    pub async fn screen_asked(&mut self, asked: Box<Asked>, reply: Reply<PendingRequest>) {
        if let Some(Waiter::Asked(asked, reply)) = self.hold_back(Waiter::Asked(asked, reply), approval_in) {
            let _ = reply.send(self.request(*asked).await);
        }
    }

    pub fn screen_tools(&mut self) {
        for moment in self.items.take_ended_tools() {
            if self.screening.jobs.len() < MOST_WAITING {
                self.hold_back(Waiter::Nobody, |_| Some(moment));
            } else if !std::mem::replace(&mut self.screening.is_overrun, true) {
                self.notice(Notice::HookFailed, PASSED_OVER);
            }
        }
    }

    /// Gives what closes once all of the turn has been looked at, unless it has been already.
    pub fn screen_ending(&mut self, status: TurnStatus) -> Option<oneshot::Receiver<()>> {
        self.screen_tools();
        let (open, closed) = oneshot::channel();
        if let Some(waiter) = self.hold_back(Waiter::Ending(open), |_| Some(Moment::TurnEnded { status })) {
            if !self.screening.any() {
                return None;
            }
            self.screening.jobs.push_back(Job { waiter, work: Work::None });
        }
        Some(closed)
    }

    pub async fn take_ruling(&mut self, waiter: Waiter, Ruling { notices, refusal }: Ruling) {
        match (waiter, refusal) {
            (Waiter::Entry(entry), None) => self.admit(entry).await,
            (Waiter::Entry(entry), Some(reason)) => self.turn_away(entry, ReinsError::refused_by_hook(reason)),
            (Waiter::Steer(prompt, reply), None) => drop(reply.send(self.steer(prompt).await)),
            (Waiter::Steer(_, reply), Some(reason)) => drop(reply.send(Err(ReinsError::refused_by_hook(reason)))),
            (Waiter::Approval { key, item, kind }, None) => self.open_request(key, item, kind),
            (Waiter::Approval { key, .. }, reason) => {
                self.tell(Command::Answer { key, answer: Answer::Refuse { reason } });
            }
            (Waiter::Asked(asked, reply), None) => drop(reply.send(self.request(*asked).await)),
            (Waiter::Asked(_, reply), reason) => {
                let _ = reply.send(Ok(PendingRequest::settled(Some(Answer::Refuse { reason }))));
            }
            (Waiter::Ending(open), _) => drop(open),
            (Waiter::Nobody, _) => {}
        }
        self.notify(notices);
    }

    /// A session with no turn has no timeline to put them in.
    pub fn notify(&mut self, notices: Vec<(Notice, String)>) {
        if self.last_turn > 0 {
            notices.iter().for_each(|(notice, detail)| self.notice(*notice, detail));
        }
    }
}

/// A request that is relayed has been judged in the session that it comes from.
fn approval_in(waiter: &Waiter) -> Option<Moment> {
    let kind = match waiter {
        Waiter::Approval { kind, .. } => kind,
        Waiter::Asked(asked, _) if asked.origin.is_none() => &asked.kind,
        _ => return None,
    };
    let RequestKind::Approval { call, reason, .. } = kind else { return None };
    Some(Moment::Approval { call: call.clone(), reason: reason.clone() })
}
