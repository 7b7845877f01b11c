//! The sessions and worktrees of a team, and what a member finds there when a task begins.

use std::time::Duration;

use reins_protocol::*;
use reins_tasks::branches::{self, Desk, Lag, Trunk};
use reins_tasks::graph::is_writer;
use reins_workspace::git::Git;
use reins_workspace::worktrees;

use crate::session_lock::SessionLock;
use crate::{Kernel, blocking};

const LOCK_POLL: Duration = Duration::from_millis(5);
const BRANCH_TITLE: &str = "Team branch";

/// Where a member works.
pub(super) struct Workplace {
    pub lead: Session,
    pub session: Session,
    /// None if it works in the lead's folder.
    pub apart: Option<Apart>,
}

#[derive(Clone)]
pub(super) struct Apart {
    /// The session whose worktree the team's branch is.
    pub team: Session,
    pub trunk: Trunk,
    pub desk: Desk,
    git: Git,
}

impl Apart {
    /// Runs git off the async runtime.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let apart = self.clone();
        blocking(move || work(&apart)).await
    }
}

impl Kernel {
    /// None if the lead's folder is in no commit of a repository.
    pub(crate) async fn team_open_branch(&self, lead: &SessionId) -> Result<Option<TeamBranch>> {
        let (lead, id) = (self.store().session(lead).await?, branch_session(lead));
        let session = match self.session_if_any(&id).await? {
            Some(session) => session,
            None => {
                let Some(planned) = self.plan_team_branch(&lead, &id).await? else { return Ok(None) };
                // It has no turn, unless the user hands it a conflict with the base.
                self.create_apart(&lead.id, &id, BRANCH_TITLE, lead.config.clone(), planned).await?
            }
        };
        Ok(session.worktree.map(|worktree| TeamBranch { session: id, name: worktree.branch }))
    }

    pub(crate) async fn plan_team_branch(&self, lead: &Session, id: &SessionId) -> Result<Option<Worktree>> {
        let planned = match self.plan_worktree(&lead.cwd).await {
            Err(error) if error.code == ErrorCode::Worktree && lead.worktree.is_none() => return Ok(None),
            planned => worktrees::belonging_to(id.as_str(), planned?),
        };
        let Some(Worktree { branch, .. }) = lead.worktree.clone() else { return Ok(Some(planned)) };
        self.require_worktree(lead).await?;
        let git = self.git(&lead.cwd).await?;
        let (_, base_commit) = blocking(move || git.head()).await?;
        Ok(Some(Worktree { base: Some(branch), base_commit, ..planned }))
    }

    pub(crate) async fn team_make_member(
        &self,
        lead: &SessionId,
        member: &Member,
        branch: Option<&TeamBranch>,
    ) -> Result<()> {
        let Member { session: id, spec: MemberSpec { name, config, .. }, .. } = member;
        let Some(branch) = branch.filter(|_| !member.delegate) else {
            if self.session_if_any(id).await?.is_none() {
                self.tell_of(&self.store().create_child(id.clone(), lead.clone(), name.clone(), config.clone()).await?);
            }
            return Ok(());
        };
        let team = self.store().session(&branch.session).await?;
        let session = match self.session_if_any(id).await? {
            Some(session) => session,
            None => {
                self.revive_team_branch(&team).await?;
                let worktree = worktree_of(&team)?.clone();
                let (git, tip_of) = (self.git(&worktree.repository).await?, worktree.branch.clone());
                let base_commit = blocking(move || git.tip(&tip_of)).await?.unwrap_or(worktree.base_commit.clone());
                let planned = Worktree { base: Some(worktree.branch.clone()), base_commit, ..worktree };
                self.create_apart(lead, id, name, config.clone(), worktrees::belonging_to(id.as_str(), planned)).await?
            }
        };
        let Some(apart) = self.apart(team, &session).await? else { return Ok(()) };
        self.revive_worktree(&session).await?;
        apart.run(|apart| apart.desk.move_in()).await
    }

    /// Makes the owner's folder ready for a turn on the task, and gives what the owner should be told about it.
    pub(crate) async fn team_begin_task(&self, team: &Team, task: &Task) -> Result<Option<String>> {
        let (member, id) = (owner_of(team, task)?, task.id);
        let Workplace { lead, session, apart: Some(apart) } = self.workplace(team, member).await? else {
            return Ok(None);
        };
        self.revive_worktree(&session).await?;
        let goes_on = apart.run(move |apart| apart.desk.return_to_branch().map(|()| apart.desk.holds(id))).await?;
        // A reader has no work to keep, and always gets the latest.
        if goes_on && is_writer(member) {
            return self.set_up_again(&session, &apart).await.map(|()| None);
        }
        let parted = self.follow_base(&apart).await?;
        let task = task.clone();
        let begun = apart.run(move |apart| apart.desk.begin(Some(&task))).await?;
        self.set_up_again(&session, &apart).await?;
        if goes_on {
            return Ok(None);
        }
        let top = match &lead.worktree {
            Some(worktree) => worktree.path.clone(),
            None => worktree_of(&apart.team)?.repository.clone(),
        };
        let git = apart.git.at(&top);
        // The lead's worktree may have been removed, and the team can go on without it.
        let changes = blocking(move || git.changes()).await.unwrap_or_default();
        let uncommitted: Vec<_> = changes.into_iter().map(|changed| changed.path).collect();
        Ok(Some(branches::note(&begun, &top, &uncommitted, parted)))
    }

    /// Before a turn that is about no task. A reader gets the team's latest results, and a writer keeps its files.
    pub(crate) async fn team_catch_up(&self, team: &Team, member: &Member) -> Result<()> {
        let Workplace { session, apart: Some(apart), .. } = self.workplace(team, member).await? else { return Ok(()) };
        self.revive_worktree(&session).await?;
        if is_writer(member) {
            return apart.run(|apart| apart.desk.return_to_branch()).await;
        }
        self.follow_base(&apart).await?;
        let mut open = team.tasks.iter().filter(|task| task.progress.state == TaskState::Waiting);
        let task = open.find(|task| task.progress.owner == Some(member.id)).cloned();
        apart.run(move |apart| apart.desk.begin(task.as_ref()).map(drop)).await
    }

    pub(super) async fn workplace(&self, team: &Team, member: &Member) -> Result<Workplace> {
        let session = self.store().session(&member.session).await?;
        let lead = session.parent.as_ref().ok_or_else(|| ReinsError::internal("a member has no lead"))?;
        let lead = self.store().session(lead).await?;
        let apart = match team.branch.as_ref().filter(|_| session.cwd != lead.cwd) {
            Some(branch) => self.apart(self.store().session(&branch.session).await?, &session).await?,
            None => None,
        };
        Ok(Workplace { lead, session, apart })
    }

    async fn apart(&self, team: Session, member: &Session) -> Result<Option<Apart>> {
        let trunk = worktree_of(&team)?;
        let is_its_own = |own: &&Worktree| own.base.as_ref() == Some(&trunk.branch);
        let Some(own) = member.worktree.as_ref().filter(is_its_own) else { return Ok(None) };
        let git = self.git(&own.path).await?;
        let trunk = Trunk::new(&git, trunk);
        Ok(Some(Apart { desk: Desk::new(&trunk, &git, own), trunk, team, git }))
    }

    /// A team with nothing of its own to merge moves on with its base. Says whether the two have parted instead.
    async fn follow_base(&self, apart: &Apart) -> Result<bool> {
        self.revive_team_branch(&apart.team).await?;
        match apart.run(|apart| apart.trunk.lag()).await? {
            Lag::Behind { tip, base } => {
                let lock = self.wait_for_git(&apart.team).await?;
                let followed = apart.run(move |apart| apart.trunk.advance(&tip, &base).inspect(|_| drop(lock))).await;
                Ok(followed.is_err())
            }
            lag => Ok(lag == Lag::Parted),
        }
    }

    /// Several members may find at once that the user has removed it.
    pub(super) async fn revive_team_branch(&self, team: &Session) -> Result<()> {
        let _lock = self.wait_for_lock(&format!("{}.making", team.id)).await?;
        self.revive_worktree(team).await
    }

    /// The team's results may call for other dependencies than those that are installed.
    pub(super) async fn set_up_again(&self, session: &Session, apart: &Apart) -> Result<()> {
        let has_set_up = !self.worktree_settings(session.project().to_owned()).await?.setup.is_empty();
        if has_set_up && apart.run(|apart| apart.desk.needs_set_up()).await? {
            self.run_setup(session).await?;
            apart.run(|apart| apart.desk.note_set_up()).await?;
        }
        Ok(())
    }

    /// The user may be committing or merging the team's branch.
    pub(super) async fn wait_for_git(&self, team: &Session) -> Result<SessionLock> {
        loop {
            match self.lock_for_git(team) {
                Err(error) if error.code == ErrorCode::Busy => tokio::time::sleep(LOCK_POLL).await,
                taken => return taken,
            }
        }
    }

    async fn wait_for_lock(&self, name: &str) -> Result<SessionLock> {
        let path = self.shared.options.home.join(format!("run/sessions/{name}.lock"));
        loop {
            match SessionLock::try_take(&path).map_err(|error| ReinsError::io("lock the team's worktree", &error))? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(LOCK_POLL).await,
            }
        }
    }

    /// The session comes last, so one that exists has a worktree that was made to the end.
    pub(crate) async fn create_apart(
        &self,
        lead: &SessionId,
        id: &SessionId,
        title: &str,
        config: SessionConfig,
        planned: Worktree,
    ) -> Result<Session> {
        let _lock = self.wait_for_lock(&format!("{id}.making")).await?;
        if let Some(session) = self.session_if_any(id).await? {
            return Ok(session);
        }
        let worktree = self.provide_worktree(planned).await?;
        let cwd = worktrees::cwd_in(&worktree).to_string_lossy().into_owned();
        let session =
            self.store().create_child_in(id.clone(), lead.clone(), title.to_owned(), cwd, worktree, config).await?;
        self.tell_of(&session);
        Ok(session)
    }

    pub(crate) async fn session_if_any(&self, id: &SessionId) -> Result<Option<Session>> {
        match self.store().session(id).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    pub(crate) fn tell_of(&self, session: &Session) {
        let _ = self.shared.services.changes.send(Change::Session { session: Box::new(session.clone()) });
    }
}

/// It follows from the lead's, so that a crash before the branch is in the log leaves no second one.
fn branch_session(lead: &SessionId) -> SessionId {
    let mut bytes = [0; 16];
    blake3::Hasher::new().update(b"team branch of ").update(lead.as_str().as_bytes()).finalize_xof().fill(&mut bytes);
    SessionId(uuid::Builder::from_random_bytes(bytes).into_uuid().to_string())
}

pub(super) fn owner_of<'a>(team: &'a Team, task: &Task) -> Result<&'a Member> {
    let owner = team.members.iter().find(|member| Some(member.id) == task.progress.owner);
    owner.ok_or_else(|| ReinsError::invalid(format!("Task {} has no owner", task.id)).hint("Assign it to a member."))
}

fn worktree_of(team: &Session) -> Result<&Worktree> {
    team.worktree.as_ref().ok_or_else(|| ReinsError::internal("the team's branch has no worktree"))
}
