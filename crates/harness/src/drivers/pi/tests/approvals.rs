//! Dialogs: ours, and those of the user's own extensions.

use reins_protocol::{Access, Answer};

use super::*;

fn value(text: &str) -> Option<Value> {
    Some(json!({"value": text}))
}

fn reply(words: &str) -> Answer {
    Answer::Reply { answers: vec![vec![words.to_owned()]] }
}

#[test]
fn a_call_has_one_row_whether_it_is_announced_before_or_after_it_asks() {
    let start = json!({"type": "tool_execution_start", "toolCallId": "C", "toolName": "bash", "args": {}});
    for dialect in BOTH {
        let mut rig = Rig::open(dialect).in_a_run();
        if dialect == Dialect::Pi {
            rig.hear(start.clone());
            rig.transcript();
        }
        rig.calls("bash", json!({"command": "make"}));
        // The word that lets a call run must not do so as a reason.
        rig.answer(Answer::Refuse { reason: Some("allow".into()) });
        assert_eq!(rig.answered(), value("The user did not allow this. They said: allow"));
        rig.hear(start.clone());
        rig.hear(json!({"type": "tool_execution_end", "toolCallId": "C", "isError": true}));
        assert_eq!(
            rig.transcript(),
            "item call1 Running Command bash \"make\"\n\
            request D on=call1 approval Command bash \"make\" scope=\"command make\"\n\
            item call1 Refused Command bash \"make\"\n"
        );
    }
}

#[test]
fn a_call_that_cannot_be_read_is_blocked_even_with_full_access() {
    let mut rig = Rig::open(Dialect::Pi).in_a_run();
    rig.configure(|config| config.access = Access::Full);
    rig.extension_asks("call", json!("rubbish"));
    assert_eq!(rig.answered(), value("Reins could not read the arguments of this call."));
}

#[test]
fn a_new_level_decides_what_is_waiting() {
    let mut rig = Rig::open(Dialect::Pi).in_a_run();
    rig.calls("bash", json!({"command": "make"}));
    rig.configure(|config| config.access = Access::Full);
    assert_eq!(rig.answered(), value("allow"));
    assert!(rig.transcript().ends_with("withdraw D\n"));
}

#[test]
fn an_overwrite_is_shown_against_the_file() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("a"), "old\n").unwrap();
    let mut rig = Rig::open_in(Dialect::Pi, project.path()).in_a_run();
    rig.calls("write", json!({"path": "a", "content": "new\n"}));
    assert!(rig.transcript().contains(r#"approval Edit write "a" | Update a +1 -1 "@@ -1 +1 @@\n-old\n+new\n""#));
}

#[test]
fn an_mcp_call_is_no_edit_and_asks_once() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    rig.configure(|config| config.access = Access::Edits);
    rig.calls("write", json!({"path": "xd://mcp__host_ping", "content": "{\"x\":1}"}));
    assert!(rig.transcript().contains(r#"approval Other mcp__host_ping "" input={"x":1}"#));
    rig.answer_dialog(Answer::Allow);
    rig.calls("mcp__host_ping", json!({"x": 1}));
    assert_eq!([rig.answered(), rig.answered()], [value("allow"), value("allow")]);
    assert_eq!(rig.transcript(), "");

    rig.calls("mcp__host_ping", json!({"x": 2}));
    assert_eq!(rig.answered(), None);
}

#[test]
fn a_subagent_asks_under_its_own_task() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    rig.calls("task", json!({"task": "Build it"}));
    let started = json!({"id": "Child", "status": "started", "parentToolCallId": "C", "sessionFile": "child.jsonl"});
    rig.hear(json!({"type": "subagent_lifecycle", "payload": started}));
    let call = json!({"id": "C", "name": "bash", "input": {"command": "make"}, "subagent": "child.jsonl"});
    rig.extension_asks("call", call);
    assert_eq!(
        rig.transcript(),
        "item call1 Running Subagent task \"Build it\"\nitem call2 in=call1 Running Command bash \"make\"\n\
        request D on=call2 approval Command bash \"make\" scope=\"command make\"\n"
    );
}

#[test]
fn the_model_hears_each_answer_beside_its_question() {
    let mut rig = Rig::open(Dialect::Pi).in_a_run();
    let questions =
        json!([{"question": "Which?", "options": [{"label": "A"}], "multiple": true}, {"question": "Why?"}]);
    rig.extension_asks("ask", json!({"id": "C", "input": {"questions": questions}}));
    assert_eq!(rig.transcript(), "request D questions \"Which?\" any of [A], \"Why?\" one of []\n");
    rig.answer_dialog(Answer::Reply { answers: vec![vec!["A".into(), "B".into()], vec!["So".into()]] });
    assert_eq!(rig.answered(), value("The user answered:\n\nWhich?\nA, B\n\nWhy?\nSo"));
}

#[test]
fn other_extensions_get_an_answer_in_their_own_form() {
    let cancelled = json!({"cancelled": true});
    for (method, answer, expected) in [
        ("select", reply("red"), json!({"value": "red"})),
        ("select", reply("green"), cancelled.clone()),
        ("confirm", reply("Yes"), json!({"confirmed": true})),
        ("confirm", reply("Perhaps"), json!({"confirmed": false})),
        ("input", reply("green"), json!({"value": "green"})),
        ("editor", Answer::Refuse { reason: None }, cancelled.clone()),
        ("notInventedYet", reply("red"), cancelled),
    ] {
        let mut rig = Rig::open(Dialect::Pi).in_a_run();
        rig.hear(json!({"type": "extension_ui_request", "id": "D", "method": method, "options": ["red"]}));
        rig.answer_dialog(answer);
        assert_eq!([rig.answered(), rig.answered()], [Some(expected), None], "{method}");
    }
}

#[test]
fn widgets_get_no_reply_and_a_cancelled_dialog_is_withdrawn() {
    let mut rig = Rig::open(Dialect::Omp).in_a_run();
    rig.hear(json!({"type": "extension_ui_request", "id": "W", "method": "setWidget"}));
    rig.calls("bash", json!({"command": "make"}));
    rig.hear(json!({"type": "extension_ui_request", "id": "X", "method": "cancel", "targetId": "D"}));
    assert!(rig.transcript().ends_with("withdraw D\n"));
    assert_eq!(rig.answered(), None);
}

impl Rig {
    fn answer_dialog(&mut self, answer: Answer) {
        self.command(Command::Answer { key: "D".into(), answer });
    }
}
