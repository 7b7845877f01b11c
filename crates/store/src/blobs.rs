//! Big outputs and images: files named by the hash of their bytes, so that each is kept once.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{Blob, BlobId, ErrorCode, ReinsError, Result};

use crate::{Durability, Store, blocking};

/// The blob that these bytes will be, so that an event can name it before it is saved.
pub fn blob_of(bytes: &[u8]) -> Blob {
    Blob { id: BlobId(blake3::hash(bytes).to_string()), bytes: bytes.len() as u64 }
}

impl Store {
    pub async fn put_blob(&self, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Blob> {
        let home = self.0.home.clone();
        blocking(move || {
            let bytes = bytes.as_ref();
            let blob = blob_of(bytes);
            write_once(&path_of(&home, &blob.id)?, bytes, Durability::PowerCut)
                .map_err(|error| ReinsError::io("save a blob", &error))?;
            Ok(blob)
        })
        .await
    }

    pub async fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        tokio::fs::read(path_of(&self.0.home, id)?).await.map_err(|error| unreadable(id, &error))
    }
}

pub(crate) fn unreadable(id: &BlobId, error: &io::Error) -> ReinsError {
    match error.kind() {
        io::ErrorKind::NotFound => missing(id),
        _ => ReinsError::io("read a blob", error),
    }
}

fn missing(id: &BlobId) -> ReinsError {
    ReinsError::new(ErrorCode::NotFound, format!("There is no blob {id}"))
}

/// Only a hash ever becomes part of a path.
pub(crate) fn path_of(home: &Path, id: &BlobId) -> Result<PathBuf> {
    let hex = blake3::Hash::from_hex(id.as_str()).map_err(|_| missing(id))?.to_hex();
    Ok(home.join(crate::files::BLOBS).join(&hex[..2]).join(&hex[2..]))
}

pub(crate) fn write_once(path: &Path, bytes: &[u8], durability: Durability) -> io::Result<()> {
    if let Ok(existing) = fs::File::options().write(true).open(path) {
        // Its time says when it was last stored, which keeps a sweep from taking it, unless that has just happened.
        existing.set_modified(std::time::SystemTime::now())?;
        // One that was not flushed may have been cut short by a power cut.
        if path.metadata().is_ok_and(|found| found.len() == bytes.len() as u64) {
            return Ok(());
        }
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    // An event will name this blob, so it must reach the disk first.
    if durability == Durability::PowerCut {
        file.as_file().sync_data()?;
    }
    reins_disk::replace(file, path)
}
