//! What is asked of a team: checked here, then decided by its runner, in whichever process that is.

use reins_protocol::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Kernel;

/// Not in the table, so that only another kernel can name the party that acts.
pub const ACT_AS: &str = "team_act_as";

#[derive(Deserialize)]
struct Forwarded {
    lead: SessionId,
    who: Party,
    action: TeamAction,
}

impl Kernel {
    pub async fn team_act(&self, session: SessionId, action: TeamAction) -> Result<TeamReceipt> {
        let session = self.store().session(&session).await?;
        let lead = match session.parent {
            Some(_) if matches!(action, TeamAction::Delegate { .. }) => session.id,
            parent => parent.unwrap_or(session.id),
        };
        self.team_act_as(&lead, Party::User, action).await
    }

    pub(crate) async fn team_act_as(&self, lead: &SessionId, who: Party, action: TeamAction) -> Result<TeamReceipt> {
        self.admit_action(lead, &action).await?;
        self.route_action(lead, who, action).await
    }

    /// The process that sent it has admitted it.
    pub(crate) async fn team_act_for_peer(&self, args: Value) -> Result<TeamReceipt> {
        let Forwarded { lead, who, action } = serde_json::from_value(args).map_err(ReinsError::internal)?;
        self.route_action(&lead, who, action).await
    }

    async fn route_action(&self, lead: &SessionId, who: Party, action: TeamAction) -> Result<TeamReceipt> {
        let call = (ACT_AS, json!({ "lead": lead, "who": who, "action": action }));
        self.route(lead, call, |live| {
            let action = action.clone();
            async move {
                let title = title_in(&action);
                let receipt = self.team_runner(lead, live.clone()).await?.act(who, action).await?;
                // A lead that never has a turn would stay untitled. The action stands, whatever comes of this.
                if !title.is_empty() && self.store().session(lead).await.is_ok_and(|lead| lead.title.is_empty()) {
                    let _ = live.rename(title).await;
                }
                Ok(receipt)
            }
        })
        .await
    }

    async fn admit_action(&self, lead: &SessionId, action: &TeamAction) -> Result<()> {
        let session = self.store().session(lead).await?;
        if session.parent.is_some() {
            return Err(ReinsError::new(ErrorCode::Unsupported, "A child session cannot delegate or lead a team")
                .hint("Do it from the session that started this one."));
        }
        if session.deleted_at.is_some() {
            return Err(ReinsError::new(ErrorCode::NotFound, "This session was deleted").hint("Restore it first."));
        }
        require_switch(&self.settings().await.collaboration, action)?;
        let config = match action {
            TeamAction::Delegate { config, .. } => config.clone(),
            TeamAction::AddMember { member } => member.config.clone(),
            TeamAction::ReplaceMember { member, harness, model } => {
                let team = self.team_get(lead.clone(), None).await?;
                // The graph says that there is no such member.
                let Some(was) = team.member(*member).map(|member| &member.spec.config) else { return Ok(()) };
                let model = model.clone();
                SessionConfig { model, access: was.access, plan: was.plan, ..SessionConfig::new(harness.clone()) }
            }
            TeamAction::AddTask { task, owner: Some(owner) } => {
                let team = self.team_get(lead.clone(), None).await?;
                let Some(owner) = team.member(*owner) else { return Ok(()) };
                return self.admit_reviewers(task, &owner.spec.config.harness, &session.cwd).await;
            }
            TeamAction::Assign { task, owner: Some(owner) } => {
                let team = self.team_get(lead.clone(), None).await?;
                let Some((task, owner)) = team.task(*task).zip(team.member(*owner)) else { return Ok(()) };
                return self.admit_reviewers(&task.spec, &owner.spec.config.harness, &session.cwd).await;
            }
            _ => return Ok(()),
        };
        self.admit_session(&session.cwd, &self.within_parent(lead, &config).await?).await?;
        if let TeamAction::Delegate { task, .. } = action {
            self.admit_reviewers(task, &config.harness, &session.cwd).await?;
        }
        Ok(())
    }

    /// Fails if one of a task's reviews could not run on what `author` writes.
    pub(super) async fn admit_reviewers(&self, task: &TaskSpec, author: &HarnessId, cwd: &str) -> Result<()> {
        for check in &task.checks {
            if let Check::Review { review } = check {
                self.admit_reviewer(review, author, cwd).await?;
            }
        }
        Ok(())
    }
}

/// Whatever is switched off, work that is there can still be stopped and put away.
fn require_switch(collaboration: &Collaboration, action: &TeamAction) -> Result<()> {
    use TeamAction::*;
    let off = match action {
        CancelTask { .. } | RemoveMember { .. } | GiveUp { .. } | Read { .. } | Pause => return Ok(()),
        _ if !collaboration.enabled => "Collaboration is",
        Delegate { .. } | FollowUp { .. } | RetryTask { .. } | RetryMember { .. } | ReplaceMember { .. } => {
            return Ok(());
        }
        _ if !collaboration.teams => "Teams are",
        _ => return Ok(()),
    };
    Err(ReinsError::new(ErrorCode::Unsupported, format!("{off} switched off"))
        .hint("The switch is in Settings → Collaboration."))
}

fn title_in(action: &TeamAction) -> String {
    let (TeamAction::Delegate { task, .. } | TeamAction::AddTask { task, .. }) = action else { return String::new() };
    title_of(if task.title.trim().is_empty() { &task.prompt } else { &task.title })
}
