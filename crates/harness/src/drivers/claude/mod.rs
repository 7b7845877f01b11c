//! Claude Code, driven over stream-json and its control protocol. Remarks on its behaviour are about 2.1.358.
//!
//! This file routes each message to the part that owns its state: `turn`, `text`, `calls` or `requests`.

mod calls;
mod control;
mod launch;
mod limits;
mod outcome;
mod policy;
mod requests;
mod tasks;
#[cfg(test)]
mod tests;
mod text;
mod todos;
pub(crate) mod tools;
mod turn;
mod wire;

use std::path::PathBuf;
use std::sync::Arc;

use reins_process::Launch;
use reins_protocol::{
    Access, BridgeRoute, Capabilities, HarnessOptions, InstructionRoute, ItemKind, ItemStatus, Notice, Proof,
    SessionConfig,
};
use reins_redact::redact;

pub use self::launch::leave_parent;
use super::stdio::{Outbox, StdioDriver, Translator};
use crate::bridge::Bridge;
use crate::catalog::{Harness, Vendor};
use crate::{Command, Key, Report, ThreadSpec};
use wire::{Assistant, Block, Line, Message, System};

pub fn harness() -> Harness {
    Harness {
        id: "claude".into(),
        name: "Claude Code".to_owned(),
        program: "claude".to_owned(),
        args: Vec::new(),
        capabilities: Capabilities {
            access: Access::ALL.to_vec(),
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::SystemPrompt,
            // It may move an MCP call to the background after two minutes.
            tool_wait: Some(110),
            hazard: None,
            images: true,
            steer: true,
            plan_mode: true,
            questions: true,
            subagents: true,
            live_output: true,
            compaction: true,
            resume: true,
            rewind: true,
            tokens: true,
            cost: true,
        },
        vendor: Some(Vendor {
            install: Some("npm install -g @anthropic-ai/claude-code"),
            update: Some("claude update"),
            login: "claude auth login",
            homepage: "https://code.claude.com/docs",
            proof: Proof::Real { version: "2.1.358".to_owned() },
            home_variable: Some("CLAUDE_CONFIG_DIR"),
            interactive: Some(crate::interactive::CLAUDE),
        }),
        driver: Arc::new(StdioDriver(Claude::new)),
    }
}

struct Claude {
    project: PathBuf,
    bridge: Option<Bridge>,
    instructions: Option<String>,
    thread: String,
    resuming: bool,
    fork: Option<launch::Fork>,
    /// What holds now.
    config: SessionConfig,
    /// What holds from the next prompt.
    wanted: SessionConfig,
    options: HarnessOptions,
    control: control::Control,
    turn: Option<turn::Turn>,
    meter: outcome::Meter,
    text: text::Text,
    calls: calls::Calls,
    tasks: tasks::Tasks,
    requests: requests::Requests,
    compaction: Option<Key>,
    notices: u64,
}

impl Translator for Claude {
    fn start(&mut self, launch: &mut Launch, out: &mut Outbox) {
        launch::prepare(launch, &self.thread, self.resuming, self.fork.as_ref(), &self.config);
        self.handshake(out);
    }

    fn line(&mut self, line: &[u8], out: &mut Outbox) {
        wire::parse(line, |line| match line {
            Line::Stream(stream) => {
                self.meter.stream(&stream.event);
                self.text.stream(&stream, out);
            }
            Line::Message(message) => self.message(*message, out),
        });
    }

    fn command(&mut self, command: Command, out: &mut Outbox) {
        match command {
            Command::Prompt(input) => self.prompt(input, out),
            Command::Steer(input) => self.steer(input, out),
            Command::Cancel => self.cancel(out),
            Command::Answer { key, answer } => self.answer(&key, answer, out),
            Command::Configure(config) => self.configure(config, out),
        }
    }

    fn wake(&mut self, out: &mut Outbox) {
        self.poll_tasks(out);
    }
}

impl Claude {
    fn new(spec: &ThreadSpec) -> Self {
        let fork = spec.resume.clone().zip(spec.fork_at.clone()).map(|(of, at)| launch::Fork { of, at });
        Self {
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            instructions: spec.instructions.as_ref().map(|ours| launch::after_the_users(&spec.launch, ours)),
            thread: spec.resume.clone().filter(|_| fork.is_none()).unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            resuming: spec.resume.is_some(),
            fork,
            config: spec.config.clone(),
            wanted: spec.config.clone(),
            options: HarnessOptions { capabilities: spec.capabilities.clone(), ..HarnessOptions::default() },
            control: Default::default(),
            turn: None,
            meter: Default::default(),
            text: Default::default(),
            calls: Default::default(),
            tasks: Default::default(),
            requests: Default::default(),
            compaction: None,
            notices: 0,
        }
    }

    fn message(&mut self, message: Message, out: &mut Outbox) {
        match message {
            Message::Assistant(assistant) => self.assistant(assistant, out),
            Message::User(user) => self.calls.results(user, &self.tasks, out),
            Message::System(system) => self.system(system, out),
            Message::Result(result) => self.result(&result, out),
            Message::CommandLifecycle { command_uuid, state } => self.lifecycle(&command_uuid, &state, out),
            Message::ConversationReset => {
                self.meter.reset(0);
                self.calls.todos.clear();
                // Other commands say what they did; without this, the turn would look empty.
                self.local_output("The conversation was cleared.".to_owned(), out);
            }
            Message::RateLimitEvent { rate_limit_info } => limits::report(rate_limit_info, out),
            Message::ControlRequest { request_id, request } => self.request(request_id, request, out),
            Message::ControlCancelRequest { request_id } => self.withdraw(&request_id, out),
            Message::ControlResponse { response } => self.response(response, out),
            Message::Unknown => {}
        }
    }

    fn assistant(&mut self, assistant: Assistant, out: &mut Outbox) {
        self.text.supersede(&assistant.supersedes, out);
        let parent = assistant.parent_tool_use_id.map(|call| self.parent(call, assistant.agent_id.as_deref()));
        if parent.is_none() {
            // A failed request comes as a message, whose text the result repeats.
            if let Some(error) = assistant.error {
                return self.request_failed(error);
            }
            self.meter.message(&assistant.message.usage);
            self.said(&assistant.uuid, &assistant.message.content);
        }
        let origin = text::Origin { uuid: &assistant.uuid, parent: parent.as_ref(), aborted: assistant.aborted };
        for block in assistant.message.content {
            match block {
                Block::Text { text } => self.text.whole(ItemKind::Message, text, &origin, out),
                Block::Thinking { thinking } => self.text.whole(ItemKind::Reasoning, thinking, &origin, out),
                Block::ToolUse { id, name, input } => self.calls.begin(id, parent.clone(), &name, &input, out),
                Block::ToolResult { .. } | Block::Other => {}
            }
        }
    }

    fn system(&mut self, system: System, out: &mut Outbox) {
        match system {
            System::Init { session_id, model, permission_mode } => {
                // After `/clear` only this has the new id; the one in `conversation_reset` is another.
                if !session_id.is_empty() && session_id != self.thread {
                    self.thread.clone_from(&session_id);
                    out.report(Report::Opened { thread: session_id });
                }
                self.meter.model = model;
                self.working(out);
                self.mode_changed(permission_mode.as_deref(), out);
            }
            System::Status { status, permission_mode, compact_result } => {
                self.mode_changed(permission_mode.as_deref(), out);
                if status.as_deref() == Some("compacting") && self.compaction.is_none() {
                    self.compaction = Some(self.notice(Notice::Compaction, ItemStatus::Running, "", out));
                } else if let Some(result) = compact_result {
                    let status = if result == "success" { ItemStatus::Completed } else { ItemStatus::Failed };
                    self.end_compaction(status, out);
                }
            }
            System::CompactBoundary { compact_metadata } => {
                self.meter.reset(compact_metadata.post_tokens);
                self.end_compaction(ItemStatus::Completed, out);
            }
            System::ApiRetry(retry) => {
                self.notice(Notice::Retry, ItemStatus::Completed, &outcome::retry(&retry), out);
            }
            System::Informational { content, level } if level == "warning" => self.warn(&content, out),
            System::LocalCommandOutput { content } => self.local_output(content, out),
            System::CommandsChanged { commands } => self.offer_commands(commands, out),
            System::PermissionDenied { tool_use_id } => self.calls.mark_refused(&tool_use_id),
            System::TaskStarted(started) => self.task_started(started, out),
            System::TaskNotification(ended) => self.task_ended(ended, out),
            System::Informational { .. } | System::Unknown => {}
        }
    }

    fn local_output(&mut self, text: String, out: &mut Outbox) {
        self.text.whole(ItemKind::Message, text, &text::Origin::default(), out);
    }

    fn warn(&mut self, text: &str, out: &mut Outbox) {
        self.notice(Notice::Warning, ItemStatus::Completed, text, out);
    }

    fn notice(&mut self, notice: Notice, status: ItemStatus, text: &str, out: &mut Outbox) -> Key {
        self.notices += 1;
        let key = format!("notice{}", self.notices);
        report_notice(&key, notice, status, text, out);
        key
    }

    /// Why it failed comes next, as a message or as the turn's failure.
    fn end_compaction(&mut self, status: ItemStatus, out: &mut Outbox) {
        if let Some(key) = self.compaction.take() {
            report_notice(&key, Notice::Compaction, status, "", out);
        }
    }
}

fn report_notice(key: &str, notice: Notice, status: ItemStatus, text: &str, out: &mut Outbox) {
    report_item(key, None, ItemKind::Notice { notice }, status, Some(redact(text).into_owned()), out);
}

/// The text comes while the item still runs, so that whoever sees it end has all of it.
fn report_item(
    key: &str,
    parent: Option<&Key>,
    kind: ItemKind,
    status: ItemStatus,
    text: Option<String>,
    out: &mut Outbox,
) {
    let item = |kind, status| Report::Item { key: key.to_owned(), parent: parent.cloned(), kind, status };
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        out.report(item(kind.clone(), ItemStatus::Running));
        out.report(Report::SetText { key: key.to_owned(), text });
        if status == ItemStatus::Running {
            return;
        }
    }
    out.report(item(kind, status));
}

#[cfg(any(test, feature = "fuzz"))]
pub fn fuzzed(spec: &ThreadSpec) -> impl Translator + use<> {
    Claude::new(spec)
}
