//! Finds a lab's processes by their working folder, which holds through `setsid` and a sandbox's own ids.

use std::time::Duration;

use reins_testkit::Lab;

use super::{eventually, holds_within};

/// Less than the 30 s after which Cline ends a command by itself, which would pass for Reins having done so.
const TIME_TO_DIE: Duration = Duration::from_secs(20);

#[track_caller]
pub fn await_process(lab: &Lab, name: &str) {
    eventually(&format!("`{name}` runs"), || is_running(lab, name));
}

#[track_caller]
pub fn await_gone(lab: &Lab, name: &str) {
    assert!(holds_within(TIME_TO_DIE, || !is_running(lab, name)), "`{name}` still runs");
}

#[track_caller]
pub fn await_no_processes(lab: &Lab) {
    assert!(holds_within(TIME_TO_DIE, || names(lab).is_empty()), "processes are left: {:?}", names(lab));
}

fn is_running(lab: &Lab, name: &str) -> bool {
    names(lab).iter().any(|running| running == name)
}

#[cfg(target_os = "linux")]
fn names(lab: &Lab) -> Vec<String> {
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    processes
        .filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&lab.root)))
        .filter_map(|process| Some(std::fs::read_to_string(process.join("comm")).ok()?.trim_end().to_owned()))
        .collect()
}

#[cfg(not(target_os = "linux"))]
fn names(lab: &Lab) -> Vec<String> {
    let mut lsof = std::process::Command::new("lsof");
    let listing = lsof.args(["-a", "-d", "cwd", "-F", "c", "+D"]).arg(&lab.root).output().unwrap().stdout;
    String::from_utf8_lossy(&listing).lines().filter_map(|line| line.strip_prefix('c')).map(str::to_owned).collect()
}
