//! What the actor makes of a harness's reports, and the ways in which turns and threads end.

use std::time::Duration;

use reins_harness::{Command, Report, ThreadError, TurnEnd};
use reins_protocol::*;
use tokio::time::Instant;

use crate::actor::Actor;
use crate::briefing::joined;
use crate::folder::FolderId;
use crate::hooking::Phase;
use crate::items::{ItemReport, Sweep};
use crate::options;
use crate::thread::{Closing, Thread, ThreadPlan};

/// Stderr is a pipe of its own, so what was written to it first may be read second.
const STDERR_LAG: Duration = Duration::from_millis(200);

pub struct RunningTurn {
    pub phase: Phase,
    /// Set once the user has asked for a stop.
    pub stop_by: Option<Instant>,
    /// The stop makes way for a queued prompt, so it does not pause the queue.
    pub overtaken: bool,
    /// The stop came when the harness was done already, so no hook follows the turn.
    pub stopped_at_end: bool,
    /// Commands that wait for the thread to open, or for the hooks.
    pub held: Vec<Command>,
    /// Its thread takes the place of one that remembers undone turns, and has yet to open.
    pub rewinds: bool,
    /// Its [`Event::ThreadPoint`], which is saved if it completes.
    pub point: Option<Event>,
    /// For a second try, should the thread not resume.
    plan: Option<ThreadPlan>,
    has_content: bool,
}

impl Actor {
    pub fn next_turn_started(&self, unprompted: bool) -> Event {
        let (harness, account) = (self.config.harness.clone(), self.thread_account());
        Event::TurnStarted { turn: self.last_turn + 1, harness, account, unprompted }
    }

    /// With no plan, the harness has begun it.
    pub fn begin_turn(&mut self, plan: Option<ThreadPlan>, rewinds: bool) {
        self.last_turn += 1;
        self.billing.chosen.clone_from(&self.config.model);
        self.items.forget_old(self.last_turn);
        self.thread.iter().filter(|thread| thread.is_open()).for_each(Thread::clear_stderr);
        let is_held = self.run_before_hooks() && plan.is_some();
        self.turn = Some(RunningTurn {
            phase: if is_held { Phase::Preparing { harness_is_busy: false } } else { Phase::Working },
            stop_by: None,
            overtaken: false,
            stopped_at_end: false,
            held: Vec::new(),
            rewinds,
            point: None,
            plan,
            has_content: false,
        });
    }

    pub fn tell(&mut self, command: Command) {
        let waits = matches!(self.phase(), Some(Phase::Preparing { .. }))
            && matches!(command, Command::Prompt(_) | Command::Steer(_));
        match (&mut self.thread, &mut self.turn) {
            (Some(thread), _) if thread.is_open() && !waits => thread.command(command),
            (Some(_), Some(turn)) => turn.held.push(command),
            _ => {}
        }
    }

    pub fn notice(&mut self, notice: Notice, detail: &str) {
        self.items
            .whole(self.last_turn, ItemKind::Notice { notice }, detail)
            .for_each(|event| self.journal.push(event));
    }

    /// Or else the user would see only that every tool failed.
    pub fn notice_lost_folder(&mut self) {
        let plan = self.turn.as_ref().and_then(|turn| turn.plan.as_ref()).filter(|plan| plan.folder.is_some());
        if plan.is_some_and(|plan| FolderId::of(&plan.launch.cwd).is_none()) {
            self.notice(Notice::FolderGone, &self.journal.session().cwd.clone());
        }
    }

    pub async fn take_reports(&mut self, reports: Vec<Report>) {
        let mut reports = reports.into_iter();
        while let Some(report) = reports.next() {
            if report == Report::TurnStarted && self.is_ending() {
                // The next turn waits for the hooks of this one.
                if let Some(thread) = &mut self.thread {
                    thread.put_back(std::iter::once(report).chain(reports).collect());
                }
                break;
            }
            if report == Report::TurnStarted && self.holds.any() {
                self.notice(Notice::ForcedStop, "");
                self.end_thread(Thread::kill);
                break;
            }
            if let Some(turn) = &mut self.turn {
                turn.has_content = turn.has_content || is_content(&report);
            }
            if matches!(report, Report::Item { kind: ItemKind::Tool { .. }, .. } | Report::Request { .. }) {
                self.take_offer();
            }
            self.take_report(report).await;
        }
        self.items.settle_ended(&mut self.journal);
    }

    async fn take_report(&mut self, report: Report) {
        let journal = &mut self.journal;
        match report {
            Report::Append { key, text } => self.items.append(&key, &text, journal),
            Report::SetText { key, text } => self.items.set_text(&key, text, journal),
            Report::Retract { key } => self.items.retract(&key, journal),
            Report::Item { key, parent, kind, status } => {
                self.items.upsert(key, ItemReport { turn: self.last_turn, parent, kind, status }, journal);
            }
            Report::Request { key, item, kind } => self.requested(key, item, kind),
            Report::Withdraw { key } => {
                self.screening.withdraw(|held, _| *held == key);
                self.requests.withdraw(|open, _| *open == key, journal);
            }
            Report::Used(usage) => self.used(None, usage),
            Report::UsedBy { model, usage } => self.used(Some(model), usage),
            Report::Limits(windows) => self.limited(windows).await,
            Report::Context(context) => journal.push(Event::Context { context }),
            Report::PlanMode(plan) if plan != self.config.plan => {
                self.config.plan = plan;
                journal.push(Event::Configured { config: self.config.clone() });
            }
            Report::Opened { thread } => self.opened(thread),
            Report::Options(offered) => {
                self.billing.default.clone_from(&offered.default_model);
                options::remember(&self.services, &self.config.harness, Some(&journal.session().cwd), offered).await;
            }
            Report::TurnStarted if self.turn.is_none() => {
                self.journal.push(self.next_turn_started(true));
                self.begin_turn(None, false);
            }
            Report::TurnStarted => {
                if let Some(RunningTurn { phase: Phase::Preparing { harness_is_busy }, .. }) = &mut self.turn {
                    *harness_is_busy = true;
                }
            }
            Report::Point(point) => self.note_point(point),
            Report::TurnEnded(end) => self.turn_ended(end).await,
            Report::PlanMode(_) => {}
        }
    }

    fn opened(&mut self, id: String) {
        self.note_thread(id);
        let Some(thread) = &mut self.thread else { return };
        thread.mark_open();
        let working = self.turn.iter_mut().filter(|turn| matches!(turn.phase, Phase::Working));
        working.flat_map(|turn| turn.held.drain(..)).for_each(|command| thread.command(command));
        self.note_instructions();
    }

    fn note_point(&mut self, point: String) {
        let thread = match self.open_offer() {
            Some(offer) => offer.thread.clone(),
            None => self.threads.iter().find(|known| known.missed_from.is_none()).map(|known| known.id.clone()),
        };
        if let Some(turn) = self.turn.as_mut().filter(|turn| matches!(turn.phase, Phase::Working)) {
            turn.point = thread.map(|thread| Event::ThreadPoint { turn: self.last_turn, thread, point });
        }
    }

    fn requested(&mut self, key: String, item: Option<String>, kind: RequestKind) {
        if self.turn.as_ref().is_some_and(|turn| turn.stop_by.is_some()) {
            self.tell(Command::Answer { key, answer: Answer::Refuse { reason: None } });
        } else {
            let item = item.and_then(|item| self.items.id(&item));
            self.screen_request(key, item, kind);
        }
    }

    pub fn open_request(&mut self, key: String, item: Option<ItemId>, kind: RequestKind) {
        if self.requests.is_granted(&kind) {
            self.tell(Command::Answer { key, answer: Answer::Allow });
        } else {
            self.requests.open(key, item, kind, &self.items, &mut self.journal);
        }
    }

    async fn turn_ended(&mut self, end: TurnEnd) {
        let Some(turn) = &mut self.turn else { return };
        match &mut turn.phase {
            Phase::Working => {}
            Phase::Preparing { harness_is_busy } => {
                *harness_is_busy = false;
                return self.release_prompt();
            }
            Phase::Ending { .. } => return,
        }
        let (status, sweep, failure) = match end {
            // Harnesses answer a cancel with errors and with success too. The user asked, so it is a cancel.
            _ if turn.stop_by.is_some() => (TurnStatus::Cancelled, Sweep::Everything, None),
            TurnEnd::Cancelled => (TurnStatus::Cancelled, Sweep::Failed, None),
            TurnEnd::Failed(failure) => (TurnStatus::Failed, Sweep::Failed, Some(failure)),
            TurnEnd::Completed => (TurnStatus::Completed, Sweep::Completed, None),
        };
        if status == TurnStatus::Completed && !turn.has_content {
            tokio::time::sleep(STDERR_LAG).await;
            let stderr = self.thread.as_ref().and_then(Thread::stderr);
            self.notice(Notice::EmptyTurn, &stderr.unwrap_or_default());
        }
        // A stop that makes way for a queued prompt means that the user goes on with this harness.
        if status == TurnStatus::Completed || self.turn.as_ref().is_some_and(|turn| turn.overtaken) {
            self.take_offer();
        }
        self.sweep(sweep);
        // A harness reads its login as it starts, so a retry after signing in needs a new process.
        if failure.as_ref().is_some_and(|failure| failure.class == FailureClass::Login) {
            self.end_thread(Thread::close);
        }
        self.end_turn(status, failure);
    }

    pub async fn thread_ended(&mut self, error: ThreadError) {
        // Not the harness's own words, which may quote the conversation: the log goes into bug reports.
        let class = if let ThreadError::Failed(failure) = &error { Some(failure.class) } else { None };
        tracing::warn!(session = %self.journal.session().id, ?class, "the thread ended");
        let failure = match error {
            _ if self.turn.as_ref().is_some_and(|turn| turn.stop_by.is_some()) => {
                return self.abandon(TurnStatus::Cancelled, None);
            }
            ThreadError::Failed(failure) => failure,
            ThreadError::CannotResume(reason) => match self.replace_thread(&reason).await {
                Ok(true) => return,
                Ok(false) => Failure::new(FailureClass::Unknown, reason),
                Err(error) => Failure::new(FailureClass::Unknown, error.to_string()),
            },
        };
        self.abandon(TurnStatus::Failed, Some(failure));
    }

    /// Gives the waiting prompt to a new thread, with a packet. It is tried once a turn.
    async fn replace_thread(&mut self, reason: &str) -> Result<bool> {
        // The turn's plan is for this account, whichever has been chosen since.
        let config = SessionConfig { account: self.thread_account(), ..self.config.clone() };
        self.end_thread(Thread::kill);
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.held.is_empty()) else { return Ok(false) };
        let Some(plan) = turn.plan.take() else { return Ok(false) };
        let arrears = self.arrears(config.account.clone()).await?;
        let packet = self.for_replacement(&arrears).await?;
        if let Some(Command::Prompt(input)) = self.turn.as_mut().and_then(|turn| turn.held.first_mut()) {
            input.packet = joined(packet, plan.aside.clone());
        }
        self.thread = Some(Thread::open(&plan, config, None, self.closing.take()));
        let notice = if arrears.is_borrowed { Notice::ThreadForked } else { Notice::ThreadReplaced };
        self.notice(notice, &reins_redact::redact(reason));
        Ok(true)
    }

    /// Ends the turn, if one runs, without the harness's help.
    pub fn abandon(&mut self, status: TurnStatus, failure: Option<Failure>) {
        self.end_thread(Thread::kill);
        self.end_turn(status, failure);
    }

    pub fn end_thread(&mut self, how: fn(Thread) -> Closing) {
        self.close_spare();
        if let Some(thread) = self.thread.take() {
            self.closing = Some(how(thread));
        }
        self.sweep(Sweep::Everything);
        self.items.forget_all();
    }

    fn sweep(&mut self, how: Sweep) {
        let goes =
            |item: Option<ItemId>| how == Sweep::Everything || !item.is_some_and(|item| self.items.in_background(item));
        self.screening.withdraw(|_, item| goes(item));
        self.requests.withdraw(|_, request| goes(request.item), &mut self.journal);
        self.items.sweep(how, &mut self.journal);
    }
}

fn is_content(report: &Report) -> bool {
    match report {
        Report::Append { text, .. } | Report::SetText { text, .. } => !text.trim().is_empty(),
        Report::Item { kind, .. } => !matches!(kind, ItemKind::Message | ItemKind::Reasoning),
        Report::Request { .. } => true,
        _ => false,
    }
}
