//! Makes the wire target's seeds: a handshake for each protocol, then what a recording holds.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::players::name_of;
use super::wire::PROMPT_ID;
use crate::drivers::acp::FUZZED;

const THREAD: &str = "T";
const RECORDED_ACP: [&str; 5] = ["cline", "copilot", "grok", "hermes", "qwen"];

pub fn seeds() -> Vec<Vec<u8>> {
    let mut scripts = vec![("zcode".to_owned(), zcode_turn()), ("antigravity".to_owned(), antigravity_turn())];
    for name in ["claude", "codex", "dsh", "omp", "openclaw", "opencode", "pi"] {
        scripts.extend(recordings(name).into_iter().map(|steps| (name.to_owned(), steps)));
    }
    for name in RECORDED_ACP {
        scripts.extend(recordings(name).into_iter().map(|steps| (format!("acp {name}"), steps)));
    }
    // The others have no recording of a turn, and borrow some.
    let borrowed = recordings("qwen");
    for (name, _) in FUZZED.iter().filter(|(name, _)| !RECORDED_ACP.contains(name)) {
        scripts.extend(borrowed.iter().take(4).map(|steps| (format!("acp {name}"), steps.clone())));
    }
    let seed = |(driver, steps): (String, Vec<Value>)| {
        let choice = json!({"driver": driver, "access": "ask", "plan": false, "resume": null, "model": null});
        // What no recording does, for the mutator to move about.
        let spare =
            json!([["configure", {"access": "read-only", "plan": true}], ["wake"], ["refuse", "No"], ["cancel"]]);
        let all = [vec![choice], list(handshake(&driver)), steps, list(spare)].concat();
        all.iter().map(Value::to_string).collect::<Vec<_>>().join("\n").into_bytes()
    };
    scripts.into_iter().map(seed).collect()
}

fn list(steps: Value) -> Vec<Value> {
    steps.as_array().cloned().unwrap_or_default()
}

fn handshake(driver: &str) -> Value {
    let rpc = |name: &str, result: Value| json!(["reply", name, {"result": result}]);
    let http = |name: &str, body: Value| json!(["reply", name, {"status": 200, "body": body}]);
    let ready = json!(["print", {"method": "reins/ready"}]);
    let model = json!({"provider": "lab", "id": "scripted", "name": "S", "reasoning": true, "contextWindow": 1000});
    match driver {
        "antigravity" => json!([]),
        "codex" => {
            json!([rpc("initialize", json!({})), rpc("thread/start", json!({"thread": {"id": THREAD}, "model": "m"}))])
        }
        "claude" => {
            let response = json!({"subtype": "success", "response": {"models": [], "commands": []}});
            json!([["reply", "initialize", {"type": "control_response", "response": response}]])
        }
        "pi" | "omp" => {
            let reply = |name: &str, data: Value| json!(["reply", name, {"type": "response", "command": name, "success": true, "data": data}]);
            let commands = json!({"commands": [{"name": "reins-context", "source": "extension"}]});
            json!([
                reply(if driver == "pi" { "get_commands" } else { "get_available_commands" }, commands),
                reply("get_available_models", json!({"models": [model]})),
                reply("get_state", json!({"sessionId": THREAD, "model": model, "messageCount": 0})),
            ])
        }
        "zcode" => {
            let model = json!({"providerId": "own", "modelId": "m"});
            let models = json!({"current": model, "available": [{"ref": model, "label": "M"}]});
            let settings = json!({"model": models, "mode": {"current": "build"}});
            let created = json!({"session": {"sessionId": THREAD}, "settings": settings});
            json!([rpc("session/create", created), rpc("session/subscribe", json!({}))])
        }
        "opencode" => json!([
            ["print", "opencode server listening on http://127.0.0.1:1"],
            ready,
            http("/session", json!({"id": THREAD})),
            http("/config", json!({"model": "lab/scripted"})),
            http("/config/providers", json!({"providers": [{"id": "lab", "models": {"scripted": {"name": "S"}}}]})),
            http("/command", json!([{"name": "review"}])),
        ]),
        "dsh" => {
            let reply = |name: &str, value: Value| http(name, json!({"result": {"ok": true, "value": value}}));
            json!([
                ready,
                ["print", "dsh web: http://127.0.0.1:1"],
                reply("host.describe", json!({"provider": "lab", "model": "scripted"})),
                reply("session.create", json!({"sessionId": THREAD})),
                reply("session.models", json!({"groups": [{"id": "lab", "models": [model]}]})),
                reply("commands/list", json!([{"name": "compact"}])),
                reply("skill.list", json!({"skills": []})),
            ])
        }
        "openclaw" => {
            let challenge = json!({"type": "event", "event": "connect.challenge", "payload": {"nonce": "n", "ts": 1}});
            let reply = |name| json!(["reply", name, {"type": "res", "ok": true, "payload": {"models": [model]}}]);
            let names = "connect reins.attach sessions.create sessions.messages.subscribe models.list commands.list";
            [challenge].into_iter().chain(names.split(' ').map(reply)).collect()
        }
        _ => json!([
            rpc("initialize", json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}})),
            rpc("authenticate", json!({})),
            rpc("session/new", json!({"sessionId": THREAD})),
        ]),
    }
}

fn recordings(harness: &str) -> Vec<Vec<Value>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(harness);
    let mut paths: Vec<_> =
        fs::read_dir(folder).expect("it is in the checkout").flatten().map(|file| file.path()).collect();
    paths.sort();
    paths.iter().filter_map(|path| fs::read_to_string(path).ok()).map(|text| steps(&with_our_ids(text))).collect()
}

/// Each line as whether the client sent it, and its message.
fn messages(recording: &str) -> impl Iterator<Item = (bool, Value)> {
    let lines = recording.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.map(|mut line| (line["dir"] == "in", line["msg"].take()))
}

/// The threads and prompts that the recorded client named become ours.
fn with_our_ids(recording: String) -> String {
    let mut ids = Vec::new();
    for (_, sent) in messages(&recording).filter(|(is_ours, _)| *is_ours) {
        let params = sent.get("params").unwrap_or(&sent["payload"]);
        let in_path = sent["path"].as_str().and_then(|path| path.strip_prefix("/session/")?.split('/').next());
        for (theirs, ours) in [
            (params["threadId"].as_str().or(params["sessionId"].as_str()).or(in_path), THREAD),
            (params["sessionKey"].as_str(), "agent:main:reins"),
            (params["idempotencyKey"].as_str().or(sent["uuid"].as_str()), PROMPT_ID),
        ] {
            ids.extend(theirs.map(|theirs| (theirs.to_owned(), ours)));
        }
    }
    ids.iter().fold(recording.replace("/home/user/project/", ""), |text, (theirs, ours)| text.replace(theirs, ours))
}

fn steps(recording: &str) -> Vec<Value> {
    let (mut steps, mut names) = (Vec::new(), HashMap::new());
    for (is_ours, message) in messages(recording) {
        let ids = [&message["id"], &message["rpcId"], &message["request_id"], &message["response"]["request_id"]];
        let id = ids.into_iter().find(|id| !id.is_null()).map(Value::to_string);
        let name = message["path"].as_str().and_then(|path| path.rsplit('/').next()).unwrap_or(name_of(&message));
        if is_ours {
            names.insert(id, name.to_owned());
            steps.extend(list(ours(name, &message)));
        } else if ["", "response", "res", "control_response", "server-response"].contains(&name) {
            // OpenCode's driver waits for a turn's end with another call than the recorded client made.
            let name = names.get(&id).map_or("", |name| if name == "prompt_async" { "message" } else { name });
            steps.push(json!(["reply", name, message]));
        } else {
            steps.push(message);
        }
    }
    steps
}

/// What a session does for the driver to send such a message.
fn ours(name: &str, message: &Value) -> Value {
    match name {
        // A profile may set a mode first.
        "session/prompt" => json!([["say", "Go"], ["reply", "session/set_mode", {"result": {}}]]),
        "user" | "turn/start" | "turn/steer" | "session.prompt" | "prompt" | "prompt_async" | "follow_up"
        | "chat.send" => {
            json!([["say", "Go"]])
        }
        "thread/compact/start" | "commands/execute" | "summarize" => json!([["say", "/compact"]]),
        "interrupt" | "turn/interrupt" | "session/cancel" | "session.cancel" | "abort" | "chat.abort" => {
            json!([["cancel"]])
        }
        _ if message.to_string().contains("answers") => json!([["answer", [["Blue"]]]]),
        "" | "control_response" | "client-response" | "extension_ui_response" | "reins.rule" | "reply" => {
            json!([["allow"]])
        }
        _ => json!([]),
    }
}

/// From the vendor's schemas.
fn zcode_turn() -> Vec<Value> {
    let event = |kind: &str, payload: Value| json!({"method": "session/event", "params": {"sessionId": THREAD, "type": kind, "payload": payload}});
    let call = json!({"kind": "tool_call", "toolCallId": "c", "toolName": "Bash", "input": {"command": "make"}});
    vec![
        json!(["say", "Go"]),
        json!(["reply", "session/send", {"result": {"accepted": true}}]),
        event("turn.started", json!({})),
        event("model.streaming", json!({"kind": "text_delta", "delta": "OK"})),
        event("model.streaming", call.clone()),
        json!({"id": "a", "method": "interaction/requestPermission", "params": call}),
        json!(["allow"]),
        event("tool.updated", json!({"kind": "result", "toolCallId": "c", "result": {"content": "done"}})),
        event("turn.completed", json!({"resultType": "success"})),
    ]
}

/// From the vendor's documents. Its headless mode has no handshake.
fn antigravity_turn() -> Vec<Value> {
    let step = |step: Value| json!({"event": "step_update", "step_update": step});
    let tool = json!({"name": "write_file", "parameters": {"TargetFile": "a", "CodeContent": "x"}});
    let usage = json!({"input_tokens": 10, "output_tokens": 2, "cache_read_tokens": 30});
    vec![
        json!({"event": "init", "conversation_id": THREAD}),
        step(json!({"step_index": 1, "step_type": "tool", "state": "DONE", "tool_info": tool})),
        step(
            json!({"step_index": 2, "step_type": "agent_response", "state": "DONE", "text_delta": "OK", "usage": usage}),
        ),
        json!({"event": "result", "result": {"status": "SUCCESS", "denied_actions": [{"display_name": "Run"}]}}),
    ]
}
