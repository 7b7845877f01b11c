//! An input is a home folder: a line that begins with a dot names a file, and the lines after it are its records.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use reins_process::Environment;
use reins_protocol::{ItemKind, Settings, SkipReason, Timestamp, TurnStatus};

use super::assert_storable;
use crate::catalog::{self, Harness};
use crate::history::{Halt, PastTurn, Sink, files, samples};

static ROWS: LazyLock<Vec<Harness>> = LazyLock::new(|| catalog::all(&Settings::default()));

pub fn run(input: &[u8], scratch: &Path) {
    read(input, scratch);
}

fn read(input: &[u8], scratch: &Path) -> Vec<PastTurn> {
    let home = tempfile::tempdir_in(scratch).expect("the scratch folder can be written to");
    let lines: Vec<_> = input.split_inclusive(|byte| *byte == b'\n').collect();
    for file in lines.chunk_by(|_, next| !next.starts_with(b".")) {
        let name = String::from_utf8_lossy(file[0]);
        let is_inside = !name.contains("..") && !name.contains(['\\', ':']) && name.matches('/').count() < 8;
        if name.starts_with('.') && is_inside {
            let path = home.path().join(name.trim_end());
            let _ = fs::create_dir_all(path.parent().unwrap_or(home.path()));
            let _ = fs::write(path, file[1..].concat());
        }
    }
    let env = Environment::from_vars([("HOME", home.path()), ("USERPROFILE", home.path())]);
    let mut all = Vec::new();
    for mut source in ROWS.iter().filter_map(|row| files(row, &env)) {
        for listed in source.list().unwrap_or_default() {
            let [first, second] = [(); 2].map(|()| {
                let mut checked = Checked { turns: Vec::new(), unread: MAX_READINGS * input.len() as u64 };
                let _ = source.read(&listed, &mut checked);
                checked.turns
            });
            // Importing again finds the turns that it has by their keys.
            assert_eq!(first, second, "a second reading differs");
            all.extend(first);
        }
    }
    all
}

/// Files name each other, and must not be read over and over.
const MAX_READINGS: u64 = 8;

struct Checked {
    turns: Vec<PastTurn>,
    unread: u64,
}

impl Sink for Checked {
    fn open(&mut self, _: &str, _: Timestamp) -> Result<(), Halt> {
        Ok(())
    }

    fn title(&mut self, _: &str) {}

    fn turn(&mut self, turn: PastTurn) -> Result<(), Halt> {
        assert_ne!(turn.status, TurnStatus::Running);
        turn.usage.iter().for_each(|(_, usage)| assert_storable(usage));
        for (place, item) in turn.items.iter().enumerate() {
            assert_storable(&item.kind);
            let is_call = |parent: usize| parent < place && matches!(turn.items[parent].kind, ItemKind::Tool { .. });
            assert!(item.parent.is_none_or(is_call), "{item:?} is under no earlier call");
        }
        self.turns.push(turn);
        Ok(())
    }

    fn skip(&mut self, _: SkipReason, _: &str) {}

    fn advance(&mut self, bytes: u64) -> Result<(), Halt> {
        self.unread = self.unread.checked_sub(bytes).expect("the files are read only a few times");
        Ok(())
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |files: samples::Files| files.iter().map(|(path, text)| format!("{path}\n{text}")).collect::<String>();
    samples::ALL.iter().map(|sample| seed(sample()).into_bytes()).collect()
}

#[test]
fn the_seeds_pass_and_each_has_turns() {
    let scratch = tempfile::tempdir().unwrap();
    assert!(seeds().iter().all(|seed| !read(seed, scratch.path()).is_empty()));
}
