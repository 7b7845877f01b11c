//! Follows the file through the system's notices. It watches folders, since many editors save by renaming a new
//! file over the old one.

use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use reins_protocol::{Result, SettingsState};
use tokio::sync::{Notify, mpsc};
use tokio::time::timeout;

use super::SettingsFile;
use crate::blocking;

/// A save can take several steps, between which the file is empty or gone.
const SETTLE: Duration = Duration::from_millis(80);

pub async fn follow(file: SettingsFile, sender: mpsc::Sender<SettingsState>) -> Result<()> {
    let touched = Arc::new(Notify::new());
    let mut told = None;
    loop {
        // Watched afresh each time, as a link may now lead elsewhere; and before it is read, so nothing is missed.
        let (file, signal) = (file.clone(), touched.clone());
        let (watcher, state) = blocking(move || Ok((watch(&file, signal), file.state()))).await?;
        if let Err(error) = &watcher {
            tracing::warn!(%error, "changes to settings.toml will not be noticed");
        }
        if told.as_ref() != Some(&state) && sender.send(told.insert(state).clone()).await.is_err() {
            return Ok(());
        }
        touched.notified().await;
        while timeout(SETTLE, touched.notified()).await.is_ok() {}
    }
}

fn watch(file: &SettingsFile, touched: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let links = file.links();
    let names: Vec<_> = links.iter().map(|path| path.file_name().map(OsStr::to_owned)).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let Ok(event) = event else { return };
        let ours = event.paths.iter().any(|path| names.iter().any(|name| name.as_deref() == path.file_name()));
        if event.need_rescan() || (ours && !event.kind.is_access()) {
            touched.notify_one();
        }
    })?;
    for folder in links.iter().filter_map(|path| dunce::canonicalize(path.parent()?).ok()) {
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
