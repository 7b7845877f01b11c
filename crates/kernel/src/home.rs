//! The folder that holds all of Reins's data and settings.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};

use crate::portable::portable_home;

/// The home of this process.
pub fn default_home(environment: &Environment) -> Result<PathBuf> {
    home_of(&std::env::current_exe().unwrap_or_default(), environment)
}

/// `REINS_HOME`, or else the folder beside a portable program, or else the platform's usual folder.
pub fn home_of(program: &Path, environment: &Environment) -> Result<PathBuf> {
    let chosen = environment.get("REINS_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| portable_home(program)).or_else(usual_home).ok_or_else(|| {
        ReinsError::new(ErrorCode::Storage, "There is no home folder to keep data in")
            .hint("Set REINS_HOME to a folder.")
    })
}

pub fn usual_home() -> Option<PathBuf> {
    // On Windows, the installer puts the programs in `Reins` itself.
    Some(dirs::data_local_dir()?.join(if cfg!(windows) { r"Reins\data" } else { "reins" }))
}

/// Makes the home, for its owner alone, and returns its absolute path.
pub fn prepare(home: &Path) -> Result<PathBuf> {
    let make = || {
        fs::create_dir_all(home)?;
        // On Windows the user's profile is already theirs alone.
        #[cfg(unix)]
        fs::set_permissions(home, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        // `reins_harness::trust::is_in_a_home` knows a home by these two.
        fs::create_dir_all(home.join("run/sessions"))?;
        fs::create_dir_all(home.join("run/peers"))?;
        dunce::canonicalize(home)
    };
    make().map_err(|error| match ReinsError::io(format_args!("use {} as Reins's home", home.display()), &error) {
        full if full.code == ErrorCode::DiskFull => full,
        other => other.hint("Make it a folder that you may write to, or set REINS_HOME to one. Nothing was changed."),
    })
}

/// Readers see the old bytes or the new, never a part. It does not wait for the disk, so it is for what can be made again.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    reins_disk::replace(file, path)
}
