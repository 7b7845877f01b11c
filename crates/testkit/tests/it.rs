//! What the scenario suite does not show of the model and the lab: the harnesses there always stream, and send
//! only good scripts.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "in a test's helper, a panic is the report")]

mod lark_sdk;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use reins_testkit::{Model, script};
use serde_json::{Value, json};

/// Each dialect's path, and where a whole reply has its text.
const DIALECTS: [(&str, &str); 3] = [
    ("/v1/chat/completions", "/choices/0/message/content"),
    ("/v1/messages", "/content/0/text"),
    ("/v1/responses", "/output/0/content/0/text"),
];

/// In HTTP/1.0, so that the reply is not chunked.
fn send(url: &str, request_line: &str, body: &str) -> BufReader<TcpStream> {
    let mut socket = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    write!(socket, "{request_line} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    BufReader::new(socket)
}

fn post(model: &Model, path: &str, body: Value) -> BufReader<TcpStream> {
    send(model.url(), &format!("POST {path}"), &body.to_string())
}

fn asking(steps: Value, stream: bool) -> Value {
    json!({ "stream": stream, "messages": [{ "role": "user", "content": script(steps) }] })
}

fn text_of(mut reply: impl Read) -> String {
    let mut text = String::new();
    reply.read_to_string(&mut text).unwrap();
    text
}

fn json_of(reply: impl Read) -> Value {
    serde_json::from_str(text_of(reply).split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn every_dialect_replies_without_streaming() {
    let model = Model::start().unwrap();
    for (path, text) in DIALECTS {
        let reply = json_of(post(&model, path, asking(json!([{ "text": "ha", "repeat": 2 }]), false)));
        assert_eq!(reply.pointer(text), Some(&json!("haha")), "{reply}");
    }
    let recorded = json_of(send(model.url(), "GET /requests", ""));
    let paths: Vec<_> = recorded.as_array().unwrap().iter().map(|request| &request["path"]).collect();
    assert_eq!(paths, DIALECTS.map(|(path, _)| path));
}

#[test]
fn a_reaction_plays_when_a_prompt_holds_its_words_outside_a_script() {
    let model = Model::start().unwrap();
    let reaction = |when, text| json!({ "when": when, "then": [{ "text": text }] });
    let task = script(json!([{ "text": "first" }, reaction("failed", "repaired"), reaction("Which?", "This")]));
    let repeated = format!("Your check failed. The task was: {task}");
    for (later, expected) in
        [("Go on", "first"), (task.as_str(), "first"), (&repeated, "repaired"), ("It failed. Which?", "This")]
    {
        let messages = [task.as_str(), later].map(|content| json!({ "role": "user", "content": content }));
        let reply = json_of(post(&model, DIALECTS[0].0, json!({ "messages": messages })));
        assert_eq!(reply.pointer(DIALECTS[0].1), Some(&json!(expected)), "{later}");
    }
}

#[test]
fn every_dialect_streams_each_of_300_000_deltas() {
    let model = Model::start().unwrap();
    for (path, _) in DIALECTS {
        let reply = post(&model, path, asking(json!([{ "text": "tick ", "repeat": 300_000 }]), true));
        assert_eq!(reply.lines().filter(|line| line.as_ref().unwrap().contains(r#""tick ""#)).count(), 300_000);
    }
}

#[test]
fn a_held_reply_ends_when_released_and_a_dropped_one_never_does() {
    let model = Model::start().unwrap();
    let mut held = post(&model, "/v1/messages", asking(json!([{ "text": "waiting", "hold": true }]), true));
    assert!(held.by_ref().lines().any(|line| line.unwrap().contains("waiting")));

    let dropped = text_of(post(&model, "/v1/messages", asking(json!([{ "text": "cut", "drop": true }]), true)));
    assert!(dropped.contains("cut") && !dropped.contains("message_stop"), "{dropped}");

    text_of(send(model.url(), "POST /release", ""));
    assert!(text_of(held).contains("message_stop"));
}

#[test]
fn a_script_moves_on_with_each_call_and_starts_again_when_sent_again() {
    let model = Model::start().unwrap();
    let mut request =
        asking(json!([{ "tool": "find", "args": { "task": "@script [{}]" } }, { "text": "found" }]), false);
    request["tools"] = json!([{ "name": "mcp__long__find" }, { "name": "mcp__find" }]);
    let prompt = request["messages"][0].clone();
    let mut go_on = |message: Option<Value>| {
        request["messages"].as_array_mut().unwrap().extend(message);
        json_of(post(&model, "/v1/messages", request.clone()))
    };

    let call = go_on(None);
    assert_eq!(call["content"][0]["name"], "mcp__find");
    assert_eq!(go_on(Some(call))["content"][0]["text"], "found");
    assert_eq!(go_on(Some(prompt))["content"][0]["name"], "mcp__find");
}

#[test]
fn a_failure_has_its_status_and_headers_and_a_misspelt_step_is_named() {
    let model = Model::start().unwrap();
    let reply = |step| text_of(post(&model, "/v1/responses", asking(json!([step]), true)));

    let limited = reply(json!({ "status": 429, "headers": { "retry-after": "7" } }));
    assert!(limited.starts_with("HTTP/1.0 429") && limited.contains("retry-after: 7"), "{limited}");
    let misspelt = reply(json!({ "txet": "hi" }));
    assert!(misspelt.starts_with("HTTP/1.0 400") && misspelt.contains("txet"), "{misspelt}");
}

#[test]
fn a_lab_holds_nothing_of_its_caller_and_lives_until_stdin_closes() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_reins-lab"));
    let mut lab = command.env("CALLERS_KEY", "private").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(lab.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let opened: Value = serde_json::from_str(&line).unwrap();
    let path = |value: &Value| Path::new(value.as_str().unwrap()).to_owned();

    assert!(!line.contains("CALLERS_KEY"), "{line}");
    assert!(path(&opened["project"]).is_dir() && path(&opened["env"]["HOME"]).starts_with(path(&opened["root"])));
    let proxied = text_of(send(opened["env"]["HTTPS_PROXY"].as_str().unwrap(), "CONNECT vendor.invalid:443", ""));
    assert!(proxied.starts_with("HTTP/1.0 403"), "{proxied}");

    drop(lab.stdin.take());
    assert!(lab.wait().unwrap().success());
    assert!(!path(&opened["root"]).exists());
}
