//! Big outputs and images: files named by the hash of their bytes, so that each is kept once.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reins_protocol::{Blob, BlobId, ErrorCode, ReinsError, Result};

use crate::{Store, blocking};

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
            write_once(&path_of(&home, blob.id.as_str()), bytes)
                .map_err(|error| ReinsError::io("save a blob", &error))?;
            Ok(blob)
        })
        .await
    }

    pub async fn blob(&self, id: &BlobId) -> Result<Vec<u8>> {
        let missing = || ReinsError::new(ErrorCode::NotFound, format!("There is no blob {id}"));
        // Only a hash ever becomes part of a path.
        let hash = blake3::Hash::from_hex(id.as_str()).map_err(|_| missing())?;
        tokio::fs::read(path_of(&self.0.home, &hash.to_hex())).await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => missing(),
            _ => ReinsError::io("read a blob", &error),
        })
    }
}

fn path_of(home: &Path, hex: &str) -> PathBuf {
    home.join("blobs").join(&hex[..2]).join(&hex[2..])
}

fn write_once(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some(folder) = path.parent().filter(|_| !path.exists()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    // An event will name this blob, so it must reach the disk first.
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
