//! `kill -9` at seeded moments of six kinds of work. `docs/faults.md` says what is checked, and how to run many.

mod aim;
mod checks;
mod handoff;
mod import;
mod merge;
mod streaming;
mod team;
mod undo;
mod victim;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use reins_testkit::Lab;
use serde_json::Value;

use self::aim::{Course, Dice};
use crate::support::{Finished, REINS, Running, await_no_processes};

/// A kill that comes after the result is tried again, at another moment.
const TRIES: usize = 20;

/// A command to be killed, in a lab of its own.
trait Work: Sized {
    /// Seeds take these in turn. The first is the cheapest.
    const VARIANTS: &[&str];

    fn prepare(variant: &'static str) -> Self;

    fn lab(&self) -> &Lab;

    fn arguments(&self) -> Vec<String>;

    /// A number that rises as the work goes on, and is 0 until it has begun. It is asked all the time.
    fn progress(&mut self, printed: &[Value]) -> usize;

    /// Checks what the kill has left, takes the work to its end, and names the state that it found.
    fn verify(&mut self, printed: &[Value], unkilled: &Self) -> String;
}

type Kind = (&'static str, fn(&str, &[u64]) -> Vec<u64>);

const KINDS: [Kind; 6] = [
    ("streaming", kill_each::<streaming::Streaming>),
    ("undo", kill_each::<undo::Undo>),
    ("merge", kill_each::<merge::Merge>),
    ("handoff", kill_each::<handoff::Handoff>),
    ("import", kill_each::<import::Import>),
    ("team", kill_each::<team::TeamWork>),
];

#[test]
fn nothing_is_lost_or_left_half_done() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().expect(name));
    let kinds = KINDS.len() as u64;
    let (first, count) = (number("REINS_KILL_SEED", 0), number("REINS_KILLS", kinds));
    let mut failed = Vec::new();
    for (place, (name, kill_each)) in (0..).zip(KINDS) {
        let seeds: Vec<_> = (first..first + count).filter(|seed| seed % kinds == place).collect();
        failed.extend(kill_each(name, &seeds));
    }
    assert!(failed.is_empty(), "replay each with REINS_KILLS=1 REINS_KILL_SEED=N, for N in {failed:?}");
}

/// Prints what was seen, and gives the seeds that failed.
fn kill_each<W: Work>(name: &str, seeds: &[u64]) -> Vec<u64> {
    let (mut unkilled, mut seen, mut failed) = (BTreeMap::new(), BTreeMap::<_, u32>::new(), Vec::new());
    let mut note = |what: String| *seen.entry(what).or_default() += 1;
    for &seed in seeds {
        let variant = W::VARIANTS[seed as usize / KINDS.len() % W::VARIANTS.len()];
        let kill = || {
            let (reference, course) = unkilled.entry(variant).or_insert_with(|| calibrate::<W>(variant));
            let mut dice = Dice(seed);
            for _ in 0..TRIES {
                let mut work = W::prepare(variant);
                let Some(printed) = victim::kill(&mut work, &course.aim(&mut dice)) else {
                    note("not counted: the kill came too late".to_owned());
                    continue;
                };
                note(format!("killed: {variant}"));
                note(format!("found: {}", work.verify(&printed, reference)));
                checks::reopen(work.lab());
                return await_no_processes(work.lab());
            }
            panic!("every kill came too late");
        };
        if catch_unwind(AssertUnwindSafe(kill)).is_err() {
            eprintln!("{name} ({variant}) failed with REINS_KILLS=1 REINS_KILL_SEED={seed}");
            failed.push(seed);
        }
    }
    seen.iter().for_each(|(what, times)| println!("{name:<9} {times:>3}  {what}"));
    failed
}

fn calibrate<W: Work>(variant: &'static str) -> (W, Course) {
    let run = |_| {
        let mut work = W::prepare(variant);
        victim::watch(&mut work).map(|course| (work, course))
    };
    (0..TRIES).find_map(run).expect("no progress was ever seen")
}

/// Another build, or a copy that no rebuild will replace in a long run.
fn binary() -> OsString {
    std::env::var_os("REINS_KILL_BINARY").unwrap_or_else(|| REINS.into())
}

#[track_caller]
fn reins(lab: &Lab, arguments: &[&str]) -> Finished {
    Running::spawn(lab.command(binary()).arg("--json").args(arguments), "").finish()
}

#[track_caller]
fn sh(lab: &Lab, folder: &Path, script: &str) -> String {
    Running::spawn(lab.command("sh").args(["-ec", script]).current_dir(folder), "").finish().exited(0).stdout
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// Whether a process has taken up this session.
fn is_locked(lab: &Lab, session: &str) -> bool {
    lab.reins_home.join(format!("run/sessions/{session}.lock")).exists()
}

/// Deltas are left out, since a busy machine joins them.
fn steps_in(printed: &[Value]) -> usize {
    printed.iter().filter(|line| line["type"] != "text").count()
}
