//! Commands about projects and their trust.

use std::path::{Path, PathBuf};

use reins_harness::trust::Found;
use reins_protocol::{ErrorCode, FolderListing, Project, ProjectTrust, ReinsError, Result};

use crate::worktrees::trust_note;
use crate::{Kernel, blocking};

const MAX_FOLDERS_LISTED: usize = 5000;

impl Kernel {
    pub async fn project_list(&self) -> Result<Vec<Project>> {
        Ok(self.store().projects().await?.into_iter().map(project).collect())
    }

    pub async fn project_add(&self, path: String) -> Result<Project> {
        let path = self.folder(&path).await?;
        if self.store().use_project(path.clone()).await? {
            self.announce_reload().await;
        }
        Ok(project(path))
    }

    pub async fn project_trust_status(&self, path: String) -> Result<ProjectTrust> {
        let path = self.folder(&path).await?;
        let found = self.scan_for_trust(&path).await?;
        let trusted = found.commands.is_empty() || self.trusts(path, &found).await?;
        Ok(ProjectTrust { trusted, commands: found.commands, fingerprint: found.fingerprint })
    }

    pub async fn project_trust(&self, path: String, fingerprint: String) -> Result<()> {
        if self.project_trust_status(path.clone()).await?.fingerprint != fingerprint {
            return Err(ReinsError::new(ErrorCode::Untrusted, "The project's commands changed after they were shown")
                .hint("Look at them again."));
        }
        let path = self.folder(&path).await?;
        match self.worktree_around(&path).await? {
            Some(_) => self.store().set_note(trust_note(&path), Some(fingerprint)).await.map(drop),
            None => self.store().trust_project(path, fingerprint).await,
        }
    }

    pub(crate) async fn scan_for_trust(&self, path: &str) -> Result<Found> {
        let (folder, home) = (PathBuf::from(path), self.shared.options.environment.home());
        blocking(move || reins_harness::trust::scan(&folder, home.as_deref())).await
    }

    /// A worktree has its project's trust, for as long as it names nothing that the project does not.
    async fn trusts(&self, path: String, found: &Found) -> Result<bool> {
        let Some(worktree) = self.worktree_around(&path).await? else {
            return Ok(self.store().trusted_fingerprint(path).await?.as_ref() == Some(&found.fingerprint));
        };
        if self.store().note::<String>(trust_note(&path)).await?.as_ref() == Some(&found.fingerprint) {
            return Ok(true);
        }
        // A folder above the project, whose hooks hold in it, has the trust of the same folder in the user's checkout.
        let below = Path::new(&path).strip_prefix(&worktree.path).unwrap_or(Path::new(""));
        let same: PathBuf = Path::new(&worktree.repository).iter().chain(below).collect();
        let project = if Path::new(&worktree.project).starts_with(&same) {
            same.to_string_lossy().into_owned()
        } else {
            worktree.project
        };
        let Ok(original) = self.scan_for_trust(&project).await else { return Ok(false) };
        Ok(original.covers(found) && self.store().trusted_fingerprint(project).await? == Some(original.fingerprint))
    }

    pub async fn folder_list(&self, path: Option<String>) -> Result<FolderListing> {
        let path = self.folder(path.as_deref().unwrap_or("~")).await?;
        blocking(move || {
            let entries =
                std::fs::read_dir(&path).map_err(|error| ReinsError::io(format_args!("list {path}"), &error))?;
            let paths = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir());
            let named = paths.filter_map(|path| path.to_str().map(str::to_owned)).map(project);
            let mut folders: Vec<_> =
                named.filter(|folder| !folder.name.starts_with('.')).take(MAX_FOLDERS_LISTED).collect();
            folders.sort_by_cached_key(|folder| folder.name.to_lowercase());
            let parent = Path::new(&path).parent().and_then(Path::to_str).map(str::to_owned);
            Ok(FolderListing { path, parent, folders })
        })
        .await
    }

    pub(crate) async fn require_trust(&self, path: &str) -> Result<()> {
        let trust = self.project_trust_status(path.to_owned()).await?;
        if trust.trusted {
            return Ok(());
        }
        let mut files: Vec<_> = trust.commands.into_iter().map(|command| command.file).collect();
        files.dedup();
        let message = format!("Files in {path} name commands that you have not trusted: {}", files.join(", "));
        Err(ReinsError::new(ErrorCode::Untrusted, message)
            .hint("Read them, then run `reins project trust` in that folder."))
    }

    /// For the folder of a session, which was there once.
    pub(crate) async fn kept_folder(&self, path: &str) -> Result<String> {
        self.folder(path).await.map_err(|error| match error.code {
            ErrorCode::NotFound => ReinsError::new(ErrorCode::FolderGone, format!("The folder {path} is gone"))
                .hint("Put it back, or mount its disk, and try again. The session is kept."),
            _ => error,
        })
    }

    /// The one spelling of an existing folder, so that two ways to write it are one project.
    pub async fn folder(&self, path: &str) -> Result<String> {
        let typed = self.expand_home(path);
        blocking(move || {
            let real = dunce::canonicalize(&typed).ok().filter(|real| real.is_dir()).ok_or_else(|| {
                ReinsError::new(ErrorCode::NotFound, format!("There is no folder {}", typed.display()))
                    .hint("Check the path, or put the folder back if it was moved.")
            })?;
            real.into_os_string().into_string().map_err(|_| {
                ReinsError::invalid(format!("The path {} is not valid Unicode", typed.display()))
                    .hint("Rename the folder.")
            })
        })
        .await
    }
}

fn project(path: String) -> Project {
    let name = Path::new(&path).file_name().map_or_else(|| path.clone(), |name| name.to_string_lossy().into_owned());
    Project { path, name }
}
