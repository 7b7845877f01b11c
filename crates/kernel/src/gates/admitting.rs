//! What merging, pushing and opening a pull request ask of the gate.

use reins_protocol::{ErrorCode, GateMode, ReinsError, Result, RunCause, Session, SessionId};
use reins_tasks::gates;
use reins_workspace::git::Git;

use super::{Resolved, checked_folder, setting_of};
use crate::{Kernel, blocking};

const MOST_NAMED: usize = 10;

impl Kernel {
    /// Fails unless the gate lets the session's files through as they are now. Says whether it is required.
    pub(crate) async fn gate_admit(&self, session: &Session) -> Result<bool> {
        let required = self.required_gates(session).await?;
        self.require_passes(&required).await.map(|()| !required.is_empty())
    }

    /// Fails unless the gate lets this commit through. It must hold the files that passed, and nothing else.
    pub(crate) async fn gate_admit_commit(&self, session: &Session, commit: &str) -> Result<()> {
        let required = self.required_gates(session).await?;
        if required.is_empty() {
            return Ok(());
        }
        let (git, commit) = (self.git(&session.cwd).await?, commit.to_owned());
        let differing = blocking(move || gates::differences_from(&git.at_root()?, &commit)).await?;
        self.require_passes(&required).await?;
        if differing.is_empty() {
            return Ok(());
        }
        let named = differing[..differing.len().min(MOST_NAMED)].join(", ");
        let message = format!("The gate is required, and the commit is not what it passed. These differ: {named}");
        Err(ReinsError::new(ErrorCode::Gate, message).hint("Commit every change, and try again."))
    }

    /// Fails if the commits that would go out with this one hold a secret that its own files no longer do.
    pub(crate) async fn gate_admit_history(&self, session: &Session, commit: &str) -> Result<()> {
        for resolved in self.required_gates(session).await? {
            self.require_clean_history(resolved, commit).await?;
        }
        Ok(())
    }

    async fn require_clean_history(&self, resolved: Resolved, commit: &str) -> Result<()> {
        let (git, commit) = (self.git(checked_folder(&resolved.session)).await?, commit.to_owned());
        let places = blocking(move || {
            let branch = git.branch()?;
            // On the base itself, the session's commits are among the base's.
            let base = resolved.project.base.filter(|base| Some(&base.name) != branch.as_ref());
            let known: Vec<_> = base.map(|base| base.commit).into_iter().chain(["--remotes".to_owned()]).collect();
            let prefix = git.read(["rev-parse", "--show-prefix"]).text()?;
            require_only_within(&git, &commit, &known, &prefix)?;
            gates::buried_secrets(&git.at_root()?, &commit, &known, &resolved.gate.skip, &prefix)
        })
        .await?;
        if places.is_empty() {
            return Ok(());
        }
        let message = format!("The gate is required, and an earlier commit holds a secret: {}", places.join(", "));
        Err(ReinsError::new(ErrorCode::Gate, message).hint(
            "Merge with a squash, or rewrite those commits. If it is no secret, list the file in the gate's `skip`.",
        ))
    }

    /// Verifies a worktree into which its base has just been merged. `before` is the commit that it had until then.
    pub(crate) async fn gate_verify_combined(&self, session: &Session, before: &str) -> Result<()> {
        let required = self.required_gates(session).await?;
        if required.is_empty() {
            return Ok(());
        }
        let (git, before) = (self.git(&session.cwd).await?, before.to_owned());
        let verified = async {
            if blocking(move || gates::changes_dependencies(&git.at_root()?, &before)).await? {
                self.run_setup(session).await?;
            }
            for Resolved { session: Session { id, .. }, .. } in &required {
                self.gate_verify(id.clone(), RunCause::Combined).await?;
                let mut run = self.gate_watch(id.clone()).await?;
                while run.recv().await.is_some() {}
            }
            self.gate_admit(session).await.map(drop)
        };
        verified.await.map_err(|error| ReinsError {
            message: format!("The base had moved, so it was merged into the session's branch first. {}", error.message),
            ..error
        })
    }

    /// The session's, and those given to other sessions of its worktree: they have the same files and branch.
    async fn required_gates(&self, session: &Session) -> Result<Vec<Resolved>> {
        let mut required = Vec::from_iter(self.required_gate(session).await?);
        let Some(worktree) = &session.worktree else { return Ok(required) };
        for other in self.store().sessions_in(worktree).await? {
            let requires = setting_of(&other).is_some_and(|setting| setting.mode == GateMode::Required);
            let is_listed = required.iter().any(|resolved| resolved.session.id == other.id);
            if requires && !is_listed && other.parent.is_none() && other.deleted_at.is_none() {
                required.push(self.resolve_gate(&other.id).await?);
            }
        }
        Ok(required)
    }

    /// A subagent that shares its parent's folder is no way round its parent's gate.
    async fn required_gate(&self, session: &Session) -> Result<Option<Resolved>> {
        let mut id: SessionId = session.id.clone();
        loop {
            let resolved = self.resolve_gate(&id).await?;
            match &resolved.session.parent {
                Some(parent) if self.store().session(parent).await.is_ok_and(|parent| parent.cwd == session.cwd) => {
                    id = parent.clone();
                }
                _ => return Ok(Some(resolved).filter(|resolved| resolved.gate.mode == GateMode::Required)),
            }
        }
    }

    async fn require_passes(&self, required: &[Resolved]) -> Result<()> {
        for resolved in required {
            resolved.require_readable()?;
            gates::refusal(&self.gate_state(resolved).await?, &resolved.session.id).map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

/// With no worktree, a gate has seen only the session's folder, and a push sends whole commits.
fn require_only_within(git: &Git, commit: &str, known: &[String], prefix: &str) -> Result<()> {
    if prefix.is_empty() {
        return Ok(());
    }
    let log = git.at_root()?.read(["log", "-z", "--name-only", "--no-renames", "--format=", commit, "--not"]);
    let paths = log.args(known).arg("--").fields()?;
    let Some(path) = paths.iter().find(|path| !path.is_empty() && !path.starts_with(prefix)) else { return Ok(()) };
    let message = format!("The gate is required, and has checked only {prefix}, but the commits also change {path}");
    Err(ReinsError::new(ErrorCode::Gate, message).hint("Verify and push from a session at the top of the repository."))
}
