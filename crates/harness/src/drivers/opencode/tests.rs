use reins_protocol::{Answer, SessionConfig};

use super::*;
use crate::drivers::guard::rig::{Rig, recording};
use crate::drivers::rig::{RECORDED_PROJECT, input, spec};
use crate::{Input, InputImage};

const READY: &str = r#"{"method":"reins/ready"}"#;

fn connect(adjust: impl FnOnce(&mut ThreadSpec)) -> Rig<OpenCode> {
    let mut spec = spec(&harness(), RECORDED_PROJECT);
    adjust(&mut spec);
    let mut rig = Rig::start(OpenCode::new(&spec), spec);
    rig.print("Warning: something comes first");
    rig.print("opencode server listening on http://127.0.0.1:4567");
    rig.translator.connected("/event", &mut rig.out);
    rig
}

fn list(rig: &mut Rig<OpenCode>, thread: &str) {
    let model = json!({"name": "S", "limit": {"context": 1000}, "variants": {"high": {}, "low": {}, "medium": {}}});
    let provider = json!({"id": "lab", "options": {"apiKey": "hunter2"}, "models": {"scripted": model, "a/b": {}}});
    rig.reply("/session", 200, &json!({"id": thread}));
    rig.reply("/config", 200, &json!({"model": "lab/scripted"}));
    rig.reply("/config/providers", 200, &json!({"providers": [provider]}));
    rig.reply("/command", 200, &json!([{"name": "review", "description": null}]));
}

fn open(thread: &str) -> Rig<OpenCode> {
    let mut rig = connect(|_| {});
    rig.print(READY);
    list(&mut rig, thread);
    rig.transcript();
    rig
}

/// The recordings use `prompt_async`. The blocking calls that take its place return at the first idle, which is the
/// earliest that they can.
fn replay(name: &str) -> String {
    let lines: Vec<_> = recording(&format!("opencode/{name}")).into_iter().map(|mut line| line["msg"].take()).collect();
    let mut paths = lines.iter().filter_map(|message| message["path"].as_str()?.strip_prefix("/session/"));
    let thread = paths.find_map(|path| path.split('/').next()).unwrap();
    let mut rig = open(thread);
    for message in &lines {
        let (path, body) = (message["path"].as_str().unwrap_or_default(), &message["body"]);
        let segments: Vec<_> = path.split('/').skip(1).collect();
        let answer = |key: &str, answer| Command::Answer { key: key.to_owned(), answer };
        match segments[..] {
            ["session", id, "prompt_async"] if id == thread => {
                let words = input(body["parts"][0]["text"].as_str().unwrap());
                rig.command(if rig.is_called("/message") { Command::Steer(words) } else { Command::Prompt(words) });
            }
            ["session", _, "summarize"] => rig.command(Command::Prompt(input("/compact"))),
            ["session", _, "abort"] => rig.command(Command::Cancel),
            ["permission", key, _] => {
                let refusal = Answer::Refuse { reason: body["message"].as_str().map(str::to_owned) };
                rig.command(answer(key, if body["reply"] == "once" { Answer::Allow } else { refusal }));
                let sent = rig.reply(path, 200, &json!(true));
                assert_eq!((&sent["reply"], sent["message"].is_string()), (&body["reply"], body["reply"] != "once"));
            }
            ["question", key, _] => {
                rig.command(answer(key, Answer::Reply { answers: vec![vec!["blue".into()]] }));
                assert_eq!(rig.reply(path, 200, &json!(true)), *body);
            }
            _ => rig.hear(message),
        }
        if message["type"] == "session.idle" && message["properties"]["sessionID"] == thread {
            while let Some(call) = ["/message", "/abort", "/summarize"].into_iter().find(|call| rig.is_called(call)) {
                rig.reply(call, 200, &json!(true));
            }
        }
    }
    rig.transcript()
}

#[test]
fn recordings() {
    for name in ["turn", "errors", "interrupt", "edit-approval", "steer", "subagent-approval", "question", "compact"] {
        insta::assert_snapshot!(name, replay(name));
    }
}

#[test]
fn the_server_gets_a_password_a_port_of_its_own_and_the_plugin() {
    let own = r#"{"plugin": ["theirs"], "model": "a/b", /* kept */}"#;
    let rig = connect(|spec| spec.launch.env = spec.launch.env.clone().with("OPENCODE_CONFIG_CONTENT", own));
    let variable = |name| rig.launch.env.get(name).unwrap().to_str().unwrap();
    let config: Value = serde_json::from_str(variable("OPENCODE_CONFIG_CONTENT")).unwrap();
    let plugin = rig.translator.plugin.as_ref().unwrap().url().unwrap();
    assert_eq!(config, json!({"plugin": ["theirs", plugin], "model": "a/b"}));

    let password = variable("OPENCODE_SERVER_PASSWORD");
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("opencode:{password}")));
    assert!(matches!(&rig.out.sent[0], Action::Locate { port: 4567, authorization: Some(sent) } if *sent == expected));
    assert!(rig.launch.args.iter().all(|word| word != "0" && word != password));
    assert_ne!(password, connect(|_| {}).translator.password);
}

#[test]
fn a_thread_opens_only_with_the_plugin_in_place_and_offers_no_key() {
    let mut rig = connect(|_| {});
    list(&mut rig, "T");
    assert_eq!(rig.transcript(), "");
    rig.wake();
    assert!(matches!(&rig.out.error, Some(ThreadError::Failed(failure)) if failure.message == NO_PLUGIN));

    rig.print(READY);
    assert!(!format!("{:?}", rig.out.reports).contains("hunter2"));
    let options = "models=[lab/a/b(), lab/scripted(low medium high)] commands=[compact, review] default=lab/scripted";
    assert_eq!(rig.transcript(), format!("opened T\noptions {options}\n"));
}

#[test]
fn only_a_thread_that_is_gone_is_replaced() {
    for (status, is_lost) in [(404, true), (500, false)] {
        let mut rig = connect(|spec| spec.resume = Some("T".into()));
        rig.reply("/session/T", status, &json!({"name": "NotFoundError", "data": {"message": "No"}}));
        assert_eq!(matches!(rig.out.error.unwrap(), ThreadError::CannotResume(_)), is_lost);
    }
}

#[test]
fn each_prompt_names_its_model_effort_and_mode() {
    let mut rig = open("T");
    let usual = rig.translator.guard.config.clone();
    let chosen = SessionConfig { model: Some("a/b".into()), effort: Some("high".into()), plan: true, ..usual.clone() };
    rig.command(Command::Configure(chosen));
    let images = vec![InputImage { media_type: "image/png".into(), base64: "AA".into() }];
    rig.command(Command::Prompt(Input { images, ..input("/unlisted") }));
    let body = rig.reply("/message", 200, &json!({}));
    assert_eq!((&body["model"], &body["variant"]), (&json!({"providerID": "lab", "modelID": "a/b"}), &json!("high")));
    assert!(body["system"].as_str().unwrap().contains("plan mode"));
    assert_eq!(body["parts"][1]["url"], "data:image/png;base64,AA");

    rig.command(Command::Configure(usual));
    rig.command(Command::Steer(input("Hi")));
    let model = json!({"providerID": "lab", "modelID": "scripted"});
    assert_eq!(
        rig.reply("/message", 200, &json!({})),
        json!({"model": model, "parts": [{"type": "text", "text": "Hi"}]})
    );
}

#[test]
fn a_command_has_its_own_call_and_its_packet_goes_first() {
    let mut rig = open("T");
    rig.command(Command::Prompt(Input { packet: Some("Earlier".into()), ..input("/review main") }));
    assert!(!rig.is_called("/command"));
    let packet = rig.reply("/message", 200, &json!({}));
    assert_eq!((&packet["noReply"], &packet["parts"][0]["text"]), (&json!(true), &json!("Earlier")));
    let expected = json!({"command": "review", "arguments": "main", "model": "lab/scripted", "parts": []});
    assert_eq!(rig.reply("/command", 200, &json!({})), expected);
}

#[test]
fn a_prompt_that_is_refused_with_no_event_fails_its_turn() {
    let mut rig = open("T");
    rig.command(Command::Prompt(input("Hi")));
    rig.reply("/message", 400, &json!({"name": "BadRequest", "data": {"message": "No such agent"}}));
    rig.wake();
    assert_eq!(rig.transcript(), "turn failed Unknown \"No such agent\"\n");
}

#[test]
fn a_stop_that_overtakes_its_prompt_is_sent_again() {
    let status = |kind| json!({"type": "session.status", "properties": {"sessionID": "T", "status": {"type": kind}}});
    let mut rig = open("T");
    rig.command(Command::Prompt(input("Hi")));
    rig.command(Command::Cancel);
    rig.hear(&status("idle"));
    rig.reply("/abort", 200, &json!(true));
    rig.hear(&status("busy"));
    rig.reply("/abort", 200, &json!(true));
    rig.reply("/message", 200, &json!({}));
    assert_eq!(rig.transcript(), "");
    rig.hear(&status("idle"));
    assert_eq!(rig.transcript(), "turn cancelled\n");
}

#[test]
fn a_reply_that_is_complete_in_its_first_event_is_shown_and_counted_once() {
    let event = |kind: &str, properties: Value| json!({"type": kind, "properties": properties});
    let info = json!({"id": "m", "sessionID": "T", "role": "assistant", "providerID": "lab", "modelID": "a/b",
        "time": {"completed": 2}, "tokens": {"input": 5, "output": 1}});
    let message = event("message.updated", json!({"info": info}));
    let part = json!({"id": "p", "messageID": "m", "sessionID": "T", "type": "text", "text": "Hi", "time": {"end": 2}});
    let idle = event("session.status", json!({"sessionID": "T", "status": {"type": "idle"}}));

    let mut rig = open("T");
    let mut turn = |events: &[&Value]| {
        rig.command(Command::Prompt(input("Hi")));
        rig.reply("/message", 200, &json!({}));
        events.iter().for_each(|event| rig.hear(event));
        rig.transcript()
    };
    let first = turn(&[&message, &event("message.part.updated", json!({"part": part})), &message, &idle]);
    assert_eq!(first.matches("used in=5").count(), 1, "{first}");
    assert!(first.contains("\"Hi\"") && first.ends_with("turn completed\n"), "{first}");
    assert_eq!(turn(&[&message, &idle]), "turn completed\n");
}
