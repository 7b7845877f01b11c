//! Commands that change sessions: checked here, then carried out by whichever process runs the session.

use std::path::Path;
use std::sync::Arc;

use reins_harness::catalog::Harness;
use reins_protocol::*;
use reins_session::{Screen, ThreadPlan};
use serde_json::json;

use crate::{Kernel, SESSION_VARIABLE};

const MAX_PROMPT_BYTES: u64 = 4 << 20;
const MAX_PROMPT_IMAGES: usize = 20;

impl Kernel {
    pub async fn session_create(&self, cwd: String, config: SessionConfig) -> Result<Session> {
        let cwd = self.folder(&cwd).await?;
        self.admit_session(&cwd, &config).await?;
        let worktree = self.worktree_around(&cwd).await?;
        if worktree.is_none() {
            self.project_add(cwd.clone()).await?;
        }
        let (id, spare) = self.shared.upcoming.take(&cwd, &config).await;
        let session = match worktree {
            Some(worktree) => self.store().create_isolated(id, cwd, worktree, config).await?,
            None => self.store().create_session(id, cwd, config).await?,
        };
        let _ = self.shared.services.changes.send(Change::Session { session: Box::new(session.clone()) });
        if let Some(spare) = spare
            && let Ok(Some(live)) = self.claim(&session.id).await
        {
            live.adopt(spare).await;
        }
        Ok(session)
    }

    /// So that a first prompt that cannot run leaves no empty session behind.
    pub async fn admit_session(&self, cwd: &str, config: &SessionConfig) -> Result<()> {
        let harness = self.harness_for(config).await?;
        self.require_provider(&harness, config.model.as_deref()).await?;
        self.launch(&harness, config.account.as_deref(), Path::new(cwd)).await?;
        self.require_trust(cwd).await
    }

    pub async fn session_configure(&self, session: SessionId, config: SessionConfig) -> Result<()> {
        self.harness_for(&config).await?;
        self.admit_reconfiguring(&session, &config).await?;
        self.require_within_parent(&session, &config).await?;
        let call = ("session_configure", json!({ "session": session, "config": config }));
        self.route(&session, call, |live| {
            let config = config.clone();
            async move { live.configure(config).await }
        })
        .await?;
        self.lower_children(&session).await
    }

    pub async fn session_send(&self, session: SessionId, prompt: Prompt) -> Result<TurnNumber> {
        self.admit(&session, &prompt).await?;
        let call = ("session_send", json!({ "session": session, "prompt": prompt }));
        self.route(&session, call, |live| {
            let prompt = prompt.clone();
            async move { live.send(prompt).await }
        })
        .await
    }

    pub async fn queue_change(&self, session: SessionId, change: QueueChange) -> Result<()> {
        if let QueueChange::Add { prompt } | QueueChange::EndEdit { prompt: Some(prompt), .. } = &change {
            self.admit(&session, prompt).await?;
        }
        let call = ("queue_change", json!({ "session": session, "change": change }));
        self.route(&session, call, |live| {
            let change = change.clone();
            async move { live.change_queue(change).await }
        })
        .await
    }

    /// [`Self::queue_change`] for a process that is about to end, and so must start no turn itself. Only one that
    /// is running a turn is known to stay until the queue has drained.
    pub async fn queue_change_elsewhere(&self, session: SessionId, change: QueueChange) -> Result<()> {
        let at_rest = || {
            ReinsError::new(ErrorCode::TooLate, "No turn is running in this session, so nothing would send its queue")
                .hint(format!("Send what waits with `reins queue send {session}`, or a new prompt with `reins run --session {session}`."))
        };
        if self.store().session(&session).await?.last_status != Some(TurnStatus::Running) {
            return Err(at_rest());
        }
        let args = json!({ "session": session, "change": change });
        let sent = self.shared.peers.call_owner(&session, "queue_change", &args).await;
        sent.map_err(|error| if error.code == ErrorCode::Disconnected { at_rest() } else { error })
    }

    pub async fn session_rename(&self, session: SessionId, title: String) -> Result<()> {
        let title = title_of(&title);
        if title.is_empty() {
            return Err(ReinsError::invalid("The title is empty").hint("Give the session a few words."));
        }
        let call = ("session_rename", json!({ "session": session, "title": title }));
        self.route(&session, call, |live| {
            let title = title.clone();
            async move { live.rename(title).await }
        })
        .await
    }

    pub async fn session_mark(&self, session: SessionId, mark: Mark, on: bool) -> Result<()> {
        self.mark_one(&session, mark, on).await?;
        // For a command that was forwarded, the process that forwarded it sees to the children.
        if mark == Mark::Deleted && !self.local_only {
            self.mark_children_deleted(session, on).await?;
        }
        Ok(())
    }

    pub(crate) async fn mark_one(&self, session: &SessionId, mark: Mark, on: bool) -> Result<()> {
        let call = ("session_mark", json!({ "session": session, "mark": mark, "on": on }));
        self.route(session, call, |live| async move {
            if mark == Mark::Deleted && on {
                self.end_team(session).await;
            }
            live.mark(mark, on).await
        })
        .await
    }

    pub async fn session_steer(&self, session: SessionId, prompt: Prompt) -> Result<()> {
        let harness = self.harness(&self.store().session(&session).await?.config.harness).await?;
        if !harness.capabilities.steer {
            return Err(unsupported(&harness, "be steered").hint("Wait for the turn to end, or stop it."));
        }
        check_prompt(&harness, &prompt)?;
        self.check_naming(&prompt).await?;
        let call = ("session_steer", json!({ "session": session, "prompt": prompt }));
        self.route(&session, call, |live| {
            let prompt = prompt.clone();
            async move { live.steer(prompt).await }
        })
        .await
    }

    pub async fn session_stop(&self, session: SessionId) -> Result<()> {
        let call = ("session_stop", json!({ "session": session }));
        self.route(&session, call, |live| self.stop_with_team(&session, live)).await
    }

    pub async fn session_answer(&self, session: SessionId, request: RequestId, answer: Answer) -> Result<()> {
        if self.awaits_plan_review(&session, request, &answer).await? {
            return self.gate_review(session, ReviewAction::ApprovePlan { request }).await;
        }
        self.save_rules(&session, request, &answer).await?;
        let call = ("session_answer", json!({ "session": session, "request": request, "answer": answer }));
        self.route(&session, call, |live| {
            let answer = answer.clone();
            async move { live.answer(request, answer).await }
        })
        .await
    }

    /// How to start a session's harness, if it may be started now.
    pub(crate) async fn plan_turn(self, session: Session) -> Result<ThreadPlan> {
        self.require_worktree(&session).await?;
        self.kept_folder(&session.cwd).await?;
        let lowered = self.lowered(&session).await?;
        let plan = self.plan_thread(&session.id, &session.cwd, lowered.as_ref().unwrap_or(&session.config)).await?;
        self.require_no_git_work(&session)?;
        let screen = self.hooks_of(&session).await?.map(|hooks| hooks as Arc<dyn Screen>);
        Ok(ThreadPlan { lowered, screen, aside: self.ledger_aside(&session).await, ..plan })
    }

    /// The same, for a session that need not exist yet.
    pub(crate) async fn plan_thread(&self, id: &SessionId, cwd: &str, config: &SessionConfig) -> Result<ThreadPlan> {
        let harness = self.harness_for(config).await?;
        self.require_provider(&harness, config.model.as_deref()).await?;
        self.require_trust(cwd).await?;
        let (account, starts_servers) = (config.account.as_deref(), harness.is_own());
        let servers = self.mcp_for_thread(&harness, account, cwd).await;
        let mut plan = self.thread_plan(harness, account, Path::new(cwd)).await?;
        plan.launch.env = plan.launch.env.with(SESSION_VARIABLE, id.as_str());
        let starter = match servers.is_empty() || starts_servers {
            true => None,
            false => Some(self.starter(id, servers.clone(), &plan.launch).await),
        };
        let (bridge, instructions) = tokio::join!(
            self.bridge_plan(id, cwd, &plan.capabilities),
            self.instructions_for_thread(id, cwd, &config.harness)
        );
        (plan.bridge, plan.instructions) = (Some(bridge.with_servers(servers, starter)), Some(instructions));
        Ok(plan)
    }

    async fn admit(&self, session: &SessionId, prompt: &Prompt) -> Result<()> {
        // The login shell may take seconds, and the actor must not be the one to wait for it.
        self.environment().await;
        let session = self.store().session(session).await?;
        if session.parent.is_some() && !prompt.harnesses().is_empty() {
            return Err(ReinsError::new(ErrorCode::Unsupported, "A child session cannot hand work to a harness")
                .hint("Name the harness in its lead's session."));
        }
        self.check_prompt(&session.config, prompt).await
    }

    /// Whether a session with this configuration would take this prompt.
    pub async fn check_prompt(&self, config: &SessionConfig, prompt: &Prompt) -> Result<()> {
        check_prompt(&self.harness_for(config).await?, prompt)?;
        self.check_naming(prompt).await?;
        reins_session::references::check(self.store(), prompt).await
    }

    /// The harness that a configuration names, if it can do what that asks.
    pub(crate) async fn harness_for(&self, config: &SessionConfig) -> Result<Harness> {
        let harness = self.harness(&config.harness).await?;
        if !harness.capabilities.access.contains(&config.access) {
            return Err(cannot_enforce(&harness, config.access));
        }
        if let Some(name) = &config.account {
            self.account(&harness, name).await?;
        }
        if config.plan && !harness.capabilities.plan_mode {
            return Err(unsupported(&harness, "enforce plan mode").hint("Switch plan mode off."));
        }
        Ok(harness)
    }
}

fn check_prompt(harness: &Harness, prompt: &Prompt) -> Result<()> {
    if prompt.text.trim().is_empty() && prompt.images.is_empty() && prompt.pastes.is_empty() {
        return Err(ReinsError::invalid("The prompt is empty").hint("Say what the harness should do."));
    }
    check_prompt_size(
        prompt.pastes.iter().fold(prompt.text.len() as u64, |all, paste| all.saturating_add(paste.blob.bytes)),
    )?;
    if prompt.images.len() > MAX_PROMPT_IMAGES {
        return Err(ReinsError::invalid("A prompt can hold at most 20 images").hint("Send the rest with the next one."));
    }
    if !prompt.images.is_empty() && !harness.capabilities.images {
        return Err(unsupported(harness, "pass images to its model")
            .hint("Send the prompt without them, or use another harness."));
    }
    Ok(())
}

pub fn check_prompt_size(bytes: u64) -> Result<()> {
    if bytes > MAX_PROMPT_BYTES {
        return Err(ReinsError::invalid("The prompt is over 4 MB").hint("Save the text in a file, and name the file."));
    }
    Ok(())
}

fn cannot_enforce(Harness { name, capabilities, .. }: &Harness, access: Access) -> ReinsError {
    let levels: Vec<_> = capabilities.access.iter().map(|level| level.name()).collect();
    let (why, hint) = match capabilities.hazard {
        Some(hazard) => (
            format!("it {}", hazard.describe()),
            "If you accept that, choose full access (`--access full`). Otherwise use another harness.".to_owned(),
        ),
        None => (
            "Reins cannot be sure that it asks before it writes".into(),
            format!("Choose one of {}.", levels.join(", ")),
        ),
    };
    ReinsError::new(
        ErrorCode::AccessUnsupported,
        format!("{name} cannot enforce {} access, since {why}", access.name()),
    )
    .hint(hint)
}

fn unsupported(harness: &Harness, what: &str) -> ReinsError {
    ReinsError::new(ErrorCode::Unsupported, format!("{} cannot {what}", harness.name))
}
