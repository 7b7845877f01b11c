//! No process outlives Reins. A test's processes are told from all others by the `HOME` that they inherit.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use reins_process::{Child, StderrTail};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::{FIXTURE, Home, PATIENCE};

/// Starts tools that try each way of getting loose, and prints the supervisor's id once they all have.
pub const UNRULY: &str = r#"
    start() { mkfifo ready; "$@" & read _ < ready; rm ready; }
    start sh -c 'echo > ready; exec sleep 300'
    start setsid sh -c 'echo > ready; exec sleep 300'
    start setsid sh -c '(setsid sh -c "echo > ready; exec sleep 300" &)'
    start setsid sh -c 'trap "" TERM HUP; echo > ready; exec sleep 300'
    start setsid sh -c 'echo > ready; kill -STOP $$'
    start setsid sh -c 'trap "" TERM; echo > ready; for i in $(seq 300); do setsid sleep 300 & sleep 0.01; done'
    echo $PPID
    read _
"#;

pub fn survivors(home: &Home) -> Vec<String> {
    let mark = format!("HOME={}\0", home.path().display());
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let is_ours = |environ: Vec<u8>| String::from_utf8_lossy(&environ).contains(&mark);
    let ours = processes.filter(|process| fs::read(process.join("environ")).is_ok_and(is_ours));
    ours.filter_map(|process| fs::read_to_string(process.join("cmdline")).ok()).collect()
}

/// For the cases in which nobody is left to say that the tree has gone.
pub async fn assert_all_end(home: &Home) {
    let began = Instant::now();
    while let Some(survivor) = survivors(home).first() {
        assert!(began.elapsed() < PATIENCE, "{survivor} is still running");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub async fn first_line(stdout: impl AsyncRead + Unpin) -> String {
    BufReader::new(stdout).lines().next_line().await.unwrap().unwrap()
}

/// The child, once it has printed a line, and that line.
async fn start(home: &Home, script: &str) -> (Child, String) {
    let mut child = home.sh(script).spawn(&StderrTail::default()).unwrap();
    let line = first_line(child.stdout.as_mut().unwrap()).await;
    (child, line)
}

fn kill(signal: &str, target: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {target}")]).status().unwrap().success());
}

#[tokio::test]
async fn terminate_returns_when_none_is_left() {
    let home = Home::new();
    let (mut child, _) = start(&home, UNRULY).await;
    assert!(survivors(&home).len() >= 6);
    child.terminate().await;
    assert_eq!(survivors(&home), [""; 0]);
}

#[tokio::test]
async fn the_tree_ends_when_the_program_exits() {
    let home = Home::new();
    let (mut child, _) = start(&home, &format!("{UNRULY} exit 4")).await;
    child.stdin = None;
    assert_eq!(child.wait().await.unwrap().code(), Some(4));
    assert_eq!(survivors(&home), [""; 0]);
}

#[tokio::test]
async fn the_tree_ends_when_the_child_is_dropped() {
    let home = Home::new();
    let (mut child, _) = start(&home, UNRULY).await;
    let _still_open = child.stdin.take();
    drop(child);
    assert_all_end(&home).await;
}

#[tokio::test]
async fn the_tree_ends_when_reins_and_its_whole_group_are_killed() {
    let home = Home::new();
    let mut command = tokio::process::Command::new(FIXTURE);
    command.args(["sh", "-c", &format!("{UNRULY} sleep 300")]).current_dir(home.path());
    command.env_clear().envs(home.env().vars()).process_group(0).stdout(Stdio::piped()).kill_on_drop(true);
    let mut reins = command.spawn().unwrap();
    first_line(reins.stdout.as_mut().unwrap()).await;
    kill("KILL", &format!("-{}", reins.id().unwrap()));
    assert_eq!(reins.wait().await.unwrap().signal(), Some(9));
    assert_all_end(&home).await;
}

#[tokio::test]
async fn the_tree_ends_when_the_supervisor_is_signalled() {
    for signal in ["TERM", "HUP"] {
        let home = Home::new();
        let (mut child, supervisor) = start(&home, UNRULY).await;
        kill(signal, &supervisor);
        assert_eq!(child.wait().await.unwrap().signal(), Some(15));
        assert_eq!(survivors(&home), [""; 0]);
    }
}

#[tokio::test]
async fn reins_ends_the_tree_if_the_supervisor_is_killed() {
    let home = Home::new();
    let (mut child, supervisor) = start(&home, "trap '' TERM; sleep 300 & echo $PPID; wait").await;
    kill("KILL", &supervisor);
    assert_eq!(child.wait().await.unwrap().signal(), Some(9));
    assert_eq!(survivors(&home), [""; 0]);
}

#[tokio::test]
async fn a_process_that_keeps_moving_to_a_new_id_is_caught() {
    let home = Home::new();
    // Each copy holds stdout open, and starts the next for as long as the test's folder exists.
    home.program("hop", "#!/bin/sh\nsetsid \"$HOME/hop\" &\n");
    let (mut child, _) = start(&home, "trap '' TERM; ./hop; echo started; read _").await;
    child.terminate().await;
    let mut sink = tokio::io::sink();
    let closed = tokio::io::copy(child.stdout.as_mut().unwrap(), &mut sink);
    assert_eq!(tokio::time::timeout(PATIENCE, closed).await.unwrap().unwrap(), 0);
}

#[tokio::test]
async fn a_program_may_tidy_up_before_it_is_killed() {
    let home = Home::new();
    let (mut child, _) = start(&home, "trap 'echo saved > state; exit 0' TERM; echo ready; read _").await;
    child.terminate().await;
    assert_eq!(child.wait().await.unwrap().code(), Some(0));
    assert_eq!(fs::read_to_string(home.path().join("state")).unwrap(), "saved\n");
}

#[tokio::test]
async fn the_supervisor_is_not_named_reins_and_keeps_its_lifeline_to_itself() {
    let script = "cat /proc/$PPID/comm; ls -l /proc/$$/fd | grep -c socket; grep SigBlk /proc/self/status";
    let output = Home::new().sh(script).output(PATIENCE).await.unwrap();
    assert_eq!(output, "harness-guard\n0\nSigBlk:\t0000000000000000\n");
}
