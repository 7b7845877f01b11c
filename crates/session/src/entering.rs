//! The way in for all that starts a turn. What the screen refuses never reaches the log, so no packet can repeat it.

use reins_protocol::*;

use crate::actor::Actor;
use crate::briefing::joined;
use crate::handoff::Transfer;
use crate::input::input_of;
use crate::mailbox::Reply;
use crate::screen::Moment;
use crate::screening::Waiter;
use crate::thread::ThreadPlan;

pub enum Entry {
    Sent(Prompt, Reply<TurnNumber>),
    /// The first of the queue, where it stays until its turn starts.
    Queued(QueuedPrompt),
    Handoff(Box<Transfer>, Reply<TurnNumber>),
}

impl Entry {
    fn prompt(&self) -> &Prompt {
        match self {
            Self::Sent(prompt, _) | Self::Queued(QueuedPrompt { prompt, .. }) => prompt,
            Self::Handoff(transfer, _) => &transfer.prompt,
        }
    }
}

impl Actor {
    pub async fn enter(&mut self, entry: Entry) {
        let plan = match self.plan_for(&entry).await {
            Ok(plan) => plan,
            Err(error) => return self.turn_away(entry, error),
        };
        self.screening.screen.clone_from(&plan.screen);
        self.items.watch_tools(plan.screen.is_some());
        if plan.screen.is_none() {
            return self.start(entry, plan).await;
        }
        let moment = match (self.text_of(entry.prompt()).await, &entry) {
            (Ok(prompt), Entry::Handoff(transfer, _)) => {
                Moment::Handoff { to: transfer.to.clone(), mode: transfer.packet.mode, prompt }
            }
            (Ok(text), _) => Moment::Prompt { text, steer: false },
            (Err(error), _) => return self.turn_away(entry, error),
        };
        if let Some(Waiter::Entry(entry)) = self.hold_back(Waiter::Entry(entry), |_| Some(moment)) {
            self.start(entry, plan).await;
        }
    }

    /// The screen has passed it. That took time, in which much may have changed.
    pub async fn admit(&mut self, entry: Entry) {
        let is_wanted = match &entry {
            Entry::Sent(_, reply) | Entry::Handoff(_, reply) => !reply.is_closed(),
            Entry::Queued(queued) => self.is_free() && self.is_next(queued),
        };
        if !is_wanted {
            return;
        }
        match self.plan_for(&entry).await {
            Ok(plan) => self.start(entry, plan).await,
            Err(error) => self.turn_away(entry, error),
        }
    }

    pub fn turn_away(&mut self, entry: Entry, error: ReinsError) {
        match entry {
            Entry::Sent(_, reply) | Entry::Handoff(_, reply) => drop(reply.send(Err(error))),
            Entry::Queued(queued) if self.is_next(&queued) => self.pause_queue(Pause::Refused { error }),
            Entry::Queued(_) => {}
        }
    }

    pub async fn text_of(&self, prompt: &Prompt) -> Result<String> {
        Ok(input_of(&self.services.store, prompt).await?.text)
    }

    fn is_next(&self, queued: &QueuedPrompt) -> bool {
        self.queue.is_draining() && self.queue.prompts.first() == Some(queued)
    }

    async fn plan_for(&mut self, entry: &Entry) -> Result<ThreadPlan> {
        let session = self.require_ready()?;
        match entry {
            Entry::Handoff(transfer, _) => self.plan_handoff(session, transfer).await,
            _ => (self.planner)(session).await,
        }
    }

    async fn start(&mut self, entry: Entry, mut plan: ThreadPlan) {
        // Words before a slash command would make it plain text.
        if let Some(screen) = self.screening.screen.clone().filter(|_| !entry.prompt().text.starts_with('/')) {
            plan.aside = joined(plan.aside.take(), screen.take_preface(self.hooked_turn()).await);
        }
        match entry {
            Entry::Sent(prompt, reply) => drop(reply.send(self.send(prompt, plan, None).await)),
            Entry::Handoff(transfer, reply) => drop(reply.send(self.hand_off(*transfer, plan).await)),
            Entry::Queued(queued) => {
                let rest = Queue { prompts: self.queue.prompts.iter().skip(1).cloned().collect(), paused: None };
                // In one transaction with the turn's start, so that a crash can neither lose it nor send it twice.
                match self.send(queued.prompt, plan, Some(Event::Queue { queue: rest.clone() })).await {
                    Ok(_) => self.queue = rest,
                    Err(error) => self.pause_queue(Pause::Refused { error }),
                }
            }
        }
    }
}
