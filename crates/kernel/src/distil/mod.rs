//! Distils the log, and what hooks recorded outside Reins, into proposals for memory.

mod background;
mod outside;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use reins_library::distil::{self, Lesson, Progress, Record, Records, Step, model};
use reins_library::memory::{Memory, ProjectKey, Proposal};
use reins_protocol::*;

pub use self::background::{DistilHook, Distilling};
pub use self::outside::answer_hook;
use crate::{Kernel, blocking};

/// A round stops once it has made this many, so that a long history does not flood the inbox.
const NEW_AT_ONCE: u32 = 20;
const QUESTIONS_AT_ONCE: u32 = 3;
const MODEL_PATIENCE: Duration = Duration::from_secs(60);
const SESSIONS_AT_ONCE: u32 = 200;

impl Kernel {
    pub async fn memory_compact(&self, cwd: Option<String>) -> Result<Distilled> {
        let settings = self.memory_settings().await;
        if settings.mode == MemoryMode::Off {
            return Err(ReinsError::invalid("Memory is off, so nothing is distilled")
                .hint("Switch it on with `reins memory mode ask`, or in Settings → Memory."));
        }
        let project = match cwd {
            Some(cwd) => Some(key_of(self.folder(&cwd).await?).await?),
            None => None,
        };
        let mut round = Distilled::default();
        self.distil_records(project.as_ref(), true, &mut round).await?;
        let mut questions = 0;
        for session in self.sessions_to_distil(project.as_ref()).await? {
            let last = session.turns.saturating_sub((session.last_status == Some(TurnStatus::Running)).into());
            self.distil_turns(&session, (1..=last).rev(), &mut round).await?;
            let wants_model = settings.distil_with_model && round.model_problem.is_none() && !round.more;
            if wants_model && is_due(&session, &self.progress_of(&session.id).await?, last) {
                round.more = questions == QUESTIONS_AT_ONCE;
                if !round.more {
                    questions += 1;
                    self.distil_with_model(&session, last, true, &mut round).await?;
                }
            }
            if round.more {
                break;
            }
        }
        Ok(round)
    }

    pub async fn memory_waiting(&self) -> Result<u32> {
        if self.memory_settings().await.mode == MemoryMode::Off {
            return Ok(0);
        }
        self.distil_finished_records().await;
        let memory = Memory::new(&self.shared.options.home);
        blocking(move || Ok(memory.waiting() as u32)).await
    }

    async fn sessions_to_distil(&self, project: Option<&ProjectKey>) -> Result<Vec<Session>> {
        let (mut sessions, mut keys) = (Vec::new(), HashMap::new());
        for shelf in [Shelf::Current, Shelf::Archived] {
            let mut before = None;
            loop {
                let page = self.store().sessions(shelf, None, before, SESSIONS_AT_ONCE).await?;
                before = page.last().map(|session| session.id.clone());
                for session in page.into_iter().filter(is_the_users) {
                    let folder = folder_of(&session);
                    if project.is_some() && !keys.contains_key(folder) {
                        keys.insert(folder.to_owned(), key_of(folder.to_owned()).await?);
                    }
                    if project.is_none_or(|project| keys.get(folder) == Some(project)) {
                        sessions.push(session);
                    }
                }
                if before.is_none() {
                    break;
                }
            }
        }
        Ok(sessions)
    }

    /// By the local rules, leaving out the turns that have been read.
    async fn distil_turns(
        &self,
        session: &Session,
        turns: impl Iterator<Item = TurnNumber>,
        round: &mut Distilled,
    ) -> Result<()> {
        let _alone = self.shared.distilling.alone.lock().await;
        let before = self.progress_of(&session.id).await?;
        let mut progress = before.clone();
        for turn in turns {
            if before.has_read(turn) || session.inherited(turn) {
                continue;
            }
            if is_full(round) {
                break;
            }
            if let Some((harness, steps)) = self.steps_of(&session.id, turn).await? {
                let (harness, id) = (Some(harness), Some(session.id.clone()));
                let source = MemorySource { origin: MemoryOrigin::Log, harness, session: id };
                self.propose_all(folder_of(session), distil::lessons(&steps), source, round).await?;
                round.turns += 1;
            }
            progress.mark_read(turn);
        }
        if progress != before { self.keep_progress(&session.id, progress).await } else { Ok(()) }
    }

    /// A failure is the round's `model_problem`. Unless it `may_retry`, those turns are then not shown again.
    async fn distil_with_model(
        &self,
        session: &Session,
        last: TurnNumber,
        may_retry: bool,
        round: &mut Distilled,
    ) -> Result<()> {
        // Claimed first, so that a turn that ends meanwhile does not ask about the same ones.
        let (before, mut steps) = (self.set_shown(&session.id, last).await?, Vec::new());
        for turn in
            (before.max(last.saturating_sub(model::MAX_TURNS)) + 1..=last).filter(|turn| !session.inherited(*turn))
        {
            steps.extend(self.steps_of(&session.id, turn).await?.into_iter().flat_map(|(_, steps)| steps));
        }
        let Some(question) = blocking(move || Ok(model::question(&steps))).await? else { return Ok(()) };
        match self.ask_small_model(&question).await {
            // It may have been deleted while the model thought.
            Ok(_) if self.store().session(&session.id).await?.deleted_at.is_some() => {}
            Ok(lessons) => {
                let (harness, id) = (Some(session.config.harness.clone()), Some(session.id.clone()));
                let source = MemorySource { origin: MemoryOrigin::Model, harness, session: id };
                self.propose_all(folder_of(session), lessons, source, round).await?;
            }
            Err(problem) => {
                round.model_problem = Some(problem);
                if may_retry {
                    self.set_shown(&session.id, before).await?;
                }
            }
        }
        Ok(())
    }

    async fn ask_small_model(&self, question: &str) -> Result<Vec<Lesson>, String> {
        let providers = self.providers_of(&self.settings().await).await;
        let asking =
            async { reins_agent::model::ask_once(&*providers.small(None).await?, model::INSTRUCTIONS, question).await };
        let answer =
            tokio::time::timeout(MODEL_PATIENCE, asking).await.map_err(|_| "It did not answer within a minute")?;
        let answer = answer.map_err(|failure| reins_redact::redact(&failure.message).into_owned())?;
        Ok(model::lessons(&answer).ok_or("Its answer was not the list that was asked for")?)
    }

    async fn distil_finished_records(&self) {
        if let Err(error) = self.distil_records(None, false, &mut Distilled::default()).await {
            tracing::warn!(%error, "what hooks recorded was not distilled");
        }
    }

    async fn distil_records(&self, project: Option<&ProjectKey>, at_once: bool, round: &mut Distilled) -> Result<()> {
        let _alone = self.shared.distilling.alone.lock().await;
        let records = Records::new(&self.shared.options.home);
        for path in blocking(move || Ok(records.paths())).await? {
            let Some(record) = blocking(move || Ok(Record::read(path, at_once))).await? else { continue };
            if project.is_some() && project != Some(&key_of(record.cwd.clone()).await?) {
                continue;
            }
            if is_full(round) {
                break;
            }
            let source =
                MemorySource { origin: MemoryOrigin::Hook, harness: Some(record.harness.clone()), session: None };
            self.propose_all(&record.cwd, distil::lessons(&record.steps), source, round).await?;
            round.turns += record.steps.iter().filter(|step| matches!(step, Step::Said(_))).count() as u32;
            blocking(move || {
                record.discard();
                Ok(())
            })
            .await?;
        }
        Ok(())
    }

    async fn propose_all(
        &self,
        cwd: &str,
        lessons: Vec<Lesson>,
        source: MemorySource,
        round: &mut Distilled,
    ) -> Result<()> {
        for Lesson { content, untrusted } in lessons {
            match self.memory_propose(cwd, Proposal { content, source: source.clone(), untrusted }).await {
                Ok(MemoryOutcome { status: MemoryStatus::Proposed, .. }) => round.proposed += 1,
                Ok(MemoryOutcome { status: MemoryStatus::Saved, .. }) => round.saved += 1,
                // A secret, or no room.
                Ok(_) | Err(ReinsError { code: ErrorCode::Invalid, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn steps_of(&self, session: &SessionId, turn: TurnNumber) -> Result<Option<(HarnessId, Vec<Step>)>> {
        let Some(doings) = self.store().doings(session, turn).await? else { return Ok(None) };
        let mut steps = distil::steps_of(doings.items);
        steps.retain(|step| !matches!(step, Step::Said(said) if reins_tasks::gates::is_feedback(&said.text)));
        Ok(Some((doings.harness, steps)))
    }

    /// Returns the last turn that the model had been shown before.
    async fn set_shown(&self, session: &SessionId, last: TurnNumber) -> Result<TurnNumber> {
        let _alone = self.shared.distilling.alone.lock().await;
        let mut progress = self.progress_of(session).await?;
        let before = std::mem::replace(&mut progress.by_model, last);
        self.keep_progress(session, progress).await?;
        Ok(before)
    }

    async fn progress_of(&self, session: &SessionId) -> Result<Progress> {
        Ok(self.store().note(format!("distilled/{session}")).await?.unwrap_or_default())
    }

    async fn keep_progress(&self, session: &SessionId, progress: Progress) -> Result<()> {
        self.store().set_note(format!("distilled/{session}"), Some(progress)).await.map(drop)
    }
}

/// A child's prompts are its parent's, and the demo's are ours.
fn is_the_users(session: &Session) -> bool {
    session.parent.is_none() && session.config.model.as_deref() != Some(reins_agent::demo::MODEL)
}

/// Not its worktree, which may be gone.
fn folder_of(session: &Session) -> &str {
    session.worktree.as_ref().map_or(&session.cwd, |worktree| &worktree.project)
}

fn is_due(session: &Session, progress: &Progress, last: TurnNumber) -> bool {
    let inherited = session.origin.as_ref().map_or(0, |origin| origin.turn);
    last.saturating_sub(progress.by_model.max(inherited)) >= model::EVERY_TURNS
}

/// Called with something left to read, so it also notes that there is more.
fn is_full(round: &mut Distilled) -> bool {
    round.more |= round.proposed + round.saved >= NEW_AT_ONCE;
    round.more
}

async fn key_of(folder: String) -> Result<ProjectKey> {
    blocking(move || Ok(ProjectKey::of(Path::new(&folder)))).await
}
