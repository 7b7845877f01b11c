use reins_protocol::{Answer, SessionConfig};

use super::web::Web;
use super::*;
use crate::drivers::guard::rig::{Rig, recording};
use crate::drivers::rig::{RECORDED_PROJECT, input, spec};
use crate::drivers::server::{Action, Translator};
use crate::{Command, Input};

fn grant(rig: &mut Rig<Web>, method: &str, value: Value) -> Value {
    rig.reply(method, 200, &json!({"result": {"ok": true, "value": value}}))["payload"].take()
}

fn connect(resume: Option<&str>) -> Rig<Web> {
    let spec = ThreadSpec { resume: resume.map(str::to_owned), ..spec(&harness(), RECORDED_PROJECT) };
    let mut rig = Rig::start(Web::new(&spec), spec);
    rig.print(r#"{"method":"reins/ready"}"#);
    rig.print("dsh web: http://127.0.0.1:4567");
    rig.translator.connected("/api/events.mux", &mut rig.out);
    grant(&mut rig, "host.describe", json!({"provider": "lab", "model": "scripted"}));
    rig
}

fn open(thread: &str) -> Rig<Web> {
    let mut rig = connect(None);
    grant(&mut rig, "session.create", json!({"sessionId": thread}));
    let groups = json!([{"id": "lab", "models": [{"id": "scripted"}, {"id": "other"}]}]);
    grant(&mut rig, "session.models", json!({"current": {"provider": "lab", "model": "scripted"}, "groups": groups}));
    grant(&mut rig, "commands/list", json!([{"name": "compact"}, {"name": "permission"}]));
    grant(&mut rig, "skill.list", json!({"skills": [{"name": "demo"}]}));
    let options = "models=[lab/scripted(), lab/other()] commands=[compact, demo] default=lab/scripted";
    assert_eq!(rig.transcript(), format!("opened {thread}\noptions {options}\n"));
    rig
}

/// Ids are shortened, so that the snapshots can be read.
fn messages(name: &str) -> (String, Vec<Value>) {
    let ids = regex::Regex::new("(session-)?[0-9a-f]{8}-[0-9a-f-]{23}").unwrap();
    let shorten = |line: &Value| serde_json::from_str(&ids.replace_all(&line["msg"].to_string(), "")).unwrap();
    let messages: Vec<Value> = recording(&format!("dsh/{name}")).iter().map(shorten).collect();
    let thread = messages.iter().find_map(|message| match message["method"].as_str()? {
        "session.prompt" => message["payload"]["sessionId"].as_str(),
        "commands/execute" => message["payload"]["args"]["agentId"].as_str(),
        _ => None,
    });
    (thread.unwrap().to_owned(), messages)
}

fn play(rig: &mut Rig<Web>, message: &Value) {
    let (payload, value) = (&message["payload"], &message["result"]["value"]);
    match (message["type"].as_str(), message["method"].as_str()) {
        (Some("server-request"), _) => rig.hear(message),
        (_, Some("session.prompt")) if payload["mode"] == "steer" => rig.command(Command::Steer(input("Also"))),
        (_, Some("session.prompt")) => rig.command(Command::Prompt(input("Go"))),
        (_, Some("commands/execute")) => rig.command(Command::Prompt(input("/compact"))),
        (_, Some("session.cancel")) => rig.command(Command::Cancel),
        (Some("client-response"), _) => {
            let answer = match value["outcome"].as_str() {
                Some("allowed-once") => Answer::Allow,
                Some(_) => Answer::Refuse { reason: None },
                None => Answer::Reply { answers: vec![vec!["blue".into()]] },
            };
            let key = value["approvalId"].as_str().or(message["rpcId"].as_str()).unwrap().to_owned();
            rig.command(Command::Answer { key, answer });
            assert_eq!(rig.reply("/api/respond", 200, &json!({"accepted": true})), *message);
        }
        _ => {}
    }
}

#[test]
fn recordings() {
    for name in ["turn", "errors", "edit", "approval", "question", "subagent", "steer-interrupt", "fork-compact"] {
        let (thread, messages) = messages(name);
        let mut rig = open(&thread);
        messages.iter().for_each(|message| play(&mut rig, message));
        insta::assert_snapshot!(name, rig.transcript());
    }
}

#[test]
fn a_stop_ends_the_process_when_a_subagent_is_at_work() {
    let (thread, messages) = messages("subagent");
    let mut rig = open(&thread);
    let before_its_result =
        messages.iter().take_while(|message| message["payload"]["event"]["type"] != "approval/asked");
    before_its_result.for_each(|message| play(&mut rig, message));
    assert!(rig.out.error.is_none());
    rig.command(Command::Cancel);
    assert!(rig.out.error.is_some());
}

#[test]
fn a_background_job_is_an_item_until_it_ends() {
    let mut rig = open("T");
    for status in ["running", "running", "completed", "completed"] {
        let jobs = json!([{"id": "1", "kind": "bash", "label": "make", "status": status}]);
        rig.hear(&json!({"rpcId": "", "payload": {"type": "session/jobs", "sessionId": "T", "jobs": jobs}}));
    }
    let item = |status| format!("item T/job/1 {status} Other bash job \"make\" background\n");
    assert_eq!(rig.transcript(), item("Running") + &item("Completed"));
}

#[test]
fn versions_choose_their_protocol() {
    let versions = ["0.1.0-rc.8\n", "0.1.1-rc.2", "0.1.2-alpha.2", "0.1.10", "dsh 1.0.0", "unknown"];
    assert_eq!(versions.map(has_acp), [false, false, true, true, true, true]);
}

#[test]
fn neither_protocol_starts_without_the_plugin() {
    let patch = |launch: &Launch, profile: &str| {
        assert_eq!(launch.args[..3], ["--profile", profile, "--patch"]);
        serde_json::from_slice::<Value>(&std::fs::read(&launch.args[3]).unwrap()).unwrap()
    };
    let rig = connect(None);
    assert_eq!(patch(&rig.launch, "web")[1]["inject"][1], "reinsGuard");
    let expected = format!("Bearer {}", rig.launch.env.get("REINS_GUARD_PASSWORD").unwrap().display());
    assert!(matches!(&rig.out.sent[0], Action::Locate { authorization: Some(sent), .. } if *sent == expected));

    let mut spec = spec(&harness(), RECORDED_PROJECT);
    let _plugin = prepare_acp(&mut spec).unwrap();
    assert_eq!(patch(&spec.launch, "acp")[1]["inject"][1], "reinsGuard");
    assert!(!spec.capabilities.steer && spec.capabilities.resume);
}

#[test]
fn a_thread_that_is_gone_cannot_be_resumed() {
    let mut rig = connect(Some("T"));
    let error = json!({"code": "session-not-found", "message": "No"});
    rig.reply("session.models", 200, &json!({"result": {"ok": false, "error": error}}));
    assert_eq!(rig.out.error, Some(ThreadError::CannotResume("No".into())));
}

#[test]
fn the_model_is_chosen_first_and_a_command_keeps_its_packet_for_the_next_prompt() {
    let mut rig = open("T");
    rig.command(Command::Configure(SessionConfig { model: Some("other".into()), ..SessionConfig::new("dsh".into()) }));
    rig.command(Command::Prompt(Input { packet: Some("Earlier".into()), ..input("/compact") }));
    assert!(!rig.is_called("commands/execute"));
    let chosen = grant(&mut rig, "session.selectModel", json!({}));
    assert_eq!(chosen, json!({"sessionId": "T", "provider": "lab", "model": "other"}));
    assert_eq!(grant(&mut rig, "commands/execute", json!({}))["args"]["line"], "/compact");

    rig.command(Command::Prompt(input("/demo")));
    let expected = json!([{"type": "text", "text": "Earlier"}, {"type": "text", "text": "/demo"}]);
    assert_eq!(grant(&mut rig, "session.prompt", json!({}))["content"], expected);
}

/// Loads the plugin into a stand-in for the harness, and knocks at that stand-in's own port.
#[test]
fn the_plugin_puts_a_password_on_the_port() {
    const HOST: &str = r#"
        import { createServer, get } from "node:http";
        const server = createServer((_, response) => response.end());
        server.on("upgrade", (_, socket) => socket.end("HTTP/1.1 200 OK\r\n\r\n"));
        await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
        const { port } = server.address();
        (await import(process.argv[1])).apply({ on() {}, inject() {}, provide() {} }, { port });
        for (const kind of [{}, { connection: "upgrade", upgrade: "websocket" }]) {
            for (const given of [{}, { authorization: "Bearer ward" }, { authorization: "Bearer word" }]) {
                const options = { host: "127.0.0.1", port, agent: false, headers: { ...kind, ...given } };
                process.stdout.write(`${(await new Promise((answered) => get(options, answered))).statusCode} `);
            }
        }
        process.stdout.write(`${process.env.REINS_GUARD_PASSWORD}`, () => process.exit());
    "#;
    let plugin = Plugin::write(include_str!("plugin.mjs")).unwrap();
    let mut node = std::process::Command::new("node");
    node.args(["--input-type=module", "--eval", HOST, &plugin.url().unwrap()]).env("REINS_GUARD_PASSWORD", "word");
    let output = node.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "401 401 200 401 401 200 undefined", "{output:?}");
}
