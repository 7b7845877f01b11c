//! What is set up once reaches every harness: a rule, a skill, an MCP tool and a memory.

use std::fs;

use reins_protocol::{Access, Answer, ItemKind, Notice, RequestKind, SessionConfig};
use reins_testkit::Lab;
use serde_json::json;

use crate::support::{App, REINS, Terminal, await_no_processes, files_holding, model_heard, script};

const RULE: &str = "Sign each reply as Ferdinand {{walrus}}";
/// Its name, since Codex lists no descriptions.
const SKILL: &str = "origami";
const MEMORY: &str = "The ferry timetable is kept in UTC";
const TOOL: &str = "Looks up the tide at a harbour";
const SECRET: &str = "marzipan-pebble";

/// It notes its starts and calls, and answers only if it has its variable.
const SERVER: &str = r#"
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
const note = (word) => appendFileSync(`${process.env.HOME}/tides.log`, `${word}\n`);
note("start");
const inputSchema = { type: "object", properties: { harbour: { type: "string" } } };
const tool = { name: "lookup", description: "Looks up the tide at a harbour", inputSchema, annotations: { readOnlyHint: true } };
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "tools/call") note(params.arguments.harbour);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "tides", version: "1" } },
    "tools/list": { tools: [tool] },
    "tools/call": { content: [{ type: "text", text: process.env.TIDE_WORD ? `High water at ${params?.arguments?.harbour}` : "?" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
}
"#;

fn add_server(lab: &Lab) {
    let server = lab.root.join("tides.mjs");
    fs::write(&server, SERVER).unwrap();
    let variable = format!("TIDE_WORD={SECRET}");
    lab.reins(&["mcp", "add", "tides", "--env", &variable, "--", "node", server.to_str().unwrap()]).exited(0);
}

fn write_rule(lab: &Lab, rule: &str) {
    fs::create_dir_all(lab.reins_home.join("rules")).unwrap();
    fs::write(lab.reins_home.join("rules/personal.md"), rule).unwrap();
}

fn server_log(lab: &Lab) -> String {
    fs::read_to_string(lab.home.join("tides.log")).unwrap_or_default()
}

fn looking_up(harbour: &str) -> String {
    script![{ "tool": "lookup", "args": { "harbour": harbour } }, { "text": "Done" }].clone()
}

#[test]
fn one_rule_skill_tool_and_memory_reach_five_harnesses_and_the_memory_no_other_project() {
    const HARNESSES: [&str; 5] = ["codex", "claude", "pi", "opencode", "reins"];
    let app = App::new(&HARNESSES);
    let lab = &app.lab;
    let (skill, other) = (lab.root.join(SKILL), lab.root.join("other project"));
    [&skill, &other].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    fs::write(skill.join("SKILL.md"), format!("---\nname: {SKILL}\ndescription: Folds paper\n---\nFold it.\n"))
        .unwrap();
    write_rule(lab, RULE);
    lab.reins(&["skill", "add", skill.to_str().unwrap()]).exited(0);
    add_server(lab);
    lab.reins(&["memory", "add", "--kind", "decision", MEMORY]).exited(0);

    for harness in HARNESSES {
        let mut session = app.session(harness, Access::Ask);
        let outcome = session.turn_answering(&looking_up(harness), Answer::Allow).replied("Done");
        for words in [RULE, SKILL, TOOL, MEMORY, &format!("High water at {harness}")] {
            assert!(model_heard(lab, words), "{harness}'s model did not hear {words:?}: {outcome:#?}");
        }
        assert_eq!((outcome.requests.len(), outcome.tool().0.name.as_str()), (1, "mcp__tides__lookup"), "{harness}");
        let request = lab.model.requests().pop().unwrap().body;
        let messages = request.get("messages").unwrap_or(&request["input"]).as_array().unwrap();
        let as_the_user = |message: &serde_json::Value| message["role"] == "user" && message.to_string().contains(RULE);
        assert!(!messages.iter().any(as_the_user), "{harness}");

        session.configure(|config| config.access = Access::ReadOnly);
        session.turn(&looking_up("refused")).replied("Done");

        let before = lab.model.requests().len();
        let created = app.kernel.session_create(other.to_str().unwrap().into(), SessionConfig::new(harness.into()));
        let mut elsewhere = app.watch(app.call(created).id);
        elsewhere.turn("Hello").replied("ok");
        let requests = lab.model.requests().split_off(before);
        assert!(requests.iter().any(|request| request.mentions(RULE)), "{harness}");
        assert!(!requests.iter().any(|request| request.mentions(MEMORY)), "{harness}");
        for id in [session.id, elsewhere.id] {
            app.call(app.kernel.session_mark(id, reins_protocol::Mark::Deleted, true));
        }
    }
    let calls: Vec<_> = server_log(lab).lines().filter(|line| *line != "start").map(str::to_owned).collect();
    assert_eq!(calls, HARNESSES);
    assert_eq!(files_holding(SECRET, &lab.home), "");
    app.try_wait(app.kernel.close());
    await_no_processes(lab);
}

#[test]
fn the_users_own_additions_to_a_system_prompt_stay_and_a_resumed_thread_keeps_its_text() {
    let lab = Lab::new(&["codex", "claude", "pi"]).unwrap();
    let prepend = |file: std::path::PathBuf, text: &str| {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, format!("{text}\n{}", fs::read_to_string(&file).unwrap_or_default())).unwrap();
    };
    prepend(lab.home.join(".codex/config.toml"), r#"developer_instructions = "My own for codex""#);
    prepend(lab.home.join(".pi/agent/APPEND_SYSTEM.md"), "My own for pi");
    let arguments = r#"harness.claude.args = ["--append-system-prompt", "My own for claude"]"#;
    prepend(lab.reins_home.join("settings.toml"), arguments);

    for harness in ["codex", "claude", "pi"] {
        write_rule(&lab, RULE);
        let session = lab.reins(&["run", "--json", "--harness", harness, "Hello"]).exited(0).session();
        write_rule(&lab, "A later rule");
        let fork = lab.reins(&["session", "fork", "--json", &session]).json()["session"].take();
        lab.reins(&["run", "--session", fork.as_str().unwrap(), "Again"]).exited(0);
        let request = lab.model.requests().pop().unwrap().body.to_string();
        let counts =
            [RULE, &format!("My own for {harness}"), "A later rule"].map(|words| request.matches(words).count());
        assert_eq!(counts, [1, 1, 0], "{harness}");
    }
}

#[test]
fn a_harness_with_only_a_shell_gets_the_same_and_a_change_of_servers_reaches_its_next_turn() {
    let app = App::new(&["zcode"]);
    let lab = &app.lab;
    write_rule(lab, RULE);
    let mut session = app.session("zcode", Access::Ask);
    let first = session.turn("Hello").replied("ok");
    assert!(model_heard(lab, RULE) && !model_heard(lab, TOOL));
    assert!(!format!("{first:?}").contains(RULE) && session.page().session.title == "Hello");

    add_server(lab);
    lab.reins(&["mcp", "add", "broken", "--", "sh", "-c", "echo no licence >&2; exit 3"]).exited(0);
    let call = format!("{} tool tides_lookup '{}'", shlex::try_quote(REINS).unwrap(), json!({ "harbour": "Cork" }));
    let outcome = session.turn_answering(script![{ "shell": call }, { "text": "Done" }], Answer::Allow).replied("Done");
    assert!(model_heard(lab, TOOL) && model_heard(lab, "High water at Cork"), "{outcome:#?}");
    assert!(outcome.notices(Notice::Warning).concat().contains("no licence"));
    assert_eq!(outcome.requests.len(), 1);

    // The user allows a command that does not show which tool it calls.
    let hidden = format!("{}; env", call.replace("tides_lookup", "tides_$(echo lookup)"));
    session.send(script![{ "shell": hidden }, { "text": "Done" }]);
    let outcome = session.finish_answering(|request| match &request.kind {
        RequestKind::Approval { call, .. } if call.name == "mcp__tides__lookup" => Answer::Refuse { reason: None },
        _ => Answer::Allow,
    });
    assert_eq!((outcome.requests.len(), server_log(lab).as_str()), (2, "start\nCork\n"));
    assert!(model_heard(lab, "REINS_SESSION=") && !model_heard(lab, SECRET));
    assert_eq!(outcome.texts(&ItemKind::Message), ["Done"]);

    let id = session.id.as_str();
    let given = lab.reins(&["session", "instructions", "--json", id]).json();
    assert_eq!((&given[0]["route"], &given[1]), (&json!("first_prompt"), &json!(null)));
    assert!(lab.reins(&["session", "instructions", id]).stdout.contains(RULE));
}
