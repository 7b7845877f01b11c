//! Carries the kernel's feeds to the page over Tauri channels.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use reins_kernel::Feed;
use serde::Serialize;
use tauri::async_runtime::{JoinHandle, spawn};
use tauri::ipc::Channel;

pub type StreamId = u32;

#[derive(Default)]
pub struct Streams {
    last: AtomicU32,
    open: Mutex<HashMap<StreamId, JoinHandle<()>>>,
}

impl Streams {
    pub fn forward<T: Serialize + Send + 'static>(&self, mut feed: Feed<T>, channel: Channel<T>) -> StreamId {
        let id = self.last.fetch_add(1, Ordering::Relaxed) + 1;
        let task = spawn(async move { while feed.recv().await.is_some_and(|item| channel.send(item).is_ok()) {} });
        self.open().insert(id, task);
        id
    }

    pub fn close(&self, id: StreamId) {
        if let Some(task) = self.open().remove(&id) {
            task.abort();
        }
    }

    /// A page that reloads cannot close its streams itself.
    pub fn close_all(&self) {
        self.open().drain().for_each(|(_, task)| task.abort());
    }

    fn open(&self) -> MutexGuard<'_, HashMap<StreamId, JoinHandle<()>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
