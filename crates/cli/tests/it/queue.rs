//! `reins queue`, which must leave every turn to the process that runs the session.

use reins_protocol::{Access, QueueChange};
use serde_json::json;

use crate::support::{App, Terminal};

#[test]
fn a_prompt_is_sent_by_the_terminal_that_runs_the_session() {
    let app = App::with_bad_harness(&[]);
    let mut terminal = app.lab.start(&["run", "--json", "--harness", "bad", "hang"]);
    let id = terminal.session();
    let mut session = app.watch(id.as_str().into());
    session.await_text("hanging");

    let queue = app.lab.reins(&["queue", "add", &id, "later", "--json"]).json();
    assert_eq!((&queue["prompts"][0]["text"], &queue["paused"]), (&json!("later"), &json!(false)));
    let queued = queue["prompts"][0]["id"].as_str().unwrap().to_owned();
    app.call(app.kernel.queue_change(session.id.clone(), QueueChange::SendNow { id: queued }));
    terminal.finish().exited(130);
    session.finish();
    session.finish().replied("heard: later");
}

#[test]
fn with_no_turn_running_it_can_only_be_listed_and_shortened() {
    let app = App::with_bad_harness(&[]);
    let mut session = app.session("bad", Access::Ask);
    let id = session.id.to_string();
    let queue = |arguments: &[&str]| app.lab.reins(&[&["--json", "queue"], arguments].concat());
    session.send("hang");
    session.await_text("hanging");
    queue(&["add", &id, "a"]).exited(0);
    queue(&["add", &id, "b"]).exited(0);
    assert_eq!(queue(&["add", &id, " "]).exited(1).error_code(), "invalid");
    session.stop();

    for refused in [queue(&["add", &id, "c"]), queue(&["resume", &id])] {
        assert!(refused.error_code() == "too_late" && refused.stderr.contains("reins run --session"), "{refused:?}");
    }
    let listed = queue(&["list", &id]).json();
    let left = queue(&["remove", &id, listed["prompts"][0]["id"].as_str().unwrap()]).json();
    assert_eq!(left, json!({ "prompts": [listed["prompts"][1]], "paused": true }));

    session.send("hang");
    assert_eq!(queue(&["resume", &id]).json()["paused"], false);
}

#[test]
fn a_queue_that_a_stop_paused_is_sent_from_a_terminal() {
    let app = App::with_bad_harness(&[]);
    let mut terminal = app.lab.start(&["run", "--json", "--harness", "bad", "hang"]);
    let id = terminal.session();
    app.watch(id.as_str().into()).await_text("hanging");
    for prompt in ["a", "die", "b"] {
        app.lab.reins(&["queue", "add", &id, prompt]).exited(0);
    }
    terminal.signal("INT");
    terminal.finish().exited(130);

    assert!(app.lab.reins(&["queue", "send", &id]).exited(1).stdout.contains("heard: a"));
    assert!(app.lab.reins(&["queue", "send", &id]).exited(0).stdout.trim_end().ends_with('b'));
    assert_eq!(app.lab.reins(&["queue", "send", &id, "--json"]).exited(1).error_code(), "not_found");
}
