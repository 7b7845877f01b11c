//! The parts of OpenCode's messages that Reins reads. Replies about providers hold API keys, which these leave out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use reins_protocol::{Failure, FailureClass, QuestionOption};
use serde::Deserialize;
use serde_json::Value;

use crate::failure::classify;

/// The hot path, tried before [`Event`].
#[derive(Deserialize)]
pub struct DeltaEvent<'a> {
    #[serde(borrow)]
    pub properties: Delta<'a>,
}

#[derive(Deserialize)]
pub struct Delta<'a> {
    #[serde(rename = "partID")]
    pub part: &'a str,
    #[serde(borrow)]
    pub delta: Cow<'a, str>,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "properties")]
pub enum Event {
    #[serde(rename = "session.status")]
    Status {
        #[serde(rename = "sessionID")]
        session: String,
        status: Status,
    },
    #[serde(rename = "session.error")]
    Error {
        #[serde(rename = "sessionID")]
        session: Option<String>,
        error: Error,
    },
    #[serde(rename = "message.updated")]
    Message { info: Message },
    #[serde(rename = "message.part.updated")]
    Part { part: Part },
    #[serde(rename = "permission.asked")]
    Permission(Request),
    #[serde(rename = "question.asked")]
    Question(Request),
    #[serde(rename = "permission.replied", alias = "question.replied", alias = "question.rejected")]
    Settled {
        #[serde(rename = "requestID")]
        request: String,
    },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Status {
    Busy,
    Idle,
    Retry { message: String },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Error {
    pub name: String,
    pub data: Value,
}

impl Error {
    pub fn failure(&self) -> Failure {
        let class = match self.name.as_str() {
            "ProviderAuthError" => Some(FailureClass::Login),
            "ContextOverflowError" | "ContentFilterError" => Some(FailureClass::Rejected),
            _ => None,
        };
        let message = self.data["message"].as_str().unwrap_or(&self.name);
        let without_stack = message.split("\n    at ").next().unwrap_or(message);
        classify(class, self.data["statusCode"].as_u64(), without_stack)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session: String,
    pub role: String,
    #[serde(flatten)]
    pub model: ModelRef,
    /// `true` on the message that compacts the conversation.
    pub summary: Value,
    pub time: Time,
    pub tokens: Tokens,
    pub cost: f64,
    pub error: Option<Error>,
}

#[derive(Clone, Default, Deserialize, serde::Serialize)]
#[serde(default)]
pub struct ModelRef {
    #[serde(rename = "providerID")]
    pub provider: String,
    /// A session spells it `id`.
    #[serde(rename = "modelID", alias = "id")]
    pub model: String,
}

impl ModelRef {
    pub fn id(&self) -> String {
        format!("{}/{}", self.provider, self.model)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Time {
    pub completed: Option<f64>,
    pub end: Option<f64>,
}

/// No token is in two of these.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
    pub reasoning: u64,
    pub cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Cache {
    pub read: u64,
    pub write: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Part {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session: String,
    #[serde(rename = "messageID")]
    pub message: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub text: String,
    pub time: Time,
    pub tool: String,
    #[serde(rename = "callID")]
    pub call: String,
    pub state: ToolState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolState {
    pub status: String,
    pub input: Value,
    pub output: Option<String>,
    pub error: Option<String>,
    pub metadata: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub id: String,
    #[serde(rename = "sessionID")]
    pub session: String,
    pub tool: Value,
    pub permission: String,
    pub patterns: Vec<String>,
    pub questions: Vec<Question>,
}

#[derive(Deserialize)]
pub struct Question {
    pub question: String,
    pub header: Option<String>,
    #[serde(default)]
    pub options: Vec<QuestionOption>,
    #[serde(default)]
    pub multiple: bool,
}

#[derive(Deserialize)]
pub struct Session {
    pub id: String,
    pub model: Option<ModelRef>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub model: Option<String>,
    pub default_agent: Option<String>,
    pub agent: BTreeMap<String, Agent>,
}

#[derive(Deserialize)]
pub struct Agent {
    pub model: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Providers {
    pub providers: Vec<Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Provider {
    pub id: String,
    pub name: String,
    pub models: BTreeMap<String, Model>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Model {
    pub name: String,
    pub limit: Limit,
    pub variants: BTreeMap<String, serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Limit {
    pub context: u64,
}

#[derive(Deserialize)]
pub struct Command {
    pub name: String,
    pub description: Option<String>,
}
