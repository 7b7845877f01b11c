//! Commands that commit, merge and push a session's work, and the gate's say in them.
//!
//! They run in the process that is asked, and are not forwarded: hooks may take longer than a peer is waited for.

use std::path::{Path, PathBuf};

use reins_protocol::{ErrorCode, GitAction, GitOutcome, GitStatus, ReinsError, Result, Session, SessionId, TurnStatus};
use reins_redact::redact;
use reins_session::Hold;
use reins_workspace::git::{Git, Merge, PullRequest};
use reins_workspace::{undo, worktrees};

use crate::gates::checked_folder;
use crate::session_lock::SessionLock;
use crate::{Kernel, blocking};

/// A merge starts again when the base has moved under it, as it does when several sessions are merged at once.
const MERGE_ATTEMPTS: usize = 16;
/// Each of these runs the checks.
const GATED_MERGE_ATTEMPTS: usize = 3;

impl Kernel {
    pub(crate) async fn git(&self, folder: impl Into<PathBuf>) -> Result<Git> {
        let (environment, folder) = (self.environment().await, folder.into());
        blocking(move || Git::new(&environment, folder)).await
    }

    pub async fn git_status(&self, cwd: String, session: Option<SessionId>) -> Result<Option<GitStatus>> {
        let session = match session {
            Some(id) => Some(self.store().session(&id).await?),
            None => None,
        };
        let folder = session.as_ref().map_or(cwd, |session| checked_folder(session).to_string_lossy().into_owned());
        let folder = self.folder(&folder).await?;
        match self.git(folder).await {
            Ok(git) => status(&git, session.as_ref()).await,
            Err(error) if error.code == ErrorCode::NotInstalled => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub async fn git_run(&self, session: SessionId, action: GitAction) -> Result<GitOutcome> {
        let session = self.store().session(&session).await?.unless_deleted()?;
        self.require_worktree(&session).await?;
        // Git is not cut off half-way: removing the worktree waits for it.
        let _occupancy = self.occupy(Path::new(&session.cwd)).await?;
        let git = self.git(checked_folder(&session)).await?;
        on(&git, Git::at_root).await?;
        let suggested =
            status(&git, Some(&session)).await?.ok_or_else(|| ReinsError::internal("the repository has gone"))?;
        match action {
            GitAction::Commit { message } => {
                let (_hold, message) = (self.hold_for_git(&session).await?, message.unwrap_or(suggested.message));
                let commit = on(&git, move |git| git.commit_all(&message)).await?;
                Ok(commit.map_or(GitOutcome::NothingToDo, |commit| GitOutcome::Committed { commit }))
            }
            GitAction::Update { message } => {
                let (base, message) = (base_of(&session)?, message.unwrap_or(suggested.message));
                let _hold = self.hold_for_git(&session).await?;
                on(&git, move |git| git.update_from(&base, &message)).await
            }
            GitAction::Merge { squash, message } => {
                let squash = squash.then(|| message.clone().unwrap_or(suggested.title));
                self.merge(&session, &git, message.unwrap_or(suggested.message), squash).await
            }
            GitAction::Push => {
                let (branch, commit) = self.head_to_publish(&session, &git).await?;
                on(&git, move |git| git.push(&branch, &commit)).await
            }
            GitAction::PullRequest { title, body, draft } => {
                let (branch, commit) = self.head_to_publish(&session, &git).await?;
                let base = suggested.base.map_or_else(|| branch.clone(), |base| base.name);
                let request = PullRequest { base, title: title.unwrap_or(suggested.title), body, draft };
                on(&git, move |git| git.open_pull_request(&branch, &commit, request)).await
            }
        }
    }

    async fn merge(&self, session: &Session, git: &Git, message: String, squash: Option<String>) -> Result<GitOutcome> {
        if session.worktree.is_none()
            && session.team.is_some()
            && let Some(branch) = self.team_get(session.id.clone(), None).await?.branch
        {
            return Err(ReinsError::new(ErrorCode::Git, "The team's work is on a branch with a session of its own")
                .hint(format!("Merge that one: `reins merge {}`.", branch.session)));
        }
        let base = base_of(session)?;
        // Before the gate, which would say of a base that has gone only that its settings went with it.
        let (name, began_at) = (base.clone(), session.worktree.as_ref().map(|it| it.base_commit.clone()));
        on(git, move |git| git.require_nothing_dropped(&name, &began_at.unwrap_or_default())).await?;
        let _hold = self.hold_for_git(session).await?;
        let gated = self.gate_admit(session).await?;
        on(git, move |git| git.at_root()?.commit_all(&message)).await?;
        if gated {
            // Before anything is verified in its place: a hook may have rewritten what had passed.
            self.admitted_head(session, git).await?;
        }
        for _ in 0..if gated { GATED_MERGE_ATTEMPTS } else { MERGE_ATTEMPTS } {
            let name = base.clone();
            let combined = on(git, move |git| Merge::plan(git, &name)?.map(Merge::combine).transpose()).await?;
            let Some(merge) = combined else { return Ok(GitOutcome::NothingToDo) };
            if merge.base_has_moved {
                self.gate_verify_combined(session, &merge.own).await?;
            }
            let (building, squash) = (merge.clone(), squash.clone());
            let commit = blocking(move || building.build(squash.as_deref())).await?;
            self.gate_admit_commit(session, &commit).await?;
            self.gate_admit_history(session, &commit).await?;
            let (snapshots, project, landing) = (self.snapshots(), git.at(session.project()), commit.clone());
            let id = session.id.clone();
            let land = move || {
                let _lock = snapshots.lock(project.folder())?;
                let before = project.resolve("HEAD").ok().flatten();
                let has_landed = merge.land(&landing)?;
                if let Some(Err(error)) = before.map(|before| undo::note_landing(&snapshots, &project, &before, id)) {
                    tracing::warn!(%error, "a turn that runs in the project may take a merge for its own work");
                }
                Ok(has_landed)
            };
            if blocking(land).await? {
                let uncommitted = on(git, Git::count_changes).await.unwrap_or(0);
                return Ok(GitOutcome::Merged { base, commit, uncommitted });
            }
        }
        Err(ReinsError::new(ErrorCode::Git, format!("{base} kept moving while the merge was being checked"))
            .hint("Nothing was merged into it. Merge again."))
    }

    /// The branch and its tip, if the gate lets that very commit out.
    async fn admitted_head(&self, session: &Session, git: &Git) -> Result<(String, String)> {
        self.gate_admit(session).await?;
        let (branch, commit) = on(git, Git::head).await?;
        self.gate_admit_commit(session, &commit).await?;
        Ok((branch, commit))
    }

    async fn head_to_publish(&self, session: &Session, git: &Git) -> Result<(String, String)> {
        let (branch, commit) = self.admitted_head(session, git).await?;
        self.gate_admit_history(session, &commit).await?;
        Ok((branch, commit))
    }

    /// Refuses while any process commits or merges the session's files.
    pub(crate) fn require_no_git_work(&self, session: &Session) -> Result<()> {
        if self.git_lock_path(session).exists() { self.lock_for_git(session).map(drop) } else { Ok(()) }
    }

    pub(crate) fn lock_for_git(&self, session: &Session) -> Result<SessionLock> {
        let lock = SessionLock::try_take(&self.git_lock_path(session));
        lock.map_err(|error| ReinsError::io("lock the session", &error))?.ok_or_else(|| {
            ReinsError::new(ErrorCode::Busy, "Reins is committing or merging this session's files")
                .hint("Try again when that is done.")
        })
    }

    /// The sessions of one worktree share it.
    fn git_lock_path(&self, session: &Session) -> PathBuf {
        let id = session.worktree.as_ref().map_or_else(|| session.id.to_string(), worktrees::id_of);
        self.shared.options.home.join(format!("run/sessions/{id}.git.lock"))
    }

    /// Keeps turns from starting: by a hold here, and by the lock if another process runs the session.
    async fn hold_for_git(&self, session: &Session) -> Result<(SessionLock, Option<Hold>)> {
        let lock = self.lock_for_git(session)?;
        let hold = match self.claim(&session.id).await? {
            Some(live) => Some(live.hold().await?),
            None if self.store().session(&session.id).await?.last_status == Some(TurnStatus::Running) => {
                return Err(ReinsError::new(ErrorCode::Busy, "A turn is running in this session")
                    .hint("Wait for it to end, or stop it."));
            }
            None => None,
        };
        if let Some(worktree) = &session.worktree {
            let sessions = self.store().sessions_in(worktree).await?;
            let is_running =
                |other: &&Session| other.id != session.id && other.last_status == Some(TurnStatus::Running);
            if let Some(Session { id, .. }) = sessions.iter().find(is_running) {
                return Err(ReinsError::new(
                    ErrorCode::Busy,
                    format!("Session {id} is running a turn in this worktree"),
                )
                .hint("Wait for it to end, or stop it."));
            }
        }
        self.settle_restores(&session.cwd).await?;
        // The lock is dropped first, so that the queue does not meet it when the hold ends.
        Ok((lock, hold))
    }
}

async fn on<T: Send + 'static>(git: &Git, work: impl FnOnce(&Git) -> Result<T> + Send + 'static) -> Result<T> {
    let git = git.clone();
    blocking(move || work(&git)).await
}

async fn status(git: &Git, session: Option<&Session>) -> Result<Option<GitStatus>> {
    let base = session.and_then(|session| session.worktree.as_ref()?.base.clone());
    let title = session.map(|session| session.title.clone()).unwrap_or_default();
    // A title comes from a prompt, and may be on its way to a public history.
    on(git, move |git| git.status(base.as_deref(), &redact(&title))).await
}

fn base_of(session: &Session) -> Result<String> {
    let worktree = session.worktree.as_ref().ok_or_else(|| {
        ReinsError::new(ErrorCode::Git, "This session has no worktree, so there is nothing to merge")
            .hint("Its changes are in the project already. Commit them with `reins commit ID`.")
    })?;
    worktree.base.clone().ok_or_else(|| {
        ReinsError::new(ErrorCode::Git, "This worktree began from a detached HEAD, so it has no base to merge into")
            .hint(format!("Commit, then merge the branch {} with git yourself.", worktree.branch))
    })
}
