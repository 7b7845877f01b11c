use std::time::Duration;

use reins_process::Environment;

use crate::{FIXTURE, Home, PATIENCE};

async fn probe(home: &Home, shell: &str, timeout: Duration) -> Environment {
    let env = home.env().with("SHELL", shell).with("PATH", "/usr/bin:/bin:/from/terminal");
    env.with("KEPT", "yes").with("SSH_AUTH_SOCK", "/desktop/agent").with_login_shell(FIXTURE.as_ref(), timeout).await
}

/// The startup file prints, reads its input and leaves a job behind, as real ones do.
async fn reads_startup_file(shell: &str, file: &str) {
    let home = Home::new();
    let program = home.program("tools/agent", "");
    let script = "echo NOISE=1; printf 'no newline'; echo oops >&2; read answer; sleep 300 &\n\
        export NOTE='one\ntwo=2 三'; export PATH=\"$HOME/tools:/usr/bin:/bin\"; export SSH_AUTH_SOCK=/dead/agent\n";
    home.file(file, script);
    let env = probe(&home, shell, PATIENCE).await;
    assert_eq!(env.get("NOTE").unwrap_or_default(), "one\ntwo=2 三", "is {shell} installed?");
    assert_eq!(env.get("KEPT").unwrap(), "yes");
    assert_eq!(env.get("SSH_AUTH_SOCK").unwrap(), "/desktop/agent");
    assert_eq!(env.find("agent"), Some(program));
    assert!(env.get("PATH").unwrap().to_str().unwrap().ends_with("/tools:/usr/bin:/bin:/from/terminal"));
    assert_eq!(["NOISE", "PWD", "REINS_SHELL_PROBE"].map(|name| env.get(name)), [None; 3]);
}

#[tokio::test]
async fn bash() {
    reads_startup_file("bash", ".bash_profile").await;
}

#[tokio::test]
async fn zsh() {
    reads_startup_file("zsh", ".zshrc").await;
}

#[tokio::test]
async fn fish() {
    reads_startup_file("fish", ".config/fish/config.fish").await;
}

#[tokio::test]
async fn a_shell_that_hangs_exits_or_is_missing_changes_nothing() {
    for (shell, ending) in [("bash", "sleep 300"), ("bash", "exit 0"), ("bash", "exit 1"), ("/no/such/shell", "")] {
        let home = Home::new();
        home.file(".bash_profile", &format!("export KEPT=no; {ending}"));
        assert_eq!(probe(&home, shell, Duration::from_millis(500)).await.get("KEPT").unwrap(), "yes");
    }
}
