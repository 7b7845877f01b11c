//! What hooks have seen outside Reins, kept until it is distilled: a file for each thread, and a line for each event.
//!
//! A hook must not wait, so there is no lock. Each line is one appending write, and one that does not parse is skipped.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use reins_harness::history::hooks::{HookCall, HookEvent};
use reins_protocol::HarnessId;
use serde::{Deserialize, Serialize};

use super::commands::{MAX_LINE_BYTES, OUTPUT_BYTES};
use super::{Ran, Said, Step, head, redacted_head, redacted_tail};

const MAX_FILES: usize = 200;
const MAX_FILE_BYTES: u64 = 512 << 10;
const PROMPT_BYTES: usize = 4000;
const ID_BYTES: usize = 80;
/// A turn that is interrupted has no `Stop`.
const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 60);

#[derive(Clone)]
pub struct Records {
    folder: PathBuf,
}

/// What one thread did in one folder.
pub struct Record {
    pub harness: HarnessId,
    pub cwd: String,
    pub steps: Vec<Step>,
    path: PathBuf,
    bytes: u64,
}

#[derive(Serialize, Deserialize)]
struct Line {
    harness: HarnessId,
    cwd: String,
    event: HookEvent,
}

impl Records {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("hook-records") }
    }

    /// Past the limits, nothing is added until the records have been distilled.
    pub fn add(&self, harness: &HarnessId, HookCall { thread, cwd, event }: HookCall) -> io::Result<()> {
        let cwd = cwd.to_string_lossy().into_owned();
        let name = blake3::hash(format!("{harness}\n{thread}\n{cwd}").as_bytes()).to_hex();
        let path = self.folder.join(format!("{}.jsonl", &name[..24]));
        let has_room = match fs::symlink_metadata(&path) {
            Ok(file) => file.is_file() && file.len() < MAX_FILE_BYTES,
            Err(_) => self.paths().len() < MAX_FILES,
        };
        if !has_room {
            return Ok(());
        }
        let mut line = serde_json::to_vec(&Line { harness: harness.clone(), cwd, event: bounded(event) })?;
        line.push(b'\n');
        // Not `create_dir_all`: a home that was removed stays so.
        let _ = fs::create_dir(&self.folder);
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(path)?.write_all(&line)
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "jsonl")).collect()
    }
}

impl Record {
    /// None while a turn is under way, unless it is wanted `at_once`. A file with nothing to read is removed.
    pub fn read(path: PathBuf, at_once: bool) -> Option<Self> {
        let (file, mut bytes) = (File::open(&path).ok()?, Vec::new());
        let idle = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        file.take(2 * MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        let lines = bytes.split(|byte| *byte == b'\n');
        let lines: Vec<Line> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        let has_stopped = lines.last().is_some_and(|line| matches!(line.event, HookEvent::Stop { .. }));
        if !(at_once || has_stopped || idle > ABANDONED_AFTER) {
            return None;
        }
        let Some(Line { harness, cwd, .. }) = lines.first() else {
            let _ = fs::remove_file(&path);
            return None;
        };
        let (harness, cwd) = (harness.clone(), cwd.clone());
        let steps = steps_of(lines.into_iter().map(|line| line.event).collect());
        Some(Self { harness, cwd, steps, path, bytes: bytes.len() as u64 })
    }

    /// One that has grown meanwhile stays, and what it gives a second time is merged.
    pub fn discard(self) {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() == self.bytes || file.len() > 2 * MAX_FILE_BYTES) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn bounded(event: HookEvent) -> HookEvent {
    let short = |id: &str| head(id, ID_BYTES).to_owned();
    match event {
        HookEvent::Prompt { text } => HookEvent::Prompt { text: redacted_head(&text, PROMPT_BYTES) },
        HookEvent::Command { id, line, output, failed } => {
            // Longer than any that the rules take, so that a cut one is never proposed.
            let line = redacted_head(&line, 2 * MAX_LINE_BYTES);
            let may_have_failed = failed != Some(false) || line.contains('|');
            let output = if may_have_failed { redacted_tail(&output, OUTPUT_BYTES) } else { String::new() };
            HookEvent::Command { id: short(&id), line, output, failed }
        }
        HookEvent::Stop { exits } => {
            HookEvent::Stop { exits: exits.into_iter().map(|(id, code)| (short(&id), code)).collect() }
        }
        HookEvent::Start | HookEvent::Edit => event,
    }
}

fn steps_of(events: Vec<HookEvent>) -> Vec<Step> {
    let mut known = HashMap::new();
    for event in &events {
        if let HookEvent::Stop { exits } = event {
            known.extend(exits.iter().cloned());
        }
    }
    let step = |(place, event)| match event {
        HookEvent::Prompt { text } => Some(Step::Said(Said { text, follows_work: place > 0, has_quotes: false })),
        HookEvent::Command { id, line, output, failed } => {
            let failed = failed.or_else(|| Some(*known.get(&id)? != 0))?;
            Some(Step::Ran(Ran { line, failed, output }))
        }
        HookEvent::Edit => Some(Step::Edited),
        HookEvent::Start | HookEvent::Stop { .. } => None,
    };
    events.into_iter().enumerate().filter_map(step).collect()
}
