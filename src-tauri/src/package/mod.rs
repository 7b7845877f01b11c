//! What follows from the way in which the app was packaged: its home, its helper and its children's environment.

mod appimage;
mod helper;

use std::io;
use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::Result;
use tauri::Context;
use tauri::utils::config::AppDirectoriesOverride;

#[derive(Clone)]
pub struct Package {
    pub executable: PathBuf,
    /// What the user started: the AppImage that holds the executable, or else the executable itself.
    file: PathBuf,
    /// What this process was started with. Only this executable, run again, may be given it.
    pub own_environment: Environment,
    /// The same without what the package added, for every other program.
    pub user_environment: Environment,
}

impl Package {
    /// Call it before the process changes its own environment.
    pub fn find() -> io::Result<Self> {
        let (executable, own_environment) = (std::env::current_exe()?, Environment::current());
        let (file, user_environment) = match appimage::AppImage::holding(&executable, &own_environment) {
            Some(image) => (image.file.clone(), image.undo(&own_environment)),
            None => (executable.clone(), own_environment.clone()),
        };
        Ok(Self { executable, file, own_environment, user_environment })
    }

    pub fn home(&self) -> Result<PathBuf> {
        reins_kernel::home_of(&self.file, &self.user_environment)
    }

    /// The path of `reins`, which stays good after the app has ended.
    pub fn helper(&self, home: &Path) -> Result<PathBuf> {
        helper::find(&self.executable, &self.file, home)
    }

    /// A portable app keeps the webview's data and the window's place in its home, and not in the user's profile.
    pub fn keep_data_together(&self, context: &mut Context, home: &Path) {
        if reins_kernel::portable_home(&self.file).is_some() {
            context.config_mut().app.app_directories_override = Some(AppDirectoriesOverride::Root(home.join("window")));
        }
    }
}
