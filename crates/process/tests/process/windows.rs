use std::process::Stdio;

use reins_process::StderrTail;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::{FIXTURE, Home, PATIENCE};

/// Runs `end` once the sleeping fixture has started. Its stdout closes only when it is gone.
async fn assert_ended_by(stdout: impl AsyncRead + Unpin, end: impl Future) {
    let (mut stdout, mut output) = (BufReader::new(stdout), String::new());
    stdout.read_line(&mut output).await.unwrap();
    end.await;
    tokio::time::timeout(PATIENCE, stdout.read_to_string(&mut output)).await.unwrap().unwrap();
    assert_eq!(output, "ready\n");
}

#[tokio::test]
async fn an_npm_shim_is_found_and_run() {
    let home = Home::new();
    home.program(r"AppData\npm\agent", "#!/bin/sh");
    let shim = home.program(r"AppData\npm\agent.cmd", "@echo [%~1]\r\n");
    assert_eq!(home.env().find("agent"), Some(shim));
    assert_eq!(home.launch("agent", &["a b"]).output(PATIENCE).await.unwrap(), "[a b]\r\n");
}

#[test]
fn names_ignore_case() {
    assert_eq!(Home::new().env().with("Path", "a").with("PATH", "b").get("path").unwrap(), "b");
}

#[tokio::test]
async fn wait_gives_the_status_and_stderr() {
    let (home, stderr) = (Home::new(), StderrTail::default());
    let shim = home.program("agent.cmd", "@echo broken>&2\r\n@exit 3\r\n");
    assert_eq!(home.launch(shim, &[]).spawn(&stderr).unwrap().wait().await.unwrap().code(), Some(3));
    assert_eq!(stderr.text(), "broken\n");
}

#[tokio::test]
async fn terminate_reaches_what_a_shim_started() {
    let home = Home::new();
    let shim = home.program("agent.cmd", &format!("@\"{}\"\r\n", std::path::absolute(FIXTURE).unwrap().display()));
    let mut child = home.launch(shim, &[]).spawn(&StderrTail::default()).unwrap();
    assert_ended_by(child.stdout.take().unwrap(), child.terminate()).await;
}

#[tokio::test]
async fn the_tree_ends_when_reins_is_killed() {
    // The child inherits its parent's stdout handle too, since Windows passes on every inheritable one.
    let mut reins = tokio::process::Command::new(FIXTURE).arg(FIXTURE).stdout(Stdio::piped()).spawn().unwrap();
    assert_ended_by(reins.stdout.take().unwrap(), reins.kill()).await;
}
