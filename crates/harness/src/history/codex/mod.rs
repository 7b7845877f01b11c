//! Codex's `sessions/YEAR/MONTH/DAY/rollout-TIME-THREAD.jsonl`.
//!
//! A fork's file holds only its own turns, and names the start of another file as its base. So does the file that a
//! revert begins, which is named `…-THREAD_ROLLOUT.jsonl` and takes the place of the thread's earlier one.

mod calls;
mod records;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use reins_protocol::SkipReason;

pub use self::calls::exit_of;
use self::records::Reader;
use super::fields::Fields;
use super::lines::Lines;
use super::{Halt, Listed, Sink, Source, folders};

/// Of `rollout-2026-12-31T10-28-59-`.
const PREFIX_BYTES: usize = 28;
/// Forks of forks are followed this far.
const MAX_BASES: u32 = 64;

pub struct Codex {
    home: PathBuf,
    /// By the id that ends a file's name.
    rollouts: HashMap<String, PathBuf>,
    /// The names that threads were given. They are read with the first conversation.
    titles: Option<HashMap<String, String>>,
    /// The files of the conversation that is being read. They name each other, perhaps in a circle.
    entered: RefCell<HashSet<PathBuf>>,
}

impl Source for Codex {
    fn folder(&self) -> Option<String> {
        Some(self.home.join("sessions").to_string_lossy().into_owned())
    }

    fn list(&mut self) -> Result<Vec<Listed>, String> {
        let mut all = folders::list(&self.home.join("archived_sessions"), 3)?;
        all.extend(folders::list(&self.home.join("sessions"), 3)?);
        // Rollout ids grow with time. A folder that cannot be listed has no stamp.
        let mut newest = HashMap::<String, String>::new();
        all.retain(|listed| listed.thread.starts_with("rollout-") || listed.stamp.is_empty());
        for listed in &all {
            let (thread, rollout) = ids(&listed.thread);
            self.rollouts.insert(rollout.to_owned(), PathBuf::from(&listed.place));
            let known = newest.entry(thread.to_owned()).or_default();
            if rollout > known.as_str() {
                rollout.clone_into(known);
            }
        }
        let current = |listed: Listed| {
            let (thread, rollout) = ids(&listed.thread);
            (newest.get(thread)? == rollout).then(|| Listed { thread: thread.to_owned(), ..listed.clone() })
        };
        Ok(all.into_iter().filter_map(current).collect())
    }

    fn read(&mut self, listed: &Listed, sink: &mut dyn Sink) -> Result<(), Halt> {
        if let Some(title) = self.titles.get_or_insert_with(|| titles(&self.home)).get(&listed.thread) {
            sink.title(title);
        }
        self.entered.get_mut().clear();
        self.read_thread(&listed.thread, Path::new(&listed.place), 0, sink)
    }
}

impl Codex {
    pub fn new(home: PathBuf) -> Self {
        Self { home, rollouts: HashMap::new(), titles: None, entered: RefCell::default() }
    }

    fn read_thread(&self, thread: &str, path: &Path, depth: u32, sink: &mut dyn Sink) -> Result<(), Halt> {
        let mut reader = Reader::new(self, thread, depth, sink);
        self.read_rollout(path, u64::MAX, 0, &mut reader)?;
        reader.finish()
    }

    fn read_rollout(&self, path: &Path, bytes: u64, bases: u32, reader: &mut Reader) -> Result<(), Halt> {
        if !self.entered.borrow_mut().insert(path.to_owned()) {
            return Ok(());
        }
        let (mut lines, mut undone, mut has_header) = (Lines::open_start(path, bytes)?, Vec::new(), false);
        while lines.advance(reader.draft.sink, 1)? {
            let text = lines.text();
            let Some(record) = lines.record(&text, reader.draft.sink) else { continue };
            if record.word("type") != "session_meta" {
                if !undone.iter().any(|range: &Range<u32>| range.contains(&lines.number)) {
                    reader.take(&record)?;
                }
            // A fork in the older format copies its parent's header too.
            } else if !std::mem::replace(&mut has_header, true) {
                let (meta, at) = (record.object("payload"), record.time("timestamp"));
                if bases == 0 {
                    if reader.depth == 0 && meta.object("source").has("subagent") {
                        return Err(Halt::Subagent);
                    }
                    reader.draft.sink.open(&meta.text("cwd"), at)?;
                }
                // A subagent's base is its parent, which is being read already.
                if reader.depth == 0 {
                    self.read_base(&meta.object("history_base"), bases, reader)?;
                }
                if !reader.enter(&meta, at) {
                    undone = rolled_back(path)?;
                }
            }
        }
        Ok(())
    }

    fn read_base(&self, base: &Fields, bases: u32, reader: &mut Reader) -> Result<(), Halt> {
        let id = base.word("thread_id");
        match self.rollouts.get(id) {
            Some(path) if bases < MAX_BASES => {
                self.read_rollout(path, base.count("end_byte_offset"), bases + 1, reader)?
            }
            _ if id.is_empty() => {}
            _ => reader.draft.sink.skip(SkipReason::Unreadable, &format!("Its start is in {id}, which was not found")),
        }
        Ok(())
    }
}

/// The thread and the rollout in a file's name.
fn ids(name: &str) -> (&str, &str) {
    let ids = name.get(PREFIX_BYTES..).unwrap_or(name);
    ids.split_once('_').unwrap_or((ids, ids))
}

fn titles(home: &Path) -> HashMap<String, String> {
    let mut titles = HashMap::new();
    let Ok(mut lines) = Lines::open(&home.join("session_index.jsonl")) else { return titles };
    while lines.read().unwrap_or(false) {
        titles.extend(Fields::parse(&lines.text()).map(|entry| (entry.text("id"), entry.text("thread_name"))));
    }
    titles
}

/// The lines that were taken back. The older format keeps them, and then says how many prompts no longer count.
fn rolled_back(path: &Path) -> Result<Vec<Range<u32>>, Halt> {
    let (mut lines, mut prompts, mut undone) = (Lines::open(path)?, Vec::new(), Vec::new());
    while lines.read().unwrap_or(false) {
        let text = lines.text();
        if !text.contains("\"user_message\"") && !text.contains("\"thread_rolled_back\"") {
            continue;
        }
        let payload = Fields::parse(&text).unwrap_or_default().object("payload");
        match payload.word("type") {
            "user_message" => prompts.push(lines.number),
            "thread_rolled_back" => {
                let kept = prompts.len().saturating_sub(payload.get("num_turns").unwrap_or(0));
                undone.extend(prompts.get(kept).map(|first| *first..lines.number));
                prompts.truncate(kept);
            }
            _ => {}
        }
    }
    Ok(undone)
}
