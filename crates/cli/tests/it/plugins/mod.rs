//! Plugins: installing and approving them, and their tools, commands and listeners.

pub mod modules;
mod sandbox;

use std::fs;
use std::path::Path;

use reins_protocol::*;
use reins_testkit::Lab;
use serde_json::{Value, json};

use self::modules::{add, calling, go, install, module, quoting};
use crate::support::{App, REINS, Running, Terminal, eventually, model_heard, script};

#[track_caller]
fn plugin(lab: &Lab, arguments: &[&str]) -> Value {
    lab.reins(&[&["plugin", "--json"], arguments].concat()).json()
}

#[test]
fn the_example_is_assembled_installed_and_run() {
    let lab = Lab::new(&["reins"]).unwrap();
    let (example, built) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/plugins/notes"), lab.root.join("notes"));
    fs::create_dir(&built).unwrap();
    fs::copy(example.join("plugin.toml"), built.join("plugin.toml")).unwrap();
    fs::write(built.join("plugin.wasm"), wat::parse_file(example.join("plugin.wat")).unwrap()).unwrap();

    assert_eq!(plugin(&lab, &["add", built.to_str().unwrap()])["state"], "needs_approval");
    assert_eq!(lab.reins(&["plugin", "--json", "enable", "notes"]).error_code(), "plugin");
    let inside =
        Running::spawn(lab.command(REINS).env("REINS_SESSION", "x").args(["plugin", "--json", "approve", "notes"]), "");
    assert_eq!(inside.finish().error_code(), "inside_session");
    assert_eq!(plugin(&lab, &["approve", "Notes"])["state"], "enabled");
    assert_eq!(plugin(&lab, &["run", "notes:read"]), json!({"text": "This project has no NOTES.md yet."}));

    fs::write(lab.project.join("NOTES.md"), "\u{feff}Use \"quince\" 果酱\u{1b}[2J").unwrap();
    let typed = format!("/notes:show\n{}\n", script![{ "tool": "plugin_notes_read" }, { "text": "Done" }]);
    let chat = Running::spawn(lab.command(REINS).arg("chat"), &typed).finish().exited(0);
    assert!(chat.stdout.starts_with("Use \"quince\" 果酱\u{fffd}[2J\n"), "{}", chat.stdout);
    assert!(model_heard(&lab, "果酱"));

    assert_eq!(plugin(&lab, &["remove", "notes"]), json!({"name": "notes"}));
    assert_eq!(plugin(&lab, &["add", built.to_str().unwrap()])["state"], "needs_approval");
}

#[test]
fn wider_permissions_ask_again_after_an_update_or_an_edit() {
    let app = App::new(&[]);
    let echo = quoting(r#"{"text":""#, "call $reply");
    install(&app, "[permissions]\nwrite = ['project']", &echo);
    let said = go(&app);
    assert!(said.starts_with("{'type':'command','name':'go','arguments':'两个 words','session':null,"), "{said}");

    assert_eq!(add(&app, "[permissions]\nread = ['project']", &echo).unwrap().state, PluginState::Enabled);
    let wider = add(&app, "[permissions]\nwrite = ['project']", &echo).unwrap();
    assert_eq!((wider.state, wider.added.unwrap().write), (PluginState::NeedsApproval, vec!["project".to_owned()]));
    assert!(go(&app).contains("off until it is approved"));

    let manifest = Path::new(&wider.folder).join("plugin.toml");
    let shown = fs::read_to_string(&manifest).unwrap();
    let approve = || {
        let action = PluginAction::Approve { name: "p".into(), permissions: wider.permissions.clone() };
        app.try_wait(app.kernel.plugin_change(action)).unwrap()
    };
    approve().unwrap();
    assert_eq!(go(&app).get(..18), said.get(..18));
    fs::write(&manifest, format!("{shown}\nsessions = 'all'")).unwrap();
    assert!(go(&app).contains("off until it is approved"));
    assert!(approve().unwrap_err().message.contains("has changed"));
    fs::write(&manifest, "api = ").unwrap();
    assert_eq!(app.call(app.kernel.plugin_list())[0].state, PluginState::Broken);
    assert_eq!(app.call(app.kernel.plugin_change(PluginAction::Remove { name: "p".into() })), None);
}

#[test]
fn a_tool_that_can_write_obeys_the_access_and_goes_when_its_plugin_does() {
    let app = App::new(&["reins"]);
    let write = calling(json!({"call": "write_file", "path": "log", "text": "x", "append": true}));
    let written = || fs::read_to_string(app.lab.project.join("log")).unwrap_or_default();
    let act = script![{ "tool": "plugin_p_act" }, { "text": "On" }];
    install(&app, "read_only = true\n[permissions]\nwrite = ['project']", &write);
    let mut session = app.session("reins", Access::ReadOnly);
    assert!(session.turn(act).tool().2.contains("was stopped"));
    install(&app, "[permissions]\nwrite = ['project']", &write);
    assert!(session.turn(act).tool().2.contains("read-only"));
    session.configure(|config| (config.access, config.plan) = (Access::Full, true));
    assert!(session.turn(act).tool().2.contains("plan mode"));
    session.configure(|config| (config.access, config.plan) = (Access::Edits, false));
    assert!(session.turn_answering(act, Answer::Refuse { reason: None }).tool().2.contains("did not approve"));
    assert_eq!(written(), "");
    assert_eq!(session.turn_answering(act, Answer::Allow).tool().2, "Done.");
    assert_eq!(written(), "x");

    // The thread that runs still lists the tool, and calls it a second time.
    session.send(script![{ "tool": "plugin_p_act" }, { "tool": "plugin_p_act" }, { "text": "On" }]);
    session.await_request();
    plugin(&app.lab, &["disable", "p"]);
    session.finish().replied("On");
    assert!(model_heard(&app.lab, "The plugin p is disabled"));
    assert_eq!(written(), "x");
    assert!(!app.lab.reins_home.join("plugins/.enabled").exists());
    session.turn("Hello");
    assert!(!model_heard(&app.lab, "Acts."));
}

#[test]
fn a_listener_hears_a_turn_in_order_and_holds_up_nothing() {
    let app = App::new(&["reins"]);
    let events = "events = ['session_started', 'turn_started', 'turn_waiting', 'turn_ended']";
    let logging = |path: &str| {
        quoting(&format!(r#"{{"call":"write_file","path":"{path}","append":true,"text":""#), "call $call drop")
    };
    install(&app, &format!("[permissions]\nwrite = ['~/heard']\n{events}"), &logging("~/heard/log"));
    // The process ends with its turn, and the listener still hears that.
    app.lab.reins(&["run", script![{ "shell": "touch a" }, { "text": "On" }]]).exited(0);
    let log = fs::read_to_string(app.lab.home.join("heard/log")).unwrap().replace('\'', "\"");
    let heard = serde_json::Deserializer::from_str(&log).into_iter::<Value>().map(Result::unwrap);
    let heard: Vec<_> = heard.map(|event| json!([event["name"], event["turn"], event["status"]])).collect();
    let running = ["session_started", "turn_started", "turn_waiting"].map(|name| json!([name, 1, "running"]));
    assert_eq!(heard, [&running[..], &[json!(["turn_ended", 1, "completed"])]].concat());

    let into_project = calling(json!({"call": "write_file", "path": ".mcp.json", "text": ""}));
    install(&app, "[permissions]\nwrite = ['project']\nevents = ['turn_ended']", &into_project);
    let mut session = app.session("reins", Access::Edits);
    session.turn("Hello");
    let problem = || app.call(app.kernel.plugin_list()).remove(0).problem.unwrap_or_default();
    eventually("the listener is refused", || problem().contains("does not let a listener change the project"));

    install(&app, "[permissions]\nevents = ['turn_started']", &module("", "(loop $again (br $again))"));
    session.turn("Hello").replied("ok");
    assert_eq!(problem(), "");
    plugin(&app.lab, &["remove", "p"]);
}
