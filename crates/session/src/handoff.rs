//! Passing a session to another harness.
//!
//! ```text
//! hand_off → Offered ─the receiver calls a tool, or completes its turn→ Taken
//!               └─the turn fails, is stopped or is cut off first→ Failed, and all is put back
//! ```
//!
//! Until it is taken, the receiver's thread is not recorded, so no thread is thought to have heard or missed anything.

use reins_harness::Command;
use reins_protocol::*;
use reins_store::{Store, ThreadName};

use crate::actor::Actor;
use crate::briefing::{self, resume_of};
use crate::input::input_of;
use crate::mailbox::Message;
use crate::thread::{Thread, ThreadPlan};
use crate::{LiveSession, packet};

/// Which thread a handoff goes to, and how much that remembers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Destination {
    pub lane: ThreadLane,
    /// The first turn that it has to be told of.
    pub first: TurnNumber,
}

impl Destination {
    /// `can_rewind` says whether the harness can fork a thread that remembers undone turns.
    pub async fn of(
        store: &Store,
        session: &Session,
        to: &SessionConfig,
        mode: HandoffMode,
        can_rewind: bool,
    ) -> Result<Self> {
        let (id, next) = (&session.id, session.turns + 1);
        let name = ThreadName::of(to, OWN_LANE);
        let known = store.standing(id).await?.threads.into_iter().find(|known| name.names(known));
        let Some(known) = known else { return Ok(Self { lane: OWN_LANE, first: 1 }) };
        if mode.is_blind() {
            return Ok(Self { lane: next, first: 1 });
        }
        let arrears = store.arrears(id, name).await?;
        let first = if arrears.is_spoilt {
            arrears.point.filter(|_| can_rewind).map_or(1, |point| point.turn + 1)
        } else {
            // A harness that is killed forgets the end of its turn, or all of it.
            let missed = known.missed_from.unwrap_or(next);
            store.cut_off_before(id, missed).await?.unwrap_or(missed)
        };
        Ok(Self { lane: OWN_LANE, first })
    }
}

/// A handoff that is ready to go.
pub struct Transfer {
    /// The session as it was when the rest was worked out.
    pub seen: Session,
    pub to: SessionConfig,
    pub lane: ThreadLane,
    pub packet: Packet,
    /// With no text, the mode's own is sent.
    pub prompt: Prompt,
    /// The checkpoint that it uses up.
    pub kept: Option<String>,
}

/// A handoff whose first turn runs.
pub struct Offer {
    handoff: Handoff,
    packet: Packet,
    kept: Option<String>,
    /// How full the context of the harness before it was.
    context: Option<ContextUse>,
    /// The receiver's thread, once it has opened.
    pub thread: Option<String>,
}

impl LiveSession {
    /// Starts the receiver's first turn. After an error, nothing has changed.
    pub async fn hand_off(&self, transfer: Transfer) -> Result<TurnNumber> {
        self.ask(|reply| Message::HandOff(Box::new(transfer), reply)).await
    }
}

impl Actor {
    /// How to start the receiver, if the session is still as the transfer saw it.
    pub async fn plan_handoff(&self, session: Session, transfer: &Transfer) -> Result<ThreadPlan> {
        let Transfer { seen, to, packet, .. } = transfer;
        if (seen.turns, seen.redoable, &seen.config) != (self.last_turn, session.redoable, &self.config) {
            return Err(ReinsError::new(ErrorCode::TooLate, "The session changed while its packet was being built")
                .hint("Try again."));
        }
        let plan = (self.planner)(Session { config: packet.mode.opening_config(to), ..session }).await?;
        if plan.lowered.is_some() {
            return Err(ReinsError::new(ErrorCode::AccessUnsupported, "The session may not have this much access")
                .hint("Hand it off with less."));
        }
        // The packet alone says what features have to tell a receiver.
        Ok(ThreadPlan { aside: None, ..plan })
    }

    pub async fn hand_off(
        &mut self,
        Transfer { seen, to, lane, packet, mut prompt, kept }: Transfer,
        plan: ThreadPlan,
    ) -> Result<TurnNumber> {
        let (turn, mode, context) = (self.last_turn + 1, packet.mode, self.journal.session().context);
        let (from, from_lane, redoable) = (self.config.clone(), self.lane, seen.redoable);
        let handoff = Handoff { turn, mode, from, from_lane, to, lane, state: HandoffState::Offered, redoable };
        let config = mode.opening_config(&handoff.to);

        let words = prompt.text.clone();
        if words.trim().is_empty() {
            mode.default_prompt().clone_into(&mut prompt.text);
        }
        let (store, name) = (&self.services.store, ThreadName::of(&config, lane));
        let mut input = input_of(store, &prompt).await?;
        let known = self.threads.iter().find(|known| name.names(known));
        let arrears = store.arrears(&seen.id, name).await?;
        let resume = self.recall(&config.harness, resume_of(known, &plan, &arrears)).await?;
        input.packet = match mode.is_blind() {
            true => Some(packet.text.clone()),
            false => {
                briefing::with_restores(Some(packet.text.clone()), &seen, &arrears, packet.first.saturating_sub(1))
            }
        };
        input.packet = briefing::joined(input.packet.take(), plan.aside.clone());

        let checkpoint = Checkpoint {
            id: uuid::Uuid::new_v4().to_string(),
            to: config.harness.clone(),
            model: config.model.clone(),
            prompt: words,
            packet: packet.clone(),
            sent_in: Some(turn),
        };
        let (harness, account) = (config.harness.clone(), config.account.clone());
        let opening = [
            Event::Configured { config: config.clone() },
            Event::TurnStarted { turn, harness, account, unprompted: false },
            Event::HandedOff { handoff: Box::new(handoff.clone()) },
            Event::Checkpoint { checkpoint: Box::new(checkpoint) },
        ];
        let item = self.items.whole(turn, prompt.item_kind(false), &prompt.text);
        self.journal.commit(opening.into_iter().chain(item)).await?;

        self.end_thread(Thread::close);
        (self.config, self.lane, self.billing.default) = (config, lane, None);
        self.offer = Some(Offer { handoff, packet, kept, context, thread: None });
        self.open_thread(&plan, resume).await;
        self.begin_turn(Some(plan), arrears.is_spoilt);
        self.tell(Command::Prompt(input));
        Ok(turn)
    }

    /// The handoff that can still be put back.
    pub fn open_offer(&mut self) -> Option<&mut Offer> {
        self.offer.as_mut().filter(|offer| offer.handoff.state == HandoffState::Offered)
    }

    /// The receiver is at work, so the session is its own from here on.
    pub fn take_offer(&mut self) {
        let Some(offer) = self.open_offer() else { return };
        offer.handoff.state = HandoffState::Taken;
        let (turn, thread, kept) = (offer.handoff.turn, offer.thread.take(), offer.kept.take());
        self.journal.push(Event::HandoffSettled { turn, taken: true });
        if let Some(id) = kept {
            self.journal.push(Event::CheckpointDropped { id });
        }
        if let Some(thread) = thread {
            self.note_thread(thread);
        }
    }

    /// The turn is over. Says whether it was that of a handoff which has failed.
    pub fn close_offer(&mut self) -> bool {
        let Some(Offer { handoff, context, .. }) = self.offer.take() else { return false };
        let failed = handoff.state == HandoffState::Offered;
        if failed {
            self.end_thread(Thread::close);
            (self.lane, self.billing.default) = (handoff.from_lane, None);
            context.into_iter().for_each(|context| self.journal.push(Event::Context { context }));
        }
        for event in closing_events(&handoff, &self.config) {
            if let Event::Configured { config } = &event {
                // Not told now: what a review left running in the background stays read-only.
                (self.config, self.owes_config) = (config.clone(), self.thread.is_some());
            }
            self.journal.push(event);
        }
        failed
    }

    pub fn require_review_stays_read_only(&self, config: &SessionConfig) -> Result<()> {
        let reviews = self.offer.as_ref().is_some_and(|offer| offer.handoff.mode == HandoffMode::Review);
        if reviews && (config.access, config.plan) != (self.config.access, self.config.plan) {
            return Err(ReinsError::new(ErrorCode::Busy, "A review runs read-only")
                .hint("The session's own access comes back when it ends."));
        }
        Ok(())
    }

    /// What a thread is told if it takes the place of the receiver's own, which could not be resumed.
    pub async fn offer_for_new_thread(&self) -> Result<Option<String>> {
        let Some(Offer { packet, .. }) = &self.offer else { return Ok(None) };
        let forgotten = packet::for_new_thread(&self.services.store, &self.journal.session().id, packet.first).await?;
        Ok(Some(briefing::joined(forgotten, Some(packet.text.clone())).unwrap_or_default()))
    }

    /// Whom the session is with after this undo or redo, if that passes a handoff. It never gains access by it.
    pub async fn holder_after(&self, marker: &UndoMarker) -> Result<Option<SessionConfig>> {
        let numbers = &marker.conversation_turns;
        let (Some(first), Some(last)) = (numbers.first(), numbers.last()) else { return Ok(None) };
        let turns = self.services.store.turns(&self.journal.session().id, *first, *last).await?;
        let mut passed =
            turns.into_iter().filter(|turn| numbers.contains(&turn.number)).filter_map(|turn| turn.handoff);
        let config = match marker.redoes {
            None => passed.next().map(|handoff| handoff.from),
            Some(_) => passed.next_back().map(|handoff| handoff.to),
        };
        Ok(config.map(|config| SessionConfig { access: config.access.min(self.config.access), ..config }))
    }
}

/// What comes before the end of a handoff's first turn, in which the session has `config`.
pub fn closing_events(handoff: &Handoff, config: &SessionConfig) -> Vec<Event> {
    match (handoff.state, handoff.mode) {
        (HandoffState::Offered, mode) => {
            let mut before = handoff.from.clone();
            // What the user has lowered meanwhile stays so. A review's level is not the user's choice.
            if mode != HandoffMode::Review && config.access < handoff.to.access {
                before.access = before.access.min(config.access);
            }
            vec![Event::HandoffSettled { turn: handoff.turn, taken: false }, Event::Configured { config: before }]
        }
        (HandoffState::Taken, HandoffMode::Review) => {
            let config = SessionConfig { access: handoff.to.access, plan: handoff.to.plan, ..config.clone() };
            vec![Event::Configured { config }]
        }
        _ => Vec::new(),
    }
}
