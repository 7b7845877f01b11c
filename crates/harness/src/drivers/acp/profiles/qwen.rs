//! Qwen Code's row and profile. Remarks on its behaviour are about version 0.24.4.

use reins_process::Launch;
use reins_protocol::{
    Access, Answer, BridgeRoute, Capabilities, InstructionRoute, Proof, RequestKind, SessionConfig, ToolAction,
    ToolCall,
};
use serde_json::{Map, Value, json};

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::ask::{Ask, questions, selected};
use crate::drivers::acp::driver;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Habits, Origin, Profile};
use crate::drivers::acp::requests::PERMISSION;
use crate::drivers::acp::tool::{Outcome, Tool};

/// Tools that write unasked: subagents edit freely even when their parent asks, and a worktree adds a branch.
const WITHOUT_UNASKED_TOOLS: &str = "--exclude-tools=agent,workflow,team_create,create_sub_session,enter_worktree";
const AWAITS_SERVERS: &str = "QWEN_CODE_LEGACY_MCP_BLOCKING";

pub fn harness() -> Harness {
    Harness {
        id: "qwen".into(),
        name: "Qwen Code".to_owned(),
        program: "qwen".to_owned(),
        args: vec!["--acp".to_owned()],
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            resume: true,
            rewind: false,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @qwen-code/qwen-code"),
            update: Some("npm install -g @qwen-code/qwen-code@latest"),
            // It asks for a provider when it has none, and at `/auth`.
            login: "qwen",
            homepage: "https://github.com/QwenLM/qwen-code",
            proof: Proof::Real { version: "0.24.4".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Qwen),
    }
}

pub struct Qwen;

impl Profile for Qwen {
    fn prepare(&self, launch: &mut Launch, config: &SessionConfig) {
        // Otherwise the first prompt can reach the model before the bridge's tools do.
        if launch.env.get(AWAITS_SERVERS).is_none() {
            launch.env = launch.env.clone().with(AWAITS_SERVERS, "1");
        }
        if config.access != Access::Full {
            launch.args.push(WITHOUT_UNASKED_TOOLS.into());
        }
    }

    /// With no setting it starts in `auto`, where a model decides on approvals.
    fn mode(&self, config: &SessionConfig, _offered: &[&str]) -> Option<&'static str> {
        Some(if config.plan { "plan" } else { "default" })
    }

    fn habits(&self) -> Habits {
        Habits { stops_when_refused: true, ..Habits::default() }
    }

    fn collects_words(&self, method: &str) -> Option<fn(Vec<Value>) -> Value> {
        (method == "craft/drainMidTurnQueue").then_some(|content| {
            let items = if content.is_empty() { json!([]) } else { json!([{"content": content}]) };
            json!({"items": items, "hasQueuedPrompt": false})
        })
    }

    /// A question is a permission request, whose answers go beside the outcome.
    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let call = &params["toolCall"];
        if method != PERMISSION || call["_meta"]["qwenInteractionKind"] != "user_question" {
            return None;
        }
        let kind = RequestKind::Questions { questions: questions(&call["rawInput"]["questions"])? };
        Some(Ask::new(&call["toolCallId"], kind, |answer| {
            let Answer::Reply { answers } = answer else { return selected(Some("cancel")) };
            let by_index =
                answers.iter().enumerate().map(|(index, words)| (index.to_string(), json!(words.join(", "))));
            let mut result = selected(Some("proceed_once"));
            result["answers"] = by_index.collect::<Map<_, _>>().into();
            result
        }))
    }

    fn extension(&self, method: &str, params: &Value) -> Option<Vec<Event>> {
        let event = match method {
            "qwen/notify/session/mode-update" => Event::Mode(params["currentModeId"].as_str()?.to_owned()),
            "qwen/notify/session/model-update" => Event::Model(params["currentModelId"].as_str()?.to_owned()),
            // Each call of the model ends with an empty chunk that holds its tokens.
            "session/update" => Event::tokens(&params["update"]["_meta"]["usage"])?,
            _ => return None,
        };
        Some(vec![event])
    }

    fn origin<'a>(&self, meta: &'a Value) -> Origin<'a> {
        meta["parentToolCallId"].as_str().map_or(Origin::Agent, Origin::Subagent)
    }

    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        let name = tool.meta["toolName"].as_str()?;
        let call = ToolCall { name: name.to_owned(), ..tool.standard_call() };
        Some(match (name, tool.input["description"].as_str()) {
            ("agent", Some(task)) => ToolCall { action: ToolAction::Subagent, target: task.to_owned(), ..call },
            ("ask_user_question", _) => ToolCall { action: ToolAction::Question, input: None, ..call },
            _ => call,
        })
    }

    /// A command's `content` is the report that its model gets.
    fn outcome(&self, raw: &Value) -> Option<Outcome> {
        let output = raw["output"].as_str().filter(|_| raw["type"] == "shell_result")?;
        Some(Outcome::of_command(output, raw["exitCode"].as_i64()))
    }
}
