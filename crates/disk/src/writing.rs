//! Writing a whole file in one step.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Even after a power cut, readers see the old bytes or the new. The folder is made if need be. A file keeps its mode,
/// and a new one is its owner's alone.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    crate::replace(file, path)
}
