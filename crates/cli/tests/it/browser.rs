//! The browser tools through a harness, with the real Chromium. What they do on a page is tested in `crates/browser`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use reins_protocol::{Access, Answer, RequestKind, Shelf};
use reins_testkit::Lab;
use serde_json::json;

use crate::support::{App, Terminal, await_no_processes, eventually, files_holding, model_heard, script};

/// Serves one page for as long as the test runs.
fn site() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n\r\n<h1>Walrus tusks</h1>");
        }
    });
    url
}

#[test]
fn a_screenshot_is_kept_and_no_browser_outlives_its_process() {
    let lab = Lab::new(&["reins"]).unwrap();
    let open = json!({"tool": "browser_navigate", "args": {"url": site()}});
    lab.reins(&["run", "--harness", "reins", "Hello"]).exited(0);
    assert!(!model_heard(&lab, "browser_navigate"));
    lab.reins(&["browser", "enable"]).exited(0);

    // Full access does not answer for the user.
    let run = ["--json", "run", "--harness", "reins", "--access", "full"];
    lab.reins(&[&run[..], &[script![open, {"text": "Done"}]]].concat()).exited(0);
    assert!(model_heard(&lab, "The user did not allow http://127.0.0.1:"));

    let mut serve = lab.start(&["--json", "serve"]);
    let own = json!({"tool": "browser_navigate", "args": {"url": serve.next_json()["url"]}});
    let work = script![open, {"tool": "browser_screenshot"}, own, {"text": "Seen", "hold": true}];
    let mut running = lab.start(&[&run[..], &["--approve", "yes", work]].concat());
    let session = running.session();
    eventually("Reins's own page is refused", || model_heard(&lab, "own page, which the browser may not open"));
    assert!(model_heard(&lab, "Walrus tusks") && model_heard(&lab, "data:image/png;base64,iVBOR"));
    drop(serve);
    assert_eq!(lab.reins(&["--json", "browser", "status"]).json()["open"][0]["session"], session);

    running.signal("KILL");
    await_no_processes(&lab);
    assert_eq!(lab.reins(&["--json", "browser", "status"]).json()["open"], json!([]));
    assert!(!lab.reins_home.join("run/browsers/0").exists());

    let zip = lab.root.join("out.zip");
    assert_eq!(lab.reins(&["--json", "session", "export", &session, "-o", zip.to_str().unwrap()]).json()["images"], 1);
    let pictures = || files_holding("IHDR", &lab.reins_home.join("blobs")).lines().count();
    assert_eq!(pictures(), 1);
    lab.reins(&["session", "delete", &session, "--now"]).exited(0);
    assert_eq!(pictures(), 0);
}

#[test]
fn a_subagents_site_asks_with_read_only_access_and_another_process_closes_the_browser() {
    let (app, url) = (App::new(&["reins"]), site());
    app.lab.reins(&["browser", "enable"]).exited(0);
    let child = script![{"tool": "browser_navigate", "args": {"url": url}}, {"text": "Read"}];
    let work = script![{"subagent": child}, {"text": "Done"}];
    let outcome = app.session("reins", Access::ReadOnly).turn_answering(work, Answer::Allow).replied("Done");
    let [request] = outcome.requests.as_slice() else { panic!("{outcome:#?}") };
    assert!(matches!(&request.kind, RequestKind::Approval { call, .. } if call.target == url.trim_end_matches('/')));

    let session = app.call(app.kernel.browser_status()).open.remove(0).session;
    assert_eq!(app.lab.reins(&["--json", "browser", "close", session.as_str()]).json()["open"], json!([]));
    assert_eq!(app.lab.reins(&["--json", "browser", "close", session.as_str()]).error_code(), "not_found");
    await_no_processes(&app.lab);
}

#[test]
fn a_turn_that_the_user_began_in_a_child_follows_its_parent_down() {
    let app = App::new(&["reins"]);
    app.lab.reins(&["browser", "enable"]).exited(0);
    let mut parent = app.session("reins", Access::Ask);
    parent.turn(script![{"subagent": "Hello"}, {"text": "Done"}]).replied("Done");
    let sessions = app.call(app.kernel.session_list_with_children(Shelf::Current));
    let id = sessions.into_iter().find(|session| session.parent.is_some()).unwrap().id;
    let click = json!({"tool": "browser_click", "args": {"ref": "e1"}});
    let mut child = app.watch(id);
    child.finish();
    child.send(script![{"shell": "touch a"}, click, {"shell": "touch b"}, {"text": "Tried"}]);
    let request = child.await_request();

    parent.configure(|config| config.access = Access::ReadOnly);
    child.answer(&request, Answer::Refuse { reason: None });
    child.finish().replied("Tried");
    assert!(
        model_heard(&app.lab, "Clicking and typing are refused") && model_heard(&app.lab, "This session is read-only")
    );
}
