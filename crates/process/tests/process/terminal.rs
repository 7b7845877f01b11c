//! Programs on a terminal.

use std::process::Stdio;

use reins_process::Terminal;

use crate::supervision::{UNRULY, assert_all_end, first_line, survivors};
use crate::{FIXTURE, Home, PATIENCE};

async fn run(terminal: &mut Terminal, typed: &str, wanted: &str) {
    terminal.input.send(typed.into()).await.unwrap();
    let mut seen = Vec::new();
    while !String::from_utf8_lossy(&seen).contains(wanted) {
        let more = tokio::time::timeout(PATIENCE, terminal.output.recv()).await.ok().flatten();
        seen.extend(more.unwrap_or_else(|| panic!("no {wanted} in {}", String::from_utf8_lossy(&seen))));
    }
}

fn shell(home: &Home) -> Terminal {
    home.launch("bash", &["--norc"]).spawn_in_terminal(80, 24).unwrap()
}

#[tokio::test]
async fn a_shell_has_its_size_job_control_and_exit_code() {
    let home = Home::new();
    let mut terminal = shell(&home);
    run(&mut terminal, "stty size\r", "24 80").await;
    terminal.screen.resize(100, 30).unwrap();
    run(&mut terminal, "stty size\r", "30 100").await;
    run(&mut terminal, "yes\r", "y\r\ny\r\n").await;
    run(&mut terminal, "\x03", "^C").await;
    run(&mut terminal, "echo status $?; exit 3\r", "status 130").await;
    assert_eq!(terminal.child.wait().await.unwrap().code(), Some(3));
}

#[tokio::test]
async fn closing_ends_every_process_and_runs_nothing_half_typed() {
    let home = Home::new();
    home.file("unruly", UNRULY);
    let mut terminal = shell(&home);
    run(&mut terminal, "sh unruly </dev/null; echo $((6 * 7))done\r", "42done").await;
    run(&mut terminal, "touch typed", "typed").await;
    assert!(survivors(&home).len() >= 6);
    drop(terminal.input);
    terminal.child.terminate().await;
    assert_eq!(survivors(&home), [""; 0]);
    assert!(!home.path().join("typed").exists());
}

#[tokio::test]
async fn nothing_outlives_a_killed_reins() {
    let home = Home::new();
    let mut reins = tokio::process::Command::new(FIXTURE);
    reins.args(["/bin/sh", "-c", UNRULY]).env_clear().envs(home.env().with("ON_TERMINAL", "1").vars());
    let mut reins = reins.current_dir(home.path()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    first_line(reins.stdout.as_mut().unwrap()).await;
    assert!(survivors(&home).len() >= 6);
    reins.kill().await.unwrap();
    assert_all_end(&home).await;
}
