//! The models that each provider listed when it was last asked, so that nothing has to wait for the network.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::provider::Provider;
use crate::model::ModelInfo;

#[derive(Serialize, Deserialize)]
struct Listing {
    base_url: String,
    models: Vec<ModelInfo>,
}

/// A file that is damaged, or tells of another address, counts as none.
pub async fn load(home: &Path, provider: &Provider) -> Vec<ModelInfo> {
    let bytes = tokio::fs::read(file(home, &provider.name)).await.unwrap_or_default();
    let listing = serde_json::from_slice::<Listing>(&bytes).ok();
    listing.filter(|listing| listing.base_url == provider.base_url).map(|listing| listing.models).unwrap_or_default()
}

pub async fn save(home: &Path, provider: &Provider, models: Vec<ModelInfo>) -> io::Result<()> {
    let (folder, path) = (home.join(FOLDER), file(home, &provider.name));
    let listing = Listing { base_url: provider.base_url.clone(), models };
    let write = move || {
        std::fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(&listing)?)?;
        reins_disk::replace(draft, path)
    };
    tokio::task::spawn_blocking(write).await?
}

pub async fn forget(home: &Path, provider: &str) {
    let _ = tokio::fs::remove_file(file(home, provider)).await;
}

const FOLDER: &str = "models";

fn file(home: &Path, provider: &str) -> PathBuf {
    home.join(FOLDER).join(format!("{provider}.json"))
}
