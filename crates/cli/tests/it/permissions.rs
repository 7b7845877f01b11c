//! The built-in harness's rules, from `settings.toml` to a call and back.

use std::fs;

use reins_protocol::{Access, Answer, ErrorCode, ItemStatus, RequestKind, SessionConfig};

use crate::support::{App, model_heard, project_files, script};

/// Adds to the settings, and gives their path.
fn append(app: &App, text: &str) -> String {
    let path = app.call(app.kernel.settings_get()).path;
    fs::write(&path, fs::read_to_string(&path).unwrap() + text).unwrap();
    path
}

#[test]
fn always_saves_the_rule_that_it_showed_and_no_other() {
    let app = App::new(&["reins"]);
    let path = append(&app, "\n[permissions]\nallow = [\n  \"fetch(docs.rs)\", # mine\n]\n");
    let touch = script![{ "shell": "touch a" }, { "text": "Done" }];
    let mut session = app.session("reins", Access::Ask);
    session.send(touch);
    let request = session.await_request();
    let RequestKind::Approval { rules, .. } = &request.kind else { panic!("not an approval: {request:#?}") };
    assert_eq!(rules, &["bash(touch a)"]);

    let always = |rule: &str| {
        let answer = Answer::AllowAlways { rules: vec![rule.into()] };
        app.try_wait(app.kernel.session_answer(session.id.clone(), request.id, answer)).unwrap()
    };
    assert_eq!(always("bash").unwrap_err().code, ErrorCode::Invalid);
    let good = fs::read_to_string(&path).unwrap();
    append(&app, "deny = [\"rm\"]\n");
    assert_eq!(always("bash(touch a)").unwrap_err().code, ErrorCode::Settings);
    fs::write(&path, good).unwrap();
    always("bash(touch a)").unwrap();
    session.finish().replied("Done");
    let saved = fs::read_to_string(&path).unwrap();
    assert!(saved.ends_with("allow = [\n  \"fetch(docs.rs)\", # mine\n  \"bash(touch a)\",\n]\n"), "{saved}");

    let mut other = app.session("reins", Access::Ask);
    assert_eq!(other.turn(touch).replied("Done").requests, []);
    let longer = script![{ "shell": "touch a b" }, { "text": "Done" }];
    assert_eq!(other.turn_answering(longer, Answer::Refuse { reason: None }).requests.len(), 1);
    assert_eq!(project_files(&app.lab), ["a"]);
}

#[test]
fn a_deny_rule_holds_at_full_access_for_commands_reads_and_searches() {
    let app = App::new(&["reins"]);
    fs::write(app.lab.project.join("diary.txt"), "marmalade").unwrap();
    let mut session = app.session("reins", Access::Full);
    session.turn(script![{ "text": "Open" }]).replied("Open");
    append(&app, "\r\n[Permissions]\r\nDeny = [\"Read(diary.txt)\", 'bash(rm *)']\r\n");

    let outcome = session.turn(script![{ "shell": "env /bin/rm -rf *" }, { "text": "Tried" }]).replied("Tried");
    assert_eq!(outcome.tool().1, ItemStatus::Refused);
    let prompt = script![
        { "tool": "read", "args": { "path": "diary.txt" } },
        { "tool": "grep", "args": { "pattern": "marm" } },
        { "shell": "cat diary.txt" },
        { "text": "Tried" },
    ];
    session.turn(prompt).replied("Tried");
    assert!(model_heard(&app.lab, "Read(diary.txt)") && !model_heard(&app.lab, "marmalade"));
    assert_eq!(project_files(&app.lab), ["diary.txt"]);
}

#[test]
fn an_edit_of_reinss_own_home_asks_in_a_project_that_holds_it() {
    let app = App::new(&["reins"]);
    let config = SessionConfig { access: Access::Edits, ..SessionConfig::new("reins".into()) };
    let created = app.call(app.kernel.session_create(app.lab.root.to_str().unwrap().to_owned(), config));
    let (own, plain) = (app.lab.reins_home.join("rules/mine.md"), app.lab.root.join("plain.md"));
    let write = |path| serde_json::json!({ "write": { "path": path, "content": "x" } });
    let work = script![write(&own), write(&plain), { "text": "Done" }];
    let outcome = app.watch(created.id).turn_answering(work, Answer::Refuse { reason: None }).replied("Done");
    assert_eq!((outcome.requests.len(), own.exists(), plain.exists()), (1, false, true));
}

#[test]
fn a_mistake_in_the_settings_never_lets_a_new_deny_rule_lapse() {
    for (table, asks) in [
        ("[permissions]\ndeny = ['bash(touch *)']\n[memory]\nmode = 'al'", 0),
        ("[permissions]\ndeny = ['bash(touch *)', 'write(.env)']", 1),
        ("[permissions]\ndenny = 'bash(touch *)'", 1),
        ("[permission]\ndeny = ['bash(touch *)']", 1),
        ("[permissions]\ndeny = ['bash(touch *)'", 1),
    ] {
        let app = App::new(&["reins"]);
        append(&app, &format!("\n{table}\n"));
        let touch = script![{ "shell": "touch a" }, { "text": "Done" }];
        let outcome = app.session("reins", Access::Full).turn_answering(touch, Answer::Refuse { reason: None });
        assert_eq!((outcome.requests.len(), project_files(&app.lab).len()), (asks, 0), "{table}");
    }
}
