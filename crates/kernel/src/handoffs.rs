//! Handing a session to another harness: with which settings, and with which packet.

use reins_protocol::*;
use reins_session::{Destination, LiveSession, Transfer};
use serde_json::json;

use crate::Kernel;

impl Kernel {
    pub async fn handoff_preview(
        &self,
        session: SessionId,
        to: HarnessId,
        mode: HandoffMode,
        account: Option<String>,
    ) -> Result<Packet> {
        self.handoff_packet(&session, HandoffRequest { account, ..HandoffRequest::new(to, mode, "".into()) }).await
    }

    /// The packet that this request would send now.
    pub async fn handoff_packet(&self, session: &SessionId, request: HandoffRequest) -> Result<Packet> {
        let session = self.store().session(session).await?;
        let to = self.receiver_config(&session, &request).await?;
        Ok(self.transfer(session, to, request).await?.packet)
    }

    pub async fn handoff_send(&self, session: SessionId, request: HandoffRequest) -> Result<TurnNumber> {
        // The login shell may take seconds, and the actor must not be the one to wait for it.
        self.environment().await;
        let call = ("handoff_send", json!({ "session": session, "request": request }));
        self.route(&session, call, |live| self.hand_off(live, &session, request.clone())).await
    }

    pub(crate) async fn hand_off(
        &self,
        live: LiveSession,
        id: &SessionId,
        request: HandoffRequest,
    ) -> Result<TurnNumber> {
        let _open = live.keep_open().await?;
        let session = self.store().session(id).await?;
        if session.last_status == Some(TurnStatus::Running) {
            return Err(ReinsError::new(ErrorCode::Busy, "A turn is running in this session")
                .hint("Wait for it to end, or stop it."));
        }
        let to = self.receiver_config(&session, &request).await?;
        // Before the packet, which may take seconds in a large project.
        let opening = request.mode.opening_config(&to);
        let text = format!("{}{}", request.prompt.text, request.mode.default_prompt());
        self.check_prompt(&opening, &Prompt { text, ..request.prompt.clone() }).await?;
        self.admit_session(&session.cwd, &opening).await?;
        live.hand_off(self.transfer(session, to, request).await?).await
    }

    async fn transfer(&self, session: Session, to: SessionConfig, request: HandoffRequest) -> Result<Transfer> {
        let HandoffRequest { mode, prompt, packet, checkpoint, .. } = request;
        if session.turns == 0 {
            return Err(ReinsError::invalid("This session has had no turn, so there is nothing to hand over")
                .hint("Choose the harness, and send it a prompt."));
        }
        // Only its team replaces a member, with the member's next prompt.
        if session.parent.is_some() && prompt.delivery().is_none() {
            return Err(ReinsError::new(ErrorCode::Unsupported, "A child session stays with its harness")
                .hint("Hand off the session that started it, or replace the member in its team."));
        }
        let can_rewind = self.harness(&to.harness).await?.capabilities.rewind;
        let Destination { lane, first } = Destination::of(self.store(), &session, &to, mode, can_rewind).await?;
        let kept = match checkpoint {
            Some(id) => Some(self.store().checkpoint(&session.id, &id).await?),
            None => None,
        };
        let packet = match packet.or_else(|| kept.as_ref().map(|kept| kept.packet.clone())) {
            Some(given) => self.seal_packet(&session, fitting(given, mode, first)?).await?,
            None => self.build_packet(&session, mode, first, true).await?,
        };
        let kept = kept.filter(|kept| kept.sent_in.is_none()).map(|kept| kept.id);
        Ok(Transfer { seen: session, to, lane, packet, prompt, kept })
    }

    /// What the session is left with: what the request names, and otherwise what the harness last had here.
    async fn receiver_config(&self, session: &Session, request: &HandoffRequest) -> Result<SessionConfig> {
        let harness = self.harness(&request.to).await?;
        let handoffs = self.store().handoffs(&session.id).await?;
        let (access, plan) = own_limits(session);
        let last = match last_config(session, &handoffs, &request.to) {
            Some(config) if *config == session.config => SessionConfig { access, ..config.clone() },
            Some(config) => SessionConfig { access: access.min(config.access), ..config.clone() },
            None => {
                let chosen = self.settings().await.harness.get(&request.to).cloned().unwrap_or_default();
                let (account, model, effort) = (chosen.account, chosen.model, chosen.effort);
                SessionConfig { harness: request.to.clone(), account, model, effort, access, plan }
            }
        };
        let named = |name: &String| Some(name.to_lowercase()).filter(|name| name != OWN_ACCOUNT);
        // An effort belongs to its model.
        let keeps_model = request.model.is_none() || request.model == last.model;
        let to = SessionConfig {
            harness: last.harness,
            account: request.account.as_ref().map_or(last.account, named),
            model: request.model.clone().or(last.model),
            effort: request.effort.clone().or(last.effort.filter(|_| keeps_model)),
            access: request.access.unwrap_or(last.access),
            plan: request.plan.unwrap_or(plan && request.mode != HandoffMode::RunPlan),
        };
        if request.mode != HandoffMode::Review {
            return Ok(to);
        }
        // No flag counts here. What the reviewer cannot enforce gives way to the next stricter level.
        let Capabilities { access: levels, plan_mode, .. } = harness.capabilities;
        let fitting = levels.into_iter().filter(|level| *level <= access && (plan_mode || !plan)).max();
        Ok(SessionConfig { access: fitting.unwrap_or(Access::ReadOnly), plan: plan && plan_mode, ..to })
    }
}

/// What a harness last had in its own thread. A review beside that may have had another model.
fn last_config<'a>(session: &'a Session, handoffs: &'a [Handoff], harness: &HarnessId) -> Option<&'a SessionConfig> {
    let earlier = handoffs.iter().map(|handoff| (&handoff.from, handoff.from_lane));
    let mut all = [(&session.config, session.lane())].into_iter().chain(earlier);
    all.find(|(config, lane)| config.harness == *harness && *lane == OWN_LANE).map(|(config, _)| config)
}

/// The session's access and plan mode, which a reviewer that could not enforce them has only put aside.
fn own_limits(session: &Session) -> (Access, bool) {
    let limits = |config: &SessionConfig| (config.access, config.plan);
    let review = session.held_by().filter(|held| held.mode == HandoffMode::Review);
    limits(review.filter(|held| limits(&held.to) == limits(&session.config)).map_or(&session.config, |held| &held.from))
}

/// A packet that was built earlier, if it is for this mode and leaves the receiver no gap before it.
fn fitting(packet: Packet, mode: HandoffMode, first: TurnNumber) -> Result<Packet> {
    if packet.mode != mode {
        return Err(ReinsError::invalid(format!("This packet is for `{}`, not `{}`", packet.mode.name(), mode.name()))
            .hint("Keep its mode, or build a new packet."));
    }
    if packet.first > first {
        let message =
            format!("This packet begins at turn {}, but the harness needs it from turn {first}", packet.first);
        return Err(ReinsError::invalid(message).hint("Build a new packet."));
    }
    Ok(packet)
}
