//! Gets a delivery's prompt into its session exactly once, and follows the turn to its end.

use std::convert::Infallible;
use std::future::pending;
use std::time::Duration;

use reins_protocol::*;
use reins_session::{Attachment, KeepOpen, LiveSession};
use reins_tasks::graph::{Outcome, TurnEnd};
use reins_tasks::team::{self, Job};
use tokio::time::{sleep, timeout};

use crate::Kernel;

/// Only for locks, whose release sends no word: that of an actor which is closing, and that of a commit.
const FIRST_RETRY: Duration = Duration::from_millis(10);
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// A session that is not free by now is in the user's hands.
const USERS_AFTER: Duration = Duration::from_secs(1);

/// A session that runs here, and was free a moment ago.
pub(crate) struct Ready {
    pub live: LiveSession,
    _open: KeepOpen,
}

struct Sent {
    ready: Ready,
    attachment: Attachment,
    turn: TurnNumber,
}

struct Courier<'a> {
    kernel: &'a Kernel,
    job: &'a Job,
    delivery: &'a Delivery,
    lead: &'a SessionId,
    to: &'a SessionId,
    /// None for the lead.
    member: Option<&'a Member>,
}

impl Kernel {
    /// With no outcome, the log has the last word: the job is repeated, or the team is settled from it.
    pub(super) async fn deliver(&self, lead: &SessionId, job: &Job, delivery: &Delivery) -> Option<Outcome> {
        let to = team::recipient(&job.team, lead, delivery)?;
        let member = job.team.members.iter().find(|member| member.session == *to);
        let courier = Courier { kernel: self, job, delivery, lead, to, member };
        let not_sent = |error| {
            Some(Outcome::TurnEnded {
                delivery: delivery.id,
                end: TurnEnd::NotSent { error },
                spent: Spent::default(),
                changed_files: false,
            })
        };
        let turn = match self.store().delivered_in(to, delivery.id, delivery.at).await {
            Ok(Some(turn)) if turn.status != TurnStatus::Running => turn,
            Ok(Some(_)) => return None,
            Ok(None) => match courier.send().await {
                Ok(Some(sent)) => courier.follow(sent).await?,
                Ok(None) => return not_sent(None),
                Err(error) => return not_sent(Some(error.to_string())),
            },
            Err(error) if error.code == ErrorCode::NotFound => return not_sent(Some(error.to_string())),
            Err(_) => return None,
        };
        team::turn_ended(self.store(), to, delivery.id, turn).await.ok()
    }

    /// No other process will do: it might end in the middle of the turn, or go on with it after this one has died.
    pub(crate) async fn take_when_free(&self, id: &SessionId) -> Result<Ready> {
        let mut pause = FIRST_RETRY;
        let live = loop {
            if let Some(live) = self.claim(id).await? {
                break live;
            }
            self.follow_peers().await?;
            let mut changes = self.changes();
            if self.store().session(id).await?.last_status == Some(TurnStatus::Running) {
                // Its owner may have died before it was followed, and then no change would come.
                if let Some(live) = self.claim(id).await? {
                    break live;
                }
                changes.next_about(id).await;
            } else {
                self.shared.peers.announce(crate::peers::News::Release(Some(vec![id.clone()]))).await;
                sleep(pause).await;
                pause = LONGEST_RETRY.min(pause * 2);
            }
        };
        let open = live.keep_open().await?;
        live.freedom().await?.wait_for(|is_free| *is_free).await.map_err(|_| crate::routing::not_here())?;
        Ok(Ready { live, _open: open })
    }
}

impl Courier<'_> {
    /// With none, it was cancelled first.
    async fn send(&self) -> Result<Option<Sent>> {
        let Job { team, cancel, .. } = self.job;
        // The login shell may take seconds, and the actor must not be the one to wait for it.
        self.kernel.environment().await;
        let (mut prompt, mut pause) = (None, FIRST_RETRY);
        loop {
            let attempt = async {
                let Some(ready) = self.await_ready().await? else { return Ok(None) };
                let prompt = match &prompt {
                    Some(prompt) => Prompt::clone(prompt),
                    None => prompt.insert(team::prompt_of(team, self.delivery, self.brief().await?.as_deref())).clone(),
                };
                let attachment = ready.live.attach().await?;
                if cancel.is_cancelled() {
                    return Ok(None);
                }
                let turn = self.start_turn(&ready.live, prompt).await?;
                Ok::<_, ReinsError>(Some(Sent { ready, attachment, turn }))
            };
            match attempt.await {
                // Someone else came first, and nothing was done.
                Err(ReinsError {
                    code: ErrorCode::Busy | ErrorCode::InTerminal | ErrorCode::TooLate | ErrorCode::Disconnected,
                    ..
                }) => {
                    cancel.run_until_cancelled(sleep(pause)).await;
                    pause = LONGEST_RETRY.min(pause * 2);
                }
                sent => return sent,
            }
        }
    }

    /// The time for which the user has the session does not count towards the task's timeout.
    async fn await_ready(&self) -> Result<Option<Ready>> {
        let mut waiting = std::pin::pin!(self.job.cancel.run_until_cancelled(self.kernel.take_when_free(self.to)));
        if let Ok(ready) = timeout(USERS_AFTER, &mut waiting).await {
            return ready.transpose();
        }
        self.report_asking(true);
        let ready = waiting.await;
        self.report_asking(false);
        ready.transpose()
    }

    /// Brings a member's files up to date, and gives what it must be told of them.
    async fn brief(&self) -> Result<Option<String>> {
        let team = &self.job.team;
        match (self.member, self.delivery.task.and_then(|task| team.task(task))) {
            (Some(_), Some(task)) => self.kernel.team_begin_task(team, task).await,
            (Some(member), None) => self.kernel.team_catch_up(team, member).await.map(|()| None),
            (None, _) => Ok(None),
        }
    }

    async fn start_turn(&self, live: &LiveSession, prompt: Prompt) -> Result<TurnNumber> {
        let Some(member) = self.member else { return live.send(prompt).await };
        let session = self.kernel.store().session(self.to).await?;
        if session.config.harness == member.spec.config.harness {
            return live.send(prompt).await;
        }
        let to = self.kernel.config_for(self.lead, member, &session).await?;
        if session.turns == 0 {
            live.configure(to).await?;
            return live.send(prompt).await;
        }
        let request = HandoffRequest::new(to.harness, HandoffMode::Continue, prompt);
        let (model, access, plan) = (to.model, Some(to.access), Some(to.plan));
        self.kernel.hand_off(live.clone(), self.to, HandoffRequest { model, access, plan, ..request }).await
    }

    async fn follow(&self, Sent { ready, attachment, turn }: Sent) -> Option<Turn> {
        let Job { cancel, closing, .. } = self.job;
        let stop = async {
            cancel.cancelled().await;
            if !closing.is_cancelled() {
                let _ = ready.live.stop().await;
                closing.cancelled().await;
            }
        };
        tokio::select! {
            biased;
            ended = team::await_end(self.kernel.store(), self.to, turn, attachment) => return ended.ok(),
            () = stop => {}
            never = self.watch_over(&ready.live) => match never {},
        }
        // No runner will follow it any more. The lead's own turn is ended by whatever is closing the lead.
        if self.member.is_some() {
            ready.live.close().await;
        }
        None
    }

    async fn watch_over(&self, live: &LiveSession) -> Infallible {
        let Some(member) = self.member else { return pending().await };
        let asking = |asking| self.report_asking(asking);
        tokio::select! {
            never = self.kernel.relay_requests(self.lead, self.to, &member.spec.name, asking) => never,
            never = self.kernel.keep_within_parent(self.lead, self.to, live) => never,
        }
    }

    fn report_asking(&self, asking: bool) {
        if self.member.is_some() {
            self.job.report(Outcome::Asking { delivery: self.delivery.id, asking });
        }
    }
}
