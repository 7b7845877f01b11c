//! Qoder's row and profile. Only the handshake of version 1.1.52 was run; the rest is read from its package.

use std::path::Path;

use reins_protocol::{
    Access, BridgeRoute, Capabilities, Failure, FailureClass, InstructionRoute, Proof, RequestKind, SessionConfig,
    ToolCall,
};
use serde_json::{Value, json};

use super::claude_like;
use crate::catalog::{Harness, Vendor};
use crate::drivers::access::Verdict;
use crate::drivers::acp::ask::Ask;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::Profile;
use crate::drivers::acp::tool::{Outcome, Tool};
use crate::drivers::acp::wire::ToolUpdate;
use crate::drivers::acp::{driver, form};
use crate::drivers::claude::tools::{EXIT_PLAN, QUESTION};
use crate::drivers::jsonrpc::RpcError;
use crate::failure::classify;

/// An error's code is the service's HTTP status, or this when there is none.
const NO_STATUS: i64 = 500;

pub fn harness() -> Harness {
    Harness {
        id: "qoder".into(),
        name: "Qoder".to_owned(),
        program: "qodercli".to_owned(),
        args: vec!["--acp".to_owned()],
        // Not `tokens`: it never says how full the context is, and its counts are often all zero.
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            images: true,
            plan_mode: true,
            questions: true,
            resume: true,
            rewind: false,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @qoder-ai/qodercli"),
            update: Some("npm install -g @qoder-ai/qodercli@latest"),
            login: "qodercli login",
            homepage: "https://qoder.com/cli",
            proof: Proof::Handshake { version: "1.1.52".to_owned() },
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Qoder),
    }
}

pub struct Qoder;

impl Profile for Qoder {
    /// In its form, a field's description is the question and then a line for each option, as `LABEL: DESCRIPTION`.
    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let is_question = method == "elicitation/create" && name_in(&params["_meta"]) == Some(QUESTION);
        let mut ask = form::ask(Some(params).filter(|_| is_question)?, "action")?;
        let RequestKind::Questions { questions } = &mut ask.kind else { return None };
        for question in questions {
            for option in question.options.iter_mut().rev() {
                if let Some((rest, description)) = question.text.rsplit_once(&format!("\n{}: ", option.label)) {
                    (option.description, question.text) = (Some(description.to_owned()), rest.to_owned());
                }
            }
        }
        Some(ask)
    }

    /// The prompt then fails with the same words.
    fn looks_like_failure(&self, chunk: &str) -> bool {
        chunk.starts_with("[Error] ")
    }

    /// The counts are the prompt's own.
    fn result(&self, result: &Value) -> Vec<Event> {
        Vec::from_iter(Event::tokens(&result["usage"]))
    }

    fn error(&self, error: &RpcError) -> Option<Failure> {
        // An account with no plan or no credits is refused as if it were not signed in.
        if error.message.contains("pricingUrl") || error.data.to_string().contains("pricingUrl") {
            return Some(classify(Some(FailureClass::Quota), None, &error.message));
        }
        let by_wording = classify(None, None, &error.message);
        (error.code == Some(NO_STATUS) && by_wording.class != FailureClass::Unknown).then_some(by_wording)
    }

    /// A call's text repeats its input at first, and its output in a code fence at the end.
    fn mend(&self, update: &mut ToolUpdate) {
        if name_in(&update.meta) == Some(EXIT_PLAN)
            && let Some(plan) = update.text()
        {
            (update.kind, update.raw_input) = (Some("switch_mode".to_owned()), Some(json!({"plan": plan})));
        }
        if update.raw_output.as_ref().is_none_or(Value::is_string) {
            update.drop_text();
        }
    }

    fn describe(&self, tool: &Tool) -> Option<ToolCall> {
        Some(claude_like::describe(name_in(&tool.meta)?, tool))
    }

    /// Whether the call failed is for its status to say, since any file could begin with these words.
    fn outcome(&self, raw_output: &Value) -> Option<Outcome> {
        let text = raw_output.as_str()?;
        let exit_code = text.strip_prefix("Exit code ")?.lines().next()?.parse().ok();
        Some(Outcome { text: Some(text.to_owned()), failed: false, exit_code })
    }

    fn verdict(&self, tool: &Tool, config: &SessionConfig, project: &Path) -> Option<Verdict> {
        claude_like::verdict(name_in(&tool.meta)?, tool, config, project)
    }
}

fn name_in(meta: &Value) -> Option<&str> {
    meta["qoder"]["toolName"].as_str()
}
