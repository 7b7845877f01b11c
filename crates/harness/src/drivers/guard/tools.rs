//! What a tool call does, read from its name and arguments, and what an access level says to that.

use std::path::Path;

use reins_protocol::{FileChange, PlanStep, SessionConfig, StepStatus, ToolAction, ToolCall};
use serde_json::Value;

use crate::drivers::access::{Verdict, judge, within};
use crate::drivers::read_only::only_reads;
use crate::drivers::{acp, diff};

/// Arguments that change nothing about what a call may do.
const INCIDENTAL: [&str; 3] = ["description", "timeout", "timeoutMs"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Shell,
    /// Reins cannot tell its reads from its writes.
    PowerShell,
    Read,
    Search,
    Fetch,
    Write,
    Edit,
    Patch,
    Subagent,
    Question,
    Checklist,
    /// It touches only the harness's own state.
    Harmless,
}

/// One harness's tools. No other's spelling is taken: a decoy argument would be judged in place of the real one.
pub struct Toolset {
    /// Names are separated by white space.
    pub kinds: &'static [(Kind, &'static str)],
    pub path: &'static str,
    pub old_text: &'static str,
    pub new_text: &'static str,
    /// The harness has rules of its own for reading outside the project, and asks.
    pub guards_reading: bool,
}

impl Toolset {
    pub fn kind(&self, tool: &str) -> Option<Kind> {
        self.kinds.iter().find(|(_, names)| names.split_whitespace().any(|name| name == tool)).map(|(kind, _)| *kind)
    }

    /// `before` is the file that a write replaces.
    pub fn describe(&self, tool: &str, input: &Value, before: Option<&str>) -> ToolCall {
        let known = self.kind(tool).and_then(|kind| self.known_call(kind, input, before));
        let (call, shown) = known.unwrap_or_default();
        let mut rest = input.clone();
        if let Value::Object(fields) = &mut rest {
            let is_incidental = |name: &str| !shown.is_empty() && INCIDENTAL.contains(&name);
            fields.retain(|name, _| !shown.contains(&name.as_str()) && !is_incidental(name));
        }
        let is_empty = rest.is_null() || rest.as_object().is_some_and(|fields| fields.is_empty());
        ToolCall { name: tool.to_owned(), input: (!is_empty).then(|| rest.to_string()), ..call }
    }

    /// Also gives the arguments that the call shows.
    fn known_call(&self, kind: Kind, input: &Value, before: Option<&str>) -> Option<(ToolCall, Vec<&'static str>)> {
        let text = |field: &str| input[field].as_str();
        let plain = |action, field: &'static str| {
            Some((ToolCall { action, target: text(field)?.to_owned(), ..ToolCall::default() }, vec![field]))
        };
        let edit = |changes: Vec<FileChange>, shown: Vec<&'static str>| {
            let target = changes.iter().map(|change| change.path.as_str()).collect::<Vec<_>>().join(", ");
            let call = ToolCall { action: ToolAction::Edit, target, changes, ..ToolCall::default() };
            (!call.changes.is_empty()).then_some((call, shown))
        };
        match kind {
            Kind::Shell | Kind::PowerShell => plain(ToolAction::Command, "command"),
            Kind::Read => plain(ToolAction::Read, self.path),
            Kind::Search => plain(ToolAction::Search, "pattern"),
            Kind::Fetch => plain(ToolAction::Fetch, "url").or_else(|| plain(ToolAction::Fetch, "query")),
            Kind::Subagent => plain(ToolAction::Subagent, "description"),
            Kind::Write => {
                let (path, content) = (text(self.path)?, text("content")?);
                let change =
                    before.map_or_else(|| diff::added(path, content), |old| diff::rewritten(path, old, content));
                edit(vec![change], vec![self.path, "content"])
            }
            Kind::Edit => {
                let (path, old, new) = (text(self.path)?, text(self.old_text)?, text(self.new_text)?);
                let change = if old.is_empty() { diff::added(path, new) } else { diff::replaced(path, old, new) };
                edit(vec![change], vec![self.path, self.old_text, self.new_text])
            }
            Kind::Patch => edit(acp::patch::changes(text("patchText")?), vec!["patchText"]),
            Kind::Question => {
                let target = input["questions"][0]["question"].as_str()?.to_owned();
                Some((ToolCall { action: ToolAction::Question, target, ..ToolCall::default() }, vec!["questions"]))
            }
            Kind::Checklist | Kind::Harmless => None,
        }
    }

    pub fn verdict(&self, call: &ToolCall, input: &Value, config: &SessionConfig, project: &Path) -> Verdict {
        let folder = |field: &str| input[field].as_str().unwrap_or(".");
        let only_looks = match self.kind(&call.name) {
            Some(Kind::Shell) if call.action == ToolAction::Command => {
                let workdir = input["workdir"].as_str().map_or_else(|| project.to_owned(), |path| project.join(path));
                within(project, folder("workdir")).is_some() && only_reads(project, &workdir, &call.target)
            }
            Some(Kind::Read) => self.guards_reading,
            Some(Kind::Search) => self.guards_reading || within(project, folder("path")).is_some(),
            Some(Kind::Checklist | Kind::Harmless) => true,
            _ => false,
        };
        if only_looks { Verdict::Allow } else { judge(config, project, call) }
    }
}

pub fn checklist(input: &Value) -> Vec<PlanStep> {
    let step = |todo: &Value| {
        let status = match todo["status"].as_str()? {
            "cancelled" => return None,
            "completed" => StepStatus::Done,
            "in_progress" => StepStatus::Active,
            _ => StepStatus::Pending,
        };
        Some(PlanStep { text: todo["content"].as_str()?.to_owned(), status })
    };
    input["todos"].as_array().into_iter().flatten().filter_map(step).collect()
}
