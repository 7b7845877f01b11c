use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use reins_process::StderrTail;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{Home, PATIENCE};

#[tokio::test]
async fn the_program_gets_exactly_its_arguments_folder_and_environment() {
    let home = Home::new();
    let printed = home.launch("printf", &["[%s]", "a b", "", "x\ny"]).output(PATIENCE).await.unwrap();
    assert_eq!(printed, "[a b][][x\ny]");
    let folder = home.sh("pwd -P").output(PATIENCE).await.unwrap();
    assert_eq!(folder, format!("{}\n", home.path().canonicalize().unwrap().display()));
    let variables = home.launch("env", &[]).output(PATIENCE).await.unwrap();
    assert_eq!(variables, format!("HOME={}\nPATH=/usr/bin:/bin\n", home.path().display()));
}

#[tokio::test]
async fn wait_gives_the_programs_own_status_and_all_its_stderr() {
    let (home, stderr) = (Home::new(), StderrTail::default());
    let mut child = home.sh(r"seq 100000 >&2; printf '\033[31mlast\033[0m' >&2; exit 3").spawn(&stderr).unwrap();
    assert_eq!(child.wait().await.unwrap().code(), Some(3));
    assert!(stderr.text().ends_with("99999\n100000\nlast"));
    child.terminate().await;
    assert_eq!(child.wait().await.unwrap().code(), Some(3));

    let mut child = home.sh("kill -9 0").spawn(&stderr).unwrap();
    assert_eq!(child.wait().await.unwrap().signal(), Some(9));
}

#[tokio::test]
async fn a_cancelled_wait_leaves_the_program_and_its_stdin_alone() {
    let home = Home::new();
    let mut child = home.sh("read code; exit $code").spawn(&StderrTail::default()).unwrap();
    assert!(tokio::time::timeout(Duration::ZERO, child.wait()).await.is_err());
    child.stdin.as_mut().unwrap().write_all(b"7\n").await.unwrap();
    assert_eq!(child.wait().await.unwrap().code(), Some(7));
}

#[tokio::test]
async fn closing_stdout_is_seen_while_the_program_lives() {
    let home = Home::new();
    let mut child = home.sh("echo bye; exec >&-; exec sleep 300").spawn(&StderrTail::default()).unwrap();
    let mut output = String::new();
    child.stdout.as_mut().unwrap().read_to_string(&mut output).await.unwrap();
    assert_eq!(output, "bye\n");
    child.terminate().await;
    assert_eq!(child.wait().await.unwrap().signal(), Some(15));
}

#[tokio::test]
async fn what_is_missing_is_named() {
    let home = Home::new();
    let gone = home.path().join("gone");
    let mut launches = [home.launch(&gone, &[]), home.sh(""), home.sh("")];
    launches[1].cwd = gone.clone();
    launches[2].supervisor = gone.clone();
    for launch in launches {
        let error = launch.spawn(&StderrTail::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().contains(gone.to_str().unwrap()), "{error}");
    }
    let error = home.launch(home.file("plain", ""), &[]).spawn(&StderrTail::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    let error = home.launch(home.program("script", "#!/no/such/shell\n"), &[]).output(PATIENCE).await.unwrap_err();
    assert!(error.to_string().ends_with("check the interpreter in its first line"), "{error}");
}

#[tokio::test]
async fn output_reports_failure_hanging_and_flooding() {
    let home = Home::new();
    let error = home.sh("echo broken >&2; exit 2").output(PATIENCE).await.unwrap_err();
    assert_eq!(error.to_string(), "/bin/sh failed (exit status: 2): broken");
    let error = home.sh("sleep 300").output(Duration::from_millis(50)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TimedOut);
    let error = home.sh("yes").output(PATIENCE).await.unwrap_err();
    assert_eq!(error.to_string(), "/bin/sh printed more than 16 MiB");
}

#[tokio::test]
async fn the_open_file_limit_of_a_macos_app_is_raised() {
    let script = format!("ulimit -S -n 256 && exec '{}' /bin/sh -c 'ulimit -n'", crate::FIXTURE);
    assert_eq!(Home::new().sh(&script).output(PATIENCE).await.unwrap(), "1024\n");
}
