use std::collections::HashMap;
use std::path::Path;

use reins_protocol::Answer;

use super::*;

/// Does what the recorded client did, as a session would. Each `initialize` begins a new thread.
fn replay(name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("recordings/claude/{name}.jsonl"));
    let text = std::fs::read_to_string(path).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let threads = lines.chunk_by(|_, next| next["msg"]["request"]["subtype"] != "initialize");
    threads.map(replay_thread).collect::<Vec<_>>().join("\n")
}

fn replay_thread(lines: &[Value]) -> String {
    let mut rig = start(spec());
    let (mut subtypes, mut uuids) = (HashMap::new(), Vec::<(String, String)>::new());
    for line in lines {
        let ours = uuids.iter().fold(line["msg"].to_string(), |text, (theirs, ours)| text.replace(theirs, ours));
        let message: Value = serde_json::from_str(&ours).unwrap();
        match (line["dir"].as_str().unwrap(), message["type"].as_str().unwrap()) {
            ("in", "user") => {
                let command = if rig.translator.turn.is_some() { Command::Steer } else { Command::Prompt };
                uuids.push((message["uuid"].to_string(), rig.say(command(input("recorded"))).to_string()));
            }
            ("in", "control_response") => rig.answer(answer(&message["response"]["response"])),
            ("in", _) => {
                let subtype = line["msg"]["request"]["subtype"].as_str().unwrap();
                subtypes.insert(message["request_id"].clone(), subtype);
                if subtype == "interrupt" {
                    rig.command(Command::Cancel);
                }
            }
            (_, "control_response") => {
                rig.reply(subtypes[&message["response"]["request_id"]], message["response"].clone());
            }
            _ => rig.hear(message),
        }
    }
    rig.transcript()
}

fn answer(recorded: &Value) -> Answer {
    match (recorded["message"].as_str(), recorded["updatedInput"]["answers"].as_object()) {
        (Some(reason), _) => Answer::Refuse { reason: Some(reason.to_owned()) },
        (_, Some(answers)) => {
            Answer::Reply { answers: answers.values().map(|label| vec![label.as_str().unwrap().to_owned()]).collect() }
        }
        _ => Answer::Allow,
    }
}

#[test]
fn recordings_give_their_transcripts() {
    for name in
        ["basic", "tools", "approvals", "subagent", "plan-question-todo", "compact-clear", "errors", "interrupt"]
    {
        insta::with_settings!({prepend_module_to_snapshot => false}, { insta::assert_snapshot!(name, replay(name)) });
    }
}
