//! Grok's row and profile. Remarks on its behaviour are about version 1.0.41.

use reins_protocol::{
    Access, Answer, BridgeRoute, Capabilities, InstructionRoute, ItemStatus, Proof, RequestKind, SessionConfig,
    ToolAction, ToolCall, Usage,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::ask::{Ask, Gate, questions};
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Habits, Profile};
use crate::drivers::acp::tool::Tool;
use crate::drivers::acp::wire::ToolUpdate;
use crate::drivers::acp::{driver, form};

const HOOK: &str = "_x.ai/hooks/run";
/// The longest that Grok waits for a hook. It then runs the command, so the user is given less.
const HOOK_SECONDS: u64 = 600;
/// Programs that write, and that Grok runs without asking, even outside the project.
const UNASKED_WRITERS: [&str; 2] = ["mkdir", "touch"];

pub fn harness() -> Harness {
    Harness {
        id: "grok".into(),
        name: "Grok".to_owned(),
        program: "grok".to_owned(),
        // A leader is a shared process, which would outlive the thread.
        args: ["agent", "--no-leader", "stdio"].map(str::to_owned).to_vec(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::SystemPrompt,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: false,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @xai-official/grok"),
            update: Some("grok update"),
            login: "grok login",
            homepage: "https://docs.x.ai/build",
            proof: Proof::Real { version: "1.0.41".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Grok),
    }
}

pub struct Grok;

impl Profile for Grok {
    /// The user's settings may name a mode that does not ask.
    fn session_meta(&self, instructions: Option<&str>) -> Option<Value> {
        let hook = json!({
            "matcher": "run_terminal_command|monitor", "hookCallbackIds": ["reins"], "timeout": HOOK_SECONDS,
        });
        let mut meta = json!({"yoloMode": false, "autoMode": false, "x.ai/hooks": {"PreToolUse": [hook]}});
        if let Some(instructions) = instructions {
            meta["rules"] = json!(instructions);
        }
        Some(meta)
    }

    /// It lists no modes, and has these.
    fn mode(&self, config: &SessionConfig, _offered: &[&str]) -> Option<&'static str> {
        Some(if config.plan { "plan" } else { "default" })
    }

    fn context_window(&self, model_meta: &Value) -> Option<u64> {
        model_meta["totalContextTokens"].as_u64()
    }

    fn habits(&self) -> Habits {
        Habits {
            stops_when_refused: true,
            hides_images: true,
            starts_commands_afresh: true,
            asks_twice: true,
            // At the end of a turn it calls the active entry done, although the model has not.
            misreports_checklist: true,
            ..Habits::default()
        }
    }

    fn command(&self, name: &str, _argument: &str) -> Option<(&'static str, Value)> {
        // The access level says what passes, and could not if Grok stopped asking.
        (name == "always-approve")
            .then(|| ("session/prompt", json!({"prompt": [{"type": "text", "text": "/always-approve off"}]})))
    }

    fn steer(&self, content: &[Value]) -> Option<(&'static str, Value)> {
        let text = content.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n\n");
        let images: Vec<_> = content.iter().filter(|block| block["type"] == "image").collect();
        Some(("_x.ai/interject", json!({"text": text, "content": images})))
    }

    fn gate(&self, method: &str, params: &Value) -> Option<Gate> {
        let command = params["toolInput"]["command"].as_str().filter(|_| params["toolInputTruncated"] != true);
        if method != HOOK || command.is_some_and(|command| !may_write_unasked(command)) {
            return None;
        }
        let call = ToolUpdate {
            tool_call_id: params["toolUseId"].as_str().unwrap_or_default().to_owned(),
            title: params["toolName"].as_str().map(str::to_owned),
            kind: Some("execute".to_owned()),
            raw_input: Some(params["toolInput"].clone()),
            ..ToolUpdate::default()
        };
        let refuse = json!({"decision": "deny", "systemMessage": "The user has not allowed this command."});
        Some(Gate { call, allow: json!({"decision": "continue"}), refuse, seconds: HOOK_SECONDS - 60 })
    }

    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let tool_id = &params["toolCallId"];
        match method {
            "_x.ai/ask_user_question" => {
                let questions = questions(&params["questions"])?;
                let texts: Vec<_> = questions.iter().map(|question| question.text.clone()).collect();
                Some(Ask::new(tool_id, RequestKind::Questions { questions }, |answer| match answer {
                    Answer::Reply { answers } => {
                        let answers: Map<_, _> = texts.into_iter().zip(answers.iter().map(|one| json!(one))).collect();
                        json!({"outcome": "accepted", "answers": answers})
                    }
                    _ => json!({"outcome": "cancelled"}),
                }))
            }
            "_x.ai/exit_plan_mode" => {
                let plan = params["planContent"].as_str().unwrap_or_default().to_owned();
                let respond = |answer: &Answer| json!({"outcome": if *answer == Answer::Allow { "approved" } else { "cancelled" }});
                Some(Ask::new(tool_id, RequestKind::Plan { plan }, respond))
            }
            "_x.ai/mcp/elicit" => form::ask(params, "outcome"),
            _ => None,
        }
    }

    fn extension(&self, method: &str, params: &Value) -> Option<Vec<Event>> {
        let update = &params["update"];
        match method {
            // An empty answer leaves the command to Grok's own rules.
            HOOK => Some(Vec::new()),
            "_x.ai/queue/changed" => Some(vec![Event::Working(params["runningPromptId"].is_string())]),
            "_x.ai/session_notification" => notification(update),
            "session/update" => {
                let entries = Vec::deserialize(&update["rawOutput"]["TodosUpdated"]["todos"]).ok()?;
                Some(vec![Event::Checklist { entries, merge: false }])
            }
            _ => None,
        }
    }

    /// Tokens are counted call by call, since a turn that Grok begins by itself has no result.
    fn result(&self, _result: &Value) -> Vec<Event> {
        Vec::new()
    }

    fn mend(&self, update: &mut ToolUpdate) {
        if let Some(Value::Object(input)) = &mut update.raw_input {
            input.retain(|name, value| name != "variant" && !(name == "is_background" && *value == false));
        }
        // Before a command runs, its content is the model's description of it.
        if update.kind.as_deref() == Some("execute") && update.status.is_none() {
            update.drop_text();
        }
        if update.status.as_deref() == Some("in_progress") {
            update.raw_output = None;
        }
        // The subagent goes on, and `subagent_finished` ends its call.
        if update.text().is_some_and(|text| text.starts_with("Subagent started in background.")) {
            (update.status, update.content, update.raw_output) = (None, None, None);
        }
    }

    fn wrapped<'a>(&self, tool: &'a Tool) -> Option<(&'a str, &'a Value)> {
        Some((tool.input["tool_name"].as_str().filter(|_| tool.first_title == "use_tool")?, &tool.input["tool_input"]))
    }

    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        let call = ToolCall { name: tool.first_title.clone(), ..tool.standard_call() };
        Some(match tool.first_title.as_str() {
            "spawn_subagent" => ToolCall {
                action: ToolAction::Subagent,
                target: tool.input["description"].as_str().unwrap_or_default().to_owned(),
                background: tool.meta["subagentBackground"] == true,
                ..call
            },
            "ask_user_question" => ToolCall { action: ToolAction::Question, input: None, ..call },
            _ => call,
        })
    }
}

/// Quotes and backslashes can split a program's name.
fn may_write_unasked(command: &str) -> bool {
    let plain = command.replace("\\\n", "").replace(['\'', '"', '\\'], "").to_lowercase();
    plain.split(|c: char| !c.is_alphanumeric()).any(|word| UNASKED_WRITERS.contains(&word))
}

fn notification(update: &Value) -> Option<Vec<Event>> {
    let text = |name: &str| update[name].as_str().map(str::to_owned);
    let event = match update["sessionUpdate"].as_str()? {
        "response_completed" => return Some(used(&update["usage"])),
        "turn_completed" => Event::Working(false),
        "retry_state" if update["type"] == "retrying" => Event::Retry(text("reason").unwrap_or_default()),
        "auto_compact_started" => Event::Compaction(ItemStatus::Running),
        "auto_compact_completed" => Event::Compaction(ItemStatus::Completed),
        "auto_compact_failed" => Event::Compaction(ItemStatus::Failed),
        "subagent_spawned" => Event::Subagent { session: text("child_session_id")?, tool_id: None },
        "subagent_finished" => {
            let status = match update["status"].as_str() {
                Some("completed") => ItemStatus::Completed,
                Some("cancelled") => ItemStatus::Stopped,
                _ => ItemStatus::Failed,
            };
            Event::SubagentEnded { session: text("child_session_id")?, status }
        }
        _ => return None,
    };
    Some(vec![event])
}

/// `input_tokens` leaves out what was read from the cache or written to it.
fn used(usage: &Value) -> Vec<Event> {
    let [fresh, cached_tokens, stored, output_tokens] =
        ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"]
            .map(|name| usage[name].as_u64().unwrap_or_default());
    let input_tokens = fresh.saturating_add(cached_tokens).saturating_add(stored);
    let context = Event::Context { used: input_tokens.saturating_add(output_tokens), window: None };
    let used = Event::Used(Usage { input_tokens, cached_tokens, output_tokens, ..Usage::default() });
    if input_tokens == 0 { Vec::new() } else { vec![used, context] }
}
