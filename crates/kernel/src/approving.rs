//! Approval for a command that a model wants run as a check. Reins runs it outside any harness, so nothing else would ask.

use reins_protocol::*;
use reins_session::Asked;

use crate::Kernel;

impl Kernel {
    /// For a session that runs in this process. The caller's hint says what has become of the request.
    pub(crate) async fn approve_check(&self, session: &Session, command: &str, why: &str) -> Result<()> {
        let SessionConfig { access, plan, .. } = session.config;
        if plan || access == Access::ReadOnly {
            return Err(ReinsError::invalid("A check cannot run a command in plan mode, or with read-only access")
                .hint("Leave the checks out."));
        }
        if access == Access::Full {
            return Ok(());
        }
        let (name, target) = ("check".to_owned(), command.to_owned());
        let call = ToolCall { action: ToolAction::Command, name, target, ..ToolCall::default() };
        let kind = RequestKind::Approval { call, reason: Some(why.to_owned()), scope: None, rules: Vec::new() };
        let reason = match self.ask_user(&session.id, Asked { kind, subagent: None, origin: None }).await? {
            Some(Answer::Allow) => return Ok(()),
            Some(Answer::Refuse { reason: Some(reason) }) => format!(": {reason}"),
            _ => String::new(),
        };
        Err(ReinsError::invalid(format!("The user did not approve the check `{command:.200}`{reason}")))
    }

    /// [`Self::approve_check`] for a command that is to be saved, and run later.
    pub(crate) async fn approve_new_check(&self, session: &Session, command: &str, why: &str) -> Result<()> {
        self.approve_check(session, command, why).await.map_err(|error| {
            let hint = format!("{} Nothing was added.", error.hint.as_deref().unwrap_or_default());
            error.hint(hint.trim_start())
        })
    }
}
