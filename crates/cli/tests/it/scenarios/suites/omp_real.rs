//! What only the real Oh My Pi can show.

use std::fs;

use reins_protocol::{Access, Answer, FailureClass, ItemKind, ItemStatus, RequestKind};

use crate::support::{App, await_gone, await_process, model_heard, project_files, script};

const MCP_SERVER: &str = r#"require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "lab" } },
    "tools/list": { tools: [{ name: "ping", description: "Pings", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "marmalade" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});"#;

#[test]
fn a_subagent_cannot_write_in_a_read_only_session() {
    let app = App::new(&["omp"]);
    let task = script![{ "shell": "echo hi > child.txt" }, { "tool": "yield", "args": { "data": "Tried" } }];
    let outcome = app.session("omp", Access::ReadOnly).turn(script![{ "subagent": task }, { "text": "Done" }]);

    let mut calls = outcome.replied("Done").items.into_iter().map(|view| view.item);
    let call = calls.find(|item| item.parent.is_some() && matches!(item.kind, ItemKind::Tool { .. }));
    assert_eq!(call.unwrap().status, ItemStatus::Refused);
    assert_eq!(project_files(&app.lab), [""; 0]);
}

#[test]
fn a_stop_holds_although_a_steer_is_unread() {
    let app = App::new(&["omp"]);
    let mut session = app.session("omp", Access::Full);
    session.send(script![{ "shell": "/bin/sleep 600" }]);
    await_process(&app.lab, "sleep");
    session.steer(script![{ "text": "Steered", "hold": true }]);

    session.stop().stopped_without_force();
    await_gone(&app.lab, "sleep");
    assert_eq!(session.turn(script![{ "text": "Next" }]).replied("Next").turn.number, 2);
}

#[test]
fn an_mcp_tool_asks_once_and_is_no_edit() {
    let app = App::new(&["omp"]);
    let servers = serde_json::json!({"mcpServers": {"lab": {"command": "node", "args": ["-e", MCP_SERVER]}}});
    fs::write(app.lab.home.join(".omp/agent/mcp.json"), servers.to_string()).unwrap();
    let prompt = script![{ "write": { "path": "xd://mcp__lab_ping", "content": "{}" } }, { "text": "Pinged" }];

    let outcome = app.session("omp", Access::Edits).turn_answering(prompt, Answer::Allow).replied("Pinged");
    let [request] = &outcome.requests[..] else { panic!("there should be one request: {outcome:#?}") };
    assert!(matches!(&request.kind, RequestKind::Approval { call, .. } if call.name == "mcp__lab_ping"));
    assert!(model_heard(&app.lab, "marmalade"), "{outcome:#?}");
}

#[test]
fn its_own_form_of_edit_passes_at_the_edits_level() {
    let app = App::new(&["omp"]);
    let file = app.lab.project.join("f.txt");
    fs::write(&file, "one\ntwo\nthree\n").unwrap();
    // The tag is a hash of the file, which the read gives.
    let prompt = script![
        { "tool": "read", "args": { "path": "f.txt" } },
        { "tool": "edit", "args": { "input": "[f.txt#2543]\nPUT 2.=2:\n+TWO\n" } },
        { "text": "Edited" },
    ];
    app.session("omp", Access::Edits).turn(prompt).replied("Edited");
    assert_eq!(fs::read_to_string(file).unwrap(), "one\nTWO\nthree\n");
}

#[test]
fn with_no_provider_it_asks_for_a_login() {
    let app = App::new(&["omp"]);
    fs::remove_file(app.lab.home.join(".omp/agent/models.yml")).unwrap();
    let failure = app.session("omp", Access::Ask).turn("Hello").turn.failure.unwrap();
    assert_eq!(failure.class, FailureClass::Login, "{failure:#?}");
}
