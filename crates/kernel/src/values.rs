//! Commands for what is stored outside the logs: images, blobs and the window's own state.

use base64::prelude::{BASE64_STANDARD, Engine};
use reins_protocol::{BlobId, Image, Paste, ReinsError, Result, title_of};

use crate::Kernel;
use crate::sessions::check_prompt_size;

const MAX_VIEW_STATE_BYTES: usize = 8 << 20;

impl Kernel {
    pub async fn image_add(&self, name: String, base64: String) -> Result<Image> {
        let bytes = BASE64_STANDARD
            .decode(base64)
            .map_err(|error| ReinsError::invalid(format!("{name} is not base64: {error}")))?;
        reins_session::add_image(self.store(), name, bytes).await
    }

    /// [`Self::image_add`], for a file on this machine.
    pub async fn image_add_file(&self, path: &std::path::Path) -> Result<Image> {
        use tokio::io::AsyncReadExt;
        let failed = |error| ReinsError::io(format_args!("read {}", path.display()), &error);
        // Opening a pipe would wait for a writer.
        if !tokio::fs::metadata(path).await.map_err(failed)?.is_file() {
            return Err(ReinsError::invalid(format!("{} is not a file", path.display())).hint("Name an image file."));
        }
        let mut bytes = Vec::new();
        let file = tokio::fs::File::open(path).await.map_err(failed)?;
        file.take(reins_session::MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes).await.map_err(failed)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        reins_session::add_image(self.store(), name, bytes).await
    }

    pub async fn paste_add(&self, text: String) -> Result<Paste> {
        check_prompt_size(text.len() as u64)?;
        let (name, lines) = (title_of(&text), text.lines().count() as u32);
        Ok(Paste { name, lines, blob: self.store().put_blob(text).await? })
    }

    pub async fn blob_read(&self, id: BlobId) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.store_of_blob(&id).blob(&id).await?))
    }

    pub async fn blob_part(&self, id: BlobId, index: u32) -> Result<String> {
        self.store_of_blob(&id).blob_part(id, index).await
    }

    pub async fn blob_find(&self, id: BlobId, text: String) -> Result<Vec<u32>> {
        self.store_of_blob(&id).blob_find(id, text).await
    }

    pub async fn view_state_get(&self) -> Result<Vec<(String, String)>> {
        self.store().notes_under("view/").await
    }

    pub async fn view_state_set(&self, key: String, value: Option<String>) -> Result<()> {
        if value.as_ref().is_some_and(|value| value.len() > MAX_VIEW_STATE_BYTES) {
            return Err(ReinsError::invalid(format!("The window's state `{key}` is over 8 MB")));
        }
        self.store().set_note(format!("view/{key}"), value).await.map(drop)
    }
}
