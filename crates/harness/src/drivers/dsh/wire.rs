//! The parts of the web protocol that Reins reads.

use reins_protocol::{Failure, FailureClass, QuestionOption};
use serde::Deserialize;
use serde_json::Value;

use crate::drivers::server::Reply;
use crate::failure::classify;

#[derive(Deserialize)]
pub struct Frame {
    #[serde(rename = "rpcId")]
    pub id: String,
    pub payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Payload {
    #[serde(rename = "type")]
    pub kind: String,
    pub session_id: String,
    pub event: Event,
    pub view: Value,
    pub jobs: Vec<Job>,
    pub key: String,
    pub value: Value,
    pub approval_id: String,
    pub call_id: String,
    pub reason: String,
    pub questions: Vec<Question>,
    pub question_rpc_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: String,
    pub data: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Job {
    pub id: String,
    pub kind: String,
    pub label: String,
    pub status: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub question: String,
    pub detail: Option<String>,
    pub header: Option<String>,
    pub options: Vec<QuestionOption>,
    pub multi_select: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Error {
    pub code: String,
    pub message: String,
}

impl Error {
    pub fn failure(&self) -> Failure {
        let class = match self.code.as_str() {
            "AUTH" | "MISSING_CREDENTIAL" => Some(FailureClass::Login),
            "RATE_LIMIT" | "QUOTA" => Some(FailureClass::Quota),
            "SERVER" | "EMPTY_RESPONSE" => Some(FailureClass::Service),
            "TRANSPORT" | "TIMEOUT" => Some(FailureClass::Connection),
            "CONTEXT_WINDOW_EXCEEDED" => Some(FailureClass::Rejected),
            _ => None,
        };
        classify(class, None, &self.message)
    }
}

/// A call that fails is still HTTP 200.
pub fn result(reply: &Reply) -> Result<Value, Error> {
    let mut body: Value = reply.parse().unwrap_or_default();
    if body["result"]["ok"] == true {
        return Ok(body["result"]["value"].take());
    }
    Err(Error::deserialize(&body["result"]["error"]).unwrap_or_else(|_| {
        let words: String = reply.body.chars().take(500).collect();
        Error { code: String::new(), message: format!("The harness's server failed ({}): {words}", reply.status) }
    }))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The text among a message's content.
pub fn words(content: &Value) -> String {
    list(content).iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}
