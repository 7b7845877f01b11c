//! All fuzz targets in one libFuzzer program, which `cargo xtask fuzz` builds and runs.
//!
//! The arguments are libFuzzer's, so the rest comes in variables: `REINS_FUZZ_TARGET`, `REINS_FUZZ_FOLDER` for seeds
//! and scratch files, and `REINS_FUZZ_SECONDS` of CPU time. Each target lies beside the parser that it tries.

#![no_main]
#![allow(unsafe_code)]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use reins_fuzz::Vocabulary;

/// The most bytes that libFuzzer's own mutation may add at once.
const GROWTH: usize = 64;

/// Takes an input and a scratch folder, and panics at a fault.
type Target = fn(&[u8], &Path);

struct Run {
    target: Target,
    scratch: PathBuf,
    vocabulary: Vocabulary,
}

static RUN: LazyLock<Run> = LazyLock::new(|| {
    use reins_agent::permissions::fuzz as permissions;
    use reins_harness::fuzz::{history, wire};

    let name = env::var("REINS_FUZZ_TARGET").expect("REINS_FUZZ_TARGET names a target");
    match name.as_str() {
        "wire" => prepare(wire::run, &wire::seeds(), "harness/src/drivers"),
        "history" => prepare(history::run, &history::seeds(), "harness/src/history"),
        "skins" => prepare(reins_skins::fuzz::run, &reins_skins::fuzz::seeds(), "skins/src"),
        "permissions" => prepare(permissions::run, &permissions::seeds(), "agent/src/permissions"),
        "bots" => prepare(|input, _| reins_gateway::fuzz::run(input), &reins_gateway::fuzz::seeds(), "gateway/src"),
        _ => panic!("{name} is not a target"),
    }
});

/// `source` is the parser's folder, whose words the mutator learns.
fn prepare(target: Target, seeds: &[Vec<u8>], source: &str) -> Run {
    let folder = PathBuf::from(env::var_os("REINS_FUZZ_FOLDER").expect("REINS_FUZZ_FOLDER names a folder"));
    let [seed_folder, scratch] = ["seeds", "scratch"].map(|name| folder.join(name));
    for folder in [&seed_folder, &scratch] {
        let _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).expect("the folder can be made");
    }
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(seed_folder.join(number.to_string()), seed).expect("a seed can be written");
    }
    let sources = rust_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(source));
    Run { target, scratch, vocabulary: Vocabulary::new(seeds, &sources) }
}

fuzz_target!(init: start(), |input: &[u8]| (RUN.target)(input, &RUN.scratch));

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let changed = reins_fuzz::mutate(&data[..size], &RUN.vocabulary, seed, &|bytes| {
        let size = bytes.len();
        bytes.resize(size + GROWTH, 0);
        let size = fuzzer_mutate(bytes, size, size + GROWTH);
        bytes.truncate(size);
    });
    let size = changed.len().min(max_size);
    data[..size].copy_from_slice(&changed[..size]);
    size
});

/// libFuzzer's own limit is on the clock, which says little on a busy machine.
fn start() {
    LazyLock::force(&RUN);
    keep_a_stack_for_overflows();
    let Ok(Ok(seconds)) = env::var("REINS_FUZZ_SECONDS").map(|seconds| seconds.parse::<libc::time_t>()) else { return };
    thread::spawn(move || {
        while cpu_seconds() < seconds {
            thread::sleep(Duration::from_millis(500));
        }
        eprintln!("stat::cpu_seconds: {}", cpu_seconds());
        // SAFETY: it takes no pointer. libFuzzer handles this signal by printing its figures and ending.
        unsafe { libc::raise(libc::SIGUSR1) };
    });
}

/// Without one, libFuzzer's handler cannot run when the stack has overflowed, and the input is lost.
fn keep_a_stack_for_overflows() {
    let spare = vec![0_u8; 1 << 20].leak();
    let stack = libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: spare.len() };
    // SAFETY: the stack is never freed, and a zeroed action is the default one. libFuzzer keeps its flag.
    unsafe {
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
    }
}

fn cpu_seconds() -> libc::time_t {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec
}

fn rust_in(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| rust_in(&entry.path())).collect(),
        Err(_) if path.extension().is_some_and(|end| end == "rs") => Vec::from_iter(fs::read_to_string(path)),
        Err(_) => Vec::new(),
    }
}
