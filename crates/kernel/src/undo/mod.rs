//! Undo and redo, and every other write into a project. `reins_workspace::undo` does the work on files; here it is
//! given what the log knows, and its result is logged.

mod job;
mod saves;
mod turns;

use std::path::{Path, PathBuf};

use reins_protocol::*;
use reins_workspace::undo::{self, Edit, Restorer};
use serde_json::json;
use tokio::runtime::Handle;

pub(crate) use self::saves::SaveWatch;
use crate::{Kernel, SESSION_VARIABLE, blocking};

impl Kernel {
    pub async fn undo_preview(&self, session: SessionId, request: UndoRequest) -> Result<UndoPlan> {
        self.undo_job(&session, request).await?.run(self, None).await
    }

    pub async fn undo_apply(&self, session: SessionId, request: UndoRequest) -> Result<UndoPlan> {
        let call = ("undo_apply", json!({ "session": session, "request": request }));
        self.route(&session, call, |live| {
            let (session, request) = (&session, request.clone());
            async move {
                // First, so that no turn begins between reading the log and adding to it.
                let hold = live.hold().await?;
                self.undo_job(session, request).await?.run(self, Some(hold)).await
            }
        })
        .await
    }

    pub async fn restore_list(&self, cwd: String) -> Result<Vec<Restore>> {
        let (root, snapshots) = (self.folder(&cwd).await?, self.snapshots());
        self.settle_restores(&root).await?;
        let touches = |folder: &str| Path::new(folder).starts_with(&root) || Path::new(&root).starts_with(folder);
        let mut found = Vec::new();
        for (folder, restore) in blocking(move || undo::restores(&snapshots)).await? {
            // A worktree's belong to its project, also once it has been removed.
            let session = match &restore.session {
                Some(id) => self.store().session(id).await.ok(),
                None => None,
            };
            if touches(&folder) || session.is_some_and(|session| touches(session.project())) {
                found.push(restore);
            }
        }
        Ok(found)
    }

    pub async fn restore_copy(&self, cwd: String, id: String, folder: String) -> Result<u32> {
        let (root, snapshots) = (PathBuf::from(self.folder(&cwd).await?), self.snapshots());
        let folder = root.join(self.expand_home(&folder));
        blocking(move || undo::copy_displaced(&snapshots, &root, &id, &folder)).await
    }

    /// Makes all of the edits or none, and gives the id of the restore that holds what they displaced.
    pub(crate) async fn revert_files(&self, cwd: &str, session: Option<SessionId>, edits: Vec<Edit>) -> Result<String> {
        self.with_restorer(cwd, session, move |restorer| restorer.edit(edits)).await
    }

    /// For a new worktree, which has no work of its own to lose.
    pub(crate) async fn bring_back_files(&self, cwd: &str, wanted: SnapshotId) -> Result<()> {
        self.with_restorer(cwd, None, move |restorer| restorer.bring_back(&wanted)).await
    }

    /// Waits for a restore that is under way in a folder, and rolls back one that a crash cut short.
    pub(crate) async fn settle_restores(&self, cwd: &str) -> Result<()> {
        let (snapshots, root) = (self.snapshots(), PathBuf::from(cwd));
        if blocking(move || Ok(Restorer::is_unsettled(&snapshots, &root))).await? {
            self.with_restorer(cwd, None, |_| Ok(())).await?;
        }
        Ok(())
    }

    /// At a start, so that no project stays half restored until Reins next works in it.
    pub(crate) async fn settle_abandoned_restores(&self) {
        // A harness's sandbox may not let the files be put back.
        if self.shared.options.environment.get(SESSION_VARIABLE).is_some() {
            return;
        }
        let snapshots = self.snapshots();
        for root in blocking(move || Ok(undo::abandoned_projects(&snapshots))).await.unwrap_or_default() {
            if let Err(error) = self.settle_restores(&root).await {
                tracing::warn!(%error, "a restore that was cut short could not be rolled back yet");
            }
        }
    }

    /// The work has a thread of its own, so it gets to its end even if whoever asked for it goes away.
    async fn with_restorer<T: Send + 'static>(
        &self,
        cwd: &str,
        session: Option<SessionId>,
        work: impl FnOnce(&Restorer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let root = PathBuf::from(self.kept_folder(cwd).await?);
        let (snapshots, store) = (self.snapshots(), self.store().clone());
        blocking(move || {
            let is_logged = |session: &SessionId, marker: &str| match Handle::current()
                .block_on(store.has_undo_marker(session, marker))
            {
                Err(error) if error.code == ErrorCode::NotFound => Ok(false),
                found => found,
            };
            work(&Restorer::open(&snapshots, &root, session, &is_logged)?)
        })
        .await
    }
}
