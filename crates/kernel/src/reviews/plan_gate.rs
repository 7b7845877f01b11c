//! Reviewing a session's plan, and what is kept of that. `plan_hook` is where turns wait for it.

use reins_protocol::*;
use reins_session::LiveSession;
use reins_session::packet::{FoundPlan, latest_plan};
use reins_tasks::review::{self, Briefing, MAX_PLAN_ROUNDS};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::asking::{Case, Prepared};
use crate::{Feed, Kernel};

/// Why a plan is reviewed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The user asked, so an earlier verdict on the same plan does not stand.
    Asked,
    Turn,
    Approval(RequestId),
}

impl Kernel {
    /// Whether this answer approves a plan that the gate must see first.
    pub(crate) async fn awaits_plan_review(&self, id: &SessionId, request: RequestId, answer: &Answer) -> Result<bool> {
        if *answer != Answer::Allow {
            return Ok(false);
        }
        let page = self.store().page(id, None, 0).await?;
        // A child's plan is a part of work that its parent's gate has let start.
        let is_own_plan = |open: &Request| {
            open.id == request && open.origin.is_none() && matches!(open.kind, RequestKind::Plan { .. })
        };
        Ok(page.session.parent.is_none()
            && page.requests.iter().any(is_own_plan)
            && self.plan_check(id).await?.is_some())
    }

    /// Approves it if it passes, and refuses it with the findings if it fails. After an error it still waits.
    pub(super) async fn approve_plan(&self, live: &LiveSession, id: &SessionId, request: RequestId) -> Result<()> {
        let too_late = || ReinsError::new(ErrorCode::TooLate, "This request was already answered or withdrawn");
        let (_, plan) = self.proposed_plan(id).await?.filter(|(open, _)| *open == request).ok_or_else(too_late)?;
        let Some(check) = self.plan_check(id).await? else { return live.answer(request, Answer::Allow).await };
        let PlanReview { result, round, .. } =
            self.review_plan(live, id, check, plan, Occasion::Approval(request)).await?;
        match result.status {
            CheckStatus::Passed => live.answer(request, Answer::Allow).await,
            CheckStatus::Cancelled => Err(too_late()),
            _ if result.shut().is_some() || round > MAX_PLAN_ROUNDS => Err(review::plan_refusal(Some(&result), id)),
            _ => live.answer(request, Answer::Refuse { reason: Some(review::findings_for_planner(&result)) }).await,
        }
    }

    pub(super) async fn review_latest_plan(&self, live: &LiveSession, id: &SessionId) -> Result<()> {
        let check = self.required_plan_check(id).await?;
        let plan = self.plan_in_question(id).await?.ok_or_else(|| review::plan_refusal(None, id))?;
        self.review_plan(live, id, check, plan, Occasion::Asked).await.map(drop)
    }

    pub(super) async fn override_plan(&self, live: &LiveSession, id: &SessionId) -> Result<()> {
        let check = self.required_plan_check(id).await?;
        let review = PlanReview {
            turn: self.store().session(id).await?.turns,
            plan: self.plan_in_question(id).await?.map(|plan| plan.fingerprint()).unwrap_or_default(),
            round: 0,
            result: review::result_of(&check, None, ReviewOutcome::Skipped { reason: ReviewSkip::Overridden }),
        };
        live.record(vec![Event::PlanReviewed { review: Box::new(review) }]).await
    }

    /// One that the log shows as under way, and whose reviewer is not, was cut off.
    pub(crate) async fn latest_plan_review(&self, id: &SessionId) -> Result<Option<PlanReview>> {
        let Some(mut review) = self.store().plan_review(id).await? else { return Ok(None) };
        if review.result.status == CheckStatus::Running
            && let Some(reviewer) = review.result.review.as_ref().and_then(|review| review.reviewer.as_ref())
        {
            let status = self.store().session(&reviewer.session).await.ok().and_then(|session| session.last_status);
            if status != Some(TurnStatus::Running) {
                review.result.status = CheckStatus::Cancelled;
            }
        }
        Ok(Some(review))
    }

    pub(super) async fn written_plan(&self, id: &SessionId) -> Result<Option<FoundPlan>> {
        Ok(latest_plan(&self.store().material(id, 1, TurnNumber::MAX).await?))
    }

    /// Dropping it cancels the review, whose end is saved all the same.
    pub(super) async fn review_plan(
        &self,
        live: &LiveSession,
        id: &SessionId,
        check: ReviewCheck,
        plan: FoundPlan,
        occasion: Occasion,
    ) -> Result<PlanReview> {
        let SessionPage { session, seq, .. } = self.store().page(id, None, 0).await?;
        let (turn, fingerprint) = (session.turns, plan.fingerprint());
        let earlier = self.store().plan_review(id).await?;
        let in_this_turn = earlier.as_ref().filter(|earlier| earlier.turn == turn);
        let round = match occasion {
            Occasion::Approval(_) => in_this_turn.map_or(0, |earlier| earlier.round) + 1,
            _ => 0,
        };
        // Asking again until a verdict suits would be no gate.
        let standing = earlier.filter(|earlier| {
            let PlanReview { result, plan, .. } = earlier;
            let is_same_check = matches!(&result.check, Check::Review { review } if *review == check);
            let has_ended =
                matches!(result.status, CheckStatus::Passed | CheckStatus::Failed) && result.shut().is_none();
            occasion != Occasion::Asked && *plan == fingerprint && is_same_check && has_ended
        });
        let record = move |result| PlanReview { turn, plan: fingerprint.clone(), round, result };
        if let Some(standing) = standing {
            return save(live, record(standing.result)).await;
        }

        let (kernel, live, cancel) = (self.clone(), live.clone(), CancellationToken::new());
        let _cancels = cancel.clone().drop_guard();
        let (open, feed) = (live.keep_open().await?, self.session_watch(id.clone(), seq).await?);
        let task = tokio::spawn(async move {
            let _open = open;
            let (begun, mut reviewers) = mpsc::unbounded_channel();
            let announce = Box::new(move |reviewer: Reviewer| drop(begun.send(reviewer)));
            let case = kernel.plan_case(session, &check, plan);
            let mut reviewing = Box::pin(kernel.conduct_review(&check, case, announce, &cancel));
            let mut overtaken = Box::pin(overtaken(feed, occasion));
            loop {
                tokio::select! {
                    biased;
                    overridden = &mut overtaken, if !cancel.is_cancelled() => match overridden {
                        // Again, in case this review's start was saved after it.
                        Some(overridden) => return save(&live, overridden).await,
                        None => cancel.cancel(),
                    },
                    Some(reviewer) = reviewers.recv() => drop(save(&live, record(review::pending(&check, reviewer))).await?),
                    result = &mut reviewing => return save(&live, record(result)).await,
                }
            }
        });
        task.await.map_err(ReinsError::internal)?
    }

    async fn plan_case(&self, session: Session, check: &ReviewCheck, plan: FoundPlan) -> Result<Prepared> {
        if let Some(reason) = review::plan_skip_reason(check, &plan.text, &session.cwd)? {
            return Ok(Prepared::Skip(reason));
        }
        let planned = self.store().turns(&session.id, plan.turn, plan.turn).await?;
        let goal = review::goal_of(&self.store().material(&session.id, 1, TurnNumber::MAX).await?);
        Ok(Prepared::Case(Box::new(Case {
            role: "plan-reviewer",
            title: "Plan review",
            parent: session.id.clone(),
            authors: planned.into_iter().map(|turn| turn.harness).collect(),
            briefing: Briefing::of_plan(&goal, &plan.text),
            beside: session,
        })))
    }

    async fn required_plan_check(&self, id: &SessionId) -> Result<ReviewCheck> {
        self.plan_check(id).await?.ok_or_else(|| {
            ReinsError::invalid("This session has no plan gate")
                .hint(format!("Switch one on with `reins gate {id} --plan-review always`."))
        })
    }

    /// The one that waits for approval.
    async fn proposed_plan(&self, id: &SessionId) -> Result<Option<(RequestId, FoundPlan)>> {
        let SessionPage { session, requests, .. } = self.store().page(id, None, 0).await?;
        Ok(requests.into_iter().rev().filter(|open| open.origin.is_none()).find_map(|open| match open.kind {
            RequestKind::Plan { plan } => {
                Some((open.id, FoundPlan { text: plan, turn: session.turns, is_declared: true }))
            }
            _ => None,
        }))
    }

    async fn plan_in_question(&self, id: &SessionId) -> Result<Option<FoundPlan>> {
        match self.proposed_plan(id).await? {
            Some((_, plan)) => Ok(Some(plan)),
            None => self.written_plan(id).await,
        }
    }
}

async fn save(live: &LiveSession, review: PlanReview) -> Result<PlanReview> {
    live.record(vec![Event::PlanReviewed { review: Box::new(review.clone()) }]).await.map(|()| review)
}

/// Returns when the review is no longer wanted: with the user's override, or with none if its request is settled.
async fn overtaken(mut feed: Feed<Vec<Update>>, occasion: Occasion) -> Option<PlanReview> {
    let overridden = ReviewOutcome::Skipped { reason: ReviewSkip::Overridden };
    loop {
        for update in feed.recv().await? {
            match update.event {
                Event::PlanReviewed { review }
                    if review.result.review.as_ref().is_some_and(|review| review.outcome == overridden) =>
                {
                    return Some(*review);
                }
                Event::RequestSettled { request, .. } if occasion == Occasion::Approval(request) => return None,
                _ => {}
            }
        }
    }
}
