//! One window for each home. A later launch knocks, by making a file, and the first answers by removing it.
//!
//! Tauri's plugin for this knows nothing of homes, and on Linux needs a session bus.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tauri::AppHandle;

const PATIENCE: Duration = Duration::from_secs(30);
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub enum Claim {
    /// This launch is to open the window.
    First(Instance),
    /// An earlier launch has shown its window.
    Answered,
}

/// The lock lasts as long as this does, or the process.
pub struct Instance {
    _lock: File,
    knock: PathBuf,
}

/// If the earlier launch is just ending, this waits and takes its place.
pub fn claim(home: &Path) -> io::Result<Claim> {
    let folder = home.join("run/window");
    fs::create_dir_all(&folder)?;
    let (lock, knock) = (File::create(folder.join("lock"))?, folder.join("knock"));
    let (began, mut has_knocked) = (Instant::now(), false);
    while began.elapsed() < PATIENCE {
        if has_knocked && !knock.exists() {
            return Ok(Claim::Answered);
        }
        match lock.try_lock() {
            Ok(()) => return Ok(Claim::First(Instance { _lock: lock, knock })),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if has_knocked => std::thread::sleep(BETWEEN_LOOKS),
            Err(TryLockError::WouldBlock) => {
                File::create(&knock)?;
                has_knocked = true;
            }
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

impl Instance {
    /// Shows the window at each knock, for as long as the watcher is kept.
    pub fn answer_knocks(&self, app: &AppHandle) -> notify::Result<RecommendedWatcher> {
        let (app, knock) = (app.clone(), self.knock.clone());
        let answer = move || {
            let (handle, knock) = (app.clone(), knock.clone());
            // There, so that an app that hangs or is ending does not answer.
            let _ = app.run_on_main_thread(move || {
                if fs::remove_file(knock).is_ok() {
                    crate::tray::show_window(&handle);
                }
            });
        };
        let on_change = answer.clone();
        let mut watcher = notify::recommended_watcher(move |_| on_change())?;
        watcher.watch(self.knock.parent().unwrap_or(&self.knock), RecursiveMode::NonRecursive)?;
        // One may have come while the app was starting.
        answer();
        Ok(watcher)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_takes_the_place_of_one_that_ends_without_answering() {
        let home = tempfile::tempdir().unwrap();
        let Ok(Claim::First(first)) = claim(home.path()) else { panic!("the home was free") };
        std::thread::scope(|scope| {
            let second = scope.spawn(|| claim(home.path()));
            while !first.knock.exists() {
                std::thread::yield_now();
            }
            drop(first);
            assert!(matches!(second.join().unwrap(), Ok(Claim::First(_))));
        });
    }
}
