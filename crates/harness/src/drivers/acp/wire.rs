//! The parts of an agent's messages that Reins reads. Agents stray from the schema, so nearly all is optional.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::event::Todo;
use crate::drivers::jsonrpc::lenient;

/// Nearly every line is one of these, so it is read in one pass and borrows.
#[derive(Deserialize)]
pub struct ChunkLine<'a> {
    #[serde(rename = "method")]
    _method: UpdateMethod,
    #[serde(borrow)]
    pub params: Notification<'a, Chunk<'a>>,
}

#[derive(Deserialize)]
enum UpdateMethod {
    #[serde(rename = "session/update")]
    Update,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification<'a, T> {
    #[serde(default, borrow)]
    pub session_id: Option<Cow<'a, str>>,
    pub update: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Chunk<'a> {
    pub session_update: Voice,
    #[serde(borrow)]
    pub content: Text<'a>,
    #[serde(default, rename = "_meta")]
    pub meta: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Voice {
    #[serde(rename = "agent_message_chunk")]
    Message,
    #[serde(rename = "agent_thought_chunk")]
    Thought,
}

#[derive(Deserialize)]
pub struct Text<'a> {
    #[serde(borrow)]
    pub text: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Agent {
    #[serde(deserialize_with = "lenient")]
    pub protocol_version: Option<u64>,
    pub agent_capabilities: Value,
    #[serde(deserialize_with = "lenient")]
    pub auth_methods: Vec<Choice>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Opened {
    pub session_id: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub models: Models,
    #[serde(deserialize_with = "lenient")]
    pub modes: Modes,
    #[serde(deserialize_with = "lenient")]
    pub config_options: Vec<ConfigOption>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Models {
    pub available_models: Vec<Choice>,
    pub current_model_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Modes {
    pub available_modes: Vec<Choice>,
    pub current_mode_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigOption {
    pub id: String,
    pub category: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub current_value: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub options: Vec<Choice>,
}

/// A model, a mode, a way to sign in or an option's value; or a group of them.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Choice {
    #[serde(alias = "modelId", alias = "value")]
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub options: Vec<Choice>,
    #[serde(rename = "_meta")]
    pub meta: Value,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all_fields = "camelCase")]
pub enum Update {
    #[serde(rename = "tool_call", alias = "tool_call_update")]
    Tool(Box<ToolUpdate>),
    #[serde(rename = "plan")]
    Plan { entries: Vec<Todo> },
    #[serde(rename = "available_commands_update")]
    Commands { available_commands: Vec<Command> },
    #[serde(rename = "config_option_update")]
    Options { config_options: Vec<ConfigOption> },
    #[serde(rename = "current_mode_update")]
    Mode { current_mode_id: String },
    #[serde(rename = "usage_update")]
    Usage { used: u64, size: u64, cost: Option<Cost> },
    #[serde(other)]
    Unknown,
}

/// A field that is present replaces what was known.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolUpdate {
    pub tool_call_id: String,
    pub title: Option<String>,
    pub kind: Option<String>,
    pub status: Option<String>,
    #[serde(deserialize_with = "lenient")]
    pub content: Option<Vec<ToolContent>>,
    #[serde(deserialize_with = "lenient")]
    pub locations: Option<Vec<Location>>,
    pub raw_input: Option<Value>,
    pub raw_output: Option<Value>,
    #[serde(rename = "_meta")]
    pub meta: Value,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ToolContent {
    Content {
        content: Value,
    },
    Diff {
        path: String,
        old_text: Option<String>,
        new_text: Option<String>,
    },
    #[serde(other)]
    Unknown,
}

impl ToolUpdate {
    /// The text in its `content`.
    pub fn text(&self) -> Option<String> {
        let texts: Vec<&str> = (self.content.iter().flatten())
            .filter_map(|part| match part {
                ToolContent::Content { content } => content["text"].as_str(),
                _ => None,
            })
            .collect();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// Leaves only the diffs in its `content`.
    pub fn drop_text(&mut self) {
        self.content.iter_mut().for_each(|parts| parts.retain(|part| matches!(part, ToolContent::Diff { .. })));
    }
}

#[derive(Deserialize)]
pub struct Location {
    pub path: String,
}

#[derive(Deserialize)]
pub struct Command {
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub input: Value,
}

#[derive(Deserialize)]
pub struct Cost {
    pub amount: f64,
    pub currency: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    pub session_id: Option<String>,
    pub tool_call: ToolUpdate,
    pub options: Vec<PermissionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PermissionOption {
    pub option_id: String,
    #[serde(default)]
    pub kind: String,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tokens {
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(deserialize_with = "lenient")]
    pub cached_read_tokens: u64,
}
