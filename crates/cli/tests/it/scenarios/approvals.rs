//! The answers that a user can give to an approval.

use std::fs;

use reins_protocol::{Access, Answer, ItemStatus, RequestKind, SessionState, ToolAction};

use crate::support::{App, model_heard, project_files, script};

pub fn acts_only_once_approved(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Ask);
    session.send(script![{ "write": { "path": "a.txt", "content": "hello\n" } }, { "text": "Wrote it" }]);

    let request = session.await_request();
    let RequestKind::Approval { call, .. } = &request.kind else { panic!("not an approval: {request:#?}") };
    assert_eq!(call.action, ToolAction::Edit);
    assert!(call.changes[0].diff.contains("+hello"), "the user cannot see what is asked: {call:#?}");
    let page = session.page();
    assert_eq!((page.session.state, page.requests), (SessionState::Waiting, vec![request.clone()]));
    assert_eq!(project_files(&app.lab), [""; 0]);

    session.answer(&request, Answer::Allow);
    assert_eq!(session.finish().replied("Wrote it").tool().1, ItemStatus::Completed);
    assert_eq!(project_files(&app.lab), ["a.txt"]);
}

pub fn remembers_an_approval_for_the_session(harness: &str) {
    let app = App::new(&[harness]);
    let append = script![{ "shell": "echo x >> a.txt" }, { "text": "Done" }];
    let mut session = app.session(harness, Access::Ask);

    assert_eq!(session.turn_answering(append, Answer::Allow).replied("Done").requests.len(), 1);
    assert_eq!(session.turn_answering(append, Answer::AllowSession).replied("Done").requests.len(), 1);
    session.turn(append).replied("Done");

    let refuse = Answer::Refuse { reason: None };
    let other_command = script![{ "shell": "echo y >> a.txt" }, { "text": "Done" }];
    assert_eq!(session.turn_answering(other_command, refuse.clone()).requests.len(), 1);
    assert_eq!(app.session(harness, Access::Ask).turn_answering(append, refuse).requests.len(), 1);
    assert_eq!(fs::read_to_string(app.lab.project.join("a.txt")).unwrap(), "x\nx\nx\n");
}

pub fn passes_on_a_refusal(harness: &str) {
    const REASON: &str = "That file belongs to the gardener";
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Ask);
    let prompt = script![{ "shell": "echo hi > a.txt" }, { "text": "As you wish" }];

    let outcome = session.turn_answering(prompt, Answer::Refuse { reason: Some(REASON.into()) });
    assert_eq!(outcome.replied("As you wish").tool().1, ItemStatus::Refused);
    assert_eq!(project_files(&app.lab), [""; 0]);
    assert!(model_heard(&app.lab, REASON), "the model was not told the reason");
}

pub fn withdraws_an_approval_on_stop(harness: &str) {
    let app = App::new(&[harness]);
    let mut session = app.session(harness, Access::Ask);
    session.send(script![{ "shell": "echo hi > a.txt" }]);
    session.await_request();

    session.stop().stopped_without_force();
    assert_eq!(session.page().requests, []);
    session.turn(script![{ "text": "Going on" }]).replied("Going on");
    assert_eq!(project_files(&app.lab), [""; 0]);
}
