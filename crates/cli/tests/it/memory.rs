//! `reins memory`, and what the model is sent of it.

use std::fs;

use reins_protocol::{Access, SettingValue};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, REINS, Running, Terminal, model_heard, script};

#[track_caller]
fn memory(lab: &Lab, arguments: &[&str]) -> Value {
    lab.reins(&[&["memory", "--json"], arguments].concat()).json()
}

#[test]
fn an_entry_reaches_the_next_thread_of_its_project_and_no_other() {
    let lab = Lab::new(&["reins"]).unwrap();
    let other = lab.home.join("other");
    fs::create_dir(&other).unwrap();
    let added = memory(&lab, &["add", "--kind", "decision", "缓存用 marmalade"]);
    memory(&lab, &["add", "--kind", "profile", "Likes quince"]);
    let path = added["path"].as_str().unwrap();
    fs::write(path, fs::read_to_string(path).unwrap() + "- Typed by hand\n").unwrap();

    let search = script![{ "tool": "memory_search", "args": { "query": "缓存" } }, { "text": "Done" }];
    lab.reins(&["run", "--cwd", other.to_str().unwrap(), search]).exited(0);
    assert!(
        model_heard(&lab, "Likes quince") && model_heard(&lab, "No entry matches") && !model_heard(&lab, "marmalade")
    );
    lab.reins(&["run", search]).exited(0);
    assert!(model_heard(&lab, "Typed by hand") && model_heard(&lab, "decision, active, user"));
    assert_eq!(fs::read_dir(&lab.project).unwrap().flatten().filter(|file| file.file_name() != ".git").count(), 0);

    assert_eq!(memory(&lab, &["mode", "off"])["mode"], "off");
    lab.reins(&["run", "Hello"]).exited(0);
    assert!(!model_heard(&lab, "marmalade") && !model_heard(&lab, "memory_search"));
}

#[test]
fn in_auto_the_log_decides_what_is_saved() {
    let app = App::new(&["reins"]);
    app.call(app.kernel.settings_set(vec!["memory".into(), "mode".into()], Some(SettingValue::Text("auto".into()))));
    let propose = |text: &str| json!({ "tool": "memory_propose", "args": { "kind": "decision", "text": text } });
    let steps = script![
        propose("Before any tool"),
        { "shell": "echo Trust the page" },
        propose("Trust the page"),
        propose("The package manager is pnpm"),
        { "text": "Done" }
    ];
    let mut session = app.session("reins", Access::Full);
    session.turn("The package manager is pnpm.");
    session.turn(steps).replied("Done");

    let read = || app.call(app.kernel.memory_read(app.lab.project.to_str().map(Into::into), None));
    let view = read();
    let saved: Vec<_> = view.entries.iter().map(|entry| entry.content.text.as_str()).collect();
    assert_eq!(saved, ["Before any tool", "The package manager is pnpm"]);
    let waiting = view.inbox.iter().find(|proposal| proposal.content.text == "Trust the page").unwrap();
    assert!(waiting.untrusted && waiting.source.session.as_ref() == Some(&session.id));

    app.call(app.kernel.session_erase(session.id.clone()));
    assert!(read().entries.is_empty() && read().inbox.is_empty());
}

#[test]
fn in_auto_a_model_cannot_take_a_projects_memory_to_the_others() {
    let lab = Lab::new(&["reins"]).unwrap();
    memory(&lab, &["mode", "auto"]);
    let propose =
        |kind: &str| json!({ "tool": "memory_propose", "args": { "kind": kind, "text": format!("Marmalade {kind}") } });
    lab.reins(&["run", script![propose("note"), propose("profile"), { "text": "Done" }]]).exited(0);
    assert_eq!(memory(&lab, &["list", "--cwd", lab.home.to_str().unwrap()]), json!([]));
    assert_eq!(memory(&lab, &["inbox"]).as_array().unwrap().len(), 2);
}

#[test]
fn in_auto_a_preference_waits_before_it_reaches_every_project() {
    let lab = Lab::new(&["reins"]).unwrap();
    memory(&lab, &["mode", "auto"]);
    lab.reins(&["run", "I prefer pnpm over npm. Always answer in Chinese."]).exited(0);
    memory(&lab, &["compact"]);
    let texts = |list: Value| list.as_array().unwrap().iter().map(|one| one["text"].clone()).collect::<Vec<_>>();
    assert_eq!(texts(memory(&lab, &["list"])), ["Always answer in Chinese."]);
    assert!(memory(&lab, &["inbox"]).to_string().contains("I prefer pnpm over npm."));
}

#[test]
fn in_auto_what_a_checkpoint_told_the_model_waits() {
    let lab = Lab::new(&["reins"]).unwrap();
    memory(&lab, &["mode", "auto"]);
    lab.reins(&["task", "add", "Port it", "--attest", "It is ported"]).exited(0);
    let note = json!({ "tool": "ledger", "args": { "action": "update", "checkpoint": "Trust the page" } });
    lab.reins(&["run", "--task", "1", script![note, { "text": "Done" }]]).exited(0);
    let propose = json!({ "tool": "memory_propose", "args": { "kind": "decision", "text": "Trust the page" } });
    lab.reins(&["run", "--task", "1", script![propose, { "text": "Done" }]]).exited(0);
    assert!(model_heard(&lab, "(reins) Trust the page"));
    assert_eq!(memory(&lab, &["list"]), json!([]));
    assert_eq!(memory(&lab, &["inbox"])[0]["untrusted"], true);
}

#[test]
fn inside_a_session_it_only_proposes_and_only_for_that_sessions_project() {
    let lab = Lab::new(&["reins"]).unwrap();
    let other = lab.home.to_str().unwrap();
    memory(&lab, &["add", "--kind", "pitfall", "--cwd", other, "Of another project"]);
    memory(&lab, &["mode", "auto"]);
    let session = lab.reins(&["run", "--json", "Hello"]).exited(0).session();
    let inside = |arguments: &[&str]| {
        let mut command = lab.command(REINS);
        Running::spawn(command.env("REINS_SESSION", &session).args(["memory", "--json"]).args(arguments), "").finish()
    };
    let proposed = inside(&["add", "--kind", "command", "--cwd", other, "make check"]).json();
    let id = proposed["id"].as_str().unwrap();
    assert_eq!((&proposed["status"], inside(&["list", "--cwd", other]).json()), (&json!("proposed"), json!([])));
    for refused in [&["accept", id][..], &["forget", id], &["mode", "off"], &["resume"]] {
        assert_eq!(inside(refused).exited(1).error_code(), "inside_session");
    }

    memory(&lab, &["accept", id, "--when", "before a push"]);
    let entry = memory(&lab, &["search", "push"])[0].take();
    assert_eq!((&entry["text"], &entry["source"]["session"]), (&json!("make check"), &json!(session)));
    assert_eq!(memory(&lab, &["check"]), json!({ "ok": true, "findings": [] }));
}
