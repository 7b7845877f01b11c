//! Access levels for a server harness whose own approvals leave holes.
//!
//! A small plugin of ours, loaded into one process, holds every tool call until Reins has judged it. This is the
//! other end of that plugin's line. It also keeps the open tool calls, since an approval belongs to one.

mod prompt;
#[cfg(test)]
pub mod rig;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use reins_protocol::{Access, Answer, ItemKind, ItemStatus, RequestKind, SessionConfig, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::access::{Verdict, exact_scope};
use super::server::{Action, Outbox};
use crate::bridge::Bridge;
use crate::{Key, Report, ThreadSpec};
pub use prompt::{provider_and_model, restriction, slash_command};
pub use tools::{Kind, Toolset};

/// How long to wait for one channel to catch up with another: stdout, replies and events are not ordered.
pub const LAG: Duration = Duration::from_secs(1);
const REFUSED: &str = "The user refused this tool call.";
const STOPPED: &str = "The turn was stopped.";

/// A folder that holds a plugin and what it imports, until it is dropped.
pub struct Plugin(TempDir);

impl Plugin {
    pub fn write(source: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let plugin = Self(builder.prefix("reins-guard-").tempdir()?);
        fs::write(plugin.folder().join("line.mjs"), include_str!("line.mjs"))?;
        fs::write(plugin.folder().join("plugin.mjs"), source.replace("../guard/line.mjs", "./line.mjs"))?;
        Ok(plugin)
    }

    /// Leaves the thread's instructions where the plugin looks for them.
    pub fn instruct(self, instructions: Option<&str>) -> io::Result<Self> {
        instructions.map_or(Ok(()), |text| fs::write(self.folder().join("instructions.md"), text))?;
        Ok(self)
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn url(&self) -> io::Result<String> {
        let url = reqwest::Url::from_file_path(self.folder().join("plugin.mjs"));
        url.map(String::from).map_err(|()| io::Error::other("the temporary folder's path is not absolute"))
    }
}

/// How a harness names a tool call. Some providers use the same id again in every reply.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct CallId {
    pub thread: String,
    pub call: String,
}

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    id: String,
    method: String,
    #[serde(default)]
    params: Held,
}

/// A call that the plugin holds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Held {
    #[serde(flatten)]
    id: CallId,
    tool: String,
    input: Value,
    before: Option<String>,
}

pub struct OpenCall {
    pub id: CallId,
    pub parent: Option<Key>,
    pub call: ToolCall,
    pub input: Value,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unjudged,
    Judged,
    ApprovedByUser,
    Refused,
}

pub struct Guard {
    tools: &'static Toolset,
    project: PathBuf,
    pub bridge: Option<Bridge>,
    pub instructions: Option<String>,
    pub config: SessionConfig,
    /// The plugin has said that it is in place.
    pub is_ready: bool,
    /// From a stop until the next prompt, nothing runs.
    pub is_stopped: bool,
    pub open: BTreeMap<Key, OpenCall>,
    /// Calls that the plugin named before the harness's events did.
    early: Vec<(String, Held)>,
    /// The call of each request. A request's key is the plugin's id for it.
    requests: BTreeMap<Key, Option<Key>>,
}

impl Guard {
    pub fn new(tools: &'static Toolset, spec: &ThreadSpec) -> Self {
        Self {
            tools,
            project: spec.launch.cwd.clone(),
            bridge: spec.bridge.clone(),
            instructions: spec.instructions.clone(),
            config: spec.config.clone(),
            is_ready: false,
            is_stopped: false,
            open: BTreeMap::new(),
            early: Vec::new(),
            requests: BTreeMap::new(),
        }
    }

    /// One line of the harness's stdout.
    pub fn printed<C>(&mut self, line: &str, out: &mut Outbox<C>) {
        let Ok(Line { id, method, params: held }) = serde_json::from_str(line) else { return };
        match method.as_str() {
            "reins/ready" => self.is_ready = true,
            "reins/tool" => {
                let unjudged =
                    self.open.iter().find(|(_, open)| open.id == held.id && open.standing == Standing::Unjudged);
                match unjudged.map(|(key, _)| key.clone()) {
                    None if !held.id.call.is_empty() => {
                        self.early.push((id, held));
                        out.wake_after = Some(LAG);
                    }
                    item => self.judge(id, &held, item, out),
                }
            }
            _ => {}
        }
    }

    /// The harness's events name a call, for the first time or again.
    pub fn started<C>(
        &mut self,
        key: &str,
        id: CallId,
        parent: Option<Key>,
        tool: (&str, &Value),
        out: &mut Outbox<C>,
    ) {
        if self.open.contains_key(key) {
            return;
        }
        let (name, input) = tool;
        let early = self.early.iter().position(|(_, held)| held.id == id).map(|at| self.early.remove(at));
        let call = self.tools.describe(name, input, None);
        let open = OpenCall { id, parent, call, input: input.clone(), standing: Standing::Unjudged };
        out.report(self.item(key, &open, ItemStatus::Running));
        self.open.insert(key.to_owned(), open);
        if let Some((line, held)) = early {
            self.judge(line, &held, Some(key.to_owned()), out);
        }
    }

    /// Reports a call again, after a change to it.
    pub fn changed<C>(&self, key: &str, out: &mut Outbox<C>) {
        out.reports.extend(self.open.get(key).map(|open| self.item(key, open, ItemStatus::Running)));
    }

    pub fn ended<C>(&mut self, key: &str, status: ItemStatus, output: Option<&str>, out: &mut Outbox<C>) {
        let Some(open) = self.open.remove(key) else { return };
        for (request, _) in self.requests.extract_if(.., |_, item| item.as_deref() == Some(key)) {
            reply(&request, Some(STOPPED), out);
            out.report(Report::Withdraw { key: request });
        }
        let status = match open.standing {
            Standing::Refused => ItemStatus::Refused,
            _ if self.is_stopped && status == ItemStatus::Failed => ItemStatus::Stopped,
            _ => status,
        };
        if let Some(output) = output.filter(|_| self.tools.kind(&open.call.name) != Some(Kind::Checklist)) {
            out.report(Report::SetText { key: key.to_owned(), text: output.to_owned() });
        }
        out.report(self.item(key, &open, status));
    }

    /// Stops the calls that a thread left open at the end of its turn.
    pub fn turn_ended<C>(&mut self, thread: &str, out: &mut Outbox<C>) {
        let left = self.open.iter().filter(|(_, open)| open.id.thread == thread && !open.call.background);
        for key in left.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.ended(&key, ItemStatus::Stopped, None, out);
        }
    }

    /// Judges the calls that no event has named, such as those that another tool makes.
    pub fn wake<C>(&mut self, out: &mut Outbox<C>) {
        for (line, held) in std::mem::take(&mut self.early) {
            self.judge(line, &held, None, out);
        }
    }

    /// The harness asks about a call by a rule of its own. Gives what to ask the user, unless it may pass.
    pub fn second_opinion(&self, id: &CallId, reason: String) -> Option<(Option<Key>, RequestKind)> {
        let open = self.open.iter().find(|(_, open)| open.id == *id);
        let is_settled = |open: &OpenCall| open.standing == Standing::ApprovedByUser || self.is_bridged(&open.call);
        if self.config.access == Access::Full || open.is_some_and(|(_, open)| is_settled(open)) {
            return None;
        }
        let unnamed = || ToolCall { name: "permission".to_owned(), target: reason.clone(), ..ToolCall::default() };
        let call = open.map_or_else(unnamed, |(_, open)| open.call.clone());
        let scope = Some(format!("{reason}: {}", exact_scope(&call)));
        Some((
            open.map(|(key, _)| key.clone()),
            RequestKind::Approval { call, reason: Some(reason), scope, rules: Vec::new() },
        ))
    }

    /// Notes the user's answer about a call, and gives the words with which to refuse it.
    pub fn decided(&mut self, item: Option<&str>, answer: Answer) -> Option<String> {
        let refusal = match answer {
            Answer::Allow | Answer::AllowSession | Answer::AllowAlways { .. } => None,
            Answer::Refuse { reason: Some(why) } if !why.trim().is_empty() => Some(format!("{REFUSED} {why}")),
            Answer::Refuse { .. } | Answer::Reply { .. } => Some(REFUSED.to_owned()),
        };
        self.mark(item, if refusal.is_some() { Standing::Refused } else { Standing::ApprovedByUser });
        refusal
    }

    /// Gives the answer back if the request is not the guard's.
    pub fn answer<C>(&mut self, key: &str, answer: Answer, out: &mut Outbox<C>) -> Option<Answer> {
        let Some(item) = self.requests.remove(key) else { return Some(answer) };
        reply(key, self.decided(item.as_deref(), answer).as_deref(), out);
        None
    }

    pub fn stop<C>(&mut self, out: &mut Outbox<C>) {
        self.is_stopped = true;
        for request in std::mem::take(&mut self.requests).into_keys() {
            reply(&request, Some(STOPPED), out);
        }
        self.wake(out);
    }

    fn judge<C>(&mut self, line: String, held: &Held, item: Option<Key>, out: &mut Outbox<C>) {
        if self.is_stopped {
            return reply(&line, Some(STOPPED), out);
        }
        // From the plugin's own copy of the arguments, which is what will run.
        let call = self.tools.describe(&held.tool, &held.input, held.before.as_deref());
        if let Some(key) = &item
            && let Some(open) = self.open.get_mut(key).filter(|open| open.call != call)
        {
            open.call = call.clone();
            self.changed(key, out);
        }
        self.mark(item.as_deref(), Standing::Judged);
        let verdict = match self.is_bridged(&call) {
            true => Verdict::Allow,
            false => self.tools.verdict(&call, &held.input, &self.config, &self.project),
        };
        match verdict {
            Verdict::Allow => reply(&line, None, out),
            Verdict::Refuse(why) => {
                self.mark(item.as_deref(), Standing::Refused);
                reply(&line, Some(why), out);
            }
            Verdict::Ask => {
                let kind =
                    RequestKind::Approval { scope: Some(exact_scope(&call)), call, reason: None, rules: Vec::new() };
                out.report(Report::Request { key: line.clone(), item: item.clone(), kind });
                self.requests.insert(line, item);
            }
        }
    }

    fn is_bridged(&self, call: &ToolCall) -> bool {
        self.bridge.as_ref().is_some_and(|bridge| bridge.tool_named(&call.name).is_some())
    }

    fn mark(&mut self, item: Option<&str>, standing: Standing) {
        if let Some(open) = item.and_then(|key| self.open.get_mut(key)) {
            open.standing = standing;
        }
    }

    fn item(&self, key: &str, open: &OpenCall, status: ItemStatus) -> Report {
        let kind = match self.tools.kind(&open.call.name) {
            Some(Kind::Checklist) => ItemKind::Plan { steps: tools::checklist(&open.input) },
            _ => ItemKind::Tool { call: open.call.clone() },
        };
        Report::Item { key: key.to_owned(), parent: open.parent.clone(), kind, status }
    }
}

fn reply<C>(line: &str, refusal: Option<&str>, out: &mut Outbox<C>) {
    out.send(Action::Input(json!({"id": line, "result": {"allowed": refusal.is_none(), "reason": refusal}})));
}
