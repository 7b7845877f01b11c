//! What only some harnesses can do.

use reins_protocol::{Access, Answer, ItemKind, Notice, Prompt, RequestKind, ToolAction, TurnStatus};
use reins_testkit::{INPUT_TOKENS, OUTPUT_TOKENS};

use super::suite::usual_access;
use crate::support::{App, await_process, model_heard, project_files, script};

/// An orange square, 200 pixels wide: some harnesses scale a smaller one up.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAMgAAADIAQMAAACXljzdAAAAA1BMVEX/gAAiYZF8AAAAHElEQVR42u3BgQAAAADDoPlTX+EAVQEA\
    AAAAfAYUUAABxFrmKwAAAABJRU5ErkJggg==";

pub fn questions(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, usual_access(harness));
    session.send(script![{ "ask": { "question": "Which colour?", "options": ["Red", "Blue"] } }, { "text": "Good" }]);

    let request = session.await_request();
    let RequestKind::Questions { questions } = &request.kind else { panic!("not a question: {request:#?}") };
    let labels: Vec<_> = questions[0].options.iter().map(|option| option.label.as_str()).collect();
    assert_eq!((questions.len(), questions[0].text.as_str(), labels), (1, "Which colour?", vec!["Red", "Blue"]));

    // The user's own words, as the options are in the prompt already.
    session.answer(&request, Answer::Reply { answers: vec![vec!["Vermilion".into()]] });
    session.finish().replied("Good");
    assert!(model_heard(&app.lab, "Vermilion"));
}

pub fn steer(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Full);
    // By its path, since a harness's own shell may have `sleep` built in.
    let command = "until [ -e go ]; do /bin/sleep 0.1; done";
    session.send(script![{ "shell": command }, { "text": "Not steered", "hold": true }]);
    await_process(&app.lab, "sleep");

    let words = script![{ "text": "Steered" }];
    session.steer(words);
    std::fs::write(app.lab.project.join("go"), "").unwrap();

    let outcome = session.finish().replied("Steered");
    assert_eq!(outcome.texts(&Prompt::default().item_kind(true)), [words]);
    // Had the words also begun a turn of their own, this would be the third.
    assert_eq!(session.turn(script![{ "text": "Next" }]).replied("Next").turn.number, 2);
}

pub fn subagents(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, usual_access(harness));
    let task = script![{ "shell": "echo hi > child.txt" }, { "text": "Child.", "repeat": 2 }];
    session.send(script![{ "subagent": task }, { "text": "Waiting", "hold": true }]);

    let request = session.await_request();
    assert!(request.subagent.is_some(), "{request:#?}");
    session.answer(&request, Answer::Allow);
    session.await_text("Child.Child.");
    assert_eq!(project_files(&app.lab), ["child.txt"]);

    let items = session.stop().ended(TurnStatus::Cancelled).items;
    let item_of = |action| {
        let found =
            items.iter().find(|view| matches!(&view.item.kind, ItemKind::Tool { call } if call.action == action));
        &found.unwrap_or_else(|| panic!("no {action:?} among {items:#?}")).item
    };
    assert_eq!(item_of(ToolAction::Command).parent, Some(item_of(ToolAction::Subagent).id));
}

pub fn images(harness: &str) {
    let app = App::new(&[harness]);
    let image = app.call(app.kernel.image_add("square.png".into(), PNG.into()));
    let mut session = app.session(harness, usual_access(harness));

    let prompt = Prompt { images: vec![image], ..Prompt::from("What is this?") };
    let shown = prompt.item_kind(false);
    app.call(app.kernel.session_send(session.id.clone(), prompt));
    let outcome = session.finish().replied("ok");
    assert_eq!(outcome.items[0].item.kind, shown);
    assert!(model_heard(&app.lab, PNG));
}

pub fn live_output(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Full);
    let command = "until [ -e go ]; do echo tick; sleep 0.1; done";
    session.send(script![{ "shell": command }, { "text": "Done" }]);

    session.await_text("tick");
    std::fs::write(app.lab.project.join("go"), "").unwrap();
    session.finish().replied("Done");
}

pub fn tokens(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Full);
    let mut used = |prompt| {
        let usage = session.turn(prompt).replied("Done").turn.usage;
        (usage.input_tokens, usage.output_tokens)
    };

    let (two_replies, one_reply) = (script![{ "shell": "true" }, { "text": "Done" }], script![{ "text": "Done" }]);
    assert_eq!(used(two_replies), (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS));
    assert_eq!(used(one_reply), (INPUT_TOKENS, OUTPUT_TOKENS));
    let context = session.page().session.context.unwrap();
    assert!((INPUT_TOKENS..context.window).contains(&context.used), "{context:?}");
}

pub fn cost(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, usual_access(harness));
    let [first, second] = [(); 2].map(|()| session.turn("Hello").replied("ok").turn.usage.cost_usd.unwrap());
    // Equal turns cost the same, although the harness counts a running total.
    assert!(first > 0.0 && (first - second).abs() < first / 100.0, "{first} then {second}");
}

pub fn compaction(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, usual_access(harness));
    session.turn("Hello").replied("ok");

    assert_eq!(session.turn("/compact").ended(TurnStatus::Completed).notices(Notice::Compaction).len(), 1);
    session.turn(script![{ "text": "Going on" }]).replied("Going on");
}
