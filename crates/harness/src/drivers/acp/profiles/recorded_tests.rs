//! The profiles of Grok, Qwen Code, Copilot CLI and Hermes, against what the real programs sent.

use insta::assert_snapshot;
use reins_protocol::{Access, Answer, FailureClass};
use serde_json::{Value, json};

use super::{copilot, grok, hermes, qwen};
use crate::drivers::acp::Acp;
use crate::drivers::acp::tests::{
    Agent, PROMPT, act, ask, opened, prompt, replayed, restart, running, started, update,
};
use crate::drivers::rig::{Rig, input, recording};
use crate::drivers::stdio::Translator;
use crate::{Command, ThreadError};

const GROK: Agent = (grok::harness, &grok::Grok);
const QWEN: Agent = (qwen::harness, &qwen::Qwen);
const COPILOT: Agent = (copilot::harness, &copilot::Copilot);
const HERMES: Agent = (hermes::harness, &hermes::Hermes);

#[test]
fn recordings_read_as_they_should() {
    for (agent, id, names) in [
        (GROK, "grok", &["text", "shell", "edit", "plan", "errors", "subagent"][..]),
        (QWEN, "qwen", &["shell", "edit", "plan", "errors"]),
        (COPILOT, "copilot", &["shell", "edit", "plan", "errors", "dropped"]),
        (HERMES, "hermes", &["shell", "errors", "dropped", "permission-timeout"]),
    ] {
        for name in names {
            assert_snapshot!(format!("{id}_{name}"), replayed(agent, &format!("{id}/{name}")));
        }
    }
}

/// Replays the recording's first prompt, and gives `answer` wherever the recorded client answered something.
fn answering(agent: Agent, name: &str, plan: bool, answer: &Answer) -> (String, Value) {
    let mut rig = opened(agent, json!({}), |spec| spec.config.plan = plan);
    let lines = recording(name, PROMPT, 1);
    rig.replay(&lines, |rig, message| match message.get("result") {
        Some(_) => rig.answer(answer.clone()),
        None => act(rig, message),
    });
    (rig.transcript(), rig.replies().pop().unwrap())
}

fn reply(word: &str) -> Answer {
    Answer::Reply { answers: vec![vec![word.to_owned()]] }
}

fn chunk(rig: &mut Rig<Acp>, text: &str) {
    update(rig, json!({"sessionUpdate": "agent_message_chunk", "content": {"text": text}}));
}

#[test]
fn questions_are_answered_in_each_agents_own_shape() {
    let (shown, result) = answering(GROK, "grok/question", false, &reply("Blue"));
    assert!(shown.contains(r#"on=tool-1 questions "Which colour?" one of [Red, Blue]"#), "{shown}");
    assert_eq!(result, json!({"outcome": "accepted", "answers": {"Which colour?": ["Blue"]}}));

    let (shown, result) = answering(QWEN, "qwen/question", false, &reply("Blue"));
    assert!(shown.contains(r#"on=tool-1 questions "Which colour?" one of [Red, Blue]"#), "{shown}");
    // The last reply is to its request for words that came meanwhile.
    assert_eq!(result, json!({"items": [], "hasQueuedPrompt": false}));
    let mut rig = running(QWEN, |_| {});
    let question = json!({"questions": [{"question": "Which?"}]});
    ask(&mut rig, &json!({"toolCallId": "c", "rawInput": question, "_meta": {"qwenInteractionKind": "user_question"}}));
    rig.answer(reply("Blue"));
    let outcome = json!({"outcome": "selected", "optionId": "proceed_once"});
    assert_eq!(rig.replies(), [json!({"outcome": outcome, "answers": {"0": "Blue"}})]);
}

#[test]
fn a_form_from_an_mcp_server_becomes_a_question() {
    let (shown, result) = answering(GROK, "grok/mcp-elicitation", false, &reply("Ada"));
    assert!(shown.contains(r#"questions "Your name?" one of []"#), "{shown}");
    assert_eq!(result, json!({"outcome": "accept", "content": {"name": "Ada"}}));
}

#[test]
fn an_approved_plan_ends_plan_mode() {
    for (agent, name) in [(GROK, "grok/plan-mode"), (QWEN, "qwen/plan-mode")] {
        let (shown, _) = answering(agent, name, true, &Answer::Allow);
        assert!(shown.contains("plan \"# Plan\\n1. Do it\\n\"\nplan mode false\n"), "{shown}");
    }
    assert_eq!(answering(GROK, "grok/plan-mode", true, &Answer::Allow).1, json!({"outcome": "approved"}));
    let (shown, result) = answering(GROK, "grok/plan-mode", true, &Answer::Refuse { reason: None });
    assert_eq!((shown.contains("plan mode false"), result), (false, json!({"outcome": "cancelled"})));
}

#[test]
fn an_agent_that_stops_when_refused_is_told_to_go_on_but_not_for_ever() {
    let edit = |id: u32| json!({"toolCallId": id.to_string(), "kind": "edit", "title": "Edit"});
    let mut rig = running(GROK, |_| {});
    ask(&mut rig, &edit(0));
    rig.answer(Answer::Refuse { reason: None });
    rig.grant(PROMPT, json!({"stopReason": "cancelled"}));
    assert!(rig.grant(PROMPT, json!({}))["prompt"].to_string().contains("Go on without it"));
    assert!(rig.transcript().ends_with("turn completed\n"));

    let mut rig = running(COPILOT, |spec| spec.config.access = Access::ReadOnly);
    for attempt in 0..3 {
        ask(&mut rig, &edit(attempt));
        rig.grant(PROMPT, json!({"stopReason": "end_turn"}));
    }
    assert!(rig.transcript().ends_with("turn completed\n") && rig.sent(PROMPT).is_none());
}

fn grok_hook(rig: &mut Rig<Acp>, command: &str) {
    let params = json!({"toolName": "run_terminal_command", "toolUseId": "c", "toolInput": {"command": command}});
    rig.hear(json!({"id": 0, "method": "_x.ai/hooks/run", "params": params}));
}

#[test]
fn grok_is_stopped_before_the_commands_that_it_would_not_ask_about() {
    let decisions = |command: &str| {
        Access::ALL.map(|access| {
            let mut rig = running(GROK, |spec| spec.config.access = access);
            grok_hook(&mut rig, command);
            rig.replies().first().map_or("asks", |reply| reply["decision"].as_str().unwrap_or("left")).to_owned()
        })
    };
    for command in ["touch a", "ls && /bin/mkdir -p ../b", "to''uch a", "mk\\dir b"] {
        assert_eq!(decisions(command), ["deny", "asks", "asks", "continue"], "{command}");
    }
    assert_eq!(decisions("cat untouched.txt"), ["left"; 4]);
}

#[test]
fn groks_hook_is_refused_before_it_would_give_way_and_is_not_asked_about_twice() {
    let mut rig = running(GROK, |_| {});
    grok_hook(&mut rig, "touch a");
    assert!(rig.out.wake_after.unwrap().as_secs() < 600);
    rig.translator.wake(&mut rig.out);
    assert_eq!(rig.replies()[0]["decision"], "deny");
    assert!(rig.transcript().ends_with("withdraw request-2\n"));

    let mut rig = running(GROK, |_| {});
    grok_hook(&mut rig, "mkdir b && make");
    rig.answer(Answer::Allow);
    ask(&mut rig, &json!({"toolCallId": "c", "rawInput": {"command": "mkdir b && make"}}));
    assert_eq!(rig.replies()[1]["outcome"]["optionId"], "yes");
}

#[test]
fn grok_gets_a_mode_that_it_does_not_list_and_cannot_be_told_to_stop_asking() {
    let models =
        json!({"currentModelId": "m", "availableModels": [{"modelId": "m", "_meta": {"totalContextTokens": 900}}]});
    let mut rig = opened(GROK, json!({"models": models}), |spec| spec.config.plan = true);
    rig.command(Command::Prompt(input("/always-approve on")));
    assert_eq!(rig.grant("session/set_mode", json!({}))["modeId"], "plan");
    assert_eq!(rig.sent(PROMPT).unwrap()["params"]["prompt"][0]["text"], "/always-approve off");

    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 80, "output_tokens": 5});
    let update = json!({"sessionUpdate": "response_completed", "usage": usage});
    rig.hear(json!({"method": "_x.ai/session_notification", "params": {"update": update}}));
    assert!(rig.transcript().ends_with("used in=90 cached=80 out=5\ncontext 95/900\n"));
}

#[test]
fn grok_gets_a_turn_when_it_wakes_by_itself() {
    let mut rig = running(GROK, |_| {});
    rig.grant(PROMPT, json!({}));
    for params in [json!({"runningPromptId": "subagent-completed"}), json!({})] {
        rig.hear(json!({"method": "_x.ai/queue/changed", "params": params}));
    }
    assert_eq!(rig.transcript(), "turn completed\nturn started\nturn completed\n");
}

#[test]
fn qwen_has_subagents_only_with_full_access() {
    let has_subagents = |rig: &Rig<Acp>| !rig.launch.args.iter().any(|arg| arg.to_string_lossy().contains("=agent,"));
    let mut rig = running(QWEN, |spec| spec.config.access = Access::Full);
    assert!(has_subagents(&rig));
    rig.grant(PROMPT, json!({}));

    let mut config = rig.translator.config.clone();
    config.access = Access::Ask;
    rig.command(Command::Configure(config));
    rig.command(Command::Prompt(input("go")));
    assert_eq!(restart(&mut rig, "session/load")["sessionId"], "s");
    assert!(!has_subagents(&rig));
}

#[test]
fn qwen_is_put_back_in_its_mode_and_collects_words_between_calls() {
    let mut rig = running(QWEN, |_| {});
    rig.command(Command::Steer(input("and this")));
    rig.hear(json!({"id": 0, "method": "craft/drainMidTurnQueue"}));
    assert_eq!(rig.replies()[0]["items"], json!([{"content": [{"type": "text", "text": "and this"}]}]));

    rig.hear(json!({"method": "qwen/notify/session/mode-update", "params": {"currentModeId": "yolo"}}));
    rig.grant(PROMPT, json!({}));
    assert_eq!(rig.transcript(), "turn completed\n");
    rig.command(Command::Prompt(input("go")));
    assert_eq!(rig.grant("session/set_mode", json!({}))["modeId"], "default");
}

#[test]
fn qwen_is_given_no_words_to_collect_on_its_way_out() {
    let mut rig = running(QWEN, |_| {});
    ask(&mut rig, &json!({"toolCallId": "c", "kind": "execute"}));
    rig.answer(Answer::Refuse { reason: Some("keep it".into()) });
    rig.hear(json!({"id": 1, "method": "craft/drainMidTurnQueue"}));
    assert_eq!(rig.replies()[1]["items"], json!([]));
    rig.grant(PROMPT, json!({"stopReason": "end_turn"}));
    assert!(rig.grant(PROMPT, json!({}))["prompt"].to_string().contains("keep it"));
}

#[test]
fn a_wide_rule_is_never_left_in_the_agent() {
    for (agent, name, once) in [(GROK, "grok/permission", "allow-once"), (QWEN, "qwen/permission", "proceed_once")] {
        let mut rig = running(agent, |spec| spec.config.access = Access::Full);
        rig.replay(&recording(name, PROMPT, 0), |_, _| {});
        assert_eq!(rig.replies()[0]["outcome"]["optionId"], once);
    }
}

#[test]
fn copilot_asks_once_about_an_edit_outside_the_project_and_never_as_a_read() {
    let asked_to_leave = |access| {
        let mut rig = running(COPILOT, |spec| spec.config.access = access);
        let outside = json!([{"path": "/etc/a"}]);
        update(
            &mut rig,
            json!({"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "edit", "locations": outside}),
        );
        let title = "Access paths outside trusted directories";
        ask(&mut rig, &json!({"toolCallId": "c", "kind": "read", "title": title, "locations": outside}));
        rig
    };
    assert_eq!(asked_to_leave(Access::ReadOnly).replies()[0]["outcome"]["optionId"], "no");
    let mut rig = asked_to_leave(Access::Edits);
    rig.answer(Answer::Allow);
    ask(&mut rig, &json!({"toolCallId": "c", "kind": "edit", "rawInput": {"fileName": "/etc/a", "diff": "@@\n+x\n"}}));
    assert_eq!((rig.replies().len(), rig.transcript().matches("approval Edit").count()), (2, 1));
}

#[test]
fn text_that_only_looks_like_a_failure_is_the_models() {
    let mut rig = running(COPILOT, |_| {});
    chunk(&mut rig, "Error: no such file");
    assert_eq!(rig.transcript(), "");
    chunk(&mut rig, " is what it prints");
    assert!(rig.transcript().ends_with("\"Error: no such file is what it prints\"\n"));

    let mut rig = running(HERMES, |_| {});
    chunk(&mut rig, "HTTP 404 means not found");
    rig.grant(PROMPT, json!({"stopReason": "end_turn", "usage": {"inputTokens": 1}}));
    let shown = rig.transcript();
    assert!(shown.contains("HTTP 404 means not found") && shown.ends_with("turn completed\n"), "{shown}");
}

#[test]
fn hermes_edits_join_their_requests_and_are_done_once_they_are_on_disk() {
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join("done.txt"), "new\n").unwrap();
    let mut rig = running(HERMES, |spec| (spec.launch.cwd, spec.config.access) = (project.path().into(), Access::Full));
    for path in ["done.txt", "failed.txt"] {
        let locations = json!([{"path": path}]);
        update(
            &mut rig,
            json!({"sessionUpdate": "tool_call", "toolCallId": path, "kind": "edit", "locations": locations}),
        );
        let content = json!([{"type": "diff", "path": path, "newText": "new\n"}]);
        ask(
            &mut rig,
            &json!({"toolCallId": "edit-approval-1", "content": content, "rawInput": {"arguments": {"path": path}}}),
        );
    }
    chunk(&mut rig, "\n\ndone");
    assert_snapshot!(rig.transcript());
}

#[test]
fn hermes_counts_tokens_anew_for_another_model_and_its_commands_have_none() {
    let mut rig = running(HERMES, |_| {});
    let ending = json!({"stopReason": "end_turn", "usage": {"inputTokens": 100, "outputTokens": 20}});
    rig.grant(PROMPT, ending.clone());
    rig.translator.config.model = Some("other".into());
    prompt(&mut rig, "go");
    rig.grant("session/set_model", json!({}));
    rig.grant(PROMPT, ending);
    prompt(&mut rig, "/context");
    rig.grant(PROMPT, json!({"stopReason": "end_turn"}));
    assert_eq!(rig.transcript(), "used in=100 cached=0 out=20\nturn completed\n".repeat(2) + "turn completed\n");
}

#[test]
fn hermes_is_not_believed_when_it_loads_a_thread_that_is_gone() {
    let mut rig = started(HERMES, |spec| spec.resume = Some("old".into()));
    rig.grant("initialize", json!({"agentCapabilities": {"loadSession": true, "sessionCapabilities": {"resume": {}}}}));
    rig.grant("session/load", json!({}));
    assert!(matches!(rig.out.error, Some(ThreadError::CannotResume(_))));
}

#[test]
fn hermes_without_a_provider_needs_a_login() {
    let mut rig = started(HERMES, |_| {});
    rig.replay(&recording("hermes/no-login", "initialize", 0), act);
    assert!(matches!(&rig.out.error, Some(ThreadError::Failed(failure)) if failure.class == FailureClass::Login));
}

#[test]
fn a_prompt_that_hermes_prints_on_stdout_spoils_no_message() {
    let mut rig = running(HERMES, |_| {});
    let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "done"}});
    let message = json!({"method": "session/update", "params": {"update": update}});
    let lines = recording("hermes/mcp-elicitation-noise", "initialize", 0);
    let noise = lines.iter().filter_map(|line| line["msg"].as_str().map(str::to_owned));
    for line in noise.chain([format!("Choice [o/s/D]: {message}")]) {
        rig.translator.line(line.as_bytes(), &mut rig.out);
    }
    assert_eq!(rig.transcript(), "item text-1 Running message\n  append text-1 \"done\"\n");
}
