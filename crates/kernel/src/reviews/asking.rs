//! Chooses a reviewer, and runs it as a read-only child session until it gives a verdict.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use reins_protocol::*;
use reins_session::LiveSession;
use reins_session::packet::shorten;
use reins_tasks::review::{self, Announce, Briefing};
use tokio_util::sync::CancellationToken;

use crate::routing::not_here;
use crate::{Feed, Kernel};

/// The role that stands in for one with no harness of its own.
pub(super) const REVIEWER: &str = "reviewer";
const NOBODY_ANSWERS: &str = "This is a read-only review, and nobody answers. Give your verdict on what you can read.";

/// What a reviewer is asked about.
pub(super) struct Case {
    pub role: &'static str,
    pub title: &'static str,
    pub parent: SessionId,
    /// The reviewer runs in its folder.
    pub beside: Session,
    pub authors: BTreeSet<HarnessId>,
    pub briefing: Briefing,
}

/// A case, or why there is none.
pub(super) enum Prepared {
    Case(Box<Case>),
    Skip(ReviewSkip),
}

/// However the review ends, its turn and its harness end with it.
struct Seat(LiveSession);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}

impl Kernel {
    /// Fails if a task's review could not run now. It gives the reviewer's configuration.
    pub async fn admit_reviewer(&self, review: &ReviewCheck, author: &HarnessId, cwd: &str) -> Result<SessionConfig> {
        self.choose_reviewer(review, REVIEWER, &[author.clone()].into(), cwd).await
    }

    /// Never fails: whatever keeps a verdict from coming is in the result, which is then no pass.
    pub(super) async fn conduct_review(
        &self,
        check: &ReviewCheck,
        prepare: impl Future<Output = Result<Prepared>>,
        announce: Announce,
        cancel: &CancellationToken,
    ) -> CheckResult {
        // The reviewer's session is no part of a forwarded call.
        let kernel = Self { local_only: false, ..self.clone() };
        let (started, mut reviewer) = (Instant::now(), None);
        let work = async {
            match prepare.await? {
                Prepared::Skip(reason) => Ok(ReviewOutcome::Skipped { reason }),
                Prepared::Case(case) => Box::pin(kernel.ask_reviewer(check, *case, &mut reviewer, announce)).await,
            }
        };
        let timed = tokio::time::timeout(Duration::from_secs(check.timeout.into()), work);
        let outcome = match cancel.run_until_cancelled(timed).await {
            None => ReviewOutcome::Pending,
            Some(Ok(Ok(outcome))) => outcome,
            Some(Ok(Err(error))) => ReviewOutcome::Shut { error },
            Some(Err(_)) => ReviewOutcome::Shut {
                error: no_verdict(&format!("it timed out after {} s", check.timeout))
                    .hint("Try again, or give the review more time."),
            },
        };
        let millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        CheckResult { millis, ..review::result_of(check, reviewer, outcome) }
    }

    pub(super) async fn choose_reviewer(
        &self,
        check: &ReviewCheck,
        role: &str,
        authors: &BTreeSet<HarnessId>,
        cwd: &str,
    ) -> Result<SessionConfig> {
        review::validate(check)?;
        let settings = self.settings().await;
        if !settings.collaboration.enabled {
            return Err(ReinsError::new(ErrorCode::Gate, "No other harness can review, since collaboration is off")
                .hint("Switch it on in Settings → Collaboration, or switch the review off."));
        }
        let defaults = [role, REVIEWER].map(|role| settings.collaboration.role(role));
        let default = defaults.into_iter().find(|default| default.harness.is_some()).unwrap_or_default();
        let harness = check.harness.clone().or(default.harness.clone()).ok_or_else(|| {
            ReinsError::new(ErrorCode::Gate, "No harness is chosen to review")
                .hint(format!("Name one, or give the role `{role}` a default in Settings → Collaboration."))
        })?;
        let own = settings.harness.get(&harness).cloned().unwrap_or_default();
        let model = check.model.clone().or(default.model.filter(|_| default.harness.as_ref() == Some(&harness)));
        let config = SessionConfig {
            account: own.account,
            // An effort belongs to its model.
            effort: own.effort.filter(|_| model.is_none()),
            model: model.or(own.model),
            access: Access::ReadOnly,
            ..SessionConfig::new(harness)
        };
        for author in authors {
            if self.is_same_harness(author, &config.harness, cwd).await {
                let message = format!("`{}` cannot review, since that harness wrote the work", config.harness);
                return Err(ReinsError::new(ErrorCode::Gate, message).hint("Choose another harness as the reviewer."));
            }
        }
        self.admit_session(cwd, &config).await.map_err(|error| match error.code {
            ErrorCode::AccessUnsupported => error.hint("A reviewer must be read-only. Choose another harness."),
            _ => error,
        })?;
        Ok(config)
    }

    /// An agent that the user added may be another name for one that is there already.
    async fn is_same_harness(&self, one: &HarnessId, other: &HarnessId, cwd: &str) -> bool {
        if one == other {
            return true;
        }
        let mut found = Vec::new();
        for id in [one, other] {
            let Some(row) = self.harness(id).await.ok().filter(|row| !row.is_own()) else { return false };
            let Ok(launch) = self.launch(&row, None, Path::new(cwd)).await else { return false };
            found.push((tokio::fs::canonicalize(&launch.program).await.unwrap_or(launch.program), row));
        }
        let [(program, one), (other_program, other)] = &found[..] else { return false };
        program == other_program && (one.vendor.is_some() != other.vendor.is_some() || one.args == other.args)
    }

    async fn ask_reviewer(
        &self,
        check: &ReviewCheck,
        Case { role, title, parent, beside, authors, briefing }: Case,
        record: &mut Option<Reviewer>,
        announce: Announce,
    ) -> Result<ReviewOutcome> {
        let config = self.choose_reviewer(check, role, &authors, &beside.cwd).await?;
        let id = SessionId(uuid::Uuid::new_v4().to_string());
        let reviewer = Reviewer { harness: config.harness.clone(), model: config.model.clone(), session: id.clone() };
        let (store, title) = (self.store(), title.to_owned());
        match beside.worktree {
            Some(worktree) => store.create_child_in(id.clone(), parent, title, beside.cwd, worktree, config).await?,
            // With no worktree, a child works in its parent's folder.
            None => store.create_child(id.clone(), parent, title, config).await?,
        };
        let reviewer = record.insert(reviewer);
        let seat = Seat(self.claim(&id).await?.ok_or_else(not_here)?);
        let _open = seat.0.keep_open().await?;
        let mut feed = self.session_watch(id, 0).await?;

        let turn = seat.0.send(briefing.prompt.as_str().into()).await?;
        announce(reviewer.clone());
        let mistake = match briefing.read(&self.hear_out(&seat.0, turn, &mut feed, reviewer).await?) {
            Ok(verdict) => return Ok(verdict),
            Err(mistake) => mistake,
        };
        let turn = seat.0.send(briefing.ask_again(&mistake).as_str().into()).await?;
        let reply = self.hear_out(&seat.0, turn, &mut feed, reviewer).await?;
        briefing.read(&reply).map_err(|mistake| no_verdict(&format!("asked twice, and {mistake}")))
    }

    /// The final message of a turn that completes.
    async fn hear_out(
        &self,
        live: &LiveSession,
        number: TurnNumber,
        feed: &mut Feed<Vec<Update>>,
        reviewer: &mut Reviewer,
    ) -> Result<String> {
        let (status, failure) = 'turn: loop {
            for update in feed.recv().await.ok_or_else(not_here)? {
                match update.event {
                    Event::RequestOpened { request } => {
                        // It may have been withdrawn already.
                        let _ = live.answer(request.id, Answer::Refuse { reason: Some(NOBODY_ANSWERS.into()) }).await;
                    }
                    Event::Used { model: Some(model), .. } if reviewer.model.is_none() => reviewer.model = Some(model),
                    Event::TurnEnded { turn, status, failure } if turn == number => break 'turn (status, failure),
                    _ => {}
                }
            }
        };
        // The gate shows what came of it. If this cannot be saved, a dot in the sidebar is the only harm.
        let _ = live.mark(Mark::Unread, false).await;
        match (status, failure) {
            (TurnStatus::Completed, _) => {
                let mut texts = self.store().turn_texts(&reviewer.session, number, number).await?;
                Ok(texts.pop().map(|turn| turn.text).unwrap_or_default())
            }
            (_, Some(failure)) => Err(no_verdict(&format!("its turn failed. {}", shorten(&failure.message, 1000)))),
            _ => Err(no_verdict("its turn was stopped")),
        }
    }
}

fn no_verdict(why: &str) -> ReinsError {
    ReinsError::new(ErrorCode::Gate, format!("The reviewer gave no verdict: {why}"))
        .hint("Look at the reviewer's session, and try again or choose another reviewer.")
}
