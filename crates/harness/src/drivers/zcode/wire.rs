//! The parts of ZCode's messages that Reins reads.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::drivers::jsonrpc::lenient;

/// The session is not in memory: it was idle for some minutes, or does not exist.
pub const UNLOADED: i64 = -32004;
pub const BUSY: i64 = -32010;
/// The model needs the account's credentials, or its provider is gone.
pub const NO_PROVIDER: i64 = -32031;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub session: Session,
    pub settings: Settings,
    #[serde(default, deserialize_with = "lenient")]
    pub slash_commands: Vec<SlashCommand>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub session_id: String,
}

#[derive(Deserialize)]
pub struct Settings {
    pub model: ModelSettings,
    #[serde(default, deserialize_with = "lenient")]
    pub mode: Mode,
}

#[derive(Default, Deserialize)]
pub struct Mode {
    pub current: String,
}

#[derive(Deserialize)]
pub struct ModelSettings {
    #[serde(default, deserialize_with = "lenient")]
    pub current: Option<ModelRef>,
    pub available: Vec<ModelEntry>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelRef {
    pub provider_id: String,
    pub model_id: String,
    #[serde(default, deserialize_with = "lenient", skip_serializing_if = "Option::is_none")]
    pub options: Option<ModelOptions>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelOptions {
    pub reasoning_level: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelEntry {
    #[serde(rename = "ref")]
    pub reference: ModelRef,
    pub label: String,
    pub provider_label: Option<String>,
    pub context_window: Option<u64>,
    #[serde(default, deserialize_with = "lenient")]
    pub reasoning: Reasoning,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reasoning {
    pub levels: Vec<Level>,
    pub default_level: Option<String>,
}

#[derive(Deserialize)]
pub struct Level {
    pub value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    pub input_hint: Option<String>,
    pub source: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub session_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub payload: Value,
}

/// A request for approval, or for answers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Interaction {
    pub request_id: String,
    pub tool_call_id: Option<String>,
    #[serde(default)]
    pub tool_name: String,
    pub reason: Option<String>,
    #[serde(default)]
    pub input: Value,
    #[serde(default)]
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub question: String,
    pub header: Option<String>,
    #[serde(default)]
    pub multi_select: bool,
    #[serde(default)]
    pub options: Vec<QuestionOption>,
}

#[derive(Deserialize)]
pub struct QuestionOption {
    pub label: String,
    pub description: Option<String>,
}
