//! The folder that holds all of Reins's data and settings.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::{ErrorCode, ReinsError, Result};

/// `REINS_HOME`, or else the platform's usual folder.
pub fn default_home(environment: &Environment) -> Result<PathBuf> {
    let chosen = environment.get("REINS_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::data_local_dir()?.join("reins"))).ok_or_else(|| {
        ReinsError::new(ErrorCode::Storage, "There is no home folder to keep data in")
            .hint("Set REINS_HOME to a folder.")
    })
}

/// Makes the home, for its owner alone, and returns its absolute path.
pub fn prepare(home: &Path) -> Result<PathBuf> {
    let make = || {
        fs::create_dir_all(home)?;
        // On Windows the user's profile is already theirs alone.
        #[cfg(unix)]
        fs::set_permissions(home, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        fs::create_dir_all(home.join("run/sessions"))?;
        fs::create_dir_all(home.join("run/peers"))?;
        dunce::canonicalize(home)
    };
    make().map_err(|error| ReinsError::io(format_args!("use {} as Reins's home", home.display()), &error))
}

/// Readers see the old bytes or the new, never a part.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// A file that exists to be locked. The OS frees the lock if its holder dies.
pub fn lock_file(path: &Path) -> io::Result<fs::File> {
    fs::File::options().create(true).write(true).truncate(false).open(path)
}
