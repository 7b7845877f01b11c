//! What a team takes from its lead's gate, and a workflow from its run's.

use reins_protocol::{Check, Gate, GateMode, Result, Session, SessionId};

use super::{has_file_around, setting_of};
use crate::Kernel;

impl Kernel {
    /// The gate that a task is merged through. One that is advisory and cannot run holds nothing up.
    pub(crate) async fn gate_for_team(&self, lead: &SessionId) -> Result<Option<Gate>> {
        let resolved = self.resolve_gate(lead).await?;
        if resolved.gate.mode == GateMode::Off {
            return Ok(None);
        }
        match self.require_gate_fit_to_run(&resolved).await {
            Ok(()) => Ok(Some(resolved.gate)),
            Err(_) if resolved.gate.mode == GateMode::Advisory => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The commands of the gate, in any mode.
    pub(crate) async fn gate_checks(&self, session: &SessionId) -> Result<Vec<Check>> {
        let resolved = self.resolve_gate(session).await?;
        self.require_gate_fit_to_run(&resolved).await?;
        Ok(resolved.gate.checks)
    }

    /// The files that the gate does not scan. A project with no gate is spared from asking git.
    pub(crate) async fn gate_skip(&self, session: &Session) -> Result<Vec<String>> {
        if setting_of(session).is_none() && !has_file_around(session.project()) {
            return Ok(Vec::new());
        }
        Ok(self.resolve_gate(&session.id).await?.gate.skip)
    }

    /// A child with a worktree of its own is no way round its parent's gate: it has that, until it is given another.
    pub(super) async fn with_inherited_gate(&self, mut session: Session) -> Session {
        if setting_of(&session).is_none()
            && session.worktree.is_some()
            && let Some(parent) = &session.parent
            && let Ok(parent) = self.store().session(parent).await
            && parent.cwd != session.cwd
            && let Some(setting) = setting_of(&parent)
        {
            session.gate.get_or_insert_default().setting = Some(setting.clone());
        }
        session
    }
}
