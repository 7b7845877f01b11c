//! CodeBuddy's row and profile, from its documents and from hosts that drive version 2.148.

use std::path::Path;

use reins_protocol::{
    Access, Answer, BridgeRoute, Capabilities, Failure, FailureClass, InstructionRoute, Proof, RequestKind,
    SessionConfig, ToolCall, Usage,
};
use serde_json::{Map, Value, json};

use super::claude_like;
use crate::catalog::{Harness, Vendor};
use crate::drivers::access::Verdict;
use crate::drivers::acp::ask::{Ask, Response, questions, selected};
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{AfterCancel, Ending, Habits, Origin, Profile};
use crate::drivers::acp::requests::PERMISSION;
use crate::drivers::acp::tool::{Outcome, Tool};
use crate::drivers::acp::wire::ToolUpdate;
use crate::drivers::acp::{driver, failure};
use crate::drivers::claude::tools::{EXIT_PLAN, QUESTION};
use crate::drivers::jsonrpc::RpcError;

const TOOL_NAME: &str = "codebuddy.ai/toolName";

pub fn harness() -> Harness {
    Harness {
        id: "codebuddy".into(),
        name: "CodeBuddy".to_owned(),
        program: "codebuddy".to_owned(),
        // Subagents have a mode of their own, which the user's settings may have made one that does not ask.
        args: ["--acp", "--subagent-permission-mode", "default"].map(String::from).into(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            plan_mode: true,
            questions: true,
            resume: true,
            rewind: false,
            subagents: true,
            tokens: true,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @tencent-ai/codebuddy-code"),
            update: Some("npm install -g @tencent-ai/codebuddy-code@latest"),
            login: "codebuddy",
            homepage: "https://www.codebuddy.ai/cli",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&CodeBuddy),
    }
}

pub struct CodeBuddy;

impl Profile for CodeBuddy {
    fn habits(&self) -> Habits {
        // A cancel can stick, and end every later prompt.
        Habits { cancel: AfterCancel::Broken, ..Habits::default() }
    }

    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let call = &params["toolCall"];
        match method {
            PERMISSION if call["_meta"][TOOL_NAME] == QUESTION => {
                let tool_id = call["toolCallId"].clone();
                ask(&call["toolCallId"], &call["rawInput"]["questions"], move |answers| {
                    let resolution = match answers {
                        Some(answers) => json!({"toolCallId": tool_id, "decision": "allow", "answers": answers}),
                        None => json!({"toolCallId": tool_id, "decision": "deny"}),
                    };
                    let before = Some(("_codebuddy.ai/resolveInterruption", resolution));
                    Response { result: selected(None), before, has_reason: false }
                })
            }
            // Older versions.
            "_codebuddy.ai/question" => ask(&params["toolCallId"], &params["schema"]["questions"], |answers| {
                let submitted = |answers| json!({"outcome": "submitted", "answers": answers});
                answers.map_or(json!({"outcome": "cancelled"}), submitted).into()
            }),
            _ => None,
        }
    }

    /// Each reply of the model has its own counts.
    fn extension(&self, _method: &str, params: &Value) -> Option<Vec<Event>> {
        let update = Some(&params["update"]).filter(|update| update["sessionUpdate"] == "usage_update")?;
        let (usage, count) = (&update["_meta"]["usage"], |count: &Value| count.as_u64().unwrap_or_default());
        Some(vec![Event::Used(Usage {
            input_tokens: count(&usage["prompt_tokens"]),
            cached_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            output_tokens: count(&usage["completion_tokens"]),
            credits: usage["credit"].as_f64(),
            ..Usage::default()
        })])
    }

    /// Whatever it says of usage has been counted already.
    fn result(&self, _result: &Value) -> Vec<Event> {
        Vec::new()
    }

    fn origin<'a>(&self, meta: &'a Value) -> Origin<'a> {
        meta["codebuddy.ai/parentToolCallId"].as_str().map_or(Origin::Agent, Origin::Subagent)
    }

    /// A failure of the model ends the prompt as a `refusal`, with a JSON-RPC error in a string.
    fn failure(&self, ending: &Ending) -> Option<Failure> {
        let text = ending.result["_meta"]["codebuddy.ai/errorMessage"].as_str()?;
        let error = RpcError::from(serde_json::from_str(text).unwrap_or_else(|_| json!(text)));
        self.error(&error).or_else(|| Some(failure(&error)))
    }

    fn error(&self, error: &RpcError) -> Option<Failure> {
        let message = "Another CodeBuddy has this conversation open. Close that one, then retry.";
        self.is_held_elsewhere(error).then(|| Failure::new(FailureClass::Unknown, message))
    }

    fn is_held_elsewhere(&self, error: &RpcError) -> bool {
        error.data["reason"] == "writer_occupied"
    }

    fn mend(&self, update: &mut ToolUpdate) {
        if update.meta[TOOL_NAME] == EXIT_PLAN {
            update.kind = Some("switch_mode".to_owned());
        }
    }

    fn wrapped<'a>(&self, tool: &'a Tool) -> Option<(&'a str, &'a Value)> {
        Some((
            tool.input["toolName"].as_str().filter(|_| tool.meta[TOOL_NAME] == "DeferExecuteTool")?,
            &tool.input["params"],
        ))
    }

    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        Some(claude_like::describe(tool.meta[TOOL_NAME].as_str()?, tool))
    }

    /// A command's output is a form, whose last lines say how it ended.
    fn outcome(&self, raw_output: &Value) -> Option<Outcome> {
        let (form, _signal) = raw_output["text"].as_str()?.rsplit_once("\nSignal: ")?;
        let (streams, code) = form.rsplit_once("\nExit Code: ")?;
        let (stdout, stderr) = streams.split_once("Stdout: ")?.1.rsplit_once("\nStderr: ")?;
        let text: String = [stdout, stderr].into_iter().filter(|stream| stream.trim() != "(empty)").collect();
        Some(Outcome::of_command(&text, code.parse().ok()))
    }

    fn verdict(&self, tool: &Tool, config: &SessionConfig, project: &Path) -> Option<Verdict> {
        claude_like::verdict(tool.meta[TOOL_NAME].as_str()?, tool, config, project)
    }
}

/// `respond` gets the answers by each question's id, or none if they were dismissed.
fn ask(
    tool_id: &Value,
    list: &Value,
    respond: impl FnOnce(Option<Map<String, Value>>) -> Response + Send + 'static,
) -> Option<Ask> {
    let id = |(index, question): (usize, &Value)| question["id"].as_str().map_or(format!("q_{index}"), str::to_owned);
    let ids: Vec<_> = list.as_array()?.iter().enumerate().map(id).collect();
    Some(Ask::new(tool_id, RequestKind::Questions { questions: questions(list)? }, move |answer| match answer {
        Answer::Reply { answers } => {
            respond(Some(ids.into_iter().zip(answers.iter().map(|each| json!(each))).collect()))
        }
        _ => respond(None),
    }))
}
