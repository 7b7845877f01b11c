//! The lines that Pi and Oh My Pi print.
//!
//! Many repeat a whole message, the system prompt or every message of the run. So a line is first skimmed for its
//! type, and only the fields that are needed are ever built.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reins_process::MAX_LINE;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub enum Line<'a> {
    /// Something that the main agent and subagents both do.
    Work(Work<'a>),
    RunStarted,
    /// Pi's last word on a run.
    Settled,
    /// Oh My Pi's, if `is_terminal`. In Pi, a retry may follow.
    RunEnded {
        is_terminal: bool,
    },
    Response(Response),
    /// Oh My Pi's word that a prompt which it accepted has started no run.
    Handled {
        id: Option<String>,
    },
    Dialog(Dialog),
    CompactionStarted,
    CompactionEnded(Compaction),
    /// Tokens that no message accounts for, such as those that keep a cache warm.
    Spent(Message),
    Output(String),
    Warning(String),
    Commands(Value),
    Subagent(Lifecycle),
    OfSubagent {
        id: String,
        work: Work<'a>,
    },
    Chunk(Chunk),
}

pub enum Work<'a> {
    ReplyStarted,
    Delta(Delta<'a>),
    MessageEnded(Message),
    Retrying(String),
    ToolStarted(Tool),
    ToolOutput(Tool),
    ToolEnded(Tool),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    assistant_message_event: Option<Delta<'a>>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow, alias = "entry")]
    payload: Option<&'a RawValue>,
    is_terminal: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    #[serde(default)]
    pub content_index: usize,
    #[serde(default, borrow)]
    pub delta: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub role: String,
    pub content: Value,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    pub stop_reason: Option<String>,
    pub error_message: Option<String>,
    pub error_status: Option<u64>,
}

/// Of one request. `input` leaves out what the cache held or took.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub cost: Cost,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Cost {
    pub total: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tool {
    pub tool_call_id: String,
    pub tool_name: String,
    pub args: Value,
    #[serde(alias = "partialResult")]
    pub result: Value,
    pub is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response {
    pub id: Option<String>,
    pub command: String,
    pub success: bool,
    pub data: Value,
    pub error: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Dialog {
    pub id: String,
    pub method: String,
    pub title: String,
    pub message: Option<String>,
    pub options: Vec<Value>,
    pub notify_type: Option<String>,
    pub target_id: String,
    pub status_key: String,
    pub status_text: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Compaction {
    pub result: Option<Message>,
    pub aborted: bool,
    pub error_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    pub id: String,
    pub status: String,
    pub parent_tool_call_id: String,
    pub session_file: Option<String>,
}

#[derive(Deserialize)]
struct OfSubagent<'a> {
    id: String,
    #[serde(borrow)]
    event: &'a RawValue,
}

#[derive(Deserialize)]
struct Role<'a> {
    #[serde(borrow)]
    role: Cow<'a, str>,
}

#[derive(Deserialize)]
pub struct Chunk {
    index: usize,
    count: usize,
    data: String,
}

pub fn parse(line: &[u8]) -> Option<Line<'_>> {
    let head: Head = read(line)?;
    let field = |name: &str| Some(read::<Value>(line)?.get_mut(name)?.take());
    let text = |name: &str| Some(field(name)?.as_str()?.to_owned());
    let [message, payload] = [head.message, head.payload].map(|raw| raw.map_or("", RawValue::get).as_bytes());
    let role = || read::<Role>(message).map(|message| message.role);
    Some(match &*head.kind {
        "message_update" => Line::Work(Work::Delta(head.assistant_message_event?)),
        "message_start" if role()? == "assistant" => Line::Work(Work::ReplyStarted),
        "message_end" if matches!(&*role()?, "assistant" | "toolResult") => {
            Line::Work(Work::MessageEnded(read(message)?))
        }
        "auto_retry_start" => Line::Work(Work::Retrying(text("errorMessage").unwrap_or_default())),
        "tool_execution_start" => Line::Work(Work::ToolStarted(read(line)?)),
        "tool_execution_update" => Line::Work(Work::ToolOutput(read(line)?)),
        "tool_execution_end" => Line::Work(Work::ToolEnded(read(line)?)),
        "agent_start" => Line::RunStarted,
        "agent_settled" => Line::Settled,
        "agent_end" => Line::RunEnded { is_terminal: head.is_terminal != Some(false) },
        "response" => Line::Response(read(line)?),
        "prompt_result" if field("agentInvoked")? == false => Line::Handled { id: text("id") },
        "extension_ui_request" => Line::Dialog(read(line)?),
        "compaction_start" | "auto_compaction_start" => Line::CompactionStarted,
        "compaction_end" | "auto_compaction_end" => Line::CompactionEnded(read(line)?),
        "entry_appended" if read::<Head>(payload)?.kind == "usage" => Line::Spent(read(payload)?),
        "command_output" => Line::Output(text("text")?),
        "notice" if text("level")? != "info" => Line::Warning(read(message)?),
        "extension_error" => Line::Warning(format!("An extension failed: {}", text("error")?)),
        "available_commands_update" => Line::Commands(field("commands")?),
        "subagent_lifecycle" => Line::Subagent(read(payload)?),
        "subagent_event" => {
            let OfSubagent { id, event } = read(payload)?;
            // A raw value may be nested to any depth.
            read::<Head>(event.get().as_bytes()).filter(|inner| inner.kind != "subagent_event")?;
            let Line::Work(work) = parse(event.get().as_bytes())? else { return None };
            Line::OfSubagent { id, work }
        }
        "rpc_chunk" => Line::Chunk(read(line)?),
        _ => return None,
    })
}

fn read<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Option<T> {
    serde_json::from_slice(json).ok()
}

/// Oh My Pi sends a line of more than 1 MiB in pieces, in order.
#[derive(Default)]
pub struct Chunks(Vec<u8>);

impl Chunks {
    /// Gives the whole line with its last piece. If one was lost, that line does not parse.
    pub fn add(&mut self, chunk: &Chunk) -> Option<Vec<u8>> {
        if chunk.index == 0 || self.0.len() > MAX_LINE {
            self.0.clear();
        }
        BASE64_STANDARD.decode_vec(&chunk.data, &mut self.0).ok()?;
        (chunk.index.saturating_add(1) == chunk.count).then(|| std::mem::take(&mut self.0))
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
