//! The loop that owns a session, and the commands that it takes. What the harness reports is in `turn`.

use std::collections::VecDeque;
use std::time::Duration;

use reins_harness::{Command, Report, ThreadError};
use reins_protocol::*;
use reins_store::KnownThread;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

use crate::Services;
use crate::asking::Askers;
use crate::editors::Editors;
use crate::entering::Entry;
use crate::handoff::{self, Offer};
use crate::hold::Guards;
use crate::hooking::{self, HookTask};
use crate::hooks::{HookedTurn, TurnHooks};
use crate::input::input_of;
use crate::items::Items;
use crate::journal::Journal;
use crate::loan::returned;
use crate::mailbox::{Message, next_message};
use crate::requests::Requests;
use crate::screening::Screening;
use crate::spare::{Spare, lapsed};
use crate::thread::{Closing, Planner, Thread, ThreadPlan, until};
use crate::turn::RunningTurn;
use crate::usage::Billing;

/// A harness holds 100 to 500 MB, and resumes in a second or two.
const IDLE_HARNESS: Duration = Duration::from_secs(10 * 60);
/// With no harness there is nothing to keep, and another process may want the session.
const IDLE_ACTOR: Duration = Duration::from_secs(2);

pub struct Actor {
    pub services: Services,
    pub planner: Planner,
    pub journal: Journal,
    pub items: Items,
    pub requests: Requests,
    pub askers: Askers,
    pub queue: Queue,
    pub editors: Editors,
    pub billing: Billing,
    pub config: SessionConfig,
    pub lane: ThreadLane,
    /// The running harness has yet to be told of `config`.
    pub owes_config: bool,
    pub offer: Option<Offer>,
    pub last_turn: TurnNumber,
    pub turn: Option<RunningTurn>,
    pub thread: Option<Thread>,
    /// Only while there is no thread.
    pub spare: Option<Spare>,
    pub closing: Option<Closing>,
    /// Set while another program has the thread; it closes when the thread is back.
    pub lent: Option<oneshot::Receiver<Closing>>,
    pub threads: Vec<KnownThread>,
    pub hooks: TurnHooks,
    pub hooking: Option<HookTask>,
    pub screening: Screening,
    /// How the latest turn ended, until the hooks that follow it are started.
    pub after_due: Option<TurnStatus>,
    pub holds: Guards,
    pub keepers: Guards,
    /// See [`crate::LiveSession::freedom`].
    freedom: watch::Sender<bool>,
    pub mailbox: mpsc::WeakSender<Message>,
    /// Messages that came while a turn was ending.
    deferred: VecDeque<Message>,
}

impl Actor {
    /// We hold the lock, so whatever the log shows as open was left by a process that died.
    pub async fn recover(
        services: Services,
        id: &SessionId,
        planner: Planner,
        hooks: TurnHooks,
        mailbox: mpsc::WeakSender<Message>,
    ) -> Result<Self> {
        let standing = services.store.standing(id).await?;
        let (session, at) = (standing.session, standing.head_at);
        let mut journal = Journal::new(services.clone(), session.clone(), standing.head);
        for request in standing.open_requests {
            journal.push_at(at, Event::RequestSettled { request: request.id, answer: None });
        }
        for item in standing.open_items {
            let item = Item { status: ItemStatus::Stopped, ended_at: Some(at), ..item };
            journal.push_at(at, Event::Item { item: Box::new(item) });
        }
        if session.last_status == Some(TurnStatus::Running) {
            let turn = HookedTurn { session: session.clone(), number: session.turns };
            hooking::end_abandoned(&hooks, &turn).await.into_iter().for_each(|event| journal.push_at(at, event));
            if let Some(handoff) = session.handoff.as_ref().filter(|handoff| handoff.turn == session.turns) {
                handoff::closing_events(handoff, &session.config)
                    .into_iter()
                    .for_each(|event| journal.push_at(at, event));
            }
            journal
                .push_at(at, Event::TurnEnded { turn: session.turns, status: TurnStatus::Interrupted, failure: None });
        }
        let mut actor = Self {
            services,
            planner,
            queue: standing.queue,
            editors: Editors::default(),
            billing: Billing::default(),
            journal,
            items: Items::new(standing.last_item),
            requests: Requests::new(standing.last_request, standing.grants),
            askers: Askers::default(),
            config: session.config,
            lane: OWN_LANE,
            owes_config: false,
            offer: None,
            last_turn: session.turns,
            turn: None,
            thread: None,
            spare: None,
            closing: None,
            lent: None,
            threads: standing.threads,
            hooks,
            hooking: None,
            screening: Screening::default(),
            after_due: None,
            holds: Guards::default(),
            keepers: Guards::default(),
            freedom: watch::Sender::new(true),
            mailbox,
            deferred: VecDeque::new(),
        };
        actor.pause_queue(Pause::Restarted);
        actor.journal.save().await?;
        actor.follow_log();
        // The feed of a session at rest sleeps until it hears this: many events leave the summary as it was.
        actor.journal.announce_session();
        Ok(actor)
    }

    /// After saving events that may have passed the session to another harness.
    pub fn follow_log(&mut self) {
        let session = self.journal.session();
        (self.config, self.lane) = (session.config.clone(), session.lane());
    }

    pub async fn run(mut self, mailbox: &mut mpsc::Receiver<Message>) {
        loop {
            let is_free = self.is_free() && !self.queue.is_draining();
            self.freedom.send_if_modified(|was| std::mem::replace(was, is_free) != is_free);
            let (idle_by, stop_by) = (self.idle_deadline(), self.turn.as_ref().and_then(|turn| turn.stop_by));
            let edit_holds_queue = self.queue.is_draining() && self.queue.prompts.iter().any(|queued| queued.editing);
            let (is_ending, is_listening) = (self.is_ending(), self.is_listening());
            let mut saved = Ok(());
            tokio::select! {
                message = next_message(mailbox, &mut self.deferred, is_ending) => match message {
                    None | Some(Message::Close) => break,
                    Some(Message::Dismiss) => {
                        if self.turn.is_some() {
                            self.abandon(TurnStatus::Cancelled, None);
                        }
                        break;
                    }
                    Some(message) => {
                        self.holds.refresh();
                        self.keepers.refresh();
                        match message {
                            Message::CloseIfIdle(reply) if !self.is_at_work() => {
                                let _ = reply.send(Ok(true));
                                break;
                            }
                            message => self.handle(message).await,
                        }
                    }
                },
                hooked = hooking::finished(&mut self.hooking) => saved = self.take_hooked(hooked).await,
                (waiter, ruling) = self.screening.next() => self.take_ruling(waiter, ruling).await,
                () = self.holds.released() => {}
                () = self.keepers.released() => {}
                id = self.askers.deserted() => self.askers.withdraw(|request| request.id == id, &mut self.journal),
                news = next_reports(&mut self.thread), if is_listening => match news {
                    Ok(reports) => self.take_reports(reports).await,
                    Err(error) => self.thread_ended(error).await,
                },
                () = until(self.journal.due()) => saved = self.journal.save().await,
                () = until(self.items.tails_due()) => self.items.show_tails(&mut self.journal),
                closing = returned(&mut self.lent) => self.take_back(closing),
                () = lapsed(&self.spare) => self.close_spare(),
                () = self.editors.gone(), if edit_holds_queue => self.drop_edits(),
                () = until(stop_by) => self.force_stop(),
                () = until(idle_by) => match self.thread {
                    Some(_) => self.end_thread(Thread::close),
                    None => break,
                },
            }
            if let Err(error) = saved.and(self.run_after_hooks().await) {
                self.cannot_save(&error);
                continue;
            }
            self.screen_tools();
            self.drain_queue().await;
            self.note_instructions();
            if let Err(error) = self.journal.publish().await {
                self.cannot_save(&error);
            }
        }
        self.shut_down().await;
    }

    fn is_at_work(&self) -> bool {
        self.turn.is_some()
            || self.queue.is_draining()
            || self.hooking.is_some()
            || self.screening.any()
            || self.holds.any()
            || self.keepers.any()
            || self.askers.any()
    }

    fn idle_deadline(&self) -> Option<Instant> {
        let busy = self.is_at_work()
            || self.lent.is_some()
            || self.spare.is_some()
            || self.journal.due().is_some()
            || self.has_background_work();
        (!busy).then(|| Instant::now() + if self.thread.is_some() { IDLE_HARNESS } else { IDLE_ACTOR })
    }

    pub fn has_background_work(&self) -> bool {
        self.requests.any_open() || self.screening.holds_approval() || self.items.any_running()
    }

    async fn handle(&mut self, message: Message) {
        // A caller that has stopped waiting needs no reply.
        match message {
            Message::Send(prompt, reply) => self.enter(Entry::Sent(prompt, reply)).await,
            Message::HandOff(transfer, reply) => self.enter(Entry::Handoff(transfer, reply)).await,
            Message::ChangeQueue(change, reply) => drop(reply.send(self.change_queue(change).await)),
            Message::HoldEdits(reply) => drop(reply.send(Ok(self.editors.hold()))),
            Message::Prepare(reply) => drop(reply.send(self.prepare().await)),
            Message::Adopt(spare) => self.adopt(*spare),
            Message::Rename(title, reply) => drop(reply.send(self.journal.commit([Event::Titled { title }]).await)),
            Message::Mark(mark, on, reply) => drop(reply.send(self.mark(mark, on).await)),
            Message::Steer(prompt, reply) => self.screen_steer(prompt, reply).await,
            Message::Answer(request, answer, reply) => drop(reply.send(self.answer(request, answer).await)),
            Message::Request(asked, reply) => self.screen_asked(asked, reply).await,
            Message::Configure(config, reply) => drop(reply.send(self.configure(config).await)),
            Message::Lend(reply) => drop(reply.send(self.lend().await)),
            Message::Record(events, reply) => drop(reply.send(self.journal.commit(events).await)),
            Message::AddItem(kind, reply) => {
                let item = self.items.whole(self.last_turn, *kind, "");
                drop(reply.send(self.journal.commit(item).await));
            }
            Message::Notify(notices) => self.notify(notices),
            Message::Hold(reply) => drop(reply.send(self.hold())),
            Message::KeepOpen(reply) => drop(reply.send(Ok(self.keepers.issue()))),
            Message::Freedom(reply) => drop(reply.send(Ok(self.freedom.subscribe()))),
            Message::MarkUndo(marker, reply) => drop(reply.send(self.mark_undo(*marker).await)),
            Message::Stop(reply) => {
                self.stop();
                let _ = reply.send(Ok(()));
            }
            Message::Attach(reply) => {
                let saved = self.journal.save().await;
                let _ = reply.send(Ok(self.journal.attach()));
                if let Err(error) = saved {
                    self.journal.repeat_unsaved();
                    self.cannot_save(&error);
                }
            }
            Message::CloseIfIdle(reply) => drop(reply.send(Ok(false))),
            Message::Close | Message::Dismiss => {}
        }
    }

    /// The session as it stands, if a turn may start in it.
    pub fn require_ready(&mut self) -> Result<Session> {
        if self.turn.is_some() || self.screening.holds_entry() {
            return Err(ReinsError::new(ErrorCode::Busy, "A turn is already running in this session")
                .hint("Wait for it to end, or stop it."));
        }
        self.require_not_held()?;
        self.require_thread()?;
        Session { config: self.config.clone(), ..self.journal.session().clone() }.unless_deleted()
    }

    /// Starts a turn. `with` is saved in the same transaction.
    pub async fn send(&mut self, prompt: Prompt, plan: ThreadPlan, with: Option<Event>) -> Result<TurnNumber> {
        if let Some(config) = plan.lowered.clone() {
            self.configure(config).await?;
        }
        let outdated = self.thread.as_ref().is_some_and(|thread| thread.is_outdated(&plan));
        // A background job can put off a new proxy, but must not keep the prompt on the wrong account, or in
        // the wrong folder.
        let astray = self.thread.as_ref().is_some_and(|thread| thread.is_astray(&plan));
        if outdated && !self.has_background_work() || astray || self.thread_account() != self.config.account {
            self.end_thread(Thread::close);
        }
        let store = &self.services.store;
        let mut input = input_of(store, &prompt).await?;
        let number = self.last_turn + 1;
        let briefing = self.briefing(&plan, number).await?;
        input.packet = briefing.packet;

        let title = self.journal.session().title.is_empty().then(|| Event::Titled { title: title_for(&prompt) });
        let started = self.next_turn_started(false);
        let item = self.items.whole(number, prompt.item_kind(false), &prompt.text);
        self.journal.commit(with.into_iter().chain(title).chain([started]).chain(item)).await?;

        if std::mem::take(&mut self.owes_config) {
            self.tell(Command::Configure(self.config.clone()));
        }
        if self.thread.is_none() {
            self.open_thread(&plan, briefing.resume).await;
        }
        self.begin_turn(Some(plan), briefing.rewinds);
        if let Some(notice) = briefing.notice {
            self.notice(notice, "");
        }
        if self.is_switching_account() {
            self.notice(Notice::AccountSwitched, &self.thread_account().unwrap_or_default());
        }
        self.tell(Command::Prompt(input));
        Ok(number)
    }

    pub fn require_steerable(&self) -> Result<()> {
        if self.is_ending() || self.turn.as_ref().is_none_or(|turn| turn.stop_by.is_some()) {
            return Err(
                ReinsError::new(ErrorCode::TooLate, "The turn has already ended").hint("Send it as a new prompt.")
            );
        }
        Ok(())
    }

    pub async fn steer(&mut self, prompt: Prompt) -> Result<()> {
        self.require_steerable()?;
        let input = input_of(&self.services.store, &prompt).await?;
        self.journal.commit(self.items.whole(self.last_turn, prompt.item_kind(true), &prompt.text)).await?;
        self.tell(Command::Steer(input));
        Ok(())
    }

    async fn answer(&mut self, request: RequestId, answer: Answer) -> Result<()> {
        if self.askers.answer(request, &answer, &mut self.journal).await? {
            return Ok(());
        }
        for (key, answer) in self.requests.answer(request, answer, &mut self.journal).await? {
            self.tell(Command::Answer { key, answer });
        }
        Ok(())
    }

    async fn configure(&mut self, config: SessionConfig) -> Result<()> {
        if config.harness != self.config.harness && self.last_turn > 0 {
            let message =
                format!("This session runs on {}, and changes harness only by a handoff", self.config.harness);
            let hint =
                format!("Use /switch, or `reins handoff {} --to {}`.", self.journal.session().id, config.harness);
            return Err(ReinsError::new(ErrorCode::Unsupported, message).hint(hint));
        }
        self.require_review_stays_read_only(&config)?;
        if (&config.account, config.access, config.plan) != (&self.config.account, self.config.access, self.config.plan)
        {
            self.require_thread()?;
        }
        if config != self.config {
            self.journal.commit([Event::Configured { config: config.clone() }]).await?;
            self.config = config.clone();
            self.tell(Command::Configure(config));
        }
        Ok(())
    }

    async fn mark(&mut self, mark: Mark, on: bool) -> Result<()> {
        if self.journal.session().deleted_at.is_some_and(|at| at < restore_horizon()) {
            return Err(ReinsError::new(
                ErrorCode::TooLate,
                format!("This session was deleted over {RESTORE_DAYS} days ago"),
            ));
        }
        self.journal.commit([Event::Marked { mark, on }]).await?;
        if mark == Mark::Deleted && on {
            self.pause_queue(Pause::Stopped);
            self.askers.withdraw(|_| true, &mut self.journal);
            self.abandon(TurnStatus::Cancelled, None);
            // Whoever deletes a session may erase it next, and must find its turn ended.
            self.await_ending().await;
            self.drop_after_hooks();
        }
        Ok(())
    }

    /// Work that cannot be recorded must not go on.
    fn cannot_save(&mut self, error: &ReinsError) {
        tracing::error!(session = %self.journal.session().id, %error, "the log could not be saved");
        if self.turn.is_some() && !self.is_ending() {
            self.notice(if error.code == ErrorCode::DiskFull { Notice::DiskFull } else { Notice::NotSaved }, "");
        }
        self.abandon(TurnStatus::Failed, Some(Failure::new(FailureClass::Unknown, error.to_string())));
        self.finish_turn();
        self.drop_after_hooks();
        self.journal.announce_unsaved();
    }

    async fn shut_down(mut self) {
        self.askers.withdraw(|_| true, &mut self.journal);
        self.pause_queue(Pause::Restarted);
        match self.turn {
            Some(_) if !self.is_ending() => self.abandon(TurnStatus::Interrupted, None),
            _ => self.end_thread(Thread::close),
        }
        self.await_ending().await;
        if let Err(error) = self.journal.save().await {
            self.cannot_save(&error);
        }
        if let Some(closing) = self.closing {
            let _ = closing.await;
        }
    }
}

async fn next_reports(thread: &mut Option<Thread>) -> Result<Vec<Report>, ThreadError> {
    match thread {
        Some(thread) => thread.next().await,
        None => std::future::pending().await,
    }
}

fn title_for(prompt: &Prompt) -> String {
    let names = prompt.pastes.iter().map(|paste| &paste.name).chain(prompt.images.iter().map(|image| &image.name));
    [&prompt.text]
        .into_iter()
        .chain(names)
        .map(|text| title_of(text))
        .find(|title| !title.is_empty())
        .unwrap_or_default()
}
