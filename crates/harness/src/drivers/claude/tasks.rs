//! Work that Claude Code tracks apart from its tool call: subagents, and commands that are slow or in the background.
//!
//! A command's output is never sent, so it is polled. A foreground command becomes a task after about 3 s.

use std::collections::BTreeMap;
use std::time::Duration;

use reins_protocol::{ItemStatus, ToolAction};
use serde_json::json;

use super::control::{Asked, Control};
use super::{Claude, wire};
use crate::drivers::stdio::Outbox;
use crate::{Key, Report};

const POLL: Duration = Duration::from_millis(250);
/// A server left running in the background is polled ever less often while it is silent.
const SLOWEST_POLL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Tasks {
    /// By `task_id`, which for a subagent is also its `agent_id`.
    running: BTreeMap<String, Task>,
    silent_polls: u32,
}

struct Task {
    call: Key,
    is_agent: bool,
    has_output: bool,
    bytes_shown: usize,
    polls_waiting: u32,
    /// Set while the last of its output is fetched.
    ended: Option<wire::TaskEnded>,
}

impl Tasks {
    pub fn carries_on(&self, call: &str) -> bool {
        self.running.values().any(|task| task.call == call)
    }

    pub fn call_of(&self, agent: Option<&str>) -> Option<Key> {
        Some(self.running.get(agent?)?.call.clone())
    }
}

impl Task {
    fn poll(&mut self, id: &str, control: &mut Control, out: &mut Outbox) {
        self.polls_waiting += 1;
        control.ask(Asked::TaskOutput(id.to_owned()), json!({"subtype": "get_task_output", "task_id": id}), out);
    }
}

impl Claude {
    /// A subagent that is given more work still names its first call, which has ended.
    pub(super) fn parent(&self, named: Key, agent: Option<&str>) -> Key {
        if self.calls.has_row(&named) { named } else { self.tasks.call_of(agent).unwrap_or(named) }
    }

    pub(super) fn task_started(&mut self, started: wire::TaskStarted, out: &mut Outbox) {
        if started.is_backgrounded {
            self.calls.send_to_background(&started.tool_use_id, out);
        }
        let has_output = started.task_type == "local_bash" && self.calls.has_row(&started.tool_use_id);
        let is_agent = matches!(started.task_type.as_str(), "local_agent" | "local_workflow");
        let task =
            Task { call: started.tool_use_id, is_agent, has_output, bytes_shown: 0, polls_waiting: 0, ended: None };
        self.tasks.running.insert(started.task_id, task);
        self.tasks.silent_polls = 0;
        self.poll_tasks(out);
    }

    pub(super) fn poll_tasks(&mut self, out: &mut Outbox) {
        let delay = POLL.saturating_mul(1 + self.tasks.silent_polls / 4).min(SLOWEST_POLL);
        self.tasks.silent_polls = self.tasks.silent_polls.saturating_add(1);
        for (id, task) in self.tasks.running.iter_mut().filter(|(_, task)| task.has_output) {
            if task.polls_waiting == 0 {
                task.poll(id, &mut self.control, out);
            }
            out.wake_after = Some(delay);
        }
    }

    /// With no output, Claude Code refused to give any.
    pub(super) fn task_output(&mut self, id: &str, output: Option<wire::TaskOutput>, out: &mut Outbox) {
        let Some(task) = self.tasks.running.get_mut(id) else { return };
        task.polls_waiting = task.polls_waiting.saturating_sub(1);
        match output {
            Some(wire::TaskOutput { output, total_bytes }) if total_bytes > task.bytes_shown => {
                // The answer holds only the last 8 KiB.
                match output.len().checked_sub(total_bytes - task.bytes_shown) {
                    Some(start) => out.append(&task.call, &output[output.floor_char_boundary(start)..]),
                    None => out.append(&task.call, &format!("\n[…]\n{output}")),
                }
                task.bytes_shown = total_bytes;
                self.tasks.silent_polls = 0;
            }
            Some(_) => {}
            None => task.has_output = false,
        }
        if let Some(ended) = task.ended.take_if(|_| task.polls_waiting == 0) {
            self.close_task(ended, out);
        }
    }

    pub(super) fn task_ended(&mut self, ended: wire::TaskEnded, out: &mut Outbox) {
        let Some(task) = self.tasks.running.get_mut(&ended.task_id) else { return };
        if !self.calls.get(&task.call).is_some_and(|call| call.tool.background) {
            // The call's own result follows.
            self.tasks.running.remove(&ended.task_id);
        } else if task.has_output {
            task.poll(&ended.task_id, &mut self.control, out);
            task.ended = Some(ended);
        } else {
            self.close_task(ended, out);
        }
    }

    fn close_task(&mut self, ended: wire::TaskEnded, out: &mut Outbox) {
        let Some(Task { call: key, .. }) = self.tasks.running.remove(&ended.task_id) else { return };
        let Some(mut call) = self.calls.take(&key) else { return };
        let status = match ended.status.as_str() {
            "completed" => ItemStatus::Completed,
            "failed" => ItemStatus::Failed,
            _ => ItemStatus::Stopped,
        };
        if call.tool.action == ToolAction::Command {
            let code = ended.summary.rsplit_once("exit code ").map(|(_, code)| code.trim_end_matches(')'));
            call.tool.exit_code = code.and_then(|code| code.parse().ok());
        } else if status != ItemStatus::Stopped {
            out.report(Report::SetText { key: key.clone(), text: ended.summary });
        }
        self.calls.stop_children(&key, out);
        call.report(&key, status, out);
    }

    /// Stops what an interrupt spares. It does end subagents, and `stop_task` on one would start a turn about it.
    pub(super) fn stop_tasks(&mut self, out: &mut Outbox) {
        for (id, task) in self.tasks.running.iter().filter(|(_, task)| !task.is_agent) {
            if self.calls.get(&task.call).is_none_or(|call| call.tool.background) {
                self.control.ask(Asked::Nothing, json!({"subtype": "stop_task", "task_id": id}), out);
            }
        }
    }
}
