//! History that the real harnesses made outside Reins.

use std::fs;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::mpsc::channel;

use reins_protocol::{Access, ErrorCode, ImportReport, Shelf, UndoRequest, UndoScope, UndoTarget};
use serde_json::json;

use crate::support::{App, Terminal, model_heard, script};

fn outside(app: &App, command: &[&str], prompt: &str) {
    // Pi takes a word that begins with `@` for a file.
    let mut run = app.lab.command(command[0]);
    let output = run.args(&command[1..]).arg(format!("Please {prompt}")).stdin(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn import(app: &App, harness: &str) -> ImportReport {
    serde_json::from_value(app.lab.reins(&["import", "--json", "--harness", harness]).exited(0).json()).unwrap()
}

/// The name and hash of each history file.
fn native_files(app: &App) -> Vec<u8> {
    let mut find = app.lab.command("find");
    find.arg(&app.lab.home).args(["-name", "*.jsonl", "-exec", "cksum", "{}", "+"]).output().unwrap().stdout
}

fn imports_and_resumes(first: &[&str], next: &[&str]) {
    let harness = first[0];
    let app = App::new(&[harness]);
    outside(&app, first, script![{ "shell": "echo $((6 * 7))pears" }, { "text": "quince!", "repeat": 2 }]);
    let before = native_files(&app);
    assert_eq!(import(&app, harness), ImportReport { imported: 1, turns: 1, ..Default::default() });
    assert_eq!(import(&app, harness), ImportReport { unchanged: 1, ..Default::default() });
    assert!(!before.is_empty() && before == native_files(&app));

    let found = app.call(app.kernel.session_search("42pears".into(), 5)).remove(0).session;
    assert!(found.title.starts_with("Please @script") && !found.unread, "{found:?}");
    assert_eq!(found.cwd, app.lab.project.to_str().unwrap());
    let page = || app.call(app.kernel.session_page(found.id.clone(), None, 50));
    assert_eq!(page().turns[0].usage.output_tokens, 40);

    let resume = |prompt: &str| app.lab.reins(&["run", "--json", "--session", found.id.as_str(), prompt]).exited(0);
    resume(script![{ "text": "inside" }]);
    assert!(model_heard(&app.lab, "42pears") && model_heard(&app.lab, "quince!quince!"));
    assert!(!model_heard(&app.lab, "<record>"), "it was given a packet, and not resumed");

    outside(&app, next, script![{ "text": "outside again" }]);
    assert_eq!(import(&app, harness), ImportReport { updated: 1, turns: 1, ..Default::default() });
    let texts: Vec<_> = page().items.into_iter().map(|view| view.text).collect();
    let replies: Vec<_> = texts.iter().filter(|text| !text.contains("@script")).map(|text| text.trim()).collect();
    assert_eq!(replies, ["42pears", "quince!quince!", "inside", "outside again"]);

    // A thread of Reins's own, and the fork with which it undoes a turn.
    let mut own = app.session(harness, Access::Full);
    own.turn("one");
    own.turn("two");
    let (target, scope) = (UndoTarget::Last { count: 1 }, UndoScope::Conversation);
    app.call(app.kernel.undo_apply(own.id.clone(), UndoRequest { target, scope, picks: Vec::new(), seen: None }));
    own.turn("three");
    assert_eq!(import(&app, harness), ImportReport { unchanged: 1, own: 2, ..Default::default() });
}

#[test]
fn claude_imports_and_resumes() {
    imports_and_resumes(&["claude", "-p", "--allowedTools=Bash"], &["claude", "-p", "--continue"]);
}

#[test]
fn codex_imports_and_resumes() {
    let exec = ["codex", "exec", "--skip-git-repo-check", "--sandbox=danger-full-access"];
    imports_and_resumes(&exec, &[&exec[..], &["resume", "--last"]].concat());
}

#[test]
fn pi_imports_and_resumes() {
    imports_and_resumes(&["pi", "-p"], &["pi", "--continue", "-p"]);
}

#[test]
fn an_accounts_history_keeps_its_account_and_a_second_import_at_once_is_refused() {
    let app = App::new(&[]);
    let account = app.call(app.kernel.account_add("claude".into(), "work".into(), None));
    let folder = format!("{}/projects/any", account.folder);
    fs::create_dir_all(&folder).unwrap();
    let record = json!({"type": "user", "uuid": "1", "cwd": app.lab.project, "message": {"content": "Hello"}});
    fs::write(format!("{folder}/thread.jsonl"), record.to_string()).unwrap();
    let preview = app.call(app.kernel.import_preview(vec!["claude".into()]));
    assert_eq!(
        preview.iter().map(|row| (row.account.as_deref(), row.new)).collect::<Vec<_>>(),
        [(None, 0), (Some("work"), 1)]
    );

    let ((began, has_begun), (release, released)) = (channel(), channel::<()>());
    let released = Mutex::new(released);
    let held = move |_| {
        let _ = began.send(());
        released.lock().unwrap().recv().is_err()
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| app.call(app.kernel.import(vec!["claude".into()], held)));
        has_begun.recv().unwrap();
        let second = app.try_wait(app.kernel.import(vec!["claude".into()], |_| true)).unwrap();
        drop(release);
        assert_eq!(second.unwrap_err().code, ErrorCode::StorageBusy);
        assert_eq!(first.join().unwrap().imported, 1);
    });
    let sessions = app.call(app.kernel.session_list(Shelf::Current, None, None, 5));
    assert_eq!(sessions[0].config.account.as_deref(), Some("work"));
}

#[test]
fn a_turn_that_was_imported_late_is_forgotten_when_it_is_undone() {
    let app = App::new(&["claude"]);
    outside(&app, &["claude", "-p"], "begin");
    import(&app, "claude");
    let id = app.lab.reins(&["session", "list", "--json"]).json()[0]["id"].as_str().unwrap().to_owned();
    outside(&app, &["claude", "-p", "--continue"], "marmalade");
    app.lab.reins(&["run", "--session", &id, "quince"]).exited(0);
    assert_eq!(import(&app, "claude").turns, 1);

    let (target, scope) = (UndoTarget::Last { count: 1 }, UndoScope::Conversation);
    app.call(app.kernel.undo_apply(id.as_str().into(), UndoRequest { target, scope, picks: Vec::new(), seen: None }));
    app.lab.reins(&["run", "--session", &id, "damson"]).exited(0);
    let requests = app.lab.model.requests();
    let asked = requests.iter().rfind(|request| request.mentions("damson")).unwrap();
    assert!(asked.mentions("quince") && !asked.mentions("marmalade"));
}
