//! A harness behind a shim in a folder with spaces and Chinese. It is this test program, run again as an ACP agent.

use std::fs::File;

use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::terminal::Terminal;
use crate::{answer, await_reply, eventually, lab, write};

const AS_AGENT: &str = "REINS_TEST_AS_AGENT";
/// A file in the project that the agent keeps locked for as long as it lives.
const ALIVE: &str = "alive";

/// Answers `heard` to a prompt. After one that ends in `hang`, it heeds nothing.
fn be_the_agent() {
    let alive = File::create(ALIVE).unwrap();
    alive.lock().unwrap();
    // The test runner may have begun a line.
    println!();
    for line in std::io::stdin().lines() {
        let call: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let result = match call["method"].as_str() {
            Some("initialize") => json!({ "protocolVersion": 1, "agentCapabilities": {} }),
            Some("session/new") => json!({ "sessionId": "one" }),
            Some("session/prompt") => {
                let content = json!({ "type": "text", "text": "heard" });
                let update = json!({ "sessionUpdate": "agent_message_chunk", "content": content });
                let params = json!({ "sessionId": "one", "update": update });
                println!("{}", json!({ "jsonrpc": "2.0", "method": "session/update", "params": params }));
                if call["params"]["prompt"].to_string().contains("hang\"") {
                    std::thread::sleep(2 * crate::DEADLINE);
                }
                json!({ "stopReason": "end_turn" })
            }
            _ => continue,
        };
        println!("{}", json!({ "jsonrpc": "2.0", "id": call["id"], "result": result }));
    }
}

/// Registers the shim as `shimmed`. It runs the named test, which then is the agent.
fn add_agent(lab: &Lab, test: &str) {
    let own = std::env::current_exe().unwrap();
    let shim = if cfg!(windows) {
        write(&lab.root, "my 工具/agent.cmd", format!("@set {AS_AGENT}=1\r\n@\"{}\" %*\r\n", own.display()))
    } else {
        write(&lab.root, "my 工具/agent", format!("#!/bin/sh\n{AS_AGENT}=1 '{}' \"$@\"\n", own.display()))
    };
    #[cfg(unix)]
    std::fs::set_permissions(&shim, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    lab.reins(&["harness", "add", "shimmed", "--", shim.trim_end_matches(".cmd"), test, "--nocapture"]).exited(0);
}

#[test]
fn a_shimmed_harness_answers_and_does_not_outlive_a_killed_reins() {
    if std::env::var_os(AS_AGENT).is_some() {
        return be_the_agent();
    }
    let lab = lab();
    add_agent(&lab, "a_shimmed_harness_answers");
    let is_gone = || File::open(lab.project.join(ALIVE)).unwrap().try_lock().is_ok();
    let first = lab.reins(&["run", "--json", "--harness", "shimmed", "hello"]).exited(0).session();
    assert_eq!(answer(&lab, &["session", "show", &first])["turns"][0]["text"], "heard");
    eventually("the harness has ended with its turn", is_gone);

    let mut running = lab.start(&["run", "--json", "--harness", "shimmed", "hang"]);
    await_reply(&mut running, "heard");
    assert!(!is_gone());
    drop(running);
    eventually("the harness has ended with Reins", is_gone);
}
