//! The parts of Codex's messages that Reins reads.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::drivers::jsonrpc::lenient;

pub fn text_input(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// Nearly every line is one of these, so it is read in one pass and borrows. Any other line fails at its method.
#[derive(Deserialize)]
pub struct DeltaLine<'a> {
    #[serde(rename = "method")]
    _method: DeltaMethod,
    #[serde(borrow)]
    pub params: Delta<'a>,
}

#[derive(Deserialize)]
enum DeltaMethod {
    #[serde(rename = "item/agentMessage/delta")]
    Message,
    #[serde(rename = "item/reasoning/summaryTextDelta", alias = "item/reasoning/textDelta")]
    Reasoning,
    #[serde(rename = "item/commandExecution/outputDelta")]
    Output,
    #[serde(rename = "item/plan/delta")]
    Plan,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta<'a> {
    pub item_id: &'a str,
    #[serde(borrow)]
    pub delta: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub thread: Thread,
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Thread {
    pub id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnEvent {
    pub thread_id: String,
    pub turn: Turn,
}

#[derive(Deserialize)]
pub struct Turn {
    pub id: String,
    #[serde(default, deserialize_with = "lenient")]
    pub status: String,
    #[serde(default, deserialize_with = "lenient")]
    pub error: TurnError,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    pub additional_details: Option<String>,
    /// A name, or an object whose one key is the name.
    pub codex_error_info: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ErrorEvent {
    pub thread_id: String,
    pub error: TurnError,
    pub will_retry: bool,
}

#[derive(Deserialize)]
pub struct Warning {
    pub message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemEvent {
    pub thread_id: String,
    pub item: Item,
}

#[derive(Deserialize)]
pub struct Item {
    pub id: String,
    pub status: Option<String>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Body {
    UserMessage {},
    AgentMessage {
        #[serde(default)]
        text: String,
        #[serde(default, deserialize_with = "lenient")]
        questions: Vec<PassingQuestion>,
    },
    Reasoning {
        #[serde(default, deserialize_with = "lenient")]
        summary: Vec<String>,
        #[serde(default, deserialize_with = "lenient")]
        content: Vec<String>,
    },
    Plan {
        #[serde(default)]
        text: String,
    },
    ContextCompaction {},
    CommandExecution {
        command: String,
        cwd: Option<String>,
        aggregated_output: Option<String>,
        exit_code: Option<i32>,
    },
    FileChange {
        changes: Vec<Change>,
    },
    McpToolCall {
        server: String,
        tool: String,
        #[serde(default)]
        arguments: Value,
        #[serde(default)]
        result: Value,
        error: Option<Warning>,
    },
    WebSearch {
        query: Option<String>,
    },
    ImageView {
        path: String,
    },
    ImageGeneration {
        saved_path: Option<String>,
    },
    CollabAgentToolCall {
        tool: String,
        prompt: Option<String>,
        #[serde(default)]
        receiver_thread_ids: Vec<String>,
    },
    SubAgentActivity {
        kind: String,
        agent_thread_id: String,
        agent_path: Option<String>,
    },
    #[serde(other)]
    Unknown,
}

/// A question that the model asks in a message, without waiting for the answer.
#[derive(Deserialize)]
pub struct PassingQuestion {
    pub title: String,
    #[serde(default, deserialize_with = "lenient")]
    pub options: Vec<String>,
}

#[derive(Deserialize)]
pub struct Change {
    pub path: String,
    pub kind: ChangeKind,
    #[serde(default)]
    pub diff: String,
}

#[derive(Deserialize)]
pub struct ChangeKind {
    #[serde(rename = "type")]
    pub name: String,
    pub move_path: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SummaryPart {
    pub item_id: String,
    pub summary_index: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checklist {
    pub thread_id: String,
    pub turn_id: String,
    pub explanation: Option<String>,
    pub plan: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub step: String,
    pub status: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenEvent {
    pub thread_id: String,
    pub token_usage: TokenUsage,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    pub total: Tokens,
    pub last: Tokens,
    pub model_context_window: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tokens {
    pub total_tokens: u64,
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
}

/// Every request from Codex, whose method says which fields it has.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub thread_id: String,
    pub item_id: Option<String>,
    pub reason: Option<String>,
    /// `command`, or `writeStdin` for input to one that already runs.
    pub kind: Option<String>,
    pub command: Option<String>,
    pub cwd: Option<String>,
    pub additional_permissions: Value,
    pub network_approval_context: Value,
    pub questions: Vec<Question>,
    pub server_name: String,
    pub message: Option<String>,
    #[serde(rename = "_meta", deserialize_with = "lenient")]
    pub meta: McpApproval,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct McpApproval {
    pub codex_approval_kind: String,
    pub tool_name: String,
    pub tool_params: Value,
}

#[derive(Deserialize)]
pub struct Question {
    pub id: String,
    pub header: Option<String>,
    pub question: String,
    #[serde(default, deserialize_with = "lenient")]
    pub options: Vec<reins_protocol::QuestionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolved {
    pub request_id: Value,
}
