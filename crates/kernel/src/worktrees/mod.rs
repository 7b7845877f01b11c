//! Commands about worktrees. A session that has one runs there or not at all.

mod making;
mod occupancy;
mod setup;
mod unattended;

use std::path::{Path, PathBuf};

use reins_protocol::*;
use reins_workspace::worktrees::{self, Worktrees};
use serde_json::json;

pub(crate) use self::making::reported;
pub use self::occupancy::Evictions;
use crate::{Kernel, blocking};

impl Kernel {
    pub async fn worktree_list(&self) -> Result<Vec<WorktreeInfo>> {
        let mut all = Vec::new();
        for worktrees::Record { worktree, created_at } in self.with_worktrees(|all| Ok(all.list())).await? {
            let mut sessions = self.store().sessions_in(&worktree).await?;
            // A team's members are children too, but the worktree is their own.
            let here: Vec<_> = sessions.iter().map(|session| session.id.clone()).collect();
            sessions.retain(|session| session.parent.as_ref().is_none_or(|parent| !here.contains(parent)));
            let state = self.state_of(&worktree).await;
            let state = state.unwrap_or_else(|error| WorktreeState::Broken { cause: error.message });
            all.push(WorktreeInfo { worktree, state, created_at, sessions });
        }
        Ok(all)
    }

    pub async fn worktree_state(&self, session: SessionId) -> Result<WorktreeState> {
        self.state_of(&self.worktree_of(&session).await?).await
    }

    pub async fn worktree_losses(&self, path: String, keep_branch: bool) -> Result<WorktreeLosses> {
        let (worktree, git) = (self.worktree_at(&path).await?, self.git(&path).await?);
        blocking(move || worktrees::losses(&git, &worktree, keep_branch)).await
    }

    pub async fn worktree_remove(&self, path: String, confirmed: String, keep_branch: bool) -> Result<()> {
        let (worktree, git) = (self.worktree_at(&path).await?, self.git(&path).await?);
        let vacancy = self.vacate(&worktree).await?;
        let trust = trust_note(&worktrees::cwd_in(&worktree).to_string_lossy());
        let removed = blocking(move || {
            worktrees::remove(&git, &worktree, &confirmed, keep_branch)?;
            vacancy.end_for_good();
            Ok(())
        })
        .await;
        self.announce_reload().await;
        removed?;
        self.store().set_note(trust, None::<String>).await.map(drop)
    }

    pub async fn worktree_follow(&self, session: SessionId) -> Result<()> {
        let old = self.worktree_of(&session).await?;
        let branch = match self.state_of(&old).await? {
            WorktreeState::Switched { to: Some(to) } if old.base.as_ref() == Some(&to) => {
                return Err(worktrees::failure(format!(
                    "{to} is the branch that this session's work is kept apart from"
                ))
                .hint("Switch back, or make a new branch in the worktree."));
            }
            WorktreeState::Switched { to: Some(to) } => to,
            state => return refusal(&session, &old, &state),
        };
        let worktree = Worktree { branch, ..old };
        let follow = |live: reins_session::LiveSession| {
            let event = Event::Worktree { worktree: Box::new(worktree.clone()) };
            async move { live.record(vec![event]).await }
        };
        self.route(&session, ("worktree_follow", json!({ "session": session })), follow).await?;
        // For a command that was forwarded, the process that forwarded it sees to the rest.
        if !self.local_only {
            for child in self.store().children(vec![session]).await? {
                self.route(&child.id, ("worktree_follow", json!({ "session": child.id })), follow).await?;
            }
            self.with_worktrees(move |all| all.record(&worktree)).await?;
            self.announce_reload().await;
        }
        Ok(())
    }

    pub async fn worktree_settings(&self, project: String) -> Result<WorktreeSettings> {
        let project = PathBuf::from(self.folder(&project).await?);
        blocking(move || worktrees::settings(&project)).await
    }

    pub async fn worktree_settings_save(&self, project: String, settings: WorktreeSettings) -> Result<()> {
        let project = PathBuf::from(self.folder(&project).await?);
        blocking(move || worktrees::save_settings(&project, settings)).await
    }

    /// Refuses a session whose worktree is not as it was left.
    pub(crate) async fn require_worktree(&self, session: &Session) -> Result<()> {
        match &session.worktree {
            Some(worktree) => {
                let named = worktree.clone();
                self.with_worktrees(move |all| all.require_own(&named)).await?;
                refusal(&session.id, worktree, &self.state_of(worktree).await?)
            }
            None => Ok(()),
        }
    }

    /// The worktree of ours that a folder lies in.
    pub(crate) async fn worktree_around(&self, folder: impl AsRef<Path>) -> Result<Option<Worktree>> {
        let folder = folder.as_ref().to_owned();
        self.with_worktrees(move |all| Ok(all.around(&folder).map(|record| record.worktree))).await
    }

    /// The folder under which sessions that run in this one are listed.
    pub(crate) async fn project_of(&self, folder: Option<String>) -> Result<Option<String>> {
        let Some(folder) = folder else { return Ok(None) };
        Ok(Some(self.worktree_around(&folder).await?.map_or(folder, |worktree| worktree.project)))
    }

    async fn worktree_at(&self, path: &str) -> Result<Worktree> {
        self.worktree_around(path).await?.ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("Reins has no worktree at {path}"))
                .hint("`reins worktree list` shows those that it has.")
        })
    }

    async fn worktree_of(&self, session: &SessionId) -> Result<Worktree> {
        self.store().session(session).await?.worktree.ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, "This session has no worktree")
                .hint("Start one that has with `reins run --worktree`.")
        })
    }

    async fn state_of(&self, worktree: &Worktree) -> Result<WorktreeState> {
        let (git, worktree) = (self.git(&worktree.path).await?, worktree.clone());
        blocking(move || worktrees::state(&git, &worktree)).await
    }

    async fn with_worktrees<T: Send + 'static>(
        &self,
        work: impl FnOnce(Worktrees) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let home = self.shared.options.home.clone();
        blocking(move || work(Worktrees::of(&home))).await
    }
}

fn refusal(session: &SessionId, worktree: &Worktree, state: &WorktreeState) -> Result<()> {
    let Some(mut error) = worktrees::refusal(worktree, state) else { return Ok(()) };
    error.hint = error.hint.map(|hint| hint.replace("SESSION", session.as_str()));
    Err(error)
}

/// Where the trust of a folder in a worktree is kept. A row among the projects would list it as one.
pub(crate) fn trust_note(folder: &str) -> String {
    format!("worktree_trust:{folder}")
}
