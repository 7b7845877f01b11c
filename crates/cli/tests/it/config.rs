//! The settings file and the log bundle, from a terminal.

use std::fs;
use std::path::PathBuf;

use reins_testkit::Lab;
use serde_json::json;

use crate::support::{REINS, Running, Terminal};

fn settings_file(lab: &Lab) -> PathBuf {
    lab.reins(&["config", "path"]).exited(0).stdout.trim_end().into()
}

fn append(lab: &Lab, text: &str) {
    let path = settings_file(lab);
    fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + text).unwrap();
}

#[test]
fn check_warns_of_unknown_keys_and_fails_on_a_mistake() {
    let lab = Lab::new(&[]).unwrap();
    let path = settings_file(&lab).display().to_string();
    assert_eq!(lab.reins(&["config", "check"]).exited(0).stdout, format!("{path}: no mistakes\n"));

    append(&lab, "theme = 'Dark'\ncolour = 'teal'\n");
    let report = lab.reins(&["config", "check", "--json"]).json();
    assert_eq!((&report["ok"], &report["settings"]["theme"]), (&json!(true), &json!("dark")));
    assert_eq!(report["warnings"], json!([{ "line": 2, "message": "`colour` is not a setting" }]));

    append(&lab, "text_size = 40\n");
    assert_eq!(
        lab.reins(&["config", "check"]).exited(1).stdout,
        format!(
            "{path}:3: mistake: `text_size` must be a whole number from 12 to 20, without quotes\n\
             {path}:2: warning: `colour` is not a setting\n"
        )
    );
    assert_eq!(lab.reins(&["config", "check", "--json"]).exited(1).result()["mistakes"][0]["line"], 3);
    assert_eq!(lab.reins(&["config", "check", "--json", "absent.toml"]).exited(1).error_code(), "storage");
}

#[test]
fn a_process_that_starts_on_a_broken_file_uses_the_last_good_settings() {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    append(&lab, "[oops\n");
    let broken = fs::read(settings_file(&lab)).unwrap();

    let run = lab.reins(&["run", "--harness", "bad", "hello"]).exited(0);
    assert_eq!(run.stdout, "heard: hello\n");
    assert!(run.stderr.contains("settings.toml:3: mistake"), "{run:?}");
    assert_eq!(lab.reins(&["harness", "remove", "bad", "--json"]).exited(1).error_code(), "settings");
    assert_eq!(fs::read(settings_file(&lab)).unwrap(), broken);
}

#[test]
fn run_asks_whatever_the_windows_default_access() {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    append(&lab, "[defaults]\naccess = 'full'\n");
    lab.reins(&["run", "--harness", "bad", "hello"]).exited(0);
    assert_eq!(lab.reins(&["session", "list", "--json"]).json()[0]["access"], "ask");
}

#[test]
fn a_harness_gets_the_proxy_and_the_bundle_has_no_secret_or_conversation() {
    let lab = Lab::new(&[]).unwrap();
    // It tells what it was given, and dies with that and some of the conversation on its stderr.
    let agent = r#"echo "$https_proxy $NO_PROXY" > seen; echo "$PW my private words" >&2; exit 1"#;
    lab.reins(&["harness", "add", "teller", "--", "/bin/sh", "-c", agent, "planted-argument"]).exited(0);
    append(
        &lab,
        "# planted-comment\n[proxy]\nurl = 'http://me@127.0.0.1:9'\npassword_env = 'PW'\nkey = 'planted-value'\n",
    );
    let reins = |arguments: &[&str]| {
        let variables = [("PW", "planted-password"), ("NO_PROXY", ".corp"), ("no_proxy", "")];
        Running::spawn(lab.command(REINS).envs(variables).args(arguments), "").finish()
    };
    reins(&["run", "--harness", "teller", "my private words"]).exited(1);
    assert_eq!(
        fs::read_to_string(lab.project.join("seen")).unwrap(),
        "http://me:planted%2Dpassword@127.0.0.1:9 .corp,localhost,127.0.0.1,::1,127.0.0.0/8\n"
    );

    let logs = settings_file(&lab).with_file_name("logs");
    for log in fs::read_dir(&logs).unwrap() {
        assert!(!fs::read_to_string(log.unwrap().path()).unwrap().contains("planted"));
    }
    fs::write(logs.join("2000-01-01.log"), "an old line, API_KEY=planted-key and planted-password\n").unwrap();
    reins(&["diagnostics", "-o", "bundle.txt"]).exited(0);
    let bundle = fs::read_to_string(lab.project.join("bundle.txt")).unwrap();
    for wanted in [env!("CARGO_PKG_VERSION"), "codex: not installed", "127.0.0.1:9", "the thread ended", "an old line"]
    {
        assert!(bundle.contains(wanted), "{wanted} is missing from\n{bundle}");
    }
    assert!(!bundle.contains("planted") && !bundle.contains("private words"), "{bundle}");
}
