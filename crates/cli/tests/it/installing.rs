//! `reins rules install` and `reins memory hooks`, from a terminal.

use std::fs;
use std::path::PathBuf;

use reins_testkit::Lab;

use crate::support::Terminal;

const MINE: &str = "\u{feff}<!-- mine -->\r\nUse tabs.\r\n";

#[test]
fn rules_and_hooks_reach_each_account_and_leave_the_users_bytes() {
    let lab = Lab::new(&[]).unwrap();
    let file = lab.home.join(".codex/AGENTS.md");
    fs::create_dir_all(lab.home.join(".codex")).unwrap();
    fs::write(&file, MINE).unwrap();
    let account = lab.reins(&["account", "add", "codex", "work", "--json"]).json();
    let account = PathBuf::from(account["folder"].as_str().unwrap());

    let preview = lab.reins(&["rules", "install", "--harness", "codex", "--dry-run"]).exited(0).stdout;
    assert!(preview.contains(&format!("Would edit {} (codex)", file.display())), "{preview}");
    assert_eq!(fs::read_to_string(&file).unwrap(), MINE);
    lab.reins(&["rules", "install", "--harness", "codex", "--harness", "cursor"]).exited(0);
    lab.reins(&["memory", "hooks", "install", "--harness", "codex"]).exited(0);
    assert!(account.join("AGENTS.md").exists() && account.join("hooks.json").exists());
    assert!(lab.project.join(".cursor/rules/reins.mdc").exists());
    assert_eq!(lab.reins(&["rules", "health", "--json"]).json()["ok"], true);

    let installed = fs::read_to_string(&file).unwrap();
    fs::write(&file, installed.replace("<!-- reins:end", "An edit\r\n<!-- reins:end") + "Added.\r\n").unwrap();
    assert_eq!(lab.reins(&["rules", "health", "--json"]).exited(1).result()["rules"][0]["state"], "blocked");
    assert_eq!(lab.reins(&["rules", "uninstall", "--json"]).exited(1).error_code(), "in_the_way");
    lab.reins(&["rules", "uninstall", "--force"]).exited(0);
    lab.reins(&["memory", "hooks", "uninstall"]).exited(0);
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{MINE}Added.\r\n"));
    assert_eq!(fs::read_dir(account).unwrap().count(), 0);
    assert!(!lab.project.join(".cursor").exists());
}

#[test]
fn a_harness_may_look_but_not_install() {
    let mut lab = Lab::new(&[]).unwrap();
    lab.environment.insert("REINS_SESSION".into(), "some-session".into());
    for command in [&["rules", "install"][..], &["rules", "restore"], &["memory", "hooks", "install"]] {
        let args = [command, &["--harness", "claude", "--json"]].concat();
        assert_eq!(lab.reins(&args).exited(1).error_code(), "inside_session");
    }
    assert_eq!(lab.reins(&["rules", "status", "--harness", "claude", "--json"]).json()[0]["state"], "not_installed");
    assert!(!lab.home.join(".claude").exists());
}
