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

const AWKWARD: [&str; 8] = ["a b", "说 \"hi\"", "%PATH%", "a&echo b", "^|<>", "!OS!", r"C:\end\", ""];

/// A folder of programs, with the fixture in it as `node.exe`.
fn with_node() -> (Home, std::path::PathBuf) {
    let home = Home::new();
    let script = home.file(r"my 工具\node_modules\agent\cli.js", "");
    std::fs::copy(FIXTURE, home.path().join(r"my 工具\node.exe")).unwrap();
    (home, script)
}

async fn arguments_through(home: &Home, shim: &str, args: &[&str]) -> std::io::Result<String> {
    let mut launch = home.launch(home.program(r"my 工具\agent.cmd", shim), args);
    launch.env = launch.env.with("PRINT_ARGUMENTS", "1");
    launch.output(PATIENCE).await
}

#[tokio::test]
async fn any_argument_reaches_the_script_behind_an_npm_shim() {
    let (home, script) = with_node();
    let shim = "CALL :find_dp0\r\nSET \"_prog=node\"\r\n\"%_prog%\"  \"%dp0%\\node_modules\\agent\\cli.js\" %*\r\n";
    let long = "x".repeat(10_000);
    let args = [&AWKWARD[..], &["two\nlines", &long]].concat();
    let expected = [&[script.to_str().unwrap()], &args[..]].concat();
    assert_eq!(arguments_through(&home, shim, &args).await.unwrap(), format!("{expected:?}"));
}

const PLAIN_SHIM: &str = "@\"%~dp0node.exe\" %*\r\n";

#[tokio::test]
async fn quotes_chinese_and_operators_stay_text_through_any_other_shim() {
    let args: Vec<_> = AWKWARD.into_iter().filter(|arg| !arg.contains('%')).collect();
    assert_eq!(arguments_through(&with_node().0, PLAIN_SHIM, &args).await.unwrap(), format!("{args:?}"));
}

#[tokio::test]
async fn variables_stay_text_through_any_other_shim() {
    assert_eq!(arguments_through(&with_node().0, PLAIN_SHIM, &AWKWARD).await.unwrap(), format!("{AWKWARD:?}"));
}

#[tokio::test]
async fn a_line_break_is_refused_by_any_other_shim() {
    let error = arguments_through(&with_node().0, PLAIN_SHIM, &["a\necho b"]).await.unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::InvalidInput, "{error}");
}

#[tokio::test]
async fn a_shim_is_told_not_to_look_for_programs_in_the_project() {
    let home = Home::new();
    let mut launch = home.launch(home.program("agent.cmd", "@echo [%NoDefaultCurrentDirectoryInExePath%]\r\n"), &[]);
    launch.env = launch.env.without("NoDefaultCurrentDirectoryInExePath");
    assert_eq!(launch.output(PATIENCE).await.unwrap(), "[1]\r\n");
}

#[tokio::test]
async fn a_terminal_runs_a_program_and_ends_with_it() {
    let home = Home::new();
    let mut launch = home.launch(FIXTURE, &["greetings"]);
    launch.env = launch.env.with("PRINT_ARGUMENTS", "1");
    let (mut terminal, mut shown) = (launch.spawn_in_terminal(80, 24).unwrap(), Vec::new());
    while let Some(bytes) = tokio::time::timeout(PATIENCE, terminal.output.recv()).await.unwrap() {
        // Windows waits to be told where the cursor is.
        if bytes.windows(4).any(|four| four == b"\x1b[6n") {
            terminal.input.send(b"\x1b[1;1R".into()).await.unwrap();
        }
        shown.extend(bytes);
    }
    assert!(String::from_utf8_lossy(&shown).contains("greetings"), "{}", shown.escape_ascii());
    assert!(terminal.child.wait().await.unwrap().success());
}
