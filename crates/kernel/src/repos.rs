//! Commands about the map of the user's repositories.

use std::path::{Path, PathBuf};

use reins_library::repos;
use reins_protocol::{HarnessId, RepoChange, RepoMap, Result, SessionId};

use crate::{Kernel, blocking};

impl Kernel {
    pub async fn repos_read(&self, verify: bool) -> Result<RepoMap> {
        let home = self.shared.options.home.clone();
        blocking(move || Ok(repos::read(&home, verify))).await
    }

    pub async fn repos_change(&self, change: RepoChange) -> Result<RepoMap> {
        let home = self.shared.options.home.clone();
        let projects = self.project_list().await?.into_iter().map(|project| PathBuf::from(project.path));
        // Such as the demo's sample.
        let projects: Vec<_> = projects.filter(|project| !project.starts_with(&home)).collect();
        blocking(move || repos::change(&home, change, &projects)).await
    }

    /// What a new thread in this folder is told.
    pub async fn repos_neighbours(&self, cwd: &str) -> Result<Option<String>> {
        Ok(self.neighbours_of(self.folder(cwd).await?).await)
    }

    pub(crate) async fn neighbours_for_thread(&self, _: &SessionId, cwd: &str, _: &HarnessId) -> Option<String> {
        self.neighbours_of(cwd.to_owned()).await
    }

    async fn neighbours_of(&self, cwd: String) -> Option<String> {
        let home = self.shared.options.home.clone();
        blocking(move || Ok(repos::for_thread(&home, Path::new(&cwd)))).await.ok()?
    }
}
