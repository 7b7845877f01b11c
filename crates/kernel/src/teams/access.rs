//! A child never has more access than its parent has now.

use std::convert::Infallible;

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_session::LiveSession;
use tokio::sync::broadcast::error::RecvError;

use crate::Kernel;

impl Kernel {
    /// What a child may have of `config`.
    pub(crate) async fn within_parent(&self, parent: &SessionId, config: &SessionConfig) -> Result<SessionConfig> {
        let parent = self.store().session(parent).await?.config;
        let can_plan = !(config.plan || parent.plan) || self.harness(&config.harness).await?.capabilities.plan_mode;
        Ok(within(config, &parent, can_plan))
    }

    /// The configuration that a session must come down to, if it is a child that has too much.
    pub(crate) async fn lowered(&self, session: &Session) -> Result<Option<SessionConfig>> {
        let Some(parent) = &session.parent else { return Ok(None) };
        Ok(Some(self.within_parent(parent, &session.config).await?).filter(|config| *config != session.config))
    }

    pub(crate) async fn require_within_parent(&self, id: &SessionId, config: &SessionConfig) -> Result<()> {
        let session = Session { config: config.clone(), ..self.store().session(id).await? };
        if self.lowered(&session).await?.is_some() {
            let message = "A child session cannot have more access than its parent, or leave its plan mode";
            return Err(ReinsError::new(ErrorCode::AccessUnsupported, message).hint("Change the parent's first."));
        }
        Ok(())
    }

    /// The member's harness and model, with the limits that its session has: the user may have changed those.
    pub(super) async fn config_for(&self, lead: &SessionId, member: &Member, of: &Session) -> Result<SessionConfig> {
        let wanted = &member.spec.config;
        if (&wanted.harness, &wanted.model) == (&of.config.harness, &of.config.model) {
            return Ok(of.config.clone());
        }
        let config = SessionConfig { access: of.config.access, plan: of.config.plan, ..wanted.clone() };
        self.within_parent(lead, &config).await
    }

    /// For turns that nobody supervises, such as one that the user began in a child's own session. Any process may run them.
    pub(crate) fn lower_children<'a>(&'a self, parent: &'a SessionId) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            for child in self.store().children(vec![parent.clone()]).await? {
                if child.state != SessionState::Idle
                    && let Some(config) = self.lowered(&child).await?
                    && self.session_configure(child.id.clone(), config).await.is_err()
                {
                    self.session_stop(child.id).await?;
                }
            }
            Ok(())
        })
    }

    /// Follows the parent down in the middle of the child's turn, and stops a child that cannot. Both run here.
    pub(crate) async fn keep_within_parent(&self, lead: &SessionId, id: &SessionId, live: &LiveSession) -> Infallible {
        let mut changes = self.shared.services.changes.subscribe();
        loop {
            let lower = async {
                let Some(config) = self.lowered(&self.store().session(id).await?).await? else { return Ok(()) };
                self.harness_for(&config).await?;
                live.configure(config).await
            };
            if lower.await.is_err() {
                let _ = live.stop().await;
            }
            loop {
                match changes.recv().await {
                    Ok(Change::Session { session }) if session.id == *lead || session.id == *id => break,
                    Ok(_) => {}
                    Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => std::future::pending().await,
                }
            }
        }
    }
}

/// Read-only writes nothing either, so it does for plan mode, and stands in for it in a harness that has none.
fn within(config: &SessionConfig, parent: &SessionConfig, can_plan: bool) -> SessionConfig {
    let access = config.access.min(parent.access);
    let plan = config.plan || parent.plan && access != Access::ReadOnly;
    let (access, plan) = if plan && !can_plan { (Access::ReadOnly, false) } else { (access, plan) };
    SessionConfig { access, plan, ..config.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_can_write_only_what_its_parent_can() {
        let config = |(access, plan)| SessionConfig { access, plan, ..SessionConfig::new("h".into()) };
        for (child, parent, can_plan, expected) in [
            ((Access::Full, false), (Access::Ask, false), true, (Access::Ask, false)),
            ((Access::Ask, true), (Access::Full, false), true, (Access::Ask, true)),
            ((Access::Full, false), (Access::Full, true), true, (Access::Full, true)),
            ((Access::Full, false), (Access::Full, true), false, (Access::ReadOnly, false)),
            ((Access::ReadOnly, false), (Access::Full, true), true, (Access::ReadOnly, false)),
        ] {
            assert_eq!(within(&config(child), &config(parent), can_plan), config(expected));
        }
    }
}
