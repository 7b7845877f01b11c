//! Memory's commands, and what threads are given of it.

mod tools;

use std::path::{Path, PathBuf};

use reins_library::memory::{Memory, ProjectKey, Proposal};
use reins_protocol::{
    Change, HarnessId, MemoryChange, MemoryDraft, MemoryMode, MemoryOrigin, MemoryOutcome, MemorySettings,
    MemorySource, MemoryStatus, MemoryView, Result, Session, SessionId,
};

use crate::{Kernel, blocking};

impl Kernel {
    pub async fn memory_read(&self, cwd: Option<String>, query: Option<String>) -> Result<MemoryView> {
        self.with_memory(cwd, move |memory, project| Ok(memory.view(project, query.as_deref()))).await
    }

    pub async fn memory_change(&self, cwd: Option<String>, change: MemoryChange) -> Result<MemoryOutcome> {
        let outcome = self.with_memory(cwd, move |memory, project| memory.change(project, change)).await?;
        self.announce(Change::Memory).await;
        Ok(outcome)
    }

    /// The folder whose memory a harness's shell may use: its session's, whichever it has named or gone to.
    pub async fn memory_folder_of(&self, session: &SessionId) -> Option<String> {
        self.store().session(session).await.ok().map(|session| session.cwd)
    }

    /// `reins memory add` inside a session. A shell can put any output in its arguments, so it is never trusted.
    pub async fn memory_propose_from_shell(
        &self,
        session: &SessionId,
        cwd: &str,
        content: MemoryDraft,
    ) -> Result<MemoryOutcome> {
        let source = match self.store().session(session).await {
            Ok(session) => source_of(&session),
            Err(_) => MemorySource { origin: MemoryOrigin::Harness, ..MemorySource::default() },
        };
        self.memory_propose(&self.folder(cwd).await?, Proposal { content, source, untrusted: true }).await
    }

    pub(crate) async fn memory_settings(&self) -> MemorySettings {
        self.settings().await.memory
    }

    pub(crate) async fn memory_propose(&self, cwd: &str, proposal: Proposal) -> Result<MemoryOutcome> {
        let (memory, cwd, settings) = (self.memory(), PathBuf::from(cwd), self.memory_settings().await);
        let outcome = blocking(move || memory.propose(&ProjectKey::of(&cwd), proposal, settings)).await?;
        if matches!(outcome.status, MemoryStatus::Saved | MemoryStatus::Proposed) {
            self.announce(Change::Memory).await;
        }
        Ok(outcome)
    }

    pub(crate) async fn memory_for_thread(&self, _: &SessionId, cwd: &str, _: &HarnessId) -> Option<String> {
        if self.memory_settings().await.mode == MemoryMode::Off {
            return None;
        }
        let (memory, cwd) = (self.memory(), cwd.to_owned());
        blocking(move || Ok(memory.for_thread(&ProjectKey::of(Path::new(&cwd)), true))).await.ok()?
    }

    pub(crate) async fn erase_memory_of(&self, sessions: Vec<SessionId>) {
        let memory = self.memory();
        match blocking(move || memory.erase_sessions(&sessions)).await {
            Ok(true) => self.announce(Change::Memory).await,
            Ok(false) => {}
            Err(error) => tracing::warn!(%error, "memory may still hold what came from an erased session"),
        }
    }

    fn memory(&self) -> Memory {
        Memory::new(&self.shared.options.home)
    }

    async fn with_memory<T: Send + 'static>(
        &self,
        cwd: Option<String>,
        work: impl FnOnce(&Memory, Option<&ProjectKey>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (memory, folder) = (self.memory(), cwd.map(|cwd| self.expand_home(&cwd)));
        blocking(move || work(&memory, folder.map(|folder| memory.project_at(&folder)).transpose()?.as_ref())).await
    }
}

fn source_of(session: &Session) -> MemorySource {
    let (harness, session) = (Some(session.config.harness.clone()), Some(session.id.clone()));
    MemorySource { origin: MemoryOrigin::Harness, harness, session }
}
