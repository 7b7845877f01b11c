//! Tests with real processes and real shells.

#![allow(clippy::unwrap_used)]

#[cfg(unix)]
mod find;
#[cfg(unix)]
mod launch;
#[cfg(unix)]
mod login_shell;
#[cfg(target_os = "linux")]
mod supervision;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(windows)]
mod windows;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reins_process::{Environment, Launch};
use tempfile::TempDir;

const FIXTURE: &str = env!("CARGO_BIN_EXE_reins-process-fixture");

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// An empty home folder, and the bare environment of a desktop launch.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    #[cfg(windows)]
    fn env(&self) -> Environment {
        Environment::current().with("USERPROFILE", self.path()).with("APPDATA", self.path().join("AppData"))
    }

    #[cfg(unix)]
    fn env(&self) -> Environment {
        Environment::from_vars([("PATH", "/usr/bin:/bin")]).with("HOME", self.path())
    }

    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn program(&self, name: &str, text: &str) -> PathBuf {
        let path = self.file(name, text);
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        path
    }

    fn launch(&self, program: impl Into<PathBuf>, args: &[&str]) -> Launch {
        let args = args.iter().map(Into::into).collect();
        Launch { program: program.into(), args, cwd: self.path().into(), env: self.env(), supervisor: FIXTURE.into() }
    }

    #[cfg(unix)]
    fn sh(&self, script: &str) -> Launch {
        self.launch("/bin/sh", &["-c", script])
    }
}
