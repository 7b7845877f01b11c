//! Searching, tidying, queueing and catching up.

use reins_protocol::{Access, Event, Prompt, QueueChange, TurnStatus};
use serde_json::{Value, json};

use crate::support::{App, Terminal, script};

fn run(app: &App, prompt: &str) -> String {
    app.lab.reins(&["run", "--json", "--harness", "bad", prompt]).exited(0).session()
}

fn session(app: &App, arguments: &[&str]) -> Value {
    app.lab.reins(&[&["--json", "session"], arguments].concat()).json()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn search_finds_chinese_words_and_takes_punctuation_as_text() {
    let app = App::with_bad_harness(&[]);
    let chinese = run(&app, "first line\n请迁移数据库");
    let flags = run(&app, "first line\nuse --force OR \"C++\"");
    run(&app, "first line\nuse force, or c");

    let hits = session(&app, &["search", "迁移"]);
    assert_eq!(column(&hits, "session"), json!([chinese, chinese]));
    assert_eq!(column(&hits, "snippet"), json!(["heard: first line 请迁移数据库", "first line 请迁移数据库"]));
    for query in ["--force", "c++", "OR \"C"] {
        assert_eq!(column(&session(&app, &["search", query]), "session"), json!([flags, flags]), "{query}");
    }
    assert_eq!(session(&app, &["search", "NOT * ("]), json!([]));
}

#[test]
fn a_session_is_renamed_archived_deleted_and_restored() {
    let app = App::with_bad_harness(&[]);
    let id = run(&app, "needle");
    let listed = |flags: &[&str]| column(&session(&app, &[&["list"], flags].concat()), "title");
    assert_eq!(listed(&["--attention"]), json!([]));

    session(&app, &["rename", &id, "  新标题\nand more"]);
    assert_eq!(session(&app, &["pin", &id])["pinned"], true);
    session(&app, &["archive", &id]);
    assert_eq!((listed(&[]), listed(&["--archived"])), (json!([]), json!(["新标题"])));

    session(&app, &["delete", &id]);
    assert_eq!((session(&app, &["search", "needle"]), listed(&["--deleted"])), (json!([]), json!(["新标题"])));
    assert_eq!(app.lab.reins(&["run", "--json", "--session", &id, "more"]).exited(1).error_code(), "not_found");

    session(&app, &["restore", &id]);
    assert_eq!(listed(&[]), json!(["新标题"]));
    assert_eq!(session(&app, &["show", &id])["turns"][0]["text"], "heard: needle");
}

#[test]
fn a_terminal_stays_for_a_prompt_queued_from_the_app_and_reports_its_own_turn() {
    let app = App::new(&["codex"]);
    let prompt = script![{ "shell": "touch a" }, { "text": "Own reply" }];
    let mut terminal = app.lab.start(&["run", "--json", "--harness", "codex", "--approve", "wait", prompt]);
    let mut session = app.watch(terminal.session().as_str().into());
    let request = session.await_request();

    let paste = app.call(app.kernel.paste_add("a long paste".into()));
    let queued = Prompt { pastes: vec![paste], ..Prompt::from(script![{ "text": "Queued reply" }].as_str()) };
    app.call(app.kernel.queue_change(session.id.clone(), QueueChange::Add { prompt: queued }));
    session.answer(&request, reins_protocol::Answer::Allow);

    assert_eq!(terminal.finish().exited(0).result()["text"], "Own reply");
    session.finish().replied("Own reply");
    session.finish().replied("Queued reply");
    assert!(app.lab.model.requests().last().unwrap().body.to_string().contains("<pasted>\\na long paste"));
}

#[test]
fn a_reader_that_falls_far_behind_catches_up_from_the_log() {
    let app = App::with_bad_harness(&[]);
    let mut session = app.session("bad", Access::Ask);
    session.send("hang");
    session.await_text("hanging");
    let titles: Vec<_> = (0..2000).map(|number| number.to_string()).collect();
    for title in &titles {
        app.call(app.kernel.session_rename(session.id.clone(), title.clone()));
    }
    session.stop().ended(TurnStatus::Cancelled);

    let title = |event: &Event| if let Event::Titled { title } = event { Some(title.clone()) } else { None };
    assert_eq!(session.events().iter().filter_map(title).skip(1).collect::<Vec<_>>(), titles);
}
