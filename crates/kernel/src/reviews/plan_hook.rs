//! The plan gate holds every turn that could write. It asks nothing of the harness, so it is the same for all.

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_session::{HookedTurn, LiveSession, TurnHook};
use reins_tasks::review::{self, can_write};

use super::plan_gate::Occasion;
use crate::Kernel;
use crate::gates::may_have_gate;
use crate::routing::not_here;

pub struct PlanHook(pub Kernel);

impl TurnHook for PlanHook {
    fn before(&self, turn: &HookedTurn) -> Option<BoxFuture<'static, Result<Vec<Event>>>> {
        let (kernel, HookedTurn { session, number }) = (Kernel { local_only: false, ..self.0.clone() }, turn.clone());
        let applies = match session.parent {
            Some(_) => session.config.access != Access::ReadOnly,
            None => may_have_gate(&session),
        };
        if !applies {
            return None;
        }
        Some(Box::pin(async move {
            match &session.parent {
                _ if !can_write(&session.config) => kernel.watch_planning(session.clone(), number).await?,
                Some(parent) => kernel.gate_require_passed_plan(parent).await?,
                None => kernel.admit_work(&session, number).await?,
            }
            Ok(Vec::new())
        }))
    }

    fn after(
        &self,
        turn: &HookedTurn,
        status: TurnStatus,
        live: &LiveSession,
    ) -> Option<BoxFuture<'static, Option<Prompt>>> {
        turn.session.gate.as_ref()?.plan.filter(|_| status == TurnStatus::Failed)?;
        let (kernel, turn, live) = (self.0.clone(), turn.clone(), live.clone());
        Some(Box::pin(async move {
            let (config, result) = kernel.replanning(&turn.session.id, turn.number).await.ok()??;
            live.configure(config).await.ok()?;
            Some(review::findings_for_planner(&result).as_str().into())
        }))
    }
}

impl Kernel {
    /// Whether the plan gate has failed this turn, and its findings go to the planner in the next.
    pub async fn gate_replans_after(&self, session: &SessionId, turn: TurnNumber) -> Result<bool> {
        Ok(self.replanning(session, turn).await?.is_some())
    }

    /// A turn that began with no right to write cannot be given one while the gate is shut.
    pub(crate) async fn admit_reconfiguring(&self, id: &SessionId, config: &SessionConfig) -> Result<()> {
        let session = self.store().session(id).await?;
        let is_raised = can_write(config) && !can_write(&session.config);
        if is_raised && session.last_status == Some(TurnStatus::Running) {
            return self.gate_require_passed_plan(session.parent.as_ref().unwrap_or(id)).await;
        }
        Ok(())
    }

    async fn admit_work(&self, session: &Session, turn: TurnNumber) -> Result<()> {
        let id = &session.id;
        let Some(check) = self.plan_check(id).await? else { return Ok(()) };
        let plan = self.written_plan(id).await?;
        let is_order =
            session.handoff.as_ref().is_some_and(|held| held.turn == turn && held.mode == HandoffMode::RunPlan);
        if self.store().plan_review(id).await?.is_some_and(|passed| review::covers(&passed, plan.as_ref(), is_order)) {
            return Ok(());
        }
        let plan = plan.ok_or_else(|| review::plan_refusal(None, id))?;
        let live = self.shared.live.get(id).await.ok_or_else(not_here)?;
        let PlanReview { result, .. } = self.review_plan(&live, id, check, plan, Occasion::Turn).await?;
        if result.status == CheckStatus::Passed { Ok(()) } else { Err(review::plan_refusal(Some(&result), id)) }
    }

    /// Fails while the session's plan gate is shut. It starts no review.
    pub async fn gate_require_passed_plan(&self, id: &SessionId) -> Result<()> {
        if !may_have_gate(&self.store().session(id).await?) || self.plan_check(id).await?.is_none() {
            return Ok(());
        }
        match self.store().plan_review(id).await?.map(|review| review.result) {
            Some(result) if result.status == CheckStatus::Passed => Ok(()),
            result => Err(review::plan_refusal(result.as_ref(), id)),
        }
    }

    /// Stops a harness that leaves plan mode without asking, as an allow rule of its own may let it.
    async fn watch_planning(&self, Session { id, parent, .. }: Session, number: TurnNumber) -> Result<()> {
        let gated = parent.unwrap_or_else(|| id.clone());
        // One that cannot be read must not keep a turn that only looks from running.
        if self.plan_check(&gated).await == Ok(None) {
            return Ok(());
        }
        let head = self.store().page(&id, None, 0).await?.seq;
        let (kernel, mut feed) = (self.clone(), self.session_watch(id.clone(), head).await?);
        tokio::spawn(async move {
            while let Some(batch) = feed.recv().await {
                let has = |wanted: fn(&Event) -> bool| batch.iter().any(|update| wanted(&update.event));
                if has(|event| matches!(event, Event::TurnEnded { .. })) {
                    return;
                }
                if has(|event| matches!(event, Event::Configured { config } if can_write(config)))
                    && kernel.gate_require_passed_plan(&gated).await.is_err()
                    && kernel.store().session(&id).await.is_ok_and(|session| session.turns == number)
                {
                    let _ = kernel.session_stop(id.clone()).await;
                }
            }
        });
        Ok(())
    }

    /// The findings that held this turn back, and how the planner hears them without being held back itself.
    async fn replanning(&self, id: &SessionId, turn: TurnNumber) -> Result<Option<(SessionConfig, CheckResult)>> {
        let held = self.store().plan_review(id).await?.filter(|PlanReview { turn: at, round, result, .. }| {
            *at == turn && *round == 0 && result.status == CheckStatus::Failed && result.shut().is_none()
        });
        let Some(PlanReview { result, .. }) = held else { return Ok(None) };
        let config = self.store().session(id).await?.config;
        let can = self.harness(&config.harness).await?.capabilities;
        let planning = match can_write(&config) {
            false => config,
            true if can.plan_mode => SessionConfig { plan: true, ..config },
            true if can.access.contains(&Access::ReadOnly) => SessionConfig { access: Access::ReadOnly, ..config },
            true => return Ok(None),
        };
        Ok(Some((planning, result)))
    }
}
