//! What a process or a window leaves behind when it ends at a bad moment.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use reins_protocol::{Access, ErrorCode, QueueChange};
use serde_json::{Value, json};

use crate::support::{App, Terminal, eventually};

#[test]
fn a_command_whose_owner_dies_before_answering_is_not_run_again() {
    let app = App::with_bad_harness(&[]);
    let project = app.lab.project.to_str().unwrap().to_owned();
    let id = app.call(app.kernel.session_create(project, reins_protocol::SessionConfig::new("bad".into()))).id;

    // No real process can be killed at just that moment, so this one plays the owner.
    let run = app.lab.reins_home.join("run");
    let lock = File::create(run.join(format!("sessions/{id}.lock"))).unwrap();
    lock.lock().unwrap();
    let socket = run.join("peers/owner");
    let listener = UnixListener::bind(&socket).unwrap();
    fs::write(run.join("peers/owner.json"), json!({ "id": "owner", "socket": socket, "token": "t" }).to_string())
        .unwrap();
    let owner = std::thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        let mut calls =
            BufReader::new(&stream).lines().skip(1).map(|line| serde_json::from_str::<Value>(&line.unwrap()));
        writeln!(&stream, "{}", json!({ "id": calls.next().unwrap().unwrap()["id"], "ok": null })).unwrap();
        let taken = calls.next().unwrap().unwrap();
        drop(lock);
        taken["command"].clone()
    });

    let sent = app.try_wait(app.kernel.session_send(id.clone(), "once".into())).unwrap();
    assert_eq!((sent.unwrap_err().code, owner.join().unwrap()), (ErrorCode::Unconfirmed, json!("session_send")));
    assert_eq!(app.call(app.kernel.session_page(id, None, 0)).session.turns, 0);
}

#[test]
fn a_session_leaves_no_lock_file_and_that_of_a_killed_process_is_cleared() {
    let app = App::with_bad_harness(&[]);
    let locks = || fs::read_dir(app.lab.reins_home.join("run/sessions")).unwrap().count();
    app.lab.reins(&["run", "--harness", "bad", "hello"]).exited(0);
    assert_eq!(locks(), 0);

    File::create(app.lab.reins_home.join("run/sessions/of-a-crash.lock")).unwrap();
    app.session("bad", Access::Ask).turn("hello");
    let _server = app.lab.start(&["serve"]);
    eventually("only the live session's is left", || locks() == 1);
}

#[test]
fn a_terminal_goes_on_with_its_queue_once_the_window_that_edited_it_is_gone() {
    let app = App::with_bad_harness(&[]);
    let mut terminal = app.lab.start(&["run", "--json", "--harness", "bad", "daemon"]);
    let mut session = app.watch(terminal.session().as_str().into());
    session.await_text("started");
    let change = |change| app.call(app.kernel.queue_change(session.id.clone(), change));
    change(QueueChange::Add { prompt: "edited".into() });
    change(QueueChange::Add { prompt: "urgent".into() });
    let [edited, urgent] = [0, 1].map(|place| session.page().queue.prompts[place].id.clone());
    change(QueueChange::BeginEdit { id: edited });
    let window = app.call(app.kernel.queue_hold_edits(session.id.clone()));
    change(QueueChange::SendNow { id: urgent });
    session.finish();
    session.finish().replied("heard: urgent");

    // That nothing happens can be seen only by waiting out the grace.
    std::thread::sleep(std::time::Duration::from_secs(11));
    assert!(session.page().queue.prompts[0].editing);
    drop(window);
    session.finish().replied("heard: edited");
    terminal.finish().exited(130);
}
