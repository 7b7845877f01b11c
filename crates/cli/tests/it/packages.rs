//! What the packages count on: completions, and portable mode.

use std::fs;
use std::path::Path;

use reins_testkit::Lab;

use crate::support::{REINS, Terminal};

fn stdout(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn shells_complete_commands_and_their_flags() {
    let lab = Lab::new(&[]).unwrap();
    let script = |shell: &str| {
        let file = lab.root.join(shell);
        fs::write(&file, &lab.reins(&["completions", shell]).exited(0).stdout).unwrap();
        file
    };
    let ask_bash =
        r#"source "$1"; COMP_WORDS=(reins run --har); COMP_CWORD=2; _reins reins --har run; echo $COMPREPLY"#;
    assert_eq!(stdout(lab.command("bash").args(["-c", ask_bash, "bash"]).arg(script("bash"))), "--harness\n");

    // The lab's PATH lacks Homebrew's folder.
    let path = std::env::var_os("PATH").unwrap();
    let ask_fish = "function reins; end; source $argv; complete --do-complete 'reins session ren'";
    let offered =
        stdout(lab.command("fish").env("PATH", path).args(["--no-config", "-c", ask_fish]).arg(script("fish")));
    assert!(offered.starts_with("rename\t"), "{offered}");

    stdout(lab.command("zsh").arg("-n").arg(script("zsh")));
    assert!(fs::read_to_string(script("powershell")).unwrap().contains("'reins;session;rename'"));
    assert!(!lab.reins_home.exists(), "a package's build runs this, so it must make no home");
}

#[test]
fn a_portable_reins_keeps_its_home_beside_it_unless_one_is_named() {
    let lab = Lab::new(&[]).unwrap();
    let (folder, link) = (lab.root.join("便携 stick"), lab.root.join("link"));
    fs::create_dir(&folder).unwrap();
    let program = folder.join("reins");
    if fs::hard_link(REINS, &program).is_err() {
        stdout(lab.command("cp").arg(REINS).arg(&program));
    }
    std::os::unix::fs::symlink(&program, &link).unwrap();
    fs::write(folder.join("portable"), "").unwrap();
    let settings_in = |home: &Path| format!("{}\n", home.join("settings.toml").display());

    let path = stdout(lab.command(&link).env_remove("REINS_HOME").args(["config", "path"]));
    assert_eq!(path, settings_in(&folder.join("data")));
    assert_eq!(stdout(lab.command(&link).args(["config", "path"])), settings_in(&lab.reins_home));
}
