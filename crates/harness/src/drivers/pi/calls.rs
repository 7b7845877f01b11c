//! The tool calls that are open, and the subagents that some of them run.

use reins_protocol::{ItemKind, ItemStatus, ToolAction, ToolCall};
use serde_json::Value;

use super::reply::Reply;
use super::wire::{Lifecycle, Tool};
use super::{Agent, Pi, item, tools};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

pub struct Call {
    agent: Option<String>,
    pub id: String,
    pub key: Key,
    parent: Option<Key>,
    pub tool: ToolCall,
    has_row: bool,
    pub is_refused: bool,
    /// It only carries a call of the tool that it is shown as, and was allowed. Oh My Pi asks about that call too.
    pub clears_inner_call: bool,
    /// What has been shown of it.
    output: String,
}

pub struct Subagent {
    pub session_file: Option<String>,
    pub reply: Reply,
}

impl Call {
    pub fn report(&self, status: ItemStatus, out: &mut Outbox) {
        if self.has_row {
            out.report(item(&self.key, &self.parent, ItemKind::Tool { call: self.tool.clone() }, status));
        }
    }

    /// Each update has all the output so far, or the end of it.
    fn show(&mut self, output: String, out: &mut Outbox) {
        match output.strip_prefix(&self.output) {
            Some("") => {}
            Some(more) => out.append(&self.key, more),
            None => out.report(Report::SetText { key: self.key.clone(), text: output.clone() }),
        }
        self.output = output;
    }

    fn show_checklist(&self, result: &Value, out: &mut Outbox) {
        let steps = tools::checklist(result);
        if !steps.is_empty() {
            out.report(item(&self.key, &self.parent, ItemKind::Plan { steps }, ItemStatus::Completed));
        }
    }
}

impl Pi {
    pub(super) fn find_call(&self, agent: Agent, id: &str) -> Option<usize> {
        self.calls.iter().position(|call| call.agent.as_deref() == agent && call.id == id)
    }

    /// Pi announces a call before it asks about it, and Oh My Pi after. The caller reports it.
    pub(super) fn open_call(&mut self, agent: Agent, id: &str, tool: ToolCall) -> &mut Call {
        let place = self.find_call(agent, id).unwrap_or_else(|| {
            self.calls.push(Call {
                agent: agent.map(str::to_owned),
                id: id.to_owned(),
                key: self.keys.new_key("call"),
                parent: agent.and_then(|id| self.subagents.get(id)?.reply.parent.clone()),
                tool: ToolCall::default(),
                has_row: !tools::is_bookkeeping(self.dialect, &tool.name),
                is_refused: false,
                clears_inner_call: false,
                output: String::new(),
            });
            self.calls.len() - 1
        });
        self.calls[place].tool = tool;
        &mut self.calls[place]
    }

    pub(super) fn tool_started(&mut self, agent: Agent, started: &Tool, out: &mut Outbox) {
        if self.find_call(agent, &started.tool_call_id).is_none() {
            let tool = tools::describe(self.dialect, &started.tool_name, &started.args);
            self.open_call(agent, &started.tool_call_id, tool).report(ItemStatus::Running, out);
        }
    }

    pub(super) fn tool_output(&mut self, agent: Agent, update: &Tool, out: &mut Outbox) {
        let Some(place) = self.find_call(agent, &update.tool_call_id) else { return };
        let call = &mut self.calls[place];
        if call.tool.action == ToolAction::Command {
            call.show(tools::output(&call.tool, &update.result), out);
        }
    }

    pub(super) fn tool_ended(&mut self, agent: Agent, ended: &Tool, out: &mut Outbox) {
        let Some(place) = self.find_call(agent, &ended.tool_call_id) else { return };
        let mut call = self.calls.remove(place);
        if !call.has_row {
            return call.show_checklist(&ended.result, out);
        }
        tools::apply_result(&mut call.tool, &ended.result);
        let status = match ended.is_error || call.tool.exit_code.is_some_and(|code| code != 0) {
            _ if call.is_refused => ItemStatus::Refused,
            true if self.is_cancelled() => ItemStatus::Stopped,
            true => ItemStatus::Failed,
            false => ItemStatus::Completed,
        };
        // The result of a stopped command may say only that.
        if status != ItemStatus::Stopped {
            call.show(tools::output(&call.tool, &ended.result), out);
        }
        call.report(status, out);
    }

    pub(super) fn subagent(&mut self, lifecycle: Lifecycle) {
        let parent = self.calls.iter().rfind(|call| call.id == lifecycle.parent_tool_call_id);
        if lifecycle.status == "started" {
            let reply = parent.map(|call| Reply::under(call.key.clone())).unwrap_or_default();
            self.subagents.insert(lifecycle.id, Subagent { session_file: lifecycle.session_file, reply });
        }
    }
}
