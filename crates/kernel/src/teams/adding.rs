//! A lead's call that adds members and tasks. All of it is checked, and its commands approved, before any is added.

use futures::future::try_join_all;
use reins_protocol::*;
use reins_tasks::graph::Context;
use reins_tasks::tools::{Additions, Arguments, NewMember, requested_members, require_named};
use tokio::time::timeout_at;

use super::tools::Call;

const WHY_ASKED: &str =
    "It would run as a check of a team's task, on what a member has written, each time that is handed in.";
const STILL_ASKING: &str = "The user has yet to approve the checks. If they do, everything is added and starts by \
    itself; if not, nothing is. Do not add it again: team_status will show it.";

impl Call {
    pub(super) async fn add(self, team: Team, arguments: Arguments<'_>) -> Result<String> {
        let (named, mut members) = (self.named().await?, Vec::new());
        for member in requested_members(arguments)? {
            members.push(self.member_spec(member, &named).await?);
        }
        let additions = Additions::new(members, arguments, &team, &named)?;
        self.rehearse(&additions, team).await?;
        // The user may take longer than the harness waits, and a call that is dropped must not leave half a graph.
        let answer_by = self.answer_by;
        let adding = tokio::spawn(async move {
            try_join_all(additions.commands().into_iter().map(|command| self.approve(command))).await?;
            self.carry_out(&additions).await
        });
        match timeout_at(answer_by, adding).await {
            Ok(added) => added.map_err(ReinsError::internal)?,
            Err(_) => Ok(STILL_ASKING.to_owned()),
        }
    }

    async fn member_spec(&self, member: NewMember<'_>, named: &[HarnessId]) -> Result<MemberSpec> {
        let role = self.kernel.role_get(member.role).await?;
        let usual = self.kernel.settings().await.collaboration.role(&role.name);
        let harness = member.harness.or(usual.harness.as_ref().map(HarnessId::as_str));
        let harness = harness.ok_or_else(|| ReinsError::invalid(format!("`{:.80}` needs a `harness`", member.name)))?;
        let harness = require_named(harness, named)?;
        let model = member.model.or(usual.model.filter(|_| usual.harness.as_ref() == Some(&harness)));
        let access = if role.read_only { Some(Access::ReadOnly) } else { member.access };
        let config = self.child_config(harness, model, access);
        Ok(MemberSpec { name: member.name.to_owned(), role: role.name, instructions: role.instructions, config })
    }

    async fn rehearse(&self, additions: &Additions, team: Team) -> Result<()> {
        let context = Context {
            now: now(),
            turn: self.lead.turns,
            lead: self.lead.config.clone(),
            lead_busy: true,
            teams_on: true,
            new_session: SessionId(String::new()),
        };
        let (members, tasks) = (team.members.len(), team.tasks.len());
        let team = additions.rehearse(team, &context)?;
        for member in team.members.iter().skip(members) {
            let config = self.kernel.within_parent(&self.lead.id, &member.spec.config).await?;
            self.kernel.admit_session(&self.lead.cwd, &config).await?;
        }
        for task in team.tasks.iter().skip(tasks) {
            if let Some(owner) = team.owner(task) {
                self.kernel.admit_reviewers(&task.spec, &owner.spec.config.harness, &self.lead.cwd).await?;
            }
        }
        Ok(())
    }

    async fn approve(&self, command: &str) -> Result<()> {
        self.kernel.approve_new_check(&self.lead, command, WHY_ASKED).await
    }

    async fn carry_out(&self, additions: &Additions) -> Result<String> {
        let mut made = Vec::new();
        while let Some(action) = additions.next(&made) {
            match self.act(action).await {
                Ok(receipt) => made.push(receipt),
                Err(error) => return Err(ReinsError::new(error.code, error.message).hint(additions.summary(&made))),
            }
        }
        Ok(format!("{} Tasks start by themselves. Call wait_tasks, or end your turn.", additions.summary(&made)))
    }
}
