//! The hook that a harness runs outside Reins. It opens no kernel and no database, and takes no lock.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use reins_harness::history::hooks::{self, HookEvent};
use reins_library::distil::Records;
use reins_library::memory::{Memory, ProjectKey};
use reins_process::Environment;
use reins_protocol::{HarnessId, MemoryMode};

use crate::settings::SettingsFile;
use crate::{SESSION_VARIABLE, default_home};

/// A harness writes the input as it starts the hook.
const INPUT_PATIENCE: Duration = Duration::from_millis(500);
/// For a home on a disk that hangs.
const WORK_PATIENCE: Duration = Duration::from_secs(2);

/// What to print, if anything. The caller must then exit, as a thread may have been left waiting.
pub fn answer_hook(
    harness: HarnessId,
    home: Option<PathBuf>,
    input: impl Read + Send + 'static,
    environment: Environment,
) -> Option<String> {
    // Read even where it is not wanted: Codex reports a hook that leaves its input unread as failed.
    let input = within(INPUT_PATIENCE, move || hooks::read_input(io::BufReader::new(input)))?;
    if environment.get(SESSION_VARIABLE).is_some() {
        return None;
    }
    within(WORK_PATIENCE, move || {
        let home = home.or_else(|| default_home(&environment).ok()).filter(|home| home.is_dir())?;
        answer(&harness, &home, &input, &environment)
    })
}

fn answer(harness: &HarnessId, home: &Path, input: &str, environment: &Environment) -> Option<String> {
    if SettingsFile::new(home).state().settings.memory.mode == MemoryMode::Off {
        return None;
    }
    let call = hooks::parse(harness, input, environment)?;
    if call.event == HookEvent::Start {
        return Some(hooks::context_answer(&Memory::new(home).for_thread(&ProjectKey::of(&call.cwd), false)?));
    }
    // There is nobody to tell of a failure.
    let _ = Records::new(home).add(harness, call);
    None
}

/// None also if the work is late, or panics.
fn within<T: Send + 'static>(patience: Duration, work: impl FnOnce() -> Option<T> + Send + 'static) -> Option<T> {
    let (done, result) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(done.send(work()))).ok()?;
    result.recv_timeout(patience).ok()?
}
