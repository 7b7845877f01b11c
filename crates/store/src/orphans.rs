//! Removes blobs that nothing names: those of erased sessions, and attachments that were never sent.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use reins_protocol::{BlobId, Result, Timestamp};

use crate::blobs::path_of;
use crate::{Store, blocking};

impl Store {
    /// Looks at every blob. One that was added at or after this time stays, since its draft may not be saved yet.
    pub async fn remove_orphans(&self, added_before: Timestamp) -> Result<()> {
        let folder = self.0.home.join("blobs");
        let all = blocking(move || {
            let in_shard = |shard: String| {
                names_in(&folder.join(&shard)).into_iter().map(move |rest| BlobId(format!("{shard}{rest}")))
            };
            Ok(names_in(&folder).into_iter().flat_map(in_shard).collect())
        });
        self.remove_if_orphaned(all.await?, added_before).await
    }

    pub(crate) async fn remove_if_orphaned(&self, blobs: Vec<BlobId>, added_before: Timestamp) -> Result<()> {
        let home = self.0.home.clone();
        let horizon = UNIX_EPOCH + Duration::from_millis(added_before.unsigned_abs());
        // One transaction, so that a blob on its way from a draft to a prompt is seen in one of them.
        self.read(move |db| {
            let mut used = db.prepare_cached("SELECT 1 FROM blob_uses WHERE blob = ?")?;
            // Drafts are in the window's own notes, whose shape is not ours to know.
            let mut noted = db.prepare_cached("SELECT 1 FROM notes WHERE instr(body, ?)")?;
            for id in blobs {
                if let Ok(path) = path_of(&home, &id)
                    && !used.exists([id.as_str()])?
                    && fs::metadata(&path).and_then(|file| file.modified()).is_ok_and(|added| added < horizon)
                    && !noted.exists([id.as_str()])?
                {
                    let _ = fs::remove_file(path);
                }
            }
            Ok(())
        })
        .await
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok())
        .collect()
}
