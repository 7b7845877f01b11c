//! Small histories in each harness's format, for the tests and as the fuzzer's seeds.

use serde_json::{Value, json};

pub const THREAD: &str = "01a2cba5-54f1-7b42-acd5-65d434b1d431";
pub const FORK: &str = "01a2cba5-62bc-70d1-a253-97ecd36740af";
const CHILD: &str = "01a2cba5-6366-7cf0-a476-701c7f1642d7";
pub const CLAUDE: &str = ".claude/projects/-lossy/s.jsonl";
const TIME: &str = "2026-12-31T10:00:00.000Z";

/// Each with its path from the home folder.
pub type Files = Vec<(String, String)>;

pub const ALL: [fn() -> Files; 8] = [
    codex_circle,
    codebuddy_circle,
    claude_branches,
    claude_subagent,
    codex_family,
    codex_older,
    pi_fork,
    codebuddy_early_result,
];

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn with(mut record: Value, more: Value) -> Value {
    for (name, value) in more.as_object().into_iter().flatten() {
        record[name] = value.clone();
    }
    record
}

pub fn user(id: &str, parent: Option<&str>, content: Value) -> Value {
    json!({"type": "user", "uuid": id, "parentUuid": parent, "cwd": "/my 项目", "timestamp": TIME, "message": {"content": content}})
}

pub fn reply(id: &str, parent: &str, message: &str, block: Value) -> Value {
    let message = json!({"id": message, "model": "m", "content": [block], "usage": {"output_tokens": 10}});
    json!({"type": "assistant", "uuid": id, "parentUuid": parent, "timestamp": TIME, "message": message})
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn result(id: &str, parent: &str, call: &str, details: Value) -> Value {
    let content = json!([{"type": "tool_result", "tool_use_id": call, "content": format!("out {call}")}]);
    with(user(id, Some(parent), content), json!({"toolUseResult": details}))
}

fn rollout(name: &str) -> String {
    format!(".codex/sessions/2026/12/31/rollout-2026-12-31T10-00-00-{name}.jsonl")
}

fn line(kind: &str, payload: Value) -> Value {
    json!({"timestamp": TIME, "type": kind, "payload": payload})
}

fn tokens(total: u64) -> Value {
    let info = json!({"total_token_usage": {"output_tokens": total}, "last_token_usage": {"output_tokens": 10}});
    line("event_msg", json!({"type": "token_count", "info": info}))
}

fn header(id: &str, more: Value) -> String {
    lines(&[line("session_meta", with(json!({"id": id, "cwd": "/p", "history_mode": "paginated"}), more))])
}

fn task(prompt: &str, item: Value, total: u64) -> String {
    let completed = |item| line("event_msg", json!({"type": "item_completed", "item": item}));
    lines(&[
        line("event_msg", json!({"type": "task_started", "turn_id": format!("{THREAD}{prompt}")})),
        line("response_item", json!({"type": "message", "role": "user", "content": [text("# AGENTS.md")]})),
        completed(json!({"type": "UserMessage", "content": [text(prompt)]})),
        completed(item),
        tokens(total),
        tokens(total),
        line("event_msg", json!({"type": "task_complete"})),
    ])
}

pub fn claude_branches() -> Files {
    let bash = |id: &str| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}});
    let file = lines(&[
        with(user("0", None, json!("Caveat")), json!({"isMeta": true})),
        user("1", Some("0"), json!([text("<ide_opened_file>a.rs</ide_opened_file>"), text("one")])),
        reply("2", "1", "a", bash("x")),
        reply("3", "2", "a", bash("y")),
        result("4", "3", "y", json!({})),
        result("5", "2", "x", json!({})),
        reply("6", "5", "b", text("uno")),
        user("7", Some("6"), json!("abandoned")),
        reply("8", "7", "c", text("never")),
        json!({"type": "system", "subtype": "compact_boundary", "uuid": "9", "logicalParentUuid": "6"}),
        with(user("10", Some("9"), json!("The summary")), json!({"isCompactSummary": true})),
        user("11", Some("10"), json!("<command-name>/model</command-name>")),
        with(user("12", Some("11"), json!("two")), json!({"cwd": "/my 项目/sub"})),
        reply("13", "12", "d", text("dos")),
        user("14", Some("13"), json!("rewound")),
        json!({"type": "last-prompt", "leafUuid": "13", "explicit": true}),
        json!({"type": "custom-title", "customTitle": "Mine"}),
        json!({"type": "ai-title", "aiTitle": "The model's"}),
    ]);
    vec![(CLAUDE.into(), file)]
}

pub fn claude_subagent() -> Files {
    let call = json!({"type": "tool_use", "id": "t", "name": "Agent", "input": {"description": "Look"}});
    let file = lines(&[
        user("1", None, json!("copied")),
        with(reply("2", "1", "a", text("again")), json!({"requestSessionId": "other"})),
        user("3", Some("2"), json!("own")),
        reply("4", "3", "b", call),
        result("5", "4", "t", json!({"agentId": "a1"})),
    ]);
    let child = lines(&[user("1", None, json!("task")), reply("2", "1", "c", text("found"))]);
    vec![(CLAUDE.into(), file), (".claude/projects/-lossy/s/subagents/agent-a1.jsonl".into(), child)]
}

pub fn codex_family() -> Files {
    let said = |words| json!({"type": "AgentMessage", "content": [text(words)]});
    let spawn =
        json!({"type": "CollabAgentToolCall", "tool": "spawn_agent", "prompt": "Look", "receiver_thread_ids": [CHILD]});
    let start = header(THREAD, json!({})) + &task("one", said("uno"), 10);
    let base = json!({"history_base": {"thread_id": THREAD, "end_byte_offset": start.len()}});
    vec![
        (rollout(THREAD), start + &task("reverted", said("never"), 20)),
        (
            rollout(&format!("{THREAD}_{}", FORK.replace("62bc", "7000"))),
            header(THREAD, base.clone()) + &task("two", spawn, 20),
        ),
        (rollout(FORK), header(FORK, base) + &task("three", said("tres"), 20)),
        (rollout(CHILD), header(CHILD, json!({"source": {"subagent": {}}})) + &task("Look", said("found"), 10)),
        (".codex/session_index.jsonl".into(), lines(&[json!({"id": FORK, "thread_name": "Named"})])),
    ]
}

pub fn codex_older() -> Files {
    let asked = |words: &str| line("event_msg", json!({"type": "user_message", "message": words}));
    let item = |payload| line("response_item", payload);
    let file = lines(&[
        line("session_meta", json!({"id": THREAD, "cwd": "/p"})),
        item(json!({"type": "message", "role": "user", "content": [text("<environment_context/>")]})),
        asked("one"),
        item(
            json!({"type": "function_call", "name": "shell", "call_id": "c", "arguments": r#"{"command": ["bash", "-lc", "ls"]}"#}),
        ),
        item(json!({"type": "function_call_output", "call_id": "c", "output": "Exit code: 2\nOutput:\nno"})),
        tokens(10),
        asked("rolled back"),
        line("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})),
        asked("two"),
        item(
            json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": "d", "input": "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch"}),
        ),
        line("event_msg", json!({"type": "turn_aborted"})),
    ]);
    vec![(rollout(THREAD), file)]
}

pub fn pi_fork() -> Files {
    let entry = |id: &str, parent: Option<&str>, time: &str, role: &str, words: &str| {
        let message = json!({"role": role, "content": [text(words)], "usage": {"output": 10}});
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": time, "message": message})
    };
    let before = "2026-12-30T10:00:00.000Z";
    let file = lines(&[
        json!({"type": "session", "id": THREAD, "timestamp": TIME, "cwd": "/p", "parentSession": "other"}),
        entry("1", None, before, "user", "one"),
        entry("2", Some("1"), before, "assistant", "uno"),
        entry("3", Some("2"), TIME, "user", "abandoned"),
        entry("4", Some("2"), TIME, "user", "two"),
        entry("5", Some("4"), TIME, "assistant", "dos"),
        json!({"type": "session_info", "id": "6", "parentId": "5", "name": "Named"}),
    ]);
    vec![(".pi/agent/sessions/--p--/my name.jsonl".into(), file)]
}

pub fn codebuddy_early_result() -> Files {
    let record = |id: &str, parent: Option<&str>, more| {
        with(json!({"id": id, "parentId": parent, "cwd": "/p", "timestamp": 5}), more)
    };
    let said = |role: &str, words: &str| json!({"type": "message", "role": role, "content": [text(words)]});
    let used = json!({"providerData": {"rawUsage": {"completion_tokens": 10}}});
    let failed = json!({"type": "function_call_result", "callId": "c", "status": "completed", "output": text("no"), "providerData": {"toolResult": {"error": "no"}}});
    let file = lines(&[
        record("1", None, said("user", "<user_info>Linux</user_info><user_query>one</user_query>")),
        record("2", Some("1"), failed),
        record(
            "3",
            Some("1"),
            json!({"type": "function_call", "callId": "c", "name": "Bash", "arguments": r#"{"command": "ls"}"#}),
        ),
        with(record("4", Some("3"), said("assistant", "uno")), used.clone()),
        with(record("4", Some("3"), said("assistant", "more")), used),
        record("5", Some("4"), said("user", "resent")),
        record("6", Some("4"), json!({"type": "resend-fork-notice"})),
        json!({"type": "topic", "topic": "Listing"}),
        json!({"type": "ai-title", "aiTitle": "(No content)"}),
    ]);
    vec![(".codebuddy/projects/p/s.jsonl".into(), file)]
}

/// It is its own base, and its own subagent.
pub fn codex_circle() -> Files {
    let base = json!({"history_base": {"thread_id": THREAD, "end_byte_offset": 100_000}});
    let spawn = json!({"type": "CollabAgentToolCall", "tool": "spawn_agent", "prompt": "Look", "receiver_thread_ids": [THREAD]});
    vec![(rollout(THREAD), header(THREAD, base) + &task("one", spawn, 10))]
}

/// Its subagent names itself.
pub fn codebuddy_circle() -> Files {
    let details = json!({"toolResult": {"subAgent": {"sessionId": "agent-a"}}});
    let file = lines(&[
        json!({"id": "1", "type": "message", "role": "user", "content": [text("one")]}),
        json!({"id": "2", "parentId": "1", "type": "function_call", "callId": "c", "name": "Agent"}),
        json!({"id": "3", "parentId": "2", "type": "function_call_result", "callId": "c", "providerData": details}),
    ]);
    ["s", "s/subagents/agent-a"].map(|name| (format!(".codebuddy/projects/p/{name}.jsonl"), file.clone())).into()
}
