use reins_protocol::{Answer, Failure, FailureClass, Request, RequestKind};

use super::*;

#[test]
fn a_turn_reads_in_order_and_nothing_breaks_out_of_its_block() {
    let rig = Rig::new();
    rig.add([Event::Titled { title: "Fix <b>*it*</b>".into() }]);
    rig.add(prompt(1, &"Fix it\n\n# now".into()));
    rig.add([message(2, &["taken back"]), vec![Event::Retracted { item: 2 }]].concat());
    rig.add(message(3, &["**Sure.**\n``", "`js\nnever closed"]));
    let output = rig.blob("\u{1b}[31m````\u{1b}[0m\r\n<script>\u{7}");
    rig.add(tool(4, ToolCall { exit_code: Some(2), ..command("cat a.md") }, "tail", Some(output)));
    rig.add(tool(5, ToolCall { action: ToolAction::Read, ..command("a_b.rs") }, "", None));
    let kind = RequestKind::Approval { call: command("rm -r *"), reason: None, scope: None, rules: Vec::new() };
    let failure = Some(Failure::new(FailureClass::Quota, "Out of credit"));
    rig.add([
        Event::RequestOpened { request: Box::new(Request { id: 1, item: None, subagent: None, origin: None, kind }) },
        Event::RequestSettled { request: 1, answer: Some(Answer::Refuse { reason: Some("No".into()) }) },
        Event::TurnEnded { turn: 1, status: TurnStatus::Failed, failure },
    ]);

    let expected = [
        r"# Fix &lt;b\>\*it\*&lt;/b\>",
        "- Session: root\n- Harness: codex\n- Project: /project\n- Started: 2023-11-14 22:13:20 UTC",
        "## Turn 1 · codex · 2023-11-14 22:13:20 UTC",
        "**Prompt**",
        "> Fix it\n>\n> #### now",
        "**Reply**",
        "**Sure.**\n```js\nnever closed\n```",
        "**Run** · exit code 2",
        "```sh\ncat a.md\n```",
        "`````text\n````\n<script>\u{FFFD}\n`````",
        r"**Read** · a\_b.rs",
        r"**Asked for approval** · rm -r \*",
        "**Refused** · No",
        "**Failed** · 0.0 s",
        "```text\nOut of credit\n```",
        "",
    ];
    assert_eq!(rig.markdown(true), expected.join("\n\n"));
}
