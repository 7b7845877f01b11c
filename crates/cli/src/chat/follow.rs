//! Follows a session's events.
//!
//! The line editor cannot be interrupted, and nothing may be drawn over it. So events that come while the user types
//! are held until the line is done.

use std::collections::VecDeque;
use std::time::Duration;

use reins_kernel::Feed;
use reins_protocol::*;

use super::Chat;
use super::input::Typed;
use crate::gate::{self, Sequel};
use crate::page::Tint;
use crate::run::{self, Bookend, CANCELLED, answers, progress};
use crate::team::news;

const TICK: Duration = Duration::from_millis(120);

pub struct Open {
    pub id: SessionId,
    feed: Feed<Vec<Update>>,
    /// Heard, and not yet drawn.
    held: VecDeque<Update>,
    /// The turn that runs, or is about to.
    pub awaited: Option<TurnNumber>,
    queue_drains: bool,
    /// Its delegates or members work, and would stop if this process ended.
    pub team_works: bool,
    /// The delegation that `/delegate` waits for.
    pub task: Option<TaskId>,
    /// The chat reads on until it has drawn this event.
    pub due: Seq,
    drawn: Seq,
    news: news::News,
    /// Those that wait for this terminal's answer.
    pub requests: VecDeque<Request>,
}

impl Open {
    fn is_at_rest(&self) -> bool {
        self.awaited.is_none()
            && !self.queue_drains
            && !self.team_works
            && self.task.is_none()
            && self.drawn >= self.due
    }
}

#[derive(PartialEq)]
pub enum Ended {
    Idle,
    Stopped,
}

impl Chat {
    pub(super) async fn watch(&mut self, id: SessionId, after: Seq) -> Result<&mut Open> {
        let feed = self.kernel.session_watch(id.clone(), after).await?;
        if self.output.json {
            self.output.json_line(&Bookend::Session { session: &id });
        }
        Ok(self.open.insert(Open {
            id,
            feed,
            held: VecDeque::new(),
            awaited: None,
            queue_drains: false,
            team_works: false,
            task: None,
            due: after,
            drawn: after,
            news: news::News::default(),
            requests: VecDeque::new(),
        }))
    }

    /// Draws events and asks what they ask, until the session and its team are at rest.
    pub(super) async fn follow(&mut self) -> Result<Ended> {
        let mut ended = Ended::Idle;
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while let Some(open) = &mut self.open {
            let interrupted = if let Some(update) = open.held.pop_front() {
                self.draw(update).await?;
                false
            } else if let Some(request) = open.requests.pop_front() {
                self.ask(request).await? == Ended::Stopped
            } else if open.is_at_rest() {
                break;
            } else {
                tokio::select! {
                    batch = open.feed.recv() => {
                        self.leaving |= batch.is_none();
                        self.hear(batch.ok_or_else(|| ReinsError::internal("the session's feed ended"))?).await?;
                        false
                    }
                    _ = ticks.tick() => {
                        self.view.tick();
                        false
                    }
                    _ = self.interrupts.recv() => true,
                }
            };
            if interrupted {
                self.stop(ended == Ended::Stopped).await?;
                ended = Ended::Stopped;
            }
        }
        self.view.screen.end_line();
        Ok(ended)
    }

    /// A second Ctrl-C does not wait for the harness.
    async fn stop(&mut self, again: bool) -> Result<()> {
        self.status = CANCELLED;
        let Some(open) = &mut self.open else { return Ok(()) };
        open.requests.clear();
        open.queue_drains = false;
        if again {
            (open.awaited, open.team_works, open.task) = (None, false, None);
        }
        self.kernel.session_stop(open.id.clone()).await
    }

    /// Reads a prompt, or the answer to a question.
    pub(super) async fn read(&mut self, question: Option<&str>) -> Result<Typed> {
        self.view.screen.end_line();
        if question.is_none() && self.input.has_user() {
            self.view.screen.gap();
        }
        let mut reading = self.input.read(question)?;
        let (mut listening, mut nudged) = (self.open.is_some(), false);
        loop {
            let feed = self.open.as_mut().filter(|_| listening).map(|open| &mut open.feed);
            tokio::select! {
                typed = &mut reading.line => {
                    self.view.screen.typed();
                    return typed.map_err(ReinsError::internal)?;
                }
                batch = async { feed?.recv().await }, if listening => {
                    listening = batch.is_some();
                    let batch = batch.unwrap_or_default();
                    let news = batch.iter().any(|update| match update.event {
                        Event::TurnStarted { .. } | Event::RequestOpened { .. } => question.is_none(),
                        Event::RequestSettled { request, .. } => self.input.answers == Some(request),
                        _ => false,
                    });
                    if news && !std::mem::replace(&mut nudged, true) {
                        reading.tell(self.output.say((
                            "The session has moved on. Press Enter to catch up.",
                            "会话有了新进展，按回车查看。",
                        )));
                    }
                    // Leaving now would leave the terminal raw. A request that was not answered still waits.
                    let _ = self.hear(batch).await;
                }
                // The editor sees its own Ctrl-C, and a signal must not be kept for the next turn.
                _ = self.interrupts.recv() => if !self.input.has_user() {
                    return Ok(Typed::Interrupt);
                },
            }
        }
    }

    /// Does at once what needs no drawing.
    async fn hear(&mut self, batch: Vec<Update>) -> Result<()> {
        let opened = |update: &Update| match &update.event {
            Event::RequestOpened { request } => Some((**request).clone()),
            _ => None,
        };
        let requests: Vec<_> = batch.iter().filter_map(opened).collect();
        if let Some(open) = &mut self.open {
            open.held.extend(batch);
        }
        for request in &requests {
            self.answer_unasked(request).await?;
        }
        Ok(())
    }

    /// Answers a request if the flags settle it, or nobody is there to ask.
    pub(super) async fn answer_unasked(&self, request: &Request) -> Result<()> {
        match (answers::unasked(self.approve, &request.kind, self.input.has_user()), &self.open) {
            (Some(answer), Some(open)) => answers::send(&self.kernel, &open.id, request.id, answer).await,
            _ => Ok(()),
        }
    }

    /// Lines a request up for the user, if it is theirs to answer here.
    pub(super) fn line_up(&mut self, request: Request) {
        if self.approve == Some(crate::args::Approve::Wait) {
            self.view.screen.note(self.output.say(answers::WAITING));
        } else if let (None, Some(open)) =
            (answers::unasked(self.approve, &request.kind, self.input.has_user()), &mut self.open)
        {
            open.requests.push_back(request);
        }
    }

    /// Whether a request was answered elsewhere, or withdrawn, while the user typed.
    pub(super) fn was_settled(&self, id: RequestId) -> bool {
        let mut held = self.open.iter().flat_map(|open| &open.held);
        held.any(|update| matches!(update.event, Event::RequestSettled { request, .. } if request == id))
    }

    async fn draw(&mut self, update: Update) -> Result<()> {
        match self.output.json {
            true => progress::print_json(&update, &self.output),
            false => self.view.show(&update.event),
        }
        let Some(open) = &mut self.open else { return Ok(()) };
        open.drawn = update.seq.unwrap_or(open.drawn);
        if let Some(line) = open.news.line(&self.kernel, &open.id, &update.event, &self.output).await {
            self.view.news(line);
        }
        match update.event {
            Event::Team { change, summary } => {
                open.task = open.task.filter(|task| !news::ends(&change, *task));
                open.team_works = summary.active && (open.team_works || self.kernel.runs_here(&open.id).await);
            }
            Event::Configured { config } => self.config = config,
            Event::Queue { queue } => open.queue_drains = queue.is_draining(),
            Event::TurnStarted { turn, .. } => open.awaited = open.awaited.max(Some(turn)),
            Event::RequestOpened { request } => self.line_up(*request),
            Event::RequestSettled { request, .. } => open.requests.retain(|waiting| waiting.id != request),
            Event::TurnEnded { turn, .. } => {
                open.awaited = open.awaited.filter(|awaited| *awaited > turn);
                let id = open.id.clone();
                self.sum_up(id.clone(), turn).await?;
                match gate::after_turn(&self.kernel, &id, &update, &mut self.interrupts, &self.output).await? {
                    // Its prompt passes through the queue, whose next event says whether to go on waiting.
                    Sequel::Round => self.open.iter_mut().for_each(|open| open.queue_drains = true),
                    Sequel::Interrupted => self.status = CANCELLED,
                    Sequel::Nothing => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn sum_up(&mut self, id: SessionId, turn: TurnNumber) -> Result<()> {
        // If this cannot be saved, a dot in the sidebar is the only harm.
        let _ = self.kernel.session_mark(id.clone(), Mark::Unread, false).await;
        let (turn, text) = match self.kernel.session_turns(id.clone(), turn, turn).await?.pop() {
            Some(TurnText { turn, text, .. }) => (turn, text),
            // The turn of a handoff that failed is no part of the conversation.
            None => match self.kernel.session_page(id.clone(), None, 0).await?.turns.pop() {
                Some(last) if last.number == turn && last.handoff.is_some() => (last, String::new()),
                _ => return Ok(()),
            },
        };
        self.status = self.status.max(run::exit_status(turn.status));
        if self.output.json {
            self.output.json_line(&Bookend::Result {
                session: &id,
                status: turn.status,
                text,
                failure: turn.failure,
                team: None,
            });
            return Ok(());
        }
        if let Some(failure) = &turn.failure {
            let explanation = run::explain(&self.kernel, &id, failure, &self.output).await;
            self.view.screen.gap();
            self.view.screen.whole(&[(Tint::Red, explanation)]);
        }
        self.view.footer(&turn);
        Ok(())
    }
}
