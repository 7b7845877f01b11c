//! Kiro's row and profile, from hosts that drive it. Of its two engines, only v3 can put a question to the user.

use reins_protocol::{
    Access, Answer, BridgeRoute, Capabilities, Failure, FailureClass, InstructionRoute, ItemStatus, Proof, Question,
    QuestionOption, RequestKind, SessionConfig, ToolAction, ToolCall, Usage,
};
use serde_json::{Value, json};

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::ask::Ask;
use crate::drivers::acp::driver;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Ending, Habits, Origin, Profile};
use crate::drivers::acp::tool::{Outcome, Tool};
use crate::drivers::diff;

const INSTALL: &str = if cfg!(windows) {
    "irm https://cli.kiro.dev/install.ps1 | iex"
} else {
    "curl -fsSL https://cli.kiro.dev/install | bash"
};

pub fn harness() -> Harness {
    Harness {
        id: "kiro".into(),
        name: "Kiro".to_owned(),
        program: "kiro-cli".to_owned(),
        // With another `--auth-method`, the engine asks its host for the user's token.
        args: ["acp", "--agent-engine", "v3", "--auth-method", "cli"].map(String::from).into(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            compaction: true,
            images: true,
            plan_mode: true,
            questions: true,
            resume: true,
            rewind: false,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some(INSTALL),
            update: Some(INSTALL),
            login: "kiro-cli login",
            homepage: "https://kiro.dev/cli",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Kiro),
    }
}

pub struct Kiro;

impl Profile for Kiro {
    fn client_meta(&self) -> Option<Value> {
        Some(json!({"kiro": {"userInput": true}}))
    }

    /// It stays off at every level, so that a lower one holds from the next call.
    fn options(&self, _config: &SessionConfig) -> &'static [(&'static str, &'static str)] {
        &[("autopilot", "off")]
    }

    fn habits(&self) -> Habits {
        Habits { lists_options_late: true, starts_commands_afresh: true, ..Habits::default() }
    }

    fn command(&self, name: &str, _argument: &str) -> Option<(&'static str, Value)> {
        (name == "compact").then(|| ("_kiro/session/compact", json!({})))
    }

    fn failure(&self, ending: &Ending) -> Option<Failure> {
        let message = "Kiro is busy, and did not compact the conversation";
        (ending.result["success"] == false).then(|| Failure::new(FailureClass::Unknown, message))
    }

    /// The review of all that a turn wrote, each piece of which was allowed as it came.
    fn is_formality(&self, permission: &Value) -> bool {
        permission["_meta"]["kiro"]["type"] == "turn_approval"
    }

    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let text = params["question"].as_str().filter(|_| method == "_kiro/userInput")?.to_owned();
        let option = |option: &Value| {
            let label = option["title"].as_str().or(option.as_str())?.to_owned();
            Some(QuestionOption { label, description: option["description"].as_str().map(str::to_owned) })
        };
        let options = params["options"].as_array().into_iter().flatten().filter_map(option).collect();
        let questions = vec![Question { text, header: None, options, multiple: false }];
        Some(Ask::new(&params["toolCallId"], RequestKind::Questions { questions }, |answer| match answer {
            Answer::Reply { answers } => json!({"action": "answered", "answer": answers.concat().join(", ")}),
            _ => json!({"action": "dismissed"}),
        }))
    }

    fn extension(&self, method: &str, params: &Value) -> Option<Vec<Event>> {
        if method == "_kiro/error/rate_limit" {
            return Some(vec![Event::Warning(params["message"].as_str()?.to_owned())]);
        }
        let meta = Some(&params["update"]["_meta"]).filter(|meta| self.origin(meta) != Origin::Replay)?;
        Some(vec![match meta["kiro"]["kind"].as_str()? {
            "summarization_completed" => Event::Compaction(ItemStatus::Completed),
            "turn_completion" => {
                let charges = meta["kiro"]["promptTurnSummaries"].as_array()?.iter();
                let charges = charges.filter(|charge| charge["unit"].as_str().is_none_or(|unit| unit == "credit"));
                let credits = charges.filter_map(|charge| charge["usage"].as_f64()).reduce(|a, b| a + b);
                Event::Used(Usage { credits, ..Usage::default() })
            }
            _ => return None,
        }])
    }

    fn origin<'a>(&self, meta: &'a Value) -> Origin<'a> {
        if meta["kiro"]["replay"] == true { Origin::Replay } else { Origin::Agent }
    }

    /// It asks about an edit before it sends the diff.
    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        let call = Some(tool.standard_call()).filter(|call| call.action == ToolAction::Edit && call.input.is_some())?;
        let [path, text, old, new] = ["path", "text", "oldStr", "newStr"].map(|name| tool.input[name].as_str());
        let path = path.filter(|path| tool.paths.iter().all(|named| named.ends_with(path.trim_start_matches("./"))))?;
        let change = match text {
            Some(text) => diff::added(path, text),
            None => diff::replaced(path, old?, new?),
        };
        Some(ToolCall { target: path.to_owned(), input: None, changes: vec![change], ..call })
    }

    fn outcome(&self, raw_output: &Value) -> Option<Outcome> {
        let (text, code) = raw_output["message"].as_str()?.strip_prefix("Output:\n")?.rsplit_once("\n\nExit Code: ")?;
        Some(Outcome::of_command(text, code.trim().parse().ok()))
    }
}
