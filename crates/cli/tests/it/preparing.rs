//! Starting a harness while its prompt is typed.

use std::fs;

use reins_protocol::{ErrorCode, SessionConfig, Shelf};

use crate::support::{App, Terminal, await_no_processes, eventually, model_heard, project_files, script};

/// Has Claude Code add a line to `starts` in the project each time that it starts: the session that it is for.
fn note_starts(app: &App) {
    let hook = serde_json::json!({ "type": "command", "command": "echo $REINS_SESSION >> starts" });
    let settings = serde_json::json!({ "hooks": { "SessionStart": [{ "hooks": [hook] }] } });
    fs::create_dir(app.lab.project.join(".claude")).unwrap();
    fs::write(app.lab.project.join(".claude/settings.json"), settings.to_string()).unwrap();
}

fn starts(app: &App) -> Vec<String> {
    fs::read_to_string(app.lab.project.join("starts")).unwrap_or_default().lines().map(str::to_owned).collect()
}

#[test]
fn a_new_session_takes_over_the_harness_but_only_in_a_trusted_project() {
    let app = App::new(&["claude"]);
    note_starts(&app);
    let config = SessionConfig::new("claude".into());
    let prepare = || app.kernel.session_prepare_new(app.lab.project.to_str().unwrap().to_owned(), config.clone());
    assert_eq!(app.try_wait(prepare()).unwrap().unwrap_err().code, ErrorCode::Untrusted);
    await_no_processes(&app.lab);
    assert_eq!(project_files(&app.lab), [".claude"]);

    app.lab.reins(&["project", "trust"]).exited(0);
    app.call(prepare());
    app.call(prepare());
    eventually("it has started", || !starts(&app).is_empty());
    assert_eq!(app.call(app.kernel.session_list(Shelf::Current, None, None, 9)), []);

    let mut session = app.session_with(config.clone());
    session.turn("Hello").replied("ok");
    assert_eq!(starts(&app), [session.id.as_str()]);
}

#[test]
fn an_old_session_is_resumed_ahead_of_its_prompt() {
    let app = App::new(&["claude"]);
    note_starts(&app);
    app.lab.reins(&["project", "trust"]).exited(0);
    let id = app.lab.reins(&["run", "--json", "--harness", "claude", "The password is mango"]).exited(0).session();
    let mut session = app.watch(id.as_str().into());
    session.finish();

    app.call(app.kernel.session_prepare(session.id.clone()));
    eventually("it has started again", || starts(&app).len() == 2);
    session.turn(script![{ "text": "Done" }]).replied("Done");
    assert!(model_heard(&app.lab, "mango") && starts(&app).len() == 2);
}

#[test]
fn a_harness_that_got_no_prompt_ends_with_the_kernel() {
    let app = App::with_bad_harness(&[]);
    let project = app.lab.project.to_str().unwrap().to_owned();
    app.call(app.kernel.session_prepare_new(project, SessionConfig::new("bad".into())));
    crate::support::await_process(&app.lab, "node");
    app.try_wait(app.kernel.close());
    await_no_processes(&app.lab);
    assert_eq!(app.lab.reins(&["session", "list", "--json"]).json(), serde_json::json!([]));
}
