//! Commands about a session's gate. Its checks run in `running`, and `admitting` is what merging and pushing ask.

mod admitting;
mod hook;
mod lending;
mod running;
mod sharing;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use reins_protocol::*;
use reins_tasks::gates::{self, ProjectGate};
use reins_tasks::review::BaseChoice;
use reins_workspace::git::Git;
use reins_workspace::project_file;
use serde_json::json;

pub(crate) use self::hook::GateHook;
pub(crate) use self::running::Runs;
pub(crate) use self::sharing::relay_run;
use crate::{Kernel, blocking};

/// A session's gate, and where it came from.
struct Resolved {
    session: Session,
    gate: Gate,
    project: ProjectGate,
    /// In the project's own folder. None if git is not installed.
    git: Option<Git>,
}

impl Resolved {
    fn takes_the_projects_checks(&self) -> bool {
        setting_of(&self.session).is_none_or(|setting| setting.checks.is_none())
    }

    /// Why it cannot be known which checks must pass.
    fn problem(&self) -> Option<&ReinsError> {
        self.project.gate.as_ref().err().filter(|_| self.takes_the_projects_checks())
    }

    fn require_readable(&self) -> Result<()> {
        let Some(problem) = self.problem() else { return Ok(()) };
        let message = format!("The gate is shut, since the project's cannot be read. {}", problem.message);
        Err(ReinsError { code: ErrorCode::Gate, message, hint: problem.hint.clone() })
    }
}

impl Kernel {
    pub async fn gate_get(&self, session: SessionId) -> Result<GateState> {
        let resolved = self.resolve_gate(&session).await?;
        let mut state = self.gate_state(&resolved).await?;
        if resolved.gate.review.is_some() {
            match self.review_base(&resolved.session).await? {
                BaseChoice::None => {}
                BaseChoice::Branch(base) => state.review_base = Some(base),
                BaseChoice::Unclear(branches) => state.base_choices = branches,
            }
        }
        if resolved.gate.plan.is_some() {
            state.plan_review = self.latest_plan_review(&session).await?;
        }
        let folder = PathBuf::from(resolved.session.cwd);
        state.suggestions = blocking(move || Ok(gates::suggestions(&folder))).await?;
        Ok(state)
    }

    pub async fn gate_set(&self, session: SessionId, setting: Option<GateSetting>) -> Result<()> {
        gates::validate(&gates::in_force(Gate::default(), setting.as_ref()))?;
        let call = ("gate_set", json!({ "session": session, "setting": setting }));
        self.route(&session, call, |live| {
            let setting = setting.clone().map(Box::new);
            async move { live.record(vec![Event::GateSet { setting }]).await }
        })
        .await
    }

    pub async fn gate_save_default(&self, session: SessionId) -> Result<()> {
        let resolved = self.resolve_gate(&session).await?;
        self.require_gate_fit_to_run(&resolved).await?;
        let project = resolved.session.project().to_owned();
        let was_trusted = self.project_trust_status(project.clone()).await?.trusted;
        if was_trusted {
            self.vouched_commands(&resolved).await?;
        }
        let (folder, gate) = (PathBuf::from(&project), resolved.gate);
        blocking(move || gates::save_default(&folder, &gate)).await?;
        // The only commands that are new to the project are the user's own.
        if was_trusted {
            let fingerprint = self.project_trust_status(project.clone()).await?.fingerprint;
            self.project_trust(project, fingerprint).await?;
        }
        Ok(())
    }

    /// Whether the gate runs after each of the session's turns.
    pub async fn gate_follows_turns(&self, session: &SessionId) -> Result<bool> {
        if !may_follow_turns(&self.store().session(session).await?) {
            return Ok(false);
        }
        Ok(follows_turns(&self.resolve_gate(session).await?.gate))
    }

    /// The session's plan gate. It fails if the project may have one that cannot be read.
    pub(crate) async fn plan_check(&self, id: &SessionId) -> Result<Option<ReviewCheck>> {
        let Resolved { session, gate, project, .. } = self.resolve_gate(id).await?;
        match project.gate {
            Err(problem) if project.names_plan_gate && setting_of(&session).is_none_or(|own| own.plan.is_none()) => {
                let message = format!("The plan gate is shut, since the project's cannot be read. {}", problem.message);
                Err(ReinsError { code: ErrorCode::Gate, message, hint: problem.hint })
            }
            _ => Ok(gate.plan),
        }
    }

    async fn resolve_gate(&self, id: &SessionId) -> Result<Resolved> {
        let session = self.with_inherited_gate(self.store().session(id).await?).await;
        let git = Git::new(&self.environment().await, session.project()).ok();
        blocking(move || {
            let project = ProjectGate::read(&session, git.as_ref());
            // One that cannot be read may have been required.
            let default = project.gate.clone().unwrap_or(Gate { mode: GateMode::Required, ..Gate::default() });
            Ok(Resolved { gate: gates::in_force(default, setting_of(&session)), session, project, git })
        })
        .await
    }

    async fn gate_state(&self, resolved: &Resolved) -> Result<GateState> {
        let Resolved { session, gate, project, .. } = resolved;
        let run = self.latest_gate_run(&session.id).await?;
        let (verdict, changed) = match run.clone() {
            None => (Verdict::Unverified, Vec::new()),
            Some(run) => {
                let unfinished = self.unfinished_turn(&session.id).await?.is_some();
                let (gate, snapshots, folder) = (gate.clone(), self.snapshots(), checked_folder(session));
                blocking(move || gates::judge(&run, &gate, unfinished, &snapshots, &folder)).await?
            }
        };
        Ok(GateState {
            gate: gate.clone(),
            setting: setting_of(session).cloned(),
            base: project.base.as_ref().map(|base| base.name.clone()),
            uncommitted: project.gate.as_ref().ok() != project.in_folder.as_ref(),
            problem: resolved.problem().cloned(),
            verdict,
            run,
            changed,
            suggestions: Vec::new(),
            review_base: None,
            base_choices: Vec::new(),
            plan_review: None,
        })
    }

    /// The latest turn whose work still stands, if it did not complete.
    async fn unfinished_turn(&self, id: &SessionId) -> Result<Option<(TurnNumber, TurnStatus)>> {
        let turns = self.recent_turns(id).await?;
        let latest = turns.iter().rfind(|turn| !turn.undone.files);
        Ok(latest.filter(|turn| turn.status != TurnStatus::Completed).map(|turn| (turn.number, turn.status)))
    }

    async fn recent_turns(&self, id: &SessionId) -> Result<Vec<Turn>> {
        const RECENT: u32 = 100;
        let last = self.store().session(id).await?.turns;
        self.store().turns(id, last.saturating_sub(RECENT).max(1), TurnNumber::MAX).await
    }

    /// A session's own commands were typed by the user. The project's need trust.
    async fn require_gate_fit_to_run(&self, resolved: &Resolved) -> Result<()> {
        resolved.require_readable()?;
        if !resolved.takes_the_projects_checks() || resolved.gate.checks.is_empty() {
            return Ok(());
        }
        self.require_trust(&resolved.project.folder).await?;
        let vouched = self.vouched_commands(resolved).await?;
        let Some(command) = gates::commands_of(&resolved.gate).find(|command| !vouched.contains(*command)) else {
            return Ok(());
        };
        let base = resolved.project.base.as_ref().map_or("the base branch", |base| &base.name);
        let message = format!(
            "The gate on {base} runs `{}`, which you have not trusted: the project's own {} lacks it",
            reins_redact::redact(command),
            project_file::PATH
        );
        Err(ReinsError::new(ErrorCode::Untrusted, message)
            .hint("Make that file as the branch has it and trust the project, or give the session its own checks."))
    }

    /// Trust is given to the project's folder, which must be trusted now. The base branch may lag behind it, so those of
    /// the branch's commands that the folder once had are remembered.
    async fn vouched_commands(&self, Resolved { session, project, .. }: &Resolved) -> Result<BTreeSet<String>> {
        let key = format!("gate/{}", session.project());
        let mut vouched: BTreeSet<String> = self.store().note(key.clone()).await?.unwrap_or_default();
        vouched.extend(project.in_folder.iter().flat_map(gates::commands_of).cloned());
        vouched.retain(|command| project.gate.iter().flat_map(gates::commands_of).any(|named| named == command));
        self.store().set_note(key, Some(vouched.clone()).filter(|vouched| !vouched.is_empty())).await?;
        Ok(vouched)
    }
}

fn setting_of(session: &Session) -> Option<&GateSetting> {
    session.gate.as_ref()?.setting.as_ref()
}

/// All of a worktree is merged, even where the project is one folder of it.
pub(crate) fn checked_folder(session: &Session) -> PathBuf {
    session.worktree.as_ref().map_or(&session.cwd, |worktree| &worktree.path).into()
}

fn follows_turns(gate: &Gate) -> bool {
    gate.after_turn && gate.mode != GateMode::Off
}

/// It spares the turns of a project with no gate from asking git.
pub(crate) fn may_have_gate(session: &Session) -> bool {
    session.gate.is_some() || has_file_around(session.project()) || has_file_around(&session.cwd)
}

fn has_file_around(project: &str) -> bool {
    project_file::folders_around(Path::new(project)).any(|folder| folder.join(project_file::PATH).exists())
}

/// A subagent's work is judged with its parent's.
fn may_follow_turns(session: &Session) -> bool {
    // A failure would go back to the reviewer as an order to edit.
    let is_review = session
        .held_by()
        .is_some_and(|held| held.mode == reins_protocol::HandoffMode::Review && held.turn == session.turns);
    session.parent.is_none() && !is_review && may_have_gate(session)
}
