//! Commands about comparisons. One is only its sessions, whose logs name it; all else is read from them when asked.

use std::sync::Arc;

use futures::future::join_all;
use reins_protocol::*;
use reins_workspace::worktrees;
use tokio::sync::mpsc;

use crate::worktrees::reported;
use crate::{Feed, Kernel};

const FILES_LISTED: usize = 100;

impl Kernel {
    pub async fn compare_start(&self, request: CompareRequest) -> Result<Feed<WorktreeProgress>> {
        let kernel = self.clone();
        Ok(reported(|watcher| async move { kernel.compare(request, &watcher).await }))
    }

    pub async fn compare_get(&self, id: String) -> Result<Comparison> {
        let sessions = self.entrants_of(&id).await?;
        let id = sessions.first().and_then(|session| session.comparison.clone()).unwrap_or(id);
        let entrants = join_all(sessions.into_iter().map(|session| self.entrant(session))).await;
        Ok(Comparison { id, entrants: entrants.into_iter().collect::<Result<_>>()? })
    }

    /// By the comparison's id, or that of any of its sessions.
    pub async fn entrants_of(&self, id: &str) -> Result<Vec<Session>> {
        let named = self.store().session(&id.into()).await.ok().and_then(|session| session.comparison);
        let mut sessions = self.store().relatives(named.unwrap_or_else(|| id.to_owned())).await?;
        sessions.retain(|session| session.comparison.is_some());
        if sessions.is_empty() {
            return Err(ReinsError::new(ErrorCode::NotFound, format!("There is no comparison {id}"))
                .hint("Give the id of one of its sessions, from `reins session list`."));
        }
        Ok(sessions)
    }

    /// Gives the first entrant. No prompt is sent until every worktree is ready, and if one fails, none is left.
    pub async fn compare(&self, request: CompareRequest, watcher: &mpsc::Sender<WorktreeProgress>) -> Result<Session> {
        let CompareRequest { cwd, entrants, prompt, checks } = request;
        if !(2..=MAX_ENTRANTS).contains(&entrants.len()) {
            return Err(ReinsError::invalid(format!("A comparison takes 2 to 4 harnesses, not {}", entrants.len()))
                .hint("Name one twice to compare two of its runs."));
        }
        let check = |command| Check::Command { command, timeout: DEFAULT_CHECK_SECONDS };
        let checks: Vec<_> = checks.into_iter().map(check).collect();
        reins_tasks::gates::validate(&Gate { checks: checks.clone(), ..Gate::default() })?;
        let mut places = Vec::<Worktree>::new();
        for config in &entrants {
            let planned = self.plan_worktree(&cwd).await?;
            self.check_prompt(config, &prompt).await?;
            self.admit_session(&planned.project, config).await?;
            // The same start for all, even if the project's branch moves meanwhile.
            let Worktree { base, base_commit, .. } = places.first().unwrap_or(&planned).clone();
            places.push(Worktree { base, base_commit, ..planned });
        }
        for (index, worktree) in places.iter().enumerate() {
            if let Err(error) = self.furnish_new(worktree, None, watcher).await {
                for made in &places[..=index] {
                    self.discard_worktree(made).await;
                }
                return Err(error);
            }
        }

        let (comparison, mut sessions) = (uuid::Uuid::new_v4().to_string(), Vec::<Session>::new());
        for (worktree, config) in places.iter().cloned().zip(entrants) {
            let (id, cwd) = (SessionId(uuid::Uuid::new_v4().to_string()), worktrees::cwd_in(&worktree));
            self.store().create_isolated(id.clone(), cwd.to_string_lossy().into_owned(), worktree, config).await?;
            let mut events = vec![Event::Compared { comparison: comparison.clone() }];
            match self.gate_for_entrant(&id, &checks).await {
                Ok(gate) => events.extend(gate.map(|own| Event::GateSet { setting: Some(Box::new(own)) })),
                Err(error) => {
                    for made in &places {
                        self.discard_worktree(made).await;
                    }
                    for made in sessions.into_iter().map(|session| session.id).chain([id]) {
                        self.session_erase(made).await?;
                    }
                    return Err(error);
                }
            }
            let events = Arc::new(events.into_iter().map(|event| (now(), event)).collect());
            let session = self.store().append(&id, events).await?.session;
            let _ = self.shared.services.changes.send(Change::Session { session: Box::new(session.clone()) });
            sessions.push(session);
        }
        // One that is refused now stays without a turn, and does not stop the others.
        let sends = sessions.iter().map(|session| self.session_send(session.id.clone(), prompt.clone()));
        let sent = join_all(sends).await.into_iter().reduce(Result::or);
        sent.transpose()?;
        sessions.into_iter().next().ok_or_else(|| ReinsError::internal("a comparison has no session"))
    }

    /// Where there are checks, they follow each turn, so that there are results to compare.
    async fn gate_for_entrant(&self, id: &SessionId, checks: &[Check]) -> Result<Option<GateSetting>> {
        let gate = self.gate_get(id.clone()).await?.gate;
        // The winner is merged through this gate, so one that is required keeps its own.
        let mut all = if gate.mode == GateMode::Required && !checks.is_empty() {
            self.gate_checks(id).await?
        } else {
            Vec::new()
        };
        all.retain(|own| !checks.contains(own));
        all.extend_from_slice(checks);
        Ok((!checks.is_empty() || !gate.checks.is_empty()).then(|| GateSetting {
            mode: if gate.mode == GateMode::Off { GateMode::Advisory } else { gate.mode },
            checks: (!checks.is_empty()).then_some(all),
            after_turn: Some(true),
            ..GateSetting::default()
        }))
    }

    async fn entrant(&self, session: Session) -> Result<Entrant> {
        let mut turns = self.store().turns(&session.id, 1, TurnNumber::MAX).await?;
        let (mut millis, mut usage) = (0, Usage::default());
        for turn in &turns {
            usage += turn.usage;
            // An interrupted turn is ended by the next launch, so its end says nothing of how long it ran.
            if turn.status != TurnStatus::Interrupted {
                // A clock that was set back can put its end before its start.
                millis += u64::try_from(turn.ended_at.unwrap_or_else(now) - turn.started_at).unwrap_or(0);
            }
        }
        let last = turns.pop();
        let mut entrant = Entrant {
            dropped: self.worktree_around(&session.cwd).await?.is_none(),
            gate: last.as_ref().and_then(|turn| turn.gate.as_ref()).map_or(Verdict::Unverified, |run| run.verdict),
            failure: last.and_then(|turn| turn.failure),
            files: Vec::new(),
            changed: 0,
            added: 0,
            removed: 0,
            problem: None,
            session,
            millis,
            usage,
        };
        entrant.problem = self.weigh_work(&mut entrant).await.err();
        Ok(entrant)
    }

    async fn weigh_work(&self, entrant: &mut Entrant) -> Result<()> {
        let session = &entrant.session;
        // The changes are read from snapshots, which outlast the worktree.
        let (id, cwd) = (session.id.clone(), if entrant.dropped { session.project() } else { &session.cwd });
        let mut review = self.review_open(cwd.to_owned(), Some(id.clone()), ReviewScope::Session).await?;
        while let Some(update) = review.recv().await {
            match update {
                ReviewUpdate::Files { files } => files.into_iter().for_each(|file| count(entrant, file)),
                ReviewUpdate::Failed { error } => return Err(error),
                ReviewUpdate::Begun { .. } | ReviewUpdate::Done => {}
            }
        }
        if !entrant.dropped {
            entrant.gate = self.gate_get(id).await?.verdict;
        }
        Ok(())
    }
}

fn count(entrant: &mut Entrant, ReviewFile { path, added, removed, .. }: ReviewFile) {
    entrant.changed += 1;
    (entrant.added, entrant.removed) = (entrant.added.saturating_add(added), entrant.removed.saturating_add(removed));
    if entrant.files.len() < FILES_LISTED {
        entrant.files.push(EntrantFile { path, added, removed });
    }
}
