use std::fs;
use std::path::PathBuf;

use reins_process::Environment;
use reins_protocol::{Access, ErrorCode, Settings, SettingsProblem, Theme};
use toml_edit::Value;

use super::read::read;
use super::{Proxy, SettingsFile, edit};

const SAMPLE: &str = r#"# Mine
theme = "dark"  # easier at night
colour = "teal"

[defaults]
access = "read-only"

[shortcuts]
# As in my editor
pane.split_right = "Mod+D"  # not Mod+\
"search.open" = ""

[harness.codex]
path = "~/codex"
"#;

fn changed(text: &str, key: &[&str], value: Option<Value>) -> String {
    edit::change(text, &key.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>(), value).unwrap()
}

fn listed(problems: &[SettingsProblem]) -> Vec<String> {
    problems.iter().map(|problem| format!("{}: {}", problem.line.unwrap_or(0), problem.message)).collect()
}

fn home() -> (tempfile::TempDir, SettingsFile, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let home = crate::home::prepare(folder.path()).unwrap();
    (folder, SettingsFile::new(&home), home.join("settings.toml"))
}

#[test]
fn a_secret_among_arguments_or_variables_and_a_path_as_an_accounts_name_are_mistakes() {
    let text = "[harness.a]\nargs = ['--password=swordfish']\nenv = ['DB_PASSWORD=swordfish']\naccounts.'../up' = ''\n\
        [harness.b]\nenv = ['no name']\n[harness.c]\nenv = ['DB_PASSWORD=$MINE', 'Colour=a=b']\naccounts.Work = ''\n";
    let reading = read(text);
    assert_eq!(reading.mistakes.iter().map(|mistake| mistake.line).collect::<Vec<_>>(), [2, 3, 4, 6].map(Some));
    assert!(!listed(&reading.mistakes).concat().contains("swordfish"));
    let fine = &reading.settings.harness[&"c".into()];
    assert_eq!((fine.env[1].as_str(), fine.accounts.get("work")), ("Colour=a=b", Some(&None)));
}

#[test]
fn a_bom_crlf_and_letter_case_read_as_the_clean_file_does() {
    let clean = read(SAMPLE).settings;
    assert_eq!((clean.theme, clean.defaults.access), (Theme::Dark, Access::ReadOnly));
    assert_eq!(
        clean.shortcuts,
        [("pane.split_right".into(), "Mod+D".into()), ("search.open".into(), "".into())].into()
    );

    let shouted = SAMPLE.to_uppercase().replace("MOD+D", "Mod+D").replace("~/CODEX", "~/codex");
    for text in [format!("\u{FEFF}{SAMPLE}"), SAMPLE.replace('\n', "\r\n"), shouted] {
        let reading = read(&text);
        assert_eq!((reading.settings, reading.mistakes), (clean.clone(), vec![]), "{text}");
        assert_eq!(listed(&reading.warnings), ["3: `colour` is not a setting"]);
    }
}

#[test]
fn every_mistake_has_its_line_and_none_quotes_a_password() {
    let text = "theme = 'blue'\ntext_size = 21\nlanguage = 'en'\nLanguage = 'zh'\ndefaults = 1\neditor = \"C:\\tools\"\n\
                [proxy]\nurl = 'http://me:hunter2@proxy:1'\npassword = 'hunter2'\nkeep_awake = false\n";
    let reading = read(text);
    let lines: Vec<_> = reading.mistakes.iter().filter_map(|mistake| mistake.line).collect();
    assert_eq!(lines, [1, 2, 4, 5, 6, 8, 9]);
    assert!(!format!("{:?}", reading.mistakes).contains("hunter2"));
    assert_eq!(listed(&reading.warnings), ["10: `proxy.keep_awake` is not a setting; move it above the first [table]"]);
    assert_eq!(read("\u{FEFF}# 注释\r\n\r\ntheme = dark\r\n").mistakes[0].line, Some(3));
    assert!(read("theme = “dark”").mistakes[0].message.contains("retype the \"“\""));
}

#[test]
fn a_change_touches_only_its_own_key() {
    let windows = format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n").replace("theme", "Theme"));
    for text in [SAMPLE, &windows] {
        assert_eq!(changed(text, &["theme"], Some("light".into())), text.replace("dark", "light"));
        let shortcut = changed(text, &["shortcuts", "pane.split_right"], Some("F6".into()));
        assert_eq!(shortcut, text.replace("Mod+D", "F6"));
    }
    assert_eq!(changed("# Mine", &["text_size"], Some(16.into())), "# Mine\ntext_size = 16\n");
    assert_eq!(changed("", &["harness", "codex", "model"], Some("m".into())), "[harness.codex]\nmodel = \"m\"\n");
    let inline = changed("harness = { a = { path = 'p' } }", &["harness", "b", "model"], Some("m".into()));
    assert_eq!(read(&inline).settings.harness.len(), 2, "{inline}");
}

#[test]
fn a_key_is_removed_without_its_comments() {
    let without = changed(SAMPLE, &["shortcuts", "pane.split_right"], None);
    assert_eq!(without, SAMPLE.replace(r#"pane.split_right = "Mod+D"  "#, ""));
    assert_eq!(changed(SAMPLE, &["shortcuts", "search.open"], None), SAMPLE.replace("\"search.open\" = \"\"\n", ""));
    assert_eq!(changed(SAMPLE, &["proxy", "url"], None), SAMPLE);
    let inline = changed("proxy = { url = 'p', no_proxy = 'a' }\n", &["proxy", "url"], None);
    assert_eq!(inline, "proxy = { no_proxy = 'a' }\n");
}

#[test]
fn a_refused_change_leaves_the_file_alone() {
    let (_folder, file, path) = home();
    fs::write(&path, SAMPLE).unwrap();
    for (key, value) in [("text_size", 99), ("no_such_key", 1)] {
        assert_eq!(file.change(&[key.to_owned()], Some(value.into())).unwrap_err().code, ErrorCode::Invalid);
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), SAMPLE);
}

#[test]
fn a_broken_file_keeps_the_last_good_settings_and_a_deleted_one_does_not() {
    let (_folder, file, path) = home();
    fs::write(&path, SAMPLE).unwrap();
    let good = file.state().settings;
    for broken in [&b"text_size = 16\ntheme = "[..], b"text_size = 16\n# caf\xe9"] {
        fs::write(&path, broken).unwrap();
        let state = file.state();
        assert_eq!((state.settings, state.mistakes[0].line), (good.clone(), Some(2)));
        assert_eq!(file.change(&["theme".to_owned()], None).unwrap_err().code, ErrorCode::Settings);
        assert_eq!(fs::read(&path).unwrap(), broken);
    }
    fs::remove_file(&path).unwrap();
    assert_eq!(file.state().settings, Settings::default());
}

#[cfg(unix)]
#[tokio::test]
async fn saves_by_rename_and_through_a_link_are_noticed() {
    let (_folder, file, path) = home();
    let dotfiles = tempfile::tempdir().unwrap();
    let (sender, mut states) = tokio::sync::mpsc::channel(4);
    tokio::spawn(super::watch::follow(file.clone(), sender));
    let mut next_size = async || {
        let state = tokio::time::timeout(std::time::Duration::from_secs(60), states.recv()).await;
        state.unwrap().unwrap().settings.text_size
    };
    let save = |path: &std::path::Path, size: u8| {
        crate::home::write_atomically(path, format!("text_size = {size}\n").as_bytes()).unwrap();
    };
    assert_eq!(next_size().await, 14);
    for size in [15, 16] {
        save(&path, size);
        assert_eq!(next_size().await, size);
    }

    let (target, link) = (dotfiles.path().join("reins.toml"), path.with_extension("link"));
    save(&target, 17);
    std::os::unix::fs::symlink(&target, &link).unwrap();
    fs::rename(&link, &path).unwrap();
    assert_eq!(next_size().await, 17);
    save(&target, 18);
    assert_eq!(next_size().await, 18);
    file.change(&["text_size".to_owned()], Some(19.into())).unwrap();
    assert_eq!(next_size().await, 19);
    assert!(path.is_symlink());
}

#[test]
fn the_proxy_gets_its_password_and_spares_loopback_and_the_users_hosts() {
    let settings =
        read("[proxy]\nurl = 'me@proxy.example:80'\npassword_env = 'PW'\nno_proxy = 'a.example, b'").settings;
    let user = Environment::from_vars([("PW", "p@ss/1"), ("NO_PROXY", "b,.corp")]);
    let given = Proxy::new(&settings.proxy, &user).unwrap().given_to(user.clone());
    for name in ["http_proxy", "HTTPS_PROXY", "ALL_PROXY"] {
        assert_eq!(given.get(name).unwrap(), "http://me:p%40ss%2F1@proxy.example:80");
    }
    assert_eq!(given.get("no_proxy").unwrap(), "b,.corp,a.example,localhost,127.0.0.1,::1,127.0.0.0/8");
    assert!(Proxy::new(&Settings::default().proxy, &user).is_none());
}

#[test]
fn collaboration_is_on_until_it_is_switched_off_and_takes_teams_with_it() {
    assert!(read("").settings.collaboration.teams_on());
    let text =
        "[Collaboration]\r\nenabled = false\r\n[collaboration.roles.Plan-Reviewer]\r\nharness = 'Codex'\r\nmodel = 'X'";
    let collaboration = read(text).settings.collaboration;
    assert!(collaboration.teams && !collaboration.teams_on());
    let role = collaboration.role("plan-reviewer");
    assert_eq!((role.harness, role.model.as_deref()), (Some("codex".into()), Some("X")));
    assert_eq!(
        listed(&read("[collaboration]\nteams = 'no'\nroles.tester = 'pi'").mistakes),
        [
            "2: `collaboration.teams` must be true or false, without quotes",
            "3: `collaboration.roles.tester` must be a table, as in [collaboration.roles.tester]",
        ]
    );
}
