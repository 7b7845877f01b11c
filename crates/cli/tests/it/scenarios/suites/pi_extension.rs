//! What only the real Pi can show, chiefly about our extension.

use std::fs;
use std::process::Stdio;

use reins_protocol::{Access, Answer, FailureClass, RequestKind};
use reins_testkit::Lab;

use crate::support::{App, model_heard, project_files, script};

const OURS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../harness/src/drivers/pi/extension.mjs");
const THEIRS: &str = r#"export default (pi) => pi.registerCommand("pick", {
  handler: async (_, { ui }) => ui.notify(`Picked ${await ui.select("Colour?", ["red", "blue"])}`),
});"#;

#[test]
fn blocks_every_call_when_nobody_answers() {
    let lab = Lab::new(&["pi"]).unwrap();
    let prompt = format!("Go {}", script![{ "shell": "echo hi > a.txt" }, { "text": "Tried" }]);
    let output = lab.command("pi").args(["--extension", OURS, "--print", &prompt]).stdin(Stdio::null()).output();

    assert_eq!(String::from_utf8_lossy(&output.unwrap().stdout).trim(), "Tried");
    assert!(model_heard(&lab, "Reins did not allow this call"));
    assert_eq!(project_files(&lab), [""; 0]);
}

#[test]
fn a_command_of_the_users_own_asks_and_answers() {
    let app = App::new(&["pi"]);
    let folder = app.lab.home.join(".pi/agent/extensions");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("pick.ts"), THEIRS).unwrap();

    let answer = Answer::Reply { answers: vec![vec!["blue".into()]] };
    let outcome = app.session("pi", Access::Ask).turn_answering("/pick", answer).replied("    Picked blue");
    assert!(
        matches!(&outcome.requests[0].kind, RequestKind::Questions { questions } if questions[0].text == "Colour?")
    );
    assert_eq!(app.lab.model.requests().len(), 0);
}

#[test]
fn an_edit_in_the_project_passes_at_the_edits_level() {
    let app = App::new(&["pi"]);
    fs::write(app.lab.project.join("f.txt"), "one\ntwo\n").unwrap();
    let edits = serde_json::json!([{ "oldText": "two", "newText": "TWO" }]);
    let prompt = script![{ "tool": "edit", "args": { "path": "f.txt", "edits": edits } }, { "text": "Edited" }];

    let outcome = app.session("pi", Access::Edits).turn(prompt).replied("Edited");
    assert_eq!(outcome.tool().0.changes[0].diff, "@@ -1,2 +1,2 @@\n one\n-two\n+TWO\n");
}

#[test]
fn with_no_provider_it_asks_for_a_login() {
    let app = App::new(&["pi"]);
    fs::remove_file(app.lab.home.join(".pi/agent/models.json")).unwrap();
    let failure = app.session("pi", Access::Ask).turn("Hello").turn.failure.unwrap();
    assert_eq!(failure.class, FailureClass::Login, "{failure:#?}");
}
