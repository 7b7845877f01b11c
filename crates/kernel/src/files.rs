//! Commands about a project's files.

use std::path::{Path, PathBuf};

use reins_process::Launch;
use reins_protocol::{FileMatches, FileView, FolderEntries, ReinsError, Result};
use reins_workspace::{EditorCommand, editor_command};

use crate::{Kernel, blocking};

impl Kernel {
    pub async fn files_find(&self, cwd: String, query: String, limit: u32) -> Result<FileMatches> {
        let (root, kernel) = (self.folder(&cwd).await?, self.clone());
        blocking(move || Ok(kernel.shared.finder.find(Path::new(&root), &query, limit as usize))).await
    }

    pub async fn files_list(&self, cwd: String, path: String) -> Result<FolderEntries> {
        let folder = Path::new(&self.folder(&cwd).await?).join(path);
        blocking(move || reins_workspace::list(&folder)).await
    }

    pub async fn files_read(&self, cwd: String, path: String, outside: bool) -> Result<FileView> {
        let (root, path) = (self.folder(&cwd).await?, self.expand_home(&path));
        blocking(move || reins_workspace::read(Path::new(&root), &path, outside)).await
    }

    /// How to open a file in the user's editor. The host starts it, unsupervised.
    pub async fn editor_launch(&self, cwd: &str, path: &str, line: Option<u32>) -> Result<Launch> {
        let cwd = PathBuf::from(self.folder(cwd).await?);
        let (file, env) = (cwd.join(self.expand_home(path)), self.environment().await);
        let setting = self.settings().await.editor.unwrap_or_default();
        let supervisor = self.shared.options.helper.clone();
        blocking(move || {
            let file = dunce::canonicalize(&file)
                .map_err(|error| ReinsError::io(format_args!("open {}", file.display()), &error))?;
            let EditorCommand { program, args } = editor_command(&setting, &env, &file, line)?;
            Ok(Launch { program, args, cwd, env, supervisor })
        })
        .await
    }

    pub(crate) fn expand_home(&self, path: &str) -> PathBuf {
        match (Path::new(path).strip_prefix("~"), self.shared.options.environment.home()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(path),
        }
    }
}
