//! Files that several processes read and write at once.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use reins_protocol::{ErrorCode, ReinsError, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Readers see the old bytes or the new, never a part. The folder is made if need be.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        // As for any new file, since a web server must be able to read what is published.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.prefix(".part").tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        reins_disk::replace(file, path)
    };
    write().map_err(|error| ReinsError::io(format_args!("write {}", path.display()), &error))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &serde_json::to_vec(value).map_err(ReinsError::internal)?)
}

/// For what can be made again, where a damaged file is as good as none.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Reads a file that the user named.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = |error: io::Error| match error.kind() {
        ErrorKind::NotFound => {
            ReinsError::new(ErrorCode::NotFound, format!("There is no file {}", path.display())).hint("Check the path.")
        }
        _ => ReinsError::io(format_args!("read {}", path.display()), &error),
    };
    // Opening a pipe would wait for ever.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(ReinsError::invalid(format!("{} is not a file", path.display())));
    }
    if metadata.len() > limit {
        return Err(too_large(path.display(), limit));
    }
    let mut bytes = Vec::new();
    fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

pub fn too_large(name: impl std::fmt::Display, limit: u64) -> ReinsError {
    ReinsError::invalid(format!("{name} is over {} MB", limit / 1_000_000))
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(ReinsError::io(format_args!("remove {}", path.display()), &error))
        }
        _ => Ok(()),
    }
}

/// The names in a folder that end in `suffix`, without it, in order. A missing folder has none.
pub fn names(folder: &Path, suffix: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(suffix)?.to_owned())).collect();
    names.sort();
    names
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(ReinsError::internal)?
}
