//! Tool calls, from the model's request to their result. A call is forgotten when it ends.

use std::collections::HashMap;

use reins_protocol::{ItemKind, ItemStatus, ToolAction, ToolCall};
use serde_json::Value;

use super::tasks::Tasks;
use super::todos::Todos;
use super::wire::{self, Block};
use super::{report_item, tools};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

#[derive(Default)]
pub struct Calls {
    /// By `tool_use_id`, which is also the item's key.
    open: HashMap<Key, Call>,
    pub todos: Todos,
}

pub struct Call {
    pub tool: ToolCall,
    parent: Option<Key>,
    /// Kept only for a hidden tool, whose result may not repeat it.
    hidden_input: Option<Value>,
    refused: bool,
}

impl Call {
    pub fn report(&self, key: &str, status: ItemStatus, out: &mut Outbox) {
        if self.hidden_input.is_none() {
            report_item(key, self.parent.as_ref(), self.kind(), status, None, out);
        }
    }

    fn kind(&self) -> ItemKind {
        match self.tool.name.as_str() {
            tools::EXIT_PLAN => ItemKind::Plan { steps: Vec::new() },
            _ => ItemKind::Tool { call: self.tool.clone() },
        }
    }
}

impl Calls {
    pub fn begin(&mut self, key: Key, parent: Option<Key>, name: &str, input: &Value, out: &mut Outbox) {
        // A request for approval may have told of it first.
        self.open.entry(key).or_insert_with_key(|key| {
            let hidden_input = tools::is_hidden(name).then(|| input.clone());
            let call = Call { tool: tools::describe(name, input), parent, hidden_input, refused: false };
            call.report(key, ItemStatus::Running, out);
            call
        });
    }

    pub fn get(&mut self, key: &str) -> Option<&mut Call> {
        self.open.get_mut(key)
    }

    pub fn take(&mut self, key: &str) -> Option<Call> {
        self.open.remove(key)
    }

    pub fn has_row(&self, key: &str) -> bool {
        self.open.get(key).is_some_and(|call| call.hidden_input.is_none())
    }

    pub fn mark_refused(&mut self, key: &str) {
        if let Some(call) = self.get(key) {
            call.refused = true;
        }
    }

    pub fn send_to_background(&mut self, key: &str, out: &mut Outbox) {
        if let Some(call) = self.get(key).filter(|call| !call.tool.background) {
            call.tool.background = true;
            call.report(key, ItemStatus::Running, out);
        }
    }

    pub fn stop_children(&mut self, parent: &str, out: &mut Outbox) {
        for (key, call) in
            self.open.extract_if(|_, call| call.parent.as_deref() == Some(parent) && !call.tool.background)
        {
            call.report(&key, ItemStatus::Stopped, out);
        }
    }

    pub fn outlives_turn(&self, key: &str) -> bool {
        let lineage = std::iter::successors(self.open.get(key), |call| self.open.get(call.parent.as_ref()?));
        // The parents come from outside, and could form a ring.
        lineage.take(self.open.len()).any(|call| call.tool.background)
    }

    pub fn end_turn(&mut self) {
        let over: Vec<Key> = self.open.keys().filter(|key| !self.outlives_turn(key)).cloned().collect();
        for key in over {
            self.open.remove(&key);
        }
        self.todos.end_turn();
    }

    /// Only tool results are taken from `user` messages. The rest are echoes, summaries and markers.
    pub fn results(&mut self, user: wire::User, tasks: &Tasks, out: &mut Outbox) {
        for block in user.message.content {
            let Block::ToolResult { tool_use_id: key, content, is_error } = block else { continue };
            // Such a result says only that the work goes on.
            if !is_error && tasks.carries_on(&key) {
                self.send_to_background(&key, out);
                continue;
            }
            let Some(call) = self.take(&key) else { continue };
            let status = match user.tool_result_meta.iter().find(|meta| meta.id == key) {
                _ if !is_error => ItemStatus::Completed,
                // An interrupted call is labelled as rejected by the user too.
                Some(meta) if meta.call_ended.as_ref().is_some_and(|how| how.starts_with("stopped")) => {
                    ItemStatus::Stopped
                }
                Some(meta) if meta.non_execution_kind.as_deref() == Some("permission-rule") => ItemStatus::Refused,
                _ if call.refused => ItemStatus::Refused,
                _ => ItemStatus::Failed,
            };
            match &call.hidden_input {
                None => finish(&key, call, status, &content, &user.tool_use_result, out),
                Some(input) if !is_error => self.todos.update(&call.tool.name, input, &user.tool_use_result, out),
                Some(_) => {}
            }
        }
    }
}

/// `content` is what the model is told, and `details` the tool's own structured result.
fn finish(key: &str, mut call: Call, status: ItemStatus, content: &Value, details: &Value, out: &mut Outbox) {
    use ItemStatus::{Completed, Failed, Refused, Stopped};
    let told = wire::text_of(content);
    let tool = &mut call.tool;
    let text = match (tool.action, status) {
        // The output so far, and a plan's own text, say more than the words meant for the model.
        (_, Stopped) => String::new(),
        _ if tool.name == tools::EXIT_PLAN && status != Failed => String::new(),
        (_, Refused) => told.split_once(" hook error: ").map_or(told.as_str(), |(_, reason)| reason).to_owned(),
        (ToolAction::Command, Completed) => {
            // Claude Code takes some other codes for success, such as 1 from `grep`, and does not say which.
            tool.exit_code = details["returnCodeInterpretation"].is_null().then_some(0);
            details["stdout"].as_str().map_or(told, |stdout| match tools::text(&details["stderr"]) {
                "" => stdout.to_owned(),
                stderr => format!("{stdout}\n{stderr}"),
            })
        }
        (ToolAction::Command, Failed) => {
            let (first, output) = told.split_once('\n').unwrap_or((&told, ""));
            tool.exit_code = first.strip_prefix("Exit code ").and_then(|code| code.parse().ok());
            if tool.exit_code.is_some() { output.to_owned() } else { told }
        }
        (ToolAction::Edit, Completed) => {
            if let Some(change) = tools::applied(&tool.target, details) {
                tool.changes = vec![change];
            }
            String::new()
        }
        (ToolAction::Subagent, Completed) if details["content"].is_array() => wire::text_of(&details["content"]),
        _ => told,
    };
    let text =
        text.strip_prefix("<tool_use_error>").and_then(|text| text.strip_suffix("</tool_use_error>")).unwrap_or(&text);
    if !text.is_empty() {
        out.report(Report::SetText { key: key.to_owned(), text: text.to_owned() });
    }
    call.report(key, status, out);
}
